from collide._geom.memory cimport Buffer
from collide._geom.vec cimport Vec
from collide._kernels.geom cimport Geom
from collide._kernels.obstacle cimport Room


cdef struct Meeting:
    # Two convex pieces that touch somewhere along a sweep.
    const Geom* mover
    const Geom* target


cdef int settle_normal(Buffer* meetings, Vec move, Vec forward, Room* room,
                       Vec* normal) except -1 nogil
