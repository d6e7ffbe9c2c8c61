# The first impact of a ring that turns and moves, in each lane, wherever it is clear.
#
# It is conservative advancement, as in `rotating_toi.pxd`. Each round picks an edge that parts the
# rings and follows it, in steps, until a vertex reaches its line. A vertex's height is bounded
# below by a parabola, and a step ends where the first of those comes down, so it is never late. A
# vertex that then lies well inside the edge and is closing on it is the impact. Otherwise another
# edge parts them.

from libc.math cimport INFINITY

from collide._engine.base.constants cimport (
    LINE_GAP, MAX_EDGES_FOLLOWED, MAX_LANE_TURN, MAX_RING, MAX_STEPS_ON_EDGE, MIN_MAGNITUDE, NEAR,
    STRIDE, TOLERANCE, TURNING_GAP,
)
from collide._engine.base.rotation cimport small_axis
from collide._engine.base.vec cimport Vec
from collide._engine.lanes.lanes cimport (
    LANES, Lanes, Mask, Vecs, absolute, any_lane, at_most, below, bounds_tolerance, higher, is_zero,
    load_lanes, lower, no_lanes, no_verdict, pick, root, sign_unless, splat, store_lanes,
    v_advanced, v_dot, v_largest, v_left_of, v_minus, v_pick, v_plus, v_times, v_turned, v_unit,
    vecs,
)
from collide._engine.lanes.rings cimport (
    RING_A, RING_B, Choice, RingFace, RingPair, Stretch, are_convex, consider, edge_place,
    edge_total, face_at, is_of_b, measure_heights, no_choice, opposite_point, rise_to,
    stretch_between, vecs_at,
)
from collide._engine.lanes.sweeps cimport Impacts


cdef struct Motions:
    Vecs move
    Lanes turn
    Vecs pivot


cdef struct Turning:
    # Points are measured from where the pivot starts.
    Motions motion
    Vecs arms[MAX_RING + 1]  # the mover's vertices at the start
    Vecs last_arm
    Lanes swing  # the length of the longest
    Lanes near  # a gap up to this is touching
    Lanes fraction
    Vecs axis  # the cosine and sine of the turn so far
    Mask is_open  # where there is no verdict yet


cdef inline Motions motions_of(Vecs move, Lanes turn, Vecs pivot) noexcept nogil:
    cdef Motions motion
    motion.move, motion.turn, motion.pivot = move, turn, pivot
    return motion


cdef inline Vecs axes_at(Lanes angles) noexcept nogil:
    cdef double x[LANES]
    cdef double y[LANES]
    cdef double each[LANES]
    cdef Vec axis
    cdef int lane
    store_lanes(each, angles)
    for lane in range(LANES):
        axis = small_axis(0.25 * each[lane])
        x[lane], y[lane] = axis.x, axis.y
    cdef Vecs quarter = vecs(load_lanes(x), load_lanes(y)), half = v_turned(quarter, quarter)
    return v_turned(half, half)


cdef inline void pose_mover(const Turning* state, RingPair* rings) noexcept nogil:
    cdef Vecs pivot = v_times(state.motion.move, state.fraction)
    cdef int i
    for i in range(rings.a.count + 1):
        rings.points[RING_A + i] = v_plus(pivot, v_turned(state.arms[i], state.axis))
    rings.points[RING_A - 1] = v_plus(pivot, v_turned(state.last_arm, state.axis))


cdef inline Choice longest_lasting_edge(const Turning* state, const RingPair* rings) noexcept nogil:
    """By a rough guess. Its score is positive only if it parts the rings."""
    cdef Choice best = no_choice()
    cdef Lanes sway = (splat(0.25) * absolute(state.motion.turn) * state.swing + state.near), size
    cdef int edge, place
    for edge in range(edge_total(rings)):
        place = edge_place(rings, edge)
        size = absolute(rings.normals[place].x) + absolute(rings.normals[place].y)
        consider(&best, (rings.heights[place] - state.near * size) / (
            higher(v_dot(rings.normals[place], state.motion.move), splat(0)) + sway * size), place)
    return best


cdef inline Mask follow_edge(Turning* state, const RingPair* rings, Lanes places) noexcept nogil:
    """Advances the open lanes. Returns where a vertex has reached the edge's line.

    The height of a vertex is `normal . (arm - drift * t) + climb * t - level` at a time t from now.
    The normal turns at the rate `spin`, since it is seen from the ring that the vertex is of.
    """
    cdef Vecs arms[MAX_RING]
    cdef const Motions* motion = &state.motion
    cdef Mask of_b = is_of_b(places), is_going = state.is_open, has_reached = no_lanes()
    cdef Vecs pivot = v_times(motion.move, state.fraction), nothing = vecs(splat(0), splat(0))
    cdef Vecs outward = v_times(v_unit(vecs_at(rings.normals, places)), sign_unless(of_b))
    cdef Vecs drift = v_pick(of_b, nothing, motion.move), normal = outward
    cdef Lanes climb = pick(of_b, v_dot(outward, motion.move), splat(0))
    cdef Lanes level = v_dot(outward, v_minus(vecs_at(rings.points, places), pivot))
    cdef Lanes spin = motion.turn * sign_unless(of_b), reach = splat(0), time = splat(0)
    cdef Lanes bend, base, base_speed, rate, gap, room, speed
    cdef Vecs sideways
    cdef int count = max(rings.a.count, rings.b.count), _step, i
    for i in range(count):
        arms[i] = v_minus(opposite_point(rings, of_b, i), pivot)
        room = v_dot(arms[i], arms[i])
        sideways = v_advanced(arms[i], drift, state.fraction - splat(1))
        reach = higher(reach, higher(room, v_dot(sideways, sideways)))
    # Twice the most that a height can accelerate by, before the end of the sweep.
    bend = absolute(spin) * (splat(2) * absolute(spin) * root(reach)
                             + splat(4) * root(v_dot(drift, drift)))
    for _step in range(MAX_STEPS_ON_EDGE):
        sideways = v_times(v_left_of(normal), spin)
        base = (climb - v_dot(normal, drift)) * time - (level + splat(0.5) * state.near)
        base_speed = climb - v_dot(normal, drift) - v_dot(sideways, drift) * time
        rate, gap = splat(0), splat(INFINITY)
        for i in range(count):
            room, speed = v_dot(normal, arms[i]) + base, v_dot(sideways, arms[i]) + base_speed
            gap = lower(gap, room)
            # The factor makes up for what the subtraction can cancel.
            rate = higher(rate, (root(speed * speed + bend * room) * splat(1 + TOLERANCE) - speed)
                          / room)
        has_reached |= is_going & at_most(gap, splat(0.5) * state.near)
        is_going &= ~has_reached
        time = pick(is_going, time + splat(2) / rate, time)
        is_going &= at_most(state.fraction + time, splat(1))
        if not any_lane(is_going):
            break
        normal = v_turned(outward, axes_at(spin * pick(is_going, time, splat(0))))
    state.fraction += time
    return has_reached


