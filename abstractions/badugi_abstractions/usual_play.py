"""The usual advice, as a pure strategy: bet when a card ahead, draw to smooth hands, call down with good tris.

It sees only the hand, the betting in this round and the opponent's latest draw. Training starts from it, buckets are
weighted by it, and it stands in at decisions that a strategy never reaches. The thresholds are judgement, not results.
Files rely on that, so it is frozen with model 1, and a test pins it.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from badugi_game.cards import RANKS
from badugi_game.public_state import PublicState
from badugi_game.rules import MAX_CAP
from badugi_game.values import N_VALUES, VALUE_RANKS, VALUE_SIZES, VALUE_TOPS

#: A latest draw is one of three kinds: pat, one card, or more (which also stands for "has not drawn yet").
N_KINDS = 3

# Each entry is (hands, bets): "9b 4t" is a 9 badugi or better or a 4 tri or better, and "w" a two-card hand.
# By the opponent's kind of draw: the most bets that hands put in themselves, then the most that they call.
_BEFORE_DRAWS = ([("7b", 5), ("9b 4t", 4), ("Kb 6t", 3), ("9t 6w", 2)], [("Kb 8t 4w", MAX_CAP), ("Kt 9w", 2)])
_BETWEEN_DRAWS = (
    ([("5b", 5), ("7b", 3), ("8b", 2), ("Tb", 1)], [("Tb 5t", MAX_CAP), ("Kb 7t", 2)]),
    ([("6b", 5), ("8b", 3), ("Tb", 2), ("Kb 5t", 1)], [("Kb 7t", MAX_CAP), ("9t 4w", 1)]),
    ([("7b", 5), ("Tb", 3), ("Kb 4t", 2), ("8t", 1)], [("Kb 8t", MAX_CAP), ("Kt 5w", 1)]),
)
_AFTER_DRAWS = (
    ([("5b", 5), ("6b", 3), ("7b", 2), ("9b", 1)], [("8b", MAX_CAP), ("Tb", 2), ("Kb 4t", 1)]),
    ([("5b", 5), ("7b", 3), ("9b", 2), ("Kb 3t", 1)], [("9b", MAX_CAP), ("Kb", 2), ("7t", 1)]),
    ([("6b", 5), ("8b", 3), ("Jb", 2), ("Kb 6t", 1)], [("Jb", MAX_CAP), ("Kb 5t", 2), ("Tt", 1)]),
)


def kind_of_draw(count: int | None) -> int:
    return N_KINDS - 1 if count is None else min(count, N_KINDS - 1)


def usual_actions(state: PublicState, opponent_kind: int) -> NDArray[np.int64]:
    """Each value's choice, as an index into `state.legal_actions`, (1092,)."""
    if state.is_draw:
        return usual_draws(state.round, opponent_kind)
    raises_to, calls_to = _limits(state.round, opponent_kind)
    legal = state.legal_actions
    choice = (calls_to >= state.n_bets).astype(np.int64) if legal[0] == "fold" else np.zeros(N_VALUES, np.int64)
    return np.where(raises_to > state.n_bets, len(legal) - 1, choice)


@cache
def usual_draws(draw_index: int, opponent_kind: int) -> NDArray[np.int64]:
    """How many cards each value takes, (1092,)."""
    second = np.array([ranks[-2] if len(ranks) > 1 else 0 for ranks in VALUE_RANKS])
    counts = np.minimum(4 - VALUE_SIZES, 3)
    if draw_index < 2:
        counts += (VALUE_SIZES == 3) & ~_hands("9t") & (second <= RANKS.index("6"))
    if draw_index == 0:
        counts += (VALUE_SIZES == 2) & ~_hands("8w") & (second <= RANKS.index("3"))
    if opponent_kind == 0:
        counts += (VALUE_SIZES == 4) & ~_hands("Jb") & (second <= RANKS.index("7"))
    return counts


@cache
def _limits(round_index: int, opponent_kind: int) -> list[NDArray[np.int64]]:
    by_round = (_BEFORE_DRAWS, *[_BETWEEN_DRAWS[opponent_kind]] * 2, _AFTER_DRAWS[opponent_kind])
    return [np.max([_hands(hands) * bets for hands, bets in tiers], axis=0) for tiers in by_round[round_index]]


def _hands(terms: str) -> NDArray[np.bool_]:
    sizes = {"b": 4, "t": 3, "w": 2}
    hands = np.zeros(N_VALUES, bool)
    for term in terms.split():
        hands |= (sizes[term[1]] == VALUE_SIZES) & (RANKS.index(term[0]) >= VALUE_TOPS)
    return hands
