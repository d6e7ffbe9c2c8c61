# Rects against rects and circles against circles, read straight from the users' arrays, if those
# are contiguous by rows or by columns. These tests are so cheap that memory sets their speed, and
# a copy into lanes would double it.

from libc.math cimport fabs
from libc.stdint cimport uint64_t

from collide._geom.platform cimport prefetch
from collide._geom.vec cimport boxes_meet, vec
from collide._kernels.filters cimport Estimate, circles_gap
from collide._kernels.geom cimport (
    CIRCLE, RECT, Fields, field_count, fields_are_valid, fields_of, rect_box,
)
from collide._kernels.overlap cimport Rule
from collide._loops.lanes cimport BLOCK, COLUMNS, FLOAT_ROWS, ROWS, Layout, Source
from collide._loops.load cimport fault_unless, read_double, read_number


cdef enum:
    STRIP = 32  # rows between prefetches


cdef inline int size_in(Layout layout) noexcept nogil:
    return 4 if layout == FLOAT_ROWS else 8


cdef inline double field_at(const Source* source, int kind, Layout layout, Py_ssize_t row,
                            int field) noexcept nogil:
    if field >= field_count(kind):
        return 0
    if layout == COLUMNS:
        return read_double(source.streams[field].data + 8 * row)
    return read_number(source.streams[0].data + size_in(layout) * (row * field_count(kind) + field),
                       size_in(layout))


cdef inline Fields row_at(const Source* source, int kind, Layout layout,
                          Py_ssize_t row) noexcept nogil:
    return fields_of(
        field_at(source, kind, layout, row, 0), field_at(source, kind, layout, row, 1),
        field_at(source, kind, layout, row, 2), field_at(source, kind, layout, row, 3), 0)


cdef inline uint64_t judge_strip(const Source* a, const Source* b, Py_ssize_t start, int kind,
                                 Layout layout, double* verdicts) noexcept nogil:
    cdef uint64_t faults = 0
    cdef Fields first, second
    cdef Estimate gap
    cdef int row_size = field_count(kind) * size_in(layout), i
    for i in range(0, STRIP * row_size * (layout != COLUMNS), 64):
        prefetch(a.streams[0].data + start * row_size + 2048 + i)
        prefetch(b.streams[0].data + start * row_size + 2048 + i)
    for i in range(STRIP):
        first, second = row_at(a, kind, layout, start + i), row_at(b, kind, layout, start + i)
        faults |= fault_unless(fields_are_valid(kind, first) & fields_are_valid(kind, second))
        if kind == RECT:
            verdicts[i] = 1.0 if boxes_meet(rect_box(first), rect_box(second)) else 0.0
        else:
            gap = circles_gap(vec(first.x, first.y), vec(second.x, second.y),
                              first.third + second.third)
            verdicts[i] = 1.0 if gap.gap < 0 else 0.0
            faults |= fault_unless(fabs(gap.gap) > gap.error)
    return faults


cdef inline bint judge_packed_as(const Source* a, const Source* b, Py_ssize_t start, int kind,
                                 Layout layout, unsigned char* out) noexcept nogil:
    cdef double verdicts[BLOCK]
    cdef uint64_t faults = 0
    cdef int i
    for i in range(BLOCK // STRIP):
        faults |= judge_strip(a, b, start + i * STRIP, kind, layout, verdicts + i * STRIP)
    for i in range(BLOCK):
        out[i] = <int>verdicts[i]
    return faults == 0


cdef inline bint judge_packed_kind(const Source* a, const Source* b, Py_ssize_t start, int kind,
                                   unsigned char* out) noexcept nogil:
    if a.layout == ROWS:
        return judge_packed_as(a, b, start, kind, ROWS, out)
    if a.layout == FLOAT_ROWS:
        return judge_packed_as(a, b, start, kind, FLOAT_ROWS, out)
    return a.layout == COLUMNS and judge_packed_as(a, b, start, kind, COLUMNS, out)


cdef inline bint judge_packed(const Source* a, const Source* b, Py_ssize_t start, Rule rule,
                              unsigned char* out) noexcept nogil:
    """A whole block. Returns False if it must go the long way, as when a row is bad or unsure."""
    if a.kind != b.kind or a.layout != b.layout or rule.margin > 0:
        return False
    if a.kind == RECT and rule.touching:
        return judge_packed_kind(a, b, start, RECT, out)
    return a.kind == CIRCLE and judge_packed_kind(a, b, start, CIRCLE, out)
