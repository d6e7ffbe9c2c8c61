# Searches a shape's items, which are a compound's parts or an outline's edges.
#
# A few items are scanned. Many are searched through an index, which is built on demand and kept
# with the shape. An outline is indexed only once scanning it has cost about as much as indexing
# would, so a shape that is used once never pays for an index. Threads that race each build their
# own, and all but the first to publish throw theirs away. No result depends on which indexes exist.

from libc.stdlib cimport free

from collide._engine.base.aabb cimport AABB, boxes_meet, edge_box
from collide._engine.base.constants cimport (
    FEW_CORNERS, FEW_EDGES, FEW_PARTS, MANY_PARTS, NEEDLE_ASPECT, PARTS_PER_GRID_SEARCH,
    SCANS_PER_BVH, SCANS_PER_POINT_GRID,
)
from collide._engine.base.memory cimport allocate, allocate_zeros
from collide._engine.base.platform cimport add_atomically, load_pointer, publish_pointer
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.vec cimport Vec, dot, greater, lesser, minus, vec
from collide._engine.index.best_first cimport (
    BestFirst, Probe, next_best, rank_of, start_best_first, start_grid_search,
)
from collide._engine.index.bvh cimport (
    BVH, NO_ITEM, OverlapCursor, Slab, build_bvh, next_facing, next_overlap, no_slab, slab_along,
    start_overlaps,
)
from collide._engine.index.point_grid cimport PointGrid, build_point_grid
from collide._engine.index.ray_grid cimport RayGrid, build_ray_grid, suits_ray_grid
from collide._engine.shape.fields cimport half_size
from collide._engine.shape.geom cimport Caches, Geom, edge_count, edge_end, edge_start, vertices
from collide._engine.shape.kind cimport COMPOUND, ORIENTED_BOX, RECT, is_disc_kind


cdef inline int item_count(const Geom* g) noexcept nogil:
    return g.count if g.kind == COMPOUND else edge_count(g)


cdef inline bint has_many_parts(const Geom* g) noexcept nogil:
    """Whether casts at it are worth a ray grid."""
    return g.kind == COMPOUND and g.count > MANY_PARTS


cdef inline AABB item_box(const Geom* g, int item) noexcept nogil:
    if g.kind == COMPOUND:
        return g.parts[item].box
    return edge_box(edge_start(g, item), edge_end(g, item))


cdef inline const BVH* built_bvh(const Geom* g) noexcept nogil:
    cdef Caches* caches = <Caches*>load_pointer(<void*>&g.caches)
    return <BVH*>load_pointer(&caches.bvh) if caches != NULL else NULL


cdef inline const PointGrid* built_point_grid(const Geom* g) noexcept nogil:
    cdef Caches* caches = <Caches*>load_pointer(<void*>&g.caches)
    return <PointGrid*>load_pointer(&caches.point_grid) if caches != NULL else NULL


cdef inline void publish(void* slot, void* block) noexcept nogil:
    if not publish_pointer(slot, block):
        free(block)


cdef inline Caches* caches_of(const Geom* g) except NULL nogil:
    cdef void* slot = <void*>&g.caches
    if load_pointer(slot) == NULL:
        publish(slot, allocate_zeros(1, sizeof(Caches)))
    return <Caches*>load_pointer(slot)


cdef inline AABB* item_boxes(const Geom* g) except NULL nogil:
    cdef AABB* boxes = <AABB*>allocate(item_count(g), sizeof(AABB))
    cdef int i
    for i in range(item_count(g)):
        boxes[i] = item_box(g, i)
    return boxes


cdef inline int index_items(const Geom* g) except -1 nogil:
    """Notes that the items are wanted, and builds their BVH if it is due."""
    cdef Caches* caches = caches_of(g)
    if g.kind != COMPOUND and add_atomically(&caches.edge_scans, 1) < SCANS_PER_BVH:
        return 0
    cdef AABB* boxes = item_boxes(g)
    try:
        publish(&caches.bvh, build_bvh(boxes, item_count(g)))
    finally:
        free(boxes)
    return 0


cdef inline int index_for_casts(const Geom* g) except -1 nogil:
    cdef Caches* caches = caches_of(g)
    cdef AABB* boxes = item_boxes(g)
    try:
        publish(&caches.ray_grid, build_ray_grid(boxes, g.count, g.box))
    finally:
        free(boxes)
    return 0


cdef inline int index_fill(const Geom* g, Py_ssize_t points) except -1 nogil:
    """Notes that so many points are to be located, and builds their grid if it is due."""
    cdef Caches* caches = caches_of(g)
    if built_point_grid(g) == NULL and add_atomically(&caches.point_scans,
                                                      points) >= SCANS_PER_POINT_GRID:
        publish(&caches.point_grid, build_point_grid(g.ring, g.following, g.count, g.box))
    return 0


cdef inline const RayGrid* ray_grid_of(const Geom* g) except NULL nogil:
    cdef Caches* caches = <Caches*>load_pointer(<void*>&g.caches)
    if caches == NULL or load_pointer(&caches.ray_grid) == NULL:
        index_for_casts(g)
        caches = caches_of(g)
    return <RayGrid*>load_pointer(&caches.ray_grid)


