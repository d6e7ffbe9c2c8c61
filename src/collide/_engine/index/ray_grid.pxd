# A uniform grid whose cells are small BVHs, and the digital differential analyser (DDA) that steps
# a ray through it.
#
# The ray visits the cells on its path in order, and so skips the descent from a tree's root, which
# in an evenly filled scene is most of the work. A box is listed in every cell that it comes within
# RAY_GRID_MARGIN of. That absorbs the rounding in the steps, and lets a small moving box follow
# just the path of its centre.
#
# Source: Amanatides and Woo, "A Fast Voxel Traversal Algorithm for Ray Tracing" (1987).

from libc.math cimport fabs, sqrt
from libc.stdlib cimport free

from collide._engine.base.aabb cimport AABB, centre_of, grown, longer_side, magnitude, shifted
from collide._engine.base.constants cimport (
    MAX_RANK, MIN_CELL_SIZE, RAY_GRID_MARGIN, RAY_GRID_MOVER, RAY_GRID_RANGE,
)
from collide._engine.base.memory cimport allocate, allocate_zeros
from collide._engine.base.platform cimport COLLIDE_CHECKS, require
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.vec cimport Vec, advanced, clamp, greater, lesser, minus, negated, vec
from collide._engine.index.bvh cimport BVHBuilder, BuildItem, Node, build_node, validate_subtree


cdef struct RayGrid:
    Node* nodes  # each cell's root, row by row, then the rest; NULL if no grid suits the boxes
    int node_count
    Vec corner
    double size  # of a cell
    double scale  # 1 / size
    int columns
    int rows


cdef inline int cell_along(const RayGrid* grid, double offset, int count) noexcept nogil:
    return <int>clamp(offset * grid.scale, 0, count - 1)


cdef inline bint suits_ray_grid(const RayGrid* grid, AABB mover) noexcept nogil:
    return (grid.nodes != NULL and longer_side(mover) < RAY_GRID_MOVER * grid.size
            and magnitude(mover) < RAY_GRID_RANGE * grid.size)


cdef struct DDA:
    double enters  # when the path enters `cell`
    double leaves  # when it leaves the grid
    Vec next_line  # when it crosses the next line between columns, and between rows
    Vec per_cell
    int cell
    int last_cell
    int steps[2]  # what `cell` changes by at the next column, and at the next row


cdef inline void start_dda(DDA* dda, const RayGrid* grid, AABB mover, Vec velocity,
                           Vec inverse) noexcept nogil:
    cdef Vec start = minus(centre_of(mover), grid.corner)
    cdef Vec low = vec(-start.x * inverse.x, -start.y * inverse.y)
    cdef Vec high = vec((grid.columns * grid.size - start.x) * inverse.x,
                        (grid.rows * grid.size - start.y) * inverse.y)
    dda.enters = greater(greater(lesser(low.x, high.x), lesser(low.y, high.y)), 0)
    dda.leaves = lesser(lesser(greater(low.x, high.x), greater(low.y, high.y)), MAX_RANK)
    cdef Vec entry = advanced(start, velocity, dda.enters)
    cdef int column = cell_along(grid, entry.x, grid.columns)
    cdef int row = cell_along(grid, entry.y, grid.rows)
    cdef int rightward = inverse.x > 0, upward = inverse.y > 0
    dda.next_line = vec(((column + rightward) * grid.size - start.x) * inverse.x,
                        ((row + upward) * grid.size - start.y) * inverse.y)
    dda.per_cell = vec(grid.size * fabs(inverse.x), grid.size * fabs(inverse.y))
    dda.cell, dda.last_cell = row * grid.columns + column, grid.rows * grid.columns - 1
    dda.steps[0], dda.steps[1] = 2 * rightward - 1, (2 * upward - 1) * grid.columns


cdef inline bint dda_continues(const DDA* dda, double limit) noexcept nogil:
    return dda.enters <= lesser(dda.leaves, limit)


cdef inline int next_cell(DDA* dda) noexcept nogil:
    """The root node of the cell that the path is in. It has no branch to mispredict."""
    cdef int cell = dda.cell, axis = dda.next_line.y < dda.next_line.x
    dda.enters = lesser(dda.next_line.x, dda.next_line.y)
    (&dda.next_line.x)[axis] += (&dda.per_cell.x)[axis]
    dda.cell += dda.steps[axis]
    # Rounding can take a last step off the grid, and any cell will do for that.
    return min(max(cell, 0), dda.last_cell)


cdef struct CellRange:
    int first[2]
    int last[2]


