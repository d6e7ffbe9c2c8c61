# How far apart two shapes are, and where they come closest.
#
# Shapes that do not meet come closest at a vertex of one and an edge of the other. Small shapes
# try every such pair. Large ones use branch and bound (as GEOS's IndexedFacetDistance does): parts
# and edges are taken nearest first, and skipped once their AABBs are further than the best pair.
# Ties go to the lowest part and edge, so the order of the search never shows in the result.

from libc.math cimport INFINITY, NAN, sqrt

from collide._engine.base.aabb cimport AABB, boxes_meet, edge_box, is_empty, longer_side, magnitude
from collide._engine.base.constants cimport EPSILON, PAIR_WORK, SMALL_OUTLINE, TINY
from collide._engine.base.predicates cimport APART, CROSSING, edges_meeting, on_edge, orient
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.vec cimport Vec, advanced, greater, lesser, minus, points_down, same, vec
from collide._engine.distance.edge cimport (
    clearance, foot_on_edge, inverse_square, squared_to_edge, step_to_surfaces,
)
from collide._engine.grid.squares cimport Rectangles, next_rectangle, start_rectangles
from collide._engine.index.best_first cimport squared_gap, still_probe
from collide._engine.index.bvh cimport NO_ITEM
from collide._engine.overlap.guide cimport Guide, guide_of, next_ranked_along
from collide._engine.overlap.intersects cimport meets
from collide._engine.overlap.outline cimport vertex_inside
from collide._engine.shape.build cimport part_at
from collide._engine.shape.fields cimport fields_of
from collide._engine.shape.geom cimport (
    Geom, clear, edge_count, edge_end, edge_start, has_edges, shape_primitive, vertex_at, vertices,
)
from collide._engine.shape.items cimport Ranked, item_box, start_ranked
from collide._engine.shape.kind cimport COMPOUND, GRID, SEGMENT


cdef struct EdgeId:
    int part  # of a compound, else 0
    int edge  # NO_ITEM for a vertex that lies in the other shape's fill


cdef struct ClosestPair:
    # The best pair of points so far, on the outlines of two parts.
    double gap  # between the shapes
    double slack  # for the rounding in a gap, so that pruning never changes the result
    bint may_meet
    bint swapped  # whether `a` and `b` are now the other way round
    bint found
    EdgeId edges[2]  # for breaking ties
    Vec starts[2]  # of those edges
    Vec ends[2]
    Vec points[2]
    double radii[2]


cdef inline double limit_for(const ClosestPair* best, double radii) noexcept nogil:
    """The squared distance beyond which outlines with these radii cannot be the best pair."""
    cdef double reach = greater(best.gap, 0) + radii
    reach += best.slack + 64 * EPSILON * reach
    return reach * reach


cdef inline double within_slack(const ClosestPair* best, double squared,
                                double rank) noexcept nogil:
    """Keeps the squared distance of two edges from falling far below `rank`, that of their AABBs.

    Rounding can do that to a very long edge, and the result would then depend on what was pruned.
    """
    if squared >= rank:
        return squared
    cdef double least = greater(sqrt(rank) * (1 - 32 * EPSILON) - 0.5 * best.slack, 0)
    return greater(squared, least * least)


cdef inline bint is_first_of_equals(const EdgeId* edges, const Vec* points,
                                    const ClosestPair* best) noexcept nogil:
    """The rectangles of a grid are all one part, so their points tell them apart."""
    cdef const EdgeId* others = &best.edges[0]
    cdef int side
    for side in range(2):
        if edges[side].part != others[side].part:
            return edges[side].part < others[side].part
        if edges[side].edge != others[side].edge:
            return edges[side].edge < others[side].edge
    for side in range(2):
        if not same(points[side], best.points[side]):
            return points_down(minus(points[side], best.points[side]))
    return False


