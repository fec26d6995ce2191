"""A spot's two ranges, from what users give to weights that a solve can use."""

import os
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from badugi_game.equity import can_be_dealt
from badugi_game.errors import BadugiError, BadugiWarning, warn
from badugi_game.notation.hands import Hand
from badugi_game.notation.history import STAGE_WORDS
from badugi_game.notation.named_ranges import find_range
from badugi_game.notation.range_terms import Term
from badugi_game.notation.ranges import Range
from badugi_game.public_state import PublicState
from badugi_game.rules import SEATS, STAGES
from badugi_game.values import N_VALUES

#: Range text, a file, a name such as ``bb:call``, or a weight for each of the 1,092 values.
RangeSource = str | os.PathLike[str] | ArrayLike | Range

#: As a share of a range's highest weight. Training multiplies weights by chances in single precision, where far
#: smaller ones vanish and leave their hands, and the hands that face them, untrained.
LEAST_WEIGHT = 1e-12


def spot_range(source: RangeSource, seat: int) -> Range:
    """`seat`'s range, as it was understood."""
    try:
        if isinstance(source, Range):
            return source
        if isinstance(source, str | os.PathLike):
            return find_range(source if isinstance(source, str) else Path(source))
        return _of_weights(source)
    except BadugiError as error:
        raise error.within(f"the {SEATS[seat]} range", "in_seat_range", seat=SEATS[seat]) from None


def spot_weights(oop: Range, ip: Range, first: PublicState) -> NDArray[np.float64]:
    """(2, 1092): each value's weight for a spot that begins at `first`. Warns where a range may surprise."""
    if not can_be_dealt(oop.weights, ip.weights):
        message = "one deck cannot deal these two ranges: each hand of one needs a card of each hand of the other"
        raise BadugiError(message, "ranges_cannot_be_dealt", oop=oop.text, ip=ip.text)
    weights = np.array([held.weights / held.weights.max() for held in (oop, ip)])
    too_small = (weights > 0) & (weights < LEAST_WEIGHT)
    for seat, held, raised in zip(SEATS, (oop, ip), too_small, strict=True):
        notes = list(held.notes)
        if held.name and first.stage > STAGES.index("draw1"):
            message = (
                f"{held.name} holds hands before any draw, but this spot begins with the {STAGE_WORDS[first.stage]}, "
                "when most of them would have improved or folded; give the hands that are held there"
            )
            notes.append(BadugiWarning(message, "range_before_draws", name=held.name, stage=STAGES[first.stage]))
        if raised.any():
            message = (
                f"weights below {LEAST_WEIGHT:g} of the highest are too small to solve with, and were raised to that"
            )
            notes.append(BadugiWarning(message, "weights_raised", least=LEAST_WEIGHT))
        warn(note.about(f"the {seat} range", seat=seat) for note in notes)
    return np.where(too_small, LEAST_WEIGHT, weights)


def _of_weights(source: ArrayLike) -> Range:
    try:
        weights = np.array(source, np.float64)
    except (TypeError, ValueError):
        weights = np.empty(0)
    if weights.shape != (N_VALUES,) or not np.isfinite(weights).all() or weights.min() < 0:
        message = f"give text, a file, or a weight of 0 or more for each of the {N_VALUES:,} values"
        raise BadugiError(message, "bad_range_weights", count=N_VALUES)
    if not weights.any():
        raise BadugiError("it holds no hands", "weights_all_zero")
    weights /= weights.max()
    values = np.arange(N_VALUES)
    terms = (Term(str(Hand(value)), values == value, weight) for value, weight in enumerate(weights.tolist()) if weight)
    return Range(", ".join(map(str, terms)), weights)
