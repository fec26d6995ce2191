# The kernels' one reader of a policy table, by the conventions of policy.py.
#
# Whatever plays a table shows it real cards: `holding_of` once for each new hand, then `chance_of` or `pick` with the
# result. What a table makes of those cards is its own affair.
from libc.stdint cimport int8_t, int16_t, int32_t, uint8_t, uint64_t

from badugi_abstractions.tree cimport (
    CERTAIN, N_COUNTS, TILT_GROUP, Decision, TreeView, address, n_groups, usual_at, view_tree,
)
from badugi_solver.features cimport N_FEATURES, put_counts
from badugi_solver.real_deck.cards cimport Hand, card_bits, lowest_card

cdef enum:
    MAX_AXES = 4
    # These mirror tilt.py.
    STEEPNESS_UNIT = 16
    FIXED = 32511
    UNTILTED = 32767

cdef struct Tilt:
    int8_t slopes[N_FEATURES]
    int16_t thresholds[TILT_GROUP]
    int32_t steepness
    float unit_bb

cdef struct TableView:
    TreeView tree
    const uint8_t* cells
    const int32_t* worst_values  # laid out as `tree.maps`: where each last-round bucket ends
    # `Levels` of levels.py. No axes in the independent-deck model.
    int n_levels
    int n_axes
    const int32_t* slices
    const int32_t* directions  # (axes, 13)
    const int32_t* cuts  # (spare cards, axes, 2)
    const float* level_shares  # (cards seen, levels, values)
    const int32_t* tilt_places  # NULL without a tilt
    const Tilt* tilts

cdef struct Holding:
    # Real cards as one policy sees them. Without a tilt, two holdings with the same `state` are played alike.
    int value
    int level
    int state  # below `n_levels * tree.n_values`
    uint8_t counts[N_FEATURES]  # only for a tilt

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
    const int32_t* tilt_places  # (actions, groups), or NULL
    const Tilt* tilts
    int n_groups


cdef inline TableView view_table(object table) except *:
    cdef TableView view
    model = table.tree.buckets.model
    view.tree, view.cells = view_tree(table.tree), <uint8_t*> address(table.cells, 1)
    view.worst_values = <int32_t*> address(table.tree.buckets.worst_values, 4)
    view.n_levels, view.n_axes, view.level_shares = model.n_levels, 0, NULL
    view.slices = view.directions = view.cuts = view.tilt_places = NULL
    view.tilts = NULL
    if table.tilts is not None:
        view.tilt_places = <int32_t*> address(table.tilts.places, 4)
        view.tilts = <Tilt*> address(table.tilts.records, sizeof(Tilt))
    if model.levels is not None:
        view.n_axes, view.slices = len(model.levels.slices), <int32_t*> address(model.levels.slices, 4)
        view.directions = <int32_t*> address(model.levels.directions, 4)
        view.cuts = <int32_t*> address(model.levels.cuts, 4)
        view.level_shares = <float*> address(model.padded_level_shares, 4)
    return view


cdef inline Holding plain_holding(int value, int level) noexcept nogil:
    cdef Holding holding
    holding.value, holding.level, holding.state = value, level, value
    return holding


cdef inline Holding holding_of(const TableView* table, Hand hand, uint64_t seen) noexcept nogil:
    """`seen` has a bit for each card that the player has been given. The result serves every table of that policy."""
    cdef int axis, rank, level = 0, n_spares = 0
    cdef int scores[MAX_AXES]
    cdef const int32_t* cuts
    cdef Holding holding = plain_holding(hand.value, 0)
    if table.n_axes == 0:
        return holding
    if table.tilts != NULL:
        put_counts(holding.counts, seen)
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
    holding.level, holding.state = level, level * table.tree.n_values + hand.value
    return holding


cdef inline Rows pure_rows(const uint8_t* actions, int n) noexcept nogil:
    return Rows(NULL, actions, NULL, 0, n, 0, 1, NULL, 0, NULL, NULL, 0)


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
        if table.tilts != NULL and decision.tilt >= 0:
            rows.tilt_places, rows.tilts = table.tilt_places + decision.tilt, table.tilts
            rows.n_groups = n_groups(decision.block)
    return rows


