# Rounds a minimum translation outwards, so that applying it really frees the shapes.
#
# The translation is only right to a few ulps, and adding it to a position rounds again. So it gets
# a small further step that parts every pair that touches. Numbers of few bits, such as a tile
# game's, round nowhere and get no step, and neither does a gap that fits exactly, which has no room
# for one.

from libc.math cimport INFINITY, nextafter

from collide._engine.base.constants cimport PADDING, STRIDE, TINY
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.vec cimport (
    Vec, advanced, dot, greater, largest, length, lesser, plus, same, times, unit, vec,
)
from collide._engine.contact.encounter cimport Touch, Touches, touch_at
from collide._engine.contact.faces cimport Face, FaceCursor, faces_of, next_face
from collide._engine.contact.manifold cimport Manifold, is_clean, long_tail
from collide._engine.contact.minkowski cimport Separation, separation
from collide._engine.shape.geom cimport Geom, is_degenerate, vertices


cdef enum:
    MAX_NORMALS = 24  # to try the step between; any one that works is as good as another
    MAX_DEPTH_TRIES = 32


cdef inline int list_normals(const Touches* touches, Vec* normals) noexcept nogil:
    cdef FaceCursor faces
    cdef Face face
    cdef int count = 0, k
    cdef Py_ssize_t i
    for i in range(touches.list.count):
        faces = faces_of(touches, touch_at(touches, i), touches.tolerance)
        while count < MAX_NORMALS and next_face(&faces, &face):
            normals[count], k = face.normal, 0
            while not same(normals[k], face.normal):
                k += 1
            count += k == count
    return count


cdef inline double opening(const Touches* touches, Vec direction, double to_beat) except? -1 nogil:
    """The least gap, in tolerances, that a stride that way adds to any pair. Under 1 is none."""
    cdef double tolerance = greater(touches.tolerance, TINY), least = STRIDE
    cdef Vec trial = advanced(touches.move, direction, STRIDE * tolerance)
    cdef const Touch* touch
    cdef Py_ssize_t i
    check_interrupt(touches.list.count)
    for i in range(touches.list.count):
        touch = touch_at(touches, i)
        least = lesser(least,
                       (separation(&touch.difference, trial).gap - touch.apart.gap) / tolerance)
        if least <= to_beat:
            break
    return least


cdef inline double best_opening(const Touches* touches, Vec* direction) except? -1 nogil:
    """Turns `direction` to the best way out, unless it is a good one already."""
    cdef Vec normals[MAX_NORMALS]
    cdef Vec between
    cdef double best = opening(touches, direction[0], -INFINITY), opened
    cdef int i, j
    if 4 * best >= STRIDE:
        return best
    # The way out of a notch is between the normals of its two walls.
    for i in range(list_normals(touches, normals)):
        for j in range(i + 1):
            between = plus(normals[i], normals[j])
            if STRIDE * largest(between) >= 1 and (opened := opening(touches, unit(between),
                                                                     best)) > best:
                best, direction[0] = opened, unit(between)
    return best


cdef inline int parting_step(const Touches* touches, Vec normal, Vec* step) except -1 nogil:
    """A further move that outweighs rounding for every pair. Returns whether it is along `normal`.

    In a corridor it can only lead away from an end wall, and it is zero if there is none.
    """
    cdef Vec direction = normal
    cdef double opened = best_opening(touches, &direction), overlap = 0
    cdef Py_ssize_t i
    for i in range(touches.list.count):
        overlap = greater(overlap, -touch_at(touches, i).apart.gap)
    step[0] = times(direction, PADDING * touches.tolerance + overlap)
    if opened >= 1:
        step[0] = times(step[0], STRIDE / opened)
    elif opened <= -1 or dot(direction, normal) <= 0:
        step[0] = vec(0, 0)
        return True
    return same(direction, normal)


cdef inline bint has_short_vertices(const Geom* g) noexcept nogil:
    cdef int i
    for i in range(g.count):
        if long_tail(vertices(g)[i].x) + long_tail(vertices(g)[i].y) > 0:
            return False
    return True


cdef inline bint all_clean(const Touches* touches, Vec normal) noexcept nogil:
    """Whether the move was worked out, and can be applied, without rounding."""
    cdef const Geom* a
    cdef const Geom* b
    cdef Py_ssize_t i
    for i in range(touches.list.count):
        a, b = touch_at(touches, i).pair.fixed, touch_at(touches, i).pair.moving
        if long_tail(a.radius) + long_tail(b.radius) > 0 or not (is_clean(
                a.box, b.box, normal) or (has_short_vertices(a) and has_short_vertices(b))):
            return False
        if is_degenerate(a) and is_degenerate(b):  # touching exactly, their interiors can meet
            return False
    return long_tail(touches.move.x) + long_tail(touches.move.y) == 0


cdef inline void set_move(Manifold* contact, Vec move) noexcept nogil:
    """A gap that fits exactly needs `normal * depth` to round to the move, so try a few depths."""
    cdef int _attempt
    contact.depth = length(move)
    if contact.depth == 0:
        return
    for _attempt in range(MAX_DEPTH_TRIES):
        contact.normal = vec(move.x / contact.depth, move.y / contact.depth)
        if same(times(contact.normal, contact.depth), move):
            return
        contact.depth = nextafter(contact.depth, INFINITY)


cdef inline int round_up(const Touches* touches, Manifold* contact) except -1 nogil:
    """`touches` are those after the contact's move."""
    cdef Separation apart
    cdef Vec step
    cdef Py_ssize_t i
    if contact.depth > 0 and all_clean(touches, contact.normal):
        set_move(contact, touches.move)
    elif parting_step(touches, contact.normal, &step):
        contact.depth += length(step)
    else:
        set_move(contact, plus(touches.move, step))
    if contact.depth > 0:
        return 0
    # In a gap that fits exactly there is no room to round up, but an overlap of ulps is a depth.
    for i in range(touches.list.count):
        apart = touch_at(touches, i).apart
        if -apart.gap > contact.depth:
            contact.normal, contact.depth = apart.normal, -apart.gap
    return 0
