# Makes a mover rest exactly on an axis-aligned face, if some position does.
#
# A cast stops a padding short, and a push-out goes a padding too far. On a slope no position would
# be exact anyway. On the floors and walls of a tile game one usually is, and users compare with
# `==`.

from libc.math cimport INFINITY, fabs, nextafter

from collide._engine.base.constants cimport NEAR, PADDING
from collide._engine.base.expansion cimport error_of_sum
from collide._engine.base.vec cimport Vec, cross, lesser, minus, negated, same, vec
from collide._engine.contact.encounter cimport Pair, Touch, touch_at, with_skin
from collide._engine.contact.manifold cimport furthest, tolerance_for, without_noise
from collide._engine.contact.solid cimport is_one_way
from collide._engine.move.mover cimport Mover, relocate
from collide._engine.overlap.intersects cimport geom_intersects
from collide._engine.overlap.rule cimport rule_of
from collide._engine.shape.geom cimport Geom, is_degenerate, vertices


cdef enum:
    LANDING_TRIES = 3  # placing a shape rounds, so the first may be an ulp off


cdef inline double exact_gap(const Pair* pair, Vec normal) noexcept nogil:
    """Between the pieces along an axis, with its true sign."""
    cdef double bottom = -furthest(vertices(pair.moving), pair.moving.count, negated(normal))
    cdef double top = furthest(vertices(pair.fixed), pair.fixed.count, normal)
    cdef double apart = bottom - top, radii = pair.fixed.radius + pair.moving.radius
    return (apart - radii) + (error_of_sum(bottom, -top, apart)
                              - error_of_sum(pair.fixed.radius, pair.moving.radius, radii))


cdef inline bint is_axis(Vec normal) noexcept nogil:
    return normal.x * normal.y == 0


cdef inline int overlaps(const Touch* touch) except -1 nogil:
    """Exact, except that a skin counts only once a padding of it has worn away."""
    cdef double padding = PADDING * touch.difference.tolerance
    if is_one_way(touch.pair.entry):
        return False
    if fabs(touch.apart.gap) > padding:
        return touch.apart.gap < 0
    if is_axis(touch.apart.normal) and exact_gap(&touch.pair, touch.apart.normal) >= 0:
        return False
    return geom_intersects(touch.pair.fixed, touch.pair.moving, rule_of(False, 0))


cdef inline int is_overlapped(const Mover* mover) except -1 nogil:
    cdef Py_ssize_t i
    for i in range(mover.touches.list.count):
        if overlaps(touch_at(&mover.touches, i)):
            return True
    return False


cdef inline double gap_to_close(const Mover* mover, Vec normal) noexcept nogil:
    """To the nearest face with that normal. Zero if there is none, or if a skin must keep it off.
    """
    cdef double least = INFINITY, gap
    cdef const Pair* pair
    cdef Geom spare
    cdef Py_ssize_t i
    for i in range(mover.touches.list.count):
        pair = &touch_at(&mover.touches, i).pair
        gap = exact_gap(pair, normal)
        if fabs(gap) > 2 * NEAR * mover.touches.tolerance:
            continue
        if with_skin(&mover.encounter, pair, &spare) != pair.moving and (spare.radius > 0 or cross(
                normal, minus(vertices(pair.moving)[1], vertices(pair.moving)[0])) != 0):
            return 0
        least = lesser(least, gap)
    return least if least < INFINITY else 0


cdef inline double corrected(double x, double change, double tolerance) noexcept nogil:
    """Placing a shape rounds away the last bits of its position, so no gap tells of them."""
    if change == 0:
        return x
    if x + change == x:
        return nextafter(x, change * INFINITY)
    return without_noise(x + change, tolerance)


cdef inline int land(Mover* mover, Vec normal) except -1 nogil:
    cdef Vec free_place = mover.pose.position, at = free_place
    cdef double gap, tolerance = tolerance_for(mover.placed.box, mover.placed.box)
    cdef int _attempt
    if not is_axis(normal):
        return 0
    for _attempt in range(LANDING_TRIES):
        if (gap := gap_to_close(mover, normal)) == 0:
            break
        at = vec(corrected(at.x, -gap * normal.x, tolerance),
                 corrected(at.y, -gap * normal.y, tolerance))
        relocate(mover, at)
        if not is_overlapped(mover):
            free_place = at
    return 0 if same(at, free_place) else relocate(mover, free_place)


cdef inline int shed_skin(Mover* mover) except -1 nogil:
    """Ends a move by closing the gap that a skin has kept, where a flat solid leaves no doubt of
    the way back. Beside a line or in a corner, only the gap tells which side the mover is on.
    """
    cdef Vec start = mover.pose.position, normal
    cdef double gap = INFINITY
    cdef const Touch* touch
    cdef Py_ssize_t i
    if mover.is_stuck or mover.touches.list.count == 0:
        return 0
    normal = touch_at(&mover.touches, 0).apart.normal
    for i in range(mover.touches.list.count):
        touch = touch_at(&mover.touches, i)
        if not (is_degenerate(touch.pair.moving) and is_axis(normal)
                and same(touch.apart.normal, normal)) or is_degenerate(touch.pair.fixed):
            return 0
        gap = lesser(gap, exact_gap(&touch.pair, normal))
    if not 0 < gap <= 2 * NEAR * mover.touches.tolerance:
        return 0
    relocate(mover, vec(corrected(start.x, -gap * normal.x, mover.touches.tolerance),
                        corrected(start.y, -gap * normal.y, mover.touches.tolerance)))
    for i in range(mover.touches.list.count):
        if exact_gap(&touch_at(&mover.touches, i).pair, normal) < 0:
            return relocate(mover, start)
    return 0
