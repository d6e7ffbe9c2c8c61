# The shortest way out for concave and compound shapes.
#
# Each pair of convex pieces is an obstacle among the moves of b, and the answer is the nearest move
# inside none of them. The search knows only the obstacles that it has run into. It tries the
# nearest exit from those; if some other obstacle covers that exit, it learns that one and goes on.
# So the cost follows the geometry around the overlap, not the size of the shapes.
#
# Where dozens of pieces lie within the tolerance of each other, all of them touch, and telling a
# seam from a gap has no useful bound. So the exits within a nudge of one distance, a round, share a
# limit on that work. Past it the search skips the rest of the round: it ends further out, but free.

from libc.math cimport INFINITY, fabs, nextafter
from libc.stdlib cimport free

from collide._engine.base.aabb cimport (
    AABB, box, box_holds, boxes_meet, centre_of, grown, magnitude, point_box, shifted,
)
from collide._engine.base.memory cimport Buffer, allocate, append, new_buffer
from collide._engine.base.vec cimport (
    Vec, greater, largest, length, lesser, minus, negated, plus, same, times, unit, vec,
)
from collide._engine.contact.manifold cimport (
    Manifold, is_clean, long_tail, tolerance_for, without_noise,
)
from collide._engine.contact.minkowski cimport (
    Minkowski, Scratch, Separation, Side, close_scratch, minkowski_difference, open_scratch,
    separation, sides_in,
)
from collide._engine.contact.touches cimport (
    NUDGE, Effort, Touch, Touches, is_in_seam, is_used_up, parting_step, resting_normal,
    set_outer_points, tick,
)
from collide._engine.contact.translations cimport (
    Translation, Translations, add_own_translations, add_shared_translations, take_nearest,
)
from collide._engine.decompose.pieces cimport Piece, PieceCursor, next_piece, start_pieces
from collide._engine.index.best_first cimport Probe, still_probe
from collide._engine.overlap.intersects cimport geom_intersects
from collide._engine.overlap.rule cimport rule_of
from collide._engine.shape.geom cimport Geom, is_degenerate, vertices


cdef enum:
    EFFORT_PER_ROUND = 500000
    EFFORT_PER_TOUCH = 500  # on top of that, so that a long shape can still fit a long gap
    MAX_PAID_TOUCHES = 4000


cdef struct Known:
    AABB box
    double reach  # beyond this distance it covers nothing, and can be forgotten
    const Geom* a
    const Geom* b
    Minkowski minkowski


cdef struct Penetration:
    const Geom* a
    const Geom* b
    Translations exits
    Buffer known
    Buffer touching
    Scratch scratch
    double round_start  # a distance
    Buffer seams  # the moves of this round that ended in one
    Effort effort


cdef inline void forget_passed(Penetration* search) noexcept nogil:
    cdef Known* known = <Known*>search.known.items
    cdef Py_ssize_t kept = 0, i
    for i in range(search.known.count):
        if known[i].reach < search.exits.nearest - 2 * search.exits.tolerance:
            free(known[i].minkowski.sides)
            continue
        if kept != i:
            known[kept] = known[i]
        kept += 1
    search.known.count = kept


cdef inline int learn(Penetration* search, const Geom* a, const Geom* b) except -1 nogil:
    """Adds the exits of one more pair's obstacle, unless it is known."""
    cdef Known* known = <Known*>search.known.items
    cdef Py_ssize_t i
    for i in range(search.known.count):
        if known[i].a == a and known[i].b == b:
            return 0
    if search.known.count % 16 == 15:
        forget_passed(search)
    cdef Known* added = <Known*>append(&search.known, 1, sizeof(Known))
    added.a, added.b, added.minkowski.sides = a, b, NULL
    added.minkowski = minkowski_difference(a, b, <Side*>allocate(a.count + b.count, sizeof(Side)))
    added.box = grown(box(a.box.min_x - b.box.max_x, a.box.min_y - b.box.max_y,
                          a.box.max_x - b.box.min_x, a.box.max_y - b.box.min_y),
                      added.minkowski.tolerance)
    added.reach = length(vec(greater(-added.box.min_x, added.box.max_x),
                             greater(-added.box.min_y, added.box.max_y)))
    search.exits.tolerance = greater(search.exits.tolerance, added.minkowski.tolerance)
    add_own_translations(&search.exits, &added.minkowski, is_degenerate(a) or is_degenerate(b))
    known = <Known*>search.known.items
    for i in range(search.known.count - 1):
        if boxes_meet(known[i].box, added.box):
            tick(&search.effort)
            add_shared_translations(&search.exits, &added.minkowski, &known[i].minkowski)
    return 0