cdef inline CellRange cell_range_of(const RayGrid* grid, AABB b) noexcept nogil:
    cdef CellRange span
    b = shifted(grown(b, RAY_GRID_MARGIN * grid.size), negated(grid.corner))
    span.first[0] = cell_along(grid, b.min_x, grid.columns)
    span.first[1] = cell_along(grid, b.min_y, grid.rows)
    span.last[0] = cell_along(grid, b.max_x, grid.columns)
    span.last[1] = cell_along(grid, b.max_y, grid.rows)
    return span


cdef inline bint plan_ray_grid(RayGrid* grid, const AABB* boxes, int count,
                               AABB around) noexcept nogil:
    """About one box a cell. Returns False if the boxes would each be in too many."""
    cdef double width = around.max_x - around.min_x, height = around.max_y - around.min_y
    cdef double sides = 0, entries = 0
    cdef CellRange span
    cdef int i
    for i in range(count):
        sides += longer_side(boxes[i])
    grid.size = greater(greater(sqrt(1.3 * width * height / count), 1.1 * sides / count),
                        (width + height) / min(count, 10000))
    if not grid.size > magnitude(around) / RAY_GRID_RANGE + MIN_CELL_SIZE:
        return False
    grid.scale = 1 / grid.size
    grid.corner = vec(around.min_x - RAY_GRID_MARGIN * grid.size,
                      around.min_y - RAY_GRID_MARGIN * grid.size)
    grid.columns, grid.rows = <int>(width * grid.scale + 1.2), <int>(height * grid.scale + 1.2)
    for i in range(count):
        span = cell_range_of(grid, boxes[i])
        entries += (span.last[0] - span.first[0] + 1.0) * (span.last[1] - span.first[1] + 1)
    return entries <= 8.0 * count


cdef inline void assign_to_cells(const RayGrid* grid, const AABB* boxes, int count, int* ends,
                                 BuildItem* items) noexcept nogil:
    """One pass of a counting sort: advances `ends` for each box, and lists it if `items` is set."""
    cdef CellRange span
    cdef int row, cell, i
    for i in range(count):
        span = cell_range_of(grid, boxes[i])
        for row in range(span.first[1], span.last[1] + 1):
            for cell in range(row * grid.columns + span.first[0],
                              row * grid.columns + span.last[0] + 1):
                if items != NULL:
                    items[ends[cell]].centre, items[ends[cell]].number = centre_of(boxes[i]), i
                ends[cell] += 1


cdef inline RayGrid* filled_ray_grid(const RayGrid* plan, const AABB* boxes, int count,
                                     int* ends) except NULL nogil:
    cdef int cell_count = plan.columns * plan.rows, occupied = 0, entries = 0, cell, start
    cdef size_t nodes = cell_count
    cdef BVHBuilder builder
    cdef RayGrid* grid = NULL
    cdef bint is_built = False
    assign_to_cells(plan, boxes, count, ends, NULL)
    for cell in range(cell_count):
        occupied += ends[cell] > 0
        nodes += 2 * ends[cell] // 3 if ends[cell] > 4 else 0
        ends[cell], entries = entries, entries + ends[cell]
    if 8 * occupied < cell_count and cell_count > 256:  # a tree crosses empty space in one step
        return <RayGrid*>allocate_zeros(1, sizeof(RayGrid))
    cdef BuildItem* items = <BuildItem*>allocate(entries, sizeof(BuildItem))
    try:
        grid = <RayGrid*>allocate(nodes + 1, sizeof(Node))
        grid[0] = plan[0]
        grid.nodes = <Node*>grid + 1
        builder.boxes, builder.nodes, builder.node_count = boxes, grid.nodes, cell_count
        assign_to_cells(plan, boxes, count, ends, items)
        for cell in range(cell_count):
            check_interrupt(1)
            start = ends[cell - 1] if cell else 0
            build_node(&builder, cell, items + start, ends[cell] - start, 0)
            if COLLIDE_CHECKS:
                require(validate_subtree(grid.nodes, cell, 0) == ends[cell] - start,
                        "a ray grid's cell holds each of its boxes once")
        grid.node_count, is_built = builder.node_count, True
        return grid
    finally:
        free(items)
        if not is_built:
            free(grid)


cdef inline RayGrid* build_ray_grid(const AABB* boxes, int count, AABB around) except NULL nogil:
    """No box may be empty. One `free` releases the grid."""
    cdef RayGrid plan
    if not plan_ray_grid(&plan, boxes, count, around):
        return <RayGrid*>allocate_zeros(1, sizeof(RayGrid))
    cdef int* ends = <int*>allocate_zeros(plan.columns * plan.rows, sizeof(int))
    try:
        return filled_ray_grid(&plan, boxes, count, ends)
    finally:
        free(ends)
