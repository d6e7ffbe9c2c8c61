# Makes new cells from old ones by setting or clearing those that a brush marks.
#
# Only the nodes above a leaf that changes are copied, and all others are shared with the old tree.
# This is path copying (Driscoll, Sarnak, Sleator and Tarjan, "Making Data Structures Persistent",
# 1989). A new grid is painted in the same way, on cells that are all free.

from libc.stdint cimport uint64_t
from libc.stdlib cimport free
from libc.string cimport memcpy, memset

from collide._engine.base.platform cimport lowest_bit
from collide._engine.base.shared cimport Shared, add_owner, drop_owner, new_shared
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.vec cimport highest_bit
from collide._engine.grid.cells cimport (
    ALL_FREE, ALL_SOLID, LEAF_LEVEL, LEAF_SIDE, LEVELS_PER_NODE, PARTLY_SOLID, CellNode, Cells,
    Occupancy, Square, node_part, parts_meeting, parts_occupancy, retain_cells, square_at,
    square_window, word_at,
)
from collide._engine.grid.window cimport (
    Window, bits_between, common_window, has_cells, merged_window, no_window, window_of,
)

# Sets the bits of the cells to paint, in the rows of a leaf. They start clear.
ctypedef int (*Marker)(const void* source, Square leaf, uint64_t* marks) except -1 nogil


cdef struct Brush:
    Marker mark
    const void* source
    Window reach  # it marks no cell outside this, which lies within the grid
    bint solid  # what the marked cells become


cdef inline void empty_leaf(Shared* _leaf) noexcept nogil:
    pass


cdef inline void empty_branch(Shared* branch) noexcept nogil:
    cdef int part
    for part in range(64):
        drop_owner(<Shared*>(<CellNode*>branch).content.children[part])


cdef inline void empty_cells(Shared* cells) noexcept nogil:
    drop_owner(<Shared*>(<Cells*>cells).root)
    free((<Cells*>cells).clearance)


cdef inline CellNode* new_node(bint is_leaf) except NULL nogil:
    cdef CellNode* node = <CellNode*>new_shared(sizeof(CellNode),
                                                empty_leaf if is_leaf else empty_branch)
    node.bounds = no_window()
    return node


cdef inline int end_of_bits(uint64_t word) noexcept nogil:
    """One more than the place of the highest bit of a word that is not zero."""
    return (33 + highest_bit(word >> 32)) if word >> 32 else 1 + highest_bit(<unsigned int>word)


cdef inline void summarise_leaf(CellNode* leaf, Square square) noexcept nogil:
    cdef uint64_t rows_used = 0, columns_used = 0, in_any, in_all
    cdef int band, row, part
    for band in range(8):
        in_any, in_all = 0, ~<uint64_t>0
        for row in range(8 * band, 8 * band + 8):
            in_any |= leaf.content.rows[row]
            in_all &= leaf.content.rows[row]
            rows_used |= <uint64_t>(leaf.content.rows[row] != 0) << row
        columns_used |= in_any
        for part in range(8):
            leaf.any_solid |= <uint64_t>(in_any >> 8 * part & 255 != 0) << (8 * band + part)
            leaf.all_solid |= <uint64_t>(in_all >> 8 * part & 255 == 255) << (8 * band + part)
    if rows_used:
        leaf.bounds = Window(
            square.row + lowest_bit(rows_used), square.column + lowest_bit(columns_used),
            square.row + end_of_bits(rows_used), square.column + end_of_bits(columns_used))


cdef inline int paint_leaf(const CellNode* old, Square square, const Brush* brush,
                           CellNode** painted) except -1 nogil:
    cdef uint64_t rows[LEAF_SIDE]
    cdef uint64_t uniform = 0 if brush.solid else ~<uint64_t>0, before, changes = 0
    cdef int row
    check_interrupt(LEAF_SIDE)
    memset(rows, 0, sizeof(rows))
    brush.mark(brush.source, square, rows)
    for row in range(LEAF_SIDE):
        before = old.content.rows[row] if old != NULL else uniform
        rows[row] = before | rows[row] if brush.solid else before & ~rows[row]
        changes |= rows[row] ^ before
    if changes:
        painted[0] = new_node(True)
        memcpy(painted[0].content.rows, rows, sizeof(rows))
        summarise_leaf(painted[0], square)
    return 0


cdef inline CellNode* copy_of_branch(const CellNode* old, const Brush* brush) except NULL nogil:
    cdef CellNode* branch = new_node(False)
    cdef int part
    if old == NULL:
        branch.any_solid = branch.all_solid = 0 if brush.solid else ~<uint64_t>0
        return branch
    branch.any_solid, branch.all_solid, branch.content = old.any_solid, old.all_solid, old.content
    for part in range(64):
        add_owner(<Shared*>branch.content.children[part])
    return branch


cdef inline void replace_part(CellNode* branch, int part, CellNode* child) noexcept nogil:
    cdef Occupancy state = parts_occupancy(child, ~<uint64_t>0)
    cdef uint64_t others = ~(<uint64_t>1 << part)
    branch.any_solid = branch.any_solid & others | <uint64_t>(state != ALL_FREE) << part
    branch.all_solid = branch.all_solid & others | <uint64_t>(state == ALL_SOLID) << part
    drop_owner(<Shared*>branch.content.children[part])
    if state != PARTLY_SOLID:
        drop_owner(&child.shared)
        child = NULL
    branch.content.children[part] = child


cdef inline void bound_branch(CellNode* branch, Square square) noexcept nogil:
    cdef uint64_t parts = branch.any_solid
    cdef const CellNode* child
    cdef Window bounds = no_window()
    while parts:
        child = branch.content.children[lowest_bit(parts)]
        bounds = merged_window(bounds, child.bounds if child != NULL else square_window(
            node_part(square, lowest_bit(parts))))
        parts &= parts - 1
    branch.bounds = bounds


