# Collision filtering by groups and masks, as in Box2D.

from libc.stdint cimport uint64_t


cdef struct CollisionFilter:
    uint64_t group
    uint64_t mask


cdef inline bint filters_agree(CollisionFilter a, CollisionFilter b) noexcept nogil:
    return (a.group & b.mask != 0) & (b.group & a.mask != 0)
