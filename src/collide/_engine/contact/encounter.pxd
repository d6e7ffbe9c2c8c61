# A moving shape and a solid, taken a pair of convex pieces at a time.

from libc.math cimport fabs
from libc.stdlib cimport free, qsort

from collide._engine.base.aabb cimport AABB, grown, is_empty, longer_side, point_box, shifted
from collide._engine.base.constants cimport NEAR, SKIN, STRIDE
from collide._engine.base.memory cimport Buffer, append, new_buffer
from collide._engine.base.vec cimport (
    Vec, cross, greater, largest, left_of, minus, negated, plus, sign, times, unit,
)
from collide._engine.contact.manifold cimport Manifold, furthest, set_points, tolerance_for
from collide._engine.contact.minkowski cimport (
    Minkowski, Scratch, Separation, Side, close_scratch, minkowski_difference, open_scratch,
    scratch_sides, separation,
)
from collide._engine.contact.solid cimport (
    Solid, SolidCursor, SolidPiece, bounds_near, next_in_solid, start_solid,
)
from collide._engine.decompose.pieces cimport (
    Piece, PieceCursor, compare_pieces, is_one_piece, next_piece, start_pieces,
)
from collide._engine.index.best_first cimport Probe, moving_probe, still_probe
from collide._engine.shape.geom cimport Geom, clear, is_degenerate, vertices
from collide._engine.shape.kind cimport POLYGON
from collide._engine.world.entry cimport Entry


cdef struct Encounter:
    Solid solid
    const Geom* shape  # the one that moves
    # A sliding shape has a skin where it has no area. That must be as thick at all the pieces
    # around it, so it follows the largest tolerance among them.
    bint has_skin
    double tolerance
    Scratch scratch


cdef struct Pair:
    const Geom* fixed
    const Geom* moving
    long long index
    const Entry* entry


cdef inline void open_encounter(Encounter* encounter, Solid solid,
                                const Geom* shape) noexcept nogil:
    encounter.solid, encounter.shape = solid, shape
    encounter.has_skin, encounter.tolerance = False, 0
    open_scratch(&encounter.scratch)


cdef inline void close_encounter(Encounter* encounter) noexcept nogil:
    close_scratch(&encounter.scratch)
    if encounter.solid.listed.items != NULL:
        free(encounter.solid.listed.items)


cdef inline bint has_degenerate_piece(const Pair* pair) noexcept nogil:
    return is_degenerate(pair.fixed) or is_degenerate(pair.moving)


cdef inline int compare_geometry(const Pair* a, const Pair* b) noexcept nogil:
    return compare_pieces(a.fixed, b.fixed) or compare_pieces(a.moving, b.moving)


cdef inline int compare_pairs(const Pair* a, const Pair* b) noexcept nogil:
    """An order that does not depend on any BVH, so that a copy of a world breaks ties alike."""
    return sign(a.index - b.index) or compare_geometry(a, b)


# The skin

cdef inline bint is_sliver(const Geom* piece, double width) noexcept nogil:
    """Whether the convex piece is no wider than about that."""
    cdef const Vec* ring = vertices(piece)
    cdef double twice_area = 0
    cdef int i
    for i in range(2, piece.count):
        twice_area += cross(minus(ring[i - 1], ring[0]), minus(ring[i], ring[0]))
    return 2 * piece.radius <= width and fabs(twice_area) <= 2 * width * longer_side(piece.box)


cdef inline double tolerance_of(const Encounter* encounter, const Pair* pair) noexcept nogil:
    cdef double own = tolerance_for(pair.fixed.box, pair.moving.box)
    return greater(own, encounter.tolerance) if is_degenerate(pair.moving) else own


