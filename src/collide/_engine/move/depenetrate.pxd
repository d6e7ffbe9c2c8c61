# Gets a sliding object out of the walls, and makes up for rounding where it rests on them.

from libc.math cimport INFINITY, M_PI, fabs, nextafter
from libc.stdlib cimport free, qsort

from collide._engine.base.aabb cimport AABB, grown, longer_side
from collide._engine.base.constants cimport TINY
from collide._engine.base.memory cimport Buffer, append, new_buffer
from collide._engine.base.rotation cimport Pose, axis_at, turned
from collide._engine.base.vec cimport Vec, advanced, greater, negated, same, times, vec
from collide._engine.cast.motion cimport motion_of, stopping_gap
from collide._engine.cast.raycast cimport Hit
from collide._engine.contact.contact cimport contact_of_meeting
from collide._engine.contact.manifold cimport (
    Manifold, furthest, padding_for, rounded, tolerance_for, without_noise,
)
from collide._engine.contact.minkowski cimport (
    Minkowski, Scratch, Separation, close_scratch, minkowski_difference, open_scratch, separation,
    sides_in,
)
from collide._engine.decompose.pieces cimport (
    Piece, PieceCursor, compare_pieces, next_piece, start_pieces,
)
from collide._engine.index.best_first cimport still_probe
from collide._engine.index.bvh cimport no_slab
from collide._engine.index.dynamic_bvh cimport DynamicCursor, seek_by_box
from collide._engine.overlap.intersects cimport geom_intersects, meets
from collide._engine.overlap.rule cimport rule_of
from collide._engine.shape.build cimport (
    copy_geom, finish_compound, place_geom, release, reserve_parts,
)
from collide._engine.shape.geom cimport Geom, clear, is_degenerate, vertices
from collide._engine.world.queries cimport Scope, find_impact, next_in_scope, start_in_scope
from collide._engine.world.store cimport Entry, entry_at, slot_of


cdef struct Mover:
    # An object on the move, and the walls that can stop it.
    Scope scope
    const Geom* base
    Pose pose
    Geom placed


cdef enum:
    MAX_PUSHES = 4
    MAX_NUDGE = 64  # in tolerances
    NUDGE_WAYS = 16
    LANDING = 4  # in tolerances: a sweep stops no further than this from a wall


cdef inline int place_mover(Mover* mover, Vec position) except -1 nogil:
    mover.pose.position = position
    return place_geom(&mover.placed, mover.base, &mover.pose)


cdef inline int shift(Mover* mover, Vec direction, double amount) except -1 nogil:
    return place_mover(mover, advanced(mover.pose.position, direction, amount))


cdef inline int is_overlapped(const Mover* mover, bint touching) except -1 nogil:
    cdef const Entry* entry
    cdef DynamicCursor cursor
    start_in_scope(&cursor, &mover.scope)
    seek_by_box(&cursor, mover.placed.box, no_slab())
    while (entry := next_in_scope(&cursor, &mover.scope, 0)) != NULL:
        if geom_intersects(&mover.placed, &entry.placed, rule_of(touching, 0)):
            return True
    return False


cdef inline int compare_listed(const void* first, const void* second) noexcept nogil:
    return compare_pieces((<const Geom**>first)[0], (<const Geom**>second)[0])


cdef inline int list_pieces(const Scope* scope, AABB near, Buffer* pieces) except -1 nogil:
    cdef const Entry* entry
    cdef DynamicCursor objects
    cdef PieceCursor cursor
    cdef Piece piece
    start_in_scope(&objects, scope)
    seek_by_box(&objects, near, no_slab())
    while (entry := next_in_scope(&objects, scope, 0)) != NULL:
        start_pieces(&cursor, &entry.placed, still_probe(near))
        while next_piece(&cursor, 0, &piece):
            (<const Geom**>append(pieces, 1, sizeof(Geom*)))[0] = piece.geom
    if pieces.count > 1:  # a copy of the world, indexed afresh, must break ties the same way
        qsort(pieces.items, pieces.count, sizeof(Geom*), compare_listed)
    return 0


cdef inline int contact_within(const Mover* mover, AABB near, Manifold* contact,
                               double* tolerance) except -1 nogil:
    """The way out from all that is in a box, taken as one shape."""
    cdef Buffer pieces = new_buffer()
    cdef Geom walls
    cdef Py_ssize_t i
    clear(&walls)
    try:
        list_pieces(&mover.scope, near, &pieces)
        reserve_parts(&walls, pieces.count)
        for i in range(pieces.count):
            copy_geom(walls.parts + i, (<const Geom**>pieces.items)[i])
        finish_compound(&walls)
        contact.normal, contact.depth = vec(0, 1), 0
        tolerance[0] = tolerance_for(walls.box if pieces.count else near, mover.placed.box)
        return contact_of_meeting(&walls, &mover.placed, contact) if meets(
            &walls, &mover.placed) else 0
    finally:
        free(pieces.items)
        release(&walls)


