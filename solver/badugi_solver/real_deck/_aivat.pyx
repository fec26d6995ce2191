"""Real-deck play below the trunk, for all the deals that enter one subgame. aivat.py states the estimator.

The *hero* follows a table or the model's best response, and results are the hero's, in big blinds. Each round that
some deal may enter is surveyed once, for the opponent's range and the hero's model EVs on each of its lines.
"""
import numpy as np

from badugi_solver.simd.arena import aligned_zeros

from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t

from badugi_abstractions.tree cimport CERTAIN, FIRST_LINE, FOLD, IP, LAST_ROUND, N_COUNTS, OOP, Line, address, child_of
from badugi_solver.evaluation._evs cimport Ranges, after_draw, begin
from badugi_solver.real_deck._responding cimport informed_count, informed_gain, opponent_draws
from badugi_solver.real_deck._survey cimport survey
from badugi_solver.real_deck.cards cimport (
    HAND_SIZE, N_CARDS, N_VALUES, Dealer, Hand, Rng, after_drawing, card_bits, hand_of, random_below, rng_for,
    starting_cards, view_dealer,
)
from badugi_solver.real_deck.cards cimport deal as deal_deck
from badugi_solver.real_deck.removal cimport chances_in_deck, removal_weights
from badugi_solver.real_deck.rounds cimport (
    BETS, CARDS, COUNTS, N, NO_LINE, Match, Round, SampledDeal, control_at, draw_rows, draws_after, holding_after,
    is_empty, opponent_line, pair_ev, taking,
)
from badugi_solver.simd.vectors cimport fill, flush_denormals, restore_float_mode, scale, total
from badugi_solver.strategy.policy cimport Holding, Rows, chance_of, pick


cdef int shuffle_rest(const Match* match, const SampledDeal* deal, int round_index, uint8_t* deck) noexcept nogil:
    """Write the undealt cards in random order, twice over, and return how many they are.

    The order is that of a whole deck with the dealt cards struck out, so the halves of a duplicate deal mostly agree.
    """
    cdef Rng rng = rng_for(match.seed, deal.number, CARDS + round_index)
    cdef int i, other, n = 0
    for i in range(N_CARDS):
        other = random_below(&rng, i + 1)
        deck[i] = i
        deck[i], deck[other] = deck[other], deck[i]
    for i in range(N_CARDS):
        deck[n] = deck[i]
        n += 1 - ((deal.seen[OOP] | deal.seen[IP]) >> deck[i] & 1)
    for i in range(n):
        deck[n + i] = deck[i]
    return n


cdef int bet(const Match* match, const Round* round, const SampledDeal* deal) noexcept nogil:
    """Play the round's betting, and return its line."""
    cdef Rng rng = rng_for(match.seed, deal.number, BETS + round.index)
    cdef int index = round.entry
    cdef Holding holding
    while index >= 0:
        holding = deal.holdings[round.nodes[index].player]
        index = round.nodes[index].child[pick(round.rows + index - round.entry, holding, random_below(&rng, CERTAIN))]
    return NO_LINE if index == FOLD else FIRST_LINE - index


cdef void play_round(
    const Match* match, Ranges ranges, const int* counts, SampledDeal* deals, int n, float* out
) noexcept nogil:
    """Draw `counts` for the `n` deals that may do so, and play on with those that chose to. Adds the hero's model
    EVs to `out`. The deals are overwritten, and so is the room after them."""
    cdef Round* round = match.rounds + ranges.opponent_block.round
    cdef int i, k, player, n_left, n_turns, line, first = 0, n_on = 0, seat = match.walk.seat
    cdef uint8_t deck[2 * N_CARDS]
    cdef const uint8_t* cards[2]
    cdef Holding held[2]
    cdef SampledDeal* deal
    cdef double mean
    round.start, round.index, round.entry = ranges, ranges.opponent_block.round, ranges.opponent_block.entry
    round.nodes = match.walk.opponent.tree.nodes
    survey(match, round, round.entry, ranges, out, match.scratch)
    for i in range(n):
        deal = deals + i
        n_left = shuffle_rest(match, deal, round.index, deck)
        # Every turn of the deck is as likely as the real one, which comes last. The seats draw from opposite ends.
        mean, n_turns = 0, n_left if counts[OOP] + counts[IP] else 1
        for k in range(n_turns - 1, -1, -1):
            cards[OOP], cards[IP] = deck + k, deck + k + n_left - counts[IP]
            for player in range(2):
                held[player] = holding_after(match, deal, player, counts[player], cards[player])
            mean += pair_ev(match, round, round.entry, held[seat], held[1 - seat], NULL)
        mean /= n_turns
        match.results[2 * deal.slot] += deal.chance * mean
        if round.index == LAST_ROUND:
            if match.informed:
                match.results[2 * deal.slot + 1] += (deal.informed_chance - deal.chance) * mean
                if deal.informed_chance > 0:
                    match.results[2 * deal.slot + 1] += deal.informed_chance * informed_gain(
                        match, round, deal, counts, deck, n_left
                    )
        elif deal.chosen == N_COUNTS * counts[OOP] + counts[IP]:
            for player in range(2):
                deal.hands[player] = after_drawing(deal.hands[player], counts[player], cards[player])
                deal.seen[player] |= card_bits(cards[player], counts[player])
                deal.holdings[player] = held[player]
            deal.line = bet(match, round, deal)
            if deal.line != NO_LINE:
                match.results[2 * deal.slot] -= control_at(
                    match, round, deal.line, held[seat].value, held[1 - seat].value
                )
                deals[n_on] = deal[0]
                n_on += 1
    for line in range(ranges.opponent_block.n_lines):
        k = first
        for i in range(first, n_on):
            if deals[i].line == line:
                deals[i], deals[k] = deals[k], deals[i]
                k += 1
        if k > first:
            play_line(match, round, line, deals + first, k - first, deals + n_on)
        first = k


