"""Real deals for playing.py. Hand ``2 * deal + seat`` is that deal with the exploiter in that seat.

As in _match.pyx, one pass finds the subgame that each hand enters and another plays a subgame's hands. A hand makes two
*runs* through the trunk: ``2 * hand`` with the exploiter following the strategy there, and the next with it free.
"""
from libc.stdint cimport int64_t, uint8_t, uint16_t, uint64_t

from badugi_abstractions.tree cimport (
    CERTAIN, FIRST_LINE, FOLD, IP, LAST_ROUND, OOP, Block, Decision, Line, Node, address, bet_at, child_of, draw_at,
)
from badugi_solver.payoffs cimport fold_result, showdown_sign, stake_after
from badugi_solver.real_deck.cards cimport (
    HAND_SIZE, N_CARDS, Dealer, Rng, card_bits, deal, next_bits, random_below, replacements, rng_for, starting_cards,
    view_dealer,
)
from badugi_solver.real_deck.holdings cimport Deck, Held, look_up_hand, replaced, view_deck
from badugi_solver.real_deck.strongest.plan cimport (
    ROOT_HISTORY, PlanView, choice_at, chosen_action, extended, view_plan,
)
from badugi_solver.strategy.policy cimport Holding, Rows, TableView, holding_of, pick, rows_at, view_table

cdef enum:
    NEVER = LAST_ROUND + 1  # as the round from which the exploiter is free
    N_RESULTS = NEVER + 1

cdef struct Match:
    Dealer dealer
    Deck deck
    PlanView plan
    TableView trunk
    uint64_t seed
    uint64_t first_deal
    float stake
    float* results  # (hands, N_RESULTS): the exploiter's, by the round from which it is free
    Held* held  # NULL, or (hands, rounds): the exploiter's holdings

cdef struct Play:
    # A hand in progress. The pairs are by seat.
    const uint8_t* deck
    uint64_t luck
    int seat  # the exploiter's
    Held held[2]
    int n_seen[2]
    Held* log  # NULL, or where to write the exploiter's holding in each round
    uint64_t history
    int child  # the block or subgame that comes next
    float stake  # each player's, and once the hand is over the exploiter's result
    int departed  # the first round in which it has left the strategy


cdef inline int act(
    const Match* match, const TableView* table, Play* play, Decision decision, Holding holding, Rng* rng, bint is_free
) noexcept nogil:
    cdef Rows rows = rows_at(table, decision)
    cdef int seat = decision.seat, usual = pick(&rows, holding, random_below(rng, CERTAIN)), action = usual
    if is_free and seat == play.seat:
        action = chosen_action(
            choice_at(&match.plan, play.history), &match.deck, play.held[seat], play.n_seen[seat], usual
        )
        if action != usual:
            play.departed = min(play.departed, <int> decision.block.round)
    play.history = extended(play.history, action)
    return action


cdef bint play_round(const Match* match, const TableView* table, Play* play, bint is_free) noexcept nogil:
    """A betting round and the draw after it. Returns whether the hand goes on."""
    cdef const Block* block = table.tree.blocks + play.child
    cdef const Node* node
    cdef Holding holdings[2]
    cdef Rng rngs[2]
    cdef int counts[2]
    cdef int seat, action, index = block.entry
    cdef Decision decision
    if play.log != NULL:
        play.log[block.round] = play.held[play.seat]
    for seat in range(2):
        holdings[seat] = holding_of(table, play.held[seat].hand, play.held[seat].seen)
        # Each player's luck in a round is the same however the hand got there, so that replays differ little.
        rngs[seat].state = play.luck + 4 * block.round + seat
    while index >= 0:
        node = table.tree.nodes + index
        seat = node.player
        action = act(match, table, play, bet_at(&table.tree, block, index), holdings[seat], &rngs[seat], is_free)
        index = node.child[action]
        if index == FOLD:
            play.stake = fold_result(node, play.stake, play.seat)
            return False
        if index < 0:
            play.stake = stake_after(node, play.stake)
    if block.round == LAST_ROUND:
        play.stake *= showdown_sign(play.held[play.seat].hand.value, play.held[1 - play.seat].hand.value)
        return False
    cdef const Line* line = table.tree.lines + block.first_line + FIRST_LINE - index
    counts[OOP] = 0
    for seat in range(2):
        rngs[seat].state = play.luck + 4 * block.round + 2 + seat
        decision = draw_at(&table.tree, block, line, seat, counts[OOP])
        counts[seat] = act(match, table, play, decision, holdings[seat], &rngs[seat], is_free)
        if counts[seat]:
            play.held[seat] = replaced(
                &match.deck, &play.held[seat], counts[seat],
                card_bits(replacements(play.deck, block.round, seat), counts[seat]),
            )
            play.n_seen[seat] += counts[seat]
    play.child = child_of(line, counts[OOP], counts[IP])
    return True


