# Ray casts.
#
# A ray meets an edge if the edge's ends are not both on one side of it. Each vertex's side is
# decided exactly, and the same for both edges that share it, so the cast is watertight: no ray
# slips between edges (as in Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection", 2013).
# Only the distance is rounded. Parts and edges are tried nearest first through their index.

from libc.math cimport INFINITY, NAN, fabs, frexp, ldexp, sqrt

from collide._engine.base.aabb cimport box_holds, is_empty, point_box
from collide._engine.base.constants cimport CAST_OVERSHOOT, EPSILON, FEW_EDGES
from collide._engine.base.expansion cimport Reach
from collide._engine.base.predicates cimport cross_of, edge_gap, reach_of
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.vec cimport (
    Vec, advanced, cross, dot, greater, highest_bit, largest, left_of, lesser, minus, negated, same,
    sign, times, unit, vec,
)
from collide._engine.grid.cells cimport square_window
from collide._engine.grid.clearance cimport expect_rays
from collide._engine.grid.grid cimport cell_index, grid_holds_point, shape_window
from collide._engine.grid.march cimport Arrival, march_ray
from collide._engine.grid.rays cimport border_normal
from collide._engine.grid.squares cimport RankedSquare, Squares, next_square, start_squares
from collide._engine.index.best_first cimport Probe, moving_probe
from collide._engine.index.bvh cimport NO_ITEM
from collide._engine.overlap.outline cimport locate
from collide._engine.shape.build cimport part_at
from collide._engine.shape.geom cimport Geom, edge_count, edge_end, edge_start, vertices
from collide._engine.shape.items cimport Ranked, next_ranked, start_ranked
from collide._engine.shape.kind cimport COMPOUND, GRID


cdef struct Ray:
    Vec origin
    Vec direction  # the user's, scaled without rounding, so that tests against it are exact
    double length  # of `direction`
    Vec forward  # of length one


cdef struct Hit:
    # Of a ray or a sweep.
    double reached  # a distance or a fraction; while searching, the limit
    Vec point
    Vec normal
    long long index  # -1 for a miss


cdef inline bint is_direction(Vec v) noexcept nogil:
    return (fabs(v.x) < INFINITY) & (fabs(v.y) < INFINITY) & (largest(v) > 0)


cdef inline Ray ray_from(Vec origin, Vec direction) noexcept nogil:
    cdef Ray ray
    cdef int exponent
    if direction.x == 0 or direction.y == 0:  # so that distances along an axis need no rounding
        direction = vec(sign(direction.x), sign(direction.y))
    elif not 1e-3 < largest(direction) < 1e3:
        frexp(largest(direction), &exponent)
        direction = vec(ldexp(direction.x, -exponent), ldexp(direction.y, -exponent))
    ray.origin, ray.direction, ray.length = origin, direction, sqrt(dot(direction, direction))
    ray.forward = vec(direction.x / ray.length, direction.y / ray.length)
    return ray


cdef inline Probe ray_probe(const Ray* ray) noexcept nogil:
    return moving_probe(point_box(ray.origin), ray.forward)


cdef inline Hit no_hit(double reached) noexcept nogil:
    cdef Hit hit
    hit.reached, hit.point, hit.normal, hit.index = reached, vec(NAN, NAN), vec(0, 0), -1
    return hit


cdef inline bint beats(double reached, long long index, const Hit* best) noexcept nogil:
    """Ties go to the lowest index. Any hit beats a miss whose limit it is within."""
    return reached < best.reached or (
        reached == best.reached and <unsigned long long>index < <unsigned long long>best.index)


cdef inline double just_beyond(double reached) noexcept nogil:
    return lesser(reached * (1 + CAST_OVERSHOOT), 1e308)


cdef inline double search_limit(const Hit* best) noexcept nogil:
    """A little beyond the best hit, so that the order of the search never changes the result."""
    return just_beyond(best.reached)


