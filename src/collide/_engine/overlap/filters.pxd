# Floating-point filters for pairs of circles and boxes, shared by single calls and the array loops.
#
# Each is a closed form without branches, and gives a gap in doubles with a bound on its error.
# Only the gap's sign means anything: positive if the shapes are apart, negative if they overlap.
# A gap within its error is left to the exact tests. Two boxes use the separating axis theorem
# (SAT), as in Ericson, "Real-Time Collision Detection", section 4.4.

from libc.math cimport fabs

from collide._engine.base.constants cimport EPSILON, TINY, UNDERFLOW_ERROR
from collide._engine.base.rotation cimport ROUGH
from collide._engine.base.vec cimport Vec, advanced, clamp, cross, dot, greater, lesser, minus, vec
from collide._engine.shape.fields cimport Fields, half_size
from collide._engine.shape.geom cimport Geom
from collide._engine.shape.kind cimport RECT


cdef struct Estimate:
    double gap
    double error


cdef struct OBBFrame:
    # A box before its corners are rounded.
    Vec centre
    Vec half
    Vec axis


cdef inline Estimate estimate(double gap, double error) noexcept nogil:
    cdef Estimate result
    result.gap, result.error = gap, error
    return result


cdef inline bint is_sure(Estimate e) noexcept nogil:
    return fabs(e.gap) > e.error


cdef inline OBBFrame obb_frame(Fields f, Vec axis) noexcept nogil:
    cdef OBBFrame frame
    frame.centre, frame.half, frame.axis = f.position, half_size(f), axis
    return frame


cdef inline OBBFrame rect_frame(Fields f) noexcept nogil:
    cdef OBBFrame frame
    frame.centre = vec(f.box.x + 0.5 * f.box.width, f.box.y + 0.5 * f.box.height)
    frame.half, frame.axis = half_size(f), vec(1, 0)
    return frame


cdef inline OBBFrame frame_of(const Geom* g) noexcept nogil:
    return rect_frame(g.fields) if g.kind == RECT else obb_frame(g.fields, g.axis)


cdef inline double frame_size(OBBFrame f) noexcept nogil:
    return (fabs(f.centre.x) + fabs(f.centre.y)) + (f.half.x + f.half.y)


cdef inline Estimate circles_gap(Vec a, Vec b, double reach) noexcept nogil:
    cdef double squared = dot(minus(a, b), minus(a, b)), limit = reach * reach
    return estimate(squared - limit, 8 * EPSILON * (squared + limit))


cdef inline Estimate edge_circle_gap(Vec start, Vec end, Vec centre, double reach) noexcept nogil:
    cdef Vec along = minus(end, start), offset = minus(centre, start)
    cdef double share = clamp(dot(offset, along) / greater(dot(along, along), TINY), 0, 1)
    cdef Vec away = advanced(offset, along, -share)
    # `away` errs by under 8 EPSILONs of this size, and is no longer than it.
    cdef double size = fabs(offset.x) + fabs(offset.y) + fabs(along.x) + fabs(along.y) + reach
    return estimate(dot(away, away) - reach * reach, 32 * EPSILON * size * size + UNDERFLOW_ERROR)


cdef inline Vec joint_half_size(OBBFrame a, OBBFrame b) noexcept nogil:
    """How far apart the centres are, along each of a's axes, when the boxes just clear."""
    cdef double cosine = fabs(dot(a.axis, b.axis)), sine = fabs(cross(a.axis, b.axis))
    return vec(a.half.x + b.half.x * cosine + b.half.y * sine,
               a.half.y + b.half.x * sine + b.half.y * cosine)


cdef inline Estimate obb_sat_gap(OBBFrame a, OBBFrame b) noexcept nogil:
    """The widest gap along the four axes of SAT."""
    cdef Vec offset = minus(b.centre, a.centre)
    cdef Vec along_a = joint_half_size(a, b), along_b = joint_half_size(b, a)
    cdef double by_a = greater(fabs(dot(a.axis, offset)) - along_a.x,
                               fabs(cross(a.axis, offset)) - along_a.y)
    cdef double by_b = greater(fabs(dot(b.axis, offset)) - along_b.x,
                               fabs(cross(b.axis, offset)) - along_b.y)
    # In EPSILONs of the sizes: 5 for the rounded corners, 8 for axes that are not quite of
    # length one, and 10 for the sums above.
    return estimate(greater(by_a, by_b), 32 * EPSILON * (frame_size(a) + frame_size(b)))


cdef inline Estimate rough_obb_sat_gap(OBBFrame a, OBBFrame b) noexcept nogil:
    """For axes from `rough_line_at`."""
    cdef Estimate e = obb_sat_gap(a, b)
    # The product of two axes errs by twice ROUGH. The offset adds as much again at most, since
    # wherever the gap is near zero it is under twice the sum of the half sizes.
    return estimate(e.gap, e.error + 4 * ROUGH * ((a.half.x + a.half.y) + (b.half.x + b.half.y)))


cdef inline Estimate obb_circle_gap(OBBFrame a, Vec centre, double reach) noexcept nogil:
    cdef Vec offset = minus(centre, a.centre)
    cdef double x = fabs(dot(a.axis, offset)) - a.half.x
    cdef double y = fabs(cross(a.axis, offset)) - a.half.y
    cdef double error = 32 * EPSILON * (frame_size(a) + fabs(centre.x) + fabs(centre.y) + reach)
    cdef double inside = lesser(greater(x, y), 0)
    x, y = greater(x, 0), greater(y, 0)
    # The gap times (distance + reach), which needs no square root.
    return estimate(x * x + y * y - (reach - inside) * (reach - inside),
                    error * (x + y + reach - inside + error))
