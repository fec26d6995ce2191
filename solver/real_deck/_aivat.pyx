"""Real-deck play below the trunk, for all the deals that enter one subgame. aivat.py states the estimator.

The *hero* follows a table or the model's best response, and results are the hero's, in big blinds. Each round that
some deal may enter is surveyed once, for the opponent's range and the hero's model values on each of its lines.
"""
import numpy as np

from abstractions.banded import aligned_zeros

from libc.stdint cimport uint32_t

from abstractions.tree cimport CERTAIN
from solver.real_deck.cards cimport (
    HAND_SIZE, N_CARDS, Dealer, Hand, Rng, after_drawing, card_bits, hand_of, random_below,
    rng_for, starting_cards, view_dealer,
)
from solver.real_deck.cards cimport deal as deal_deck
from solver.real_deck.removal cimport chances_in_deck, mean_after_draw, removal_weights
from solver.simd.vectors cimport lanes

include "../evaluation/_values.pyx"
include "survey.pxi"
include "informed.pxi"


cdef int shuffle_rest(const Match* match, const Deal* deal, int round_index, uint8_t* deck) noexcept nogil:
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
        n += 1 - (deal.dealt >> deck[i] & 1)
    for i in range(n):
        deck[n + i] = deck[i]
    return n


cdef int bet(const Match* match, const Round* round, const Deal* deal) noexcept nogil:
    """Play the round's betting, and return its line."""
    cdef Rng rng = rng_for(match.seed, deal.number, BETS + round.index)
    cdef int index = round.entry
    while index >= 0:
        index = round.nodes[index].child[
            pick(round.rows + index - round.entry, deal.hands[round.nodes[index].player].value, &rng)
        ]
    return NO_LINE if index == FOLD else FIRST_LINE - index


cdef void play_round(
    const Match* match, Spot spot, const int* counts, int opponent_cards, Deal* deals, int n, float* out
) noexcept nogil:
    """Draw `counts` for the `n` deals that may do so, and play on with those that chose to. Adds the hero's model
    values to `out`. The deals are overwritten, and so is the room after them."""
    cdef Round* round = match.rounds + spot.opponent_block.round
    cdef int i, k, n_left, n_turns, line, first = 0, n_on = 0, seat = match.walk.seat
    cdef uint8_t deck[2 * N_CARDS]
    cdef const uint8_t* cards[2]
    cdef Hand hands[2]
    cdef Deal* deal
    cdef double mean
    round.start, round.index, round.entry = spot, spot.opponent_block.round, spot.opponent_block.entry
    round.nodes, round.opponent_cards = match.walk.opponent.tree.nodes, opponent_cards + counts[1 - seat]
    survey(match, round, round.entry, spot, out, match.scratch)
    for i in range(n):
        deal = deals + i
        n_left = shuffle_rest(match, deal, round.index, deck)
        # Every turn of the deck is as likely as the real one, which comes last. The seats draw from opposite ends.
        mean, n_turns = 0, n_left if counts[OOP] + counts[IP] else 1
        for k in range(n_turns - 1, -1, -1):
            cards[OOP], cards[IP] = deck + k, deck + k + n_left - counts[IP]
            hands[OOP] = after_drawing(deal.hands[OOP], counts[OOP], cards[OOP])
            hands[IP] = after_drawing(deal.hands[IP], counts[IP], cards[IP])
            mean += pair_value(match, round, round.entry, hands[seat].value, hands[1 - seat].value, NULL)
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
            deal.hands[OOP], deal.hands[IP] = hands[OOP], hands[IP]
            deal.dealt |= card_bits(cards[OOP], counts[OOP]) | card_bits(cards[IP], counts[IP])
            deal.seen |= card_bits(cards[seat], counts[seat])
            deal.line = bet(match, round, deal)
            if deal.line != NO_LINE:
                match.results[2 * deal.slot] -= control_at(
                    match, round, deal.line, hands[seat].value, hands[1 - seat].value
                )
                deals[n_on] = deal[0]
                n_on += 1
    for line in range(spot.opponent_block.n_lines):
        k = first
        for i in range(first, n_on):
            if deals[i].line == line:
                deals[i], deals[k] = deals[k], deals[i]
                k += 1
        if k > first:
            play_line(match, round, line, deals + first, k - first, deals + n_on)
        first = k


cdef void weigh_counts(const Match* match, const Round* round, const Rows* rows, int pair, Deal* deal) noexcept nogil:
    """Set the deal's chances of a pair of counts. `rows` holds the first player's draw, then each answer to it."""
    cdef int first = pair // N_COUNTS, second = pair % N_COUNTS
    cdef float oop = chance_of(rows, first, deal.hands[OOP].value)
    cdef float ip = chance_of(rows + 1 + first, second, deal.hands[IP].value) if first < rows.n else 0
    deal.chance, deal.informed_chance = oop * ip, 0
    if match.informed and round.index == LAST_ROUND - 1:
        if match.walk.seat == OOP and deal.informed_counts[0] == first:
            deal.informed_chance = ip
        elif match.walk.seat == IP and deal.informed_counts[first] == second:
            deal.informed_chance = oop


