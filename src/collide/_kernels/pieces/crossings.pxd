from collide._geom.exact cimport compare_crossings
from collide._geom.memory cimport Buffer
from collide._geom.vec cimport Vec, sign, vec
from collide._kernels.pieces.rings cimport Rings


cdef enum:
    MAX_CROSSINGS = 1_000_000


cdef struct Crossing:
    # The edge ab crosses the edge cd.
    Vec a
    Vec b
    Vec c
    Vec d


cdef int find_crossings(Rings rings, Buffer* crossings) except -1 nogil
cdef int refuse_tangle() except -1 nogil


cdef inline Crossing crossing_of(Vec a, Vec b, Vec c, Vec d) noexcept nogil:
    cdef Crossing crossing
    crossing.a, crossing.b, crossing.c, crossing.d = a, b, c, d
    return crossing


cdef inline Crossing transposed(Crossing at) noexcept nogil:
    """Swaps x and y, so that what is written for x serves for y."""
    return crossing_of(vec(at.a.y, at.a.x), vec(at.b.y, at.b.x),
                       vec(at.c.y, at.c.x), vec(at.d.y, at.d.x))


cdef inline double guess_x(Crossing at, double side_of_a, double side_of_b) noexcept nogil:
    """As accurate as the sides of cd given: their signs differ, so nothing cancels."""
    return at.a.x + (at.b.x - at.a.x) * (side_of_a / (side_of_a - side_of_b))


cdef inline int compare_x(Crossing at, double x) noexcept nogil:
    """The exact sign of: the crossing's x, less `x`."""
    if at.a.x == at.b.x:
        return sign(at.a.x - x)
    return compare_crossings(at.a, at.b, at.c, at.d, vec(x, 0), vec(x, 1)) * sign(at.b.x - at.a.x)
