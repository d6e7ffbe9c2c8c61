# The contact of two rings, two boxes or two discs in each lane, wherever it is a clear case.
#
# The normal is that of the highest edge. The points start at the ends of the stretch where the
# shapes face each other, midway between their surfaces. In a deep overlap that may be outside one
# of them, so a point then goes towards a shared one until it is in both. To find a shared point,
# both shapes are shrunk about their centres until they only touch: what is left of each still lies
# in it.

from collide._engine.base.constants cimport MIN_MAGNITUDE, NEAR, PADDING, TOLERANCE
from collide._engine.lanes.lanes cimport (
    Bounds, Lanes, Mask, Vecs, Verdicts, absolute, any_lane, at_most, below, bounds_are_apart,
    bounds_are_clean, bounds_tolerance, clamped, higher, is_upright, is_zero, lower, no_lanes, pick,
    root, sign_unless, splat, v_absolute, v_advanced, v_cross, v_dot, v_largest, v_left_of, v_minus,
    v_pick, v_plus, v_times, v_unit, vecs, verdict_of,
)
from collide._engine.lanes.rings cimport (
    RING_B, Choice, RingFace, RingPair, Stretch, are_convex, common_stretch, consider, edge_place,
    edge_total, face_at, has_length, highest_edge, level_stretch, measure_heights, no_choice,
    stretch_between, stretch_from,
)


cdef struct Manifolds:
    Verdicts verdict  # the rest is set only for a hit
    Vecs normal
    Lanes depth
    Lanes penetration
    Vecs first
    Vecs second


cdef inline Mask set_stretch(Manifolds* found, Lanes level, Stretch facing,
                             Lanes tolerance) noexcept nogil:
    """Sets the points at that level along the normal. Returns where there are two."""
    cdef Vecs middle = v_times(found.normal, level), across = v_left_of(found.normal)
    cdef Mask are_two = below(tolerance, facing.high - facing.low)
    cdef Lanes halfway = splat(0.5) * (facing.low + facing.high)
    found.first = v_advanced(middle, across, pick(are_two, facing.low, halfway))
    found.second = v_advanced(middle, across, pick(are_two, facing.high, halfway))
    return are_two


cdef inline void join_near_points(Manifolds* found, Lanes tolerance) noexcept nogil:
    found.second = v_pick(at_most(v_largest(v_minus(found.first, found.second)), tolerance),
                          found.first, found.second)


cdef inline Vecs moved_towards(Vecs point, Vecs shared, Lanes share) noexcept nogil:
    return v_pick(is_zero(share), point,
                  v_advanced(point, v_minus(shared, point), lower(share, splat(1))))


# Rings

cdef inline Lanes beyond_edge(const RingPair* rings, int place, Vecs p) noexcept nogil:
    """Times the edge's length."""
    cdef Lanes height = v_dot(rings.normals[place], v_minus(p, rings.points[place]))
    return height if place < RING_B else -height


cdef inline Mask rings_hold(const RingPair* rings, Vecs p, Lanes slack) noexcept nogil:
    cdef Mask inside = ~no_lanes()
    cdef int edge, place
    for edge in range(edge_total(rings)):
        place = edge_place(rings, edge)
        inside &= at_most(beyond_edge(rings, place, p), slack * v_largest(rings.normals[place]))
    return inside


cdef inline Vecs shared_by_rings(const RingPair* rings) noexcept nogil:
    """The centre of a convex ring's bounds lies in it. To shrink both rings about those centres is,
    but for scale, to move b straight away from a."""
    cdef Vecs centre = v_times(v_plus(rings.a.bounds.low, rings.a.bounds.high), splat(0.5))
    cdef Vecs away = v_minus(v_times(v_plus(rings.b.bounds.low, rings.b.bounds.high), splat(0.5)),
                             centre)
    cdef Choice soonest = no_choice()
    cdef int edge, place
    for edge in range(edge_total(rings)):
        place = edge_place(rings, edge)
        consider(&soonest, v_dot(rings.normals[place], away) / -rings.heights[place], place)
    cdef RingFace face = face_at(rings, soonest.place)
    # All is shrunk by `scale` about a's centre, and b is then moved back by `shift`.
    cdef Lanes scale = soonest.score / (splat(1) + soonest.score)
    cdef Vecs shift = v_times(away, splat(1) - scale), along = v_minus(face.end, face.start)
    cdef Vecs offset = v_advanced(v_times(v_minus(face.corner.at, face.start), scale), shift,
                                  sign_unless(face.of_b))
    cdef Vecs start = v_advanced(v_pick(face.of_b, v_plus(centre, shift), centre),
                                 v_minus(face.start, centre), scale)
    return v_advanced(start, along,
                      clamped(v_dot(offset, along) / v_dot(along, along), splat(0), scale))


