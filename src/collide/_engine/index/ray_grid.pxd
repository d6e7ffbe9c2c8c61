# A uniform grid whose cells are small trees. A ray that marches through it skips the climb down a
# tree from its root, which in an evenly filled scene is most of the work.
#
# A box is listed in every cell that it comes within a tenth of a cell of. That absorbs the rounding
# in a march, and lets a small moving box follow just the path of its centre.

from libc.math cimport fabs, sqrt
from libc.stdlib cimport free

from collide._engine.base.aabb cimport AABB, centre_of, grown, longer_side, magnitude, shifted
from collide._engine.base.memory cimport allocate, allocate_zeros
from collide._engine.base.vec cimport Vec, advanced, clamp, greater, lesser, minus, negated, vec
from collide._engine.index.bvh cimport BVHBuilder, BuildItem, Node, build_node


cdef struct RayGrid:
    Node* nodes  # each cell's root, row by row, then the rest; NULL if cells do not suit the boxes
    Vec corner
    double size  # of a cell
    double scale  # 1 / size
    int columns
    int rows


cdef inline int cell_along(const RayGrid* cells, double offset, int count) noexcept nogil:
    return <int>clamp(offset * cells.scale, 0, count - 1)


cdef inline bint suits_ray_grid(const RayGrid* cells, AABB mover) noexcept nogil:
    return (cells.nodes != NULL and longer_side(mover) < 0.19 * cells.size
            and magnitude(mover) < 1e8 * cells.size)


cdef struct DDA:
    double enters  # when the path enters `cell`
    double leaves  # when it leaves the grid
    Vec next_line  # when it crosses the next line between columns, and between rows
    Vec per_cell
    int cell
    int last_cell
    int column_step
    int row_step


cdef inline void start_dda(DDA* dda, const RayGrid* cells, AABB mover, Vec velocity,
                           Vec slowness) noexcept nogil:
    cdef Vec start = minus(centre_of(mover), cells.corner)
    cdef Vec low = vec(-start.x * slowness.x, -start.y * slowness.y)
    cdef Vec high = vec((cells.columns * cells.size - start.x) * slowness.x,
                        (cells.rows * cells.size - start.y) * slowness.y)
    dda.enters = greater(greater(lesser(low.x, high.x), lesser(low.y, high.y)), 0)
    dda.leaves = lesser(lesser(greater(low.x, high.x), greater(low.y, high.y)), 1e308)
    cdef Vec entry = advanced(start, velocity, dda.enters)
    cdef int column = cell_along(cells, entry.x, cells.columns)
    cdef int row = cell_along(cells, entry.y, cells.rows)
    cdef int rightward = slowness.x > 0, upward = slowness.y > 0
    dda.next_line = vec(((column + rightward) * cells.size - start.x) * slowness.x,
                        ((row + upward) * cells.size - start.y) * slowness.y)
    dda.per_cell = vec(cells.size * fabs(slowness.x), cells.size * fabs(slowness.y))
    dda.cell, dda.last_cell = row * cells.columns + column, cells.rows * cells.columns - 1
    dda.column_step, dda.row_step = 2 * rightward - 1, (2 * upward - 1) * cells.columns


cdef inline bint dda_continues(const DDA* dda, double limit) noexcept nogil:
    return dda.enters <= lesser(dda.leaves, limit)


cdef inline int next_cell(DDA* dda) noexcept nogil:
    """The root node of the cell that the path is in. It has no branch to mispredict."""
    cdef int cell = dda.cell, axis = dda.next_line.y < dda.next_line.x
    dda.enters = lesser(dda.next_line.x, dda.next_line.y)
    (&dda.next_line.x)[axis] += (&dda.per_cell.x)[axis]
    dda.cell += (&dda.column_step)[axis]
    # Rounding can take a last step off the grid, and any cell will do for that.
    return min(max(cell, 0), dda.last_cell)


cdef struct CellRange:
    int first[2]
    int last[2]


