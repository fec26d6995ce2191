"""The arrays from which the kernels deal starting hands."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from badugi_game.errors import BadugiError
from badugi_game.values import N_VALUES, Vector, all_hands, deal_probabilities, value_counts, values_of

#: Clashing hands are dealt again, so ranges that fit in one deck less often than this are refused.
_MIN_FIT = 0.002
_TRIAL_DEALS = 5_000


@dataclass(frozen=True, eq=False)
class Dealing:
    """A spot's two ranges, as `view_dealer` in cards.pxd takes them."""

    cumulative: Vector  # (2, 1092): each seat's chance of this value or a better one
    hands: NDArray[np.uint8]  # (270725, 4), by value
    starts: NDArray[np.int32]  # (1093,): where each value's hands begin


def dealing_for(ranges: Vector) -> Dealing | None:
    """How to deal from `ranges` (2, 1092); None if both seats hold any four cards."""
    if np.allclose(ranges, deal_probabilities(), rtol=1e-6, atol=0):
        return None
    cumulative = np.cumsum(ranges, axis=1, dtype=np.float64)
    dealing = Dealing(cumulative / cumulative[:, -1:], *hands_by_value())
    if _share_that_fit(dealing) < _MIN_FIT:
        raise BadugiError(
            "the two ranges need the same cards, so they can hardly ever be dealt from one deck", "ranges_hardly_dealt"
        )
    return dealing


@cache
def hands_by_value() -> tuple[NDArray[np.uint8], NDArray[np.int32]]:
    starts = np.zeros(N_VALUES + 1, np.int32)
    starts[1:] = np.cumsum(value_counts())
    return all_hands()[np.argsort(values_of(all_hands()), kind="stable")].astype(np.uint8), starts


def _share_that_fit(dealing: Dealing) -> float:
    random = np.random.default_rng(0)
    values = np.array([np.searchsorted(row, random.random(_TRIAL_DEALS), "right") for row in dealing.cumulative])
    first, second = dealing.hands[random.integers(dealing.starts[values], dealing.starts[values + 1])]
    return float((first[:, :, None] != second[:, None, :]).all(axis=(1, 2)).mean())
