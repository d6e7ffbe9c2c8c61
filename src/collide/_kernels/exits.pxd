from collide._geom.memory cimport Buffer
from collide._geom.vec cimport Vec
from collide._kernels.obstacle cimport Obstacle


cdef struct Exit:
    # A move that may be the shortest way out.
    double distance
    Vec move
    Vec normal


cdef struct Exits:
    Buffer heap
    double nearest  # exits outside this range of distances are not kept
    double furthest
    double tolerance


cdef int add_own_exits(Exits* exits, const Obstacle* obstacle, bint with_corners) except -1 nogil
cdef int add_shared_exits(Exits* exits, const Obstacle* a, const Obstacle* b) except -1 nogil
cdef bint take_nearest(Exits* exits, Exit* out) noexcept nogil
