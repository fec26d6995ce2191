# The exploiter's EVs, which for each hand value are linear in its features: through a draw, and through a decision.
from libc.stdint cimport uint8_t

from badugi_abstractions.tree cimport N_COUNTS
from badugi_solver.real_deck.cards cimport N_VALUES, PADDED_VALUES
from badugi_solver.real_deck.strongest.features cimport (
    CONSTANT, N_FEATURES, Row, add_row, dot, plus_scaled, put_row, row_at, row_minus, row_of, row_plus, row_sum,
    row_times,
)
from badugi_solver.real_deck.strongest.holdings cimport EV_SIZE, N_SAMPLES, Outcomes
from badugi_solver.real_deck.strongest.plan cimport Choice, put_margin
from badugi_solver.simd.vectors cimport fill, if_above, larger, splat
from badugi_solver.strategy.policy cimport Holding, Rows, chance_of

cdef struct Samples:
    # The sample holdings for one number of cards seen.
    const float* features  # (values, features, samples)
    const float* means  # (values, features)
    const Holding* holdings  # (values, samples), as the policy sees them


cdef inline void evs_before_draw(
    float* out, const Outcomes* outcomes, const float* after, float* scratch
) noexcept nogil:
    cdef Row slopes, shifted, there
    cdef int kind, i, value
    for kind in range(outcomes.n_kinds):
        slopes = shifted = row_of(0)
        for i in range(outcomes.starts[kind], outcomes.starts[kind + 1]):
            there = row_at(after + outcomes.values[i] * N_FEATURES)
            slopes = plus_scaled(slopes, there, outcomes.chances[i])
            shifted = row_plus(shifted, row_times(there, row_at(outcomes.shifts + i * N_FEATURES)))
        put_row(scratch + kind * N_FEATURES, slopes)
        scratch[kind * N_FEATURES + CONSTANT] += row_sum(shifted)
    for value in range(N_VALUES):
        put_row(out + value * N_FEATURES, row_at(scratch + outcomes.kinds[value] * N_FEATURES))


cdef inline void range_after_draw(
    float* out, const Outcomes* outcomes, const float* before, float* scratch
) noexcept nogil:
    """For a range over hand values."""
    cdef int kind, i, value
    fill(scratch, 0, PADDED_VALUES)
    fill(out, 0, PADDED_VALUES)
    for value in range(N_VALUES):
        scratch[outcomes.kinds[value]] += before[value]
    for kind in range(outcomes.n_kinds):
        if scratch[kind]:
            for i in range(outcomes.starts[kind], outcomes.starts[kind + 1]):
                out[outcomes.values[i]] += scratch[kind] * outcomes.chances[i]


cdef inline bint plays_by_value(const Rows* rows) noexcept nogil:
    return rows.level_shares == NULL


cdef inline Row sample_chances(const Samples* samples, const Rows* rows, int action, int value) noexcept nogil:
    cdef const Holding* holdings = samples.holdings + value * N_SAMPLES
    cdef float chances[N_SAMPLES]
    cdef int i
    if action >= rows.n or plays_by_value(rows):
        return row_of(chance_of(rows, action, holdings[0]))
    for i in range(N_SAMPLES):
        chances[i] = chance_of(rows, action, holdings[i])
    return row_at(chances)


cdef inline Row sample_evs(const Samples* samples, const float* coefficients, int value) noexcept nogil:
    cdef const float* features = samples.features + value * N_FEATURES * N_SAMPLES
    cdef Row even = row_of(0), odd = row_of(0)
    cdef int i
    for i in range(0, N_FEATURES, 2):
        even = plus_scaled(even, row_at(features + i * N_SAMPLES), coefficients[i])
        odd = plus_scaled(odd, row_at(features + (i + 1) * N_SAMPLES), coefficients[i + 1])
    return row_plus(even, odd)


