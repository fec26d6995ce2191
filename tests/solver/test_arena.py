import numpy as np

from badugi_solver.simd.arena import Arena, aligned_zeros


def test_aligned_zeros_begin_on_a_cache_line():
    assert {aligned_zeros(size).ctypes.data % 64 for size in range(1, 40)} == {0}


def test_copies_lie_side_by_side_from_the_start_of_a_huge_page():
    arena = Arena()
    addresses = [arena.copy(np.ones(size, np.uint8)).ctypes.data for size in (1, 64, 65, 3)]
    assert addresses[0] % (2 << 20) == 0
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
