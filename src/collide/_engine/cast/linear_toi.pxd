# The time of impact of one convex piece that moves straight at another.
#
# It is a ray cast at their Minkowski difference (van den Bergen, "Ray Casting against General
# Convex Objects", 2004). The path is blocked only if the difference reaches past the tolerance on
# both sides of it. Anything less is a graze, which is what lets a box slide along a floor and over
# its seams.

from libc.math cimport INFINITY, fabs, sqrt

from collide._engine.base.constants cimport LINE_GAP, NEAR, ON_LINE, TINY
from collide._engine.base.vec cimport (
    Vec, advanced, clamp, cross, dot, greater, highest_bit, left_of, lesser, minus, negated, times,
    unit, vec,
)
from collide._engine.cast.motion cimport Motion, TimeOfImpact, are_both_degenerate, stopping_gap
from collide._engine.contact.encounter cimport Pair
from collide._engine.contact.manifold cimport is_clean, long_tail, tolerance_for
from collide._engine.contact.minkowski cimport (
    Minkowski, Separation, Side, Span, add_normals, minkowski_without_normals, nearest_exit,
    normal_of, separation, side_after, span_across,
)
from collide._engine.shape.geom cimport Geom, is_degenerate, vertices


cdef struct RayEntry:
    # Where the path's endless line goes into the difference.
    double distance
    double height  # of the start above the surface there
    Vec normal
    bint at_corner


cdef enum:
    FEW_SIDES = 5  # so few are as quick to build as to rule out


cdef enum Outcome:
    CLEAR
    IMPACT
    GRAZE


cdef inline Span span_of(const Geom* g, Vec origin, Vec direction) noexcept nogil:
    cdef Span span
    cdef const Vec* ring = vertices(g)
    cdef int i
    span.low, span.high = INFINITY, -INFINITY
    for i in range(g.count):
        span.low = lesser(span.low, dot(minus(ring[i], origin), direction))
        span.high = greater(span.high, dot(minus(ring[i], origin), direction))
    span.low, span.high = span.low - g.radius, span.high + g.radius
    return span


cdef inline bint passes_wide(const Pair* pair, Vec forward) noexcept nogil:
    """A quick test, which spares building the difference."""
    cdef Span a = span_of(pair.moving, vertices(pair.moving)[0], left_of(forward))
    cdef Span b = span_of(pair.fixed, vertices(pair.moving)[0], left_of(forward))
    return greater(a.low - b.high, b.low - a.high) > NEAR * tolerance_for(pair.moving.box,
                                                                          pair.fixed.box)


cdef inline void enter_by_side(RayEntry* entry, const Minkowski* minkowski, int i,
                               Vec forward) noexcept nogil:
    cdef const Side* side = minkowski.sides + i
    cdef Vec start = side.start, end = minkowski.sides[side_after(minkowski, i)].start
    if lesser(cross(forward, start),
              -cross(forward, end)) < -minkowski.radius - minkowski.tolerance:
        return
    cdef Vec normal = normal_of(minkowski, i)
    start, end = advanced(start, normal, minkowski.radius), advanced(end, normal, minkowski.radius)
    cdef double first = cross(forward, start), last = cross(forward, end)
    cdef double closing = -dot(normal, forward)
    if (first < 0) | (last > 0) | (first == last):
        return
    cdef double height = -dot(normal, side.start) - minkowski.radius
    # The clamp tames a side that is nearly parallel to the path.
    cdef double side_start = lesser(dot(forward, start), dot(forward, end))
    cdef double distance = clamp(height / greater(closing, TINY), side_start,
                                 greater(dot(forward, start), dot(forward, end)))
    if distance < entry.distance or (
            distance == entry.distance and closing > -dot(entry.normal, forward)):
        entry.distance, entry.height, entry.normal = distance, height, normal
        entry.at_corner = minkowski.radius == 0 and lesser(first, -last) <= minkowski.tolerance


