from collide._geom.memory cimport Buffer
from collide._geom.rotation cimport Pose
from collide._geom.vec cimport Vec
from collide._world.store cimport Store


cdef int slide(const Store* store, int slot, Vec motion, Pose* pose, Buffer* hits) except -1 nogil
