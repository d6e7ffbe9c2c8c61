from collide._geom.signals cimport poll_signals
from collide._geom.vec cimport Vec
from collide._kernels.geom cimport Geom
from collide._kernels.manifold cimport Contact
from collide._kernels.obstacle cimport Room


cdef enum:
    NUDGE = 4096  # a trial move, in tolerances: far above rounding, and far below any feature


cdef struct Effort:
    # Counts work, in pairs of pieces looked at.
    long long spent
    long long allowed
    unsigned int ticks
    double polled


cdef struct Touch:
    # A convex piece of each shape. They touch once b has moved.
    const Geom* a
    const Geom* b
    Vec normal
    double gap  # zero but for rounding


cdef struct Touches:
    Touch* items
    Py_ssize_t count
    Vec move
    double tolerance
    Room* room
    Effort* effort


cdef int is_in_seam(Touches* touches) except -1 nogil
cdef int parting_step(const Touches* touches, Vec normal, Vec* step) except -1 nogil
cdef int resting_normal(const Touches* touches, Vec* normal) except -1 nogil
cdef void set_outer_points(const Touches* touches, Contact* contact) noexcept nogil


cdef inline int tick(Effort* effort) except -1 nogil:
    """Lets Ctrl-C through now and then."""
    effort.ticks += 1
    return poll_signals(&effort.polled) if effort.ticks % 1024 == 0 else 0


cdef inline bint is_used_up(const Effort* effort) noexcept nogil:
    return effort.spent > effort.allowed
