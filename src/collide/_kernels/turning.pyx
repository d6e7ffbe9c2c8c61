"""One convex piece turning and moving at another, by conservative advancement.

At each step an axis separates the pieces. Every vertex's height along it is bounded below by a
parabola, and the step goes as far as all the parabolas stay clear, so it is never late. The axis
may stay with the target or turn with the mover; whichever allows the longer step is taken.
"""

from libc.math cimport INFINITY, fabs, sqrt
from libc.stdlib cimport free

from collide._geom.memory cimport allocate
from collide._geom.rotation cimport axis_at, turned
from collide._geom.signals cimport poll_signals
from collide._geom.vec cimport (
    EPSILON, Vec, advanced, box_around, cross, dot, greater, grown, length, lesser, longer_side,
    minus, negated, plus, times, vec,
)
from collide._kernels.geom cimport POLYGON, Geom, vertices
from collide._kernels.manifold cimport Contact, furthest, set_points, tolerance_for
from collide._kernels.motion cimport CLEAR, IMPACT, Impact, Motion, on_line_gap
from collide._kernels.obstacle cimport Obstacle, Separation, Side, obstacle_for, separation
from collide._kernels.straight cimport is_flat


cdef enum:
    MAX_STEPS = 1000000  # far more than any real sweep takes; past it, stop early, not late


cdef struct Step:
    Vec normal
    Vec pivot
    double floor  # the gap that the step may close to
    double near  # a vertex within this gap is touching
    double slow  # a speed that is only rounding


cdef double swing_radius(const Geom* g, Vec pivot) noexcept nogil:
    cdef double radius = 0
    cdef int i
    for i in range(g.count):
        radius = greater(radius, length(minus(vertices(g)[i], pivot)))
    return radius


cdef inline double time_clear(const Step* step, double gap, double speed,
                              double bend) noexcept nogil:
    """How long gap + speed * t - bend * t**2 / 2 stays above the floor."""
    if gap <= step.near and speed < -step.slow:
        return 0
    speed = 0 if fabs(speed) <= step.slow else speed
    cdef double room = greater(gap - step.floor, 0), root = sqrt(speed * speed + 2 * bend * room)
    if speed < 0:
        return 2 * room / (root - speed)
    return (speed + root) / bend if bend > 0 else INFINITY


cdef double step_with_still_axis(const Step* step, const Geom* mover, const Motion* motion,
                                 const Geom* target) noexcept nogil:
    cdef double level = (furthest(vertices(target), target.count, step.normal) + target.radius
                         + mover.radius), allowed = INFINITY
    cdef Vec arm
    cdef int i
    for i in range(mover.count):
        arm = minus(mover.ring[i], step.pivot)
        allowed = lesser(allowed, time_clear(
            step, dot(mover.ring[i], step.normal) - level,
            dot(motion.move, step.normal) + motion.turn * cross(arm, step.normal),
            motion.turn * motion.turn * length(arm)))
    return allowed


cdef double step_with_turning_axis(const Step* step, const Geom* mover, const Motion* motion,
                                   const Geom* target) noexcept nogil:
    cdef double level = (-furthest(mover.ring, mover.count, negated(step.normal)) - target.radius
                         - mover.radius), allowed = INFINITY, turn = fabs(motion.turn)
    cdef Vec arm
    cdef int i
    for i in range(target.count):
        arm = minus(vertices(target)[i], step.pivot)
        allowed = lesser(allowed, time_clear(
            step, level - dot(vertices(target)[i], step.normal),
            dot(motion.move, step.normal) + motion.turn * cross(arm, step.normal),
            turn * turn * (length(arm) + motion.distance) + 2 * turn * motion.distance))
    return allowed


cdef void move_to(Geom* moved, const Geom* mover, const Motion* motion,
                  double fraction) noexcept nogil:
    cdef Vec axis = axis_at(motion.turn * fraction)
    cdef Vec pivot = advanced(motion.pivot, motion.move, fraction)
    cdef int i
    for i in range(mover.count):
        moved.ring[i] = vertices(mover)[i] if fraction == 0 else plus(
            pivot, turned(minus(vertices(mover)[i], motion.pivot), axis))
    moved.box = grown(box_around(moved.ring, moved.count), moved.radius)


cdef double next_step(const Geom* moved, const Motion* motion, const Geom* target, Side* sides,
                      double fraction, double swing, Vec* normal) noexcept nogil:
    """How much further it is safe to go. Zero is an impact."""
    cdef Obstacle obstacle = obstacle_for(target, moved, sides)
    cdef Separation apart = separation(&obstacle, vec(0, 0))
    cdef double tolerance = obstacle.tolerance + 64 * EPSILON * swing
    cdef Step step
    step.normal = normal[0] = apart.normal
    step.pivot = advanced(motion.pivot, motion.move, fraction)
    step.near = greater(1e-10 * longer_side(moved.box), 2 * tolerance)
    step.slow = 64 * EPSILON * (motion.distance + fabs(motion.turn) * swing)
    step.floor = 0.5 * step.near
    if apart.gap <= step.near:  # resting: it may stay so, or leave, but not sink
        step.floor = greater(lesser(0.5 * apart.gap, apart.gap - 0.25 * tolerance),
                             lesser(apart.gap, -0.5 * obstacle.tolerance))
    if apart.gap < -tolerance or (
            apart.gap < on_line_gap(tolerance) and is_flat(&obstacle, apart.normal)):
        return 0
    return greater(step_with_still_axis(&step, moved, motion, target),
                   step_with_turning_axis(&step, moved, motion, target))


cdef int advance(Geom* moved, const Geom* mover, const Motion* motion, const Geom* target,
                 Side* sides, double limit, double* polled, Impact* impact) except -1 nogil:
    cdef double swing = swing_radius(mover, motion.pivot), fraction = 0, step
    cdef Contact touch
    cdef int steps
    for steps in range(1, MAX_STEPS):
        move_to(moved, mover, motion, fraction)
        step = next_step(moved, motion, target, sides, fraction, swing, &touch.normal)
        if not fraction + step > fraction or steps == MAX_STEPS - 1:
            break
        fraction += step
        if fraction > limit:
            return CLEAR
        if steps % 256 == 16:
            poll_signals(polled)
    set_points(&touch, vertices(target), target.count, moved.ring, moved.count, vec(0, 0),
               target.radius - moved.radius, tolerance_for(target.box, moved.box))
    impact.fraction = impact.safe_fraction = fraction
    impact.normal, impact.point = touch.normal, times(plus(touch.first, touch.second), 0.5)
    impact.mover, impact.target, impact.at_corner = NULL, target, False
    return IMPACT


cdef int turning_impact(const Geom* mover, const Motion* motion, const Geom* target, Side* sides,
                        double limit, double* polled, Impact* impact) except -1 nogil:
    """Returns IMPACT or, if there is none up to that fraction, CLEAR."""
    cdef Geom moved
    moved.kind, moved.count, moved.winding = POLYGON, mover.count, mover.winding
    moved.radius, moved.ring = mover.radius, <Vec*>allocate(mover.count, sizeof(Vec))
    try:
        return advance(&moved, mover, motion, target, sides, limit, polled, impact)
    finally:
        free(moved.ring)
