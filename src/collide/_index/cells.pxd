# A uniform grid whose cells are small trees. A ray that marches through it skips the climb down a
# tree from its root, which in an evenly filled scene is most of the work.
#
# A box is listed in every cell that it comes within a tenth of a cell of. That absorbs the rounding
# in a march, and lets a small moving box follow just the path of its centre.

from libc.math cimport fabs

from collide._geom.vec cimport (
    Box, Vec, advanced, centre_of, clamp, greater, lesser, longer_side, magnitude, minus, vec,
)
from collide._index.tree cimport Node


cdef struct Cells:
    Node* nodes  # each cell's root, row by row, then the rest; NULL if cells do not suit the boxes
    Vec corner
    double size  # of a cell
    double scale  # 1 / size
    int columns
    int rows


cdef Cells* build_cells(const Box* boxes, int count, Box around) except NULL nogil


cdef inline int cell_along(const Cells* cells, double offset, int count) noexcept nogil:
    return <int>clamp(offset * cells.scale, 0, count - 1)


cdef inline bint can_march(const Cells* cells, Box mover) noexcept nogil:
    return (cells.nodes != NULL and longer_side(mover) < 0.19 * cells.size
            and magnitude(mover) < 1e8 * cells.size)


cdef struct March:
    double enters  # when the path enters `cell`
    double leaves  # when it leaves the grid
    Vec next_line  # when it crosses the next line between columns, and between rows
    Vec per_cell
    int cell
    int last_cell
    int column_step
    int row_step


cdef inline void start_march(March* march, const Cells* cells, Box mover, Vec velocity,
                             Vec slowness) noexcept nogil:
    cdef Vec start = minus(centre_of(mover), cells.corner)
    cdef Vec low = vec(-start.x * slowness.x, -start.y * slowness.y)
    cdef Vec high = vec((cells.columns * cells.size - start.x) * slowness.x,
                        (cells.rows * cells.size - start.y) * slowness.y)
    march.enters = greater(greater(lesser(low.x, high.x), lesser(low.y, high.y)), 0)
    march.leaves = lesser(lesser(greater(low.x, high.x), greater(low.y, high.y)), 1e308)
    cdef Vec entry = advanced(start, velocity, march.enters)
    cdef int column = cell_along(cells, entry.x, cells.columns)
    cdef int row = cell_along(cells, entry.y, cells.rows)
    cdef int rightward = slowness.x > 0, upward = slowness.y > 0
    march.next_line = vec(((column + rightward) * cells.size - start.x) * slowness.x,
                          ((row + upward) * cells.size - start.y) * slowness.y)
    march.per_cell = vec(cells.size * fabs(slowness.x), cells.size * fabs(slowness.y))
    march.cell, march.last_cell = row * cells.columns + column, cells.rows * cells.columns - 1
    march.column_step, march.row_step = 2 * rightward - 1, (2 * upward - 1) * cells.columns


cdef inline bint is_marching(const March* march, double limit) noexcept nogil:
    return march.enters <= lesser(march.leaves, limit)


cdef inline int next_cell(March* march) noexcept nogil:
    """The root node of the cell that the path is in. It has no branch to mispredict."""
    cdef int cell = march.cell, axis = march.next_line.y < march.next_line.x
    march.enters = lesser(march.next_line.x, march.next_line.y)
    (&march.next_line.x)[axis] += (&march.per_cell.x)[axis]
    march.cell += (&march.column_step)[axis]
    # Rounding can take a last step off the grid, and any cell will do for that.
    return min(max(cell, 0), march.last_cell)
