"""Gets a sliding object out of the walls, and makes up for rounding where it rests on them."""

from libc.math cimport INFINITY, M_PI, fabs, nextafter
from libc.stdlib cimport free, qsort

from collide._geom.memory cimport Buffer, append, new_buffer
from collide._geom.rotation cimport axis_at, turned
from collide._geom.vec cimport (
    TINY, Box, Vec, advanced, greater, grown, longer_side, negated, same, times, vec,
)
from collide._index.search cimport still_probe
from collide._index.shelf cimport Browse, browse_by_box
from collide._index.tree cimport no_slab
from collide._kernels.build cimport copy_geom, finish_compound, place, release, reserve_parts
from collide._kernels.contact cimport contact_of_meeting
from collide._kernels.cutting cimport Piece, Pieces, compare_pieces, next_piece, start_pieces
from collide._kernels.geom cimport Geom, clear, is_thin, vertices
from collide._kernels.manifold cimport (
    Contact, furthest, padding_for, rounded, tolerance_for, without_noise,
)
from collide._kernels.motion cimport motion_of, stopping_gap
from collide._kernels.obstacle cimport (
    Obstacle, Room, Separation, close_room, obstacle_for, open_room, separation, sides_in,
)
from collide._kernels.overlap cimport hits as geom_hits
from collide._kernels.overlap cimport meets, rule_of
from collide._kernels.raycast cimport Hit
from collide._world.find cimport Scope, find_impact, next_in_scope, start_in_scope
from collide._world.store cimport Entry, entry_at, slot_of


cdef enum:
    MAX_PUSHES = 4
    MAX_NUDGE = 64  # in tolerances
    NUDGE_WAYS = 16
    LANDING = 4  # in tolerances: a sweep stops no further than this from a wall


cdef int move_to(Slider* slider, Vec position) except -1 nogil:
    slider.pose.position = position
    return place(&slider.placed, slider.base, &slider.pose)


cdef int shift(Slider* slider, Vec direction, double amount) except -1 nogil:
    return move_to(slider, advanced(slider.pose.position, direction, amount))


cdef int is_overlapped(const Slider* slider, bint touching) except -1 nogil:
    cdef const Entry* entry
    cdef Browse browse
    start_in_scope(&browse, &slider.scope)
    browse_by_box(&browse, slider.placed.box, no_slab())
    while (entry := next_in_scope(&browse, &slider.scope, 0)) != NULL:
        if geom_hits(&slider.placed, &entry.placed, rule_of(touching, 0)):
            return True
    return False


cdef int compare_listed(const void* first, const void* second) noexcept nogil:
    return compare_pieces((<const Geom**>first)[0], (<const Geom**>second)[0])


cdef int list_pieces(const Scope* scope, Box near, Buffer* pieces) except -1 nogil:
    cdef const Entry* entry
    cdef Browse browse
    cdef Pieces cursor
    cdef Piece piece
    start_in_scope(&browse, scope)
    browse_by_box(&browse, near, no_slab())
    while (entry := next_in_scope(&browse, scope, 0)) != NULL:
        start_pieces(&cursor, &entry.placed, still_probe(near))
        while next_piece(&cursor, 0, &piece):
            (<const Geom**>append(pieces, 1, sizeof(Geom*)))[0] = piece.geom
    if pieces.count > 1:  # a copy of the world, indexed afresh, must break ties the same way
        qsort(pieces.items, pieces.count, sizeof(Geom*), compare_listed)
    return 0


cdef int contact_within(const Slider* slider, Box near, Contact* contact,
                        double* tolerance) except -1 nogil:
    """The way out from all that is in a box, taken as one shape."""
    cdef Buffer pieces = new_buffer()
    cdef Geom walls
    cdef Py_ssize_t i
    clear(&walls)
    try:
        list_pieces(&slider.scope, near, &pieces)
        reserve_parts(&walls, pieces.count)
        for i in range(pieces.count):
            copy_geom(walls.parts + i, (<const Geom**>pieces.items)[i])
        finish_compound(&walls)
        contact.normal, contact.depth = vec(0, 1), 0
        tolerance[0] = tolerance_for(walls.box if pieces.count else near, slider.placed.box)
        return contact_of_meeting(&walls, &slider.placed, contact) if meets(
            &walls, &slider.placed) else 0
    finally:
        free(pieces.items)
        release(&walls)


