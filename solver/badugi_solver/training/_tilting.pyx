"""The pass of _cfr.pyx through the blocks that have a tilt. docs/method.md derives it.

A range is each bucket's mass and its mean features, and a bucket's EV is a row of coefficients of its features. At
each step of a decision (tilt.py), regret matching says what share of a bucket goes on, and a slope says which holdings:
those that score highest. The slope is the running mean of what going on gains for each feature.

Scores are taken to be normal about the bucket's mean. Going on with the share g then takes the holdings above z(g)
standard deviations, and moves the mean of each part. The regrets are those of the holding on the threshold.

Where the opponent's choice of cards can cancel ours, the slope keeps turning about zero. So what is averaged is not the
slope but the shift of the features that it causes, which comes out short there and is played as a soft threshold.

Below the tilted blocks the plain pass takes over, and its EVs are scaled by the pair weight before the draw.
"""
import numpy as np

cimport cython
from libc.math cimport lrintf, sqrtf
from libc.stdint cimport int32_t, uint64_t
from libc.string cimport memcpy

from badugi_abstractions.tree cimport (
    FIRST_LINE, FOLD, IP, LAST_ROUND, N_COUNTS, OOP, TILT_GROUP, Block, Decision, Line, Node, address, bet_at, child_of,
    draw_at, n_groups, tilt_at,
)
from badugi_solver.features cimport (
    CONSTANT, N_FEATURES, RANK_PAIRS, SUIT_PAIRS, Row, add_row, dot, plus_scaled, put_row, row_at, row_minus, row_of,
    row_of_bytes, row_plus, row_sum, row_times,
)
from badugi_solver.payoffs cimport fold_result, stake_after
from badugi_solver.real_deck.holdings cimport Outcomes, view_outcomes
from badugi_solver.simd.vectors cimport (
    LANES, add, fill, flush_denormals, if_above, lane_sum, lane_sums, lanes, larger, load, minus, over, plus,
    prefetch, restore_float_mode, scale, splat, store, times, total,
)
from badugi_solver.training._cfr cimport NO_MASS, Kernel, Pass, draw_lazily, enter, regret_weight

cdef enum:
    F = N_FEATURES
    NO_SHIFT = 128

cdef float SHIFT_STEP = 0.02
# Our own range is needed only for its means, which must be known after an action that it never takes.
cdef float LEAST_OWN_SHARE = 1e-3
# Buckets with less than this share of a range do not draw: ours, and the opponent's.
cdef float LEAST_OWN_DRAWN = 5e-4, LEAST_DRAWN = 1e-7
# How much a bucket that is nearly indifferent counts towards its group's slope, beside one that mixes.
cdef float NEARLY_MIXING = 0.02
cdef float TINY = 1e-37

# The pair weight's sign for each feature, and the row that picks out the constant.
cdef float SIGNS[F]
cdef float ONLY_CONSTANT[F]
SIGNS[:] = [1 if i in (CONSTANT, SUIT_PAIRS, RANK_PAIRS) else -1 for i in range(F)]
ONLY_CONSTANT[:] = [i == CONSTANT for i in range(F)]

cdef struct Tilting:
    Pass plain
    const Entry** entries  # by block and seat
    float* slopes  # a row for each tilt. Its constant is the opponent's mass, summed in the same way.
    float* shifts  # likewise, summed as the average strategy is. Its constant is the slope's summed squares.
    float slope_discount
    float opponent_tilt

cdef struct Range:
    float* masses
    float* means
    float mass

cdef struct Ranges:
    Range own
    Range opponent
    float stake

cdef struct Branches:
    # A decision's actions.
    Range parts[N_COUNTS]  # of the range of the player to act
    float* going  # (steps, width): the share that goes on
    float* evs  # (actions, width, features), or NULL if the decision is the opponent's
    float* scratch  # what is left of it


cdef inline Range take_range(float** scratch, int width) noexcept nogil:
    scratch[0] += (1 + F) * width
    return Range(scratch[0] - (1 + F) * width, scratch[0] - F * width, 0)


