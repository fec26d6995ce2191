"""The independent-deck model: what a hand value turns into when it draws.

Drawing ``d`` cards keeps the lowest ``4 - d`` counting cards. New cards come from the rest of a private deck, less the
card broken off a badugi. Every other discard thins out the *blanks*, the cards that share a rank or suit with the keep.

Files that name model 1 are valued by this module, so it is frozen, and a test pins it. A better one gets a new number.
"""

from functools import cache
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from badugi_abstractions.card_model import CardModel, Draw
from badugi_abstractions.usual_play import usual_actions
from badugi_game.cards import HAND_SIZE, N_CARDS
from badugi_game.public_state import PublicState
from badugi_game.values import (
    N_VALUES,
    VALUE_OF_RANKS,
    VALUE_RANKS,
    VALUE_SIZES,
    hand_patterns,
    value_of_rank_mask,
    values_of,
)

#: The cards that a player is taken to have thrown at each earlier draw.
DISCARDS_PER_DRAW = 1.4


class IndependentDeck(CardModel):
    """A private state is a hand's value, and one player's cards say nothing about the other's."""

    number, name, n_values = 1, "independent-deck model", N_VALUES

    def draw(self, draw_index: int, seen: int, count: int) -> Draw:
        return draw_model(draw_index, count)

    def usual_actions(self, state: PublicState, opponent_kind: int) -> NDArray[np.int64]:
        return usual_actions(state, opponent_kind)


INDEPENDENT_DECK = IndependentDeck()


@cache
def draw_model(draw_index: int, count: int) -> Draw:
    """The transition for taking 1 to 4 cards."""
    keep_of, keep_sizes, tallies = tally_outcomes(count)
    n_blanks = N_CARDS - keep_sizes - (13 - keep_sizes) * (4 - keep_sizes)
    thrown = HAND_SIZE - keep_sizes + DISCARDS_PER_DRAW * draw_index
    if count > 1:
        blank_weight = 1 - thrown / np.maximum(n_blanks, 1)
        outcomes = np.einsum("kb,bkv->kv", blank_weight[:, None] ** np.arange(count + 1), tallies)
        outcomes /= outcomes.sum(axis=1, keepdims=True)
        shares = np.stack([np.ones(N_VALUES), np.zeros(N_VALUES)])
        return Draw(outcomes, np.stack([keep_of, keep_of]), shares, np.zeros(N_VALUES))
    breaks = VALUE_SIZES == HAND_SIZE
    blank_weight = 1 - (thrown[keep_of] - breaks) / n_blanks[keep_of]
    n_outs = (N_CARDS - keep_sizes - n_blanks)[keep_of] - breaks
    total = n_outs + blank_weight * n_blanks[keep_of]
    rows = np.stack([keep_of, keep_of + len(keep_sizes)])
    return Draw(tallies.reshape(-1, N_VALUES), rows, np.stack([1 / total, blank_weight / total]), breaks / total)


@cache
def tally_outcomes(count: int) -> tuple[NDArray[np.int32], NDArray[np.int64], NDArray[np.float64]]:
    """Each value's keep, each keep's size, and the ways to draw `count` cards by (blanks drawn, keep, new value)."""
    kept_values = [VALUE_OF_RANKS.get(ranks[: HAND_SIZE - count], N_VALUES) for ranks in VALUE_RANKS]
    keeps, keep_of = np.unique(kept_values, return_inverse=True)
    keep_sizes = np.append(VALUE_SIZES, 0)[keeps]
    shape = (count + 1, len(keeps), N_VALUES)
    cells, ways = [], []
    for size in sorted(set(keep_sizes.tolist())):
        hands, weights = hand_patterns(size + count)
        values, rank_bits, suit_bits = values_of(hands), 1 << (hands >> 2), 1 << (hands & 3)
        suit_namings = (1, 4, 12, 24)[size]
        for kept in map(list, combinations(range(size + count), size)):
            ranks = np.bitwise_or.reduce(rank_bits[:, kept], axis=1)
            suits = np.bitwise_or.reduce(suit_bits[:, kept], axis=1)
            counts = (np.bitwise_count(ranks) == size) & (np.bitwise_count(suits) == size)
            blanks = ((rank_bits & ranks[:, None]) | (suit_bits & suits[:, None]) != 0).sum(axis=1) - size
            keep = np.searchsorted(keeps, value_of_rank_mask()[ranks[counts]])
            cells.append(np.ravel_multi_index((blanks[counts], keep, values[counts]), shape))
            ways.append(weights[counts] / suit_namings)
    tallies = np.bincount(np.concatenate(cells), np.concatenate(ways), np.prod(shape)).reshape(shape)
    return keep_of.astype(np.int32), keep_sizes, tallies.astype(np.float64, copy=False)
