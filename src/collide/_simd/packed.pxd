# Rects against rects and circles against circles, read straight from the users' arrays, if those
# are contiguous by rows or by columns. These tests are so cheap that memory sets their speed, and
# a copy into a block would double the time.

from libc.math cimport fabs
from libc.stdint cimport uint64_t

from collide._engine.base.aabb cimport boxes_meet
from collide._engine.base.platform cimport prefetch
from collide._engine.overlap.filters cimport Estimate, circles_gap
from collide._engine.overlap.rule cimport Rule
from collide._engine.shape.fields cimport Fields, field_count, fields_are_valid, fields_of, rect_box
from collide._engine.shape.kind cimport CIRCLE, RECT
from collide._simd.block cimport BLOCK_ROWS, COLUMNS, FLOAT_ROWS, ROWS, Layout, Source
from collide._simd.load cimport fault_unless, read_double, read_number


cdef enum:
    PACKED_STRIP = 32  # rows between prefetches
    PREFETCH_BYTES = 2048  # how far ahead they read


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


cdef inline uint64_t filter_strip(const Source* a, const Source* b, Py_ssize_t start, int kind,
                                  Layout layout, double* answers) noexcept nogil:
    cdef uint64_t faults = 0
    cdef Fields first, second
    cdef Estimate gap
    cdef int row_size = field_count(kind) * size_in(layout), i
    if layout != COLUMNS:
        for i in range(0, PACKED_STRIP * row_size, 64):
            prefetch(a.streams[0].data + start * row_size + PREFETCH_BYTES + i)
            prefetch(b.streams[0].data + start * row_size + PREFETCH_BYTES + i)
    for i in range(PACKED_STRIP):
        first, second = row_at(a, kind, layout, start + i), row_at(b, kind, layout, start + i)
        faults |= fault_unless(fields_are_valid(kind, first) & fields_are_valid(kind, second))
        if kind == RECT:
            answers[i] = 1.0 if boxes_meet(rect_box(first), rect_box(second)) else 0.0
        else:
            gap = circles_gap(first.position, second.position,
                              first.circle.radius + second.circle.radius)
            answers[i] = 1.0 if gap.gap < 0 else 0.0
            faults |= fault_unless(fabs(gap.gap) > gap.error)
    return faults


cdef inline bint filter_packed_as(const Source* a, const Source* b, Py_ssize_t start, int kind,
                                  Layout layout, unsigned char* out) noexcept nogil:
    cdef double answers[BLOCK_ROWS]
    cdef uint64_t faults = 0
    cdef int i
    for i in range(BLOCK_ROWS // PACKED_STRIP):
        faults |= filter_strip(a, b, start + i * PACKED_STRIP, kind, layout,
                               answers + i * PACKED_STRIP)
    for i in range(BLOCK_ROWS):
        out[i] = <int>answers[i]
    return faults == 0


cdef inline bint filter_packed_kind(const Source* a, const Source* b, Py_ssize_t start, int kind,
                                    unsigned char* out) noexcept nogil:
    if a.layout == ROWS:
        return filter_packed_as(a, b, start, kind, ROWS, out)
    if a.layout == FLOAT_ROWS:
        return filter_packed_as(a, b, start, kind, FLOAT_ROWS, out)
    return a.layout == COLUMNS and filter_packed_as(a, b, start, kind, COLUMNS, out)


cdef inline bint filter_packed(const Source* a, const Source* b, Py_ssize_t start, Rule rule,
                               unsigned char* out) noexcept nogil:
    """A whole block. Returns False if it has to be loaded, as when a row is bad or unsure."""
    if a.kind != b.kind or a.layout != b.layout or rule.margin > 0:
        return False
    if a.kind == RECT and rule.touching:
        return filter_packed_kind(a, b, start, RECT, out)
    return a.kind == CIRCLE and filter_packed_kind(a, b, start, CIRCLE, out)