cdef inline void take_the_best(Row* chances, const Row* evs, int allowed, int n_actions) noexcept nogil:
    """Each sample moves its chances of the allowed actions to the best of them."""
    cdef Row best = row_of(-1e30), kept = row_of(0), moved
    cdef int a
    for a in range(n_actions):
        if (allowed >> a) & 1:
            best = Row(larger(best.low, evs[a].low), larger(best.high, evs[a].high))
        else:
            kept = row_plus(kept, chances[a])
    moved = row_minus(row_of(1), kept)
    for a in range(n_actions):
        if (allowed >> a) & 1:
            chances[a].low = if_above(best.low, evs[a].low, splat(0), moved.low)
            chances[a].high = if_above(best.high, evs[a].high, splat(0), moved.high)
            moved = row_minus(moved, chances[a])


cdef inline bint may_overtake(Row lead, float close) noexcept nogil:
    """Whether a `lead` for each sample comes within four standard deviations of being `close`."""
    cdef float mean = row_sum(lead) / N_SAMPLES
    cdef Row deviation = row_minus(lead, row_of(mean))
    return mean <= close or (mean - close) * (mean - close) < 16 * dot(deviation, deviation) / N_SAMPLES


cdef inline void record(
    Choice* choice, const float* coefficients, const Row* evs, const float* shares, int n, int value
) noexcept nogil:
    cdef int a, best = -1, rivals = 0
    for a in range(n):
        choice.shares[a][value] = <uint8_t> (255 * shares[a] + <float> 0.5)
        if (choice.allowed >> a) & 1 and (best < 0 or row_sum(evs[a]) > row_sum(evs[best])):
            best = a
    for a in range(n):
        if (choice.allowed >> a) & 1 and may_overtake(row_minus(evs[best], evs[a]), choice.close):
            rivals |= 1 << a
    choice.rivals[value], choice.first_margin[value] = rivals, choice.n_margins
    for a in range(n if rivals & (rivals - 1) else 0):
        if (rivals >> a) & 1:
            put_margin(
                choice.margins + choice.n_margins,
                row_minus(row_at(coefficients + a * EV_SIZE), row_at(coefficients + best * EV_SIZE)),
            )
            choice.n_margins += 1


cdef inline void add_decision(
    float* out, const float* action_evs, int n_actions, const Samples* samples, const Rows* rows, Choice* choice
) noexcept nogil:
    """Add the EVs of a decision, given each action's. Without a `choice` to fill, the exploiter follows `rows`.

    The samples' results lie on no one plane. We take the mean of their slopes, through the mean of their results.
    """
    cdef Row evs[N_COUNTS]
    cdef Row chances[N_COUNTS]
    cdef float shares[N_COUNTS]
    cdef Row slopes, results
    cdef const float* here
    cdef int value, a, allowed = 0 if choice == NULL else choice.allowed
    for value in range(N_VALUES):
        here, slopes, results = action_evs + value * N_FEATURES, row_of(0), row_of(0)
        if choice == NULL and plays_by_value(rows):
            for a in range(n_actions):
                shares[a] = chance_of(rows, a, samples.holdings[value * N_SAMPLES])
                slopes = plus_scaled(slopes, row_at(here + a * EV_SIZE), shares[a])
            add_row(out + value * N_FEATURES, slopes)
            continue
        for a in range(n_actions):
            evs[a] = sample_evs(samples, here + a * EV_SIZE, value)
            if not (allowed >> a) & 1:
                chances[a] = sample_chances(samples, rows, a, value)
        take_the_best(chances, evs, allowed, n_actions)
        for a in range(n_actions):
            shares[a] = row_sum(chances[a]) / N_SAMPLES
            slopes = plus_scaled(slopes, row_at(here + a * EV_SIZE), shares[a])
            results = row_plus(results, row_times(chances[a], evs[a]))
        add_row(out + value * N_FEATURES, slopes)
        out[value * N_FEATURES + CONSTANT] += (
            row_sum(results) / N_SAMPLES - dot(slopes, row_at(samples.means + value * N_FEATURES))
        )
        if choice != NULL:
            record(choice, here, evs, shares, n_actions, value)
