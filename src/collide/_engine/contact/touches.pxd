# Reads the pairs of convex pieces that touch at one place: is it a seam, and which way is out?

from libc.math cimport INFINITY, fabs, sqrt
from libc.stdlib cimport free
from libc.string cimport memcpy

from collide._engine.base.constants cimport TINY
from collide._engine.base.memory cimport allocate
from collide._engine.base.signals cimport poll_signals
from collide._engine.base.vec cimport (
    Vec, advanced, cross, dot, greater, largest, left_of, lesser, minus, negated, plus, same, times,
    unit, vec,
)
from collide._engine.contact.manifold cimport Manifold, furthest, padding_for, set_points
from collide._engine.contact.minkowski cimport (
    Minkowski, Scratch, minkowski_difference, separation, sides_in,
)
from collide._engine.distance.edge cimport inverse_square, squared_to_edge
from collide._engine.shape.geom cimport Geom, is_degenerate, vertices


cdef enum:
    NUDGE = 4096  # a trial move, in tolerances: far above rounding, and far below any feature


cdef struct Effort:
    # Counts work, in pairs of pieces looked at.
    long long spent
    long long allowed
    unsigned int ticks
    double polled


cdef struct Touch:
    # A convex piece of each shape. They touch once b has moved.
    const Geom* a
    const Geom* b
    Vec normal
    double gap  # zero but for rounding


cdef struct Touches:
    Touch* items
    Py_ssize_t count
    Vec move
    double tolerance
    Scratch* scratch
    Effort* effort


cdef inline int tick(Effort* effort) except -1 nogil:
    """Lets Ctrl-C through now and then."""
    effort.ticks += 1
    return poll_signals(&effort.polled) if effort.ticks % 1024 == 0 else 0


cdef inline bint is_used_up(const Effort* effort) noexcept nogil:
    return effort.spent > effort.allowed


cdef enum:
    MAX_NORMALS = 24  # directions to try; more than meet at one point of any ordinary level


cdef inline int add_normal(Vec* normals, int count, Vec normal) noexcept nogil:
    cdef int i
    for i in range(count):
        if same(normals[i], normal):
            return count
    if count < MAX_NORMALS:
        normals[count] = normal
    return min(count + 1, <int>MAX_NORMALS)


cdef inline int list_normals(const Touches* touches, Vec* normals) except -1 nogil:
    """The normals of the sides that touch."""
    cdef Minkowski minkowski
    cdef const Touch* touch
    cdef int count = 0, k
    cdef Py_ssize_t i
    for i in range(touches.count):
        touch = touches.items + i
        count = add_normal(normals, count, touch.normal)
        minkowski = minkowski_difference(touch.a, touch.b,
                                         sides_in(touches.scratch, touch.a, touch.b))
        for k in range(minkowski.count):
            if fabs(dot(minus(touches.move, minkowski.sides[k].start), minkowski.sides[k].normal)
                    - minkowski.radius) <= touches.tolerance:
                count = add_normal(normals, count, minkowski.sides[k].normal)
    return count


cdef inline double gap_after(const Touches* touches, const Touch* touch, Vec move) except? -1 nogil:
    cdef Minkowski minkowski
    touches.effort.spent += 1
    tick(touches.effort)
    minkowski = minkowski_difference(touch.a, touch.b, sides_in(touches.scratch, touch.a, touch.b))
    return separation(&minkowski, move).gap


cdef inline double opening(const Touches* touches, Vec direction, double to_beat) except? -1 nogil:
    """The least gap, in tolerances, that a nudge that way adds to any pair. Under 1 is none."""
    cdef double tolerance = greater(touches.tolerance, TINY), least = NUDGE
    cdef Vec nudged = advanced(touches.move, direction, NUDGE * tolerance)
    cdef const Touch* touch
    cdef Py_ssize_t i
    for i in range(touches.count):
        touch = touches.items + i
        least = lesser(least, (gap_after(touches, touch, nudged) - touch.gap) / tolerance)
        if least <= to_beat:
            break
    return least


