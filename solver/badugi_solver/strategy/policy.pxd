# The kernels' one reader of a policy table, by the conventions of policy.py.
from libc.stdint cimport int32_t, uint8_t

from badugi_abstractions.tree cimport CERTAIN, Decision, TreeView, address, usual_at, view_tree

cdef struct TableView:
    TreeView tree
    const uint8_t* cells

cdef struct Rows:
    # One decision: a table's cells, or else one action for each value.
    const uint8_t* cells
    const uint8_t* pure
    const int32_t* buckets
    int width
    int n


cdef inline TableView view_table(object table) except *:
    return TableView(view_tree(table.tree), <uint8_t*> address(table.cells, 1))


cdef inline Rows rows_at(const TableView* table, Decision decision) noexcept nogil:
    """A decision that the table never reaches follows the usual advice."""
    cdef int a, width = decision.block.width
    cdef const int32_t* buckets = table.tree.maps + decision.block.map[decision.seat] * table.tree.n_values
    cdef Rows rows = Rows(NULL, usual_at(&table.tree, decision), buckets, width, decision.n_actions)
    for a in range(decision.n_actions):
        if table.cells[decision.offset + a * width]:
            rows.cells = table.cells + decision.offset
    return rows


cdef inline int share_of(const Rows* rows, int action, int value) noexcept nogil:
    """An action's probability, out of `CERTAIN`."""
    if rows.cells == NULL:
        return CERTAIN * (min(rows.pure[value], rows.n - 1) == action)
    return rows.cells[action * rows.width + rows.buckets[value]] if action < rows.n else 0


cdef inline float chance_of(const Rows* rows, int action, int value) noexcept nogil:
    return share_of(rows, action, value) * (<float> 1 / CERTAIN)


cdef inline int pick(const Rows* rows, int value, int ticket) noexcept nogil:
    """The action that a random `ticket` below `CERTAIN` stands for."""
    cdef int a
    for a in range(rows.n - 1):
        ticket -= share_of(rows, a, value)
        if ticket < 0:
            return a
    return rows.n - 1
