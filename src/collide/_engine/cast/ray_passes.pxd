# Ray casts that do not count from the origin, or that look for the way out of a solid.
#
# The ray is never moved, since a rounded origin would give another line. A pass looks ahead from
# some distance along it, and learns of each part whether that point is inside and where the next
# edge is. The point is in an outline if an odd number of edges cross the ray beyond it. Edges that
# end on the ray are counted for the ray moved a little left and a little right (symbolic
# perturbation), and the point is inside if either count says so.
#
# Parts that meet are one solid. So a ray on its way out goes to the furthest exit of the parts
# that it is in, and looks again from just beyond, until it is in none. The caller supplies the
# candidates, which lets a compound and a world share this:
#
#     start_passes(&passes, ray, limit, options)
#     while next_pass(&passes):
#         for each shape that `pass_probe` ranks within `pass_limit`:
#             show_to_pass(&passes, shape, index)

from libc.math cimport INFINITY, fabs

from collide._engine.base.aabb cimport AABB, grown, magnitude, point_box
from collide._engine.base.constants cimport (
    CAST_OVERSHOOT, FLATTEST_SEAM, INDEX_SLACK, RAY_SEAM, SEARCH_WORK, TINY,
)
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.vec cimport (
    Vec, advanced, cross, dot, greater, largest, left_of, lesser, minus, negated, same, times, unit,
    vec,
)
from collide._engine.cast.raycast cimport (
    EdgeHit, Hit, Ray, beats, cast_at_part, distance_along, distance_to_line, edge_normal,
    finish_ray, half_chord, just_beyond, no_hit, offer_edge, side_of, side_passed, starts_inside,
)
from collide._engine.grid.rays cimport border_normal
from collide._engine.grid.squares cimport Rectangles, nearest_cell, next_rectangle, start_rectangles
from collide._engine.index.best_first cimport Probe, moving_probe
from collide._engine.index.bvh cimport NO_ITEM
from collide._engine.shape.build cimport part_at
from collide._engine.shape.geom cimport Geom, edge_end, edge_start, is_filled
from collide._engine.shape.items cimport Ranked, next_ranked, start_ranked
from collide._engine.shape.kind cimport COMPOUND, GRID


cdef struct RayOptions:
    bint solid  # whether a ray from inside hits at once, or on its way out
    double min_distance


cdef inline bint is_plain_cast(RayOptions options) noexcept nogil:
    """Whether `cast_ray` can answer, in one pass."""
    return options.solid and options.min_distance == 0


cdef struct ViewAhead:
    # One part, as seen from a point along the ray.
    bint inside
    double distance  # from the ray's origin to the next outline; infinity if there is none
    Vec normal  # there, against the ray


cdef struct RayPasses:
    const Ray* ray
    RayOptions options
    double limit
    int begun  # how many passes
    double start  # the distance from which this pass looks ahead
    double leeway  # how much further it starts for a part, for each unit of its coordinates
    Hit entry  # the nearest outline of the parts that do not hold the start
    Hit exit  # the furthest way out of those that do
    double exit_magnitude  # of that part's coordinates
    Hit hit  # the result, once `next_pass` returns False


cdef inline double probe_start(const RayPasses* passes) noexcept nogil:
    """A little before the pass's start, by more than a distance can err."""
    return passes.start * (1 - CAST_OVERSHOOT)


cdef inline Probe pass_probe(const RayPasses* passes) noexcept nogil:
    cdef const Ray* ray = passes.ray
    cdef AABB start = point_box(advanced(ray.origin, ray.forward, probe_start(passes)))
    return moving_probe(grown(start, INDEX_SLACK * (largest(ray.origin) + passes.start)),
                        ray.forward)


cdef inline double pass_limit(const RayPasses* passes) noexcept nogil:
    """Once the start is known to be inside, only the parts that hold it matter."""
    cdef bint seeks_entry = passes.begun == 1 and passes.exit.index < 0
    return just_beyond(passes.entry.reached if seeks_entry else passes.start) - probe_start(passes)


