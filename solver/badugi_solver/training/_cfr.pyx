"""One pass of range-against-range Discounted CFR (Brown and Sandholm, 2019), with lazy updates.

A pass for one seat carries the opponent's range down and adds counterfactual EVs back. At the seat's own decisions

    regret <- regret * (positive or negative discount) + EV of the action - EV of the decision

and at the opponent's, their average strategy gains ``weight * range * probability``.

We depart from the paper by putting off quiet draws, in the spirit of Lazy-CFR (Zhou and others, 2020). The range that
reaches such a draw is piled up, and the last EVs stand in. Once enough is at stake, the subtree is visited with the
whole pile, so its regrets and averages miss nothing.
"""
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

from badugi_abstractions.tree cimport (
    FIRST_LINE, FOLD, IP, LAST_ROUND, N_COUNTS, OOP, Block, Decision, Line, Node, address, child_of,
    draw_at, each_decision, usual_at, view_tree,
)
from badugi_solver.payoffs cimport Terms, add_fold, add_showdown, fold_result, margins_of, stake_after
from badugi_solver.simd.vectors cimport (
    DROPPED_BITS, LANES, add, add_lanes, add_scaled, fill, flush_denormals, lane_sum, lanes, load, plus, prefetch_bytes,
    restore_float_mode, running_sum, scale, splat, store, times, total, weigh,
)
from badugi_solver.training.cells cimport Cells, prefetch_cells, put_regrets, split_range, update_regrets, view_cells
from badugi_solver.training.locked_cells cimport update_locked_regrets
from badugi_solver.training.transitions cimport Transition, add_evs, carry_range

cimport cython

# An untrained decision follows the usual advice, by a regret that the first update swamps.
cdef float SEED_REGRET = 1e-20

cdef struct Seeding:
    const Pass* p
    const int32_t* members
    const uint8_t* forbidden


cdef inline void update_n(Cells cells, int64_t offset, const float* evs, float* out, int n, int width) noexcept nogil:
    cdef int i, a
    cdef lanes[N_COUNTS] by_action
    for i from 0 <= i < width by LANES:
        for a in range(n):
            by_action[a] = load(evs + a * width + i)
        add_lanes(out + i, update_regrets(cells, offset + i, width, n, by_action))


cdef void update_locked(const Pass* p, int64_t offset, const float* evs, float* out, int n, int width) noexcept nogil:
    cdef int i, a
    cdef lanes[N_COUNTS] by_action
    for i from 0 <= i < width by LANES:
        for a in range(n):
            by_action[a] = load(evs + a * width + i)
        add_lanes(out + i, update_locked_regrets(p.cells, p.shares, offset + i, width, n, by_action))


cdef inline void update(Pass* p, int64_t offset, const float* evs, float* out, int n, int width) noexcept nogil:
    """Update an own decision from its actions' `evs` (n, width), and add the decision's EV to `out`."""
    if p.gathering:
        return
    p.cells_visited += n * width
    if p.shares != NULL:
        update_locked(p, offset, evs, out, n, width)
    elif n == 2:  # a constant count lets the compiler unroll the common cases
        update_n(p.cells, offset, evs, out, 2, width)
    elif n == 3:
        update_n(p.cells, offset, evs, out, 3, width)
    else:
        update_n(p.cells, offset, evs, out, n, width)


cdef inline void split_n(
    Cells cells, int64_t offset, const float* reach, float* out, float* masses, int n, int width
) noexcept nogil:
    cdef int i, a
    cdef lanes[N_COUNTS] shares, partial
    for a in range(n):
        partial[a] = splat(0)
    for i from 0 <= i < width by LANES:
        split_range(cells, offset + i, width, n, load(reach + i), shares)
        for a in range(n):
            store(out + a * width + i, shares[a])
            partial[a] = plus(partial[a], shares[a])
    for a in range(n):
        masses[a] = lane_sum(partial[a])