cdef inline Vecs enter_rings(const RingPair* rings, Vecs point, Vecs shared, Lanes slack,
                             Mask* failed) noexcept nogil:
    """It fails if the shared point is beyond an edge too, as rounding can leave it."""
    cdef Lanes share = splat(0), outside, inside, allowed
    cdef int edge, place
    for edge in range(edge_total(rings)):
        place = edge_place(rings, edge)
        outside, inside = beyond_edge(rings, place, point), beyond_edge(rings, place, shared)
        allowed = slack * v_largest(rings.normals[place])
        failed[0] |= ~at_most(inside, allowed)
        share = higher(pick(below(allowed, outside), outside / (outside - inside), splat(0)),
                       share)
    return moved_towards(point, shared, share)


cdef inline void bring_into_rings(const RingPair* rings, Mask are_two, Lanes tolerance,
                                  Manifolds* found) noexcept nogil:
    cdef Lanes slack = splat(PADDING) * tolerance
    cdef Mask outside = ~rings_hold(rings, found.first, slack), failed = no_lanes()
    if any_lane(are_two & found.verdict.hit):
        outside |= ~rings_hold(rings, found.second, slack)
    if not any_lane(outside & found.verdict.hit):
        return
    cdef Vecs shared = shared_by_rings(rings)
    found.first = enter_rings(rings, found.first, shared, slack, &failed)
    if any_lane(are_two & found.verdict.hit):
        found.second = enter_rings(rings, found.second, shared, slack, &failed)
    else:
        found.second = found.first
    join_near_points(found, tolerance)
    found.verdict.hit &= ~(outside & failed)


cdef inline void ring_contacts(RingPair* rings, Manifolds* found) noexcept nogil:
    cdef Lanes tolerance = bounds_tolerance(rings.a.bounds, rings.b.bounds)
    found.verdict = verdict_of(no_lanes(), bounds_are_apart(rings.a.bounds, rings.b.bounds))
    if not any_lane(are_convex(rings) & ~found.verdict.miss):
        return
    measure_heights(rings)
    cdef Choice highest = highest_edge(rings)
    cdef Lanes doubt = tolerance * tolerance + splat(MIN_MAGNITUDE * MIN_MAGNITUDE)
    found.verdict.miss |= are_convex(rings) & below(doubt, highest.score)
    found.verdict.hit = are_convex(rings) & below(highest.score, -doubt)
    if not any_lane(found.verdict.hit):
        return
    cdef RingFace face = face_at(rings, highest.place)
    cdef Vecs outward = v_unit(face.outward)
    found.normal = v_advanced(vecs(splat(0), splat(0)), outward, sign_unless(face.of_b))
    found.penetration = v_dot(outward, v_minus(face.start, face.corner.at))
    found.depth = found.penetration + pick(
        bounds_are_clean(rings.a.bounds, rings.b.bounds, outward), splat(0),
        splat(PADDING) * tolerance)
    cdef Vecs across = v_left_of(found.normal)
    cdef Stretch facing = common_stretch(stretch_between(face.start, face.end, across),
                                         level_stretch(&face.corner, outward, across, tolerance))
    # Of two edges that are nearly parallel, rounding may pick the one that faces nothing.
    found.verdict.hit &= has_length(&face) & at_most(facing.low - facing.high, tolerance)
    cdef Lanes level = splat(0.5) * v_dot(found.normal, v_plus(face.start, face.corner.at))
    bring_into_rings(rings, set_stretch(found, level, facing, tolerance), tolerance, found)


# Boxes

cdef struct Frames:
    # As OBBFrame.
    Vecs centre
    Vecs half
    Vecs axis
    Bounds bounds


cdef struct BoxFace:
    Lanes score
    Mask of_b
    Mask is_second  # whether its normal is the box's second axis
    Vecs normal  # from a to b


cdef inline Frames frames_of(Vecs centre, Vecs half, Vecs axis, Bounds bounds) noexcept nogil:
    cdef Frames box
    box.centre, box.half, box.axis, box.bounds = centre, half, axis, bounds
    return box


cdef inline Vecs along_axes(const Frames* box, Vecs v) noexcept nogil:
    return vecs(v_dot(box.axis, v), v_cross(box.axis, v))


cdef inline Vecs joint_halves(const Frames* a, const Frames* b) noexcept nogil:
    """As `joint_half_size`."""
    cdef Lanes cosine = absolute(v_dot(a.axis, b.axis)), sine = absolute(v_cross(a.axis, b.axis))
    return vecs(a.half.x + b.half.x * cosine + b.half.y * sine,
                a.half.y + b.half.x * sine + b.half.y * cosine)