cdef inline void offer(ClosestPair* best, double squared, const Geom* a, EdgeId a_edge, Vec on_a,
                       const Geom* b, EdgeId b_edge, Vec on_b) noexcept nogil:
    cdef double gap = greater(sqrt(squared) - (a.radius + b.radius), 0)
    cdef int first = best.swapped, second = 1 - first
    cdef EdgeId edges[2]
    cdef Vec points[2]
    edges[first], edges[second], points[first], points[second] = a_edge, b_edge, on_a, on_b
    if gap < best.gap or (gap == best.gap
                          and (not best.found or is_first_of_equals(edges, points, best))):
        best.gap, best.found = gap, True
        if a_edge.edge != NO_ITEM:
            best.starts[first] = edge_start(a, a_edge.edge)
            best.ends[first] = edge_end(a, a_edge.edge)
            best.starts[second] = edge_start(b, b_edge.edge)
            best.ends[second] = edge_end(b, b_edge.edge)
        best.edges[first], best.points[first], best.radii[first] = a_edge, on_a, a.radius
        best.edges[second], best.points[second], best.radii[second] = b_edge, on_b, b.radius


cdef inline Vec meeting_point(Vec p, Vec q, Vec r, Vec s, bint crossing) noexcept nogil:
    cdef double before
    if crossing:
        before = orient(r, s, p)
        return advanced(p, minus(q, p), before / (before - orient(r, s, q)))
    return p if on_edge(p, r, s) else q if on_edge(q, r, s) else r if on_edge(r, p, q) else s


cdef inline double nearer_to_edge(Vec p, Vec r, Vec s, double squared, Vec* vertex,
                                  Vec* foot) noexcept nogil:
    cdef Vec along = minus(s, r)
    cdef double candidate = squared_to_edge(minus(p, r), along, inverse_square(along))
    if candidate >= squared:
        return squared
    vertex[0], foot[0] = p, foot_on_edge(p, r, s)
    return candidate


cdef inline double between_edges(Vec p, Vec q, Vec r, Vec s, bint may_meet, Vec* on_a,
                                 Vec* on_b) noexcept nogil:
    """The squared distance."""
    cdef int meeting = edges_meeting(p, q, r, s) if may_meet else APART
    if meeting != APART:
        on_a[0] = on_b[0] = meeting_point(p, q, r, s, meeting == CROSSING)
        return 0
    cdef double squared = nearer_to_edge(p, r, s, INFINITY, on_a, on_b)
    squared = nearer_to_edge(q, r, s, squared, on_a, on_b)
    squared = nearer_to_edge(r, p, q, squared, on_b, on_a)
    return nearer_to_edge(s, p, q, squared, on_b, on_a)


cdef inline AABB core_box(const Geom* g) noexcept nogil:
    """The AABB without the radius."""
    return edge_box(g.corners[0], g.corners[g.count - 1]) if g.radius > 0 else g.box


cdef inline int search_edges(const Geom* a, int a_part, const Geom* b, int b_part,
                             ClosestPair* best) except -1 nogil:
    cdef Guide whole = guide_of(b, a, False), along
    cdef Ranked outer, inner
    cdef Geom edge
    cdef double radii = a.radius + b.radius, squared
    cdef Vec p, q, on_a, on_b
    cdef int i, j
    start_ranked(&outer, a, still_probe(core_box(b)))
    while (i := next_ranked_along(&outer, &whole, limit_for(best, radii))) != NO_ITEM:
        p, q = edge_start(a, i), edge_end(a, i)
        start_ranked(&inner, b, still_probe(edge_box(p, q)))
        if inner.indexed:
            clear(&edge)
            shape_primitive(&edge, SEGMENT, fields_of(p.x, p.y, q.x, q.y, 0), vec(1, 0))
            along = guide_of(&edge, b, False)
        while (j := next_ranked_along(&inner, &along, limit_for(best, radii))) != NO_ITEM:
            squared = between_edges(p, q, edge_start(b, j), edge_end(b, j), best.may_meet,
                                    &on_a, &on_b)
            squared = within_slack(best, squared, squared_gap(edge_box(p, q), item_box(b, j)))
            offer(best, squared, a, EdgeId(a_part, i), on_a, b, EdgeId(b_part, j), on_b)
    return 0


