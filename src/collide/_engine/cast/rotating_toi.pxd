# The time of impact of one convex piece that turns and moves, by conservative advancement (Mirtich,
# "Impulse-based Dynamic Simulation of Rigid Body Systems", 1996).
#
# At each step an axis separates the pieces. Every vertex's height along it is bounded below by a
# parabola, and the step goes as far as all the parabolas stay clear, so it is never late. The axis
# stays with the target or turns with the mover, as does the side that it is the normal of. Once the
# pieces touch, any axis that still separates them will do, and it is an impact only if none does.

from libc.math cimport copysign, fabs, sqrt
from libc.string cimport memcpy

from collide._engine.base.aabb cimport AABB, box_around, centre_of, grown, longer_side
from collide._engine.base.constants cimport (
    LIFT, LINE_GAP, MAX_ADVANCEMENT_STEPS, MAX_UNCUT_VERTICES, NEAR, NEGLIGIBLE, ON_LINE, TINY,
    TOLERANCE, TURNING_GAP,
)
from collide._engine.base.rotation cimport axis_at, small_axis, turned
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.vec cimport (
    Vec, advanced, cross, dot, greater, largest, left_of, length, lesser, minus, negated, plus,
    right_of, sign, times, unit, vec,
)
from collide._engine.cast.linear_toi cimport CLEAR, IMPACT, is_flat
from collide._engine.cast.motion cimport Motion, TimeOfImpact, list_touches_on_the_way, velocity_at
from collide._engine.contact.encounter cimport (
    Encounter, Pair, Touches, close_touches, depth_along, open_touches,
)
from collide._engine.contact.faces cimport is_open_along
from collide._engine.contact.manifold cimport Manifold, furthest, set_points, tolerance_for
from collide._engine.contact.minkowski cimport (
    Minkowski, Separation, Side, height_above, minkowski_difference, separation,
)
from collide._engine.distance.edge cimport inverse_square, squared_to_edge
from collide._engine.lanes.one_pair cimport find_clear_turning_impact
from collide._engine.shape.build cimport release
from collide._engine.shape.geom cimport Geom, clear, is_degenerate, vertices
from collide._engine.shape.kind cimport POLYGON


cdef enum:
    MAX_TRIES = 8  # at finding the nearest features without the Minkowski difference
    FEW_STEPS = 6  # after these, it pays to try both axes between two corners
    STEPS_PER_MILESTONE = 4096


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
    moved.box = grown(box_around(moved.ring, moved.count), mover.radius)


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


cdef struct Advancement:
    const Encounter* encounter
    const Motion* motion
    const Geom* target
    const Geom* now  # the moving piece at this fraction
    Side* sides
    double swing  # the radius of its furthest vertex about the pivot
    double fraction
    double touching  # the tolerance of the pair
    double tolerance  # that, and the rounding in turning
    Features near


cdef inline double turning_gap(AABB mover) noexcept nogil:
    return TURNING_GAP * longer_side(mover)


cdef inline int runs_into_seam(const Advancement* state, const Step* step) except -1 nogil:
    """A piece with no width that only runs along a face could be going down a seam."""
    cdef Vec vertex = vertices(state.now)[step.nearest.mover], velocity
    cdef double along
    cdef Geom turned_shape
    cdef Touches touches
    if not is_degenerate(state.now):
        vertex = vertices(state.target)[step.nearest.target]
    velocity = velocity_at(state.motion, state.fraction, vertex)
    along = cross(step.normal, velocity)
    if dot(velocity, step.normal) > greater(step.slow,
                                            NEGLIGIBLE * fabs(along)) or fabs(along) <= step.slow:
        return False
    clear(&turned_shape)
    open_touches(&touches)
    try:
        list_touches_on_the_way(state.encounter, state.motion, state.fraction, 2 * step.near,
                                &turned_shape, &touches)
        return not is_open_along(&touches, step.normal, times(left_of(step.normal), sign(along)),
                                 LIFT)
    finally:
        close_touches(&touches)
        release(&turned_shape)