cdef inline BoxFace lowest_box_face(const Frames* a, const Frames* b, Vecs a_scores,
                                    Vecs b_scores) noexcept nogil:
    """Each box has a score for each of its axes. The first of equals wins."""
    cdef BoxFace face
    face.of_b = below(lower(b_scores.x, b_scores.y), lower(a_scores.x, a_scores.y))
    cdef Vecs scores = v_pick(face.of_b, b_scores, a_scores)
    cdef Vecs axis = v_pick(face.of_b, b.axis, a.axis)
    face.score, face.is_second = lower(scores.x, scores.y), below(scores.y, scores.x)
    axis = v_pick(face.is_second, v_left_of(axis), axis)
    face.normal = v_advanced(vecs(splat(0), splat(0)), axis, sign_unless(
        below(v_dot(axis, v_minus(b.centre, a.centre)), splat(0))))
    return face


cdef inline Stretch box_stretch(const Frames* box, Vecs direction, Vecs across, Lanes scale,
                                Lanes tolerance) noexcept nogil:
    """Of the corner or side that is furthest that way, once the box is scaled about its centre."""
    cdef Vecs ahead = along_axes(box, direction), aside = along_axes(box, across)
    cdef Vecs half = v_times(box.half, scale)
    cdef Mask x_is_level = at_most(absolute(ahead.x) * (half.x + half.x), tolerance)
    cdef Mask y_is_level = at_most(absolute(ahead.y) * (half.y + half.y), tolerance)
    cdef Lanes x = aside.x * pick(below(ahead.x, splat(0)), -half.x, half.x)
    cdef Lanes y = aside.y * pick(below(ahead.y, splat(0)), -half.y, half.y)
    cdef Lanes middle = v_dot(box.centre, across) + (pick(x_is_level, splat(0), x)
                                                     + pick(y_is_level, splat(0), y))
    cdef Lanes reach = absolute(pick(x_is_level, x, pick(y_is_level, y, splat(0))))
    return stretch_from(middle - reach, middle + reach)


cdef inline Stretch facing_stretch(const Frames* a, const Frames* b, Vecs normal, Lanes scale,
                                   Lanes tolerance) noexcept nogil:
    cdef Vecs across = v_left_of(normal)
    return common_stretch(box_stretch(a, normal, across, scale, tolerance),
                          box_stretch(b, vecs(-normal.x, -normal.y), across, scale, tolerance))


cdef inline Lanes face_level(const Frames* a, const Frames* b, const BoxFace* face,
                             Lanes scale) noexcept nogil:
    cdef Vecs half = v_pick(face.of_b, vecs(-b.half.x, -b.half.y), a.half)
    return v_dot(v_pick(face.of_b, b.centre, a.centre), face.normal) + scale * pick(
        face.is_second, half.y, half.x)


cdef inline Vecs shared_by_boxes(const Frames* a, const Frames* b, Lanes tolerance) noexcept nogil:
    cdef Vecs offset = v_minus(b.centre, a.centre)
    cdef Vecs by_a = along_axes(a, offset), a_reach = joint_halves(a, b)
    cdef Vecs by_b = along_axes(b, offset), b_reach = joint_halves(b, a)
    cdef BoxFace face = lowest_box_face(
        a, b, vecs(absolute(by_a.x) / -a_reach.x, absolute(by_a.y) / -a_reach.y),
        vecs(absolute(by_b.x) / -b_reach.x, absolute(by_b.y) / -b_reach.y))
    cdef Stretch facing = facing_stretch(a, b, face.normal, -face.score, tolerance)
    return v_advanced(v_times(face.normal, face_level(a, b, &face, -face.score)),
                      v_left_of(face.normal), splat(0.5) * (facing.low + facing.high))


cdef inline Mask box_holds_points(const Frames* box, Vecs p, Lanes slack) noexcept nogil:
    p = along_axes(box, v_minus(p, box.centre))
    return at_most(higher(absolute(p.x) - box.half.x, absolute(p.y) - box.half.y), slack)


cdef inline Mask boxes_hold(const Frames* a, const Frames* b, Vecs p, Lanes slack) noexcept nogil:
    return box_holds_points(a, p, slack) & box_holds_points(b, p, slack)


cdef inline Lanes share_to_slab(Lanes start, Lanes end, Lanes half, Lanes slack) noexcept nogil:
    cdef Lanes outside = absolute(start) - half
    return pick(below(slack, outside), outside / absolute(start - end), splat(0))


cdef inline Lanes share_to_box(const Frames* box, Vecs point, Vecs shared,
                               Lanes slack) noexcept nogil:
    point = along_axes(box, v_minus(point, box.centre))
    shared = along_axes(box, v_minus(shared, box.centre))
    return higher(share_to_slab(point.x, shared.x, box.half.x, slack),
                  share_to_slab(point.y, shared.y, box.half.y, slack))


