from itertools import combinations

import numpy as np
import pytest

from badugi_game.values import N_VALUES, best_first, value_of
from badugi_solver.features import CONSTANT
from badugi_solver.real_deck import _tabulating
from badugi_solver.real_deck.holdings import HELD, the_deck


def features(cards):
    return the_deck().features(np.array([sum(1 << card for card in cards)], np.uint64), len(cards))[0]


@pytest.mark.parametrize(("count", "draws", "tolerance"), [(1, 46, 1e-6), (2, 50_000, 5e-4)])
def test_a_draw_s_outcomes_are_those_of_the_cards_left(count, draws, tolerance):
    hand, discards = best_first([3, 6, 21, 49]), (12, 44)  # As 2h 6d Kd, with the outs 4c and Qc thrown away
    held = np.array([[((hand, value_of(hand), 3), sum(1 << card for card in hand + discards))]], HELD)
    _, values, chances, shifts = _tabulating.tally_draws(the_deck(), held, 6, count, draws)
    found, exact = np.zeros((2, N_VALUES, 16))
    found[values], found[values, CONSTANT] = shifts, chances
    ways = list(combinations(set(range(52)) - {*hand, *discards}, count))
    for new in ways:
        change = features(hand + discards + new) - features(hand + discards)
        change[CONSTANT] = 1
        exact[value_of(hand[:-count] + new)] += change / len(ways)
    assert found == pytest.approx(exact, abs=tolerance)