cdef inline int offer_inner_vertex(const Geom* a, int a_part, const Geom* b,
                                   int b_part, ClosestPair* best) except -1 nogil:
    """Returns whether the first vertex of one shape, or else of a hole, is inside the other."""
    cdef const Geom* inner = a
    cdef int vertex = vertex_inside(a, b)
    if vertex == NO_ITEM:
        inner, vertex = b, vertex_inside(b, a)
    if vertex != NO_ITEM:
        offer(best, 0, a, EdgeId(a_part, NO_ITEM), vertex_at(inner, vertex), b,
              EdgeId(b_part, NO_ITEM), vertex_at(inner, vertex))
    return vertex != NO_ITEM


cdef inline int search_grid(const Geom* grid, int grid_part, const Geom* b, int b_part,
                            ClosestPair* best) except -1 nogil:
    cdef Rectangles rectangles
    cdef Geom rect
    start_rectangles(&rectangles, grid, still_probe(core_box(b)))
    while next_rectangle(&rectangles, limit_for(best, b.radius), &rect):
        search_closest(&rect, grid_part, b, b_part, best)
    return 0


cdef inline int opening_order(const Geom* g) noexcept nogil:
    """A compound is opened first, then a grid, and edges last."""
    return 0 if g.kind == COMPOUND else 1 if g.kind == GRID else 2


cdef inline int search_closest(const Geom* a, int a_part, const Geom* b, int b_part,
                               ClosestPair* best) except -1 nogil:
    cdef Guide guide = guide_of(b, a, best.may_meet)
    cdef Ranked parts
    cdef int part
    # Of two alike, open the smaller: its items probe the other.
    if opening_order(a) > opening_order(b) or (opening_order(a) == opening_order(b) and (
            longer_side(a.box) > longer_side(b.box) if a.kind == GRID else a.count > b.count)):
        best.swapped = not best.swapped
        search_closest(b, b_part, a, a_part, best)
        best.swapped = not best.swapped
    elif a.kind == COMPOUND:
        start_ranked(&parts, a, still_probe(b.box))
        while (part := next_ranked_along(&parts, &guide, limit_for(best, 0))) != NO_ITEM:
            check_interrupt(PAIR_WORK)
            search_closest(part_at(a, part), part, b, b_part, best)
    elif a.kind == GRID:
        search_grid(a, a_part, b, b_part, best)
    elif not (best.may_meet and offer_inner_vertex(a, a_part, b, b_part, best)):
        search_edges(a, a_part, b, b_part, best)
    return 0


cdef struct Feature:
    double squared
    int vertex
    int edge


cdef inline Feature to_edges(const Geom* shape, const Geom* other) noexcept nogil:
    """The vertex of `shape` and the edge of `other` that are nearest."""
    cdef const Vec* points = vertices(shape)
    cdef double least = INFINITY, squared, inverse
    cdef Vec start, along
    cdef Feature nearest
    cdef int place = 0, edge, i
    for edge in range(edge_count(other)):
        start = edge_start(other, edge)
        along = minus(edge_end(other, edge), start)
        inverse = inverse_square(along)
        for i in range(shape.count):
            squared = squared_to_edge(minus(points[i], start), along, inverse)
            # Later pairs have higher numbers, so this keeps the nearest without a branch.
            place = max(place, (edge * SMALL_OUTLINE + i) * (squared < least))
            least = lesser(least, squared)
    nearest.squared = least
    nearest.edge, nearest.vertex = place // SMALL_OUTLINE, place % SMALL_OUTLINE
    return nearest


cdef inline bint are_small(const Geom* a, const Geom* b) noexcept nogil:
    return (has_edges(a) and has_edges(b) and a.count <= SMALL_OUTLINE
            and b.count <= SMALL_OUTLINE)


