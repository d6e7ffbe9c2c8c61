# The first impact of a moving shape, found piece by convex piece.

from libc.math cimport fabs
from libc.stdlib cimport free, qsort
from libc.string cimport memcmp

from collide._engine.base.aabb cimport AABB, grown, is_empty, point_box, safely_grown
from collide._engine.base.memory cimport Buffer, append, new_buffer
from collide._engine.base.vec cimport (
    Vec, advanced, cross, greater, length, lesser, minus, negated, plus, sign, times, unit, vec,
)
from collide._engine.cast.corner_normal cimport PiecePair, settle_normal
from collide._engine.cast.linear_toi cimport linear_time_of_impact
from collide._engine.cast.motion cimport (
    GRAZE, IMPACT, IN_LINE, Graze, Motion, TimeOfImpact, stopping_gap,
)
from collide._engine.cast.raycast cimport Hit, no_hit
from collide._engine.cast.rotating_toi cimport rotating_time_of_impact, swing_radius
from collide._engine.contact.contact cimport contact_of_meeting
from collide._engine.contact.manifold cimport Manifold, padding_for, set_points, tolerance_for
from collide._engine.contact.minkowski cimport (
    Minkowski, Scratch, Side, close_scratch, minkowski_difference, open_scratch, separation,
    sides_in,
)
from collide._engine.decompose.pieces cimport (
    Piece, PieceCursor, compare_pieces, is_one_piece, next_piece, start_pieces,
)
from collide._engine.index.best_first cimport Probe, arrival, moving_probe, still_probe
from collide._engine.index.bvh cimport NO_ITEM
from collide._engine.overlap.intersects cimport meets
from collide._engine.shape.geom cimport Geom, is_degenerate, vertices
from collide._engine.shape.items cimport Nearby, next_nearby, start_nearby
from collide._engine.shape.kind cimport COMPOUND


cdef struct Sweep:
    # A search for the first impact of one mover, on one target or on many.
    const Geom* mover
    Motion motion
    TimeOfImpact first
    long long first_index
    long long index  # the lowest of those that tie with the first
    long long index_at_start  # and of those that stop the mover where it starts
    double fraction  # the furthest that is safe for the first impact and its ties
    double fraction_for_later  # and for the impacts after them
    Buffer grazes  # of pieces with no width
    Buffer meetings  # the other pieces that may have a say in the normal at a corner
    double slack  # how far from the path to look
    double slack_needed
    Scratch scratch
    double polled


cdef inline double sweep_limit(const Sweep* search) noexcept nogil:
    return search.first.fraction * (1 + 1e-9)


cdef inline void start_looking(Sweep* search, double slack) noexcept nogil:
    search.first.fraction, search.fraction, search.index = 1, 1, -1
    search.fraction_for_later, search.index_at_start = 1, 1LL << 62
    search.grazes.count = search.meetings.count = 0
    search.slack, search.slack_needed = slack, 0


cdef inline void open_sweep(Sweep* search, const Geom* mover, Motion motion) noexcept nogil:
    search.mover, search.motion, search.polled = mover, motion, 0
    search.grazes = search.meetings = new_buffer()
    start_looking(search, 0 if is_empty(mover.box) else 256 * tolerance_for(mover.box, mover.box))
    open_scratch(&search.scratch)


cdef inline bint must_look_again(Sweep* search) noexcept nogil:
    """Call it after a search, and if it says so, search again.

    The other side of a seam can be as far off as the tolerance of the side that was found, and
    that is large for a piece that reaches much further from the origin than the mover does.
    """
    if search.slack_needed <= search.slack:
        return False
    start_looking(search, 4 * search.slack_needed)
    return True


cdef inline void close_sweep(Sweep* search) noexcept nogil:
    if search.grazes.items != NULL:
        free(search.grazes.items)
    if search.meetings.items != NULL:
        free(search.meetings.items)
    close_scratch(&search.scratch)


cdef inline bint turns(const Motion* motion, const Geom* piece) noexcept nogil:
    """A ball that spins about its centre only moves."""
    return motion.turn != 0 and (piece.count > 1 or swing_radius(piece, motion.pivot) > 0)


cdef inline Probe sweep_probe(const Sweep* search, const Geom* piece) noexcept nogil:
    """Ranks boxes by when the mover, or a piece of it, can reach them."""
    cdef AABB start = piece.box
    cdef Vec pivot = search.motion.pivot
    if search.motion.turn != 0:
        start = safely_grown(point_box(pivot), length(vec(
            greater(pivot.x - start.min_x, start.max_x - pivot.x),
            greater(pivot.y - start.min_y, start.max_y - pivot.y))) * (1 + 1e-9))
    return moving_probe(grown(start, search.slack), search.motion.move)


