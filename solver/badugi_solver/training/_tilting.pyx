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
cimport cython
from libc.math cimport sqrtf
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcpy

from badugi_abstractions.tree cimport (
    FIRST_LINE, FOLD, IP, LAST_ROUND, N_COUNTS, OOP, TILT_GROUP, Block, Decision, Line, Node, address, bet_at, child_of,
    draw_at, tilt_at,
)
from badugi_solver.features cimport CONSTANT, N_FEATURES, RANK_PAIRS, SUIT_PAIRS
from badugi_solver.payoffs cimport fold_result, stake_after
from badugi_solver.simd.vectors cimport (
    LANES, add, add_lanes, add_scaled, dot, fill, flush_denormals, lane_sum, lane_sums, lanes, larger, load, minus,
    over, plus, plus_scaled, prefetch_bytes, restore_float_mode, scale, splat, store, times, total,
)
from badugi_solver.training._cfr cimport NO_MASS, Kernel, Pass, draw_lazily, enter, is_lazy, pile_of, pile_up
from badugi_solver.training.cells cimport Cells, add_regret, add_to_average, prefetch_cells, regret_weight
from badugi_solver.training.moves cimport SHIFT_STEP, Moves, add_expected, add_moves

cdef enum:
    F = N_FEATURES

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
    float* last_evs  # for each tilted line and seat, per unit of the opponent's range
    const int64_t* tilted_slots  # by line: the sum of the widths of the tilted lines before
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
    # A decision's actions, and what they make of the range of the player to act.
    Range whole
    int n
    int width
    float* masses  # (actions, width)
    float totals[N_COUNTS]
    float* going  # (steps, width): the share that goes on
    float* directions  # (steps, width): each group's `direction`, since a group has as many buckets as features
    float* stopping_shifts  # (steps, width): how far along it the mean of the holdings that stop lies
    float* going_shifts
    float* means  # room for one action's, (width, features)
    float* evs  # (actions, width, features), or NULL if the decision is the opponent's
    float* scratch  # what is left of it


cdef inline float* take_floats(float** scratch, int n) noexcept nogil:
    scratch[0] += n
    return scratch[0] - n


cdef inline Range take_range(float** scratch, int width) noexcept nogil:
    cdef float* masses = take_floats(scratch, (1 + F) * width)
    return Range(masses, masses + width, 0)


cdef inline const Entry* entry_of(const Tilting* p, const Block* block, int seat) noexcept nogil:
    return p.entries[2 * (block - p.plain.tree.blocks) + seat]


cdef inline bint has_tilt(const Tilting* p, int block_index) noexcept nogil:
    return tilt_at(&p.plain.tree, p.plain.tree.blocks + block_index, NULL, 0) >= 0


cdef inline lanes direction(const Tilting* p, const Entry* entry, int tilt) noexcept nogil:
    """How the features differ in holdings that score one standard deviation more, for a spread of 1.

    A slope that is small beside the gains that went into it is followed only in part.
    """
    cdef lanes slopes = load(p.slopes + tilt * F), moved = times(slopes, load(entry.metric))
    return times(moved, splat(1 / sqrtf(dot(slopes, moved) + p.shifts[tilt * F + CONSTANT] + TINY)))


cdef inline void split_masses(Cells cells, int64_t offset, Branches* out, int n, float least) noexcept nogil:
    """Each action takes at least the share `least`."""
    cdef int i, a, width = out.width
    cdef lanes[N_COUNTS] weights, partial
    cdef lanes later, share, per_weight
    for a in range(n):
        partial[a] = splat(0)
    for i from 0 <= i < width by LANES:
        later = weights[n - 1] = regret_weight(cells, offset + (n - 1) * width + i)
        for a in range(n - 2, -1, -1):
            weights[a] = regret_weight(cells, offset + a * width + i)
            store(out.going + a * width + i, over(later, larger(plus(later, weights[a]), splat(TINY))))
            later = plus(later, weights[a])
        per_weight = over(splat(1), later)
        for a in range(n):
            share = times(larger(times(weights[a], per_weight), splat(least)), load(out.whole.masses + i))
            store(out.masses + a * width + i, share)
            partial[a] = plus(partial[a], share)
    for a in range(n):
        out.totals[a] = lane_sum(partial[a])