cdef inline bint find_meeting_point(const Geom* a, const Geom* b, Vec* point) noexcept nogil:
    """Returns False if the outlines do not meet."""
    cdef Vec p, q, r, s
    cdef int i, j, meeting
    for i in range(edge_count(a)):
        p, q = edge_start(a, i), edge_end(a, i)
        if not boxes_meet(edge_box(p, q), b.box):
            continue
        for j in range(edge_count(b)):
            r, s = edge_start(b, j), edge_end(b, j)
            if boxes_meet(edge_box(p, q), edge_box(r, s)) and (
                    meeting := edges_meeting(p, q, r, s)) != APART:
                point[0] = meeting_point(p, q, r, s, meeting == CROSSING)
                return True
    return False


cdef inline int search_small(const Geom* a, const Geom* b, ClosestPair* best) except -1 nogil:
    """It gives the same points as the array loops do."""
    best.radii[0], best.radii[1] = a.radius, b.radius
    if best.may_meet and find_meeting_point(a, b, best.points):
        best.points[1] = best.points[0]
        return 0
    if best.may_meet and offer_inner_vertex(a, 0, b, 0, best):
        return 0
    cdef Feature nearest = to_edges(a, b), reverse = to_edges(b, a)
    cdef bint of_b = reverse.squared < nearest.squared
    if of_b:
        a, b, nearest = b, a, reverse
    best.points[of_b] = vertices(a)[nearest.vertex]
    best.points[1 - of_b] = foot_on_edge(best.points[of_b], edge_start(b, nearest.edge),
                                         edge_end(b, nearest.edge))
    return 0


cdef inline void start_nearest(ClosestPair* best, const Geom* a, const Geom* b, double limit,
                               bint may_meet) noexcept nogil:
    best.gap, best.may_meet, best.swapped = limit, may_meet, False
    best.found = False
    # Near the best pair, coordinates exceed the smaller shape's by no more than the gap.
    best.slack = 64 * EPSILON * lesser(magnitude(a.box), magnitude(b.box))


cdef inline double at_least_box_gap(double gap, AABB a, AABB b) noexcept nogil:
    """The far end of a very long edge can round a gap away. The indexes prune by the AABBs' gap,
    so a result that is clearly below it would depend on what was pruned."""
    cdef double squared = squared_gap(a, b)
    if gap * gap >= squared:
        return gap
    return greater(gap, sqrt(squared) * (1 - 32 * EPSILON)
                   - 32 * EPSILON * lesser(magnitude(a), magnitude(b)))


cdef inline double distance_within(const Geom* a, const Geom* b, double limit) except -1 nogil:
    """The distance if it is at most `limit`; else some larger number."""
    cdef ClosestPair best
    cdef double gap
    if is_empty(a.box) or is_empty(b.box):
        return INFINITY
    if meets(a, b):
        return 0
    if are_small(a, b):
        gap = clearance(lesser(to_edges(a, b).squared, to_edges(b, a).squared), a.radius + b.radius)
        return at_least_box_gap(gap, a.box, b.box)
    start_nearest(&best, a, b, limit, False)
    search_closest(a, 0, b, 0, &best)
    return greater(best.gap, TINY) if best.found else INFINITY


cdef inline double geom_distance(const Geom* a, const Geom* b) except -1 nogil:
    return distance_within(a, b, INFINITY)


cdef inline int geom_closest_points(const Geom* a, const Geom* b, bint meet, Vec* on_a,
                                    Vec* on_b) except -1 nogil:
    """Shapes that `meet` give one point that they share. An empty shape gives NaN."""
    cdef ClosestPair best
    if is_empty(a.box) or is_empty(b.box):
        on_a[0] = on_b[0] = vec(NAN, NAN)
        return 0
    start_nearest(&best, a, b, INFINITY, meet)
    if are_small(a, b):
        search_small(a, b, &best)
    else:
        search_closest(a, 0, b, 0, &best)
    on_a[0], on_b[0] = best.points[0], best.points[1]
    if meet:
        on_a[0] = on_b[0] = advanced(on_a[0], minus(on_b[0], on_a[0]),
                                     best.radii[0] / greater(best.radii[0] + best.radii[1], TINY))
    else:
        step_to_surfaces(on_a, best.radii[0], on_b, best.radii[1])
    return 0