cdef Play dealt(const Match* match, int64_t number, uint8_t* deck) noexcept nogil:
    cdef Rng rng = rng_for(match.seed, match.first_deal + number, 0)
    cdef Play play
    cdef int seat
    deal(&match.dealer, &rng, deck)
    for seat in range(2):
        play.held[seat].seen, play.n_seen[seat] = card_bits(starting_cards(deck, seat), HAND_SIZE), HAND_SIZE
        play.held[seat].hand = look_up_hand(&match.deck, play.held[seat].seen)
    play.deck, play.luck, play.history, play.seat = deck, next_bits(&rng), ROOT_HISTORY, OOP
    play.child, play.stake, play.departed, play.log = 0, match.stake, NEVER, NULL
    return play


cdef inline void record(const Match* match, int64_t hand, int first, int last, float result) noexcept nogil:
    cdef int free_from
    for free_from in range(first, last + 1):
        match.results[hand * N_RESULTS + free_from] = result


cdef inline Play played_out(const Match* match, const TableView* table, Play play) noexcept nogil:
    while play_round(match, table, &play, True):
        pass
    return play


cdef void finish(const Match* match, const TableView* table, Play play, int64_t hand, int first) noexcept nogil:
    """The results from `first` on, for a hand that has followed the strategy into a subgame. It is played again only
    after a round in which the exploiter departs."""
    cdef Play free
    cdef int _round
    while True:
        free = played_out(match, table, play)
        record(match, hand, first, free.departed, free.stake)
        if free.departed == NEVER:
            return
        first = free.departed + 1
        for _round in range(table.tree.blocks[play.child].round, first):
            if not play_round(match, table, &play, False):
                record(match, hand, first, NEVER, play.stake)
                return


cdef Match view_match(batch) except *:
    cdef Held* held = NULL
    if batch.held is not None:
        held = <Held*> address(batch.held, sizeof(Held))
    return Match(
        view_dealer(batch.dealing), view_deck(batch.deck), view_plan(batch.plan), view_table(batch.trunk), batch.seed,
        batch.first_deal, batch.stake, <float*> address(batch.results, sizeof(float)), held,
    )


def play_trunk(batch, int64_t first, int64_t end, uint16_t[::1] exits):
    """Play deals `first` to `end` of a `Batch` through the trunk. A run's entry in `exits` becomes one more than the
    subgame that it enters, or 0 if it is over or the same as the run before it."""
    cdef Match match = view_match(batch)
    cdef uint8_t deck[N_CARDS]
    cdef Play start, follows, free
    cdef int64_t number, hand
    cdef int seat, trunk_round = match.trunk.tree.blocks.round
    cdef bint goes_on, free_goes_on
    with nogil:
        for number in range(first, end):
            follows = start = dealt(&match, number, deck)
            goes_on = play_round(&match, &match.trunk, &follows, False)
            for seat in range(2):
                hand, free = 2 * number + seat, start
                free.seat = seat
                free_goes_on = play_round(&match, &match.trunk, &free, True)
                exits[2 * hand] = 1 + follows.child if goes_on else 0
                exits[2 * hand + 1] = 1 + free.child if free_goes_on and free.departed != NEVER else 0
                if not goes_on:
                    record(&match, hand, 0, NEVER, follows.stake if seat == OOP else -follows.stake)
                if not free_goes_on:
                    record(&match, hand, 0, trunk_round, free.stake)


def play_subgame(batch, table, const int64_t[::1] runs):
    """Finish `runs`, in rising order, which all leave the trunk for `table`."""
    cdef Match match = view_match(batch)
    cdef TableView view = view_table(table)
    cdef uint8_t deck[N_CARDS]
    cdef Play start, play
    cdef int64_t i, hand, number = -1
    cdef int trunk_round = match.trunk.tree.blocks.round, first
    with nogil:
        for i in range(runs.shape[0]):
            hand = runs[i] >> 1
            if hand >> 1 != number:
                number = hand >> 1
                start = dealt(&match, number, deck)
            start.seat = hand & 1
            start.log = match.held + hand * (LAST_ROUND + 1) if match.held != NULL else NULL
            play = start
            play_round(&match, &match.trunk, &play, True)
            if runs[i] & 1:
                play.child = 0
                record(&match, hand, 0, trunk_round, played_out(&match, &view, play).stake)
                continue
            first = 0
            if play.departed != NEVER:
                play, first = start, trunk_round + 1
                play_round(&match, &match.trunk, &play, False)
            play.child = 0
            finish(&match, &view, play, hand, first)
