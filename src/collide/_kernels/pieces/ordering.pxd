from collide._geom.vec cimport Vec
from collide._kernels.pieces.rings cimport Rings


cdef struct Entry:
    Vec key
    int item


cdef void sort_entries(Entry* entries, Entry* spare, int count, const Vec* pivot) noexcept nogil
cdef int number_points(Rings rings, Entry* scratch, Vec* points, int* point_of) noexcept nogil


cdef inline Entry entry_of(Vec key, int item) noexcept nogil:
    cdef Entry entry
    entry.key = key
    entry.item = item
    return entry


cdef inline bint comes_first(Vec a, Vec b) noexcept nogil:
    """By x and then by y. In this order even an upright edge has a start and an end."""
    return (a.x < b.x) | ((a.x == b.x) & (a.y < b.y))
