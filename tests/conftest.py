from functools import cache

import pytest

import badugi
from badugi_abstractions.abstraction import Abstraction
from badugi_game.public_state import PublicState
from badugi_game.rules import STAGES, Rules
from badugi_game.values import N_VALUES, value_name
from badugi_solver.training.problem import Problem
from badugi_solver.training.settings import Settings
from badugi_solver.training.solve import solve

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
def aware_path(tmp_path_factory):
    """The whole game at cap 1, with six levels of cards seen. Rough, but quick."""
    path = tmp_path_factory.mktemp("aware") / "aware.badugi"
    badugi.solve(cap=1, abstraction=Abstraction.uniform(12, 1), levels=6, iterations=40, output=path, progress=False)
    return path


@pytest.fixture(scope="session")
def aware(aware_path):
    return badugi.load(aware_path)


@pytest.fixture(scope="session")
def make_last_draw():
    """A well-solved spot from the last draw, with every hand value."""

    @cache
    def make(levels, locks=()):
        options = {"abstraction": Abstraction.uniform(1092, 1), "iterations": 150, "progress": False}
        return badugi.spot(start="draw3", pot="6bb", cap=1, oop="tri", ip="tri", levels=levels, locks=locks, **options)

    return make


@pytest.fixture(scope="session")
def small(small_path):
    return badugi.load(small_path)


@pytest.fixture(scope="session")
def rough(rough_path):
    return badugi.load(rough_path)