cdef inline const Entry* entry_of(const Tilting* p, const Block* block, int seat) noexcept nogil:
    return p.entries[2 * (block - p.plain.tree.blocks) + seat]


cdef inline Row direction(const Tilting* p, const Entry* entry, int tilt) noexcept nogil:
    """How the features differ in holdings that score one standard deviation more, for a spread of 1.

    A slope that is small beside the gains that went into it is followed only in part.
    """
    cdef Row slopes = row_at(p.slopes + tilt * F), moved = row_times(slopes, row_at(entry.metric))
    return row_times(moved, row_of(1 / sqrtf(dot(slopes, moved) + p.shifts[tilt * F + CONSTANT] + TINY)))


cdef void split(Tilting* p, Decision decision, Range whole, Range* parts, float* going, float* scratch) noexcept nogil:
    """Split a range into `parts` by action, and write the share `going` on at each step, (steps, width).

    The opponent's parts are added to their average strategy.
    """
    cdef int i, a, first, tilt, n = decision.n_actions, width = decision.block.width
    cdef const Entry* entry = entry_of(p, decision.block, decision.seat)
    cdef const float* regrets = p.plain.regrets + decision.offset
    cdef float* averages = p.plain.averages + decision.offset
    cdef bint is_own = decision.seat == p.plain.seat, is_averaged = not (is_own or p.plain.gathering)
    cdef lanes[N_COUNTS] weights, partial
    cdef lanes later, share, per_weight, u, gap, moved, least = splat(LEAST_OWN_SHARE if is_own else 0)
    cdef Row along, mean
    cdef const float* means = whole.means
    p.plain.cells_visited += n * width * F // 4
    for a in range(n):
        partial[a] = splat(0)
    for i from 0 <= i < width by LANES:
        later = weights[n - 1] = regret_weight(regrets + (n - 1) * width + i)
        for a in range(n - 2, -1, -1):
            weights[a] = regret_weight(regrets + a * width + i)
            store(going + a * width + i, over(later, larger(plus(later, weights[a]), splat(TINY))))
            later = plus(later, weights[a])
        per_weight = over(splat(1), later)
        for a in range(n):
            share = times(larger(times(weights[a], per_weight), least), load(whole.masses + i))
            store(parts[a].masses + i, share)
            partial[a] = plus(partial[a], share)
    for a in range(n):
        parts[a].mass = lane_sum(partial[a])
        if is_averaged:
            for i from 0 <= i < width by LANES:
                share = times(load(parts[a].masses + i), splat(p.plain.average_weight))
                store(averages + a * width + i, plus(load(averages + a * width + i), share))
    if n == 1:
        memcpy(parts.means, means, F * width * sizeof(float))
    for a in range(n - 1):
        for first from 0 <= first < width by TILT_GROUP:
            tilt, moved = decision.tilt + a * n_groups(decision.block) + first // TILT_GROUP, splat(0)
            for i from first <= i < min(first + TILT_GROUP, width) by LANES:
                u = minus(splat(1), times(splat(2), load(going + a * width + i)))
                gap = times(half_gap(u), load(entry.spreads + i))
                store(scratch + i, times(gap, minus(u, splat(1))))
                store(scratch + width + i, times(gap, plus(u, splat(1))))
                moved = minus(moved, times(load(parts[a].masses + i), load(scratch + i)))
            along = direction(p, entry, tilt)
            if is_averaged:
                add_row(p.shifts + tilt * F, row_times(along, row_of(p.plain.average_weight * lane_sum(moved))))
            along = row_times(along, row_of(1 if is_own else p.opponent_tilt))
            for i in range(first, min(first + TILT_GROUP, width)):
                mean = row_at(means + i * F)
                put_row(parts[a].means + i * F, plus_scaled(mean, along, scratch[i]))
                put_row(parts[n - 1].means + i * F, plus_scaled(mean, along, scratch[width + i]))
        means = parts[n - 1].means


