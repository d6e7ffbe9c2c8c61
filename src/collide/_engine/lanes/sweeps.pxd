# The first impact of a ring that moves straight at another, in each lane, wherever it is clear.
#
# It is a swept SAT (Ericson, "Real-Time Collision Detection", section 5.5.2). They miss if an edge,
# or the direction across the path, parts them all the way. Otherwise they meet on the last edge to
# be crossed. If that happens well inside the edge and at a fair angle, `linear_toi.pxd` finds the
# same side of the Minkowski difference, and the result is rounded here just as it is there.

from collide._engine.base.constants cimport MIN_MAGNITUDE, PADDING, STRIDE, TINY, TOLERANCE
from collide._engine.lanes.contacts cimport Manifolds, set_stretch
from collide._engine.lanes.lanes cimport (
    Lanes, Mask, Vecs, Verdicts, any_lane, at_most, below, bounds_are_clean, bounds_tolerance,
    clamped, higher, is_short, is_upright, is_zero, lower, no_lanes, pick, sign_unless, splat,
    v_advanced, v_dot, v_largest, v_left_of, v_minus, v_pick, v_plus, v_same, v_times, v_unit, vecs,
    verdict_of,
)
from collide._engine.lanes.rings cimport (
    RING_A, RING_B, Choice, RingFace, RingPair, Stretch, are_convex, common_stretch, consider,
    edge_place, edge_total, face_at, level_stretch, measure_heights, no_choice, opposite_point,
    rise_to, stretch_between, stretch_from,
)


cdef struct Impacts:
    Verdicts verdict  # the rest is set only for a hit
    Lanes fraction
    Vecs point
    Vecs normal


cdef inline Mask passes_aside(const RingPair* rings, Vecs move, Lanes margin) noexcept nogil:
    cdef Stretch a = stretch_of(rings.points + RING_A, rings.a.count, v_left_of(move))
    cdef Stretch b = stretch_of(rings.points + RING_B, rings.b.count, v_left_of(move))
    return below(margin * v_largest(move) + splat(TINY), higher(a.low - b.high, b.low - a.high))


cdef inline Stretch stretch_of(const Vecs* points, int count, Vecs across) noexcept nogil:
    cdef Stretch found = stretch_from(v_dot(points[0], across), v_dot(points[0], across))
    cdef int i
    for i in range(1, count):
        found.low = lower(found.low, v_dot(points[i], across))
        found.high = higher(found.high, v_dot(points[i], across))
    return found


cdef inline Choice last_edge_crossed(const RingPair* rings, Vecs move, Lanes margin,
                                     Mask* miss) noexcept nogil:
    """Its score is the fraction. It adds to `miss` where an edge is never crossed."""
    cdef Choice last = no_choice()
    cdef Lanes closing, height
    cdef int edge, place
    for edge in range(edge_total(rings)):
        place = edge_place(rings, edge)
        closing, height = higher(v_dot(rings.normals[place], move), splat(0)), rings.heights[place]
        miss[0] |= below(margin * v_largest(rings.normals[place]) + splat(TINY), height - closing)
        consider(&last, height / closing, place)
    return last


cdef inline Mask is_plain_rise(Lanes rise, Mask upright, Lanes margin) noexcept nogil:
    """Whether a neighbour is clearly higher than the corner, or exactly level with it."""
    return below(margin, rise) | (upright & is_zero(rise))


cdef inline Mask is_plain_face(const RingPair* rings, const RingFace* face, Vecs outward,
                               Lanes margin) noexcept nogil:
    """Whether it is beyond doubt which vertices of each ring are level with the face."""
    cdef Mask upright = is_upright(face.outward)
    cdef Mask is_plain = ~no_lanes()
    cdef Lanes beneath = v_dot(face.start, outward) - margin
    cdef Vecs point
    cdef int i
    for i in range(max(rings.a.count, rings.b.count)):
        point = opposite_point(rings, ~face.of_b, i)
        is_plain &= (below(v_dot(point, outward), beneath) | v_same(point, face.start)
                     | v_same(point, face.end))
    return (is_plain
            & is_plain_rise(rise_to(&face.corner, face.corner.before, outward), upright, margin)
            & is_plain_rise(rise_to(&face.corner, face.corner.after, outward), upright, margin))