cdef inline bint is_known_to_be_covered(const Penetration* search, Vec move) noexcept nogil:
    cdef Known* known = <Known*>search.known.items
    cdef Py_ssize_t i
    for i in range(search.known.count - 1, -1, -1):
        if box_holds(known[i].box, point_box(move)) and (
                separation(&known[i].minkowski, move).gap < -search.exits.tolerance):
            return True
    return False


cdef inline bint is_known_seam(const Penetration* search, Vec move) noexcept nogil:
    """Neighbouring obstacles share corners, so one exit comes up many times."""
    cdef const Vec* seams = <Vec*>search.seams.items
    cdef Py_ssize_t i
    for i in range(search.seams.count - 1, -1, -1):
        if largest(minus(move, seams[i])) <= 0.125 * search.exits.tolerance:
            return True
    return False


cdef inline Probe probe_at(AABB near, Vec move, double tolerance) noexcept nogil:
    near = shifted(near, move)
    return still_probe(grown(near, tolerance + tolerance_for(near, point_box(move))))


cdef inline int examine_pairs(Penetration* search, Vec move, Touch* deepest) except -1 nogil:
    """Returns whether some pair overlaps after that move. If none does, lists those that touch."""
    cdef PieceCursor of_a, of_b
    cdef Piece a, b
    cdef Minkowski minkowski
    cdef Separation apart
    cdef Touch touch
    cdef double least = INFINITY, tolerance
    search.touching.count = 0
    start_pieces(&of_b, search.b, probe_at(search.a.box, negated(move), search.exits.tolerance))
    while next_piece(&of_b, 0, &b):
        start_pieces(&of_a, search.a, probe_at(b.geom.box, move, search.exits.tolerance))
        while next_piece(&of_a, 0, &a):
            tick(&search.effort)
            minkowski = minkowski_difference(a.geom, b.geom,
                                             sides_in(&search.scratch, a.geom, b.geom))
            apart = separation(&minkowski, move)
            tolerance = greater(search.exits.tolerance, minkowski.tolerance)
            touch.a, touch.b, touch.normal, touch.gap = a.geom, b.geom, apart.normal, apart.gap
            if apart.gap < lesser(least, -tolerance):
                least, deepest[0] = apart.gap, touch
            elif fabs(apart.gap) <= tolerance:
                (<Touch*>append(&search.touching, 1, sizeof(Touch)))[0] = touch
    return least < INFINITY


cdef inline Touches touches_at(Penetration* search, Vec move) noexcept nogil:
    cdef Touches touches
    cdef Py_ssize_t i
    touches.items, touches.count = <Touch*>search.touching.items, search.touching.count
    touches.move, touches.tolerance, touches.scratch = move, search.exits.tolerance, &search.scratch
    touches.effort = &search.effort
    for i in range(touches.count):
        touches.tolerance = greater(
            touches.tolerance, tolerance_for(touches.items[i].a.box, touches.items[i].b.box))
    return touches


cdef inline int is_free(Penetration* search, Vec move) except -1 nogil:
    """If it is not, the search learns what is in the way."""
    cdef Touch deepest
    cdef Touches touches
    cdef Py_ssize_t i
    if is_known_seam(search, move) or is_known_to_be_covered(search, move):
        return False
    if examine_pairs(search, move, &deepest):
        learn(search, deepest.a, deepest.b)
        return False
    touches = touches_at(search, move)
    search.effort.allowed = EFFORT_PER_ROUND + EFFORT_PER_TOUCH * min(
        touches.count, <Py_ssize_t>MAX_PAID_TOUCHES)
    if not is_in_seam(&touches):
        return True
    (<Vec*>append(&search.seams, 1, sizeof(Vec)))[0] = move
    for i in range(touches.count):
        learn(search, touches.items[i].a, touches.items[i].b)
        search.effort.spent += i
        if is_used_up(&search.effort):
            break
    return False


cdef inline Translation past_the_bounds(AABB a, AABB b) noexcept nogil:
    """A way out that always exists."""
    cdef double[4] distances = [a.max_x - b.min_x, b.max_x - a.min_x,
                                a.max_y - b.min_y, b.max_y - a.min_y]
    cdef Translation way
    cdef int best = 0, i
    for i in range(4):
        best = i if distances[i] < distances[best] else best
    way.distance = distances[best]
    way.normal = vec((best == 0) - (best == 1), (best == 2) - (best == 3))
    way.move = times(way.normal, way.distance)
    return way


