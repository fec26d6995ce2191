"""The walk of planning.py over one table, for the exploiter in one seat.

Each function adds the exploiter's EVs at a `Place` to `out`. They are not divided by the opponent's mass.
"""
import numpy as np

cimport cython
from libc.math cimport pow
from libc.stdint cimport int32_t, uint64_t
from libc.string cimport memcpy

from badugi_abstractions.tree cimport (
    FIRST_LINE, FOLD, IP, LAST_ROUND, N_COUNTS, OOP, Block, Line, Node, address, bet_at, child_of, draw_at,
)
from badugi_solver.payoffs cimport fold_result, stake_after
from badugi_solver.real_deck.cards cimport HAND_SIZE, N_VALUES, PADDED_VALUES, Rng, rng_for
from badugi_solver.real_deck.strongest.features cimport N_FEATURES, put_row
from badugi_solver.real_deck.strongest.holdings cimport EV_SIZE, N_SAMPLES, CardTables, Held, view_card_tables
from badugi_solver.real_deck.strongest.opponent cimport (
    Group, Range, Sorter, add_fold, add_showdown, draw_holdings, faced, form_groups, mass_of, take_action,
)
from badugi_solver.real_deck.strongest.own_evs cimport Samples, add_decision, evs_before_draw, range_after_draw
from badugi_solver.real_deck.strongest.plan cimport (
    ROOT_HISTORY, Choice, PlanView, choice_at, draft_choice, extended, keep_choice, view_plan,
)
from badugi_solver.simd.vectors cimport add, fill, flush_denormals, restore_float_mode, total
from badugi_solver.strategy.policy cimport Holding, Rows, TableView, holding_of, mean_chance_of, rows_at, view_table

cdef struct Effort:
    # As in effort.py.
    double holdings
    double power
    double walk_from
    double free_from
    double allow_from
    double look_ahead_from
    double bet_share
    double draw_share
    double off_menu_share
    double fee
    double close

cdef struct Walk:
    int seat
    uint64_t seed
    Effort effort
    TableView table
    CardTables cards
    const Holding* sample_holdings  # (cards seen, values, samples)
    PlanView earlier
    Range ranges[LAST_ROUND + 1]  # the opponent's, in each round of the line at hand
    Sorter sorter
    int most_holdings
    int width  # of a row of scratch
    void* survey  # the `Survey` of planning.py

cdef struct Place:
    uint64_t history
    const Block* block
    float stake
    const Range* opponent
    const float* reach
    double mass  # of `reach`
    # How often the exploiter may come here with each value, and in all. This only shares out the effort.
    const float* own
    double own_mass
    int n_seen
    float* scratch


cdef inline double traffic(const Place* place) noexcept nogil:
    return place.mass * place.own_mass


cdef inline int holdings_for(const Effort* effort, double traffic) noexcept nogil:
    return <int> (effort.holdings * pow(traffic, effort.power)) + 2


cdef inline float* take_rows(const Walk* walk, Place* place, int n) noexcept nogil:
    place.scratch += n * walk.width
    return place.scratch - n * walk.width


cdef inline bint is_settled(const Walk* walk, const Place* place, float stake, float* out) noexcept nogil:
    """Deal with a place that is too rare to walk. It counts as a showdown less a fee, or the guess would be a lure."""
    if place.mass > 0 and traffic(place) >= walk.effort.walk_from:
        return False
    if place.mass > 0:
        add_showdown(out, place.opponent, place.reach, stake, stake * walk.effort.fee, place.scratch)
    return True


cdef Place after_opponent(const Walk* walk, Place place, const Rows* rows, int action) noexcept nogil:
    cdef float* reach = take_rows(walk, &place, 1)
    place.mass = take_action(reach, place.opponent, place.reach, rows, action)
    place.reach, place.history = reach, extended(place.history, action)
    return place


cdef Place after_own(const Walk* walk, Place place, const Rows* rows, int action, double least) noexcept nogil:
    """The exploiter may act as the strategy does, or as it planned to before. Where that would earn it the freedom to
    take the action, every hand is also taken to do so with the chance `least`."""
    cdef const Choice* earlier = choice_at(&walk.earlier, place.history)
    cdef float* own = take_rows(walk, &place, 1)
    cdef float chance, floor = 0
    cdef int value
    if traffic(&place) >= walk.effort.free_from and traffic(&place) * least >= walk.effort.allow_from:
        floor = least
    fill(own, 0, PADDED_VALUES)
    for value in range(N_VALUES):
        chance = mean_chance_of(rows, action, value)
        if earlier != NULL:
            chance = <float> 0.25 * chance + <float> (0.75 / 255) * earlier.shares[action][value]
        own[value] = place.own[value] * max(chance, floor)
    place.own, place.own_mass, place.history = own, total(own, PADDED_VALUES), extended(place.history, action)
    return place


