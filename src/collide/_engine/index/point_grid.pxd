# A grid over a large polygon that tells where a point lies from the few edges in its cell.
#
# A ray from the point to the right crosses some edges of the point's cell, and others beyond.
# Along a chain of those others the crossings cancel in pairs, except at the chain's two ends.
# An end lies outside the cell's row, where it counts the same for the whole cell, or belongs
# to one of the cell's own edges, where `locate_in_cell` counts it.

from libc.math cimport fabs, sqrt
from libc.stdlib cimport free
from libc.string cimport memcpy, memset

from collide._engine.base.aabb cimport AABB, magnitude
from collide._engine.base.constants cimport EPSILON, TINY
from collide._engine.base.memory cimport Buffer, allocate, append, new_buffer
from collide._engine.base.predicates cimport against_edge, with_edge
from collide._engine.base.vec cimport Vec, clamp, greater, lesser, vec


cdef struct PointGrid:
    AABB box
    Vec scale  # cells per unit
    int columns
    int rows
    unsigned int* cells  # each: twice the start of its entries, plus its constant parity
    unsigned int* entries  # each: four times an edge, plus a bit for each end that counts
    const Vec* vertices
    const int* following


cdef inline int column_of(const PointGrid* point_grid, double x) noexcept nogil:
    return <int>clamp((x - point_grid.box.min_x) * point_grid.scale.x, 0, point_grid.columns - 1)


cdef inline int row_of(const PointGrid* point_grid, double y) noexcept nogil:
    return <int>clamp((y - point_grid.box.min_y) * point_grid.scale.y, 0, point_grid.rows - 1)


cdef inline int point_cell(const PointGrid* point_grid, Vec p) noexcept nogil:
    return row_of(point_grid, p.y) * point_grid.columns + column_of(point_grid, p.x)


cdef inline int locate_in_cell(const PointGrid* point_grid, int cell, Vec p) noexcept nogil:
    """The bits ODD and ON_EDGE for a point within the raster's box."""
    cdef int place = point_grid.cells[cell] & 1
    cdef unsigned int at, entry
    cdef Vec a, b
    for at in range(point_grid.cells[cell] >> 1, point_grid.cells[cell + 1] >> 1):
        entry = point_grid.entries[at]
        a = point_grid.vertices[entry >> 2]
        b = point_grid.vertices[point_grid.following[entry >> 2]]
        place = with_edge(place, against_edge(p, a, b))
        place ^= (entry & (a.y <= p.y)) ^ ((entry >> 1) & (b.y <= p.y))
    return place


cdef struct RowSpan:
    # The cells of one row that an edge may touch.
    int edge
    int row
    int first
    int last


cdef inline void choose_cells(PointGrid* point_grid, int count) noexcept nogil:
    """As fine as can be, with cells and entries both in proportion to the edges."""
    cdef double width = greater(point_grid.box.max_x - point_grid.box.min_x, TINY)
    cdef double height = greater(point_grid.box.max_y - point_grid.box.min_y, TINY)
    cdef double across = 1, upward = 1  # the outline's travel, in widths and heights
    cdef int i
    for i in range(count):
        across += fabs(point_grid.vertices[point_grid.following[i]].x
                       - point_grid.vertices[i].x) / width
        upward += fabs(point_grid.vertices[point_grid.following[i]].y
                       - point_grid.vertices[i].y) / height
    cdef double cells = lesser(64.0 * count, 65536.0 + 2.0 * count)
    cdef double entries = lesser(64.0 * count, 65536.0 + 4.0 * count)
    cdef double columns = lesser(sqrt(cells * upward / across), entries / across)
    point_grid.columns = <int>clamp(columns, 1, cells)
    point_grid.rows = <int>clamp(lesser(cells / point_grid.columns, entries / upward), 1, cells)
    point_grid.scale = vec(point_grid.columns / greater(width, 1e-200),
                           point_grid.rows / greater(height, 1e-200))


cdef inline double x_at(Vec low, Vec high, double y) noexcept nogil:
    return low.x + (high.x - low.x) * clamp((y - low.y) / (high.y - low.y), 0, 1)


