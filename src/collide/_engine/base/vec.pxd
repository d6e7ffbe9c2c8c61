# Numbers and vectors.
#
# `lesser` and `greater` compile to one instruction each, where C's fmin and fmax must treat NaN.

from libc.math cimport fabs, sqrt
from libc.stdint cimport uint64_t
from libc.string cimport memcpy


cdef struct Vec:
    double x
    double y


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
    """The position of the highest set bit of a mask that is not zero, from a double's exponent."""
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
    """start + direction * amount."""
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
    """The maximum norm."""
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
