# Axis-aligned bounding boxes (AABBs). They are closed: boxes that only touch do meet.

from libc.math cimport INFINITY

from collide._engine.base.constants cimport EPSILON
from collide._engine.base.platform cimport (
    Quad, quad_add, quad_at, quad_max, quad_min, quad_of, quad_sub, store_quad,
)
from collide._engine.base.vec cimport Vec, greater, lesser, vec


cdef struct AABB:
    double min_x
    double min_y
    double max_x
    double max_y


cdef inline AABB box(double min_x, double min_y, double max_x, double max_y) noexcept nogil:
    cdef AABB b
    b.min_x = min_x
    b.min_y = min_y
    b.max_x = max_x
    b.max_y = max_y
    return b


cdef inline AABB empty_box() noexcept nogil:
    """Meets no finite box, and changes no union."""
    return box(INFINITY, INFINITY, -INFINITY, -INFINITY)


cdef inline bint is_empty(AABB b) noexcept nogil:
    return not b.min_x <= b.max_x


cdef inline AABB point_box(Vec p) noexcept nogil:
    return box(p.x, p.y, p.x, p.y)


cdef inline AABB edge_box(Vec a, Vec b) noexcept nogil:
    return box(lesser(a.x, b.x), lesser(a.y, b.y), greater(a.x, b.x), greater(a.y, b.y))


cdef inline AABB merged(AABB a, AABB b) noexcept nogil:
    return box(lesser(a.min_x, b.min_x), lesser(a.min_y, b.min_y),
               greater(a.max_x, b.max_x), greater(a.max_y, b.max_y))


cdef inline AABB common_box(AABB a, AABB b) noexcept nogil:
    """Inside out on some axis, if they do not meet."""
    return box(greater(a.min_x, b.min_x), greater(a.min_y, b.min_y),
               lesser(a.max_x, b.max_x), lesser(a.max_y, b.max_y))


cdef inline AABB grown(AABB b, double amount) noexcept nogil:
    return box(b.min_x - amount, b.min_y - amount, b.max_x + amount, b.max_y + amount)


cdef inline AABB shifted(AABB b, Vec by) noexcept nogil:
    return box(b.min_x + by.x, b.min_y + by.y, b.max_x + by.x, b.max_y + by.y)


cdef inline double magnitude(AABB b) noexcept nogil:
    """The largest absolute coordinate, which sets the size of rounding errors."""
    return greater(greater(-b.min_x, b.max_x), greater(-b.min_y, b.max_y))


cdef inline double longer_side(AABB b) noexcept nogil:
    return greater(b.max_x - b.min_x, b.max_y - b.min_y)


cdef inline Vec centre_of(AABB b) noexcept nogil:
    return vec(0.5 * (b.min_x + b.max_x), 0.5 * (b.min_y + b.max_y))


cdef inline AABB safely_grown(AABB b, double amount) noexcept nogil:
    """Holds every point within `amount` of the box, whatever the rounding."""
    if amount == 0 or is_empty(b):
        return b
    return grown(b, amount + 8 * EPSILON * (magnitude(b) + amount))


cdef inline bint boxes_meet(AABB a, AABB b) noexcept nogil:
    return ((a.min_x <= b.max_x) & (b.min_x <= a.max_x)
            & (a.min_y <= b.max_y) & (b.min_y <= a.max_y))


cdef inline bint box_holds(AABB outer, AABB inner) noexcept nogil:
    return ((outer.min_x <= inner.min_x) & (inner.max_x <= outer.max_x)
            & (outer.min_y <= inner.min_y) & (inner.max_y <= outer.max_y))


cdef inline AABB box_around(const Vec* points, Py_ssize_t count) noexcept nogil:
    cdef AABB around = empty_box()
    cdef Py_ssize_t i
    for i in range(count):
        around = merged(around, point_box(points[i]))
    return around


cdef inline AABB box_around_many(const Vec* points, Py_ssize_t count) noexcept nogil:
    """`box_around` four points at a time. It gives an infinite box if a number is not finite."""
    cdef Quad low = quad_of(INFINITY), high = quad_of(-INFINITY), faults = quad_of(0), a, b
    cdef Vec corners[6]
    cdef Py_ssize_t i
    for i in range(count // 4):
        a, b = quad_at(&points[4 * i].x), quad_at(&points[4 * i + 2].x)
        low, high = quad_min(low, quad_min(a, b)), quad_max(high, quad_max(a, b))
        faults = quad_add(faults, quad_add(quad_sub(a, a), quad_sub(b, b)))  # NaN, or else zero
    store_quad(&corners[0].x, low)
    store_quad(&corners[2].x, high)
    store_quad(&corners[4].x, faults)
    cdef double fault = corners[4].x + corners[4].y + corners[5].x + corners[5].y
    cdef AABB around = merged(box(corners[0].x, corners[0].y, corners[2].x, corners[2].y),
                              box(corners[1].x, corners[1].y, corners[3].x, corners[3].y))
    for i in range(count // 4 * 4, count):
        around = merged(around, point_box(points[i]))
        fault += (points[i].x - points[i].x) + (points[i].y - points[i].y)
    return around if fault == 0 else box(-INFINITY, -INFINITY, INFINITY, INFINITY)
