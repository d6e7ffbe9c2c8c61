from collide._geom.vec cimport Vec
from collide._kernels.geom cimport Geom
from collide._kernels.manifold cimport Contact
from collide._kernels.obstacle cimport Room


cdef struct Touch:
    # A convex piece of each shape. They touch once b has moved.
    const Geom* a
    const Geom* b
    Vec normal
    double gap  # zero but for rounding


cdef struct Touches:
    const Touch* items
    Py_ssize_t count
    Vec move
    double tolerance
    Room* room


cdef int is_in_seam(const Touches* touches) except -1 nogil
cdef int parting_step(const Touches* touches, Vec normal, Vec* step) except -1 nogil
cdef int resting_normal(const Touches* touches, Vec* normal) except -1 nogil
cdef void set_outer_points(const Touches* touches, Contact* contact) noexcept nogil
