# The kernels' one reader of a policy table, by the conventions of policy.py.
#
# Whatever plays a table shows it real cards: `holding_of` once for each new hand, then `chance_of` or `pick` with the
# result. What a table makes of those cards is its own affair.
from libc.stdint cimport int32_t, uint8_t, uint64_t

from badugi_abstractions.tree cimport CERTAIN, Decision, TreeView, address, usual_at, view_tree
from badugi_solver.real_deck.cards cimport Hand, card_bits, lowest_card

cdef enum:
    MAX_AXES = 4

cdef struct TableView:
    TreeView tree
    const uint8_t* cells
    # `Levels` of levels.py. No axes in the independent-deck model.
    int n_levels
    int n_axes
    const int32_t* slices
    const int32_t* directions  # (axes, 13)
    const int32_t* cuts  # (spare cards, axes, 2)
    const float* level_shares  # (cards seen, levels, values)

cdef struct Holding:
    # Real cards as one policy sees them. Two holdings with the same `state` are played alike everywhere.
    int value
    int level
    int state  # below `n_levels * tree.n_values`

cdef struct Rows:
    # One decision: a table's cells, or else one action for each value.
    const uint8_t* cells
    const uint8_t* pure
    const int32_t* buckets
    int width
    int n
    int stride
    int levels_merged  # how many of the model's levels share a run of buckets
    const float* level_shares  # (levels, values), or NULL if all levels play alike
    int n_values


cdef inline TableView view_table(object table) except *:
    cdef TableView view
    model = table.tree.buckets.model
    view.tree, view.cells = view_tree(table.tree), <uint8_t*> address(table.cells, 1)
    view.n_levels, view.n_axes, view.level_shares = model.n_levels, 0, NULL
    view.slices = view.directions = view.cuts = NULL
    if model.levels is not None:
        view.n_axes, view.slices = len(model.levels.slices), <int32_t*> address(model.levels.slices, 4)
        view.directions = <int32_t*> address(model.levels.directions, 4)
        view.cuts = <int32_t*> address(model.levels.cuts, 4)
        view.level_shares = <float*> address(model.padded_level_shares, 4)
    return view


cdef inline Holding holding_of(const TableView* table, Hand hand, uint64_t seen) noexcept nogil:
    """`seen` has a bit for each card that the player has been given. The result serves every table of that policy."""
    cdef int axis, rank, level = 0, n_spares = 0
    cdef int scores[MAX_AXES]
    cdef const int32_t* cuts
    if table.n_axes == 0:
        return Holding(hand.value, 0, hand.value)
    seen &= ~card_bits(hand.cards, hand.size)
    for axis in range(table.n_axes):
        scores[axis] = 0
    while seen:
        rank, n_spares = lowest_card(seen) >> 2, n_spares + 1
        seen &= seen - 1
        for axis in range(table.n_axes):
            scores[axis] += table.directions[13 * axis + rank]
    for axis in range(table.n_axes):
        cuts = table.cuts + 2 * (n_spares * table.n_axes + axis)
        level *= table.slices[axis]
        level += min((scores[axis] > cuts[0]) + (scores[axis] > cuts[1]), table.slices[axis] - 1)
    return Holding(hand.value, level, level * table.tree.n_values + hand.value)


cdef inline Rows pure_rows(const uint8_t* actions, int n) noexcept nogil:
    return Rows(NULL, actions, NULL, 0, n, 0, 1, NULL, 0)


cdef inline Rows rows_at(const TableView* table, Decision decision) noexcept nogil:
    """A decision that the table never reaches follows the usual advice."""
    cdef int a, n_levels = decision.block.n_levels
    cdef Rows rows = pure_rows(usual_at(&table.tree, decision), decision.n_actions)
    rows.width, rows.stride, rows.n_values = decision.block.width, decision.block.stride, table.tree.n_values
    rows.buckets = table.tree.maps + decision.block.map[decision.seat] * rows.n_values
    for a in range(rows.n):
        if table.cells[decision.offset + a * rows.width]:
            rows.cells = table.cells + decision.offset
    rows.levels_merged = table.n_levels if n_levels == 1 else table.n_levels // n_levels
    if n_levels > 1 and rows.cells != NULL:
        rows.level_shares = table.level_shares + decision.block.seen[decision.seat] * table.n_levels * rows.n_values
    return rows


cdef inline int share_of(const Rows* rows, int action, Holding holding) noexcept nogil:
    """An action's probability, out of `CERTAIN`."""
    if rows.cells == NULL:
        return CERTAIN * (min(rows.pure[holding.value], rows.n - 1) == action)
    cdef int run = holding.level // rows.levels_merged if holding.level else 0
    return rows.cells[action * rows.width + run * rows.stride + rows.buckets[holding.value]] if action < rows.n else 0


cdef inline float chance_of(const Rows* rows, int action, Holding holding) noexcept nogil:
    return share_of(rows, action, holding) * (<float> 1 / CERTAIN)


cdef inline int pick(const Rows* rows, Holding holding, int ticket) noexcept nogil:
    """The action that a random `ticket` below `CERTAIN` stands for."""
    cdef int a
    for a in range(rows.n - 1):
        ticket -= share_of(rows, a, holding)
        if ticket < 0:
            return a
    return rows.n - 1


cdef inline float mean_chance_of(const Rows* rows, int action, int value) noexcept nogil:
    """For a walk in the independent-deck model, which knows only the value: the mean over the levels."""
    cdef int level
    cdef float mean = 0
    if rows.level_shares == NULL:
        return chance_of(rows, action, Holding(value, 0, 0))
    for level in range(rows.width // rows.stride * rows.levels_merged):
        mean += rows.level_shares[level * rows.n_values + value] * chance_of(rows, action, Holding(value, level, 0))
    return mean
