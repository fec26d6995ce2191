import numpy as np
from numpy.typing import NDArray

from badugi_solver.evaluation.walk import KernelCall

def block_evs(
    call: KernelCall, out: NDArray[np.float32], line_evs: NDArray[np.float32] | None, scratch: NDArray[np.float32]
) -> None: ...
