from collide._kernels.geom cimport Geom


cdef int interiors_meet(const Geom* a, const Geom* b) except -1 nogil
