from collide._geom.rotation cimport Pose
from collide._geom.vec cimport Vec
from collide._kernels.geom cimport CAPSULE, Fields, Geom, axis_of, shape_primitive


cdef void release(Geom* g) noexcept nogil
cdef int reserve_outline(Geom* g, int kind, int count, bint has_holes) except -1 nogil
cdef void finish_outline(Geom* g) noexcept nogil
cdef void find_core(Geom* g) noexcept nogil
cdef int set_convex(Geom* g, const Vec* corners, int count) except -1 nogil
cdef int reserve_parts(Geom* g, int count) except -1 nogil
cdef void finish_compound(Geom* g) noexcept nogil
cdef int copy_geom(Geom* copy, const Geom* g) except -1 nogil
cdef int place(Geom* placed, const Geom* g, const Pose* pose) except -1 nogil
cdef int scale(Geom* scaled, const Geom* g, Vec factors) except -1 nogil
cdef bint is_valid(const Geom* g) noexcept nogil


cdef inline void set_turned_primitive(Geom* g, int kind, Fields fields, Vec axis) noexcept nogil:
    """For a caller that already knows `axis_of(kind, fields)`."""
    if g.kind > CAPSULE or g.caches != NULL:
        release(g)
    shape_primitive(g, kind, fields, axis)


cdef inline void set_primitive(Geom* g, int kind, Fields fields) noexcept nogil:
    set_turned_primitive(g, kind, fields, axis_of(kind, fields))
