import numpy as np
from numpy.typing import NDArray

from badugi_solver.strategy.policy import PolicyTable
from badugi_solver.training.regrets import Regrets

def bind(owner: Regrets, table: PolicyTable, seat: int, shares: NDArray[np.uint8]) -> None: ...
def adopt(table: PolicyTable, seat: int, fitted: NDArray[np.uint8]) -> None: ...
