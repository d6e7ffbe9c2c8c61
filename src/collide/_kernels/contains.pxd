from collide._kernels.geom cimport Geom


cdef int contains(const Geom* a, const Geom* b) except -1 nogil
