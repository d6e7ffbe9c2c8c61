# Which cells of a grid are solid: a bit each, in a shallow tree whose nodes are shared.
#
# A leaf holds 64 rows of 64 cells, a word a row, and a branch holds 8 by 8 nodes. Every node has
# two masks that tell which of its 64 parts have any solid cell and which have no other. A part that
# is all solid or all free has no node, so the same cells always make the same tree. The masks also
# make it a quadtree: they tell the state of any aligned square whose side is a power of two.
#
# Nodes never change once they are shared. A changed grid copies the nodes on the paths to the
# leaves that differ (see `paint.pxd`).
#
# Source: Museth, "VDB: High-Resolution Sparse Volumes with Dynamic Topology" (2013).

from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcmp

from collide._engine.base.platform cimport lowest_bit
from collide._engine.base.shared cimport Shared, add_owner
from collide._engine.grid.window cimport (
    Window, bits_between, common_window, has_cells, window_height, window_of, window_width,
)


cdef enum:
    # A square of level k has a side of 2**k cells.
    LEAF_LEVEL = 6
    LEAF_SIDE = 1 << LEAF_LEVEL
    LEVELS_PER_NODE = 3
    # Rectangles of cells are found a patch at a time.
    PATCH_LEVEL = 4
    PATCH_SIDE = 1 << PATCH_LEVEL


cdef extern from * nogil:
    """
    #define EIGHT_TIMES(...) __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, \\
                             __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__
    static const uint64_t FULL_ROWS[64] = {EIGHT_TIMES(EIGHT_TIMES(UINT64_MAX))};
    """
    const uint64_t* FULL_ROWS  # stand in for a leaf that is all solid


cdef enum Occupancy:
    ALL_FREE
    PARTLY_SOLID
    ALL_SOLID


cdef struct Square:
    # Its first row and column are multiples of its side.
    int row
    int column
    int level


cdef union NodeContent:
    uint64_t rows[LEAF_SIDE]  # of a leaf, with the first column in the lowest bit
    CellNode* children[64]  # of a branch, row by row; NULL unless PARTLY_SOLID


cdef struct CellNode:
    Shared shared
    uint64_t any_solid
    uint64_t all_solid
    Window bounds  # of its solid cells
    NodeContent content


cdef struct Cells:
    Shared shared
    int rows
    int columns
    int level  # of the root
    CellNode* root
    unsigned char* clearance  # built on demand: see `clearance.pxd`
    int64_t rays_cast  # for want of it


cdef inline Square square_at(int row, int column, int level) noexcept nogil:
    """The square of that level that holds the cell."""
    cdef Square square
    square.row, square.column, square.level = row >> level << level, column >> level << level, level
    return square


cdef inline Window square_window(Square square) noexcept nogil:
    return window_of(square.row, square.column, 1 << square.level, 1 << square.level)


cdef inline Window leaves_under(Window w) noexcept nogil:
    """The leaves that a window with cells reaches, in rows and columns of leaves."""
    return Window(w.first_row >> LEAF_LEVEL, w.first_column >> LEAF_LEVEL,
                  ((w.end_row - 1) >> LEAF_LEVEL) + 1, ((w.end_column - 1) >> LEAF_LEVEL) + 1)


cdef inline Window leaf_window(int leaf_row, int leaf_column) noexcept nogil:
    return window_of(leaf_row * LEAF_SIDE, leaf_column * LEAF_SIDE, LEAF_SIDE, LEAF_SIDE)


cdef inline Square quarter_of(Square square, int quarter) noexcept nogil:
    square.level -= 1
    square.row += quarter // 2 << square.level
    square.column += quarter % 2 << square.level
    return square


cdef inline Square node_part(Square node, int part) noexcept nogil:
    node.level -= LEVELS_PER_NODE
    node.row += part // 8 << node.level
    node.column += part % 8 << node.level
    return node


cdef inline int part_holding(int node_level, int row, int column) noexcept nogil:
    cdef int level = node_level - LEVELS_PER_NODE
    return (row >> level & 7) * 8 + (column >> level & 7)


cdef inline uint64_t parts_meeting(Square node, Window w) noexcept nogil:
    """The mask of a node's parts that share a cell with a window, which must lie in the node."""
    cdef int first = part_holding(node.level, w.first_row, w.first_column)
    cdef int last = part_holding(node.level, w.end_row - 1, w.end_column - 1)
    cdef uint64_t every_row = ~<uint64_t>0 // 255
    return bits_between(first % 8, last % 8 + 1) * every_row & bits_between(first, last + 1)


cdef inline Occupancy occupancy_from(bint any_solid, bint all_solid) noexcept nogil:
    return ALL_SOLID if all_solid else PARTLY_SOLID if any_solid else ALL_FREE


cdef inline Occupancy parts_occupancy(const CellNode* node, uint64_t parts) noexcept nogil:
    return occupancy_from(node.any_solid & parts != 0, node.all_solid & parts == parts)


cdef inline const CellNode* leaf_at(const Cells* cells, int row, int column,
                                    uint64_t* uniform) noexcept nogil:
    """The leaf that holds any cell. With no leaf: NULL, and each row there is `uniform`."""
    cdef const CellNode* node = cells.root
    cdef int level = cells.level, part
    uniform[0] = 0
    if <unsigned int>(row | column) >> level:
        return NULL
    while level > LEAF_LEVEL:
        part = part_holding(level, row, column)
        if node.content.children[part] == NULL:
            uniform[0] = 0 - (node.all_solid >> part & 1)
            return NULL
        node = node.content.children[part]
        level -= LEVELS_PER_NODE
    return node


