# Numbers, vectors and axis-aligned boxes.

from libc.math cimport INFINITY, fabs, sqrt
from libc.stdint cimport uint64_t
from libc.string cimport memcpy


cdef extern from * nogil:
    # The largest relative error of one rounding, 2**-53.
    const double EPSILON "1.1102230246251565e-16"
    # Exact predicates have degree four, and this limit keeps them clear of overflow.
    const double MAX_MAGNITUDE "1e50"
    const double MAX_ANGLE "1e9"
    # Stands in for zero in a divisor.
    const double TINY "1e-300"


cdef struct Vec:
    double x
    double y


cdef struct Box:
    double min_x
    double min_y
    double max_x
    double max_y


cdef inline double lesser(double a, double b) noexcept nogil:
    return a if a < b else b


cdef inline double greater(double a, double b) noexcept nogil:
    return a if a > b else b


cdef inline double clamp(double x, double low, double high) noexcept nogil:
    return lesser(greater(x, low), high)


cdef inline int sign(double x) noexcept nogil:
    return (x > 0) - (x < 0)


cdef inline uint64_t bits_of(double x) noexcept nogil:
    cdef uint64_t bits
    memcpy(&bits, &x, 8)
    return bits


cdef inline double from_bits(uint64_t bits) noexcept nogil:
    cdef double x
    memcpy(&x, &bits, 8)
    return x


cdef inline int highest_bit(unsigned int mask) noexcept nogil:
    """Its place, for a mask that is not zero."""
    return <int>(bits_of(<double>mask) >> 52) - 1023


cdef inline Vec vec(double x, double y) noexcept nogil:
    cdef Vec v
    v.x = x
    v.y = y
    return v


cdef inline Vec plus(Vec a, Vec b) noexcept nogil:
    return vec(a.x + b.x, a.y + b.y)


cdef inline Vec minus(Vec a, Vec b) noexcept nogil:
    return vec(a.x - b.x, a.y - b.y)


cdef inline Vec times(Vec v, double factor) noexcept nogil:
    return vec(v.x * factor, v.y * factor)


cdef inline Vec negated(Vec v) noexcept nogil:
    # Subtracting from zero never gives -0.0, which would show in printed normals.
    return vec(0.0 - v.x, 0.0 - v.y)


cdef inline Vec advanced(Vec start, Vec direction, double amount) noexcept nogil:
    return vec(start.x + direction.x * amount, start.y + direction.y * amount)


cdef inline Vec left_of(Vec v) noexcept nogil:
    return vec(0.0 - v.y, v.x)


cdef inline Vec right_of(Vec v) noexcept nogil:
    return vec(v.y, 0.0 - v.x)


cdef inline Vec either(bint condition, Vec a, Vec b) noexcept nogil:
    """`a if condition else b`, in a form that vectorises."""
    return vec(a.x if condition else b.x, a.y if condition else b.y)


cdef inline double dot(Vec a, Vec b) noexcept nogil:
    return a.x * b.x + a.y * b.y


cdef inline double cross(Vec a, Vec b) noexcept nogil:
    return a.x * b.y - a.y * b.x


cdef inline double length(Vec v) noexcept nogil:
    return sqrt(dot(v, v))


cdef inline double largest(Vec v) noexcept nogil:
    return greater(fabs(v.x), fabs(v.y))


cdef inline bint same(Vec a, Vec b) noexcept nogil:
    return (a.x == b.x) & (a.y == b.y)


cdef inline bint points_down(Vec v) noexcept nogil:
    """Whether its angle is half a turn or more."""
    return (v.y < 0) | ((v.y == 0) & (v.x < 0))


cdef inline Vec unit(Vec v) noexcept nogil:
    """`v` at length one; straight up if it is zero."""
    cdef double size = length(v)
    if size < 1e-140:  # the squares underflowed
        v = times(v, 1e200)
        size = length(v)
        if size == 0:
            return vec(0, 1)
    return vec(v.x / size, v.y / size)


cdef inline Box box(double min_x, double min_y, double max_x, double max_y) noexcept nogil:
    cdef Box b
    b.min_x = min_x
    b.min_y = min_y
    b.max_x = max_x
    b.max_y = max_y
    return b


cdef inline Box empty_box() noexcept nogil:
    """Meets no finite box, and changes no union."""
    return box(INFINITY, INFINITY, -INFINITY, -INFINITY)


cdef inline bint is_empty(Box b) noexcept nogil:
    return not b.min_x <= b.max_x


cdef inline Box point_box(Vec p) noexcept nogil:
    return box(p.x, p.y, p.x, p.y)


cdef inline Box edge_box(Vec a, Vec b) noexcept nogil:
    return box(lesser(a.x, b.x), lesser(a.y, b.y), greater(a.x, b.x), greater(a.y, b.y))


cdef inline Box merged(Box a, Box b) noexcept nogil:
    return box(lesser(a.min_x, b.min_x), lesser(a.min_y, b.min_y),
               greater(a.max_x, b.max_x), greater(a.max_y, b.max_y))


cdef inline Box grown(Box b, double amount) noexcept nogil:
    return box(b.min_x - amount, b.min_y - amount, b.max_x + amount, b.max_y + amount)


cdef inline Box shifted(Box b, Vec by) noexcept nogil:
    return box(b.min_x + by.x, b.min_y + by.y, b.max_x + by.x, b.max_y + by.y)


cdef inline double magnitude(Box b) noexcept nogil:
    """The largest absolute coordinate, which sets the size of rounding errors."""
    return greater(greater(-b.min_x, b.max_x), greater(-b.min_y, b.max_y))


cdef inline double longer_side(Box b) noexcept nogil:
    return greater(b.max_x - b.min_x, b.max_y - b.min_y)


cdef inline Vec centre_of(Box b) noexcept nogil:
    return vec(0.5 * (b.min_x + b.max_x), 0.5 * (b.min_y + b.max_y))


cdef inline Box safely_grown(Box b, double amount) noexcept nogil:
    """Holds every point within `amount` of the box, whatever the rounding."""
    if amount == 0 or is_empty(b):
        return b
    return grown(b, amount + 8 * EPSILON * (magnitude(b) + amount))


cdef inline bint boxes_meet(Box a, Box b) noexcept nogil:
    return ((a.min_x <= b.max_x) & (b.min_x <= a.max_x)
            & (a.min_y <= b.max_y) & (b.min_y <= a.max_y))


cdef inline bint box_holds(Box outer, Box inner) noexcept nogil:
    return ((outer.min_x <= inner.min_x) & (inner.max_x <= outer.max_x)
            & (outer.min_y <= inner.min_y) & (inner.max_y <= outer.max_y))


cdef inline Box box_around(const Vec* points, Py_ssize_t count) noexcept nogil:
    cdef Box around = empty_box()
    cdef Py_ssize_t i
    for i in range(count):
        around = merged(around, point_box(points[i]))
    return around
