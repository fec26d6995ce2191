"""What the exploiter knows about its own cards: sample holdings, and what a draw does to them.

The samples come from the strategy's own play. What has been thrown away decides how many outs are dead, and a guess at
that moves the prediction by 10 mbb/hand.
"""

from dataclasses import dataclass
from functools import cache
from math import comb
from types import ModuleType
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from badugi_game.cards import HAND_SIZE, N_CARDS
from badugi_game.rules import LAST_ROUND
from badugi_game.values import N_VALUES, VALUE_RANKS
from badugi_solver.real_deck.dealing import hands_by_value
from badugi_solver.real_deck.strongest.features import MAX_SEEN, N_FEATURES, scales
from badugi_solver.simd import load_kernel
from badugi_solver.threads import in_order

#: These mirror `Hand` in cards.pxd and `Held` in holdings.pxd. `seen` has a bit for each card.
HAND = np.dtype([("cards", "u1", HAND_SIZE), ("value", "i2"), ("size", "i2")])
HELD = np.dtype([("hand", HAND), ("seen", "u8")])
N_SAMPLES = 16
#: Holdings kept for each value and number of cards seen.
POOL_SIZE = 64


@dataclass(frozen=True, eq=False)
class Deck:
    """`Deck` of holdings.pxd, and every starting holding in order of value."""

    hands: NDArray[np.void]
    ways: NDArray[np.int32]
    scales: NDArray[np.float32]
    dealt: NDArray[np.void]

    def features(self, seen: NDArray[np.uint64], n_seen: int) -> NDArray[np.float32]:
        """(..., 16) for sets of `n_seen` cards."""
        flat: NDArray[np.float32] = _kernel().features(self, np.ascontiguousarray(seen).ravel(), n_seen)
        return flat.reshape(*seen.shape, N_FEATURES)


class Pools(NamedTuple):
    """Typical holdings, by (cards seen, value)."""

    holdings: NDArray[np.void]  # (17, 1092, POOL_SIZE)
    met: NDArray[np.int32]  # (17, 1092): how common each is


@dataclass(frozen=True, eq=False)
class Samples:
    """The holdings that decisions are tried on, by (cards seen, value)."""

    holdings: NDArray[np.void]  # (17, 1092, N_SAMPLES)
    means: NDArray[np.float32]  # (17, 1092, features): of the whole pool
    features: NDArray[np.float32]  # (17, 1092, features, N_SAMPLES), moved to have that mean


@dataclass(frozen=True, eq=False)
class Outcomes:
    """`Outcomes` of holdings.pxd."""

    kinds: NDArray[np.int32]
    starts: NDArray[np.int32]
    values: NDArray[np.int32]
    chances: NDArray[np.float32]
    shifts: NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class CardTables:
    deck: Deck
    samples: Samples
    outcomes: dict[tuple[int, int], Outcomes]  # by (cards seen, count)


def card_tables(met: NDArray[np.void], first_round: int, holdings_each: int, threads: int | None = None) -> CardTables:
    """From the holdings `met` (hands, rounds) in play. Each kind of draw is tried on `holdings_each` holdings."""
    most_seen = HAND_SIZE * (LAST_ROUND - first_round)  # before a draw
    drawing = _pools(met[:, :LAST_ROUND])
    draws = [(n_seen, count) for n_seen in range(HAND_SIZE, most_seen + 1) for count in range(1, HAND_SIZE + 1)]
    found = in_order(lambda draw: _outcomes(drawing, *draw, holdings_each), draws, threads)
    return CardTables(the_deck(), _samples(_pools(met), most_seen + HAND_SIZE), dict(zip(draws, found, strict=True)))


@cache
def the_deck() -> Deck:
    cards = hands_by_value()[0]
    dealt, hands = np.empty(len(cards), HELD), np.empty(len(cards), HAND)
    _kernel().read_holdings(cards, dealt)
    ways = np.array([[comb(card, place + 1) for card in range(N_CARDS)] for place in range(HAND_SIZE)], np.int32)
    hands[ways[np.arange(HAND_SIZE), cards].sum(axis=1)] = dealt["hand"]
    return Deck(hands, ways, scales(), dealt)


def _pools(met: NDArray[np.void]) -> Pools:
    deck, starts = the_deck(), hands_by_value()[1]
    pools = Pools(np.zeros((MAX_SEEN + 1, N_VALUES, POOL_SIZE), HELD), np.zeros((MAX_SEEN + 1, N_VALUES), np.int32))
    picks = np.random.default_rng(0).integers(starts[:-1], starts[1:], (POOL_SIZE, N_VALUES))
    pools.holdings[HAND_SIZE] = deck.dealt[picks.T]
    _kernel().fill_pools(deck, met[met["seen"] > 0], *pools)
    return pools


def _samples(pools: Pools, most_seen: int) -> Samples:
    deck, starts = the_deck(), hands_by_value()[1]
    means = np.zeros((*pools.met.shape, N_FEATURES), np.float32)
    features = np.zeros((*means.shape, N_SAMPLES), np.float32)
    for n_seen in range(HAND_SIZE, most_seen + 1):
        pooled = deck.features(pools.holdings["seen"][n_seen], n_seen)
        means[n_seen], first = pooled.mean(axis=1), pooled[:, :N_SAMPLES]
        if n_seen == HAND_SIZE:  # known exactly, and a prediction rests on it
            totals = np.add.reduceat(deck.features(deck.dealt["seen"], n_seen), starts[:-1], dtype=np.float64)
            means[n_seen] = totals / np.diff(starts)[:, None]
        features[n_seen] = first.transpose(0, 2, 1) + (means[n_seen] - first.mean(axis=1))[:, :, None]
    return Samples(np.ascontiguousarray(pools.holdings[:, :, :N_SAMPLES]), means, features)


def _outcomes(pools: Pools, n_seen: int, count: int, holdings_each: int) -> Outcomes:
    kinds = _kinds(count)
    # Each kind's holdings come from its values, in proportion to how common they are.
    order = np.argsort(kinds, kind="stable")
    weights = pools.met[n_seen] + 0.01
    edges = np.cumsum((weights / np.bincount(kinds, weights)[kinds])[order])
    points = np.arange(kinds.max() + 1)[:, None] + (np.arange(holdings_each) + 0.5) / holdings_each
    holdings = pools.holdings[n_seen, order[np.searchsorted(edges, points)], np.arange(holdings_each) % POOL_SIZE]
    draws_each = N_CARDS - n_seen if count == 1 else 32 << count
    return Outcomes(kinds, *_kernel().tally_draws(the_deck(), holdings, n_seen, count, draws_each))


@cache
def _kinds(count: int) -> NDArray[np.int32]:
    """Values draw alike if they keep the same ranks and break off the same next card, which cannot come back."""
    numbers: dict[tuple[tuple[int, ...], bool], int] = {}
    known = HAND_SIZE + 1 - count
    keys = [(ranks[:known], len(ranks) > known) for ranks in VALUE_RANKS]
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int32)


def _kernel() -> ModuleType:
    return load_kernel("badugi_solver.real_deck.strongest._tabulating")
