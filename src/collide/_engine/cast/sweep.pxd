# The first impact of a moving shape on a solid: the earliest over all pairs of convex pieces.
#
# The indexes offer pairs roughly in the order that their boxes meet, and the earliest impact so far
# limits the search. Ties are broken by rules that do not depend on that order. Last, the normal and
# the point are taken from all that touches at the impact, so that tiles answer as one slab does.

from libc.math cimport INFINITY, fabs, sqrt
from libc.stdint cimport INT64_MAX

from collide._engine.base.aabb cimport AABB, centre_of, grown, is_empty, point_box
from collide._engine.base.constants cimport (
    LINE_GAP, MAX_UNCUT_VERTICES, NEAR, NEGLIGIBLE, SKIN, TINY,
)
from collide._engine.base.rotation cimport axis_at, turned
from collide._engine.base.vec cimport (
    Vec, advanced, clamp, dot, greater, largest, left_of, length, lesser, minus, negated, plus,
    times, vec,
)
from collide._engine.cast.grazes cimport stop_if_pinched
from collide._engine.cast.linear_toi cimport CLEAR, GRAZE, IMPACT, linear_time_of_impact
from collide._engine.cast.motion cimport Motion, TimeOfImpact, list_touches_on_the_way, velocity_at
from collide._engine.cast.raycast cimport Hit, no_hit
from collide._engine.cast.rotating_toi cimport (
    half_diagonal, rotating_time_of_impact, swing_radius, turning_gap,
)
from collide._engine.contact.contact cimport describe_translation, middle_of_stretch
from collide._engine.contact.encounter cimport (
    Encounter, Pair, PairCursor, Touch, Touches, close_encounter, close_touches, compare_pairs,
    depth_along, list_touches, next_pair, open_encounter, open_touches, probe_for, scratch_for,
    set_pair_points, start_pairs, start_pieces_near, touch_at,
)
from collide._engine.contact.faces cimport choose_normal, is_in_seam
from collide._engine.contact.manifold cimport Manifold, Support, furthest, support, tolerance_for
from collide._engine.contact.minkowski cimport (
    Minkowski, Separation, Side, minkowski_difference, separation,
)
from collide._engine.contact.penetration cimport (
    Penetration, close_penetration, find_minimum_translation, open_penetration,
)
from collide._engine.contact.solid cimport (
    Solid, SolidCursor, SolidPiece, is_exposed, next_in_solid, solid_holds, solid_of, start_solid,
)
from collide._engine.contact.translations cimport Translation
from collide._engine.decompose.pieces cimport Piece, PieceCursor, is_one_piece, next_piece
from collide._engine.grid.squares cimport nearest_cell
from collide._engine.index.best_first cimport Probe, arrival, moving_probe
from collide._engine.shape.build cimport release
from collide._engine.shape.geom cimport Geom, clear, vertices
from collide._engine.shape.kind cimport GRID
from collide._engine.world.scope cimport Scope


cdef enum:
    MAX_ARC_CHORDS = 64  # for one piece; with fewer, the search is only wider


cdef struct Sweep:
    Encounter encounter
    Motion motion
    TimeOfImpact first
    long long index  # the lowest of those that tie with the first; -1 while there is none
    long long index_at_start  # and of those that stop the mover where it starts
    double fraction  # the furthest that is safe for the first impact and its ties
    double fraction_for_later  # and for the impacts after them
    Translation way_out  # of an overlap that the mover is leaving; else its distance is zero
    Touches touches


cdef inline int geom_sweep(const Geom* mover, Motion motion, const Geom* target,
                           Hit* hit) except -1 nogil:
    sweep_solid(mover, motion, solid_of(target, NULL), hit)
    if target.kind == GRID and hit.index >= 0:  # its pieces are rectangles of many cells
        hit.index = nearest_cell(target, hit.point)
    return 0


cdef inline int find_impact(const Scope* scope, const Geom* mover, Motion motion,
                            Hit* hit) except -1 nogil:
    return sweep_solid(mover, motion, solid_of(NULL, scope), hit)


cdef inline int sweep_solid(const Geom* mover, Motion motion, Solid solid,
                            Hit* hit) except -1 nogil:
    cdef Sweep search
    open_sweep(&search, mover, motion, solid)
    try:
        sweep_through(&search, &search.encounter.solid, -1)
        return finish_sweep(&search, hit)
    finally:
        close_sweep(&search)


