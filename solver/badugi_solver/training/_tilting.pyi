from typing import final

import numpy as np
from numpy.typing import NDArray

from badugi_solver.real_deck.holdings import Outcomes
from badugi_solver.training.regrets import Floats, Step
from badugi_solver.training.tilted_regrets import TiltedRegrets

@final
class TiltingKernel:
    def __init__(self, owner: TiltedRegrets) -> None: ...
    def run_subgame(self, step: Step, link: Floats, scratch: Floats) -> int: ...
    def run_trunk(self, step: Step, root_link: Floats, links: Floats, gathering: bool, scratch: Floats) -> None: ...

def tabulate_moves(
    draw: Outcomes,
    order: NDArray[np.int32],
    sources: NDArray[np.int32],
    targets: NDArray[np.int32],
    shares: Floats,
    deviations: Floats,
    n_sources: int,
    n_targets: int,
) -> tuple[NDArray[np.int32], NDArray[np.uint8]]: ...