cdef inline void drop_noise(Translation* way, double tolerance) noexcept nogil:
    """An exit where slanted sides cross is rounded, but a gap that fits exactly has no room."""
    cdef Vec move = vec(without_noise(way.move.x, tolerance), without_noise(way.move.y, tolerance))
    if way.distance > 1e6 * tolerance and long_tail(move.x) + long_tail(move.y) == 0:
        way.move, way.distance, way.normal = move, length(move), unit(move)


cdef inline void start_round(Penetration* search, double distance) noexcept nogil:
    search.round_start, search.seams.count, search.effort.spent = distance, 0, 0


cdef inline int find_minimum_translation(Penetration* search, Translation* way) except -1 nogil:
    cdef Translation last_resort = past_the_bounds(search.a.box, search.b.box)
    cdef Touch unused
    search.exits.furthest = last_resort.distance
    way.distance, way.move, way.normal = 0, vec(0, 0), last_resort.normal
    start_round(search, 0)
    while is_used_up(&search.effort) or not is_free(search, way.move):
        if not take_nearest(&search.exits, way):
            way[0] = last_resort
            return examine_pairs(search, way.move, &unused)
        drop_noise(way, search.exits.tolerance)
        if way.distance > search.round_start + NUDGE * search.exits.tolerance:
            start_round(search, way.distance)
        tick(&search.effort)
    return 0


cdef inline bint has_short_vertices(const Geom* g) noexcept nogil:
    cdef int i
    for i in range(g.count):
        if long_tail(vertices(g)[i].x) + long_tail(vertices(g)[i].y) > 0:
            return False
    return True


cdef inline bint all_clean(const Touches* touches, Vec normal) noexcept nogil:
    """Whether the move was worked out, and can be applied, without rounding."""
    cdef const Touch* touch
    cdef Py_ssize_t i
    for i in range(touches.count):
        touch = touches.items + i
        if long_tail(touch.a.radius) + long_tail(touch.b.radius) > 0 or not (
                is_clean(touch.a.box, touch.b.box, normal)
                or (has_short_vertices(touch.a) and has_short_vertices(touch.b))):
            return False
        # Touching exactly, their interiors can meet.
        if is_degenerate(touch.a) and is_degenerate(touch.b):
            return False
    return long_tail(touches.move.x) + long_tail(touches.move.y) == 0


cdef inline void set_move(Manifold* contact, Vec move) noexcept nogil:
    """A gap that fits exactly needs `normal * depth` to round to the move, so try a few depths."""
    cdef int _attempt
    contact.depth = length(move)
    for _attempt in range(32 if contact.depth > 0 else 0):
        contact.normal = vec(move.x / contact.depth, move.y / contact.depth)
        if same(times(contact.normal, contact.depth), move):
            return
        contact.depth = nextafter(contact.depth, INFINITY)


cdef inline int round_up(const Touches* touches, Manifold* contact) except -1 nogil:
    cdef Vec step
    if contact.depth > 0 and all_clean(touches, contact.normal):
        set_move(contact, touches.move)
    elif parting_step(touches, contact.normal, &step):
        contact.depth += length(step)
    else:
        set_move(contact, plus(touches.move, step))
    cdef Py_ssize_t i
    # In a gap that fits exactly there is no room to round up, but an overlap of ulps is a depth.
    for i in range(touches.count if contact.depth == 0 else 0):
        if -touches.items[i].gap > contact.depth:
            contact.normal, contact.depth = touches.items[i].normal, -touches.items[i].gap
    return 0


cdef inline int concave_contact(const Geom* a, const Geom* b, Manifold* contact) except -1 nogil:
    cdef Penetration search
    cdef Touches touches
    cdef Translation way
    cdef Py_ssize_t i
    search.a, search.b = a, b
    search.known = search.touching = search.seams = search.exits.heap = new_buffer()
    search.exits.nearest = search.exits.tolerance = 0
    search.effort.allowed, search.effort.ticks, search.effort.polled = EFFORT_PER_ROUND, 0, 0
    open_scratch(&search.scratch)
    try:
        find_minimum_translation(&search, &way)
        touches = touches_at(&search, way.move)
        contact.normal, contact.depth = way.normal, way.distance
        if way.distance <= touches.tolerance:
            resting_normal(&touches, &contact.normal)
        contact.first = contact.second = centre_of(
            a.box if magnitude(a.box) < magnitude(b.box) else b.box)
        set_outer_points(&touches, contact)
        if way.distance <= touches.tolerance and not geom_intersects(a, b, rule_of(False, 0)):
            contact.depth = 0
        else:
            round_up(&touches, contact)
        return 0
    finally:
        for i in range(search.known.count):
            free((<Known*>search.known.items)[i].minkowski.sides)
        free(search.known.items)
        free(search.touching.items)
        free(search.seams.items)
        free(search.exits.heap.items)
        close_scratch(&search.scratch)
