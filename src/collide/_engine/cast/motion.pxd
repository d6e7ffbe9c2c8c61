# A motion, and what one convex piece's motion meets at another.

from collide._engine.base.vec cimport Vec, unit
from collide._engine.contact.manifold cimport padding_for
from collide._engine.shape.geom cimport Geom, is_degenerate


cdef extern from * nogil:
    # The work of a turning sweep grows with the number of revolutions.
    const double MAX_TURN "1e4"


cdef struct Motion:
    Vec move
    Vec forward  # of length one
    double distance
    double turn
    Vec pivot


cdef struct TimeOfImpact:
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
    double gap  # beside the path; past the tolerance, it counts only as the far side of a seam
    double slope  # if positive, the gap closes up to the end; if negative, it opens from the start
    double tolerance
    int side
    bint mover_is_thin
    bint target_is_thin
    const Geom* mover
    const Geom* target
    long long index


cdef enum Outcome:
    CLEAR = 0
    IMPACT = 1
    GRAZE = 2  # a glancing impact is both


cdef inline double stopping_gap(const Geom* mover, const Geom* target,
                                double tolerance) noexcept nogil:
    """Two things with no area stop well apart: only the gap tells which side each is on."""
    return 2 * tolerance if is_degenerate(
        mover) and is_degenerate(target) else padding_for(tolerance)


cdef inline double on_line_gap(double tolerance) noexcept nogil:
    """Within this of a line, a point is on neither side of it."""
    return 0.4 * padding_for(tolerance)


cdef inline Motion motion_of(Vec move, double turn, Vec pivot) noexcept nogil:
    cdef Motion motion
    motion.move, motion.turn, motion.pivot, motion.forward = move, turn, pivot, unit(move)
    motion.distance = move.x * motion.forward.x + move.y * motion.forward.y
    return motion
