# A dynamic BVH, for boxes that come, go and move: a few static trees ("tiers") of very different
# sizes, and a short list of loose boxes.
#
# A box that moves out of its node leaves its tier and becomes loose. When a search finds many loose
# boxes, they and the smallest tiers become a new tier, so each box is rebuilt about log n times,
# and a world that is never searched builds nothing. An item is in a tier only while its proxy says
# so. That lets copies share a tier which each of them leaves in its own way.
#
# Source: the logarithmic method of Bentley and Saxe, "Decomposable Searching Problems I" (1980).

from libc.stdint cimport int64_t
from libc.stdlib cimport free
from libc.string cimport memset

from collide._engine.base.aabb cimport AABB, box_holds, boxes_meet, empty_box, is_empty
from collide._engine.base.constants cimport (
    CASTS_PER_REBUILD, FEW_PARTS, MANY_PARTS, MAX_LOOSE, MAX_RANK, MAX_TIERS, TIER_RATIO,
)
from collide._engine.base.memory cimport Buffer, allocate, append, copy_buffer, new_buffer
from collide._engine.base.platform cimport COLLIDE_CHECKS, prefetch, require
from collide._engine.base.shared cimport Shared, add_owner, drop_owner
from collide._engine.base.vec cimport lesser
from collide._engine.index.best_first cimport (
    BestFirst, Probe, next_best, rank_of, start_best_first, start_grid_search,
)
from collide._engine.index.bvh cimport (
    NO_ITEM, GapBound, Node, OverlapCursor, Slab, lane_box, lanes_near, next_overlap, node_box,
    set_lane_box, start_overlaps, validate_subtree,
)
from collide._engine.index.filter cimport CollisionFilter, filters_agree, lanes_seen, sees
from collide._engine.index.proxies cimport Proxy, ProxyTable, own_proxy, proxy_at
from collide._engine.index.ray_grid cimport RayGrid, suits_ray_grid
from collide._engine.index.tier cimport (
    Leaf, Tier, add_ray_grid, build_tier, built_ray_grid, may_edit, prune_by_filter, ray_grid_for,
)


cdef enum:
    LOOSE = -1
    NOWHERE = -2  # an item with an empty box, or none


cdef struct TierInUse:
    Tier* tier  # NULL if unused
    int live  # how many of its items have not left
    int64_t casts  # since its tree was last edited


cdef struct DynamicBVH:
    # Zeroed memory is an empty index. Several may share one table of proxies.
    TierInUse tiers[MAX_TIERS]
    int tier_end  # no tier from here on is in use
    bint has_sparse_tier
    Buffer loose  # of Leaf
    int64_t loose_casts  # since the loose list last changed


cdef inline Leaf* loose_leaves(const DynamicBVH* index) noexcept nogil:
    return <Leaf*>index.loose.items


