# Removes crossings by snap rounding (Hobby, 1999; Guibas and Marimont, 1998).
#
# Splitting edges at rounded crossings bends them, which can make new crossings without end. So the
# plane is cut into cells, two ulps of the largest coordinate wide. A cell is hot if it holds a
# vertex or a crossing, and each edge is led through the centre of every hot cell that it meets.
# The new edges cannot cross, provided that every test here is exact.

from libc.math cimport fabs, floor, frexp, ldexp
from libc.stdlib cimport free

from collide._engine.base.aabb cimport AABB, box, box_around, edge_box
from collide._engine.base.constants cimport MAX_BENDS, PAIR_WORK, SEARCH_WORK
from collide._engine.base.expansion cimport exact_cross
from collide._engine.base.memory cimport Buffer, allocate, append, new_buffer
from collide._engine.base.predicates cimport orient
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.vec cimport Vec, greater, minus, same, sign, vec
from collide._engine.decompose.crossings cimport (
    Crossing, compare_x, find_crossings, guess_x, refuse_crossings, transposed,
)
from collide._engine.decompose.ordering cimport SortEntry, comes_first, entry_of, sort_entries
from collide._engine.decompose.rings cimport Rings, vertex_after
from collide._engine.index.bvh cimport (
    BVH, NO_ITEM, OverlapCursor, build_bvh, next_overlap, slab_along, start_overlaps,
)


cdef enum:
    NO_VERTEX = -1


cdef struct Snapper:
    Rings rings
    Vec cell_size
    Buffer crossings
    Buffer cells  # entries: a hot cell's centre, and a vertex in it or NO_VERTEX
    Buffer route  # entries: the hot cells along one edge
    Buffer spare  # entries, for sorting
    Buffer boxes  # of the hot cells
    BVH* tree    # over `boxes`


cdef inline int snap_round(Rings rings, bint keep_vertices, Buffer* vertices,
                           Buffer* following) except -1 nogil:
    """Writes the new rings into two empty buffers.

    With `keep_vertices`, a vertex serves as the centre of its cell. Crossings may then remain.
    """
    cdef Snapper snapper
    cdef AABB around = box_around(rings.vertices, rings.count)
    snapper.rings = rings
    snapper.cell_size = vec(cell_size_for(around.min_x, around.max_x),
                            cell_size_for(around.min_y, around.max_y))
    snapper.crossings = snapper.cells = snapper.route = snapper.spare = snapper.boxes = new_buffer()
    snapper.tree = NULL
    try:
        find_crossings(rings, &snapper.crossings)
        find_hot_cells(&snapper)
        index_cells(&snapper)
        reroute_edges(&snapper, keep_vertices, vertices, following)
    finally:
        free(snapper.crossings.items)
        free(snapper.cells.items)
        free(snapper.route.items)
        free(snapper.spare.items)
        free(snapper.boxes.items)
        free(snapper.tree)
    return 0


cdef inline double cell_size_for(double low, double high) noexcept nogil:
    """The smallest power of two at which the cells' centres and sides are all doubles."""
    cdef int exponent = 0
    frexp(greater(fabs(low), fabs(high)), &exponent)
    return ldexp(1, exponent - 52)


cdef inline int add_entry(Buffer* entries, Vec key, int item) except -1 nogil:
    (<SortEntry*>append(entries, 1, sizeof(SortEntry)))[0] = entry_of(key, item)
    return 0


cdef inline int sort_buffer(Snapper* snapper, Buffer* entries) except -1 nogil:
    snapper.spare.count = 0
    cdef SortEntry* spare = <SortEntry*>append(&snapper.spare, entries.count // 2,
                                               sizeof(SortEntry))
    sort_entries(<SortEntry*>entries.items, spare, <int>entries.count, NULL)
    return 0


cdef inline int index_cells(Snapper* snapper) except -1 nogil:
    cdef const SortEntry* cells = <SortEntry*>snapper.cells.items
    cdef double x = snapper.cell_size.x / 2, y = snapper.cell_size.y / 2
    cdef int count = <int>snapper.cells.count, i
    cdef AABB* boxes = <AABB*>append(&snapper.boxes, count, sizeof(AABB))
    for i in range(count):
        boxes[i] = box(cells[i].key.x - x, cells[i].key.y - y,
                       cells[i].key.x + x, cells[i].key.y + y)
    snapper.tree = build_bvh(boxes, count)
    return 0


cdef inline double cell_centre(double x, double size) noexcept nogil:
    """A cell owns its low side and not its high one."""
    cdef double whole = floor(x / size)
    return (whole + (x >= (whole + 0.5) * size)) * size


cdef inline double crossing_column(Crossing at, double size) noexcept nogil:
    """The x of the centre of the crossing's cell. The guess is within a few cells of it."""
    cdef double x = cell_centre(guess_x(at, exact_cross(at.c, at.d, at.c, at.a),
                                        exact_cross(at.c, at.d, at.c, at.b)), size)
    while compare_x(at, x - size / 2) < 0:
        x -= size
    while compare_x(at, x + size / 2) >= 0:
        x += size
    return x


