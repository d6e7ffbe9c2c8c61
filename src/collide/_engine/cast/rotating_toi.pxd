# One convex piece turning and moving at another, by conservative advancement.
#
# At each step an axis separates the pieces. Every vertex's height along it is bounded below by a
# parabola, and the step goes as far as all the parabolas stay clear, so it is never late. The axis
# stays with the target or turns with the mover, as does the side that it is the normal of.

from libc.math cimport copysign, fabs, sqrt
from libc.stdlib cimport free

from collide._engine.base.aabb cimport AABB, box_around, centre_of, grown, longer_side
from collide._engine.base.constants cimport EPSILON, TINY
from collide._engine.base.memory cimport allocate
from collide._engine.base.rotation cimport axis_at, small_axis, turned
from collide._engine.base.signals cimport poll_signals
from collide._engine.base.vec cimport (
    Vec, advanced, cross, dot, greater, largest, left_of, length, lesser, minus, negated, plus,
    times, unit, vec,
)
from collide._engine.cast.linear_toi cimport is_flat
from collide._engine.cast.motion cimport CLEAR, IMPACT, Motion, TimeOfImpact, on_line_gap
from collide._engine.contact.manifold cimport Manifold, furthest, set_points, tolerance_for
from collide._engine.contact.minkowski cimport (
    Minkowski, Separation, Side, minkowski_difference, separation,
)
from collide._engine.distance.edge cimport inverse_square, squared_to_edge
from collide._engine.shape.geom cimport Geom, is_degenerate, vertices
from collide._engine.shape.kind cimport POLYGON


cdef enum:
    MAX_STEPS = 1000000  # far more than any real sweep takes; past it, stop early, not late
    MAX_TRIES = 8  # at finding the nearest features without the obstacle
    FEW_STEPS = 6  # after these, it pays to try both axes between two corners
    FEW_VERTICES = 16


cdef struct Link:
    # From a vertex of the target to one of the mover.
    int target
    int mover


cdef struct Features:
    # The nearest corner or side of the Minkowski difference, by its two ends.
    Link first
    Link second


cdef struct Step:
    Vec normal
    Vec pivot
    double floor  # the gap that the step may close to
    double near  # a vertex within this gap is touching
    double slow  # a speed that is only rounding
    double rest  # of the sweep
    Link nearest  # these vertices come first, so that the others need only a quick look


cdef struct Height:
    # Of a vertex above the other piece, along the axis, and its derivatives by the fraction.
    double gap
    double speed
    double acceleration
    double max_acceleration  # in size, over the whole sweep
    double max_jerk


cdef inline double swing_radius(const Geom* g, Vec pivot) noexcept nogil:
    cdef double squared = 0
    cdef Vec arm
    cdef int i
    for i in range(g.count):
        arm = minus(vertices(g)[i], pivot)
        squared = greater(squared, dot(arm, arm))
    return sqrt(squared)


cdef inline int furthest_vertex(const Vec* ring, int count, Vec direction) noexcept nogil:
    cdef double level = dot(ring[0], direction), height
    cdef int best = 0, i
    for i in range(1, count):
        height = dot(ring[i], direction)
        best += (i - best) & -<int>(height > level)  # a branch here would be a coin toss
        level = greater(height, level)
    return best


cdef inline Link shortest_link(const Geom* target, const Geom* mover, Vec axis) noexcept nogil:
    cdef Link link
    link.target = furthest_vertex(vertices(target), target.count, axis)
    link.mover = furthest_vertex(vertices(mover), mover.count, negated(axis))
    return link


cdef inline Vec axis_between(const Vec* fixed, const Vec* moved, Features* near) noexcept nogil:
    """The direction of the features' nearest point. It drops an end that plays no part."""
    cdef Vec first = minus(moved[near.first.mover], fixed[near.first.target])
    cdef Vec second = minus(moved[near.second.mover], fixed[near.second.target])
    cdef Vec along = minus(minus(moved[near.second.mover], moved[near.first.mover]),
                           minus(fixed[near.second.target], fixed[near.first.target]))
    if dot(first, along) >= 0:
        near.second = near.first
        return first
    if dot(second, along) <= 0:
        near.first = near.second
        return second
    return times(left_of(along), copysign(1, cross(along, first)))