cdef inline void need_neighbours(Sweep* search, const Geom* mover,
                                 const Geom* target) noexcept nogil:
    search.slack_needed = greater(search.slack_needed, 4 * tolerance_for(mover.box, target.box))


cdef inline int note_meeting(Sweep* search, const Geom* mover, const Geom* target) except -1 nogil:
    cdef PiecePair* meeting
    if mover != NULL and mover.radius == 0:  # else it is turning, or has no corners
        meeting = <PiecePair*>append(&search.meetings, 1, sizeof(PiecePair))
        meeting.mover, meeting.target = mover, target
    return 0


cdef inline bint wins_tie(const Sweep* search, const TimeOfImpact* impact,
                          long long index) noexcept nogil:
    """Landing on a seam hits one tile's face and the next one's corner. The face is right.

    The other rules only keep the order of the search from showing in the result.
    """
    cdef const TimeOfImpact* first = &search.first
    cdef int order = (impact.at_corner - first.at_corner or sign(index - search.first_index)
                      or memcmp(&impact.target.box, &first.target.box, sizeof(AABB))
                      or memcmp(&impact.normal, &first.normal, sizeof(Vec)))
    if order or (impact.mover == NULL) != (first.mover == NULL):
        return order < 0 or order == 0 and first.mover == NULL
    if impact.mover == NULL:
        return memcmp(&impact.point, &first.point, sizeof(Vec)) < 0
    return memcmp(&impact.mover.box, &first.mover.box, sizeof(AABB)) < 0


cdef inline void note_later(Sweep* search, const TimeOfImpact* impact,
                            long long index) noexcept nogil:
    """A glancing impact needs a long way to back off, perhaps to before the first.

    That counts only as far back as its bounds are near: what is further, a search may never see.
    """
    cdef double safe = impact.safe_fraction
    cdef Probe probe
    if impact.mover == NULL or (safe >= search.first.fraction and safe > 0):
        return
    if safe < impact.fraction * (1 - 1e-10):  # else it is within `sweep_limit` of any that it beats
        probe = moving_probe(
            grown(impact.mover.box, 128 * tolerance_for(impact.mover.box, impact.mover.box)),
            search.motion.move)
        safe = greater(safe, arrival(&probe, impact.target.box))
    search.fraction_for_later = lesser(search.fraction_for_later, safe)
    if safe == 0:
        search.index_at_start = min(search.index_at_start, index)


cdef inline void note_impact(Sweep* search, const TimeOfImpact* impact,
                             long long index) noexcept nogil:
    note_later(search, impact, index)
    if search.index >= 0 and impact.fraction == search.first.fraction:
        if wins_tie(search, impact, index):
            search.first, search.first_index = impact[0], index
        search.index = min(search.index, index)
        search.fraction = lesser(search.fraction, impact.safe_fraction)
    elif impact.fraction <= search.first.fraction:
        search.first, search.first_index, search.index = impact[0], index, index
        search.fraction = impact.safe_fraction


cdef inline int sweep_pieces(Sweep* search, const Geom* mover, const Geom* target,
                             long long index) except -1 nogil:
    cdef Side* sides = sides_in(&search.scratch, mover, target)
    cdef TimeOfImpact impact
    cdef Graze graze
    cdef int outcome
    if turns(&search.motion, mover):
        outcome = rotating_time_of_impact(mover, &search.motion, target, sides,
                                          search.first.fraction, &search.polled, &impact)
    else:
        outcome = linear_time_of_impact(mover, &search.motion, target, sides, search.slack, &impact,
                                        &graze)
    if outcome & IMPACT:
        if impact.at_corner:
            need_neighbours(search, mover, target)
        if impact.at_corner or search.index >= 0:
            note_meeting(search, impact.mover, target)
        if search.index >= 0 and not search.first.at_corner:
            note_meeting(search, search.first.mover, search.first.target)
        note_impact(search, &impact, index)
    if outcome & GRAZE and search.motion.distance > 0:
        note_meeting(search, mover, target)
        if graze.mover_is_thin or graze.target_is_thin:
            if graze.gap <= graze.tolerance and graze.slope == 0:
                need_neighbours(search, mover, target)
            graze.index = index
            (<Graze*>append(&search.grazes, 1, sizeof(Graze)))[0] = graze
    return 0


