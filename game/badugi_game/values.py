"""The 1,092 hand values. A value is an index, 0 for the best hand, that stands for a set of one to four ranks."""

from collections.abc import Sequence
from functools import cache
from itertools import combinations, combinations_with_replacement, product
from math import comb, perm

import numpy as np
from numpy.typing import NDArray

from badugi_game.cards import HAND_SIZE, N_CARDS, RANKS

N_VALUES = 1092
N_HANDS = comb(N_CARDS, HAND_SIZE)
BEST_VALUE = 0

Vector = NDArray[np.float64]

#: Each value's ranks, lowest first.
VALUE_RANKS: tuple[tuple[int, ...], ...] = tuple(
    ranks for size in (4, 3, 2, 1) for ranks in sorted(combinations(range(13), size), key=lambda low: low[::-1])
)
VALUE_OF_RANKS = {ranks: value for value, ranks in enumerate(VALUE_RANKS)}
#: How many cards of each value count, and the highest of them.
VALUE_SIZES = np.array([len(ranks) for ranks in VALUE_RANKS])
VALUE_TOPS = np.array([ranks[-1] for ranks in VALUE_RANKS])
SIZE_NAMES = {4: "badugi", 3: "tri", 2: "two-card", 1: "one-card"}


def counting_cards(cards: Sequence[int]) -> tuple[int, ...]:
    """The best subset of up to four cards, lowest first. Among equal subsets, the one with the lowest suits."""
    ordered = sorted(cards)
    for size in range(len(ordered), 0, -1):
        subsets = [
            subset
            for subset in combinations(ordered, size)
            if len({card // 4 for card in subset}) == len({card % 4 for card in subset}) == size
        ]
        if subsets:
            return min(subsets, key=lambda subset: [card // 4 for card in reversed(subset)])
    return ()


def value_of(cards: Sequence[int]) -> int:
    """The value of one to four different cards.

    >>> value_name(value_of([3, 2, 7, 9]))  # As Ah 2s 3d
    '32A'
    """
    return VALUE_OF_RANKS[tuple(card // 4 for card in counting_cards(cards))]


def value_name(value: int) -> str:
    """The value's ranks, top card first.

    >>> value_name(0), value_name(1091)
    ('432A', 'K')
    """
    return "".join(RANKS[rank] for rank in reversed(VALUE_RANKS[value]))


def value_group(value: int) -> str:
    """What players call the hand.

    >>> value_group(0), value_group(715)
    ('4 badugi', '3 tri')
    """
    ranks = VALUE_RANKS[value]
    return f"{RANKS[ranks[-1]]} {SIZE_NAMES[len(ranks)]}"


def best_first(cards: Sequence[int]) -> tuple[int, ...]:
    """The cards in the order in which they are kept: those that count, lowest first, then the rest."""
    counting = counting_cards(cards)
    return (*counting, *sorted(set(cards) - set(counting)))


def discards(cards: Sequence[int], count: int) -> tuple[int, ...]:
    """The `count` cards to throw: those that do not count, highest first, then the highest that do.

    The answer does not depend on the order of `cards`.

    >>> discards([3, 6, 9, 49], 1), discards([3, 6, 9, 49], 2)  # As 2h 3d Kd
    ((49,), (49, 9))
    """
    return best_first(cards)[::-1][:count]


@cache
def value_of_rank_mask() -> NDArray[np.int16]:
    """The value of each 13-bit set of ranks, (8192,); `N_VALUES` for an empty or too large one."""
    table = np.full(1 << 13, N_VALUES, np.int16)
    table[[sum(1 << rank for rank in ranks) for ranks in VALUE_RANKS]] = np.arange(N_VALUES)
    return table


def values_of(hands: NDArray[np.integer]) -> NDArray[np.int16]:
    """`value_of` for many hands at once: (n, 1 to 4) cards in, (n,) values out."""
    columns = np.asarray(hands, np.int16).T
    one = np.int16(1)
    subsets = [(np.zeros(len(hands), np.int16), np.zeros(len(hands), np.int16), np.ones(len(hands), bool))]
    for cards in columns:
        rank, suit = one << (cards >> 2), one << (cards & 3)
        subsets += [(r | rank, s | suit, ok & ((r & rank) | (s & suit) == 0)) for r, s, ok in subsets]
    table = value_of_rank_mask()
    return np.minimum.reduce([table[ranks * ok] for ranks, _, ok in subsets[1:]])


@cache
def all_hands() -> NDArray[np.int8]:
    """Every four-card hand, (270725, 4), each in ascending order of card."""
    hands = np.arange(N_CARDS, dtype=np.int8)[:, None]
    for _ in range(HAND_SIZE - 1):
        rows, cards = np.nonzero(hands[:, -1:] < np.arange(N_CARDS))
        hands = np.column_stack([hands[rows], cards.astype(np.int8)])
    hands.flags.writeable = False
    return hands


def hand_numbers(hands: NDArray[np.integer]) -> NDArray[np.int32]:
    """Where each of `hands` (n, 4), its cards in any order, stands in `all_hands`."""
    # Counted from the end, that order is the combinatorial number system's, with the cards numbered downwards.
    downwards = np.sort(N_CARDS - 1 - hands.astype(np.int8), axis=1)
    ways = np.array([[comb(card, place + 1) for card in range(N_CARDS)] for place in range(HAND_SIZE)], np.int32)
    return N_HANDS - 1 - ways[np.arange(HAND_SIZE), downwards].sum(axis=1, dtype=np.int32)


@cache
def hand_patterns(n_cards: int) -> tuple[NDArray[np.int16], NDArray[np.float64]]:
    """All hands of `n_cards` up to a renaming of suits: (n, n_cards) cards, and how many real hands each stands for.

    Far fewer than `all_hands`, which keeps start-up short.
    """
    ranks = np.array(list(combinations_with_replacement(range(13), n_cards)), np.int16)
    # Cards of one rank can be listed in any order, and every order is generated.
    orders = np.prod([(ranks[:, : i + 1] == ranks[:, i, None]).sum(axis=1) for i in range(n_cards)], axis=0)
    hands, weights = [], []
    for suits in product(range(4), repeat=n_cards):
        if all(suit <= max(suits[:i], default=-1) + 1 for i, suit in enumerate(suits)):
            cards = ranks * 4 + np.array(suits, np.int16)
            real = (np.diff(np.sort(cards), axis=1) != 0).all(axis=1)
            hands.append(cards[real])
            weights.append(perm(4, max(suits) + 1) / orders[real])
    return np.concatenate(hands), np.concatenate(weights)


@cache
def value_counts() -> NDArray[np.int64]:
    """How many of the 270,725 hands have each value, (1092,)."""
    hands, weights = hand_patterns(HAND_SIZE)
    counts = np.rint(np.bincount(values_of(hands), weights)).astype(np.int64)
    counts.flags.writeable = False
    return counts


def deal_probabilities() -> NDArray[np.float64]:
    """The chance of being dealt each value, (1092,)."""
    return value_counts() / N_HANDS
