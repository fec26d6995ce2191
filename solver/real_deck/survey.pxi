# Part of _aivat.pyx: what all the deals in one betting round share, and what a pair of hands is worth there.
# It builds on the functions of _values.pyx.

cdef enum:
    MAX_NODES = 26  # in a round at the highest cap
    MAX_LINES = 25
    NO_LINE = 255
    N_CLASSES = 432  # as in margins.py
    INFORMED_DRAWS = 3  # how many of the hero's last draws are played out with the seen cards
    # Streams of random numbers, by round
    CARDS = 0
    COUNTS = 4
    BETS = 8

cdef struct Rows:
    # One decision: a table's cells, or else one action for each value.
    const uint8_t* cells
    const uint8_t* pure
    const int32_t* buckets
    int width
    int n

cdef struct Deal:
    Hand hands[2]
    uint64_t dealt  # a bit for each card out of the deck
    uint64_t seen  # by the hero
    int32_t number
    int32_t slot  # in the results
    float chance  # of the pair of counts at hand
    float informed_chance
    uint32_t possible  # a bit for each pair of counts
    uint8_t chosen  # the pair that is played on
    uint8_t line
    uint8_t informed_counts[N_COUNTS]  # by the opponent's count, where the hero sees it

cdef struct Round:
    float reach[MAX_NODES][3][N]  # the range of the player who takes an action
    float control[MAX_LINES][N]  # the control variate's part that depends on the hero's value alone
    float opponent_control[MAX_LINES][N]  # and on the opponent's alone
    float drawn[N_COUNTS][N_COUNTS][N]  # on the line at hand, the opponent's range by (count seen, own count)
    float drawn_mass[N_COUNTS][N_COUNTS]
    float mass[MAX_NODES][3]
    uint8_t best_bets[MAX_NODES][N]
    uint8_t best_counts[MAX_LINES][N_COUNTS][N]
    uint8_t close_counts[MAX_LINES][N_COUNTS][N]  # a bit for each count that seen cards might make the best
    Rows rows[MAX_NODES]
    Spot lines[MAX_LINES]
    Spot start
    const Node* nodes
    int entry
    int index
    int opponent_cards  # how many they have been given

cdef struct Match:
    Walk walk
    Walk opponent_walk  # the same from the other seat, if the hero follows a table
    Round* rounds
    bint responds  # the hero plays the model's best response
    bint informed  # also work out what the seen cards add to it
    uint64_t seed
    const int32_t* classes
    const float* margins  # (3, N_CLASSES, N_CLASSES): by draw, the opponent's class and the hero's
    float later_bets[LAST_ROUND]
    double* results  # (deals, 2): the result, and what the seen cards add
    float* scratch

# Counts within this share of the stake of the best are valued again with the seen cards.
cdef float CLOSE = 0.15
# A range with less than this cannot be scaled up in single precision, and counts as empty.
cdef float LEAST_MASS = 1e-25


cdef Rows rows_at(
    const Player* player, const Block* block, int64_t offset, int n, int seat, int decision, int opponent_count
) noexcept nogil:
    cdef Rows rows = Rows(
        NULL, usual_row(&player.tree, decision, opponent_count), player.tree.maps + block.map[seat] * N, block.width, n
    )
    cdef int a
    for a in range(n):
        if player.table[offset + a * block.width]:
            rows.cells = player.table + offset
    return rows


cdef Rows draw_rows(const Match* match, const Round* round, int index, int seat, int oop_count) noexcept nogil:
    """A draw decision on a line. Out of position, `oop_count` is ignored."""
    cdef bint is_hero = seat == match.walk.seat
    if is_hero and match.responds:
        return Rows(NULL, &round.best_counts[index][oop_count if seat == IP else 0][0], NULL, 0, N_COUNTS)
    cdef const Player* player = &match.walk.own if is_hero else &match.walk.opponent
    cdef const Block* block = round.start.own_block if is_hero else round.start.opponent_block
    cdef const Line* line = player.tree.lines + block.first_line + index
    cdef int opponent_count = block.draws[IP] if seat == OOP else min(oop_count, line.menu[OOP] - 1)
    return rows_at(
        player, block, draw_offset(block, line, seat, oop_count), line.menu[seat], seat,
        draw_decision(&player.tree, block, seat), opponent_count,
    )