cdef inline bint track_nearest(const Geom* target, const Geom* moved, double tolerance,
                               Features* near, Separation* apart) noexcept nogil:
    """GJK from the features of the last step, which seldom change. False if it is not sure."""
    cdef const Vec* fixed = vertices(target)
    cdef const Vec* ring = vertices(moved)
    cdef Vec axis, first, least
    cdef Link link
    cdef int tries
    for tries in range(MAX_TRIES):
        axis = axis_between(fixed, ring, near)
        link = shortest_link(target, moved, axis)
        first = minus(ring[near.first.mover], fixed[near.first.target])
        least = minus(ring[link.mover], fixed[link.target])
        if dot(minus(first, least), axis) <= 0.125 * tolerance * largest(axis):
            apart.normal = unit(axis)
            apart.gap = dot(least, apart.normal) - (target.radius + moved.radius)
            return dot(least, axis) > 2 * tolerance * largest(axis)
        if tries and dot(least, axis) <= 0:  # they are likely to overlap
            break
        if (cross(axis, least) > 0) == (cross(axis, first) > 0):
            near.first = near.second
        near.second = link
    return False


cdef inline double time_clear(const Step* step, Height h, double at_most) noexcept nogil:
    """How long the height surely stays above the floor."""
    if h.gap <= step.near and h.speed < -step.slow:
        return 0
    if h.gap + lesser(at_most * (h.speed - 0.5 * h.max_acceleration * at_most), 0) > step.near:
        return at_most
    cdef double speed = 0 if fabs(h.speed) <= step.slow else h.speed
    cdef double room = greater(h.gap - step.floor, 0)
    cdef double horizon = lesser(1.25 * (room + TINY) / greater(-speed, TINY), at_most)
    # Up to the horizon, the height is at least gap + speed * t - bend * t**2 / 2.
    cdef double bend = lesser(h.max_jerk * (1 / 3.0) * horizon - h.acceleration, h.max_acceleration)
    cdef double both = sqrt(greater(speed * speed + 2 * bend * room, 0)) + fabs(speed) + TINY
    # The first root is for closing in, and the second for moving off.
    return lesser(greater(2 * room / both, copysign(both, speed) / greater(bend, 0)), horizon)


cdef inline double length_at_most(Vec v) noexcept nogil:
    return greater(fabs(v.x), fabs(v.y)) + 0.4143 * lesser(fabs(v.x), fabs(v.y))


cdef inline double speed_of(const Step* step, const Motion* motion, Vec arm) noexcept nogil:
    """Along the axis, of the mover's point at that arm from the pivot."""
    return dot(motion.move, step.normal) + motion.turn * cross(arm, step.normal)


cdef inline double step_with_still_axis(const Step* step, const Geom* mover, const Motion* motion,
                                        const Geom* target) noexcept nogil:
    cdef double level = (furthest(vertices(target), target.count, step.normal) + target.radius
                         + mover.radius), allowed = step.rest, turn = motion.turn
    cdef Height h
    cdef Vec vertex, arm
    cdef int i
    for i in range(step.nearest.mover, step.nearest.mover + mover.count):
        vertex = vertices(mover)[i - mover.count if i >= mover.count else i]
        arm, h.gap = minus(vertex, step.pivot), dot(vertex, step.normal) - level
        h.speed = speed_of(step, motion, arm)
        h.acceleration = -turn * turn * dot(arm, step.normal)
        h.max_acceleration = turn * turn * length_at_most(arm)
        h.max_jerk = fabs(turn) * h.max_acceleration
        if (allowed := time_clear(step, h, allowed)) == 0:
            break
    return allowed


