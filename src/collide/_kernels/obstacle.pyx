"""The Minkowski difference of two convex shapes, which turns either into a point."""

from libc.math cimport INFINITY, sqrt

from collide._geom.vec cimport (
    Vec, advanced, cross, dot, either, greater, left_of, lesser, minus, negated, plus, right_of,
    same, times, unit, vec,
)
from collide._kernels.geom cimport Geom, is_box, vertices
from collide._kernels.manifold cimport tolerance_for
from collide._kernels.nearest cimport inverse_square, share_along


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


cdef inline bint points_down(Vec edge) noexcept nogil:
    return (edge.y < 0) | ((edge.y == 0) & (edge.x < 0))


cdef inline double lead_of(const Tour* first, const Tour* second) noexcept nogil:
    """Positive if the first tour's next edge has the smaller angle; zero if they are parallel."""
    if first.left == 0 or second.left == 0:
        return first.left - second.left
    cdef int halves = points_down(second.edge) - points_down(first.edge)
    return halves if halves else cross(first.edge, second.edge)


cdef int merge_sides(const Geom* fixed, const Geom* mover, Side* sides) noexcept nogil:
    cdef Tour first, second
    cdef double lead
    cdef int count = 0, i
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
    for i in range(max(count, 1)):
        sides[i].normal = unit(right_of(sides[i].along))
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


cdef Obstacle obstacle_for(const Geom* fixed, const Geom* mover, Side* sides) noexcept nogil:
    """`sides` has room for the vertices of both shapes."""
    cdef Obstacle obstacle
    obstacle.sides = sides
    if mover.count == 1 and is_box(fixed):
        obstacle.count = box_sides(fixed, 1, negated(vertices(mover)[0]), sides)
    elif fixed.count == 1 and is_box(mover):
        obstacle.count = box_sides(mover, -1, vertices(fixed)[0], sides)
    else:
        obstacle.count = merge_sides(fixed, mover, sides)
    obstacle.radius = fixed.radius + mover.radius
    obstacle.tolerance = tolerance_for(fixed.box, mover.box)
    return obstacle


cdef inline Vec offset_from_ring(const Obstacle* obstacle, Vec p) noexcept nogil:
    cdef Vec nearest = vec(0, 0), offset, along
    cdef double least = INFINITY
    cdef int i
    for i in range(obstacle.count):
        offset, along = minus(p, obstacle.sides[i].start), obstacle.sides[i].along
        offset = advanced(offset, along, -share_along(offset, along, inverse_square(along)))
        nearest = either(dot(offset, offset) < least, offset, nearest)
        least = lesser(least, dot(offset, offset))
    return nearest


cdef Separation separation(const Obstacle* obstacle, Vec move) noexcept nogil:
    """How far apart the shapes are after that move, or how deep they overlap."""
    cdef Separation result
    cdef const Side* side
    cdef double height, distance
    cdef Vec offset
    cdef int best = 0, i
    result.gap = -INFINITY
    for i in range(obstacle.count):
        height = dot(minus(move, obstacle.sides[i].start), obstacle.sides[i].normal)
        best = i if height > result.gap else best
        result.gap = greater(height, result.gap)
    side = obstacle.sides + best
    result.normal = side.normal
    if result.gap >= -obstacle.tolerance or obstacle.count == 1:
        if not 0 < dot(minus(move, side.start), side.along) < dot(side.along, side.along):
            offset = offset_from_ring(obstacle, move)
            distance = sqrt(dot(offset, offset))
            if distance > obstacle.tolerance or obstacle.count == 1:
                result.gap, result.normal = distance, unit(offset)
    result.gap -= obstacle.radius
    return result