cdef inline int find_ray_grid(const Geom* g, const RayGrid** grid) except -1 nogil:
    """For an overlap test. Sets `grid` to NULL until there have been enough to repay one."""
    cdef Caches* caches = <Caches*>load_pointer(<void*>&g.caches)
    grid[0] = NULL
    if caches != NULL and has_many_parts(g):
        grid[0] = <RayGrid*>load_pointer(&caches.ray_grid)
        if grid[0] == NULL and add_atomically(&caches.part_searches,
                                              PARTS_PER_GRID_SEARCH) >= g.count:
            grid[0] = ray_grid_of(g)
    return 0


cdef inline int find_bvh(const Geom* g, const BVH** tree) except -1 nogil:
    """Sets `tree` to NULL when a scan is the better way."""
    tree[0] = NULL
    if g.count > (FEW_PARTS if g.kind == COMPOUND else FEW_EDGES):
        check_interrupt(g.count)  # every search comes here, and may reach every item
        tree[0] = built_bvh(g)
        if tree[0] == NULL:
            index_items(g)
            tree[0] = built_bvh(g)
    return 0


cdef inline Vec needle_direction(const Geom* g) noexcept nogil:
    """The direction of a long, thin shape with a few vertices; zero for any other."""
    cdef const Vec* v = vertices(g)
    cdef Vec along = vec(0, 0), edge
    cdef int i
    if g.kind == COMPOUND or g.count > FEW_CORNERS:
        return along
    for i in range(g.count):
        edge = minus(v[i], v[i - 1 if i else g.count - 1])
        if dot(edge, edge) > dot(along, along):
            along = edge
    cdef Slab slab = slab_along(along, v, g.count, g.radius)
    return along if NEEDLE_ASPECT * (slab.high - slab.low) <= dot(along, along) else vec(0, 0)


cdef inline Slab slab_around(const Geom* g, double margin) noexcept nogil:
    """A slab that holds the shape, where that fits it much better than its AABB does."""
    if is_disc_kind(g.kind) or g.kind == RECT or g.kind == COMPOUND:
        return no_slab()
    cdef Vec half = half_size(g.fields)
    if g.kind == ORIENTED_BOX and greater(half.x, half.y) < NEEDLE_ASPECT * lesser(half.x, half.y):
        return no_slab()
    cdef Vec along = needle_direction(g)
    if along.y == 0:
        return no_slab()
    return slab_along(along, vertices(g), g.count, g.radius + margin)


cdef struct Nearby:
    # Yields the items whose boxes meet a box.
    const Geom* geom
    const BVH* tree
    int next_item
    int count
    OverlapCursor walk


cdef inline int start_nearby(Nearby* nearby, const Geom* g, AABB near) except -1 nogil:
    nearby.geom, nearby.next_item, nearby.count = g, 0, item_count(g)
    nearby.walk.box = near
    find_bvh(g, &nearby.tree)
    if nearby.tree != NULL:
        start_overlaps(&nearby.walk, nearby.tree, near, no_slab())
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
        return next_overlap(&nearby.walk)
    for item in range(nearby.next_item, nearby.count):
        if boxes_meet(item_box(nearby.geom, item), nearby.walk.box):
            nearby.next_item = item + 1
            return item
    return NO_ITEM


cdef inline int next_nearby_facing(Nearby* nearby, const Geom* other, double reach) noexcept nogil:
    """As `next_nearby`, but two large outlines skip the stretches that are out of reach."""
    if nearby.tree == NULL:
        return next_nearby(nearby)
    return next_facing(&nearby.walk, built_bvh(other), reach)


cdef inline bint is_better_searched(const Geom* a, const Geom* b) noexcept nogil:
    """Whether to seek b's edges in a, not a's in b. A temporary shape is not worth an index."""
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
    BestFirst search


cdef inline int start_ranked(Ranked* ranked, const Geom* g, Probe probe) except -1 nogil:
    cdef const RayGrid* ray_grid
    cdef const BVH* tree
    ranked.geom, ranked.next_item, ranked.count = g, 0, item_count(g)
    ranked.search.probe, ranked.indexed = probe, True
    if probe.moving and has_many_parts(g):
        ray_grid = ray_grid_of(g)
        if suits_ray_grid(ray_grid, probe.box):
            check_interrupt(g.count)
            start_grid_search(&ranked.search, ray_grid)
            return 0
    find_bvh(g, &tree)
    ranked.indexed = tree != NULL
    if ranked.indexed:
        start_best_first(&ranked.search, tree)
    return 0


cdef inline int next_ranked(Ranked* ranked, double limit) noexcept nogil:
    cdef int item
    if ranked.indexed:
        return next_best(&ranked.search, limit)
    for item in range(ranked.next_item, ranked.count):
        if rank_of(&ranked.search.probe, item_box(ranked.geom, item)) <= lesser(limit, 1e308):
            ranked.next_item = item + 1
            return item
    return NO_ITEM
