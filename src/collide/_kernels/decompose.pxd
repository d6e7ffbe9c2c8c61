from collide._geom.memory cimport Buffer
from collide._geom.vec cimport Vec


cdef int decompose(const Vec* vertices, const int* following, int count, int max_vertices,
                   Buffer* corners, Buffer* sizes) except -1 nogil