cdef inline float chance_of(const Rows* rows, int action, int value) noexcept nogil:
    if rows.cells == NULL:
        return min(rows.pure[value], rows.n - 1) == action
    return rows.cells[action * rows.width + rows.buckets[value]] * (<float> 1 / CERTAIN) if action < rows.n else 0


cdef int pick(const Rows* rows, int value, Rng* rng) noexcept nogil:
    cdef int a, ticket = random_below(rng, CERTAIN)
    if rows.cells == NULL:
        return min(rows.pure[value], rows.n - 1)
    for a in range(rows.n - 1):
        ticket -= rows.cells[a * rows.width + rows.buckets[value]]
        if ticket < 0:
            return a
    return rows.n - 1


cdef float taking(float* out, const float* reach, const Rows* rows, int action) noexcept nogil:
    """Write the part of `reach` that takes `action`, and return its mass."""
    cdef int i
    for i in range(N):
        out[i] = reach[i] * chance_of(rows, action, i)
    return total(out, N)


cdef float dot(const float* x, const float* y) noexcept nogil:
    cdef int i
    cdef lanes even = splat(0), odd = times(load(x), load(y))
    for i in range(8, N, 16):
        even = plus(even, times(load(x + i), load(y + i)))
        odd = plus(odd, times(load(x + i + 8), load(y + i + 8)))
    return lane_sum(plus(even, odd))


cdef void add_best(float* out, const float* values, int n, uint8_t* choices) noexcept nogil:
    """Add each hand's best of `values` (n, N), and note which it is."""
    cdef int a, i, best
    for i in range(N):
        best = 0
        for a in range(1, n):
            best = a if values[a * N + i] > values[best * N + i] else best
        choices[i] = best
        out[i] += values[best * N + i]


cdef inline float fold_result(const Match* match, const Round* round, const Node* node) noexcept nogil:
    return (round.start.stake + node.bets[node.player]) * (-1 if node.player == match.walk.seat else 1)


cdef inline const Line* opponent_line(const Match* match, const Round* round, int index) noexcept nogil:
    return match.walk.opponent.tree.lines + round.start.opponent_block.first_line + index


cdef void survey(const Match* match, Round* round, int index, Spot spot, float* out, float* scratch) noexcept nogil:
    """Fill in `round` from betting decision `index` on, and add the hero's values to `out`."""
    cdef const Node* node = round.nodes + index
    cdef int a, i, child, n = node.n_actions, seat = node.player, at = index - round.entry
    cdef bint is_hero = seat == match.walk.seat
    cdef const Block* block = spot.own_block if is_hero and not match.responds else spot.opponent_block
    cdef Rows* rows = round.rows + at
    cdef float* values = out
    cdef Spot after
    rows[0] = rows_at(
        &match.walk.own if is_hero and not match.responds else &match.walk.opponent, block,
        block.offset + node.row * block.width, n, seat, index, block.draws[1 - seat],
    )
    for a in range(n):
        after, child = spot, node.child[a]
        if not is_hero:
            after.opponent = round.reach[at][a]
            after.mass = round.mass[at][a] = taking(round.reach[at][a], spot.opponent, rows, a)
        else:
            values = scratch + a * N
            fill(values, 0, N)
            if spot.own != NULL:
                after.own = round.reach[at][a] if taking(round.reach[at][a], spot.own, rows, a) > 0 else NULL
        if child >= 0:
            survey(match, round, child, after, values, scratch + n * N)
        elif child == FOLD:
            for i in range(N):
                values[i] += fold_result(match, round, node) * after.mass
        else:
            after.stake += max(node.bets[OOP], node.bets[IP])
            survey_line(match, round, FIRST_LINE - child, after, values, scratch + n * N)
    if is_hero and match.responds:
        # Where the model gives the opponent no hand at all, the usual advice stands in.
        rows.cells = NULL
        if spot.mass > 0:
            add_best(out, scratch, n, round.best_bets[at])
            rows.pure = round.best_bets[at]
    elif is_hero:
        for a in range(n):
            for i in range(N):
                out[i] += chance_of(rows, a, i) * scratch[a * N + i]


