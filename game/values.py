"""The 1,092 hand values. A value is an index, 0 for the best hand, that stands for a set of one to four ranks."""

from collections.abc import Sequence
from functools import cache
from itertools import combinations, product
from math import comb

import numpy as np
from numpy.typing import NDArray

from game.cards import HAND_SIZE, N_CARDS, RANKS

N_VALUES = 1092
N_HANDS = comb(N_CARDS, HAND_SIZE)
BEST_VALUE = 0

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


def discards(cards: Sequence[int], count: int) -> tuple[int, ...]:
    """The `count` cards to throw: those that do not count, highest first, then the highest that do.

    The answer does not depend on the order of `cards`.

    >>> discards([3, 6, 9, 49], 1), discards([3, 6, 9, 49], 2)  # As 2h 3d Kd
    ((49,), (49, 9))
    """
    counting = counting_cards(cards)
    best_first = [*counting, *sorted(set(cards) - set(counting))]
    return tuple(reversed(best_first))[:count]


@cache
def _value_of_rank_mask() -> NDArray[np.int16]:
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
    table = _value_of_rank_mask()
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


@cache
def value_counts() -> NDArray[np.int64]:
    """How many of the 270,725 hands have each value, (1092,).

    Naming the suits in the order of a value's ranks leaves few hands to look at, which keeps start-up short.
    Each hand found stands for every renaming of suits, shared among its equally good subsets.
    """
    counts = np.zeros(N_VALUES)
    for size, renamings in zip((4, 3, 2, 1), (24, 24, 12, 4), strict=True):
        values = np.flatnonzero(size == VALUE_SIZES)
        ranks = np.array([VALUE_RANKS[value] for value in values])
        counting = ranks * 4 + np.arange(size)
        others = np.array(list(combinations(range(N_CARDS), HAND_SIZE - size)), np.int16)
        taken = np.bitwise_or.reduce(1 << counting, axis=1)
        useless = np.bitwise_or.reduce(15 << ranks * 4, axis=1) | (2**size - 1) * int("1" * 13, 16)
        added = np.bitwise_or.reduce(1 << others.astype(np.int64), axis=1)
        rows, picks = np.nonzero(added & ~(useless & ~taken)[:, None] == 0)
        hands = np.column_stack([counting[rows], others[picks]])
        right = values_of(hands) == values[rows]
        rows, hands = rows[right], hands[right]
        has = [hands // 4 == ranks[rows, place, None] for place in range(size)]
        n_subsets = np.zeros(len(hands))
        for columns in product(range(HAND_SIZE), repeat=size):
            if len(set(columns)) == size:
                suits = np.bitwise_or.reduce(1 << hands[:, columns] % 4, axis=1)
                fits = np.logical_and.reduce([has[place][:, column] for place, column in enumerate(columns)])
                n_subsets += fits & (np.bitwise_count(suits) == size)
        counts[values] = np.bincount(rows, renamings / n_subsets, len(values))
    result = np.rint(counts).astype(np.int64)
    result.flags.writeable = False
    return result


def deal_probabilities() -> NDArray[np.float64]:
    """The chance of being dealt each value, (1092,)."""
    return value_counts() / N_HANDS
