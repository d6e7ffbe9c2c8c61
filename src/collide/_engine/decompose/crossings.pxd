# Finds where edges cross, by Bentley and Ottmann's sweep. A box tree is quadratic on a star.
#
# The line stops only at vertices. Two neighbours that cross are swapped just before the first stop
# past their crossing. The swaps due at one stop may come in any order, as in a bubble sort, so
# crossings are never compared with each other.

from libc.math cimport fabs
from libc.stdlib cimport free

from collide._engine.base.constants cimport EPSILON
from collide._engine.base.expansion cimport compare_crossings
from collide._engine.base.memory cimport Buffer, allocate, append, new_buffer
from collide._engine.base.predicates cimport orient
from collide._engine.base.vec cimport Vec, sign, vec
from collide._engine.decompose.mesh cimport NONE
from collide._engine.decompose.ordering cimport SortEntry, entry_of, number_points, sort_entries
from collide._engine.decompose.rings cimport Rings, vertex_after
from collide._engine.decompose.sweep_line cimport (
    Line, Slot, clear_line, insert_above, reaches, remove_line_slot, slot_under, will_cross,
)


cdef enum:
    MAX_CROSSINGS = 1_000_000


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


cdef struct Finder:
    Line line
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
    cdef Finder finder
    cdef void* scratch = allocate_crossing_scratch(&finder, rings.count)
    cdef int point
    finder.swaps = new_buffer()
    finder.crossings = crossings
    finder.meetings = 0
    clear_line(&finder.line)
    try:
        for point in range(load_crossing_edges(&finder, rings)):
            finder.point = point
            make_due_swaps(&finder)
            pass_point(&finder)
    finally:
        free(scratch)
        free(finder.swaps.items)
    return 0


cdef inline int refuse_tangle() except -1 nogil:
    with gil:
        raise ValueError(f"vertices: the polygon crosses or touches itself more than "
                         f"{MAX_CROSSINGS:,} times, too often to split into convex parts")


cdef inline int count_meeting(Finder* finder) except -1 nogil:
    finder.meetings += 1
    return refuse_tangle() if finder.meetings > MAX_CROSSINGS else 0


cdef inline void* allocate_crossing_scratch(Finder* finder, size_t count) except NULL nogil:
    cdef void* block = allocate(count + 1, sizeof(Slot) + sizeof(Vec) + 2 * sizeof(SortEntry)
                                + sizeof(CrossingEdge) + sizeof(CrossingStop) + sizeof(int))
    finder.line.slots = <Slot*>block
    finder.points = <Vec*>(finder.line.slots + count + 1)
    finder.entries = <SortEntry*>(finder.points + count)
    finder.spare = finder.entries + count
    finder.edges = <CrossingEdge*>(finder.spare + count)
    finder.stops = <CrossingStop*>(finder.edges + count)
    finder.point_of_vertex = <int*>(finder.stops + count)
    return block


cdef inline int load_crossing_edges(Finder* finder, Rings rings) noexcept nogil:
    """Returns the number of distinct points."""
    cdef int* point_of = finder.point_of_vertex
    cdef int count = number_points(rings, finder.entries, finder.points, point_of), i, a, b
    for i in range(count):
        finder.stops[i].starting = finder.stops[i].due = NONE
    for i in range(rings.count):
        a, b = point_of[i], point_of[vertex_after(rings, i)]
        if a != b:
            finder.edges[i].start = min(a, b)
            finder.edges[i].end = max(a, b)
            finder.edges[i].next = finder.stops[min(a, b)].starting
            finder.stops[min(a, b)].starting = i
    return count


cdef inline void place(Finder* finder, int edge, int slot) noexcept nogil:
    cdef Slot* held = finder.line.slots + slot
    held.edge = edge
    held.start = finder.points[finder.edges[edge].start]
    held.end_point = finder.edges[edge].end
    held.end = finder.points[held.end_point]
    finder.edges[edge].slot = slot


