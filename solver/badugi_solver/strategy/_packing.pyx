"""A table of probabilities as two streams that compress well.

For each decision in table order, `flags` has a bit for every action in use, or none if the decision is never reached.
`rows` holds the row of each action in use but the last, level by level, as differences between neighbouring
buckets, modulo 256.
"""
import numpy as np

from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memset

from badugi_abstractions.tree cimport CERTAIN, Decision, TreeView, address, each_decision, view_tree

cdef struct Streams:
    uint8_t* table
    uint8_t* flags
    uint8_t* flags_end
    uint8_t* rows
    uint8_t* rows_end


cdef bint pack_decision(Decision decision, void* context) noexcept nogil:
    cdef Streams* streams = <Streams*> context
    cdef uint8_t* cells = streams.table + decision.offset
    cdef int n_actions = decision.n_actions, width = decision.block.width, stride = decision.block.stride
    cdef int n_levels = decision.block.n_levels, n_stored = decision.block.stored_stride
    cdef int a, level, bucket
    cdef uint8_t in_use = 0, seen
    cdef const uint8_t* row
    for a in range(n_actions):
        seen = 0
        for bucket in range(width):
            seen |= cells[a * width + bucket]
        in_use |= (seen != 0) << a
    streams.flags[0] = in_use
    streams.flags += 1
    for a in range(n_actions):
        if in_use >> a & 1 and in_use >> (a + 1):
            for level in range(n_levels):
                row = cells + a * width + level * stride
                streams.rows[0] = row[0]
                for bucket in range(1, n_stored):
                    streams.rows[bucket] = row[bucket] - row[bucket - 1]
                streams.rows += n_stored
    return True


cdef bint unpack_decision(Decision decision, void* context) noexcept nogil:
    cdef Streams* streams = <Streams*> context
    cdef uint8_t* cells = streams.table + decision.offset
    cdef int n_actions = decision.n_actions, width = decision.block.width, stride = decision.block.stride
    cdef int n_levels = decision.block.n_levels, n_stored = decision.block.stored_stride
    cdef int a, level, bucket, last = n_actions - 1
    cdef uint8_t in_use, probability
    cdef uint8_t* rest
    cdef const uint8_t* steps
    if streams.flags == streams.flags_end or streams.flags[0] >> n_actions:
        return False
    in_use = streams.flags[0]
    streams.flags += 1
    if not in_use:
        return True
    while not in_use >> last:
        last -= 1
    rest = cells + last * width
    memset(rest, CERTAIN, width)
    for a in range(last):
        if in_use >> a & 1:
            if streams.rows_end - streams.rows < n_levels * n_stored:
                return False
            for level in range(n_levels):
                steps, probability = streams.rows, 0
                for bucket in range(level * stride, level * stride + n_stored):
                    probability += steps[bucket - level * stride]
                    if probability > rest[bucket]:
                        return False
                    cells[a * width + bucket] = probability
                    rest[bucket] -= probability
                streams.rows += n_stored
    return True


cdef bint mark_seat(Decision decision, void* seats) noexcept nogil:
    memset(<uint8_t*> seats + decision.offset, decision.seat, decision.n_actions * decision.block.width)
    return True


def seats_of_cells(tree):
    """The seat that each cell of a table belongs to."""
    seats = np.empty(tree.n_cells, np.uint8)
    cdef TreeView view = view_tree(tree)
    each_decision(&view, mark_seat, address(seats, 1))
    return seats


def code_table(tree, table, flags, rows, bint unpacking):
    """Pack `table` into `flags` and `rows`, which have room for it, or unpack them into the zeroed `table`.

    Returns how much of `flags` and `rows` was used, or None if they do not describe probabilities.
    """
    cdef TreeView view = view_tree(tree)
    cdef Streams streams
    cdef bint valid
    cdef uint8_t* first_flag = <uint8_t*> address(flags, 1)
    cdef uint8_t* first_row = <uint8_t*> address(rows, 1)
    cdef int64_t n_flags = len(flags), n_rows = len(rows)
    streams.table = <uint8_t*> address(table, 1)
    streams.flags, streams.flags_end = first_flag, first_flag + n_flags
    streams.rows, streams.rows_end = first_row, first_row + n_rows
    with nogil:
        valid = each_decision(&view, unpack_decision if unpacking else pack_decision, &streams)
    return (streams.flags - first_flag, streams.rows - first_row) if valid else None
