"""A card model between buckets: its draws and terms, averaged over each bucket's typical contents."""

from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from badugi_abstractions.buckets import Buckets
from badugi_abstractions.card_model import Draw
from badugi_abstractions.clustering import typical_range
from badugi_game.values import Vector

# Importing scipy.sparse takes 0.2 s, which a re-solve of the last round, with no draw in it, need not pay.
if TYPE_CHECKING:
    from scipy import sparse

#: The map before the draw, the cards seen by then, the count, and the map after it.
Key = tuple[int, int, int, int]


def bucket_terms(buckets: Buckets, map_id: int, seen: int) -> NDArray[np.float32]:
    """(terms, width): the pair weight's terms by bucket."""
    terms = buckets.model.terms(seen)
    if not len(terms) or buckets.describe_map(map_id)[1] == buckets.n_details - 1:
        return buckets.model.padded(terms)
    return np.ascontiguousarray(terms @ _contents(buckets, map_id).T, np.float32)


def factorings(buckets: Buckets, key: Key) -> list[list[NDArray[np.float64]]]:
    """Ways to write a transition as matrices that, applied in turn to a range, give the range after the draw.

    Drawing two or more forgets so much that passing through the keeps is often the cheaper way.
    """
    from scipy import sparse

    before, seen, count, after = key
    contents, merge = _contents(buckets, before), _membership(buckets, after, np.ones(buckets.model.n_values))
    if count == 0:
        return [[(merge @ contents.T).toarray()]]
    draw = buckets.model.draw(buckets.describe_map(before)[0], seen, count)
    if count == 1:
        return [[(merge @ (_sparse_matrix(draw) @ contents.T)).toarray()]]
    keeps = sparse.csr_array((draw.shares[0], (draw.rows[0], np.arange(len(draw.barred))))) @ contents.T
    outcomes = merge @ draw.outcomes.T
    return [[outcomes @ keeps], [keeps.toarray(), outcomes]]


def _contents(buckets: Buckets, map_id: int) -> "sparse.csr_array":
    """(width, values): each value's share of its bucket."""
    round_index, _, kind = buckets.describe_map(map_id)
    weights, mapping = typical_range(round_index, kind), buckets.flat[map_id, : buckets.model.n_values]
    return _membership(buckets, map_id, weights * (1 / np.bincount(mapping, weights))[mapping])


def _membership(buckets: Buckets, map_id: int, weights: Vector) -> "sparse.csr_array":
    from scipy import sparse

    round_index, detail, kind = buckets.describe_map(map_id)
    where = (buckets.maps[round_index, detail, kind], np.arange(len(weights)))
    return sparse.csr_array((weights, where), shape=(buckets.widths[round_index, detail], len(weights)))


@lru_cache(32)
def _sparse_matrix(draw: Draw) -> "sparse.csr_array":
    from scipy import sparse

    return sparse.csr_array(draw.matrix().T)
