# Relates two shapes along one edge, by labelling exactly which of them fills each side of it.
#
# This settles the hard cases of `contains` and `touching=False`: outlines that run along each
# other, cross at vertices, cross themselves or double back. The edge is cut wherever another
# edge meets it, the cuts are sorted exactly, and a label is carried from each stretch to the next.
# Every region that two outlines make borders some edge, so following the edges sees them all.
# The model is GEOS's relate operation, but no crossing point is ever computed or rounded.

from libc.stdlib cimport free, qsort

from collide._engine.base.aabb cimport edge_box, point_box
from collide._engine.base.expansion cimport compare_crossings
from collide._engine.base.memory cimport Buffer, append, new_buffer
from collide._engine.base.predicates cimport ODD, dot_of, on_edge, orient
from collide._engine.base.vec cimport Vec, minus, points_down, same, sign, vec
from collide._engine.index.bvh cimport NO_ITEM
from collide._engine.overlap.outline cimport locate
from collide._engine.shape.geom cimport Geom, edge_end, edge_start, is_filled
from collide._engine.shape.items cimport Nearby, narrow_to_edge, next_nearby, start_nearby


cdef enum:
    # What can be true somewhere along an edge, as bits.
    INTERIORS_MEET = 1
    B_LEAVES_A = 2


cdef enum:
    # The sides of an edge, as bits.
    LEFT = 1
    RIGHT = 2
    BOTH = 3


cdef struct SideLabel:
    # How one shape covers a stretch of the edge.
    int sides  # those that it fills
    int along  # how many of its edges run along the stretch


cdef struct Event:
    # A change in one shape's label, where the line from `start` to `end` crosses the edge.
    Vec start
    Vec end
    const Vec* edge
    int shape  # 0 for a, and 1 for b
    SideLabel change


cdef inline int compare_places(const Event* a, const Event* b) noexcept nogil:
    return compare_crossings(a.edge[0], a.edge[1], a.start, a.end, b.start, b.end)


cdef inline int compare_events(const void* first, const void* second) noexcept nogil:
    cdef const Event* a = <const Event*>first
    cdef const Event* b = <const Event*>second
    return (compare_places(a, b) or a.shape - b.shape or a.change.sides - b.change.sides
            or a.change.along - b.change.along)


cdef inline bint is_turned_past(Vec p, Vec tip, Vec q) noexcept nogil:
    """Whether the angle of the direction from p to `tip` is over zero, and at most that of pq."""
    if tip.y == p.y and tip.x >= p.x:
        return False
    if points_down(minus(tip, p)) != points_down(minus(q, p)):
        return points_down(minus(q, p))
    return orient(p, tip, q) >= 0


cdef inline int fills_left_of_start(const Geom* g, Vec p, Vec q) except -1 nogil:
    """Whether the shape fills the left side of the edge pq, just after p.

    This is symbolic perturbation (Edelsbrunner and Muecke, "Simulation of Simplicity", 1990).
    The half-open rule of `locate` answers for p moved by (e, e * e), with e infinitesimal.
    Turning that offset about p until it is just left of pq, each edge passed flips the answer.
    """
    cdef bint odd = locate(g, p) & ODD
    cdef Nearby edges
    cdef int edge
    start_nearby(&edges, g, point_box(p))
    while (edge := next_nearby(&edges)) != NO_ITEM:
        if on_edge(p, edge_start(g, edge), edge_end(g, edge)):
            odd ^= is_turned_past(p, edge_start(g, edge), q) ^ is_turned_past(p, edge_end(g, edge),
                                                                              q)
    return odd


cdef inline int add_event(Buffer* events, const Vec* edge, Vec start, Vec end, int shape, int sides,
                          int along) except -1 nogil:
    """Keeps the event only if it lies strictly between the edge's ends."""
    if sign(orient(start, end, edge[0])) * sign(orient(start, end, edge[1])) >= 0:
        return 0
    cdef Event* event = <Event*>append(events, 1, sizeof(Event))
    event.start, event.end, event.edge, event.shape = start, end, edge, shape
    event.change.sides, event.change.along = sides, along
    return 0


