"""Turning the average strategy into a table of bytes without ruining it.

Plain rounding shifts how often a whole range bets or folds, and an exploiter feeds on that. So each bucket's rounding
error, weighted by its reach, is carried into the next. Quiet decisions get coarser steps, and a bucket repeats its
neighbour while the carried error stays small, which is what makes a file small. Decisions that the player never
reaches are left as zeros.
"""
from libc.math cimport INFINITY, fabs, sqrt
from libc.stdint cimport int64_t, uint8_t, uint64_t

from badugi_abstractions.tree cimport (
    CERTAIN, FIRST_LINE, FOLD, IP, LAST_ROUND, N_COUNTS, OOP, Block, Decision, Line, Node, TreeView, address, bet_at,
    child_of, draw_at, view_tree,
)
from badugi_solver.simd.vectors cimport flush_denormals, restore_float_mode, scale, total
from badugi_solver.training.transitions cimport Transition, carry_range

cdef struct Job:
    TreeView tree
    const Transition** transitions  # by block and seat
    const float* regrets
    const float* averages
    uint8_t* table
    float* links  # trunk only: (subgames, 2, width)
    float cut
    float tolerance

cdef struct Reach:
    # One player's own range, or NULL when it is empty.
    const float* weights
    float mass


cdef inline void average_strategy(const Job* job, int64_t cell, int n, int width, double* out) noexcept nogil:
    """One bucket's probabilities, with those below the cut removed. A bucket never averaged plays its regrets."""
    cdef int a
    cdef double weight_sum = 0, kept = 0
    for a in range(n):
        out[a] = job.averages[cell + a * width]
        weight_sum += out[a]
    if weight_sum < 1e-30:
        weight_sum = 0
        for a in range(n):
            out[a] = 0 if job.regrets[cell + a * width] == -INFINITY else max(job.regrets[cell + a * width], 1e-35)
            weight_sum += out[a]
    for a in range(n):
        if out[a] < job.cut * weight_sum:
            out[a] = 0
        kept += out[a]
    for a in range(n):
        out[a] /= kept


cdef inline void share_steps(const double* wanted, const double* exact, int n, int steps, int* out) noexcept nogil:
    """Share `steps` among the actions that `exact` takes, as close to `wanted` as can be."""
    cdef int a, pick, given = 0
    cdef double gap, widest
    for a in range(n):
        out[a] = <int> (min(max(wanted[a], 0), 1) * steps + 0.5) if exact[a] > 0 else 0
        given += out[a]
    while given != steps:
        pick, widest = 0, -INFINITY
        for a in range(n):
            gap = wanted[a] * steps - out[a] if given < steps else out[a] - wanted[a] * steps
            if gap > widest and (exact[a] > 0 if given < steps else out[a] > 0):
                pick, widest = a, gap
        out[pick] += 1 if given < steps else -1
        given += 1 if given < steps else -1
    for a in range(n):
        out[a] *= CERTAIN // steps


cdef void fill_from_other_levels(uint8_t* table, int n, int width, int stride, const float* reach) noexcept nogil:
    """A bucket without reach plays as it does at another level, since real cards may still get there.

    Failing that it keeps its neighbour's play, which at the start of a level must not be that of the worst hands.
    """
    cdef int a, bucket, column, run, source
    cdef bint started = False
    for bucket in range(stride):
        source = -1
        for column from bucket <= column < width by stride:
            if reach[column] > 0 and (source < 0 or reach[column] > reach[source]):
                source = column
        if source < 0:
            continue
        for run from 0 <= run < width by stride:
            for column in range(run + (bucket if started else 0), run + bucket + 1):
                for a in range(n if reach[column] <= 0 else 0):
                    table[a * width + column] = table[a * width + source]
        started = True


cdef void round_decision(
    const Job* job, Decision decision, Reach own, float opponent_mass, Reach* out, float* rows
) noexcept nogil:
    """Write one decision, and split `own` by the rounded probabilities into `out` (n), using `rows` (n, width)."""
    cdef int a, bucket, first = 0, n = decision.n_actions, width = decision.block.width
    cdef int64_t offset = decision.offset
    cdef int[N_COUNTS] chosen
    cdef double[N_COUNTS] exact, wanted, carried
    cdef double reach
    cdef bint repeats
    cdef uint8_t* table = job.table + offset
    for a in range(n):
        out[a].weights, out[a].mass, carried[a] = NULL, 0, 0
    if own.weights == NULL:
        return
    # The error allowed in the range's frequencies. An exploiter also goes where the opponent's strategy seldom does.
    cdef double slack = job.tolerance / sqrt(own.mass * (sqrt(opponent_mass) + 0.01))
    cdef int steps = (
        CERTAIN if slack < 0.0005 else 51 if slack < 0.002 else 15 if slack < 0.01 else 5 if slack < 0.03 else 3
    )
    slack = min(slack, 0.05) * own.mass
    while own.weights[first] <= 0:
        first += 1
    for bucket in range(first, width):
        reach = own.weights[bucket]
        if reach > 0:
            average_strategy(job, offset + bucket, n, width, exact)
            repeats = bucket > first
            for a in range(n if repeats else 0):
                if (chosen[a] and exact[a] == 0) or fabs(carried[a] + reach * (exact[a] - chosen[a] / 255.0)) > slack:
                    repeats = False
            if not repeats:
                for a in range(n):
                    wanted[a] = exact[a] + carried[a] / reach
                share_steps(wanted, exact, n, steps, chosen)
            for a in range(n):
                carried[a] += reach * (exact[a] - chosen[a] / 255.0)
        for a in range(n):
            table[a * width + bucket] = chosen[a]
    for a in range(n):
        for bucket in range(first):
            table[a * width + bucket] = table[a * width + first]
    if decision.block.n_levels > 1:
        fill_from_other_levels(table, n, width, decision.block.stride, own.weights)
    for a in range(n):
        for bucket in range(width):
            rows[a * width + bucket] = own.weights[bucket] * (table[a * width + bucket] * <float> (1.0 / 255))
        out[a].mass = total(rows + a * width, width)
        out[a].weights = rows + a * width if out[a].mass > 0 else NULL


