from collide._kernels.geom cimport Geom
from collide._kernels.manifold cimport Contact


cdef double escape(const Geom* a, const Geom* b, Contact* contact, bint* clean) except -1 nogil
