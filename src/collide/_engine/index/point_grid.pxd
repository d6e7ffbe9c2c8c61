# A point-location grid: tells whether a point is in a large polygon from the few edges in its cell.
#
# It gives the crossing number of a ray from the point to the right. That ray crosses some edges of
# the point's cell, and others beyond. Along a chain of those others the crossings cancel in pairs,
# except at the chain's two ends. An end either lies outside the cell's row, where it counts the
# same for the whole cell and is stored, or belongs to one of the cell's own edges, where
# `locate_in_cell` counts it. Only exact predicates look at the point, so the answer is exact.
#
# Source: the grid method in Haines, "Point in Polygon Strategies" (Graphics Gems IV, 1994).

from libc.math cimport fabs, sqrt
from libc.stdlib cimport free
from libc.string cimport memcpy, memset

from collide._engine.base.aabb cimport AABB, magnitude
from collide._engine.base.constants cimport MIN_EXTENT, POINT_GRID_SLACK, TINY
from collide._engine.base.memory cimport Buffer, allocate, append, new_buffer
from collide._engine.base.platform cimport COLLIDE_CHECKS, require
from collide._engine.base.predicates cimport against_edge, with_edge
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.vec cimport Vec, clamp, greater, lesser, vec


cdef struct PointGrid:
    AABB box
    Vec scale  # cells per unit
    int columns
    int rows
    # Both are packed in 32 bits, so that the vector loops can gather a cell in one load.
    unsigned int* cells  # bit 0: the parity of the crossings beyond it; above: its first entry
    unsigned int* entries  # bits 0 and 1: whether the start and the end count; above: the edge
    const Vec* vertices
    const int* following


cdef inline int column_of(const PointGrid* grid, double x) noexcept nogil:
    return <int>clamp((x - grid.box.min_x) * grid.scale.x, 0, grid.columns - 1)


cdef inline int row_of(const PointGrid* grid, double y) noexcept nogil:
    return <int>clamp((y - grid.box.min_y) * grid.scale.y, 0, grid.rows - 1)


cdef inline int point_cell(const PointGrid* grid, Vec p) noexcept nogil:
    return row_of(grid, p.y) * grid.columns + column_of(grid, p.x)


cdef inline int locate_in_cell(const PointGrid* grid, int cell, Vec p) noexcept nogil:
    """The bits ODD and ON_EDGE for a point within the grid's box."""
    cdef int place = grid.cells[cell] & 1
    cdef unsigned int at, entry
    cdef Vec a, b
    for at in range(grid.cells[cell] >> 1, grid.cells[cell + 1] >> 1):
        entry = grid.entries[at]
        a = grid.vertices[entry >> 2]
        b = grid.vertices[grid.following[entry >> 2]]
        place = with_edge(place, against_edge(p, a, b))
        place ^= (entry & (a.y <= p.y)) ^ ((entry >> 1) & (b.y <= p.y))
    return place


cdef struct RowSpan:
    # The cells of one row that an edge may touch.
    int edge
    int row
    int first
    int last


cdef inline void choose_cells(PointGrid* grid, int count) noexcept nogil:
    """As fine as can be, with cells and entries both in proportion to the edges."""
    cdef double width = greater(grid.box.max_x - grid.box.min_x, TINY)
    cdef double height = greater(grid.box.max_y - grid.box.min_y, TINY)
    cdef double across = 1, upward = 1  # the outline's travel, in widths and heights
    cdef int i
    for i in range(count):
        across += fabs(grid.vertices[grid.following[i]].x
                       - grid.vertices[i].x) / width
        upward += fabs(grid.vertices[grid.following[i]].y
                       - grid.vertices[i].y) / height
    cdef double cells = lesser(64.0 * count, 65536.0 + 2.0 * count)
    cdef double entries = lesser(64.0 * count, 65536.0 + 4.0 * count)
    cdef double columns = lesser(sqrt(cells * upward / across), entries / across)
    grid.columns = <int>clamp(columns, 1, cells)
    grid.rows = <int>clamp(lesser(cells / grid.columns, entries / upward), 1, cells)
    grid.scale = vec(grid.columns / greater(width, MIN_EXTENT),
                     grid.rows / greater(height, MIN_EXTENT))


cdef inline double x_at(Vec low, Vec high, double y) noexcept nogil:
    return low.x + (high.x - low.x) * clamp((y - low.y) / (high.y - low.y), 0, 1)


cdef inline int add_spans(const PointGrid* grid, int edge, Buffer* spans) except -1 nogil:
    cdef Vec low = grid.vertices[edge], high = grid.vertices[grid.following[edge]]
    if low.y > high.y:
        low, high = high, low
    cdef int first_row = row_of(grid, low.y), last_row = row_of(grid, high.y), row
    cdef double slack = POINT_GRID_SLACK * magnitude(grid.box), below, above, x0, x1
    cdef RowSpan* span
    for row in range(first_row, last_row + 1):
        below = grid.box.min_y + row / grid.scale.y - slack
        above = grid.box.min_y + (row + 1) / grid.scale.y + slack
        x0 = low.x if row == first_row else x_at(low, high, below)
        x1 = high.x if row == last_row else x_at(low, high, above)
        span = <RowSpan*>append(spans, 1, sizeof(RowSpan))
        span.edge, span.row = edge, row
        span.first = column_of(grid, lesser(x0, x1) - slack)
        span.last = column_of(grid, greater(x0, x1) + slack)
    return 0