cdef inline void enter_by_arc(RayEntry* entry, Vec centre, double radius,
                              Vec forward) noexcept nogil:
    cdef double aside = cross(forward, centre)
    if fabs(aside) >= radius:
        return
    cdef double half_chord = sqrt((radius - aside) * (radius + aside))
    if dot(forward, centre) - half_chord < entry.distance:
        entry.distance, entry.at_corner = dot(forward, centre) - half_chord, False
        entry.normal = unit(negated(advanced(times(forward, half_chord), left_of(forward), aside)))
        entry.height = entry.distance * half_chord / radius


cdef inline void enter_rounded_box(RayEntry* entry, const Minkowski* minkowski,
                                   Vec forward) noexcept nogil:
    """Tries just the one side or arc that the path meets, found without a branch.

    Going round, a line enters where the outline passes from its left to its right.
    """
    cdef const Side* sides = minkowski.sides
    cdef int on_left = 0, entries, i
    cdef double lean
    for i in range(4):
        lean = minkowski.radius * cross(forward, sides[i].normal)
        on_left |= (cross(forward, sides[i].start) + lean > 0) << 2 * i
        on_left |= (cross(forward, sides[(i + 1) & 3].start) + lean > 0) << 2 * i + 1
    entries = on_left & ~(on_left >> 1 | on_left << 7)
    if entries == 0:
        return
    i = highest_bit(entries)
    if i & 1:
        enter_by_arc(entry, sides[(i + 1 >> 1) & 3].start, minkowski.radius, forward)
    else:
        enter_by_side(entry, minkowski, i >> 1, forward)


cdef inline RayEntry entry_into(const Minkowski* minkowski, Vec forward) noexcept nogil:
    cdef RayEntry entry
    cdef int i
    entry.distance, entry.height, entry.normal, entry.at_corner = INFINITY, 0, vec(0, 0), False
    if minkowski.has_normals and minkowski.count == 4 and minkowski.radius > minkowski.tolerance:
        enter_rounded_box(&entry, minkowski, forward)
        if entry.distance < INFINITY:
            return entry
    for i in range(minkowski.count):
        enter_by_side(&entry, minkowski, i, forward)
    # A side is entered before the arcs at its ends, unless by rounding.
    if entry.distance < INFINITY:
        return entry
    for i in range(minkowski.count):
        enter_by_arc(&entry, minkowski.sides[i].start, minkowski.radius, forward)
    return entry


cdef inline bint is_flat(const Minkowski* minkowski, Vec normal) noexcept nogil:
    """Whether it is so thin that a point which touches one face touches the other too."""
    cdef double low = INFINITY, high = -INFINITY
    cdef int i
    for i in range(minkowski.count):
        low = lesser(low, dot(normal, minkowski.sides[i].start))
        high = greater(high, dot(normal, minkowski.sides[i].start))
    return high - low + 2 * minkowski.radius <= LINE_GAP * minkowski.tolerance


cdef inline bint is_leaving(const Minkowski* minkowski, Separation apart,
                            Vec forward) noexcept nogil:
    """For a mover that starts touching: whether it goes along the surface or away from it."""
    if is_flat(minkowski, apart.normal):
        # A line has two faces. Starting right on it, a point is behind whichever it heads for.
        return apart.gap > ON_LINE * minkowski.tolerance and dot(apart.normal, forward) > 0
    return nearest_exit(minkowski, vec(0, 0), forward).gap >= -minkowski.tolerance


cdef inline int stop_at_start(TimeOfImpact* impact, Vec normal, bint at_corner) noexcept nogil:
    impact.fraction = impact.safe_fraction = 0
    impact.normal, impact.at_corner = normal, at_corner
    return IMPACT


cdef inline double front_of(const Minkowski* minkowski, Vec forward) noexcept nogil:
    """How far along the path the difference begins."""
    cdef double front = INFINITY
    cdef int i
    for i in range(minkowski.count):
        front = lesser(front, dot(forward, minkowski.sides[i].start))
    return front - minkowski.radius