cdef inline lanes halves_added(Row row) noexcept nogil:
    return plus(row.low, row.high)


cdef void update(Tilting* p, Decision decision, Ranges at, const Branches* branches, float* out) noexcept nogil:
    """Update an own decision from its actions' EVs, and add its own to `out`.

    The steps are taken from the last, whose rows then hold the EVs of going on at the one before.
    """
    if p.plain.gathering or branches.evs == NULL:
        return
    cdef const float* going = branches.going
    cdef float* evs = branches.evs
    cdef int i, k, a, later, first, tilt, n = decision.n_actions, width = decision.block.width
    cdef const Entry* entry = entry_of(p, decision.block, decision.seat)
    cdef float* regrets = p.plain.regrets + decision.offset
    cdef float* onward = evs + (n - 1) * width * F
    cdef const float* stopping
    cdef lanes[LANES] at_mean, along_slope
    cdef float[LANES] bonus, weight
    cdef lanes g, u, gap, signal, margin, mixing, weight_sum, regret
    cdef lanes positive = splat(p.plain.positive_discount), negative = splat(p.plain.negative_discount)
    cdef Row along, gain, gains, constant = row_at(ONLY_CONSTANT)
    for i from 0 <= i < n * width by LANES:
        regret = load(regrets + i)
        store(regrets + i, times(regret, if_above(regret, splat(0), positive, negative)))
    for a in range(n - 2, -1, -1):
        stopping = evs + a * width * F
        for first from 0 <= first < width by TILT_GROUP:
            tilt = decision.tilt + a * n_groups(decision.block) + first // TILT_GROUP
            along, gains, weight_sum = direction(p, entry, tilt), row_of(0), splat(0)
            for i from first <= i < min(first + TILT_GROUP, width) by LANES:
                for k in range(LANES):
                    gain = row_minus(row_at(onward + (i + k) * F), row_at(stopping + (i + k) * F))
                    put_row(onward + (i + k) * F, gain)
                    at_mean[k] = halves_added(row_times(gain, row_at(branches.parts[a].means + (i + k) * F)))
                    along_slope[k] = halves_added(row_times(gain, along))
                g = load(going + a * width + i)
                u = minus(splat(1), plus(g, g))
                gap, signal = half_gap(u), times(lane_sums(along_slope), load(entry.spreads + i))
                # From the mean of the holdings that stop, to the threshold.
                margin = plus(lane_sums(at_mean), times(signal, plus(threshold(u), times(gap, plus(g, g)))))
                store(regrets + a * width + i, minus(load(regrets + a * width + i), times(g, margin)))
                for later from (a + 1) * width + i <= later < n * width by width:
                    store(regrets + later, plus(load(regrets + later), times(minus(splat(1), g), margin)))
                store(bonus, times(times(signal, gap), times(g, plus(splat(1), u))))
                signal, margin = times(signal, signal), times(splat(4), times(margin, margin))
                mixing = over(times(splat(NEARLY_MIXING), signal), plus(plus(signal, margin), splat(TINY)))
                mixing = times(plus(mixing, times(g, minus(splat(1), g))), load(at.own.masses + i))
                if a:
                    mixing = times(mixing, plus(load(going + (a - 1) * width + i), splat(NEARLY_MIXING)))
                mixing = plus(mixing, splat(1e-20))
                store(weight, mixing)
                weight_sum = plus(weight_sum, mixing)
                for k in range(LANES):
                    gain = row_at(onward + (i + k) * F)
                    gains = plus_scaled(gains, gain, weight[k])
                    gain = plus_scaled(row_at(stopping + (i + k) * F), gain, going[a * width + i + k])
                    put_row(onward + (i + k) * F, plus_scaled(gain, constant, bonus[k]))
            gains = row_times(row_times(gains, row_of(1 / lane_sum(weight_sum))), row_minus(row_of(1), constant))
            p.shifts[tilt * F + CONSTANT] *= p.slope_discount * p.slope_discount
            p.shifts[tilt * F + CONSTANT] += dot(gains, row_times(gains, row_at(entry.metric)))
            gains = plus_scaled(gains, constant, at.opponent.mass)
            put_row(p.slopes + tilt * F, plus_scaled(gains, row_at(p.slopes + tilt * F), p.slope_discount))
    add(out, onward, width * F)


