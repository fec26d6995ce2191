# The arrays of betting.py and tree.py as the kernels see them.
from libc.stdint cimport int16_t, int32_t, int64_t, uint8_t

cdef enum:
    FOLD = -1
    FIRST_LINE = -2
    OOP = 0
    IP = 1
    LAST_ROUND = 3
    N_KINDS = 3
    N_COUNTS = 5
    N_VALUES = 1092
    PADDED_VALUES = 1096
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

cdef struct Line:
    int64_t offset
    int64_t slot
    int32_t first_child
    int16_t menu[2]

cdef struct TreeView:
    const Node* nodes
    const Block* blocks
    const Line* lines
    const int32_t* maps  # (maps, PADDED_VALUES)
    const uint8_t* usual  # (decisions, N_KINDS, PADDED_VALUES)
    int n_nodes
    int n_blocks
    bint is_trunk


cdef inline void* address(object array, str dtype) except? NULL:
    """Where an array's data is. The caller keeps the array alive."""
    if not array.flags.c_contiguous or (dtype is not None and array.dtype != dtype):
        raise TypeError(f"expected a contiguous {dtype} array")
    return <void*> <size_t> array.ctypes.data


cdef inline TreeView view_tree(object layout, object tree) except *:
    cdef TreeView view
    view.nodes = <Node*> address(layout.betting.nodes, None)
    view.blocks = <Block*> address(tree.blocks, None)
    view.lines = <Line*> address(tree.lines, None)
    view.maps = <int32_t*> address(layout.buckets.flat, "int32")
    view.usual = <uint8_t*> address(layout.betting.usual, "uint8")
    view.n_nodes = len(layout.betting.nodes)
    view.n_blocks = len(tree.blocks)
    view.is_trunk = tree.is_trunk
    return view


cdef inline int child_of(const Line* line, int oop_count, int ip_count) noexcept nogil:
    """The block after two draws. A count above the menu is read as the menu's largest."""
    return line.first_child + min(oop_count, line.menu[OOP] - 1) * line.menu[IP] + min(ip_count, line.menu[IP] - 1)


cdef inline int64_t draw_offset(const Block* block, const Line* line, int seat, int oop_count) noexcept nogil:
    """The first cell of a draw decision."""
    if seat == OOP:
        return line.offset
    return line.offset + (line.menu[OOP] + min(oop_count, line.menu[OOP] - 1) * line.menu[IP]) * block.width


cdef inline int draw_decision(const TreeView* tree, const Block* block, int seat) noexcept nogil:
    return tree.n_nodes + 2 * block.round + seat


cdef inline const uint8_t* usual_row(const TreeView* tree, int decision, int opponent_count) noexcept nogil:
    """The usual advice for each value. At a draw it may lie above the menu."""
    return tree.usual + (decision * N_KINDS + min(opponent_count, N_KINDS - 1)) * PADDED_VALUES
