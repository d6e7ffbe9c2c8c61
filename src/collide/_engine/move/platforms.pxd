# What moving objects do to a character before it walks: they carry it, push it or crush it.
#
# A character remembers its floor and where that was. Being carried is a slide by as much as the
# floor under its feet has moved since, so a wall can scrape it off. In the air it remembers the
# nearest one-way lift below instead, which would else rise past its feet between two walks.

from libc.math cimport INFINITY
from libc.stdint cimport int64_t

from collide._engine.base.aabb cimport AABB, centre_of, empty_box, grown, is_empty, longer_side
from collide._engine.base.constants cimport MAX_WALKER_PUSH, NEGLIGIBLE
from collide._engine.base.rotation cimport Pose, posed, turned
from collide._engine.base.vec cimport Vec, advanced, dot, largest, lesser, minus, same, times, vec
from collide._engine.contact.solid cimport start_objects
from collide._engine.decompose.pieces cimport Piece, PieceCursor, next_piece, start_pieces
from collide._engine.index.best_first cimport Probe, squared_gap, still_probe
from collide._engine.index.dynamic_bvh cimport DynamicCursor
from collide._engine.move.depenetrate cimport deepest_touch, is_buried, push_limit, push_out
from collide._engine.move.footing cimport Walker, go_back, sole_height, step_down
from collide._engine.move.mover cimport Mover, noise_of, relocate
from collide._engine.move.one_way cimport is_on_open_side
from collide._engine.move.slide cimport advance, follow_walls
from collide._engine.shape.build cimport exact_box
from collide._engine.world.entry cimport Entry
from collide._engine.world.scope cimport is_in_scope, next_in_scope
from collide._engine.world.store cimport entry_at, slot_of


cdef inline int find_shift(const Walker* walker, const Pose* then, const Pose* now, Vec* shift,
                           double* tilt) except -1 nogil:
    """How far an object that has changed its pose has taken the point where the feet are.

    `tilt` is more than its turn can have raised it under any other part of the character.
    """
    shift[0], tilt[0] = minus(now.position, then.position), 0
    if now.angle == then.angle:
        return 0
    cdef AABB bounds
    exact_box(&walker.mover.placed, &bounds)
    cdef Vec up = walker.gait.up, centre = centre_of(bounds)
    cdef Vec feet = advanced(centre, up, sole_height(walker) - dot(centre, up))
    cdef Vec on_object = turned(minus(feet, then.position), vec(then.axis.x, -then.axis.y))
    shift[0] = minus(posed(on_object, now[0]), feet)
    tilt[0] = 2 * largest(minus(now.axis, then.axis)) * longer_side(bounds)
    return 0


cdef inline const Entry* moved_object(const Mover* mover, int64_t id,
                                      const Pose* then) noexcept nogil:
    """The object, if it is still in the mover's way and has left that pose; else NULL."""
    cdef int slot = slot_of(mover.scope.store, id)
    if slot < 0 or is_empty(mover.placed.box):
        return NULL
    cdef const Entry* entry = entry_at(mover.scope.store, slot)
    if entry.pose.angle == then.angle and same(entry.pose.position, then.position):
        return NULL
    return entry if is_in_scope(&mover.scope, entry) else NULL


cdef inline int carry(Walker* walker, int64_t id, const Pose* then) except -1 nogil:
    """For the floor that it stood on, and its pose then. The character stays upright."""
    cdef Mover* mover = walker.mover
    cdef const Entry* floor = moved_object(mover, id, then)
    cdef double tilt, fraction
    cdef Vec shift
    if floor == NULL:
        return 0
    find_shift(walker, then, &floor.pose, &shift, &tilt)
    # A tilted floor is met from above, since a push-out would nudge the character sideways.
    shift = advanced(shift, walker.gait.up, tilt)
    leave_out(mover, id)
    if largest(shift) > 0:
        follow_walls(mover, shift)
    leave_out(mover, -1)
    if tilt > 0 and not mover.is_stuck and not step_down(walker, 2 * tilt):
        advance(mover, times(walker.gait.up, -tilt), &fraction)
    return 0


cdef inline int leave_out(Mover* mover, int64_t id) except -1 nogil:
    """From now on the mover ignores that one object; or none, for -1."""
    mover.encounter.solid.skipped, mover.encounter.solid.region = id, empty_box()
    relocate(mover, mover.pose.position)
    mover.is_stuck = is_buried(mover)
    return 0


cdef inline int64_t lift_below(const Walker* walker) except -2 nogil:
    """The id of the nearest one-way object that may move and that the character is over, or -1."""
    cdef const Mover* mover = walker.mover
    cdef AABB bounds = mover.placed.box
    cdef double least = INFINITY, gap
    cdef int64_t nearest = -1
    cdef DynamicCursor objects
    cdef const Entry* entry
    cdef PieceCursor pieces
    cdef Piece piece
    if is_empty(bounds):
        return -1
    exact_box(&mover.placed, &bounds)
    cdef Probe around = still_probe(grown(bounds, longer_side(bounds)))
    start_objects(&objects, &mover.scope, around)
    while (entry := next_in_scope(&objects, &mover.scope, 0)) != NULL:
        if entry.is_static or dot(entry.one_way, walker.gait.up) <= NEGLIGIBLE:
            continue
        start_pieces(&pieces, &entry.placed, around)
        while next_piece(&pieces, 0, &piece):
            gap = squared_gap(bounds, piece.geom.box)
            if (gap < least or gap == least and entry.id < nearest) and is_on_open_side(
                    &mover.placed, vec(0, 0), piece.geom, entry.one_way, noise_of(mover)):
                least, nearest = gap, entry.id
    return nearest


cdef inline int catch_on_lift(Walker* walker, int64_t id, const Pose* then) except -1 nogil:
    """For the lift that it was over, and its pose then. If that has reached its feet, it lands."""
    cdef Mover* mover = walker.mover
    cdef const Entry* lift = moved_object(mover, id, then)
    cdef Vec start = mover.pose.position, shift
    cdef double tilt, fraction
    mover.support = -1
    if lift == NULL:
        return 0
    find_shift(walker, then, &lift.pose, &shift, &tilt)
    cdef double risen = dot(shift, walker.gait.up) + tilt
    if risen <= 0:
        return 0
    mover.is_stuck = is_buried(mover)
    advance(mover, times(walker.gait.up, risen), &fraction)
    if not (step_down(walker, risen * fraction) and mover.support == id):
        walker.has_stood, mover.support = False, -1
        go_back(walker, start)
    return 0


cdef inline int push_or_crush(Mover* mover) except -1 nogil:
    """Frees the character as a slide would, but a slight squeeze does not throw it far."""
    cdef double max_push = mover.max_push
    if max_push < 0 and is_buried(mover):
        mover.max_push = lesser(push_limit(mover),
                                -MAX_WALKER_PUSH * deepest_touch(mover).apart.gap)
    push_out(mover)
    mover.max_push = max_push
    return 0
