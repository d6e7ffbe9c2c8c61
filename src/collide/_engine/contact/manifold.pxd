# What contact and sweep share: their allowance for rounding, and where convex shapes touch.

from libc.math cimport INFINITY, fabs, frexp, ldexp, rint

from collide._engine.base.aabb cimport AABB, magnitude
from collide._engine.base.constants cimport SHORT_NUMBER_STEP, TOLERANCE
from collide._engine.base.vec cimport Vec, advanced, dot, greater, left_of, lesser, negated, times


cdef struct Manifold:
    Vec normal
    double depth  # rounded up
    double penetration  # the depth before that
    Vec first  # the points; the same twice if there is one
    Vec second


cdef struct Support:
    # The vertices furthest in a direction: how far, and their span across it.
    double level
    double low
    double high


cdef inline double tolerance_for(AABB a, AABB b) noexcept nogil:
    """An overlap up to this counts as touching."""
    return TOLERANCE * greater(magnitude(a), magnitude(b))


cdef inline double long_tail(double x) noexcept nogil:
    """Zero if x has at most 26 significant bits, like the numbers of a tile game."""
    cdef double spread = 134217729.0 * x
    return fabs(x - (spread - (spread - x)))


cdef inline double rounded(double x, double step) noexcept nogil:
    """To a multiple of the power of two just above `step`."""
    cdef int exponent
    frexp(step, &exponent)
    step = ldexp(1, exponent)
    return step * rint(x / step) + 0.0


cdef inline double without_noise(double x, double tolerance) noexcept nogil:
    """The short number that x is but for rounding, if there is one."""
    cdef double short_form = rounded(x, SHORT_NUMBER_STEP * tolerance)
    return short_form if 16 * fabs(x - short_form) <= tolerance else x


cdef inline bint is_clean(AABB a, AABB b, Vec normal) noexcept nogil:
    """Whether a move along the normal can be worked out, and applied, without rounding."""
    cdef double x, y
    x = long_tail(a.min_x) + long_tail(a.max_x) + long_tail(b.min_x) + long_tail(b.max_x)
    y = long_tail(a.min_y) + long_tail(a.max_y) + long_tail(b.min_y) + long_tail(b.max_y)
    return ((normal.y == 0) & (x == 0)) | ((normal.x == 0) & (y == 0))


cdef inline double furthest(const Vec* points, int count, Vec direction) noexcept nogil:
    cdef double level = dot(points[0], direction)
    cdef int i
    for i in range(1, count):
        level = greater(level, dot(points[i], direction))
    return level


cdef inline Support support(const Vec* points, int count, Vec direction, Vec across,
                            double tolerance) noexcept nogil:
    cdef Support found
    cdef bint is_level
    cdef int i
    found.level, found.low, found.high = furthest(points, count, direction), INFINITY, -INFINITY
    for i in range(count):
        is_level = dot(points[i], direction) >= found.level - tolerance
        found.low = lesser(found.low, dot(points[i], across) if is_level else INFINITY)
        found.high = greater(found.high, dot(points[i], across) if is_level else -INFINITY)
    return found


cdef inline bint set_points(Manifold* contact, const Vec* a, int a_count, const Vec* b, int b_count,
                            Vec b_offset, double radius_excess, double tolerance) noexcept nogil:
    """The ends of the stretch where the shapes face each other, midway between their surfaces.

    `radius_excess` is a's radius less b's. Returns False if they face each other nowhere: a normal
    that is off by rounding picks the far end of a long side.
    """
    cdef Vec normal = contact.normal, across = left_of(normal)
    cdef Support of_a = support(a, a_count, normal, across, tolerance)
    cdef Support of_b = support(b, b_count, negated(normal), across, tolerance)
    cdef double shift = dot(b_offset, across)
    cdef double low = greater(of_a.low, of_b.low + shift)
    cdef double high = lesser(of_a.high, of_b.high + shift)
    cdef Vec middle = times(
        normal, 0.5 * (of_a.level - of_b.level + dot(b_offset, normal) + radius_excess))
    cdef bint is_one = high - low <= tolerance
    contact.first = advanced(middle, across, 0.5 * (low + high) if is_one else low)
    contact.second = advanced(middle, across, 0.5 * (low + high) if is_one else high)
    return low - high <= tolerance
