# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
"""External-sampling Monte Carlo CFR (Lanctot and others, 2009) on a real deck.

A traversal deals one deck, tries every action of one seat and samples the other's. It has the usual refinements:
linear weights and the pruning of very negative regrets (Brown and Sandholm, 2019), and threads that share the tables
without locks. A bucket's regrets and averages lie side by side, so a decision costs one or two cache lines. It tells
the same levels of cards seen apart as our own tables do.
"""
from libc.math cimport INFINITY
from libc.stdint cimport int16_t, int32_t, int64_t, uint8_t, uint64_t
from libc.stdlib cimport calloc, free
from libc.string cimport memset

from badugi_abstractions.tree cimport (
    CERTAIN, FIRST_LINE, FOLD, IP, LAST_ROUND, N_COUNTS, OOP, Block, Decision, Line, Node, TreeView, address, bet_at,
    child_of, draw_at, each_decision, usual_at, view_tree,
)
from badugi_solver.payoffs cimport fold_result, showdown_sign, stake_after
from badugi_solver.real_deck.cards cimport (
    HAND_SIZE, N_CARDS, PADDED_VALUES, Dealer, Hand, Rng, after_drawing, card_bits, deal, hand_of, random_below,
    random_unit, replacements, rng_for, starting_cards, view_dealer,
)
from badugi_solver.simd.vectors cimport prefetch
from badugi_solver.strategy.policy cimport TableView, holding_of, view_table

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

cdef struct Held:
    Hand hand
    int level
    uint64_t seen

cdef struct Traversal:
    const Part* subgames
    const TableView* levels
    Rng rng
    uint8_t deck[N_CARDS]
    Held held[2][N_HANDS]
    uint8_t dealt[2][N_HANDS]
    int seat
    float weight
    float prune_below

cdef struct Point:
    const Part* part
    const Block* block
    const Line* line  # NULL while betting
    float stake
    uint8_t hand[2]
    int16_t node
    int16_t first_count  # -1 until the player out of position has drawn


cdef inline Held held_of(const Traversal* t, Hand hand, uint64_t seen) noexcept nogil:
    return Held(hand, holding_of(t.levels, hand, seen).level, seen)


cdef inline int value_at(const Traversal* t, const Point* point, int seat) noexcept nogil:
    return t.held[seat][point.hand[seat]].hand.value


cdef inline int column_at(const Traversal* t, const Point* point, int seat) noexcept nogil:
    cdef int bucket = point.part.tree.maps[point.block.map[seat] * PADDED_VALUES + value_at(t, point, seat)]
    return t.held[seat][point.hand[seat]].level * point.block.stride + bucket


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


cdef float decide(Traversal* t, const Point* point) noexcept nogil:
    """The traverser's sampled value of a decision, in big blinds."""
    cdef const TreeView* tree = &point.part.tree
    cdef const Block* block = point.block
    cdef Decision decision
    cdef float[N_COUNTS] strategy, values
    cdef bint[N_COUNTS] tried
    cdef float chance, mean = 0
    if point.line == NULL:
        decision = bet_at(tree, block, point.node)
    else:
        decision = draw_at(tree, block, point.line, OOP if point.first_count < 0 else IP, point.first_count)
    cdef int a, n = decision.n_actions, seat = decision.seat
    cdef Cell* cells = point.part.cells + decision.offset + column_at(t, point, seat) * n
    match_regrets(cells, n, usual_at(tree, decision)[value_at(t, point, seat)], strategy)
    if seat != t.seat:
        for a in range(n):
            cells[a].average += t.weight * strategy[a]
        a, chance = 0, <float> random_unit(&t.rng)
        while a < n - 1 and chance >= strategy[a]:
            chance -= strategy[a]
            a += 1
        return follow(t, point[0], seat, a)
    for a in range(n):
        tried[a] = strategy[a] > 0 or cells[a].regret >= t.prune_below or block.round == LAST_ROUND
        if tried[a]:
            values[a] = follow(t, point[0], seat, a)
            mean += strategy[a] * values[a]
    for a in range(n):
        if tried[a]:
            cells[a].regret += t.weight * (values[a] - mean)
    return mean


cdef inline float follow(Traversal* t, Point point, int seat, int action) noexcept nogil:
    if point.line != NULL:
        return take_cards(t, point, seat, action)
    cdef const Node* node = point.part.tree.nodes + point.node
    cdef int child = node.child[action]
    if child >= 0:
        point.node = child
        return decide(t, &point)
    if child == FOLD:
        return fold_result(node, point.stake, t.seat)
    point.stake = stake_after(node, point.stake)
    if point.block.round == LAST_ROUND:
        return point.stake * showdown_sign(value_at(t, &point, t.seat), value_at(t, &point, 1 - t.seat))
    point.line, point.first_count = point.part.tree.lines + point.block.first_line + FIRST_LINE - child, -1
    return decide(t, &point)


cdef inline float take_cards(Traversal* t, Point point, int seat, int count) noexcept nogil:
    cdef int child, before = point.hand[seat], after = N_COUNTS * before + 1 + count
    cdef const Held* old = &t.held[seat][before]
    if not t.dealt[seat][after]:
        t.dealt[seat][after] = True
        new_cards = replacements(t.deck, point.block.round, seat)
        seen = old.seen | card_bits(new_cards, count)
        t.held[seat][after] = held_of(t, after_drawing(old.hand, count, new_cards), seen)
    point.hand[seat] = after
    if seat == OOP:
        point.first_count = count
        return decide(t, &point)
    child = child_of(point.line, point.first_count, count)
    if point.part.tree.is_trunk:
        point.part, child = t.subgames + child, 0
    point.block, point.line = point.part.tree.blocks + child, NULL
    point.node = point.block.entry
    prefetch_round(t, &point)
    return decide(t, &point)


