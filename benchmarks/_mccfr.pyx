# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
"""External-sampling Monte Carlo CFR (Lanctot and others, 2009) on a real deck.

A traversal deals one deck, tries every action of one seat and samples the other's. It has the usual refinements:
linear weights and the pruning of very negative regrets (Brown and Sandholm, 2019), and threads that share the tables
without locks. A bucket's regrets and averages lie side by side, so a decision costs one or two cache lines.
"""
from libc.math cimport INFINITY
from libc.stdint cimport int16_t, int32_t, int64_t, uint8_t, uint64_t
from libc.stdlib cimport calloc, free
from libc.string cimport memset

from abstractions.tree cimport (
    CERTAIN, FIRST_LINE, FOLD, IP, LAST_ROUND, N_COUNTS, OOP, PADDED_VALUES, Block, Line, Node, TreeView,
    address, child_of, draw_decision, draw_offset, usual_row, view_tree,
)
from solver.real_deck.cards cimport (
    N_CARDS, Dealer, Hand, Rng, after_drawing, deal, hand_of, random_below, random_unit, replacements, rng_for,
    starting_cards, view_dealer,
)
from solver.simd.vectors cimport prefetch

cimport cython

cdef enum:
    # A seat's hand depends only on its own counts. Taking n cards with hand h leads to hand 5 * h + 1 + n.
    N_HANDS = 1 + 5 + 25 + 125
    # One traversal in this many prunes nothing, so that an action can come back.
    FULL_EVERY = 20

cdef struct Cell:
    float regret
    float average

cdef struct Part:
    # The trunk or a subgame. A decision's cells are (bucket, action), where a policy table's are (action, bucket).
    TreeView tree
    Cell* cells

cdef struct Traversal:
    const Part* subgames
    Rng rng
    uint8_t deck[N_CARDS]
    Hand hands[2][N_HANDS]
    uint8_t dealt[2][N_HANDS]
    int seat
    float weight
    float prune_below

cdef struct Spot:
    const Part* part
    const Block* block
    const Line* line  # NULL while betting
    float stake
    uint8_t hand[2]
    int16_t node
    int16_t first_count  # -1 until the player out of position has drawn


cdef inline void match_regrets(const Cell* cells, int n, int usual, float* out) noexcept nogil:
    """With no positive regret, the usual advice: the same start that our own solver gets."""
    cdef int a
    cdef float total = 0
    for a in range(n):
        out[a] = cells[a].regret if cells[a].regret > 0 else 0
        total += out[a]
    if total == 0:
        out[min(usual, n - 1)] = total = 1
    total = 1 / total
    for a in range(n):
        out[a] *= total


cdef float decide(Traversal* t, const Spot* spot) noexcept nogil:
    """The traverser's sampled value of a decision, in big blinds."""
    cdef const TreeView* tree = &spot.part.tree
    cdef const Block* block = spot.block
    cdef int a, n, seat, decision, opponent_count
    cdef int64_t offset
    cdef float[N_COUNTS] strategy, values
    cdef bint[N_COUNTS] tried
    cdef float chance, mean = 0
    if spot.line == NULL:
        seat, n, decision = tree.nodes[spot.node].player, tree.nodes[spot.node].n_actions, spot.node
        offset, opponent_count = block.offset + tree.nodes[spot.node].row * block.width, block.draws[1 - seat]
    else:
        seat = OOP if spot.first_count < 0 else IP
        n, decision = spot.line.menu[seat], draw_decision(tree, block, seat)
        offset = draw_offset(block, spot.line, seat, spot.first_count)
        opponent_count = block.draws[IP] if seat == OOP else spot.first_count
    cdef int value = t.hands[seat][spot.hand[seat]].value
    cdef Cell* cells = spot.part.cells + offset + tree.maps[block.map[seat] * PADDED_VALUES + value] * n
    match_regrets(cells, n, usual_row(tree, decision, opponent_count)[value], strategy)
    if seat != t.seat:
        for a in range(n):
            cells[a].average += t.weight * strategy[a]
        a, chance = 0, <float> random_unit(&t.rng)
        while a < n - 1 and chance >= strategy[a]:
            chance -= strategy[a]
            a += 1
        return follow(t, spot[0], seat, a)
    for a in range(n):
        tried[a] = strategy[a] > 0 or cells[a].regret >= t.prune_below or block.round == LAST_ROUND
        if tried[a]:
            values[a] = follow(t, spot[0], seat, a)
            mean += strategy[a] * values[a]
    for a in range(n):
        if tried[a]:
            cells[a].regret += t.weight * (values[a] - mean)
    return mean


