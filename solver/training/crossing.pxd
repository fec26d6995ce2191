# Carrying a range across a draw into a block's buckets, and its values back. The matrices come from transitions.py.
from libc.stdint cimport int32_t

from abstractions.tree cimport N_COUNTS, Block, address
from solver.simd.vectors cimport Matrix, multiply

cdef struct Crossings:
    const int32_t* index
    const Matrix* matrices
    int n_maps


cdef inline Crossings view_crossings(object transitions) except *:
    cdef Crossings view
    view.index = <int32_t*> address(transitions.index, "int32")
    view.matrices = <Matrix*> address(transitions.matrices, None)
    view.n_maps = len(transitions.index)
    return view


cdef inline const Matrix* factors_into(
    const Crossings* crossings, int parent_map, const Block* child, int seat
) noexcept nogil:
    cdef int key = (parent_map * N_COUNTS + child.draws[seat]) * crossings.n_maps + child.map[seat]
    return crossings.matrices + 4 * crossings.index[key]


cdef inline void carry_range(float* out, const Matrix* factors, const float* reach, float* scratch) noexcept nogil:
    if factors[1].n_rows:
        multiply(scratch, factors, reach, False)
        factors, reach = factors + 1, scratch
    multiply(out, factors, reach, False)


cdef inline void add_values(float* out, const Matrix* factors, const float* values, float* scratch) noexcept nogil:
    factors += 2
    if factors[1].n_rows:
        multiply(scratch, factors, values, False)
        factors, values = factors + 1, scratch
    multiply(out, factors, values, True)