cdef inline int first_part_meeting(const Geom* target, const Geom* mover) except -1 nogil:
    cdef Nearby parts
    cdef int lowest = target.count - 1, part
    if target.kind != COMPOUND:
        return 0
    start_nearby(&parts, target, mover.box)
    while (part := next_nearby(&parts)) != NO_ITEM:
        if part < lowest and meets(target.parts + part, mover):
            lowest = part
    return target.parts[lowest].number


cdef inline int note_buried(Sweep* search, const Geom* target, long long index) except -1 nogil:
    """On a seam, a mover overlaps no piece; and if it stays still, it grazes none either."""
    cdef Manifold way_out
    cdef TimeOfImpact impact
    if not meets(target, search.mover):
        return 0
    contact_of_meeting(target, search.mover, &way_out)
    if way_out.depth > 2 * tolerance_for(target.box, search.mover.box):
        impact.fraction = impact.safe_fraction = 0
        impact.normal, impact.point, impact.at_corner = way_out.normal, way_out.first, False
        impact.mover, impact.target = NULL, target
        note_impact(search, &impact,
                    index if index >= 0 else first_part_meeting(target, search.mover))
    return 0


cdef inline int sweep_against(Sweep* search, const Geom* target, long long index) except -1 nogil:
    """An impact names that index; or if it is negative, the part that was hit."""
    cdef PieceCursor movers, targets
    cdef Piece moving, still
    if is_empty(target.box) or is_empty(search.mover.box):
        return 0
    if is_one_piece(search.mover) and is_one_piece(target):
        return sweep_pieces(search, search.mover, target, max(index, 0))
    start_pieces(&movers, search.mover, still_probe(search.mover.box) if search.motion.turn != 0
                 else moving_probe(grown(target.box, search.slack), negated(search.motion.move)))
    while next_piece(&movers, sweep_limit(search), &moving):
        start_pieces(&targets, target, sweep_probe(search, moving.geom))
        while next_piece(&targets, sweep_limit(search), &still):
            sweep_pieces(search, moving.geom, still.geom, still.number if index < 0 else index)
    if search.motion.distance == 0 and search.motion.turn == 0 and (
            search.index < 0 or 0 <= index < search.index):
        note_buried(search, target, index)
    return 0


cdef inline int compare_grazes(const void* first, const void* second) noexcept nogil:
    cdef const Graze* a = <const Graze*>first
    cdef const Graze* b = <const Graze*>second
    return (sign(a.start - b.start) or sign(a.index - b.index) or sign(a.end - b.end)
            or compare_pieces(a.target, b.target) or compare_pieces(a.mover, b.mover))


cdef inline bint lies_ahead(const Graze* graze, bint is_joint) noexcept nogil:
    """A mover may leave the mouth of a seam, but not cross the joint of a line that it is on."""
    cdef double margin = 0.25 * padding_for(graze.tolerance)
    return graze.end > (-margin if is_joint else margin)


cdef inline bint is_on_line(const Graze* graze) noexcept nogil:
    return (is_degenerate(graze.mover) and is_degenerate(graze.target) and graze.slope == 0
            and graze.gap <= graze.tolerance)


cdef inline double gap_at(const Graze* graze, double distance) noexcept nogil:
    distance = greater(distance, 0)
    if graze.slope < 0:
        return -graze.slope * distance
    return graze.gap + graze.slope * greater(graze.end - distance, 0)


cdef inline bint form_seam(const Graze* a, const Graze* b) noexcept nogil:
    """Where `b`, the later one, starts."""
    cdef bint is_joint = a.side ^ b.side == IN_LINE and (is_on_line(a) or is_on_line(b))
    # The sum is the room to spare, wherever between the two the path runs.
    if a.side == b.side or gap_at(a, b.start) + gap_at(b, b.start) > (
            2 * greater(a.tolerance, b.tolerance)):
        return False
    if lesser(a.slope, b.slope) < 0 and not is_joint:  # it is on its way out of a notch
        return False
    return lies_ahead(a, is_joint) and lies_ahead(b, is_joint) and (
        ((a.mover_is_thin or b.mover_is_thin) and a.mover == b.mover)
        or ((a.target_is_thin or b.target_is_thin) and a.target == b.target))


cdef inline double backing_off(const Graze* graze, Vec forward) noexcept nogil:
    """How far before the graze to stop. A line that is met at a slant needs longer to get clear."""
    cdef double gap = stopping_gap(graze.mover, graze.target, graze.tolerance)
    cdef const Geom* line = graze.mover if graze.target_is_thin else graze.target
    if not is_degenerate(line) or graze.mover_is_thin and graze.target_is_thin:
        return gap
    return gap / fabs(cross(forward, unit(minus(vertices(line)[1], vertices(line)[0]))))