cdef inline float follow(Traversal* t, Spot spot, int seat, int action) noexcept nogil:
    if spot.line != NULL:
        return take_cards(t, spot, seat, action)
    cdef const Node* node = spot.part.tree.nodes + spot.node
    cdef int own, other, child = node.child[action]
    if child >= 0:
        spot.node = child
        return decide(t, &spot)
    if child == FOLD:
        return (spot.stake + node.bets[seat]) * (-1 if seat == t.seat else 1)
    spot.stake += node.bets[1 - seat]
    if spot.block.round == LAST_ROUND:
        own, other = t.hands[t.seat][spot.hand[t.seat]].value, t.hands[1 - t.seat][spot.hand[1 - t.seat]].value
        return spot.stake * ((own < other) - (own > other))
    spot.line, spot.first_count = spot.part.tree.lines + spot.block.first_line + FIRST_LINE - child, -1
    return decide(t, &spot)


cdef inline float take_cards(Traversal* t, Spot spot, int seat, int count) noexcept nogil:
    cdef int child, before = spot.hand[seat], after = N_COUNTS * before + 1 + count
    if not t.dealt[seat][after]:
        t.dealt[seat][after] = True
        t.hands[seat][after] = after_drawing(t.hands[seat][before], count, replacements(t.deck, spot.block.round, seat))
    spot.hand[seat] = after
    if seat == OOP:
        spot.first_count = count
        return decide(t, &spot)
    child = child_of(spot.line, spot.first_count, count)
    if spot.part.tree.is_trunk:
        spot.part, child = t.subgames + child, 0
    spot.block, spot.line = spot.part.tree.blocks + child, NULL
    spot.node = spot.block.entry
    prefetch_round(t, &spot)
    return decide(t, &spot)


cdef inline void prefetch_round(const Traversal* t, const Spot* spot) noexcept nogil:
    """Both buckets are known for the whole round, so its cache misses can overlap."""
    cdef const TreeView* tree = &spot.part.tree
    cdef const Cell* cells = spot.part.cells + spot.block.offset
    cdef const Node* node = tree.nodes + spot.node
    cdef int seat
    cdef int[2] buckets
    for seat in range(2):
        buckets[seat] = tree.maps[spot.block.map[seat] * PADDED_VALUES + t.hands[seat][spot.hand[seat]].value]
    while True:
        prefetch(cells + node.row * spot.block.width + buckets[node.player] * node.n_actions)
        node += 1
        if node == tree.nodes + tree.n_nodes or node.row == 0:
            break


cdef void round_decision(
    const Part* part, const Block* block, int64_t offset, int n, int seat, int decision, int opponent_count,
    const int32_t* middles, uint8_t* table,
) noexcept nogil:
    """To 255ths. A bucket that was never averaged plays its regrets."""
    cdef int a, bucket, trained, largest, given
    cdef float total
    cdef float[N_COUNTS] strategy
    cdef const Cell* cells
    cdef const uint8_t* usual = usual_row(&part.tree, decision, opponent_count)
    for bucket in range(block.width):
        trained = part.tree.maps[block.map[seat] * PADDED_VALUES + bucket] if part.tree.is_trunk else bucket
        cells, total = part.cells + offset + trained * n, 0
        for a in range(n):
            strategy[a] = cells[a].average
            total += strategy[a]
        if total == 0:
            match_regrets(cells, n, usual[middles[block.map[seat] * PADDED_VALUES + bucket]], strategy)
            total = 1
        largest = given = 0
        for a in range(n):
            table[offset + a * block.width + bucket] = <uint8_t> (strategy[a] / total * CERTAIN + 0.5)
            given += table[offset + a * block.width + bucket]
            if strategy[a] > strategy[largest]:
                largest = a
        table[offset + largest * block.width + bucket] += CERTAIN - given


