# The Minkowski difference of two convex pieces, which turns the moving one into a point.
#
# It is the set of moves at which the pieces meet. Its sides are the edges of both, in order of
# angle, so one merge builds it (de Berg et al., "Computational Geometry", section 13.3). The gap or
# the depth of the pieces is then the distance from a point to a convex ring.

from libc.math cimport INFINITY
from libc.stdlib cimport free

from collide._engine.base.constants cimport PARALLEL
from collide._engine.base.memory cimport Buffer, append, new_buffer
from collide._engine.base.vec cimport (
    Vec, advanced, cross, dot, either, greater, left_of, length, lesser, minus, negated, plus,
    points_down, right_of, same, times, unit, vec,
)
from collide._engine.contact.manifold cimport tolerance_for
from collide._engine.shape.geom cimport Geom, is_box, vertices


cdef struct Side:
    Vec start
    Vec along
    Vec normal  # outward, of length one


cdef struct Minkowski:
    # The moves of a convex mover at which it meets a convex fixed shape: their Minkowski
    # difference. It is the convex ring of sides, counter-clockwise, grown by the radius.
    Side* sides
    int count
    double radius
    double tolerance
    bint has_normals


cdef struct Separation:
    double gap  # negative inside
    Vec normal  # the way out
    bint at_corner  # whether that leads from a corner of the ring, and not from a side


cdef struct Span:
    double low
    double high


cdef struct Scratch:
    # Memory for the sides of one difference at a time.
    Side few[32]
    Buffer more


cdef inline Vec normal_of(const Minkowski* minkowski, int i) noexcept nogil:
    cdef const Side* side = minkowski.sides + i
    return side.normal if minkowski.has_normals else unit(right_of(side.along))


cdef inline int side_after(const Minkowski* minkowski, int i) noexcept nogil:
    return i + 1 if i + 1 < minkowski.count else 0


cdef inline void open_scratch(Scratch* scratch) noexcept nogil:
    scratch.more = new_buffer()


cdef inline void close_scratch(Scratch* scratch) noexcept nogil:
    if scratch.more.items != NULL:
        free(scratch.more.items)


cdef inline Side* scratch_sides(Scratch* scratch, int count) except NULL nogil:
    if count <= 32:
        return scratch.few
    scratch.more.count = 0
    return <Side*>append(&scratch.more, count, sizeof(Side))


cdef struct Tour:
    # Goes counter-clockwise round a convex shape, or round its mirror image in the origin.
    const Vec* ring
    int count
    int step
    int at
    int left  # edges still to go
    double mirror
    Vec here
    Vec edge


cdef inline void look_ahead(Tour* tour) noexcept nogil:
    tour.at += tour.step
    tour.at -= tour.count if tour.at >= tour.count else 0
    tour.edge = minus(times(tour.ring[tour.at], tour.mirror), tour.here)


cdef inline void start_tour(Tour* tour, const Geom* g, double mirror) noexcept nogil:
    """Starts at the lowest vertex, so that the edges' angles rise from zero."""
    cdef Vec v
    cdef bint lower
    cdef int i
    tour.ring, tour.count, tour.mirror = vertices(g), g.count, mirror
    tour.step = g.count - 1 if g.winding < 0 else 1
    tour.at, tour.here = 0, times(tour.ring[0], mirror)
    for i in range(1, g.count):
        v = times(tour.ring[i], mirror)
        lower = (v.y < tour.here.y) | ((v.y == tour.here.y) & (v.x < tour.here.x))
        tour.at = i if lower else tour.at
        tour.here = either(lower, v, tour.here)
    look_ahead(tour)
    tour.left = 0 if same(tour.edge, vec(0, 0)) and g.count <= 2 else g.count


cdef inline Vec take_edge(Tour* tour) noexcept nogil:
    cdef Vec edge = tour.edge
    tour.here, tour.left = times(tour.ring[tour.at], tour.mirror), tour.left - 1
    look_ahead(tour)
    return edge


cdef inline double lead_of(const Tour* first, const Tour* second) noexcept nogil:
    """Positive if the first tour's next edge has the smaller angle; zero if they are parallel."""
    if first.left == 0 or second.left == 0:
        return first.left - second.left
    cdef int halves = points_down(second.edge) - points_down(first.edge)
    return halves if halves else cross(first.edge, second.edge)


cdef inline int merge_sides(const Geom* fixed, const Geom* mover, Side* sides) noexcept nogil:
    cdef Tour first, second
    cdef double lead
    cdef int count = 0
    start_tour(&first, fixed, 1)
    start_tour(&second, mover, -1)
    sides[0].start, sides[0].along = plus(first.here, second.here), vec(0, 0)
    while first.left or second.left:
        lead = lead_of(&first, &second)
        # A side keeps its shape's own edge, which is more precise than its two ends.
        sides[count].start, sides[count].along = plus(first.here, second.here), vec(0, 0)
        if first.left and not lead < 0:
            sides[count].along = take_edge(&first)
        if second.left and not lead > 0:
            sides[count].along = plus(sides[count].along, take_edge(&second))
        count += 1
    return max(count, 1)