cdef inline Row faced(Range opponent, int width) noexcept nogil:
    """How much of the range a holding meets, as coefficients of its features."""
    cdef Row even = row_of(0), odd = row_of(0)
    cdef int i
    for i in range(0, width, 2):
        even = plus_scaled(even, row_at(opponent.means + i * F), opponent.masses[i])
        odd = plus_scaled(odd, row_at(opponent.means + (i + 1) * F), opponent.masses[i + 1])
    return row_times(row_plus(even, odd), row_at(SIGNS))


cdef inline void add_fold(float* out, Range opponent, float won, int width) noexcept nogil:
    cdef Row result = row_times(faced(opponent, width), row_of(won))
    cdef int i
    for i in range(width):
        add_row(out + i * F, result)


cdef inline void add_showdown(float* out, Range opponent, float stake, int width) noexcept nogil:
    cdef Row here, signs = row_times(row_at(SIGNS), row_of(stake))
    cdef Row margin = row_times(faced(opponent, width), row_of(stake))
    cdef int i
    for i in range(width):
        here = row_times(row_times(row_at(opponent.means + i * F), row_of(opponent.masses[i])), signs)
        add_row(out + i * F, row_minus(margin, here))
        margin = row_minus(margin, row_plus(here, here))


cdef inline void add_plain_evs(float* out, const float* evs, Range opponent, int width) noexcept nogil:
    """EVs found without the pair weight are scaled by it, as those of the other actions are."""
    cdef Row share = row_times(faced(opponent, width), row_of(1 / opponent.mass))
    cdef int i
    for i in range(width):
        put_row(out + i * F, plus_scaled(row_at(out + i * F), share, evs[i]))


cdef inline void branch(Branches* out, Tilting* p, Decision decision, Ranges at, float* scratch) noexcept nogil:
    cdef int a, n = decision.n_actions, width = decision.block.width
    cdef bint mine = decision.seat == p.plain.seat
    out.going, out.evs, out.scratch = scratch, NULL, scratch + n * width
    if mine:
        out.evs, out.scratch = out.scratch, out.scratch + n * width * F
        fill(out.evs, 0, n * width * F)
    for a in range(n):
        out.parts[a] = take_range(&out.scratch, width)
    split(p, decision, at.own if mine else at.opponent, out.parts, out.going, out.scratch)


cdef inline float* follow(const Branches* branches, int action, int width, Ranges* at, float* out) noexcept nogil:
    """Move `at` on by an action, and return where its EVs are to be added: NULL if the opponent never takes it."""
    if branches.evs != NULL:
        at.own = branches.parts[action]
        return branches.evs + action * width * F
    at.opponent = branches.parts[action]
    return out if at.opponent.mass > NO_MASS else NULL


cdef void bet(Tilting* p, const Block* block, int index, Ranges at, float* out, float* scratch) noexcept nogil:
    """Add a betting decision's EVs to `out`."""
    cdef const Node* node = p.plain.tree.nodes + index
    cdef Decision decision = bet_at(&p.plain.tree, block, index)
    cdef int a, child, width = block.width
    cdef float* evs
    cdef Branches branches
    cdef Ranges after = at
    branch(&branches, p, decision, at, scratch)
    for a in range(node.n_actions):
        evs, child = follow(&branches, a, width, &after, out), node.child[a]
        if evs == NULL:
            continue
        after.stake = at.stake if child >= FOLD else stake_after(node, at.stake)
        if child >= 0:
            bet(p, block, child, after, evs, branches.scratch)
        elif child == FOLD:
            add_fold(evs, after.opponent, fold_result(node, at.stake, p.plain.seat), width)
        elif block.round == LAST_ROUND:
            add_showdown(evs, after.opponent, after.stake, width)
        else:
            draws(p, block, block.first_line + FIRST_LINE - child, after, evs, branches.scratch)
    update(p, decision, at, &branches, out)


