# A tree's regrets and averages, in 32 or 16 bits, and regret matching on one vector of buckets.
#
# A regret of minus infinity forbids an action, so masks cost neither memory nor a branch. In 16 bits no regret is below
# `LEAST_REGRET`, and 0 is the mask. There every sum is rounded up or down by the pass's dither, so that steps too small
# for the last bit still add up.
from libc.math cimport INFINITY
from libc.stdint cimport int64_t, uint16_t, uint32_t

from badugi_abstractions.tree cimport N_COUNTS, address
from badugi_solver.simd.vectors cimport (
    add_lanes, if_above, lanes, larger, load, load_16_bit, minus, over, plus, prefetch_bytes, splat, store,
    store_16_bit, times,
)

cdef extern from *:
    """
    #define LEAST_REGRET 1e-33f
    #define REGRET_UNIT 65536.0f
    #define AVERAGE_UNIT 4722366482869645213696.0f
    """
    # What an allowed action without positive regret counts for, so that there is never a division by zero.
    const float LEAST_REGRET
    # What a 16-bit number of 1 stands for: 2^16 and 2^72. cells.py mirrors the second.
    const float REGRET_UNIT
    const float AVERAGE_UNIT

cdef struct Cells:
    void* regrets
    void* averages
    bint is_16_bit
    # The rest is of the pass.
    uint32_t dither
    float positive_discount
    float negative_discount
    float average_weight


cdef inline Cells view_cells(object owner) except *:
    cdef size_t size = 2 if owner.regrets.itemsize == 2 else 4
    return Cells(address(owner.regrets, size), address(owner.averages, size), size == 2, 0, 0, 0, 0)


cdef inline void prefetch_cells(Cells cells, int64_t first, int n) noexcept nogil:
    cdef int size = 2 if cells.is_16_bit else 4
    prefetch_bytes(<char*> cells.regrets + first * size, n * size)
    prefetch_bytes(<char*> cells.averages + first * size, n * size)


cdef inline lanes regrets_at(Cells cells, int64_t at) noexcept nogil:
    if cells.is_16_bit:
        return times(load_16_bit(<uint16_t*> cells.regrets + at), splat(REGRET_UNIT))
    return load(<float*> cells.regrets + at)


cdef inline lanes averages_at(Cells cells, int64_t at) noexcept nogil:
    if cells.is_16_bit:
        return times(load_16_bit(<uint16_t*> cells.averages + at), splat(AVERAGE_UNIT))
    return load(<float*> cells.averages + at)


cdef inline lanes regret_weight(Cells cells, int64_t at) noexcept nogil:
    cdef lanes regret = regrets_at(cells, at)
    if cells.is_16_bit:
        return regret
    return if_above(regret, splat(-INFINITY), larger(regret, splat(LEAST_REGRET)), splat(0))


cdef inline void add_regret(Cells cells, int64_t at, lanes gain) noexcept nogil:
    """Discount what was there, and add `gain`."""
    cdef lanes discount = splat(cells.positive_discount), old = regrets_at(cells, at), new
    if cells.is_16_bit:
        new = times(larger(plus(times(old, discount), gain), splat(LEAST_REGRET)), splat(1 / REGRET_UNIT))
        store_16_bit(<uint16_t*> cells.regrets + at, if_above(old, splat(0), new, splat(0)), cells.dither)
    else:
        discount = if_above(old, splat(0), discount, splat(cells.negative_discount))
        store(<float*> cells.regrets + at, plus(times(old, discount), gain))


cdef inline void add_to_average(Cells cells, int64_t at, lanes share) noexcept nogil:
    cdef uint16_t* average = <uint16_t*> cells.averages + at
    if cells.is_16_bit:
        share = times(share, splat(cells.average_weight * (1 / AVERAGE_UNIT)))
        store_16_bit(average, plus(load_16_bit(average), share), cells.dither)
    else:
        add_lanes(<float*> cells.averages + at, times(share, splat(cells.average_weight)))


cdef inline void split_range(Cells cells, int64_t at, int width, int n, lanes reach, lanes* out) noexcept nogil:
    """Share `reach` among `n` actions, whose rows are `width` apart, and add the shares to the average strategy."""
    cdef int a
    cdef lanes weight_sum = regret_weight(cells, at)
    out[0] = weight_sum
    for a in range(1, n):
        out[a] = regret_weight(cells, at + a * width)
        weight_sum = plus(weight_sum, out[a])
    reach = over(reach, weight_sum)
    for a in range(n):
        out[a] = times(out[a], reach)
        add_to_average(cells, at + a * width, out[a])


cdef inline lanes update_regrets(Cells cells, int64_t at, int width, int n, const lanes* evs) noexcept nogil:
    """From the `evs` of `n` actions, whose rows are `width` apart. Returns the decision's EV."""
    cdef int a
    cdef lanes[N_COUNTS] weights
    cdef lanes mean, weight_sum = regret_weight(cells, at)
    weights[0] = weight_sum
    for a in range(1, n):
        weights[a] = regret_weight(cells, at + a * width)
        weight_sum = plus(weight_sum, weights[a])
    # True division makes a pure strategy's mean exact, so that rounding cannot undo the seed.
    mean = times(over(weights[0], weight_sum), evs[0])
    for a in range(1, n):
        mean = plus(mean, times(over(weights[a], weight_sum), evs[a]))
    for a in range(n):
        add_regret(cells, at + a * width, minus(evs[a], mean))
    return mean


cdef inline void put_regrets(Cells cells, int64_t at, lanes regrets) noexcept nogil:
    if cells.is_16_bit:
        regrets = if_above(regrets, splat(-INFINITY), larger(regrets, splat(LEAST_REGRET)), splat(0))
        store_16_bit(<uint16_t*> cells.regrets + at, times(regrets, splat(1 / REGRET_UNIT)), 0)
    else:
        store(<float*> cells.regrets + at, regrets)