cdef inline int paint_node(const CellNode* old, Square square, const Brush* brush,
                           CellNode** painted) except -1 nogil:
    """Sets `painted`, which starts as NULL, if any cell changes. Release it after an error too.

    An `old` of NULL stands for a square that is all the opposite of what the brush paints.
    """
    if square.level == LEAF_LEVEL:
        return paint_leaf(old, square, brush, painted)
    cdef uint64_t parts = parts_meeting(square, common_window(brush.reach, square_window(square)))
    cdef CellNode* child = NULL
    cdef int part
    if old != NULL:
        parts &= ~old.all_solid if brush.solid else old.any_solid
    try:
        while parts:
            part = lowest_bit(parts)
            parts &= parts - 1
            paint_node(old.content.children[part] if old != NULL else <CellNode*>NULL,
                       node_part(square, part), brush, &child)
            if child != NULL:
                if painted[0] == NULL:
                    painted[0] = copy_of_branch(old, brush)
                replace_part(painted[0], part, child)
                child = NULL
    finally:
        drop_owner(<Shared*>child)
    if painted[0] != NULL:
        bound_branch(painted[0], square)
    return 0


cdef inline Cells* new_cells(int rows, int columns) except NULL nogil:
    """They have no root yet."""
    cdef Cells* cells = <Cells*>new_shared(sizeof(Cells), empty_cells)
    cells.rows, cells.columns, cells.level = rows, columns, LEAF_LEVEL
    while 1 << cells.level < max(rows, columns):
        cells.level += LEVELS_PER_NODE
    return cells


cdef inline Cells* painted_cells(Cells* old, const Brush* brush) except NULL nogil:
    cdef CellNode* root = NULL
    cdef Cells* cells
    try:
        if has_cells(brush.reach):
            paint_node(old.root, square_at(0, 0, old.level), brush, &root)
        if root == NULL:
            return retain_cells(old)
        cells = new_cells(old.rows, old.columns)
        cells.root, root = root, NULL
        return cells
    finally:
        drop_owner(<Shared*>root)


cdef inline Cells* drawn_cells(int rows, int columns, Marker mark,
                               const void* source) except NULL nogil:
    """New cells, which are solid where they are marked."""
    cdef Brush brush = Brush(mark, source, window_of(0, 0, rows, columns), True)
    cdef Cells* empty = new_cells(rows, columns)
    try:
        empty.root = new_node(empty.level == LEAF_LEVEL)
        return painted_cells(empty, &brush)
    finally:
        drop_owner(&empty.shared)


cdef struct PackedRows:
    # Eight cells a byte with the first in the lowest bit, and each row padded to whole bytes.
    const unsigned char* data
    int rows
    int columns


cdef inline Py_ssize_t bytes_per_row(int columns) noexcept nogil:
    return (columns + 7) // 8


cdef inline int mark_packed(const void* source, Square leaf, uint64_t* marks) except -1 nogil:
    cdef const PackedRows* packed = <const PackedRows*>source
    cdef int columns = min(packed.columns - leaf.column, <int>LEAF_SIDE), row, i
    cdef const unsigned char* start
    cdef uint64_t word
    for row in range(min(packed.rows - leaf.row, <int>LEAF_SIDE)):
        start = packed.data + (leaf.row + row) * bytes_per_row(packed.columns) + leaf.column // 8
        word = 0
        for i in range(bytes_per_row(columns)):
            word |= <uint64_t>start[i] << 8 * i
        marks[row] = word & bits_between(0, columns)
    return 0


cdef inline void pack_cells(const Cells* cells, unsigned char* data) noexcept nogil:
    """Writes them as `PackedRows` has them."""
    cdef Py_ssize_t size = bytes_per_row(cells.columns), i
    cdef uint64_t word = 0
    cdef int row
    for row in range(cells.rows):
        for i in range(size):
            word = word >> 8 if i % 8 else word_at(cells, row, 8 * i)
            data[row * size + i] = <unsigned char>word


cdef struct Mirror:
    const Cells* cells
    bint flips_x
    bint flips_y


cdef inline uint64_t reversed_bits(uint64_t word) noexcept nogil:
    """Swaps the halves, then the halves of each half, and so on."""
    cdef uint64_t low_halves = ~<uint64_t>0
    cdef int size = LEAF_SIDE // 2
    while size:
        low_halves ^= low_halves << size
        word = (word & low_halves) << size | (word >> size) & low_halves
        size //= 2
    return word


cdef inline uint64_t word_from(const Cells* cells, int row, int column) noexcept nogil:
    """The 64 cells from any column on."""
    cdef int shift = column & (LEAF_SIDE - 1)
    cdef uint64_t word = word_at(cells, row, column) >> shift
    return word | word_at(cells, row, column + LEAF_SIDE) << (LEAF_SIDE - shift) if shift else word


cdef inline int mark_mirrored(const void* source, Square leaf, uint64_t* marks) except -1 nogil:
    cdef const Mirror* mirror = <const Mirror*>source
    cdef const Cells* cells = mirror.cells
    cdef int first = cells.columns - leaf.column - LEAF_SIDE if mirror.flips_x else leaf.column, row
    cdef uint64_t word
    for row in range(leaf.row, min(leaf.row + LEAF_SIDE, cells.rows)):
        word = word_from(cells, cells.rows - 1 - row if mirror.flips_y else row, first)
        marks[row - leaf.row] = reversed_bits(word) if mirror.flips_x else word
    return 0
