"""Exact counterfactual values of a subtree, with all 1,092 hand values apart and any draw count.

The opponent follows their table. Our own hands follow ours where they have reach, and otherwise take the action of
highest value. With no own reach at all that is the best response.
"""
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

from abstractions.tree cimport (
    FIRST_LINE, FOLD, IP, LAST_ROUND, N_COUNTS, N_VALUES, OOP, PADDED_VALUES, Block, Line, Node, TreeView,
    address, child_of, draw_decision, draw_offset, usual_row, view_tree,
)
from solver.simd.vectors cimport (
    Matrix, add, add_showdown, fill, flush_denormals, if_above, lane_sum, lanes, larger, load,
    load_bytes, look_up_near, minus, multiply, over, plus, restore_float_mode, scale, splat, store, times, total,
)

cdef enum:
    N = PADDED_VALUES

cdef struct Draw:
    # `Draw` of abstractions/draws.py in single precision.
    Matrix from_keeps
    Matrix to_keeps
    const int32_t* rows
    const float* shares
    const float* barred

cdef struct Player:
    TreeView tree
    const uint8_t* table

cdef struct Walk:
    Player own
    Player opponent
    const Draw* draws  # (3, N_COUNTS)
    int seat
    int max_draw
    int best_from  # the round from which all our hands take the best action
    bint reached_only  # skip our actions that no hand with reach takes
    float* line_values  # if not NULL, (lines, N): the values at the root's draws, per unit of the opponent's mass
    const Block* root

cdef struct Spot:
    const Block* own_block  # meaningless while `own` is NULL
    const Block* opponent_block
    const float* own  # NULL when empty
    const float* opponent
    float mass  # of `opponent`
    float stake


cdef void probabilities(
    const Player* player, const Block* block, int64_t offset, int n, int seat, int decision, int opponent_count,
    float* out, float* scratch,
) noexcept nogil:
    """A decision's probabilities by value, (n, N). One that the table never reaches follows the usual advice."""
    cdef int a, i, first_bucket = 0, width = block.width
    cdef const uint8_t* cells = player.table + offset
    cdef const int32_t* buckets = player.tree.maps + block.map[seat] * N
    cdef const uint8_t* usual
    for a in range(n):
        first_bucket += cells[a * width]
    if not first_bucket:
        usual = usual_row(&player.tree, decision, opponent_count)
        fill(out, 0, n * N)
        for i in range(N_VALUES):
            out[min(usual[i], n - 1) * N + i] = 1
        return
    for a in range(n):
        for i in range(0, width, 8):
            store(scratch + i, over(load_bytes(cells + a * width + i), splat(255)))
        if block.round == LAST_ROUND:
            for i in range(0, N, 8):
                store(out + a * N + i, look_up_near(scratch, buckets + i))
        else:
            for i in range(N):
                out[a * N + i] = scratch[buckets[i]]


cdef inline float weigh(float* out, const float* reach, const float* chances) noexcept nogil:
    """out = reach * chances. Returns its mass."""
    cdef int i
    cdef lanes product, partial = splat(0)
    for i in range(0, N, 8):
        product = times(load(reach + i), load(chances + i))
        store(out + i, product)
        partial = plus(partial, product)
    return lane_sum(partial)


cdef void add_choice(float* out, const float* values, int n, const float* own, const float* chances) noexcept nogil:
    """Add each hand's value at our decision: by its `chances` (n, N) if it has reach, else its best of `values`."""
    cdef int a, i
    cdef lanes best, mean
    for i in range(0, N, 8):
        best = splat(-INFINITY)
        for a in range(n):
            best = larger(best, load(values + a * N + i))
        if own != NULL:
            mean = splat(0)
            for a in range(n):
                mean = plus(mean, times(load(chances + a * N + i), load(values + a * N + i)))
            best = if_above(load(own + i), splat(0), mean, best)
        store(out + i, plus(load(out + i), best))


