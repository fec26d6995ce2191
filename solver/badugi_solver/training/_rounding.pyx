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
from badugi_solver.training._tilting cimport Entry
from badugi_solver.training.spreading cimport Tilted, record_taking, settle_tilts, spread_bucket
from badugi_solver.training.transitions cimport Transition, carry_range

cdef struct Job:
    TreeView tree
    TreeView trained
    Tilted tilted  # all NULL for a tree without tilts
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


cdef void spread_decision(
    const Job* job, Decision decision, Decision trained, const float* reach, float* out
) noexcept nogil:
    """Write the probabilities (actions, width) of a decision that was trained with one level."""
    cdef const Entry* entry = job.tilted.entries[2 * (decision.block - job.tree.blocks) + decision.seat]
    cdef double[N_COUNTS] exact
    cdef int bucket
    if decision.tilt >= 0:
        settle_tilts(&job.tilted, entry, trained, job.averages + trained.offset)
    for bucket in range(decision.block.stride):
        average_strategy(job, trained.offset + bucket, decision.n_actions, decision.block.stride, exact)
        spread_bucket(out + bucket, &job.tilted, entry, decision, bucket, exact, reach + bucket)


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
    const Job* job, Decision decision, Decision trained, Reach own, float opponent_mass, Reach* out, float* rows
) noexcept nogil:
    """Write one decision, and split `own` by the rounded probabilities into `out` (n), using `rows` (n, width)."""
    cdef int a, bucket, first = 0, n = decision.n_actions, width = decision.block.width
    cdef bint spreads = width > trained.block.width
    cdef int[N_COUNTS] chosen
    cdef double[N_COUNTS] exact, wanted, carried
    cdef double reach
    cdef bint repeats
    cdef uint8_t* table = job.table + decision.offset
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
    if spreads:
        spread_decision(job, decision, trained, own.weights, rows)
    for bucket in range(first, width):
        reach = own.weights[bucket]
        if reach > 0:
            for a in range(n if spreads else 0):
                exact[a] = rows[a * width + bucket]
            if not spreads:
                average_strategy(job, trained.offset + bucket, n, width, exact)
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
    if decision.tilt >= 0:
        record_taking(&job.tilted, decision, rows)


cdef inline const Block* as_trained(const Job* job, const Block* block) noexcept nogil:
    return job.trained.blocks + (block - job.tree.blocks)


cdef inline void round_draw(
    const Job* job, const Block* block, const Line* line, int seat, int first, Reach own, float opponent_mass,
    Reach* out, float* rows,
) noexcept nogil:
    cdef const Line* trained_line = job.trained.lines + (line - job.tree.lines)
    cdef Decision trained = draw_at(&job.trained, as_trained(job, block), trained_line, seat, first)
    round_decision(job, draw_at(&job.tree, block, line, seat, first), trained, own, opponent_mass, out, rows)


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
    round_decision(
        job, bet_at(&job.tree, block, index), bet_at(&job.trained, as_trained(job, block), index), reach[seat],
        reach[1 - seat].mass, by_action, scratch,
    )
    for a in range(node.n_actions):
        after[seat], after[1 - seat] = by_action[a], reach[1 - seat]
        bet(job, block, node.child[a], after, scratch + node.n_actions * block.width)


cdef void draw(const Job* job, const Block* block, const Line* line, const Reach* reach, float* scratch) noexcept nogil:
    cdef Reach[N_COUNTS] firsts, seconds
    cdef Reach[2] after
    cdef int first, second, seat, child, rows = N_COUNTS * block.width
    round_draw(job, block, line, OOP, 0, reach[OOP], reach[IP].mass, firsts, scratch)
    for first in range(line.menu[OOP]):
        round_draw(job, block, line, IP, first, reach[IP], firsts[first].mass, seconds, scratch + rows)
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
        if job.tilted.masses != NULL:
            job.tilted.masses[2 * index + seat] = drawn[seat].mass
    bet(job, block, block.entry, drawn, scratch)


def round_average(
    owner, const float[:, ::1] ranges, table, links, float cut, float tolerance, float[::1] scratch, tilted=None
):
    """Fill the zeroed uint8 `table` from a `Regrets`, given both players' `ranges` (2, width).

    A subgame takes the ranges before its draw. The trunk writes those to the zeroed `links` (subgames, 2, width).
    `tilted` is the `TiltedRounding` of a tree with tilts.
    """
    cdef Job job
    cdef Reach[2] reach
    cdef uint64_t mode
    cdef int seat
    stored = tilted or owner
    job.tree, job.transitions = view_tree(stored.tree), <const Transition**> address(stored.entries, sizeof(void*))
    job.trained, job.tilted = view_tree(owner.tree), Tilted(NULL, NULL, NULL, NULL, NULL, NULL, NULL)
    if tilted:
        job.tilted = Tilted(
            <const Entry**> address(owner.tilted_entries, sizeof(void*)), <float*> address(owner.shifts, 4),
            <float*> address(tilted.level_means, 4), <float*> address(tilted.level_shares, 4),
            <float*> address(tilted.settled, 4), <float*> address(tilted.taking, 4), <float*> address(tilted.masses, 4),
        )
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