cdef inline void open_sweep(Sweep* search, const Geom* mover, Motion motion,
                            Solid solid) noexcept nogil:
    open_encounter(&search.encounter, solid, mover)
    open_touches(&search.touches)
    search.motion, search.way_out.distance = motion, 0
    forget_impacts(search)


cdef inline void forget_impacts(Sweep* search) noexcept nogil:
    search.first.fraction = search.fraction = search.fraction_for_later = 1
    search.index, search.index_at_start = -1, INT64_MAX


cdef inline void close_sweep(Sweep* search) noexcept nogil:
    close_touches(&search.touches)
    close_encounter(&search.encounter)


cdef inline double sweep_limit(const Sweep* search) noexcept nogil:
    return search.first.fraction * (1 + NEGLIGIBLE)


# Finding the pairs

cdef inline int sweep_against(Sweep* search, const Geom* part, long long index) except -1 nogil:
    """For a caller that has its own way to find the solid's parts. An impact names that index."""
    cdef Solid solid = solid_of(part, NULL)
    return sweep_through(search, &solid, index)


cdef inline int sweep_through(Sweep* search, const Solid* solid, long long index) except -1 nogil:
    """An impact names that index; or if it is negative, the solid's own."""
    cdef const Geom* mover = search.encounter.shape
    cdef Pair pair
    if is_empty(mover.box) or (solid.shape != NULL and is_empty(solid.shape.box)):
        return 0
    if solid.shape != NULL and is_one_piece(solid.shape) and is_one_piece(mover):
        pair.fixed, pair.moving, pair.index, pair.entry = solid.shape, mover, max(index, 0), NULL
        return sweep_pair(search, &pair)
    if search.motion.turn == 0:
        return sweep_straight(search, solid, index)
    return sweep_turning(search, solid, index)


cdef inline int sweep_straight(Sweep* search, const Solid* solid, long long index) except -1 nogil:
    cdef const Geom* mover = search.encounter.shape
    cdef PairCursor pairs
    cdef Pair pair
    start_pairs(&pairs, solid, mover, search.motion.move, True, 0)
    while next_pair(&pairs, sweep_limit(search), &pair):
        pair.index = pair.index if index < 0 else index
        sweep_pair(search, &pair)
    return 0


cdef inline int sweep_turning(Sweep* search, const Solid* solid, long long index) except -1 nogil:
    cdef const Geom* mover = search.encounter.shape
    cdef const Motion* motion = &search.motion
    cdef double swing = furthest_corner(mover.box, motion.pivot) * lesser(fabs(motion.turn), 2)
    cdef PieceCursor pieces
    cdef Piece piece
    if is_one_piece(mover):
        return sweep_along_arc(search, solid, mover, index)
    if not start_pieces_near(&pieces, solid, mover, motion.move, True, swing * (1 + NEGLIGIBLE)):
        return 0
    while next_piece(&pieces, sweep_limit(search), &piece):
        sweep_along_arc(search, solid, piece.geom, index)
    return 0


cdef inline double furthest_corner(AABB b, Vec p) noexcept nogil:
    return length(vec(greater(p.x - b.min_x, b.max_x - p.x), greater(p.y - b.min_y, b.max_y - p.y)))


cdef inline int sweep_along_arc(Sweep* search, const Solid* solid, const Geom* piece,
                                long long index) except -1 nogil:
    """The search follows chords of the piece's path, each near enough to it for the piece's size.
    """
    cdef const Motion* motion = &search.motion
    cdef Vec centre = centre_of(piece.box), arm = minus(centre, motion.pivot), start = centre, end
    cdef double radius = half_diagonal(piece.box), turn = fabs(motion.turn), margin
    cdef int chords = <int>clamp(turn * sqrt(length(arm) / (8 * radius + TINY)), 0,
                                 MAX_ARC_CHORDS - 1) + 1, i
    cdef AABB near = grown(piece.box, radius * lesser(turn / chords, 2))
    if turn > 2 * chords:  # it fills the whole disc about the pivot
        near = grown(point_box(motion.pivot),
                     furthest_corner(piece.box, motion.pivot) * (1 + NEGLIGIBLE))
        return sweep_along_chord(search, solid, piece, index, probe_for(near, motion.move, True, 0),
                                 0, 1)
    margin = length(arm) * (0.125 * (turn / chords) * (turn / chords)
                            + NEGLIGIBLE) + NEGLIGIBLE * radius
    for i in range(chords):
        end = plus(advanced(motion.pivot, motion.move, (i + 1.0) / chords),
                   turned(arm, axis_at(motion.turn * (i + 1) / chords)))
        sweep_along_chord(search, solid, piece, index,
                          probe_for(near, minus(end, start), True, margin), i, chords)
        start, near = end, grown(point_box(end), radius)
    return 0