@cython.final
cdef class Sampler:
    """The tables of a whole game. `trees` are the trunk and then the subgames; `states` are float32 (cells, 2).

    `trunk_maps` replaces the layout's flat bucket maps in the trunk, where a bucket for every value learns too slowly.
    """

    cdef Part* parts
    cdef object kept_alive
    cdef float stake

    def __cinit__(self, layout, trees, states, trunk_maps):
        cdef int index
        self.kept_alive = (layout, trees, states, trunk_maps)
        self.stake = layout.start.settled / 2 / layout.start.rules.big_blind
        self.parts = <Part*> calloc(len(trees), sizeof(Part))
        if self.parts == NULL:
            raise MemoryError
        for index, (tree, state) in enumerate(zip(trees, states)):
            self.parts[index].tree = view_tree(layout, tree)
            self.parts[index].cells = <Cell*> address(state, "float32")
        self.parts.tree.maps = <int32_t*> address(trunk_maps, "int32")

    def __dealloc__(self):
        free(self.parts)

    def train(self, uint64_t seed, uint64_t first_deal, int n_deals, float weight, float prune_below):
        """Traverse each deal once for each seat."""
        cdef Traversal t
        cdef Dealer dealer = view_dealer(None)
        cdef Spot root
        cdef int index, seat
        t.subgames, t.weight = self.parts + 1, weight
        root.part, root.block, root.line, root.stake = self.parts, self.parts.tree.blocks, NULL, self.stake
        root.hand[OOP], root.hand[IP], root.node, root.first_count = 0, 0, root.block.entry, -1
        with nogil:
            for index in range(n_deals):
                t.rng = rng_for(seed, first_deal + index, 0)
                deal(&dealer, &t.rng, t.deck)
                memset(t.dealt, 0, sizeof(t.dealt))
                for seat in range(2):
                    t.hands[seat][0] = hand_of(starting_cards(t.deck, seat))
                t.prune_below = prune_below * weight if random_below(&t.rng, FULL_EVERY) else -INFINITY
                for seat in range(2):
                    t.seat = seat
                    decide(&t, &root)

    def round_average(self, int index, const int32_t[:, ::1] middles, uint8_t[::1] table):
        """Fill the policy table of tree `index`. `middles` (maps, 1096) holds each bucket's middle value."""
        cdef const Part* part = self.parts + index
        cdef const Block* block
        cdef const Line* line
        cdef const Node* node
        cdef int b, at, first
        with nogil:
            for b in range(part.tree.n_blocks):
                block = part.tree.blocks + b
                for at in range(block.entry, part.tree.n_nodes):
                    node = part.tree.nodes + at
                    if at > block.entry and node.row == 0:
                        break
                    round_decision(
                        part, block, block.offset + node.row * block.width, node.n_actions, node.player, at,
                        block.draws[1 - node.player], &middles[0, 0], &table[0],
                    )
                for at in range(block.n_lines):
                    line = part.tree.lines + block.first_line + at
                    round_decision(
                        part, block, line.offset, line.menu[OOP], OOP, draw_decision(&part.tree, block, OOP),
                        block.draws[IP], &middles[0, 0], &table[0],
                    )
                    for first in range(line.menu[OOP]):
                        round_decision(
                            part, block, draw_offset(block, line, IP, first), line.menu[IP], IP,
                            draw_decision(&part.tree, block, IP), first, &middles[0, 0], &table[0],
                        )
