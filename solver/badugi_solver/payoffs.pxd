# What a fold and a showdown are worth, in big blinds: for a pair of hands, and for a range against every state.
from badugi_abstractions.tree cimport IP, OOP, Node
from badugi_solver.simd.vectors cimport (
    LANES, add_scaled, fill, lanes, last_lane, load, minus, plus, running_sum, splat, store, times, total, weigh,
)

cdef struct Terms:
    # The pair weight of card_model.py, for rows of `n_levels` runs that each list the values from the best.
    const float* own  # (n, width)
    const float* opponent
    int n
    int n_levels


cdef inline float stake_after(const Node* node, float stake) noexcept nogil:
    """What each player has put in once the round ends at `node`, given their `stake` before the round."""
    return stake + max(node.bets[OOP], node.bets[IP])


cdef inline float fold_result(const Node* node, float stake, int seat) noexcept nogil:
    """What `seat` wins if the player to act at `node` folds."""
    return (stake + node.bets[node.player]) * (-1 if node.player == seat else 1)


cdef inline int showdown_sign(int own_value, int opponent_value) noexcept nogil:
    return (own_value < opponent_value) - (own_value > opponent_value)


cdef inline void add_fold(
    float* out, const Terms* terms, const float* reach, float mass, float won, int width
) noexcept nogil:
    """Add `won` times the part of `reach`, whose total is `mass`, that each state meets."""
    cdef int i, term
    for i from 0 <= i < width by LANES:
        store(out + i, plus(load(out + i), splat(won * mass)))
    for term in range(terms.n):
        mass = weigh(NULL, reach, terms.opponent + term * width, width)
        add_scaled(out, terms.own + term * width, -won * mass, width)


cdef inline void add_margins(float* out, const float* held, float mass, float stake, int n) noexcept nogil:
    """Add `stake` times (what of `held` is worse, less what is better)."""
    cdef int i
    cdef lanes here, within, so_far, before = splat(0)
    for i from 0 <= i < n by LANES:
        here = load(held + i)
        within = running_sum(here)
        so_far = plus(before, within)
        before = plus(before, last_lane(within))
        here = minus(plus(splat(mass), here), plus(so_far, so_far))
        store(out + i, plus(load(out + i), times(here, splat(stake))))


cdef inline void add_showdown(
    float* out, const Terms* terms, const float* reach, float mass, float stake, int width, float* scratch
) noexcept nogil:
    """Add each state's result against `reach`. Every term of the pair weight costs one more running sum."""
    cdef int i, level, term, at, n = width // terms.n_levels
    cdef float* held = scratch
    cdef float* margins = scratch + n
    cdef lanes x
    if terms.n == 0 and terms.n_levels == 1:
        add_margins(out, reach, mass, stake, width)
        return
    for term in range(-1, terms.n):  # -1 is the constant
        fill(held, 0, 2 * n)
        for level in range(terms.n_levels):
            at = term * width + level * n
            for i from 0 <= i < n by LANES:
                x = load(reach + level * n + i)
                store(held + i, plus(load(held + i), x if term < 0 else times(x, load(terms.opponent + at + i))))
        add_margins(margins, held, total(held, n), stake if term < 0 else -stake, n)
        for level in range(terms.n_levels):
            at = term * width + level * n
            for i from 0 <= i < n by LANES:
                x = load(margins + i) if term < 0 else times(load(margins + i), load(terms.own + at + i))
                store(out + level * n + i, plus(load(out + level * n + i), x))
