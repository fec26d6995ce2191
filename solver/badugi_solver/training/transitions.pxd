# Carrying a range across a draw into a block's buckets, and its EVs back. The records come from transitions.py.
from libc.stdint cimport int16_t, int32_t

from badugi_solver.simd.vectors cimport Matrix, add, mix_levels, multiply, multiply_levels

cdef struct Transition:
    # Between one level's buckets. A second factor that is not needed has no rows.
    Matrix forward[2]
    Matrix backward[2]
    const float* terms  # of the pair weight, in the block's buckets
    const float* terms_before
    const float* before  # how the levels move, or NULL
    const float* after
    int16_t n_terms
    int16_t n_terms_before
    int16_t n_levels
    int16_t n_levels_before
    int32_t stride
    int32_t stride_before


cdef inline void apply(float* out, const Matrix* factors, const float* x, bint adding, float* scratch) noexcept nogil:
    if factors[1].n_rows:
        multiply(scratch, factors, x, False)
        factors, x = factors + 1, scratch
    multiply(out, factors, x, adding)


cdef inline void apply_by_level(
    float* out, const Matrix* factors, const float* x, int stride, int n_levels, float* scratch
) noexcept nogil:
    if factors[1].n_rows:
        multiply_levels(scratch, factors.n_rows, factors, x, stride, n_levels)
        factors, x, stride = factors + 1, scratch, factors.n_rows
    multiply_levels(out, factors.n_rows, factors, x, stride, n_levels)


cdef inline void carry_range(float* out, const Transition* t, const float* reach, float* scratch) noexcept nogil:
    if t.n_levels_before == 1:
        apply(out, t.forward, reach, False, scratch)
        return
    if t.before != NULL:
        mix_levels(scratch, t.before, reach, t.n_levels, t.n_levels_before, t.stride_before, False)
        reach, scratch = scratch, scratch + t.n_levels * t.stride_before
    cdef float* drawn = out if t.after == NULL else scratch
    apply_by_level(drawn, t.forward, reach, t.stride_before, t.n_levels, scratch + t.n_levels * t.stride)
    if t.after != NULL:
        mix_levels(out, t.after, drawn, t.n_levels, t.n_levels, t.stride, False)


cdef inline void add_evs(float* out, const Transition* t, const float* evs, float* scratch) noexcept nogil:
    if t.n_levels_before == 1:
        apply(out, t.backward, evs, True, scratch)
        return
    cdef int width = t.n_levels_before * t.stride_before
    cdef float* kept = scratch + t.n_levels * t.stride
    if t.after != NULL:
        mix_levels(scratch, t.after, evs, t.n_levels, t.n_levels, t.stride, True)
        evs = scratch
    apply_by_level(kept, t.backward, evs, t.stride, t.n_levels, kept + width)
    if t.before != NULL:
        mix_levels(kept + width, t.before, kept, t.n_levels_before, t.n_levels, t.stride_before, True)
        kept += width
    add(out, kept, width)