cdef void play_line(const Match* match, Round* round, int index, Deal* deals, int n, Deal* room) noexcept nogil:
    """Play the draw after a line, for the `n` deals that took it."""
    cdef const Line* line = opponent_line(match, round, index)
    cdef int i, first, pair, seen, n_possible, seat = match.walk.seat
    cdef Rows rows[1 + N_COUNTS]
    cdef int counts[2]
    cdef float own[N]
    cdef float opponent[N]
    cdef float unused[N]
    cdef uint32_t possible = 0
    cdef Deal* deal
    cdef Spot spot
    cdef Rng rng
    opponent_draws(match, round, index, match.scratch)
    rows[0] = draw_rows(match, round, index, OOP, 0)
    for first in range(rows[0].n):
        rows[1 + first] = draw_rows(match, round, index, IP, first)
    for i in range(n):
        deal, rng = deals + i, rng_for(match.seed, deals[i].number, COUNTS + round.index)
        first = pick(rows, deal.hands[OOP].value, &rng)
        deal.chosen, deal.possible = N_COUNTS * first + pick(rows + 1 + first, deal.hands[IP].value, &rng), 0
        if match.informed and round.index == LAST_ROUND - 1:
            for seen in range(rows[0].n if seat == IP else 1):
                if seat == OOP or chance_of(rows, seen, deal.hands[OOP].value) > 0:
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
        spot, seen = round.lines[index], min(counts[OOP], line.menu[OOP] - 1) if seat == OOP else 0
        spot.opponent_block = match.walk.opponent.tree.blocks + child_of(line, counts[OOP], counts[IP])
        spot.opponent, spot.mass = opponent, normalise(opponent, round.drawn[seen][counts[1 - seat]])
        if not match.responds:
            spot.own_block = match.walk.own.tree.blocks + child_of(
                match.walk.own.tree.lines + spot.own_block.first_line + index, counts[OOP], counts[IP]
            )
        if spot.own != NULL:
            taking(own, spot.own, rows + (1 + counts[OOP] if seat == IP else 0), counts[seat])
            spot.own = after_draw(match.walk.draws + round.index * N_COUNTS + counts[seat], own, unused, match.scratch)
            spot.own = own if normalise(own, spot.own) > 0 else NULL
        fill(unused, 0, N)
        play_round(match, spot, counts, round.opponent_cards, room, n_possible, unused)


cdef float normalise(float* out, const float* reach) noexcept nogil:
    """Scale a range to a mass of 1, which keeps rare lines inside single precision, or to 0. Returns the new mass."""
    cdef float mass = total(reach, N)
    scale(out, reach, 1 / mass if mass > LEAST_MASS else 0, N)
    return mass > LEAST_MASS


def deal_hands(dealing, uint64_t seed, int n):
    """The starting hands of `n` deals: int16 (n, 2, 4), which holds a `Hand` for each seat, its value at index 2."""
    result = np.empty((n, 2, sizeof(Hand) // 2), np.int16)
    cdef Hand* hands = <Hand*> address(result, "int16")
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


def play_subgame(task, margins, hands, draws, scratch):
    """Play a `Task` of aivat.py. Returns each deal's (result, gain from seen cards), and the hero's model values."""
    cdef int i, seat, n = len(task.numbers)
    results, values = np.zeros((n, 2)), np.zeros(N, np.float32)
    rounds = aligned_zeros((LAST_ROUND + 1) * sizeof(Round) // sizeof(float))
    room = np.zeros((LAST_ROUND * n, sizeof(Deal)), np.uint8)
    cdef Deal* deals = <Deal*> address(room, "uint8")
    cdef float* out = <float*> address(values, "float32")
    cdef const Hand* dealt = <Hand*> address(hands, "int16")
    cdef const int32_t* numbers = <int32_t*> address(task.numbers, "int32")
    cdef const float* chances = <float*> address(task.chances, "float32")
    cdef const uint8_t* chosen = <uint8_t*> address(task.chosen, "uint8")
    cdef int counts[2]
    cdef Match match
    cdef Spot spot
    cdef uint64_t mode
    counts[OOP], counts[IP] = task.counts
    match.responds, match.informed, match.seed = task.own_place is None, task.informed, task.seed
    match.walk.seat, match.walk.max_draw, match.walk.reached_only = task.seat, N_COUNTS - 1, True
    match.walk.best_from, match.walk.line_values = 0 if match.responds else LAST_ROUND + 1, NULL
    match.walk.draws, match.walk.opponent = <Draw*> address(draws, None), view_player(task.opponent_place)
    match.rounds, match.scratch = <Round*> address(rounds, "float32"), <float*> address(scratch, "float32")
    match.classes = <int32_t*> address(margins.classes, "int32")
    match.margins, match.later_bets = <float*> address(margins.by_draw, "float32"), margins.later_bets
    match.results = <double*> address(results, "float64")
    spot.opponent_block = match.walk.opponent.tree.blocks + <int> task.opponent_place.block
    spot.opponent, spot.stake = <float*> address(task.opponent, "float32"), task.stake
    spot.mass, spot.own, spot.own_block = total(spot.opponent, N), NULL, NULL
    if not match.responds:
        match.walk.own = view_player(task.own_place)
        spot.own_block = match.walk.own.tree.blocks + <int> task.own_place.block
        spot.own = <float*> address(task.own, "float32")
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
                deals[i].dealt |= card_bits(deals[i].hands[seat].cards, HAND_SIZE)
            deals[i].seen = card_bits(deals[i].hands[match.walk.seat].cards, HAND_SIZE)
        play_round(&match, spot, counts, HAND_SIZE, deals, n, out)
        restore_float_mode(mode)
    return results, values[:N_VALUES]


def seen_card_effects(uint64_t seen, int n_cards, opponent):
    """The kernels' `removal_weights` (1092,) and `chances_in_deck` (52,), each up to a factor, for testing."""
    weights, in_deck = np.empty(N, np.float32), np.empty(N_CARDS, np.float32)
    removal_weights(seen, n_cards, <float*> address(weights, "float32"))
    chances_in_deck(seen, <float*> address(opponent, "float32"), opponent.sum(), <float*> address(in_deck, "float32"))
    return weights[:N_VALUES], in_deck
