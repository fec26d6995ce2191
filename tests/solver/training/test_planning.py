"""Which solves have a pilot, and on what tree."""

import pytest

from badugi_abstractions.abstraction import Abstraction
from badugi_abstractions.shaping import adaptive_plan
from badugi_game.public_state import PublicState
from badugi_game.rules import Rules
from badugi_solver.training.backends import LocalBackend
from badugi_solver.training.planning import make_plan, pilot_plan, refine_plan
from badugi_solver.training.problem import Problem
from badugi_solver.training.settings import Settings

PROBLEM = Problem.dealt(PublicState.start(Rules(cap=2)))


@pytest.fixture(scope="module")
def smallest():
    return int(adaptive_plan(PROBLEM.start, 1).cells.sum())


def planned(cells, tilt):
    settings = Settings(abstraction=Abstraction.adaptive(cells), tilt=tilt, threads=1).for_game(PROBLEM.start)
    guessed = make_plan(PROBLEM, settings, LocalBackend(1))
    return settings, guessed, pilot_plan(PROBLEM, settings, guessed)


@pytest.mark.parametrize("tilt", [False, True])
def test_a_tree_with_room_has_a_pilot_between_it_and_the_smallest(smallest, tilt):
    _, guessed, pilot = planned(4 * smallest, tilt)
    assert smallest < pilot.cells.sum() < guessed.cells.sum() / 2
    assert pilot.layout.buckets.model.n_levels == 1


def test_with_little_room_only_a_tilt_has_a_pilot_on_the_smallest_tree(smallest):
    assert planned(1.5 * smallest, tilt=False)[2] is None
    assert planned(1, tilt=True)[2] is None
    settings, guessed, pilot = planned(1.5 * smallest, tilt=True)
    assert pilot.cells.sum() == smallest
    refined = refine_plan(PROBLEM, settings, LocalBackend(1), pilot, lambda: None)
    assert 1.3 * smallest < refined.budget_cells.sum() <= 1.5 * smallest
    assert refined.cells.tolist() != guessed.cells.tolist()