cdef inline void leave_tier(DynamicBVH* index, Proxy* proxy) noexcept nogil:
    cdef TierInUse* used = index.tiers + proxy.tier
    if may_edit(used.tier):  # this only spares later searches a look at the proxy
        set_lane_box(used.tier.tree.nodes + proxy.place // 4, proxy.place % 4, empty_box())
    used.live -= 1
    index.has_sparse_tier |= 2 * used.live < used.tier.count
    proxy.tier = NOWHERE


cdef inline bint move_within_tier(TierInUse* used, int place, AABB box) noexcept nogil:
    cdef Node* node = used.tier.tree.nodes + place // 4
    if not (may_edit(used.tier) and box_holds(node_box(node), box)) or is_empty(box):
        return False
    set_lane_box(node, place % 4, box)
    used.casts = 0
    return True


cdef inline void make_loose(DynamicBVH* index, Proxy* proxy, int item, AABB box,
                            CollisionFilter filter) noexcept nogil:
    """Adds an item or changes it. Own the proxy, and make room for one more loose leaf, first."""
    if proxy.tier >= 0:
        leave_tier(index, proxy)
    if proxy.tier == NOWHERE:
        proxy.tier, proxy.place = LOOSE, index.loose.count
        index.loose.count += 1
    require(index.loose.count <= index.loose.capacity, "there is room for a loose leaf")
    cdef Leaf* leaf = loose_leaves(index) + proxy.place
    leaf.box, leaf.filter, leaf.item = box, filter, item
    index.loose_casts = 0


cdef inline void move_proxy(DynamicBVH* index, Proxy* proxy, int item, AABB box,
                            CollisionFilter filter) noexcept nogil:
    """As `make_loose`, for an item whose filter is as it was."""
    if proxy.tier < 0 or not move_within_tier(index.tiers + proxy.tier, proxy.place, box):
        make_loose(index, proxy, item, box, filter)


cdef inline int prepare_removals(DynamicBVH* index, ProxyTable* table,
                                 Py_ssize_t count) except -1 nogil:
    """The last loose leaves fill the gaps that removals leave, so their proxies will change."""
    cdef Py_ssize_t place
    for place in range(max(index.loose.count - count, 0), index.loose.count):
        own_proxy(table, loose_leaves(index)[place].item)
    return 0


cdef inline void remove_proxy(DynamicBVH* index, ProxyTable* table, Proxy* proxy) noexcept nogil:
    """Own the proxy, and call `prepare_removals`, first."""
    cdef Leaf last
    if proxy.tier >= 0:
        leave_tier(index, proxy)
    elif proxy.tier == LOOSE:
        index.loose.count -= 1
        last = loose_leaves(index)[index.loose.count]
        loose_leaves(index)[proxy.place], proxy_at(table, last.item).place = last, proxy.place
    proxy.tier = NOWHERE


cdef inline int list_items(const DynamicBVH* index, const ProxyTable* table,
                           int* items) noexcept nogil:
    """Writes all the items, except perhaps those with empty boxes. Returns how many."""
    cdef const Tier* tier
    cdef int count = 0, number, i
    for number in range(index.tier_end):
        if (tier := index.tiers[number].tier) != NULL:
            for i in range(tier.count):
                if proxy_at(table, tier.items[i]).tier == number:
                    items[count] = tier.items[i]
                    count += 1
    for i in range(index.loose.count):
        items[count + i] = loose_leaves(index)[i].item
    return count + index.loose.count


cdef inline int choose_tiers_to_merge(const DynamicBVH* index, bint* is_merged) noexcept nogil:
    """Those that are small beside the new tier, or half empty. Returns its number of items."""
    cdef const TierInUse* used
    cdef int count = index.loose.count, number = 0
    memset(is_merged, 0, MAX_TIERS * sizeof(bint))
    while number < index.tier_end:
        used = index.tiers + number
        if used.tier != NULL and not is_merged[number] and (
                used.live <= TIER_RATIO * <int64_t>count or 2 * used.live < used.tier.count
                or number == MAX_TIERS - 1):  # the last number is kept free for the new tier
            is_merged[number], count = True, count + used.live
            number = 0  # the new tier has grown, so larger ones may now be small beside it
        else:
            number += 1
    return count


cdef inline int list_leaves(const DynamicBVH* index, ProxyTable* table, const bint* is_merged,
                            Leaf* leaves) except -1 nogil:
    """Those of the new tier. It owns their proxies, so that nothing can fail once that is built."""
    cdef const Proxy* proxy
    cdef const Tier* tier
    cdef int count = 0, number, i
    for number in range(index.tier_end):
        if not is_merged[number]:
            continue
        tier = index.tiers[number].tier
        for i in range(tier.count):
            if proxy_at(table, tier.items[i]).tier == number:
                proxy = own_proxy(table, tier.items[i])
                leaves[count].box = lane_box(tier.tree.nodes + proxy.place // 4, proxy.place % 4)
                leaves[count].filter, leaves[count].item = tier.filters[proxy.place], tier.items[i]
                count += 1
    for i in range(index.loose.count):
        own_proxy(table, loose_leaves(index)[i].item)
        if not is_empty(loose_leaves(index)[i].box):
            leaves[count] = loose_leaves(index)[i]
            count += 1
    return count


cdef inline void install_tier(DynamicBVH* index, ProxyTable* table, Tier* tier) noexcept nogil:
    cdef int number = 0, place, child
    cdef Proxy* proxy
    while index.tiers[number].tier != NULL:
        number += 1
    index.tiers[number].tier, index.tiers[number].live = tier, tier.count
    index.tiers[number].casts, index.tier_end = 0, max(index.tier_end, number + 1)
    for place in range(4 * tier.tree.node_count):
        if (child := tier.tree.nodes[place // 4].child[place % 4]) < 0:
            proxy = proxy_at(table, ~child)
            proxy.tier, proxy.place = number, place


cdef inline int rebuild(DynamicBVH* index, ProxyTable* table) except -1 nogil:
    """Makes one tier of the loose boxes and the small tiers. If it fails, nothing changes."""
    cdef bint is_merged[MAX_TIERS]
    cdef Leaf* leaves = <Leaf*>allocate(choose_tiers_to_merge(index, is_merged), sizeof(Leaf))
    cdef Tier* tier = NULL
    cdef int count, i
    try:
        if (count := list_leaves(index, table, is_merged, leaves)):
            tier = build_tier(leaves, count)
    finally:
        free(leaves)
    for i in range(index.loose.count):
        proxy_at(table, loose_leaves(index)[i].item).tier = NOWHERE
    for i in range(index.tier_end):
        if is_merged[i]:
            drop_owner(<Shared*>index.tiers[i].tier)
            index.tiers[i].tier = NULL
    while index.tier_end and index.tiers[index.tier_end - 1].tier == NULL:
        index.tier_end -= 1
    index.loose.count, index.has_sparse_tier = 0, False
    if tier != NULL:
        install_tier(index, table, tier)
    if COLLIDE_CHECKS:
        validate_dynamic_bvh(index, table, tier)
    return 0


cdef inline void validate_dynamic_bvh(const DynamicBVH* index, const ProxyTable* table,
                                      const Tier* newest) noexcept nogil:
    """It skips the tiers that are far larger than the newest, and so costs what a rebuild does."""
    cdef const Proxy* proxy
    cdef const Tier* tier
    cdef int number, live, i
    for number in range(index.tier_end):
        tier, live = index.tiers[number].tier, 0
        if tier == NULL or newest == NULL or tier.count > 64 * <int64_t>newest.count:
            continue
        for i in range(tier.count):
            proxy = proxy_at(table, tier.items[i])
            if proxy.tier == number:
                require(tier.tree.nodes[proxy.place // 4].child[proxy.place % 4] == ~tier.items[i],
                        "a proxy knows its item's lane")
                live += 1
        require(live == index.tiers[number].live, "a tier knows how many of its items are left")
        require(validate_subtree(tier.tree.nodes, 0, 0) >= live, "a tier's tree holds its items")


cdef inline int rebuild_if_due(DynamicBVH* index, ProxyTable* table) except -1 nogil:
    """Call it before a search, to keep that quick."""
    return rebuild(index, table) if index.loose.count > MAX_LOOSE or index.has_sparse_tier else 0


cdef inline int prepare_for_casts(DynamicBVH* index, ProxyTable* table, Py_ssize_t count,
                                  bint is_static) except -1 nogil:
    """Builds what pays for so many more casts: at once if the boxes are static, and else when the
    casts since they last moved have cost about as much as building would."""
    cdef TierInUse* used
    cdef int number
    index.loose_casts += count
    if index.loose.count > FEW_PARTS and index.loose_casts > CASTS_PER_REBUILD:
        rebuild(index, table)
    rebuild_if_due(index, table)
    for number in range(index.tier_end):
        used = index.tiers + number
        if used.tier != NULL and used.live > MANY_PARTS and built_ray_grid(used.tier) == NULL:
            used.casts += count
            if is_static or used.casts > used.live:
                add_ray_grid(used.tier)
    return 0


cdef inline int copy_dynamic_bvh(DynamicBVH* copy, const DynamicBVH* index) except -1 nogil:
    """`copy` must be empty."""
    cdef Buffer loose = new_buffer()
    cdef int number
    copy_buffer(&loose, &index.loose, sizeof(Leaf))
    copy[0] = index[0]
    copy.loose = loose
    for number in range(index.tier_end):
        add_owner(<Shared*>index.tiers[number].tier)
    return 0


cdef inline void close_dynamic_bvh(DynamicBVH* index) noexcept nogil:
    cdef int number
    for number in range(index.tier_end):
        drop_owner(<Shared*>index.tiers[number].tier)
    free(index.loose.items)
    memset(index, 0, sizeof(DynamicBVH))


cdef struct DynamicCursor:
    # Yields the items of some indexes: by box and slab, or by a probe within a shrinking limit. It
    # skips most of those that the query's filter does not see. For a moving probe, an item may come
    # more than once.
    const DynamicBVH* index
    const DynamicBVH* last_index
    const ProxyTable* table
    CollisionFilter query
    const Tier* skipped  # a tier that the caller searches in another way, or NULL
    GapBound gap  # for each tier's `Pruning`, with `shape`
    const void* shape
    bint by_probe
    int tier  # the number of the one that is open, or was last
    bint is_in_tier
    Py_ssize_t next_loose
    OverlapCursor overlaps
    BestFirst search


cdef inline void start_dynamic(DynamicCursor* cursor, const DynamicBVH* indexes, int count,
                               const ProxyTable* table, CollisionFilter query) noexcept nogil:
    """Call `seek_by_box` or `seek_by_probe` next."""
    cursor.index, cursor.last_index, cursor.table = indexes, indexes + count - 1, table
    cursor.query, cursor.skipped, cursor.gap = query, NULL, NULL
    cursor.tier, cursor.is_in_tier, cursor.next_loose = -1, False, 0


cdef inline void seek_by_box(DynamicCursor* cursor, AABB near, Slab slab) noexcept nogil:
    cursor.by_probe, cursor.overlaps.box, cursor.overlaps.slab = False, near, slab


cdef inline void seek_by_probe(DynamicCursor* cursor, Probe probe) noexcept nogil:
    cursor.by_probe, cursor.search.probe = True, probe


cdef inline void prune_by_gap(DynamicCursor* cursor, GapBound gap, const void* shape,
                              double squared_reach) noexcept nogil:
    """From now on, in the open tier too. The reach is for a search by box."""
    cursor.gap, cursor.shape, cursor.overlaps.squared_reach = gap, shape, squared_reach
    cursor.overlaps.pruning.gap, cursor.overlaps.pruning.shape = gap, shape
    cursor.search.pruning.gap, cursor.search.pruning.shape = gap, shape


cdef inline void open_tier(DynamicCursor* cursor, const Tier* tier) noexcept nogil:
    cdef const RayGrid* grid
    if not cursor.by_probe:
        start_overlaps(&cursor.overlaps, tier.tree, cursor.overlaps.box, cursor.overlaps.slab)
        prune_by_filter(&cursor.overlaps.pruning, tier, cursor.query)
        cursor.overlaps.pruning.gap, cursor.overlaps.pruning.shape = cursor.gap, cursor.shape
        return
    if cursor.search.probe.moving:
        grid = ray_grid_for(tier, cursor.query)
        if grid != NULL and suits_ray_grid(grid, cursor.search.probe.box):
            start_grid_search(&cursor.search, grid)
            return
    start_best_first(&cursor.search, tier.tree)
    prune_by_filter(&cursor.search.pruning, tier, cursor.query)
    cursor.search.pruning.gap, cursor.search.pruning.shape = cursor.gap, cursor.shape


cdef inline bint open_next_tier(DynamicCursor* cursor) noexcept nogil:
    cdef const Tier* tier
    while cursor.tier + 1 < cursor.index.tier_end:
        cursor.tier += 1
        tier = cursor.index.tiers[cursor.tier].tier
        if tier != NULL and tier != cursor.skipped:
            open_tier(cursor, tier)
            cursor.is_in_tier = True
            return True
    return False


cdef inline const Proxy* next_loose(DynamicCursor* cursor, double limit) noexcept nogil:
    cdef const Leaf* leaf
    cdef Py_ssize_t place
    for place in range(cursor.next_loose, cursor.index.loose.count):
        leaf = loose_leaves(cursor.index) + place
        if (rank_of(&cursor.search.probe, leaf.box) <= lesser(limit, MAX_RANK) if cursor.by_probe
                else boxes_meet(leaf.box, cursor.overlaps.box)):
            cursor.next_loose = place + 1
            return proxy_at(cursor.table, leaf.item)
    return NULL


cdef inline const Proxy* next_in_dynamic(DynamicCursor* cursor, double limit) noexcept nogil:
    """NULL at the end."""
    cdef const Proxy* proxy
    cdef int item
    while True:
        while cursor.is_in_tier or open_next_tier(cursor):
            item = (next_best(&cursor.search, limit) if cursor.by_probe
                    else next_overlap(&cursor.overlaps))
            if item == NO_ITEM:
                cursor.is_in_tier = False
            elif (proxy := proxy_at(cursor.table, item)).tier == cursor.tier:
                return proxy
        proxy = next_loose(cursor, limit)
        if proxy != NULL or cursor.index == cursor.last_index:
            return proxy
        cursor.index, cursor.tier, cursor.next_loose = cursor.index + 1, -1, 0


cdef struct BoxQuery:
    AABB box
    Slab slab
    CollisionFilter filter


cdef struct QueryItem:
    # One of several queries, and an item that it has found, or on the way, a node's child.
    int query
    int item


cdef inline int traverse_together(const DynamicBVH* index, int number, const ProxyTable* table,
                                  const BoxQuery* queries, int count,
                                  Buffer* queue) except -1 nogil:
    """Breadth first, with the end of `queue` as the queue. Only the items found stay in it."""
    cdef const Tier* tier = index.tiers[number].tier
    cdef bint is_intact = index.tiers[number].live == tier.count
    cdef Py_ssize_t head = queue.count, kept = queue.count
    cdef QueryItem* tail = <QueryItem*>append(queue, count, sizeof(QueryItem))
    cdef const BoxQuery* query
    cdef const Node* node
    cdef QueryItem reached
    cdef int added = 0, lanes, lane, i
    cdef bint needs_filters = False
    for i in range(count):
        tail[added].query, tail[added].item = i, 0
        added += not is_empty(queries[i].box)
        needs_filters |= not filters_agree(queries[i].filter, tier.common)
    queue.count -= count - added
    while head < queue.count:
        reached = (<QueryItem*>queue.items)[head]
        head += 1
        if reached.item < 0:
            reached.item = ~reached.item
            (<QueryItem*>queue.items)[kept] = reached
            prefetch(proxy_at(table, reached.item))
            kept += is_intact or proxy_at(table, reached.item).tier == number
            continue
        node, query = tier.tree.nodes + reached.item, queries + reached.query
        lanes = lanes_near(node, &query.box, &query.slab)
        if needs_filters:
            lanes &= lanes_seen(query.filter, tier.filters + 4 * reached.item)
        tail, added = <QueryItem*>append(queue, 4, sizeof(QueryItem)), 0
        for lane in range(4):
            tail[added].query, tail[added].item = reached.query, node.child[lane]
            added += (lanes >> lane) & 1
        queue.count -= 4 - added
    queue.count = kept
    return 0


cdef inline int query_together(const DynamicBVH* index, const ProxyTable* table,
                               const BoxQuery* queries, int count, Buffer* found) except -1 nogil:
    """Appends a QueryItem for each item that a query's box meets and its filter sees.

    One query alone would wait for every node's memory. Here the waits of several overlap.
    """
    cdef const Leaf* leaf
    cdef QueryItem reached
    cdef Py_ssize_t i
    cdef int query
    for i in range(index.tier_end):
        if index.tiers[i].tier != NULL:
            traverse_together(index, i, table, queries, count, found)
    for i in range(index.loose.count):
        leaf = loose_leaves(index) + i
        for query in range(count):
            if boxes_meet(leaf.box, queries[query].box) and sees(queries[query].filter,
                                                                 leaf.filter):
                reached.query, reached.item = query, leaf.item
                (<QueryItem*>append(found, 1, sizeof(QueryItem)))[0] = reached
    return 0
