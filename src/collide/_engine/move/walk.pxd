# A platformer's character: slides, with rules for floors, steps and platforms.
#
# A frame has four parts. The floor carries the character, and whatever overlaps it pushes it out.
# Then a jump goes before the walk, so that it clears a ledge, and a fall after it. The walk follows
# the floor face by face and looks down at the end of each, so it keeps to crests and valleys at any
# speed, yet can tell a slope from a ledge. The model is Godot's CharacterBody2D.

from libc.math cimport INFINITY, fabs
from libc.stdint cimport int64_t

from collide._engine.base.aabb cimport centre_of, empty_box, is_empty, longer_side
from collide._engine.base.allowances cimport NEGLIGIBLE
from collide._engine.base.rotation cimport Pose, posed, turned
from collide._engine.base.vec cimport (
    Vec, advanced, cross, dot, greater, largest, left_of, lesser, minus, negated, right_of, same,
    sign, times, unit, vec,
)
from collide._engine.cast.raycast cimport Hit
from collide._engine.contact.encounter cimport Touch, touch_at
from collide._engine.contact.faces cimport Face, FaceCursor
from collide._engine.contact.manifold cimport furthest
from collide._engine.contact.solid cimport piece_holds
from collide._engine.move.depenetrate cimport is_buried, push_out, rounding_push
from collide._engine.move.landing cimport land
from collide._engine.move.mover cimport (
    Mover, blocks, contact_point, extent_along, faces_under, is_blocked, next_real_face, noise_of,
    note_wall, relocate,
)
from collide._engine.move.slide cimport (
    advance, deflect, finish_move, follow_walls, is_out_of_turns, report_stop,
)
from collide._engine.shape.geom cimport vertices
from collide._engine.world.entry cimport Entry
from collide._engine.world.scope cimport is_in_scope
from collide._engine.world.store cimport entry_at, slot_of


cdef struct Gait:
    Vec up  # of length one
    double floor_cosine  # a normal that leans no further than this from `up` is a floor's
    double floor_sine
    double step


cdef struct Footing:
    int64_t floor  # an id, or -1 in the air
    Vec normal
    bint on_wall
    bint on_ceiling


cdef inline int walk_mover(Mover* mover, const Gait* gait, const Pose* floor_pose, Vec motion,
                           Footing* footing) except -1 nogil:
    """`floor_pose` is that of `mover.support` at the last walk."""
    cdef double rise = dot(motion, gait.up), lean
    cdef bint stood = mover.support >= 0
    cdef Py_ssize_t i
    cdef Face floor
    if stood:
        carry(mover, gait, floor_pose)
    push_out(mover)
    if rise > 0:
        follow_walls(mover, times(gait.up, rise))
    elif stood and not find_footing(mover, gait, &floor):
        step_down(mover, gait, gait.step)
    cdef Py_ssize_t hits_before = mover.hits.count
    walk_sideways(mover, gait, cross(gait.up, motion), rise <= 0)
    if rise < 0:
        fall(mover, gait, -rise)
    footing.floor, footing.normal, footing.on_wall, footing.on_ceiling = -1, vec(0, 0), False, False
    if (rise <= 0 or mover.hits.count > hits_before) and find_footing(mover, gait, &floor):
        footing.floor, footing.normal = floor.touch.pair.index, floor.normal if is_walkable(
            gait, floor.normal) else gait.up
    for i in range(mover.hits.count):
        lean = dot((<Hit*>mover.hits.items)[i].normal, gait.up)
        footing.on_ceiling |= lean <= -gait.floor_cosine
        footing.on_wall |= fabs(lean) < gait.floor_cosine
    return finish_move(mover)


