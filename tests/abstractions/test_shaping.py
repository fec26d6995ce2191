import numpy as np
import pytest

from badugi_abstractions.abstraction import Abstraction
from badugi_abstractions.shaping import adaptive_plan, plan_from_shapes, uniform_plan
from badugi_game.errors import BadugiError
from badugi_game.public_state import PublicState
from badugi_game.rules import Rules
from badugi_solver.training.pilot import run_pilot
from badugi_solver.training.problem import Problem

SPOT = PublicState.start(Rules(cap=2), 2, 800)


def cells_of(plan):
    return plan.layout.trunk.n_cells + int(plan.cells.sum())


@pytest.fixture(scope="module")
def traffic():
    return run_pilot(Problem.dealt(SPOT), adaptive_plan(SPOT, 1), 20, 0, 1, lambda: None)


@pytest.mark.parametrize("piloted", [False, True])
@pytest.mark.parametrize("times_smallest", [1.5, 4, 10])
def test_an_adaptive_tree_all_but_fills_its_budget(traffic, times_smallest, piloted):
    budget = int(times_smallest * cells_of(adaptive_plan(SPOT, 1)))
    assert 0.85 * budget < cells_of(adaptive_plan(SPOT, budget, traffic if piloted else None)) <= budget


def test_a_pilot_measures_probabilities(traffic):
    for depth in traffic:
        assert 0 <= np.nanmin(depth.lines) < np.nanmax(depth.lines) <= 1
        reached = ~np.isnan(depth.draws[..., 0])
        np.testing.assert_allclose(np.nansum(depth.draws, axis=2)[reached], 1, rtol=1e-5)


def test_busy_lines_get_more_cells(traffic):
    plan = adaptive_plan(SPOT, 4 * cells_of(adaptive_plan(SPOT, 1)), traffic)
    by_history = {plan.layout.subgame_start(index).history: cells for index, cells in enumerate(plan.cells)}
    assert by_history["bc/11"] > by_history["kbrc/02"]


def test_the_smallest_menus_are_kept():
    plan = adaptive_plan(SPOT, 1, smallest_menus=(0, 5, 4))
    assert plan.layout.trunk_menus.min() == 5
    assert min(plan.layout.subgame(i, shape).lines["menu"].min() for i, shape in enumerate(plan.shapes)) == 4


@pytest.mark.parametrize("stage", range(7))
def test_a_uniform_plan_knows_its_size_without_building_the_trees(stage):
    plan = uniform_plan(PublicState.start(Rules(cap=2), stage, 800), Abstraction.uniform((21, 8, 1092), (1, 2, 0)))
    built = plan_from_shapes(plan.layout, plan.shapes)
    assert (built.cells.tolist(), built.slots.tolist()) == (plan.cells.tolist(), plan.slots.tolist())
    assert len(plan.shapes) == (3 * 4, 4, 5 * 9, 9, 5, 1, 0)[stage]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Abstraction.adaptive(0), "cells must be"),
        (lambda: Abstraction.adaptive(float("nan")), "cells must be"),
        (lambda: Abstraction.adaptive("many"), "cells must be"),
        (lambda: Abstraction.uniform(1093), "buckets must be"),
        (lambda: Abstraction.uniform((8, 8)), "one number or three"),
        (lambda: Abstraction.uniform(8, 5), "max_draws must be"),
        (lambda: Abstraction(cells=5, buckets=(8, 8, 8)), "not both"),
    ],
)
def test_a_bad_abstraction_is_refused(make, message):
    with pytest.raises(BadugiError, match=message):
        make()