cdef inline void split(
    Pass* p, int64_t offset, const float* reach, float* out, float* masses, int n, int width
) noexcept nogil:
    """Split the opponent's range by action into `out` (n, width) and `masses` (n), and add it to their average."""
    p.cells_visited += n * width
    if n == 2:
        split_n(p.cells, offset, reach, out, masses, 2, width)
    elif n == 3:
        split_n(p.cells, offset, reach, out, masses, 3, width)
    else:
        split_n(p.cells, offset, reach, out, masses, n, width)


cdef void bet(
    Pass* p, const Block* block, const Node* node, float stake, const float* reach, float mass,
    float* out, float* scratch,
) noexcept nogil:
    """Add a betting decision's EVs to `out`. `stake` is what each player had put in before the round."""
    cdef int a, child, width = block.width, n = node.n_actions
    cdef int64_t offset = block.offset + node.row * width
    cdef float[3] masses
    cdef float* rows = scratch
    cdef float* evs = out
    cdef const Terms* terms = p.terms + block.round
    cdef bint mine = node.player == p.seat
    scratch += n * width
    if mine:
        fill(rows, 0, n * width)
    else:
        split(p, offset, reach, rows, masses, n, width)
    for a in range(n):
        if mine:
            evs = rows + a * width
        else:
            reach, mass = rows + a * width, masses[a]
            if mass <= NO_MASS:
                continue
        child = node.child[a]
        if child >= 0:
            bet(p, block, p.tree.nodes + child, stake, reach, mass, evs, scratch)
        elif child == FOLD:
            add_fold(evs, terms, reach, mass, fold_result(node, stake, p.seat), width)
        elif block.round == LAST_ROUND:
            add_showdown(evs, terms, reach, mass, stake_after(node, stake), width, scratch)
        else:
            draw_lazily(
                p, block, block.first_line + FIRST_LINE - child, stake_after(node, stake), reach, mass, evs, scratch
            )
    if mine:
        update(p, offset, rows, out, n, width)


cdef void narrow_bet(
    Pass* p, int64_t first, const Node* node, float stake, const lanes* reach, float mass, lanes* out
) noexcept nogil:
    """Write what `bet` adds, for a last round of one vector of buckets and no pair weight. Nine blocks in ten are such.

    `first` is the block's first cell. Vectors go by pointer: with AVX2 an argument is copied in quarters, and reading
    it back in halves stalls.
    """
    cdef int64_t offset = first + node.row * LANES
    cdef bint has_three = node.n_actions == 3
    cdef lanes[3] rows, evs
    p.cells_visited += node.n_actions * LANES
    if node.player == p.seat:
        narrow_action(p, first, node, 0, stake, reach, mass, &evs[0])
        narrow_action(p, first, node, 1, stake, reach, mass, &evs[1])
        if has_three:
            narrow_action(p, first, node, 2, stake, reach, mass, &evs[2])
            out[0] = update_regrets(p.cells, offset, LANES, 3, evs)
        else:
            out[0] = update_regrets(p.cells, offset, LANES, 2, evs)
        return
    if has_three:
        split_range(p.cells, offset, LANES, 3, reach[0], rows)
    else:
        split_range(p.cells, offset, LANES, 2, reach[0], rows)
    narrow_action(p, first, node, 0, stake, &rows[0], lane_sum(rows[0]), &evs[0])
    narrow_action(p, first, node, 1, stake, &rows[1], lane_sum(rows[1]), &evs[1])
    if has_three:
        narrow_action(p, first, node, 2, stake, &rows[2], lane_sum(rows[2]), &evs[2])
        out[0] = plus(plus(evs[0], evs[1]), evs[2])
    else:
        out[0] = plus(evs[0], evs[1])