cdef inline int find_way_out(const Mover* mover, Manifold* contact,
                             double* tolerance) except -1 nogil:
    """It looks further until the shortest way out ends within what it has seen."""
    cdef double reach = 0.25 * longer_side(mover.placed.box) + tolerance_for(
        mover.placed.box, mover.placed.box)
    while True:
        contact_within(mover, grown(mover.placed.box, reach), contact, tolerance)
        if not contact.depth > reach:
            return 0
        reach = 1.5 * contact.depth


cdef inline int tighten(const Scope* scope, const Geom* piece, bint lines_only,
                        Separation* tightest) except -1 nogil:
    cdef Buffer walls = new_buffer()
    cdef const Geom* wall
    cdef Minkowski minkowski
    cdef Separation apart
    cdef Scratch room
    cdef Py_ssize_t i
    open_scratch(&room)
    try:
        list_pieces(scope, grown(piece.box, 256 * tolerance_for(piece.box, piece.box)), &walls)
        for i in range(walls.count):
            wall = (<const Geom**>walls.items)[i]
            if lines_only and not is_degenerate(wall):
                continue
            minkowski = minkowski_difference(wall, piece, sides_in(&room, wall, piece))
            apart = separation(&minkowski, vec(0, 0))
            if lines_only:
                apart.gap -= 0.5 * stopping_gap(piece, wall, minkowski.tolerance)
            if apart.gap < tightest.gap:
                tightest[0] = apart
    finally:
        free(walls.items)
        close_scratch(&room)
    return 0


cdef inline int find_tightest(const Mover* mover, bint lines_only,
                              Separation* tightest) except -1 nogil:
    """The deepest overlap of two pieces; or for lines, the worst lack of a gap. Zero if none."""
    cdef PieceCursor cursor
    cdef Piece piece
    tightest.gap, tightest.normal = 0, vec(0, 0)
    start_pieces(&cursor, &mover.placed, still_probe(mover.placed.box))
    while next_piece(&cursor, 0, &piece):
        if is_degenerate(piece.geom) or not lines_only:
            tighten(&mover.scope, piece.geom, lines_only, tightest)
    return 0


cdef inline int is_free_at(Mover* mover, Vec position) except -1 nogil:
    place_mover(mover, position)
    return not is_overlapped(mover, False)


cdef inline int nudge_free(Mover* mover, Vec hint, double tolerance) except -1 nogil:
    """Undoes an overlap that is only rounding, where a push from one wall would meet another.

    Rounder numbers come first: they are what fits exactly between tiles. If there is no free place
    near by, the gap is too narrow by ulps: the object stays in it, as `sweep` allows, but does not
    drift deeper into either side.
    """
    cdef Vec start = mover.pose.position
    cdef Separation tightest
    tolerance = greater(tolerance, TINY)  # a step that underflowed would never grow
    cdef double step = tolerance / 16
    cdef int turn
    while step < MAX_NUDGE * tolerance:
        if is_free_at(mover, vec(rounded(start.x, step), rounded(start.y, step))):
            return 0
        for turn in range(NUDGE_WAYS):
            if is_free_at(mover, advanced(
                    start, turned(hint, axis_at(turn * 2 * M_PI / NUDGE_WAYS)), step)):
                return 0
        step *= 4
    place_mover(mover, start)
    find_tightest(mover, False, &tightest)
    return shift(mover, tightest.normal, -0.5 * tightest.gap)


cdef inline double spare_gap(const Geom* wall, const Geom* piece, Vec normal,
                             bint landing) noexcept nogil:
    """How much nearer the piece should be: infinite if it is not at the wall, negative infinite if
    it must stay where it is.

    One with no height lands a hair off, or it would be on any line that carries on from the wall.
    """
    cdef double tolerance = tolerance_for(wall.box, piece.box)
    cdef double padding = padding_for(tolerance) if landing else 0
    cdef double bottom = -furthest(vertices(piece), piece.count, negated(normal))
    cdef double gap = (bottom - furthest(vertices(wall), wall.count, normal)
                       - (wall.radius + piece.radius))
    if fabs(gap) > LANDING * tolerance:
        return INFINITY
    if is_degenerate(piece) and is_degenerate(wall):
        return -INFINITY
    if is_degenerate(piece) and furthest(vertices(piece), piece.count,
                                         normal) - bottom <= tolerance:
        return gap - padding if gap < 0.75 * padding else 0
    return gap