cdef void bet(const Job* job, const Block* block, int index, const Reach* reach, float* scratch) noexcept nogil:
    cdef Reach[3] by_action
    cdef Reach[2] after
    cdef const Node* node
    cdef int a, seat
    if index == FOLD or (reach[OOP].weights == NULL and reach[IP].weights == NULL):
        return
    if index <= FIRST_LINE:
        if block.round < LAST_ROUND:
            draw(job, block, job.tree.lines + block.first_line + FIRST_LINE - index, reach, scratch)
        return
    node = job.tree.nodes + index
    seat = node.player
    round_decision(job, bet_at(&job.tree, block, index), reach[seat], reach[1 - seat].mass, by_action, scratch)
    for a in range(node.n_actions):
        after[seat], after[1 - seat] = by_action[a], reach[1 - seat]
        bet(job, block, node.child[a], after, scratch + node.n_actions * block.width)


cdef void draw(const Job* job, const Block* block, const Line* line, const Reach* reach, float* scratch) noexcept nogil:
    cdef Reach[N_COUNTS] firsts, seconds
    cdef Reach[2] after
    cdef int first, second, seat, child, rows = N_COUNTS * block.width
    round_decision(job, draw_at(&job.tree, block, line, OOP, 0), reach[OOP], reach[IP].mass, firsts, scratch)
    for first in range(line.menu[OOP]):
        round_decision(
            job, draw_at(&job.tree, block, line, IP, first), reach[IP], firsts[first].mass, seconds, scratch + rows,
        )
        for second in range(line.menu[IP]):
            after[OOP], after[IP] = firsts[first], seconds[second]
            child = child_of(line, first, second)
            if not job.tree.is_trunk:
                enter(job, child, after, scratch + 2 * rows)
                continue
            for seat in range(2):
                if after[seat].weights != NULL:
                    scale(job.links + (2 * child + seat) * block.width, after[seat].weights, 1, block.width)


cdef void enter(const Job* job, int index, const Reach* reach, float* scratch) noexcept nogil:
    cdef const Block* block = job.tree.blocks + index
    cdef Reach[2] drawn
    cdef int seat
    for seat in range(2):
        drawn[seat].weights, drawn[seat].mass = NULL, 0
        if reach[seat].weights != NULL:
            carry_range(scratch, job.transitions[2 * index + seat], reach[seat].weights, scratch + block.width)
            drawn[seat].mass = total(scratch, block.width)
            drawn[seat].weights = scratch if drawn[seat].mass > 0 else NULL
            scratch += block.width
    bet(job, block, block.entry, drawn, scratch)


def round_average(owner, const float[:, ::1] ranges, table, links, float cut, float tolerance, float[::1] scratch):
    """Fill the zeroed uint8 `table` from a `Regrets`, given both players' `ranges` (2, width).

    A subgame takes the ranges before its draw. The trunk writes those to the zeroed `links` (subgames, 2, width).
    """
    cdef Job job
    cdef Reach[2] reach
    cdef uint64_t mode
    cdef int seat
    job.tree, job.transitions = view_tree(owner.tree), <const Transition**> address(owner.entries, sizeof(void*))
    job.regrets, job.averages = <float*> address(owner.regrets, 4), <float*> address(owner.averages, 4)
    job.table, job.links = <uint8_t*> address(table, 1), <float*> address(links, 4)
    job.cut, job.tolerance = cut, tolerance
    with nogil:
        mode = flush_denormals()
        for seat in range(2):
            reach[seat].mass = total(&ranges[seat, 0], ranges.shape[1])
            reach[seat].weights = &ranges[seat, 0] if reach[seat].mass > 0 else NULL
        if job.tree.is_trunk:
            bet(&job, job.tree.blocks, job.tree.blocks.entry, reach, &scratch[0])
        else:
            enter(&job, 0, reach, &scratch[0])
        restore_float_mode(mode)
