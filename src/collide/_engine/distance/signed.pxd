# The signed distance of two shapes, and its gradient as the second moves.
#
# Apart, it is the distance, and the gradient comes from the nearest vertex and edge. Overlapping,
# it is minus the penetration depth, which `contact/` finds in general. A disc has a quicker way.
# Its depth is at least its radius less the signed distance of its centre, since that changes no
# faster than the centre moves. If moving by just so much frees the disc, the bound is the depth. It
# always does for a convex shape, and for a point, whose way out is to the nearest edge of the
# outline.

from libc.math cimport INFINITY, fabs, sqrt

from collide._engine.area.arcs cimport chord_offset, half_common_chord
from collide._engine.area.outline cimport outline_of
from collide._engine.base.aabb cimport (
    boxes_meet, grown, is_empty, magnitude, merged, point_box, safely_grown,
)
from collide._engine.base.constants cimport EXIT_SLACK, INDEX_SLACK, TINY
from collide._engine.base.predicates cimport dot_of, orient
from collide._engine.base.rotation cimport turned
from collide._engine.base.vec cimport (
    Vec, advanced, cross, greater, largest, left_of, length, lesser, minus, negated, right_of, same,
    unit, vec,
)
from collide._engine.contact.contact cimport contact_of_meeting
from collide._engine.contact.manifold cimport Manifold
from collide._engine.distance.distance cimport (
    ClosestPair, Feature, are_small, at_least_box_gap, distance_within, search_closest,
    start_nearest, to_edges,
)
from collide._engine.distance.edge cimport clearance, inverse_square, squared_to_edge
from collide._engine.distance.neighbours cimport discs_gap
from collide._engine.index.best_first cimport still_probe
from collide._engine.index.bvh cimport NO_ITEM
from collide._engine.overlap.intersects cimport meets
from collide._engine.overlap.outline cimport locate
from collide._engine.shape.build cimport grid_outline, part_at, plain_geom, set_primitive
from collide._engine.shape.fields cimport fields_of
from collide._engine.shape.geom cimport (
    Geom, clear, edge_end, edge_start, has_edges, is_convex, vertex_at,
)
from collide._engine.shape.items cimport (
    Nearby, Ranked, next_nearby, next_ranked, start_nearby, start_ranked,
)
from collide._engine.shape.kind cimport CIRCLE, COMPOUND, GRID, POINT, is_disc_kind
from collide._engine.shape.round_parts cimport has_round_part


cdef struct SignedGap:
    double distance
    Vec normal


cdef inline SignedGap out_of_reach() noexcept nogil:
    return SignedGap(INFINITY, vec(0, 0))


cdef inline SignedGap reversed_gap(SignedGap gap) noexcept nogil:
    return SignedGap(gap.distance, negated(gap.normal))


cdef inline Vec normal_towards(Vec p, Vec start, Vec end) noexcept nogil:
    """From the nearest point of an edge towards p. From a point on the edge, it is to the right.

    Beside the edge it is found from the edge alone, and so is right however near p is.
    """
    cdef Vec along = minus(end, start)
    cdef bint is_past_end = dot_of(start, end, end, p) >= 0
    cdef Vec corner = end if is_past_end else start
    if (is_past_end or dot_of(start, end, start, p) <= 0) and not same(p, corner):
        return unit(minus(p, corner))
    return unit(left_of(along) if orient(start, end, p) > 0 else right_of(along))


cdef inline double squared_from_edge(Vec p, Vec start, Vec end) noexcept nogil:
    return squared_to_edge(minus(p, start), minus(end, start), inverse_square(minus(end, start)))


cdef inline Vec normal_between_edges(Vec p, Vec q, Vec r, Vec s) noexcept nogil:
    """From the edge pq towards the edge rs."""
    cdef Vec of_first = q if squared_from_edge(q, r, s) < squared_from_edge(p, r, s) else p
    cdef Vec of_second = s if squared_from_edge(s, p, q) < squared_from_edge(r, p, q) else r
    if squared_from_edge(of_second, p, q) < squared_from_edge(of_first, r, s):
        return normal_towards(of_second, p, q)
    return negated(normal_towards(of_first, r, s))


cdef inline SignedGap small_shapes_gap(const Geom* a, const Geom* b) noexcept nogil:
    cdef Feature nearest = to_edges(a, b), reverse = to_edges(b, a)
    cdef bint of_b = reverse.squared < nearest.squared
    if of_b:
        a, b, nearest = b, a, reverse
    cdef double apart = at_least_box_gap(clearance(nearest.squared, a.radius + b.radius), a.box,
                                         b.box)
    cdef SignedGap gap = SignedGap(apart, normal_towards(
        vertex_at(a, nearest.vertex), edge_start(b, nearest.edge), edge_end(b, nearest.edge)))
    return gap if of_b else reversed_gap(gap)


