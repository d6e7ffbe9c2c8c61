# Two small convex rings in each lane, and the separating axis test (SAT) that every query on them
# starts with (Ericson, "Real-Time Collision Detection", section 5.2.1).
#
# The height of an edge is how far the whole of the other ring lies beyond it. Each edge, with the
# other ring's vertex that is lowest over it, is a side of their Minkowski difference. A query gives
# the edges a score and takes the best as its face: the highest holds the nearest point, or the
# shortest way out, and the last to be crossed is where a sweep hits.
#
# A ring that is shorter than those in other lanes repeats its first vertex. The edges that this
# adds have no normal, so their scores are NaN and they change nothing.

from libc.math cimport INFINITY

from collide._engine.base.constants cimport MAX_RING, MIN_MAGNITUDE
from collide._engine.lanes.lanes cimport (
    LANES, Bounds, Lanes, Mask, Vecs, absolute, at_most, below, higher, in_lane, is_zero,
    load_lanes, lower, pick, splat, v_dot, v_largest, v_left_of, v_minus, v_pick, v_times, vecs,
)
from collide._engine.shape.geom cimport Geom


cdef enum:
    # A ring's vertices have its last before them and its first after them.
    RING_ROOM = MAX_RING + 2
    # The places of the two first vertices.
    RING_A = 1
    RING_B = RING_ROOM + 1


cdef struct Ring:
    int count
    Lanes winding  # 1 or -1; or 0 if the lane holds no convex ring
    Bounds bounds


cdef struct RingPair:
    Ring a
    Ring b
    Vecs points[2 * RING_ROOM]
    # Those of the edge that starts at each point. Both are times its length.
    Vecs normals[2 * RING_ROOM]  # out of a and into b
    Lanes heights[2 * RING_ROOM]


cdef struct Choice:
    # The best so far of some edges or vertices.
    Lanes score
    Lanes place


cdef struct Corner:
    Vecs before
    Vecs at
    Vecs after


cdef struct RingFace:
    # An edge of one ring, and the other's corner that is lowest over it.
    Mask of_b
    Vecs start
    Vecs end
    Vecs outward  # as long as the edge
    Corner corner


cdef struct Stretch:
    # From where to where something lies, across a normal.
    Lanes low
    Lanes high


cdef inline bint is_small_ring(const Geom* g) noexcept nogil:
    return g.winding != 0 and g.count <= MAX_RING and g.radius == 0


cdef inline Mask are_convex(const RingPair* rings) noexcept nogil:
    return ~is_zero(rings.a.winding * rings.b.winding)


cdef inline int edge_total(const RingPair* rings) noexcept nogil:
    return rings.a.count + rings.b.count


cdef inline int edge_place(const RingPair* rings, int edge) noexcept nogil:
    """The edges of a are counted first, and then those of b."""
    return RING_A + edge if edge < rings.a.count else RING_B + edge - rings.a.count


cdef inline Vecs vecs_at(const Vecs* table, Lanes places) noexcept nogil:
    """Each lane reads its own place."""
    cdef double x[LANES]
    cdef double y[LANES]
    cdef const double* entry
    cdef int lane
    for lane in range(LANES):
        entry = <const double*>(table + <int>in_lane(places, lane))
        x[lane], y[lane] = entry[lane], entry[LANES + lane]
    return vecs(load_lanes(x), load_lanes(y))


cdef inline Corner corner_at(const RingPair* rings, Lanes places) noexcept nogil:
    cdef Corner corner
    corner.before = vecs_at(rings.points, places - splat(1))
    corner.at = vecs_at(rings.points, places)
    corner.after = vecs_at(rings.points, places + splat(1))
    return corner


cdef inline Choice choice_of(Lanes score, Lanes place) noexcept nogil:
    cdef Choice choice
    choice.score, choice.place = score, place
    return choice


cdef inline Choice no_choice() noexcept nogil:
    return choice_of(splat(-INFINITY), splat(RING_A))


cdef inline void consider(Choice* best, Lanes score, int place) noexcept nogil:
    """The first of equals wins, and NaN never does."""
    best.place = pick(below(best.score, score), splat(place), best.place)
    best.score = higher(score, best.score)


