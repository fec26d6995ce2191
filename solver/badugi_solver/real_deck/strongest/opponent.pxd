# The opponent's range as real holdings, and what folds and showdowns against it are worth.
#
# Holdings that the policy plays alike form a group. A `reach` gives, by group, the weight of each holding.
from libc.stdint cimport int32_t
from libc.string cimport memset

from badugi_solver.real_deck.cards cimport N_VALUES, Rng, random_below, random_unit
from badugi_solver.real_deck.strongest.features cimport (
    N_FEATURES, Row, add_row, counts_of, plus_scaled, put_weights, row_at, row_minus, row_of, row_plus, row_times,
    scaled,
)
from badugi_solver.real_deck.strongest.holdings cimport EV_SIZE, Deck, Held, Sequence, draw_evenly, even_sequence
from badugi_solver.simd.vectors cimport fill
from badugi_solver.strategy.policy cimport Holding, Rows, TableView, chance_of, holding_of

cdef struct Group:
    float weights[N_FEATURES]  # of `put_weights`, summed over the holdings
    Holding holding
    int first
    int size

cdef struct Range:
    Held* holdings  # by group
    Group* groups
    int n_groups
    int n_seen

cdef struct Sorter:
    # Room to put holdings into groups.
    Held* unsorted
    int32_t* states  # by holding
    int32_t* places  # by state


cdef inline void form_groups(
    Range* out, const Deck* deck, const TableView* table, Sorter* sorter, int n_holdings
) noexcept nogil:
    """Make `out` from the sorter's holdings. This alone decides which holdings count as alike."""
    cdef int i, state, first = 0, n_states = table.n_levels * table.tree.n_values
    cdef const Held* held
    cdef Group* group
    cdef Row counts
    memset(sorter.places, 0, n_states * sizeof(int32_t))
    for i in range(n_holdings):
        sorter.states[i] = holding_of(table, sorter.unsorted[i].hand, sorter.unsorted[i].seen).state
        sorter.places[sorter.states[i]] += 1
    out.n_groups = 0
    for state in range(n_states):
        if sorter.places[state]:
            group = out.groups + out.n_groups
            group.first, group.size = first, sorter.places[state]
            sorter.places[state] = first
            first += group.size
            out.n_groups += 1
    for i in range(n_holdings):
        out.holdings[sorter.places[sorter.states[i]]] = sorter.unsorted[i]
        sorter.places[sorter.states[i]] += 1
    for state in range(out.n_groups):
        group = out.groups + state
        held, counts = out.holdings + group.first, row_of(0)
        for i in range(group.size):
            counts = row_plus(counts, counts_of(held[i].seen))
        group.holding = holding_of(table, held.hand, held.seen)
        put_weights(group.weights, deck.scales + out.n_seen, scaled(deck.scales + out.n_seen, counts, group.size))


cdef inline double mass_of(const Range* range_, const float* reach) noexcept nogil:
    cdef double mass = 0
    cdef int g
    for g in range(range_.n_groups):
        mass += <double> reach[g] * range_.groups[g].size
    return mass


cdef inline int draw_holdings(
    Held* out, int wanted, const Deck* deck, const Range* range_, const float* reach, int count, Rng* rng
) noexcept nogil:
    """Take holdings at even steps through `reach`, and let each draw. Returns how many: `wanted`, or one fewer."""
    cdef Sequence sequence = even_sequence(count, rng)
    cdef double due = random_unit(rng), per_mass = wanted / mass_of(range_, reach)
    cdef const Group* group
    cdef int g, at, end, n = 0
    for g in range(range_.n_groups):
        group = range_.groups + g
        due += per_mass * reach[g] * group.size
        end = min(<int> due, wanted)
        at = random_below(rng, group.size) if n < end else 0
        while n < end:
            out[n] = draw_evenly(deck, range_.holdings + group.first + at, range_.n_seen, count, &sequence)
            at, n = at + 1 if at + 1 < group.size else 0, n + 1
    return n


cdef inline double take_action(
    float* out, const Range* range_, const float* reach, const Rows* rows, int action
) noexcept nogil:
    """Write the part of `reach` that takes `action`, and return its mass."""
    cdef int g
    for g in range(range_.n_groups):
        out[g] = reach[g] * chance_of(rows, action, range_.groups[g].holding) if reach[g] else 0
    return mass_of(range_, out)


cdef inline Row faced(const Range* range_, const float* reach) noexcept nogil:
    """How much of the range a holding meets, as coefficients of its features."""
    cdef Row total = row_of(0)
    cdef int g
    for g in range(range_.n_groups):
        total = plus_scaled(total, row_at(range_.groups[g].weights), reach[g])
    return total


cdef inline void add_fold(float* evs, const Range* range_, const float* reach, float won) noexcept nogil:
    cdef Row result = row_times(faced(range_, reach), row_of(won))
    cdef int value
    for value in range(N_VALUES):
        add_row(evs + value * N_FEATURES, result)


cdef inline void add_showdown(
    float* evs, const Range* range_, const float* reach, float stake, float fee, float* scratch
) noexcept nogil:
    """Add each value's result against `reach`, less a `fee` whoever wins."""
    cdef Row here, total = row_of(0), margin
    cdef int g, value
    fill(scratch, 0, EV_SIZE)
    for g in range(range_.n_groups):
        here = row_times(row_at(range_.groups[g].weights), row_of(reach[g]))
        add_row(scratch + range_.groups[g].holding.value * N_FEATURES, here)
        total = row_plus(total, here)
    margin = row_times(total, row_of(stake - fee))
    for value in range(N_VALUES):
        here = row_times(row_at(scratch + value * N_FEATURES), row_of(stake))
        margin = row_minus(margin, here)
        add_row(evs + value * N_FEATURES, margin)
        margin = row_minus(margin, here)
