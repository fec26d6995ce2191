"""How each seat enters each tilted block, for _tilting.pyx: a draw that moves mean features, and their spread."""

from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from badugi_abstractions.buckets import Buckets
from badugi_abstractions.card_aware import counting_ranks
from badugi_abstractions.levels import DIRECTIONS
from badugi_abstractions.transitions import Key, bucket_contents
from badugi_abstractions.tree import Tree
from badugi_game.cards import RANKS
from badugi_game.values import N_VALUES, VALUE_SIZES, Vector
from badugi_solver.features import CONSTANT, N_FEATURES, RANK_COUNTS, scales
from badugi_solver.real_deck.holdings import Outcomes
from badugi_solver.simd.arena import Arena
from badugi_solver.training._moves import tabulate_moves
from badugi_solver.training.sampled_deck import outcomes, spread_of_features
from badugi_solver.training.transitions import keys_of

#: These mirror `Moves` in moves.pxd and `Entry` in _tilting.pxd.
_MOVES = np.dtype([("ends", "P"), ("moves", "P"), ("n_before", "i4"), ("n_after", "i4")])
_POINTERS = ("typical", "spreads", "n_spares", "metric")
_ENTRY = np.dtype([("stages", _MOVES, 2), *((name, "P") for name in _POINTERS), ("softness", "f8")])
#: The share of a bucket's spread that is taken from low against high, where most slopes lie.
_FIRST_DIRECTION = 0.6
#: The least variance that a threshold's ramp adds to a score, in cards squared. With few spare cards a score is far
#: from normal, and only a soft threshold then shifts the features as training expects.
_RAMP_VARIANCE = 0.05

Arrays = tuple[NDArray[Any], ...]


class TiltedEntries:
    """Makes each entry once, and keeps it alive for the trees that point to it. `buckets` have one level."""

    def __init__(self, buckets: Buckets) -> None:
        self._buckets, self._arena = buckets, Arena()
        self._side, self._entry = cache(self._make_side), cache(self._make_entry)

    def of_tree(self, tree: Tree) -> NDArray[np.uintp]:
        """(blocks, 2): the address of each seat's `Entry`, or 0 for a block without a tilt."""
        assert tree.first_tilts is not None
        # A trunk that starts at a draw has no betting to tilt, but its draws need an entry.
        has_entry = (tree.first_tilts[: len(tree.blocks)] >= 0) | tree.is_trunk
        keys, places = keys_of(tree, has_entry)
        addresses = np.zeros((len(tree.blocks), 2), np.uintp)
        addresses[has_entry] = np.array([self._entry(key)[0].ctypes.data for key in keys], np.uintp)[places]
        return addresses

    def _make_entry(self, key: Key) -> tuple[NDArray[np.void], object]:
        """The record, and what it points into."""
        before, seen, count, after = key
        record, stages = np.zeros(1, _ENTRY), self._stages(key) if before != after else []
        for place, (ends, moves, n_after) in enumerate(stages):
            record["stages"][0, place] = ends.ctypes.data, moves.ctypes.data, len(ends), n_after
        for name, array in zip(_POINTERS, self._side(after, seen + count), strict=True):
            record[name] = array.ctypes.data
        record["softness"] = _RAMP_VARIANCE * scales()[seen + count, 0, RANK_COUNTS[0]] ** 2
        return record, stages

    def _stages(self, key: Key) -> list[tuple[NDArray[np.int32], NDArray[np.uint8], int]]:
        """Straight from bucket to bucket, or through the kinds of keep where that takes fewer moves."""
        before, seen, count, after = key
        contents, ranks = bucket_contents(self._buckets, before), _counting_features(seen)
        sources, targets = (self._buckets.flat[map_id, :N_VALUES] for map_id in (before, after))
        n_sources, n_targets = contents.shape[0], bucket_contents(self._buckets, after).shape[0]
        shares, deviations = contents.sum(axis=0), ranks - (contents @ ranks)[sources]
        draw = outcomes(seen, count) if count else _staying(N_VALUES, np.arange(N_VALUES))
        ways = [[_moves(draw, sources, shares, deviations, targets, n_sources, n_targets)]]
        if count > 1:
            n_kinds = len(draw.starts) - 1
            kinds, each_kind = np.arange(n_kinds), _staying(n_kinds, draw.kinds)
            from_kinds = Outcomes(kinds.astype(np.int32), draw.starts, draw.values, draw.chances, draw.shifts)
            no_deviations = np.zeros((n_kinds, N_FEATURES))
            into = _moves(each_kind, sources, shares, deviations, kinds, n_sources, n_kinds)
            ways.append([into, _moves(from_kinds, kinds, np.ones(n_kinds), no_deviations, targets, n_kinds, n_targets)])
        cheapest = min(ways, key=lambda way: sum(moves.size for _, moves, _ in way))
        return [(self._arena.copy(ends), self._arena.copy(moves), n_after) for ends, moves, n_after in cheapest]

    def _make_side(self, map_id: int, seen: int) -> Arrays:
        """By bucket: the mean features with no regard to play, their spread along a slope, and the spare cards."""
        contents, ranks = bucket_contents(self._buckets, map_id), counting_ranks()
        first = DIRECTIONS[0] / np.linalg.norm(DIRECTIONS[0])
        along_first = contents @ (ranks @ first) ** 2 - (contents @ ranks @ first) ** 2
        along_any = (contents @ ranks - (contents @ ranks) ** 2).sum(axis=1) / (len(RANKS) - 1)
        n_spares = contents @ (seen - VALUE_SIZES)
        variances = n_spares / len(RANKS) + _FIRST_DIRECTION * along_first + (1 - _FIRST_DIRECTION) * along_any
        spreads = scales()[seen, 0, RANK_COUNTS[0]] * variances / np.sqrt(variances + _RAMP_VARIANCE)
        typical = contents @ _counting_features(seen)
        typical[:, CONSTANT] = 1
        means, metric = np.ascontiguousarray(typical, np.float32), spread_of_features(seen).astype(np.float32)
        return means, spreads.astype(np.float32), np.rint(n_spares).astype(np.uint8), metric


@lru_cache(16)
def _counting_features(seen: int) -> Vector:
    """(1092, 16): what the counting cards add to the features."""
    features, ranks = np.zeros((N_VALUES, N_FEATURES)), counting_ranks()
    features[:, RANK_COUNTS] = (ranks - ranks.mean(axis=1, keepdims=True)) * scales()[seen, 0, RANK_COUNTS]
    return features


def _staying(n_kinds: int, kinds: NDArray[np.integer]) -> Outcomes:
    """Each kind becomes the value of its own number, with the same features."""
    numbers = np.arange(n_kinds + 1, dtype=np.int32)
    no_shifts = np.zeros((n_kinds, N_FEATURES), np.float32)
    return Outcomes(kinds.astype(np.int32), numbers, numbers[:-1], np.ones(n_kinds, np.float32), no_shifts)


def _moves(
    draw: Outcomes,
    sources: NDArray[np.integer],
    shares: Vector,
    deviations: Vector,
    targets: NDArray[np.integer],
    n_sources: int,
    n_targets: int,
) -> tuple[NDArray[np.int32], NDArray[np.uint8], int]:
    order, before, after = (each.astype(np.int32) for each in (np.argsort(sources, kind="stable"), sources, targets))
    ends, moves = tabulate_moves(
        draw, order, before, after, shares.astype(np.float32), deviations.astype(np.float32), n_sources, n_targets
    )
    return ends, moves, n_targets