cdef int decide(
    const Walk* walk, const Place* place, const Rows* rows, const float* evs, int n_actions, int allowed,
    const float* after, float* out
) except -1 nogil:
    """`evs` are the actions', and at a draw `after` are those once the cards have come."""
    cdef Choice* choice = NULL
    cdef int first = place.n_seen * N_VALUES
    cdef Samples samples = Samples(
        walk.cards.samples + first * N_FEATURES * N_SAMPLES, walk.cards.means + first * N_FEATURES,
        walk.sample_holdings + first * N_SAMPLES,
    )
    if traffic(place) < walk.effort.look_ahead_from:
        after = NULL
    if traffic(place) >= walk.effort.free_from and allowed & (allowed - 1):
        choice = draft_choice(place.scratch, allowed, walk.effort.close * place.stake * place.mass)
    add_decision(out, evs, n_actions, &samples, rows, choice)
    if choice != NULL:
        with gil:
            keep_choice((<object> walk.survey).plan, place.history, choice, after)
    return 0


cdef int walk_bet(Walk* walk, Place place, int index, float* out) except -1 nogil:
    cdef const Node* node = walk.table.tree.nodes + index
    if is_settled(walk, &place, stake_after(node, place.stake), out):
        return 0
    cdef Rows rows = rows_at(&walk.table, bet_at(&walk.table.tree, place.block, index))
    cdef Place child
    cdef int a, allowed = 0
    cdef bint is_last = place.block.round == LAST_ROUND
    if node.player != walk.seat:
        for a in range(node.n_actions):
            walk_action(walk, after_opponent(walk, place, &rows, a), node, a, out)
        return 0
    cdef float* evs = take_rows(walk, &place, node.n_actions)
    fill(evs, 0, node.n_actions * EV_SIZE)
    for a in range(node.n_actions):
        child = after_own(walk, place, &rows, a, walk.effort.bet_share)
        if is_last and traffic(&place) >= walk.effort.free_from:
            child.own, child.own_mass = place.own, place.own_mass  # no more holdings are needed, so try everything
        walk_action(walk, child, node, a, evs + a * EV_SIZE)
        allowed |= (node.child[a] == FOLD or traffic(&child) >= walk.effort.allow_from) << a
    return decide(walk, &place, &rows, evs, node.n_actions, allowed, NULL, out)


cdef int walk_action(Walk* walk, Place place, const Node* node, int action, float* out) except -1 nogil:
    cdef int child = node.child[action]
    if place.mass == 0:
        return 0
    if child >= 0:
        return walk_bet(walk, place, child, out)
    if child == FOLD:
        add_fold(out, place.opponent, place.reach, fold_result(node, place.stake, walk.seat))
        return 0
    place.stake = stake_after(node, place.stake)
    if place.block.round == LAST_ROUND:
        add_showdown(out, place.opponent, place.reach, place.stake, 0, place.scratch)
        return 0
    return walk_draws(walk, place, FIRST_LINE - child, out)


cdef int walk_draws(Walk* walk, Place place, int line_index, float* out) except -1 nogil:
    cdef const Line* line = walk.table.tree.lines + place.block.first_line + line_index
    if walk.seat == OOP:
        return walk_own_draw(walk, place, line, 0, out)
    if is_settled(walk, &place, place.stake, out):
        return 0
    cdef Rows rows = rows_at(&walk.table, draw_at(&walk.table.tree, place.block, line, OOP, 0))
    cdef int count
    for count in range(rows.n):
        walk_own_draw(walk, after_opponent(walk, place, &rows, count), line, count, out)
    return 0


