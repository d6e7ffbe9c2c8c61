# Angles and areas of circular arcs. The arc tangent is our own, as libm's differs between
# platforms.

from libc.math cimport M_PI, fabs, sqrt

from collide._engine.base.rotation cimport axis_at
from collide._engine.base.vec cimport Vec, cross, dot, greater, lesser, unit


cdef inline double small_arc_tangent(double t) noexcept nogil:
    """For t from 0 to 1. Halving the angle twice leaves under 0.2, where 12 terms of the Taylor
    series are enough.
    """
    cdef double total = 0
    cdef int term
    t /= 1 + sqrt(1 + t * t)
    t /= 1 + sqrt(1 + t * t)
    for term in range(11, -1, -1):
        total = 1.0 / (2 * term + 1) - t * t * total
    return 4 * t * total


cdef inline double upper_angle(double x, double y) noexcept nogil:
    """The angle of (x, |y|), from 0 to pi."""
    cdef double larger = greater(fabs(x), fabs(y))
    cdef double angle = small_arc_tangent(lesser(fabs(x), fabs(y)) / larger) if larger else 0
    if fabs(y) > fabs(x):
        angle = 0.5 * M_PI - angle
    return M_PI - angle if x < 0 else angle


cdef inline double angle_between(Vec a, Vec b) noexcept nogil:
    return upper_angle(dot(a, b), cross(a, b))


cdef inline double disc_area(double radius) noexcept nogil:
    return M_PI * (radius * radius)


cdef inline double segment_area(double radius, double angle) noexcept nogil:
    """The area between a chord and its arc, which spans that angle."""
    cdef double term = angle, total = 0
    cdef int power
    if angle > 1:
        return 0.5 * radius * radius * (angle - axis_at(angle).y)
    for power in range(3, 21, 2):  # the series of angle - sin(angle), which would cancel
        term *= -angle * angle / (power * (power - 1))
        total -= term
    return 0.5 * radius * radius * total


cdef inline double half_common_chord(double apart, double large, double small) noexcept nogil:
    """Of two circles, by Heron's formula. It is 0 if they do not cross."""
    cdef double outer = greater((large - apart) + small, 0) * (large + apart + small)
    cdef double inner = greater(apart - (large - small), 0) * (apart + (large - small))
    return sqrt(outer) * sqrt(inner) / (2 * apart)


cdef inline double chord_offset(double apart, double radius, double other) noexcept nogil:
    """How far the common chord of two circles is from the first centre, towards the other."""
    return 0.5 * (apart + (radius - other) * (radius + other) / apart)


cdef inline double lens_area(double apart, double first, double second) noexcept nogil:
    """The common area of two discs with those radii: a circular segment of each."""
    cdef double large = greater(first, second), small = lesser(first, second)
    if apart >= large + small:
        return 0
    if apart <= large - small:
        return disc_area(small)
    cdef double half = half_common_chord(apart, large, small)
    return (segment_area(large, 2 * upper_angle(chord_offset(apart, large, small), half))
            + segment_area(small, 2 * upper_angle(chord_offset(apart, small, large), half)))


cdef struct Chord:
    # Where a line enters and leaves a circle, as shares of an edge on that line.
    double enters
    double leaves
    double miss  # how far the line passes outside. If positive, both shares are the nearest point


cdef inline Chord chord_along(Vec offset, Vec along, double radius) noexcept nogil:
    """For the edge `along`, which starts at `offset` from the centre and must have a length."""
    cdef Vec direction = unit(along)
    cdef double size = dot(direction, along), aside = fabs(cross(offset, direction))
    cdef double half = sqrt(greater(radius - aside, 0) * (radius + aside))
    cdef double middle = -dot(offset, direction)
    return Chord((middle - half) / size, (middle + half) / size, aside - radius)
