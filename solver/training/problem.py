"""What is to be solved. The whole game, a spot and a re-solve differ only in these values."""

from dataclasses import dataclass

import numpy as np

from abstractions.draws import Vector
from game.errors import BadugiError
from game.locks import Lock, check_locks
from game.public_state import PublicState
from game.values import N_VALUES, deal_probabilities


@dataclass(frozen=True, eq=False)
class Gadget:
    """Safe re-solving (Burch, Johanson and Bowling, 2014): each of `seat`'s hands may take `values` and not play.

    `values` (1092,) are net results in big blinds against the other seat's range.
    """

    seat: int
    values: Vector


@dataclass(frozen=True, eq=False)
class Problem:
    start: PublicState  # a state made by `PublicState.start`
    ranges: Vector  # (2, 1092): each seat's chance of holding each value; rows sum to 1
    locks: tuple[Lock, ...] = ()
    gadget: Gadget | None = None

    def __post_init__(self) -> None:
        if self.ranges.shape != (2, N_VALUES) or not np.isfinite(self.ranges).all() or self.ranges.min() < 0:
            raise BadugiError("each range needs a weight of 0 or more for each of the 1,092 values")
        if not np.allclose(self.ranges.sum(axis=1), 1):
            raise BadugiError("a range is empty, or its chances do not sum to 1")
        if self.locks:
            check_locks(self.locks, self.start)

    @classmethod
    def dealt(cls, start: PublicState, weights: Vector | None = None, locks: tuple[Lock, ...] = ()) -> "Problem":
        """Hands dealt at their true frequencies, times `weights` (2, 1092) if given."""
        ranges = deal_probabilities() * (np.ones((2, N_VALUES)) if weights is None else weights)
        return cls(start, ranges / np.maximum(ranges.sum(axis=1, keepdims=True), 1e-300), locks)


def root_differences(start: PublicState, ranges: Vector, wanted: PublicState, wanted_ranges: Vector) -> list[str]:
    """In words, how a game differs from the one that begins at `wanted`. Empty if it is that very game."""
    differences = start.rules.differences(wanted.rules)
    if not differences and start != wanted:
        differences.append("another starting round or pot")
    if not np.allclose(ranges, wanted_ranges, rtol=1e-9, atol=0):
        differences.append("other ranges")
    return differences