cdef inline const Geom* with_skin(const Encounter* encounter, const Pair* pair,
                                  Geom* spare) noexcept nogil:
    """The moving piece, thickened in `spare` if need be.

    A segment grows sideways only, so that its ends still land exactly and fit an exact gap.
    """
    cdef const Geom* piece = pair.moving
    cdef double skin = SKIN * tolerance_of(encounter, pair)
    # Pieces that are smaller than the skin make no seam worth the name.
    if not encounter.has_skin or not is_sliver(piece,
                                               skin) or 0 < longer_side(pair.fixed.box) < skin:
        return piece
    cdef Vec start = vertices(piece)[0], end = vertices(piece)[piece.count - 1], aside
    clear(spare)
    spare.kind, spare.box = POLYGON, grown(piece.box, skin)
    if piece.count == 2 and largest(minus(end, start)) > STRIDE * skin:
        aside = times(left_of(unit(minus(end, start))), skin)
        spare.corners[0], spare.corners[1] = minus(start, aside), minus(end, aside)
        spare.corners[2], spare.corners[3] = plus(end, aside), plus(start, aside)
        spare.ring, spare.count, spare.winding = spare.corners, 4, 1
    else:
        spare.ring, spare.count, spare.winding = <Vec*>vertices(piece), piece.count, piece.winding
        spare.radius = skin
    return spare


cdef inline int most_sides(const Pair* pair) noexcept nogil:
    """A skin can add two."""
    return pair.fixed.count + pair.moving.count + 2


cdef inline Minkowski difference_of(const Encounter* encounter, const Pair* pair,
                                    Side* sides) noexcept nogil:
    cdef Geom spare
    cdef Minkowski difference = minkowski_difference(pair.fixed, with_skin(encounter, pair, &spare),
                                                     sides)
    difference.tolerance = tolerance_of(encounter, pair)
    return difference


cdef inline Side* scratch_for(Encounter* encounter, const Pair* pair) except NULL nogil:
    return scratch_sides(&encounter.scratch, most_sides(pair))


# Going through the pairs

cdef struct PairCursor:
    # Yields the pairs whose boxes come within a margin: after a move, or somewhere along it.
    const Solid* solid
    Vec move
    bint along_move
    double margin
    const Geom* whole  # the moving shape until it is reached, if it is one piece
    bint in_pieces
    const Geom* moving  # the piece whose partners are being yielded, or NULL
    PieceCursor pieces
    SolidCursor partners


cdef inline Probe probe_for(AABB b, Vec move, bint along_move, double margin) noexcept nogil:
    if along_move:
        return moving_probe(grown(b, margin + NEAR * tolerance_for(b, b)), move)
    b = shifted(b, move)
    return still_probe(grown(b, margin + NEAR * tolerance_for(b, point_box(move))))


cdef inline int start_pieces_near(PieceCursor* pieces, const Solid* solid, const Geom* shape,
                                  Vec move, bint along_move, double margin) except -1 nogil:
    """Skips the pieces of the moving shape that come nowhere near the solid. False if none does."""
    cdef AABB near = bounds_near(solid, probe_for(shape.box, move, along_move, margin))
    if is_empty(near):
        return False
    start_pieces(pieces, shape, probe_for(near, negated(move), along_move,
                                          margin + NEAR * tolerance_for(shape.box, shape.box)))
    return True


cdef inline int start_pairs(PairCursor* cursor, const Solid* solid, const Geom* shape, Vec move,
                            bint along_move, double margin) except -1 nogil:
    cursor.solid, cursor.move, cursor.along_move, cursor.margin = solid, move, along_move, margin
    cursor.whole, cursor.in_pieces, cursor.moving = shape, False, NULL
    if not is_one_piece(shape):
        cursor.whole = NULL
        cursor.in_pieces = start_pieces_near(&cursor.pieces, solid, shape, move, along_move, margin)
    return 0


cdef inline double skin_margin(const Encounter* encounter) noexcept nogil:
    return (SKIN + NEAR) * encounter.tolerance