cdef inline int find_gap(const Geom* a, const Geom* b, double limit,
                         SignedGap* gap) except -1 nogil:
    """For shapes that are apart. The distance has the bits of `distance_within`."""
    cdef ClosestPair best
    gap[0] = out_of_reach()
    if are_small(a, b):
        gap[0] = small_shapes_gap(a, b)
        return 0
    start_nearest(&best, a, b, limit, False)
    search_closest(a, 0, b, 0, &best)
    if best.found:
        gap.distance = greater(best.gap, TINY)
        gap.normal = normal_between_edges(best.starts[0], best.ends[0], best.starts[1],
                                          best.ends[1])
    return 0


cdef inline SignedGap discs_signed_gap(Vec a, Vec b, double radii) noexcept nogil:
    return SignedGap(discs_gap(a, b, radii), negated(unit(minus(a, b))))


cdef inline int find_way_to_boundary(const Geom* polygon, Vec p, SignedGap* gap) except -1 nogil:
    """For a point in a convex polygon, or in an outline."""
    cdef double slack = INDEX_SLACK * magnitude(polygon.box), least = INFINITY, reach = INFINITY
    cdef double squared
    cdef Ranked edges
    cdef int nearest = 0, edge
    start_ranked(&edges, polygon, still_probe(point_box(p)))
    while (edge := next_ranked(&edges, reach * reach)) != NO_ITEM:
        squared = squared_from_edge(p, edge_start(polygon, edge), edge_end(polygon, edge))
        if squared < least or (squared == least and edge < nearest):
            least, nearest, reach = squared, edge, sqrt(squared) + slack
    cdef Vec start = edge_start(polygon, nearest), end = edge_end(polygon, nearest)
    if polygon.winding < 0:
        start, end = end, start
    # Along the reversed edge the fill is on the right, which is where a point on it counts as
    # being.
    gap[0] = SignedGap(0.0 - sqrt(least), negated(normal_towards(p, end, start)))
    return 0


cdef inline int bound_by_centre(const Geom* a, const Geom* disc, SignedGap* gap) except -1 nogil:
    """The signed distance of the centre, less the radius. `a` is no compound with round parts."""
    cdef Vec centre = disc.fields.position, start, end
    cdef const Geom* solid = a
    cdef Geom point
    if has_edges(a) and a.count <= 2:
        start, end = edge_start(a, 0), edge_end(a, 0)
        if same(start, end):
            gap[0] = discs_signed_gap(start, centre, a.radius + disc.radius)
        else:
            gap[0] = SignedGap(sqrt(squared_from_edge(centre, start, end))
                               - (a.radius + disc.radius), normal_towards(centre, start, end))
        return 0
    clear(&point)
    set_primitive(&point, POINT, fields_of(centre.x, centre.y, 0, 0, 0))
    if disc.radius > 0 and not meets(a, &point):
        find_gap(a, &point, INFINITY, gap)
    else:
        if a.kind == GRID:
            solid = grid_outline(a)
        elif not plain_geom(a).winding:
            solid = &outline_of(a).polygon
        if locate(solid, centre):
            find_way_to_boundary(plain_geom(solid), centre, gap)
        else:  # it is on a line, or within the rounding of the outline
            find_gap(a, &point, INFINITY, gap)
            gap.distance = gap.distance if gap.distance > TINY else 0
    gap.distance -= disc.radius
    return 0


cdef inline int bound_by_parts(const Geom* compound, const Geom* disc,
                               SignedGap* gap) except -1 nogil:
    """The least `bound_by_centre` of any part that the disc meets."""
    cdef SignedGap own
    cdef Nearby parts
    cdef int deepest = 0, part
    gap[0] = out_of_reach()
    start_nearby(&parts, compound, disc.box)
    while (part := next_nearby(&parts)) != NO_ITEM:
        if meets(part_at(compound, part), disc):
            bound_by_centre(part_at(compound, part), disc, &own)
            if own.distance < gap.distance or (own.distance == gap.distance and part < deepest):
                gap[0], deepest = own, part
    return 0


cdef inline int frees_disc(const Geom* a, Vec centre, double radius, SignedGap gap) except -1 nogil:
    cdef double move = greater(0.0 - gap.distance, 0)
    cdef Geom moved
    centre = advanced(centre, gap.normal, move + EXIT_SLACK * (largest(centre) + radius + move))
    clear(&moved)
    set_primitive(&moved, CIRCLE, fields_of(centre.x, centre.y, radius, 0, 0))
    return not meets(a, &moved)


