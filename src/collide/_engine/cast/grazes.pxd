# Stops a piece with no width where it would slip through a seam.
#
# To graze a piece is no hit, and a path down a seam only grazes. So does a path through the joint
# of two lines, or through the place where a corner rests on a floor. What gives them away is a
# neighbour on the other side of the path. Wherever a graze begins, the pairs that touch there are
# asked for one.

from libc.math cimport INFINITY, fabs

from collide._engine.base.constants cimport LINE_GAP, ON_LINE, PADDING, SKIN, STRIDE
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.vec cimport (
    Vec, advanced, cross, dot, greater, left_of, lesser, minus, negated, times, unit, vec,
)
from collide._engine.cast.linear_toi cimport span_of
from collide._engine.cast.motion cimport Motion, TimeOfImpact, are_both_degenerate, stopping_gap
from collide._engine.contact.encounter cimport (
    Encounter, Pair, Touch, Touches, list_touches, touch_at,
)
from collide._engine.contact.minkowski cimport (
    Minkowski, Side, Span, add_normals, separation, side_after, span_across,
)
from collide._engine.shape.geom cimport Geom, is_degenerate, vertices


cdef enum GrazeSide:
    ON_LEFT
    ON_RIGHT
    IN_LINE  # a line that lies along the path


cdef struct Graze:
    # The stretch of the path, in distances, along which it touches a Minkowski difference.
    double start
    double end
    GrazeSide side


cdef inline bint has_no_width(const Geom* piece, Vec forward, double tolerance) noexcept nogil:
    cdef Span span = span_of(piece, vertices(piece)[0], left_of(forward))
    return span.high - span.low <= SKIN * tolerance


cdef inline Graze graze_of(const Minkowski* difference, Vec forward) noexcept nogil:
    """It spans the corners that are near the path, and the sliver that the path cuts off."""
    cdef Span across = span_across(difference, vec(0, 0), forward)
    cdef double tolerance = difference.tolerance, aside, next_aside, along
    cdef double near = fabs(greater(across.low, -across.high)) + tolerance
    cdef const Side* side
    cdef Graze graze
    cdef int i
    graze.start, graze.end = INFINITY, -INFINITY
    graze.side = ON_LEFT if across.high > -across.low else ON_RIGHT
    if greater(across.high, -across.low) <= tolerance and lesser(
            across.high, -across.low) >= -ON_LINE * tolerance:
        graze.side = IN_LINE
    for i in range(difference.count):
        side = difference.sides + i
        aside, next_aside = cross(forward, side.start), cross(
            forward, difference.sides[side_after(difference, i)].start)
        if fabs(fabs(aside) - difference.radius) <= near:
            along = dot(forward, side.start)
            graze.start, graze.end = lesser(graze.start, along), greater(graze.end, along)
        if difference.radius == 0 and lesser(aside, next_aside) < 0 < greater(aside, next_aside):
            along = dot(forward, advanced(side.start, side.along, aside / (aside - next_aside)))
            graze.start, graze.end = lesser(graze.start, along), greater(graze.end, along)
    return graze


cdef inline bint touches_at(const Minkowski* difference, Vec forward, double distance,
                            double tolerance) noexcept nogil:
    return separation(difference, times(forward, distance)).gap <= LINE_GAP * tolerance