cdef int find_way_out(const Slider* slider, Contact* contact, double* tolerance) except -1 nogil:
    """It looks further until the shortest way out ends within what it has seen."""
    cdef double reach = 0.25 * longer_side(slider.placed.box) + tolerance_for(
        slider.placed.box, slider.placed.box)
    while True:
        contact_within(slider, grown(slider.placed.box, reach), contact, tolerance)
        if not contact.depth > reach:
            return 0
        reach = 1.5 * contact.depth


cdef int tighten(const Scope* scope, const Geom* piece, bint lines_only,
                 Separation* tightest) except -1 nogil:
    cdef Buffer walls = new_buffer()
    cdef const Geom* wall
    cdef Obstacle obstacle
    cdef Separation apart
    cdef Room room
    cdef Py_ssize_t i
    open_room(&room)
    try:
        list_pieces(scope, grown(piece.box, 256 * tolerance_for(piece.box, piece.box)), &walls)
        for i in range(walls.count):
            wall = (<const Geom**>walls.items)[i]
            if lines_only and not is_thin(wall):
                continue
            obstacle = obstacle_for(wall, piece, sides_in(&room, wall, piece))
            apart = separation(&obstacle, vec(0, 0))
            if lines_only:
                apart.gap -= 0.5 * stopping_gap(piece, wall, obstacle.tolerance)
            if apart.gap < tightest.gap:
                tightest[0] = apart
    finally:
        free(walls.items)
        close_room(&room)
    return 0


cdef int find_tightest(const Slider* slider, bint lines_only, Separation* tightest) except -1 nogil:
    """The deepest overlap of two pieces; or for lines, the worst lack of a gap. Zero if none."""
    cdef Pieces cursor
    cdef Piece piece
    tightest.gap, tightest.normal = 0, vec(0, 0)
    start_pieces(&cursor, &slider.placed, still_probe(slider.placed.box))
    while next_piece(&cursor, 0, &piece):
        if is_thin(piece.geom) or not lines_only:
            tighten(&slider.scope, piece.geom, lines_only, tightest)
    return 0


cdef int is_free_at(Slider* slider, Vec position) except -1 nogil:
    move_to(slider, position)
    return not is_overlapped(slider, False)


cdef int nudge_free(Slider* slider, Vec hint, double tolerance) except -1 nogil:
    """Undoes an overlap that is only rounding, where a push from one wall would meet another.

    Rounder numbers come first: they are what fits exactly between tiles. If there is no free place
    near by, the gap is too narrow by ulps: the object stays in it, as `sweep` allows, but does not
    drift deeper into either side.
    """
    cdef Vec start = slider.pose.position
    cdef Separation tightest
    tolerance = greater(tolerance, TINY)  # a step that underflowed would never grow
    cdef double step = tolerance / 16
    cdef int turn
    while step < MAX_NUDGE * tolerance:
        if is_free_at(slider, vec(rounded(start.x, step), rounded(start.y, step))):
            return 0
        for turn in range(NUDGE_WAYS):
            if is_free_at(slider, advanced(
                    start, turned(hint, axis_at(turn * 2 * M_PI / NUDGE_WAYS)), step)):
                return 0
        step *= 4
    move_to(slider, start)
    find_tightest(slider, False, &tightest)
    return shift(slider, tightest.normal, -0.5 * tightest.gap)


