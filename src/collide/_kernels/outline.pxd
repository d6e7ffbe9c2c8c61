from collide._geom.exact cimport Reach
from collide._geom.vec cimport Vec
from collide._kernels.geom cimport Geom


cdef int locate(const Geom* g, Vec p) except -1 nogil
cdef bint surely_clear(const Geom* g, const Geom* shape) noexcept nogil
cdef int vertex_inside(const Geom* g, const Geom* container) except -2 nogil
cdef int outlines_meeting(const Geom* a, const Geom* b, int enough) except -1 nogil
cdef int edges_gap(Vec a, Vec b, Vec c, Vec d, const Reach* reach) noexcept nogil
cdef int outlines_gap(const Geom* a, const Geom* b, const Reach* reach, int enough) except -2 nogil
cdef int convex_gap(const Geom* a, const Geom* b) noexcept nogil