cdef inline double best_opening(const Touches* touches, Vec* direction) except? -1 nogil:
    """Turns `direction` to the best way out, unless it is a good one already."""
    cdef Vec normals[MAX_NORMALS]
    cdef Vec between
    cdef double best = opening(touches, direction[0], -INFINITY), opened
    cdef int i, j
    if 4 * best >= NUDGE:
        return best
    # The way out of a notch is between the normals of its two walls.
    for i in range(list_normals(touches, normals)):
        for j in range(i + 1):
            between = plus(normals[i], normals[j])
            if NUDGE * largest(between) >= 1 and (
                    opened := opening(touches, unit(between), best)) > best:
                best, direction[0] = opened, unit(between)
    return best


cdef inline int parting_step(const Touches* touches, Vec normal, Vec* step) except -1 nogil:
    """A further move that outweighs rounding for every pair. Returns whether it is along `normal`.

    In a corridor it can only lead away from an end wall, and it is zero if there is none.
    """
    cdef Vec direction = normal
    cdef double opened = best_opening(touches, &direction), overlap = 0
    cdef Py_ssize_t i
    for i in range(touches.count):
        overlap = greater(overlap, -touches.items[i].gap)
    step[0] = times(direction, padding_for(touches.tolerance) + overlap)
    if opened >= 1:
        step[0] = times(step[0], NUDGE / opened)
    elif opened <= -1 or dot(direction, normal) <= 0:
        step[0] = vec(0, 0)
        return True
    return same(direction, normal)


cdef inline void set_own_points(const Touches* touches, const Touch* touch,
                                Manifold* own) noexcept nogil:
    set_points(own, vertices(touch.a), touch.a.count, vertices(touch.b), touch.b.count,
               touches.move, touch.a.radius - touch.b.radius, touches.tolerance)


cdef inline int is_free_after(const Touches* touches, Vec slide, Touch* spare) except -1 nogil:
    """Whether the slide runs into nothing, and the pairs that still touch can then be parted."""
    cdef Touches rest = touches[0]
    cdef Vec direction
    cdef double gap
    cdef Py_ssize_t i
    rest.items, rest.count, rest.move = spare, 0, plus(touches.move, slide)
    for i in range(touches.count):
        gap = gap_after(touches, touches.items + i, rest.move)
        if gap < -touches.tolerance:
            return False
        if gap <= touches.tolerance:
            spare[rest.count], direction = touches.items[i], touches.items[i].normal
            spare[rest.count].gap = gap
            rest.count += 1
    return rest.count < 2 or best_opening(&rest, &direction) >= 1


cdef inline int is_in_cusp(const Touches* touches, Touch* spare) except -1 nogil:
    """Where an arc is tangent to a wall, the way out widens too slowly for a nudge to see."""
    cdef const Touch* touch
    cdef Vec slide
    cdef Py_ssize_t i
    for i in range(touches.count):
        if is_used_up(touches.effort):
            break
        touch = touches.items + i
        slide = times(left_of(touch.normal),
                      sqrt(NUDGE * touches.tolerance * (touch.a.radius + touch.b.radius)))
        if largest(slide) > 0 and (is_free_after(touches, slide, spare)
                                   or is_free_after(touches, negated(slide), spare)):
            return True
    return False


cdef inline int is_locked_at(Touches* touches, const Manifold* stretches, Vec place,
                             Touch* spare) except -1 nogil:
    """Whether no small move parts all the pairs that touch at that one place. If so, keeps those.

    It must be known that no nudge parts all of `touches`.
    """
    cdef Touches here = touches[0]
    cdef Vec along, direction
    cdef Py_ssize_t i
    here.items, here.count = spare, 0
    for i in range(touches.count):
        along = minus(stretches[i].second, stretches[i].first)
        if squared_to_edge(minus(place, stretches[i].first), along, inverse_square(along)) <= (
                16 * touches.tolerance * touches.tolerance):
            spare[here.count], direction = touches.items[i], touches.items[i].normal
            here.count += 1
    tick(touches.effort)
    if here.count < 2 or (here.count < touches.count and best_opening(&here, &direction) >= 1) or (
            is_in_cusp(&here, spare + here.count)):
        return False
    memcpy(touches.items, here.items, here.count * sizeof(Touch))
    touches.count = here.count
    return True


