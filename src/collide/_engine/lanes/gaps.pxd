# The distance and closest points of two rings in each lane, wherever one pair of features is
# clearly the nearest.
#
# The nearest point of a convex ring lies on the edge that a point is highest over, so only that
# side of the Minkowski difference is measured. `distance.pxd` tries every vertex against every
# edge. If the neighbouring vertices are clearly further, then by convexity so are all the rest, and
# to round the few remaining pairs as it does gives its very bits.

from collide._engine.base.constants cimport CLEARLY_NEAREST, MIN_MAGNITUDE, PADDING, STRIDE, TINY
from collide._engine.lanes.contacts cimport rings_hold, shared_by_rings
from collide._engine.lanes.lanes cimport (
    Bounds, Lanes, Mask, Vecs, Verdicts, any_lane, below, bounds_tolerance, clamped, equal, is_zero,
    joint_bounds, lower, no_verdict, pick, root, splat, v_advanced, v_dot, v_largest, v_minus,
    v_pick, v_same, v_times,
)
from collide._engine.lanes.rings cimport (
    RING_A, RING_B, Choice, Corner, RingFace, RingPair, are_convex, corner_at, face_at,
    highest_edge, measure_heights, opposite_point, rise_to,
)


cdef struct Gaps:
    Verdicts verdict
    Lanes distance  # of a miss
    Vecs on_a
    Vecs on_b


cdef inline Lanes squared_past_end(Vecs p, const Corner* corner) noexcept nogil:
    """What `squared_to_edge` gives for the edge that ends at the corner, if that is nearest."""
    cdef Vecs rest = v_minus(v_minus(p, corner.before), v_minus(corner.at, corner.before))
    return v_dot(rest, rest)


cdef inline void ring_gaps(RingPair* rings, Gaps* found) noexcept nogil:
    cdef Bounds both = joint_bounds(rings.a.bounds, rings.b.bounds)
    cdef Lanes margin = (splat(CLEARLY_NEAREST) * v_largest(v_minus(both.high, both.low))
                         + splat(STRIDE) * bounds_tolerance(both, both) + splat(MIN_MAGNITUDE))
    found.verdict = no_verdict()
    if not any_lane(are_convex(rings)):
        return
    measure_heights(rings)
    cdef Choice highest = highest_edge(rings)
    cdef RingFace face = face_at(rings, highest.place)
    cdef Vecs vertex = face.corner.at, along = v_minus(face.end, face.start)
    cdef Vecs offset = v_minus(vertex, face.start)
    cdef Lanes squared_length = v_dot(along, along)
    cdef Lanes share = clamped(v_dot(offset, along) * (splat(1) / (squared_length + splat(TINY))),
                               splat(0), splat(1))
    cdef Vecs rest = v_minus(offset, v_times(along, share))
    cdef Mask is_late = below(splat(0.5), share)
    cdef Mask at_corner = is_zero(share) | equal(share, splat(1))
    # The edge's nearer end. After the last vertex comes the first, which has another place.
    cdef Mask wraps = is_late & v_same(face.end, opposite_point(rings, ~face.of_b, 0))
    cdef Corner end = corner_at(rings, pick(
        wraps, pick(face.of_b, splat(RING_B), splat(RING_A)),
        highest.place + pick(is_late, splat(1), splat(0))))
    cdef Vecs direct = v_minus(vertex, end.at)
    found.distance = root(pick(at_corner, lower(v_dot(direct, direct), lower(squared_past_end(
        vertex, &end), squared_past_end(end.at, &face.corner))), v_dot(rest, rest)))
    cdef Vecs foot = v_pick(at_corner, end.at, v_advanced(face.start, along, share))
    found.on_a, found.on_b = v_pick(face.of_b, vertex, foot), v_pick(face.of_b, foot, vertex)

    cdef Lanes clearly = margin * found.distance, inset = lower(share, splat(1) - share)
    cdef Mask before_falls = below(rise_to(&end, end.before, rest), -clearly)
    cdef Mask after_falls = below(rise_to(&end, end.after, rest), -clearly)
    cdef Mask is_within = below(margin * margin, inset * inset * squared_length)
    found.verdict.hit = are_convex(rings) & below(highest.score, -margin * margin)
    found.verdict.miss = (
        are_convex(rings) & below(margin * margin, highest.score)
        & below(clearly, lower(rise_to(&face.corner, face.corner.before, rest),
                               rise_to(&face.corner, face.corner.after, rest)))
        & ((at_corner & before_falls & after_falls) | (is_within & (before_falls | after_falls))))


cdef inline void add_shared_points(const RingPair* rings, Gaps* found) noexcept nogil:
    """After `ring_gaps`, it gives each hit one point that lies in both rings."""
    if not any_lane(found.verdict.hit):
        return
    cdef Vecs shared = shared_by_rings(rings)
    found.on_a = v_pick(found.verdict.hit, shared, found.on_a)
    found.on_b = v_pick(found.verdict.hit, shared, found.on_b)
    found.verdict.hit &= rings_hold(
        rings, shared, splat(PADDING) * bounds_tolerance(rings.a.bounds, rings.b.bounds))
