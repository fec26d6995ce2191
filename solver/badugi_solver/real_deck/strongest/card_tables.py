"""What the exploiter knows about its own cards: sample holdings, and what a draw does to them.

The samples come from the strategy's own play. What has been thrown away decides how many outs are dead, and a guess at
that moves the prediction by 10 mbb/hand.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from badugi_game.cards import HAND_SIZE
from badugi_game.rules import LAST_ROUND
from badugi_solver.features import N_FEATURES
from badugi_solver.real_deck.holdings import Deck, Outcomes, Pools, outcomes_of, pools_of, the_deck
from badugi_solver.threads import in_order

N_SAMPLES = 16


@dataclass(frozen=True, eq=False)
class Samples:
    """The holdings that decisions are tried on, by (cards seen, value)."""

    holdings: NDArray[np.void]  # (17, 1092, N_SAMPLES)
    means: NDArray[np.float32]  # (17, 1092, features): of the whole pool
    features: NDArray[np.float32]  # (17, 1092, features, N_SAMPLES), moved to have that mean


@dataclass(frozen=True, eq=False)
class CardTables:
    deck: Deck
    samples: Samples
    outcomes: dict[tuple[int, int], Outcomes]  # by (cards seen, count)


def card_tables(met: NDArray[np.void], first_round: int, holdings_each: int, threads: int | None = None) -> CardTables:
    """From the holdings `met` (hands, rounds) in play. Each kind of draw is tried on `holdings_each` holdings."""
    most_seen = HAND_SIZE * (LAST_ROUND - first_round)  # before a draw
    drawing = pools_of(met[:, :LAST_ROUND])
    draws = [(n_seen, count) for n_seen in range(HAND_SIZE, most_seen + 1) for count in range(1, HAND_SIZE + 1)]
    found = in_order(lambda draw: outcomes_of(drawing, *draw, holdings_each), draws, threads)
    return CardTables(the_deck(), _samples(pools_of(met), most_seen + HAND_SIZE), dict(zip(draws, found, strict=True)))


def _samples(pools: Pools, most_seen: int) -> Samples:
    deck = the_deck()
    means = np.zeros((*pools.met.shape, N_FEATURES), np.float32)
    features = np.zeros((*means.shape, N_SAMPLES), np.float32)
    for n_seen in range(HAND_SIZE, most_seen + 1):
        pooled = deck.features(pools.holdings["seen"][n_seen], n_seen)
        means[n_seen], first = pooled.mean(axis=1), pooled[:, :N_SAMPLES]
        if n_seen == HAND_SIZE:  # known exactly, and a prediction rests on it
            means[n_seen] = deck.dealt_means
        features[n_seen] = first.transpose(0, 2, 1) + (means[n_seen] - first.mean(axis=1))[:, :, None]
    return Samples(np.ascontiguousarray(pools.holdings[:, :, :N_SAMPLES]), means, features)
