import numpy as np
import pytest

from badugi_abstractions.levels import GRIDS, MAX_SPARES, Levels, grid_size, make_levels


def random_scores(levels, n_spares):
    ranks = np.random.default_rng(n_spares).integers(0, 13, (2000, n_spares))
    return levels.directions[: len(levels.slices)].T[ranks].sum(axis=1)


@pytest.mark.parametrize(("fine", "coarse"), [(6, 3), (12, 6), (24, 12), (24, 3)])
def test_a_level_lies_inside_one_of_a_coarser_grid(fine, coarse):
    grids = make_levels(fine), make_levels(coarse)
    assert grids[0].refines(grids[1]) and not grids[1].refines(grids[0])
    for n_spares in range(MAX_SPARES + 1):
        inner, outer = (grid.of_scores(random_scores(grid, n_spares), n_spares) for grid in grids)
        assert (inner // (fine // coarse) == outer).all()


def test_two_levels_cut_across_the_other_grids():
    assert not any(make_levels(size).refines(make_levels(2)) for size in GRIDS if size > 2)


@pytest.mark.parametrize("size", GRIDS)
def test_the_tables_agree_with_the_cuts(size):
    levels = Levels.from_bytes(make_levels(size).to_bytes())
    assert len(levels) == size and levels.to_bytes() == make_levels(size).to_bytes()
    np.testing.assert_allclose(levels.means.sum(axis=2).T, np.tile(np.arange(MAX_SPARES + 1), (size, 1)), atol=1e-4)
    axes = levels.directions[: len(levels.slices)].T
    # One card's level is known, and a level's mean cards lie in that level.
    assert (levels.steps[0, np.arange(13), levels.of_scores(axes, 1)] == 1).all()
    for n_spares in range(2, MAX_SPARES + 1):
        common = np.flatnonzero(levels.shares[n_spares] > 0)
        assert (levels.of_scores(levels.means[n_spares, common] @ axes - 1e-3, n_spares) == common).all()


def test_a_number_of_levels_is_rounded_down_to_a_grid():
    assert [grid_size(most) for most in (1, 2, 3, 5, 6, 11, 12, 23, 24)] == [1, 2, 3, 3, 6, 6, 12, 12, 24]