cdef inline void prefetch_round(const Traversal* t, const Point* point) noexcept nogil:
    """Both buckets are known for the whole round, so its cache misses can overlap."""
    cdef const TreeView* tree = &point.part.tree
    cdef const Cell* cells = point.part.cells + point.block.offset
    cdef const Node* node = tree.nodes + point.node
    cdef int seat
    cdef int[2] columns
    for seat in range(2):
        columns[seat] = column_at(t, point, seat)
    while True:
        prefetch(cells + node.row * point.block.width + columns[node.player] * node.n_actions)
        node += 1
        if node == tree.nodes + tree.n_nodes or node.row == 0:
            break


cdef struct Rounding:
    const Part* part
    const int32_t* middles
    uint8_t* table


cdef bint round_decision(Decision decision, void* context) noexcept nogil:
    """To 255ths. A bucket that was never averaged plays its regrets."""
    cdef const Part* part = (<Rounding*> context).part
    cdef const int32_t* middles = (<Rounding*> context).middles
    cdef uint8_t* table = (<Rounding*> context).table
    cdef const Block* block = decision.block
    cdef int64_t offset = decision.offset
    cdef int a, column, bucket, trained, largest, given, n = decision.n_actions, seat = decision.seat
    cdef float total
    cdef float[N_COUNTS] strategy
    cdef const Cell* cells
    cdef const uint8_t* usual = usual_at(&part.tree, decision)
    for column in range(block.width):
        bucket = column % block.stride
        trained = part.tree.maps[block.map[seat] * PADDED_VALUES + bucket] if part.tree.is_trunk else bucket
        cells, total = part.cells + offset + (column - bucket + trained) * n, 0
        for a in range(n):
            strategy[a] = cells[a].average
            total += strategy[a]
        if total == 0:
            match_regrets(cells, n, usual[middles[block.map[seat] * PADDED_VALUES + bucket]], strategy)
            total = 1
        largest = given = 0
        for a in range(n):
            table[offset + a * block.width + column] = <uint8_t> (strategy[a] / total * CERTAIN + 0.5)
            given += table[offset + a * block.width + column]
            if strategy[a] > strategy[largest]:
                largest = a
        table[offset + largest * block.width + column] += CERTAIN - given
    return True


@cython.final
cdef class Sampler:
    """The tables of a whole game. `trees` are the trunk and then the subgames; `states` are float32 (cells, 2).

    `trunk_maps` replaces the layout's flat bucket maps in the trunk, where a bucket for every value learns too slowly.
    `blank` is any policy table of the layout, for its levels.
    """

    cdef Part* parts
    cdef TableView levels
    cdef object kept_alive
    cdef float stake

    def __cinit__(self, layout, trees, states, trunk_maps, blank):
        cdef int index
        self.kept_alive = (layout, trees, states, trunk_maps, blank)
        self.levels = view_table(blank)
        self.stake = layout.start.settled_stake_bb
        self.parts = <Part*> calloc(len(trees), sizeof(Part))
        if self.parts == NULL:
            raise MemoryError
        for index, (tree, state) in enumerate(zip(trees, states)):
            self.parts[index].tree = view_tree(tree)
            self.parts[index].cells = <Cell*> address(state, 4)
        self.parts.tree.maps = <int32_t*> address(trunk_maps, 4)

    def __dealloc__(self):
        free(self.parts)

    def train(self, uint64_t seed, uint64_t first_deal, int n_deals, float weight, float prune_below):
        """Traverse each deal once for each seat."""
        cdef Traversal t
        cdef Dealer dealer = view_dealer(None)
        cdef Point root
        cdef int index, seat
        t.subgames, t.levels, t.weight = self.parts + 1, &self.levels, weight
        root.part, root.block, root.line, root.stake = self.parts, self.parts.tree.blocks, NULL, self.stake
        root.hand[OOP], root.hand[IP], root.node, root.first_count = 0, 0, root.block.entry, -1
        with nogil:
            for index in range(n_deals):
                t.rng = rng_for(seed, first_deal + index, 0)
                deal(&dealer, &t.rng, t.deck)
                memset(t.dealt, 0, sizeof(t.dealt))
                for seat in range(2):
                    cards = starting_cards(t.deck, seat)
                    t.held[seat][0] = held_of(&t, hand_of(cards), card_bits(cards, HAND_SIZE))
                t.prune_below = prune_below * weight if random_below(&t.rng, FULL_EVERY) else -INFINITY
                for seat in range(2):
                    t.seat = seat
                    decide(&t, &root)

    def round_average(self, int index, const int32_t[:, ::1] middles, uint8_t[::1] table):
        """Fill the policy table of tree `index`. `middles` (maps, 1104) holds each bucket's middle value."""
        cdef Rounding rounding = Rounding(self.parts + index, &middles[0, 0], &table[0])
        with nogil:
            each_decision(&rounding.part.tree, round_decision, &rounding)
