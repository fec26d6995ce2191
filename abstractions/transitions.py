"""Draws between buckets: the draw model, averaged over each bucket's typical contents."""

from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from abstractions.banded import MATRIX, Banded
from abstractions.buckets import Buckets
from abstractions.clustering import typical_range
from abstractions.draws import N_COUNTS, draw_model
from abstractions.tree import Layout, Tree, children_of
from game.values import N_VALUES

# Importing scipy.sparse takes 0.2 s, which a re-solve of the last round, with no draw in it, need not pay.
if TYPE_CHECKING:
    from scipy import sparse

#: The map before the draw, the count, and the map after it.
Key = tuple[int, int, int]


class Transitions:
    """Matrices for the kernels. `matrices[index[key]]` is (2, 2): the factors that carry a range forward, then
    those that carry values back. A second factor that is not needed has no rows."""

    def __init__(self, buckets: Buckets, keys: list[Key]) -> None:
        self._kept_alive = [_both_directions(buckets, key) for key in keys]
        self.index = np.zeros((len(buckets.flat), N_COUNTS, len(buckets.flat)), np.int32)
        self.matrices = np.zeros((len(keys), 2, 2), MATRIX)
        for position, (key, directions) in enumerate(zip(keys, self._kept_alive, strict=True)):
            self.index[key] = position
            for direction, factors in enumerate(directions):
                self.matrices[position, direction, : len(factors)] = [factor.record() for factor in factors]


def transitions_used(layout: Layout, subgames: Iterable[Tree]) -> list[Key]:
    """Every transition that leads to or lies inside one of `subgames`."""
    n_maps = len(layout.buckets.flat)
    used = np.zeros((n_maps, N_COUNTS, n_maps), bool)
    for tree in subgames:
        lines, _ = children_of(tree.lines["menu"])
        before = np.concatenate([layout.trunk.blocks["map"], tree.blocks["map"][tree.line_blocks[lines]]])
        used[before, tree.blocks["draws"], tree.blocks["map"]] = True
    return [(before, count, after) for before, count, after in np.argwhere(used).tolist()]


def _both_directions(buckets: Buckets, key: Key) -> list[list[Banded]]:
    ways = factorings(buckets, key)
    forward = ([Banded.from_dense(factor) for factor in way] for way in ways)
    backward = ([Banded.from_dense(factor.T) for factor in reversed(way)] for way in ways)
    return [min(options, key=lambda way: sum(factor.cost for factor in way)) for options in (forward, backward)]


def factorings(buckets: Buckets, key: Key) -> list[list[NDArray[np.float64]]]:
    """Ways to write a transition as matrices that, applied in turn to a range, give the range after the draw.

    Drawing two or more forgets so much that passing through the keeps is often the cheaper way.
    """
    from scipy import sparse

    before, count, after = key
    draw_index, _, kind = buckets.describe_map(before)
    contents = _membership(buckets, before, typical_range(draw_index, kind))
    contents = sparse.diags_array(1 / np.maximum(contents.sum(axis=1), 1e-300)) @ contents
    merge = _membership(buckets, after, np.ones(N_VALUES))
    if count < 2:
        moved = _one_card_matrix(draw_index) @ contents.T if count else contents.T
        return [[(merge @ moved).toarray()]]
    model = draw_model(draw_index, count)
    keeps = sparse.csr_array((np.ones(N_VALUES), (model.rows[0], np.arange(N_VALUES)))) @ contents.T
    outcomes = merge @ model.outcomes.T
    return [[outcomes @ keeps], [keeps.toarray(), outcomes]]


def _membership(buckets: Buckets, map_id: int, weights: NDArray[np.float64]) -> "sparse.csr_array":
    """(width, 1092): each value's weight in its bucket's row."""
    from scipy import sparse

    round_index, level, kind = buckets.describe_map(map_id)
    where = (buckets.maps[round_index, level, kind], np.arange(N_VALUES))
    return sparse.csr_array((weights, where), shape=(buckets.widths[round_index, level], N_VALUES))


@cache
def _one_card_matrix(draw_index: int) -> "sparse.csr_array":
    from scipy import sparse

    return sparse.csr_array(draw_model(draw_index, 1).matrix().T)
