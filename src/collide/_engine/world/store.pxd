# Holds a world's objects and keeps their index current.
#
# A change that can fail is done in two steps, so that a call which raises changes nothing: entries
# are staged and then committed, and poses are checked and then set.

from libc.math cimport fabs
from libc.stdint cimport int64_t
from libc.stdlib cimport free
from libc.string cimport memset

from collide._engine.base.aabb cimport empty_box, magnitude
from collide._engine.base.constants cimport MAX_ANGLE, MAX_MAGNITUDE
from collide._engine.base.memory cimport Buffer, grow
from collide._engine.base.rotation cimport Pose, pose_at
from collide._engine.base.vec cimport Vec, largest
from collide._engine.index.dynamic_bvh cimport (
    NOWHERE, DynamicBVH, Proxy, clear_dynamic_bvh, move_proxy, rebuild_if_due,
)
from collide._engine.index.filter cimport CollisionFilter
from collide._engine.shape.build cimport copy_geom, is_valid, place_geom, release
from collide._engine.shape.fields cimport pose_is_valid
from collide._engine.shape.geom cimport Geom, clear, turns_too_far


cdef struct Entry:
    Geom placed
    CollisionFilter filter
    int64_t id
    bint is_static
    bint is_removed
    Pose pose
    Geom base  # as added


cdef struct Store:
    # Zeroed memory is an empty store. Entries are in order of id; an entry's place is its slot.
    Buffer entries
    Buffer proxies
    Buffer ids  # of the entries, apart so that they are quick to search
    Buffer movers  # the slots that are not static, some perhaps removed
    DynamicBVH indexes[2]  # the movers, then the static ones
    int staged  # entries past the end that are being added
    int live
    int64_t next_id
    bint has_extremes  # whether any object was ever added with a number near a limit


cdef inline Entry* entry_at(const Store* store, Py_ssize_t slot) noexcept nogil:
    return <Entry*>store.entries.items + slot


cdef inline bint suits_every_object(const Store* store, Vec position, double angle) noexcept nogil:
    """A quick test, to spare `can_pose` and its reading of each entry."""
    return (not store.has_extremes and fabs(position.x) + fabs(position.y) < 0.1 * MAX_MAGNITUDE
            and fabs(angle) < 0.5 * MAX_ANGLE)


cdef inline Proxy* proxies_of(const Store* store) noexcept nogil:
    return <Proxy*>store.proxies.items


cdef inline int slot_of(const Store* store, int64_t id) noexcept nogil:
    """-1 if there is no such object."""
    cdef const int64_t* ids = <int64_t*>store.ids.items
    cdef Py_ssize_t count = store.entries.count, middle
    if count == 0 or not ids[0] <= id <= ids[count - 1]:
        return -1
    # Ids rise by one or more a slot, so without gaps these bounds already meet.
    cdef Py_ssize_t low = max(count - 1 - (ids[count - 1] - id), 0)
    cdef Py_ssize_t high = min(id - ids[0], count - 1)
    while low < high:
        middle = (low + high) // 2
        if ids[middle] < id:
            low = middle + 1
        else:
            high = middle
    return low if ids[low] == id and not entry_at(store, low).is_removed else -1


cdef inline int reserve(Buffer* buffer, Py_ssize_t count, size_t size) except -1 nogil:
    return grow(buffer, count, size) if count > buffer.capacity else 0


cdef inline Entry* stage(Store* store, const Geom* base, Pose pose, CollisionFilter filter,
                         bint is_static) except NULL nogil:
    cdef Py_ssize_t slot = store.entries.count + store.staged
    reserve(&store.entries, slot + 1, sizeof(Entry))
    reserve(&store.proxies, slot + 1, sizeof(Proxy))
    reserve(&store.ids, slot + 1, sizeof(int64_t))
    reserve(&store.movers, slot + 1, sizeof(int))
    reserve(&store.indexes[is_static].loose, slot + 1, sizeof(int))
    cdef Entry* entry = entry_at(store, slot)
    clear(&entry.base)
    clear(&entry.placed)
    entry.id, entry.pose, entry.filter = store.next_id + store.staged, pose, filter
    entry.is_static, entry.is_removed = is_static, False
    store.staged += 1
    store.has_extremes |= (magnitude(base.box) > 0.1 * MAX_MAGNITUDE
                           or turns_too_far(base, 0.5 * MAX_ANGLE)
                           or turns_too_far(base, -0.5 * MAX_ANGLE))
    copy_geom(&entry.base, base)
    place_geom(&entry.placed, &entry.base, &pose)
    return entry


