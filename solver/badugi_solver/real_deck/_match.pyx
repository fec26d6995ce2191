"""Two tables play duplicate deals. Hand ``2 * deal + seat`` is that deal with the first policy in that seat.

A strategy can be far larger than memory allows unpacked, so a match takes two passes. `play_trunks` finds the subgame
that each hand enters, and `play_subgame` plays the hands of one subgame again, to the end.
"""
from libc.stdint cimport int64_t, uint8_t, uint16_t, uint64_t

from badugi_abstractions.tree cimport (
    CERTAIN, FIRST_LINE, FOLD, IP, LAST_ROUND, N_COUNTS, OOP, Block, Decision, Line, Node, address, bet_at, child_of,
    draw_at,
)
from badugi_solver.payoffs cimport fold_result, showdown_sign, stake_after
from badugi_solver.real_deck.cards cimport (
    HAND_SIZE, N_CARDS, Dealer, Hand, Rng, after_drawing, card_bits, deal, hand_of, random_below, replacements,
    rng_for, starting_cards, view_dealer,
)
from badugi_solver.strategy.policy cimport Holding, Rows, TableView, holding_of, pick, rows_at, view_table

cdef enum:
    # These mirror statistics.py.
    N_OPENING = 3
    SNOW = 6
    BY_FOLD = 1
    BY_SHOWDOWN = 2

cdef struct Record:
    uint8_t opening[N_OPENING]
    uint8_t draws[3][2]
    uint8_t ending

cdef struct Match:
    Dealer dealer
    uint64_t seed
    uint64_t first_deal
    float stake
    TableView trunks[2]
    float* results  # by hand, for the player out of position
    Record* records
    int64_t n_records

cdef struct Play:
    # A hand in progress. The pairs are by seat.
    uint8_t deck[N_CARDS]
    Rng rng
    Hand hands[2]
    uint64_t seen[2]
    Holding holdings[2]
    const TableView* players[2]
    const Block* blocks[2]
    float stake  # each player's, and once the hand is over the result out of position
    int line
    int counts[2]
    Record record


cdef inline int choose(Play* play, Decision decision) noexcept nogil:
    cdef Rows rows = rows_at(play.players[decision.seat], decision)
    return pick(&rows, play.holdings[decision.seat], random_below(&play.rng, CERTAIN))


cdef bint play_round(Play* play) noexcept nogil:
    """A betting round and the draw after it. Returns whether the hand goes on."""
    cdef const Block* block = play.blocks[OOP]
    cdef const Node* node
    cdef int seat, action, turn = 0, index = block.entry, round_index = block.round
    for seat in range(2):
        play.holdings[seat] = holding_of(play.players[seat], play.hands[seat], play.seen[seat])
    while index >= 0:
        node = play.players[OOP].tree.nodes + index
        seat = node.player
        action = choose(play, bet_at(&play.players[seat].tree, play.blocks[seat], index))
        if round_index == 0 and turn < N_OPENING:
            play.record.opening[turn] = action + 1
        turn += 1
        index = node.child[action]
        if index == FOLD:
            play.stake = fold_result(node, play.stake, OOP)
            play.record.ending = BY_FOLD
            return False
        if index < 0:
            play.stake = stake_after(node, play.stake)
    if round_index == LAST_ROUND:
        play.stake *= showdown_sign(play.hands[OOP].value, play.hands[IP].value)
        play.record.ending = BY_SHOWDOWN
        return False
    play.line = FIRST_LINE - index
    for seat in range(2):
        action = choose(
            play, draw_at(&play.players[seat].tree, play.blocks[seat], line_of(play, seat), seat, play.counts[OOP])
        )
        play.counts[seat] = action
        play.record.draws[round_index][seat] = SNOW if action == 0 and play.hands[seat].size < HAND_SIZE else action + 1
        play.hands[seat] = after_drawing(play.hands[seat], action, replacements(play.deck, round_index, seat))
        play.seen[seat] |= card_bits(replacements(play.deck, round_index, seat), action)
    return True


