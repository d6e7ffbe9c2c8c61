# One convex piece moving in a straight line at another: a ray at their Minkowski difference.
#
# The path is blocked only if the obstacle reaches past the tolerance on both sides of it. That is
# what lets a box slide along a floor and over its seams.

from libc.math cimport INFINITY, fabs, sqrt

from collide._engine.base.constants cimport EPSILON, TINY
from collide._engine.base.vec cimport (
    Vec, advanced, clamp, cross, dot, greater, highest_bit, left_of, lesser, minus, negated, times,
    unit, vec,
)
from collide._engine.cast.motion cimport (
    CLEAR, GRAZE, IMPACT, IN_LINE, ON_LEFT, ON_RIGHT, Graze, Motion, TimeOfImpact, on_line_gap,
    stopping_gap,
)
from collide._engine.contact.manifold cimport is_clean, long_tail, tolerance_for
from collide._engine.contact.minkowski cimport (
    Minkowski, Separation, Side, add_normals, minkowski_without_normals, normal_of, separation,
    side_after,
)
from collide._engine.shape.geom cimport Geom, is_degenerate, vertices


cdef struct RayEntry:
    # Where the path's endless line goes into the obstacle.
    double distance
    double height  # of the start above the surface there
    double side_start  # how far along the path the side begins; infinite for an arc
    Vec normal
    bint at_corner


cdef struct Span:
    double low
    double high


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


cdef inline bint passes_wide(const Geom* mover, const Geom* target, Vec forward,
                             double slack) noexcept nogil:
    """A quick test, to spare the obstacle."""
    cdef Span a = span_of(mover, vertices(mover)[0], left_of(forward))
    cdef Span b = span_of(target, vertices(mover)[0], left_of(forward))
    return greater(a.low - b.high, b.low - a.high) > slack + 2 * tolerance_for(mover.box,
                                                                               target.box)


cdef inline bint has_no_width(const Geom* g, Vec forward, double tolerance) noexcept nogil:
    """Whether it is narrow enough to graze both sides of a seam."""
    cdef Span span = span_of(g, vertices(g)[0], left_of(forward))
    return span.high - span.low <= 3 * tolerance


cdef inline int side_of_path(double right, double left, double tolerance) noexcept nogil:
    """For an obstacle that the path only grazes, from how far to the left its two edges lie."""
    if right < -tolerance or left < -on_line_gap(tolerance):
        return ON_RIGHT
    return ON_LEFT if left > tolerance or right > on_line_gap(tolerance) else IN_LINE


cdef inline void set_stretch(Graze* graze, const Minkowski* minkowski, Vec forward,
                             double slack) noexcept nogil:
    """It spans the corners that are near the path, and the sliver that the path cuts off."""
    cdef double near = fabs(graze.gap) + minkowski.tolerance + slack, aside, next_aside
    cdef double crossing
    cdef const Side* side
    cdef int i
    graze.start, graze.end = INFINITY, -INFINITY
    for i in range(minkowski.count):
        side = minkowski.sides + i
        aside = cross(forward, side.start)
        next_aside = cross(forward, minkowski.sides[side_after(minkowski, i)].start)
        if fabs(fabs(aside) - minkowski.radius) <= near:
            graze.start = lesser(graze.start, dot(forward, side.start))
            graze.end = greater(graze.end, dot(forward, side.start))
        if minkowski.radius == 0 and lesser(aside, next_aside) < 0 < greater(aside, next_aside):
            crossing = dot(forward, advanced(side.start, side.along, aside / (aside - next_aside)))
            graze.start, graze.end = lesser(graze.start, crossing), greater(graze.end, crossing)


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
        entry.side_start = side_start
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
    entry.side_start = INFINITY
    if minkowski.has_normals and minkowski.count == 4 and minkowski.radius > minkowski.tolerance:
        enter_rounded_box(&entry, minkowski, forward)
        if entry.distance < INFINITY:
            return entry
    for i in range(minkowski.count):
        enter_by_side(&entry, minkowski, i, forward)
    # A side is entered before the arcs at its ends, unless by rounding.
    for i in range(minkowski.count if entry.distance == INFINITY else 0):
        enter_by_arc(&entry, minkowski.sides[i].start, minkowski.radius, forward)
    return entry


cdef inline bint is_flat(const Minkowski* minkowski, Vec normal) noexcept nogil:
    """Whether it is so thin that a point which touches one face touches the other too."""
    cdef double low = INFINITY, high = -INFINITY
    cdef int i
    for i in range(minkowski.count):
        low = lesser(low, dot(normal, minkowski.sides[i].start))
        high = greater(high, dot(normal, minkowski.sides[i].start))
    return high - low + 2 * minkowski.radius <= 2 * minkowski.tolerance


cdef inline bint is_leaving(const Minkowski* minkowski, Separation apart,
                            Vec forward) noexcept nogil:
    """For a mover that starts touching: whether it goes along the surface or away from it."""
    cdef const Side* side
    cdef int i
    if is_flat(minkowski, apart.normal):
        # A line has two faces. Starting right on it, a point is behind whichever it heads for.
        return apart.gap > on_line_gap(minkowski.tolerance) and dot(apart.normal, forward) > 0
    for i in range(minkowski.count):
        side = minkowski.sides + i
        if (dot(side.normal, forward) >= -16 * EPSILON
                and -dot(side.normal, side.start) - minkowski.radius >= -minkowski.tolerance):
            return True
    return dot(apart.normal, forward) >= -16 * EPSILON


cdef inline int stop_at_start(TimeOfImpact* impact, Vec normal, bint at_corner) noexcept nogil:
    impact.fraction = impact.safe_fraction = 0
    impact.normal, impact.at_corner = normal, at_corner
    return IMPACT


