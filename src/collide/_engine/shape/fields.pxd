# A primitive's own numbers, and the corners and bounds that follow from them.
#
# Single shapes and the vector loops both use these functions, which is why they round alike.

from libc.math cimport copysign, fabs, nextafter

from collide._engine.base.aabb cimport AABB, box, edge_box, grown, point_box
from collide._engine.base.constants cimport MAX_ANGLE, MAX_MAGNITUDE, THINNEST_BOX
from collide._engine.base.rotation cimport Pose, axis_at, posed
from collide._engine.base.vec cimport Vec, greater, lesser, vec
from collide._engine.shape.kind cimport (
    CAPSULE, CIRCLE, ORIENTED_BOX, POINT, RECT, SEGMENT, is_disc_kind, is_line_kind,
)


cdef struct CircleFields:
    double x
    double y
    double radius


cdef struct BoxFields:
    double x  # the low corner of a RECT, and the centre of an ORIENTED_BOX
    double y
    double width
    double height
    double angle


cdef struct LineFields:
    Vec start
    Vec end
    double radius


cdef struct AngleRange:
    double lowest
    double highest


cdef union Fields:
    # The shape's kind says which member holds.
    double values[5]  # a primitive's constructor arguments in order, and then zeros
    Vec position  # the first two of those
    CircleFields circle
    BoxFields box
    LineFields line
    CircleFields incircle  # of a convex POLYGON: see `find_incircle`
    AngleRange angles  # of the boxes in a COMPOUND
    Pose pose  # of a posed shape, whatever its kind


cdef inline int field_count(int kind) noexcept nogil:
    if kind == POINT:
        return 2
    if kind == CIRCLE:
        return 3
    return 4 if kind == RECT or kind == SEGMENT else 5


cdef inline Fields fields_of(double a, double b, double c, double d, double e) noexcept nogil:
    """From a constructor's arguments, in their order."""
    cdef Fields f
    f.values[0], f.values[1], f.values[2], f.values[3], f.values[4] = a, b, c, d, e
    return f


cdef inline bint in_range(double value) noexcept nogil:
    return fabs(value) <= MAX_MAGNITUDE


cdef inline bint pose_is_valid(double x, double y, double angle) noexcept nogil:
    return in_range(x) & in_range(y) & (fabs(angle) <= MAX_ANGLE)


cdef inline bint fields_are_valid(int kind, Fields f) noexcept nogil:
    cdef bint valid = in_range(f.position.x) & in_range(f.position.y)
    if kind == POINT:
        return valid
    if kind == CIRCLE:
        return valid & in_range(f.circle.radius) & (f.circle.radius >= 0)
    valid &= in_range(f.values[2]) & in_range(f.values[3])  # a box's size, or a line's end
    if kind == ORIENTED_BOX:
        return valid & (fabs(f.box.angle) <= MAX_ANGLE)
    if kind == CAPSULE:
        return valid & in_range(f.line.radius) & (f.line.radius >= 0)
    return valid


cdef inline AABB rect_box(Fields f) noexcept nogil:
    return edge_box(vec(f.box.x, f.box.y), vec(f.box.x + f.box.width, f.box.y + f.box.height))


cdef inline Vec rect_corner(AABB b, int corner) noexcept nogil:
    return vec(b.max_x if corner == 1 or corner == 2 else b.min_x,
               b.max_y if corner >= 2 else b.min_y)


cdef inline Vec half_size(Fields f) noexcept nogil:
    return vec(0.5 * fabs(f.box.width), 0.5 * fabs(f.box.height))


cdef inline Vec obb_corner(Fields f, Vec axis, int corner) noexcept nogil:
    cdef Vec half = half_size(f)
    cdef double x = half.x if corner == 1 or corner == 2 else -half.x
    cdef double y = half.y if corner >= 2 else -half.y
    return vec(f.box.x + (x * axis.x - y * axis.y), f.box.y + (x * axis.y + y * axis.x))