cdef inline int pass_point(Finder* finder) except -1 nogil:
    """Replaces the edges that reach the point with those that leave it, in their new order."""
    cdef const Vec* here = finder.points + finder.point
    cdef int below = slot_under(&finder.line, here[0]), top = below, i
    cdef int count = take_leaving_edges(finder, below)
    sort_entries(finder.entries, finder.spare, count, here)
    for i in range(count):
        top = insert_above(&finder.line, top)
        place(finder, finder.entries[i].item, top)
    plan_swap(finder, below)
    if top != below:
        plan_swap(finder, top)
    return 0


cdef inline int take_leaving_edges(Finder* finder, int below) except -1 nogil:
    """Empties the line at the point. Lists in `entries` the edges that go on or start there."""
    cdef const Slot* slots = finder.line.slots
    cdef int count = 0, slot = slots[below].above, edge = finder.stops[finder.point].starting
    while reaches(slots, slot, finder.point, finder.points[finder.point]):
        if slots[slot].end_point != finder.point:
            count_meeting(finder)
            finder.entries[count] = entry_of(slots[slot].end, slots[slot].edge)
            count += 1
        remove_line_slot(&finder.line, slot)
        slot = slots[below].above
    while edge != NONE:
        finder.entries[count] = entry_of(finder.points[finder.edges[edge].end], edge)
        count += 1
        edge = finder.edges[edge].next
    return count


cdef inline Crossing crossing_above(const Slot* slots, int lower) noexcept nogil:
    cdef const Slot* upper = slots + slots[lower].above
    return crossing_of(slots[lower].start, slots[lower].end, upper.start, upper.end)


cdef inline int plan_swap(Finder* finder, int lower) except -1 nogil:
    """Plans one if this slot's edge will cross the one above it."""
    cdef const Slot* slots = finder.line.slots
    if not will_cross(slots, lower, slots[lower].above):
        return 0
    cdef int due = first_point_past(finder, crossing_above(slots, lower), slots[lower].end_point)
    cdef Swap* swap = <Swap*>append(&finder.swaps, 1, sizeof(Swap))
    swap.lower = slots[lower].edge
    swap.upper = slots[slots[lower].above].edge
    swap.next = finder.stops[due].due
    finder.stops[due].due = <int>finder.swaps.count - 1
    return 0


cdef inline int first_point_past(const Finder* finder, Crossing at, int last) noexcept nogil:
    """Searches from the line's own point to `last`, which is known to be past."""
    cdef double x = guess_x(at, orient(at.c, at.d, at.a), orient(at.c, at.d, at.b))
    # `orient` has seven true digits.
    cdef double doubt = 1e-6 * (at.b.x - at.a.x) + 4 * EPSILON * fabs(x)
    cdef int first = finder.point, middle
    cdef Vec p
    while first < last:
        middle = (first + last) // 2
        p = finder.points[middle]
        if p.x > x if fabs(p.x - x) > doubt else is_past(p, at):
            last = middle
        else:
            first = middle + 1
    return first


cdef inline bint is_past(Vec p, Crossing at) noexcept nogil:
    cdef int order = compare_x(at, p.x)
    return (order if order != 0 else compare_x(transposed(at), p.y)) < 0


cdef inline int make_due_swaps(Finder* finder) except -1 nogil:
    cdef const Slot* slots = finder.line.slots
    cdef CrossingStop* stop = finder.stops + finder.point
    cdef Swap swap
    cdef int lower, upper
    while stop.due != NONE:
        swap = (<Swap*>finder.swaps.items)[stop.due]
        stop.due = swap.next
        lower, upper = finder.edges[swap.lower].slot, finder.edges[swap.upper].slot
        # If they have been parted, the swap is planned again when they next become neighbours.
        if slots[lower].above == upper:
            count_meeting(finder)
            (<Crossing*>append(finder.crossings, 1, sizeof(Crossing)))[0] = (
                crossing_above(slots, lower))
            place(finder, swap.upper, lower)
            place(finder, swap.lower, upper)
            plan_swap(finder, slots[lower].below)
            plan_swap(finder, upper)
    return 0
