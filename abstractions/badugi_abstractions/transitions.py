"""A card model between buckets: its draws and terms, averaged over each bucket's typical contents."""

from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from badugi_abstractions.buckets import Buckets
from badugi_abstractions.card_model import Draw
from badugi_abstractions.clustering import typical_range
from badugi_game.cards import HAND_SIZE
from badugi_game.values import N_VALUES, VALUE_SIZES, Vector

# Importing scipy.sparse takes 0.2 s, which a re-solve of the last round, with no draw in it, need not pay.
if TYPE_CHECKING:
    from scipy import sparse

#: The map before the draw, the cards seen by then, the count, and the map after it.
Key = tuple[int, int, int, int]


def bucket_terms(buckets: Buckets, map_id: int, seen: int) -> NDArray[np.float32]:
    """(terms, width): the pair weight's terms by bucket. Buckets that have dropped the model's levels have none."""
    model, detail = buckets.model, buckets.describe_map(map_id)[1]
    terms = model.terms(seen)[: None if buckets.levels[detail] > 1 or model.n_levels == 1 else 0]
    if not len(terms) or detail == buckets.n_details - 1:
        return model.padded(terms)
    by_run = np.einsum(
        "rkv,tkv->trv", _runs(buckets, detail, seen - VALUE_SIZES), terms.reshape(len(terms), -1, N_VALUES)
    )
    return _by_bucket(buckets, map_id, by_run).reshape(len(terms), -1)


def level_moves(buckets: Buckets, key: Key) -> list[NDArray[np.float32] | None]:
    """`Draw.before` and `Draw.after` between buckets, (new level, old level, stride), or None where nothing moves.

    The first also merges levels, where the block after the draw tells fewer apart.
    """
    before, seen, count, after = key
    (draw_index, old, _), new = buckets.describe_map(before), buckets.describe_map(after)[1]
    n_old, n_new, n_levels = buckets.levels[old], buckets.levels[new], buckets.model.n_levels
    if n_new == 1 or count == 0:
        merging = np.eye(n_new, dtype=np.float32).repeat(n_old // n_new, axis=1)[..., None]
        return [None if n_new == n_old else merging.repeat(buckets.strides[draw_index, old], axis=2), None]
    draw, runs = buckets.model.draw(draw_index, seen, count), np.eye(n_new).repeat(n_levels // n_new, axis=1)

    def between_runs(
        moves: Vector | None, map_id: int, detail: int, n_spares: NDArray[np.int64]
    ) -> NDArray[np.float32]:
        assert moves is not None
        into_runs = np.tensordot(runs, moves, 1)
        return _by_bucket(buckets, map_id, np.einsum("mkv,rkv->mrv", into_runs, _runs(buckets, detail, n_spares)))

    n_after_breaking = np.full(N_VALUES, seen + count - HAND_SIZE)
    return [
        between_runs(draw.before, before, old, seen - VALUE_SIZES),
        between_runs(draw.after, after, new, n_after_breaking),
    ]


def _runs(buckets: Buckets, detail: int, n_spares: NDArray[np.int64]) -> Vector:
    """(runs, levels, values): each level's share of the run that a detail merges it into."""
    levels, n_runs = buckets.model.levels, buckets.levels[detail]
    assert levels is not None
    shares = np.eye(n_runs).repeat(len(levels) // n_runs, axis=1)[..., None] * (levels.shares[n_spares].T + 1e-6)
    return shares / shares.sum(axis=1, keepdims=True)


def _by_bucket(buckets: Buckets, map_id: int, by_value: Vector) -> NDArray[np.float32]:
    means = bucket_contents(buckets, map_id) @ by_value.reshape(-1, N_VALUES).T
    return np.ascontiguousarray(means.T, np.float32).reshape(*by_value.shape[:-1], -1)


def factorings(buckets: Buckets, key: Key) -> list[list[NDArray[np.float64]]]:
    """Ways to write a transition between one level's buckets as matrices to apply to a range in turn.

    Drawing two or more forgets so much that passing through the keeps is often the cheaper way.
    """
    from scipy import sparse

    before, seen, count, after = key
    contents, merge = bucket_contents(buckets, before), _membership(buckets, after, np.ones(buckets.model.n_values))
    if count == 0:
        return [[(merge @ contents.T).toarray()]]
    draw = buckets.model.draw(buckets.describe_map(before)[0], seen, count)
    if count == 1:
        return [[(merge @ (_sparse_matrix(draw) @ contents.T)).toarray()]]
    cells = (draw.rows.ravel(), np.indices(draw.rows.shape)[1].ravel())
    keeps = sparse.csr_array((draw.shares.ravel(), cells)) @ contents.T
    outcomes = merge @ draw.outcomes.T
    return [[outcomes @ keeps], [keeps.toarray(), outcomes]]


@lru_cache(256)
def bucket_contents(buckets: Buckets, map_id: int) -> "sparse.csr_array":
    """(stride, values): each value's share of its bucket."""
    round_index, _, kind = buckets.describe_map(map_id)
    weights, mapping = typical_range(round_index, kind), buckets.flat[map_id, : buckets.model.n_values]
    return _membership(buckets, map_id, weights * (1 / np.bincount(mapping, weights))[mapping])


def _membership(buckets: Buckets, map_id: int, weights: Vector) -> "sparse.csr_array":
    from scipy import sparse

    round_index, detail, kind = buckets.describe_map(map_id)
    where = (buckets.maps[round_index, detail, kind], np.arange(len(weights)))
    return sparse.csr_array((weights, where), shape=(buckets.strides[round_index, detail], len(weights)))


@lru_cache(32)
def _sparse_matrix(draw: Draw) -> "sparse.csr_array":
    from scipy import sparse

    return sparse.csr_array(draw.matrix().T)
