import contextlib

import pytest

from abstractions.shaping import uniform_plan
from game.public_state import PublicState
from game.rules import STAGES, Rules
from game.values import N_VALUES, value_name
from solver.training.problem import Problem
from solver.training.shard import Shard
from solver.training.trainer import Trainer

VALUE_NAMED = {value_name(value): value for value in range(N_VALUES)}


@pytest.fixture(scope="session")
def make_spot():
    """A problem whose ranges are all hands as dealt, or the values named, such as ``"432A K2A"``, equally likely."""

    def make(stage, oop=None, ip=None, *, cap=2, pot=1200, locks=()):
        start = PublicState.start(Rules(cap=cap), STAGES.index(stage), pot)
        ranges = Problem.dealt(start).ranges
        for seat, names in enumerate((oop, ip)):
            if names:
                ranges[seat] = 0
                ranges[seat, [VALUE_NAMED[name] for name in names.split()]] = 1 / len(names.split())
        return Problem(start, ranges, locks)

    return make


@pytest.fixture
def make_trainer():
    """An untrained `Trainer` on a uniform abstraction. Its `workforce` is a `Shard`."""
    with contextlib.ExitStack() as stack:

        def make(problem, abstraction, *, patience=0.0, threads=1, classes=None):
            plan = uniform_plan(problem.start, abstraction, classes)
            shard = Shard(plan.layout, dict(enumerate(plan.shapes)), problem.locks, threads)
            stack.callback(shard.close)
            return Trainer(problem, plan.layout, shard, patience)

        yield make
