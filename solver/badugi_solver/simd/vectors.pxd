# Vector operations for the kernels. Every length is a multiple of LANES, and nothing allocates.
# Loops are written with `by LANES` because Cython compiles `range` to C only with a literal step.
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t

cdef extern from "lanes.h" nogil:
    enum:
        LANES
        DROPPED_BITS
    ctypedef struct lanes:
        pass
    uint64_t flush_denormals()
    void restore_float_mode(uint64_t mode)
    void prefetch(const void* address)
    lanes load(const float* source)
    lanes load_bytes(const uint8_t* source)
    void store(float* target, lanes x)
    # Numbers from 0 to just under 2, with 10 significant bits. `dither`, below 2 ** DROPPED_BITS, decides the rounding.
    lanes load_16_bit(const uint16_t* source)
    void store_16_bit(uint16_t* target, lanes x, uint32_t dither)
    lanes splat(float x)
    lanes plus(lanes a, lanes b)
    lanes minus(lanes a, lanes b)
    lanes times(lanes a, lanes b)
    lanes over(lanes a, lanes b)
    lanes larger(lanes a, lanes b)
    lanes if_above(lanes a, lanes b, lanes yes, lanes no)
    lanes look_up(const float* table, const int32_t* at)
    # The same for indexes at[0] to at[0] + 15 that rise by at most 1. It may read all sixteen of those entries.
    lanes look_up_near(const float* table, const int32_t* at)
    float lane_sum(lanes x)
    lanes lane_sums(const lanes* x)  # of each of LANES vectors
    lanes running_sum(lanes x)
    lanes last_lane(lanes x)

cdef struct Matrix:
    const int32_t* ends
    const int32_t* columns
    const float* weights
    int64_t n_rows


cdef inline void prefetch_bytes(const void* first, int n) noexcept nogil:
    cdef int i
    for i in range(0, n, 64):
        prefetch(<const char*> first + i)


cdef inline lanes plus_scaled(lanes a, lanes b, float factor) noexcept nogil:
    return plus(a, times(b, splat(factor)))


cdef inline void add_lanes(float* target, lanes x) noexcept nogil:
    store(target, plus(load(target), x))


cdef inline float dot(lanes a, lanes b) noexcept nogil:
    return lane_sum(times(a, b))


cdef inline void fill(float* out, float x, int n) noexcept nogil:
    cdef int i
    for i from 0 <= i < n by LANES:
        store(out + i, splat(x))


cdef inline void scale(float* out, const float* x, float factor, int n) noexcept nogil:
    cdef int i
    for i from 0 <= i < n by LANES:
        store(out + i, times(load(x + i), splat(factor)))


cdef inline void add(float* out, const float* x, int n) noexcept nogil:
    cdef int i
    for i from 0 <= i < n by LANES:
        add_lanes(out + i, load(x + i))


cdef inline float total(const float* x, int n) noexcept nogil:
    cdef int i
    cdef lanes partial = splat(0)
    for i from 0 <= i < n by LANES:
        partial = plus(partial, load(x + i))
    return lane_sum(partial)


cdef inline void add_scaled(float* out, const float* x, float factor, int n) noexcept nogil:
    cdef int i
    for i from 0 <= i < n by LANES:
        add_lanes(out + i, times(load(x + i), splat(factor)))


cdef inline float weigh(float* out, const float* x, const float* weights, int n) noexcept nogil:
    """out = x * weights, unless `out` is NULL. Returns the total."""
    cdef int i
    cdef lanes product, partial = splat(0)
    for i from 0 <= i < n by LANES:
        product = times(load(x + i), load(weights + i))
        partial = plus(partial, product)
        if out != NULL:
            store(out + i, product)
    return lane_sum(partial)


cdef inline void mix_levels(
    float* out, const float* moves, const float* x, int n_out, int n_in, int stride, bint backwards
) noexcept nogil:
    """out[l] = sum over k of moves[l, k] * x[k], each a run of `stride`. `backwards` uses moves[k, l] instead."""
    cdef int i, to, k, step = n_out * stride if backwards else stride
    cdef const float* row
    cdef lanes mixed
    for to in range(n_out):
        row = moves + to * (stride if backwards else n_in * stride)
        for i from 0 <= i < stride by LANES:
            mixed = times(load(row + i), load(x + i))
            for k in range(1, n_in):
                mixed = plus(mixed, times(load(row + k * step + i), load(x + k * stride + i)))
            store(out + to * stride + i, mixed)


cdef inline void multiply_levels(
    float* out, int out_stride, const Matrix* matrix, const float* x, int stride, int n_levels
) noexcept nogil:
    """out[l] = matrix @ x[l]. Three levels at a time share each load of the weights."""
    cdef int level, band, k, j
    cdef const int32_t* column
    cdef const int32_t* end
    cdef const float* weights
    cdef lanes partial[2][3]
    for level in range(n_levels if n_levels % 3 else 0):
        multiply(out + level * out_stride, matrix, x + level * stride, False)
    for level in range(0, 0 if n_levels % 3 else n_levels, 3):
        column, weights = matrix.columns, matrix.weights
        for band in range(matrix.n_rows // LANES):
            for j in range(3):
                partial[0][j] = partial[1][j] = splat(0)
            end = matrix.columns + matrix.ends[band]
            while column != end:
                for k in range(2):
                    for j in range(3):
                        partial[k][j] = plus(
                            partial[k][j], times(load(weights + LANES * k), splat(x[(level + j) * stride + column[k]]))
                        )
                column += 2
                weights += 2 * LANES
            for j in range(3):
                store(out + (level + j) * out_stride + LANES * band, plus(partial[0][j], partial[1][j]))


cdef inline void multiply(float* out, const Matrix* matrix, const float* x, bint adding) noexcept nogil:
    """out = matrix @ x, or with `adding`, out += matrix @ x"""
    cdef int band, k
    cdef const int32_t* column = matrix.columns
    cdef const int32_t* end
    cdef const float* weights = matrix.weights
    cdef lanes[4] partial
    for band in range(matrix.n_rows // LANES):
        partial[0] = load(out + LANES * band) if adding else splat(0)
        partial[1] = partial[2] = partial[3] = splat(0)
        end = matrix.columns + matrix.ends[band]
        while column != end:
            for k in range(4):
                partial[k] = plus(partial[k], times(load(weights + LANES * k), splat(x[column[k]])))
            column += 4
            weights += 4 * LANES
        store(out + LANES * band, plus(plus(partial[0], partial[1]), plus(partial[2], partial[3])))
