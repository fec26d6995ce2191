"""How each seat enters each block, as the training kernels take it: the draw into it, and its pair weight."""

import numpy as np
from numpy.typing import NDArray

from badugi_abstractions.buckets import Buckets
from badugi_abstractions.transitions import Key, bucket_terms, factorings
from badugi_abstractions.tree import NO_DRAWS_YET, Tree, children_of
from badugi_solver.simd.banded import MATRIX, Banded

#: Mirrors `Transition` in transitions.pxd. A second factor that is not needed has no rows.
_TRANSITION = np.dtype([("forward", MATRIX, 2), ("backward", MATRIX, 2), ("terms", "P"), ("n_terms", "i8")])


class Transitions:
    """Makes each transition once, and keeps it alive for the trees that point to it."""

    def __init__(self, buckets: Buckets) -> None:
        self._buckets = buckets
        self._made: dict[Key, tuple[NDArray[np.void], object]] = {}

    def of_tree(self, tree: Tree) -> NDArray[np.uintp]:
        """(blocks, 2): the address of each seat's `Transition` into each block."""
        blocks, buckets = tree.blocks, self._buckets
        if tree.is_trunk:  # it is entered without a draw
            before, counts = blocks["map"], np.zeros((1, 2), np.uint8)
        else:
            finest = buckets.map_ids(tree.start.round - 1, np.array([buckets.n_details - 1]), np.array([NO_DRAWS_YET]))
            parents = tree.line_blocks[children_of(tree.lines["menu"])[0]]
            before, counts = np.concatenate([finest, blocks["map"][parents]]), blocks["draws"]
        parts = (before, (blocks["seen"] - counts) * buckets.model.counts_cards, counts, blocks["map"])
        sizes = (len(buckets.flat), 256, 256, len(buckets.flat))
        numbers, places = np.unique(np.ravel_multi_index(parts, sizes), return_inverse=True)
        keys = np.column_stack(np.unravel_index(numbers, sizes)).tolist()
        return np.array([self._record(tuple(key)).ctypes.data for key in keys], np.uintp)[places].reshape(-1, 2)

    def _record(self, key: Key) -> NDArray[np.void]:
        if key not in self._made:
            before, seen, count, after = key
            record, terms = np.zeros(1, _TRANSITION), bucket_terms(self._buckets, after, seen + count)
            record["terms"], record["n_terms"] = terms.ctypes.data, len(terms)
            directions = {} if before == after else _cheapest_factors(self._buckets, key)
            for name, factors in directions.items():
                record[name][0, : len(factors)] = [factor.record() for factor in factors]
            self._made[key] = record, (terms, directions)
        return self._made[key][0]


def _cheapest_factors(buckets: Buckets, key: Key) -> dict[str, list[Banded]]:
    ways = factorings(buckets, key)
    options = {
        "forward": ([Banded.from_dense(factor) for factor in way] for way in ways),
        "backward": ([Banded.from_dense(factor.T) for factor in reversed(way)] for way in ways),
    }
    return {name: min(found, key=lambda way: sum(factor.cost for factor in way)) for name, found in options.items()}
