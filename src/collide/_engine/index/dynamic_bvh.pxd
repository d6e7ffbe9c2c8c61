# An index for boxes that come, go and move: a few trees of very different sizes, and a short list
# of loose boxes. A box that moves leaves a blank in its tree and becomes loose. When the loose ones
# are many, they and the smallest trees become a new tree, so each box is rebuilt about log n times.

from libc.stdlib cimport free

from collide._engine.base.aabb cimport AABB, box_holds, boxes_meet, empty_box, is_empty
from collide._engine.base.constants cimport MAX_RANK
from collide._engine.base.memory cimport Buffer, allocate, append
from collide._engine.base.vec cimport lesser
from collide._engine.index.best_first cimport BestFirst, Probe, next_best, rank_of, start_best_first
from collide._engine.index.bvh cimport (
    BVH, NO_ITEM, Node, OverlapCursor, Slab, build_bvh, lanes_near, next_overlap, node_box,
    set_lane_box, start_overlaps,
)


cdef enum:
    MAX_TIERS = 16
    LOOSE = -1
    NOWHERE = -2


cdef struct Proxy:
    # Where an item is kept.
    AABB box
    int tier  # or LOOSE, or NOWHERE
    int lane  # four times the node, plus the lane


cdef struct Tier:
    BVH* tree  # NULL if unused
    int* items
    int built  # how many items it started with
    int live


cdef struct DynamicBVH:
    # Zeroed memory is an empty index. `loose` must have room for every item.
    Tier tiers[MAX_TIERS]
    int tier_end  # no tier from here on is in use
    Buffer loose


cdef struct QueryItem:
    # One of several searches by box and slab, and a node or an item that it has reached.
    int number
    int target


cdef struct DynamicCursor:
    # Yields the items of some indexes: by box and slab, or by a probe within a shrinking limit.
    const DynamicBVH* dynamic
    const DynamicBVH* last
    const Proxy* proxies
    bint by_probe
    int tier
    const int* items  # of the tier that is open, or NULL
    Py_ssize_t next_loose
    OverlapCursor walk
    BestFirst search


cdef inline void start_dynamic(DynamicCursor* cursor, const DynamicBVH* indexes, int count,
                               const Proxy* proxies) noexcept nogil:
    cursor.dynamic, cursor.last, cursor.proxies = indexes, indexes + count - 1, proxies
    cursor.tier, cursor.items, cursor.next_loose = 0, NULL, 0


cdef inline void seek_by_box(DynamicCursor* cursor, AABB near, Slab slab) noexcept nogil:
    cursor.by_probe, cursor.walk.box, cursor.walk.slab = False, near, slab


cdef inline void seek_by_probe(DynamicCursor* cursor, Probe probe) noexcept nogil:
    cursor.by_probe, cursor.search.probe = True, probe


cdef inline bint open_next_tier(DynamicCursor* cursor) noexcept nogil:
    cdef const Tier* tier
    while cursor.tier < cursor.dynamic.tier_end:
        tier = cursor.dynamic.tiers + cursor.tier
        cursor.tier += 1
        if tier.tree == NULL:
            continue
        cursor.items = tier.items
        if cursor.by_probe:
            start_best_first(&cursor.search, tier.tree)
        else:
            start_overlaps(&cursor.walk, tier.tree, cursor.walk.box, cursor.walk.slab)
        return True
    return False


cdef inline int next_loose(DynamicCursor* cursor, double limit) noexcept nogil:
    cdef int item
    cdef AABB b
    while cursor.next_loose < cursor.dynamic.loose.count:
        item = (<int*>cursor.dynamic.loose.items)[cursor.next_loose]
        cursor.next_loose += 1
        b = cursor.proxies[item].box
        if (rank_of(&cursor.search.probe, b) <= lesser(limit, MAX_RANK) if cursor.by_probe
                else boxes_meet(b, cursor.walk.box)):
            return item
    return NO_ITEM


cdef inline int next_in_dynamic(DynamicCursor* cursor, double limit) noexcept nogil:
    cdef int found
    while True:
        while cursor.items != NULL or open_next_tier(cursor):
            found = (next_best(&cursor.search, limit) if cursor.by_probe
                     else next_overlap(&cursor.walk))
            if found != NO_ITEM:
                return cursor.items[found]
            cursor.items = NULL
        found = next_loose(cursor, limit)
        if found != NO_ITEM or cursor.dynamic == cursor.last:
            return found
        cursor.dynamic, cursor.tier, cursor.next_loose = cursor.dynamic + 1, 0, 0


cdef enum:
    FEW_LOOSE = 16
    TIER_RATIO = 4


cdef inline void move_proxy(DynamicBVH* dynamic, Proxy* proxies, int item, AABB box) noexcept nogil:
    """Adds or moves an item. An empty box takes it away. It allocates nothing."""
    cdef Proxy* proxy = proxies + item
    cdef Node* node
    proxy.box = box
    if proxy.tier >= 0:
        node = dynamic.tiers[proxy.tier].tree.nodes + proxy.lane // 4
        if not is_empty(box) and box_holds(node_box(node), box):
            set_lane_box(node, proxy.lane % 4, box)
            return
        set_lane_box(node, proxy.lane % 4, empty_box())
        dynamic.tiers[proxy.tier].live -= 1
        proxy.tier = NOWHERE
    if proxy.tier == NOWHERE and not is_empty(box):
        proxy.tier = LOOSE
        (<int*>dynamic.loose.items)[dynamic.loose.count] = item
        dynamic.loose.count += 1


