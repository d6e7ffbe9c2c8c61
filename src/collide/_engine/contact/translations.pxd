# The candidates for a minimum translation, in a heap that gives the shortest first.
#
# A Minkowski difference's border is made of straight sides and of arcs about its corners. The
# nearest point outside several of them is the nearest point of one side or arc, or a place where
# two cross. Arcs are taken as whole circles: the extra points are inside a difference, so the
# search drops them.

from libc.math cimport fabs, sqrt

from collide._engine.base.memory cimport Buffer, append
from collide._engine.base.vec cimport (
    Vec, advanced, clamp, cross, dot, greater, left_of, length, lesser, minus, negated, plus, times,
    unit, vec,
)
from collide._engine.contact.minkowski cimport Minkowski, Side
from collide._engine.distance.edge cimport inverse_square, share_along


cdef struct Translation:
    # A move that may be the shortest way out.
    double distance
    Vec move
    Vec normal


cdef struct Translations:
    Buffer heap
    double nearest  # candidates outside this range of distances are not kept
    double furthest
    double tolerance


cdef inline int push_candidate(Translations* candidates, double distance, Vec move,
                               Vec normal) except -1 nogil:
    if (not candidates.nearest - candidates.tolerance <= distance
            <= candidates.furthest + candidates.tolerance):
        return 0
    append(&candidates.heap, 1, sizeof(Translation))
    cdef Translation* heap = <Translation*>candidates.heap.items
    cdef Py_ssize_t at = candidates.heap.count - 1
    while at and heap[(at - 1) // 2].distance > distance:
        heap[at] = heap[(at - 1) // 2]
        at = (at - 1) // 2
    heap[at].distance, heap[at].move, heap[at].normal = distance, move, normal
    return 0


cdef inline int push_point(Translations* candidates, Vec move) except -1 nogil:
    return push_candidate(candidates, length(move), move, unit(move))


cdef inline bint take_nearest(Translations* candidates, Translation* out) noexcept nogil:
    """Returns False if there are none."""
    cdef Translation* heap = <Translation*>candidates.heap.items
    cdef Py_ssize_t last = candidates.heap.count - 1, at = 0, child
    if last < 0:
        return False
    out[0], candidates.heap.count = heap[0], last
    while (child := 2 * at + 1) < last:
        child += child + 1 < last and heap[child + 1].distance < heap[child].distance
        if heap[child].distance >= heap[last].distance:
            break
        heap[at] = heap[child]
        at = child
    heap[at] = heap[last]
    candidates.nearest = out.distance
    return True


cdef inline Side outer_side(const Minkowski* minkowski, int i) noexcept nogil:
    cdef Side side = minkowski.sides[i]
    side.start = advanced(side.start, side.normal, minkowski.radius)
    return side


cdef inline int add_own_translations(Translations* candidates, const Minkowski* minkowski,
                                     bint with_corners) except -1 nogil:
    cdef Side side
    cdef Vec corner, outward
    cdef double share, height
    cdef int i
    for i in range(minkowski.count):
        side, corner = outer_side(minkowski, i), minkowski.sides[i].start
        share = share_along(negated(side.start), side.along, inverse_square(side.along))
        height = dot(side.start, side.normal)
        if height >= 0 and fabs(cross(side.normal, advanced(side.start, side.along, share))) <= (
                candidates.tolerance):
            push_candidate(candidates, height, times(side.normal, height), side.normal)
        else:
            push_point(candidates, advanced(side.start, side.along, share))
        if with_corners:
            push_point(candidates, side.start)
        if minkowski.radius > length(corner):
            outward, height = unit(negated(corner)), minkowski.radius - length(corner)
            push_candidate(candidates, height, times(outward, height), outward)
    return 0


cdef inline int cross_sides(Translations* candidates, const Side* a, const Side* b) except -1 nogil:
    cdef double before = dot(minus(a.start, b.start), b.normal)
    cdef double after = before + dot(a.along, b.normal)
    if (lesser(before, after) > candidates.tolerance or greater(before, after)
            < -candidates.tolerance or fabs(before - after) <= candidates.tolerance):
        return 0
    cdef Vec move = advanced(a.start, a.along, clamp(before / (before - after), 0, 1))
    # Axis-aligned sides cross at a point that needs no rounding.
    move = vec(b.start.x if b.along.x == 0 else move.x, b.start.y if b.along.y == 0 else move.y)
    cdef double reached = cross(b.normal, minus(move, b.start))
    if -candidates.tolerance <= reached <= cross(b.normal, b.along) + candidates.tolerance:
        push_point(candidates, move)
    return 0


cdef inline int cross_side_and_circle(Translations* candidates, const Side* side, Vec centre,
                                      double radius) except -1 nogil:
    cdef Vec forward = left_of(side.normal), offset = minus(centre, side.start)
    cdef double height = fabs(dot(offset, side.normal)), reached
    cdef int way
    if height > radius + candidates.tolerance:
        return 0
    for way in range(-1, 2, 2):
        reached = dot(offset, forward) + way * sqrt(greater(radius - height, 0) * (radius + height))
        if -candidates.tolerance <= reached <= dot(side.along, forward) + candidates.tolerance:
            push_point(candidates, advanced(side.start, forward, reached))
    return 0


cdef inline int cross_circles(Translations* candidates, Vec a, double a_radius, Vec b,
                              double b_radius) except -1 nogil:
    if a_radius > b_radius:  # working from the smaller circle keeps the points on both
        a, b, a_radius, b_radius = b, a, b_radius, a_radius
    cdef double apart = length(minus(b, a))
    if not greater(b_radius - a_radius - candidates.tolerance, 0) < apart <= (
            a_radius + b_radius + candidates.tolerance):
        return 0
    cdef Vec toward = unit(minus(b, a))
    cdef double along = clamp(((apart - b_radius) * (apart + b_radius) + a_radius * a_radius)
                              / (2 * apart), -a_radius, a_radius)
    cdef Vec across = times(left_of(toward), sqrt((a_radius - along) * (a_radius + along)))
    push_point(candidates, plus(advanced(a, toward, along), across))
    return push_point(candidates, minus(advanced(a, toward, along), across))


cdef inline int add_shared_translations(Translations* candidates, const Minkowski* a,
                                        const Minkowski* b) except -1 nogil:
    cdef Side first, second
    cdef int i, j
    for i in range(a.count):
        first = outer_side(a, i)
        for j in range(b.count):
            second = outer_side(b, j)
            cross_sides(candidates, &first, &second)
            if b.radius > 0:
                cross_side_and_circle(candidates, &first, b.sides[j].start, b.radius)
            if a.radius > 0:
                cross_side_and_circle(candidates, &second, a.sides[i].start, a.radius)
            if a.radius > 0 and b.radius > 0:
                cross_circles(candidates, a.sides[i].start, a.radius, b.sides[j].start, b.radius)
    return 0
