"""How each seat enters each block, as the training kernels take it: the draw into it, and its pair weight."""

from collections.abc import Hashable, Iterable
from functools import cache

import numpy as np
from numpy.typing import NDArray

from badugi_abstractions.buckets import Buckets
from badugi_abstractions.transitions import Key, bucket_terms, factorings, level_moves
from badugi_abstractions.tree import NO_DRAWS_YET, Tree, children_of
from badugi_game.errors import BadugiError
from badugi_solver.simd.arena import Arena
from badugi_solver.simd.banded import MATRIX, Banded

#: Mirrors `Transition` in transitions.pxd.
_TRANSITION = np.dtype(
    [
        *((name, MATRIX, 2) for name in ("forward", "backward")),
        *((name, "P") for name in ("terms", "terms_before", "before", "after")),
        *((name, "i2") for name in ("n_terms", "n_terms_before", "n_levels", "n_levels_before")),
        *((name, "i4") for name in ("stride", "stride_before")),
    ]
)
_RECORDS_AT_ONCE = 512


class Transitions:
    """Makes each transition once, and keeps it alive for the trees that point to it."""

    def __init__(self, buckets: Buckets) -> None:
        self._buckets, self._arena = buckets, Arena()
        self._addresses: dict[Key, int] = {}
        self._records: list[NDArray[np.void]] = []  # side by side, since every block of a pass reads two
        self._factors: dict[Hashable, dict[str, list[Banded]]] = {}
        self._moves: list[object] = []
        self._terms = cache(lambda map_id, seen: bucket_terms(buckets, map_id, seen))

    def of_tree(self, tree: Tree) -> NDArray[np.uintp]:
        """(blocks, 2): the address of each seat's `Transition` into each block."""
        keys, places = keys_of(tree, slice(None))
        return np.array([self._address(key) for key in keys], np.uintp)[places]

    def _address(self, key: Key) -> int:
        if key not in self._addresses:
            place = len(self._addresses) % _RECORDS_AT_ONCE
            if place == 0:
                self._records.append(np.zeros(_RECORDS_AT_ONCE, _TRANSITION))
            self._fill(self._records[-1][place], key)
            self._addresses[key] = self._records[-1][place:].ctypes.data
        return self._addresses[key]

    def _fill(self, record: np.void, key: Key) -> None:
        (before, seen, count, after), buckets = key, self._buckets
        for suffix, map_id, n_cards in (("_before", before, seen), ("", after, seen + count)):
            (round_index, detail, _), terms = buckets.describe_map(map_id), self._terms(map_id, n_cards)
            record[f"terms{suffix}"], record[f"n_terms{suffix}"] = terms.ctypes.data, len(terms)
            record[f"n_levels{suffix}"] = buckets.levels[detail]
            record[f"stride{suffix}"] = buckets.strides[round_index, detail]
        if record["n_levels_before"] % record["n_levels"]:
            raise BadugiError("a betting round tells more levels apart than the one before it", "levels_grow")
        if before == after:
            return
        for name, factors in self._cheapest_factors(key).items():
            record[name][: len(factors)] = [factor.record() for factor in factors]
        self._moves.append(moves := level_moves(buckets, key))
        record["before"], record["after"] = (0 if table is None else table.ctypes.data for table in moves)

    def _cheapest_factors(self, key: Key) -> dict[str, list[Banded]]:
        """Details that differ only in their levels share these."""
        before, seen, count, after = key
        places = [self._buckets.describe_map(map_id) for map_id in (before, after)]
        maps = ((self._buckets.maps[place].tobytes(), self._buckets.strides[place[:2]]) for place in places)
        shared = (*maps, places[0][::2], seen * (count > 0), count)
        if shared not in self._factors:
            ways = factorings(self._buckets, key)
            self._factors[shared] = {
                "forward": self._keep_cheapest([Banded.from_dense(factor) for factor in way] for way in ways),
                "backward": self._keep_cheapest(
                    [Banded.from_dense(factor.T) for factor in reversed(way)] for way in ways
                ),
            }
        return self._factors[shared]

    def _keep_cheapest(self, ways: Iterable[list[Banded]]) -> list[Banded]:
        cheapest = min(ways, key=lambda way: sum(factor.cost for factor in way))
        return [factor.copied_to(self._arena) for factor in cheapest]


def keys_of(tree: Tree, chosen: NDArray[np.bool_] | slice) -> tuple[list[Key], NDArray[np.int64]]:
    """The different ways into the `chosen` blocks, and for each of those (blocks, 2) the place of each seat's."""
    blocks, buckets = tree.blocks, tree.buckets
    if tree.is_trunk:  # it is entered without a draw
        before, counts = blocks["map"], np.zeros((1, 2), np.uint8)
    else:
        finest = buckets.map_ids(tree.start.round - 1, np.array([buckets.n_details - 1]), np.array([NO_DRAWS_YET]))
        parents = tree.line_blocks[children_of(tree.lines["menu"])[0]]
        before, counts = np.concatenate([finest, blocks["map"][parents]]), blocks["draws"]
    parts = (before, (blocks["seen"] - counts) * buckets.model.counts_cards, counts, blocks["map"])
    sizes = (len(buckets.flat), 256, 256, len(buckets.flat))
    numbers, places = np.unique(np.ravel_multi_index(parts, sizes)[chosen], return_inverse=True)
    return list(map(tuple, np.column_stack(np.unravel_index(numbers, sizes)).tolist())), places.reshape(-1, 2)
