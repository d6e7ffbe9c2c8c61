# Collide and slide: goes as far as it can, and carries the rest of the motion along what it hits.
#
# At each stop the mover looks at all the faces that it touches, and goes on along the one that
# keeps most of the motion and that nothing blocks. A tile's internal edge is never chosen, since
# the floor beside it blocks the way along it. In a corner no face will do, and the slide ends.

from libc.math cimport fabs

from collide._engine.base.aabb cimport is_empty
from collide._engine.base.constants cimport (
    MAX_SLIDE_TURNS, NEGLIGIBLE, PAIR_WORK, SLIGHT_SLANT, SLOP, TINY,
)
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.vec cimport (
    Vec, cross, dot, greater, largest, left_of, length, minus, plus, right_of, sign, times, unit,
    vec,
)
from collide._engine.cast.raycast cimport Hit
from collide._engine.contact.encounter cimport Touch, touch_at
from collide._engine.contact.faces cimport Face, FaceCursor, is_on_arc
from collide._engine.contact.manifold cimport tolerance_for
from collide._engine.move.centre cimport centre_clearance
from collide._engine.move.depenetrate cimport is_buried, push_out, push_out_noise
from collide._engine.move.landing cimport land, shed_skin
from collide._engine.move.mover cimport (
    Mover, Obstruction, blocks, faces_under, find_stop, is_blocked, next_real_face, noise_of,
    note_wall, relocate, slack_along,
)


cdef enum:
    MAX_APPROACHES = 8  # each leg is 14 digits finer than the last, and coordinates span 100
    TURNS_PER_MILESTONE = 8


cdef struct Turns:
    int count
    Vec milestone  # where the mover was a few turns ago


cdef inline int slide_mover(Mover* mover, Vec motion) except -1 nogil:
    push_out(mover)
    if largest(motion) > 0:
        follow_walls(mover, motion)
    return finish_move(mover)


cdef inline int finish_move(Mover* mover) except -1 nogil:
    if not mover.has_moved:  # else its last leg has tidied up
        push_out_noise(mover, vec(0, 0))
    return shed_skin(mover)


cdef inline int advance(Mover* mover, Vec motion, double* fraction) except -1 nogil:
    """Moves straight as far as it can. Returns whether something stopped it, and then it touches.
    """
    cdef Vec forward = unit(motion), leg
    cdef double distance = dot(motion, forward), done = 0
    cdef Obstruction stop
    cdef int _leg
    # A stop from far away is as coarse as those coordinates, so it can take a second, finer leg.
    for _leg in range(MAX_APPROACHES):
        fraction[0] = done
        if is_empty(mover.placed.box):
            stop.distance, stop.tolerance, stop.one_way_id = distance, -1, -1
        elif is_blocked(mover, forward):
            return True
        else:
            find_stop(mover, motion, &stop)
            # A skin is as thick as the coarsest piece needs, so the search must reach further.
            if mover.slop == 0 and stop.tolerance > mover.encounter.tolerance:
                mover.encounter.tolerance = stop.tolerance
                find_stop(mover, motion, &stop)
        if mover.is_stuck and centre_clearance(&mover.encounter, motion) <= stop.distance:
            return True
        leg = motion if stop.distance == distance else times(motion, stop.distance / distance)
        mover.has_moved, mover.support = (True,
                                          mover.support if stop.one_way_id < 0 else stop.one_way_id)
        mover.least_tolerance = greater(mover.least_tolerance, stop.tolerance)
        relocate(mover, plus(mover.pose.position, leg))
        settle(mover, leg)
        fraction[0] = done = done + (1 - done) * (stop.distance / distance)
        if stop.tolerance < 0 or stop.distance == distance:
            return stop.tolerance >= 0
        motion = minus(motion, leg)
        distance = dot(motion, forward)
        if not distance > 0:
            break
    return True


cdef inline int settle(Mover* mover, Vec leg) except -1 nogil:
    """After a leg. A mover that was stuck has had its push, and is only looked at again."""
    if mover.is_stuck:
        mover.is_stuck = is_buried(mover)
    elif mover.touches.list.count:
        push_out_noise(mover, leg)
        push_out(mover)
    return 0


cdef inline int follow_walls(Mover* mover, Vec motion) except -1 nogil:
    cdef Vec rest = motion, before_turn = vec(0, 0)
    cdef Py_ssize_t hits_before_turn = 0
    cdef double fraction
    cdef Turns turns = Turns(0, mover.pose.position)
    lean_on_wall(mover, &rest)
    while advance(mover, rest, &fraction) and not is_out_of_turns(mover, &turns):
        if (fraction == 1 or (fraction == 0 and largest(before_turn) > 0)
                or goes_nowhere(mover, &turns)):
            return report_stop(mover, unit(rest), fraction)
        # A face that it followed for no more than noise was only the side of a ledge, so the turn
        # that it made there is taken back.
        if largest(before_turn) > 0 and 0 < fraction * length(rest) <= noise_of(mover):
            rest, before_turn = times(before_turn, 1 - fraction), vec(0, 0)
            mover.hits.count = hits_before_turn
            continue
        before_turn, hits_before_turn = times(rest, 1 - fraction), mover.hits.count
        if not deflect(mover, motion, fraction, &rest):
            break
    return 0