cdef inline bint ends_beyond(const PointGrid* grid, Vec end, int row,
                             int column) noexcept nogil:
    return row_of(grid, end.y) == row and column_of(grid, end.x) > column


cdef inline void count_entries(PointGrid* grid, const RowSpan* spans,
                               Py_ssize_t count) noexcept nogil:
    """Leaves in each cell its parity and the end of its entries."""
    cdef unsigned int* row
    cdef unsigned int total = 0, parity
    cdef Py_ssize_t i
    cdef int column, edge, end
    for i in range(count):
        row = grid.cells + spans[i].row * grid.columns
        for column in range(spans[i].first, spans[i].last + 1):
            row[column] += 2
        if spans[i].first > 0:
            # To cells on its left, an edge counts once if just one end is below the row.
            edge, end = spans[i].edge, grid.following[spans[i].edge]
            row[spans[i].first - 1] ^= (
                (row_of(grid, grid.vertices[edge].y) < spans[i].row)
                ^ (row_of(grid, grid.vertices[end].y) < spans[i].row))
    for i in range(grid.rows):
        row = grid.cells + i * grid.columns
        for column in range(grid.columns - 1, 0, -1):
            row[column - 1] ^= row[column] & 1
    for i in range(grid.rows * grid.columns + 1):
        parity = grid.cells[i] & 1
        total += grid.cells[i] - parity
        grid.cells[i] = total + parity


cdef inline void write_entries(PointGrid* grid, const RowSpan* span) noexcept nogil:
    cdef Vec a = grid.vertices[span.edge]
    cdef Vec b = grid.vertices[grid.following[span.edge]]
    cdef unsigned int* row = grid.cells + span.row * grid.columns
    cdef int column
    for column in range(span.first, span.last + 1):
        row[column] -= 2
        grid.entries[row[column] >> 1] = (
            4 * span.edge + ends_beyond(grid, a, span.row, column)
            + 2 * ends_beyond(grid, b, span.row, column))


cdef inline void validate_point_grid(const PointGrid* grid, int edges,
                                     Py_ssize_t entries) noexcept nogil:
    cdef Py_ssize_t cells = grid.rows * grid.columns, i
    require(grid.cells[0] >> 1 == 0 and grid.cells[cells] >> 1 == entries,
            "a point grid's cells cover all its entries")
    for i in range(cells):
        require(grid.cells[i] >> 1 <= grid.cells[i + 1] >> 1, "a point grid's cells are in order")
    for i in range(entries):
        require(grid.entries[i] >> 2 < <unsigned int>edges, "a point grid's entry is an edge")


cdef inline PointGrid* filled_point_grid(PointGrid* plan, int edges, const RowSpan* spans,
                                         Py_ssize_t count) except NULL nogil:
    cdef Py_ssize_t cells = plan.rows * plan.columns + 1, entries = 0, i
    for i in range(count):
        entries += spans[i].last - spans[i].first + 1
    cdef PointGrid* grid = <PointGrid*>allocate(
        1, sizeof(PointGrid) + (cells + entries + edges) * sizeof(int))
    grid[0] = plan[0]
    grid.cells = <unsigned int*>(grid + 1)
    grid.entries = grid.cells + cells
    grid.following = <int*>memcpy(grid.entries + entries, plan.following, edges * sizeof(int))
    memset(grid.cells, 0, cells * sizeof(int))
    count_entries(grid, spans, count)
    for i in range(count):
        write_entries(grid, spans + i)
    if COLLIDE_CHECKS:
        validate_point_grid(grid, edges, entries)
    return grid


cdef inline PointGrid* build_point_grid(const Vec* vertices, const int* following, int count,
                                        AABB around) except NULL nogil:
    """Keeps a pointer to `vertices`. `following` is NULL for one ring. One `free` releases it."""
    cdef PointGrid plan
    cdef Buffer spans = new_buffer()
    cdef int* ends = <int*>allocate(count, sizeof(int))
    cdef int edge
    for edge in range(count):
        ends[edge] = following[edge] if following != NULL else (edge + 1) % count
    plan.box, plan.vertices, plan.following = around, vertices, ends
    choose_cells(&plan, count)
    # Cells narrower than the slack for rounding would list every edge many times over.
    if 4 * POINT_GRID_SLACK * magnitude(around) * plan.scale.x > 1:
        plan.columns = 1
    try:
        for edge in range(count):
            check_interrupt(1)
            add_spans(&plan, edge, &spans)
        return filled_point_grid(&plan, count, <RowSpan*>spans.items, spans.count)
    finally:
        free(spans.items)
        free(ends)
