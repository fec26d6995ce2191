"""What the cards that a player has seen say about the other hand and about the deck, for a strategy without levels.

The model's range is multiplied by each value's chance of avoiding the seen cards. That chance is exact for the cards
that count, over all their suits. The opponent's other cards, held or thrown, are taken to be blanks to their lowest
three. removal.pxd makes the same calculations for the real-deck exploiter.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import combinations, permutations

import numpy as np
from numpy.typing import NDArray

from badugi_abstractions.independent_deck import IndependentDeck
from badugi_game.cards import HAND_SIZE, N_CARDS, RANKS, card_name
from badugi_game.errors import BadugiError
from badugi_game.public_state import PublicState
from badugi_game.rules import N_DRAWS
from badugi_game.values import N_VALUES, VALUE_RANKS, VALUE_SIZES, Vector, all_hands, discards, value_of, values_of
from badugi_solver.evaluation.analysis import Analyst

#: The cards that share a rank or a suit with a tri.
_TRI_BLANKS = 39
#: Keeps a range alive when the seen cards rule out all of it, which says only that the range is wrong.
_LEAST_WEIGHT = 1e-9


def action_evs_given(
    analyst: Analyst, state: PublicState, cards: tuple[int, ...], discarded: tuple[int, ...]
) -> Vector:
    """(legal actions,): each action's worth in big blinds from the decision on, to a player who holds `cards` and has
    thrown `discarded`. Approximate: the seen cards bear on the opponent's range and on the next draw of both players,
    and later draws follow the model."""
    seen = (*cards, *discarded)
    if len(cards) != HAND_SIZE:
        raise BadugiError(
            f"card removal needs all {HAND_SIZE} cards of the hand, with their suits", "removal_needs_hand"
        )
    if repeated := [card for card in seen if seen.count(card) > 1]:
        raise BadugiError(
            f"{card_name(repeated[0])} appears twice among the hand and its discards",
            "seen_card_repeated",
            card=card_name(repeated[0]),
        )
    if len(discarded) > HAND_SIZE * N_DRAWS:
        raise BadugiError(
            f"a player throws at most {HAND_SIZE * N_DRAWS} cards, not {len(discarded)}",
            "more_discards_than_draws",
            most=HAND_SIZE * N_DRAWS,
            named=len(discarded),
        )
    walk, own, opponent = analyst.walk_from(state, state.player)
    n_cards = state.seen[1 - state.player]
    opponent = opponent * removal_weights(seen, n_cards)
    opponent /= opponent.sum()
    model = _SeenCardsOut(state, cards, seen, chances_in_deck(seen, opponent, n_cards))

    def later(at: PublicState, own: Vector, opponent: Vector) -> Vector | None:
        return walk.evs(at, own, opponent) if at.round > state.round else None

    evs = replace(walk, shortcut=later, model=model).action_evs(state, own, opponent)[:, value_of(cards)]
    evs += state.stake_bb(state.player)
    if state.legal_actions[0] == "fold":
        evs[0] = 0
    return evs


def removal_weights(seen: Sequence[int], n_cards: int) -> Vector:
    """(1092,): the chance that a player who was given `n_cards` and now has each value got none of `seen`."""
    unseen, weights = _unseen(seen), np.empty(N_VALUES)
    for size in range(1, HAND_SIZE + 1):
        ranks, suits = _ranks_of_size(size), np.array(list(permutations(range(4))))
        avoids = unseen[ranks[:, None], suits[:, :size]].prod(axis=2)
        n_blanks, blanks_seen = N_CARDS - size, np.full(avoids.shape, float(len(seen)))
        if size >= 3:
            in_last_suit = 1 - unseen[:, suits[:, 3]]
            n_blanks = _TRI_BLANKS
            blanks_seen -= in_last_suit.sum(axis=0) - in_last_suit[ranks[:, :3]].sum(axis=1)
        for taken in range(n_cards - size):
            avoids *= 1 - blanks_seen / (n_blanks - taken)
        weights[size == VALUE_SIZES] = avoids.mean(axis=1)
    return np.maximum(weights, _LEAST_WEIGHT * weights.max())


def chances_in_deck(seen: Sequence[int], opponent: Vector, n_cards: int) -> Vector:
    """(52,): each card's chance of being undealt, if the opponent has the range `opponent` and was given `n_cards`."""
    unseen, held = _unseen(seen), np.zeros(len(RANKS))
    for size in range(1, HAND_SIZE + 1):
        held += np.bincount(_ranks_of_size(size).ravel(), opponent[size == VALUE_SIZES].repeat(size), len(RANKS))
    free = unseen * np.maximum(1 - held / np.maximum(unseen.sum(axis=1), 1), 0)[:, None]
    return free.ravel() * (N_CARDS - len(seen) - n_cards) / free.sum()


def draw_outcomes(cards: Sequence[int], count: int, in_deck: Vector) -> Vector:
    """(1092,): what `cards` become by drawing `count`, when each new card is weighted by `in_deck` (52,)."""
    kept = sorted(set(cards) - set(discards(cards, count)))
    drawn = all_hands() if count == HAND_SIZE else np.array(list(combinations(range(N_CARDS), count)), np.int8)
    chances = in_deck[drawn].prod(axis=1)
    hands = np.column_stack([np.tile(np.array(kept, np.int8), (len(drawn), 1)), drawn])[chances > 0]
    return np.bincount(values_of(hands), chances[chances > 0], N_VALUES) / chances.sum()


def _unseen(seen: Sequence[int]) -> Vector:
    """(rank, suit): 1, or 0 for a card in `seen`."""
    return np.isin(np.arange(N_CARDS), seen, invert=True).reshape(len(RANKS), -1).astype(np.float64)


@cache
def _ranks_of_size(size: int) -> NDArray[np.int64]:
    return np.array([ranks for ranks in VALUE_RANKS if len(ranks) == size])


class _SeenCardsOut(IndependentDeck):
    """The next draw with the seen cards out of the deck. Of the deciding player's hands, only `cards` is meaningful."""

    def __init__(self, state: PublicState, cards: tuple[int, ...], seen: tuple[int, ...], in_deck: Vector) -> None:
        self._seat = state.player
        self._outcomes = cache(lambda count: draw_outcomes(cards, count, in_deck))
        self._weights = cache(lambda count: removal_weights(seen, state.seen[1 - state.player] + count))

    def advance(self, state: PublicState, action_index: int, reach: Vector) -> Vector:
        if state.player == self._seat or not state.is_draw:
            return super().advance(state, action_index, reach)
        after = super().advance(state, action_index, reach / self._weights(0)) * self._weights(action_index)
        return after * (reach.sum() / after.sum())

    def expect(self, state: PublicState, action_index: int, evs: Vector) -> Vector:
        return np.full_like(evs, self._outcomes(action_index) @ evs) if state.is_draw else evs
