"""What a draw is worth when the player keeps other cards than the lowest, in the independent-deck model.

The draw model has already enumerated what each set of counting cards draws to, since every such set is the standard
keep of some hand. Any keep is valued by its own row there, so the standard keep gets its table value.
"""

from collections.abc import Sequence

import numpy as np

from badugi_abstractions.independent_deck import draw_model
from badugi_game.cards import HAND_SIZE
from badugi_game.public_state import DRAWS, PublicState
from badugi_game.values import N_VALUES, VALUE_SIZES, Vector, discards, value_of
from badugi_solver.evaluation.analysis import Analyst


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


def keep_gain(analyst: Analyst, state: PublicState, cards: Sequence[int], thrown: Sequence[int]) -> float:
    """What throwing `thrown` is worth, in big blinds, above the standard throw of as many cards. Usually below 0."""
    if is_standard_keep(cards, thrown):
        return 0.0
    chosen, standard = (keep_outcomes(state.round, cards, gone) for gone in (thrown, discards(cards, len(thrown))))
    return float((chosen - standard) @ analyst.hand_evs(state.play(DRAWS[len(thrown)]), state.player))


def _kept_value(cards: Sequence[int], thrown: Sequence[int]) -> int | None:
    kept = [card for card in cards if card not in thrown]
    return value_of(kept) if kept else None
