# Finds where edges cross, by Bentley and Ottmann's sweep (1979). A BVH would take quadratic time on
# a star, where the boxes of all the edges overlap.
#
# Two edges are neighbours on the sweep line just before they cross, so only neighbours are tested.
# Here the line stops only at vertices. Two neighbours that cross are swapped just before the first
# stop past their crossing. The swaps due at one stop may come in any order, as in a bubble sort, so
# crossings are never compared with each other, which would take predicates of higher degree.

from libc.math cimport fabs
from libc.stdlib cimport free

from collide._engine.base.constants cimport EPSILON, MAX_CROSSINGS, SEARCH_WORK
from collide._engine.base.expansion cimport compare_crossings
from collide._engine.base.memory cimport Buffer, allocate, append, new_buffer
from collide._engine.base.predicates cimport orient
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.vec cimport Vec, sign, vec
from collide._engine.decompose.mesh cimport NONE
from collide._engine.decompose.ordering cimport SortEntry, entry_of, number_points, sort_entries
from collide._engine.decompose.rings cimport Rings, vertex_after
from collide._engine.decompose.sweep_line cimport (
    Slot, SweepLine, clear_line, insert_above, reaches, remove_line_slot, slot_under, will_cross,
)


cdef struct Crossing:
    # The edge ab crosses the edge cd.
    Vec a
    Vec b
    Vec c
    Vec d


cdef inline Crossing crossing_of(Vec a, Vec b, Vec c, Vec d) noexcept nogil:
    cdef Crossing crossing
    crossing.a, crossing.b, crossing.c, crossing.d = a, b, c, d
    return crossing


cdef inline Crossing transposed(Crossing at) noexcept nogil:
    """Swaps x and y, so that what is written for x serves for y."""
    return crossing_of(vec(at.a.y, at.a.x), vec(at.b.y, at.b.x),
                       vec(at.c.y, at.c.x), vec(at.d.y, at.d.x))


cdef inline double guess_x(Crossing at, double side_of_a, double side_of_b) noexcept nogil:
    """As accurate as the sides of cd given: their signs differ, so nothing cancels."""
    return at.a.x + (at.b.x - at.a.x) * (side_of_a / (side_of_a - side_of_b))


cdef inline int compare_x(Crossing at, double x) noexcept nogil:
    """The exact sign of: the crossing's x, less `x`."""
    if at.a.x == at.b.x:
        return sign(at.a.x - x)
    return compare_crossings(at.a, at.b, at.c, at.d, vec(x, 0), vec(x, 1)) * sign(at.b.x - at.a.x)


cdef struct CrossingEdge:
    int start
    int end
    int next  # among the edges that start at the same point
    int slot


cdef struct Swap:
    int lower  # an edge
    int upper
    int next   # among the swaps due at the same point


cdef struct CrossingStop:
    int starting  # the first of a list of edges
    int due       # the first of a list of swaps


cdef struct CrossingSweep:
    SweepLine line
    Vec* points
    SortEntry* entries
    SortEntry* spare
    CrossingEdge* edges
    CrossingStop* stops
    int* point_of_vertex
    Buffer swaps
    Buffer* crossings
    int point     # where the line is
    int meetings  # crossings, and edges that run through a vertex


cdef inline int find_crossings(Rings rings, Buffer* crossings) except -1 nogil:
    """Appends every Crossing, except those that lie exactly on a vertex."""
    cdef CrossingSweep sweep
    cdef void* scratch = allocate_crossing_scratch(&sweep, rings.count)
    cdef int point_count, point
    sweep.swaps = new_buffer()
    sweep.crossings = crossings
    sweep.meetings = 0
    clear_line(&sweep.line)
    try:
        point_count = load_crossing_edges(&sweep, rings)
        for point in range(point_count):
            check_interrupt(SEARCH_WORK)
            sweep.point = point
            make_due_swaps(&sweep)
            pass_point(&sweep)
    finally:
        free(scratch)
        free(sweep.swaps.items)
    return 0


cdef inline int refuse_crossings() except -1 nogil:
    with gil:
        raise ValueError(f"vertices: the polygon crosses or touches itself more than "
                         f"{MAX_CROSSINGS:,} times, too often to split into convex parts")


cdef inline int count_meeting(CrossingSweep* sweep) except -1 nogil:
    check_interrupt(SEARCH_WORK)
    sweep.meetings += 1
    return refuse_crossings() if sweep.meetings > MAX_CROSSINGS else 0


cdef inline void* allocate_crossing_scratch(CrossingSweep* sweep, size_t count) except NULL nogil:
    cdef void* block = allocate(count + 1, sizeof(Slot) + sizeof(Vec) + 2 * sizeof(SortEntry)
                                + sizeof(CrossingEdge) + sizeof(CrossingStop) + sizeof(int))
    sweep.line.slots = <Slot*>block
    sweep.points = <Vec*>(sweep.line.slots + count + 1)
    sweep.entries = <SortEntry*>(sweep.points + count)
    sweep.spare = sweep.entries + count
    sweep.edges = <CrossingEdge*>(sweep.spare + count)
    sweep.stops = <CrossingStop*>(sweep.edges + count)
    sweep.point_of_vertex = <int*>(sweep.stops + count)
    return block