cdef inline void drop_tier(Tier* tier) noexcept nogil:
    free(tier.tree)
    free(tier.items)
    tier.tree, tier.items = NULL, NULL


cdef inline void clear_dynamic_bvh(DynamicBVH* dynamic) noexcept nogil:
    """Forgets every item, whose proxies the caller must reset. It keeps the loose list's room."""
    cdef int i
    for i in range(MAX_TIERS):
        drop_tier(dynamic.tiers + i)
    dynamic.tier_end = dynamic.loose.count = 0


cdef inline void loosen_tier(DynamicBVH* dynamic, Proxy* proxies, int number) noexcept nogil:
    cdef Tier* tier = dynamic.tiers + number
    cdef int i
    for i in range(tier.built):
        if proxies[tier.items[i]].tier == number:
            proxies[tier.items[i]].tier = NOWHERE
            move_proxy(dynamic, proxies, tier.items[i], proxies[tier.items[i]].box)
    drop_tier(tier)


cdef inline int loosen_small_tiers(DynamicBVH* dynamic, Proxy* proxies) noexcept nogil:
    """Returns the number of a tier that is unused."""
    cdef Tier* tier
    cdef int number = 0
    while number < dynamic.tier_end:
        tier = dynamic.tiers + number
        if tier.tree != NULL and (tier.live <= TIER_RATIO * dynamic.loose.count
                                  or 2 * tier.live < tier.built or number == MAX_TIERS - 1):
            loosen_tier(dynamic, proxies, number)
            number = 0  # with more loose, larger tiers qualify
        else:
            number += 1
    while dynamic.tier_end and dynamic.tiers[dynamic.tier_end - 1].tree == NULL:
        dynamic.tier_end -= 1
    number = 0
    while dynamic.tiers[number].tree != NULL:
        number += 1
    return number


cdef inline void record_proxies(const Tier* tier, int number, Proxy* proxies) noexcept nogil:
    cdef const Node* node
    cdef int lane
    for lane in range(4 * tier.tree.node_count):
        node = tier.tree.nodes + lane // 4
        if node.child[lane % 4] < 0:
            proxies[tier.items[~node.child[lane % 4]]].tier = number
            proxies[tier.items[~node.child[lane % 4]]].lane = lane


cdef inline int rebuild_if_due(DynamicBVH* dynamic, Proxy* proxies) except -1 nogil:
    """Call it before a search. If memory runs out, the items just stay loose."""
    if dynamic.loose.count <= FEW_LOOSE:
        return 0
    cdef int number = loosen_small_tiers(dynamic, proxies), count = dynamic.loose.count, i
    cdef Tier* tier = dynamic.tiers + number
    cdef AABB* boxes = <AABB*>allocate(count, sizeof(AABB))
    try:
        tier.items = <int*>allocate(count, sizeof(int))
        for i in range(count):
            tier.items[i] = (<int*>dynamic.loose.items)[i]
            boxes[i] = proxies[tier.items[i]].box
        tier.tree = build_bvh(boxes, count)
    finally:
        free(boxes)
        if tier.tree == NULL:
            drop_tier(tier)
    for i in range(count):
        proxies[tier.items[i]].tier = NOWHERE  # for those with empty boxes, which the tree omits
    record_proxies(tier, number, proxies)
    tier.built = tier.live = count
    dynamic.tier_end, dynamic.loose.count = max(dynamic.tier_end, number + 1), 0
    return 0


cdef inline int traverse_together(const Tier* tier, const AABB* boxes, const Slab* slabs, int count,
                                  Buffer* queue) except -1 nogil:
    """Breadth first, with the end of `queue` as the queue. Only finds stay in it."""
    cdef Py_ssize_t head = queue.count, kept = queue.count
    cdef QueryItem* tail = <QueryItem*>append(queue, count, sizeof(QueryItem))
    cdef const Node* node
    cdef QueryItem reached
    cdef int added = 0, lanes, lane, i
    for i in range(count):
        tail[added].number, tail[added].target = i, 0
        added += not is_empty(boxes[i])
    queue.count -= count - added
    while head < queue.count:
        reached = (<QueryItem*>queue.items)[head]
        head += 1
        if reached.target < 0:
            reached.target = tier.items[~reached.target]
            (<QueryItem*>queue.items)[kept] = reached
            kept += 1
            continue
        node = tier.tree.nodes + reached.target
        lanes = lanes_near(node, boxes + reached.number, slabs + reached.number)
        tail, added = <QueryItem*>append(queue, 4, sizeof(QueryItem)), 0
        for lane in range(4):
            tail[added].number, tail[added].target = reached.number, node.child[lane]
            added += (lanes >> lane) & 1
        queue.count -= 4 - added
    queue.count = kept
    return 0


cdef inline int query_together(const DynamicBVH* dynamic, const Proxy* proxies, const AABB* boxes,
                               const Slab* slabs, int count, Buffer* queue) except -1 nogil:
    """Appends the items that each search finds. One search alone waits on every node's memory."""
    cdef QueryItem reached
    cdef Py_ssize_t i
    cdef int number
    for i in range(dynamic.tier_end):
        if dynamic.tiers[i].tree != NULL:
            traverse_together(dynamic.tiers + i, boxes, slabs, count, queue)
    for i in range(dynamic.loose.count):
        for number in range(count):
            reached.number, reached.target = number, (<int*>dynamic.loose.items)[i]
            if boxes_meet(proxies[reached.target].box, boxes[number]):
                (<QueryItem*>append(queue, 1, sizeof(QueryItem)))[0] = reached
    return 0