cdef void survey_line(
    const Match* match, Round* round, int index, Spot spot, float* out, float* scratch
) noexcept nogil:
    cdef float* control = round.control[index]
    cdef float* opponent_control = round.opponent_control[index]
    cdef Spot turned
    cdef float mean
    cdef int i
    round.lines[index] = spot
    if round.index == LAST_ROUND:
        add_showdown(out, spot.opponent, spot.mass, spot.stake, N)
        return
    fill(control, 0, N)
    fill(opponent_control, 0, N)
    if match.responds:
        best_draws(match, round, index, control, scratch)
    elif spot.own != NULL and spot.mass > 0:
        play_draws(&match.walk, index, spot, control, scratch)
    if spot.mass < LEAST_MASS:
        fill(control, 0, N)
        return
    add(out, control, N)
    less_mean_margin(match, round.index, spot, control)
    if spot.own == NULL or total(spot.own, N) < LEAST_MASS:
        return
    turned = Spot(spot.opponent_block, spot.own_block, spot.opponent, spot.own, total(spot.own, N), spot.stake)
    play_draws(&match.opponent_walk, index, turned, opponent_control, scratch)
    less_mean_margin(match, round.index, turned, opponent_control)
    mean = dot(control, spot.own) / turned.mass
    for i in range(N):
        opponent_control[i] = -opponent_control[i] - mean


cdef void less_mean_margin(const Match* match, int draw_index, Spot spot, float* control) noexcept nogil:
    """Scale a player's values to a unit of the other's range, and take away their mean of `control_at`'s last term."""
    cdef float shares[N_CLASSES]
    cdef float mean[N_CLASSES]
    cdef const float* margins = match.margins + draw_index * N_CLASSES * N_CLASSES
    cdef float weight = (spot.stake + match.later_bets[draw_index]) / spot.mass
    cdef int i, k
    fill(shares, 0, N_CLASSES)
    fill(mean, 0, N_CLASSES)
    for i in range(N_VALUES):
        shares[match.classes[i]] += spot.opponent[i]
    for k in range(N_CLASSES):
        if shares[k] > 0:
            for i in range(N_CLASSES):
                mean[i] += shares[k] * margins[k * N_CLASSES + i]
    for i in range(N_VALUES):
        control[i] = control[i] / spot.mass - weight * mean[match.classes[i]]


cdef void opponent_draws(const Match* match, Round* round, int index, float* scratch) noexcept nogil:
    """Fill in `round.drawn` for a line."""
    cdef const Line* line = opponent_line(match, round, index)
    cdef int seen, count, seat = 1 - match.walk.seat
    cdef float* drawn
    cdef Rows rows
    for seen in range(line.menu[OOP] if seat == IP else 1):
        rows = draw_rows(match, round, index, seat, seen)
        for count in range(N_COUNTS):
            drawn = round.drawn[seen][count]
            round.drawn_mass[seen][count] = 0
            if count < rows.n:
                round.drawn_mass[seen][count] = taking(
                    scratch if count else drawn, round.lines[index].opponent, &rows, count
                )
            if round.drawn_mass[seen][count] == 0:
                fill(drawn, 0, N)
            elif count:
                after_draw(match.walk.draws + round.index * N_COUNTS + count, scratch, drawn, scratch + N)