cdef inline const uint64_t* solid_rows(const Cells* cells, int row, int column) noexcept nogil:
    """The rows of the leaf that holds any cell, or NULL if they are all free."""
    cdef uint64_t uniform
    cdef const CellNode* leaf = leaf_at(cells, row, column, &uniform)
    if leaf != NULL:
        return leaf.content.rows
    return FULL_ROWS if uniform else <const uint64_t*>NULL


cdef inline uint64_t word_at(const Cells* cells, int row, int column) noexcept nogil:
    """The row of the leaf that holds any cell."""
    cdef uint64_t uniform
    cdef const CellNode* leaf = leaf_at(cells, row, column, &uniform)
    return leaf.content.rows[row & (LEAF_SIDE - 1)] if leaf != NULL else uniform


cdef inline bint is_solid(const Cells* cells, int row, int column) noexcept nogil:
    """Outside is free."""
    return word_at(cells, row, column) >> (column & (LEAF_SIDE - 1)) & 1


cdef inline Occupancy rows_occupancy(const CellNode* leaf, Window w) noexcept nogil:
    """Of a window that lies in the leaf."""
    cdef int first = w.first_column & (LEAF_SIDE - 1), start = w.first_row & (LEAF_SIDE - 1), row
    cdef uint64_t columns = bits_between(first, first + window_width(w))
    cdef uint64_t in_any = 0, in_all = columns
    for row in range(start, start + window_height(w)):
        in_any |= leaf.content.rows[row]
        in_all &= leaf.content.rows[row]
    return occupancy_from(in_any & columns != 0, in_all == columns)


cdef inline Occupancy occupancy_of(const Cells* cells, Square square) noexcept nogil:
    """Of a square within the root."""
    cdef const CellNode* node = cells.root
    cdef int level = cells.level, part
    while square.level < level - LEVELS_PER_NODE:
        if level == LEAF_LEVEL:
            return rows_occupancy(node, square_window(square))
        part = part_holding(level, square.row, square.column)
        if node.content.children[part] == NULL:
            return parts_occupancy(node, <uint64_t>1 << part)
        node = node.content.children[part]
        level -= LEVELS_PER_NODE
    return parts_occupancy(node, parts_meeting(square_at(square.row, square.column, level),
                                               square_window(square)))


cdef inline int free_side(const Cells* cells, int row, int column) noexcept nogil:
    """The side of a free, aligned square that holds any cell; zero if that cell is solid."""
    cdef const CellNode* node = cells.root
    cdef int level = cells.level, part
    if <unsigned int>(row | column) >> level:
        return 1 << level
    while True:
        part = part_holding(level, row, column)
        if not node.any_solid >> part & 1:
            return 1 << (level - LEVELS_PER_NODE)
        if level == LEAF_LEVEL:
            return ~node.content.rows[row % LEAF_SIDE] >> column % LEAF_SIDE & 1
        if node.content.children[part] == NULL:
            return 0
        node = node.content.children[part]
        level -= LEVELS_PER_NODE


cdef inline bint is_small_window(Window w) noexcept nogil:
    return max(window_height(w), window_width(w)) <= LEAF_SIDE


cdef inline bint leaves_have(const Cells* cells, Window w, bint solid) noexcept nogil:
    """Whether a small window has a solid cell, or a free one."""
    cdef const CellNode* leaf
    cdef uint64_t uniform
    cdef int row, column
    if not has_cells(w):
        return False
    if window_height(w) == window_width(w) == 1:
        return is_solid(cells, w.first_row, w.first_column) == solid
    cdef Window leaves = leaves_under(w)
    for row in range(leaves.first_row, leaves.end_row):
        for column in range(leaves.first_column, leaves.end_column):
            leaf = leaf_at(cells, row * LEAF_SIDE, column * LEAF_SIDE, &uniform)
            if (uniform != 0) == solid if leaf == NULL else rows_occupancy(leaf, common_window(
                    w, leaf_window(row, column))) != (ALL_FREE if solid else ALL_SOLID):
                return True
    return False


cdef inline bint node_has(const CellNode* node, Square square, Window w, bint solid) noexcept nogil:
    w = common_window(w, square_window(square))
    cdef uint64_t parts = parts_meeting(square, w) & (node.any_solid if solid else ~node.all_solid)
    cdef int part
    if parts and square.level == LEAF_LEVEL:
        return rows_occupancy(node, w) != (ALL_FREE if solid else ALL_SOLID)
    while parts:
        part = lowest_bit(parts)
        parts &= parts - 1
        if node.content.children[part] == NULL or node_has(
                node.content.children[part], node_part(square, part), w, solid):
            return True
    return False


cdef inline bint has_solid_cell(const Cells* cells, Window w) noexcept nogil:
    if is_small_window(w):
        return leaves_have(cells, w, True)
    w = common_window(w, cells.root.bounds)
    return has_cells(w) and node_has(cells.root, square_at(0, 0, cells.level), w, True)


cdef inline bint has_free_cell(const Cells* cells, Window w) noexcept nogil:
    cdef Window within = common_window(w, cells.root.bounds)
    return has_cells(w) and (memcmp(&w, &within, sizeof(Window)) != 0
                             or node_has(cells.root, square_at(0, 0, cells.level), w, False))


cdef inline Cells* retain_cells(Cells* cells) noexcept nogil:
    add_owner(&cells.shared)
    return cells