cdef void draws(Tilting* p, const Block* block, int line_index, Ranges at, float* out, float* scratch) noexcept nogil:
    """Add the EVs of both players' draws, and all that follows, to `out`."""
    cdef const Line* line = p.plain.tree.lines + line_index
    cdef int width = block.width
    if tilt_at(&p.plain.tree, block, line, 0) < 0:
        fill(scratch, 0, width)
        draw_lazily(
            &p.plain, block, line_index, at.stake, at.opponent.masses, at.opponent.mass, scratch, scratch + width
        )
        add_plain_evs(out, scratch, at.opponent, width)
    else:
        draw(p, block, line, -1, at, out, scratch)


cdef void draw(
    Tilting* p, const Block* block, const Line* line, int first, Ranges at, float* out, float* scratch
) noexcept nogil:
    """One player's draw: out of position if `first` is -1, and otherwise in position, after that count."""
    cdef Decision decision = draw_at(&p.plain.tree, block, line, OOP if first < 0 else IP, first)
    cdef int count, width = block.width
    cdef float* evs
    cdef Branches branches
    cdef Ranges after = at
    branch(&branches, p, decision, at, scratch)
    for count in range(decision.n_actions):
        evs = follow(&branches, count, width, &after, out)
        if evs == NULL:
            continue
        if first < 0:
            draw(p, block, line, count, after, evs, branches.scratch)
        elif not p.plain.tree.is_trunk:
            next_round(p, child_of(line, first, count), width, after, evs, branches.scratch)
        else:
            use_link(p, p.plain.links + child_of(line, first, count) * 2 * (1 + F) * width, width, after, evs)
    update(p, decision, at, &branches, out)


cdef inline Ranges ranges_in(float* link, int width, float stake) noexcept nogil:
    """A link holds the opponent's masses and means, and then our own."""
    cdef Range opponent = take_range(&link, width), own = take_range(&link, width)
    opponent.mass, own.mass = total(opponent.masses, width), total(own.masses, width)
    return Ranges(own, opponent, stake)


cdef void use_link(const Tilting* p, float* link, int width, Ranges at, float* out) noexcept nogil:
    cdef size_t size = (1 + F) * width
    if p.plain.gathering:
        memcpy(link, at.opponent.masses, size * sizeof(float))
        memcpy(link + size, at.own.masses, size * sizeof(float))
    else:
        add(out, link, F * width)


cdef void next_round(Tilting* p, int index, int width_before, Ranges at, float* out, float* scratch) noexcept nogil:
    """Deal the new cards and play block `index`. `at` and `out` are in the buckets before the draw."""
    cdef const Block* block = p.plain.tree.blocks + index
    cdef int i, width = block.width, first_tilt = tilt_at(&p.plain.tree, block, NULL, 0)
    if first_tilt < 0:
        fill(scratch, 0, width_before)
        enter(&p.plain, index, at.stake, at.opponent.masses, scratch, scratch + width_before)
        add_plain_evs(out, scratch, at.opponent, width_before)
        return
    cdef const Entry* own = entry_of(p, block, p.plain.seat)
    cdef float* evs = scratch
    scratch += width * F
    cdef Ranges drawn = Ranges(take_range(&scratch, width), take_range(&scratch, width), at.stake)
    # The block's first rows arrive from memory while the ranges are carried across.
    for i in range(0, min(16 * width, 1024), 16):
        prefetch(p.plain.regrets + block.offset + i)
        prefetch(p.plain.averages + block.offset + i)
        prefetch(p.slopes + first_tilt * F + i)
        prefetch(p.shifts + first_tilt * F + i)
    carry(&drawn.opponent, entry_of(p, block, 1 - p.plain.seat), at.opponent, LEAST_DRAWN, scratch)
    carry(&drawn.own, own, at.own, LEAST_OWN_DRAWN, scratch)
    scale(drawn.own.masses, drawn.own.masses, 1 / (drawn.own.mass + TINY), width)
    drawn.own.mass = 1
    fill(evs, 0, width * F)
    bet(p, block, block.entry, drawn, evs, scratch)
    if own.stages[1].ends != NULL:
        fill(scratch, 0, own.stages[1].n_before * F)
        add_expected(scratch, own.stages + 1, evs)
        evs = scratch
    add_expected(out, own.stages, evs)


