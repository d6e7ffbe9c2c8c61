# The minimum translation: the shortest move that frees a shape from a solid, concave or not.
#
# Each pair of convex pieces forbids the moves inside its Minkowski difference, and the answer is
# the nearest move that no pair forbids. The search knows only the pairs that it has run into. It
# tries the nearest move that those allow. If another pair forbids that move, it learns that pair
# and goes on. More pairs can only push the answer further out, so the first move that is free is
# the shortest, and the cost follows the geometry around the overlap, not the size of the shapes.

from libc.math cimport INFINITY, sqrt
from libc.stdlib cimport free

from collide._engine.base.aabb cimport AABB, box, box_holds, boxes_meet, grown, point_box
from collide._engine.base.constants cimport NEAR, ON_LINE, SHORT_NUMBER_STEP, SKIN, STRIDE
from collide._engine.base.memory cimport Buffer, allocate, append, new_buffer
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.vec cimport Vec, dot, greater, largest, length, minus, negated, unit, vec
from collide._engine.contact.encounter cimport (
    Encounter, Pair, Touches, close_touches, compare_geometry, depth_along, difference_of,
    has_degenerate_piece, is_sliver, list_touches, most_sides, open_touches, probe_for, scratch_for,
    skin_margin, start_pieces_near, tolerance_of, touch_at,
)
from collide._engine.contact.faces cimport is_in_seam
from collide._engine.contact.manifold cimport long_tail, without_noise
from collide._engine.contact.minkowski cimport Minkowski, Separation, Side, separation
from collide._engine.contact.solid cimport SolidCursor, SolidPiece, next_in_solid, start_solid
from collide._engine.contact.translations cimport (
    Translation, Translations, add_own_translations, add_shared_translations, take_nearest,
)
from collide._engine.decompose.pieces cimport (
    Piece, PieceCursor, is_one_piece, next_piece, start_pieces,
)
from collide._engine.shape.geom cimport Geom, is_degenerate


cdef enum:
    FORGET_EVERY = 16  # pairs learnt


cdef struct KnownPair:
    AABB box
    double reach  # beyond this distance it forbids nothing, and can be forgotten
    Pair pair
    Minkowski difference


ctypedef int (*MoveTest)(void* context, Vec move) except -1 nogil


cdef struct Penetration:
    Encounter* encounter
    double erosion  # the depth of overlap that counts as free
    MoveTest allows  # unless NULL, it may turn down a move that is free
    void* context
    Translations candidates
    Buffer known
    Buffer seams  # the moves at about the present distance that ended in one
    Touches touches  # after the move that was found


cdef inline void open_penetration(Penetration* search, Encounter* encounter) noexcept nogil:
    search.encounter, search.erosion, search.allows = encounter, 0, NULL
    search.known = search.seams = search.candidates.heap = new_buffer()
    open_touches(&search.touches)


cdef inline void close_penetration(Penetration* search) noexcept nogil:
    forget_pairs_within(search, INFINITY)
    free(search.known.items)
    free(search.seams.items)
    free(search.candidates.heap.items)
    close_touches(&search.touches)


cdef inline int find_minimum_translation(Penetration* search, double limit,
                                         Translation* way) except -1 nogil:
    """Returns False if there is none within the limit. If the move is zero, so is its normal."""
    cdef double seam_distance = 0
    forget_pairs_within(search, INFINITY)
    search.candidates.heap.count = search.seams.count = 0
    search.candidates.nearest, search.candidates.furthest = 0, limit
    search.candidates.tolerance = 0
    way.distance, way.move, way.normal = 0, vec(0, 0), vec(0, 0)
    while not is_free(search, way.move):
        if not take_nearest(&search.candidates, way):
            return False
        drop_noise(way, search.candidates.tolerance)
        if way.distance > seam_distance + STRIDE * search.candidates.tolerance:
            seam_distance, search.seams.count = way.distance, 0
    return True


cdef inline int is_free(Penetration* search, Vec move) except -1 nogil:
    """If it is not, the search learns what is in the way."""
    cdef Pair pair
    cdef Py_ssize_t i
    check_interrupt(search.known.count + search.seams.count)
    if is_known_seam(search, move) or is_known_to_overlap(search, move):
        return False
    if find_overlap(search, move, &pair):
        learn(search, &pair)
        return False
    list_touches(search.encounter, move, 1, search.candidates.tolerance, &search.touches)
    if not has_skin_in_touch(search) and is_in_seam(&search.touches):
        (<Vec*>append(&search.seams, 1, sizeof(Vec)))[0] = move
        for i in range(search.touches.list.count):
            learn(search, &touch_at(&search.touches, i).pair)
        return False
    return search.allows == NULL or search.allows(search.context, move)