cdef void split(Tilting* p, Decision decision, Branches* out) noexcept nogil:
    """Split the range of the player to act. The opponent's parts are added to their average strategy."""
    cdef int i, at, a, tilt = decision.tilt, n = out.n, width = out.width
    cdef const Entry* entry = entry_of(p, decision.block, decision.seat)
    cdef Cells cells = p.plain.cells
    cdef bint is_own = decision.seat == p.plain.seat, is_averaged = not (is_own or p.plain.gathering)
    cdef float least = LEAST_OWN_SHARE if is_own else 0, moved
    cdef lanes u, gap, along
    p.plain.cells_visited += n * width * F // 4
    if n == 2:
        split_masses(cells, decision.offset, out, 2, least)
    elif n == 3:
        split_masses(cells, decision.offset, out, 3, least)
    else:
        split_masses(cells, decision.offset, out, n, least)
    if is_averaged:
        for at from 0 <= at < n * width by LANES:
            add_to_average(cells, decision.offset + at, load(out.masses + at))
    for a in range(n - 1):
        for i from 0 <= i < width by TILT_GROUP:
            at, along = a * width + i, direction(p, entry, tilt)
            u = minus(splat(1), times(splat(2), load(out.going + at)))
            gap = times(half_gap(u), load(entry.spreads + i))
            store(out.stopping_shifts + at, times(gap, minus(u, splat(1))))
            store(out.going_shifts + at, times(gap, plus(u, splat(1))))
            store(out.directions + at, along if is_own else times(along, splat(p.opponent_tilt)))
            if is_averaged:
                moved = -dot(load(out.masses + at), load(out.stopping_shifts + at))
                add_lanes(p.shifts + tilt * F, times(along, splat(cells.average_weight * moved)))
            tilt += 1


cdef inline void shift_means(
    float* out, const float* means, const float* directions, const float* shifts, int width
) noexcept nogil:
    cdef int first, i
    cdef lanes along
    for first from 0 <= first < width by TILT_GROUP:
        along = load(directions + first)
        for i in range(first, first + TILT_GROUP):
            store(out + i * F, plus_scaled(load(means + i * F), along, shifts[i]))


cdef inline Range part_of(const Branches* branches, int action) noexcept nogil:
    """The range that takes an action. Its means hold until the next is asked for."""
    cdef int step, width = branches.width
    cdef float* means = branches.whole.means
    cdef const float* shifts
    for step in range(min(action + 1, branches.n - 1)):
        shifts = branches.going_shifts if step < action else branches.stopping_shifts
        shift_means(branches.means, means, branches.directions + step * width, shifts + step * width, width)
        means = branches.means
    return Range(branches.masses + action * width, means, branches.totals[action])