cdef inline double step_with_turning_axis(const Step* step, const Geom* mover, const Motion* motion,
                                          const Geom* target) noexcept nogil:
    cdef double level = (-furthest(vertices(mover), mover.count, negated(step.normal))
                         - target.radius - mover.radius), allowed = step.rest, turn = motion.turn
    cdef double drift = fabs(turn) * motion.distance
    cdef Height h
    cdef Vec vertex, arm
    cdef int i
    for i in range(step.nearest.target, step.nearest.target + target.count):
        vertex = vertices(target)[i - target.count if i >= target.count else i]
        arm, h.gap = minus(vertex, step.pivot), level - dot(vertex, step.normal)
        h.speed = speed_of(step, motion, arm)
        h.acceleration = turn * (turn * dot(arm, step.normal) + 2 * cross(step.normal, motion.move))
        h.max_acceleration = turn * turn * (length_at_most(arm) + motion.distance) + 2 * drift
        h.max_jerk = fabs(turn) * (h.max_acceleration + drift)
        if (allowed := time_clear(step, h, allowed)) == 0:
            break
    return allowed


cdef inline void move_to(Geom* moved, const Geom* mover, const Motion* motion,
                         double fraction) noexcept nogil:
    cdef double angle = motion.turn * fraction
    cdef Vec axis = small_axis(angle) if fabs(angle) < 0.75 else axis_at(angle)
    cdef Vec pivot = advanced(motion.pivot, motion.move, fraction)
    cdef int i
    for i in range(mover.count):
        moved.ring[i] = plus(pivot, turned(minus(vertices(mover)[i], motion.pivot), axis))
    moved.box = grown(box_around(moved.ring, moved.count), moved.radius)


cdef inline void set_axis(Step* step, Separation apart, double touching,
                          double tolerance) noexcept nogil:
    step.normal, step.floor = apart.normal, 0.5 * step.near
    if apart.gap <= step.near:  # resting: it may stay so, or leave, but not sink
        step.floor = greater(lesser(0.5 * apart.gap, apart.gap - 0.25 * tolerance),
                             lesser(apart.gap, -0.5 * touching))


cdef inline double step_with_either_axis(const Step* step, const Geom* mover, const Motion* motion,
                                         const Geom* target) noexcept nogil:
    return greater(step_with_still_axis(step, mover, motion, target),
                   step_with_turning_axis(step, mover, motion, target))


cdef inline double step_round_corner(Step step, const Minkowski* minkowski, const Geom* mover,
                                     const Motion* motion, const Geom* target,
                                     double tolerance) noexcept nogil:
    """Corner to corner, either side of the obstacle's corner may be the one that it leaves by."""
    cdef Vec blocked = step.normal, arm
    cdef Separation apart
    cdef double allowed = 0
    cdef int i
    for i in range(minkowski.count):
        apart.normal = minkowski.sides[i].normal
        apart.gap = -dot(minkowski.sides[i].start, apart.normal) - minkowski.radius
        # The far side of a line is no way out.
        if apart.gap < -minkowski.tolerance or largest(plus(apart.normal, blocked)) < 1e-6:
            continue
        set_axis(&step, apart, minkowski.tolerance, tolerance)
        step.nearest = shortest_link(target, mover, plus(apart.normal, blocked))
        arm = minus(vertices(mover)[step.nearest.mover], step.pivot)
        # A piece with no width that only ran along the side could be going down a seam.
        if not (is_degenerate(mover) or is_degenerate(target)) or speed_of(&step, motion,
                                                                           arm) > step.slow:
            allowed = greater(allowed, step_with_either_axis(&step, mover, motion, target))
    return allowed


cdef inline double next_step(const Geom* moved, const Motion* motion, const Geom* target,
                             Side* sides, double fraction, double swing, bint try_both,
                             Features* near, Vec* normal) noexcept nogil:
    """How much further it is safe to go. Zero is an impact."""
    cdef double touching = tolerance_for(target.box, moved.box)
    cdef double tolerance = touching + 64 * EPSILON * swing
    cdef Minkowski minkowski
    cdef Separation apart
    cdef Step step
    cdef bint is_tracked = track_nearest(target, moved, tolerance, near, &apart)
    if not is_tracked:
        minkowski = minkowski_difference(target, moved, sides)
        apart = separation(&minkowski, vec(0, 0))
    normal[0] = apart.normal
    if apart.gap < -tolerance or not is_tracked and (
            apart.gap < on_line_gap(tolerance) and is_flat(&minkowski, apart.normal)):
        return 0
    step.nearest = near.first
    step.pivot, step.rest = advanced(motion.pivot, motion.move, fraction), 1.001 - fraction
    # Speeds under TINY would make the steps endless.
    step.near = greater(1e-10 * longer_side(moved.box), 2 * tolerance) + 1e10 * TINY
    step.slow = 64 * EPSILON * (motion.distance + fabs(motion.turn) * swing)
    set_axis(&step, apart, touching, tolerance)
    if not is_tracked:
        return step_with_either_axis(&step, moved, motion, target) or step_round_corner(
            step, &minkowski, moved, motion, target, tolerance)
    cdef bint on_target_side = near.first.target != near.second.target
    cdef bint on_mover_side = near.first.mover != near.second.mover
    if apart.gap <= step.near or try_both and on_target_side == on_mover_side:
        return step_with_either_axis(&step, moved, motion, target)
    if on_mover_side and not on_target_side:
        return step_with_turning_axis(&step, moved, motion, target)
    return step_with_still_axis(&step, moved, motion, target)