cdef inline void finish_ray(const Ray* ray, Hit* hit) noexcept nogil:
    if hit.index < 0:
        hit[0] = no_hit(INFINITY)
    else:
        hit.point = vec(ray.origin.x + ray.forward.x * hit.reached,
                        ray.origin.y + ray.forward.y * hit.reached)
        if largest(hit.normal) > 0:
            hit.normal = unit(vec(hit.normal.x + 0.0, hit.normal.y + 0.0))


cdef enum:
    UNKNOWN = -2  # from a filter that is unsure, where -1 is NO_ITEM


cdef struct EdgeHit:
    # The first edge of one outline that the ray meets so far.
    double distance  # until an edge is met, the limit
    int edge
    bint is_along  # the edge lies along the ray, and so has no normal


cdef inline double side_of(const Ray* ray, Vec v) noexcept nogil:
    return cross_of(vec(0, 0), ray.direction, ray.origin, v)


cdef inline double distance_along(const Ray* ray, Vec v) noexcept nogil:
    return dot(minus(v, ray.origin), ray.forward)


cdef inline double distance_to_vertex(const Ray* ray, Vec v) noexcept nogil:
    cdef double along = distance_along(ray, v)
    return along if along > 0 else INFINITY


cdef inline double distance_to_line(const Ray* ray, Vec p, Vec q) noexcept nogil:
    """To the line pq, which is not parallel to the ray. Negative if it is behind the origin."""
    cdef double share  # of the ray's direction
    # Axis-aligned edges on one line give the very same distance, so that ties there are true ties.
    if p.x == q.x:
        share = (p.x - ray.origin.x) / ray.direction.x
    elif p.y == q.y:
        share = (p.y - ray.origin.y) / ray.direction.y
    else:
        share = cross_of(ray.origin, p, p, q) / cross_of(vec(0, 0), ray.direction, p, q)
    return share * ray.length


cdef inline double distance_to_edge(const Ray* ray, Vec p, Vec q, double p_side,
                                    double q_side) noexcept nogil:
    """For an edge that meets the ray's line, and that the origin is not on."""
    if p_side == 0 or q_side == 0:
        return lesser(distance_to_vertex(ray, p) if p_side == 0 else INFINITY,
                      distance_to_vertex(ray, q) if q_side == 0 else INFINITY)
    cdef double reached = distance_to_line(ray, p, q)
    return reached if reached >= 0 else INFINITY


cdef inline Vec edge_normal(const Ray* ray, Vec p, Vec q) noexcept nogil:
    """Not yet of length one: `finish_ray` does that, for the winner alone."""
    cdef double facing = cross(ray.direction, minus(q, p))
    return times(left_of(minus(q, p)), sign(facing)) if facing else negated(ray.direction)


cdef inline void offer_edge(EdgeHit* first, double reached, int edge, bint is_along) noexcept nogil:
    """Ties go to an edge that has a normal, and then to the lowest."""
    if reached == INFINITY or reached > first.distance:
        return
    if reached < first.distance or first.edge == NO_ITEM or (
            edge < first.edge if is_along == first.is_along else first.is_along):
        first.distance, first.edge, first.is_along = reached, edge, is_along


cdef inline void try_edge(const Geom* g, const Ray* ray, int edge, double p_side, double q_side,
                          EdgeHit* first) noexcept nogil:
    if lesser(p_side, q_side) <= 0 <= greater(p_side, q_side):
        offer_edge(first, distance_to_edge(ray, edge_start(g, edge), edge_end(g, edge), p_side,
                                           q_side), edge, p_side == q_side)


cdef inline int entry_edge(const Geom* g, const Ray* ray) noexcept nogil:
    """For a convex ring: the edge where the ray's line goes in, NO_ITEM, or if unsure UNKNOWN."""
    cdef const Vec* ring = vertices(g)
    cdef unsigned int on_left = 0, entries
    cdef double doubt = INFINITY, left, right
    cdef int i
    for i in range(g.count):
        left = ray.direction.x * (ring[i].y - ray.origin.y)
        right = ray.direction.y * (ring[i].x - ray.origin.x)
        on_left |= <unsigned int>(left > right) << i
        doubt = lesser(doubt, fabs(left - right) - 4 * EPSILON * (fabs(left) + fabs(right)))
    # Bit i marks an edge whose ends are on opposite sides. One of the two faces the ray.
    entries = on_left ^ (on_left >> 1 | (on_left & 1) << (g.count - 1))
    entries &= on_left if g.winding > 0 else ~on_left
    if not doubt > 0:
        return UNKNOWN
    return highest_bit(entries) if entries else NO_ITEM