cdef inline bint has_skin_in_touch(const Penetration* search) noexcept nogil:
    """A skin fits no seam. Without one, even a sliding shape can take a line into its own seams."""
    cdef Py_ssize_t i
    for i in range(search.touches.list.count if search.encounter.has_skin else 0):
        if is_degenerate(touch_at(&search.touches, i).pair.moving):
            return True
    return False


cdef inline bint is_known_seam(const Penetration* search, Vec move) noexcept nogil:
    """Neighbouring pairs share corners, so one move comes up many times."""
    cdef const Vec* seams = <Vec*>search.seams.items
    cdef Py_ssize_t i
    for i in range(search.seams.count - 1, -1, -1):
        if largest(minus(move, seams[i])) <= ON_LINE * search.candidates.tolerance:
            return True
    return False


cdef inline bint is_known_to_overlap(const Penetration* search, Vec move) noexcept nogil:
    cdef KnownPair* known = <KnownPair*>search.known.items
    cdef Py_ssize_t i
    for i in range(search.known.count - 1, -1, -1):
        if box_holds(known[i].box, point_box(move)) and (separation(&known[i].difference, move).gap
                                                         < -search.candidates.tolerance):
            return True
    return False


cdef struct Overlap:
    Vec move
    double gap  # of the deepest pair so far, or infinity
    Pair pair
    Vec axis  # the normal of the pair that was measured last, or zero


cdef inline int find_overlap(Penetration* search, Vec move, Pair* pair) except -1 nogil:
    """Returns whether some pair overlaps after that move.

    A deep pair rules out more moves than a shallow one, but the deepest of all would cost a pass
    over every pair. So this climbs from the first that it finds: it swaps each of the two pieces in
    turn for the best partner of the other.
    """
    cdef Encounter* encounter = search.encounter
    cdef Overlap deepest
    cdef PieceCursor pieces
    cdef Piece piece
    deepest.move, deepest.gap, deepest.axis = move, INFINITY, vec(0, 0)
    if is_one_piece(encounter.shape):
        try_fixed_partners(search, encounter.shape, &deepest)
    elif start_pieces_near(&pieces, &encounter.solid, encounter.shape, move, False,
                           overlap_margin(search)):
        while deepest.gap == INFINITY and next_piece(&pieces, 0, &piece):
            try_fixed_partners(search, piece.geom, &deepest)
        while (deepest.gap < INFINITY and try_moving_partners(search, &deepest)
               and try_fixed_partners(search, deepest.pair.moving, &deepest)):
            pass
    pair[0] = deepest.pair
    return deepest.gap < INFINITY


cdef inline double overlap_margin(const Penetration* search) noexcept nogil:
    return search.candidates.tolerance + skin_margin(search.encounter)


cdef inline int try_fixed_partners(Penetration* search, const Geom* moving,
                                   Overlap* deepest) except -1 nogil:
    """Returns whether one of them gave a deeper pair."""
    cdef SolidCursor partners
    cdef SolidPiece partner
    cdef Pair pair
    cdef double before = deepest.gap
    start_solid(&partners, &search.encounter.solid,
                probe_for(moving.box, deepest.move, False, overlap_margin(search)))
    while next_in_solid(&partners, 0, &partner):
        pair = Pair(partner.geom, moving, partner.index, partner.entry)
        keep_if_deeper(search, &pair, deepest)
    return deepest.gap < before


cdef inline int try_moving_partners(Penetration* search, Overlap* deepest) except -1 nogil:
    """Returns whether one of them gave a deeper pair."""
    cdef PieceCursor partners
    cdef Piece partner
    cdef Pair pair = deepest.pair
    cdef double before = deepest.gap
    start_pieces(&partners, search.encounter.shape,
                 probe_for(pair.fixed.box, negated(deepest.move), False, overlap_margin(search)))
    while next_piece(&partners, 0, &partner):
        pair.moving = partner.geom
        keep_if_deeper(search, &pair, deepest)
    return deepest.gap < before


