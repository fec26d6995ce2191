# A betting round as the AIVAT kernels share it, and what a pair of hands is worth there.
from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t

from badugi_abstractions.tree cimport FIRST_LINE, FOLD, IP, LAST_ROUND, N_COUNTS, Block, Line, Node, draw_at
from badugi_solver.evaluation._evs cimport Draw, Ranges, Walk, draws_at
from badugi_solver.payoffs cimport fold_result, showdown_sign
from badugi_solver.real_deck.cards cimport PADDED_VALUES, Hand, after_drawing, card_bits
from badugi_solver.simd.vectors cimport total
from badugi_solver.strategy.policy cimport (
    Holding, Rows, TableView, chance_of, holding_of, mean_chance_of, pure_rows, rows_at,
)

cdef enum:
    N = PADDED_VALUES
    MAX_NODES = 26  # in a round at the highest cap
    MAX_LINES = 25
    NO_LINE = 255
    N_CLASSES = 432  # as in margins.py
    INFORMED_DRAWS = 3  # how many of the hero's last draws are played out with the seen cards
    # Streams of random numbers, by round
    CARDS = 0
    COUNTS = 4
    BETS = 8

cdef struct SampledDeal:
    Hand hands[2]
    uint64_t seen[2]  # a bit for each card that a seat has been given
    Holding holdings[2]
    int32_t number
    int32_t slot  # in the results
    float chance  # of the pair of counts at hand
    float informed_chance
    uint32_t possible  # a bit for each pair of counts
    uint8_t chosen  # the pair that is played on
    uint8_t line
    uint8_t informed_counts[N_COUNTS]  # by the opponent's count, where the hero sees it

cdef struct Round:
    float reach[MAX_NODES][3][N]  # the range of the player who takes an action
    float control[MAX_LINES][N]  # the control variate's part that depends on the hero's value alone
    float opponent_control[MAX_LINES][N]  # and on the opponent's alone
    float drawn[N_COUNTS][N_COUNTS][N]  # on the line at hand, the opponent's range by (count seen, own count)
    float drawn_mass[N_COUNTS][N_COUNTS]
    float mass[MAX_NODES][3]
    uint8_t best_bets[MAX_NODES][N]
    uint8_t best_counts[MAX_LINES][N_COUNTS][N]
    uint8_t close_counts[MAX_LINES][N_COUNTS][N]  # a bit for each count that seen cards might make the best
    Rows rows[MAX_NODES]
    Ranges lines[MAX_LINES]
    Ranges start
    const Node* nodes
    int entry
    int index

cdef struct Match:
    Walk walk
    Walk opponent_walk  # the same from the other seat, if the hero follows a table
    Round* rounds
    bint responds  # the hero plays the model's best response
    bint informed  # also work out what the seen cards add to it
    uint64_t seed
    const int32_t* classes
    const float* margins  # (3, N_CLASSES, N_CLASSES): by draw, the opponent's class and the hero's
    float later_bets[LAST_ROUND]
    double* results  # (deals, 2): the result, and what the seen cards add
    float* scratch


cdef inline bint is_empty(float mass) noexcept nogil:
    """Whether a range is too small to be scaled up in single precision."""
    return mass < 1e-25


cdef inline const Line* opponent_line(const Match* match, const Round* round, int index) noexcept nogil:
    return match.walk.opponent.tree.lines + round.start.opponent_block.first_line + index


cdef inline const Draw* draws_after(const Match* match, const Round* round) noexcept nogil:
    """By count. The independent-deck model's are the same for both players."""
    return draws_at(&match.walk, round.start.opponent_block, round.start.own_seen)


cdef inline Rows draw_rows(const Match* match, const Round* round, int index, int seat, int oop_count) noexcept nogil:
    """A draw decision on a line. Out of position, `oop_count` is ignored."""
    cdef bint is_hero = seat == match.walk.seat
    if is_hero and match.responds:
        return pure_rows(&round.best_counts[index][oop_count if seat == IP else 0][0], N_COUNTS)
    cdef const TableView* table = &match.walk.own if is_hero else &match.walk.opponent
    cdef const Block* block = round.start.own_block if is_hero else round.start.opponent_block
    return rows_at(table, draw_at(&table.tree, block, table.tree.lines + block.first_line + index, seat, oop_count))


cdef inline Holding holding_after(
    const Match* match, const SampledDeal* deal, int seat, int count, const uint8_t* new_cards
) noexcept nogil:
    """What a seat would hold after drawing, as its policy sees it."""
    cdef bint follows_own = seat == match.walk.seat and not match.responds
    cdef Hand hand = after_drawing(deal.hands[seat], count, new_cards)
    cdef uint64_t seen = deal.seen[seat] | card_bits(new_cards, count)
    return holding_of(&match.walk.own if follows_own else &match.walk.opponent, hand, seen)


cdef inline float taking(float* out, const float* reach, const Rows* rows, int action) noexcept nogil:
    """Write the part of `reach` that takes `action`, and return its mass."""
    cdef int i
    for i in range(N):
        out[i] = reach[i] * mean_chance_of(rows, action, i)
    return total(out, N)


cdef inline float control_at(const Match* match, const Round* round, int line, int own, int opponent) noexcept nogil:
    """The control variate at the end of a line, for the hero's value and the opponent's."""
    cdef int cell = (round.index * N_CLASSES + match.classes[opponent]) * N_CLASSES + match.classes[own]
    cdef float swing = (round.lines[line].stake + match.later_bets[round.index]) * match.margins[cell]
    return round.control[line][own] + round.opponent_control[line][opponent] + swing


cdef inline float pair_ev(
    const Match* match, const Round* round, int index, Holding own, Holding opponent, const uint8_t* plan
) noexcept nogil:
    """The mean over the round's betting of the result or the control variate. A `plan` overrides the hero's actions."""
    cdef const Node* node = round.nodes + index
    cdef bint is_hero = node.player == match.walk.seat
    cdef int a, child, at = index - round.entry
    cdef float chance, mean = 0
    for a in range(node.n_actions):
        chance = plan[at] == a if is_hero and plan != NULL else chance_of(
            round.rows + at, a, own if is_hero else opponent
        )
        if chance == 0:
            continue
        child = node.child[a]
        if child >= 0:
            mean += chance * pair_ev(match, round, child, own, opponent, plan)
        elif child == FOLD:
            mean += chance * fold_result(node, round.start.stake, match.walk.seat)
        elif round.index == LAST_ROUND:
            mean += chance * round.lines[FIRST_LINE - child].stake * showdown_sign(own.value, opponent.value)
        else:
            mean += chance * control_at(match, round, FIRST_LINE - child, own.value, opponent.value)
    return mean