cdef inline int carry(Mover* mover, const Gait* gait, const Pose* then) except -1 nogil:
    """Moves the character as the floor under its feet has moved. It stays upright."""
    cdef int slot = slot_of(mover.scope.store, mover.support)
    if slot < 0 or is_empty(mover.placed.box):
        return 0
    cdef const Entry* floor = entry_at(mover.scope.store, slot)
    cdef Vec shift = minus(floor.pose.position, then.position), feet = centre_of(mover.placed.box)
    cdef double turn = floor.pose.angle - then.angle, lift = 0
    if (turn == 0 and largest(shift) == 0) or not is_in_scope(&mover.scope, floor):
        return 0
    if turn != 0:
        feet = advanced(feet, gait.up,
                        -extent_along(&mover.placed, negated(gait.up)) - dot(feet, gait.up))
        shift = minus(posed(turned(minus(feet, then.position), vec(then.axis.x, -then.axis.y)),
                            floor.pose), feet)
        # One side of the floor rises. Setting the character down from above it avoids a push-out,
        # which would nudge it sideways.
        lift = largest(minus(floor.pose.axis, then.axis)) * 2 * longer_side(mover.placed.box)
    mover.encounter.solid.skipped = floor.id
    relocate(mover, mover.pose.position)
    mover.is_stuck = is_buried(mover)
    shift = advanced(shift, gait.up, lift)
    if largest(shift) > 0:
        follow_walls(mover, shift)
    mover.encounter.solid.skipped, mover.encounter.solid.region = -1, empty_box()
    relocate(mover, mover.pose.position)
    if lift > 0 and not is_buried(mover):
        step_down(mover, gait, 2 * lift)
    return 0


# Floors

cdef inline bint is_walkable(const Gait* gait, Vec normal) noexcept nogil:
    return dot(normal, gait.up) >= gait.floor_cosine


cdef inline int is_edge_of_step(const Mover* mover, const Gait* gait,
                                const Face* face) except -1 nogil:
    """A round character meets the edge of a step with a steep normal, and can stand there still."""
    cdef double noise = noise_of(mover)
    cdef Vec edge = contact_point(mover, face)
    cdef Vec steepest = advanced(times(gait.up, gait.floor_cosine), left_of(gait.up),
                                 gait.floor_sine * sign(cross(gait.up, face.normal)))
    cdef const Touch* touch
    cdef Py_ssize_t i
    if dot(face.normal, gait.up) <= NEGLIGIBLE or (dot(
            edge, gait.up) + extent_along(&mover.placed, negated(gait.up)) > gait.step + noise):
        return False
    # Nothing may rise from the edge more steeply than a floor does.
    for i in range(mover.touches.list.count):
        touch = touch_at(&mover.touches, i)
        if piece_holds(touch.pair.fixed, edge,
                       noise) and (furthest(vertices(touch.pair.fixed), touch.pair.fixed.count,
                                            steepest) + touch.pair.fixed.radius
                                   > dot(edge, steepest) + noise):
            return False
    return True


cdef inline int find_footing(Mover* mover, const Gait* gait, Face* footing) except -1 nogil:
    """The most level face that the character stands on. Returns False if it is in the air."""
    cdef double best = 0, lean
    cdef const Touch* touch
    cdef FaceCursor faces
    cdef Face face
    cdef Py_ssize_t i
    for i in range(mover.touches.list.count):
        touch = touch_at(&mover.touches, i)
        if not blocks(mover, &touch.pair, &touch.difference, negated(gait.up)):
            continue
        faces = faces_under(mover, touch)
        while next_real_face(mover, &faces, &face):
            lean = dot(face.normal, gait.up)
            # Standing on two objects, it keeps to the one that it was on, which may be carrying it.
            if (lean > best + NEGLIGIBLE
                    or lean >= best - NEGLIGIBLE
                    and touch.pair.index == mover.support) and (is_walkable(gait, face.normal)
                                                                or gait.step > 0
                                                                and is_edge_of_step(mover, gait,
                                                                                    &face)):
                best, footing[0] = lean, face
    if best > 0:
        mover.support = footing.touch.pair.index
    return best > 0


cdef inline int step_down(Mover* mover, const Gait* gait, double depth) except -1 nogil:
    """Sets the character on a floor up to that far below. If there is none, it stays where it is."""
    cdef Vec start = mover.pose.position
    cdef double fraction
    cdef Face floor
    if advance(mover, times(gait.up, -(depth + 2 * noise_of(mover))),
               &fraction) and find_footing(mover, gait, &floor):
        land(mover, floor.normal)
        return True
    return go_back(mover, start)


cdef inline int go_back(Mover* mover, Vec position) except -1 nogil:
    """Undoes a trial. Returns False."""
    if not same(position, mover.pose.position):
        relocate(mover, position)
        mover.is_stuck = is_buried(mover)
    return False


