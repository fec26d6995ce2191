"""What all the deals in one betting round share: both ranges, and the control variate on each line."""
from badugi_abstractions.tree cimport FIRST_LINE, FOLD, LAST_ROUND, Node, bet_at
from badugi_solver.evaluation._evs cimport play_draws
from badugi_solver.payoffs cimport add_margins, fold_result, stake_after
from badugi_solver.real_deck._responding cimport add_best, best_draws
from badugi_solver.real_deck.cards cimport N_VALUES
from badugi_solver.real_deck.rounds cimport N, N_CLASSES, is_empty, taking
from badugi_solver.simd.vectors cimport add, fill, total, weigh
from badugi_solver.strategy.policy cimport Rows, TableView, mean_chance_of, rows_at


cdef void survey(const Match* match, Round* round, int index, Ranges ranges, float* out, float* scratch) noexcept nogil:
    """Fill in `round` from betting decision `index` on, and add the hero's EVs to `out`."""
    cdef const Node* node = round.nodes + index
    cdef int a, i, child, n = node.n_actions, seat = node.player, at = index - round.entry
    cdef bint is_hero = seat == match.walk.seat
    cdef bint follows_own = is_hero and not match.responds
    cdef const TableView* table = &match.walk.own if follows_own else &match.walk.opponent
    cdef Rows* rows = round.rows + at
    cdef float* evs = out
    cdef Ranges after
    rows[0] = rows_at(table, bet_at(&table.tree, ranges.own_block if follows_own else ranges.opponent_block, index))
    for a in range(n):
        after, child = ranges, node.child[a]
        if not is_hero:
            after.opponent = round.reach[at][a]
            after.mass = round.mass[at][a] = taking(round.reach[at][a], ranges.opponent, rows, a)
        else:
            evs = scratch + a * N
            fill(evs, 0, N)
            if ranges.own != NULL:
                after.own = round.reach[at][a] if taking(round.reach[at][a], ranges.own, rows, a) > 0 else NULL
        if child >= 0:
            survey(match, round, child, after, evs, scratch + n * N)
        elif child == FOLD:
            for i in range(N):
                evs[i] += fold_result(node, round.start.stake, match.walk.seat) * after.mass
        else:
            after.stake = stake_after(node, after.stake)
            survey_line(match, round, FIRST_LINE - child, after, evs, scratch + n * N)
    if is_hero and match.responds:
        # Where the model gives the opponent no hand at all, the usual advice stands in.
        rows.cells = NULL
        if ranges.mass > 0:
            add_best(out, scratch, n, round.best_bets[at])
            rows.pure = round.best_bets[at]
    elif is_hero:
        for a in range(n):
            for i in range(N):
                out[i] += mean_chance_of(rows, a, i) * scratch[a * N + i]


cdef void survey_line(
    const Match* match, Round* round, int index, Ranges ranges, float* out, float* scratch
) noexcept nogil:
    cdef float* control = round.control[index]
    cdef float* opponent_control = round.opponent_control[index]
    cdef Ranges turned
    cdef float mean
    cdef int i
    round.lines[index] = ranges
    if round.index == LAST_ROUND:
        add_margins(out, ranges.opponent, ranges.mass, ranges.stake, N)
        return
    fill(control, 0, N)
    fill(opponent_control, 0, N)
    if match.responds:
        best_draws(match, round, index, control, scratch)
    elif ranges.own != NULL and ranges.mass > 0:
        play_draws(&match.walk, index, ranges, control, scratch)
    if is_empty(ranges.mass):
        fill(control, 0, N)
        return
    add(out, control, N)
    less_mean_margin(match, round.index, ranges, control)
    if ranges.own == NULL or is_empty(total(ranges.own, N)):
        return
    turned = Ranges(
        ranges.opponent_block, ranges.own_block, ranges.opponent, ranges.own, total(ranges.own, N), ranges.stake,
        ranges.opponent_seen, ranges.own_seen,
    )
    play_draws(&match.opponent_walk, index, turned, opponent_control, scratch)
    less_mean_margin(match, round.index, turned, opponent_control)
    mean = weigh(NULL, control, ranges.own, N) / turned.mass
    for i in range(N):
        opponent_control[i] = -opponent_control[i] - mean


cdef void less_mean_margin(const Match* match, int draw_index, Ranges ranges, float* control) noexcept nogil:
    """Scale a player's EVs to a unit of the other's range, and take away their mean of `control_at`'s last term."""
    cdef float shares[N_CLASSES]
    cdef float mean[N_CLASSES]
    cdef const float* margins = match.margins + draw_index * N_CLASSES * N_CLASSES
    cdef float weight = (ranges.stake + match.later_bets[draw_index]) / ranges.mass
    cdef int i, k
    fill(shares, 0, N_CLASSES)
    fill(mean, 0, N_CLASSES)
    for i in range(N_VALUES):
        shares[match.classes[i]] += ranges.opponent[i]
    for k in range(N_CLASSES):
        if shares[k] > 0:
            for i in range(N_CLASSES):
                mean[i] += shares[k] * margins[k * N_CLASSES + i]
    for i in range(N_VALUES):
        control[i] = control[i] / ranges.mass - weight * mean[match.classes[i]]