cdef inline int sweep_along_chord(Sweep* search, const Solid* solid, const Geom* piece,
                                  long long index, Probe probe, int chord,
                                  int chords) except -1 nogil:
    cdef SolidCursor partners
    cdef SolidPiece partner
    cdef Pair pair
    if sweep_limit(search) * chords < chord:
        return 0
    start_solid(&partners, solid, probe)
    while next_in_solid(&partners, lesser(sweep_limit(search) * chords - chord, 1 + NEGLIGIBLE),
                        &partner):
        pair.fixed, pair.moving, pair.entry = partner.geom, piece, partner.entry
        pair.index = partner.index if index < 0 else index
        sweep_pair(search, &pair)
    return 0


# One pair

cdef inline bint turns(const Motion* motion, const Geom* piece) noexcept nogil:
    """A ball that spins about its centre only moves."""
    return motion.turn != 0 and (piece.count > 1 or swing_radius(piece, motion.pivot) > 0)


cdef inline int sweep_pair(Sweep* search, const Pair* pair) except -1 nogil:
    cdef const Motion* motion = &search.motion
    cdef Side* sides = scratch_for(&search.encounter, pair)
    cdef Minkowski difference
    cdef TimeOfImpact impact
    cdef double sunk = 0
    cdef int outcome
    impact.pair = pair[0]
    if search.way_out.distance > 0:
        sunk = depth_excused(search, pair, sides)
    if turns(motion, pair.moving):
        outcome = rotating_time_of_impact(&search.encounter, motion, sides, sunk,
                                          search.first.fraction, &impact)
    else:
        outcome = CLEAR if sunk > 0 else linear_time_of_impact(motion, sides, &difference, &impact)
    if outcome == GRAZE and motion.distance > 0 and stop_if_pinched(
            &search.encounter, motion, &difference, lesser(sweep_limit(search), 1), &search.touches,
            &impact):
        outcome = IMPACT
    if outcome == IMPACT and not (search.way_out.distance > 0
                                  and is_within_overlap(search, &impact)):
        note_impact(search, &impact)
    return 0


cdef inline void note_impact(Sweep* search, const TimeOfImpact* impact) noexcept nogil:
    note_later(search, impact)
    if search.index >= 0 and impact.fraction == search.first.fraction:
        # Landing on a seam hits one tile's face and the next one's corner. The face is right.
        if (impact.at_corner - search.first.at_corner
                or compare_pairs(&impact.pair, &search.first.pair)) < 0:
            search.first = impact[0]
        search.index = min(search.index, impact.pair.index)
        search.fraction = lesser(search.fraction, impact.safe_fraction)
    elif impact.fraction <= search.first.fraction:
        search.first, search.index = impact[0], impact.pair.index
        search.fraction = impact.safe_fraction


cdef inline void note_later(Sweep* search, const TimeOfImpact* impact) noexcept nogil:
    """A glancing impact needs a long way to back off, perhaps to before the first.

    That counts only as far back as its bounds are near: what is further, a search may never see.
    """
    cdef double safe = impact.safe_fraction
    cdef AABB start = impact.pair.moving.box
    cdef Probe probe
    if safe >= search.first.fraction and safe > 0:
        return
    # With less to back off, it is within `sweep_limit` of any impact that it beats.
    if safe < impact.fraction * (1 - 0.1 * NEGLIGIBLE):
        probe = moving_probe(grown(start, SKIN * tolerance_for(start, start)), search.motion.move)
        safe = greater(safe, arrival(&probe, impact.pair.fixed.box))
    search.fraction_for_later = lesser(search.fraction_for_later, safe)
    if safe == 0:
        search.index_at_start = min(search.index_at_start, impact.pair.index)


