"""Reads the pairs of convex pieces that touch at one place: is it a seam, and which way is out?"""

from libc.math cimport INFINITY, fabs

from collide._geom.vec cimport (
    Vec, advanced, cross, dot, left_of, minus, negated, plus, right_of, same, times, unit,
)
from collide._kernels.geom cimport Geom, is_thin, vertices
from collide._kernels.manifold cimport Contact, furthest, set_points
from collide._kernels.obstacle cimport Obstacle, obstacle_for, separation, sides_in


cdef enum:
    MAX_NORMALS = 24  # directions to try; more than meet at one point of any ordinary level


cdef inline bint involves(const Touch* touch, const Geom* piece, bint of_b) noexcept nogil:
    return piece == NULL or piece == (touch.b if of_b else touch.a)


cdef int add_normal(Vec* normals, int count, Vec normal) noexcept nogil:
    cdef int i
    for i in range(count):
        if same(normals[i], normal):
            return count
    if count < MAX_NORMALS:
        normals[count] = normal
    return min(count + 1, <int>MAX_NORMALS)


cdef int list_normals(const Touches* touches, const Geom* piece, bint of_b,
                      Vec* normals) except -1 nogil:
    """The normals of the sides that touch, for one piece or, if it is NULL, for all."""
    cdef Obstacle obstacle
    cdef const Touch* touch
    cdef int count = 0, k
    cdef Py_ssize_t i
    for i in range(touches.count):
        touch = touches.items + i
        if not involves(touch, piece, of_b):
            continue
        count = add_normal(normals, count, touch.normal)
        obstacle = obstacle_for(touch.a, touch.b, sides_in(touches.room, touch.a, touch.b))
        for k in range(obstacle.count):
            if fabs(dot(minus(touches.move, obstacle.sides[k].start), obstacle.sides[k].normal)
                    - obstacle.radius) <= touches.tolerance:
                count = add_normal(normals, count, obstacle.sides[k].normal)
    return count


cdef int can_leave(const Touches* touches, const Geom* piece, bint of_b, Vec direction,
                   double least_gap) except -1 nogil:
    cdef Vec nudged = advanced(touches.move, direction, 4096 * touches.tolerance)
    cdef const Touch* touch
    cdef Obstacle obstacle
    cdef Py_ssize_t i
    for i in range(touches.count):
        touch = touches.items + i
        if involves(touch, piece, of_b):
            obstacle = obstacle_for(touch.a, touch.b, sides_in(touches.room, touch.a, touch.b))
            if separation(&obstacle, nudged).gap < least_gap:
                return False
    return True


cdef int is_wedged(const Touches* touches, const Geom* piece, bint of_b) except -1 nogil:
    """Whether a point or a segment is held on both sides by what it touches."""
    cdef Vec along = minus(vertices(piece)[piece.count - 1], vertices(piece)[0])
    cdef Vec normals[MAX_NORMALS]
    cdef int count, i, j
    if along.x != 0 or along.y != 0:
        return not (can_leave(touches, piece, of_b, unit(left_of(along)), -touches.tolerance) or
                    can_leave(touches, piece, of_b, unit(right_of(along)), -touches.tolerance))
    # A point in a notch leaves between the normals of its two walls.
    count = list_normals(touches, piece, of_b, normals)
    for i in range(count):
        for j in range(i + 1):
            if can_leave(touches, piece, of_b, unit(plus(normals[i], normals[j])),
                         touches.tolerance):
                return False
    return True


cdef inline bint touches_again(const Touches* touches, Py_ssize_t first, const Geom* piece,
                               bint of_b) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(first + 1, touches.count):
        if involves(touches.items + i, piece, of_b):
            return True
    return False


cdef int is_in_seam(const Touches* touches) except -1 nogil:
    """A piece with no width overlaps nothing in a seam, yet it is not free there."""
    cdef const Geom* piece
    cdef const Geom* passed[2]
    cdef Py_ssize_t i
    cdef int of_b
    passed[0] = passed[1] = NULL
    for i in range(touches.count):
        for of_b in range(2):
            piece = touches.items[i].b if of_b else touches.items[i].a
            if is_thin(piece) and piece != passed[of_b] and touches_again(touches, i, piece, of_b):
                if is_wedged(touches, piece, of_b):
                    return True
                passed[of_b] = piece
    return False


cdef inline bint parts_along(const Touches* touches, const Touch* touch, Vec normal) noexcept nogil:
    """Whether moving b that way takes this pair straight apart."""
    return (furthest(vertices(touch.a), touch.a.count, normal) + touch.a.radius + touch.b.radius
            + furthest(vertices(touch.b), touch.b.count, negated(normal))
            - dot(touches.move, normal)) <= 2 * touches.tolerance


cdef int resting_normal(const Touches* touches, Vec* normal) except -1 nogil:
    """For shapes that only touch: the normal that most pairs agree on, which is not a seam's."""
    cdef Vec normals[MAX_NORMALS]
    cdef Py_ssize_t best = -1, votes, i
    cdef int k
    for k in range(list_normals(touches, NULL, False, normals)):
        votes = 0
        for i in range(touches.count):
            # The far wall of a corridor agrees on the axis, if not on the direction.
            if parts_along(touches, touches.items + i, normals[k]):
                votes += 2
            elif parts_along(touches, touches.items + i, negated(normals[k])):
                votes += 1
        if votes > best:
            best, normal[0] = votes, normals[k]
    return 0


cdef void set_outer_points(const Touches* touches, Contact* contact) noexcept nogil:
    """Of the places that push b along the normal, the two furthest apart across it."""
    cdef Vec back = times(touches.move, -0.5), point
    cdef double low = INFINITY, high = -INFINITY
    cdef const Touch* touch
    cdef Contact own
    cdef Py_ssize_t i
    cdef int attempt, end
    for attempt in range(2):  # in a corridor, perhaps nothing pushes that way
        for i in range(touches.count if low > high else 0):
            touch = touches.items + i
            own.normal = contact.normal if parts_along(
                touches, touch, contact.normal) else touch.normal
            if attempt == 0 and dot(own.normal, contact.normal) <= 1e-9:
                continue
            set_points(&own, vertices(touch.a), touch.a.count, vertices(touch.b), touch.b.count,
                       touches.move, touch.a.radius - touch.b.radius, touches.tolerance)
            for end in range(2):
                point = plus(own.second if end else own.first, back)
                if cross(contact.normal, point) < low:
                    low, contact.first = cross(contact.normal, point), point
                if cross(contact.normal, point) > high:
                    high, contact.second = cross(contact.normal, point), point
    if high - low <= touches.tolerance:
        contact.second = contact.first
