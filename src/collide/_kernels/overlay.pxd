from collide._geom.vec cimport Vec
from collide._kernels.geom cimport Geom


cdef enum:
    # What can be true somewhere along an edge, as bits.
    INTERIORS_MEET = 1
    B_LEAVES_A = 2


cdef int facts_along(Vec p, Vec q, const Geom* a, const Geom* b) except -1 nogil
