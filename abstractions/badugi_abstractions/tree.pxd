# The arrays of betting.py and tree.py as the kernels see them, and where each decision lies in a table.
from libc.stdint cimport int16_t, int32_t, int64_t, uint8_t

cdef enum:
    FOLD = -1
    FIRST_LINE = -2
    OOP = 0
    IP = 1
    LAST_ROUND = 3
    N_KINDS = 3
    N_COUNTS = 5
    TILT_GROUP = 16
    CERTAIN = 255  # a probability of one in a policy table

cdef struct Node:
    int32_t player
    int32_t n_actions
    int32_t row
    int32_t child[3]
    float bets[2]

cdef struct Block:
    int64_t offset
    int32_t first_line
    int16_t width
    int16_t entry
    int16_t map[2]
    uint8_t draws[2]
    uint8_t round
    uint8_t n_lines
    uint8_t seen[2]
    int16_t stride  # a row is `n_levels` runs of this many buckets
    int16_t stored_stride
    uint8_t n_levels

cdef struct Line:
    int64_t offset
    int64_t slot
    int32_t first_child
    int16_t menu[2]

cdef struct TreeView:
    const Node* nodes
    const Block* blocks
    const Line* lines
    const int32_t* maps  # (maps, n_values)
    const uint8_t* usual  # (decisions, N_KINDS, n_values)
    const int32_t* first_tilts  # or NULL
    int n_values  # padded
    int n_nodes
    int n_blocks
    bint is_trunk

cdef struct Decision:
    const Block* block
    int64_t offset  # of the first cell
    int n_actions
    int seat
    int index  # in `Betting.states`
    int opponent_count  # at their latest draw
    int tilt  # the number of the first, or -1

ctypedef bint (*Visitor)(Decision decision, void* context) noexcept nogil


cdef inline void* address(object array, size_t itemsize) except? NULL:
    """Where an array's data is. The caller keeps the array alive."""
    if not array.flags.c_contiguous or array.itemsize != itemsize:
        raise TypeError(f"expected a contiguous array of {itemsize}-byte items, not of {array.dtype}")
    return <void*> <size_t> array.ctypes.data


cdef inline TreeView view_tree(object tree) except *:
    cdef const int32_t* first_tilts = NULL
    if tree.first_tilts is not None:
        first_tilts = <int32_t*> address(tree.first_tilts, sizeof(int32_t))
    return TreeView(
        <Node*> address(tree.betting.nodes, sizeof(Node)), <Block*> address(tree.blocks, sizeof(Block)),
        <Line*> address(tree.lines, sizeof(Line)), <int32_t*> address(tree.buckets.flat, sizeof(int32_t)),
        <uint8_t*> address(tree.usual, 1), first_tilts, tree.buckets.flat.shape[1], len(tree.betting.nodes),
        len(tree.blocks), tree.is_trunk,
    )


cdef inline int n_groups(const Block* block) noexcept nogil:
    """How many tilts a row has."""
    return (block.stride + TILT_GROUP - 1) // TILT_GROUP


cdef inline int tilt_at(const TreeView* tree, const Block* block, const Line* line, int row) noexcept nogil:
    """The number of the first tilt in a row of `line`, or of the block's betting if that is NULL. Otherwise -1."""
    if tree.first_tilts == NULL:
        return -1
    cdef int first = tree.first_tilts[block - tree.blocks if line == NULL else tree.n_blocks + (line - tree.lines)]
    return -1 if first < 0 else first + row * n_groups(block)


cdef inline int child_of(const Line* line, int oop_count, int ip_count) noexcept nogil:
    """The block after two draws. A count above the menu is read as the menu's largest."""
    return line.first_child + min(oop_count, line.menu[OOP] - 1) * line.menu[IP] + min(ip_count, line.menu[IP] - 1)


cdef inline Decision bet_at(const TreeView* tree, const Block* block, int index) noexcept nogil:
    cdef const Node* node = tree.nodes + index
    return Decision(
        block, block.offset + node.row * block.width, node.n_actions, node.player, index, block.draws[1 - node.player],
        tilt_at(tree, block, NULL, node.row),
    )


cdef inline Decision draw_at(
    const TreeView* tree, const Block* block, const Line* line, int seat, int oop_count
) noexcept nogil:
    """Out of position, `oop_count` is ignored."""
    cdef int index = tree.n_nodes + 2 * block.round + seat, read = min(oop_count, line.menu[OOP] - 1)
    if seat == OOP:
        return Decision(block, line.offset, line.menu[OOP], OOP, index, block.draws[IP], tilt_at(tree, block, line, 0))
    cdef int row = line.menu[OOP] + read * line.menu[IP]
    return Decision(
        block, line.offset + row * block.width, line.menu[IP], IP, index, read, tilt_at(tree, block, line, row)
    )


cdef inline const uint8_t* usual_at(const TreeView* tree, Decision decision) noexcept nogil:
    """The usual advice for each value. At a draw it may lie above the menu."""
    return tree.usual + (decision.index * N_KINDS + min(decision.opponent_count, N_KINDS - 1)) * tree.n_values


cdef inline bint each_decision(const TreeView* tree, Visitor visit, void* context) noexcept nogil:
    """Visit the decisions in table order, until one returns False. Returns whether none did."""
    cdef const Block* block
    cdef const Line* line
    cdef int b, index, first
    for b in range(tree.n_blocks):
        block = tree.blocks + b
        for index in range(block.entry, tree.n_nodes if block.entry >= 0 else block.entry):
            if index > block.entry and tree.nodes[index].row == 0:
                break
            if not visit(bet_at(tree, block, index), context):
                return False
    for b in range(tree.n_blocks):
        block = tree.blocks + b
        for index in range(block.n_lines):
            line = tree.lines + block.first_line + index
            for first in range(-1, line.menu[OOP]):
                if not visit(draw_at(tree, block, line, OOP if first < 0 else IP, first), context):
                    return False
    return True
