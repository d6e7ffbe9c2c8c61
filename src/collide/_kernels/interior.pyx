"""Whether the interiors of two shapes meet, as in DE-9IM. Exact.

An area's interior omits its border, a line's omits its ends, and a point's is itself. Where a
polygon or box has no width, it counts as the line or point that it is there.
"""

from collide._geom.exact cimport Reach
from collide._geom.predicates cimport (
    APART, CROSSING, ODD, ON_EDGE, dot_of, edges_meeting, on_edge, orient, reach_of,
)
from collide._geom.vec cimport Vec, edge_box, point_box, same
from collide._index.tree cimport NO_ITEM
from collide._kernels.geom cimport Geom, edge_end, edge_start, is_filled, vertices
from collide._kernels.items cimport Nearby, narrow_to_edge, next_nearby, start_nearby
from collide._kernels.outline cimport convex_gap, locate, outlines_gap, vertex_inside
from collide._kernels.overlay cimport INTERIORS_MEET, facts_along


cdef struct Spokes:
    # The edges that leave a point, counted against one direction.
    int along
    int others


cdef int count_spokes(const Geom* g, Vec p, Vec toward, Spokes* spokes) except -1 nogil:
    cdef Nearby edges
    cdef int edge, end
    cdef Vec tip
    spokes.along = spokes.others = 0
    start_nearby(&edges, g, point_box(p))
    while (edge := next_nearby(&edges)) != NO_ITEM:
        if not on_edge(p, edge_start(g, edge), edge_end(g, edge)):
            continue
        for end in range(2):
            tip = edge_end(g, edge) if end else edge_start(g, edge)
            if orient(p, toward, tip) == 0 and dot_of(p, toward, p, tip) > 0:
                spokes.along += 1
            elif not same(tip, p):
                spokes.others += 1
    return 0


cdef int is_interior_on_outline(const Geom* g, Vec p, bint in_fill) except -1 nogil:
    """A point on a filled outline is interior only if every edge there is doubled."""
    cdef Nearby edges
    cdef Spokes spokes
    cdef int edge, end
    cdef Vec tip
    start_nearby(&edges, g, point_box(p))
    while (edge := next_nearby(&edges)) != NO_ITEM:
        for end in range(2):
            tip = edge_end(g, edge) if end else edge_start(g, edge)
            if same(tip, p) or not on_edge(p, edge_start(g, edge), edge_end(g, edge)):
                continue
            count_spokes(g, p, tip, &spokes)
            if spokes.along & 1 or (spokes.others == 0 and not in_fill):
                return False
    return True


cdef inline bint is_line_end(const Geom* g, Vec p) noexcept nogil:
    """A line that closes on itself has no ends."""
    return same(p, vertices(g)[0]) != same(p, vertices(g)[g.count - 1])


cdef int is_interior(const Geom* g, Vec p) except -1 nogil:
    cdef int place = locate(g, p)
    if not place & ON_EDGE:
        return place
    if is_filled(g):
        return g.winding == 0 and is_interior_on_outline(g, p, place & ODD)
    return not is_line_end(g, p)


cdef bint crossing_is_line_end(const Geom* g, Vec a, Vec b, Vec c, Vec d) noexcept nogil:
    cdef Vec end
    cdef int i
    for i in range(2):
        end = vertices(g)[i * (g.count - 1)]
        if is_line_end(g, end) and on_edge(end, a, b) and on_edge(end, c, d):
            return True
    return False


cdef int meet_along_edge(const Geom* a, const Geom* b, Vec p, Vec q) except -1 nogil:
    """Whether the interiors meet on or beside the edge pq of `a`."""
    cdef Nearby edges
    cdef bint touches = False, both_lines = not is_filled(a) and not is_filled(b)
    cdef int edge, meeting
    cdef Vec r, s
    start_nearby(&edges, b, edge_box(p, q))
    narrow_to_edge(&edges, p, q, 0)
    while (edge := next_nearby(&edges)) != NO_ITEM:
        r, s = edge_start(b, edge), edge_end(b, edge)
        meeting = edges_meeting(p, q, r, s)
        if meeting == CROSSING and not (both_lines and (
                crossing_is_line_end(a, p, q, r, s) or crossing_is_line_end(b, p, q, r, s))):
            return True
        touches |= meeting != APART
    if not touches:
        return is_filled(b) and locate(b, p) != 0
    if is_interior(a, p) and is_interior(b, p):
        return True
    return facts_along(p, q, a, b) & INTERIORS_MEET


cdef int meet_along_outline(const Geom* a, const Geom* b) except -1 nogil:
    cdef Nearby edges
    cdef int edge
    start_nearby(&edges, a, b.box)
    while (edge := next_nearby(&edges)) != NO_ITEM:
        if meet_along_edge(a, b, edge_start(a, edge), edge_end(a, edge)):
            return True
    return False


cdef int interiors_meet(const Geom* a, const Geom* b) except -1 nogil:
    """For shapes that are not compounds, and whose boxes meet."""
    cdef Reach reach = reach_of(a.radius, b.radius, 0)
    if reach.total > 0:
        return (vertex_inside(a, b) != NO_ITEM or vertex_inside(b, a) != NO_ITEM
                or outlines_gap(a, b, &reach, -1) < 0)
    if a.winding and b.winding and <long long>a.count * b.count <= 1024:
        return convex_gap(a, b) < 0
    if a.count == 1:
        return is_interior(b, vertices(a)[0])
    if b.count == 1:
        return is_interior(a, vertices(b)[0])
    return meet_along_outline(a, b) or meet_along_outline(b, a)
