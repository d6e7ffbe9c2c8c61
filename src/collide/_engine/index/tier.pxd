# One tier of a dynamic BVH: a static BVH that knows its items' collision filters.
#
# Each lane of each node has the union of the groups and of the masks below it, so a search skips
# a subtree that holds nothing it may see. Copies of a world share their tiers.
#
# Source: the category bits in Box2D's dynamic tree.

from libc.stdlib cimport free

from collide._engine.base.aabb cimport AABB, is_empty
from collide._engine.base.memory cimport allocate
from collide._engine.base.platform cimport load_pointer, publish_pointer
from collide._engine.base.shared cimport Shared, drop_owner, has_other_owners, new_shared
from collide._engine.index.bvh cimport BVH, Node, Pruning, build_bvh, lane_box, node_box
from collide._engine.index.filter cimport CollisionFilter, filter_of, sees
from collide._engine.index.ray_grid cimport RayGrid, build_ray_grid


cdef enum:
    FILTER_SAMPLES = 8


cdef struct Leaf:
    AABB box
    CollisionFilter filter
    int item


cdef struct Tier:
    Shared shared
    BVH* tree
    RayGrid* grid  # NULL until casts call for it
    CollisionFilter* filters  # four for each node
    CollisionFilter common  # the bits that every item has
    CollisionFilter samples[FILTER_SAMPLES]
    int* items  # in the order that they came in, which is the best one for the memory's caches
    int count


cdef inline void empty_tier(Shared* shared) noexcept nogil:
    cdef Tier* tier = <Tier*>shared
    free(tier.tree)
    free(tier.grid)
    free(tier.filters)
    free(tier.items)


cdef inline void name_items(Node* nodes, int node_count, const int* items) noexcept nogil:
    """Changes the leaves from places in `items` to the items themselves."""
    cdef int number, lane
    for number in range(node_count):
        for lane in range(4):
            if nodes[number].child[lane] < 0:
                nodes[number].child[lane] = ~items[~nodes[number].child[lane]]


cdef inline void gather_filters(Tier* tier, const Leaf* leaves) noexcept nogil:
    cdef CollisionFilter* filters = tier.filters
    cdef int place, child, i
    for place in range(4 * tier.tree.node_count - 1, -1, -1):  # children come after their parent
        child = tier.tree.nodes[place // 4].child[place % 4]
        filters[place] = leaves[~child].filter if child < 0 else filter_of(0, 0)
        if child > 0:
            for i in range(4 * child, 4 * child + 4):
                filters[place].group |= filters[i].group
                filters[place].mask |= filters[i].mask
    tier.common = leaves[0].filter
    for i in range(tier.count):
        tier.common.group &= leaves[i].filter.group
        tier.common.mask &= leaves[i].filter.mask
    for i in range(FILTER_SAMPLES):
        tier.samples[i] = leaves[<Py_ssize_t>tier.count * i // FILTER_SAMPLES].filter


cdef inline Tier* build_tier(const Leaf* leaves, int count) except NULL nogil:
    """There must be at least one leaf."""
    cdef Tier* tier = <Tier*>new_shared(sizeof(Tier), empty_tier)
    cdef AABB* boxes = NULL
    cdef int i
    try:
        boxes = <AABB*>allocate(count, sizeof(AABB))
        tier.items, tier.count = <int*>allocate(count, sizeof(int)), count
        for i in range(count):
            boxes[i], tier.items[i] = leaves[i].box, leaves[i].item
        tier.tree = build_bvh(boxes, count)
        tier.filters = <CollisionFilter*>allocate(4 * tier.tree.node_count, sizeof(CollisionFilter))
    finally:
        free(boxes)
        if tier.filters == NULL:
            drop_owner(&tier.shared)
    gather_filters(tier, leaves)
    name_items(tier.tree.nodes, tier.tree.node_count, tier.items)
    return tier


cdef inline const RayGrid* built_ray_grid(const Tier* tier) noexcept nogil:
    return <RayGrid*>load_pointer(<void*>&tier.grid)


cdef inline int add_ray_grid(Tier* tier) except -1 nogil:
    """Worlds that share the tier may race to do this. The first to publish wins."""
    cdef AABB* boxes = <AABB*>allocate(tier.count, sizeof(AABB) + sizeof(int))
    cdef int* items = <int*>(boxes + tier.count)
    cdef const Node* node
    cdef RayGrid* grid
    cdef int count = 0, place
    for place in range(4 * tier.tree.node_count):
        node = tier.tree.nodes + place // 4
        if node.child[place % 4] < 0 and not is_empty(lane_box(node, place % 4)):
            boxes[count], items[count] = lane_box(node, place % 4), ~node.child[place % 4]
            count += 1
    try:
        grid = build_ray_grid(boxes, count, node_box(tier.tree.nodes))
        name_items(grid.nodes, grid.node_count, items)
    finally:
        free(boxes)
    if not publish_pointer(&tier.grid, grid):
        free(grid)
    return 0


cdef inline bint may_edit(const Tier* tier) noexcept nogil:
    """Whether a box in its tree may change: no other world and no ray grid relies on it."""
    return not has_other_owners(&tier.shared) and tier.grid == NULL


cdef inline const RayGrid* ray_grid_for(const Tier* tier, CollisionFilter query) noexcept nogil:
    """NULL if there is none, or if the query sees so little that the tree's filters would pay."""
    cdef int seen = 0, i
    if not sees(query, tier.common):
        for i in range(FILTER_SAMPLES):
            seen += sees(query, tier.samples[i])
        if 2 * seen < FILTER_SAMPLES:
            return NULL
    return built_ray_grid(tier)


cdef inline void prune_by_filter(Pruning* pruning, const Tier* tier,
                                 CollisionFilter query) noexcept nogil:
    if not sees(query, tier.common):
        pruning.filters, pruning.query = tier.filters, query
