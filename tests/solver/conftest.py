import contextlib

import pytest

from badugi_abstractions.shaping import uniform_plan
from badugi_solver.training.shard import Shard
from badugi_solver.training.trainer import Trainer


@pytest.fixture
def make_trainer():
    """An untrained `Trainer` on a uniform abstraction. Its `runner` is a `Shard`."""
    with contextlib.ExitStack() as stack:

        def make(problem, abstraction, *, patience=0.0, threads=1, classes=None):
            plan = uniform_plan(problem.start, abstraction, classes)
            shard = Shard(plan.layout, dict(enumerate(plan.shapes)), problem.locks, threads)
            stack.callback(shard.close)
            return Trainer(problem, plan.layout, shard, patience)

        yield make
