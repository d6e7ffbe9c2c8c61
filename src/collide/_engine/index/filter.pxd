# Collision filtering by groups and masks, as in Box2D.

from libc.stdint cimport uint64_t


cdef struct CollisionFilter:
    uint64_t group
    uint64_t mask


cdef inline bint filters_agree(CollisionFilter a, CollisionFilter b) noexcept nogil:
    return (a.group & b.mask != 0) & (b.group & a.mask != 0)


cdef inline CollisionFilter filter_of(uint64_t group, uint64_t mask) noexcept nogil:
    cdef CollisionFilter filter
    filter.group, filter.mask = group, mask
    return filter


cdef inline bint sees(CollisionFilter query, CollisionFilter other) noexcept nogil:
    """As `filters_agree`, except that a query with no group is hidden by no mask."""
    return (query.mask & other.group != 0) & ((query.group & other.mask != 0) | (query.group == 0))


cdef inline int lanes_seen(CollisionFilter query, const CollisionFilter* lanes) noexcept nogil:
    """The mask of those among a node's four filters that the query sees."""
    return (sees(query, lanes[0]) | sees(query, lanes[1]) << 1 | sees(query, lanes[2]) << 2
            | sees(query, lanes[3]) << 3)
