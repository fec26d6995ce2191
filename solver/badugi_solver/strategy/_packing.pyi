import numpy as np
from numpy.typing import NDArray

from badugi_abstractions.tree import Tree

def code_table(
    tree: Tree, table: NDArray[np.uint8], flags: NDArray[np.uint8], rows: NDArray[np.uint8], unpacking: bool
) -> tuple[int, int] | None: ...
def seats_of_cells(tree: Tree) -> NDArray[np.uint8]: ...
