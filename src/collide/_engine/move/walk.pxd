# A platformer's character: a slide with rules for floors, walls and ceilings.
#
# In the air it goes straight. Once it touches something, what is left of the motion is taken in two
# parts. A jump goes before the walk, so that it clears a ledge, and a fall after it. The walk
# follows the floor face by face and looks down at the end of each, so it keeps to crests and
# valleys at any speed, yet can tell a slope from a ledge. The model is Godot's CharacterBody2D.

from libc.math cimport INFINITY, fabs
from libc.stdint cimport int64_t

from collide._engine.base.constants cimport ARC_STRIDE, NEAR, NEGLIGIBLE, SLOP, STRIDE
from collide._engine.base.vec cimport (
    Vec, advanced, clamp, cross, dot, greater, largest, left_of, lesser, minus, negated, plus,
    right_of, sign, times, unit, vec,
)
from collide._engine.cast.raycast cimport Hit
from collide._engine.contact.encounter cimport Touch, touch_at
from collide._engine.contact.faces cimport Face, FaceCursor
from collide._engine.move.footing cimport (
    Gait, Walker, find_footing, find_level_face, floor_normal, is_level, land_on_floor, step_down,
    step_left, step_up,
)
from collide._engine.move.landing cimport land
from collide._engine.move.mover cimport (
    Mover, faces_under, is_blocked, next_real_face, noise_of, note_wall,
)
from collide._engine.move.platforms cimport carry, catch_on_lift, lift_below, push_or_crush
from collide._engine.move.slide cimport (
    Turns, advance, deflect, finish_move, goes_nowhere, is_out_of_turns, report_stop,
)
from collide._engine.world.entry cimport Entry


cdef enum:
    MAX_IDLE_TURNS = 3  # a corner takes a turn or two; more without progress is a wedge


cdef struct Footing:
    int64_t floor  # the id of what it stands on, or of the lift that it is over; or -1
    Vec normal
    bint on_floor
    bint on_wall
    bint on_ceiling


cdef inline int walk_mover(Mover* mover, const Gait* gait, const Entry* character, Vec motion,
                           Footing* footing) except -1 nogil:
    """`character` is the object that the mover has taken."""
    cdef double rise = part_along(motion, gait.up), run = part_along(motion, left_of(gait.up))
    cdef bint stood = character.floor >= 0 and not character.is_airborne
    cdef Walker walker
    walker.mover, walker.gait, walker.has_stood, walker.is_grounded = mover, gait[0], stood, False
    if stood:
        carry(&walker, character.floor, &character.floor_pose)
    elif character.floor >= 0:
        catch_on_lift(&walker, character.floor, &character.floor_pose)
    push_or_crush(mover)
    if rise > 0:
        walker.has_stood = walker.is_grounded = False
    elif not find_footing(&walker) and stood:
        walker.has_stood = step_down(&walker, gait.step)
    # A drop by no more than noise would leave it standing there again.
    if stood and rise < 0 and largest(mover.drop) > 0:
        rise = lesser(rise, -2 * noise_of(mover) / gait.floor_cosine)
        motion = advanced(motion, gait.up, rise - part_along(motion, gait.up))
    if walker.is_grounded:
        walk_then_fall(&walker, run, rise)
    elif largest(motion) > 0:
        fly(&walker, motion, run, rise)
    describe_footing(&walker, rise > 0, footing)
    return finish_move(mover)


cdef inline double part_along(Vec motion, Vec axis) noexcept nogil:
    """If `up` is tilted, rounding must not make a walk a jump, nor a fall a walk."""
    cdef double part = dot(motion, axis)
    return part if fabs(part) > NEGLIGIBLE * largest(motion) else 0


cdef inline int describe_footing(Walker* walker, bint has_jumped, Footing* footing) except -1 nogil:
    cdef const Hit* hits = <Hit*>walker.mover.hits.items
    cdef Vec up = walker.gait.up
    cdef bint has_hit_floor = False
    cdef Py_ssize_t i
    footing.on_wall = footing.on_ceiling = False
    for i in range(walker.mover.hits.count):
        if is_level(walker, hits[i].normal, up):
            has_hit_floor = True
        elif is_level(walker, hits[i].normal, negated(up)):
            footing.on_ceiling = True
        else:
            footing.on_wall = True
    # A jump that only happens to end level with a floor has not landed.
    if has_jumped and (has_hit_floor or footing.on_ceiling):
        find_footing(walker)
    footing.on_floor = walker.is_grounded
    if walker.is_grounded:
        footing.floor, footing.normal = walker.floor.touch.pair.index, floor_normal(walker)
    else:
        footing.floor, footing.normal = lift_below(walker), vec(0, 0)
    return 0


