"""Builds the grid that locates points in a large polygon. raster.pxd explains it."""

from libc.math cimport fabs, sqrt
from libc.stdlib cimport free
from libc.string cimport memcpy, memset

from collide._geom.memory cimport Buffer, allocate, append, new_buffer
from collide._geom.vec cimport (
    EPSILON, TINY, Box, Vec, clamp, greater, lesser, magnitude, vec,
)


cdef struct Span:
    # The cells of one row that an edge may touch.
    int edge
    int row
    int first
    int last


cdef void choose_cells(Raster* raster, int count) noexcept nogil:
    """As fine as can be, with cells and entries both in proportion to the edges."""
    cdef double width = greater(raster.box.max_x - raster.box.min_x, TINY)
    cdef double height = greater(raster.box.max_y - raster.box.min_y, TINY)
    cdef double across = 1, upward = 1  # the outline's travel, in widths and heights
    cdef int i
    for i in range(count):
        across += fabs(raster.vertices[raster.following[i]].x - raster.vertices[i].x) / width
        upward += fabs(raster.vertices[raster.following[i]].y - raster.vertices[i].y) / height
    cdef double cells = lesser(64.0 * count, 65536.0 + 2.0 * count)
    cdef double entries = lesser(64.0 * count, 65536.0 + 4.0 * count)
    cdef double columns = lesser(sqrt(cells * upward / across), entries / across)
    raster.columns = <int>clamp(columns, 1, cells)
    raster.rows = <int>clamp(lesser(cells / raster.columns, entries / upward), 1, cells)
    raster.scale = vec(raster.columns / greater(width, 1e-200),
                       raster.rows / greater(height, 1e-200))


cdef inline double x_at(Vec low, Vec high, double y) noexcept nogil:
    return low.x + (high.x - low.x) * clamp((y - low.y) / (high.y - low.y), 0, 1)


cdef int add_spans(const Raster* raster, int edge, Buffer* spans) except -1 nogil:
    cdef Vec low = raster.vertices[edge], high = raster.vertices[raster.following[edge]]
    if low.y > high.y:
        low, high = high, low
    cdef int first_row = row_of(raster, low.y), last_row = row_of(raster, high.y), row
    cdef double slack = 16 * EPSILON * magnitude(raster.box), below, above, x0, x1
    cdef Span* span
    for row in range(first_row, last_row + 1):
        below = raster.box.min_y + row / raster.scale.y - slack
        above = raster.box.min_y + (row + 1) / raster.scale.y + slack
        x0 = low.x if row == first_row else x_at(low, high, below)
        x1 = high.x if row == last_row else x_at(low, high, above)
        span = <Span*>append(spans, 1, sizeof(Span))
        span.edge, span.row = edge, row
        span.first = column_of(raster, lesser(x0, x1) - slack)
        span.last = column_of(raster, greater(x0, x1) + slack)
    return 0


cdef inline bint ends_beyond(const Raster* raster, Vec end, int row, int column) noexcept nogil:
    return row_of(raster, end.y) == row and column_of(raster, end.x) > column


cdef void count_entries(Raster* raster, const Span* spans, Py_ssize_t count) noexcept nogil:
    """Leaves in each cell its parity and the end of its entries."""
    cdef unsigned int* row
    cdef unsigned int total = 0, parity
    cdef Py_ssize_t i
    cdef int column, edge
    for i in range(count):
        row = raster.cells + spans[i].row * raster.columns
        for column in range(spans[i].first, spans[i].last + 1):
            row[column] += 2
        if spans[i].first > 0:
            # To cells on its left, an edge counts once if just one end is below the row.
            edge = spans[i].edge
            row[spans[i].first - 1] ^= (
                (row_of(raster, raster.vertices[edge].y) < spans[i].row)
                ^ (row_of(raster, raster.vertices[raster.following[edge]].y) < spans[i].row))
    for i in range(raster.rows):
        row = raster.cells + i * raster.columns
        for column in range(raster.columns - 1, 0, -1):
            row[column - 1] ^= row[column] & 1
    for i in range(raster.rows * raster.columns + 1):
        parity = raster.cells[i] & 1
        total += raster.cells[i] - parity
        raster.cells[i] = total + parity


cdef void write_entries(Raster* raster, const Span* span) noexcept nogil:
    cdef Vec a = raster.vertices[span.edge], b = raster.vertices[raster.following[span.edge]]
    cdef unsigned int* row = raster.cells + span.row * raster.columns
    cdef int column
    for column in range(span.first, span.last + 1):
        row[column] -= 2
        raster.entries[row[column] >> 1] = (
            4 * span.edge + ends_beyond(raster, a, span.row, column)
            + 2 * ends_beyond(raster, b, span.row, column))


cdef Raster* filled_raster(Raster* plan, int edges, const Span* spans,
                           Py_ssize_t count) except NULL nogil:
    cdef Py_ssize_t cells = plan.rows * plan.columns + 1, entries = 0, i
    for i in range(count):
        entries += spans[i].last - spans[i].first + 1
    cdef Raster* raster = <Raster*>allocate(
        1, sizeof(Raster) + (cells + entries + edges) * sizeof(int))
    raster[0] = plan[0]
    raster.cells = <unsigned int*>(raster + 1)
    raster.entries = raster.cells + cells
    raster.following = <int*>memcpy(raster.entries + entries, plan.following, edges * sizeof(int))
    memset(raster.cells, 0, cells * sizeof(int))
    count_entries(raster, spans, count)
    for i in range(count):
        write_entries(raster, spans + i)
    return raster


cdef Raster* build_raster(const Vec* vertices, const int* following, int count,
                          Box around) except NULL nogil:
    """Keeps a pointer to `vertices`. `following` is NULL for one ring. One `free` releases it."""
    cdef Raster plan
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
        return filled_raster(&plan, count, <Span*>spans.items, spans.count)
    finally:
        free(spans.items)
        free(ends)