cdef inline const Line* line_of(const Play* play, int seat) noexcept nogil:
    return play.players[seat].tree.lines + play.blocks[seat].first_line + play.line


cdef inline void enter(Play* play, const TableView* pair, int64_t hand) noexcept nogil:
    """Seat the two policies at the roots of their trees."""
    cdef int seat
    for seat in range(2):
        play.players[seat] = pair + (seat ^ (hand & 1))
        play.blocks[seat] = play.players[seat].tree.blocks


cdef bint play_trunk(const Match* match, int64_t hand, Play* play) noexcept nogil:
    cdef Record blank = Record([0, 0, 0], [[0, 0], [0, 0], [0, 0]], 0)
    cdef int seat
    play.rng = rng_for(match.seed, match.first_deal + (hand >> 1), 0)
    deal(&match.dealer, &play.rng, play.deck)
    # Both hands of a deal use the same random numbers, so they part only where the policies do.
    play.rng = rng_for(match.seed, match.first_deal + (hand >> 1), 1)
    for seat in range(2):
        play.hands[seat] = hand_of(starting_cards(play.deck, seat))
        play.seen[seat] = card_bits(play.hands[seat].cards, HAND_SIZE)
    play.stake, play.record, play.counts[OOP] = match.stake, blank, 0
    enter(play, match.trunks, hand)
    return play_round(play)


cdef inline void finish(const Match* match, int64_t hand, const Play* play) noexcept nogil:
    match.results[hand] = play.stake
    if hand < match.n_records:
        match.records[hand] = play.record


cdef Match view_match(batch) except *:
    cdef Match match
    match.dealer = view_dealer(batch.dealing)
    match.seed, match.first_deal, match.stake = batch.seed, batch.first_deal, batch.stake
    match.trunks[0], match.trunks[1] = view_table(batch.trunks[0]), view_table(batch.trunks[1])
    match.results = <float*> address(batch.results, sizeof(float))
    match.records, match.n_records = <Record*> address(batch.records, sizeof(Record)), batch.records.size
    return match


def play_trunks(batch, int64_t first, int64_t end, uint16_t[::1] exits):
    """Play hands `first` to `end` of a `Batch` through the trunk. Each one's entry in `exits` becomes 0 if it is over,
    and otherwise one more than its line and its two counts as a number in base 5."""
    cdef Match match = view_match(batch)
    cdef Play play
    cdef int64_t hand
    with nogil:
        for hand in range(first, end):
            if play_trunk(&match, hand, &play):
                exits[hand] = 1 + (play.line * N_COUNTS + play.counts[OOP]) * N_COUNTS + play.counts[IP]
            else:
                exits[hand] = 0
                finish(&match, hand, &play)


def play_subgame(batch, table_a, table_b, const int64_t[::1] hands):
    """Finish `hands`, which all leave the trunk for these two tables."""
    cdef Match match = view_match(batch)
    cdef TableView pair[2]
    cdef Play play
    cdef Py_ssize_t i
    cdef int seat
    pair[0], pair[1] = view_table(table_a), view_table(table_b)
    with nogil:
        for i in range(hands.shape[0]):
            play_trunk(&match, hands[i], &play)
            enter(&play, pair, hands[i])
            while play_round(&play):
                for seat in range(2):
                    play.blocks[seat] = play.players[seat].tree.blocks + child_of(
                        line_of(&play, seat), play.counts[OOP], play.counts[IP]
                    )
            finish(&match, hands[i], &play)


def tickets(uint64_t seed, uint64_t deal_index, int count):
    """The random numbers, from 0 to 254, that settle a deal's first `count` decisions."""
    cdef Rng rng = rng_for(seed, deal_index, 1)
    return [random_below(&rng, CERTAIN) for _ in range(count)]
