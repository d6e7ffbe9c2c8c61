# The contact of two shapes that meet: the penetration depth, its normal, and where they overlap.
#
# Clear cases of small shapes are settled in `lanes/contacts.pxd`. Otherwise two convex shapes have
# one Minkowski difference, whose nearest side is the answer. Any other pair needs the search in
# penetration.pxd.

from libc.math cimport INFINITY

from collide._engine.base.aabb cimport AABB, centre_of, magnitude
from collide._engine.base.constants cimport LINE_GAP, NEAR, NEGLIGIBLE, PADDING
from collide._engine.base.vec cimport (
    Vec, cross, dot, greater, largest, minus, plus, same, times, vec,
)
from collide._engine.cast.raycast cimport Hit, Ray, geom_raycast, ray_from
from collide._engine.contact.encounter cimport (
    Encounter, Pair, Touch, Touches, close_encounter, depth_along, list_touches, open_encounter,
    set_pair_points, touch_at,
)
from collide._engine.contact.faces cimport choose_normal
from collide._engine.contact.manifold cimport (
    Manifold, is_clean, long_tail, set_points, tolerance_for,
)
from collide._engine.contact.minkowski cimport (
    Minkowski, Scratch, Separation, close_scratch, minkowski_difference, open_scratch,
    scratch_sides, separation,
)
from collide._engine.contact.penetration cimport (
    Penetration, close_penetration, find_minimum_translation, open_penetration,
)
from collide._engine.contact.rounding cimport round_up
from collide._engine.contact.solid cimport Solid, piece_holds, solid_holds, solid_of
from collide._engine.contact.translations cimport Translation
from collide._engine.decompose.pieces cimport is_one_piece
from collide._engine.distance.distance cimport geom_closest_points
from collide._engine.lanes.one_pair cimport find_clear_contact
from collide._engine.overlap.intersects cimport geom_intersects
from collide._engine.overlap.rule cimport rule_of
from collide._engine.shape.geom cimport Geom, is_convex, vertices


cdef inline int contact_of_meeting(const Geom* a, const Geom* b, Manifold* contact) except -1 nogil:
    """The shapes must meet. The depth is rounded up, so that applying it frees them."""
    if find_clear_contact(a, b, contact):
        return 0
    if is_convex(a) and is_convex(b):
        convex_contact(a, b, contact)
    else:
        concave_contact(a, b, contact)
    return bring_points_inside(a, b, contact)


cdef inline int convex_contact(const Geom* a, const Geom* b, Manifold* contact) except -1 nogil:
    cdef Scratch scratch
    open_scratch(&scratch)
    cdef Minkowski difference = minkowski_difference(a, b,
                                                     scratch_sides(&scratch, a.count + b.count))
    cdef Separation apart = separation(&difference, vec(0, 0))
    close_scratch(&scratch)
    contact.normal, contact.depth = apart.normal, greater(0.0 - apart.gap, 0)
    set_points(contact, vertices(a), a.count, vertices(b), b.count, vec(0, 0), a.radius - b.radius,
               difference.tolerance)
    cdef bint clean = (apart.normal.x * apart.normal.y == 0 and is_clean(a.box, b.box, apart.normal)
                       and long_tail(a.radius) + long_tail(b.radius) == 0)
    contact.penetration = contact.depth
    if contact.depth <= difference.tolerance and not geom_intersects(a, b, rule_of(False, 0)):
        contact.depth = contact.penetration = 0
    elif not clean or contact.depth == 0:
        contact.depth += PADDING * difference.tolerance
    return 0


cdef inline int concave_contact(const Geom* a, const Geom* b, Manifold* contact) except -1 nogil:
    cdef Encounter encounter
    cdef Penetration search
    cdef Translation way, last_resort = past_the_bounds(a.box, b.box)
    open_encounter(&encounter, solid_of(a, NULL), b)
    open_penetration(&search, &encounter)
    try:
        if not find_minimum_translation(&search, last_resort.distance, &way):
            way = last_resort
            list_touches(&encounter, way.move, 1, search.candidates.tolerance, &search.touches)
        contact.normal = way.normal if way.distance > 0 else last_resort.normal
        contact.first = contact.second = centre_of(a.box if magnitude(a.box) < magnitude(b.box)
                                                   else b.box)
        describe_translation(&search.touches, way.distance, contact)
        if way.distance <= search.touches.tolerance and not geom_intersects(a, b,
                                                                            rule_of(False, 0)):
            contact.depth = contact.penetration = 0
        else:
            round_up(&search.touches, contact)
        return 0
    finally:
        close_penetration(&search)
        close_encounter(&encounter)


cdef inline Translation past_the_bounds(AABB a, AABB b) noexcept nogil:
    """A way out that always exists."""
    cdef double[4] distances = [a.max_x - b.min_x, b.max_x - a.min_x, a.max_y - b.min_y,
                                b.max_y - a.min_y]
    cdef Translation way
    cdef int best = 0, i
    for i in range(4):
        best = i if distances[i] < distances[best] else best
    way.distance = distances[best]
    way.normal = vec((best == 0) - (best == 1), (best == 2) - (best == 3))
    way.move = times(way.normal, way.distance)
    return way


