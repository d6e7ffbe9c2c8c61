from libc.stdint cimport uint64_t

from collide._geom.memory cimport Buffer
from collide._geom.rotation cimport Pose
from collide._geom.vec cimport Vec
from collide._world.store cimport Store


cdef int slide(const Store* store, int slot, Vec motion, uint64_t mask, Pose* pose,
               Buffer* hits) except -1 nogil