cdef inline AABB obb_box(Fields f, Vec axis) noexcept nogil:
    """Equal to the box around the four rounded corners."""
    cdef Vec half = half_size(f)
    cdef double x = half.x * fabs(axis.x) + half.y * fabs(axis.y)
    cdef double y = half.x * fabs(axis.y) + half.y * fabs(axis.x)
    return box(f.box.x - x, f.box.y - y, f.box.x + x, f.box.y + y)


cdef inline bint obb_is_convex(Fields f) noexcept nogil:
    """Rounding can fold the corners of a box that is very thin for its place."""
    cdef Vec half = half_size(f)
    cdef double size = fabs(f.box.x) + fabs(f.box.y) + greater(half.x, half.y)
    return lesser(half.x, half.y) > THINNEST_BOX * size


cdef inline double radius_in(int kind, Fields f) noexcept nogil:
    return f.circle.radius if kind == CIRCLE else f.line.radius if kind == CAPSULE else 0


cdef inline AABB primitive_box(int kind, Fields f, Vec axis) noexcept nogil:
    if kind == RECT:
        return rect_box(f)
    if kind == ORIENTED_BOX:
        return obb_box(f, axis)
    if is_disc_kind(kind):
        return grown(point_box(f.position), radius_in(kind, f))
    return grown(edge_box(f.line.start, f.line.end), radius_in(kind, f))


cdef inline Vec axis_of(int kind, Fields f) noexcept nogil:
    return axis_at(f.box.angle) if kind == ORIENTED_BOX else vec(1, 0)


cdef inline Fields rect_as_obb(Fields f) noexcept nogil:
    return fields_of(f.box.x + 0.5 * f.box.width, f.box.y + 0.5 * f.box.height, fabs(f.box.width),
                     fabs(f.box.height), 0)


cdef inline double size_reaching(double start, double end) noexcept nogil:
    """A size that takes `start` to `end` once the sum is rounded, or if none does, just past."""
    cdef double size = end - start
    if start + size < end if size > 0 else start + size > end:
        return nextafter(size, 2 * size)
    return size


cdef inline double rect_size(double start, double size, double low, double high) noexcept nogil:
    cdef double end = high if size > 0 else low
    return size if start + size == end else size_reaching(start, end)


cdef inline double obb_size(double centre, double size, double low, double high) noexcept nogil:
    if centre - 0.5 * fabs(size) <= low and centre + 0.5 * fabs(size) >= high:
        return size
    return copysign(2 * greater(-size_reaching(centre, low), size_reaching(centre, high)), size)


cdef inline Fields box_reaching(int kind, Fields f, Vec axis, AABB wanted) noexcept nogil:
    """An axis-aligned box, with its size changed by the ulps that it needs to cover `wanted`."""
    if kind == RECT:
        f.box.width = rect_size(f.box.x, f.box.width, wanted.min_x, wanted.max_x)
        f.box.height = rect_size(f.box.y, f.box.height, wanted.min_y, wanted.max_y)
    elif axis.y == 0:
        f.box.width = obb_size(f.box.x, f.box.width, wanted.min_x, wanted.max_x)
        f.box.height = obb_size(f.box.y, f.box.height, wanted.min_y, wanted.max_y)
    else:
        f.box.height = obb_size(f.box.x, f.box.height, wanted.min_x, wanted.max_x)
        f.box.width = obb_size(f.box.y, f.box.width, wanted.min_y, wanted.max_y)
    return f


cdef inline Fields posed_fields(int kind, Fields f, Pose pose) noexcept nogil:
    """A RECT keeps its kind here, so its pose must not turn."""
    f.position = posed(f.position, pose)
    if is_line_kind(kind):
        f.line.end = posed(f.line.end, pose)
    elif kind == ORIENTED_BOX:
        f.box.angle += pose.angle
    return f