cdef inline void block_at(Sweep* search, const Graze* graze, long long index) noexcept nogil:
    cdef TimeOfImpact impact
    impact.fraction = greater(graze.start, 0) / search.motion.distance
    impact.safe_fraction = greater(
        graze.start - backing_off(graze, search.motion.forward), 0) / search.motion.distance
    impact.normal, impact.at_corner = negated(search.motion.forward), True
    impact.mover, impact.target = graze.mover, graze.target
    if impact.safe_fraction <= 1:
        impact.fraction = lesser(impact.fraction, 1)
        note_impact(search, &impact, index)


cdef inline void block_seam(Sweep* search, const Graze* first, const Graze* second,
                            bint began_earlier) noexcept nogil:
    if began_earlier:
        block_at(search, second, second.index)
    else:
        block_at(search, first, min(first.index, second.index))
        block_at(search, second, min(first.index, second.index))


cdef inline void close_seams(Sweep* search) noexcept nogil:
    """A piece with no width is stopped where it is grazed on both sides, or meets a line end on."""
    cdef Graze* grazes = <Graze*>search.grazes.items
    cdef Graze graze
    cdef Py_ssize_t ongoing = 0, kept, i, k  # the first `ongoing` have not ended yet
    cdef bint was_sliding, began_earlier
    qsort(grazes, search.grazes.count, sizeof(Graze), compare_grazes)
    for i in range(search.grazes.count):
        graze, kept, was_sliding = grazes[i], 0, False
        for k in range(ongoing):
            if grazes[k].end >= graze.start - greater(graze.tolerance, grazes[k].tolerance):
                began_earlier = grazes[k].start < graze.start - 8 * graze.tolerance
                if form_seam(grazes + k, &graze):
                    block_seam(search, grazes + k, &graze, began_earlier)
                was_sliding |= began_earlier and (
                    gap_at(grazes + k, graze.start) <= grazes[k].tolerance)
                grazes[kept] = grazes[k]
                kept += 1
        if graze.side == IN_LINE and not was_sliding and graze.start > (
                -0.5 * padding_for(graze.tolerance)) and graze.end > 0:
            block_at(search, &graze, graze.index)
        grazes[kept], ongoing = graze, kept + 1


cdef inline bint set_impact_points(Manifold* touch, const TimeOfImpact* impact,
                                   Vec move) noexcept nogil:
    return set_points(touch, vertices(impact.target), impact.target.count, vertices(impact.mover),
                      impact.mover.count, move, impact.target.radius - impact.mover.radius,
                      tolerance_for(impact.target.box, impact.mover.box))


cdef inline int find_point(TimeOfImpact* impact, Vec move, Scratch* scratch) except -1 nogil:
    cdef Minkowski minkowski
    cdef Manifold touch
    if impact.mover.count == 1 and impact.fraction > 0:
        impact.point = advanced(plus(vertices(impact.mover)[0], move), impact.normal,
                                -impact.mover.radius)
        return 0
    touch.normal = impact.normal
    if not set_impact_points(&touch, impact, move):
        minkowski = minkowski_difference(impact.target, impact.mover,
                                         sides_in(scratch, impact.target, impact.mover))
        touch.normal = separation(&minkowski, move).normal
        set_impact_points(&touch, impact, move)
    impact.point = times(plus(touch.first, touch.second), 0.5)
    return 0


cdef inline int finish_sweep(Sweep* search, Hit* hit) except -1 nogil:
    cdef TimeOfImpact* first = &search.first
    if search.grazes.count:
        if search.index >= 0:  # a seam may yet come first
            note_meeting(search, first.mover, first.target)
        close_seams(search)
    hit[0] = no_hit(1)
    if search.index < 0:
        return 0
    cdef Vec move = times(search.motion.move, first.fraction)
    if first.mover != NULL:
        find_point(first, move, &search.scratch)
    if first.at_corner:
        settle_normal(&search.meetings, move, search.motion.forward, &search.scratch, &first.normal)
    hit.reached = lesser(search.fraction, search.fraction_for_later)
    hit.index = min(search.index, search.index_at_start)
    hit.point, hit.normal = first.point, first.normal
    return 0


cdef inline int geom_sweep(const Geom* mover, Motion motion, const Geom* target,
                           Hit* hit) except -1 nogil:
    cdef Sweep search
    open_sweep(&search, mover, motion)
    try:
        sweep_against(&search, target, -1)
        while must_look_again(&search):
            sweep_against(&search, target, -1)
        return finish_sweep(&search, hit)
    finally:
        close_sweep(&search)
