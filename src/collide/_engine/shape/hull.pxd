# The exact convex hull, by Andrew's monotone chain (1979).
#
# With the points sorted by x, the lower hull is built from left to right, dropping each corner
# that fails to turn left, and the upper hull likewise on the way back.

from libc.stdlib cimport qsort
from libc.string cimport memcmp

from collide._engine.base.predicates cimport orient
from collide._engine.base.vec cimport Vec, sign


cdef inline int compare_points(const void* first, const void* second) noexcept nogil:
    cdef const Vec* a = <const Vec*>first
    cdef const Vec* b = <const Vec*>second
    # The bits order 0.0 and -0.0, which each C library's qsort would leave its own way.
    return sign(a.x - b.x) or sign(a.y - b.y) or memcmp(a, b, sizeof(Vec))


cdef inline void sort_points(Vec* points, Py_ssize_t count) noexcept nogil:
    """By x, then by y."""
    if count > 1:
        qsort(points, count, sizeof(Vec), compare_points)


cdef inline int extend_chain(Vec* hull, int start, int size, Vec p) noexcept nogil:
    while size >= start + 2 and orient(hull[size - 2], hull[size - 1], p) <= 0:
        size -= 1
    hull[size] = p
    return size + 1


cdef inline int convex_hull(Vec* points, int count, Vec* hull) noexcept nogil:
    """Writes the corners counter-clockwise and returns how many. `hull` has room for 2 * count."""
    cdef int size = 0, i
    sort_points(points, count)
    for i in range(count):
        size = extend_chain(hull, 0, size, points[i])
    cdef int turn = size - 1
    for i in range(count - 2, -1, -1):
        size = extend_chain(hull, turn, size, points[i])
    return max(size - 1, 1)
