from libc.stdint cimport uint8_t

from badugi_solver.real_deck.rounds cimport Match, Round, SampledDeal

cdef void add_best(float* out, const float* evs, int n, uint8_t* choices) noexcept nogil
cdef void opponent_draws(const Match* match, Round* round, int index, float* scratch) noexcept nogil
cdef void best_draws(const Match* match, Round* round, int index, float* out, float* scratch) noexcept nogil
cdef int informed_count(const Match* match, const Round* round, const SampledDeal* deal, int seen) noexcept nogil
cdef float informed_gain(
    const Match* match, const Round* round, const SampledDeal* deal, const int* counts, const uint8_t* deck, int n_left
) noexcept nogil