cdef const float* after_draw(const Draw* draw, const float* reach, float* out, float* kept) noexcept nogil:
    """The range after a draw, in `out` unless the player stood pat."""
    cdef int i
    cdef lanes gross, net
    if draw.rows == NULL:
        return reach
    fill(kept, 0, draw.to_keeps.n_rows)
    for i in range(N_VALUES):
        if reach[i] > 0:
            kept[draw.rows[i]] += draw.shares[i] * reach[i]
            kept[draw.rows[N + i]] += draw.shares[N + i] * reach[i]
    multiply(out, &draw.from_keeps, kept, False)
    for i in range(0, N, 8):
        gross = load(out + i)
        net = minus(gross, times(load(draw.barred + i), load(reach + i)))
        store(out + i, if_above(net, times(gross, splat(1e-6)), net, splat(0)))
    return out


cdef void before_draw(const Draw* draw, const float* values, float* out, float* kept) noexcept nogil:
    """Write each hand's expectation of `values` over a draw."""
    cdef int i
    if draw.rows == NULL:
        for i in range(0, N, 8):
            store(out + i, load(values + i))
        return
    multiply(kept, &draw.to_keeps, values, False)
    if draw.shares[N] == 0:
        for i in range(N):
            out[i] = kept[draw.rows[i]]
        return
    for i in range(N):
        out[i] = (
            draw.shares[i] * kept[draw.rows[i]] + draw.shares[N + i] * kept[draw.rows[N + i]]
            - draw.barred[i] * values[i]
        )


cdef void play_bets(const Walk* walk, int index, Spot spot, float* out, float* scratch) noexcept nogil:
    """Add the values of betting decision `index` to `out`."""
    cdef const Node* node = walk.opponent.tree.nodes + index
    cdef int a, n = node.n_actions, seat = node.player
    cdef const Block* block = spot.own_block if seat == walk.seat else spot.opponent_block
    cdef float* chances = scratch
    cdef float* values = scratch + n * N
    cdef float* reach = scratch + 2 * n * N
    cdef Spot after = spot
    scratch = reach + N
    if seat != walk.seat or spot.own != NULL:
        probabilities(
            &walk.own if seat == walk.seat else &walk.opponent, block, block.offset + node.row * block.width, n,
            seat, index, block.draws[1 - seat], chances, scratch,
        )
    if seat != walk.seat:
        for a in range(n):
            after.opponent, after.mass = reach, weigh(reach, spot.opponent, chances + a * N)
            if after.mass > 0:
                follow(walk, node, a, after, out, scratch)
        return
    fill(values, 0, n * N)
    for a in range(n):
        after.own = reach if spot.own != NULL and weigh(reach, spot.own, chances + a * N) > 0 else NULL
        if after.own != NULL or spot.own == NULL or not walk.reached_only:
            follow(walk, node, a, after, values + a * N, scratch)
    add_choice(out, values, n, spot.own, chances)


cdef void follow(const Walk* walk, const Node* node, int action, Spot spot, float* out, float* scratch) noexcept nogil:
    cdef int i, child = node.child[action]
    cdef float won
    cdef float* kept_values
    if child >= 0:
        play_bets(walk, child, spot, out, scratch)
    elif child == FOLD:
        won = (spot.stake + node.bets[node.player]) * (-spot.mass if node.player == walk.seat else spot.mass)
        for i in range(0, N, 8):
            store(out + i, plus(load(out + i), splat(won)))
    else:
        spot.stake += max(node.bets[OOP], node.bets[IP])
        if spot.opponent_block.round == LAST_ROUND:
            add_showdown(out, spot.opponent, spot.mass, spot.stake, N)
        elif walk.line_values != NULL and spot.opponent_block == walk.root:
            kept_values = walk.line_values + (FIRST_LINE - child) * N
            play_draws(walk, FIRST_LINE - child, spot, kept_values, scratch)
            add(out, kept_values, N)
            scale(kept_values, kept_values, 1 / spot.mass, N)
        else:
            play_draws(walk, FIRST_LINE - child, spot, out, scratch)