# An overlap at the start

cdef inline double depth_excused(Sweep* search, const Pair* pair, Side* sides) noexcept nogil:
    """How deep the pair starts, if it overlaps and the motion takes it no deeper. Else zero."""
    cdef Minkowski difference = minkowski_difference(pair.fixed, pair.moving, sides)
    cdef Separation apart = separation(&difference, vec(0, 0))
    cdef Manifold contact
    if apart.gap >= -difference.tolerance:
        return 0
    contact.normal = apart.normal
    set_pair_points(&contact, pair, vec(0, 0), difference.tolerance)
    return 0 if goes_deeper(&search.motion, &contact) else -apart.gap


cdef inline bint goes_deeper(const Motion* motion, const Manifold* contact) noexcept nogil:
    cdef Vec first = velocity_at(motion, 0, contact.first), second = velocity_at(motion, 0,
                                                                                 contact.second)
    return lesser(dot(first, contact.normal), dot(second, contact.normal)) < -NEGLIGIBLE * greater(
        largest(first), largest(second))


cdef inline int is_within_overlap(Sweep* search, const TimeOfImpact* impact) except -1 nogil:
    """Whether the impact is on an internal edge of the floor that the mover is on its way out of.
    """
    cdef const Pair* pair = &impact.pair
    cdef double tolerance = tolerance_for(pair.fixed.box, pair.moving.box)
    cdef Vec up = search.way_out.normal, point = point_of(search, impact)
    if depth_along(pair, up) > search.way_out.distance + NEAR * tolerance:
        return False
    point = onto_surface(pair.fixed, point, impact.normal)
    return not is_exposed(&search.encounter.solid, point, impact.normal, tolerance)


cdef inline int starts_overlapped(Sweep* search) except -1 nogil:
    cdef const Touch* touch
    cdef Py_ssize_t i
    list_touches(&search.encounter, vec(0, 0), 1, 0, &search.touches)
    for i in range(search.touches.list.count):
        touch = touch_at(&search.touches, i)
        if touch.apart.gap < -touch.difference.tolerance:
            return True
    return is_in_seam(&search.touches)


cdef inline int finish_in_overlap(Sweep* search, Hit* hit) except -1 nogil:
    """The hit is the contact with the whole solid, unless the mover may leave it and does."""
    cdef const Motion* motion = &search.motion
    cdef Penetration penetration
    cdef Translation way
    cdef Manifold contact
    hit.reached, hit.index = 0, min(search.index_at_start, touch_at(&search.touches, 0).pair.index
                                    if search.index < 0 else search.index)
    contact.first = contact.second = hit.point = centre_of(touch_at(&search.touches,
                                                                    0).pair.moving.box)
    open_penetration(&penetration, &search.encounter)
    try:
        find_minimum_translation(&penetration, INFINITY, &way)
        contact.normal = way.normal
        describe_translation(&penetration.touches, way.distance, &contact)
    finally:
        close_penetration(&penetration)
    hit.normal, hit.point = contact.normal, times(plus(contact.first, contact.second), 0.5)
    if motion.stops_at_penetration or way.distance == 0 or goes_deeper(
            motion, &contact) or (motion.distance == 0 and motion.turn == 0):
        if not keep_on_solid(search, advanced(hit.point, way.move, 0.5), hit):
            hit.point = advanced(contact.first, way.move, 0.5)  # the middle is over a gap
        return 0
    search.way_out = way
    forget_impacts(search)
    sweep_through(search, &search.encounter.solid, -1)
    return finish_sweep(search, hit)


cdef inline int keep_on_solid(Sweep* search, Vec surface, Hit* hit) except -1 nogil:
    """The middle of a deep overlap may lie behind a thin solid. The hit is then on its surface.
    Returns whether the solid holds the hit."""
    cdef AABB start = search.encounter.shape.box
    cdef double tolerance = LINE_GAP * tolerance_for(start, point_box(surface))
    if solid_holds(&search.encounter.solid, hit.point, tolerance):
        return True
    hit.point = surface
    return solid_holds(&search.encounter.solid, surface, tolerance)