cdef inline int table_share(const Rows* rows, int action, int value, int level) noexcept nogil:
    """An action's probability without the tilt, out of `CERTAIN`."""
    if rows.cells == NULL:
        return CERTAIN * (min(rows.pure[value], rows.n - 1) == action)
    cdef int run = level // rows.levels_merged if level else 0
    return rows.cells[action * rows.width + run * rows.stride + rows.buckets[value]] if action < rows.n else 0


cdef inline int score_of(const Tilt* tilt, const Holding* holding) noexcept nogil:
    cdef int i, score = 0
    for i in range(N_FEATURES):
        score += <int16_t> tilt.slopes[i] * <int16_t> holding.counts[i]
    return (tilt.steepness * score) >> 4  # over `STEEPNESS_UNIT`, rounded down


cdef inline bint is_bucket_tilted(const Rows* rows, unsigned int bucket) noexcept nogil:
    if rows.tilt_places == NULL:
        return False
    return rows.tilts[rows.tilt_places[bucket // TILT_GROUP]].thresholds[bucket % TILT_GROUP] != UNTILTED


cdef inline bint is_tilted(const Rows* rows, int value) noexcept nogil:
    return rows.tilt_places != NULL and is_bucket_tilted(rows, rows.buckets[value])


cdef inline int going_on(const Rows* rows, int step, const Holding* holding, int left) noexcept nogil:
    """Of the share `left` that comes to a step of a tilted bucket, the part that passes over that action."""
    cdef unsigned int share, bucket = rows.buckets[holding.value]
    cdef const Tilt* tilt = rows.tilts + rows.tilt_places[step * rows.n_groups + bucket // TILT_GROUP]
    cdef int threshold = tilt.thresholds[bucket % TILT_GROUP]
    if threshold >= FIXED:
        share = (threshold - FIXED) % (CERTAIN + 1)
    else:
        share = min(max(score_of(tilt, holding) - threshold, 0), CERTAIN)
    return (left * share + CERTAIN // 2) // CERTAIN


cdef inline void put_shares(int* out, const Rows* rows, const Holding* holding) noexcept nogil:
    """Each action's probability, out of `CERTAIN`."""
    cdef int a, going, left = CERTAIN
    if not is_tilted(rows, holding.value):
        for a in range(rows.n):
            out[a] = table_share(rows, a, holding.value, holding.level)
        return
    for a in range(rows.n - 1):
        going = going_on(rows, a, holding, left) if left else 0
        out[a], left = left - going, going
    out[rows.n - 1] = left


cdef inline float chance_of(const Rows* rows, int action, Holding holding) noexcept nogil:
    cdef int shares[N_COUNTS]
    if action < rows.n and is_tilted(rows, holding.value):
        put_shares(shares, rows, &holding)
        return shares[action] * (<float> 1 / CERTAIN)
    return table_share(rows, action, holding.value, holding.level) * (<float> 1 / CERTAIN)


cdef inline int pick(const Rows* rows, Holding holding, int ticket) noexcept nogil:
    """The action that a random `ticket` below `CERTAIN` stands for."""
    cdef int a
    cdef int shares[N_COUNTS]
    put_shares(shares, rows, &holding)
    for a in range(rows.n - 1):
        ticket -= shares[a]
        if ticket < 0:
            return a
    return rows.n - 1


cdef inline float mean_chance_of(const Rows* rows, int action, int value) noexcept nogil:
    """For a walk in the independent-deck model, which knows only the value: the mean over the levels."""
    cdef int level
    cdef float mean = 0
    if rows.level_shares == NULL:
        return table_share(rows, action, value, 0) * (<float> 1 / CERTAIN)
    for level in range(rows.width // rows.stride * rows.levels_merged):
        mean += rows.level_shares[level * rows.n_values + value] * table_share(rows, action, value, level)
    return mean * (<float> 1 / CERTAIN)