cdef inline int fly(Walker* walker, Vec motion, double run, double rise) except -1 nogil:
    cdef Mover* mover = walker.mover
    cdef Vec goal = plus(mover.pose.position, motion), up = walker.gait.up
    cdef Py_ssize_t first_hit = mover.hits.count, i
    cdef double flown
    cdef bint is_stopped = advance(mover, motion, &flown)
    cdef Hit* hit
    if rise <= 0:
        find_footing(walker)
    if not is_stopped:
        return 0
    cdef Vec rest = minus(goal, mover.pose.position)
    run, rise = part_left(run, dot(rest, left_of(up))), part_left(rise, dot(rest, up))
    if flown == 1 or (run == 0 and rise == 0):
        stop_at_wall(walker, unit(motion), 1, dot(motion, up) <= 0)
    elif rise > 0:
        move_vertically(walker, rise)
        walk_sideways(walker, run, False)
    else:
        walk_then_fall(walker, run, rise)
    for i in range(first_hit, mover.hits.count):
        hit = <Hit*>mover.hits.items + i
        hit.reached = flown + (1 - flown) * hit.reached
    return 0


cdef inline double part_left(double whole, double left) noexcept nogil:
    return clamp(left, lesser(whole, 0), greater(whole, 0))


cdef inline int walk_then_fall(Walker* walker, double run, double rise) except -1 nogil:
    walk_sideways(walker, run, True)
    if rise < 0 and walker.is_grounded:
        note_floor(walker, 0)
    elif rise < 0:
        move_vertically(walker, rise)
    return 0


cdef inline int note_floor(Walker* walker, double fraction) except -1 nogil:
    cdef Face floor = walker.floor
    floor.normal = floor_normal(walker)
    note_wall(walker.mover, &floor, fraction)
    return land_on_floor(walker)


# The jump and the fall

cdef inline int move_vertically(Walker* walker, double rise) except -1 nogil:
    """It slides along walls, and stops dead at a floor or a ceiling."""
    cdef Mover* mover = walker.mover
    cdef Vec motion = times(walker.gait.up, rise), rest = motion
    cdef double fraction
    cdef Turns turns = Turns(0, mover.pose.position)
    cdef Face ceiling
    while advance(mover, rest, &fraction) and not is_out_of_turns(mover, &turns):
        if rise < 0 and find_footing(walker):
            return note_floor(walker, fraction)
        if rise > 0 and find_level_face(walker, negated(walker.gait.up), &ceiling):
            note_wall(mover, &ceiling, fraction)
            return land(mover, ceiling.normal)
        if (fraction == 0 and turns.count > 1) or goes_nowhere(mover, &turns):
            report_stop(mover, unit(rest), 0)
            break
        if not deflect(mover, motion, fraction, &rest):
            break
    return rise < 0 and find_footing(walker)


# The walk

cdef struct Way:
    # A face to follow sideways.
    Face face
    double climb  # for each unit sideways
    double length  # sideways, to its end; infinite on an arc


cdef inline bint find_way(const Walker* walker, Vec forward, Way* way) noexcept nogil:
    """Of the floors that it can follow, the one that leads lowest, and then furthest.

    In the air, it follows a ceiling that it runs into as well.
    """
    cdef const Mover* mover = walker.mover
    cdef Vec up = walker.gait.up, along
    cdef double climb, ahead, behind
    cdef bint is_leftward, is_ceiling
    cdef FaceCursor faces
    cdef Face face
    cdef Py_ssize_t i
    way.climb, way.length = INFINITY, 0
    for i in range(mover.touches.list.count):
        faces = faces_under(mover, touch_at(&mover.touches, i))
        while next_real_face(mover, &faces, &face):
            is_ceiling = is_level(walker, face.normal, negated(up))
            if not (is_level(walker, face.normal, up) or (
                    is_ceiling and not walker.is_grounded and dot(face.normal, forward) < 0)):
                continue
            if face.ahead + face.behind < STRIDE * face.touch.difference.tolerance:
                continue  # The end of a skin is too short to have a true direction.
            is_leftward = cross(face.normal, forward) > 0
            along = left_of(face.normal) if is_leftward else right_of(face.normal)
            ahead = (face.ahead if is_leftward else face.behind) * dot(along, forward)
            behind = face.behind if is_leftward else face.ahead
            climb = dot(along, up) / dot(along, forward)
            # A face that begins just ahead would lead under the crest before it.
            if behind < -NEAR * mover.touches.tolerance and climb < -NEGLIGIBLE:
                continue
            if climb > way.climb + NEGLIGIBLE or (
                    climb >= way.climb - NEGLIGIBLE and ahead <= way.length):
                continue
            if not is_blocked(mover, along):
                way.face, way.climb, way.length = face, climb, ahead
    return way.climb < INFINITY


