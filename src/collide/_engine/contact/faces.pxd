# Tells real faces from internal edges, for contact, both sweeps and the movers.
#
# A convex piece knows nothing of the tile next to it, so a shape that touches it at a corner may be
# offered a face that is buried in that tile. Stopping there is the "ghost collision" that Box2D
# avoids with ghost vertices. Here the neighbours are simply the other pairs that touch at the same
# position, which works as well for separate objects, and for seams that rounding has opened:
#
#     A face is open if the shape can move along it without entering any of its neighbours.
#
# A shape with no area could move along a seam and enter nothing, so its way is tried a little above
# the face. A position with no open face at all is inside a seam.

from libc.math cimport INFINITY, sqrt
from libc.stdlib cimport free

from collide._engine.base.constants cimport LIFT, LINE_GAP, NEAR, NEGLIGIBLE, STRIDE
from collide._engine.base.memory cimport allocate
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.vec cimport (
    Vec, advanced, cross, dot, greater, largest, left_of, lesser, minus, right_of, vec,
)
from collide._engine.contact.encounter cimport (
    Touch, Touches, has_degenerate_piece, set_pair_points, touch_at,
)
from collide._engine.contact.manifold cimport Manifold
from collide._engine.contact.minkowski cimport (
    Minkowski, Side, Span, height_above, nearest_exit, span_across,
)
from collide._engine.distance.edge cimport inverse_square, squared_to_edge


cdef struct Face:
    Vec normal
    const Touch* touch
    double ahead  # how far it goes on towards left_of(normal)
    double behind


cdef struct FaceCursor:
    # Yields the faces of one touch that the position is on, or at most `depth` under.
    const Touch* touch
    Vec move
    double depth
    int next_side


cdef inline FaceCursor faces_of(const Touches* touches, const Touch* touch,
                                double depth) noexcept nogil:
    cdef FaceCursor cursor
    cursor.touch, cursor.move, cursor.depth, cursor.next_side = touch, touches.move, depth, 0
    return cursor


cdef inline bint next_face(FaceCursor* cursor, Face* face) noexcept nogil:
    """The straight sides come first, and then the tangent if the position is on an arc."""
    cdef const Minkowski* difference = &cursor.touch.difference
    cdef const Side* side
    face.touch = cursor.touch
    while cursor.next_side < difference.count:
        side = difference.sides + cursor.next_side
        cursor.next_side += 1
        if difference.count > 1 and height_above(difference, side, cursor.move) >= -cursor.depth:
            face.normal, face.behind = side.normal, cross(side.normal,
                                                          minus(cursor.move, side.start))
            face.ahead = cross(side.normal, side.along) - face.behind
            return True
    cursor.next_side += 1
    face.normal, face.ahead, face.behind = cursor.touch.apart.normal, INFINITY, INFINITY
    return cursor.next_side == difference.count + 1 and is_on_arc(cursor.touch)


cdef inline bint is_on_arc(const Touch* touch) noexcept nogil:
    return touch.difference.count == 1 or (touch.apart.at_corner and touch.difference.radius > 0)


cdef inline bint is_ghost_arc(const Touches* touches, const Face* face,
                              double depth) noexcept nogil:
    """Whether it is the arc round a corner that rises no more than `depth` from a flat neighbour.
    """
    cdef const Touch* other
    cdef Py_ssize_t i
    if face.ahead < INFINITY:
        return False
    for i in range(touches.list.count):
        other = touch_at(touches, i)
        if not is_on_arc(other) and (1 - dot(other.apart.normal,
                                             face.normal)) * face.touch.difference.radius <= depth:
            return True
    return False


cdef inline int is_unblocked(const Touches* touches, Vec start, Vec forward) except -1 nogil:
    cdef const Minkowski* difference
    cdef Span across
    cdef Py_ssize_t i
    for i in range(touches.list.count):
        difference = &touch_at(touches, i).difference
        across = span_across(difference, start, forward)
        if lesser(across.high, -across.low) > touches.tolerance and nearest_exit(
                difference, start, forward).gap < -touches.tolerance:
            check_interrupt(i + 1)
            return False
    check_interrupt(touches.list.count)
    return True