cdef int walk_own_draw(Walk* walk, Place place, const Line* line, int oop_count, float* out) except -1 nogil:
    if is_settled(walk, &place, place.stake, out):
        return 0
    cdef Rows rows = rows_at(&walk.table, draw_at(&walk.table.tree, place.block, line, walk.seat, oop_count))
    cdef float* evs = take_rows(walk, &place, N_COUNTS)
    cdef float* after = take_rows(walk, &place, N_COUNTS)
    cdef Place child
    cdef int count, allowed = 0, n_counts = rows.n
    cdef double least
    for count in range(N_COUNTS):
        least = walk.effort.draw_share if count < rows.n else walk.effort.off_menu_share
        child = after_own(walk, place, &rows, count, least)
        if traffic(&child) >= walk.effort.allow_from:
            allowed, n_counts = allowed | (1 << count), max(n_counts, count + 1)
        fill(evs + count * EV_SIZE, 0, EV_SIZE)
        fill(after + count * EV_SIZE, 0, EV_SIZE)
        if not is_settled(walk, &child, place.stake, evs + count * EV_SIZE):
            walk_count(walk, child, line, oop_count, count, after + count * EV_SIZE, evs + count * EV_SIZE)
    return decide(walk, &place, &rows, evs, n_counts, allowed, after, out)


cdef int walk_count(
    Walk* walk, Place place, const Line* line, int oop_count, int count, float* after, float* out
) except -1 nogil:
    """The exploiter draws `count`. `after` gets the EVs once it has its cards."""
    cdef int reply, n_seen = place.n_seen
    cdef float* own = take_rows(walk, &place, 1)
    cdef Rows rows
    if count:
        range_after_draw(own, &walk.cards.outcomes[n_seen][count], place.own, place.scratch)
        place.own, place.n_seen = own, n_seen + count
    if walk.seat == IP:
        walk_next_round(walk, place, child_of(line, oop_count, count), oop_count, after)
    else:
        rows = rows_at(&walk.table, draw_at(&walk.table.tree, place.block, line, IP, count))
        for reply in range(rows.n):
            walk_next_round(walk, after_opponent(walk, place, &rows, reply), child_of(line, count, reply), reply, after)
    if count:
        evs_before_draw(out, &walk.cards.outcomes[n_seen][count], after, place.scratch)
    else:
        add(out, after, EV_SIZE)
    return 0


cdef int walk_next_round(Walk* walk, Place place, int child, int opponent_count, float* out) except -1 nogil:
    if is_settled(walk, &place, place.stake, out):
        return 0
    if not walk.table.tree.is_trunk:
        return walk_block(walk, place, child, opponent_count, out)
    with gil:
        return leave_trunk(walk, &place, child, opponent_count, out)


cdef int walk_block(Walk* walk, Place place, int index, int opponent_count, float* out) except -1 nogil:
    """The opponent draws, with as many holdings as the place deserves, and the next round begins."""
    cdef Rng rng = rng_for(walk.seed, place.history, walk.seat)
    cdef int g, n = min(holdings_for(&walk.effort, traffic(&place)), walk.most_holdings)
    place.block = walk.table.tree.blocks + index
    cdef Range* drawn = &walk.ranges[place.block.round]
    n = draw_holdings(walk.sorter.unsorted, n, &walk.cards.deck, place.opponent, place.reach, opponent_count, &rng)
    drawn.n_seen = place.opponent.n_seen + opponent_count
    form_groups(drawn, &walk.cards.deck, &walk.table, &walk.sorter, n)
    cdef float* reach = take_rows(walk, &place, 1)
    for g in range(drawn.n_groups):
        reach[g] = place.mass / n
    place.opponent, place.reach = drawn, reach
    return walk_bet(walk, place, place.block.entry, out)


cdef int leave_trunk(const Walk* walk, const Place* place, int subgame, int opponent_count, float* out) except -1:
    """Add a subgame's EVs if they are known, and otherwise ask for them."""
    survey = <object> walk.survey
    if place.history in survey.evs:
        add(out, <float*> address(survey.evs[place.history], 4), EV_SIZE)
        return 0
    reach = np.array(<float[:place.opponent.n_groups]> <float*> place.reach)
    own = np.array(<float[:PADDED_VALUES]> <float*> place.own)
    survey.ask(place.history, subgame, traffic(place), opponent_count, place.n_seen, place.stake, reach, own)
    return 0