cdef bint pools_with_next(
    const Walk* walk, const Line* line, const Line* own_line, int seat, int count, int first, int end
) noexcept nogil:
    """Whether neither table tells the opponent's `count` from the next one up, when we draw `first` to `end`.

    Values are linear in the opponent's range, so one walk then serves both. Only a tabulated policy shares blocks.
    """
    cdef const Block* blocks = walk.opponent.tree.blocks
    cdef const Block* low
    cdef const Block* high
    cdef int ours
    if own_line == NULL or not walk.reached_only or not own_line.menu[seat] <= count + 1 < line.menu[seat]:
        return False
    for ours in range(first, end):
        low = blocks + (child_of(line, count, ours) if seat == OOP else child_of(line, ours, count))
        high = blocks + (child_of(line, count + 1, ours) if seat == OOP else child_of(line, ours, count + 1))
        if low.offset != high.offset or low.first_line != high.first_line:
            return False
    return True


cdef inline void add_drawn(
    const Draw* draw, const float* opponent, const float* chances, Spot* after, float* pool, float* scratch
) noexcept nogil:
    """Add to `after`'s range, kept in `pool`, what the hands of `opponent` that take `draw` become."""
    cdef float mass = weigh(scratch, opponent, chances)
    if mass > 0:
        if after.mass == 0:
            fill(pool, 0, N)
        add(pool, after_draw(draw, scratch, scratch + N, scratch + 2 * N), N)
        after.opponent, after.mass = pool, after.mass + mass


cdef void play_draws(const Walk* walk, int line_index, Spot spot, float* out, float* scratch) noexcept nogil:
    """Add the values of the draw that follows a line to `out`."""
    cdef const Block* block = spot.opponent_block
    cdef const Line* line = walk.opponent.tree.lines + block.first_line + line_index
    cdef float* chances = scratch
    cdef const Draw* draws = walk.draws + block.round * N_COUNTS
    cdef float* drawn = scratch + N_COUNTS * N
    cdef Spot after = spot
    cdef int count
    scratch = drawn + N
    if walk.seat == OOP:
        choose_draw(walk, line_index, -1, spot, out, scratch)
        return
    probabilities(
        &walk.opponent, block, line.offset, line.menu[OOP], OOP, draw_decision(&walk.opponent.tree, block, OOP),
        block.draws[IP], chances, scratch,
    )
    cdef const Line* own_line = walk.own.tree.lines + spot.own_block.first_line + line_index if spot.own else NULL
    after.mass = 0
    for count in range(line.menu[OOP]):
        add_drawn(draws + count, spot.opponent, chances + count * N, &after, drawn, scratch)
        if after.mass > 0 and not pools_with_next(walk, line, own_line, OOP, count, 0, line.menu[IP]):
            choose_draw(walk, line_index, count, after, out, scratch)
            after.mass = 0


cdef void choose_draw(const Walk* walk, int line_index, int seen, Spot spot, float* out, float* scratch) noexcept nogil:
    """Our own draw. In position, `seen` is the opponent's count and `spot` holds their range after it."""
    cdef const Draw* draws = walk.draws + spot.opponent_block.round * N_COUNTS
    cdef const Line* line = walk.opponent.tree.lines + spot.opponent_block.first_line + line_index
    cdef const Line* own_line = NULL
    cdef float* chances = scratch
    cdef float* values = chances + N_COUNTS * N
    cdef float* later = values + N_COUNTS * N
    cdef float* reach = later + N
    cdef float* drawn = reach + N
    cdef Spot after = spot
    cdef int count, n = walk.max_draw + 1, n_own = 0
    scratch = drawn + N
    if spot.own != NULL:
        own_line = walk.own.tree.lines + spot.own_block.first_line + line_index
        n_own = own_line.menu[walk.seat]
        n = max(n, n_own)
        fill(chances, 0, n * N)
        probabilities(
            &walk.own, spot.own_block, draw_offset(spot.own_block, own_line, walk.seat, seen), n_own, walk.seat,
            draw_decision(&walk.own.tree, spot.own_block, walk.seat),
            spot.own_block.draws[IP] if walk.seat == OOP else min(seen, own_line.menu[OOP] - 1), chances, scratch,
        )
    for count in range(n):
        after.own = NULL
        if count < n_own and weigh(reach, spot.own, chances + count * N) > 0:
            after.own = after_draw(draws + count, reach, drawn, scratch)
        elif spot.own != NULL and walk.reached_only:
            fill(values + count * N, 0, N)
            continue
        # The opponent reads a count above their menu as its largest, so the values after it are already known.
        if after.own != NULL or count < line.menu[walk.seat]:
            fill(later, 0, N)
            if walk.seat == IP:
                next_round(walk, line, own_line, seen, count, after, later, scratch)
            else:
                answer_draw(walk, line, own_line, count, after, later, scratch)
        before_draw(draws + count, later, values + count * N, scratch)
    add_choice(out, values, n, spot.own, chances)


