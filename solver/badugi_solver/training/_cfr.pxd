# The pass of _cfr.pyx, for the kernel that trains tilts on top of it.
from libc.math cimport INFINITY
from libc.stdint cimport int64_t

from badugi_abstractions.tree cimport LAST_ROUND, Block, TreeView
from badugi_solver.payoffs cimport Terms
from badugi_solver.simd.vectors cimport if_above, lanes, larger, load, splat
from badugi_solver.training.transitions cimport Transition

cimport cython

cdef extern from *:
    """
    #define LEAST_REGRET 1e-33f
    #define NO_MASS 1e-12f
    """
    # What an allowed action without positive regret counts for, so that there is never a division by zero.
    const float LEAST_REGRET
    # A branch with less of the opponent's range than this is skipped, its discount too.
    const float NO_MASS

cdef struct Clock:
    # One seat's passes at one line. Times are iterations.
    float piled_mass
    float visited_mass
    float visited_at
    float visited_before

cdef struct Pass:
    TreeView tree
    const Transition** transitions  # by block and seat
    float* regrets
    float* averages
    float* piles  # for each line and seat: the opponent's piled range, then the EVs per unit of it
    Clock* clocks
    float* links  # trunk only: a row for each subgame, for the range going in or the EVs coming out
    bint gathering  # trunk only: write the ranges and change nothing
    int seat
    float iteration
    float positive_discount
    float negative_discount
    float average_weight
    float patience[LAST_ROUND]
    float least_reach
    int64_t cells_visited
    Terms terms[LAST_ROUND + 1]  # of the block being played in each round


cdef inline lanes regret_weight(const float* regrets) noexcept nogil:
    cdef lanes regret = load(regrets)
    return if_above(regret, splat(-INFINITY), larger(regret, splat(LEAST_REGRET)), splat(0))


cdef void enter(Pass* p, int index, float stake, const float* reach, float* out, float* scratch) noexcept nogil
cdef void draw_lazily(
    Pass* p, const Block* block, int line_index, float stake, const float* reach, float mass,
    float* out, float* scratch,
) noexcept nogil


@cython.final
cdef class Kernel:
    cdef Pass base
    cdef float stake

    cdef Pass begin(self, step)