cdef inline int lean_on_wall(Mover* mover, Vec* motion) except -1 nogil:
    """A motion that slants only slightly into a short tile would pass its end within the slop. It
    is turned along the face, as it would be on a long wall, so that the mover does not sink.
    """
    cdef Vec forward = unit(motion[0]), along
    cdef Face face
    cdef Py_ssize_t i
    for i in range(mover.touches.list.count):
        face.touch = touch_at(&mover.touches, i)
        face.normal = face.touch.apart.normal
        along = times(left_of(face.normal), sign(cross(face.normal, forward)))
        if NEGLIGIBLE < -dot(face.normal, forward) < SLIGHT_SLANT and not is_on_arc(
                face.touch) and not is_blocked(mover, along):
            motion[0] = times(along, dot(motion[0], along))
            return note_wall(mover, &face, 0)
    return 0


cdef inline int is_out_of_turns(Mover* mover, Turns* turns) except -1 nogil:
    turns.count += 1
    mover.is_stuck |= turns.count >= MAX_SLIDE_TURNS
    check_interrupt(PAIR_WORK)
    return turns.count >= MAX_SLIDE_TURNS


cdef inline bint goes_nowhere(const Mover* mover, Turns* turns) noexcept nogil:
    """In a noisy corner, each short leg can be undone by the push-out that follows it."""
    if turns.count % TURNS_PER_MILESTONE:
        return False
    cdef Vec progress = minus(mover.pose.position, turns.milestone)
    turns.milestone = mover.pose.position
    return largest(progress) <= noise_of(mover)


cdef inline int deflect(Mover* mover, Vec motion, double fraction, Vec* rest) except -1 nogil:
    """Turns what is left of `rest` along a face, and reports the hit. False if the mover must stop.
    """
    cdef Vec forward = unit(rest[0]), along, best_along
    cdef double left = length(rest[0]) * (1 - fraction), best_share = 0, share
    # A side's direction is only as good as its ends, which are coarse far from the origin.
    cdef double least = NEGLIGIBLE + tolerance_for(mover.placed.box, mover.placed.box) / greater(
        noise_of(mover) / SLOP, mover.reach + TINY)
    cdef FaceCursor faces
    cdef Face face, best
    cdef Py_ssize_t i
    for i in range(mover.touches.list.count):
        faces = faces_under(mover, touch_at(&mover.touches, i))
        while next_real_face(mover, &faces, &face):
            share = cross(face.normal, forward)
            along = times(left_of(face.normal), sign(share))
            # Going on against the motion that was asked for is what makes corners jitter.
            if (dot(face.normal, forward) < 0 and fabs(share) > greater(best_share, least) and dot(
                    along, motion) > least * largest(motion) and not is_blocked(mover, along)):
                best, best_along, best_share = face, along, fabs(share)
    if best_share * left <= NEGLIGIBLE * largest(motion):
        return report_stop(mover, forward, fraction)
    note_wall(mover, &best, fraction)
    land(mover, best.normal)
    rest[0] = times(best_along, dot(rest[0], best_along) * (1 - fraction))
    return True


cdef inline bint is_real_wall(const Mover* mover, const Face* face) noexcept nogil:
    """Whether it goes on in the open, one way or the other. An internal edge does not."""
    cdef double shortest = 2 * slack_along(mover, &face.touch.pair, left_of(face.normal))
    return ((face.ahead > shortest and not is_blocked(mover, left_of(face.normal)))
            or (face.behind > shortest and not is_blocked(mover, right_of(face.normal))))


cdef inline int report_stop(Mover* mover, Vec forward, double fraction) except -1 nogil:
    """Reports each wall that the mover has stopped at, once, and lands on them. Returns False."""
    cdef Py_ssize_t first = mover.hits.count, i
    cdef const Touch* touch
    cdef FaceCursor faces
    cdef Face face
    cdef bint has_wall = False
    for i in range(mover.touches.list.count):
        touch = touch_at(&mover.touches, i)
        if not blocks(mover, &touch.pair, &touch.difference, forward):
            continue
        faces = faces_under(mover, touch)
        while next_real_face(mover, &faces, &face):
            if dot(face.normal, forward) < 0 and is_real_wall(mover, &face):
                has_wall = True
                if not has_normal(mover, first, face.normal):
                    note_wall(mover, &face, fraction)
                break
    for i in range(mover.touches.list.count):  # held from all sides, it has no open wall to name
        face.touch = touch_at(&mover.touches, i)
        face.normal = face.touch.apart.normal
        if not has_wall and dot(face.normal, forward) < 0:
            has_wall = True
            note_wall(mover, &face, fraction)
    for i in range(first, mover.hits.count):
        land(mover, (<Hit*>mover.hits.items)[i].normal)
    i = 0
    while i < mover.touches.list.count:  # each landing lists them anew
        land(mover, touch_at(&mover.touches, i).apart.normal)
        i += 1
    return False


cdef inline bint has_normal(const Mover* mover, Py_ssize_t first, Vec normal) noexcept nogil:
    """Whether a hit from `first` on is on the same flat wall."""
    cdef Py_ssize_t i
    for i in range(first, mover.hits.count):
        if dot((<Hit*>mover.hits.items)[i].normal, normal) > 1 - NEGLIGIBLE:
            return True
    return False