cdef inline int cast_at_outline(const Geom* g, const Ray* ray, Hit* best) except -1 nogil:
    cdef EdgeHit first = EdgeHit(best.reached, NO_ITEM, False)
    cdef Ranked edges
    cdef double p_side, q_side
    cdef int edge = entry_edge(g, ray) if g.winding and g.count <= FEW_EDGES else UNKNOWN
    if edge == NO_ITEM:
        return 0
    if edge != UNKNOWN:
        try_edge(g, ray, edge, 1, -1, &first)
    elif g.count <= FEW_EDGES and g.following == NULL:
        p_side = side_of(ray, vertices(g)[0])
        for edge in range(edge_count(g)):
            q_side = side_of(ray, edge_end(g, edge))
            try_edge(g, ray, edge, p_side, q_side, &first)
            p_side = q_side
    else:
        start_ranked(&edges, g, ray_probe(ray))
        while (edge := next_ranked(&edges, just_beyond(first.distance))) != NO_ITEM:
            try_edge(g, ray, edge, side_of(ray, edge_start(g, edge)),
                     side_of(ray, edge_end(g, edge)), &first)
    if first.edge != NO_ITEM:
        best.reached, best.index = first.distance, 0
        best.normal = edge_normal(ray, edge_start(g, first.edge), edge_end(g, first.edge))
    return 0


cdef inline double aside_slack(const Ray* ray, Vec offset) noexcept nogil:
    """More than the rounding in `cross(ray.forward, offset)`, and less than an index allows."""
    return 8 * EPSILON * (fabs(ray.forward.x * offset.y) + fabs(ray.forward.y * offset.x))


cdef inline int side_passed(Vec centre, double radius, const Ray* ray) noexcept nogil:
    """1 or -1 if the circle is clear of the ray's line, to its left or right; else 0.

    The slack keeps a ray from slipping between two circles that just touch.
    """
    cdef Vec offset = minus(centre, ray.origin)
    cdef double aside = cross(ray.forward, offset), reach = radius + aside_slack(ray, offset)
    return (aside > reach) - (aside < -reach)


cdef inline double half_chord(double radius, double aside) noexcept nogil:
    """Of a circle, along a line that passes its centre at this distance."""
    return sqrt(greater(radius - fabs(aside), 0) * (radius + fabs(aside)))


cdef inline void cast_at_circle(Vec centre, double radius, const Ray* ray,
                                Hit* best) noexcept nogil:
    """The ray's line must meet it."""
    cdef Vec offset = minus(centre, ray.origin)
    cdef double along = dot(offset, ray.forward), aside = cross(ray.forward, offset)
    if along <= 0:
        return
    cdef double half = half_chord(radius, aside)
    if beats(greater(along - half, 0), 0, best):
        best.reached, best.index = greater(along - half, 0), 0
        best.normal = negated(advanced(times(ray.forward, half), left_of(ray.forward), aside))


cdef inline void cast_at_capsule(const Geom* g, const Ray* ray, Hit* best) noexcept nogil:
    cdef Vec p = g.corners[0], q = g.corners[g.count - 1], normal, along = minus(q, p)
    cdef int p_side = side_passed(p, g.radius, ray), q_side
    if p_side == 0:
        cast_at_circle(p, g.radius, ray, best)
    if same(p, q):
        return
    q_side = side_passed(q, g.radius, ray)
    if q_side == 0:
        cast_at_circle(q, g.radius, ray, best)
    elif q_side == p_side:
        return
    normal = unit(edge_normal(ray, p, q))
    cdef double height = dot(minus(ray.origin, p), normal), closing = -dot(ray.forward, normal)
    if height <= 0 or closing <= 0 or cross(ray.direction, along) == 0:
        return
    cdef double reached = greater(height - g.radius, 0) / closing
    if beats(reached, 0, best) and 0 <= dot(
            advanced(minus(ray.origin, p), ray.forward, reached), along) <= dot(along, along):
        best.reached, best.normal, best.index = reached, normal, 0


