from itertools import permutations

import numpy as np
import pytest
from pokerkit import BadugiHand, Card

from badugi_game.cards import N_CARDS, card_from_name, card_name, card_names
from badugi_game.values import (
    N_HANDS,
    N_VALUES,
    VALUE_SIZES,
    VALUE_TOPS,
    all_hands,
    counting_cards,
    deal_probabilities,
    discards,
    value_counts,
    value_name,
    value_of,
    values_of,
)


def cards(text):
    return [card_from_name(text[at : at + 2]) for at in range(0, len(text), 2)]


@pytest.fixture(scope="module")
def values():
    return values_of(all_hands())


def test_every_hand_is_listed_once():
    assert len(np.unique((1 << all_hands().astype(np.int64)).sum(axis=1))) == N_HANDS == 270_725


def test_counts_by_size_and_top_card(values):
    sizes, tops = VALUE_SIZES[values], VALUE_TOPS[values]
    assert np.bincount(sizes).tolist() == [0, 2873, 96_252, 154_440, 17_160]
    assert np.bincount(VALUE_SIZES).tolist() == [0, 13, 78, 286, 715]
    assert np.bincount(tops[sizes == 4])[3:].tolist() == [24, 96, 240, 480, 840, 1344, 2016, 2880, 3960, 5280]
    tris = [900, 2556, 4824, 7560, 10620, 13860, 17136, 20304, 23220, 25740, 27720]
    assert np.bincount(tops[sizes == 3])[2:].tolist() == tris


def test_quick_counts_agree_with_enumeration(values):
    assert np.array_equal(value_counts(), np.bincount(values, minlength=N_VALUES))
    assert deal_probabilities().sum() == pytest.approx(1)


def test_medians(values):
    ordered = np.sort(values)
    assert value_name(ordered[N_HANDS // 2]) == "Q95"
    assert value_name(ordered[17_160 // 2]) == "Q752"


def test_all_hands_are_ordered_as_pokerkit_orders_them(values):
    # Renaming suits changes no hand's rank, so pokerkit need only see one hand of each pattern of suits.
    hands = all_hands().astype(np.int64)
    ranks_by_suit = np.column_stack([((hands % 4 == suit) << hands // 4).sum(axis=1) for suit in range(4)])
    patterns = np.sort(ranks_by_suit, axis=1) @ (1 << 13 * np.arange(4))
    _, examples, pattern_of_hand = np.unique(patterns, return_index=True, return_inverse=True)
    deck = [next(Card.parse(card_name(card))) for card in range(N_CARDS)]
    theirs = [BadugiHand.from_game([deck[card] for card in hand]) for hand in hands[examples]]
    strengths = np.array([hand.entry.index for hand in theirs])[pattern_of_hand]
    assert np.array_equal(np.unique(strengths, return_inverse=True)[1], values)
    assert max(theirs) == theirs[int(values[examples].argmin())]


def test_one_hand_at_a_time_agrees_with_many(values):
    assert [value_of(hand) for hand in all_hands()[::97].tolist()] == values[::97].tolist()


def test_only_the_best_subset_counts():
    assert value_name(value_of(cards("AsAh2s3d"))) == "32A"
    assert value_of(cards("7s6h5d4c")) < value_of(cards("8s3h2dAc"))
    assert value_of(cards("As2h3dKd")) == value_of(cards("Ac2d3h3s"))
    assert card_names(discards(cards("AsAh2s3d"), 1)) == ["As"]


def test_discards_keep_the_lowest_counting_cards_in_any_typed_order():
    for hand in all_hands()[::1499].tolist():
        thrown = discards(hand, 4)
        assert {discards(order, 4) for order in permutations(hand)} == {thrown}
        assert thrown[::-1][: len(counting_cards(hand))] == counting_cards(hand)
        assert [discards(hand, count) for count in range(5)] == [thrown[:count] for count in range(5)]
