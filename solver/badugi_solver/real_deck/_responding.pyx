"""The hero as the model's best response, and what the cards that it has seen add from the last draw on."""
from libc.math cimport INFINITY

from badugi_abstractions.tree cimport FIRST_LINE, FOLD, IP, LAST_ROUND, N_COUNTS, OOP, Line, Node, draw_at, usual_at
from badugi_solver.evaluation._evs cimport Ranges, after_draw, before_draw, next_round
from badugi_solver.payoffs cimport fold_result, showdown_sign
from badugi_solver.real_deck.cards cimport N_CARDS, Hand, card_bits
from badugi_solver.real_deck.removal cimport chances_in_deck, mean_after_draw, removal_weights
from badugi_solver.real_deck.rounds cimport (
    INFORMED_DRAWS, MAX_NODES, N, draw_rows, draws_after, holding_after, opponent_line, pair_ev, taking,
)
from badugi_solver.simd.vectors cimport add, fill, weigh
from badugi_solver.strategy.policy cimport Holding, Rows

# Counts within this share of the stake of the best are valued again with the seen cards.
cdef float CLOSE = 0.15


cdef void add_best(float* out, const float* evs, int n, uint8_t* choices) noexcept nogil:
    """Add each hand's best of `evs` (n, N), and note which it is."""
    cdef int a, i, best
    for i in range(N):
        best = 0
        for a in range(1, n):
            best = a if evs[a * N + i] > evs[best * N + i] else best
        choices[i] = best
        out[i] += evs[best * N + i]


cdef void opponent_draws(const Match* match, Round* round, int index, float* scratch) noexcept nogil:
    """Fill in `round.drawn` for a line."""
    cdef const Line* line = opponent_line(match, round, index)
    cdef int seen, count, seat = 1 - match.walk.seat
    cdef float* drawn
    cdef Rows rows
    for seen in range(line.menu[OOP] if seat == IP else 1):
        rows = draw_rows(match, round, index, seat, seen)
        for count in range(N_COUNTS):
            drawn = round.drawn[seen][count]
            round.drawn_mass[seen][count] = 0
            if count < rows.n:
                round.drawn_mass[seen][count] = taking(
                    scratch if count else drawn, round.lines[index].opponent, &rows, count
                )
            if round.drawn_mass[seen][count] == 0:
                fill(drawn, 0, N)
            elif count:
                after_draw(draws_after(match, round) + count, scratch, drawn, scratch + N)


cdef float add_next_round(
    const Match* match, const Round* round, int index, int own_count, int count, const float* weights, float* out,
    float* held, float* scratch,
) noexcept nogil:
    """Add the best response's EVs after both draws, and return the mass of the opponent's range there.

    `own_count` is on the opponent's menu. If there are `weights`, they apply to that range, which is added to `held`.
    """
    cdef const Line* line = opponent_line(match, round, index)
    cdef bint first = match.walk.seat == OOP
    cdef Ranges ranges = round.lines[index]
    ranges.opponent = round.drawn[own_count if first else 0][count]
    ranges.mass = round.drawn_mass[own_count if first else 0][count]
    if weights != NULL:
        ranges.mass = weigh(scratch, ranges.opponent, weights, N)
        ranges.opponent = scratch
        add(held, scratch, N)
    if ranges.mass > 0:
        next_round(
            &match.walk, line, NULL, own_count if first else count, count if first else own_count, ranges, out,
            scratch + N,
        )
    return ranges.mass


cdef void best_draws(const Match* match, Round* round, int index, float* out, float* scratch) noexcept nogil:
    """Note the best response's counts on a line, and add its EVs to `out`."""
    cdef const Line* line = opponent_line(match, round, index)
    cdef int i, seen, own_count, count, seat = match.walk.seat
    cdef const uint8_t* usual
    cdef uint8_t* best
    cdef float* evs = scratch
    cdef float* later = scratch + N_COUNTS * N
    cdef float mass, margin
    scratch = later + N
    opponent_draws(match, round, index, scratch)
    for seen in range(line.menu[OOP] if seat == IP else 1):
        best = round.best_counts[index][seen]
        mass = round.drawn_mass[0][seen] if seat == IP else round.lines[index].mass
        if mass == 0:
            usual = usual_at(
                &match.walk.opponent.tree,
                draw_at(&match.walk.opponent.tree, round.start.opponent_block, line, seat, seen),
            )
            for i in range(N):
                best[i], round.close_counts[index][seen][i] = usual[i], 0
            continue
        for own_count in range(N_COUNTS):
            if own_count < line.menu[seat]:
                fill(later, 0, N)
                for count in range(line.menu[1 - seat]):
                    if seat == OOP or count == seen:
                        add_next_round(match, round, index, own_count, count, NULL, later, NULL, scratch)
            before_draw(draws_after(match, round) + own_count, later, evs + own_count * N, N, scratch)
        add_best(out, evs, N_COUNTS, best)
        if match.informed and round.index == LAST_ROUND - 1:
            margin = CLOSE * round.lines[index].stake * mass
            for i in range(N):
                round.close_counts[index][seen][i] = 0
                for own_count in range(N_COUNTS):
                    round.close_counts[index][seen][i] |= (
                        (evs[own_count * N + i] > evs[best[i] * N + i] - margin) << own_count
                    )