cdef inline void ring_sweeps(RingPair* rings, Vecs move, Impacts* found) noexcept nogil:
    """Ring a moves."""
    cdef Lanes tolerance = bounds_tolerance(rings.a.bounds, rings.b.bounds)
    cdef Lanes margin = (splat(STRIDE) * (tolerance + splat(TOLERANCE) * v_largest(move))
                         + splat(MIN_MAGNITUDE))
    cdef Mask miss = passes_aside(rings, move, margin)
    found.verdict = verdict_of(no_lanes(), are_convex(rings) & miss)
    if not any_lane(are_convex(rings) & ~miss):
        return
    measure_heights(rings)
    cdef Choice last = last_edge_crossed(rings, move, margin, &miss)
    found.verdict.miss = are_convex(rings) & miss
    if not any_lane(are_convex(rings) & ~miss):
        return
    cdef Vecs forward = v_unit(move)
    cdef RingFace face = face_at(rings, last.place)
    cdef Vecs outward = v_unit(face.outward)
    cdef Vecs normal = v_advanced(vecs(splat(0), splat(0)), outward, -sign_unless(face.of_b))

    # The side of the difference, counter-clockwise, and where the path enters it.
    cdef Mask is_reversed = below(pick(face.of_b, rings.b.winding, rings.a.winding), splat(0))
    cdef Vecs start = v_times(v_minus(face.corner.at, v_pick(is_reversed, face.end, face.start)),
                              sign_unless(face.of_b))
    cdef Vecs end = v_times(v_minus(face.corner.at, v_pick(is_reversed, face.start, face.end)),
                            sign_unless(face.of_b))
    cdef Lanes height = -v_dot(normal, start), speed = -v_dot(normal, move)
    cdef Lanes distance = v_dot(move, forward)
    cdef Stretch ahead = stretch_between(start, end, forward)
    cdef Lanes fraction = clamped(height / -v_dot(normal, forward), ahead.low,
                                  ahead.high) / distance
    cdef Mask clean = no_lanes()
    if any_lane(is_upright(normal)):
        fraction = pick(is_upright(normal), height / speed, fraction)
        clean = (bounds_are_clean(rings.a.bounds, rings.b.bounds, normal) & is_short(fraction)
                 & is_short(speed))
    found.normal = normal
    found.fraction = fraction - pick(clean, splat(0), splat(PADDING) * tolerance) / speed
    cdef Mask meets_inside = set_impact_point(&face, outward, v_times(move, fraction), tolerance,
                                              margin, found)
    found.verdict.hit = (
        are_convex(rings) & meets_inside & below(margin, lower(height, speed - height))
        & at_most(distance, splat(16) * speed)
        & is_plain_face(rings, &face, outward, margin))


cdef inline Mask set_impact_point(const RingFace* face, Vecs outward, Vecs moved, Lanes tolerance,
                                  Lanes margin, Impacts* found) noexcept nogil:
    """As `set_points` does. Returns where the two meet clear of each other's ends."""
    cdef Vecs across = v_left_of(found.normal)
    cdef Stretch of_face = stretch_between(face.start, face.end, across)
    cdef Stretch of_corner = level_stretch(&face.corner, outward, across, tolerance)
    cdef Lanes shift = v_dot(moved, across)
    cdef Lanes face_shift = pick(face.of_b, splat(0), shift)
    cdef Lanes corner_shift = pick(face.of_b, shift, splat(0))
    of_face = stretch_from(of_face.low + face_shift, of_face.high + face_shift)
    of_corner = stretch_from(of_corner.low + corner_shift, of_corner.high + corner_shift)
    cdef Stretch levels = stretch_between(face.start, face.end, found.normal)
    cdef Manifolds contact
    contact.normal = found.normal
    set_stretch(&contact, splat(0.5) * (
        pick(face.of_b, levels.high, levels.low) + v_dot(face.corner.at, found.normal)
        + v_dot(moved, found.normal)), common_stretch(of_face, of_corner), tolerance)
    found.point = v_times(v_plus(contact.first, contact.second), splat(0.5))
    return below(margin, lower(of_corner.high - of_face.low, of_face.high - of_corner.low))