cdef inline int starts_inside(const Geom* g, Vec origin) except -1 nogil:
    cdef Reach reach
    if not box_holds(g.box, point_box(origin)):
        return False
    if g.kind == GRID:
        return grid_holds_point(g, origin)
    if g.radius == 0:
        return locate(g, origin) != 0
    reach = reach_of(g.radius, 0, 0)
    return edge_gap(origin, g.corners[0], g.corners[g.count - 1], &reach) <= 0


cdef inline int cast_at_grid(const Geom* grid, const Ray* ray, Hit* best) except -1 nogil:
    cdef Arrival found
    check_interrupt((grid.cells.rows + grid.cells.columns) // 8)
    expect_rays(grid.cells, 1)
    if not march_ray(grid, ray.origin, ray.direction, ray.length, best.reached, &found):
        return cast_at_cells(grid, ray, best)
    if found.distance < INFINITY and found.distance <= best.reached:
        best.reached, best.normal = found.distance, found.normal
        best.index = cell_index(grid.cells, <int>found.cell.y, <int>found.cell.x)
    return 0


cdef inline int cast_at_cells(const Geom* grid, const Ray* ray, Hit* best) except -1 nogil:
    """Tries the solid cells near the ray as rectangles, nearest first."""
    cdef Squares cells
    cdef RankedSquare cell
    cdef Geom rect
    start_squares(&cells, grid, ray_probe(ray), True)
    while next_square(&cells, search_limit(best), &cell):
        shape_window(&rect, &cells.lattice, square_window(cell.square))
        cast_at_part(&rect, ray, cell_index(grid.cells, cell.square.row, cell.square.column), best)
    if best.index >= 0:
        best.normal = border_normal(grid, best.index,
                                    advanced(ray.origin, ray.forward, best.reached), best.normal,
                                    ray.direction)
    return 0


cdef inline int cast_at_part(const Geom* g, const Ray* ray, long long index,
                             Hit* hit) except -1 nogil:
    """As `cast_ray`, for a shape that is no compound."""
    cdef Hit own = no_hit(hit.reached)
    if g.kind == GRID:
        if not is_empty(g.box):
            cast_at_grid(g, ray, &own)
    elif starts_inside(g, ray.origin):
        own.reached = own.index = 0
    elif g.radius > 0:
        cast_at_capsule(g, ray, &own)
    else:
        cast_at_outline(g, ray, &own)
    if index < 0:
        index = own.index
    if own.index >= 0 and beats(own.reached, index, hit):
        hit.reached, hit.normal, hit.index = own.reached, own.normal, index
    return 0


cdef inline int cast_ray(const Geom* target, const Ray* ray, long long index,
                         Hit* hit) except -1 nogil:
    """Improves `hit` if it can, naming that index; or if it is negative, the part or cell hit."""
    cdef Ranked parts
    cdef const Geom* part
    cdef int item
    if target.kind != COMPOUND:
        return cast_at_part(target, ray, index, hit)
    start_ranked(&parts, target, ray_probe(ray))
    while (item := next_ranked(&parts, search_limit(hit))) != NO_ITEM:
        part = part_at(target, item)
        cast_at_part(part, ray, part.number if index < 0 else index, hit)
    return 0


cdef inline int geom_raycast(const Geom* target, const Ray* ray, double limit,
                             Hit* hit) except -1 nogil:
    hit[0] = no_hit(limit)
    cast_ray(target, ray, -1, hit)
    finish_ray(ray, hit)
    return 0
