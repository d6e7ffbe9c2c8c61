from collide._kernels.geom cimport Geom
from collide._kernels.manifold cimport Contact


cdef int escape(const Geom* a, const Geom* b, Contact* contact) except -1 nogil
