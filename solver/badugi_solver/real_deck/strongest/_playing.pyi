import numpy as np
from numpy.typing import NDArray

from badugi_solver.real_deck.strongest.playing import Batch
from badugi_solver.strategy.policy import PolicyTable

def play_trunk(batch: Batch, first: int, end: int, exits: NDArray[np.uint16]) -> None: ...
def play_subgame(batch: Batch, table: PolicyTable, runs: NDArray[np.int64]) -> None: ...
