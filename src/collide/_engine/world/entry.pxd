# One object of a world. Copies of the world share it until one of them changes it.

from libc.math cimport fabs
from libc.stdint cimport int64_t

from collide._engine.base.aabb cimport magnitude
from collide._engine.base.constants cimport MAX_ANGLE, MAX_MAGNITUDE
from collide._engine.base.memory cimport CACHE_LINE, allocate
from collide._engine.base.platform cimport prefetch
from collide._engine.base.rotation cimport Pose, pose_at
from collide._engine.base.shared cimport Shared, drop_owner
from collide._engine.base.vec cimport Vec, largest
from collide._engine.index.filter cimport CollisionFilter
from collide._engine.shape.build cimport copy_geom, is_valid, place_geom, release
from collide._engine.shape.fields cimport pose_is_valid
from collide._engine.shape.geom cimport Geom, clear, turns_too_far


cdef struct Entry:
    # What queries read comes first.
    Shared shared
    CollisionFilter filter
    int64_t id
    bint is_static
    Geom placed
    Pose pose
    int64_t moved_at  # by the store's clock
    int64_t floor  # the id of what was under it after its last walk, or -1
    Geom base  # as added
    Vec one_way  # the unit normal of the only side that stops movers; zero if every side does
    Pose floor_pose  # where that floor was then
    bint is_airborne  # over that floor, and not standing on it


cdef inline void empty_entry(Shared* entry) noexcept nogil:
    release(&(<Entry*>entry).base)
    release(&(<Entry*>entry).placed)


cdef inline void prefetch_entry(const Entry* entry) noexcept nogil:
    """Starts to load what a move reads and writes."""
    cdef int line
    for line in range(8):
        prefetch(<char*>entry + line * CACHE_LINE)


cdef inline Entry new_object(Pose pose, CollisionFilter filter, bint is_static,
                             Vec one_way) noexcept nogil:
    """A model for `entry_like`."""
    cdef Entry model
    model.pose, model.filter, model.is_static, model.one_way = pose, filter, is_static, one_way
    model.id, model.moved_at, model.floor, model.floor_pose = -1, 0, -1, pose
    model.is_airborne = False
    return model


cdef inline Entry* entry_like(const Entry* model, const Geom* base) except NULL nogil:
    """A new entry with that shape, and all else as in the model."""
    cdef Entry* entry = <Entry*>allocate(1, sizeof(Entry))
    cdef bint is_whole = False
    entry[0] = model[0]
    entry.shared.owners, entry.shared.empty = 1, empty_entry
    clear(&entry.base)
    clear(&entry.placed)
    try:
        copy_geom(&entry.base, base)
        place_geom(&entry.placed, &entry.base, &entry.pose)
        is_whole = True
    finally:
        if not is_whole:
            drop_owner(&entry.shared)
    return entry


cdef inline bint is_near_a_limit(const Geom* base) noexcept nogil:
    return (magnitude(base.box) > 0.1 * MAX_MAGNITUDE or turns_too_far(base, 0.25 * MAX_ANGLE)
            or turns_too_far(base, -0.25 * MAX_ANGLE))


cdef inline bint is_modest_pose(Vec position, double angle) noexcept nogil:
    """Such a pose suits every shape that is not near a limit itself."""
    return fabs(position.x) + fabs(position.y) < 0.1 * MAX_MAGNITUDE and (
        fabs(angle) < 0.25 * MAX_ANGLE)


cdef inline int can_pose(const Entry* entry, Vec position, double angle) except -1 nogil:
    """Whether the pose, and the object at that pose, are within the limits."""
    cdef Geom trial
    if not pose_is_valid(position.x, position.y, angle):
        return False
    if largest(position) + 2 * magnitude(entry.base.box) < 0.5 * MAX_MAGNITUDE:
        return not turns_too_far(&entry.base, angle)
    cdef Pose pose = pose_at(position.x, position.y, angle)
    clear(&trial)
    try:
        place_geom(&trial, &entry.base, &pose)
        return is_valid(&trial)
    finally:
        release(&trial)
