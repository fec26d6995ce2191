import contextlib

import numpy as np
import pytest

from badugi_abstractions.shaping import Plan, uniform_plan
from badugi_solver.strategy.policy import Policy
from badugi_solver.training.regrets import Rounding
from badugi_solver.training.shard import Shard
from badugi_solver.training.trainer import Trainer


@pytest.fixture
def make_trainer():
    """An untrained `Trainer` on a uniform abstraction, or on a plan. Its `runner` is a `Shard`."""
    with contextlib.ExitStack() as stack:

        def make(problem, abstraction, *, patience=0.0, threads=1, classes=None):
            plan = abstraction if isinstance(abstraction, Plan) else uniform_plan(problem.start, abstraction, classes)
            shard = Shard(plan.layout, dict(enumerate(plan.shapes)), problem.locks, threads)
            stack.callback(shard.close)
            return Trainer(problem, plan.layout, shard, patience)

        yield make


@pytest.fixture
def random_policy(make_trainer, mixed_plan):
    """On a `mixed_plan`, with a random mixture for every bucket and level."""

    def make(problem, choices, menus):
        trainer, rng = make_trainer(problem, mixed_plan(problem.start, choices, menus)), np.random.default_rng(0)
        parts = list(trainer.runner.subgames.values())
        for part in (trainer.trunk, *parts):
            part.averages[:] = rng.random(len(part.averages)) ** 3 + 1e-3
        trunk, links = trainer.trunk.rounded(trainer.ranges, Rounding())
        tables = [part.rounded(link, Rounding())[0] for part, link in zip(parts, links, strict=True)]
        return Policy(trainer.problem, trunk, tables.__getitem__)

    return make
