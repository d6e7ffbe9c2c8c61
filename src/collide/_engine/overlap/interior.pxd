# Whether the interiors of two shapes meet, as in DE-9IM. Exact.
#
# An area's interior omits its border, a line's omits its ends, and a point's is itself. Where a
# polygon or box has no width, it counts as the line or point that it is there.
#
# Most pairs are settled by counting, for each edge, the edges of the other shape that it crosses.
# Where edges touch or run along each other, `overlay.pxd` labels each stretch of them. That leaves
# single points, which only lines can share: their vertices and their crossings are tried in turn.

from collide._engine.base.aabb cimport edge_box, point_box
from collide._engine.base.constants cimport MAX_SAT_WORK
from collide._engine.base.expansion cimport Reach, compare_crossings
from collide._engine.base.predicates cimport (
    CROSSING, ODD, ON_EDGE, TOUCHING, cross_of, dot_of, edges_meeting, on_edge, orient, reach_of,
)
from collide._engine.base.vec cimport Vec, same, sign
from collide._engine.index.bvh cimport NO_ITEM
from collide._engine.overlap.guide cimport Guide, guide_of, next_nearby_along
from collide._engine.overlap.outline cimport convex_sat, is_either_inside, locate, outlines_gap
from collide._engine.overlap.overlay cimport INTERIORS_MEET, relate_along_edge
from collide._engine.shape.geom cimport Geom, edge_end, edge_start, is_filled, vertex_at, vertices
from collide._engine.shape.items cimport Nearby, narrow_to_edge, next_nearby, start_nearby


cdef enum Finding:
    # What the edges show, from least to most.
    NO_EDGES_MEET
    IN_DOUBT
    MEET  # the interiors meet


cdef struct EdgeStar:
    # How many edges leave a point along one direction, and how many in any other.
    int along
    int others


cdef struct EdgeCrossing:
    # Where the edges pq and rs cross, which need not be a pair of doubles.
    Vec p
    Vec q
    Vec r
    Vec s


cdef inline int count_edge_star(const Geom* g, Vec p, Vec toward, EdgeStar* star) except -1 nogil:
    cdef Nearby edges
    cdef int edge, end
    cdef Vec tip
    star.along = star.others = 0
    start_nearby(&edges, g, point_box(p))
    while (edge := next_nearby(&edges)) != NO_ITEM:
        if not on_edge(p, edge_start(g, edge), edge_end(g, edge)):
            continue
        for end in range(2):
            tip = edge_end(g, edge) if end else edge_start(g, edge)
            if orient(p, toward, tip) == 0 and dot_of(p, toward, p, tip) > 0:
                star.along += 1
            elif not same(tip, p):
                star.others += 1
    return 0


cdef inline int is_interior_on_outline(const Geom* g, Vec p, bint in_fill) except -1 nogil:
    """A point on a filled outline is interior only if every edge there is doubled."""
    cdef Nearby edges
    cdef EdgeStar star
    cdef int edge, end
    cdef Vec tip
    start_nearby(&edges, g, point_box(p))
    while (edge := next_nearby(&edges)) != NO_ITEM:
        for end in range(2):
            tip = edge_end(g, edge) if end else edge_start(g, edge)
            if same(tip, p) or not on_edge(p, edge_start(g, edge), edge_end(g, edge)):
                continue
            count_edge_star(g, p, tip, &star)
            if star.along & 1 or (star.others == 0 and not in_fill):
                return False
    return True


cdef inline bint is_line_end(const Geom* g, Vec p) noexcept nogil:
    """A line that closes on itself has no ends."""
    return same(p, vertex_at(g, 0)) != same(p, vertex_at(g, g.count - 1))


cdef inline int is_interior(const Geom* g, Vec p) except -1 nogil:
    cdef int place = locate(g, p)
    if not place & ON_EDGE:
        return place
    if is_filled(g):
        return g.winding == 0 and is_interior_on_outline(g, p, place & ODD)
    return not is_line_end(g, p)


cdef inline bint is_at(Vec v, const EdgeCrossing* x) noexcept nogil:
    return on_edge(v, x.p, x.q) and on_edge(v, x.r, x.s)


cdef inline bint passes_through(Vec u, Vec v, const EdgeCrossing* x) noexcept nogil:
    cdef int side = sign(orient(x.p, x.q, u))
    if side != sign(orient(x.p, x.q, v)):
        return compare_crossings(x.p, x.q, x.r, x.s, u, v) == 0
    return side == 0 and sign(orient(x.r, x.s, u)) != sign(orient(x.r, x.s, v))


cdef inline int start_near(Nearby* edges, const Geom* g, const EdgeCrossing* x) except -1 nogil:
    start_nearby(edges, g, edge_box(x.r, x.s))
    narrow_to_edge(edges, x.p, x.q, 0)
    return 0


cdef inline int is_doubled_at(const Geom* g, Vec u, Vec v, const EdgeCrossing* x) except -1 nogil:
    cdef Nearby edges
    cdef bint even = True
    cdef int edge
    start_near(&edges, g, x)
    while (edge := next_nearby(&edges)) != NO_ITEM:
        even ^= (cross_of(u, v, edge_start(g, edge), edge_end(g, edge)) == 0
                 and passes_through(edge_start(g, edge), edge_end(g, edge), x))
    return even