cdef void carry(Range* out, const Entry* entry, Range before, float least_share, float* scratch) noexcept nogil:
    """The range after a draw. A bucket that it does not reach has its typical mean."""
    cdef const Moves* moves = entry.stages
    cdef int i, n = moves.n_after
    cdef float mass, least = least_share * before.mass
    cdef float* sums = out.means if moves[1].ends == NULL else scratch
    fill(sums, 0, n * F)
    for i in range(moves.n_before):
        if before.masses[i] > least:
            add_moves(sums, moves, i, row_at(before.means + i * F), before.masses[i])
    if moves[1].ends != NULL:
        moves, n = moves + 1, moves[1].n_after
        fill(out.means, 0, n * F)
        for i in range(moves.n_before):
            mass = sums[i * F + CONSTANT]
            if mass > 1e-30:
                add_moves(out.means, moves, i, row_times(row_at(sums + i * F), row_of(1 / mass)), mass * SHIFT_STEP)
    for i in range(n):
        mass = out.means[i * F + CONSTANT]
        out.masses[i] = mass * SHIFT_STEP
        put_row(
            out.means + i * F,
            row_times(row_at(out.means + i * F), row_of(1 / mass)) if mass > 1e-30 else row_at(entry.typical + i * F),
        )
    out.mass = total(out.masses, n)


cdef inline void add_moves(float* sums, const Moves* moves, int source, Row mean, float mass) noexcept nogil:
    """Add what one bucket brings to each target's summed features, in units of `SHIFT_STEP`."""
    cdef const Move* move = moves.moves + (moves.ends[source - 1] if source else 0)
    cdef const Move* end = moves.moves + moves.ends[source]
    mean = plus_scaled(row_of(-NO_SHIFT), mean, 1 / SHIFT_STEP)
    while move != end:
        add_row(sums + move.target * F, row_times(row_plus(mean, row_of_bytes(move.shift)), row_of(mass * move.chance)))
        move += 1


cdef void add_expected(float* out, const Moves* moves, const float* evs) noexcept nogil:
    """Add each source's EVs, given the targets'. The slopes carry over, and the shifts add to the constant."""
    cdef const Move* move = moves.moves
    cdef const Move* end
    cdef Row slopes, shifted, there
    cdef int i
    for i in range(moves.n_before):
        slopes, shifted, end = row_of(0), row_of(0), moves.moves + moves.ends[i]
        while move != end:
            there = row_times(row_at(evs + move.target * F), row_of(move.chance))
            slopes, shifted = row_plus(slopes, there), row_plus(shifted, row_times(there, row_of_bytes(move.shift)))
            move += 1
        shifted = plus_scaled(shifted, slopes, -NO_SHIFT)
        add_row(out + i * F, plus_scaled(slopes, row_at(ONLY_CONSTANT), SHIFT_STEP * row_sum(shifted)))


