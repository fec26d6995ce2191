# The records of tilted_entries.py.
from libc.stdint cimport int32_t, uint8_t

from badugi_solver.features cimport N_FEATURES

cdef struct Move:
    uint8_t shift[N_FEATURES]  # the mean change of the features, in steps from the middle of a byte
    float chance
    int32_t target

cdef struct Moves:
    const int32_t* ends  # of each source's moves, or NULL for a stage that is not needed
    const Move* moves
    int32_t n_before
    int32_t n_after

cdef struct Entry:
    Moves stages[2]
    const float* typical  # (buckets, features)
    const float* spreads  # by bucket: the standard deviation of the features along a slope
    const uint8_t* n_spares  # by bucket
    const float* metric  # by feature: its share of that variance
