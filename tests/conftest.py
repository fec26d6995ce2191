import pytest

import badugi
from abstractions.abstraction import Abstraction
from game.public_state import PublicState
from game.rules import Rules
from solver.training.problem import Problem
from solver.training.settings import Settings
from solver.training.solve import solve


def _solve_cap_two(folder, name, abstraction, iterations):
    settings = Settings(abstraction=abstraction, iterations=iterations, output=folder / name)
    solve(Problem.dealt(PublicState.start(Rules(cap=2))), settings)
    return settings.output


@pytest.fixture(scope="session")
def small_path(tmp_path_factory):
    """The whole game at cap 2, solved in a few seconds."""
    return _solve_cap_two(tmp_path_factory.mktemp("small"), "small.badugi", Abstraction.adaptive(6_000_000), 100)


@pytest.fixture(scope="session")
def rough_path(tmp_path_factory):
    """The same game on another tree, barely trained."""
    return _solve_cap_two(tmp_path_factory.mktemp("rough"), "rough.badugi", Abstraction.uniform(16, (2, 1, 1)), 12)


@pytest.fixture(scope="session")
def small(small_path):
    return badugi.load(small_path)


@pytest.fixture(scope="session")
def rough(rough_path):
    return badugi.load(rough_path)
