# Triangulates the even-odd fill of any rings that do not cross, in one sweep from left to right.
#
# The sweep stops at each distinct point. There it splits the edges that pass through, and fuses the
# edges that leave in one direction, so the edges on the line never overlap. A fused edge is a
# boundary if it stands for an odd number of the input's edges, and is "doubled" otherwise. The fill
# changes at each boundary, and `front.pxd` cuts it into triangles. New neighbours on the line are
# tested for a crossing, which finds one before the sweep can pass it (Shamos and Hoey, 1976).

from libc.stdlib cimport free

from collide._engine.base.constants cimport SEARCH_WORK
from collide._engine.base.memory cimport allocate
from collide._engine.base.predicates cimport orient
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.vec cimport Vec
from collide._engine.decompose.front cimport close_front, cut_downwards, cut_upwards, split_front
from collide._engine.decompose.mesh cimport (
    NONE, HalfEdge, Mesh, add_twin_halves, is_diagonal, link, origin_of,
)
from collide._engine.decompose.ordering cimport SortEntry, entry_of, number_points, sort_entries
from collide._engine.decompose.rings cimport Pieces, Rings, add_piece, vertex_after
from collide._engine.decompose.sweep_line cimport (
    Slot, SweepLine, clear_line, insert_above, reaches, remove_line_slot, side_of_slot, slot_under,
    will_cross,
)


cdef struct Edge:
    int end
    bint is_boundary
    int next  # among the edges that start at the same point


cdef struct Stop:
    int starting  # the first of a list of edges
    int ending    # the slot of any edge that ends here


cdef struct TriangulationSweep:
    Mesh* mesh
    Pieces* pieces
    SweepLine line
    Edge* edges
    Stop* stops
    SortEntry* entries
    SortEntry* spare
    int* point_of_vertex
    int point_count
    bint met_doubled  # if so, boundaries are still recorded but triangles are no longer made
    bint boundaries_only


cdef struct Junction:
    # The slots between `below` and `above` meet at `point`.
    int point
    int below
    int above
    int leaving   # the half-edge that leaves the point, in the fill below it
    int arriving  # the half-edge that arrives at it, in the fill above it


cdef inline int triangulate(Rings rings, Mesh* mesh, Pieces* pieces) except -1 nogil:
    """Fills the mesh with triangles, and adds the parts that have no area to `pieces`.

    Returns false, with both half done, if edges cross. The caller frees the mesh's two arrays.
    """
    cdef TriangulationSweep sweep
    cdef size_t count = rings.count
    mesh.points = <Vec*>allocate(count, sizeof(Vec))
    # A plane graph has under three edges a point, and under one more a point is still open.
    mesh.halves = <HalfEdge*>allocate(8 * count, sizeof(HalfEdge))
    sweep.mesh = mesh
    sweep.pieces = pieces
    cdef void* scratch = allocate_scratch(&sweep, count)
    try:
        load_rings(&sweep, rings)
        if not run_triangulation_sweep(&sweep):
            return False
        if sweep.met_doubled:
            load_boundaries(&sweep)
            run_triangulation_sweep(&sweep)
        return True
    finally:
        free(scratch)


cdef inline void* allocate_scratch(TriangulationSweep* sweep, size_t count) except NULL nogil:
    """One block for all the arrays, because `malloc` is a large share of a small polygon's time."""
    cdef void* block = allocate(count + 1, sizeof(Slot) + 2 * sizeof(SortEntry) + 3 * sizeof(Edge)
                                + sizeof(Stop) + sizeof(int))
    sweep.line.slots = <Slot*>block
    sweep.entries = <SortEntry*>(sweep.line.slots + count + 1)
    sweep.spare = sweep.entries + count
    sweep.edges = <Edge*>(sweep.spare + count)
    sweep.stops = <Stop*>(sweep.edges + 3 * count)
    sweep.point_of_vertex = <int*>(sweep.stops + count)
    return block


cdef inline int load_rings(TriangulationSweep* sweep, Rings rings) except -1 nogil:
    cdef int* point_of = sweep.point_of_vertex
    cdef int i
    sweep.point_count = number_points(rings, sweep.entries, sweep.mesh.points, point_of)
    clear_stops(sweep)
    for i in range(rings.count):
        check_interrupt(1)
        load_edge(sweep, i, point_of[i], point_of[vertex_after(rings, i)])
    sweep.boundaries_only = False
    return 0


