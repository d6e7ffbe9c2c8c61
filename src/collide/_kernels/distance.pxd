from collide._geom.vec cimport Vec
from collide._kernels.geom cimport Geom


cdef double distance(const Geom* a, const Geom* b) except -1 nogil
cdef double distance_within(const Geom* a, const Geom* b, double limit) except -1 nogil
cdef int closest_points(const Geom* a, const Geom* b, bint meet, Vec* on_a,
                        Vec* on_b) except -1 nogil