cdef inline double step_while_touching(const Advancement* state, Step step, Separation apart,
                                       Vec nearest_normal) except -1 nogil:
    """Along one of the axes that the pieces may part by. Zero if that one does not part them."""
    if apart.gap < -state.tolerance:
        return 0
    set_axis(&step, apart, state.touching, state.tolerance)
    step.nearest = shortest_link(state.target, state.now, plus(apart.normal, nearest_normal))
    cdef double allowed = step_with_either_axis(&step, state.now, state.motion, state.target)
    if allowed > 0 and (is_degenerate(state.now)
                        or is_degenerate(state.target)) and runs_into_seam(state, &step):
        return 0
    return allowed


cdef inline double step_along_any_side(const Advancement* state, Step step, Separation apart,
                                       TimeOfImpact* impact) except -1 nogil:
    """Corner to corner, the nearest features do not tell which side the pieces will part by."""
    cdef Minkowski difference = minkowski_difference(state.target, state.now, state.sides)
    cdef bint is_line = is_flat(&difference, difference.sides[0].normal)
    cdef double allowed = 0, long_enough = step.rest / 16
    cdef Separation axis
    cdef Vec outward = vec(0, 0)
    cdef int sides_near = 0, i
    # Right on a line, a point is on neither side of it, so it can leave only by an end.
    if not is_line or apart.gap >= ON_LINE * state.tolerance:
        allowed = step_while_touching(state, step, apart, apart.normal)
    for i in range(difference.count):
        axis.normal = difference.sides[i].normal
        axis.gap = height_above(&difference, difference.sides + i, vec(0, 0))
        if axis.gap >= -step.near:
            sides_near, outward = sides_near + 1, plus(outward, axis.normal)
        if is_line:
            axis.normal = right_of(axis.normal)
            axis.gap = -dot(difference.sides[i].start, axis.normal) - difference.radius
        if allowed < long_enough and difference.count > 1:
            allowed = greater(allowed, step_while_touching(state, step, axis, apart.normal))
    impact.at_corner = sides_near > 1 and not is_line
    if allowed == 0 and impact.at_corner:
        return step_past_corner(state, step, unit(outward))
    return allowed


cdef inline double step_past_corner(const Advancement* state, Step step,
                                    Vec outward) except -1 nogil:
    """One sharp corner can brush past another, along a line that is a side of neither."""
    cdef Link corners = shortest_link(state.target, state.now, outward)
    cdef Vec velocity = velocity_at(state.motion, state.fraction,
                                    vertices(state.now)[corners.mover])
    cdef double allowed = 0
    cdef Separation axis
    cdef Pair pair
    cdef int way
    pair.fixed, pair.moving = state.target, state.now
    for way in range(-1, 2, 2):
        axis.normal = times(left_of(unit(velocity)), way)
        axis.gap = -depth_along(&pair, axis.normal)
        allowed = greater(allowed, step_while_touching(state, step, axis, outward))
    return allowed


cdef inline double next_step(Advancement* state, bint try_both,
                             TimeOfImpact* impact) except -1 nogil:
    """How much further it is safe to go. Zero is an impact."""
    cdef const Motion* motion = state.motion
    cdef const Geom* target = state.target
    cdef const Geom* now = state.now
    cdef Minkowski difference
    cdef Separation apart
    cdef Step step
    state.touching = tolerance_for(target.box, now.box)
    state.tolerance = state.touching + TOLERANCE * state.swing
    cdef bint is_tracked = track_nearest(target, now, state.tolerance, &state.near, &apart)
    if not is_tracked:
        difference = minkowski_difference(target, now, state.sides)
        apart = separation(&difference, vec(0, 0))
    impact.normal, impact.at_corner = apart.normal, False
    if apart.gap < -state.tolerance:
        return 0
    step.nearest = state.near.first
    # Aiming a little past the end makes sure that the last step gets there.
    step.pivot, step.rest = advanced(motion.pivot, motion.move,
                                     state.fraction), 1.001 - state.fraction
    # Speeds under TINY would make the steps endless.
    step.near = greater(turning_gap(now.box), LINE_GAP * state.tolerance) + TINY / TURNING_GAP
    step.slow = TOLERANCE * (motion.distance + fabs(motion.turn) * state.swing)
    if apart.gap <= step.near:
        return step_along_any_side(state, step, apart, impact)
    set_axis(&step, apart, state.touching, state.tolerance)
    cdef bint on_target_side = state.near.first.target != state.near.second.target
    cdef bint on_mover_side = state.near.first.mover != state.near.second.mover
    if not is_tracked or try_both and on_target_side == on_mover_side:
        return step_with_either_axis(&step, now, motion, target)
    if on_mover_side and not on_target_side:
        return step_with_turning_axis(&step, now, motion, target)
    return step_with_still_axis(&step, now, motion, target)


