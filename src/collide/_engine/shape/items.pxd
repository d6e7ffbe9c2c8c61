# Searches a shape's items, which are a compound's parts or an outline's edges.
#
# A few items are scanned. Many are searched through an index, which is built on demand and kept
# with the shape. An outline is indexed only once scanning it has cost about as much as indexing
# would, so a shape that is used once never pays for an index. Threads that race each build their
# own, and all but the first to publish throw theirs away. No result depends on which indexes exist.
# A posed shape is searched through the indexes of its base: see `frames.pxd`.

from libc.stdlib cimport free

from collide._engine.base.aabb cimport AABB, box, boxes_meet, edge_box, empty_box
from collide._engine.base.constants cimport (
    EDGES_PER_POINT_SCAN, FEW_CORNERS, FEW_EDGES, FEW_PARTS, MANY_PARTS, NEEDLE_ASPECT,
    PARTS_PER_GRID_SEARCH, SCANS_PER_BVH, SCANS_PER_CHAIN_BVH, SCANS_PER_POINT_GRID,
)
from collide._engine.base.memory cimport allocate
from collide._engine.base.platform cimport add_atomically, load_pointer
from collide._engine.base.predicates cimport against_edge, with_edge
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.vec cimport Vec, dot, greater, lesser, minus, vec
from collide._engine.index.best_first cimport (
    BestFirst, Probe, next_best, rank_of, start_best_first, start_grid_search,
)
from collide._engine.index.bvh cimport (
    BVH, NO_ITEM, OverlapCursor, Slab, build_bvh, next_overlap, no_slab, slab_along, start_overlaps,
)
from collide._engine.index.chain_bvh cimport build_chain_bvh
from collide._engine.index.point_grid cimport PointGrid, build_point_grid
from collide._engine.index.ray_grid cimport RayGrid, build_ray_grid, suits_ray_grid
from collide._engine.shape.fields cimport half_size
from collide._engine.shape.frames cimport (
    box_in_base, box_in_world, probe_in_base, slab_in_base, unposed,
)
from collide._engine.shape.geom cimport (
    Caches, Geom, caches_of, edge_count, edge_end, edge_start, is_posed, publish, vertices,
)
from collide._engine.shape.kind cimport COMPOUND, ORIENTED_BOX, RECT, is_disc_kind


cdef inline int item_count(const Geom* g) noexcept nogil:
    return g.count if g.kind == COMPOUND else edge_count(g)


cdef inline bint has_many_parts(const Geom* g) noexcept nogil:
    """Whether it has an array of parts, and so many that casts at it are worth a ray grid."""
    return g.parts != NULL and g.count > MANY_PARTS


cdef inline bint has_few_items(const Geom* g) noexcept nogil:
    return g.count <= (FEW_PARTS if g.kind == COMPOUND else FEW_EDGES)


cdef inline AABB item_box(const Geom* g, int item) noexcept nogil:
    """That of a posed compound's part is a little too large."""
    if g.kind == COMPOUND:
        return box_in_world(g, unposed(g).parts[item].box) if is_posed(g) else g.parts[item].box
    return edge_box(edge_start(g, item), edge_end(g, item))


cdef inline const BVH* built_bvh(const Geom* g) noexcept nogil:
    cdef Caches* caches = <Caches*>load_pointer(<void*>&g.caches)
    return <BVH*>load_pointer(&caches.bvh) if caches != NULL else NULL


cdef inline const PointGrid* built_point_grid(const Geom* g) noexcept nogil:
    cdef Caches* caches = <Caches*>load_pointer(<void*>&g.caches)
    return <PointGrid*>load_pointer(&caches.point_grid) if caches != NULL else NULL


cdef inline AABB* item_boxes(const Geom* g) except NULL nogil:
    cdef AABB* boxes = <AABB*>allocate(item_count(g), sizeof(AABB))
    cdef int i
    for i in range(item_count(g)):
        boxes[i] = item_box(g, i)
    return boxes


cdef inline const BVH* bvh_of(const Geom* g) except NULL nogil:
    """For a shape that is not posed."""
    cdef const BVH* tree = built_bvh(g)
    if tree != NULL:
        return tree
    cdef Caches* caches = caches_of(g)
    cdef AABB* boxes = NULL
    try:
        if g.ring != NULL and g.following == NULL:
            publish(&caches.bvh, build_chain_bvh(g.ring, g.count, edge_count(g)))
        else:
            boxes = item_boxes(g)
            publish(&caches.bvh, build_bvh(boxes, item_count(g)))
    finally:
        free(boxes)
    return built_bvh(g)