cdef inline bint is_other_half(const Touches* touches, const Touch* own, Graze graze,
                               const Touch* other, Vec forward) noexcept nogil:
    """Whether the other pair closes the path from the far side, where the graze begins."""
    cdef double tolerance = touches.tolerance, further = greater(graze.start,
                                                                 0) + STRIDE * tolerance
    cdef Span across = span_across(&other.difference, vec(0, 0), forward)
    cdef Graze second = graze_of(&other.difference, forward)
    cdef bint goes_on = touches_at(&other.difference, forward, further, tolerance)
    cdef bint own_goes_on = touches_at(&own.difference, forward, further, tolerance)
    if second.side == IN_LINE:
        # A face that carries on from the end of a line is no way through it.
        return graze.end > 0 and (goes_on or not own_goes_on) and second.end > 0
    if (across.low >= -ON_LINE * tolerance if graze.side == ON_LEFT
            else across.high <= ON_LINE * tolerance):
        return False
    # A mover may leave the mouth of a seam, but not cross the joint of a line that it is on.
    cdef double behind = 0.25 * PADDING * tolerance
    if are_both_degenerate(&own.pair) or are_both_degenerate(&other.pair):
        behind = -behind
    if lesser(across.high, -across.low) > tolerance:  # the path crosses it, perhaps at a low angle
        return (goes_on or are_both_degenerate(&own.pair)) and (own_goes_on or graze.end > behind)
    return (goes_on or second.end > behind) and (own_goes_on or graze.end > behind)


cdef inline int is_pinched(const Touches* touches, const Touch* own, Graze graze, Vec forward,
                           long long* index) except -1 nogil:
    """`touches` are those where the graze begins. It lowers `index` to a pair that begins with it.
    """
    cdef double tolerance = touches.tolerance
    cdef bint mover_is_narrow = has_no_width(own.pair.moving, forward, tolerance)
    cdef bint target_is_narrow = has_no_width(own.pair.fixed, forward, tolerance)
    cdef bint was_touching
    cdef const Touch* other
    cdef Py_ssize_t i
    check_interrupt(touches.list.count)
    for i in range(touches.list.count):
        other = touch_at(touches, i)
        if (other.pair.fixed == own.pair.fixed) == (other.pair.moving == own.pair.moving) or not (
                mover_is_narrow if other.pair.moving == own.pair.moving else target_is_narrow):
            continue
        was_touching = touches_at(&other.difference, forward, graze.start - STRIDE * tolerance,
                                  tolerance)
        if graze.side == IN_LINE:
            if was_touching:  # it slides onto the line from something else
                return False
        elif is_other_half(touches, own, graze, other, forward):
            index[0] = index[0] if was_touching else min(index[0], other.pair.index)
            return True
    return graze.side == IN_LINE and graze.start > -0.5 * PADDING * tolerance and graze.end > 0


cdef inline double backing_off(const Pair* pair, Vec forward, double tolerance) noexcept nogil:
    """How far before a pinch to stop. A line that is met at a slant needs longer to get clear."""
    cdef double gap = stopping_gap(pair, tolerance)
    cdef bint target_is_narrow = has_no_width(pair.fixed, forward, tolerance)
    cdef const Geom* line = pair.moving if target_is_narrow else pair.fixed
    if not is_degenerate(line) or has_no_width(line, forward, tolerance):
        return gap
    return gap / fabs(cross(forward, unit(minus(vertices(line)[1], vertices(line)[0]))))


cdef inline int stop_if_pinched(const Encounter* encounter, const Motion* motion,
                                const Minkowski* difference, double limit, Touches* touches,
                                TimeOfImpact* impact) except -1 nogil:
    """For the impact's pair, which the path grazes. Returns whether it is stopped within the limit.
    """
    cdef double tolerance = difference.tolerance
    cdef Vec forward = motion.forward
    cdef Touch own
    if not (has_no_width(impact.pair.moving, forward, tolerance)
            or has_no_width(impact.pair.fixed, forward, tolerance)):
        return False
    own.pair, own.difference = impact.pair, difference[0]
    add_normals(&own.difference)
    cdef Graze graze = graze_of(&own.difference, forward)
    cdef double start = greater(graze.start, 0)
    impact.fraction = lesser(start / motion.distance, 1)
    impact.safe_fraction = greater(start - backing_off(&own.pair, forward, tolerance),
                                   0) / motion.distance
    if graze.end < -tolerance or impact.safe_fraction > limit:
        return False
    list_touches(encounter, times(forward, start), LINE_GAP, LINE_GAP * tolerance, touches)
    touches.tolerance = greater(touches.tolerance, tolerance)
    impact.normal, impact.at_corner = negated(forward), True
    return is_pinched(touches, &own, graze, forward, &impact.pair.index)
