from badugi_solver.evaluation._evs cimport Ranges
from badugi_solver.real_deck.rounds cimport Match, Round

cdef void survey(const Match* match, Round* round, int index, Ranges ranges, float* out, float* scratch) noexcept nogil