cdef float add_next_round(
    const Match* match, const Round* round, int index, int own_count, int count, const float* weights, float* out,
    float* held, float* scratch,
) noexcept nogil:
    """Add the best response's values after both draws, and return the mass of the opponent's range there.

    `own_count` is on the opponent's menu. If there are `weights`, they apply to that range, which is added to `held`.
    """
    cdef const Line* line = opponent_line(match, round, index)
    cdef bint first = match.walk.seat == OOP
    cdef Spot spot = round.lines[index]
    spot.opponent = round.drawn[own_count if first else 0][count]
    spot.mass = round.drawn_mass[own_count if first else 0][count]
    if weights != NULL:
        spot.mass = weigh(scratch, spot.opponent, weights)
        spot.opponent = scratch
        add(held, scratch, N)
    if spot.mass > 0:
        next_round(
            &match.walk, line, NULL, own_count if first else count, count if first else own_count, spot, out,
            scratch + N,
        )
    return spot.mass


cdef void best_draws(const Match* match, Round* round, int index, float* out, float* scratch) noexcept nogil:
    """Note the best response's counts on a line, and add its values to `out`."""
    cdef const Line* line = opponent_line(match, round, index)
    cdef int i, seen, own_count, count, seat = match.walk.seat
    cdef const uint8_t* usual
    cdef uint8_t* best
    cdef float* values = scratch
    cdef float* later = scratch + N_COUNTS * N
    cdef float mass, margin
    scratch = later + N
    opponent_draws(match, round, index, scratch)
    for seen in range(line.menu[OOP] if seat == IP else 1):
        best = round.best_counts[index][seen]
        mass = round.drawn_mass[0][seen] if seat == IP else round.lines[index].mass
        if mass == 0:
            usual = usual_row(
                &match.walk.opponent.tree, draw_decision(&match.walk.opponent.tree, round.start.opponent_block, seat),
                seen if seat == IP else round.start.opponent_block.draws[IP],
            )
            for i in range(N):
                best[i], round.close_counts[index][seen][i] = usual[i], 0
            continue
        for own_count in range(N_COUNTS):
            if own_count < line.menu[seat]:
                fill(later, 0, N)
                for count in range(line.menu[1 - seat]):
                    if seat == OOP or count == seen:
                        add_next_round(match, round, index, own_count, count, NULL, later, NULL, scratch)
            before_draw(match.walk.draws + round.index * N_COUNTS + own_count, later, values + own_count * N, scratch)
        add_best(out, values, N_COUNTS, best)
        if match.informed and round.index == LAST_ROUND - 1:
            margin = CLOSE * round.lines[index].stake * mass
            for i in range(N):
                round.close_counts[index][seen][i] = 0
                for own_count in range(N_COUNTS):
                    round.close_counts[index][seen][i] |= (
                        (values[own_count * N + i] > values[best[i] * N + i] - margin) << own_count
                    )


cdef inline float control_at(const Match* match, const Round* round, int line, int own, int opponent) noexcept nogil:
    """The control variate at the end of a line, for the hero's value and the opponent's."""
    cdef int cell = (round.index * N_CLASSES + match.classes[opponent]) * N_CLASSES + match.classes[own]
    cdef float swing = (round.lines[line].stake + match.later_bets[round.index]) * match.margins[cell]
    return round.control[line][own] + round.opponent_control[line][opponent] + swing


cdef float pair_value(
    const Match* match, const Round* round, int index, int own, int opponent, const uint8_t* plan
) noexcept nogil:
    """The mean over the round's betting of the result or the control variate. A `plan` overrides the hero's actions."""
    cdef const Node* node = round.nodes + index
    cdef bint is_hero = node.player == match.walk.seat
    cdef int a, child, at = index - round.entry
    cdef float chance, mean = 0
    for a in range(node.n_actions):
        chance = plan[at] == a if is_hero and plan != NULL else chance_of(
            round.rows + at, a, own if is_hero else opponent
        )
        if chance == 0:
            continue
        child = node.child[a]
        if child >= 0:
            mean += chance * pair_value(match, round, child, own, opponent, plan)
        elif child == FOLD:
            mean += chance * fold_result(match, round, node)
        elif round.index == LAST_ROUND:
            mean += chance * round.lines[FIRST_LINE - child].stake * ((own < opponent) - (own > opponent))
        else:
            mean += chance * control_at(match, round, FIRST_LINE - child, own, opponent)
    return mean
