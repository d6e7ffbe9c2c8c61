"""Keeps a shelf of moving boxes in order. shelf.pxd explains it."""

from libc.stdlib cimport free

from collide._geom.memory cimport Buffer, allocate, append
from collide._geom.vec cimport Box, box_holds, boxes_meet, empty_box, is_empty
from collide._index.tree cimport Node, Slab, build_tree, lanes_near, node_box, set_lane_box


cdef enum:
    FEW_LOOSE = 16
    TIER_RATIO = 4


cdef void shelve(Shelf* shelf, Spot* spots, int item, Box box) noexcept nogil:
    """Adds or moves an item. An empty box takes it away. It allocates nothing."""
    cdef Spot* spot = spots + item
    cdef Node* node
    spot.box = box
    if spot.tier >= 0:
        node = shelf.tiers[spot.tier].tree.nodes + spot.lane // 4
        if not is_empty(box) and box_holds(node_box(node), box):
            set_lane_box(node, spot.lane % 4, box)
            return
        set_lane_box(node, spot.lane % 4, empty_box())
        shelf.tiers[spot.tier].live -= 1
        spot.tier = NOWHERE
    if spot.tier == NOWHERE and not is_empty(box):
        spot.tier = LOOSE
        (<int*>shelf.loose.items)[shelf.loose.count] = item
        shelf.loose.count += 1


cdef void drop_tier(Tier* tier) noexcept nogil:
    free(tier.tree)
    free(tier.items)
    tier.tree, tier.items = NULL, NULL


cdef void clear_shelf(Shelf* shelf) noexcept nogil:
    """Forgets every item, whose spots the caller must reset. It keeps the loose list's room."""
    cdef int i
    for i in range(MAX_TIERS):
        drop_tier(shelf.tiers + i)
    shelf.tier_end = shelf.loose.count = 0


cdef void loosen_tier(Shelf* shelf, Spot* spots, int number) noexcept nogil:
    cdef Tier* tier = shelf.tiers + number
    cdef int i
    for i in range(tier.built):
        if spots[tier.items[i]].tier == number:
            spots[tier.items[i]].tier = NOWHERE
            shelve(shelf, spots, tier.items[i], spots[tier.items[i]].box)
    drop_tier(tier)


cdef int loosen_small_tiers(Shelf* shelf, Spot* spots) noexcept nogil:
    """Returns the number of a tier that is unused."""
    cdef Tier* tier
    cdef int number = 0
    while number < shelf.tier_end:
        tier = shelf.tiers + number
        if tier.tree != NULL and (tier.live <= TIER_RATIO * shelf.loose.count
                                  or 2 * tier.live < tier.built or number == MAX_TIERS - 1):
            loosen_tier(shelf, spots, number)
            number = 0  # with more loose, larger tiers qualify
        else:
            number += 1
    while shelf.tier_end and shelf.tiers[shelf.tier_end - 1].tree == NULL:
        shelf.tier_end -= 1
    number = 0
    while shelf.tiers[number].tree != NULL:
        number += 1
    return number


cdef void record_spots(const Tier* tier, int number, Spot* spots) noexcept nogil:
    cdef const Node* node
    cdef int lane
    for lane in range(4 * tier.tree.node_count):
        node = tier.tree.nodes + lane // 4
        if node.child[lane % 4] < 0:
            spots[tier.items[~node.child[lane % 4]]].tier = number
            spots[tier.items[~node.child[lane % 4]]].lane = lane


cdef int tidy(Shelf* shelf, Spot* spots) except -1 nogil:
    """Call it before browsing. If memory runs out, the items just stay loose."""
    if shelf.loose.count <= FEW_LOOSE:
        return 0
    cdef int number = loosen_small_tiers(shelf, spots), count = shelf.loose.count, i
    cdef Tier* tier = shelf.tiers + number
    cdef Box* boxes = <Box*>allocate(count, sizeof(Box))
    try:
        tier.items = <int*>allocate(count, sizeof(int))
        for i in range(count):
            tier.items[i] = (<int*>shelf.loose.items)[i]
            boxes[i] = spots[tier.items[i]].box
        tier.tree = build_tree(boxes, count)
    finally:
        free(boxes)
        if tier.tree == NULL:
            drop_tier(tier)
    for i in range(count):
        spots[tier.items[i]].tier = NOWHERE  # for those with empty boxes, which the tree omits
    record_spots(tier, number, spots)
    tier.built = tier.live = count
    shelf.tier_end, shelf.loose.count = max(shelf.tier_end, number + 1), 0
    return 0


cdef int walk_together(const Tier* tier, const Box* boxes, const Slab* slabs, int count,
                       Buffer* errands) except -1 nogil:
    """Breadth first, with the end of `errands` as the queue. Only finds stay in it."""
    cdef Py_ssize_t head = errands.count, kept = errands.count
    cdef Errand* tail = <Errand*>append(errands, count, sizeof(Errand))
    cdef const Node* node
    cdef Errand errand
    cdef int added = 0, lanes, lane, i
    for i in range(count):
        tail[added].number, tail[added].target = i, 0
        added += not is_empty(boxes[i])
    errands.count -= count - added
    while head < errands.count:
        errand = (<Errand*>errands.items)[head]
        head += 1
        if errand.target < 0:
            errand.target = tier.items[~errand.target]
            (<Errand*>errands.items)[kept] = errand
            kept += 1
            continue
        node = tier.tree.nodes + errand.target
        lanes = lanes_near(node, boxes + errand.number, slabs + errand.number)
        tail, added = <Errand*>append(errands, 4, sizeof(Errand)), 0
        for lane in range(4):
            tail[added].number, tail[added].target = errand.number, node.child[lane]
            added += (lanes >> lane) & 1
        errands.count -= 4 - added
    errands.count = kept
    return 0


cdef int browse_together(const Shelf* shelf, const Spot* spots, const Box* boxes, const Slab* slabs,
                         int count, Buffer* errands) except -1 nogil:
    """Appends the items that each search finds. One search alone waits on every node's memory."""
    cdef Errand errand
    cdef Py_ssize_t i
    cdef int number
    for i in range(shelf.tier_end):
        if shelf.tiers[i].tree != NULL:
            walk_together(shelf.tiers + i, boxes, slabs, count, errands)
    for i in range(shelf.loose.count):
        for number in range(count):
            errand.number, errand.target = number, (<int*>shelf.loose.items)[i]
            if boxes_meet(spots[errand.target].box, boxes[number]):
                (<Errand*>append(errands, 1, sizeof(Errand)))[0] = errand
    return 0