cdef inline void narrow_action(
    Pass* p, int64_t first, const Node* node, int action, float stake, const lanes* reach, float mass, lanes* out
) noexcept nogil:
    cdef int child = node.child[action]
    if child == FOLD:
        out[0] = splat(fold_result(node, stake, p.seat) * mass)
    elif child < 0:
        out[0] = times(margins_of(reach[0], running_sum(reach[0]), mass), splat(stake_after(node, stake)))
    elif mass > NO_MASS:
        narrow_bet(p, first, p.tree.nodes + child, stake, reach, mass, out)
    else:
        out[0] = splat(0)


cdef void draw_lazily(
    Pass* p, const Block* block, int line_index, float stake, const float* reach, float mass,
    float* out, float* scratch,
) noexcept nogil:
    """Visit a draw if enough is at stake; otherwise pile up the range and answer with the last EVs."""
    cdef const Line* line = p.tree.lines + line_index
    if not is_lazy(p, block):
        draw(p, block, line, stake, reach, out, scratch)
        return
    cdef int width = block.width
    cdef float* pile = pile_of(p, line, width)
    cdef float* last_evs = pile + width
    cdef float piled_mass = pile_up(p, block, line_index, stake, reach, mass)
    if piled_mass:
        fill(last_evs, 0, width)
        draw(p, block, line, stake, pile, last_evs, scratch)
        scale(last_evs, last_evs, 1 / piled_mass, width)
        fill(pile, 0, width)
    add_scaled(out, last_evs, mass, width)


cdef inline void prefetch_draw(const Pass* p, const Line* line, int width) noexcept nogil:
    """Quiet lines are visited too seldom to stay in any cache, so all that a draw will read is asked for at once."""
    cdef int n_children = line.menu[OOP] * line.menu[IP]
    prefetch_cells(p.cells, line.offset, min((line.menu[OOP] + n_children) * width, 512))
    if not p.tree.is_trunk:
        prefetch_bytes(p.tree.blocks + line.first_child, n_children * sizeof(Block))
        prefetch_bytes(p.transitions + 2 * line.first_child, 2 * n_children * sizeof(void*))


cdef inline void prefetch_piles(const Pass* p, const Block* block) noexcept nogil:
    cdef const Line* lines = p.tree.lines + block.first_line
    cdef int i
    prefetch_bytes(p.clocks + 2 * block.first_line, 2 * block.n_lines * sizeof(Clock))
    for i in range(block.n_lines):
        prefetch_bytes(pile_of(p, lines + i, block.width), min(2 * block.width * sizeof(float), 512))


cdef void draw(
    Pass* p, const Block* block, const Line* line, float stake, const float* reach, float* out, float* scratch
) noexcept nogil:
    """Add the EVs of both players' draws, and all that follows, to `out`."""
    cdef int first, second, width = block.width, n_first = line.menu[OOP], n_second = line.menu[IP]
    cdef float[N_COUNTS] masses
    cdef float* ranges = scratch
    cdef float* evs = scratch + N_COUNTS * width
    scratch += 2 * N_COUNTS * width
    prefetch_draw(p, line, width)
    if p.seat == OOP:
        fill(evs, 0, n_first * width)
        for first in range(n_first):
            split(p, draw_at(&p.tree, block, line, IP, first).offset, reach, ranges, masses, n_second, width)
            for second in range(n_second):
                if masses[second] > NO_MASS:
                    descend(
                        p, block, child_of(line, first, second), stake, ranges + second * width,
                        evs + first * width, scratch,
                    )
        update(p, line.offset, evs, out, n_first, width)
        return
    split(p, line.offset, reach, ranges, masses, n_first, width)
    for first in range(n_first):
        if masses[first] > NO_MASS:
            fill(evs, 0, n_second * width)
            for second in range(n_second):
                descend(
                    p, block, child_of(line, first, second), stake, ranges + first * width,
                    evs + second * width, scratch,
                )
            update(p, draw_at(&p.tree, block, line, IP, first).offset, evs, out, n_second, width)


