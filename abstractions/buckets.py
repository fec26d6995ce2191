"""Bucket maps: which hand values share a strategy, by round, level of detail and kind of draw."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from abstractions.betting import LANES, PADDED_VALUES
from abstractions.usual_play import N_KINDS
from game.errors import BadugiError
from game.rules import LAST_ROUND, N_ROUNDS
from game.values import N_VALUES

MAX_LEVELS = 16


@dataclass(frozen=True, eq=False)
class Buckets:
    """`maps[round, level, kind, value]` is the value's bucket. The last level has a bucket for every value.

    Before the last round a player's kind is that of their own latest draw. In the last round both players use one map,
    whose kind is the number of them who drew, and whose buckets are intervals of strength: a showdown is then a
    running sum.
    """

    maps: NDArray[np.int32]

    def __post_init__(self) -> None:
        shape = self.maps.shape
        if len(shape) != 4 or shape != (N_ROUNDS, shape[1], N_KINDS, N_VALUES) or not 1 <= shape[1] <= MAX_LEVELS:
            raise BadugiError(f"the bucket maps have the wrong shape, {shape}")
        if self.maps.min() < 0 or self.maps.max() >= N_VALUES:
            raise BadugiError("a bucket number is out of range")
        steps = np.diff(self.maps[LAST_ROUND], axis=-1)
        if self.maps[LAST_ROUND, ..., 0].any() or steps.min() < 0 or steps.max() > 1:
            raise BadugiError("the last round's buckets are not intervals of strength")
        if (self.maps[:, -1] != np.arange(N_VALUES)).any():
            raise BadugiError("the finest bucket maps do not keep every value apart")

    @classmethod
    def lossless(cls) -> "Buckets":
        """A single level, with a bucket for every value."""
        return cls(np.tile(np.arange(N_VALUES, dtype=np.int32), (N_ROUNDS, 1, N_KINDS, 1)))

    @property
    def n_levels(self) -> int:
        return self.maps.shape[1]

    @cached_property
    def widths(self) -> NDArray[np.int64]:
        """The length of a row by (round, level): the buckets of its largest map, padded."""
        return (self.maps.max(axis=(2, 3)).astype(np.int64) + LANES) // LANES * LANES

    @cached_property
    def flat(self) -> NDArray[np.int32]:
        """The maps by `map_ids`, padded by repeating the worst value's bucket."""
        padding = ((0, 0), (0, PADDED_VALUES - N_VALUES))
        return np.pad(self.maps.reshape(-1, N_VALUES), padding, mode="edge").astype(np.int32)

    def map_ids(self, round_index: int, levels: NDArray[np.integer], draws: NDArray[np.integer]) -> NDArray[np.int64]:
        """Both players' rows in `flat`, (n, 2), for blocks with `levels` (n,) that follow `draws` (n, 2)."""
        kinds = np.minimum(draws, N_KINDS - 1).astype(np.int64)
        if round_index == LAST_ROUND:
            kinds[:] = (draws > 0).sum(axis=1, keepdims=True)
        return (round_index * self.n_levels + levels.astype(np.int64)[:, None]) * N_KINDS + kinds

    def describe_map(self, map_id: int) -> tuple[int, int, int]:
        """A map's round, level and kind."""
        round_index, level, kind = np.unravel_index(map_id, self.maps.shape[:3])
        return int(round_index), int(level), int(kind)