cdef inline int view_outline(const Geom* g, const RayPasses* passes, double start,
                             ViewAhead* view) except -1 nogil:
    cdef const Ray* ray = passes.ray
    cdef EdgeHit first = EdgeHit(INFINITY, NO_ITEM, False)
    cdef bint odd_on_left = False, odd_on_right = False, on_edge_along = False
    cdef double p_side, q_side, reached, further
    cdef Ranked edges
    cdef Vec p, q
    cdef int edge
    start_ranked(&edges, g, pass_probe(passes))
    while (edge := next_ranked(&edges, INFINITY)) != NO_ITEM:
        p, q = edge_start(g, edge), edge_end(g, edge)
        p_side, q_side = side_of(ray, p), side_of(ray, q)
        if lesser(p_side, q_side) > 0 or greater(p_side, q_side) < 0:
            continue
        if p_side == 0 and q_side == 0:
            reached = lesser(distance_along(ray, p), distance_along(ray, q))
            further = greater(distance_along(ray, p), distance_along(ray, q))
            if reached < start <= further:
                on_edge_along, reached = True, further
        elif p_side == 0 or q_side == 0:
            reached = distance_along(ray, p if p_side == 0 else q)
        else:
            reached = distance_to_line(ray, p, q)
        if reached >= start:
            odd_on_left ^= (p_side > 0) != (q_side > 0)
            odd_on_right ^= (p_side < 0) != (q_side < 0)
            offer_edge(&first, reached + 0.0, edge, p_side == q_side)
    view.inside = (on_edge_along or (is_filled(g) and (odd_on_left or odd_on_right))
                   or first.distance == 0)
    view.distance = first.distance
    if first.edge != NO_ITEM:
        view.normal = edge_normal(ray, edge_start(g, first.edge), edge_end(g, first.edge))
    return 0


cdef inline void widen_chord(Hit* ends, double reached, Vec normal) noexcept nogil:
    """`ends` are where the ray's line enters and leaves a convex shape."""
    if reached < ends[0].reached:
        ends[0].reached, ends[0].normal = reached, normal
    if reached > ends[1].reached:
        ends[1].reached, ends[1].normal = reached, normal


cdef inline void add_circle_chord(Vec centre, double radius, const Ray* ray,
                                  Hit* ends) noexcept nogil:
    if side_passed(centre, radius, ray) != 0:
        return
    cdef Vec offset = minus(centre, ray.origin), left = left_of(ray.forward)
    cdef double along = dot(offset, ray.forward), aside = cross(ray.forward, offset)
    cdef double half = half_chord(radius, aside)
    cdef Vec back = negated(times(ray.forward, half))
    widen_chord(ends, along - half, advanced(back, left, -aside))
    widen_chord(ends, along + half, advanced(back, left, aside))


cdef inline void add_side_crossings(Vec p, Vec q, double radius, const Ray* ray,
                                    Hit* ends) noexcept nogil:
    """Where the ray's line crosses the two straight sides of a capsule."""
    cdef Vec along = minus(q, p), offset = minus(ray.origin, p)
    cdef Vec normal = unit(edge_normal(ray, p, q))
    cdef double closing = -dot(ray.forward, normal), reached
    cdef int side
    if closing <= 0 or cross(ray.direction, along) == 0:
        return
    for side in range(-1, 2, 2):
        reached = (dot(offset, normal) + side * radius) / closing
        if 0 <= dot(advanced(offset, ray.forward, reached), along) <= dot(along, along):
            widen_chord(ends, reached, normal)


cdef inline int view_capsule(const Geom* g, const Ray* ray, double start,
                             ViewAhead* view) except -1 nogil:
    cdef Vec p = g.corners[0], q = g.corners[g.count - 1]
    cdef Hit ends[2]
    ends[0], ends[1] = no_hit(INFINITY), no_hit(-INFINITY)
    add_circle_chord(p, g.radius, ray, ends)
    if not same(p, q):
        add_circle_chord(q, g.radius, ray, ends)
        add_side_crossings(p, q, g.radius, ray, ends)
    view.inside = (starts_inside(g, ray.origin) if start == 0
                   else ends[0].reached < start <= ends[1].reached)
    view.distance = greater(ends[view.inside].reached, start)
    view.normal = ends[view.inside].normal
    if not view.inside and ends[1].reached < start:
        view.distance = INFINITY
    return 0


