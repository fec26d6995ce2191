"""Aligned memory for the kernels."""

import contextlib
import mmap
import sys
from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Item = TypeVar("Item", bound=np.generic)

_CACHE_LINE = 64
_HUGE_PAGE = 2 << 20
#: What is never written of a block costs no memory.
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
            self._free = _zero_bytes(max(n_bytes, _BLOCK_BYTES))
        copy = self._free[: array.nbytes].view(array.dtype).reshape(array.shape)
        copy[...] = array
        self._free = self._free[n_bytes:]
        return copy


def aligned_zeros(shape: int | Sequence[int]) -> NDArray[np.float32]:
    """Zeros that begin on a cache line, so that no vector straddles two."""
    size = int(np.prod(shape, dtype=np.int64))
    return _zero_bytes(4 * size).view(np.float32).reshape(shape)


def _zero_bytes(size: int) -> NDArray[np.uint8]:
    """Large arrays come straight from Linux. The heap would hand out small pages, and keep them once freed."""
    if sys.platform != "linux" or size < _HUGE_PAGE:
        raw = np.zeros(size + _CACHE_LINE, np.uint8)
        return raw[-raw.ctypes.data % _CACHE_LINE :][:size]
    try:
        pages = mmap.mmap(-1, size + _HUGE_PAGE, mmap.MAP_PRIVATE)
    except OSError as error:
        raise MemoryError(f"cannot allocate {size:,} bytes") from error
    raw = np.frombuffer(pages, np.uint8)
    skip = -raw.ctypes.data % _HUGE_PAGE
    # Only whole huge pages are asked for, so that the last one wastes nothing. Not every system has them.
    with contextlib.suppress(OSError):
        pages.madvise(mmap.MADV_HUGEPAGE, skip, size - size % _HUGE_PAGE)
    return raw[skip:][:size]
