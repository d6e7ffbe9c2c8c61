# An index for boxes that come, go and move: a few trees of very different sizes, and a short list
# of loose boxes. A box that moves leaves a blank in its tree and becomes loose. When the loose ones
# are many, they and the smallest trees become a new tree, so each box is rebuilt about log n times.

from collide._geom.memory cimport Buffer
from collide._geom.vec cimport Box, boxes_meet, lesser
from collide._index.search cimport Probe, Search, next_in_search, rank_of, start_search
from collide._index.tree cimport NO_ITEM, Slab, Tree, Walk, next_in_walk, start_walk


cdef enum:
    MAX_TIERS = 16
    LOOSE = -1
    NOWHERE = -2


cdef struct Spot:
    # Where an item is kept.
    Box box
    int tier  # or LOOSE, or NOWHERE
    int lane  # four times the node, plus the lane


cdef struct Tier:
    Tree* tree  # NULL if unused
    int* items
    int built  # how many items it started with
    int live


cdef struct Shelf:
    # Zeroed memory is an empty shelf. `loose` must have room for every item.
    Tier tiers[MAX_TIERS]
    int tier_end  # no tier from here on is in use
    Buffer loose


cdef struct Errand:
    # One of several searches by box and slab, and a node or an item that it has reached.
    int number
    int target


cdef void shelve(Shelf* shelf, Spot* spots, int item, Box box) noexcept nogil
cdef int tidy(Shelf* shelf, Spot* spots) except -1 nogil
cdef void clear_shelf(Shelf* shelf) noexcept nogil
cdef int browse_together(const Shelf* shelf, const Spot* spots, const Box* boxes, const Slab* slabs,
                         int count, Buffer* errands) except -1 nogil


cdef struct Browse:
    # Yields the items of some shelves: by box and slab, or by a probe within a shrinking limit.
    const Shelf* shelf
    const Shelf* last
    const Spot* spots
    bint by_probe
    int tier
    const int* items  # of the tier that is open, or NULL
    Py_ssize_t next_loose
    Walk walk
    Search search


cdef inline void start_browse(Browse* browse, const Shelf* shelves, int count,
                              const Spot* spots) noexcept nogil:
    browse.shelf, browse.last, browse.spots = shelves, shelves + count - 1, spots
    browse.tier, browse.items, browse.next_loose = 0, NULL, 0


cdef inline void browse_by_box(Browse* browse, Box near, Slab slab) noexcept nogil:
    browse.by_probe, browse.walk.box, browse.walk.slab = False, near, slab


cdef inline void browse_by_probe(Browse* browse, Probe probe) noexcept nogil:
    browse.by_probe, browse.search.probe = True, probe


cdef inline bint open_next_tier(Browse* browse) noexcept nogil:
    cdef const Tier* tier
    while browse.tier < browse.shelf.tier_end:
        tier = browse.shelf.tiers + browse.tier
        browse.tier += 1
        if tier.tree == NULL:
            continue
        browse.items = tier.items
        if browse.by_probe:
            start_search(&browse.search, tier.tree)
        else:
            start_walk(&browse.walk, tier.tree, browse.walk.box, browse.walk.slab)
        return True
    return False


cdef inline int next_loose(Browse* browse, double limit) noexcept nogil:
    cdef int item
    cdef Box b
    while browse.next_loose < browse.shelf.loose.count:
        item = (<int*>browse.shelf.loose.items)[browse.next_loose]
        browse.next_loose += 1
        b = browse.spots[item].box
        if (rank_of(&browse.search.probe, b) <= lesser(limit, 1e308) if browse.by_probe
                else boxes_meet(b, browse.walk.box)):
            return item
    return NO_ITEM


cdef inline int next_in_browse(Browse* browse, double limit) noexcept nogil:
    cdef int found
    while True:
        while browse.items != NULL or open_next_tier(browse):
            found = (next_in_search(&browse.search, limit) if browse.by_probe
                     else next_in_walk(&browse.walk))
            if found != NO_ITEM:
                return browse.items[found]
            browse.items = NULL
        found = next_loose(browse, limit)
        if found != NO_ITEM or browse.shelf == browse.last:
            return found
        browse.shelf, browse.tier, browse.next_loose = browse.shelf + 1, 0, 0