cdef inline int describe_translation(const Touches* touches, double distance,
                                     Manifold* contact) except -1 nogil:
    """Completes a contact, whose normal is set, from what touches after its move."""
    contact.depth = contact.penetration = distance
    if distance <= touches.tolerance:  # so short a move has no direction to speak of
        choose_normal(touches, vec(0, 0), touches.tolerance, &contact.normal)
    # In a corridor, it may be that nothing pushes along the normal.
    if not set_outer_points(touches, True, contact):
        set_outer_points(touches, False, contact)
    return 0


cdef inline bint parts_along(const Touches* touches, const Pair* pair, Vec normal) noexcept nogil:
    """Whether a move that way takes this pair straight apart."""
    return depth_along(pair, normal) - dot(touches.move, normal) <= LINE_GAP * touches.tolerance


cdef inline bint set_outer_points(const Touches* touches, bint pushing_only,
                                  Manifold* contact) noexcept nogil:
    """Of the places that touch, the two furthest apart across the normal. False if there are none.
    """
    cdef Vec back = times(touches.move, -0.5), point
    cdef double low = INFINITY, high = -INFINITY
    cdef const Touch* touch
    cdef Manifold own
    cdef Py_ssize_t i
    cdef int end
    for i in range(touches.list.count):
        touch = touch_at(touches, i)
        own.normal = contact.normal if parts_along(touches, &touch.pair,
                                                   contact.normal) else touch.apart.normal
        if pushing_only and dot(own.normal, contact.normal) <= NEGLIGIBLE:
            continue
        set_pair_points(&own, &touch.pair, touches.move, touches.tolerance)
        for end in range(2):
            point = plus(own.second if end else own.first, back)
            if cross(contact.normal, point) < low:
                low, contact.first = cross(contact.normal, point), point
            if cross(contact.normal, point) > high:
                high, contact.second = cross(contact.normal, point), point
    if high - low <= touches.tolerance:
        contact.second = contact.first
    return low <= high


cdef inline Vec middle_of_stretch(const Touches* touches, const Geom* moving, Vec normal,
                                  Vec point) noexcept nogil:
    """Of the unbroken stretch about the point, along which that piece touches."""
    cdef double near = NEAR * touches.tolerance, low = cross(normal, point), high = low
    cdef Vec low_end = point, high_end = point
    cdef bint has_grown = True
    cdef const Pair* pair
    cdef Manifold own
    cdef Py_ssize_t count = touches.list.count, turn
    own.normal = normal
    while has_grown:
        has_grown = False
        for turn in range(2 * count):  # there and back, as tiles may be listed either way
            pair = &touch_at(touches, min(turn, 2 * count - 1 - turn)).pair
            if pair.moving != moving or not parts_along(
                    touches, pair, normal) or not set_pair_points(&own, pair, touches.move,
                                                                  touches.tolerance):
                continue
            if cross(normal, own.first) < low <= cross(normal, own.second) + near:
                low, low_end, has_grown = cross(normal, own.first), own.first, True
            if cross(normal, own.second) > high >= cross(normal, own.first) - near:
                high, high_end, has_grown = cross(normal, own.second), own.second, True
    return times(plus(low_end, high_end), 0.5)


cdef inline int shape_holds(const Geom* g, Vec p, double tolerance) except -1 nogil:
    cdef Solid solid
    if is_one_piece(g):
        return piece_holds(g, p, tolerance)
    solid = solid_of(g, NULL)
    return solid_holds(&solid, p, tolerance)


cdef inline int both_hold(const Geom* a, const Geom* b, Vec p) except -1 nogil:
    cdef double tolerance = tolerance_for(a.box, b.box)
    return shape_holds(a, p, tolerance) and shape_holds(b, p, tolerance)


cdef inline int bring_points_inside(const Geom* a, const Geom* b,
                                    Manifold* contact) except -1 nogil:
    """A point starts midway between the surfaces that the move brings together. In a deep overlap
    that may be outside one shape. It then goes towards a shared point until it is in both."""
    cdef bint first_inside = both_hold(a, b, contact.first)
    cdef bint second_inside = first_inside if same(
        contact.first, contact.second) else both_hold(a, b, contact.second)
    cdef Vec shared, unused
    if first_inside and second_inside:
        return 0
    geom_closest_points(a, b, True, &shared, &unused)
    if not first_inside:
        enter_both(a, b, shared, &contact.first)
    if not second_inside:
        enter_both(a, b, shared, &contact.second)
    if largest(minus(contact.first, contact.second)) <= tolerance_for(a.box, b.box):
        contact.second = contact.first
    return 0


cdef inline int enter_both(const Geom* a, const Geom* b, Vec shared, Vec* point) except -1 nogil:
    cdef Ray ray
    cdef Hit into_a, into_b
    if not same(point[0], shared):
        ray = ray_from(point[0], minus(shared, point[0]))
        geom_raycast(a, &ray, INFINITY, &into_a)
        geom_raycast(b, &ray, INFINITY, &into_b)
        point[0] = into_a.point if into_a.reached > into_b.reached else into_b.point
        if into_a.index >= 0 and into_b.index >= 0 and both_hold(a, b, point[0]):
            return 0
    point[0] = shared
    return 0
