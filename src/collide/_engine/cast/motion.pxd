# A motion, and what one convex piece's motion meets at another.

from collide._engine.base.constants cimport LINE_GAP, NEAR, PADDING
from collide._engine.base.rotation cimport Pose, pose_at, turned
from collide._engine.base.vec cimport Vec, advanced, dot, left_of, minus, times, unit, vec
from collide._engine.contact.encounter cimport (
    Encounter, Pair, Touches, list_touches, open_encounter,
)
from collide._engine.shape.build cimport place_geom
from collide._engine.shape.geom cimport Geom, is_degenerate


cdef struct Motion:
    Vec move
    Vec forward  # of length one
    double distance
    double turn
    Vec pivot
    bint stops_at_penetration  # if not, an overlap that it starts in and leaves is no hit


cdef struct TimeOfImpact:
    double fraction
    double safe_fraction  # rounded down
    Vec normal  # from the target to the mover
    bint at_corner  # so the normal is one of several, and may be an internal edge's
    Vec point  # set only for a turning mover
    Pair pair


cdef inline Motion motion_of(Vec move, double turn, Vec pivot) noexcept nogil:
    cdef Motion motion
    motion.move, motion.turn, motion.pivot, motion.forward = move, turn, pivot, unit(move)
    motion.distance, motion.stops_at_penetration = dot(move, motion.forward), True
    return motion


cdef inline Vec velocity_at(const Motion* motion, double fraction, Vec point) noexcept nogil:
    """Of the mover's point that is there at that fraction."""
    cdef Vec arm = minus(point, advanced(motion.pivot, motion.move, fraction))
    return advanced(motion.move, left_of(arm), motion.turn)


cdef inline double stopping_gap(const Pair* pair, double tolerance) noexcept nogil:
    return tolerance * (LINE_GAP if are_both_degenerate(pair) else PADDING)


cdef inline bint are_both_degenerate(const Pair* pair) noexcept nogil:
    return is_degenerate(pair.fixed) and is_degenerate(pair.moving)


cdef inline int list_touches_on_the_way(const Encounter* encounter, const Motion* motion,
                                        double fraction, double reach, Geom* turned_shape,
                                        Touches* touches) except -1 nogil:
    """What touches at that fraction. The caller clears `turned_shape`, and later releases it."""
    cdef Encounter there
    cdef Pose pose
    if motion.turn == 0 or fraction == 0:
        return list_touches(encounter, times(motion.move, fraction), NEAR, reach, touches)
    pose = pose_at(0, 0, motion.turn * fraction)
    pose.position = minus(advanced(motion.pivot, motion.move, fraction),
                          turned(motion.pivot, pose.axis))
    place_geom(turned_shape, encounter.shape, &pose)
    open_encounter(&there, encounter.solid, turned_shape)
    return list_touches(&there, vec(0, 0), NEAR, reach, touches)
