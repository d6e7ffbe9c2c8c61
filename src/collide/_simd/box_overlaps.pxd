# Overlap areas and IoU of boxes, for two blocks or for one box against a table of them.
#
# The formulas are those of single calls (`area/boxes.pxd`). Whether two boxes overlap at all is a
# floating-point filter's to say, and where it is unsure the result is NaN, for the caller to mend.

from libc.math cimport NAN
from libc.stdint cimport uint64_t
from libc.string cimport memcpy, memset

from collide._engine.area.boxes cimport frame_area, frames_overlap, rects_overlap, union_share
from collide._engine.base.vec cimport Vec, advanced, vec
from collide._engine.overlap.filters cimport Estimate, OBBFrame, is_sure, obb_sat_gap, rect_frame
from collide._engine.shape.fields cimport Fields, half_size
from collide._engine.shape.kind cimport RECT
from collide._simd.block cimport COLUMN_LENGTH, Block, axis_in, fields_in
from collide._simd.box_pairs cimport WIDTH, QueryBox, meeting_mask, query_box_at
from collide._simd.box_table cimport BoxTable, table_axis, table_fields
from collide._simd.derive cimport derive_axes
from collide._simd.load cimport fault_unless


cdef enum:
    BOX_GROUP = 8  # the boxes of a table that are measured, or skipped, together


cdef inline double rects_measure(Fields a, Fields b, bint as_iou) noexcept nogil:
    cdef double common = rects_overlap(a, b)
    cdef double iou = union_share(common, frame_area(rect_frame(a)), frame_area(rect_frame(b)))
    return iou if as_iou else common


cdef inline double frames_measure(OBBFrame a, OBBFrame b, bint as_iou) noexcept nogil:
    cdef Estimate gap = obb_sat_gap(a, b)
    cdef double common = frames_overlap(a, b)
    cdef double value = union_share(common, frame_area(a), frame_area(b)) if as_iou else common
    value = value if gap.gap < 0 else 0.0
    return value if is_sure(gap) else <double>NAN


cdef inline OBBFrame any_frame(Fields f, Vec axis, double to_centre) noexcept nogil:
    """`to_centre` is the share of its size from a box's position to its centre."""
    return OBBFrame(advanced(f.position, vec(f.box.width, f.box.height), to_centre), half_size(f),
                    axis)


cdef inline double share_to_centre(int kind) noexcept nogil:
    return 0.5 if kind == RECT else 0.0


cdef inline void derive_box_axes(Block* block) noexcept nogil:
    """A block of Rects gets axes too."""
    cdef int i
    derive_axes(block)
    if block.source.kind == RECT:
        for i in range(block.size):
            block.cosine[i], block.sine[i] = 1, 0


cdef inline bint copy_measures(const double* values, int count, double* out) noexcept nogil:
    """Returns whether any is unsure."""
    cdef uint64_t faults = 0
    cdef int i
    for i in range(count):
        out[i] = values[i]
        faults |= fault_unless(values[i] >= 0)
    return faults != 0


cdef inline bint measure_box_blocks(Block* a, Block* b, int count, bint as_iou,
                                    double* out) noexcept nogil:
    """Returns whether any row is unsure."""
    cdef double values[COLUMN_LENGTH]  # local, so that the compiler knows that it overlaps no input
    cdef double a_share = share_to_centre(a.source.kind), b_share = share_to_centre(b.source.kind)
    cdef int i
    if a.source.kind == RECT and b.source.kind == RECT:
        for i in range(count):
            values[i] = rects_measure(fields_in(a, i), fields_in(b, i), as_iou)
    else:
        derive_box_axes(a)
        derive_box_axes(b)
        for i in range(count):
            values[i] = frames_measure(any_frame(fields_in(a, i), axis_in(a, i), a_share),
                                       any_frame(fields_in(b, i), axis_in(b, i), b_share), as_iou)
    return copy_measures(values, count, out)


cdef inline void measure_box_group(const BoxTable* own, Py_ssize_t row, const BoxTable* others,
                                   Py_ssize_t first, bint as_iou, double* out) noexcept nogil:
    cdef double values[BOX_GROUP]
    cdef Fields fields = table_fields(own, row)
    cdef OBBFrame frame = any_frame(fields, table_axis(own, row), share_to_centre(own.kind))
    cdef double share = share_to_centre(others.kind)
    cdef int i
    if own.kind == RECT and others.kind == RECT:
        for i in range(BOX_GROUP):
            values[i] = rects_measure(fields, table_fields(others, first + i), as_iou)
    else:
        for i in range(BOX_GROUP):
            values[i] = frames_measure(frame, any_frame(
                table_fields(others, first + i), table_axis(others, first + i), share), as_iou)
    memcpy(out, values, sizeof(values))


cdef inline bint measure_box_line(const BoxTable* own, int row, const BoxTable* others, int first,
                                  int count, bint as_iou, double* out) noexcept nogil:
    """One box against a range of others. Returns whether any result is unsure."""
    cdef QueryBox query = query_box_at(&own.bounds, row, 0)
    cdef double values[BOX_GROUP]
    cdef bint unsure = False
    cdef int start = 0, near, at
    memset(out, 0, count * sizeof(double))
    while start < count:
        near, at = meeting_mask(&others.bounds, first + start, query), start
        while near and at < count:
            if near & ((1 << BOX_GROUP) - 1):
                measure_box_group(own, row, others, first + at, as_iou, values)
                if at + BOX_GROUP <= count:  # a constant count makes the copy one instruction
                    unsure |= copy_measures(values, BOX_GROUP, out + at)
                else:
                    unsure |= copy_measures(values, count - at, out + at)
            near >>= BOX_GROUP
            at += BOX_GROUP
        start += WIDTH
    return unsure