@cython.final
cdef class Walker:
    """A walk of one table, and the memory that it needs for up to `most_holdings` of the opponent's at once."""

    cdef Walk walk
    cdef list memory
    cdef object survey

    def __init__(self, survey, table, int most_holdings):
        cdef Walk* walk = &self.walk
        cdef int round_index, n_states
        self.memory, self.survey = [table], survey
        walk.seat, walk.seed, walk.effort, walk.survey = survey.seat, survey.seed, vars(survey.effort), <void*> survey
        walk.table, walk.earlier = view_table(table), view_plan(survey.earlier)
        view_card_tables(&walk.cards, survey.cards)
        walk.sample_holdings = <Holding*> address(survey.sample_holdings, 1)
        n_states = walk.table.n_levels * walk.table.tree.n_values
        walk.most_holdings, walk.width = most_holdings, max(<int> EV_SIZE, n_states)
        walk.sorter.unsorted = <Held*> self.allocate(most_holdings * sizeof(Held))
        walk.sorter.states = <int32_t*> self.allocate(most_holdings * sizeof(int32_t))
        walk.sorter.places = <int32_t*> self.allocate(n_states * sizeof(int32_t))
        for round_index in range(walk.table.tree.blocks.round, LAST_ROUND + 1):
            walk.ranges[round_index].holdings = <Held*> self.allocate(most_holdings * sizeof(Held))
            walk.ranges[round_index].groups = <Group*> self.allocate(n_states * sizeof(Group))

    cdef void* allocate(self, size_t n_bytes) except NULL:
        self.memory.append(np.empty(n_bytes, np.uint8))
        return address(self.memory[len(self.memory) - 1], 1)

    cdef Range* first_range(self) noexcept:
        return &self.walk.ranges[self.walk.table.tree.blocks.round]

    @property
    def width(self):
        return self.walk.width

    def deal(self, holdings):
        """Give the opponent the trunk's `holdings`, of four cards each."""
        memcpy(self.walk.sorter.unsorted, address(holdings, sizeof(Held)), len(holdings) * sizeof(Held))
        self.first_range().n_seen = HAND_SIZE
        form_groups(self.first_range(), &self.walk.cards.deck, &self.walk.table, &self.walk.sorter, len(holdings))

    def walk_trunk(self, const double[::1] weights, const float[::1] own, float stake, float[::1] scratch):
        """`weights` (1092) are those of each of the opponent's holdings, by value, and `own` (1096) is the exploiter's
        range. Returns the EVs (1092, 16), and the coefficients (16) of how much of the opponent's range is met."""
        cdef float[:, ::1] evs = np.zeros((N_VALUES, N_FEATURES), np.float32)
        cdef float[::1] met = np.empty(N_FEATURES, np.float32)
        cdef Walk* walk = &self.walk
        cdef const Range* opponent = self.first_range()
        cdef const Block* block = walk.table.tree.blocks
        cdef float* reach = &scratch[0]
        cdef int g
        for g in range(opponent.n_groups):
            reach[g] = weights[opponent.groups[g].holding.value]
        put_row(&met[0], faced(opponent, reach))
        cdef Place place = Place(
            ROOT_HISTORY, block, stake, opponent, reach, mass_of(opponent, reach), &own[0], 1, HAND_SIZE,
            reach + walk.width,
        )
        with nogil:
            if block.entry >= 0:
                walk_bet(walk, place, block.entry, &evs[0, 0])
            else:
                walk_draws(walk, place, 0, &evs[0, 0])
        return np.asarray(evs), np.asarray(met)

    def walk_subgame(self, Walker trunk, entry, float[::1] scratch):
        """The EVs (1092, 16) at an `Entry` that `trunk` asked for."""
        cdef float[:, ::1] evs = np.zeros((N_VALUES, N_FEATURES), np.float32)
        cdef const float* reach = <float*> address(entry.reach, 4)
        cdef const float* own = <float*> address(entry.own, 4)
        cdef Place place = Place(
            entry.history, NULL, entry.stake, trunk.first_range(), reach, mass_of(trunk.first_range(), reach), own,
            total(own, PADDED_VALUES), entry.n_seen, &scratch[0],
        )
        cdef int opponent_count = entry.opponent_count
        cdef uint64_t mode = flush_denormals()
        try:
            with nogil:
                walk_block(&self.walk, place, 0, opponent_count, &evs[0, 0])
        finally:
            restore_float_mode(mode)
        return np.asarray(evs)


def holdings_wanted(effort, double traffic):
    cdef Effort view = vars(effort)
    return holdings_for(&view, traffic)


def as_policy_sees(table, holdings):
    """A `Holding` for each of `holdings`, as bytes."""
    cdef TableView view = view_table(table)
    cdef const Held* held = <Held*> address(holdings, sizeof(Held))
    out = np.empty(holdings.size * sizeof(Holding), np.uint8)
    cdef Holding* seen_as = <Holding*> address(out, 1)
    cdef Py_ssize_t i
    for i in range(holdings.size):
        seen_as[i] = holding_of(&view, held[i].hand, held[i].seen)
    return out
