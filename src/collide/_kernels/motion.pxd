# A motion, and what one convex piece's motion meets at another.

from collide._geom.vec cimport Vec, unit
from collide._kernels.geom cimport Geom


cdef extern from * nogil:
    # The work of a turning sweep grows with the number of revolutions.
    const double MAX_TURN "1e4"


cdef struct Motion:
    Vec move
    Vec forward  # of length one
    double distance
    double turn
    Vec pivot


cdef struct Impact:
    double fraction
    double safe_fraction  # rounded down
    Vec normal  # from the target to the mover
    bint at_corner  # so the normal is one of several
    const Geom* mover
    const Geom* target
    Vec point  # set only for a turning mover


cdef enum:
    ON_LEFT = 1
    ON_RIGHT = 2
    IN_LINE = 3


cdef struct Graze:
    # A stretch of the path, in distances, along which a piece with no width touches another.
    double start
    double end
    double tolerance
    int side
    bint mover_is_thin
    bint target_is_thin
    const Geom* mover
    const Geom* target
    long long index


cdef enum Outcome:
    CLEAR
    IMPACT
    GRAZE


cdef inline Motion motion_of(Vec move, double turn, Vec pivot) noexcept nogil:
    cdef Motion motion
    motion.move, motion.turn, motion.pivot, motion.forward = move, turn, pivot, unit(move)
    motion.distance = move.x * motion.forward.x + move.y * motion.forward.y
    return motion