cdef inline void update_group(
    Tilting* p, Decision decision, const Branches* branches, int first, int n, float opponent_mass, float* out
) noexcept nogil:
    """The steps are taken from the last, and `onward` holds each bucket's EVs of going on at the one before."""
    cdef int k, a, other, at, tilt, width = branches.width
    cdef const Entry* entry = entry_of(p, decision.block, decision.seat)
    cdef const float* means = branches.whole.means + first * F
    cdef const float* stopping
    cdef lanes[TILT_GROUP] onward, products
    cdef lanes[N_COUNTS] regrets
    cdef float[TILT_GROUP] bonus, weights
    cdef lanes g, u, signal, margin, along, even, odd, constant = load(ONLY_CONSTANT)
    for k in range(TILT_GROUP):
        onward[k] = load(branches.evs + ((n - 1) * width + first + k) * F)
    regrets[n - 1] = splat(0)
    for a in range(n - 2, -1, -1):
        at = a * width + first
        stopping, g = branches.evs + at * F, load(branches.going + at)
        for k in range(TILT_GROUP):
            onward[k] = minus(onward[k], load(stopping + k * F))
            products[k] = load(means + k * F)
        for other in range(a):
            along = load(branches.directions + other * width + first)
            for k in range(TILT_GROUP):
                products[k] = plus_scaled(products[k], along, branches.going_shifts[other * width + first + k])
        for k in range(TILT_GROUP):
            products[k] = times(products[k], onward[k])
        margin, along = lane_sums(products), load(branches.directions + at)
        for k in range(TILT_GROUP):
            products[k] = times(along, onward[k])
        u, signal = minus(splat(1), plus(g, g)), times(lane_sums(products), load(entry.spreads + first))
        margin = plus(margin, times(signal, threshold(u)))
        regrets[a] = minus(splat(0), times(g, margin))
        for other in range(a + 1, n):
            regrets[other] = plus(regrets[other], times(minus(splat(1), g), margin))
        store(bonus, times(times(signal, half_gap(u)), times(g, plus(splat(1), u))))
        store(weights, say_in_slope(branches, a, first, signal, margin))
        even = odd = splat(0)
        for k in range(0, TILT_GROUP, 2):
            even, odd = plus_scaled(even, onward[k], weights[k]), plus_scaled(odd, onward[k + 1], weights[k + 1])
        tilt = decision.tilt + at // TILT_GROUP
        update_slope(p, entry, tilt, times(plus(even, odd), splat(1 / lane_sum(load(weights)))), opponent_mass)
        for k in range(TILT_GROUP):
            onward[k] = plus_scaled(load(stopping + k * F), onward[k], branches.going[at + k])
            onward[k] = plus_scaled(onward[k], constant, bonus[k])
    for a in range(n):
        add_regret(p.plain.cells, decision.offset + a * width + first, regrets[a])
    for k in range(TILT_GROUP):
        add_lanes(out + (first + k) * F, onward[k])


cdef inline lanes say_in_slope(
    const Branches* branches, int step, int first, lanes signal, lanes margin
) noexcept nogil:
    """How much each bucket of a group counts towards its slope: those that mix, and a little those that nearly do."""
    cdef const float* going = branches.going + step * branches.width + first
    signal, margin = times(signal, signal), times(splat(4), times(margin, margin))
    cdef lanes mixing = over(times(splat(NEARLY_MIXING), signal), plus(plus(signal, margin), splat(TINY)))
    mixing = plus(mixing, times(load(going), minus(splat(1), load(going))))
    mixing = times(mixing, load(branches.whole.masses + first))
    if step:
        mixing = times(mixing, plus(load(going - branches.width), splat(NEARLY_MIXING)))
    return plus(mixing, splat(1e-20))


cdef inline void update_slope(Tilting* p, const Entry* entry, int tilt, lanes gains, float mass) noexcept nogil:
    """Add a pass's mean `gains` from going on, against the opponent's `mass`."""
    cdef float* squares = p.shifts + tilt * F + CONSTANT
    gains = times(gains, minus(splat(1), load(ONLY_CONSTANT)))
    squares[0] = squares[0] * (p.slope_discount * p.slope_discount) + dot(gains, times(gains, load(entry.metric)))
    gains = plus_scaled(gains, load(ONLY_CONSTANT), mass)
    store(p.slopes + tilt * F, plus_scaled(gains, load(p.slopes + tilt * F), p.slope_discount))


cdef void update(Tilting* p, Decision decision, Ranges at, const Branches* branches, float* out) noexcept nogil:
    """Update an own decision from its actions' EVs, and add its own to `out`."""
    cdef int first
    if p.plain.gathering or branches.evs == NULL:
        return
    for first from 0 <= first < branches.width by TILT_GROUP:
        update_group(p, decision, branches, first, branches.n, at.opponent.mass, out)