cdef inline int next_pair(PairCursor* cursor, double limit, Pair* pair) except -1 nogil:
    """`limit` is a fraction of the move, or 0 for pairs after it. Returns False at the end."""
    cdef SolidPiece partner
    cdef Piece piece
    while cursor.moving == NULL or not next_in_solid(&cursor.partners, limit, &partner):
        if not cursor.in_pieces:
            piece.geom, cursor.whole = cursor.whole, NULL
        elif not next_piece(&cursor.pieces, limit, &piece):
            piece.geom = NULL
        if piece.geom == NULL:
            return False
        cursor.moving = piece.geom
        start_solid(&cursor.partners, cursor.solid,
                    probe_for(piece.geom.box, cursor.move, cursor.along_move, cursor.margin))
    pair.fixed, pair.moving = partner.geom, cursor.moving
    pair.index, pair.entry = partner.index, partner.entry
    return True


# The pairs that touch at one position

cdef struct Touch:
    Pair pair
    Separation apart
    Minkowski difference


cdef struct Touches:
    Buffer list  # of Touch, in the order of `compare_pairs`
    Buffer sides
    Vec move
    double tolerance  # the largest among them


cdef inline void open_touches(Touches* touches) noexcept nogil:
    touches.list = touches.sides = new_buffer()


cdef inline void close_touches(Touches* touches) noexcept nogil:
    if touches.list.items != NULL:
        free(touches.list.items)
    if touches.sides.items != NULL:
        free(touches.sides.items)


cdef inline Touch* touch_at(const Touches* touches, Py_ssize_t i) noexcept nogil:
    return <Touch*>touches.list.items + i


cdef inline int compare_touches(const void* first, const void* second) noexcept nogil:
    return compare_pairs(&(<const Touch*>first).pair, &(<const Touch*>second).pair)


cdef inline int list_touches(const Encounter* encounter, Vec move, double tolerances, double reach,
                             Touches* touches) except -1 nogil:
    """The pairs whose gap after the move is within so many of their tolerances, or the reach."""
    cdef PairCursor pairs
    cdef Touch touch
    cdef Py_ssize_t used = 0, i
    touches.list.count, touches.move, touches.tolerance = 0, move, 0
    start_pairs(&pairs, &encounter.solid, encounter.shape, move, False,
                reach + skin_margin(encounter))
    while next_pair(&pairs, 0, &touch.pair):
        touches.sides.count = used
        touch.difference = difference_of(encounter, &touch.pair, <Side*>append(
            &touches.sides, most_sides(&touch.pair), sizeof(Side)))
        touch.apart = separation(&touch.difference, move)
        if touch.apart.gap <= greater(reach, tolerances * touch.difference.tolerance):
            (<Touch*>append(&touches.list, 1, sizeof(Touch)))[0] = touch
            touches.tolerance = greater(touches.tolerance, touch.difference.tolerance)
            used += touch.difference.count
    used = 0
    for i in range(touches.list.count):  # the buffer of sides may have moved as it grew
        touch_at(touches, i).difference.sides = <Side*>touches.sides.items + used
        used += touch_at(touches, i).difference.count
    if touches.list.count > 1:
        qsort(touches.list.items, touches.list.count, sizeof(Touch), compare_touches)
    return 0


cdef inline double depth_along(const Pair* pair, Vec normal) noexcept nogil:
    """How far that way the moving piece must go to be wholly beyond the fixed one."""
    return (furthest(vertices(pair.fixed), pair.fixed.count, normal) + pair.fixed.radius
            + pair.moving.radius
            + furthest(vertices(pair.moving), pair.moving.count, negated(normal)))


cdef inline bint set_pair_points(Manifold* contact, const Pair* pair, Vec move,
                                 double tolerance) noexcept nogil:
    """`set_points` for the pair, once the moving piece has moved."""
    return set_points(contact, vertices(pair.fixed), pair.fixed.count, vertices(pair.moving),
                      pair.moving.count, move, pair.fixed.radius - pair.moving.radius, tolerance)
