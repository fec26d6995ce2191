"""Banded matrices and the transitions made of them. The kernels' products are covered by the solver's twins."""

from functools import reduce

import numpy as np
import pytest

from badugi_abstractions.card_model import LANES
from badugi_abstractions.clustering import make_buckets, typical_range
from badugi_abstractions.independent_deck import draw_model
from badugi_abstractions.transitions import factorings
from badugi_game.values import N_VALUES
from badugi_solver.simd.banded import Banded


@pytest.mark.parametrize("shape", [(1, 1), (8, 8), (13, 5), (41, 67)])
@pytest.mark.parametrize("density", [0, 0.05, 1])
def test_a_banded_product_is_the_dense_one(shape, density):
    rng = np.random.default_rng(0)
    matrix, vector = rng.normal(size=shape) * (rng.random(shape) < density), rng.normal(size=shape[1])
    banded = Banded.from_dense(matrix)
    assert not (banded.ends % 4).any()
    bands = np.split(banded.weights * vector[banded.columns, None], banded.ends[:-1])
    product = np.concatenate([band.sum(axis=0) for band in bands])
    np.testing.assert_allclose(product, np.pad(matrix @ vector, (0, -shape[0] % LANES)), atol=1e-5)


@pytest.mark.parametrize("count", range(5))
def test_every_factoring_moves_a_typical_range_as_the_model_does(count):
    buckets, held = make_buckets((8, 21, 100)), typical_range(1, 1)
    before = buckets.map_ids(1, np.array([1]), np.array([[1, 1]]))[0, 0]
    after = buckets.map_ids(2, np.array([2]), np.array([[count, count]]))[0, 0]
    drawn = draw_model(1, count).forward(held) if count else held
    for factors in factorings(buckets, (before, 4, count, after)):
        matrix = reduce(lambda done, factor: factor @ done, factors)
        np.testing.assert_allclose(matrix.sum(axis=0), np.arange(32) < 21)
        moved = matrix @ np.bincount(buckets.flat[before, :N_VALUES], held, 32)
        np.testing.assert_allclose(moved, np.bincount(buckets.flat[after, :N_VALUES], drawn, 112), atol=1e-12)
