# `World.slide` and `World.walk`: their arguments, their changes to the store, and their results.

cimport numpy as cnp
from cpython.object cimport PyObject, PyTypeObject
from libc.math cimport M_PI
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memset

from collide._engine.base.aabb cimport longer_side
from collide._engine.base.constants cimport MAX_MAGNITUDE, NEGLIGIBLE, PAIR_WORK
from collide._engine.base.memory cimport Buffer
from collide._engine.base.rotation cimport Pose, axis_at
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.vec cimport Vec, largest, length, lesser, negated, unit, vec
from collide._engine.cast.raycast cimport Hit
from collide._engine.move.footing cimport Gait
from collide._engine.move.mover cimport Mover, take_object
from collide._engine.move.slide cimport slide_mover
from collide._engine.move.walk cimport Footing, walk_mover
from collide._engine.world.entry cimport Entry, can_pose
from collide._engine.world.hits cimport expect_hits, note_hit
from collide._engine.world.store cimport (
    Store, close_store, copy_store, entry_at, entry_with_id, fit_proxy, own_entry, refresh_indexes,
    set_floor, set_pose, swap_stores, widen_proxy,
)

import numpy as np

from collide._records import Slide, Slides, Walk, Walks


cdef type SLIDE = Slide  # which spares each call the search for a global


cdef struct MoveOptions:
    uint64_t mask
    double max_push  # negative for the default
    bint walks
    Vec drop  # as in Mover
    Gait gait


cdef int read_move_options(object mask, object max_push, MoveOptions* options) except -1:
    options.mask, options.max_push = read_bits(mask, "mask"), -1
    options.walks, options.drop = False, vec(0, 0)
    if max_push is not None:
        options.max_push = number(max_push, "max_push")
        if not options.max_push >= 0:
            raise ValueError(f"max_push must be 0 or more, not {options.max_push}")
    return 0


cdef int read_gait(object up, object max_slope, object step, bint drop,
                   MoveOptions* options) except -1:
    cdef Gait* gait = &options.gait
    cdef double slope = number(max_slope, "max_slope")
    read_point(up, "up", &gait.up)
    if largest(gait.up) == 0:
        raise ValueError("up must not be (0, 0)")
    if not 0 <= slope < M_PI / 2:
        raise ValueError(
            f"max_slope must be in radians, from 0 to under a quarter turn, not {slope}")
    # A slope of exactly the limit is a floor, however its normal rounds.
    cdef Vec steepest = axis_at(slope)
    gait.floor_cosine, gait.floor_sine = steepest.x * (1 - NEGLIGIBLE), steepest.y
    gait.up, gait.step = unit(gait.up), non_negative(step, "step")
    options.walks, options.drop = True, negated(gait.up) if drop else vec(0, 0)
    return 0


cdef int move_object(Store* store, int slot, Vec motion, const MoveOptions* options, Mover* mover,
                     Footing* footing) except -1:
    """Leaves the outcome in `mover` and `footing`. If it raises, the store is as it was."""
    cdef Pose floor_pose
    cdef Py_ssize_t i
    refresh_indexes(store)
    cdef const Entry* entry = entry_at(store, slot)
    mover.max_push, mover.drop = options.max_push, options.drop
    footing.floor, footing.on_floor = -1, False
    take_object(mover, store, entry, options.mask, motion)
    if options.walks:
        walk_mover(mover, &options.gait, entry, motion, footing)
    else:
        slide_mover(mover, motion)
    if not can_pose(entry, mover.pose.position, mover.pose.angle):
        raise ValueError("motion takes the object past the limit of 1e50")
    if footing.floor >= 0:
        floor_pose = entry_with_id(store, footing.floor).pose
    expect_hits(store, mover.hits.count)
    own_entry(store, slot).is_airborne = not footing.on_floor
    set_pose(store, slot, &mover.pose)
    set_floor(store, slot, footing.floor, &floor_pose)
    for i in range(mover.hits.count):
        note_hit(store, slot, (<Hit*>mover.hits.items)[i].index)
    return 0


