import sys

import numpy as np
import psutil
import pytest

from badugi_solver.simd.arena import Arena, aligned_zeros


def test_aligned_zeros_begin_on_a_cache_line():
    assert {aligned_zeros(size).ctypes.data % 64 for size in range(1, 40)} == {0}


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the heap decides")
def test_large_zeros_begin_on_a_huge_page_and_go_back_to_the_system():
    arrays = [aligned_zeros((1000, 1001)) for _ in range(25)]
    assert {(array.ctypes.data % (2 << 20), array.any()) for array in arrays} == {(0, False)}
    for array in arrays:
        array[:] = 1
    held = psutil.Process().memory_info().rss
    del arrays[:-1]  # the last would pin a heap's top
    assert held - psutil.Process().memory_info().rss > 80e6


def test_more_than_there_is_raises_a_memory_error():
    with pytest.raises(MemoryError):
        aligned_zeros(1 << 58)


def test_copies_lie_side_by_side():
    arena = Arena()
    addresses = [arena.copy(np.ones(size, np.uint8)).ctypes.data for size in (1, 64, 65, 3)]
    assert addresses[0] % 64 == 0
    assert np.diff(addresses).tolist() == [64, 64, 128]


def test_copies_stay_whole_across_blocks_and_outlive_the_arena():
    arena, table = Arena(), np.arange(60, dtype=np.float32).reshape(5, 12)
    large = [np.arange(size, dtype=np.int32) for size in (5_000_000, 5_000_001, 9_000_000)]
    arrays = [table[:0], table.T, *large, table]
    copies = [arena.copy(array) for array in arrays]
    del arena
    for copy, array in zip(copies, arrays, strict=True):
        np.testing.assert_array_equal(copy, array, strict=True)
        assert copy.flags.c_contiguous
        assert not np.shares_memory(copy, array)
