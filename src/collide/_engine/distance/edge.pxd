# The nearest point of an edge. The array loops and single calls share this one formula, which is
# why their distances agree to the last bit.

from libc.math cimport sqrt

from collide._engine.base.constants cimport SMALL_OUTLINE, TINY
from collide._engine.base.vec cimport Vec, advanced, clamp, dot, either, greater, minus, times, unit


cdef inline double inverse_square(Vec edge) noexcept nogil:
    return 1 / (dot(edge, edge) + TINY)


cdef inline double share_along(Vec offset, Vec edge, double inverse) noexcept nogil:
    """How far along the edge, from 0 to 1, a point at `offset` from its start comes nearest."""
    # Given constant limits, gcc makes branches of a clamp.
    cdef double zero = inverse - inverse
    return clamp(dot(offset, edge) * inverse, zero, zero + 1)


cdef inline double squared_to_edge(Vec offset, Vec edge, double inverse) noexcept nogil:
    cdef Vec rest = minus(offset, times(edge, share_along(offset, edge, inverse)))
    return dot(rest, rest)


cdef inline double clearance(double squared, double radii) noexcept nogil:
    """The distance of shapes that are known to be apart, so never zero."""
    return greater(sqrt(squared) - radii, TINY)


cdef inline Vec foot_on_edge(Vec p, Vec start, Vec end) noexcept nogil:
    cdef Vec along = minus(end, start)
    cdef double share = share_along(minus(p, start), along, inverse_square(along))
    return either(share == 1, end, advanced(start, along, share))


cdef inline int feature_code(bint vertex_of_b, int edge, int vertex) noexcept nogil:
    """Names a vertex of one small shape and an edge of the other. The lowest wins a tie."""
    return (vertex_of_b * SMALL_OUTLINE + edge) * SMALL_OUTLINE + vertex


cdef inline void step_to_surfaces(Vec* on_a, double a_radius, Vec* on_b,
                                  double b_radius) noexcept nogil:
    """From the nearest points of the outlines of two shapes that are apart."""
    cdef Vec across
    if a_radius + b_radius > 0:
        across = unit(minus(on_b[0], on_a[0]))
        on_a[0], on_b[0] = advanced(on_a[0], across, a_radius), advanced(on_b[0], across, -b_radius)
