from libc.math cimport fabs
from libc.stdint cimport int64_t

from collide._geom.memory cimport Buffer
from collide._geom.rotation cimport Pose
from collide._geom.vec cimport MAX_ANGLE, MAX_MAGNITUDE, Vec
from collide._index.shelf cimport Shelf, Spot
from collide._kernels.geom cimport Geom
from collide._loops.narrow cimport Filter


cdef struct Entry:
    Geom placed
    Filter filter
    int64_t id
    bint is_static
    bint is_removed
    Pose pose
    Geom base  # as added


cdef struct Store:
    # Zeroed memory is an empty store. Entries are in order of id; an entry's place is its slot.
    Buffer entries
    Buffer spots
    Buffer ids  # of the entries, apart so that they are quick to search
    Buffer movers  # the slots that are not static, some perhaps removed
    Shelf shelves[2]  # the movers, then the static ones
    int staged  # entries past the end that are being added
    int live
    int64_t next_id
    bint has_extremes  # whether any object was ever added with a number near a limit


cdef int slot_of(const Store* store, int64_t id) noexcept nogil
cdef Entry* stage(Store* store, const Geom* base, Pose pose, Filter filter,
                  bint is_static) except NULL nogil
cdef void commit_staged(Store* store) noexcept nogil
cdef void discard_staged(Store* store) noexcept nogil
cdef int can_pose(const Entry* entry, Vec position, double angle) except -1 nogil
cdef int set_pose(Store* store, int slot, const Pose* pose) except -1 nogil
cdef void remove_slot(Store* store, int slot) noexcept nogil
cdef void compact_if_due(Store* store) noexcept nogil
cdef int tidy_store(Store* store) except -1 nogil
cdef int copy_store(Store* copy, const Store* store) except -1 nogil
cdef void close_store(Store* store) noexcept nogil


cdef inline Entry* entry_at(const Store* store, Py_ssize_t slot) noexcept nogil:
    return <Entry*>store.entries.items + slot


cdef inline bint suits_every_object(const Store* store, Vec position, double angle) noexcept nogil:
    """A quick test, to spare `can_pose` and its reading of each entry."""
    return (not store.has_extremes and fabs(position.x) + fabs(position.y) < 0.1 * MAX_MAGNITUDE
            and fabs(angle) < 0.5 * MAX_ANGLE)


cdef inline Spot* spots_of(const Store* store) noexcept nogil:
    return <Spot*>store.spots.items
