# Exact predicates on points and edges.
#
# Each is a floating-point filter with an exact fallback. It evaluates its polynomial in doubles,
# and accepts the sign if the value is larger than a proven bound on the rounding error. Otherwise
# it evaluates the polynomial again with no rounding, in `expansion.pxd`. Source: Shewchuk,
# "Adaptive Precision Floating-Point Arithmetic and Fast Robust Geometric Predicates", 1997.

from libc.math cimport fabs

from collide._engine.base.aabb cimport box_holds, boxes_meet, edge_box, point_box
from collide._engine.base.constants cimport EPSILON
from collide._engine.base.expansion cimport Reach, exact_cross, exact_line_gap, exact_point_gap
from collide._engine.base.vec cimport Vec, dot, left_of, minus, sign


cdef enum:
    # Where a point lies, as two bits.
    ODD = 1      # a ray to the right crosses an odd number of edges
    ON_EDGE = 2


cdef enum Meeting:
    # How two edges meet, from least to most, so that `max` gives the closest meeting.
    APART
    TOUCHING
    CROSSING


cdef inline double cross_of(Vec a, Vec b, Vec c, Vec d) noexcept nogil:
    """(b - a) x (d - c), with its true sign and at least seven true digits."""
    cdef double left = (b.x - a.x) * (d.y - c.y), right = (b.y - a.y) * (d.x - c.x)
    # The error is under 4 * EPSILON of the products' size. The filter asks for far more than the
    # sign, because rays and closest points divide by this value.
    if fabs(left - right) >= 1e-8 * (fabs(left) + fabs(right)):
        return left - right
    return exact_cross(a, b, c, d)


cdef inline double dot_of(Vec a, Vec b, Vec c, Vec d) noexcept nogil:
    """(b - a) . (d - c), with its true sign."""
    return cross_of(a, b, left_of(c), left_of(d))


cdef inline double orient(Vec a, Vec b, Vec p) noexcept nogil:
    """Positive if p is left of the line from a to b, zero if it is on it."""
    return cross_of(a, b, a, p)


cdef inline bint on_edge(Vec p, Vec a, Vec b) noexcept nogil:
    return box_holds(edge_box(a, b), point_box(p)) and orient(a, b, p) == 0


cdef inline int against_edge(Vec p, Vec a, Vec b) noexcept nogil:
    """ODD if a ray from p to the right crosses the edge, ON_EDGE if p is on it.

    An edge owns its lower end only, so a ray through a vertex counts once.
    """
    cdef double side = orient(a, b, p)
    if side == 0:
        return ON_EDGE * box_holds(edge_box(a, b), point_box(p))
    return ((a.y > p.y) != (b.y > p.y)) & ((side > 0) == (b.y > p.y))


cdef inline int with_edge(int place, int against) noexcept nogil:
    """A point's place once one more edge is counted."""
    return (place ^ (against & ODD)) | (against & ON_EDGE)


cdef inline Meeting edges_meeting(Vec a, Vec b, Vec c, Vec d) noexcept nogil:
    """CROSSING means that each edge passes from one side of the other to its other side."""
    cdef int across_ab = sign(orient(a, b, c)) * sign(orient(a, b, d))
    if across_ab > 0:
        return APART
    cdef int across_cd = sign(orient(c, d, a)) * sign(orient(c, d, b))
    if across_cd > 0:
        return APART
    if across_ab < 0 and across_cd < 0:
        return CROSSING
    return TOUCHING if boxes_meet(edge_box(a, b), edge_box(c, d)) else APART


cdef inline Reach reach_of(double first, double second, double third) noexcept nogil:
    """A distance as an unrounded sum.

    The terms must not be negative, except for `second` when `third` is zero.
    """
    cdef Reach reach
    reach.terms[0] = first
    reach.terms[1] = second
    reach.terms[2] = third
    reach.total = first + second + third
    return reach


cdef inline int point_gap(Vec p, Vec q, const Reach* reach) noexcept nogil:
    """-1, 0 or 1 as the distance from p to q is under, at or over the reach."""
    cdef double squared = dot(minus(p, q), minus(p, q)), limit = reach.total * reach.total
    if fabs(squared - limit) > 8 * EPSILON * (squared + limit):
        return 2 * (squared > limit) - 1
    return exact_point_gap(p, q, reach)


cdef inline int line_gap(Vec p, Vec a, Vec b, const Reach* reach) noexcept nogil:
    """As `point_gap`, for the distance from p to the infinite line ab."""
    cdef Vec along = minus(b, a), out = minus(p, a)
    cdef double left = along.x * out.y, right = along.y * out.x, size = fabs(left) + fabs(right)
    cdef double limit = reach.total * reach.total * dot(along, along)
    cdef double excess = (left - right) * (left - right) - limit
    if fabs(excess) > 16 * EPSILON * (size * size + limit):
        return 2 * (excess > 0) - 1
    return exact_line_gap(p, a, b, reach)


cdef inline int edge_gap(Vec p, Vec a, Vec b, const Reach* reach) noexcept nogil:
    """As `point_gap`, for the distance from p to the edge ab."""
    if dot_of(a, b, a, p) <= 0:
        return point_gap(p, a, reach)
    if dot_of(a, b, b, p) >= 0:
        return point_gap(p, b, reach)
    return line_gap(p, a, b, reach)