cdef inline Vecs enter_boxes(const Frames* a, const Frames* b, Vecs point, Vecs shared,
                             Lanes slack) noexcept nogil:
    return moved_towards(point, shared, higher(share_to_box(a, point, shared, slack),
                                               share_to_box(b, point, shared, slack)))


cdef inline void bring_into_boxes(const Frames* a, const Frames* b, Mask are_two, Lanes tolerance,
                                  Manifolds* found) noexcept nogil:
    cdef Lanes slack = splat(PADDING) * tolerance
    cdef Mask inside = boxes_hold(a, b, found.first, slack)
    if any_lane(are_two & found.verdict.hit):
        inside &= boxes_hold(a, b, found.second, slack)
    if not any_lane(found.verdict.hit & ~inside):
        return
    cdef Vecs shared = shared_by_boxes(a, b, tolerance)
    found.verdict.hit &= inside | boxes_hold(a, b, shared, slack)
    found.first = enter_boxes(a, b, found.first, shared, slack)
    if any_lane(are_two & found.verdict.hit):
        found.second = enter_boxes(a, b, found.second, shared, slack)
    else:
        found.second = found.first
    join_near_points(found, tolerance)


cdef inline Lanes depth_of_bounds(Bounds a, Bounds b, Vecs normal) noexcept nogil:
    """Along a normal that is upright."""
    cdef Vecs depths = v_pick(below(splat(0), normal.x + normal.y), v_minus(a.high, b.low),
                              v_minus(b.high, a.low))
    return pick(is_zero(normal.y), depths.x, depths.y)


cdef inline void box_contacts(const Frames* a, const Frames* b, Manifolds* found) noexcept nogil:
    cdef Lanes tolerance = bounds_tolerance(a.bounds, b.bounds)
    cdef Lanes doubt = splat(NEAR) * tolerance + splat(MIN_MAGNITUDE)
    cdef Vecs offset = v_minus(b.centre, a.centre)
    cdef Vecs by_a = along_axes(a, offset), by_b = along_axes(b, offset)
    cdef BoxFace face = lowest_box_face(
        a, b, v_minus(joint_halves(a, b), v_absolute(by_a)),
        v_minus(joint_halves(b, a), v_absolute(by_b)))
    found.verdict = verdict_of(below(doubt, face.score), below(face.score, -doubt))
    found.normal, found.penetration = face.normal, face.score
    found.depth = face.score + splat(PADDING) * tolerance
    cdef Mask clean = bounds_are_clean(a.bounds, b.bounds, face.normal), are_tiles
    if any_lane(clean):  # tiles equal their bounds, and often touch exactly
        are_tiles = clean & is_upright(a.axis) & is_upright(b.axis)
        found.verdict.miss |= bounds_are_apart(a.bounds, b.bounds)
        found.verdict.hit |= are_tiles & ~found.verdict.miss
        found.penetration = pick(clean, depth_of_bounds(a.bounds, b.bounds, face.normal),
                                 face.score)
        found.depth = pick(clean, found.penetration, found.depth)
    if not any_lane(found.verdict.hit):
        return
    cdef Stretch facing = facing_stretch(a, b, face.normal, splat(1), tolerance)
    found.verdict.hit &= at_most(facing.low - facing.high, tolerance) & below(
        doubt, lower(lower(a.half.x, a.half.y), lower(b.half.x, b.half.y)))
    cdef Lanes level = face_level(a, b, &face, splat(1)) + found.penetration * pick(
        face.of_b, splat(0.5), splat(-0.5))
    bring_into_boxes(a, b, set_stretch(found, level, facing, tolerance), tolerance, found)


# Discs

cdef inline void disc_contacts(Vecs a, Lanes a_radius, Vecs b, Lanes b_radius,
                               Manifolds* found) noexcept nogil:
    """An upright normal is left to the general code, which may owe it an exact depth."""
    cdef Lanes tolerance = splat(TOLERANCE) * higher(v_largest(a) + a_radius,
                                                     v_largest(b) + b_radius)
    cdef Lanes doubt = tolerance + splat(MIN_MAGNITUDE)
    cdef Vecs offset = v_minus(b, a)
    cdef Lanes apart = root(v_dot(offset, offset))
    found.normal = vecs(offset.x / apart, offset.y / apart)
    found.penetration = (a_radius + b_radius) - apart
    found.depth = found.penetration + splat(PADDING) * tolerance
    found.verdict = verdict_of(below(doubt, lower(found.penetration, apart)) & ~is_upright(offset),
                               below(found.penetration, -doubt))
    found.first = v_advanced(a, found.normal, clamped(
        a_radius - splat(0.5) * found.penetration, -a_radius, apart + b_radius))
    found.second = found.first