cdef inline lanes faced(Range opponent, int width) noexcept nogil:
    """How much of the range a holding meets, as coefficients of its features."""
    cdef lanes even = splat(0), odd = splat(0)
    cdef int i
    for i in range(0, width, 2):
        even = plus_scaled(even, load(opponent.means + i * F), opponent.masses[i])
        odd = plus_scaled(odd, load(opponent.means + (i + 1) * F), opponent.masses[i + 1])
    return times(plus(even, odd), load(SIGNS))


cdef inline void add_fold(float* out, Range opponent, float won, int width) noexcept nogil:
    cdef lanes result = times(faced(opponent, width), splat(won))
    cdef int i
    for i in range(width):
        add_lanes(out + i * F, result)


cdef inline void add_showdown(float* out, Range opponent, float stake, int width) noexcept nogil:
    cdef lanes here, signs = times(load(SIGNS), splat(stake))
    cdef lanes margin = times(faced(opponent, width), splat(stake))
    cdef int i
    for i in range(width):
        here = times(times(load(opponent.means + i * F), splat(opponent.masses[i])), signs)
        add_lanes(out + i * F, minus(margin, here))
        margin = minus(margin, plus(here, here))


cdef inline void add_plain_evs(float* out, const float* evs, Range opponent, int width) noexcept nogil:
    """EVs found without the pair weight are scaled by it, as those of the other actions are."""
    cdef lanes share = times(faced(opponent, width), splat(1 / opponent.mass))
    cdef int i
    for i in range(width):
        store(out + i * F, plus_scaled(load(out + i * F), share, evs[i]))


cdef inline void branch(Branches* out, Tilting* p, Decision decision, Ranges at, float* scratch) noexcept nogil:
    cdef int n = decision.n_actions, width = decision.block.width, steps_size = (n - 1) * width
    cdef bint mine = decision.seat == p.plain.seat
    out.whole, out.n, out.width = at.own if mine else at.opponent, n, width
    out.masses, out.means = take_floats(&scratch, n * width), take_floats(&scratch, F * width)
    out.going, out.directions = take_floats(&scratch, steps_size), take_floats(&scratch, steps_size)
    out.stopping_shifts, out.going_shifts = take_floats(&scratch, steps_size), take_floats(&scratch, steps_size)
    out.evs = take_floats(&scratch, n * width * F) if mine else NULL
    out.scratch = scratch
    split(p, decision, out)


cdef inline float* follow(const Branches* branches, int action, bint is_end, Ranges* at, float* out) noexcept nogil:
    """Move `at` on by an action, and return where its EVs are to be added: NULL if the opponent never takes it.

    Our own range is not needed where the action `is_end` of the tilts.
    """
    if branches.evs == NULL:
        if branches.totals[action] <= NO_MASS:
            return NULL
        at.opponent = part_of(branches, action)
        return out
    if not is_end:
        at.own = part_of(branches, action)
    fill(branches.evs + action * branches.width * F, 0, branches.width * F)
    return branches.evs + action * branches.width * F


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
        child = node.child[a]
        evs = follow(&branches, a, child == FOLD or (child < 0 and block.round == LAST_ROUND), &after, out)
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
    elif is_lazy(&p.plain, block):
        tilted_draw_lazily(p, block, line_index, at, out, scratch)
    else:
        draw(p, block, line, -1, at, out, scratch)


