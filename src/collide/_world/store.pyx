"""Holds a world's objects and keeps their index current.

A change that can fail is done in two steps, so that a call which raises changes nothing: entries
are staged and then committed, and poses are checked and then set.
"""

from libc.stdint cimport int64_t
from libc.stdlib cimport free
from libc.string cimport memset

from collide._geom.memory cimport Buffer, grow
from collide._geom.rotation cimport Pose, pose_at
from collide._geom.vec cimport MAX_ANGLE, MAX_MAGNITUDE, Vec, empty_box, largest, magnitude
from collide._index.shelf cimport NOWHERE, Spot, clear_shelf, shelve, tidy
from collide._kernels.build cimport copy_geom, is_valid, place, release
from collide._kernels.geom cimport Geom, clear, pose_is_valid, turns_too_far
from collide._loops.narrow cimport Filter


cdef int slot_of(const Store* store, int64_t id) noexcept nogil:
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


cdef Entry* stage(Store* store, const Geom* base, Pose pose, Filter filter,
                  bint is_static) except NULL nogil:
    cdef Py_ssize_t slot = store.entries.count + store.staged
    reserve(&store.entries, slot + 1, sizeof(Entry))
    reserve(&store.spots, slot + 1, sizeof(Spot))
    reserve(&store.ids, slot + 1, sizeof(int64_t))
    reserve(&store.movers, slot + 1, sizeof(int))
    reserve(&store.shelves[is_static].loose, slot + 1, sizeof(int))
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
    place(&entry.placed, &entry.base, &pose)
    return entry


cdef void enrol(Store* store, int slot) noexcept nogil:
    cdef Entry* entry = entry_at(store, slot)
    (<int64_t*>store.ids.items)[slot] = entry.id
    spots_of(store)[slot].tier = NOWHERE
    shelve(store.shelves + entry.is_static, spots_of(store), slot, entry.placed.box)
    if not entry.is_static:
        (<int*>store.movers.items)[store.movers.count] = slot
        store.movers.count += 1


cdef void commit_staged(Store* store) noexcept nogil:
    cdef int slot
    for slot in range(store.entries.count, store.entries.count + store.staged):
        enrol(store, slot)
        store.next_id = entry_at(store, slot).id + 1
    store.entries.count += store.staged
    store.live += store.staged
    store.staged = 0


cdef void release_entry(Entry* entry) noexcept nogil:
    release(&entry.base)
    release(&entry.placed)


cdef void discard_staged(Store* store) noexcept nogil:
    while store.staged:
        store.staged -= 1
        release_entry(entry_at(store, store.entries.count + store.staged))


cdef int can_pose(const Entry* entry, Vec position, double angle) except -1 nogil:
    """Whether the pose, and the object at that pose, are within the limits."""
    cdef Geom trial
    if not pose_is_valid(position.x, position.y, angle):
        return False
    if largest(position) + 2 * magnitude(entry.base.box) < 0.5 * MAX_MAGNITUDE:
        return not turns_too_far(&entry.base, angle)
    cdef Pose pose = pose_at(position.x, position.y, angle)
    clear(&trial)
    try:
        place(&trial, &entry.base, &pose)
        return is_valid(&trial)
    finally:
        release(&trial)


cdef int set_pose(Store* store, int slot, const Pose* pose) except -1 nogil:
    """Placing a shape again reuses its memory, so this does not fail."""
    cdef Entry* entry = entry_at(store, slot)
    entry.pose = pose[0]
    place(&entry.placed, &entry.base, pose)
    shelve(store.shelves + entry.is_static, spots_of(store), slot, entry.placed.box)
    return 0


cdef void remove_slot(Store* store, int slot) noexcept nogil:
    cdef Entry* entry = entry_at(store, slot)
    if not entry.is_removed:
        shelve(store.shelves + entry.is_static, spots_of(store), slot, empty_box())
        release_entry(entry)
        entry.is_removed = True
        store.live -= 1


cdef void compact_if_due(Store* store) noexcept nogil:
    """Closes the gaps once they outnumber the objects. Slots change."""
    cdef int kept = 0, slot
    if store.entries.count <= 2 * store.live + 64:
        return
    clear_shelf(store.shelves)
    clear_shelf(store.shelves + 1)
    store.movers.count = 0
    for slot in range(store.entries.count):
        if not entry_at(store, slot).is_removed:
            if kept != slot:
                entry_at(store, kept)[0] = entry_at(store, slot)[0]
            enrol(store, kept)
            kept += 1
    store.entries.count = kept


cdef int tidy_store(Store* store) except -1 nogil:
    tidy(store.shelves, spots_of(store))
    return tidy(store.shelves + 1, spots_of(store))


cdef int copy_store(Store* copy, const Store* store) except -1 nogil:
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


cdef void close_store(Store* store) noexcept nogil:
    """Leaves it empty."""
    cdef int slot, shelf
    for slot in range(store.entries.count + store.staged):
        release_entry(entry_at(store, slot))
    for shelf in range(2):
        clear_shelf(store.shelves + shelf)
        free(store.shelves[shelf].loose.items)
    free(store.entries.items)
    free(store.spots.items)
    free(store.ids.items)
    free(store.movers.items)
    memset(store, 0, sizeof(Store))
