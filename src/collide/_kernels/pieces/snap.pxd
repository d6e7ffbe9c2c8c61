from collide._geom.memory cimport Buffer
from collide._kernels.pieces.rings cimport Rings


cdef int snap_round(Rings rings, bint keep_vertices, Buffer* vertices,
                    Buffer* following) except -1 nogil