cdef inline void descend(
    Pass* p, const Block* parent, int child, float stake, const float* reach, float* out, float* scratch
) noexcept nogil:
    if not p.tree.is_trunk:
        enter(p, child, stake, reach, out, scratch)
    elif p.gathering:
        scale(p.links + child * parent.width, reach, 1, parent.width)
    else:
        add(out, p.links + child * parent.width, parent.width)


cdef inline void set_terms(Pass* p, int index) noexcept nogil:
    cdef const Transition* own = p.transitions[2 * index + p.seat]
    cdef const Transition* opponent = p.transitions[2 * index + 1 - p.seat]
    p.terms[p.tree.blocks[index].round] = Terms(own.terms, opponent.terms, own.n_terms, own.n_levels)


cdef void enter(Pass* p, int index, float stake, const float* reach, float* out, float* scratch) noexcept nogil:
    """Deal the new cards and play block `index`. `reach` and `out` are in the buckets before the draw."""
    cdef const Block* block = p.tree.blocks + index
    cdef const Transition* own = p.transitions[2 * index + p.seat]
    cdef const Transition* opponent = p.transitions[2 * index + 1 - p.seat]
    cdef const Node* entry = p.tree.nodes + block.entry
    cdef int width = block.width
    cdef float* drawn = scratch
    cdef float* evs = scratch + width
    cdef lanes[2] narrow  # the range and the EVs
    scratch += 2 * width
    # A small block's cells arrive while the range is carried across. Asking for them all at once would stall the core.
    prefetch_cells(p.cells, block.offset, 256)
    prefetch_piles(p, block)
    carry_range(drawn, opponent, reach, scratch)
    prefetch_cells(p.cells, block.offset + 256, 256)
    if width == LANES and block.round == LAST_ROUND and own.n_terms == 0 and p.shares == NULL:
        narrow[0] = load(drawn)
        narrow_bet(p, block.offset, entry, stake, &narrow[0], lane_sum(narrow[0]), &narrow[1])
        store(evs, narrow[1])
    else:
        set_terms(p, index)
        fill(evs, 0, width)
        bet(p, block, entry, stake, drawn, total(drawn, width), evs, scratch)
    if own.n_terms == own.n_terms_before:
        add_evs(out, own, evs, scratch)
    else:
        add_reweighted_evs(out, own, opponent, reach, evs, scratch)


cdef void add_reweighted_evs(
    float* out, const Transition* own, const Transition* opponent, const float* reach, const float* evs, float* scratch
) noexcept nogil:
    """From a block without the pair weight. Each state's EV is scaled by the share of `reach` that it meets, as the
    EVs of its other actions are, or the weight alone would draw it towards quiet lines or away from them."""
    cdef int width = own.n_levels_before * own.stride_before
    cdef Terms terms = Terms(own.terms_before, opponent.terms_before, own.n_terms_before, own.n_levels_before)
    cdef float mass = total(reach, width)
    cdef float* shares = scratch + width
    fill(scratch, 0, 2 * width)
    add_evs(scratch, own, evs, shares + width)
    add_fold(shares, &terms, reach, mass, 1 / mass if mass > NO_MASS else 0, width)
    weigh(scratch, scratch, shares, width)
    add(out, scratch, width)


cdef bint seed_decision(Decision decision, void* context) noexcept nogil:
    cdef const Seeding* seeding = <Seeding*> context
    cdef int a, i, first, run, n = decision.n_actions, width = decision.block.width, stride = decision.block.stride
    cdef int n_values = seeding.p.tree.n_values
    cdef const uint8_t* usual = usual_at(&seeding.p.tree, decision)
    cdef const uint8_t* forbidden = seeding.forbidden + decision.index * n_values
    cdef const int32_t* members = seeding.members + 2 * decision.block.map[decision.seat] * n_values
    cdef float regrets[N_COUNTS][LANES]
    cdef uint8_t mask
    for first from 0 <= first < stride by LANES:
        fill(regrets[0], 0, n * LANES)
        for i in range(LANES):
            regrets[min(usual[members[n_values + first + i]], n - 1)][i] = SEED_REGRET
            mask = forbidden[members[first + i]]
            for a in range(n if mask else 0):
                if mask >> a & 1:
                    regrets[a][i] = -INFINITY
        for run from 0 <= run < width by stride:
            for a in range(n):
                put_regrets(seeding.p.cells, decision.offset + a * width + run + first, load(regrets[a]))
    return True


