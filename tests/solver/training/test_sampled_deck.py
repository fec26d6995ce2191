"""The draws that tilts are trained on."""

from itertools import combinations

import numpy as np
import pytest

from badugi_game.cards import HAND_SIZE, N_CARDS
from badugi_game.values import BEST_VALUE, N_VALUES, VALUE_OF_RANKS, VALUE_SIZES, best_first, value_of, values_of
from badugi_solver.features import CONSTANT, RANK_COUNTS, RANK_PAIRS, SUIT_PAIRS
from badugi_solver.training.sampled_deck import SAMPLED_DECK, outcomes, spread_of_features

DRAWS = [(4, 1), (4, 2), (4, 4), (5, 2), (6, 1)]


@pytest.mark.parametrize(("seen", "count"), DRAWS)
def test_a_draw_keeps_the_mass_and_the_expected_features(seen, count):
    found = outcomes(seen, count)
    assert found.chances.min() > 0
    np.testing.assert_allclose(np.add.reduceat(found.chances, found.starts[:-1]), 1, atol=1e-5)
    np.testing.assert_allclose(np.add.reduceat(found.shifts, found.starts[:-1]), 0, atol=1e-5)
    assert not found.shifts[:, CONSTANT].any()
    np.testing.assert_allclose(SAMPLED_DECK.draw(0, seen, count).backward(np.ones(N_VALUES)), 1, atol=1e-5)


@pytest.mark.parametrize(("seen", "count"), DRAWS)
def test_a_hand_that_throws_only_dead_cards_gets_no_worse(seen, count):
    worse = np.triu(SAMPLED_DECK.draw(0, seen, count).matrix(), 1).sum(axis=1)
    assert not worse[count + VALUE_SIZES <= HAND_SIZE].any()
    assert worse[BEST_VALUE] > 0.99


@pytest.mark.parametrize(("count", "tolerance"), [(1, 1e-5), (2, 0.03)])
def test_breaking_a_dealt_badugi_has_the_odds_of_the_cards_left(count, tolerance):
    """Drawing two, the badugis that differ only in their top card are taken together."""
    hand = best_first([3, 6, 9, 48])  # As 2h 3d Kc
    ways = np.array([hand[:-count] + new for new in combinations(set(range(N_CARDS)) - set(hand), count)])
    exact = np.bincount(values_of(ways), minlength=N_VALUES) / len(ways)
    found = SAMPLED_DECK.draw(0, HAND_SIZE, count).matrix()[value_of(hand)]
    np.testing.assert_allclose(found.cumsum(), exact.cumsum(), atol=tolerance)


def test_a_hit_brings_the_rank_that_made_it():
    found, tri = outcomes(4, 1), VALUE_OF_RANKS[0, 1, 2]
    span = slice(*found.starts[found.kinds[tri] :][:2])
    shifts = dict(zip(found.values[span].tolist(), found.shifts[span][:, RANK_COUNTS], strict=True))
    assert [shifts[VALUE_OF_RANKS[0, 1, 2, rank]].argmax() for rank in range(3, 13)] == list(range(3, 13))


def test_a_player_who_has_missed_has_fewer_cards_left_and_so_hits_more_often():
    tri = VALUE_OF_RANKS[0, 1, 2]
    hits = [SAMPLED_DECK.draw(0, seen, 1).matrix()[tri, VALUE_SIZES == HAND_SIZE].sum() for seen in (4, 6)]
    assert hits[0] == pytest.approx(10 / 48, abs=0.002)
    assert hits[0] < hits[1] <= 10 / 46 + 1e-6


def test_the_spread_counts_every_rank_alike_and_the_constant_not_at_all():
    spread = spread_of_features(6)
    assert (spread[RANK_COUNTS] == 1).all() and spread[CONSTANT] == 0
    assert ((spread[[SUIT_PAIRS, RANK_PAIRS]] > 0.1) & (spread[[SUIT_PAIRS, RANK_PAIRS]] < 10)).all()
