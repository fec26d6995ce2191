from badugi_solver.strategy.policy import PolicyTable
from badugi_solver.training.regrets import Floats
from badugi_solver.training.tilted_regrets import Calibration

def calibrate(table: PolicyTable, task: Calibration, seat: int, weights: Floats, links: Floats) -> None: ...