cdef inline int find_hot_cells(Snapper* snapper) except -1 nogil:
    cdef const Crossing* crossings = <Crossing*>snapper.crossings.items
    cdef const Vec* vertices = snapper.rings.vertices
    cdef Vec size = snapper.cell_size
    cdef int i
    # The vertices go in first, so that theirs are the entries that are kept.
    for i in range(snapper.rings.count):
        add_entry(&snapper.cells,
                  vec(cell_centre(vertices[i].x, size.x), cell_centre(vertices[i].y, size.y)), i)
    for i in range(snapper.crossings.count):
        check_interrupt(PAIR_WORK)
        add_entry(&snapper.cells, vec(crossing_column(crossings[i], size.x),
                                      crossing_column(transposed(crossings[i]), size.y)), NO_VERTEX)
    sort_buffer(snapper, &snapper.cells)
    drop_repeats(&snapper.cells)
    return 0


cdef inline void drop_repeats(Buffer* sorted_entries) noexcept nogil:
    cdef SortEntry* entries = <SortEntry*>sorted_entries.items
    cdef Py_ssize_t kept = 1, i
    for i in range(1, sorted_entries.count):
        if not same(entries[i].key, entries[kept - 1].key):
            entries[kept] = entries[i]
            kept += 1
    sorted_entries.count = kept


cdef inline bint meets_cell(Vec a, Vec b, AABB cell) noexcept nogil:
    """Of its corners, a cell owns only the one that is low in both x and y."""
    cdef AABB span = edge_box(a, b)
    if not (cell.min_x <= span.max_x and span.min_x < cell.max_x
            and cell.min_y <= span.max_y and span.min_y < cell.max_y):
        return False
    if a.x == b.x or a.y == b.y:
        return True
    if comes_first(b, a):
        a, b = b, a
    if a.y < b.y:
        return (orient(a, b, vec(cell.min_x, cell.max_y)) > 0
                and orient(a, b, vec(cell.max_x, cell.min_y)) < 0)
    return (orient(a, b, vec(cell.max_x, cell.max_y)) > 0
            and orient(a, b, vec(cell.min_x, cell.min_y)) <= 0)


cdef inline int find_route(Snapper* snapper, Vec a, Vec b) except -1 nogil:
    """Lists the hot cells that an edge meets, from a to b."""
    cdef const SortEntry* cells = <SortEntry*>snapper.cells.items
    cdef const AABB* boxes = <AABB*>snapper.boxes.items
    cdef Vec heading = vec(sign(b.x - a.x), sign(b.y - a.y))
    cdef Vec ends[2]
    cdef OverlapCursor walk
    ends[0], ends[1] = a, b
    snapper.route.count = 0
    start_overlaps(&walk, snapper.tree, edge_box(a, b), slab_along(minus(b, a), ends, 2, 0))
    cdef int cell = next_overlap(&walk)
    while cell != NO_ITEM:
        check_interrupt(SEARCH_WORK)
        if meets_cell(a, b, boxes[cell]):
            add_entry(&snapper.route,
                      vec(cells[cell].key.x * heading.x, cells[cell].key.y * heading.y), cell)
        cell = next_overlap(&walk)
    return sort_buffer(snapper, &snapper.route)


cdef inline int add_route(const Snapper* snapper, bint keep_vertices, Buffer* vertices,
                          Buffer* following) except -1 nogil:
    """Adds a vertex for each cell on the route. The last one is left for the caller to link."""
    cdef const SortEntry* route = <SortEntry*>snapper.route.items
    cdef SortEntry cell
    cdef Py_ssize_t i
    for i in range(snapper.route.count):
        cell = (<SortEntry*>snapper.cells.items)[route[i].item]
        if keep_vertices and cell.item != NO_VERTEX:
            cell.key = snapper.rings.vertices[cell.item]
        (<Vec*>append(vertices, 1, sizeof(Vec)))[0] = cell.key
        (<int*>append(following, 1, sizeof(int)))[0] = <int>vertices.count
    return 0


cdef inline int reroute_edges(Snapper* snapper, bint keep_vertices, Buffer* vertices,
                              Buffer* following) except -1 nogil:
    cdef Rings rings = snapper.rings
    cdef int* starts = <int*>allocate(rings.count + 1, sizeof(int))
    cdef int edge
    try:
        starts[0] = 0
        for edge in range(rings.count):
            find_route(snapper, rings.vertices[edge], rings.vertices[vertex_after(rings, edge)])
            add_route(snapper, keep_vertices, vertices, following)
            starts[edge + 1] = <int>vertices.count
            if vertices.count > 2 * rings.count + MAX_BENDS:
                refuse_crossings()
        for edge in range(rings.count):
            (<int*>following.items)[starts[edge + 1] - 1] = starts[vertex_after(rings, edge)]
    finally:
        free(starts)
    return 0
