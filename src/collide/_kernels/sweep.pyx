"""The first impact of a moving shape, found piece by convex piece."""

from libc.stdlib cimport free, qsort

from collide._geom.memory cimport append, new_buffer
from collide._geom.vec cimport (
    Box, Vec, greater, is_empty, length, lesser, negated, plus, point_box, safely_grown, sign,
    times, vec,
)
from collide._index.search cimport Probe, moving_probe, still_probe
from collide._kernels.cutting cimport Piece, Pieces, next_piece, start_pieces
from collide._kernels.geom cimport Geom, is_convex, is_thin, vertices
from collide._kernels.manifold cimport Contact, padding_for, set_points, tolerance_for
from collide._kernels.motion cimport GRAZE, IMPACT, IN_LINE, Graze, Impact, Motion
from collide._kernels.obstacle cimport Side, close_room, open_room, sides_in
from collide._kernels.raycast cimport Hit, no_hit
from collide._kernels.straight cimport straight_impact
from collide._kernels.turning cimport swing_radius, turning_impact


cdef void open_sweep(Sweep* search, const Geom* mover, Motion motion) noexcept nogil:
    search.mover, search.motion, search.grazes = mover, motion, new_buffer()
    search.first.fraction, search.fraction, search.index = 1, 1, -1
    open_room(&search.room)


cdef void close_sweep(Sweep* search) noexcept nogil:
    if search.grazes.items != NULL:
        free(search.grazes.items)
    close_room(&search.room)


cdef inline bint turns(const Motion* motion, const Geom* piece) noexcept nogil:
    """A ball that spins about its centre only moves."""
    return motion.turn != 0 and (piece.count > 1 or swing_radius(piece, motion.pivot) > 0)


cdef Probe sweep_probe(const Sweep* search, const Geom* piece) noexcept nogil:
    """Ranks boxes by when the mover, or a piece of it, can reach them."""
    cdef Box start = piece.box
    cdef Vec pivot = search.motion.pivot
    if search.motion.turn != 0:
        start = safely_grown(point_box(pivot), length(vec(
            greater(pivot.x - start.min_x, start.max_x - pivot.x),
            greater(pivot.y - start.min_y, start.max_y - pivot.y))) * (1 + 1e-9))
    return moving_probe(start, search.motion.move)


cdef void note_impact(Sweep* search, const Impact* impact, long long index) noexcept nogil:
    cdef bint is_tie = search.index >= 0 and impact.fraction == search.first.fraction
    search.fraction = lesser(search.fraction, impact.safe_fraction)
    if is_tie:
        # Landing on a seam hits one tile's face and the next one's corner. The face is right.
        if impact.at_corner < search.first.at_corner or (
                impact.at_corner == search.first.at_corner and index < search.index):
            search.first = impact[0]
        search.index = min(search.index, index)
    elif impact.fraction <= search.first.fraction:
        search.first, search.index = impact[0], index


cdef inline int sweep_pieces(Sweep* search, const Geom* mover, const Geom* target,
                             long long index) except -1 nogil:
    cdef Side* sides = sides_in(&search.room, mover, target)
    cdef Impact impact
    cdef Graze graze
    cdef int outcome
    if turns(&search.motion, mover):
        outcome = turning_impact(mover, &search.motion, target, sides, search.first.fraction,
                                 &impact)
    else:
        outcome = straight_impact(mover, &search.motion, target, sides, &impact, &graze)
    if outcome == IMPACT:
        note_impact(search, &impact, index)
    elif outcome == GRAZE and search.motion.distance > 0:
        graze.index = index
        (<Graze*>append(&search.grazes, 1, sizeof(Graze)))[0] = graze
    return 0


cdef int sweep_against(Sweep* search, const Geom* target, long long index) except -1 nogil:
    """An impact names that index; or if it is negative, the part that was hit."""
    cdef Pieces movers, targets
    cdef Piece moving, still
    if is_empty(target.box) or is_empty(search.mover.box):
        return 0
    if is_convex(search.mover) and is_convex(target):
        return sweep_pieces(search, search.mover, target, max(index, 0))
    start_pieces(&movers, search.mover, still_probe(search.mover.box) if search.motion.turn != 0
                 else moving_probe(target.box, negated(search.motion.move)))
    while next_piece(&movers, sweep_limit(search), &moving):
        start_pieces(&targets, target, sweep_probe(search, moving.geom))
        while next_piece(&targets, sweep_limit(search), &still):
            sweep_pieces(search, moving.geom, still.geom, still.number if index < 0 else index)
    return 0


