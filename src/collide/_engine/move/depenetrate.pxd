# Pushes a mover out of what it overlaps, by the minimum translation within a limit.
#
# A deep overlap is something that the user or another object did. Its push may be as long as
# `max_push`, must not take the centre through a wall, and leaves the mover stuck if there is none.
# An overlap under the slop is noise that the mover has just passed over. Its push is about as
# short, must not undo that move either, and may fail: a squeeze under the slop is a place where a
# mover may be.

from collide._engine.base.aabb cimport AABB, longer_side, point_box
from collide._engine.base.constants cimport LIFT, MAX_NOISE_PUSH, MAX_ROUNDING_PUSH, TINY
from collide._engine.base.vec cimport (
    Vec, dot, greater, largest, length, lesser, plus, sign, times, unit, vec,
)
from collide._engine.contact.encounter cimport Encounter, Touch, touch_at
from collide._engine.contact.manifold cimport Manifold, rounded, tolerance_for
from collide._engine.contact.penetration cimport (
    MoveTest, Penetration, close_penetration, find_minimum_translation, open_penetration,
)
from collide._engine.contact.rounding cimport round_up
from collide._engine.contact.solid cimport is_one_way
from collide._engine.contact.translations cimport Translation
from collide._engine.move.centre cimport centre_clearance
from collide._engine.move.landing cimport is_overlapped, land
from collide._engine.move.mover cimport Mover, is_deep, noise_of, relocate
from collide._engine.shape.build cimport exact_box


cdef struct Push:
    Mover* mover
    Vec leg  # the move that led to the overlap


cdef inline int spares_centre(void* context, Vec move) except -1 nogil:
    return largest(move) == 0 or centre_clearance(&(<Push*>context).mover.encounter,
                                                  move) > length(move)


cdef inline int spares_leg_and_centre(void* context, Vec move) except -1 nogil:
    cdef const Push* push = <Push*>context
    cdef double undone = -dot(move, unit(push.leg))
    if largest(push.leg) > 0 and undone > 0.5 * length(push.leg) + rounding_push(push.mover):
        return False
    return spares_centre(context, move)


cdef inline double rounding_push(const Mover* mover) noexcept nogil:
    return MAX_ROUNDING_PUSH * mover.touches.tolerance


cdef inline double push_limit(const Mover* mover) except -1 nogil:
    cdef AABB bounds
    if mover.max_push >= 0:
        return mover.max_push
    exact_box(&mover.placed, &bounds)
    return longer_side(bounds)


cdef inline int find_push(Push* push, MoveTest allows, double erosion, double limit,
                          Vec* move) except -1 nogil:
    """The shortest move within the limit that leaves no overlap deeper than `erosion`, rounded up.
    """
    cdef Encounter* encounter = &push.mover.encounter
    cdef Penetration search
    cdef Translation way
    cdef Manifold contact
    open_penetration(&search, encounter)
    search.allows, search.context, search.erosion = allows, push, erosion
    encounter.solid.skips_one_way = True
    try:
        if not find_minimum_translation(&search, limit + rounding_push(push.mover), &way):
            return False
        contact.normal, contact.depth = way.normal, way.distance
        if way.distance == 0:
            contact.normal = deepest_touch(push.mover).apart.normal
        if erosion == 0:
            round_up(&search.touches, &contact)
        move[0] = times(contact.normal, contact.depth)
        return True
    finally:
        encounter.solid.skips_one_way = False
        close_penetration(&search)


cdef inline const Touch* deepest_touch(const Mover* mover) noexcept nogil:
    """NULL if it touches only one-way objects, or nothing."""
    cdef const Touch* deepest = NULL
    cdef const Touch* touch
    cdef Py_ssize_t i
    for i in range(mover.touches.list.count):
        touch = touch_at(&mover.touches, i)
        if not is_one_way(touch.pair.entry) and (deepest == NULL
                                                 or touch.apart.gap < deepest.apart.gap):
            deepest = touch
    return deepest


cdef inline bint is_buried(const Mover* mover) noexcept nogil:
    cdef const Touch* touch
    cdef Py_ssize_t i
    for i in range(mover.touches.list.count):
        touch = touch_at(&mover.touches, i)
        if is_deep(mover, touch) and not is_one_way(touch.pair.entry):
            return True
    return False


cdef inline int apply_push(Mover* mover, Vec move) except -1 nogil:
    relocate(mover, plus(mover.pose.position, move))
    if move.x != 0:
        land(mover, vec(sign(move.x), 0))
    if move.y != 0:
        land(mover, vec(0, sign(move.y)))
    return 0


cdef inline int push_out(Mover* mover) except -1 nogil:
    """Frees the mover from any overlap that is more than noise, or else marks it as stuck."""
    cdef Push push
    cdef Vec exact, loose
    mover.is_stuck = is_buried(mover)
    if not mover.is_stuck:
        return 0
    cdef double limit = push_limit(mover), depth = -deepest_touch(mover).apart.gap
    push.mover = mover
    cdef bint has_exact = find_push(&push, spares_centre, 0, limit, &exact)
    if has_exact:
        limit = length(exact) - MAX_NOISE_PUSH * mover.slop
    # A gap that is too narrow only by noise is a way out too, and may be much nearer.
    if limit > depth - mover.slop and find_push(&push, spares_centre, 0.5 * mover.slop, limit,
                                                &loose):
        apply_push(mover, loose)
    elif has_exact:
        apply_push(mover, exact)
    mover.is_stuck = is_buried(mover)
    return 0


cdef inline int push_out_noise(Mover* mover, Vec leg) except -1 nogil:
    cdef Push push
    cdef Vec move
    if mover.is_stuck or not is_overlapped(mover):
        return 0
    cdef double depth = -deepest_touch(mover).apart.gap
    cdef double limit = lesser(MAX_NOISE_PUSH * greater(depth, 0), 2 * noise_of(mover))
    push.mover, push.leg = mover, leg
    if mover.max_push >= 0:
        limit = lesser(limit, mover.max_push)
    if find_push(&push, spares_leg_and_centre, 0, limit, &move):
        apply_push(mover, move)
        return round_into_gap(mover) if is_overlapped(mover) else 0
    # In a squeeze, it stays far enough from the slop's limit for the next tile's noise.
    if depth > 0.5 * mover.slop and find_push(&push, spares_leg_and_centre, 0.5 * mover.slop, limit,
                                              &move):
        apply_push(mover, move)
    return 0


cdef inline int round_into_gap(Mover* mover) except -1 nogil:
    """A gap that fits exactly has no room for a padding. Rounder numbers are what fits in one."""
    cdef Vec start = mover.pose.position
    cdef double tolerance = greater(tolerance_for(mover.placed.box, point_box(start)), TINY)
    cdef double step = tolerance / 32
    while step < LIFT * tolerance:
        relocate(mover, vec(rounded(start.x, step), rounded(start.y, step)))
        if not is_overlapped(mover):
            return 0
        step *= 4
    return relocate(mover, start)
