# Finds the boundary of what some rings fill, in one exact sweep from left to right.
#
# Each edge on the sweep line knows the winding number just above it, which is that of the edge
# below plus its own weight: 1 if it runs to the right, and -1 if it runs back. An edge is on the
# boundary if the fill rule differs on its two sides (Vatti, "A generic solution to polygon
# clipping", 1992). Edges that leave a point in one direction are fused and their weights added, so
# the seam between two tiles cancels before it enters the line. The rings must not cross. New
# neighbours on the line are tested, which finds a crossing before the sweep can pass it (Shamos and
# Hoey, 1976).

from libc.stdlib cimport free

from collide._engine.area.ring_buffers cimport RingBuffers, add_ring_vertex, close_ring
from collide._engine.base.memory cimport Buffer, allocate, append, new_buffer
from collide._engine.base.platform cimport require
from collide._engine.base.predicates cimport orient
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.vec cimport Vec
from collide._engine.decompose.mesh cimport NONE
from collide._engine.decompose.ordering cimport SortEntry, entry_of, number_points, sort_entries
from collide._engine.decompose.rings cimport Rings, vertex_after
from collide._engine.decompose.sweep_line cimport (
    SENTINEL, Slot, SweepLine, clear_line, insert_above, reaches, remove_line_slot, slot_under,
    will_cross,
)


cdef enum FillRule:
    EVEN_ODD
    POSITIVE  # the union of counter-clockwise rings


cdef struct WeightedEdge:
    int end  # a point's number
    int weight
    int next  # among the edges that start at the same point
    int winding_above
    int boundary  # the BoundaryEdge that it is while on the line, or NONE


cdef struct BoundaryEdge:
    # Directed, with the fill on its left.
    int start  # a point's number
    int next


cdef struct BoundarySpoke:
    int boundary
    bint arrives


cdef struct WindingSweep:
    FillRule rule
    SweepLine line
    Vec* points
    SortEntry* entries
    SortEntry* spare
    WeightedEdge* edges
    BoundarySpoke* spokes  # the boundary edges at the current point, clockwise
    int spoke_count
    int* starting  # for each point, the first of a list of edges
    Buffer boundaries


cdef inline bint is_filled_at(const WindingSweep* sweep, int winding) noexcept nogil:
    return winding & 1 if sweep.rule == EVEN_ODD else winding > 0


cdef inline void list_edge_at(WindingSweep* sweep, int edge, int point) noexcept nogil:
    sweep.edges[edge].next = sweep.starting[point]
    sweep.starting[point] = edge


cdef inline void add_spoke(WindingSweep* sweep, int boundary, int point,
                           bint arrives) noexcept nogil:
    sweep.spokes[sweep.spoke_count] = BoundarySpoke(boundary, arrives)
    sweep.spoke_count += 1
    if not arrives:
        (<BoundaryEdge*>sweep.boundaries.items)[boundary].start = point


cdef inline void remove_edges_reaching(WindingSweep* sweep, int below, int point) noexcept nogil:
    """What is left of an edge that runs through the point starts there anew."""
    cdef const Slot* slots = sweep.line.slots
    cdef const WeightedEdge* edge
    cdef int slot = slots[below].above
    while reaches(slots, slot, point, sweep.points[point]):
        edge = sweep.edges + slots[slot].edge
        if edge.boundary != NONE:
            add_spoke(sweep, edge.boundary, point, is_filled_at(sweep, edge.winding_above))
        if edge.end != point:
            list_edge_at(sweep, slots[slot].edge, point)
        remove_line_slot(&sweep.line, slot)
        slot = slots[below].above


cdef inline int fuse_starting_edges(WindingSweep* sweep, int point) except -1 nogil:
    """Lists one edge for each direction in `entries`, from the bottom up, and returns how many.

    The shortest stands for all in its direction, and the others start again where it ends.
    """
    cdef SortEntry* entries = sweep.entries
    cdef WeightedEdge* shortest
    cdef int edge = sweep.starting[point], count = 0, kept = 0, i
    while edge != NONE:
        entries[count] = entry_of(sweep.points[sweep.edges[edge].end], edge)
        count += 1
        edge = sweep.edges[edge].next
    check_interrupt(4 + count)
    sort_entries(entries, sweep.spare, count, sweep.points + point)
    for i in range(count):
        if kept == 0 or orient(sweep.points[point], entries[kept - 1].key, entries[i].key) != 0:
            entries[kept] = entries[i]
            kept += 1
            continue
        shortest, edge = sweep.edges + entries[kept - 1].item, entries[i].item
        shortest.weight += sweep.edges[edge].weight
        if sweep.edges[edge].end != shortest.end:
            list_edge_at(sweep, edge, shortest.end)
    return kept