cdef void weigh_counts(
    const Match* match, const Round* round, const Rows* rows, int pair, SampledDeal* deal
) noexcept nogil:
    """Set the deal's chances of a pair of counts. `rows` holds the first player's draw, then each answer to it."""
    cdef int first = pair // N_COUNTS, second = pair % N_COUNTS
    cdef float oop = chance_of(rows, first, deal.holdings[OOP])
    cdef float ip = chance_of(rows + 1 + first, second, deal.holdings[IP]) if first < rows.n else 0
    deal.chance, deal.informed_chance = oop * ip, 0
    if match.informed and round.index == LAST_ROUND - 1:
        if match.walk.seat == OOP and deal.informed_counts[0] == first:
            deal.informed_chance = ip
        elif match.walk.seat == IP and deal.informed_counts[first] == second:
            deal.informed_chance = oop


cdef void play_line(
    const Match* match, Round* round, int index, SampledDeal* deals, int n, SampledDeal* room
) noexcept nogil:
    """Play the draw after a line, for the `n` deals that took it."""
    cdef const Line* line = opponent_line(match, round, index)
    cdef int i, first, pair, seen, n_possible, seat = match.walk.seat
    cdef Rows rows[1 + N_COUNTS]
    cdef int counts[2]
    cdef float own[N]
    cdef float opponent[N]
    cdef float unused[N]
    cdef uint32_t possible = 0
    cdef SampledDeal* deal
    cdef Ranges ranges
    cdef Rng rng
    opponent_draws(match, round, index, match.scratch)
    rows[0] = draw_rows(match, round, index, OOP, 0)
    for first in range(rows[0].n):
        rows[1 + first] = draw_rows(match, round, index, IP, first)
    for i in range(n):
        deal, rng = deals + i, rng_for(match.seed, deals[i].number, COUNTS + round.index)
        first = pick(rows, deal.holdings[OOP], random_below(&rng, CERTAIN))
        deal.chosen = N_COUNTS * first + pick(rows + 1 + first, deal.holdings[IP], random_below(&rng, CERTAIN))
        deal.possible = 0
        if match.informed and round.index == LAST_ROUND - 1:
            for seen in range(rows[0].n if seat == IP else 1):
                if seat == OOP or chance_of(rows, seen, deal.holdings[OOP]) > 0:
                    deal.informed_counts[seen] = informed_count(match, round, deal, seen)
        for pair in range(N_COUNTS * rows[0].n):
            weigh_counts(match, round, rows, pair, deal)
            deal.possible |= (deal.chance + deal.informed_chance > 0) << pair
        possible |= deal.possible
    for pair in range(N_COUNTS * N_COUNTS):
        if not possible >> pair & 1:
            continue
        n_possible = 0
        for i in range(n):
            if deals[i].possible >> pair & 1:
                room[n_possible] = deals[i]
                weigh_counts(match, round, rows, pair, room + n_possible)
                n_possible += 1
        counts[OOP], counts[IP] = pair // N_COUNTS, pair % N_COUNTS
        ranges, seen = round.lines[index], min(counts[OOP], line.menu[OOP] - 1) if seat == OOP else 0
        ranges.opponent_block = match.walk.opponent.tree.blocks + child_of(line, counts[OOP], counts[IP])
        ranges.opponent, ranges.mass = opponent, normalise(opponent, round.drawn[seen][counts[1 - seat]])
        if not match.responds:
            ranges.own_block = match.walk.own.tree.blocks + child_of(
                match.walk.own.tree.lines + ranges.own_block.first_line + index, counts[OOP], counts[IP]
            )
        if ranges.own != NULL:
            taking(own, ranges.own, rows + (1 + counts[OOP] if seat == IP else 0), counts[seat])
            ranges.own = after_draw(draws_after(match, round) + counts[seat], own, unused, match.scratch)
            ranges.own = own if normalise(own, ranges.own) > 0 else NULL
        fill(unused, 0, N)
        ranges.own_seen, ranges.opponent_seen = ranges.own_seen + counts[seat], ranges.opponent_seen + counts[1 - seat]
        play_round(match, ranges, counts, room, n_possible, unused)