cdef inline Lanes least_along(const Vecs* points, int count, Vecs direction) noexcept nogil:
    """Two at a time, since a ring has one point to spare."""
    cdef Lanes least = lower(v_dot(direction, points[0]), v_dot(direction, points[1]))
    cdef int pair
    for pair in range(1, (count + 1) // 2):
        least = lower(least, lower(v_dot(direction, points[2 * pair]),
                                   v_dot(direction, points[2 * pair + 1])))
    return least


cdef inline void measure_edges(RingPair* rings, const Ring* ring, int first, const Ring* other,
                               int other_first) noexcept nogil:
    cdef Vecs along, outward
    cdef int place
    for place in range(first, first + ring.count):
        along = v_minus(rings.points[place + 1], rings.points[place])
        outward = vecs(along.y * ring.winding, along.x * -ring.winding)
        rings.heights[place] = least_along(rings.points + other_first, other.count,
                                           outward) - v_dot(outward, rings.points[place])
        rings.normals[place] = outward if first == RING_A else vecs(-outward.x, -outward.y)


cdef inline void measure_heights(RingPair* rings) noexcept nogil:
    measure_edges(rings, &rings.a, RING_A, &rings.b, RING_B)
    measure_edges(rings, &rings.b, RING_B, &rings.a, RING_A)


cdef inline Choice highest_edge(const RingPair* rings) noexcept nogil:
    """Its score is the square of its true height, with that height's sign."""
    cdef Choice best = no_choice()
    cdef int edge, place
    for edge in range(edge_total(rings)):
        place = edge_place(rings, edge)
        consider(&best, rings.heights[place] * absolute(rings.heights[place])
                 / v_dot(rings.normals[place], rings.normals[place]), place)
    return best


cdef inline Mask is_of_b(Lanes places) noexcept nogil:
    return below(splat(RING_ROOM), places)


cdef inline Vecs opposite_point(const RingPair* rings, Mask of_b, int i) noexcept nogil:
    """Of the ring that an edge is not of. Past its end, that is its first point again."""
    return v_pick(of_b, rings.points[RING_A + min(i, rings.a.count)],
                  rings.points[RING_B + min(i, rings.b.count)])


cdef inline RingFace face_at(const RingPair* rings, Lanes places) noexcept nogil:
    cdef Choice lowest = choice_of(splat(-INFINITY), splat(0))
    cdef RingFace face
    cdef int i
    face.of_b = is_of_b(places)
    face.start, face.end = vecs_at(rings.points, places), vecs_at(rings.points, places + splat(1))
    cdef Vecs inward = v_times(v_left_of(v_minus(face.end, face.start)),
                               pick(face.of_b, rings.b.winding, rings.a.winding))
    for i in range(max(rings.a.count, rings.b.count)):
        consider(&lowest, v_dot(inward, opposite_point(rings, face.of_b, i)), i)
    face.outward = vecs(-inward.x, -inward.y)
    face.corner = corner_at(rings, lowest.place + pick(face.of_b, splat(RING_A), splat(RING_B)))
    return face


cdef inline Mask has_length(const RingFace* face) noexcept nogil:
    """Whether it is long enough that products of four coordinates keep their precision."""
    return below(splat(MIN_MAGNITUDE), v_largest(face.outward))


cdef inline Lanes rise_to(const Corner* corner, Vecs neighbour, Vecs direction) noexcept nogil:
    return v_dot(v_minus(neighbour, corner.at), direction)


cdef inline Stretch stretch_from(Lanes low, Lanes high) noexcept nogil:
    cdef Stretch stretch
    stretch.low, stretch.high = low, high
    return stretch


cdef inline Stretch stretch_between(Vecs p, Vecs q, Vecs across) noexcept nogil:
    return stretch_from(lower(v_dot(p, across), v_dot(q, across)),
                        higher(v_dot(p, across), v_dot(q, across)))


cdef inline Stretch level_stretch(const Corner* corner, Vecs outward, Vecs across,
                                  Lanes tolerance) noexcept nogil:
    """Of the corner, and of the neighbours that are as low over a face to within the tolerance."""
    cdef Stretch found = stretch_between(
        v_pick(at_most(rise_to(corner, corner.before, outward), tolerance), corner.before,
               corner.at),
        v_pick(at_most(rise_to(corner, corner.after, outward), tolerance), corner.after, corner.at),
        across)
    return stretch_from(lower(found.low, v_dot(corner.at, across)),
                        higher(found.high, v_dot(corner.at, across)))


cdef inline Stretch common_stretch(Stretch a, Stretch b) noexcept nogil:
    return stretch_from(higher(a.low, b.low), lower(a.high, b.high))
