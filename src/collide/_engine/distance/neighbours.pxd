# Keeps the k nearest of the shapes that a search offers. Ties go to the lowest id, so the result
# does not depend on the order of the search.
#
# They are held in a binary heap with the furthest on top. Once there are k, that one's distance is
# the limit, and the index can skip whatever lies beyond it.

from libc.math cimport INFINITY
from libc.stdint cimport int64_t

from collide._engine.base.aabb cimport is_empty, magnitude
from collide._engine.base.constants cimport EPSILON, INDEX_SLACK, MIN_MAGNITUDE
from collide._engine.base.memory cimport Buffer, append
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.vec cimport Vec, length, minus
from collide._engine.distance.distance cimport distance_within
from collide._engine.index.kd_tree cimport KdItem, KdTree
from collide._engine.shape.geom cimport Geom


cdef struct Neighbour:
    double distance
    int64_t id


cdef struct Neighbours:
    Buffer* heap  # of Neighbour
    const Geom* shape  # the one whose neighbours are sought
    Py_ssize_t k
    double limit


cdef struct DiscSearch:
    # A search for the neighbours of many discs among others: see `_simd/nearest_discs.pxd`.
    KdTree tree
    KdItem* queries  # each one's id is its row
    const int64_t* ignored  # an id for each row, or NULL
    bint has_radii
    int k
    double limit
    Py_ssize_t row_length  # of the results, which is at least k
    int64_t* ids
    double* distances


cdef inline double discs_gap(Vec a, Vec b, double radii) noexcept nogil:
    """Negative if they overlap."""
    return length(minus(b, a)) - radii


cdef inline double discs_gap_error(double radii) noexcept nogil:
    """A `discs_gap` that is further than this from zero has its true sign."""
    return 8 * EPSILON * radii + MIN_MAGNITUDE


cdef inline Neighbours start_neighbours(Buffer* heap, const Geom* shape, Py_ssize_t k,
                                        double limit) noexcept nogil:
    heap.count = 0
    return Neighbours(heap, shape, k, limit)


cdef inline bint can_have_neighbours(const Neighbours* found) noexcept nogil:
    return found.k > 0 and not is_empty(found.shape.box)


cdef inline double neighbour_reach(const Neighbours* found) noexcept nogil:
    """The squared distance between AABBs beyond which nothing can be kept."""
    cdef double reach = found.limit + INDEX_SLACK * (found.limit + magnitude(found.shape.box))
    return reach * reach


cdef inline bint is_further(Neighbour a, Neighbour b) noexcept nogil:
    return a.distance > b.distance or (a.distance == b.distance and a.id > b.id)


cdef inline void replace_furthest(Neighbour* heap, Py_ssize_t count, Neighbour new) noexcept nogil:
    cdef Py_ssize_t at = 0, child = 1
    while child < count:
        child += child + 1 < count and is_further(heap[child + 1], heap[child])
        if not is_further(heap[child], new):
            break
        heap[at], at, child = heap[child], child, 2 * child + 1
    heap[at] = new


cdef inline int push_neighbour(Buffer* buffer, Neighbour new) except -1 nogil:
    cdef Py_ssize_t at = buffer.count
    append(buffer, 1, sizeof(Neighbour))
    cdef Neighbour* heap = <Neighbour*>buffer.items
    while at > 0 and is_further(new, heap[(at - 1) // 2]):
        heap[at] = heap[(at - 1) // 2]
        at = (at - 1) // 2
    heap[at] = new
    return 0


cdef inline int offer_neighbour(Neighbours* found, const Geom* other, int64_t id) except -1 nogil:
    cdef Neighbour new = Neighbour(distance_within(found.shape, other, found.limit), id)
    cdef Buffer* heap = found.heap
    check_interrupt(2)
    if new.distance > found.limit or new.distance == INFINITY:
        return 0
    if heap.count < found.k:
        push_neighbour(heap, new)
    elif is_further((<Neighbour*>heap.items)[0], new):
        replace_furthest(<Neighbour*>heap.items, heap.count, new)
    if heap.count == found.k:
        found.limit = (<Neighbour*>heap.items)[0].distance
    return 0


cdef inline void sort_neighbours(Buffer* buffer) noexcept nogil:
    """Turns the heap into a list, nearest first."""
    cdef Neighbour* heap = <Neighbour*>buffer.items
    cdef Neighbour furthest
    cdef Py_ssize_t last
    for last in range(buffer.count - 1, 0, -1):
        furthest = heap[0]
        replace_furthest(heap, last, heap[last])
        heap[last] = furthest


cdef inline void store_neighbours(const Buffer* sorted_neighbours, Py_ssize_t k, int64_t* ids,
                                  double* distances) noexcept nogil:
    """Writes a row of k results, padded with -1 and infinity."""
    cdef const Neighbour* found = <Neighbour*>sorted_neighbours.items
    cdef Py_ssize_t i
    for i in range(sorted_neighbours.count):
        ids[i], distances[i] = found[i].id, found[i].distance
    for i in range(sorted_neighbours.count, k):
        ids[i], distances[i] = -1, INFINITY
