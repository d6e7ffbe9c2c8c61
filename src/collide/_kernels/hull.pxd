from collide._geom.vec cimport Vec


cdef void sort_points(Vec* points, Py_ssize_t count) noexcept nogil
cdef int convex_hull(Vec* points, int count, Vec* hull) noexcept nogil
