# Sixteen numbers that describe the cards a player has seen, and arithmetic on rows of sixteen. See features.py.
from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memcpy

from badugi_solver.simd.vectors cimport LANES, lane_sum, lanes, load, load_bytes, minus, plus, splat, store, times

cdef enum:
    # These mirror features.py.
    N_FEATURES = 16
    CONSTANT = 7
    SUIT_PAIRS = 14
    RANK_PAIRS = 15

cdef struct Row:
    lanes low
    lanes high

cdef struct Scale:
    # From counts to features, for one number of cards seen.
    float factor[N_FEATURES]
    float offset[N_FEATURES]
    # From the opponent's features to the coefficients of the pair weight.
    float diagonal[N_FEATURES]
    float across[N_FEATURES]


cdef inline Row row_at(const float* source) noexcept nogil:
    return Row(load(source), load(source + LANES))


cdef inline Row row_of_bytes(const uint8_t* source) noexcept nogil:
    return Row(load_bytes(source), load_bytes(source + LANES))


cdef inline Row row_of(float x) noexcept nogil:
    return Row(splat(x), splat(x))


cdef inline void put_row(float* target, Row row) noexcept nogil:
    store(target, row.low)
    store(target + LANES, row.high)


cdef inline Row row_plus(Row a, Row b) noexcept nogil:
    return Row(plus(a.low, b.low), plus(a.high, b.high))


cdef inline Row row_minus(Row a, Row b) noexcept nogil:
    return Row(minus(a.low, b.low), minus(a.high, b.high))


cdef inline Row row_times(Row a, Row b) noexcept nogil:
    return Row(times(a.low, b.low), times(a.high, b.high))


cdef inline Row plus_scaled(Row a, Row b, float factor) noexcept nogil:
    return row_plus(a, row_times(b, row_of(factor)))


cdef inline void add_row(float* target, Row row) noexcept nogil:
    put_row(target, row_plus(row_at(target), row))


cdef inline float row_sum(Row row) noexcept nogil:
    return lane_sum(plus(row.low, row.high))


cdef inline float dot(Row a, Row b) noexcept nogil:
    return row_sum(row_times(a, b))


cdef inline uint64_t suit_of(uint64_t cards, int suit) noexcept nogil:
    """Four bits for each rank, which hold 1 if that card of `suit` is among `cards`."""
    return (cards >> suit) & 0x1111111111111ULL


cdef inline uint64_t running_counts(uint64_t suit) noexcept nogil:
    """For a result of `suit_of`: at each rank, how many cards are that low."""
    return suit * 0x1111111111111ULL


cdef inline int suit_length(uint64_t suit) noexcept nogil:
    return (running_counts(suit) >> 48) & 15


cdef inline int size_of(uint64_t cards) noexcept nogil:
    cdef int suit, size = 0
    for suit in range(4):
        size += suit_length(suit_of(cards, suit))
    return size


cdef inline void put_counts(uint8_t* out, uint64_t seen) noexcept nogil:
    """The features before scaling. They are put together as bytes, the lowest first."""
    cdef uint64_t low_halves = 0x0F0F0F0F0F0F0F0FULL, ranks = 0, rank_pairs = 0, suit_pairs = 0, cards
    cdef uint64_t packed[2]
    cdef int suit, length
    for suit in range(4):
        cards = suit_of(seen, suit)
        rank_pairs += ranks & (cards * 15)
        ranks += cards
        length = suit_length(cards)
        suit_pairs += length * (length - 1)
    rank_pairs = (((rank_pairs + (rank_pairs >> 4)) & low_halves) * 0x0101010101010101ULL) >> 56
    packed[0] = (ranks & low_halves) | (1ULL << 56)
    packed[1] = ((ranks >> 4) & low_halves) | ((suit_pairs >> 1) << 48) | (rank_pairs << 56)
    memcpy(out, packed, N_FEATURES)


cdef inline Row counts_of(uint64_t seen) noexcept nogil:
    cdef uint8_t counts[N_FEATURES]
    put_counts(counts, seen)
    return row_of_bytes(counts)


cdef inline Row scaled(const Scale* scale, Row counts, float n_holdings) noexcept nogil:
    """The summed features of some holdings, from their summed counts."""
    return plus_scaled(row_times(counts, row_at(scale.factor)), row_at(scale.offset), n_holdings)


cdef inline Row features_of(const Scale* scale, uint64_t seen) noexcept nogil:
    return scaled(scale, counts_of(seen), 1)


cdef inline void put_weights(float* out, const Scale* scale, Row features) noexcept nogil:
    """The row whose product with another holding's features is its pair weight against these."""
    put_row(out, features)
    cdef float suit_pairs = out[SUIT_PAIRS], rank_pairs = out[RANK_PAIRS]
    put_row(out, row_times(features, row_at(scale.diagonal)))
    out[SUIT_PAIRS] += scale.across[SUIT_PAIRS] * rank_pairs
    out[RANK_PAIRS] += scale.across[RANK_PAIRS] * suit_pairs