cdef inline Vec across_from(Vec v, const Vec* edge) noexcept nogil:
    """A second point of a line that crosses the edge at v."""
    if edge[0].x != edge[1].x:
        return vec(v.x, 0.0 if v.y != 0 else 1.0)
    return vec(0.0 if v.x != 0 else 1.0, v.y)


cdef inline int add_collinear(Buffer* events, const Vec* edge, Vec a, Vec b,
                              int shape) except -1 nogil:
    """Adds the ends of ab, and returns whether it covers the start of the edge."""
    if dot_of(edge[0], edge[1], a, b) < 0:
        a, b = b, a
    add_event(events, edge, a, across_from(a, edge), shape, 0, 1)
    add_event(events, edge, b, across_from(b, edge), shape, 0, -1)
    return dot_of(edge[0], edge[1], edge[0], a) <= 0 < dot_of(edge[0], edge[1], edge[0], b)


cdef inline int add_events(Buffer* events, const Vec* edge, const Geom* g, int shape,
                           SideLabel* first) except -1 nogil:
    cdef Nearby others
    cdef int other, side_a, side_b
    cdef Vec a, b
    first.sides = first.along = 0
    start_nearby(&others, g, edge_box(edge[0], edge[1]))
    narrow_to_edge(&others, edge[0], edge[1], 0)
    while (other := next_nearby(&others)) != NO_ITEM:
        a, b = edge_start(g, other), edge_end(g, other)
        side_a, side_b = sign(orient(edge[0], edge[1], a)), sign(orient(edge[0], edge[1], b))
        if side_a == 0 and side_b == 0:
            first.along += add_collinear(events, edge, a, b, shape)
        elif side_a != side_b and is_filled(g):
            add_event(events, edge, a, b, shape,
                      LEFT * ((side_a > 0) != (side_b > 0))
                      | RIGHT * ((side_a < 0) != (side_b < 0)), 0)
    if is_filled(g):
        first.sides = BOTH * fills_left_of_start(g, edge[0], edge[1]) ^ RIGHT * (first.along & 1)
    return 0


cdef inline int relate_labels(SideLabel a, SideLabel b) noexcept nogil:
    cdef bint a_is_line = a.along > 0 and a.sides == 0, b_is_line = b.along > 0 and b.sides == 0
    cdef bint meet = (a.sides & b.sides or (a_is_line and (b_is_line or b.sides == BOTH))
                      or (b_is_line and a.sides == BOTH))
    cdef bint leaves = b.sides & ~a.sides or (b.along > 0 and a.along == 0 and a.sides == 0)
    return INTERIORS_MEET * (meet != 0) | B_LEAVES_A * (leaves != 0)


cdef inline int relate_events(Event* events, Py_ssize_t count, SideLabel* labels) noexcept nogil:
    cdef int relations = relate_labels(labels[0], labels[1])
    cdef Py_ssize_t i
    if count > 1:
        qsort(events, count, sizeof(Event), compare_events)
    for i in range(count):
        labels[events[i].shape].sides ^= events[i].change.sides
        labels[events[i].shape].along += events[i].change.along
        if i + 1 == count or compare_places(events + i, events + i + 1) != 0:
            relations |= relate_labels(labels[0], labels[1])
    return relations


cdef inline int relate_along_edge(Vec p, Vec q, const Geom* a, const Geom* b) except -1 nogil:
    """The relations that hold on, or right beside, some stretch of the edge from p to q."""
    cdef Buffer events = new_buffer()
    cdef SideLabel labels[2]
    cdef Vec edge[2]
    if same(p, q):
        return 0
    edge[0], edge[1] = p, q
    try:
        add_events(&events, edge, a, 0, labels)
        add_events(&events, edge, b, 1, labels + 1)
        return relate_events(<Event*>events.items, events.count, labels)
    finally:
        free(events.items)