cdef inline CellRange cell_range_of(const RayGrid* cells, AABB b) noexcept nogil:
    cdef CellRange span
    b = shifted(grown(b, 0.1 * cells.size), negated(cells.corner))
    span.first[0] = cell_along(cells, b.min_x, cells.columns)
    span.first[1] = cell_along(cells, b.min_y, cells.rows)
    span.last[0] = cell_along(cells, b.max_x, cells.columns)
    span.last[1] = cell_along(cells, b.max_y, cells.rows)
    return span


cdef inline bint plan_ray_grid(RayGrid* cells, const AABB* boxes, int count,
                               AABB around) noexcept nogil:
    """About one box a cell. Returns False if the boxes would each be in too many."""
    cdef double width = around.max_x - around.min_x, height = around.max_y - around.min_y
    cdef double sides = 0, entries = 0
    cdef CellRange span
    cdef int i
    for i in range(count):
        sides += longer_side(boxes[i])
    cells.size = greater(greater(sqrt(1.3 * width * height / count), 1.1 * sides / count),
                         (width + height) / min(count, 10000))
    if not cells.size > 1e-8 * magnitude(around) + 1e-100:
        return False
    cells.scale = 1 / cells.size
    cells.corner = vec(around.min_x - 0.1 * cells.size, around.min_y - 0.1 * cells.size)
    cells.columns, cells.rows = <int>(width * cells.scale + 1.2), <int>(height * cells.scale + 1.2)
    for i in range(count):
        span = cell_range_of(cells, boxes[i])
        entries += (span.last[0] - span.first[0] + 1.0) * (span.last[1] - span.first[1] + 1)
    return entries <= 8.0 * count


cdef inline void deal(const RayGrid* cells, const AABB* boxes, int count, int* ends,
                      BuildItem* items) noexcept nogil:
    """Steps each cell's end on once for each of its boxes, and lists them if `items` is set."""
    cdef CellRange span
    cdef int row, cell, i
    for i in range(count):
        span = cell_range_of(cells, boxes[i])
        for row in range(span.first[1], span.last[1] + 1):
            for cell in range(row * cells.columns + span.first[0],
                              row * cells.columns + span.last[0] + 1):
                if items != NULL:
                    items[ends[cell]].centre, items[ends[cell]].number = centre_of(boxes[i]), i
                ends[cell] += 1


cdef inline RayGrid* filled_ray_grid(const RayGrid* plan, const AABB* boxes, int count,
                                     int* ends) except NULL nogil:
    cdef int cell_count = plan.columns * plan.rows, occupied = 0, entries = 0, cell, start
    cdef size_t nodes = cell_count
    cdef BVHBuilder builder
    cdef RayGrid* cells
    deal(plan, boxes, count, ends, NULL)
    for cell in range(cell_count):
        occupied += ends[cell] > 0
        nodes += 2 * ends[cell] // 3 if ends[cell] > 4 else 0
        ends[cell], entries = entries, entries + ends[cell]
    if 8 * occupied < cell_count and cell_count > 256:  # a tree crosses empty space in one step
        return <RayGrid*>allocate_zeros(1, sizeof(RayGrid))
    cdef BuildItem* items = <BuildItem*>allocate(entries, sizeof(BuildItem))
    try:
        cells = <RayGrid*>allocate(nodes + 1, sizeof(Node))
        cells[0] = plan[0]
        cells.nodes = <Node*>cells + 1
        builder.boxes, builder.nodes, builder.node_count = boxes, cells.nodes, cell_count
        deal(plan, boxes, count, ends, items)
        for cell in range(cell_count):
            start = ends[cell - 1] if cell else 0
            build_node(&builder, cell, items + start, ends[cell] - start, 0)
        return cells
    finally:
        free(items)


cdef inline RayGrid* build_ray_grid(const AABB* boxes, int count, AABB around) except NULL nogil:
    """No box may be empty. One `free` releases the cells."""
    cdef RayGrid plan
    if not plan_ray_grid(&plan, boxes, count, around):
        return <RayGrid*>allocate_zeros(1, sizeof(RayGrid))
    cdef int* ends = <int*>allocate_zeros(plan.columns * plan.rows, sizeof(int))
    try:
        return filled_ray_grid(&plan, boxes, count, ends)
    finally:
        free(ends)