cdef inline int insert_starting_edges(WindingSweep* sweep, int below, int point) except -1 nogil:
    """Returns the highest new slot, or `below` if there is none."""
    cdef Slot* slots = sweep.line.slots
    cdef WeightedEdge* edge
    cdef int count = fuse_starting_edges(sweep, point), top = below, i
    cdef int winding = 0 if below == SENTINEL else sweep.edges[slots[below].edge].winding_above
    for i in range(count):
        edge = sweep.edges + sweep.entries[i].item
        if edge.weight == 0 or (sweep.rule == EVEN_ODD and edge.weight % 2 == 0):
            continue
        top = insert_above(&sweep.line, top)
        slots[top].edge, slots[top].end_point = sweep.entries[i].item, edge.end
        slots[top].start, slots[top].end = sweep.points[point], sweep.points[edge.end]
        edge.winding_above, edge.boundary = winding + edge.weight, NONE
        if is_filled_at(sweep, winding) != is_filled_at(sweep, edge.winding_above):
            edge.boundary = <int>sweep.boundaries.count
            append(&sweep.boundaries, 1, sizeof(BoundaryEdge))
        winding = edge.winding_above
    return top


cdef inline void link_spokes(WindingSweep* sweep, int below, int top, int point) noexcept nogil:
    """An edge that arrives has its fill clockwise of it, so the next spoke that way follows it."""
    cdef BoundaryEdge* boundaries = <BoundaryEdge*>sweep.boundaries.items
    cdef const WeightedEdge* edge
    cdef BoundarySpoke following
    cdef int slot = top, i
    while slot != below:
        edge = sweep.edges + sweep.line.slots[slot].edge
        if edge.boundary != NONE:
            add_spoke(sweep, edge.boundary, point, not is_filled_at(sweep, edge.winding_above))
        slot = sweep.line.slots[slot].below
    for i in range(sweep.spoke_count):
        following = sweep.spokes[i + 1 if i + 1 < sweep.spoke_count else 0]
        require(following.arrives != sweep.spokes[i].arrives,
                "boundaries arrive and leave by turns")
        if sweep.spokes[i].arrives:
            boundaries[sweep.spokes[i].boundary].next = following.boundary


cdef inline int run_winding_sweep(WindingSweep* sweep, int point_count) except -1 nogil:
    """Returns False if edges cross."""
    cdef const Slot* slots = sweep.line.slots
    cdef int point, below, top
    clear_line(&sweep.line)
    for point in range(point_count):
        sweep.spoke_count = 0
        below = slot_under(&sweep.line, sweep.points[point])
        remove_edges_reaching(sweep, below, point)
        top = insert_starting_edges(sweep, below, point)
        link_spokes(sweep, below, top, point)
        if will_cross(slots, below, slots[below].above) or will_cross(slots, top, slots[top].above):
            return False
    return True


cdef inline int write_boundary_rings(WindingSweep* sweep, RingBuffers* out) except -1 nogil:
    """Each ring starts at its leftmost point and has no straight vertex, so that the result does
    not show how the fill was divided.
    """
    cdef BoundaryEdge* boundaries = <BoundaryEdge*>sweep.boundaries.items
    cdef Py_ssize_t first_vertex
    cdef int first, edge, following
    cdef Vec corner
    for first in range(sweep.boundaries.count):
        following = boundaries[first].next
        if following == NONE or boundaries[following].start < boundaries[first].start:
            continue
        first_vertex, edge = out.vertices.count, first
        add_ring_vertex(out, sweep.points[boundaries[first].start])
        while following != first:
            corner = sweep.points[boundaries[following].start]
            if orient(sweep.points[boundaries[edge].start], corner,
                      sweep.points[boundaries[boundaries[following].next].start]) != 0:
                add_ring_vertex(out, corner)
            boundaries[edge].next = NONE
            edge, following = following, boundaries[following].next
        boundaries[edge].next = NONE
        close_ring(out, first_vertex)
    return 0


cdef inline int load_weighted_edges(WindingSweep* sweep, Rings rings, int* point_of) noexcept nogil:
    """Returns the number of distinct points."""
    cdef int point_count = number_points(rings, sweep.entries, sweep.points, point_of), a, b, i
    for i in range(point_count):
        sweep.starting[i] = NONE
    for i in range(rings.count):
        a, b = point_of[i], point_of[vertex_after(rings, i)]
        if a != b:
            sweep.edges[i].end, sweep.edges[i].weight = max(a, b), 1 if a < b else -1
            list_edge_at(sweep, i, min(a, b))
    return point_count


cdef inline int trace_boundary(Rings rings, FillRule rule, RingBuffers* out) except -1 nogil:
    """Appends rings that have the fill on their left. If edges cross, it only returns False."""
    cdef size_t count = rings.count
    cdef WindingSweep sweep
    cdef void* scratch = allocate(
        count + 1, sizeof(Slot) + sizeof(Vec) + 2 * sizeof(SortEntry) + sizeof(WeightedEdge)
        + 2 * sizeof(BoundarySpoke) + 2 * sizeof(int))
    sweep.line.slots = <Slot*>scratch
    sweep.points = <Vec*>(sweep.line.slots + count + 1)
    sweep.entries = <SortEntry*>(sweep.points + count)
    sweep.spare = sweep.entries + count
    sweep.edges = <WeightedEdge*>(sweep.spare + count)
    sweep.spokes = <BoundarySpoke*>(sweep.edges + count)
    sweep.starting = <int*>(sweep.spokes + 2 * count)
    sweep.rule, sweep.boundaries = rule, new_buffer()
    try:
        if not run_winding_sweep(&sweep,
                                 load_weighted_edges(&sweep, rings, sweep.starting + count)):
            return False
        write_boundary_rings(&sweep, out)
        return True
    finally:
        free(scratch)
        free(sweep.boundaries.items)