cdef inline int keep_if_deeper(Penetration* search, const Pair* pair,
                               Overlap* deepest) except -1 nogil:
    """Ties go by geometry, since a copy of a world need not yield its objects in the same order."""
    if is_shallower_along_axis(search.encounter, pair, deepest):
        return 0
    cdef Minkowski difference = difference_of(search.encounter, pair,
                                              scratch_for(search.encounter, pair))
    cdef Separation apart = separation(&difference, deepest.move)
    cdef double gap = apart.gap + erosion_for(search, pair)
    deepest.axis = apart.normal
    if gap < -greater(search.candidates.tolerance, difference.tolerance) and (gap < deepest.gap or (
            gap == deepest.gap and compare_geometry(pair, &deepest.pair) < 0)):
        deepest.gap, deepest.pair = gap, pair[0]
    return 0


cdef inline bint is_shallower_along_axis(const Encounter* encounter, const Pair* pair,
                                         const Overlap* deepest) noexcept nogil:
    """Neighbouring pieces tend to part along one axis, which is much cheaper to try than all."""
    if largest(deepest.axis) == 0:
        return False
    return (depth_along(pair, deepest.axis) - dot(deepest.move, deepest.axis)
            + (2 * SKIN + NEAR) * tolerance_of(encounter, pair) < greater(-deepest.gap, 0))


cdef inline double erosion_for(const Penetration* search, const Pair* pair) noexcept nogil:
    """A narrow piece gets none, or it would fit a seam of the other shape."""
    cdef double narrow = 8 * search.erosion
    if search.erosion == 0 or is_sliver(pair.moving, narrow):
        return 0
    return 0 if pair.moving != search.encounter.shape and is_sliver(pair.fixed,
                                                                    narrow) else search.erosion


cdef inline int learn(Penetration* search, const Pair* pair) except -1 nogil:
    """Adds the candidates that one more pair brings, unless it or a copy of it is known."""
    cdef KnownPair* known = <KnownPair*>search.known.items
    cdef AABB a = pair.fixed.box, b = pair.moving.box
    cdef Py_ssize_t i
    check_interrupt(16 * search.known.count)
    for i in range(search.known.count):
        if known[i].pair.fixed.box.min_x == a.min_x and compare_geometry(&known[i].pair, pair) == 0:
            return 0
    if search.known.count % FORGET_EVERY == FORGET_EVERY - 1:
        forget_pairs_within(search, search.candidates.nearest - 2 * search.candidates.tolerance)
    cdef KnownPair* added = <KnownPair*>append(&search.known, 1, sizeof(KnownPair))
    added.pair, added.reach, added.difference.sides = pair[0], 0, NULL
    added.difference = difference_of(search.encounter, pair,
                                     <Side*>allocate(most_sides(pair), sizeof(Side)))
    added.difference.radius -= erosion_for(search, pair)
    search.candidates.tolerance = greater(search.candidates.tolerance, added.difference.tolerance)
    added.box = grown(box(a.min_x - b.max_x, a.min_y - b.max_y, a.max_x - b.min_x,
                          a.max_y - b.min_y), NEAR * search.candidates.tolerance)
    added.reach = furthest_reach(&added.difference) + NEAR * search.candidates.tolerance
    add_own_translations(&search.candidates, &added.difference, has_degenerate_piece(pair))
    known = <KnownPair*>search.known.items
    for i in range(search.known.count - 1):
        if boxes_meet(known[i].box, added.box):
            add_shared_translations(&search.candidates, &added.difference, &known[i].difference)
    return 0


cdef inline double furthest_reach(const Minkowski* difference) noexcept nogil:
    cdef double squared = 0
    cdef int i
    for i in range(difference.count):
        squared = greater(squared, dot(difference.sides[i].start, difference.sides[i].start))
    return sqrt(squared) + greater(difference.radius, 0)


cdef inline void forget_pairs_within(Penetration* search, double distance) noexcept nogil:
    cdef KnownPair* known = <KnownPair*>search.known.items
    cdef Py_ssize_t kept = 0, i
    for i in range(search.known.count):
        if known[i].reach < distance:
            free(known[i].difference.sides)
            continue
        if kept != i:
            known[kept] = known[i]
        kept += 1
    search.known.count = kept


cdef inline void drop_noise(Translation* way, double tolerance) noexcept nogil:
    """A move to where slanted sides cross is rounded, but a gap that fits exactly has no room."""
    cdef Vec move = vec(without_noise(way.move.x, tolerance), without_noise(way.move.y, tolerance))
    if way.distance > SHORT_NUMBER_STEP * tolerance and long_tail(move.x) + long_tail(move.y) == 0:
        way.move, way.distance, way.normal = move, length(move), unit(move)
