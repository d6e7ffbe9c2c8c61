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
from collide._loops.lanes cimport BLOCK, Source
from collide._loops.load cimport fault_unless, read_double


cdef enum:
    STRIP = 32  # rows between prefetches


cdef inline double field_at(const Source* source, int kind, bint by_rows, Py_ssize_t row,
                            int field) noexcept nogil:
    if field >= field_count(kind):
        return 0
    if by_rows:
        return read_double(source.streams[0].data + 8 * (row * field_count(kind) + field))
    return read_double(source.streams[field].data + 8 * row)


cdef inline Fields row_at(const Source* source, int kind, bint by_rows,
                          Py_ssize_t row) noexcept nogil:
    return fields_of(
        field_at(source, kind, by_rows, row, 0), field_at(source, kind, by_rows, row, 1),
        field_at(source, kind, by_rows, row, 2), field_at(source, kind, by_rows, row, 3), 0)


cdef inline uint64_t judge_strip(const Source* a, const Source* b, Py_ssize_t start, int kind,
                                 bint by_rows, double* verdicts) noexcept nogil:
    cdef uint64_t faults = 0
    cdef Fields first, second
    cdef Estimate gap
    cdef int i
    for i in range(0, STRIP * field_count(kind) * 8 * by_rows, 64):
        prefetch(a.streams[0].data + start * field_count(kind) * 8 + 2048 + i)
        prefetch(b.streams[0].data + start * field_count(kind) * 8 + 2048 + i)
    for i in range(STRIP):
        first, second = row_at(a, kind, by_rows, start + i), row_at(b, kind, by_rows, start + i)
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
                                 bint by_rows, unsigned char* out) noexcept nogil:
    cdef double verdicts[BLOCK]
    cdef uint64_t faults = 0
    cdef int i
    for i in range(BLOCK // STRIP):
        faults |= judge_strip(a, b, start + i * STRIP, kind, by_rows, verdicts + i * STRIP)
    for i in range(BLOCK):
        out[i] = <int>verdicts[i]
    return faults == 0


cdef inline bint judge_packed(const Source* a, const Source* b, Py_ssize_t start, Rule rule,
                              unsigned char* out) noexcept nogil:
    """A whole block. Returns False if it must go the long way, as when a row is bad or unsure."""
    cdef bint are_rects = a.kind == RECT and rule.touching
    if a.kind != b.kind or rule.margin > 0 or not (are_rects or a.kind == CIRCLE):
        return False
    if a.packed and b.packed:
        return (judge_packed_as(a, b, start, RECT, True, out) if are_rects
                else judge_packed_as(a, b, start, CIRCLE, True, out))
    if a.in_columns and b.in_columns:
        return (judge_packed_as(a, b, start, RECT, False, out) if are_rects
                else judge_packed_as(a, b, start, CIRCLE, False, out))
    return False