cdef inline int stop_at_entry(TimeOfImpact* impact, const Minkowski* minkowski,
                              const RayEntry* entry, const Motion* motion) noexcept nogil:
    cdef double speed = greater(-dot(entry.normal, motion.move), TINY)
    cdef const Geom* mover = impact.pair.moving
    cdef const Geom* target = impact.pair.fixed
    cdef double padding = stopping_gap(&impact.pair, minkowski.tolerance)
    cdef bint keeps_gap
    impact.fraction = greater(entry.distance, 0) / motion.distance
    impact.normal, impact.at_corner = entry.normal, entry.at_corner
    if entry.normal.x * entry.normal.y == 0 and entry.height > 0:
        impact.fraction = entry.height / speed  # the same for every tile of a floor
        keeps_gap = is_degenerate(mover) and (is_degenerate(target)
                                              or entry.height <= minkowski.tolerance)
        if not keeps_gap and is_clean(mover.box, target.box, entry.normal) and (
                long_tail(impact.fraction) + long_tail(speed) + long_tail(mover.radius)
                + long_tail(target.radius) == 0):
            padding = 0
    impact.safe_fraction = greater(impact.fraction - padding / speed, 0)
    if 16 * speed < motion.distance:  # at a low angle, that could be far from the difference
        impact.safe_fraction = clamp((front_of(minkowski, motion.forward) - padding)
                                     / motion.distance, impact.safe_fraction, impact.fraction)
    # Two things with no width must not end up on each other, where neither side is theirs.
    if (impact.safe_fraction if are_both_degenerate(&impact.pair)
            else impact.fraction) > 1:
        return CLEAR
    impact.fraction = lesser(impact.fraction, 1)
    return IMPACT


cdef inline int meet(TimeOfImpact* impact, Minkowski* minkowski, const RayEntry* entry,
                     const Motion* motion) noexcept nogil:
    """For a path whose endless line goes through the difference."""
    cdef double tolerance = minkowski.tolerance
    cdef Separation apart
    if entry.height <= tolerance:
        add_normals(minkowski)
        apart = separation(minkowski, vec(0, 0))
        if apart.gap < -tolerance:
            return stop_at_start(impact, apart.normal, False)
        if motion.distance == 0 or (
                entry.distance < 0 if apart.gap > tolerance
                else is_leaving(minkowski, apart, motion.forward)):
            return CLEAR
        if entry.distance <= 0:
            return stop_at_start(impact, entry.normal if entry.height >= -tolerance
                                 else apart.normal, entry.at_corner)
    return stop_at_entry(impact, minkowski, entry, motion) if motion.distance > 0 else CLEAR


cdef inline int linear_time_of_impact(const Motion* motion, Side* sides, Minkowski* difference,
                                      TimeOfImpact* impact) noexcept nogil:
    """For the impact's pair. Returns an Outcome; unless it is CLEAR, `difference` is set too."""
    cdef const Pair* pair = &impact.pair
    if pair.moving.count + pair.fixed.count > FEW_SIDES and passes_wide(pair, motion.forward):
        return CLEAR
    difference[0] = minkowski_without_normals(pair.fixed, pair.moving, sides)
    cdef Span across = span_across(difference, vec(0, 0), motion.forward)
    cdef double tolerance = difference.tolerance, gap = greater(across.low, -across.high)
    if gap > LINE_GAP * tolerance:
        return CLEAR
    # A line has no inside to forgive a small overlap with: to clip its end is to cross it.
    if gap >= -ON_LINE * tolerance or gap >= -tolerance and not (
            are_both_degenerate(pair) and is_flat(difference, normal_of(difference, 0))):
        return GRAZE
    cdef RayEntry entry = entry_into(difference, motion.forward)
    return meet(impact, difference, &entry, motion)