cdef float normalise(float* out, const float* reach) noexcept nogil:
    """Scale a range to a mass of 1, which keeps rare lines inside single precision, or to 0. Returns the new mass."""
    cdef float mass = total(reach, N)
    scale(out, reach, 0 if is_empty(mass) else 1 / mass, N)
    return not is_empty(mass)


def deal_hands(dealing, uint64_t seed, int n):
    """The starting hands of `n` deals: int16 (n, 2, 4), which holds a `Hand` for each seat, its value at index 2."""
    result = np.empty((n, 2, sizeof(Hand) // 2), np.int16)
    cdef Hand* hands = <Hand*> address(result, 2)
    cdef Dealer dealer = view_dealer(dealing)
    cdef uint8_t deck[N_CARDS]
    cdef Rng rng
    cdef int i, seat
    with nogil:
        for i in range(n):
            rng = rng_for(seed, i, BETS + LAST_ROUND + 1)
            deal_deck(&dealer, &rng, deck)
            for seat in range(2):
                hands[2 * i + seat] = hand_of(starting_cards(deck, seat))
    return result


def play_subgame(task, margins, hands, scratch):
    """Play a `Task` of aivat.py. Returns each deal's (result, gain from seen cards), and the hero's model EVs."""
    cdef int i, seat, n = len(task.numbers)
    results, evs = np.zeros((n, 2)), np.zeros(N, np.float32)
    rounds = aligned_zeros((LAST_ROUND + 1) * sizeof(Round) // sizeof(float))
    room = np.zeros((LAST_ROUND * n, sizeof(SampledDeal)), np.uint8)
    cdef SampledDeal* deals = <SampledDeal*> address(room, 1)
    cdef float* out = <float*> address(evs, 4)
    cdef const Hand* dealt = <Hand*> address(hands, 2)
    cdef const int32_t* numbers = <int32_t*> address(task.numbers, 4)
    cdef const float* chances = <float*> address(task.chances, 4)
    cdef const uint8_t* chosen = <uint8_t*> address(task.chosen, 1)
    cdef int counts[2]
    cdef Match match
    cdef Ranges ranges
    cdef uint64_t mode
    counts[OOP], counts[IP] = task.counts
    begin(&match.walk, &ranges, task.call)
    match.responds, match.informed, match.seed = ranges.own == NULL, task.informed, task.seed
    match.rounds, match.scratch = <Round*> address(rounds, 4), <float*> address(scratch, 4)
    match.classes = <int32_t*> address(margins.classes, 4)
    match.margins, match.later_bets = <float*> address(margins.by_draw, 4), margins.later_bets
    match.results = <double*> address(results, 8)
    if not match.responds:
        match.opponent_walk = match.walk
        match.opponent_walk.own, match.opponent_walk.opponent = match.walk.opponent, match.walk.own
        match.opponent_walk.seat = 1 - match.walk.seat
    with nogil:
        mode = flush_denormals()
        for i in range(n):
            deals[i].number, deals[i].slot, deals[i].chosen = numbers[i], i, chosen[i]
            deals[i].chance = deals[i].informed_chance = chances[i]
            for seat in range(2):
                deals[i].hands[seat] = dealt[2 * numbers[i] + seat]
                deals[i].seen[seat] = card_bits(deals[i].hands[seat].cards, HAND_SIZE)
        play_round(&match, ranges, counts, deals, n, out)
        restore_float_mode(mode)
    return results, evs[:N_VALUES]


def seen_card_effects(uint64_t seen, int n_cards, opponent):
    """The kernels' `removal_weights` (1092,) and `chances_in_deck` (52,), each up to a factor, for testing."""
    weights, in_deck = np.empty(N, np.float32), np.empty(N_CARDS, np.float32)
    removal_weights(seen, n_cards, <float*> address(weights, 4))
    chances_in_deck(seen, <float*> address(opponent, 4), opponent.sum(), <float*> address(in_deck, 4))
    return weights[:N_VALUES], in_deck