cdef void tilted_draw_lazily(
    Tilting* p, const Block* block, int line_index, Ranges at, float* out, float* scratch
) noexcept nogil:
    """As `draw_lazily`. Only the opponent's masses are piled up, and a visit takes both players' means as they are."""
    cdef const Line* line = p.plain.tree.lines + line_index
    cdef int size = F * block.width
    cdef float* last_evs = p.last_evs + F * 2 * p.tilted_slots[line_index] + p.plain.seat * size
    cdef float mass = at.opponent.mass
    at.opponent.mass = pile_up(&p.plain, block, line_index, at.stake, at.opponent.masses, mass)
    if at.opponent.mass:
        at.opponent.masses = pile_of(&p.plain, line, block.width)
        fill(last_evs, 0, size)
        draw(p, block, line, -1, at, last_evs, scratch)
        scale(last_evs, last_evs, 1 / at.opponent.mass, size)
        fill(at.opponent.masses, 0, block.width)
    add_scaled(out, last_evs, mass, size)


cdef void draw(
    Tilting* p, const Block* block, const Line* line, int first, Ranges at, float* out, float* scratch
) noexcept nogil:
    """One player's draw: out of position if `first` is -1, and otherwise in position, after that count."""
    cdef Decision decision = draw_at(&p.plain.tree, block, line, OOP if first < 0 else IP, first)
    cdef int count, width = block.width
    cdef bint is_end
    cdef float* evs
    cdef Branches branches
    cdef Ranges after = at
    branch(&branches, p, decision, at, scratch)
    for count in range(decision.n_actions):
        is_end = first >= 0 and not (p.plain.tree.is_trunk or has_tilt(p, child_of(line, first, count)))
        evs = follow(&branches, count, is_end, &after, out)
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
    if p.plain.gathering:
        copy_range(take_range(&link, width), at.opponent, width)
        copy_range(take_range(&link, width), at.own, width)
    else:
        add(out, link, F * width)


cdef inline void copy_range(Range out, Range source, int width) noexcept nogil:
    memcpy(out.masses, source.masses, width * sizeof(float))
    memcpy(out.means, source.means, F * width * sizeof(float))


cdef void next_round(Tilting* p, int index, int width_before, Ranges at, float* out, float* scratch) noexcept nogil:
    """Deal the new cards and play block `index`. `at` and `out` are in the buckets before the draw."""
    cdef const Block* block = p.plain.tree.blocks + index
    cdef int width = block.width, first_tilt = tilt_at(&p.plain.tree, block, NULL, 0)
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
    prefetch_cells(p.plain.cells, block.offset, 1024)
    prefetch_bytes(p.slopes + first_tilt * F, 1024 * sizeof(float))
    prefetch_bytes(p.shifts + first_tilt * F, 1024 * sizeof(float))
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
    cdef const Moves* moves = &entry.stages[0]
    cdef int i, n = moves.n_after
    cdef float mass, least = least_share * before.mass
    cdef float* sums = out.means if moves[1].ends == NULL else scratch
    fill(sums, 0, n * F)
    for i in range(moves.n_before):
        if before.masses[i] > least:
            add_moves(sums, moves, i, load(before.means + i * F), before.masses[i])
    if moves[1].ends != NULL:
        moves, n = moves + 1, moves[1].n_after
        fill(out.means, 0, n * F)
        for i in range(moves.n_before):
            mass = sums[i * F + CONSTANT]
            if mass > 1e-30:
                add_moves(out.means, moves, i, times(load(sums + i * F), splat(1 / mass)), mass * SHIFT_STEP)
    for i in range(n):
        mass = out.means[i * F + CONSTANT]
        out.masses[i] = mass * SHIFT_STEP
        store(
            out.means + i * F,
            times(load(out.means + i * F), splat(1 / mass)) if mass > 1e-30 else load(entry.typical + i * F),
        )
    out.mass = total(out.masses, n)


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
        self.base.last_evs = <float*> address(owner.last_evs, sizeof(float))
        self.base.tilted_slots = <int64_t*> address(owner.tilted_slots, sizeof(int64_t))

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
        """`gathering`, write the ranges of each subgame reached to `links`. Otherwise update from the EVs there."""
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