cdef inline void enrol(Store* store, int slot) noexcept nogil:
    cdef Entry* entry = entry_at(store, slot)
    (<int64_t*>store.ids.items)[slot] = entry.id
    proxies_of(store)[slot].tier = NOWHERE
    move_proxy(store.indexes + entry.is_static, proxies_of(store), slot, entry.placed.box)
    if not entry.is_static:
        (<int*>store.movers.items)[store.movers.count] = slot
        store.movers.count += 1


cdef inline void commit_staged(Store* store) noexcept nogil:
    cdef int slot
    for slot in range(store.entries.count, store.entries.count + store.staged):
        enrol(store, slot)
        store.next_id = entry_at(store, slot).id + 1
    store.entries.count += store.staged
    store.live += store.staged
    store.staged = 0


cdef inline void release_entry(Entry* entry) noexcept nogil:
    release(&entry.base)
    release(&entry.placed)


cdef inline void discard_staged(Store* store) noexcept nogil:
    while store.staged:
        store.staged -= 1
        release_entry(entry_at(store, store.entries.count + store.staged))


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


cdef inline int set_pose(Store* store, int slot, const Pose* pose) except -1 nogil:
    """Placing a shape again reuses its memory, so this does not fail."""
    cdef Entry* entry = entry_at(store, slot)
    entry.pose = pose[0]
    place_geom(&entry.placed, &entry.base, pose)
    move_proxy(store.indexes + entry.is_static, proxies_of(store), slot, entry.placed.box)
    return 0


cdef inline void remove_slot(Store* store, int slot) noexcept nogil:
    cdef Entry* entry = entry_at(store, slot)
    if not entry.is_removed:
        move_proxy(store.indexes + entry.is_static, proxies_of(store), slot, empty_box())
        release_entry(entry)
        entry.is_removed = True
        store.live -= 1


cdef inline void compact_if_due(Store* store) noexcept nogil:
    """Closes the gaps once they outnumber the objects. Slots change."""
    cdef int kept = 0, slot
    if store.entries.count <= 2 * store.live + 64:
        return
    clear_dynamic_bvh(store.indexes)
    clear_dynamic_bvh(store.indexes + 1)
    store.movers.count = 0
    for slot in range(store.entries.count):
        if not entry_at(store, slot).is_removed:
            if kept != slot:
                entry_at(store, kept)[0] = entry_at(store, slot)[0]
            enrol(store, kept)
            kept += 1
    store.entries.count = kept


cdef inline int refresh_indexes(Store* store) except -1 nogil:
    rebuild_if_due(store.indexes, proxies_of(store))
    return rebuild_if_due(store.indexes + 1, proxies_of(store))


cdef inline int copy_store(Store* copy, const Store* store) except -1 nogil:
    """`copy` must be empty."""
    cdef const Entry* entry
    cdef int slot
    for slot in range(store.entries.count):
        entry = entry_at(store, slot)
        if not entry.is_removed:
            stage(copy, &entry.base, entry.pose, entry.filter, entry.is_static).id = entry.id
    commit_staged(copy)
    copy.next_id = store.next_id
    return 0


cdef inline void close_store(Store* store) noexcept nogil:
    """Leaves it empty."""
    cdef int slot, dynamic
    for slot in range(store.entries.count + store.staged):
        release_entry(entry_at(store, slot))
    for dynamic in range(2):
        clear_dynamic_bvh(store.indexes + dynamic)
        free(store.indexes[dynamic].loose.items)
    free(store.entries.items)
    free(store.proxies.items)
    free(store.ids.items)
    free(store.movers.items)
    memset(store, 0, sizeof(Store))
