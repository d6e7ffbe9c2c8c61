# The common area of two boxes, without a branch, so that single calls and the array loops share it.
#
# In the frame of one box, clamping x and y to its sides maps the other's outline onto the outline
# of the overlap, plus stretches along the sides that enclose nothing. So by Green's theorem the
# area is minus the integral of clamp(y) d clamp(x) round the other box. No vertex is ever classed
# as in or out, so the result is continuous, and identical or nearly parallel boxes are no special
# case. All is measured from one box's centre, so nothing is lost far from the origin.

from libc.math cimport fabs

from collide._engine.base.aabb cimport AABB, common_box
from collide._engine.base.constants cimport TINY
from collide._engine.base.vec cimport (
    Vec, clamp, cross, dot, either, greater, left_of, lesser, minus, plus, same, times, vec,
)
from collide._engine.decompose.ordering cimport comes_first
from collide._engine.overlap.filters cimport OBBFrame
from collide._engine.shape.fields cimport Fields, rect_box


cdef inline double clamped_edge_integral(Vec start, Vec end, double rise, double run,
                                         Vec half) noexcept nogil:
    """`rise` is dy / dx, and `run` its inverse. Both must be finite."""
    cdef double x0 = clamp(start.x, -half.x, half.x), x1 = clamp(end.x, -half.x, half.x)
    cdef double y0 = clamp(start.y + (x0 - start.x) * rise, -half.y, half.y)
    cdef double y1 = clamp(start.y + (x1 - start.x) * rise, -half.y, half.y)
    # The clamped y is level, then a ramp between these two x, then level again.
    cdef double low = lesser(x0, x1), high = greater(x0, x1)
    cdef double ramp_start = clamp(start.x + (y0 - start.y) * run, low, high)
    cdef double ramp_end = clamp(start.x + (y1 - start.y) * run, low, high)
    return y1 * (x1 - x0) - (y1 - y0) * (0.5 * (ramp_start + ramp_end) - x0)


cdef inline double frame_area(OBBFrame frame) noexcept nogil:
    return 4 * (frame.half.x * frame.half.y)


cdef inline OBBFrame either_frame(bint condition, OBBFrame a, OBBFrame b) noexcept nogil:
    return OBBFrame(either(condition, a.centre, b.centre), either(condition, a.half, b.half),
                    either(condition, a.axis, b.axis))


cdef inline bint is_smaller_frame(OBBFrame a, OBBFrame b) noexcept nogil:
    """By area. Ties are broken too, so that the order of two arguments never shows in a result."""
    cdef bint by_rest = comes_first(a.half, b.half) | (same(a.half, b.half)
                                                       & comes_first(a.axis, b.axis))
    by_rest = comes_first(a.centre, b.centre) | (same(a.centre, b.centre) & by_rest)
    return (frame_area(a) < frame_area(b)) | ((frame_area(a) == frame_area(b)) & by_rest)


cdef inline double frames_overlap(OBBFrame first, OBBFrame second) noexcept nogil:
    # The integral's terms are as large as the box that clamps, so that is the smaller.
    cdef bint swaps = is_smaller_frame(second, first)
    cdef OBBFrame a = either_frame(swaps, second, first), b = either_frame(swaps, first, second)
    cdef Vec offset = minus(b.centre, a.centre)
    cdef Vec centre = vec(dot(a.axis, offset), cross(a.axis, offset))
    cdef double cosine = dot(a.axis, b.axis), sine = cross(a.axis, b.axis)
    # An axis is not quite of length one. Parallel boxes are spared that error.
    cdef Vec axis = vec(1.0 if sine == 0 else cosine, 1.0 if cosine == 0 else sine)
    cdef double rise = axis.y / (axis.x if fabs(axis.x) > TINY else TINY)
    cdef double run = axis.x / (axis.y if fabs(axis.y) > TINY else TINY)
    cdef Vec along = times(axis, b.half.x), across = times(left_of(axis), b.half.y)
    cdef Vec rising = plus(along, across), falling = minus(along, across)
    cdef Vec p = minus(centre, rising), q = plus(centre, falling)
    cdef Vec r = plus(centre, rising), s = minus(centre, falling)
    cdef double integral = ((clamped_edge_integral(p, q, rise, run, a.half)
                             + clamped_edge_integral(r, s, rise, run, a.half))
                            + (clamped_edge_integral(q, r, -run, -rise, a.half)
                               + clamped_edge_integral(s, p, -run, -rise, a.half)))
    return clamp(0.0 - integral, 0, frame_area(a))


cdef inline double spans_overlap(double a, double a_size, double b, double b_size) noexcept nogil:
    """The common length of two spans, each from a start and of any sign."""
    cdef double apart = (a - b) + (lesser(a_size, 0) - lesser(b_size, 0))
    a_size, b_size = fabs(a_size), fabs(b_size)
    return greater(lesser(lesser(a_size, b_size), lesser(a_size + apart, b_size - apart)), 0)


cdef inline double rects_overlap(Fields a, Fields b) noexcept nogil:
    cdef AABB common = common_box(rect_box(a), rect_box(b))
    cdef double area = (spans_overlap(a.box.x, a.box.width, b.box.x, b.box.width)
                        * spans_overlap(a.box.y, a.box.height, b.box.y, b.box.height))
    return area if (common.min_x < common.max_x) & (common.min_y < common.max_y) else 0.0


cdef inline double union_share(double common, double a_area, double b_area) noexcept nogil:
    """Intersection over union."""
    common = lesser(common, lesser(a_area, b_area))
    cdef double either_area = greater(a_area, b_area) + (lesser(a_area, b_area) - common)
    return common / (either_area if either_area > 0 else 1.0)