cdef inline object record_of(type kind, tuple fields):
    """A named tuple, without the cost of its `__new__`, which is written in Python."""
    arguments = (fields,)
    return (<PyTypeObject*>tuple).tp_new(kind, <PyObject*>arguments, NULL)


cdef list casts_from(type kind, const Buffer* hits):
    return [single_cast(kind, <Hit*>hits.items + i) for i in range(hits.count)]


cdef object move_one_object(Store* store, int slot, Vec motion, const MoveOptions* options,
                            Mover* mover):
    cdef Footing footing
    move_object(store, slot, motion, options, mover, &footing)
    position, hits = pair(mover.pose.position), casts_from(SweepHit, &mover.hits)
    if options.walks:
        return record_of(
            Walk, (position, footing.on_floor, footing.floor if footing.on_floor else None,
                   pair(footing.normal), footing.on_wall, footing.on_ceiling, mover.is_stuck, hits))
    slide = record_of(SLIDE, (position, hits))
    if mover.is_stuck:
        slide.stuck = True
    return slide


cdef cnp.ndarray read_motions(object motion, tuple shape):
    """A motion for each id."""
    cdef Vec shared
    if not is_many_points(motion):
        read_point(motion, "motion", &shared)
        motion = shared.x, shared.y
    motions = real_array(motion, "motion")
    if np.shape(motions)[-1:] != (2,):
        raise ValueError(f"motion must have the shape (..., 2), not {np.shape(motions)}")
    motions = spread(motions, "motion", (*shape, 2)).reshape((*shape, 2))
    if not (np.abs(motions) <= MAX_MAGNITUDE).all():
        name_bad_number(numbers_operand(motions, "motion", 2, partial(check_point, "motion")))
    return motions


cdef inline double short_reach(const Entry* entry, Vec motion) noexcept:
    """A box that is wider than this would be in the way of many searches."""
    return lesser(length(motion), longer_side(entry.placed.box))


cdef object move_many_objects(Store* store, cnp.ndarray ids, cnp.ndarray motions,
                              const MoveOptions* options, Mover* mover):
    """One after another. They move in a copy of the store, so that an error changes nothing."""
    cdef const int[::1] slots = known_slots(store, ids)
    cdef Py_ssize_t count = slots.shape[0], row
    cdef const double[:, ::1] moves = motions.reshape(count, 2)
    positions, normals, floors = np.empty((count, 2)), np.zeros((count, 2)), np.empty(count,
                                                                                      np.int64)
    flags = np.zeros((4, count), bool)
    cdef double[:, ::1] position = positions, normal = normals
    cdef int64_t[::1] floor = floors
    cdef unsigned char[:, ::1] flag = flags.view(np.uint8)
    cdef Footing footing
    cdef Store copy
    memset(&copy, 0, sizeof(Store))
    try:
        copy_store(&copy, store)
        for row in range(count):  # so that the index is rebuilt once, and not as they go
            widen_proxy(&copy, slots[row], short_reach(entry_at(&copy, slots[row]),
                                                       vec(moves[row, 0], moves[row, 1])))
        for row in range(count):
            move_object(&copy, slots[row], vec(moves[row, 0], moves[row, 1]), options, mover,
                        &footing)
            fit_proxy(&copy, slots[row])
            position[row, 0], position[row, 1] = mover.pose.position.x, mover.pose.position.y
            flag[0, row], flag[1, row] = mover.hits.count > 0, mover.is_stuck
            if options.walks:
                floor[row] = footing.floor if footing.on_floor else -1
                normal[row, 0], normal[row, 1] = footing.normal.x, footing.normal.y
                flag[2, row], flag[3, row] = footing.on_wall, footing.on_ceiling
            check_interrupt(PAIR_WORK)
        shape = np.shape(ids)
        hit, stuck, on_wall, on_ceiling = flags.reshape((4, *shape))
        positions, normals, floors = positions.reshape(
            (*shape, 2)), normals.reshape((*shape, 2)), floors.reshape(shape)
        result = (Walks(positions, floors >= 0, floors, normals, on_wall, on_ceiling, stuck, hit)
                  if options.walks else Slides(positions, hit, stuck))
        swap_stores(&copy, store)
        return result
    finally:
        close_store(&copy)