cdef inline int advance(Geom* moved, const Geom* mover, const Motion* motion, const Geom* target,
                        Side* sides, double limit, double* polled,
                        TimeOfImpact* impact) except -1 nogil:
    cdef double swing = swing_radius(mover, motion.pivot), fraction = 0, step
    cdef const Geom* now = mover
    cdef Manifold touch
    cdef Features near
    cdef int steps
    near.first = near.second = shortest_link(
        target, mover, minus(centre_of(mover.box), centre_of(target.box)))
    for steps in range(1, MAX_STEPS):
        step = next_step(now, motion, target, sides, fraction, swing, steps > FEW_STEPS, &near,
                         &touch.normal)
        if not fraction + step > fraction or steps == MAX_STEPS - 1:
            break
        fraction += step
        if fraction > limit:
            return CLEAR
        if steps % 256 == 16:
            poll_signals(polled)
        move_to(moved, mover, motion, fraction)
        now = moved
    set_points(&touch, vertices(target), target.count, vertices(now), now.count, vec(0, 0),
               target.radius - now.radius, tolerance_for(target.box, now.box))
    impact.fraction = impact.safe_fraction = fraction
    impact.normal, impact.point = touch.normal, times(plus(touch.first, touch.second), 0.5)
    impact.mover, impact.target, impact.at_corner = NULL, target, False
    return IMPACT


cdef inline double half_diagonal(AABB b) noexcept nogil:
    return 0.5 * length(vec(b.max_x - b.min_x, b.max_y - b.min_y))


cdef inline bint stays_far(AABB mover, const Motion* motion, AABB target) noexcept nogil:
    """Whether the circles around the boxes never meet. The mover's stays close to its chord."""
    if fabs(motion.turn) > 0.75:
        return False
    cdef Vec arm = minus(centre_of(mover), motion.pivot)
    cdef Vec chord = plus(motion.move, minus(turned(arm, small_axis(motion.turn)), arm))
    cdef double reach = (
        half_diagonal(mover) + half_diagonal(target) + 4 * tolerance_for(mover, target)
        + length_at_most(arm) * (0.125 * motion.turn * motion.turn + 1e-9) + 1e-9 * motion.distance)
    return squared_to_edge(minus(centre_of(target), centre_of(mover)), chord,
                           inverse_square(chord)) > 1.001 * reach * reach + TINY


cdef inline int rotating_time_of_impact(const Geom* mover, const Motion* motion, const Geom* target,
                                        Side* sides, double limit, double* polled,
                                        TimeOfImpact* impact) except -1 nogil:
    """Returns IMPACT or, if there is none up to that fraction, CLEAR."""
    cdef Vec few[FEW_VERTICES]
    cdef Geom moved
    if stays_far(mover.box, motion, target.box):
        return CLEAR
    moved.kind, moved.count, moved.winding = POLYGON, mover.count, mover.winding
    moved.radius, moved.ring = mover.radius, few
    if mover.count > FEW_VERTICES:
        moved.ring = <Vec*>allocate(mover.count, sizeof(Vec))
    try:
        return advance(&moved, mover, motion, target, sides, limit, polled, impact)
    finally:
        if mover.count > FEW_VERTICES:
            free(moved.ring)
