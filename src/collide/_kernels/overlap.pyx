"""Whether two shapes hit. Exact."""

from collide._geom.exact cimport Reach
from collide._geom.predicates cimport APART, TOUCHING, reach_of
from collide._geom.vec cimport (
    EPSILON, TINY, Vec, boxes_meet, centre_of, dot, largest, lesser, magnitude, minus, negated,
    safely_grown, vec,
)
from collide._index.tree cimport NO_ITEM
from collide._kernels.filters cimport (
    Estimate, circles_gap, estimate, frame_circle_gap, frame_of, frames_gap, is_sure,
)
from collide._kernels.geom cimport (
    CIRCLE, COMPOUND, OBB, POLYGON, Geom, is_box, is_convex, vertices,
)
from collide._kernels.interior cimport interiors_meet
from collide._kernels.items cimport FEW_EDGES, Nearby, narrow_to_shape, next_nearby, start_nearby
from collide._kernels.manifold cimport furthest
from collide._kernels.outline cimport (
    convex_gap, locate, outlines_gap, outlines_meeting, surely_clear, vertex_inside,
)


cdef inline bint is_upright(const Geom* g) noexcept nogil:
    return is_box(g) and (g.axis.x == 0 or g.axis.y == 0)


cdef inline Estimate closed_form(const Geom* a, const Geom* b, double margin) noexcept nogil:
    """For kinds in rising order, up to OBB."""
    if b.kind <= CIRCLE:
        return circles_gap(a.corners[0], b.corners[0], a.radius + b.radius + margin)
    if a.kind <= CIRCLE:
        return frame_circle_gap(frame_of(b), a.corners[0], a.radius + margin)
    cdef Estimate gap = frames_gap(frame_of(a), frame_of(b))
    # Boxes that are apart can be further apart than any one axis shows.
    if margin > 0 and gap.gap > 0:
        return estimate(gap.gap - margin if gap.gap > margin else 0, gap.error + 1e-15 * margin)
    return gap


cdef inline bint cores_overlap(const Geom* a, const Geom* b) noexcept nogil:
    """True only if two polygons meet; see `find_core`."""
    cdef Vec offset = vec(a.fields.x - b.fields.x, a.fields.y - b.fields.y)
    cdef double reach = a.fields.third + b.fields.third
    return dot(offset, offset) < reach * reach and lesser(a.fields.third, b.fields.third) > 0


cdef inline bint apart_along_centres(const Geom* a, const Geom* b) noexcept nogil:
    """True only if they are apart. This one axis shows it for most shapes that are."""
    cdef Vec across = minus(centre_of(b.box), centre_of(a.box))
    cdef double error = 16 * EPSILON * largest(across) * (magnitude(a.box) + magnitude(b.box))
    return (furthest(vertices(a), a.count, across)
            + furthest(vertices(b), b.count, negated(across))) < -error - TINY


cdef int closed_shapes_meet(const Geom* a, const Geom* b, double margin) except -1 nogil:
    cdef Reach reach = reach_of(a.radius, b.radius, margin)
    if reach.total == 0:
        if is_upright(a) and is_upright(b):
            return True
        if a.kind == POLYGON and b.kind == POLYGON and cores_overlap(a, b):
            return True
        if a.count == 1:
            return locate(b, a.corners[0]) != 0
        if is_convex(a) and is_convex(b) and <long long>a.count * b.count <= 1024:
            return not apart_along_centres(a, b) and convex_gap(a, b) <= 0
    if margin == 0 and b.count > FEW_EDGES and surely_clear(b, a):
        return locate(b, vertices(a)[0]) != 0
    if vertex_inside(a, b) != NO_ITEM or vertex_inside(b, a) != NO_ITEM:
        return True
    if reach.total == 0:
        return outlines_meeting(a, b, TOUCHING) != APART
    return outlines_gap(a, b, &reach, 0) <= 0


cdef int any_part_hits(const Geom* compound, const Geom* other, Rule rule) except -1 nogil:
    cdef Nearby parts
    cdef int part
    start_nearby(&parts, compound, safely_grown(other.box, rule.margin))
    narrow_to_shape(&parts, other, rule.margin)
    while (part := next_nearby(&parts)) != NO_ITEM:
        if hits(compound.parts + part, other, rule):
            return True
    return False


cdef int hits(const Geom* a, const Geom* b, Rule rule) except -1 nogil:
    cdef Estimate gap
    if not boxes_meet(safely_grown(a.box, rule.margin), b.box):
        return False
    if a.kind > b.kind or (a.kind == COMPOUND and a.count < b.count):
        a, b = b, a
    if b.kind == COMPOUND:  # of two compounds, the smaller
        return any_part_hits(b, a, rule)
    if b.kind <= OBB:
        gap = closed_form(a, b, rule.margin)
        # Without an area, overlap in the closed form does not show that interiors meet.
        if is_sure(gap) and (rule.touching or gap.gap > 0 or (
                (a.winding or a.radius > 0) and (b.winding or b.radius > 0))):
            return gap.gap < 0
    return closed_shapes_meet(a, b, rule.margin) if rule.touching else interiors_meet(a, b)
