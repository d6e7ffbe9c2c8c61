# Rects against rects and circles against circles, read straight from C-contiguous arrays.
# These tests are so cheap that memory sets their speed, and a copy into lanes would double it.

from libc.math cimport fabs
from libc.stdint cimport uint64_t

from collide._geom.platform cimport prefetch
from collide._geom.vec cimport boxes_meet, vec
from collide._kernels.filters cimport Estimate, circles_gap
from collide._kernels.geom cimport CIRCLE, RECT, Fields, fields_are_valid, fields_of, rect_box
from collide._loops.lanes cimport BLOCK, Source
from collide._loops.load cimport fault_unless, read_double


cdef enum:
    STRIP = 32  # rows between prefetches


cdef inline Fields packed_row(const char* rows, int width, int i) noexcept nogil:
    cdef const char* row = rows + i * width * 8
    return fields_of(read_double(row), read_double(row + 8), read_double(row + 16),
                     read_double(row + 24) if width > 3 else 0, 0)


cdef inline uint64_t judge_strip(const char* a, const char* b, int kind, int width,
                                 double* verdicts) noexcept nogil:
    cdef uint64_t faults = 0
    cdef Fields first, second
    cdef Estimate gap
    cdef int i
    for i in range(0, STRIP * width * 8, 64):
        prefetch(a + 2048 + i)
        prefetch(b + 2048 + i)
    for i in range(STRIP):
        first, second = packed_row(a, width, i), packed_row(b, width, i)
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
                                 int width, unsigned char* out) noexcept nogil:
    cdef double verdicts[BLOCK]
    cdef uint64_t faults = 0
    cdef Py_ssize_t offset
    cdef int i
    for i in range(BLOCK // STRIP):
        offset = (start + i * STRIP) * width * 8
        faults |= judge_strip(a.streams[0].data + offset, b.streams[0].data + offset, kind, width,
                              verdicts + i * STRIP)
    for i in range(BLOCK):
        out[i] = <int>verdicts[i]
    return faults == 0


cdef inline bint judge_packed(const Source* a, const Source* b, Py_ssize_t start,
                              unsigned char* out) noexcept nogil:
    """A whole block. Returns False if a row is bad or unsure, so that it must go the long way."""
    if a.kind == RECT:
        return judge_packed_as(a, b, start, RECT, 4, out)
    return judge_packed_as(a, b, start, CIRCLE, 3, out)