cdef float informed_bets(
    const Match* match, const Round* round, int index, const float* reach, const float* weights,
    const float* signed_weights, uint8_t* plan,
) noexcept nogil:
    """Write one hand's best `plan` for the last round against `reach` times `weights`, and return its value."""
    cdef const Node* node = round.nodes + index
    cdef bint is_hero = node.player == match.walk.seat
    cdef int a, child, at = index - round.entry
    cdef float value, result = -INFINITY if is_hero else 0
    for a in range(node.n_actions):
        child = node.child[a]
        if not is_hero:
            if round.mass[at][a] == 0:
                continue
            reach = round.reach[at][a]
        if child >= 0:
            value = informed_bets(match, round, child, reach, weights, signed_weights, plan)
        elif child == FOLD:
            value = fold_result(node, round.start.stake, match.walk.seat) * weigh(NULL, reach, weights, N)
        else:
            value = round.lines[FIRST_LINE - child].stake * weigh(NULL, reach, signed_weights, N)
        if not is_hero:
            result += value
        elif value > result:
            result, plan[at] = value, a
    return result


cdef float informed_gain(
    const Match* match, const Round* round, const SampledDeal* deal, const int* counts, const uint8_t* deck, int n_left
) noexcept nogil:
    """An estimate of what the seen cards add in the last round, from a few of the hero's draws."""
    cdef int seat = match.walk.seat, own_count = counts[seat], count = counts[1 - seat]
    cdef Holding own, opponent
    cdef int i, k, n_draws = INFORMED_DRAWS if own_count else 1
    cdef int n_others = n_left - own_count - count + 1 if count else 1
    cdef float* weights = match.scratch
    cdef float* signed_weights = weights + N
    cdef uint8_t plan[MAX_NODES]
    cdef uint8_t model_plan[MAX_NODES]
    cdef const uint8_t* cards
    cdef bint differs
    cdef float gain = 0
    if round.start.mass == 0:
        return 0
    for k in range(n_draws):
        cards = deck + k * own_count
        own = holding_after(match, deal, seat, own_count, cards)
        removal_weights(deal.seen[seat] | card_bits(cards, own_count), round.start.opponent_seen, weights)
        for i in range(N):
            signed_weights[i] = weights[i] * showdown_sign(own.value, i)
        for i in range(MAX_NODES):
            plan[i] = model_plan[i] = round.rows[i].pure[own.value] if round.rows[i].pure != NULL else 0
        informed_bets(match, round, round.entry, round.start.opponent, weights, signed_weights, plan)
        differs = False
        for i in range(MAX_NODES):
            differs |= plan[i] != model_plan[i]
        for i in range(n_others if differs else 0):
            opponent = holding_after(match, deal, 1 - seat, count, cards + own_count + i)
            gain += pair_ev(match, round, round.entry, own, opponent, plan)
            gain -= pair_ev(match, round, round.entry, own, opponent, NULL)
    return gain / (n_draws * n_others)


cdef int informed_count(const Match* match, const Round* round, const SampledDeal* deal, int seen) noexcept nogil:
    """The hero's best count at the last draw, with its own outs and the opponent's range both reweighted."""
    cdef int seat = match.walk.seat, own_count, count, read, last_read = -1, weighed = 0
    cdef Hand hand = deal.hands[seat]
    cdef int best = round.best_counts[deal.line][seen][hand.value]
    cdef int close = round.close_counts[deal.line][seen][hand.value]
    cdef const Line* line = opponent_line(match, round, deal.line)
    cdef float in_deck[N_CARDS]
    cdef float* weights = match.scratch
    cdef float* later = weights + N_COUNTS * N
    cdef float* held = later + N
    cdef float* scratch = held + N
    cdef float value, mass = 0, best_value = -INFINITY
    if close & (close - 1) == 0:
        return best
    for own_count in range(N_COUNTS):
        if not close >> own_count & 1:
            continue
        read = min(own_count, line.menu[seat] - 1)
        if read != last_read:
            fill(later, 0, 2 * N)
            last_read, mass = read, 0
            for count in range(line.menu[1 - seat]):
                if round.drawn_mass[read][count] > 0 if seat == OOP else count == seen:
                    if not weighed >> count & 1:
                        removal_weights(deal.seen[seat], round.start.opponent_seen + count, weights + count * N)
                        weighed |= 1 << count
                    mass += add_next_round(
                        match, round, deal.line, read, count, weights + count * N, later, held, scratch
                    )
        if mass == 0:
            continue
        if own_count <= 2:
            chances_in_deck(deal.seen[seat], held, mass, in_deck)
            value = mean_after_draw(hand, own_count, in_deck, later) / mass
        else:
            before_draw(draws_after(match, round) + own_count, later, scratch, N, scratch + N)
            value = scratch[hand.value] / mass
        if value > best_value:
            best, best_value = own_count, value
    return best