def tabulate_moves(
    draw, const int32_t[::1] order, const int32_t[::1] sources, const int32_t[::1] targets, const float[::1] shares,
    const float[:, ::1] deviations, int n_sources, int n_targets,
):
    """The `Outcomes` `draw` between buckets: the ends and the bytes of `Moves`.

    Each value has a bucket among `sources` and `targets`, a share of its source, and `deviations` from that one's mean
    features. `order` lists the values by source.
    """
    cdef Outcomes outcomes = view_outcomes(draw)
    cdef int32_t[::1] ends = np.zeros(n_sources, np.int32)
    cdef float[:, ::1] sums = np.zeros((n_targets, F), np.float32)
    packed = np.empty((n_sources * n_targets, sizeof(Move)), np.uint8)
    cdef Move* moves = <Move*> address(packed, 1)
    cdef int source, target, value, i, feature, n = 0, place = 0
    cdef Row shift
    for source in range(n_sources):
        while place < order.shape[0] and sources[order[place]] == source:
            value, place = order[place], place + 1
            for i in range(outcomes.starts[outcomes.kinds[value]], outcomes.starts[outcomes.kinds[value] + 1]):
                shift = row_plus(row_at(&deviations[value, 0]), row_at(ONLY_CONSTANT))
                shift = plus_scaled(row_at(outcomes.shifts + i * F), shift, outcomes.chances[i])
                add_row(&sums[targets[outcomes.values[i]], 0], row_times(shift, row_of(shares[value])))
        for target in range(n_targets):
            if sums[target, <int> CONSTANT] > 0:
                moves[n].chance, moves[n].target = sums[target, <int> CONSTANT], target
                sums[target, <int> CONSTANT] = 0
                for feature in range(F):
                    i = NO_SHIFT + lrintf(sums[target, feature] / moves[n].chance / SHIFT_STEP)
                    moves[n].shift[feature], sums[target, feature] = min(max(i, 0), 255), 0
                n += 1
        ends[source] = n
    return np.asarray(ends), packed[:n].copy()


@cython.final
cdef class TiltingKernel:
    """Runs passes over the arrays of one `TiltedRegrets`, which must outlive it. Its calls are those of `Kernel`."""

    cdef Kernel plain
    cdef Tilting base

    def __init__(self, owner):
        self.plain = owner.kernel
        self.base.entries = <const Entry**> address(owner.tilted_entries, sizeof(void*))
        self.base.slopes = <float*> address(owner.slopes, sizeof(float))
        self.base.shifts = <float*> address(owner.shifts, sizeof(float))

    cdef Tilting begin(self, step):
        cdef Tilting p = self.base
        p.plain, p.slope_discount, p.opponent_tilt = self.plain.begin(step), step.slope_discount, step.opponent_tilt
        return p

    def run_subgame(self, step, float[::1] link, float[::1] scratch):
        """Replace both ranges before the draw, `link`, by the EVs. Returns the work done, counted in plain cells."""
        cdef Tilting p = self.begin(step)
        cdef int size = link.shape[0], width = size // (2 * (1 + F))
        cdef Ranges at = ranges_in(&link[0], width, self.plain.stake)
        cdef float* evs = &scratch[0]
        cdef uint64_t mode
        with nogil:
            mode = flush_denormals()
            fill(evs, 0, F * width)
            if at.opponent.mass > NO_MASS:
                next_round(&p, 0, width, at, evs, evs + F * width)
            memcpy(&link[0], evs, F * width * sizeof(float))
            restore_float_mode(mode)
        return p.plain.cells_visited

    def run_trunk(self, step, float[::1] root_link, float[:, ::1] links, bint gathering, float[::1] scratch):
        """`gathering`, write each subgame's ranges to the zeroed `links`. Otherwise update from the EVs there."""
        cdef Tilting p = self.begin(step)
        cdef const Block* root = p.plain.tree.blocks
        cdef Ranges at = ranges_in(&root_link[0], root.width, self.plain.stake)
        cdef float* evs = &scratch[0]
        cdef uint64_t mode
        p.plain.gathering, p.plain.links = gathering, &links[0, 0]
        with nogil:
            mode = flush_denormals()
            fill(evs, 0, F * root.width)
            if root.entry == FIRST_LINE:
                draws(&p, root, 0, at, evs, evs + F * root.width)
            else:
                bet(&p, root, root.entry, at, evs, evs + F * root.width)
            restore_float_mode(mode)
