# Noding: puts a vertex wherever edges cross or one ends on another, as GEOS does before an overlay.
#
# A crossing is seldom a pair of doubles, so it is rounded, and both edges bend slightly to pass
# through it. Two rules keep the bends from opening a crack between parts that share an edge. Edges
# are also cut at every vertex that lies on them, so that edges which overlap are cut alike. And the
# rounding depends on the exact crossing alone, not on the ends of the edges that make it.
#
# The bends can make new crossings, so the caller has to check the result. Unlike snap rounding,
# this leaves every edge alone that crosses nothing, and never bends one that is parallel to an
# axis.

from libc.stdlib cimport free

from collide._engine.area.ring_buffers cimport RingBuffers, add_ring_vertex
from collide._engine.base.aabb cimport AABB, box_around, edge_box
from collide._engine.base.memory cimport Buffer, allocate, append, new_buffer
from collide._engine.base.predicates cimport CROSSING, edges_meeting, on_edge, orient
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.vec cimport Vec, minus, same, vec
from collide._engine.decompose.crossings cimport Crossing, crossing_of, transposed
from collide._engine.decompose.ordering cimport SortEntry, sort_entries
from collide._engine.decompose.rings cimport Rings, vertex_after
from collide._engine.decompose.snap cimport add_entry, cell_size_for, crossing_column, drop_repeats
from collide._engine.index.bvh cimport (
    BVH, NO_ITEM, OverlapCursor, build_bvh, next_overlap, slab_along, start_overlaps,
)


cdef enum Noding:
    NODED_EXACTLY
    NODED_BY_ROUNDING  # an edge was bent
    TOO_MANY_CROSSINGS


cdef struct Noder:
    Rings rings
    Vec spacing  # of the grid that crossings are rounded to
    BVH* bvh  # over the edges
    Buffer cuts  # SortEntry: the new vertices of one edge
    Buffer spare  # SortEntry, for sorting
    bint has_rounded


cdef inline double rounded_crossing_x(Crossing at, double spacing) noexcept nogil:
    if at.a.x == at.b.x:
        return at.a.x
    return at.c.x if at.c.x == at.d.x else crossing_column(at, spacing)


cdef inline int add_cut(Noder* noder, Vec a, Vec b, Vec cut) except -1 nogil:
    """The key is mirrored so that it rises from a to b."""
    if same(cut, a) or same(cut, b):
        return 0
    return add_entry(&noder.cuts, mirrored_along(cut, a, b), 0)


cdef inline Vec mirrored_along(Vec v, Vec a, Vec b) noexcept nogil:
    return vec(v.x if a.x <= b.x else 0.0 - v.x, v.y if a.y <= b.y else 0.0 - v.y)


cdef inline int find_cuts(Noder* noder, Vec a, Vec b) except -1 nogil:
    """Lists the new vertices of the edge ab, in order."""
    cdef OverlapCursor others
    cdef Crossing at
    cdef Vec ends[2]
    cdef Vec c, d, cut
    cdef int other
    ends[0], ends[1] = a, b
    noder.cuts.count = 0
    start_overlaps(&others, noder.bvh, edge_box(a, b), slab_along(minus(b, a), ends, 2, 0))
    while (other := next_overlap(&others)) != NO_ITEM:
        check_interrupt(8)
        c, d = noder.rings.vertices[other], noder.rings.vertices[vertex_after(noder.rings, other)]
        if same(c, a) or same(c, b):
            continue
        if on_edge(c, a, b):  # d starts another edge, which has its own turn
            add_cut(noder, a, b, c)
        elif not (same(d, a) or same(d, b)) and edges_meeting(a, b, c, d) == CROSSING:
            at = crossing_of(a, b, c, d)
            cut = vec(rounded_crossing_x(at, noder.spacing.x),
                      rounded_crossing_x(transposed(at), noder.spacing.y))
            noder.has_rounded = noder.has_rounded or orient(a, b, cut) != 0
            add_cut(noder, a, b, cut)
    noder.spare.count = 0
    append(&noder.spare, noder.cuts.count // 2, sizeof(SortEntry))
    sort_entries(<SortEntry*>noder.cuts.items, <SortEntry*>noder.spare.items,
                 <int>noder.cuts.count, NULL)
    if noder.cuts.count:
        drop_repeats(&noder.cuts)
    return 0


cdef inline int cut_edges(Noder* noder, Py_ssize_t most_cuts, RingBuffers* out) except -1 nogil:
    """Returns False if it would take more cuts than that."""
    cdef Rings rings = noder.rings
    cdef int* starts = <int*>allocate(rings.count + 1, sizeof(int))
    cdef Py_ssize_t i
    cdef int edge
    cdef Vec a, b
    try:
        starts[0] = 0
        for edge in range(rings.count):
            a, b = rings.vertices[edge], rings.vertices[vertex_after(rings, edge)]
            find_cuts(noder, a, b)
            add_ring_vertex(out, a)
            for i in range(noder.cuts.count):
                add_ring_vertex(out, mirrored_along((<SortEntry*>noder.cuts.items)[i].key, a, b))
            starts[edge + 1] = <int>out.vertices.count
            if out.vertices.count > rings.count + most_cuts:
                return False
        for edge in range(rings.count):
            (<int*>out.following.items)[starts[edge + 1] - 1] = starts[vertex_after(rings, edge)]
    finally:
        free(starts)
    return True


cdef inline int node_rings(Rings rings, Py_ssize_t most_cuts, RingBuffers* out) except -1 nogil:
    """Writes the noded rings into empty buffers. Returns a Noding."""
    cdef AABB around = box_around(rings.vertices, rings.count)
    cdef AABB* boxes = <AABB*>allocate(rings.count, sizeof(AABB))
    cdef Noder noder
    cdef int edge
    noder.rings, noder.bvh, noder.has_rounded = rings, NULL, False
    noder.spacing = vec(cell_size_for(around.min_x, around.max_x),
                        cell_size_for(around.min_y, around.max_y))
    noder.cuts = noder.spare = new_buffer()
    try:
        for edge in range(rings.count):
            boxes[edge] = edge_box(rings.vertices[edge], rings.vertices[vertex_after(rings, edge)])
        noder.bvh = build_bvh(boxes, rings.count)
        if not cut_edges(&noder, most_cuts, out):
            return TOO_MANY_CROSSINGS
        return NODED_BY_ROUNDING if noder.has_rounded else NODED_EXACTLY
    finally:
        free(boxes)
        free(noder.bvh)
        free(noder.cuts.items)
        free(noder.spare.items)