cdef inline int refuse_endless_sweep() except -1 with gil:
    raise ValueError("turn: the shapes brush past each other for over "
                     f"{<int>MAX_ADVANCEMENT_STEPS:,} steps; sweep a smaller turn at a time")


cdef inline int rotating_time_of_impact(const Encounter* encounter, const Motion* motion,
                                        Side* sides, double sunk, double limit,
                                        TimeOfImpact* impact) except -1 nogil:
    """For the impact's pair, which may overlap by `sunk`. Returns CLEAR if it does up to the limit.
    """
    cdef const Geom* mover = impact.pair.moving
    cdef const Geom* target = impact.pair.fixed
    cdef Vec ring[MAX_UNCUT_VERTICES]
    cdef Advancement state
    cdef Manifold contact
    cdef Geom moved
    cdef double step, milestone = 0
    cdef bint is_hit
    cdef int steps = 0
    if stays_far(mover.box, motion, target.box):
        return CLEAR
    if sunk == 0 and find_clear_turning_impact(motion, impact, &is_hit):
        return IMPACT if is_hit else CLEAR
    clear(&moved)
    moved.kind, moved.count, moved.winding, moved.ring = POLYGON, mover.count, mover.winding, ring
    moved.radius, moved.box = mover.radius - sunk, mover.box
    memcpy(ring, vertices(mover), mover.count * sizeof(Vec))
    state.encounter, state.motion, state.target, state.now = encounter, motion, target, &moved
    state.sides, state.swing, state.fraction = sides, swing_radius(mover, motion.pivot), 0
    state.near.first = state.near.second = shortest_link(
        target, mover, minus(centre_of(mover.box), centre_of(target.box)))
    while state.fraction + (step := next_step(&state, steps >= FEW_STEPS, impact)) > state.fraction:
        state.fraction += step
        if state.fraction > limit:
            return CLEAR
        steps += 1
        if steps % STEPS_PER_MILESTONE == 0:
            if state.fraction - milestone < NEGLIGIBLE:  # the pieces are jammed
                break
            milestone = state.fraction
        if steps == MAX_ADVANCEMENT_STEPS:
            refuse_endless_sweep()
        check_interrupt(mover.count + target.count)
        move_to(&moved, mover, motion, state.fraction)
    contact.normal = impact.normal
    set_points(&contact, vertices(target), target.count, ring, moved.count, vec(0, 0),
               target.radius - moved.radius, state.touching)
    impact.fraction = impact.safe_fraction = state.fraction
    impact.point = times(plus(contact.first, contact.second), 0.5)
    return IMPACT


cdef inline double half_diagonal(AABB b) noexcept nogil:
    return 0.5 * length(vec(b.max_x - b.min_x, b.max_y - b.min_y))


cdef inline bint stays_far(AABB mover, const Motion* motion, AABB target) noexcept nogil:
    """Whether the circles around the boxes never meet. The mover's stays close to its chord."""
    if fabs(motion.turn) > 0.75:
        return False
    cdef Vec arm = minus(centre_of(mover), motion.pivot)
    cdef Vec chord = plus(motion.move, minus(turned(arm, small_axis(motion.turn)), arm))
    cdef double reach = (half_diagonal(mover) + half_diagonal(target)
                         + NEAR * tolerance_for(mover, target)
                         + length_at_most(arm) * (0.125 * motion.turn * motion.turn + NEGLIGIBLE)
                         + NEGLIGIBLE * motion.distance)
    return squared_to_edge(minus(centre_of(target), centre_of(mover)), chord,
                           inverse_square(chord)) > 1.001 * reach * reach + TINY