cdef inline bint has_thin_piece(const Touch* touch) noexcept nogil:
    return is_degenerate(touch.a) or is_degenerate(touch.b)


cdef inline int is_any_thin_piece_locked(Touches* touches) except -1 nogil:
    cdef Manifold* stretches = <Manifold*>allocate(touches.count, sizeof(Manifold))
    cdef Touch* spare = NULL
    cdef Py_ssize_t i
    try:
        spare = <Touch*>allocate(2 * touches.count, sizeof(Touch))
        for i in range(touches.count):
            stretches[i].normal = touches.items[i].normal
            set_own_points(touches, touches.items + i, stretches + i)
        for i in range(touches.count):
            if is_used_up(touches.effort) or has_thin_piece(touches.items + i) and (
                    is_locked_at(touches, stretches, stretches[i].first, spare)
                    or is_locked_at(touches, stretches, stretches[i].second, spare)):
                return True
        return False
    finally:
        free(stretches)
        free(spare)


cdef inline int is_in_seam(Touches* touches) except -1 nogil:
    """A piece with no width overlaps nothing in a seam, yet it is not free there.

    It is held from all sides at one place. In a gap that fits exactly, it is held at several.
    In a seam, only the pairs that hold it are kept. Once the effort is used up, doubt is a seam.
    """
    cdef Vec direction
    cdef Py_ssize_t i
    for i in range(touches.count if touches.count > 1 else 0):
        if has_thin_piece(touches.items + i):
            direction = touches.items[i].normal
            return best_opening(touches, &direction) < 1 and is_any_thin_piece_locked(touches)
    return False


cdef inline bint parts_along(const Touches* touches, const Touch* touch, Vec normal) noexcept nogil:
    """Whether moving b that way takes this pair straight apart."""
    return (furthest(vertices(touch.a), touch.a.count, normal) + touch.a.radius + touch.b.radius
            + furthest(vertices(touch.b), touch.b.count, negated(normal))
            - dot(touches.move, normal)) <= 2 * touches.tolerance


cdef inline int resting_normal(const Touches* touches, Vec* normal) except -1 nogil:
    """For shapes that only touch: the normal that most pairs agree on, which is not a seam's."""
    cdef Vec normals[MAX_NORMALS]
    cdef Py_ssize_t best = -1, votes, i
    cdef int k
    for k in range(list_normals(touches, normals)):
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


cdef inline void set_outer_points(const Touches* touches, Manifold* contact) noexcept nogil:
    """Of the places that push b along the normal, the two furthest apart across it."""
    cdef Vec back = times(touches.move, -0.5), point
    cdef double low = INFINITY, high = -INFINITY
    cdef const Touch* touch
    cdef Manifold own
    cdef Py_ssize_t i
    cdef int attempt, end
    for attempt in range(2):  # in a corridor, perhaps nothing pushes that way
        for i in range(touches.count if low > high else 0):
            touch = touches.items + i
            own.normal = contact.normal if parts_along(
                touches, touch, contact.normal) else touch.normal
            if attempt == 0 and dot(own.normal, contact.normal) <= 1e-9:
                continue
            set_own_points(touches, touch, &own)
            for end in range(2):
                point = plus(own.second if end else own.first, back)
                if cross(contact.normal, point) < low:
                    low, contact.first = cross(contact.normal, point), point
                if cross(contact.normal, point) > high:
                    high, contact.second = cross(contact.normal, point), point
    if high - low <= touches.tolerance:
        contact.second = contact.first
