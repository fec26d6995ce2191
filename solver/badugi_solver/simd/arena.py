"""Aligned memory for the kernels."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Item = TypeVar("Item", bound=np.generic)

_CACHE_LINE = 64
_HUGE_PAGE = 2 << 20
#: Large enough to come fresh from the system, where what is never written costs nothing. NumPy asks for huge pages.
_BLOCK_BYTES = 32 << 20


class Arena:
    """Holds tables side by side, in huge pages where the system has them.

    Scattered over small pages, a solve's draw tables need more address translations than a core can cache.
    """

    def __init__(self) -> None:
        self._free = np.empty(0, np.uint8)

    def copy(self, array: NDArray[Item]) -> NDArray[Item]:
        """The copy begins on a cache line. A block is freed with the last copy in it."""
        n_bytes = -(-array.nbytes // _CACHE_LINE) * _CACHE_LINE
        if n_bytes > len(self._free):
            self._free = _aligned_bytes(max(n_bytes, _BLOCK_BYTES), _HUGE_PAGE)
        copy = self._free[: array.nbytes].view(array.dtype).reshape(array.shape)
        copy[...] = array
        self._free = self._free[n_bytes:]
        return copy


def aligned_zeros(shape: int | Sequence[int]) -> NDArray[np.float32]:
    """Zeros that begin on a cache line, so that no vector straddles two."""
    size = int(np.prod(shape, dtype=np.int64))
    return _aligned_bytes(4 * size, _CACHE_LINE).view(np.float32).reshape(shape)


def _aligned_bytes(size: int, alignment: int) -> NDArray[np.uint8]:
    raw = np.zeros(size + alignment, np.uint8)
    skip = -raw.ctypes.data % alignment
    return raw[skip : skip + size]