cdef double spare_gap(const Geom* wall, const Geom* piece, Vec normal,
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
    if is_thin(piece) and is_thin(wall):
        return -INFINITY
    if is_thin(piece) and furthest(vertices(piece), piece.count, normal) - bottom <= tolerance:
        return gap - padding if gap < 0.75 * padding else 0
    return gap


cdef int narrow_gap(const Scope* scope, const Geom* piece, Vec normal, double tolerance,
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


cdef double gap_below(const Slider* slider, Vec normal, double tolerance,
                      bint landing) except? -1 nogil:
    """To the wall that it rests on. Zero if there is none, or if it must keep off a line."""
    cdef double gap = INFINITY
    cdef Pieces cursor
    cdef Piece piece
    start_pieces(&cursor, &slider.placed, still_probe(slider.placed.box))
    while next_piece(&cursor, 0, &piece):
        narrow_gap(&slider.scope, piece.geom, normal, tolerance, landing, &gap)
    return gap if fabs(gap) < INFINITY else 0


cdef inline double corrected(double x, double change, double tolerance) noexcept nogil:
    """Placing a shape rounds away the last bits of its position, so no gap tells of them."""
    if change == 0:
        return x
    if x + change == x:
        return nextafter(x, change * INFINITY)
    return without_noise(x + change, tolerance)


cdef int close_gap(Slider* slider, Vec normal, double tolerance, bint landing) except -1 nogil:
    """Makes it touch an upright wall that is ulps away, if some position does."""
    cdef Vec free_place = slider.pose.position, at = free_place
    cdef double gap, own_tolerance = tolerance_for(slider.placed.box, slider.placed.box)
    cdef int _attempt
    for _attempt in range(3):  # the gap is rounded, so the first may be an ulp off
        if (gap := gap_below(slider, normal, tolerance, landing)) == 0:
            break
        at = vec(corrected(at.x, -gap * normal.x, own_tolerance),
                 corrected(at.y, -gap * normal.y, own_tolerance))
        if is_free_at(slider, at):
            free_place = at
    return 0 if same(at, free_place) else move_to(slider, free_place)


cdef int land(Slider* slider, const Hit* hit) except -1 nogil:
    """A sweep stops a few ulps short. On an upright wall, the object can do better."""
    if hit.normal.x * hit.normal.y != 0:
        return 0
    cdef const Entry* wall = entry_at(slider.scope.store, slot_of(slider.scope.store, hit.index))
    return close_gap(slider, hit.normal, tolerance_for(wall.placed.box, slider.placed.box), True)


cdef int leave_seam(Slider* slider, double tolerance) except -1 nogil:
    """Something with no width can end ulps past the mouth of a seam, and overlap nothing."""
    cdef int quarter
    for quarter in range(4):
        close_gap(slider, axis_at(quarter * M_PI / 2), tolerance, False)
    return 0


cdef int has_thin_piece(const Geom* g) except -1 nogil:
    cdef Pieces cursor
    cdef Piece piece
    start_pieces(&cursor, g, still_probe(g.box))
    while next_piece(&cursor, 0, &piece):
        if is_thin(piece.geom):
            return True
    return False


cdef int set_free(Slider* slider) except -1 nogil:
    """Takes the shortest way out."""
    cdef Contact contact
    cdef double tolerance
    cdef bint thin = has_thin_piece(&slider.placed)
    cdef int _push
    for _push in range(MAX_PUSHES):
        # Something with no width can be deep in a seam while it only touches.
        if not is_overlapped(slider, thin):
            break
        find_way_out(slider, &contact, &tolerance)
        if contact.depth <= tolerance:
            if is_overlapped(slider, False):
                nudge_free(slider, contact.normal, tolerance)
            return leave_seam(slider, tolerance) if thin else 0
        shift(slider, contact.normal, contact.depth)
    return 0


cdef int keep_off_lines(Slider* slider) except -1 nogil:
    """Restores the gap between a piece with no area and a line, which rounding wears away."""
    cdef Separation tightest
    cdef Hit hit
    cdef Vec push
    find_tightest(slider, True, &tightest)
    if tightest.gap < 0:
        push = times(tightest.normal, -2 * tightest.gap)
        find_impact(&slider.scope, &slider.placed, motion_of(push, 0, vec(0, 0)), &hit)
        shift(slider, push, hit.reached)
    return 0