cdef inline void try_impact(Turning* state, const RingPair* rings, Lanes places, Mask has_reached,
                            Impacts* found) noexcept nogil:
    cdef const Motions* motion = &state.motion
    cdef RingFace face = face_at(rings, places)
    cdef Vecs outward = v_unit(face.outward), across = v_left_of(outward), at = face.corner.at
    cdef Vecs normal = v_advanced(vecs(splat(0), splat(0)), outward, -sign_unless(face.of_b))
    cdef Lanes margin = splat(STRIDE) * state.near
    cdef Stretch edge = stretch_between(face.start, face.end, across)
    cdef Vecs velocity = v_advanced(
        motion.move, v_left_of(v_advanced(at, motion.move, -state.fraction)), motion.turn)
    cdef Lanes clearance = lower(
        lower(v_dot(at, across) - edge.low, edge.high - v_dot(at, across)),
        lower(rise_to(&face.corner, face.corner.before, outward),
              rise_to(&face.corner, face.corner.after, outward)))
    cdef Mask hit = has_reached & below(margin, lower(clearance, -v_dot(velocity, normal)))
    found.verdict.hit |= hit
    found.fraction = pick(hit, state.fraction, found.fraction)
    found.normal = v_pick(hit, normal, found.normal)
    found.point = v_pick(hit, v_plus(motion.pivot, v_advanced(
        at, outward, splat(-0.5) * v_dot(outward, v_minus(at, face.start)))), found.point)
    state.is_open &= ~hit


cdef inline void start_turning(Turning* state, RingPair* rings,
                               const Motions* motion) noexcept nogil:
    cdef Lanes reach = splat(0)
    cdef int i
    state.motion, state.fraction, state.swing = motion[0], splat(0), splat(0)
    state.last_arm = v_minus(rings.points[RING_A - 1], motion.pivot)
    for i in range(rings.a.count + 1):
        state.arms[i] = v_minus(rings.points[RING_A + i], motion.pivot)
        state.swing = higher(state.swing, v_dot(state.arms[i], state.arms[i]))
    for i in range(RING_B - 1, RING_B + rings.b.count + 1):
        rings.points[i] = v_minus(rings.points[i], motion.pivot)
        reach = higher(reach, v_largest(rings.points[i]))
    state.swing, state.axis = root(state.swing), vecs(splat(1), splat(0))
    state.near = higher(
        splat(TURNING_GAP) * v_largest(v_minus(rings.a.bounds.high, rings.a.bounds.low)),
        splat(LINE_GAP) * bounds_tolerance(rings.a.bounds, rings.b.bounds))
    # Rounding must stay well under the gap that the steps aim for.
    state.is_open = (
        are_convex(rings) & at_most(absolute(motion.turn), splat(MAX_LANE_TURN))
        & ~is_zero(motion.turn) & below(
            splat(NEAR * TOLERANCE) * (state.swing + reach + v_largest(motion.move))
            + splat(MIN_MAGNITUDE), state.near))


cdef inline void turning_sweeps(RingPair* rings, const Motions* motion,
                                Impacts* found) noexcept nogil:
    """Ring a moves. It overwrites both rings."""
    cdef Turning state
    cdef Choice edge
    cdef Mask has_reached, has_ended
    cdef int _round
    start_turning(&state, rings, motion)
    found.verdict, found.fraction = no_verdict(), splat(0)
    found.point = found.normal = vecs(splat(0), splat(0))
    pose_mover(&state, rings)
    for _round in range(MAX_EDGES_FOLLOWED):
        if not any_lane(state.is_open):
            return
        measure_heights(rings)
        edge = longest_lasting_edge(&state, rings)
        state.is_open &= below(splat(0), edge.score) & below(
            splat(MIN_MAGNITUDE), v_largest(vecs_at(rings.normals, edge.place)))
        has_reached = follow_edge(&state, rings, edge.place)
        has_ended = state.is_open & below(splat(1), state.fraction)
        found.verdict.miss |= has_ended
        state.is_open &= ~has_ended
        if not any_lane(state.is_open):
            return
        state.fraction = pick(state.is_open, state.fraction, splat(0))
        state.axis = axes_at(motion.turn * state.fraction)
        pose_mover(&state, rings)
        if any_lane(has_reached):
            try_impact(&state, rings, edge.place, has_reached, found)
