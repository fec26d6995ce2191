# Carrying a range across a draw into a block's buckets, and its EVs back. The records come from transitions.py.
from libc.stdint cimport int64_t

from badugi_solver.simd.vectors cimport Matrix, multiply

cdef struct Transition:
    Matrix forward[2]
    Matrix backward[2]
    const float* terms  # of the pair weight, in the block's buckets
    int64_t n_terms


cdef inline void carry(float* out, const Matrix* factors, const float* x, bint adding, float* scratch) noexcept nogil:
    if factors[1].n_rows:
        multiply(scratch, factors, x, False)
        factors, x = factors + 1, scratch
    multiply(out, factors, x, adding)
