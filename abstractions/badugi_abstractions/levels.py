"""Levels: what a strategy remembers of the cards seen, besides those that count.

A player's *spare* cards are all that they have seen and that do not count: discards, and dead cards in the hand. Each
gets a score along a few *directions* in rank, the first being low against high. The total on each direction is cut
into slices, and the combination of slices is the level. Scores and cuts are whole numbers, so every machine agrees.
"""

import math
from dataclasses import dataclass, fields
from functools import cache

import numpy as np
from numpy.typing import NDArray

from badugi_game.cards import HAND_SIZE, RANKS
from badugi_game.rules import N_DRAWS

#: In hundredths, ace to king: the directions in which knowing one's cards gains most, the best first.
DIRECTIONS = np.array(
    [
        [33, 30, 30, 30, 22, 15, 6, -8, -20, -26, -29, -37, -45],
        [28, 27, 19, 12, -2, -30, -56, -43, -24, 4, 13, 21, 32],
        [8, 8, 1, 1, -11, -23, -29, -4, 61, 44, 11, -20, -47],
        [15, 12, 7, 2, -14, -49, -15, 72, 8, -26, -25, -4, 17],
    ],
    np.int32,
)
#: The slices along each direction, by the number of levels. From 3 on, each grid refines the one before.
GRIDS = {2: (2,), 3: (3,), 6: (3, 2), 12: (3, 2, 2), 24: (3, 2, 2, 2)}
MAX_LEVELS = max(GRIDS)
MAX_SPARES = HAND_SIZE * (1 + N_DRAWS) - 1

_MAX_AXES, _MAX_CUTS = len(GRIDS[MAX_LEVELS]), 2
#: Where a direction is cut, as quantiles. Three slices lose least when the middle one is the largest.
_QUANTILES = {2: (0.5,), 3: (0.29, 0.71)}
#: Low cards are kept, so spare ones lean to the high ranks, by this much a rank: those dealt, and those drawn later.
_LEAN_DEALT, _LEAN_DRAWN = 0.06, 0.02
_SAMPLES = 60_000


@dataclass(frozen=True, eq=False)
class Levels:
    """A grid of levels, and how spare cards move through it. A file stores all of it. `m` counts spare cards."""

    slices: NDArray[np.int32]  # (axes,)
    directions: NDArray[np.int32]  # (terms, 13); the first are the axes
    cuts: NDArray[np.int32]  # (m, axes, 2): a score above a cut is in the next slice
    shares: NDArray[np.float32]  # (m, levels)
    means: NDArray[np.float32]  # (m, levels, 13): how many spare cards of each rank
    steps: NDArray[np.float32]  # (m, 13, levels after, levels before): what one more spare card of a rank does

    def __post_init__(self) -> None:
        if tuple(self.slices.tolist()) not in GRIDS.values() or not len(self.slices) <= len(self.directions) <= 8:
            raise ValueError("its levels have no known grid")
        tables = (self.shares, self.means, self.steps)
        if not all(np.isfinite(table).all() and table.min() >= 0 and table.max() <= MAX_SPARES for table in tables):
            raise ValueError("its levels hold impossible numbers")
        if not (np.allclose(self.shares.sum(axis=1), 1) and np.allclose(self.steps.sum(axis=2), 1, atol=1e-4)):
            raise ValueError("its levels' chances do not sum to 1")
        if np.abs(self.directions, dtype=np.int64).max() > 100 or not np.ptp(self.directions, axis=1).all():
            raise ValueError("its levels have impossible directions")

    def __len__(self) -> int:
        return math.prod(self.slices.tolist())

    def of_scores(self, scores: NDArray[np.integer], n_spares: NDArray[np.integer] | int) -> NDArray[np.int64]:
        """The level of each holding, given its spare cards' total `scores` (n, axes)."""
        return _level_of(scores, self.cuts[n_spares], self.slices)

    def refines(self, other: "Levels") -> bool:
        """Whether each level here lies inside one of `other`'s."""
        n = len(other.slices)
        pairs = (
            (self.slices[:n], other.slices),
            (self.directions[:n], other.directions[:n]),
            (self.cuts[:, :n], other.cuts),
        )
        return all(np.array_equal(mine, theirs) for mine, theirs in pairs)

    def to_bytes(self) -> bytes:
        """The numbers of axes and directions, then the arrays in order, all four bytes a number and little-endian."""
        arrays = [
            np.array([len(self.slices), len(self.directions)], np.int32),
            *(getattr(self, f.name) for f in fields(self)),
        ]
        return b"".join(array.astype(array.dtype.newbyteorder("<")).tobytes() for array in arrays)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Levels":
        """Raises ValueError for anything but a grid."""
        numbers = np.frombuffer(data, "<i4")
        n_axes, n_directions = numbers[:2].tolist()
        n, m, ranks = math.prod(numbers[2 : 2 + n_axes][:_MAX_AXES].tolist()), MAX_SPARES + 1, len(RANKS)
        shapes = [(n_axes,), (n_directions, ranks), (m, n_axes, _MAX_CUTS), (m, n), (m, n, ranks), (m, ranks, n, n)]
        if not (0 < n <= MAX_LEVELS and 1 <= n_axes <= _MAX_AXES and n_directions >= 1):
            raise ValueError("its levels have no known grid")
        parts = np.split(numbers[2:], np.cumsum([math.prod(shape) for shape in shapes[:-1]]))
        slices, directions, cuts, *tables = (part.reshape(shape) for part, shape in zip(parts, shapes, strict=True))
        shares, means, steps = (table.view("<f4").astype(np.float32) for table in tables)
        return cls(slices.astype(np.int32), directions.astype(np.int32), cuts.astype(np.int32), shares, means, steps)


