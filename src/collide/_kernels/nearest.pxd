# The nearest point of an edge. The array loops and single calls share this one formula, which is
# why their distances agree to the last bit.

from libc.math cimport sqrt

from collide._geom.vec cimport TINY, Vec, advanced, clamp, dot, greater


cdef inline double inverse_square(Vec edge) noexcept nogil:
    return 1 / greater(dot(edge, edge), TINY)


cdef inline double share_along(Vec offset, Vec edge, double inverse) noexcept nogil:
    """How far along the edge, from 0 to 1, a point at `offset` from its start comes nearest."""
    return clamp(dot(offset, edge) * inverse, 0, 1)


cdef inline double squared_to_edge(Vec offset, Vec edge, double inverse) noexcept nogil:
    cdef Vec rest = advanced(offset, edge, -share_along(offset, edge, inverse))
    return dot(rest, rest)


cdef inline double clearance(double squared, double radii) noexcept nogil:
    """The distance of shapes that are known to be apart, so never zero."""
    return greater(sqrt(squared) - radii, TINY)