cdef void answer_draw(
    const Walk* walk, const Line* line, const Line* own_line, int own_count, Spot spot, float* out, float* scratch
) noexcept nogil:
    """The opponent's draw in position, after ours."""
    cdef const Block* block = spot.opponent_block
    cdef float* chances = scratch
    cdef const Draw* draws = walk.draws + block.round * N_COUNTS
    cdef float* drawn = scratch + N_COUNTS * N
    cdef Spot after = spot
    cdef int count
    scratch = drawn + N
    probabilities(
        &walk.opponent, block, draw_offset(block, line, IP, own_count), line.menu[IP], IP,
        draw_decision(&walk.opponent.tree, block, IP), min(own_count, line.menu[OOP] - 1), chances, scratch,
    )
    after.mass = 0
    for count in range(line.menu[IP]):
        add_drawn(draws + count, spot.opponent, chances + count * N, &after, drawn, scratch)
        if after.mass > 0 and not pools_with_next(walk, line, own_line, IP, count, own_count, own_count + 1):
            next_round(walk, line, own_line, own_count, count, after, out, scratch)
            after.mass = 0


cdef inline void next_round(
    const Walk* walk, const Line* line, const Line* own_line, int first, int second, Spot spot,
    float* out, float* scratch,
) noexcept nogil:
    spot.opponent_block = walk.opponent.tree.blocks + child_of(line, first, second)
    if spot.opponent_block.round >= walk.best_from:
        spot.own = NULL
    if spot.own != NULL:
        spot.own_block = walk.own.tree.blocks + child_of(own_line, first, second)
    play_bets(walk, spot.opponent_block.entry, spot, out, scratch)


cdef Player view_player(place) except *:
    cdef Player player
    player.tree = view_tree(place.table.layout, place.table.tree)
    player.table = <uint8_t*> address(place.table.cells, "uint8")
    return player


def block_values(view, own_place, opponent_place, float stake, own, opponent, draws, out, line_values, scratch):
    """Add to `out` the values of a subgame's block from its first decision, for the seat and options of `view`.

    `own` (or None), `opponent` and `out` are float32 (1096). `line_values` is None or zeroed (lines, 1096).
    """
    cdef Walk walk
    cdef Spot spot
    cdef float* values = <float*> address(out, "float32")
    cdef float* rest = <float*> address(scratch, "float32")
    cdef uint64_t mode
    walk.seat, walk.max_draw = view.seat, view.max_draw
    walk.best_from, walk.reached_only = view.best_from, view.reached_only
    walk.draws = <Draw*> address(draws, None)
    walk.line_values = NULL if line_values is None else <float*> address(line_values, "float32")
    walk.opponent = view_player(opponent_place)
    walk.root = spot.opponent_block = walk.opponent.tree.blocks + <int> opponent_place.block
    spot.opponent, spot.stake, spot.own, spot.own_block = <float*> address(opponent, "float32"), stake, NULL, NULL
    if own is not None:
        walk.own = view_player(own_place)
        spot.own, spot.own_block = <float*> address(own, "float32"), walk.own.tree.blocks + <int> own_place.block
    with nogil:
        mode = flush_denormals()
        spot.mass = total(spot.opponent, N)
        if spot.mass > 0:
            play_bets(&walk, walk.root.entry, spot, values, rest)
        restore_float_mode(mode)