cdef inline int step_up(Mover* mover, const Gait* gait, Vec sideways) except -1 nogil:
    """Up, across and down again. It counts only if that gets further, onto a floor that is low enough."""
    cdef Vec start = mover.pose.position
    cdef double sole = -extent_along(&mover.placed, negated(gait.up)), fraction
    cdef Face floor
    advance(mover, times(gait.up, gait.step), &fraction)
    cdef double lifted = gait.step * fraction
    advance(mover, sideways, &fraction)
    if (dot(minus(mover.pose.position, start), unit(sideways)) > rounding_push(mover)
            and step_down(mover, gait, lifted) and find_footing(mover, gait, &floor)
            and dot(contact_point(mover, &floor), gait.up) - sole
            <= gait.step + 2 * noise_of(mover)):
        return True
    return go_back(mover, start)


# The walk and the fall

cdef inline bint find_way_along_floor(const Mover* mover, const Gait* gait, Vec sideways,
                                      Face* floor) noexcept nogil:
    """Of the floors that it can follow that way, the one that leads lowest, and then furthest."""
    cdef double lowest = INFINITY, climb
    cdef bint leftward = cross(gait.up, sideways) > 0
    cdef FaceCursor faces
    cdef Face face
    cdef Vec along
    cdef Py_ssize_t i
    for i in range(mover.touches.list.count):
        faces = faces_under(mover, touch_at(&mover.touches, i))
        while next_real_face(mover, &faces, &face):
            along = left_of(face.normal) if leftward else right_of(face.normal)
            climb, face.ahead = dot(along, gait.up), face.ahead if leftward else face.behind
            if is_walkable(gait,
                           face.normal) and (climb < lowest - NEGLIGIBLE
                                             or climb <= lowest + NEGLIGIBLE and face.ahead
                                             > floor.ahead) and not is_blocked(mover, along):
                lowest, floor[0] = climb, face
    return lowest < INFINITY


cdef inline int walk_sideways(Mover* mover, const Gait* gait, double distance,
                              bint keeps_to_floor) except -1 nogil:
    """`distance` is towards left_of(up)."""
    cdef Vec forward = times(left_of(gait.up), sign(distance)), leg
    cdef double goal = dot(mover.pose.position, forward) + fabs(distance), rest = fabs(distance)
    cdef double fraction, overshoot, stride
    cdef bint is_grounded, is_stopped, follows
    cdef int turns = 0
    cdef Face floor
    while rest > 0 and not is_out_of_turns(mover, &turns):
        is_grounded = keeps_to_floor and find_footing(mover, gait, &floor)
        is_stopped = is_blocked(mover, forward)
        follows = (is_grounded or is_stopped) and find_way_along_floor(mover, gait, forward, &floor)
        stride, overshoot, leg = rest, 0, times(forward, rest)
        if follows:
            # A flat face is followed just past its end, and an arc by short tangents.
            overshoot = 2 * noise_of(mover) + (0.25 * floor.touch.difference.radius
                                               if floor.ahead == INFINITY else 0)
            stride = lesser(rest, overshoot + (0 if floor.ahead == INFINITY else greater(
                floor.ahead, 0) * dot(floor.normal, gait.up)))
            leg = advanced(times(forward, stride), gait.up,
                           -stride * dot(floor.normal, forward) / dot(floor.normal, gait.up))
            if is_stopped:
                note_wall(mover, &floor, 0)
        elif is_stopped:
            if not (is_grounded and gait.step > 0 and step_up(mover, gait, leg)):
                return report_stop(mover, forward, 0)
            stride = 0
        if stride > 0:
            is_stopped = advance(mover, leg, &fraction)
            if is_stopped and fraction == 0:
                return report_stop(mover, unit(leg), 0)
            if is_grounded and not find_footing(mover, gait, &floor):
                step_down(mover, gait, gait.step
                          + 2 * lesser(overshoot, stride) * gait.floor_sine / gait.floor_cosine)
            if stride == rest and not is_stopped:
                break
        rest = goal - dot(mover.pose.position, forward)
        if rest <= rounding_push(mover) * (stride == 0):
            break
    return 0


cdef inline int fall(Mover* mover, const Gait* gait, double depth) except -1 nogil:
    """It slides down walls, and stops dead on a floor."""
    cdef Vec motion = times(gait.up, -depth), rest = motion
    cdef double fraction
    cdef int turns = 0
    cdef Face floor
    while advance(mover, rest, &fraction) and not is_out_of_turns(mover, &turns):
        if find_footing(mover, gait, &floor):
            floor.normal = floor.normal if is_walkable(gait, floor.normal) else gait.up
            note_wall(mover, &floor, fraction)
            return land(mover, floor.normal)
        if not deflect(mover, motion, fraction, &rest):
            break
    return 0
