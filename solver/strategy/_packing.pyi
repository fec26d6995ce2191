import numpy as np
from numpy.typing import NDArray

from abstractions.tree import Layout, Tree

def code_table(
    layout: Layout,
    tree: Tree,
    table: NDArray[np.uint8],
    flags: NDArray[np.uint8],
    rows: NDArray[np.uint8],
    unpacking: bool,
) -> tuple[int, int] | None: ...