cdef inline int find_deepest_disc(const Geom* compound, Vec centre, double radius) except -2 nogil:
    """The part that is a disc and overlaps the given disc most, or NO_ITEM."""
    cdef double least = 0, gap
    cdef const Geom* disc
    cdef Nearby parts
    cdef int deepest = NO_ITEM, part
    start_nearby(&parts, compound, safely_grown(point_box(centre), radius))
    while (part := next_nearby(&parts)) != NO_ITEM:
        disc = part_at(compound, part)
        gap = discs_gap(disc.fields.position, centre, disc.radius + radius)
        if is_disc_kind(disc.kind) and (gap < least or (gap == least and part < deepest)):
            least, deepest = gap, part
    return deepest


cdef inline int bound_by_two_discs(const Geom* compound, Vec centre, double radius,
                                   SignedGap* gap) except -1 nogil:
    """If the way out of the deepest disc ends in another, the way out of both is to the nearer
    point where their rims cross. Returns False if there are no two such discs.
    """
    cdef int first = find_deepest_disc(compound, centre, radius)
    if first == NO_ITEM:
        return False
    cdef Vec origin = part_at(compound, first).fields.position
    cdef double reach = part_at(compound, first).radius + radius
    cdef SignedGap straight = discs_signed_gap(origin, centre, reach)
    cdef int second = find_deepest_disc(compound, advanced(origin, straight.normal, reach), radius)
    if second == NO_ITEM:
        return False
    cdef Vec across = minus(part_at(compound, second).fields.position, origin)
    cdef double other = part_at(compound, second).radius + radius, apart = length(across)
    if apart <= fabs(reach - other):
        return False
    cdef double aside = half_common_chord(apart, greater(reach, other), lesser(reach, other))
    cdef Vec offset = minus(centre, origin)
    cdef Vec corner = turned(vec(chord_offset(apart, reach, other),
                                 aside if cross(across, offset) >= 0 else -aside), unit(across))
    gap[0] = SignedGap(0.0 - length(minus(corner, offset)), unit(minus(corner, offset)))
    return True


cdef inline int find_disc_depth(const Geom* a, const Geom* disc, SignedGap* gap) except -1 nogil:
    """Returns False if the bound is not the depth."""
    cdef Vec centre = disc.fields.position
    if a.kind == COMPOUND and has_round_part(a):
        bound_by_parts(a, disc, gap)
        return frees_disc(a, centre, disc.radius, gap[0]) or (
            bound_by_two_discs(a, centre, disc.radius, gap)
            and frees_disc(a, centre, disc.radius, gap[0]))
    bound_by_centre(a, disc, gap)
    return (is_convex(a) or (disc.radius == 0 and gap.distance < 0)
            or frees_disc(a, centre, disc.radius, gap[0]))


cdef inline int find_depth(const Geom* a, const Geom* b, SignedGap* gap) except -1 nogil:
    """For shapes that meet."""
    cdef Manifold contact
    if is_disc_kind(b.kind) and find_disc_depth(a, b, gap):
        pass
    elif is_disc_kind(a.kind) and find_disc_depth(b, a, gap):
        gap[0] = reversed_gap(gap[0])
    else:
        contact_of_meeting(a, b, &contact)
        gap[0] = SignedGap(0.0 - contact.penetration, contact.normal)
    gap.distance = lesser(gap.distance, 0)
    return 0


cdef inline int geom_signed_distance(const Geom* a, const Geom* b, double limit,
                                     SignedGap* gap) except -1 nogil:
    gap[0] = out_of_reach()
    if are_boxes_beyond(a, b, limit):
        return 0
    if meets(a, b):
        return find_depth(a, b, gap)
    find_gap(a, b, limit, gap)
    if gap.distance > limit:
        gap[0] = out_of_reach()
    return 0


cdef inline double limited_distance(const Geom* a, const Geom* b, double limit) except -1 nogil:
    """Infinity if it is over the limit."""
    if limit < INFINITY and are_boxes_beyond(a, b, limit):
        return INFINITY
    cdef double gap = distance_within(a, b, limit)
    return gap if gap <= limit else INFINITY


cdef inline bint are_boxes_beyond(const Geom* a, const Geom* b, double limit) noexcept nogil:
    """True only if the distance is over the limit, or a shape is empty."""
    return is_empty(a.box) or is_empty(b.box) or not boxes_meet(
        grown(a.box, limit + INDEX_SLACK * (limit + magnitude(merged(a.box, b.box)))), b.box)
