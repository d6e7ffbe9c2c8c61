# Whether one shape lies wholly in another, border included. Exact.
#
# A convex container holds a shape if it holds each vertex, with the shape's radius around it.
# Any other fill holds a round shape if it holds the centre and its border stays a radius away.
# It holds an outline if it holds a vertex of each ring, the outlines do not meet, and none of its
# own rings lies inside. Where the outlines do meet, `overlay.pxd` decides.

from libc.stdlib cimport free

from collide._engine.area.outline cimport outline_of
from collide._engine.base.aabb cimport AABB, box_holds, boxes_meet, is_empty, point_box
from collide._engine.base.constants cimport FEW_CORNERS, FEW_EDGES, PAIR_WORK, SEARCH_WORK
from collide._engine.base.expansion cimport Reach
from collide._engine.base.memory cimport Buffer, append, new_buffer
from collide._engine.base.predicates cimport (
    APART, ODD, TOUCHING, edge_gap, line_gap, orient, reach_of,
)
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.vec cimport Vec, same
from collide._engine.grid.overlap cimport grid_contains, holds_grid
from collide._engine.index.bvh cimport NO_ITEM
from collide._engine.overlap.guide cimport Guide, guide_of, next_nearby_along
from collide._engine.overlap.intersects cimport geom_intersects, meets
from collide._engine.overlap.outline cimport (
    edges_gap, locate, outlines_meeting, surely_clear, vertex_inside,
)
from collide._engine.overlap.overlay cimport B_LEAVES_A, relate_along_edge
from collide._engine.overlap.union_cover cimport parts_cover
from collide._engine.shape.build cimport part_at, plain_geom
from collide._engine.shape.geom cimport (
    Geom, Outline, edge_end, edge_start, is_filled, is_posed, vertex_at,
)
from collide._engine.shape.hull cimport sort_points
from collide._engine.shape.items cimport Nearby, narrow_to_edge, next_nearby, start_nearby
from collide._engine.shape.kind cimport COMPOUND, GRID, POINT, POLYLINE, RECT
from collide._engine.shape.round_parts cimport has_round_part


cdef inline bint capsule_contains(const Geom* a, const Geom* b) noexcept nogil:
    """Points, circles and segments are capsules too."""
    cdef Reach room = reach_of(a.radius, -b.radius, 0)
    cdef int i
    if room.total < 0:
        return False
    for i in range(b.count):
        if edge_gap(vertex_at(b, i), a.corners[0], a.corners[a.count - 1], &room) > 0:
            return False
    return True


cdef inline bint convex_contains(const Geom* a, const Geom* b) noexcept nogil:
    cdef Reach reach = reach_of(b.radius, 0, 0)
    cdef Vec p, q
    cdef int edge, i
    for edge in range(a.count):
        p, q = edge_start(a, edge), edge_end(a, edge)
        for i in range(b.count):
            if a.winding * orient(p, q, vertex_at(b, i)) < 0:
                return False
            if b.radius > 0 and line_gap(vertex_at(b, i), p, q, &reach) < 0:
                return False
    return True


cdef inline int border_cuts(const Geom* a, Vec p, Vec q, const Geom* b) except -1 nogil:
    """Whether a's true border, on the line pq, comes inside the round shape b.

    Doubled edges cancel, so with the ends of all the edges on that line in order, the border
    runs from the first to the second, from the third to the fourth, and so on.
    """
    cdef Reach reach = reach_of(b.radius, 0, 0)
    cdef Buffer found = new_buffer()
    cdef Nearby edges
    cdef Vec* ends
    cdef int edge, i
    start_nearby(&edges, a, b.box)
    try:
        while (edge := next_nearby(&edges)) != NO_ITEM:
            if orient(p, q, edge_start(a, edge)) == 0 and orient(p, q, edge_end(a, edge)) == 0:
                ends = <Vec*>append(&found, 2, sizeof(Vec))
                ends[0], ends[1] = edge_start(a, edge), edge_end(a, edge)
        ends = <Vec*>found.items
        sort_points(ends, found.count)
        for i in range(0, found.count, 2):
            if not same(ends[i], ends[i + 1]) and edges_gap(
                    ends[i], ends[i + 1], b.corners[0], b.corners[b.count - 1], &reach) < 0:
                return True
        return False
    finally:
        free(found.items)