cdef inline double front_of(const Minkowski* minkowski, Vec forward) noexcept nogil:
    """How far along the path the obstacle begins."""
    cdef double front = INFINITY
    cdef int i
    for i in range(minkowski.count):
        front = lesser(front, dot(forward, minkowski.sides[i].start))
    return front - minkowski.radius


cdef inline int stop_at_entry(TimeOfImpact* impact, const Minkowski* minkowski,
                              const RayEntry* entry, const Motion* motion) noexcept nogil:
    cdef double speed = greater(-dot(entry.normal, motion.move), TINY)
    cdef const Geom* mover = impact.mover
    cdef const Geom* target = impact.target
    cdef double padding = stopping_gap(mover, target, minkowski.tolerance)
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
    if 16 * speed < motion.distance:  # at a low angle, that could be far from the obstacle
        impact.safe_fraction = clamp((front_of(minkowski, motion.forward) - padding)
                                     / motion.distance, impact.safe_fraction, impact.fraction)
    # Two things with no width must not end up on each other, where neither side is theirs.
    if (impact.safe_fraction if is_degenerate(mover) and is_degenerate(target)
            else impact.fraction) > 1:
        return CLEAR
    impact.fraction = lesser(impact.fraction, 1)
    return IMPACT


cdef inline bint is_narrow(Graze* graze, Vec forward) noexcept nogil:
    graze.mover_is_thin = has_no_width(graze.mover, forward, graze.tolerance)
    graze.target_is_thin = has_no_width(graze.target, forward, graze.tolerance)
    return graze.mover_is_thin or graze.target_is_thin


cdef inline int graze_along(Graze* graze, const Minkowski* minkowski, Vec forward,
                            double slack) noexcept nogil:
    if is_narrow(graze, forward):
        set_stretch(graze, minkowski, forward, slack)
    return GRAZE


cdef inline int take_off(Graze* graze, const Minkowski* minkowski, Vec forward) noexcept nogil:
    """Finds the side, if any, that the mover starts on and leaves at a low angle."""
    cdef Vec normal
    cdef int i
    for i in range(minkowski.count):
        normal = normal_of(minkowski, i)
        if 0 < dot(normal, forward) < 0.5 and fabs(
                dot(normal, minkowski.sides[i].start) + minkowski.radius) <= minkowski.tolerance:
            graze.start, graze.gap, graze.slope = 0, 0, -dot(normal, forward)
            graze.end = dot(forward, minkowski.sides[i].start) + greater(
                dot(forward, minkowski.sides[i].along), 0)
            graze.side = ON_RIGHT if cross(forward, normal) > 0 else ON_LEFT
            return GRAZE
    return CLEAR


cdef inline int glance(Graze* graze, const Minkowski* minkowski, const RayEntry* entry, Vec forward,
                       double slack) noexcept nogil:
    """A side that is barely clipped, or met at a low angle, may still be one half of a seam."""
    if graze.gap >= -2 * graze.tolerance and not (is_degenerate(graze.mover)
                                                  and is_degenerate(graze.target)):
        return graze_along(graze, minkowski, forward, slack)
    if entry.distance <= 0 and is_degenerate(graze.mover) and not is_degenerate(graze.target):
        return take_off(graze, minkowski, forward) if is_narrow(graze, forward) else CLEAR
    graze.slope = -dot(entry.normal, forward)
    if not (graze.slope < 0.5 and entry.side_start < entry.distance and entry.distance > 0
            and (is_degenerate(graze.mover) or is_degenerate(graze.target))
            and is_narrow(graze, forward)):
        return CLEAR
    graze.start, graze.end, graze.gap = entry.side_start, entry.distance, 0
    graze.side = ON_RIGHT if cross(forward, entry.normal) > 0 else ON_LEFT
    return GRAZE


cdef inline int meet(TimeOfImpact* impact, Minkowski* minkowski, const RayEntry* entry,
                     const Motion* motion) noexcept nogil:
    """For a path whose endless line goes through the obstacle."""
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


cdef inline int linear_time_of_impact(const Geom* mover, const Motion* motion, const Geom* target,
                                      Side* sides, double slack, TimeOfImpact* impact,
                                      Graze* graze) noexcept nogil:
    """Returns an Outcome, and sets `impact` or `graze` to match. A graze may miss by `slack`."""
    if mover.count + target.count > 5 and passes_wide(mover, target, motion.forward, slack):
        return CLEAR
    cdef Minkowski minkowski = minkowski_without_normals(target, mover, sides)
    cdef double tolerance = minkowski.tolerance, right = INFINITY, left = -INFINITY
    cdef Vec forward = motion.forward
    cdef int i
    for i in range(minkowski.count):
        right = lesser(right, cross(forward, sides[i].start) - minkowski.radius)
        left = greater(left, cross(forward, sides[i].start) + minkowski.radius)
    graze.gap = greater(right, -left)
    if graze.gap > greater(tolerance, slack):
        return CLEAR
    graze.mover, graze.target, graze.tolerance, graze.slope = mover, target, tolerance, 0
    # A line has no inside to forgive a small overlap with: to clip its end is to cross it.
    if graze.gap >= -on_line_gap(tolerance) or graze.gap >= -tolerance and not (is_degenerate(
            mover) and is_degenerate(target) and is_flat(&minkowski, normal_of(&minkowski, 0))):
        graze.side = side_of_path(right, left, tolerance)
        return graze_along(graze, &minkowski, forward, slack)
    impact.mover, impact.target = mover, target
    graze.side = ON_RIGHT if left < -right else ON_LEFT
    cdef RayEntry entry = entry_into(&minkowski, forward)
    return (meet(impact, &minkowski, &entry, motion)
            | glance(graze, &minkowski, &entry, forward, slack))