cdef int compare_grazes(const void* first, const void* second) noexcept nogil:
    cdef const Graze* a = <const Graze*>first
    cdef const Graze* b = <const Graze*>second
    return sign(a.start - b.start) or sign(a.index - b.index) or sign(a.end - b.end)


cdef inline bint lies_ahead(const Graze* graze) noexcept nogil:
    """A mover may leave the mouth of a seam, but not pass the joint of a line that it is on."""
    cdef double margin = 0.5 * padding_for(graze.tolerance)
    return graze.end > (-margin if is_thin(graze.mover) and is_thin(graze.target) else margin)


cdef inline bint form_seam(const Graze* a, const Graze* b) noexcept nogil:
    return a.side ^ b.side == IN_LINE and lies_ahead(a) and lies_ahead(b) and (
        (a.mover_is_thin and a.mover == b.mover) or (a.target_is_thin and a.target == b.target))


cdef void block_at(Sweep* search, const Graze* graze, long long index) noexcept nogil:
    cdef Impact impact
    impact.fraction = greater(graze.start, 0) / search.motion.distance
    impact.safe_fraction = greater(
        graze.start - padding_for(graze.tolerance), 0) / search.motion.distance
    impact.normal, impact.at_corner = negated(search.motion.forward), True
    impact.mover, impact.target = graze.mover, graze.target
    if impact.safe_fraction <= 1:
        impact.fraction = lesser(impact.fraction, 1)
        note_impact(search, &impact, index)


cdef void close_seams(Sweep* search) noexcept nogil:
    """A piece with no width is stopped where it is grazed on both sides, or meets a line end on."""
    cdef Graze* grazes = <Graze*>search.grazes.items
    cdef Graze graze
    cdef Py_ssize_t ongoing = 0, kept, i, k  # the first `ongoing` have not ended yet
    cdef bint was_sliding
    qsort(grazes, search.grazes.count, sizeof(Graze), compare_grazes)
    for i in range(search.grazes.count):
        graze, kept, was_sliding = grazes[i], 0, False
        for k in range(ongoing):
            if grazes[k].end >= graze.start - graze.tolerance:
                if form_seam(grazes + k, &graze):
                    block_at(search, &graze, min(graze.index, grazes[k].index))
                was_sliding |= grazes[k].start < graze.start - graze.tolerance
                grazes[kept] = grazes[k]
                kept += 1
        if graze.side == IN_LINE and not was_sliding and graze.start > (
                -0.5 * padding_for(graze.tolerance)) and graze.end > 0:
            block_at(search, &graze, graze.index)
        grazes[kept], ongoing = graze, kept + 1


cdef Vec point_of(const Impact* impact, Vec move) noexcept nogil:
    cdef Contact touch
    if impact.mover == NULL:
        return impact.point
    touch.normal = impact.normal
    set_points(&touch, vertices(impact.target), impact.target.count, vertices(impact.mover),
               impact.mover.count, times(move, impact.fraction),
               impact.target.radius - impact.mover.radius,
               tolerance_for(impact.target.box, impact.mover.box))
    return times(plus(touch.first, touch.second), 0.5)


cdef int finish_sweep(Sweep* search, Hit* hit) except -1 nogil:
    if search.grazes.count:
        close_seams(search)
    hit[0] = no_hit(1)
    if search.index >= 0:
        hit.reached, hit.normal, hit.index = search.fraction, search.first.normal, search.index
        hit.point = point_of(&search.first, search.motion.move)
    return 0


cdef int sweep(const Geom* mover, Motion motion, const Geom* target, Hit* hit) except -1 nogil:
    cdef Sweep search
    open_sweep(&search, mover, motion)
    try:
        sweep_against(&search, target, -1)
        return finish_sweep(&search, hit)
    finally:
        close_sweep(&search)