def grid_size(most: int) -> int:
    """The number of levels of the finest grid with at most `most`."""
    return max(size for size in (1, *GRIDS) if size <= most)


@cache
def make_levels(n_levels: int) -> Levels:
    """Cut a fixed sample of spare cards, and count how it moves."""
    slices = np.array(GRIDS[n_levels], np.int32)
    directions, n_ranks = DIRECTIONS[: max(3, len(slices))], len(RANKS)
    axes, random = directions[: len(slices)].T, np.random.RandomState(0)  # NumPy keeps this generator's stream fixed
    counts, samples = np.zeros((_SAMPLES, n_ranks), np.int32), []
    for m in range(MAX_SPARES + 2):
        samples.append(counts.copy())
        chances = 1 + (_LEAN_DEALT if m < 2 else _LEAN_DRAWN) * (np.arange(n_ranks) - 6)
        counts[np.arange(_SAMPLES), random.choice(n_ranks, _SAMPLES, p=chances / chances.sum())] += 1
    scores = [sample @ axes for sample in samples]
    cuts = np.array([_cuts(total, slices) for total in scores], np.int32)
    shares, means, steps = [], [], []
    for m in range(MAX_SPARES + 1):
        levels = _level_of(scores[m], cuts[m], slices)
        sizes = np.bincount(levels, minlength=n_levels)
        # A level that cannot arise with so few cards stands in as the commonest.
        like = np.where(sizes > 0, np.arange(n_levels), sizes.argmax())
        pairs = (_level_of(scores[m] + score, cuts[m + 1], slices) * n_levels + levels for score in axes)
        moves = np.array([np.bincount(pair, minlength=n_levels**2).reshape(n_levels, -1) for pair in pairs])
        totals = np.array([np.bincount(levels, column, n_levels) for column in samples[m].T]).T
        shares.append(sizes / _SAMPLES)
        means.append(totals[like] / sizes[like, None])
        steps.append(moves[..., like] / sizes[like])
    tables = [np.array(table, np.float32) for table in (shares, means, steps)]
    return Levels(slices, directions, cuts[:-1], *tables)


def _cuts(scores: NDArray[np.integer], slices: NDArray[np.int32]) -> NDArray[np.int32]:
    cuts = np.full((len(slices), _MAX_CUTS), np.iinfo(np.int32).max, np.int32)
    for axis, n in enumerate(slices.tolist()):
        cuts[axis, : n - 1] = np.quantile(scores[:, axis], _QUANTILES[n], method="lower")
    cuts[0, 0] -= not scores.any() and slices[0] == 3  # no spare card at all is neither low nor high
    return cuts


def _level_of(scores: NDArray[np.integer], cuts: NDArray[np.int32], slices: NDArray[np.int32]) -> NDArray[np.int64]:
    places = (scores[..., None] > cuts).sum(axis=-1)
    return np.ravel_multi_index(tuple(places.T), slices.tolist(), mode="clip")