cdef inline int is_open_along(const Touches* touches, Vec normal, Vec forward,
                              double lift) except -1 nogil:
    """Whether the shape can go that way along a face, `lift` tolerances above it."""
    cdef Vec start = advanced(touches.move, normal, lift * touches.tolerance)
    cdef double radius = 0
    cdef Py_ssize_t i
    if is_unblocked(touches, start, forward):
        return True
    if lift == 0:
        return False
    # A notch, or the cusp where an arc is tangent to the face, takes a while to get that wide.
    for i in range(touches.list.count):
        radius = greater(radius, touch_at(touches, i).difference.radius)
    cdef double stride = STRIDE * touches.tolerance + sqrt(4 * radius * lift * touches.tolerance)
    return is_unblocked(touches, advanced(start, forward, stride), forward)


cdef inline bint has_degenerate_touch(const Touches* touches) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(touches.list.count):
        if has_degenerate_piece(&touch_at(touches, i).pair):
            return True
    return False


cdef inline int is_open(const Touches* touches, const Face* face, double lift) except -1 nogil:
    cdef double shortest = LINE_GAP * touches.tolerance
    if is_ghost_arc(touches, face, NEAR * touches.tolerance):
        return False
    return ((face.ahead > shortest
             and is_open_along(touches, face.normal, left_of(face.normal), lift))
            or (face.behind > shortest
                and is_open_along(touches, face.normal, right_of(face.normal), lift)))


cdef inline int find_open_face(const Touches* touches, Vec velocity, double depth, bint lifted,
                               Vec* normal) except -1 nogil:
    """Of the open faces that the velocity heads into, the one that hinders it least, so that a box
    on a floor goes up a ramp. Any open face will do for no velocity. Returns False if none does.
    """
    cdef double least = INFINITY, closing
    cdef double lift = LIFT if lifted and has_degenerate_touch(touches) else 0
    cdef FaceCursor faces
    cdef Face face
    cdef Py_ssize_t i
    for i in range(touches.list.count):
        faces = faces_of(touches, touch_at(touches, i), depth)
        while next_face(&faces, &face):
            closing = -dot(face.normal, velocity)
            if NEGLIGIBLE * largest(velocity) <= closing < least and is_open(touches, &face, lift):
                least, normal[0] = closing, face.normal
    return least < INFINITY


cdef inline int choose_normal(const Touches* touches, Vec velocity, double depth,
                              Vec* normal) except -1 nogil:
    """Replaces the normal with an open face's. In a gap that fits exactly, nothing can be lifted.
    """
    return find_open_face(touches, velocity, depth, True,
                          normal) or find_open_face(touches, velocity, depth, False, normal)


cdef inline int has_open_face(const Touches* touches) except -1 nogil:
    cdef Vec unused
    return find_open_face(touches, vec(0, 0), touches.tolerance, True, &unused)


cdef inline int is_held_at(const Touches* touches, const Manifold* stretches, Vec place,
                           Touch* spare) except -1 nogil:
    """Whether the pairs that touch at that one place have no open face between them."""
    cdef Touches here = touches[0]
    cdef double near = NEAR * touches.tolerance
    cdef Vec along
    cdef Py_ssize_t i
    here.list.items, here.list.count = spare, 0
    for i in range(touches.list.count):
        along = minus(stretches[i].second, stretches[i].first)
        if squared_to_edge(minus(place, stretches[i].first), along,
                           inverse_square(along)) <= near * near:
            spare[here.list.count] = touch_at(touches, i)[0]
            here.list.count += 1
    check_interrupt(touches.list.count)
    return here.list.count == touches.list.count or (here.list.count > 1
                                                     and not has_open_face(&here))


cdef inline int is_in_seam(const Touches* touches) except -1 nogil:
    """A piece with no area overlaps nothing in a seam, yet it is not free there.

    It is held from all sides at one place. In a gap that fits exactly, it is held at several.
    """
    cdef Py_ssize_t count = touches.list.count, i
    cdef Touch* spare
    if count < 2 or not has_degenerate_touch(touches) or has_open_face(touches):
        return False
    cdef Manifold* stretches = <Manifold*>allocate(count, sizeof(Manifold) + sizeof(Touch))
    spare = <Touch*>(stretches + count)
    try:
        for i in range(count):
            stretches[i].normal = touch_at(touches, i).apart.normal
            set_pair_points(stretches + i, &touch_at(touches, i).pair, touches.move,
                            touches.tolerance)
        for i in range(count):
            if has_degenerate_piece(
                    &touch_at(touches, i).pair) and (is_held_at(touches, stretches,
                                                                stretches[i].first, spare)
                                                     or is_held_at(touches, stretches,
                                                                   stretches[i].second, spare)):
                return True
        return False
    finally:
        free(stretches)
