# Numbers and vectors in lanes: each operation works on LANES rows at once.
#
# Cython takes `Lanes` for a double and writes plain arithmetic, which the C compiler applies to
# every lane. A comparison must be a call that gives a `Mask`, and a choice must be a `pick`. Lanes
# never mix, so a row has the same bits at any width. A single pair fills all the lanes.

from collide._engine.base.aabb cimport AABB
from collide._engine.base.constants cimport TOLERANCE
from collide._engine.base.vec cimport Vec, vec


cdef extern from "lanes.h" nogil:
    enum: LANES
    ctypedef double Lanes
    ctypedef int Mask

    Lanes splat "lanes_splat"(double x)
    Lanes load_lanes(const double* column)
    void store_lanes(double* column, Lanes x)
    double in_lane(Lanes x, int lane)
    int lane_bits(Mask mask)
    Mask below "lanes_below"(Lanes a, Lanes b)
    Mask at_most "lanes_at_most"(Lanes a, Lanes b)
    Mask equal "lanes_equal"(Lanes a, Lanes b)
    Lanes pick "lanes_pick"(Mask mask, Lanes if_true, Lanes if_false)
    Lanes lower "lanes_lower"(Lanes a, Lanes b)  # b if either is NaN
    Lanes higher "lanes_higher"(Lanes a, Lanes b)
    Lanes absolute "lanes_absolute"(Lanes x)
    Lanes root "lanes_root"(Lanes x)


# Cython would try to write Python converters for a struct that is built by calling its type, so
# each of those that hold lanes is built by a function.

cdef struct Vecs:
    Lanes x
    Lanes y


cdef struct Bounds:
    Vecs low
    Vecs high


cdef struct Verdicts:
    # A row that is neither is too close to call, and goes to the general code.
    Mask hit
    Mask miss


cdef inline bint any_lane(Mask mask) noexcept nogil:
    return lane_bits(mask) != 0


cdef inline Mask no_lanes() noexcept nogil:
    return below(splat(0), splat(0))


cdef inline Verdicts verdict_of(Mask hit, Mask miss) noexcept nogil:
    cdef Verdicts verdict
    verdict.hit, verdict.miss = hit, miss
    return verdict


cdef inline Verdicts no_verdict() noexcept nogil:
    return verdict_of(no_lanes(), no_lanes())


cdef inline Mask is_zero(Lanes x) noexcept nogil:
    return equal(x, splat(0))


cdef inline Lanes sign_unless(Mask negative) noexcept nogil:
    return pick(negative, splat(-1), splat(1))


cdef inline Lanes clamped(Lanes x, Lanes low, Lanes high) noexcept nogil:
    return lower(higher(x, low), high)


cdef inline Vecs vecs(Lanes x, Lanes y) noexcept nogil:
    cdef Vecs v
    v.x = x
    v.y = y
    return v


cdef inline Vecs splat_vec(Vec v) noexcept nogil:
    return vecs(splat(v.x), splat(v.y))


cdef inline Vec first_vec(Vecs v) noexcept nogil:
    return vec(in_lane(v.x, 0), in_lane(v.y, 0))


cdef inline Vecs v_plus(Vecs a, Vecs b) noexcept nogil:
    return vecs(a.x + b.x, a.y + b.y)


cdef inline Vecs v_minus(Vecs a, Vecs b) noexcept nogil:
    return vecs(a.x - b.x, a.y - b.y)


cdef inline Vecs v_times(Vecs v, Lanes factor) noexcept nogil:
    return vecs(v.x * factor, v.y * factor)


cdef inline Vecs v_advanced(Vecs start, Vecs direction, Lanes amount) noexcept nogil:
    return v_plus(start, v_times(direction, amount))


cdef inline Vecs v_left_of(Vecs v) noexcept nogil:
    return vecs(splat(0) - v.y, v.x)


cdef inline Vecs v_pick(Mask mask, Vecs a, Vecs b) noexcept nogil:
    return vecs(pick(mask, a.x, b.x), pick(mask, a.y, b.y))


cdef inline Mask v_same(Vecs a, Vecs b) noexcept nogil:
    return equal(a.x, b.x) & equal(a.y, b.y)


cdef inline Lanes v_dot(Vecs a, Vecs b) noexcept nogil:
    return a.x * b.x + a.y * b.y


cdef inline Lanes v_cross(Vecs a, Vecs b) noexcept nogil:
    return a.x * b.y - a.y * b.x


cdef inline Vecs v_absolute(Vecs v) noexcept nogil:
    return vecs(absolute(v.x), absolute(v.y))


cdef inline Lanes v_largest(Vecs v) noexcept nogil:
    return higher(absolute(v.x), absolute(v.y))


cdef inline Vecs v_unit(Vecs v) noexcept nogil:
    """It has no -0.0, which would show in printed normals."""
    cdef Lanes size = root(v_dot(v, v))
    return vecs(v.x / size + splat(0), v.y / size + splat(0))


cdef inline Vecs v_turned(Vecs v, Vecs axis) noexcept nogil:
    return vecs(v.x * axis.x - v.y * axis.y, v.x * axis.y + v.y * axis.x)


cdef inline Mask is_upright(Vecs normal) noexcept nogil:
    return is_zero(normal.x) | is_zero(normal.y)


cdef inline Bounds bounds_from(Vecs low, Vecs high) noexcept nogil:
    cdef Bounds bounds
    bounds.low, bounds.high = low, high
    return bounds


cdef inline Bounds splat_bounds(AABB b) noexcept nogil:
    return bounds_from(vecs(splat(b.min_x), splat(b.min_y)), vecs(splat(b.max_x), splat(b.max_y)))


cdef inline Mask bounds_are_apart(Bounds a, Bounds b) noexcept nogil:
    return (below(a.high.x, b.low.x) | below(b.high.x, a.low.x) | below(a.high.y, b.low.y)
            | below(b.high.y, a.low.y))


cdef inline Bounds joint_bounds(Bounds a, Bounds b) noexcept nogil:
    return bounds_from(vecs(lower(a.low.x, b.low.x), lower(a.low.y, b.low.y)),
                       vecs(higher(a.high.x, b.high.x), higher(a.high.y, b.high.y)))


cdef inline Lanes bounds_tolerance(Bounds a, Bounds b) noexcept nogil:
    """As `tolerance_for`."""
    cdef Bounds both = joint_bounds(a, b)
    return splat(TOLERANCE) * higher(higher(both.high.x, both.high.y),
                                     -lower(both.low.x, both.low.y))


cdef inline Mask is_short(Lanes x) noexcept nogil:
    """Whether it has no `long_tail`."""
    cdef Lanes scaled = splat(134217729.0) * x
    return equal(x, scaled - (scaled - x))


cdef inline Mask bounds_are_clean(Bounds a, Bounds b, Vecs normal) noexcept nogil:
    """As `is_clean`."""
    cdef Mask along_x = is_zero(normal.y)
    if not any_lane(is_upright(normal)):
        return no_lanes()
    return (is_upright(normal) & is_short(pick(along_x, a.low.x, a.low.y))
            & is_short(pick(along_x, a.high.x, a.high.y))
            & is_short(pick(along_x, b.low.x, b.low.y))
            & is_short(pick(along_x, b.high.x, b.high.y)))
