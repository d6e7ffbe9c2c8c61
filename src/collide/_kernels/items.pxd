# Goes through a shape's items, which are a compound's parts or an outline's edges: one by one
# if they are few, else through an index that is built on demand.

from libc.math cimport fabs

from collide._geom.platform cimport load_pointer
from collide._geom.vec cimport Box, Vec, boxes_meet, dot, edge_box, lesser, minus, vec
from collide._index.cells cimport Cells, can_march
from collide._index.raster cimport Raster
from collide._index.search cimport (
    Probe, Search, next_in_search, rank_of, start_cell_search, start_search,
)
from collide._index.tree cimport (
    NO_ITEM, Slab, Tree, Walk, next_facing, next_in_walk, no_slab, slab_along, start_walk,
)
from collide._kernels.geom cimport (
    COMPOUND, OBB, Caches, Geom, edge_count, edge_end, edge_start, vertices,
)


cdef enum:
    FEW_PARTS = 6
    MANY_PARTS = 32
    FEW_EDGES = 24


cdef Caches* caches_of(const Geom* g) except NULL nogil
cdef int index_items(const Geom* g) except -1 nogil
cdef int index_for_casts(const Geom* g) except -1 nogil
cdef int index_fill(const Geom* g, Py_ssize_t points) except -1 nogil


cdef inline int item_count(const Geom* g) noexcept nogil:
    return g.count if g.kind == COMPOUND else edge_count(g)


cdef inline bint has_many_parts(const Geom* g) noexcept nogil:
    """Whether casts at it are worth a grid of cells."""
    return g.kind == COMPOUND and g.count > MANY_PARTS


cdef inline Box item_box(const Geom* g, int item) noexcept nogil:
    if g.kind == COMPOUND:
        return g.parts[item].box
    return edge_box(edge_start(g, item), edge_end(g, item))


cdef inline const Tree* built_tree(const Geom* g) noexcept nogil:
    cdef Caches* caches = <Caches*>load_pointer(<void*>&g.caches)
    return <Tree*>load_pointer(&caches.tree) if caches != NULL else NULL


cdef inline const Raster* built_raster(const Geom* g) noexcept nogil:
    cdef Caches* caches = <Caches*>load_pointer(<void*>&g.caches)
    return <Raster*>load_pointer(&caches.raster) if caches != NULL else NULL


cdef inline const Cells* cells_of(const Geom* g) except NULL nogil:
    cdef Caches* caches = <Caches*>load_pointer(<void*>&g.caches)
    if caches == NULL or load_pointer(&caches.cells) == NULL:
        index_for_casts(g)
        caches = caches_of(g)
    return <Cells*>load_pointer(&caches.cells)


cdef inline int find_tree(const Geom* g, const Tree** tree) except -1 nogil:
    """Sets `tree` to NULL when a scan is the better way."""
    tree[0] = NULL
    if g.count > (FEW_PARTS if g.kind == COMPOUND else FEW_EDGES):
        tree[0] = built_tree(g)
        if tree[0] == NULL:
            index_items(g)
            tree[0] = built_tree(g)
    return 0


cdef inline Vec needle_direction(const Geom* g) noexcept nogil:
    """The direction of a long, thin shape with a few vertices; zero for any other."""
    cdef const Vec* v = vertices(g)
    cdef Vec along = vec(0, 0), edge
    cdef int i
    if g.kind == COMPOUND or g.count > 8:
        return along
    for i in range(g.count):
        edge = minus(v[i], v[i - 1 if i else g.count - 1])
        if dot(edge, edge) > dot(along, along):
            along = edge
    cdef Slab slab = slab_along(along, v, g.count, g.radius)
    return along if 8 * (slab.high - slab.low) <= dot(along, along) else vec(0, 0)


cdef inline Slab slab_around(const Geom* g, double margin) noexcept nogil:
    if g.kind < OBB or g.kind == COMPOUND:
        return no_slab()
    if g.kind == OBB and (fabs(g.fields.third) < 8 * fabs(g.fields.fourth)
                          < 64 * fabs(g.fields.third)):
        return no_slab()
    cdef Vec along = needle_direction(g)
    if along.y == 0:
        return no_slab()
    return slab_along(along, vertices(g), g.count, g.radius + margin)


cdef struct Nearby:
    # Yields the items whose boxes meet a box.
    const Geom* geom
    const Tree* tree
    int next_item
    int count
    Walk walk


cdef inline int start_nearby(Nearby* nearby, const Geom* g, Box near) except -1 nogil:
    nearby.geom, nearby.next_item, nearby.count = g, 0, item_count(g)
    nearby.walk.box = near
    find_tree(g, &nearby.tree)
    if nearby.tree != NULL:
        start_walk(&nearby.walk, nearby.tree, near, no_slab())
    return 0


cdef inline void narrow_to_edge(Nearby* nearby, Vec a, Vec b, double reach) noexcept nogil:
    """Lets a walk skip what is in the edge's box but far from the edge."""
    cdef Vec ends[2]
    if nearby.tree != NULL:
        ends[0], ends[1] = a, b
        nearby.walk.slab = slab_along(minus(b, a), ends, 2, reach)


cdef inline void narrow_to_shape(Nearby* nearby, const Geom* g, double margin) noexcept nogil:
    if nearby.tree != NULL:
        nearby.walk.slab = slab_around(g, margin)


cdef inline int next_nearby(Nearby* nearby) noexcept nogil:
    cdef int item
    if nearby.tree != NULL:
        return next_in_walk(&nearby.walk)
    for item in range(nearby.next_item, nearby.count):
        if boxes_meet(item_box(nearby.geom, item), nearby.walk.box):
            nearby.next_item = item + 1
            return item
    return NO_ITEM


cdef inline int next_nearby_facing(Nearby* nearby, const Geom* other, double reach) noexcept nogil:
    """As `next_nearby`, but two large outlines skip the stretches that are out of reach."""
    if nearby.tree == NULL:
        return next_nearby(nearby)
    return next_facing(&nearby.walk, built_tree(other), reach)


cdef inline bint is_better_searched(const Geom* a, const Geom* b) noexcept nogil:
    """Whether to seek b's edges in a, not a's in b. A passing shape is not worth an index."""
    if a.is_passing != b.is_passing and min(a.count, b.count) > FEW_EDGES:
        return b.is_passing
    return a.count > b.count


cdef struct Ranked:
    # Yields the items that a probe ranks within a shrinking limit, the best early if indexed.
    # For a moving probe, an item may come more than once.
    const Geom* geom
    bint indexed
    int next_item
    int count
    Search search


cdef inline int start_ranked(Ranked* ranked, const Geom* g, Probe probe) except -1 nogil:
    cdef const Cells* cells
    cdef const Tree* tree
    ranked.geom, ranked.next_item, ranked.count = g, 0, item_count(g)
    ranked.search.probe, ranked.indexed = probe, True
    if probe.moving and has_many_parts(g):
        cells = cells_of(g)
        if can_march(cells, probe.box):
            start_cell_search(&ranked.search, cells)
            return 0
    find_tree(g, &tree)
    ranked.indexed = tree != NULL
    if ranked.indexed:
        start_search(&ranked.search, tree)
    return 0


cdef inline int next_ranked(Ranked* ranked, double limit) noexcept nogil:
    cdef int item
    if ranked.indexed:
        return next_in_search(&ranked.search, limit)
    for item in range(ranked.next_item, ranked.count):
        if rank_of(&ranked.search.probe, item_box(ranked.geom, item)) <= lesser(limit, 1e308):
            ranked.next_item = item + 1
            return item
    return NO_ITEM
