# A stable merge sort of points. `qsort` is slower, and breaks ties differently by platform.

from libc.string cimport memcpy

from collide._engine.base.predicates cimport orient
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.vec cimport Vec, same
from collide._engine.decompose.rings cimport Rings


cdef struct SortEntry:
    Vec key
    int item


cdef inline SortEntry entry_of(Vec key, int item) noexcept nogil:
    cdef SortEntry entry
    entry.key = key
    entry.item = item
    return entry


cdef inline bint comes_first(Vec a, Vec b) noexcept nogil:
    """By x and then by y. In this order even a vertical edge has a start and an end."""
    return (a.x < b.x) | ((a.x == b.x) & (a.y < b.y))


cdef enum:
    SHORT_RUN = 12  # up to this many entries, insertion sort is quicker


cdef inline bint precedes(Vec a, Vec b, const Vec* pivot) noexcept nogil:
    cdef double turn = 0 if pivot == NULL else orient(pivot[0], a, b)
    return comes_first(a, b) if turn == 0 else turn > 0


cdef inline void sort_short_run(SortEntry* entries, int count, const Vec* pivot) noexcept nogil:
    cdef SortEntry moving
    cdef int i, at
    for i in range(1, count):
        moving = entries[i]
        at = i
        while at > 0 and precedes(moving.key, entries[at - 1].key, pivot):
            entries[at] = entries[at - 1]
            at -= 1
        entries[at] = moving


cdef inline void merge_runs(SortEntry* entries, SortEntry* spare, int half, int count,
                            const Vec* pivot) noexcept nogil:
    cdef int left = 0, right = half
    memcpy(spare, entries, half * sizeof(SortEntry))
    while left < half:
        if right < count and precedes(entries[right].key, spare[left].key, pivot):
            entries[left + right - half] = entries[right]
            right += 1
        else:
            entries[left + right - half] = spare[left]
            left += 1


cdef inline int sort_entries(SortEntry* entries, SortEntry* spare, int count,
                             const Vec* pivot) except -1 nogil:
    """Sorts by `comes_first`. `spare` needs room for half of the entries.

    Given a pivot that comes before every key, it sorts counter-clockwise about that first.
    """
    cdef int half = count // 2
    if count <= SHORT_RUN:
        sort_short_run(entries, count, pivot)
        return 0
    sort_entries(entries, spare, half, pivot)
    sort_entries(entries + half, spare, count - half, pivot)
    check_interrupt(count)
    merge_runs(entries, spare, half, count, pivot)
    return 0


cdef inline int number_points(Rings rings, SortEntry* scratch, Vec* points,
                              int* point_of) except -1 nogil:
    """Lists the distinct vertices in order, gives each vertex its number, and returns the count.

    `scratch` needs room for two entries a vertex.
    """
    cdef int count = 0, i
    for i in range(rings.count):
        check_interrupt(1)
        scratch[i] = entry_of(rings.vertices[i], i)
    sort_entries(scratch, scratch + rings.count, rings.count, NULL)
    for i in range(rings.count):
        check_interrupt(1)
        if count == 0 or not same(points[count - 1], scratch[i].key):
            points[count] = scratch[i].key
            count += 1
        point_of[scratch[i].item] = count - 1
    return count