cdef inline int show_grid_to_pass(RayPasses* passes, const Geom* grid,
                                  long long index) except -1 nogil:
    cdef Rectangles rectangles
    cdef Geom rect
    start_rectangles(&rectangles, grid, pass_probe(passes))
    while next_rectangle(&rectangles, pass_limit(passes), &rect):
        show_part_to_pass(passes, &rect, index)
    return 0


cdef inline int show_part_to_pass(RayPasses* passes, const Geom* g,
                                  long long index) except -1 nogil:
    cdef double start = passes.start + passes.leeway * magnitude(g.box)
    cdef ViewAhead view
    if start == 0 and not starts_inside(g, passes.ray.origin):
        return cast_at_part(g, passes.ray, index, &passes.entry)
    if g.kind == GRID:
        return show_grid_to_pass(passes, g, index)
    if g.radius > 0:
        view_capsule(g, passes.ray, start, &view)
    else:
        view_outline(g, passes, start, &view)
    if not view.inside:
        if view.distance < INFINITY and beats(view.distance, index, &passes.entry):
            passes.entry.reached, passes.entry.normal = view.distance, view.normal
            passes.entry.index = index
        return 0
    if passes.options.solid:
        view.distance, view.normal = start, vec(0, 0)
    if view.distance > passes.exit.reached or (view.distance == passes.exit.reached
                                               and index < passes.exit.index):
        passes.exit.reached, passes.exit.normal = view.distance, view.normal
        passes.exit.index, passes.exit_magnitude = index, magnitude(g.box)
    return 0


cdef inline int show_to_pass(RayPasses* passes, const Geom* target,
                             long long index) except -1 nogil:
    """A hit names that index; or if it is negative, the part that was hit."""
    cdef const Geom* part
    cdef Ranked parts
    cdef int item
    if target.kind != COMPOUND:
        return show_part_to_pass(passes, target, max(index, 0))
    start_ranked(&parts, target, pass_probe(passes))
    while (item := next_ranked(&parts, pass_limit(passes))) != NO_ITEM:
        part = part_at(target, item)
        show_part_to_pass(passes, part, part.number if index < 0 else index)
    return 0


cdef inline void start_passes(RayPasses* passes, const Ray* ray, double limit,
                              RayOptions options) noexcept nogil:
    passes.ray, passes.limit, passes.options = ray, limit, options
    passes.begun, passes.start, passes.leeway = 0, options.min_distance, 0
    passes.entry = passes.hit = no_hit(limit)


cdef inline void step_past_exit(RayPasses* passes) noexcept nogil:
    """The two sides of a seam round differently, and more so the flatter the ray meets it."""
    cdef double steepness = fabs(dot(unit(passes.exit.normal), passes.ray.forward))
    cdef double size = largest(passes.ray.origin) + passes.exit.reached + passes.exit_magnitude
    passes.leeway = RAY_SEAM / greater(steepness, FLATTEST_SEAM)
    passes.start = passes.exit.reached + passes.leeway * size + TINY


cdef inline int next_pass(RayPasses* passes) except -1 nogil:
    """Returns False once `hit` is the result."""
    cdef bint goes_on = False
    check_interrupt(SEARCH_WORK)
    if passes.begun == 0:
        goes_on = passes.start <= passes.limit
    elif passes.exit.index < 0:
        if passes.begun == 1:
            passes.hit = passes.entry
    elif passes.exit.reached > passes.limit:
        passes.hit.index = -1
    else:
        passes.hit = passes.exit
        goes_on = not passes.options.solid
        step_past_exit(passes)
    passes.begun, passes.exit = passes.begun + 1, no_hit(-1)
    if not goes_on:
        finish_ray(passes.ray, &passes.hit)
    return goes_on


cdef inline int raycast_with_options(const Geom* target, const Ray* ray, double limit,
                                     RayOptions options, long long index,
                                     Hit* hit) except -1 nogil:
    """`index` is as for `show_to_pass`."""
    cdef RayPasses passes
    start_passes(&passes, ray, limit, options)
    while next_pass(&passes):
        show_to_pass(&passes, target, index)
    hit[0] = passes.hit
    if target.kind == GRID and index < 0 <= hit.index:
        hit.index = nearest_cell(target, hit.point)
        hit.normal = border_normal(target, hit.index, hit.point, hit.normal, ray.direction)
    return 0
