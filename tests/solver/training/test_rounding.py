"""Rounding the average strategy to bytes, against a plain twin and by what it promises."""

import numpy as np
import pytest

from badugi_abstractions.abstraction import Abstraction
from badugi_abstractions.independent_deck import INDEPENDENT_DECK
from badugi_game.root import Root
from badugi_game.values import BEST_VALUE, N_VALUES
from badugi_solver.strategy.policy import CERTAIN, Policy, decision_at, locate
from badugi_solver.training.regrets import Rounding


@pytest.fixture
def round_first_draw(make_spot, make_trainer):
    """Round averages (5, 1092) at a five-way decision whose buckets are the values."""
    trunk = make_trainer(make_spot("draw3", cap=1), Abstraction.uniform(8, 4)).trunk

    def run(averages, reach, rounding):
        trunk.averages[: 5 * INDEPENDENT_DECK.width] = INDEPENDENT_DECK.padded(averages).ravel()
        table, _ = trunk.rounded(INDEPENDENT_DECK.padded(np.array([reach, reach])), rounding)
        return table.cells[: 5 * INDEPENDENT_DECK.width].reshape(5, -1)[:, :N_VALUES].astype(int)

    return run


def random_decision(seed):
    rng = np.random.default_rng(seed)
    averages = rng.dirichlet(np.full(5, 0.4), N_VALUES).T * (rng.random((5, N_VALUES)) < 0.8)
    averages[0] += 1e-3
    reach = rng.random(N_VALUES) + 0.01
    return averages.astype(np.float32).astype(float), (reach / reach.sum()).astype(np.float32).astype(float)


def after_cut(averages, cut):
    kept = np.where(averages < cut * averages.sum(axis=0), 0, averages)
    return kept / kept.sum(axis=0)


def plain_rounding(exact, reach):
    """To 255ths, carrying each bucket's error into the next."""
    rounded, carried = np.zeros(exact.shape, int), np.zeros(len(exact))
    for bucket, weight in enumerate(reach):
        wanted, taken = CERTAIN * (exact[:, bucket] + carried / weight), exact[:, bucket] > 0
        steps = np.where(taken, np.floor(wanted.clip(0, CERTAIN) + 0.5), 0)
        while steps.sum() < CERTAIN:
            steps[np.where(taken, wanted - steps, -np.inf).argmax()] += 1
        while steps.sum() > CERTAIN:
            steps[np.where(steps > 0, steps - wanted, -np.inf).argmax()] -= 1
        rounded[:, bucket] = steps
        carried += weight * (exact[:, bucket] - steps / CERTAIN)
    return rounded


def test_the_finest_rounding_matches_the_twin(round_first_draw):
    averages, reach = random_decision(0)
    rounded = round_first_draw(averages, reach, Rounding(cut=0.01, tolerance=0))
    np.testing.assert_array_equal(rounded, plain_rounding(after_cut(averages, 0.01), reach))


@pytest.mark.parametrize("tolerance", [0, 1e-4, 1e-3, 5e-3, 0.02])
def test_rows_sum_to_one_and_keep_the_range_frequencies(round_first_draw, tolerance):
    averages, reach = random_decision(1)
    rounded, exact = (
        round_first_draw(averages, reach, Rounding(cut=0.01, tolerance=tolerance)),
        after_cut(averages, 0.01),
    )
    assert (rounded.sum(axis=0) == CERTAIN).all()
    assert not rounded[exact == 0].any()
    assert np.abs((rounded / CERTAIN - exact) @ reach).max() < 2e-5 + 2 * tolerance


def test_a_probability_below_one_step_is_not_lost(round_first_draw):
    averages, reach = np.zeros((5, N_VALUES)), np.full(N_VALUES, 1 / N_VALUES)
    averages[0], averages[3] = 0.999, 0.001
    rounded = round_first_draw(averages, reach, Rounding(cut=0, tolerance=0))
    assert rounded[3] @ reach / CERTAIN == pytest.approx(0.001, abs=1e-5)


def test_hands_without_reach_still_get_a_strategy(round_first_draw):
    averages, reach = random_decision(2)
    reach[:40] = reach[500:600] = reach[-9:] = 0
    assert (round_first_draw(averages, reach, Rounding()).sum(axis=0) == CERTAIN).all()


@pytest.mark.parametrize("tolerance", [0, 0.01])
def test_exactly_the_decisions_that_a_player_reaches_are_stored(make_spot, make_trainer, tolerance):
    problem = make_spot("bet4", cap=4)
    trainer = make_trainer(problem, Abstraction.lossless())
    for _ in range(5):
        trainer.iterate()
    ranges = problem.ranges.copy()
    ranges[:, 1:-30] = 0
    ranges[0, BEST_VALUE] = 0
    table, _ = trainer.trunk.rounded(INDEPENDENT_DECK.padded(ranges), Rounding(cut=0.2, tolerance=tolerance))
    policy, stored = Policy(Root(problem.start, ranges), table, None), []

    def walk(state, reach):
        if state.is_over:
            return
        decision = decision_at(table.tree, locate(trainer.layout, None, state))
        rows = table.cells[decision.offset :][: decision.n_actions * decision.width].reshape(decision.n_actions, -1)
        stored.append(reach[state.player].any())
        assert (rows.sum(axis=0) == CERTAIN * stored[-1]).all()
        chances = policy.probabilities(state)
        if state.legal_actions[0] == "fold" and reach[state.player, BEST_VALUE]:
            assert chances[0, BEST_VALUE] == 0
        for action, chance in zip(state.legal_actions, chances, strict=True):
            after = reach.copy()
            after[state.player] *= chance
            walk(state.play(action), after)

    walk(problem.start, ranges)
    assert set(stored) == {True, False}
