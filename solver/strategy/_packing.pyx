"""A table of probabilities as two streams that compress well.

For each decision in table order, `flags` has a bit for every action in use, or none if the decision is never reached.
`rows` holds the row of each action in use but the last, as differences between neighbouring buckets, modulo 256.
"""
from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memset

from abstractions.tree cimport CERTAIN, IP, OOP, Block, Line, Node, TreeView, address, draw_offset, view_tree

cdef struct Streams:
    uint8_t* table
    uint8_t* flags
    uint8_t* flags_end
    uint8_t* rows
    uint8_t* rows_end

ctypedef bint (*Coder)(Streams* streams, uint8_t* cells, int n_actions, int width) noexcept nogil


cdef bint pack_decision(Streams* streams, uint8_t* cells, int n_actions, int width) noexcept nogil:
    cdef int a, bucket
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
            row = cells + a * width
            streams.rows[0] = row[0]
            for bucket in range(1, width):
                streams.rows[bucket] = row[bucket] - row[bucket - 1]
            streams.rows += width
    return True


cdef bint unpack_decision(Streams* streams, uint8_t* cells, int n_actions, int width) noexcept nogil:
    cdef int a, bucket, last = n_actions - 1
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
            if streams.rows_end - streams.rows < width:
                return False
            steps, probability = streams.rows, 0
            for bucket in range(width):
                probability += steps[bucket]
                if probability > rest[bucket]:
                    return False
                cells[a * width + bucket] = probability
                rest[bucket] -= probability
            streams.rows += width
    return True


cdef bint each_decision(const TreeView* tree, Streams* streams, Coder code) noexcept nogil:
    cdef const Block* block
    cdef const Line* line
    cdef const Node* node
    cdef int b, index, first
    for b in range(tree.n_blocks):
        block = tree.blocks + b
        for index in range(block.entry, tree.n_nodes if block.entry >= 0 else block.entry):
            node = tree.nodes + index
            if index > block.entry and node.row == 0:
                break
            if not code(streams, streams.table + block.offset + node.row * block.width, node.n_actions, block.width):
                return False
    for b in range(tree.n_blocks):
        block = tree.blocks + b
        for index in range(block.n_lines):
            line = tree.lines + block.first_line + index
            if not code(streams, streams.table + line.offset, line.menu[OOP], block.width):
                return False
            for first in range(line.menu[OOP]):
                if not code(streams, streams.table + draw_offset(block, line, IP, first), line.menu[IP], block.width):
                    return False
    return True


def code_table(layout, tree, table, flags, rows, bint unpacking):
    """Pack `table` into `flags` and `rows`, which have room for it, or unpack them into the zeroed `table`.

    Returns how much of `flags` and `rows` was used, or None if they do not describe probabilities.
    """
    cdef TreeView view = view_tree(layout, tree)
    cdef Streams streams
    cdef bint valid
    cdef uint8_t* first_flag = <uint8_t*> address(flags, "uint8")
    cdef uint8_t* first_row = <uint8_t*> address(rows, "uint8")
    cdef int64_t n_flags = len(flags), n_rows = len(rows)
    streams.table = <uint8_t*> address(table, "uint8")
    streams.flags, streams.flags_end = first_flag, first_flag + n_flags
    streams.rows, streams.rows_end = first_row, first_row + n_rows
    with nogil:
        valid = each_decision(&view, &streams, unpack_decision if unpacking else pack_decision)
    return (streams.flags - first_flag, streams.rows - first_row) if valid else None