@cython.final
cdef class Kernel:
    """Runs passes over the arrays of one `Regrets`, which must outlive it."""

    def __init__(self, owner):
        self.base.tree = view_tree(owner.tree)
        self.base.transitions = <const Transition**> address(owner.entries, sizeof(void*))
        self.base.cells = view_cells(owner)
        self.base.piles = <float*> address(owner.piles, sizeof(float))
        self.base.clocks = <Clock*> address(owner.clocks, sizeof(float))
        self.stake = owner.tree.start.settled_stake_bb

    def seed(self, const int32_t[:, :, ::1] members, const uint8_t[:, ::1] forbidden):
        """Start the regrets from the usual advice, and mask them.

        `members` (maps, 2, values) holds each bucket's best value and its middle one.
        `forbidden` (decisions, values) holds a bit for each action that a value may not take.
        """
        cdef Seeding seeding = Seeding(&self.base, &members[0, 0, 0], &forbidden[0, 0])
        with nogil:
            each_decision(&self.base.tree, seed_decision, &seeding)

    def lock(self, int seat, const uint8_t[::1] shares):
        """Hold `seat` to `shares` (cells), which must outlive this."""
        self.shares[seat] = &shares[0]

    cdef Pass begin(self, step):
        cdef Pass p = self.base
        p.seat, p.iteration = step.seat, step.iteration
        p.shares = self.shares[p.seat]
        p.cells.positive_discount, p.cells.negative_discount = step.positive_discount, step.negative_discount
        p.cells.average_weight, p.cells.dither = step.average_weight, int(step.dither * (1 << DROPPED_BITS))
        p.patience[0], p.patience[1], p.patience[2] = step.patience
        p.least_reach = step.least_reach
        return p

    def run_subgame(self, step, float[::1] link, float[::1] scratch):
        """Replace the opponent's range before the draw, `link`, by the EVs. Returns the cells visited."""
        cdef Pass p = self.begin(step)
        cdef float* reach = &scratch[0]
        cdef int width = link.shape[0]
        cdef uint64_t mode
        with nogil:
            mode = flush_denormals()
            scale(reach, &link[0], 1, width)
            fill(&link[0], 0, width)
            if total(reach, width) > 0:
                enter(&p, 0, self.stake, reach, &link[0], reach + width)
            restore_float_mode(mode)
        return p.cells_visited

    def run_trunk(self, step, const float[::1] reach, float[:, ::1] links, float[::1] out, float[::1] scratch):
        """With `out` None, write each subgame's range to the zeroed `links` (subgames, width).

        Otherwise `links` holds the subgames' EVs: update the trunk and add the root's EVs to `out`.
        """
        cdef Pass p = self.begin(step)
        cdef const Block* root = p.tree.blocks
        cdef float* evs = &scratch[0] if out is None else &out[0]
        cdef float* rest = &scratch[root.width]
        cdef float mass = total(&reach[0], root.width)
        cdef uint64_t mode
        p.gathering = out is None
        if p.gathering:
            p.cells.average_weight = 0
        p.links = &links[0, 0] if links.shape[0] else NULL
        with nogil:
            mode = flush_denormals()
            if root.entry == FIRST_LINE:
                draw(&p, root, p.tree.lines, self.stake, &reach[0], evs, rest)
            else:
                set_terms(&p, 0)
                bet(&p, root, p.tree.nodes + root.entry, self.stake, &reach[0], mass, evs, rest)
            restore_float_mode(mode)
