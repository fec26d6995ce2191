"""What a draw is worth when the player keeps other cards than the lowest.

The independent-deck model has already enumerated what each set of counting cards draws to, since every such set is the
standard keep of some hand. Any keep is valued by its own row there, so the standard keep gets its table value.
In a model with levels both keeps are drawn to with the real cards that are left, which gives each outcome's level too.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from badugi_abstractions.card_model import Holdings
from badugi_abstractions.independent_deck import draw_model
from badugi_game.cards import HAND_SIZE, N_CARDS
from badugi_game.public_state import DRAWS, PublicState
from badugi_game.values import N_VALUES, VALUE_SIZES, Vector, discards, value_of
from badugi_solver.evaluation.analysis import Analyst
from badugi_solver.evaluation.level_odds import latest_discards


def keep_outcomes(draw_index: int, cards: Sequence[int], thrown: Sequence[int]) -> Vector:
    """(1092,): the chance of each value after throwing `thrown` out of `cards` at draw 0, 1 or 2."""
    held, kept = value_of(cards), _kept_value(cards, thrown)
    chances = np.zeros(N_VALUES)
    if not thrown:
        chances[held] = 1
        return chances
    model = draw_model(draw_index, len(thrown))
    keep = held if kept is None else kept
    # Whichever single card is broken off a badugi, it is one out fewer, and that badugi cannot come back.
    odds_of = held if len(thrown) == 1 and VALUE_SIZES[held] == HAND_SIZE else keep
    chances = model.shares[:, odds_of] @ model.outcomes[model.rows[:, keep]]
    chances[held] -= model.barred[odds_of]
    return chances.clip(0)


def is_standard_keep(cards: Sequence[int], thrown: Sequence[int]) -> bool:
    """Whether the cards kept are as good as the lowest: their counting cards have the same ranks.

    >>> is_standard_keep([3, 6, 9, 8], [9]), is_standard_keep([3, 6, 9, 8], [6])  # As 2h 3d 3c
    (True, False)
    """
    return _kept_value(cards, thrown) == _kept_value(cards, discards(cards, len(thrown)))


def keep_gain(
    analyst: Analyst, state: PublicState, cards: Sequence[int], thrown: Sequence[int], earlier: Sequence[int] = ()
) -> float:
    """What throwing `thrown` is worth, in big blinds, above the standard throw of as many cards. Usually below 0.

    `earlier` are the player's discards so far, or those that are known.
    """
    if is_standard_keep(cards, thrown):
        return 0.0
    model, seat, after = analyst.model, state.player, state.play(DRAWS[len(thrown)])
    evs, throws = analyst.hand_evs(after, seat), (thrown, discards(cards, len(thrown)))
    if model.n_levels == 1:
        chosen, standard = (keep_outcomes(state.round, cards, gone) for gone in throws)
        return float((chosen - standard) @ evs)
    faced = model.faced(after, seat, analyst.beliefs(after).ranges[1 - seat])

    def worth(gone: Sequence[int]) -> float:
        outcomes = _real_outcomes(cards, gone, earlier, after.seen[seat])
        if outcomes.seen.shape[1] < after.seen[seat]:  # some discards are unknown, and so is the level
            found, weights = (analyst.mean_by_value(after, seat, each)[outcomes.values] for each in (evs, faced))
        else:
            found, weights = (each[model.states_of(outcomes)] for each in (evs, faced))
        return float(np.average(found, weights=weights))

    return worth(throws[0]) - worth(throws[1])


def _real_outcomes(cards: Sequence[int], thrown: Sequence[int], earlier: Sequence[int], seen: int) -> Holdings:
    """Every holding that the draw can leave, after which the player has been given `seen` cards."""
    deck = [card for card in range(N_CARDS) if card not in (*cards, *earlier)]
    kept = [card for card in cards if card not in thrown]
    hands = np.array([(*kept, *drawn) for drawn in combinations(deck, len(thrown))])
    return Holdings(hands, np.tile(latest_discards([*earlier, *thrown], seen), (len(hands), 1)))


def _kept_value(cards: Sequence[int], thrown: Sequence[int]) -> int | None:
    kept = [card for card in cards if card not in thrown]
    return value_of(kept) if kept else None