cdef inline int is_crossing_interior(const Geom* g, const EdgeCrossing* x) except -1 nogil:
    """`is_interior` for a crossing that is on the outline."""
    cdef Nearby edges
    cdef bint doubled = True
    cdef int edge
    cdef Vec u, v
    start_near(&edges, g, x)
    while (edge := next_nearby(&edges)) != NO_ITEM:
        u, v = edge_start(g, edge), edge_end(g, edge)
        if is_at(u, x) or is_at(v, x):
            return is_interior(g, u if is_at(u, x) else v)
        if doubled and is_filled(g) and passes_through(u, v, x):
            doubled = is_doubled_at(g, u, v, x)
    return doubled


cdef inline int meet_at_a_crossing(const Geom* a, const Geom* b, Vec p, Vec q) except -1 nogil:
    """Lines that cross share one point, which no stretch of an edge shows."""
    cdef Nearby edges
    cdef EdgeCrossing x
    cdef int edge
    x.p, x.q = p, q
    start_nearby(&edges, b, edge_box(p, q))
    narrow_to_edge(&edges, p, q, 0)
    while (edge := next_nearby(&edges)) != NO_ITEM:
        x.r, x.s = edge_start(b, edge), edge_end(b, edge)
        if (edges_meeting(p, q, x.r, x.s) == CROSSING
                and is_crossing_interior(a, &x) and is_crossing_interior(b, &x)):
            return True
    return False


cdef inline int classify_edge(const Geom* a, const Geom* b, Vec p, Vec q) except -1 nogil:
    """What counting the edges of `b` that the edge pq of `a` meets can show.

    A crossing need not settle it, since an edge can pass through the waist of a bow tie.
    """
    cdef Nearby edges
    cdef int crossings = 0, touches = 0, edge, meeting
    cdef bint crossing_settles = a.winding or b.winding or a.count == b.count == 2
    start_nearby(&edges, b, edge_box(p, q))
    narrow_to_edge(&edges, p, q, 0)
    while (edge := next_nearby(&edges)) != NO_ITEM:
        meeting = edges_meeting(p, q, edge_start(b, edge), edge_end(b, edge))
        if meeting == CROSSING and crossing_settles:
            return MEET
        crossings += meeting == CROSSING
        touches += meeting == TOUCHING
    if touches + crossings == 0:
        return NO_EDGES_MEET
    return MEET if touches == 0 and is_filled(b) and (crossings & 1 or locate(b, p)) else IN_DOUBT


cdef inline int meet_along_edge(const Geom* a, const Geom* b, Vec p, Vec q) except -1 nogil:
    """Whether the interiors meet on or beside an edge that `classify_edge` left in doubt."""
    return ((is_interior(a, p) and is_interior(b, p))
            or relate_along_edge(p, q, a, b) & INTERIORS_MEET or meet_at_a_crossing(a, b, p, q))


cdef inline int classify_outline(const Geom* a, const Geom* b, bint in_full) except -1 nogil:
    """The strongest Finding of any edge of `a`.

    With `in_full` it leaves no doubt, and also sees the edges that are wholly inside `b`.
    """
    cdef Nearby edges
    cdef Guide guide = guide_of(b, a, in_full)
    cdef int most = NO_EDGES_MEET, finding, edge
    cdef Vec p, q
    start_nearby(&edges, a, b.box)
    while most != MEET:
        edge = next_nearby_along(&edges, &guide, 0)
        if edge == NO_ITEM:
            break
        p, q = edge_start(a, edge), edge_end(a, edge)
        finding = classify_edge(a, b, p, q)
        if in_full and finding == IN_DOUBT:
            finding = MEET if meet_along_edge(a, b, p, q) else NO_EDGES_MEET
        elif in_full and finding == NO_EDGES_MEET and is_filled(b) and locate(b, p):
            finding = MEET
        most = max(most, finding)
    return most


cdef inline int meet_along_outlines(const Geom* a, const Geom* b) except -1 nogil:
    if a.count > b.count:
        a, b = b, a
    cdef int finding = classify_outline(a, b, False)
    if finding == NO_EDGES_MEET:
        return is_either_inside(a, b)
    return (finding == MEET or classify_outline(b, a, False) == MEET
            or classify_outline(a, b, True) == MEET or classify_outline(b, a, True) == MEET)


cdef inline int interiors_meet(const Geom* a, const Geom* b) except -1 nogil:
    """For shapes that are not compounds, and whose boxes meet."""
    cdef Reach reach = reach_of(a.radius, b.radius, 0)
    if reach.total > 0:
        return is_either_inside(a, b) or outlines_gap(a, b, &reach, -1) < 0
    if a.winding and b.winding and <long long>a.count * b.count <= MAX_SAT_WORK:
        return convex_sat(a, b) < 0
    if a.count == 1:
        return is_interior(b, vertices(a)[0])
    if b.count == 1:
        return is_interior(a, vertices(b)[0])
    return meet_along_outlines(a, b)