cdef inline int narrow_gap(const Scope* scope, const Geom* piece, Vec normal, double tolerance,
                           bint landing, double* least) except -1 nogil:
    cdef Buffer walls = new_buffer()
    cdef Py_ssize_t i
    try:
        list_pieces(scope, grown(piece.box, LANDING * tolerance), &walls)
        for i in range(walls.count):
            least[0] = min(least[0],
                           spare_gap((<const Geom**>walls.items)[i], piece, normal, landing))
    finally:
        free(walls.items)
    return 0


cdef inline double gap_below(const Mover* mover, Vec normal, double tolerance,
                             bint landing) except? -1 nogil:
    """To the wall that it rests on. Zero if there is none, or if it must keep off a line."""
    cdef double gap = INFINITY
    cdef PieceCursor cursor
    cdef Piece piece
    start_pieces(&cursor, &mover.placed, still_probe(mover.placed.box))
    while next_piece(&cursor, 0, &piece):
        narrow_gap(&mover.scope, piece.geom, normal, tolerance, landing, &gap)
    return gap if fabs(gap) < INFINITY else 0


cdef inline double corrected(double x, double change, double tolerance) noexcept nogil:
    """Placing a shape rounds away the last bits of its position, so no gap tells of them."""
    if change == 0:
        return x
    if x + change == x:
        return nextafter(x, change * INFINITY)
    return without_noise(x + change, tolerance)


cdef inline int close_gap(Mover* mover, Vec normal, double tolerance, bint landing) except -1 nogil:
    """Makes it touch an upright wall that is ulps away, if some position does."""
    cdef Vec free_place = mover.pose.position, at = free_place
    cdef double gap, own_tolerance = tolerance_for(mover.placed.box, mover.placed.box)
    cdef int _attempt
    for _attempt in range(3):  # the gap is rounded, so the first may be an ulp off
        if (gap := gap_below(mover, normal, tolerance, landing)) == 0:
            break
        at = vec(corrected(at.x, -gap * normal.x, own_tolerance),
                 corrected(at.y, -gap * normal.y, own_tolerance))
        if is_free_at(mover, at):
            free_place = at
    return 0 if same(at, free_place) else place_mover(mover, free_place)


cdef inline int land(Mover* mover, const Hit* hit) except -1 nogil:
    """A sweep stops a few ulps short. On an upright wall, the object can do better."""
    if hit.normal.x * hit.normal.y != 0:
        return 0
    cdef const Entry* wall = entry_at(mover.scope.store, slot_of(mover.scope.store, hit.index))
    return close_gap(mover, hit.normal, tolerance_for(wall.placed.box, mover.placed.box), True)


cdef inline int leave_seam(Mover* mover, double tolerance) except -1 nogil:
    """Something with no width can end ulps past the mouth of a seam, and overlap nothing."""
    cdef int quarter
    for quarter in range(4):
        close_gap(mover, axis_at(quarter * M_PI / 2), tolerance, False)
    return 0


cdef inline int has_degenerate_piece(const Geom* g) except -1 nogil:
    cdef PieceCursor cursor
    cdef Piece piece
    start_pieces(&cursor, g, still_probe(g.box))
    while next_piece(&cursor, 0, &piece):
        if is_degenerate(piece.geom):
            return True
    return False


cdef inline int depenetrate(Mover* mover) except -1 nogil:
    """Takes the shortest way out."""
    cdef Manifold contact
    cdef double tolerance
    cdef bint thin = has_degenerate_piece(&mover.placed)
    cdef int _push
    for _push in range(MAX_PUSHES):
        # Something with no width can be deep in a seam while it only touches.
        if not is_overlapped(mover, thin):
            break
        find_way_out(mover, &contact, &tolerance)
        if contact.depth <= tolerance:
            if is_overlapped(mover, False):
                nudge_free(mover, contact.normal, tolerance)
            return leave_seam(mover, tolerance) if thin else 0
        shift(mover, contact.normal, contact.depth)
    return 0


cdef inline int keep_off_lines(Mover* mover) except -1 nogil:
    """Restores the gap between a piece with no area and a line, which rounding wears away."""
    cdef Separation tightest
    cdef Hit hit
    cdef Vec push
    find_tightest(mover, True, &tightest)
    if tightest.gap < 0:
        push = times(tightest.normal, -2 * tightest.gap)
        find_impact(&mover.scope, &mover.placed, motion_of(push, 0, vec(0, 0)), &hit)
        shift(mover, push, hit.reached)
    return 0
