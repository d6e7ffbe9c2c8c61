"""Keeps a shelf of moving boxes in order. shelf.pxd explains it."""

from libc.stdlib cimport free

from collide._geom.memory cimport allocate
from collide._geom.vec cimport Box, box_holds, empty_box, is_empty
from collide._index.tree cimport Node, build_tree, node_box, set_lane_box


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