cdef inline int box_sides(const Geom* g, double mirror, Vec offset, Side* sides) noexcept nogil:
    """A box against a point or a circle needs no merging, and knows its normals."""
    cdef Vec normal = times(right_of(g.axis), mirror)
    cdef int i
    for i in range(4):
        sides[i].start = advanced(offset, g.corners[i], mirror)
        sides[i].along = times(minus(g.corners[(i + 1) & 3], g.corners[i]), mirror)
        sides[i].normal, normal = normal, left_of(normal)
    return 4


cdef inline Minkowski minkowski_without_normals(const Geom* fixed, const Geom* mover,
                                                Side* sides) noexcept nogil:
    """It may lack its normals, which cost as much as the rest."""
    cdef Minkowski minkowski
    minkowski.sides, minkowski.has_normals = sides, True
    if mover.count == 1 and is_box(fixed):
        minkowski.count = box_sides(fixed, 1, negated(vertices(mover)[0]), sides)
    elif fixed.count == 1 and is_box(mover):
        minkowski.count = box_sides(mover, -1, vertices(fixed)[0], sides)
    else:
        minkowski.count, minkowski.has_normals = merge_sides(fixed, mover, sides), False
    minkowski.radius = fixed.radius + mover.radius
    minkowski.tolerance = tolerance_for(fixed.box, mover.box)
    return minkowski


cdef inline void add_normals(Minkowski* minkowski) noexcept nogil:
    cdef int i
    if minkowski.has_normals:
        return
    for i in range(minkowski.count):
        minkowski.sides[i].normal = unit(right_of(minkowski.sides[i].along))
    minkowski.has_normals = True


cdef inline Minkowski minkowski_difference(const Geom* fixed, const Geom* mover,
                                           Side* sides) noexcept nogil:
    """`sides` has room for the vertices of both shapes."""
    cdef Minkowski minkowski = minkowski_without_normals(fixed, mover, sides)
    add_normals(&minkowski)
    return minkowski


cdef inline int side_before(const Minkowski* minkowski, int i) noexcept nogil:
    return i - 1 if i else minkowski.count - 1


cdef inline bint walk_to_nearest(const Minkowski* minkowski, Vec p, int* at) noexcept nogil:
    """Goes on to the side that faces the point; or returns True, at the side whose start does.

    Heights alone cannot tell apart two sides that are nearly parallel.
    """
    cdef const Side* sides = minkowski.sides
    cdef int _step, other
    for _step in range(minkowski.count):
        if dot(minus(p, sides[at[0]].start), sides[at[0]].along) <= 0:
            other = side_before(minkowski, at[0])
            if dot(minus(p, sides[at[0]].start), sides[other].along) >= 0:
                return True
        else:
            other = side_after(minkowski, at[0])
            if dot(minus(p, sides[other].start), sides[at[0]].along) < 0:
                return False
        at[0] = other
    return True


cdef inline Separation separation(const Minkowski* minkowski, Vec move) noexcept nogil:
    """How far apart the shapes are after that move, or how deep they overlap."""
    cdef Separation result
    cdef double height
    cdef int best = 0, i
    result.gap = -INFINITY
    for i in range(minkowski.count):
        height = dot(minus(move, minkowski.sides[i].start), minkowski.sides[i].normal)
        best = i if height > result.gap else best
        result.gap = greater(height, result.gap)
    result.normal, result.at_corner = minkowski.sides[best].normal, False
    cdef bint at_corner = walk_to_nearest(minkowski, move, &best)
    cdef Vec offset = minus(move, minkowski.sides[best].start)
    if not at_corner:
        if dot(offset, minkowski.sides[best].normal) >= result.gap - minkowski.tolerance:
            result.normal = minkowski.sides[best].normal
    elif minkowski.count == 1 or (result.gap >= -minkowski.tolerance
                                  and length(offset) > minkowski.tolerance):
        result.gap, result.normal, result.at_corner = length(offset), unit(offset), True
    result.gap -= minkowski.radius
    return result


cdef inline double height_above(const Minkowski* minkowski, const Side* side,
                                Vec move) noexcept nogil:
    return dot(minus(move, side.start), side.normal) - minkowski.radius


cdef inline Span span_across(const Minkowski* minkowski, Vec start, Vec forward) noexcept nogil:
    """How far to the left of a path the difference begins and ends."""
    cdef Span span
    cdef double aside
    cdef int i
    span.low, span.high = INFINITY, -INFINITY
    for i in range(minkowski.count):
        aside = cross(forward, minus(minkowski.sides[i].start, start))
        span.low, span.high = lesser(span.low, aside), greater(span.high, aside)
    span.low, span.high = span.low - minkowski.radius, span.high + minkowski.radius
    return span


cdef inline Separation nearest_exit(const Minkowski* minkowski, Vec start,
                                    Vec forward) noexcept nogil:
    """Of the faces that a path goes along or away from, the one that it starts highest over.

    The path can never be deeper than it is under that face. So if its endless line goes through the
    difference, this gap tells whether the path itself goes in.
    """
    cdef Separation way_out = separation(minkowski, start)
    cdef double height
    cdef int i
    if dot(way_out.normal, forward) >= -PARALLEL:
        return way_out
    way_out.gap = -INFINITY
    for i in range(minkowski.count):
        height = height_above(minkowski, minkowski.sides + i, start)
        if dot(minkowski.sides[i].normal, forward) >= -PARALLEL and height > way_out.gap:
            way_out.gap, way_out.normal = height, minkowski.sides[i].normal
    return way_out