cdef inline int take_leg(Walker* walker, Vec leg, double sag, bint keeps_to_floor) except -1 nogil:
    """Returns whether it was stopped. A floor may have fallen `sag` below the leg by its end."""
    cdef bint was_grounded = walker.is_grounded
    cdef double depth = step_left(walker) + sag if was_grounded else 0, fraction
    cdef bint is_stopped = advance(walker.mover, leg, &fraction)
    if keeps_to_floor and not find_footing(walker) and was_grounded:
        walker.has_stood = step_down(walker, depth)
    return is_stopped


cdef inline int follow_way(Walker* walker, const Way* way, Vec forward, double rest,
                           bint keeps_to_floor) except -1 nogil:
    """A flat face is followed to just past its end, and an arc by a short tangent.

    Returns whether that was all of the rest.
    """
    cdef const Touch* touch = way.face.touch
    cdef double flat = greater(way.length, 0), beyond = 2 * noise_of(walker.mover)
    if way.length == INFINITY:
        flat, beyond = 0, beyond + ARC_STRIDE * touch.difference.radius
    cdef double stride = lesser(rest, flat + beyond)
    cdef Vec leg = advanced(times(forward, stride), walker.gait.up, stride * way.climb)
    # At worst it has left the steepest floor up for the steepest floor down.
    cdef double sag = 2 * lesser(stride, beyond) * walker.gait.floor_sine / walker.gait.floor_cosine
    return not take_leg(walker, leg, sag, keeps_to_floor) and stride == rest


cdef inline int walk_sideways(Walker* walker, double run, bint keeps_to_floor) except -1 nogil:
    """`run` is towards left_of(up)."""
    cdef Mover* mover = walker.mover
    cdef Vec forward = times(left_of(walker.gait.up), sign(run))
    cdef double rest = fabs(run), goal = dot(mover.pose.position, forward) + rest, stride
    cdef double least_rest = rest  # a push-out can undo a leg, so only a new best is progress
    cdef bint is_stopped
    cdef Turns turns = Turns(0, mover.pose.position)
    cdef int idle_turns = 0
    cdef Way way
    while rest > 0 and not is_out_of_turns(mover, &turns):
        is_stopped = is_blocked(mover, forward)
        if idle_turns > MAX_IDLE_TURNS:
            return stop_at_wall(walker, forward, 1 - rest / fabs(run), keeps_to_floor)
        if (walker.is_grounded or is_stopped) and find_way(walker, forward, &way):
            if is_stopped:
                note_wall(mover, &way.face, 1 - rest / fabs(run))
            if follow_way(walker, &way, forward, rest, keeps_to_floor):
                break
        elif not is_stopped:
            stride = rest
            if walker.is_grounded:  # on the edge of a step, with perhaps another close below
                stride = lesser(rest, noise_of(mover) * (ARC_STRIDE / SLOP))
            if not take_leg(walker, times(forward, stride), 0, keeps_to_floor) and stride == rest:
                break
        elif not (walker.is_grounded and walker.gait.step > 0 and step_up(walker, forward, rest)):
            return stop_at_wall(walker, forward, 1 - rest / fabs(run), keeps_to_floor)
        rest, idle_turns = goal - dot(mover.pose.position, forward), idle_turns + 1
        if least_rest - rest > greater(mover.touches.tolerance, SLOP * mover.slop):
            least_rest, idle_turns = rest, 0
        if rest <= mover.touches.tolerance:
            break
    return 0


cdef inline int stop_at_wall(Walker* walker, Vec forward, double fraction,
                             bint keeps_to_floor) except -1 nogil:
    report_stop(walker.mover, forward, greater(fraction, 0))
    return keeps_to_floor and find_footing(walker)
