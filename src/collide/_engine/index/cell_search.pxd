# Finds the boxes that meet a small box, in the cells of a ray grid.
#
# A descent from a BVH's root mispredicts a branch at about every level. Here the cells under the
# box are found by arithmetic, and tested two by two with no branch, so the cost is the same among
# fifty boxes as among a million. A box may be listed in several cells. Its home is the one that
# holds the low corner of its overlap with the query. That cell is among those searched, and lists
# the box, since `cell_along` never decreases as its argument grows.

from collide._engine.base.aabb cimport AABB, longer_side
from collide._engine.base.constants cimport MAX_CELLS_ACROSS
from collide._engine.base.platform cimport lowest_bit
from collide._engine.base.vec cimport greater
from collide._engine.index.bvh cimport (
    BVH, NO_ITEM, Node, OverlapCursor, Slab, lanes_near, next_overlap, no_slab, start_overlaps,
)
from collide._engine.index.ray_grid cimport CellRange, RayGrid, cell_along


cdef struct CellCursor:
    # Yields each item whose box meets a box, once for each cell that lists it.
    const RayGrid* grid
    CellRange span
    int column  # of the low cell of the two by two that are being searched
    int row
    int lanes  # four bits for each of those cells: the lanes of its root that are still to do
    int cell[2]  # the column and row of the last lane taken
    OverlapCursor below  # in a cell that has more than four boxes


cdef inline int cell_column(const RayGrid* grid, double x) noexcept nogil:
    return cell_along(grid, x - grid.corner.x, grid.columns)


cdef inline int cell_row(const RayGrid* grid, double y) noexcept nogil:
    return cell_along(grid, y - grid.corner.y, grid.rows)


cdef inline int lanes_of_cells(const CellCursor* cursor) noexcept nogil:
    cdef const Node* low = cursor.grid.nodes + cursor.row * cursor.grid.columns + cursor.column
    cdef const AABB* near = &cursor.below.box
    cdef int is_wide = cursor.column < cursor.span.last[0]
    cdef int is_tall = cursor.row < cursor.span.last[1]
    cdef const Node* high = low + is_tall * cursor.grid.columns
    cdef Slab slab = no_slab()
    return (lanes_near(low, near, &slab)
            | is_wide * lanes_near(low + is_wide, near, &slab) << 4
            | is_tall * lanes_near(high, near, &slab) << 8
            | is_wide * is_tall * lanes_near(high + is_wide, near, &slab) << 12)


cdef inline bint start_in_cells(CellCursor* cursor, const RayGrid* grid, AABB near) noexcept nogil:
    """For a box that is not empty. Returns False if a BVH is the better way."""
    if grid.nodes == NULL or longer_side(near) > MAX_CELLS_ACROSS * grid.size:
        return False
    cursor.column, cursor.row = cell_column(grid, near.min_x), cell_row(grid, near.min_y)
    cursor.span.first[0], cursor.span.last[0] = cursor.column, cell_column(grid, near.max_x)
    cursor.span.first[1], cursor.span.last[1] = cursor.row, cell_row(grid, near.max_y)
    cursor.grid, cursor.below.box, cursor.below.top = grid, near, 0
    cursor.lanes = lanes_of_cells(cursor)
    return True


cdef inline bint go_to_next_cells(CellCursor* cursor) noexcept nogil:
    if cursor.column + 2 <= cursor.span.last[0]:
        cursor.column += 2
    elif cursor.row + 2 <= cursor.span.last[1]:
        cursor.column, cursor.row = cursor.span.first[0], cursor.row + 2
    else:
        return False
    cursor.lanes = lanes_of_cells(cursor)
    return True


cdef inline int next_in_cells(CellCursor* cursor) noexcept nogil:
    cdef const RayGrid* grid = cursor.grid
    cdef int bit, child, item
    cdef BVH cells
    while True:
        if cursor.below.top and (item := next_overlap(&cursor.below)) != NO_ITEM:
            return item
        while cursor.lanes == 0:
            if not go_to_next_cells(cursor):
                return NO_ITEM
        bit = lowest_bit(cursor.lanes)
        cursor.lanes &= cursor.lanes - 1
        cursor.cell[0], cursor.cell[1] = cursor.column + (bit >> 2 & 1), cursor.row + (bit >> 3)
        child = grid.nodes[cursor.cell[1] * grid.columns + cursor.cell[0]].child[bit & 3]
        if child < 0:
            return ~child
        cells = BVH(grid.nodes, grid.node_count)
        start_overlaps(&cursor.below, &cells, cursor.below.box, no_slab())
        cursor.below.stack[0] = child


cdef inline bint is_home_cell(const CellCursor* cursor, AABB b) noexcept nogil:
    """Whether the last item, whose box this is, came from its home. Each does just once."""
    return ((cell_column(cursor.grid, greater(b.min_x, cursor.below.box.min_x)) == cursor.cell[0])
            & (cell_row(cursor.grid, greater(b.min_y, cursor.below.box.min_y)) == cursor.cell[1]))
