import numpy as np
import pytest
from scipy.stats import chisquare

from badugi_game.deal import CARDS_NEEDED
from badugi_game.errors import BadugiError
from badugi_game.values import N_VALUES, all_hands, deal_probabilities, discards, values_of
from badugi_solver.real_deck._cards import decks, read_hands
from badugi_solver.real_deck.dealing import dealing_for


def test_every_hand_has_its_value_in_any_order():
    hands = np.random.default_rng(0).permuted(all_hands().astype(np.uint8), axis=1)
    assert (read_hands(hands)[0] == values_of(hands)).all()


def test_the_kernels_throw_the_same_cards_as_the_game():
    # Four ranks give every pattern of shared ranks and suits.
    hands = np.concatenate([all_hands()[all_hands().max(axis=1) < 16], all_hands()[::150]]).astype(np.uint8)
    for hand, ordered in zip(hands.tolist(), read_hands(hands)[1].tolist(), strict=True):
        assert tuple(reversed(ordered)) == discards(hand, 4)


def test_decks_are_fair_and_depend_only_on_seed_and_index():
    dealt = decks(None, 7, 0, 20_000)
    assert (np.sort(dealt) == np.arange(52)).all()
    assert min(chisquare(np.bincount(place)).pvalue for place in dealt.T[:CARDS_NEEDED]) > 1e-4
    assert (decks(None, 7, 100, 5) == dealt[100:105]).all()
    assert (decks(None, 8, 100, 5) != dealt[100:105]).any()


def test_ranges_are_dealt_by_weight_without_clashes():
    ranges = np.zeros((2, N_VALUES))
    ranges[0, 0] = 1  # 432A
    ranges[1, [0, 714]] = 0.5  # 432A or KQJT
    dealt = decks(dealing_for(ranges), 1, 0, 20_000)
    assert (np.sort(dealt) == np.arange(52)).all()
    assert set(values_of(dealt[:, :4])) == {0}
    assert set(values_of(dealt[:, 4:8])) == {0, 714}
    # Of the 24 ways to hold 432A, the 9 derangements fit beside another.
    assert (values_of(dealt[:, 4:8]) == 0).mean() == pytest.approx(9 / (9 + 24), abs=0.012)


def test_whole_ranges_need_no_tables_and_impossible_ones_are_refused():
    assert dealing_for(np.tile(deal_probabilities(), (2, 1))) is None
    four_kings = np.zeros((2, N_VALUES))
    four_kings[:, -1] = 1
    with pytest.raises(BadugiError, match="need the same cards"):
        dealing_for(four_kings)
