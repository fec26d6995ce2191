import numpy as np
import pytest

from badugi_solver.evaluation.solve_error import LEAST_ERROR_BB, MOST_ERROR_BB, solve_error

EVEN = np.full((2, 2), 0.5)


@pytest.mark.parametrize(
    ("evs", "reach", "error"),
    [
        ([[1, 1], [1, 1]], [1, 1], LEAST_ERROR_BB),
        ([[1, 1], [1.04, 9]], [1e-30, 0], 0.04 / 2**0.5),
        ([[1, 1], [1.04, 9]], [1, 1], MOST_ERROR_BB),
        ([[1, 1], [1.04, 9]], [0, 0], LEAST_ERROR_BB),
        ([[1, 1], [-np.inf, 1]], [1, 1], LEAST_ERROR_BB),
    ],
)
def test_the_error_is_the_gap_that_the_hands_held_leave(evs, reach, error):
    assert solve_error(np.array(evs, float), EVEN, np.array(reach, float)) == pytest.approx(error)