cdef inline int load_crossing_edges(CrossingSweep* sweep, Rings rings) except -1 nogil:
    """Returns the number of distinct points."""
    cdef int* point_of = sweep.point_of_vertex
    cdef int count = number_points(rings, sweep.entries, sweep.points, point_of), i, a, b
    for i in range(count):
        sweep.stops[i].starting = sweep.stops[i].due = NONE
    for i in range(rings.count):
        a, b = point_of[i], point_of[vertex_after(rings, i)]
        if a != b:
            sweep.edges[i].start = min(a, b)
            sweep.edges[i].end = max(a, b)
            sweep.edges[i].next = sweep.stops[min(a, b)].starting
            sweep.stops[min(a, b)].starting = i
    return count


cdef inline void put_edge_in_slot(CrossingSweep* sweep, int edge, int slot) noexcept nogil:
    cdef Slot* held = sweep.line.slots + slot
    held.edge = edge
    held.start = sweep.points[sweep.edges[edge].start]
    held.end_point = sweep.edges[edge].end
    held.end = sweep.points[held.end_point]
    sweep.edges[edge].slot = slot


cdef inline int pass_point(CrossingSweep* sweep) except -1 nogil:
    """Replaces the edges that reach the point with those that leave it, in their new order."""
    cdef const Vec* here = sweep.points + sweep.point
    cdef int below = slot_under(&sweep.line, here[0]), top = below, i
    cdef int count = take_leaving_edges(sweep, below)
    sort_entries(sweep.entries, sweep.spare, count, here)
    for i in range(count):
        top = insert_above(&sweep.line, top)
        put_edge_in_slot(sweep, sweep.entries[i].item, top)
    plan_swap(sweep, below)
    if top != below:
        plan_swap(sweep, top)
    return 0


cdef inline int take_leaving_edges(CrossingSweep* sweep, int below) except -1 nogil:
    """Empties the line at the point. Lists in `entries` the edges that go on or start there."""
    cdef const Slot* slots = sweep.line.slots
    cdef int count = 0, slot = slots[below].above, edge = sweep.stops[sweep.point].starting
    while reaches(slots, slot, sweep.point, sweep.points[sweep.point]):
        if slots[slot].end_point != sweep.point:
            count_meeting(sweep)
            sweep.entries[count] = entry_of(slots[slot].end, slots[slot].edge)
            count += 1
        remove_line_slot(&sweep.line, slot)
        slot = slots[below].above
    while edge != NONE:
        sweep.entries[count] = entry_of(sweep.points[sweep.edges[edge].end], edge)
        count += 1
        edge = sweep.edges[edge].next
    return count


cdef inline Crossing crossing_above(const Slot* slots, int lower) noexcept nogil:
    cdef const Slot* upper = slots + slots[lower].above
    return crossing_of(slots[lower].start, slots[lower].end, upper.start, upper.end)


cdef inline int plan_swap(CrossingSweep* sweep, int lower) except -1 nogil:
    """Plans one if this slot's edge will cross the one above it."""
    cdef const Slot* slots = sweep.line.slots
    if not will_cross(slots, lower, slots[lower].above):
        return 0
    cdef int due = first_point_past(sweep, crossing_above(slots, lower), slots[lower].end_point)
    cdef Swap* swap = <Swap*>append(&sweep.swaps, 1, sizeof(Swap))
    swap.lower = slots[lower].edge
    swap.upper = slots[slots[lower].above].edge
    swap.next = sweep.stops[due].due
    sweep.stops[due].due = <int>sweep.swaps.count - 1
    return 0


cdef inline int first_point_past(const CrossingSweep* sweep, Crossing at, int last) noexcept nogil:
    """Searches from the line's own point to `last`, which is known to be past."""
    cdef double x = guess_x(at, orient(at.c, at.d, at.a), orient(at.c, at.d, at.b))
    # `orient` has seven true digits.
    cdef double error = 1e-6 * (at.b.x - at.a.x) + 4 * EPSILON * fabs(x)
    cdef int first = sweep.point, middle
    cdef Vec p
    cdef bint past
    while first < last:
        middle = (first + last) // 2
        p = sweep.points[middle]
        past = p.x > x if fabs(p.x - x) > error else is_past(p, at)
        if past:
            last = middle
        else:
            first = middle + 1
    return first


cdef inline bint is_past(Vec p, Crossing at) noexcept nogil:
    cdef int order = compare_x(at, p.x)
    return (order if order != 0 else compare_x(transposed(at), p.y)) < 0


cdef inline int make_due_swaps(CrossingSweep* sweep) except -1 nogil:
    cdef const Slot* slots = sweep.line.slots
    cdef CrossingStop* stop = sweep.stops + sweep.point
    cdef Swap swap
    cdef int lower, upper
    while stop.due != NONE:
        swap = (<Swap*>sweep.swaps.items)[stop.due]
        stop.due = swap.next
        lower, upper = sweep.edges[swap.lower].slot, sweep.edges[swap.upper].slot
        # If they have been parted, the swap is planned again when they next become neighbours.
        if slots[lower].above == upper:
            count_meeting(sweep)
            (<Crossing*>append(sweep.crossings, 1, sizeof(Crossing)))[0] = (
                crossing_above(slots, lower))
            put_edge_in_slot(sweep, swap.upper, lower)
            put_edge_in_slot(sweep, swap.lower, upper)
            plan_swap(sweep, slots[lower].below)
            plan_swap(sweep, upper)
    return 0