cdef inline int fill_contains_round(const Geom* a, const Geom* b) except -1 nogil:
    cdef Reach reach = reach_of(b.radius, 0, 0)
    cdef Vec first = b.corners[0], last = b.corners[b.count - 1], p, q
    cdef Nearby edges
    cdef int edge
    if not locate(a, first) & ODD:
        return False
    start_nearby(&edges, a, b.box)
    narrow_to_edge(&edges, first, last, b.radius)
    while (edge := next_nearby(&edges)) != NO_ITEM:
        p, q = edge_start(a, edge), edge_end(a, edge)
        if not same(p, q) and edges_gap(p, q, first, last, &reach) < 0 and border_cuts(a, p, q, b):
            return False
    return True


cdef inline int leaves_along_edges(const Geom* g, AABB near, const Geom* a,
                                   const Geom* b) except -1 nogil:
    cdef Nearby edges
    cdef int edge
    cdef Guide guide = guide_of(b, g, True)
    start_nearby(&edges, g, near)
    while (edge := (next_nearby(&edges) if g == b
                    else next_nearby_along(&edges, &guide, 0))) != NO_ITEM:
        if relate_along_edge(edge_start(g, edge), edge_end(g, edge), a, b) & B_LEAVES_A:
            return True
    return False


cdef inline int holds_vertices(const Geom* a, const Geom* b, int start, int stop) except -1 nogil:
    cdef int i
    for i in range(start, stop):
        check_interrupt(SEARCH_WORK)
        if not locate(a, vertex_at(b, i)):
            return False
    return True


cdef inline int fill_contains_outline(const Geom* a, const Geom* b) except -1 nogil:
    """Where the outlines do not meet, one vertex of each ring tells."""
    cdef int first_tried = b.count if b.following != NULL else min(b.count, FEW_CORNERS)
    if not holds_vertices(a, b, 0, first_tried):
        return False
    if b.count == 1:
        return True
    if outlines_meeting(a, b, TOUCHING) == APART and vertex_inside(a, b) == NO_ITEM:
        return True
    if not holds_vertices(a, b, first_tried, b.count):
        return False
    return not (leaves_along_edges(b, b.box, a, b)
                or (is_filled(b) and leaves_along_edges(a, b.box, a, b)))


cdef inline int refuse_container(int kind) except -1 with gil:
    name = "Compound with round parts" if kind == COMPOUND else "Polyline"
    raise TypeError(f"contains: a {name} as the container takes points only")


cdef inline int one_part_contains(const Geom* compound, const Geom* b) except -1 nogil:
    cdef Nearby parts
    cdef int part
    start_nearby(&parts, compound, point_box(vertex_at(b, 0)))
    while (part := next_nearby(&parts)) != NO_ITEM:
        if part_at(compound, part).kind != POLYLINE and geom_contains(part_at(compound, part), b):
            return True
    return False


cdef inline int union_contains(const Geom* compound, const Geom* b) except -1 nogil:
    """The outline of the union answers. But it leaves out parts with no area, and rounding may have
    bent an edge inwards, so where either could matter the parts themselves are asked.
    """
    cdef const Outline* outline = outline_of(compound)
    if geom_contains(&outline.polygon, b):
        return True
    if b.radius > 0:
        return outline.is_rounded and one_part_contains(compound, b)
    return (outline.is_rounded or not plain_geom(b).winding) and parts_cover(compound, b)


cdef inline bint may_hold(AABB outer, const Geom* g) noexcept nogil:
    """A posed shape's box is too large to show that it sticks out."""
    return boxes_meet(outer, g.box) if is_posed(g) else box_holds(outer, g.box)


cdef inline int geom_contains(const Geom* a, const Geom* b) except -1 nogil:
    cdef int i
    if is_empty(a.box) or is_empty(b.box):
        return False
    if b.kind == COMPOUND:
        for i in range(b.count):
            check_interrupt(PAIR_WORK)
            if not geom_contains(a, part_at(b, i)):
                return False
        return True
    if b.kind == GRID:
        return holds_grid(a, b, geom_contains)
    if a.kind == GRID:
        return grid_contains(a, b, geom_intersects, geom_contains)
    if a.kind == POLYLINE or a.kind == COMPOUND:
        if b.kind == POINT:
            return meets(a, b)
        if a.kind == POLYLINE or has_round_part(a):
            refuse_container(a.kind)
        return may_hold(a.box, b) and union_contains(a, b)
    if a.kind == RECT and b.radius == 0 and box_holds(a.box, b.box):
        return True
    if not may_hold(a.box, b):
        return False
    if not is_filled(a):
        return capsule_contains(a, b)
    if a.winding and a.count <= FEW_EDGES:
        return convex_contains(a, b)
    if surely_clear(a, b):
        return locate(a, vertex_at(b, 0)) != 0
    return fill_contains_round(a, b) if b.radius > 0 else fill_contains_outline(a, b)
