"""The values kernel against `Walk` without a shortcut, which is plain NumPy."""

import numpy as np
import pytest

from badugi_abstractions.abstraction import Abstraction
from badugi_abstractions.independent_deck import INDEPENDENT_DECK
from badugi_game.public_state import PublicState
from badugi_game.rules import IP, OOP, Rules
from badugi_game.values import N_VALUES
from badugi_solver.evaluation.walk import KernelCall, View, Walk, block_evs, kernel_shortcut
from badugi_solver.strategy.policy import Policy, PolicyTable
from badugi_solver.training.settings import Settings
from badugi_solver.training.solve import solve
from benchmarks.tools import best_responses_mbb


@pytest.fixture(scope="module")
def policies(make_spot, solve_mixed):
    """Ways to play from the second draw, on different menus. "usual" has empty tables, and "six" up to six levels."""
    problem = make_spot("draw2", cap=1)
    wide, narrow = (
        solve(problem, Settings(abstraction=abstraction, iterations=6, threads=1)).policy
        for abstraction in (Abstraction.uniform((8, 37, 21), (0, 1, 2)), Abstraction.uniform(16, 1))
    )

    def emptied(table):
        return PolicyTable(table.tree, np.zeros_like(table.cells))

    usual = Policy(problem, emptied(narrow.trunk), lambda index: emptied(narrow.subgame(index)))
    six = solve_mixed(problem, (1, 3, 6), (2, 3), iterations=6).policy
    two = solve_mixed(problem, (1, 2), (2, 2), iterations=6).policy
    return {"wide": wide, "narrow": narrow, "usual": usual, "six": six, "two": two}


def random_ranges(seed, n=N_VALUES):
    """Two ranges with holes in them, so that some hands have no reach."""
    rng = np.random.default_rng(seed)
    return rng.random((2, n)) * (rng.random((2, n)) < 0.7) / n


@pytest.mark.parametrize("seat", [OOP, IP])
@pytest.mark.parametrize(
    ("own", "opponent", "options"),
    [
        ("wide", "wide", {"best_from": 0}),
        ("wide", "wide", {"best_from": 0, "max_draw": 1}),
        ("wide", "wide", {"best_from": 3}),
        ("wide", "wide", {}),
        ("wide", "narrow", {}),
        ("narrow", "wide", {"reached_only": True}),
        ("wide", "usual", {"best_from": 0}),
        ("usual", "wide", {"reached_only": True}),
    ],
)
def test_the_kernel_matches_the_plain_walk(policies, seat, own, opponent, options):
    view, own, opponent = View(seat, **options), policies[own], policies[opponent]
    state, reach = own.start.play("draw1", "draw0"), random_ranges(seat)
    plain = Walk(view, own, opponent).evs(state, *reach)
    fast = kernel_shortcut(view, own, opponent)(state, *reach)
    meant = reach[0] > 0 if view.reached_only else slice(None)
    np.testing.assert_allclose(fast[meant], plain[meant], atol=1e-5)


@pytest.mark.parametrize("seat", [OOP, IP])
@pytest.mark.parametrize(
    ("own", "opponent", "model_of", "draws", "options"),
    [
        ("six", "six", "six", "11", {"best_from": 0}),
        ("six", "six", "six", "00", {}),
        ("two", "two", "two", "11", {}),
        ("narrow", "six", "six", "01", {"reached_only": True}),
        ("six", "usual", "six", "11", {"reached_only": True}),
        ("six", "two", "wide", "11", {}),
    ],
)
def test_the_kernel_matches_the_plain_walk_with_levels(policies, seat, own, opponent, model_of, draws, options):
    view, model = View(seat, **options), policies[model_of].model
    own, opponent = policies[own].in_model(model), policies[opponent].in_model(model)
    state, reach = own.start.play(*(f"draw{count}" for count in draws)), random_ranges(seat, model.n_states)
    plain = Walk(view, own, opponent).evs(state, *reach)
    fast = kernel_shortcut(view, own, opponent)(state, *reach)
    meant = reach[0] > 0 if view.reached_only else slice(None)
    np.testing.assert_allclose(fast[meant], plain[meant], atol=1e-5)


def test_values_at_the_lines_are_per_unit_of_the_range_that_gets_there(policies):
    policy, (own, opponent) = policies["wide"], random_ranges(2)
    state, at_lines = policy.start.play("draw1", "draw1"), np.zeros((3, INDEPENDENT_DECK.width), np.float32)
    block_evs(KernelCall.of(View(OOP), state, (policy.block_at(state),) * 2, (own, opponent), policy.model), at_lines)
    own, opponent = own * policy.probabilities(state)[0], opponent * policy.probabilities(state.play("check"))[0]
    plain = Walk(View(OOP), policy, policy).evs(state.play("check", "check"), own, opponent)
    np.testing.assert_allclose(at_lines[0, :N_VALUES], plain / opponent.sum(), atol=1e-4)


def test_the_rarest_ranges_lose_no_precision(policies):
    policy, reach = policies["wide"], random_ranges(3)
    shortcut, state = kernel_shortcut(View(IP), policy, policy), policy.start.play("draw0", "draw1")
    np.testing.assert_allclose(shortcut(state, *reach * 1e-60) * 1e60, shortcut(state, *reach), atol=1e-5)


def test_exploitability_does_not_depend_on_the_threads(policies):
    assert best_responses_mbb(policies["wide"], threads=1) == best_responses_mbb(policies["wide"], threads=3)


def test_the_showdown_margin_compares_every_pair():
    opponent, values = random_ranges(4)[0], np.arange(N_VALUES)
    np.testing.assert_allclose(
        INDEPENDENT_DECK.margin(PublicState.start(Rules()), OOP, opponent),
        np.sign(values - values[:, None]) @ opponent,
        atol=1e-12,
    )
