# The exact convex hull, by Andrew's monotone chain (1979).
#
# With the points sorted by x, the lower hull is built from left to right, dropping each corner
# that fails to turn left, and the upper hull likewise on the way back.

from libc.stdlib cimport free

from collide._engine.base.memory cimport allocate
from collide._engine.base.predicates cimport orient
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.vec cimport Vec
from collide._engine.decompose.ordering cimport SortEntry, entry_of, sort_entries


cdef inline int sort_points(Vec* points, int count) except -1 nogil:
    """By x, then by y."""
    cdef SortEntry* entries = <SortEntry*>allocate(2 * <size_t>count, sizeof(SortEntry))
    cdef int i
    try:
        for i in range(count):
            check_interrupt(1)
            entries[i] = entry_of(points[i], i)
        sort_entries(entries, entries + count, count, NULL)
        for i in range(count):
            points[i] = entries[i].key
    finally:
        free(entries)
    return 0


cdef inline int extend_chain(Vec* hull, int start, int size, Vec p) noexcept nogil:
    while size >= start + 2 and orient(hull[size - 2], hull[size - 1], p) <= 0:
        size -= 1
    hull[size] = p
    return size + 1


cdef inline int convex_hull(Vec* points, int count, Vec* hull) except -1 nogil:
    """Writes the corners counter-clockwise and returns how many. `hull` has room for 2 * count."""
    cdef int size = 0, i
    sort_points(points, count)
    for i in range(count):
        check_interrupt(1)
        size = extend_chain(hull, 0, size, points[i])
    cdef int turn = size - 1
    for i in range(count - 2, -1, -1):
        check_interrupt(1)
        size = extend_chain(hull, turn, size, points[i])
    return max(size - 1, 1)