cdef inline void load_boundaries(TriangulationSweep* sweep) noexcept nogil:
    """Prepares a second sweep without the doubled edges, which would divide the fill."""
    cdef Mesh* mesh = sweep.mesh
    cdef int half
    clear_stops(sweep)
    for half in range(0, mesh.half_count, 2):
        if not is_diagonal(mesh, half):
            load_edge(sweep, half // 2, origin_of(mesh, half), origin_of(mesh, half ^ 1))
    sweep.boundaries_only = True


cdef inline void clear_stops(TriangulationSweep* sweep) noexcept nogil:
    cdef int point
    for point in range(sweep.point_count):
        sweep.stops[point].starting = sweep.stops[point].ending = NONE


cdef inline void load_edge(TriangulationSweep* sweep, int edge, int a, int b) noexcept nogil:
    if a != b:
        sweep.edges[edge].end = max(a, b)
        sweep.edges[edge].is_boundary = True
        start_at(sweep, edge, min(a, b))


cdef inline void start_at(TriangulationSweep* sweep, int edge, int point) noexcept nogil:
    sweep.edges[edge].next = sweep.stops[point].starting
    sweep.stops[point].starting = edge


cdef inline int run_triangulation_sweep(TriangulationSweep* sweep) except -1 nogil:
    """Returns false if edges cross."""
    cdef Slot* slots = sweep.line.slots
    cdef Junction junction
    cdef int point
    clear_line(&sweep.line)
    sweep.mesh.half_count = 0
    sweep.met_doubled = False
    for point in range(sweep.point_count):
        check_interrupt(SEARCH_WORK)
        junction = junction_at(sweep, point)
        visit_junction(sweep, &junction)
        if (will_cross(slots, junction.below, slots[junction.below].above)
                or will_cross(slots, slots[junction.above].below, junction.above)):
            return False
    return True


cdef inline Junction junction_at(TriangulationSweep* sweep, int point) noexcept nogil:
    """Finds the slots that reach a point. What is left of their edges will start there anew."""
    cdef Slot* slots = sweep.line.slots
    cdef Vec p = sweep.mesh.points[point]
    cdef Junction junction
    junction.point = point
    junction.leaving = junction.arriving = NONE
    junction.below = sweep.stops[point].ending
    if junction.below == NONE:
        junction.below = slot_under(&sweep.line, p)
    else:
        while reaches(slots, junction.below, point, p):
            junction.below = slots[junction.below].below
    junction.above = slots[junction.below].above
    while reaches(slots, junction.above, point, p):
        if slots[junction.above].end_point != point:
            start_at(sweep, slots[junction.above].edge, point)
        junction.above = slots[junction.above].above
    return junction


cdef inline int visit_junction(TriangulationSweep* sweep, Junction* junction) except -1 nogil:
    cdef const Slot* below = sweep.line.slots + junction.below
    cdef const Stop* stop = sweep.stops + junction.point
    if stop.starting == NONE:
        if below.above == junction.above:
            if not below.filled_above and not sweep.boundaries_only:
                add_piece(sweep.pieces, sweep.mesh.points + junction.point, 1)
            return 0
    elif sweep.edges[stop.starting].next != NONE:
        order_and_fuse(sweep, junction.point)
    if runs_straight_on(sweep, junction):
        set_slot_edge(sweep, below.above, stop.starting)
        return 0
    end_edges(sweep, junction)
    if not sweep.met_doubled:
        close_fronts(sweep, junction)
    start_edges(sweep, junction)
    if not sweep.met_doubled:
        open_fronts(sweep, junction)
    return 0


cdef inline int order_and_fuse(TriangulationSweep* sweep, int point) except -1 nogil:
    """Lists the edges that start at a point from the bottom up, one for each direction."""
    cdef const Vec* pivot = sweep.mesh.points + point
    cdef SortEntry* entries = sweep.entries
    cdef int edge = sweep.stops[point].starting, count = 0, i
    while edge != NONE:
        entries[count] = entry_of(sweep.mesh.points[sweep.edges[edge].end], edge)
        count += 1
        edge = sweep.edges[edge].next
    sort_entries(entries, sweep.spare, count, pivot)
    sweep.stops[point].starting = NONE
    for i in range(count - 1, -1, -1):
        if i > 0 and orient(pivot[0], entries[i - 1].key, entries[i].key) == 0:
            fuse(sweep, entries[i - 1].item, entries[i].item)
        else:
            start_at(sweep, entries[i].item, point)
    return 0


cdef inline void fuse(TriangulationSweep* sweep, int shorter, int longer) noexcept nogil:
    """The shorter edge stands for both, and the longer starts again where that one ends."""
    cdef Edge* edges = sweep.edges
    edges[shorter].is_boundary ^= edges[longer].is_boundary
    if edges[shorter].end != edges[longer].end:
        start_at(sweep, longer, edges[shorter].end)


cdef inline bint runs_straight_on(const TriangulationSweep* sweep,
                                  const Junction* junction) noexcept nogil:
    """Whether one edge arrives and one leaves in line with it, so that the point is no corner."""
    cdef const Slot* slots = sweep.line.slots
    cdef int slot = slots[junction.below].above, edge = sweep.stops[junction.point].starting
    return (slot != junction.above and slots[slot].above == junction.above
            and edge != NONE and sweep.edges[edge].next == NONE
            and side_of_slot(slots + slot, sweep.mesh.points[sweep.edges[edge].end]) == 0)


cdef inline void set_slot_edge(TriangulationSweep* sweep, int slot, int edge) noexcept nogil:
    cdef Slot* held = sweep.line.slots + slot
    held.edge = edge
    held.end_point = sweep.edges[edge].end
    held.end = sweep.mesh.points[held.end_point]
    sweep.stops[held.end_point].ending = slot


cdef inline int end_edges(TriangulationSweep* sweep, const Junction* junction) except -1 nogil:
    cdef const Slot* slots = sweep.line.slots
    cdef int slot = slots[junction.below].above
    cdef Vec ends[2]
    while slot != junction.above:
        if slots[slot].boundary != NONE:
            sweep.mesh.halves[slots[slot].boundary | 1].origin = junction.point
        elif not slots[slot].filled_above:
            ends[0] = slots[slot].start
            ends[1] = sweep.mesh.points[junction.point]
            add_piece(sweep.pieces, ends, 2)
        slot = slots[slot].above
    return 0


cdef inline void start_edges(TriangulationSweep* sweep, const Junction* junction) noexcept nogil:
    """Reuses the slots of the edges that ended, so most points leave the treap as it is."""
    cdef Slot* slots = sweep.line.slots
    cdef int slot = junction.below, edge = sweep.stops[junction.point].starting
    while edge != NONE:
        if slots[slot].above == junction.above:
            insert_above(&sweep.line, slot)
        slot = slots[slot].above
        fill_slot(sweep, slot, edge, junction.point)
        edge = sweep.edges[edge].next
    while slots[slot].above != junction.above:
        remove_line_slot(&sweep.line, slots[slot].above)


cdef inline void fill_slot(TriangulationSweep* sweep, int slot, int edge, int point) noexcept nogil:
    cdef Slot* held = sweep.line.slots + slot
    cdef bint filled_below = sweep.line.slots[held.below].filled_above
    cdef int half
    set_slot_edge(sweep, slot, edge)
    held.start = sweep.mesh.points[point]
    held.filled_above = filled_below != sweep.edges[edge].is_boundary
    if sweep.edges[edge].is_boundary:
        # The fill is on a half-edge's left, so fill below goes with the twin, which runs back.
        half = add_twin_halves(sweep.mesh, point, NONE)
        held.boundary = half ^ 1 if filled_below else half
    else:
        held.boundary = NONE
        sweep.met_doubled = True


cdef inline void close_fronts(TriangulationSweep* sweep, Junction* junction) noexcept nogil:
    """Finishes the fill between the boundary edges that end, and finds `leaving` and `arriving`."""
    cdef const Slot* slots = sweep.line.slots
    cdef int slot = slots[junction.below].above, last = slots[junction.above].below
    if slot == junction.above:
        if slots[junction.below].filled_above:
            junction.arriving = split_front(sweep.mesh, slots[junction.below].newest,
                                            junction.point)
            junction.leaving = junction.arriving ^ 1
        return
    if slots[junction.below].filled_above:
        junction.leaving = slots[slot].boundary
    if slots[last].filled_above:
        junction.arriving = slots[last].boundary
    while slot != last:
        if slots[slot].filled_above:
            close_front(sweep.mesh, slots[slot].boundary, slots[slots[slot].above].boundary)
        slot = slots[slot].above


cdef inline void open_fronts(TriangulationSweep* sweep, const Junction* junction) noexcept nogil:
    """Joins the boundary edges that start to the fronts around them, and cuts off the new
    triangles.
    """
    cdef Slot* slots = sweep.line.slots
    cdef int slot = slots[junction.below].above
    # From the bottom up, the half-edges alternate between arriving at the point and leaving it.
    cdef int leaving = junction.leaving
    while slot != junction.above:
        if slots[slot].filled_above:
            leaving = slots[slot].newest = slots[slot].boundary
        else:
            link(sweep.mesh, slots[slot].boundary, leaving)
        slot = slots[slot].above
    if junction.arriving != NONE:
        link(sweep.mesh, junction.arriving, leaving)
        cut_upwards(sweep.mesh, junction.arriving)
    if junction.leaving != NONE:
        slots[junction.below].newest = cut_downwards(sweep.mesh, junction.leaving)