cdef inline int is_bvh_due(const Geom* g) except -1 nogil:
    """Notes that the items are wanted once more."""
    return g.kind == COMPOUND or add_atomically(&caches_of(g).edge_scans, 1) >= (
        SCANS_PER_CHAIN_BVH if g.following == NULL else SCANS_PER_BVH)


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
    cdef int due = max(SCANS_PER_POINT_GRID, g.count // EDGES_PER_POINT_SCAN)
    if built_point_grid(g) == NULL and add_atomically(&caches.point_scans, points) >= due:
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
    """Sets `tree` to the BVH of `unposed(g)`, or to NULL when a scan is the better way."""
    tree[0] = NULL
    if not has_few_items(g):
        check_interrupt(g.count)  # every search comes here, and may reach every item
        g = unposed(g)
        tree[0] = built_bvh(g)
        if tree[0] == NULL and is_bvh_due(g):
            tree[0] = bvh_of(g)
    return 0


cdef inline Vec needle_direction(const Geom* g) noexcept nogil:
    """The direction of a long, thin shape with a few vertices; zero for any other."""
    cdef Vec along = vec(0, 0), edge
    cdef int i
    if g.kind == COMPOUND or g.count > FEW_CORNERS:
        return along
    cdef const Vec* v = vertices(g)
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


cdef inline Slab slab_of_box(AABB b) noexcept nogil:
    """The thin way of a long box, which is worth keeping when the box is turned."""
    if b.max_x - b.min_x > NEEDLE_ASPECT * (b.max_y - b.min_y):
        return Slab(vec(0, 1), b.min_y, b.max_y)
    if b.max_y - b.min_y > NEEDLE_ASPECT * (b.max_x - b.min_x):
        return Slab(vec(1, 0), b.min_x, b.max_x)
    return no_slab()


cdef struct Nearby:
    # Yields the items whose boxes meet a box.
    const Geom* geom
    const BVH* tree
    AABB near
    int next_item
    int count
    OverlapCursor walk


cdef inline void start_in_base(Nearby* nearby) noexcept nogil:
    cdef const Geom* g = nearby.geom
    cdef AABB near = nearby.near
    near = box(greater(near.min_x, g.box.min_x), greater(near.min_y, g.box.min_y),
               lesser(near.max_x, g.box.max_x), lesser(near.max_y, g.box.max_y))
    if not (near.min_x <= near.max_x and near.min_y <= near.max_y):
        near = empty_box()
    start_overlaps(&nearby.walk, nearby.tree, box_in_base(g, near),
                   slab_in_base(g, slab_of_box(near)))


cdef inline int start_nearby(Nearby* nearby, const Geom* g, AABB near) except -1 nogil:
    nearby.geom, nearby.near, nearby.next_item, nearby.count = g, near, 0, item_count(g)
    find_bvh(g, &nearby.tree)
    if nearby.tree != NULL and is_posed(g):
        start_in_base(nearby)
    elif nearby.tree != NULL:
        start_overlaps(&nearby.walk, nearby.tree, near, no_slab())
    return 0


cdef inline void narrow_to_edge(Nearby* nearby, Vec a, Vec b, double reach) noexcept nogil:
    """Lets a walk skip what is in the edge's box but far from the edge."""
    cdef Vec ends[2]
    if nearby.tree != NULL:
        ends[0], ends[1] = a, b
        nearby.walk.slab = slab_in_base(nearby.geom, slab_along(minus(b, a), ends, 2, reach))


cdef inline void narrow_to_shape(Nearby* nearby, const Geom* g, double margin) noexcept nogil:
    cdef Slab slab
    if nearby.tree != NULL:
        slab = slab_around(g, margin)
        if slab.normal.x != 0:
            nearby.walk.slab = slab_in_base(nearby.geom, slab)


cdef inline int next_nearby(Nearby* nearby) noexcept nogil:
    cdef int item
    if nearby.tree != NULL:
        while (item := next_overlap(&nearby.walk)) != NO_ITEM:
            if not is_posed(nearby.geom) or boxes_meet(item_box(nearby.geom, item), nearby.near):
                break
        return item
    for item in range(nearby.next_item, nearby.count):
        if boxes_meet(item_box(nearby.geom, item), nearby.near):
            nearby.next_item = item + 1
            return item
    return NO_ITEM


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
    if is_posed(g):
        g, probe = unposed(g), probe_in_base(g, probe)
        bvh_of(g)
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


cdef inline int locate_with(const Geom* g, const BVH* tree, Vec p) noexcept nogil:
    """`locate` for a filled shape, through the BVH of `unposed(g)` or, if that is NULL, a scan."""
    cdef AABB ray = box(p.x, p.y, greater(p.x, g.box.max_x), p.y)
    cdef OverlapCursor crossed
    cdef int place = 0, edge
    cdef Vec a, b
    if tree != NULL:
        start_overlaps(&crossed, tree, box_in_base(g, ray), slab_in_base(g, slab_of_box(ray)))
        while (edge := next_overlap(&crossed)) != NO_ITEM:
            place = with_edge(place, against_edge(p, edge_start(g, edge), edge_end(g, edge)))
        return place
    for edge in range(g.count):
        a, b = edge_start(g, edge), edge_end(g, edge)
        # On a small ring the branch would cost more than the test that it saves.
        if g.count <= FEW_CORNERS or (a.y - p.y) * (b.y - p.y) <= 0:
            place = with_edge(place, against_edge(p, a, b))
    return place
