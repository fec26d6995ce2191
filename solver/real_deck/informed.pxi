# Part of _aivat.pyx: the best response's last draw and last round, with the cards that it has seen taken out.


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
            value = fold_result(match, round, node) * dot(reach, weights)
        else:
            value = round.lines[FIRST_LINE - child].stake * dot(reach, signed_weights)
        if not is_hero:
            result += value
        elif value > result:
            result, plan[at] = value, a
    return result


cdef float informed_gain(
    const Match* match, const Round* round, const Deal* deal, const int* counts, const uint8_t* deck, int n_left
) noexcept nogil:
    """An estimate of what the seen cards add in the last round, from a few of the hero's draws."""
    cdef int seat = match.walk.seat, own_count = counts[seat], count = counts[1 - seat]
    cdef int i, k, own, opponent, n_draws = INFORMED_DRAWS if own_count else 1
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
        own = after_drawing(deal.hands[seat], own_count, cards).value
        removal_weights(deal.seen | card_bits(cards, own_count), round.opponent_cards, weights)
        for i in range(N):
            signed_weights[i] = weights[i] * ((own < i) - (own > i))
        for i in range(MAX_NODES):
            plan[i] = model_plan[i] = round.rows[i].pure[own] if round.rows[i].pure != NULL else 0
        informed_bets(match, round, round.entry, round.start.opponent, weights, signed_weights, plan)
        differs = False
        for i in range(MAX_NODES):
            differs |= plan[i] != model_plan[i]
        for i in range(n_others if differs else 0):
            opponent = after_drawing(deal.hands[1 - seat], count, cards + own_count + i).value
            gain += pair_value(match, round, round.entry, own, opponent, plan)
            gain -= pair_value(match, round, round.entry, own, opponent, NULL)
    return gain / (n_draws * n_others)


cdef int informed_count(const Match* match, const Round* round, const Deal* deal, int seen) noexcept nogil:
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
                        removal_weights(deal.seen, round.opponent_cards + count, weights + count * N)
                        weighed |= 1 << count
                    mass += add_next_round(
                        match, round, deal.line, read, count, weights + count * N, later, held, scratch
                    )
        if mass == 0:
            continue
        if own_count <= 2:
            chances_in_deck(deal.seen, held, mass, in_deck)
            value = mean_after_draw(hand, own_count, in_deck, later) / mass
        else:
            before_draw(match.walk.draws + round.index * N_COUNTS + own_count, later, scratch, scratch + N)
            value = scratch[hand.value] / mass
        if value > best_value:
            best, best_value = own_count, value
    return best