cdef inline int add_spans(const PointGrid* point_grid, int edge, Buffer* spans) except -1 nogil:
    cdef Vec low = point_grid.vertices[edge], high = point_grid.vertices[point_grid.following[edge]]
    if low.y > high.y:
        low, high = high, low
    cdef int first_row = row_of(point_grid, low.y), last_row = row_of(point_grid, high.y), row
    cdef double slack = 16 * EPSILON * magnitude(point_grid.box), below, above, x0, x1
    cdef RowSpan* span
    for row in range(first_row, last_row + 1):
        below = point_grid.box.min_y + row / point_grid.scale.y - slack
        above = point_grid.box.min_y + (row + 1) / point_grid.scale.y + slack
        x0 = low.x if row == first_row else x_at(low, high, below)
        x1 = high.x if row == last_row else x_at(low, high, above)
        span = <RowSpan*>append(spans, 1, sizeof(RowSpan))
        span.edge, span.row = edge, row
        span.first = column_of(point_grid, lesser(x0, x1) - slack)
        span.last = column_of(point_grid, greater(x0, x1) + slack)
    return 0


cdef inline bint ends_beyond(const PointGrid* point_grid, Vec end, int row,
                             int column) noexcept nogil:
    return row_of(point_grid, end.y) == row and column_of(point_grid, end.x) > column


cdef inline void count_entries(PointGrid* point_grid, const RowSpan* spans,
                               Py_ssize_t count) noexcept nogil:
    """Leaves in each cell its parity and the end of its entries."""
    cdef unsigned int* row
    cdef unsigned int total = 0, parity
    cdef Py_ssize_t i
    cdef int column, edge, end
    for i in range(count):
        row = point_grid.cells + spans[i].row * point_grid.columns
        for column in range(spans[i].first, spans[i].last + 1):
            row[column] += 2
        if spans[i].first > 0:
            # To cells on its left, an edge counts once if just one end is below the row.
            edge, end = spans[i].edge, point_grid.following[spans[i].edge]
            row[spans[i].first - 1] ^= (
                (row_of(point_grid, point_grid.vertices[edge].y) < spans[i].row)
                ^ (row_of(point_grid, point_grid.vertices[end].y) < spans[i].row))
    for i in range(point_grid.rows):
        row = point_grid.cells + i * point_grid.columns
        for column in range(point_grid.columns - 1, 0, -1):
            row[column - 1] ^= row[column] & 1
    for i in range(point_grid.rows * point_grid.columns + 1):
        parity = point_grid.cells[i] & 1
        total += point_grid.cells[i] - parity
        point_grid.cells[i] = total + parity


cdef inline void write_entries(PointGrid* point_grid, const RowSpan* span) noexcept nogil:
    cdef Vec a = point_grid.vertices[
        span.edge], b = point_grid.vertices[point_grid.following[span.edge]]
    cdef unsigned int* row = point_grid.cells + span.row * point_grid.columns
    cdef int column
    for column in range(span.first, span.last + 1):
        row[column] -= 2
        point_grid.entries[row[column] >> 1] = (
            4 * span.edge + ends_beyond(point_grid, a, span.row, column)
            + 2 * ends_beyond(point_grid, b, span.row, column))


cdef inline PointGrid* filled_point_grid(PointGrid* plan, int edges, const RowSpan* spans,
                                         Py_ssize_t count) except NULL nogil:
    cdef Py_ssize_t cells = plan.rows * plan.columns + 1, entries = 0, i
    for i in range(count):
        entries += spans[i].last - spans[i].first + 1
    cdef PointGrid* point_grid = <PointGrid*>allocate(
        1, sizeof(PointGrid) + (cells + entries + edges) * sizeof(int))
    point_grid[0] = plan[0]
    point_grid.cells = <unsigned int*>(point_grid + 1)
    point_grid.entries = point_grid.cells + cells
    point_grid.following = <int*>memcpy(point_grid.entries + entries, plan.following,
                                        edges * sizeof(int))
    memset(point_grid.cells, 0, cells * sizeof(int))
    count_entries(point_grid, spans, count)
    for i in range(count):
        write_entries(point_grid, spans + i)
    return point_grid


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
    if 64 * EPSILON * magnitude(around) * plan.scale.x > 1:
        plan.columns = 1
    try:
        for edge in range(count):
            add_spans(&plan, edge, &spans)
        return filled_point_grid(&plan, count, <RowSpan*>spans.items, spans.count)
    finally:
        free(spans.items)
        free(ends)
