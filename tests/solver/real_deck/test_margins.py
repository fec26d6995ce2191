import numpy as np
import pytest

from badugi_game.rules import Rules
from badugi_game.values import N_VALUES, all_hands, deal_probabilities, value_counts, values_of
from badugi_solver.real_deck.margins import margins_for, real_deal


@pytest.mark.parametrize("value", [0, 400, 990, 1085])
def test_the_real_deal_matches_a_count_of_disjoint_hands(value):
    bits, values = (1 << all_hands().astype(np.int64)).sum(axis=1), values_of(all_hands())
    counts = sum(np.bincount(values[bits & hand == 0], minlength=N_VALUES) for hand in bits[values == value])
    ranges = np.array([np.arange(N_VALUES) == value, deal_probabilities()])
    assert counts.sum() == value_counts()[value] * 194_580
    assert real_deal(ranges)[value] == pytest.approx(counts / counts.sum(), rel=1e-9)


def test_margins_are_zero_sum_and_favour_the_best_hand():
    margins = margins_for(Rules())
    assert margins.by_draw.shape == (3, 432, 432)  # the kernel's N_CLASSES
    for draw_index in range(3):
        by_value = margins.by_value(draw_index)
        assert abs(by_value + by_value.T).max() < 1e-5
        assert by_value[0, 1:].min() > 0.9