cdef inline Vec onto_surface(const Geom* piece, Vec point, Vec normal) noexcept nogil:
    """Moves the point along the normal, to the piece's furthest extent that way."""
    return advanced(point, normal, furthest(vertices(piece), piece.count, normal) + piece.radius
                    - dot(point, normal))


# The result

cdef inline int finish_sweep(Sweep* search, Hit* hit) except -1 nogil:
    cdef const Geom* target = search.encounter.solid.shape
    cdef bint is_one_pair = target != NULL and is_one_piece(
        target) and is_one_piece(search.encounter.shape)
    # A mover that stays still in a seam overlaps no piece and grazes none, so that must be asked
    # too.
    cdef bint is_still = search.motion.distance == 0 and search.motion.turn == 0
    cdef bint stops_at_once = (search.index >= 0
                               and (search.motion.turn == 0 or search.first.fraction == 0)
                               and search.first.fraction * search.motion.distance
                               <= LINE_GAP * tolerance_for(search.first.pair.fixed.box,
                                                           search.first.pair.moving.box))
    if (search.way_out.distance == 0 and (stops_at_once or is_still)
            and not is_empty(search.encounter.shape.box)
            and not (is_one_pair and search.motion.stops_at_penetration)
            and starts_overlapped(search)):
        return finish_in_overlap(search, hit)
    hit[0] = no_hit(1)
    if search.index < 0:
        return 0
    hit.reached, hit.index = lesser(
        search.fraction, search.fraction_for_later), min(search.index, search.index_at_start)
    hit.normal, hit.point = search.first.normal, point_of(search, &search.first)
    if search.way_out.distance == 0 and (search.first.at_corner
                                         or not is_one_pair and lies_flat(search)):
        consult_neighbours(search, hit)
    if is_one_pair and stops_at_once:
        keep_on_solid(search, onto_surface(target, hit.point, hit.normal), hit)
    return 0


cdef inline Vec point_of(Sweep* search, const TimeOfImpact* impact) noexcept nogil:
    cdef const Pair* pair = &impact.pair
    cdef Vec move = times(search.motion.move, impact.fraction)
    cdef double tolerance = tolerance_for(pair.fixed.box, pair.moving.box)
    cdef Side sides[2 * MAX_UNCUT_VERTICES]
    cdef Minkowski difference
    cdef Manifold contact
    if turns(&search.motion, pair.moving):
        return impact.point
    if pair.moving.count == 1 and impact.fraction > 0:
        return advanced(plus(vertices(pair.moving)[0], move), impact.normal, -pair.moving.radius)
    contact.normal = impact.normal
    if not set_pair_points(&contact, pair, move, tolerance):
        difference = minkowski_difference(pair.fixed, pair.moving, sides)
        contact.normal = separation(&difference, move).normal
        set_pair_points(&contact, pair, move, tolerance)
    return times(plus(contact.first, contact.second), 0.5)


cdef inline bint lies_flat(const Sweep* search) noexcept nogil:
    """Whether a whole side of the moving piece meets the face, and so perhaps the next tile too."""
    cdef const Pair* pair = &search.first.pair
    cdef double tolerance = tolerance_for(pair.fixed.box, pair.moving.box)
    cdef Vec normal = search.first.normal
    if search.motion.turn != 0:
        return search.first.fraction == 0
    cdef Support side = support(vertices(pair.moving), pair.moving.count, negated(normal),
                                left_of(normal), tolerance)
    return side.high - side.low > tolerance


cdef inline int consult_neighbours(Sweep* search, Hit* hit) except -1 nogil:
    """Takes the normal from an open face, and the point from the whole stretch that touches."""
    cdef const Motion* motion = &search.motion
    cdef const TimeOfImpact* first = &search.first
    cdef double reach = 0 if motion.turn == 0 else 2 * turning_gap(first.pair.moving.box)
    cdef Geom turned_shape
    clear(&turned_shape)
    try:
        list_touches_on_the_way(&search.encounter, motion, first.fraction, reach, &turned_shape,
                                &search.touches)
        if first.at_corner:
            choose_normal(&search.touches, velocity_at(motion, first.fraction, hit.point),
                          NEAR * search.touches.tolerance + reach, &hit.normal)
        if motion.turn == 0:
            hit.point = middle_of_stretch(&search.touches, first.pair.moving, hit.normal, hit.point)
    finally:
        release(&turned_shape)
    return 0
