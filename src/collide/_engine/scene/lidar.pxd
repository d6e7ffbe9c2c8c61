# A lidar scan, drawn into a depth buffer with one place for each beam.
#
# No beam searches for shapes. Each box, edge or circle finds the beams between the bearings of its
# two ends, and lowers their depths in one loop without branches. The scene is drawn from near to
# far, and a subtree is skipped if every beam that points at it has already stopped short.
#
# A beam that is clear of both ends by more than rounding hits for certain, and one that is outside
# them by as much misses for certain. The few in between go to the exact ray kernel, as do the beams
# along an edge that is seen end on. So no beam slips between shapes that meet. What a shape gives a
# beam depends on nothing else, so neither the order of drawing nor an index changes the result.
#
# Source: Greene, Kass and Miller, "Hierarchical Z-Buffer Visibility" (1993), in one dimension.

from libc.math cimport INFINITY, fabs, sqrt
from libc.stdint cimport uint64_t

from collide._engine.base.aabb cimport AABB, box_around, box_holds, is_empty, magnitude, point_box
from collide._engine.base.constants cimport (
    CAST_OVERSHOOT, FEW_EDGES, INDEX_SLACK, MIN_EXTENT, NEAR_CIRCLE,
)
from collide._engine.base.platform cimport lowest_bit
from collide._engine.base.rotation cimport turned
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.vec cimport (
    Vec, cross, dot, largest, left_of, lesser, minus, negated, plus, same, times, unit, vec,
)
from collide._engine.cast.raycast cimport Hit, Ray, cast_at_part, half_chord, no_hit, starts_inside
from collide._engine.index.angular_bins cimport box_seen_from, find_silhouette
from collide._engine.index.best_first cimport (
    BestFirst, next_best, squared_gap, start_best_first, still_probe,
)
from collide._engine.index.bvh cimport BVH, NO_ITEM
from collide._engine.scene.beams cimport (
    BEAM_GROUP, BeamSpan, Beams, beams_between, bearing_from, unflipped,
)
from collide._engine.scene.scene cimport (
    Candidate, Scene, SceneCursor, next_in_scene, prune_scene_search, shape_scene,
    start_scene_search,
)
from collide._engine.scene.sensor cimport MAX_QUADS, Quads, Sensor, beam_ray, inset
from collide._engine.shape.build cimport plain_geom
from collide._engine.shape.geom cimport (
    Geom, clear, edge_count, edge_end, edge_start, is_box, vertices,
)
from collide._engine.shape.items cimport Ranked, next_ranked, start_ranked
from collide._engine.shape.kind cimport COMPOUND, GRID, POLYGON


cdef inline int cast_beams(Sensor* sensor, const Geom* g, int first, int stop) except -1 nogil:
    """By the exact kernel."""
    cdef Ray ray
    cdef Hit hit
    cdef int beam
    for beam in range(first, stop):
        ray, hit = beam_ray(sensor, beam), no_hit(sensor.depths[beam])
        cast_at_part(g, &ray, 0, &hit)
        sensor.depths[beam] = hit.reached
        check_interrupt(2)
    return 0


cdef inline int cast_span(Sensor* sensor, const Geom* g, BeamSpan span) except -1 nogil:
    if span.wraps:
        cast_beams(sensor, g, span.first, sensor.beams.count)
    return cast_beams(sensor, g, 0 if span.wraps else span.first, span.stop)


cdef inline int cast_near(Sensor* sensor, const Geom* g, double bearing) except -1 nogil:
    return cast_span(sensor, g, beams_between(sensor.beams, bearing, bearing, 2 * sensor.slack))


cdef inline BeamSpan beams_toward(const Sensor* sensor, AABB b) noexcept nogil:
    """Those that may meet a box, which is given as `box_seen_from` the sensor."""
    cdef const Beams* beams = sensor.beams
    cdef Vec first, last
    if box_holds(b, point_box(vec(0, 0))):
        return BeamSpan(0, beams.count, False)
    find_silhouette(b, &first, &last)
    return beams_between(beams, bearing_from(beams.start, turned(first, sensor.to_local)),
                         bearing_from(beams.start, turned(last, sensor.to_local)), 2 * sensor.slack)


cdef inline int cast_at_whole(Sensor* sensor, const Geom* g) except -1 nogil:
    if starts_inside(g, sensor.origin):
        sensor.is_buried = True
        return 0
    return cast_span(sensor, g, beams_toward(sensor, box_seen_from(g.box, sensor.origin)))


cdef inline int settle_quad(Sensor* sensor, int i) except -1 nogil:
    """Casts the beams that the vector loop left."""
    cdef const Quads* quads = &sensor.quads
    cdef Vec ring[4]
    cdef Geom quad
    cdef int corner
    for corner in range(4):
        ring[corner] = vec(quads.x[corner][i], quads.y[corner][i])
    clear(&quad)
    quad.kind, quad.count, quad.ring, quad.box = POLYGON, 4, ring, box_around(ring, 4)
    if quads.first[i] < 0:
        return cast_at_whole(sensor, &quad)
    cast_near(sensor, &quad, quads.first[i])
    return cast_near(sensor, &quad, quads.last[i])


cdef inline int flush_quads(Sensor* sensor) except -1 nogil:
    cdef int count = sensor.quads.count
    cdef uint64_t unsure = sensor.draw_quads(sensor) if count else 0
    sensor.quads.count = sensor.quads.skipped = 0
    sensor.drawn += count
    while unsure and not sensor.is_buried:
        settle_quad(sensor, lowest_bit(unsure))
        unsure &= unsure - 1
    return check_interrupt(count * (1 + sensor.beams.count // 256))


cdef inline bint culls_hidden(const Sensor* sensor) noexcept nogil:
    """Asking what is hidden costs more than drawing it, until there is much of it."""
    return sensor.drawn >= MAX_QUADS + sensor.beams.count // 8


cdef inline int add_quad(Sensor* sensor, Vec a, Vec b, Vec c, Vec d) except -1 nogil:
    cdef Quads* quads = &sensor.quads
    cdef int i = quads.count
    quads.x[0][i], quads.x[1][i], quads.x[2][i], quads.x[3][i] = a.x, b.x, c.x, d.x
    quads.y[0][i], quads.y[1][i], quads.y[2][i], quads.y[3][i] = a.y, b.y, c.y, d.y
    quads.count += 1
    # Culling needs depths that are up to date.
    if quads.count >= (2 * BEAM_GROUP if culls_hidden(sensor) else MAX_QUADS):
        flush_quads(sensor)
    return 0


cdef inline int add_edge_quad(Sensor* sensor, Vec p, Vec q) except -1 nogil:
    return add_quad(sensor, p, q, q, p)


cdef inline void fill_circle(Sensor* sensor, Vec centre, double radius, int start, int stop,
                             double first, double last) noexcept nogil:
    """The centre is in the sensor's frame. It takes the beams that are clearly within the span."""
    cdef const double* bearings = sensor.beams.bearings
    cdef const double* cosines = sensor.beams.cosines
    cdef const double* sines = sensor.beams.sines
    cdef double* depths = sensor.depths
    cdef double slack = sensor.slack, depth
    cdef Py_ssize_t k
    cdef Vec forward
    for k in range(start, stop):
        forward = vec(cosines[k], sines[k])
        depth = dot(forward, centre) - half_chord(radius, cross(forward, centre))
        depths[k] = lesser(depth if inset(bearings[k], first, last) > slack else INFINITY,
                           depths[k])


cdef inline int draw_circle(Sensor* sensor, const Geom* g, Vec centre) except -1 nogil:
    """One end of a round shape."""
    cdef const Beams* beams = sensor.beams
    centre = turned(minus(centre, sensor.origin), sensor.to_local)
    cdef double squared = dot(centre, centre), tangent = squared - g.radius * g.radius
    if tangent <= NEAR_CIRCLE * squared + MIN_EXTENT:
        return cast_at_whole(sensor, g)
    cdef Vec middle = times(centre, sqrt(tangent)), aside = times(left_of(centre), g.radius)
    cdef double last = bearing_from(beams.start, plus(middle, aside))
    cdef double first = unflipped(bearing_from(beams.start, minus(middle, aside)), last)
    cdef BeamSpan span = beams_between(beams, first, last, 2 * sensor.slack)
    sensor.drawn += 1
    if span.wraps:
        fill_circle(sensor, centre, g.radius, span.first, beams.count, first, 5)
        fill_circle(sensor, centre, g.radius, 0, span.stop, -1, last)
    else:
        fill_circle(sensor, centre, g.radius, span.first, span.stop, first, last)
    if beams.bearings[span.first] <= first + 2 * sensor.slack:
        cast_near(sensor, g, first)
    if span.stop and beams.bearings[span.stop - 1] >= last - 2 * sensor.slack:
        cast_near(sensor, g, last)
    return check_interrupt(1 + beams.count // 64)


cdef inline int draw_round(Sensor* sensor, const Geom* g) except -1 nogil:
    """A circle; or a capsule, as two circles and the side that is towards the sensor."""
    cdef Vec p = g.corners[0], q = g.corners[g.count - 1], outward
    draw_circle(sensor, g, p)
    if same(p, q):
        return 0
    draw_circle(sensor, g, q)
    outward = times(left_of(unit(minus(q, p))), g.radius)
    cdef double height = cross(minus(p, sensor.origin), unit(minus(q, p)))
    # The side's ends are rounded, so a sensor just outside the capsule could lie on it.
    if fabs(fabs(height) - g.radius) <= INDEX_SLACK * (magnitude(g.box) + largest(sensor.origin)):
        return cast_at_whole(sensor, g)
    if height <= 0:
        outward = negated(outward)
    return add_edge_quad(sensor, plus(p, outward), plus(q, outward))


cdef inline bint is_any_depth_beyond(const Sensor* sensor, int first, int stop,
                                     double distance) noexcept nogil:
    cdef int beam
    for beam in range(first, stop):
        if sensor.depths[beam] >= distance:
            return True
    return False


cdef inline double gap_if_visible(const void* seen_by, AABB b, double limit) noexcept nogil:
    """A GapBound: infinity if nothing in the box can lower a depth, and else zero."""
    cdef const Sensor* sensor = <const Sensor*>seen_by
    if not culls_hidden(sensor):
        return 0
    b = box_seen_from(b, sensor.origin)
    cdef double distance = sqrt(squared_gap(b, point_box(vec(0, 0)))) * (1 - CAST_OVERSHOOT)
    cdef BeamSpan span = beams_toward(sensor, b)
    if span.wraps and is_any_depth_beyond(sensor, span.first, sensor.beams.count, distance):
        return 0
    return 0 if is_any_depth_beyond(sensor, 0 if span.wraps else span.first, span.stop,
                                    distance) else INFINITY


cdef inline int draw_outline(Sensor* sensor, const Geom* g) except -1 nogil:
    cdef Ranked edges
    cdef int edge
    if g.count <= FEW_EDGES:
        for edge in range(edge_count(g)):
            add_edge_quad(sensor, edge_start(g, edge), edge_end(g, edge))
        return 0
    start_ranked(&edges, g, still_probe(point_box(sensor.origin)))
    edges.search.pruning.gap, edges.search.pruning.shape = gap_if_visible, sensor
    while (edge := next_ranked(&edges, sensor.squared_range)) != NO_ITEM:
        add_edge_quad(sensor, edge_start(g, edge), edge_end(g, edge))
    return 0


cdef inline bint is_in_range(const Sensor* sensor, AABB b) noexcept nogil:
    return not is_empty(b) and squared_gap(point_box(sensor.origin), b) <= sensor.squared_range


cdef inline int draw_shape(Sensor* sensor, const Geom* g) except -1 nogil:
    """Call `flush_quads` after the last one."""
    cdef const Vec* ring
    cdef Scene parts
    if is_box(g):
        return add_quad(sensor, g.corners[0], g.corners[1], g.corners[2], g.corners[3])
    if sensor.is_buried or not is_in_range(sensor, g.box):
        return 0
    g = plain_geom(g)
    if g.kind == COMPOUND:
        parts = shape_scene(g)
        return draw_scene(sensor, &parts)
    if g.winding != 0 and g.count <= 4:
        ring = vertices(g)
        if g.winding > 0:
            return add_quad(sensor, ring[0], ring[1], ring[2], ring[g.count - 1])
        return add_quad(sensor, ring[g.count - 1], ring[2], ring[1], ring[0])
    if starts_inside(g, sensor.origin):
        sensor.is_buried = True
        return 0
    if g.kind == GRID:
        return sensor.draw_grid(sensor, g)
    return draw_round(sensor, g) if g.radius > 0 else draw_outline(sensor, g)


cdef inline int draw_scene(Sensor* sensor, const Scene* scene) except -1 nogil:
    """Its shape must not be a posed one."""
    cdef SceneCursor cursor
    cdef Candidate found
    start_scene_search(&cursor, scene, still_probe(point_box(sensor.origin)))
    prune_scene_search(&cursor, gap_if_visible, sensor)
    while not sensor.is_buried and next_in_scene(&cursor, sensor.squared_range, &found):
        draw_shape(sensor, found.shape)
    return 0


cdef inline int draw_listed(Sensor* sensor, const Geom* shapes, const BVH* tree,
                            Py_ssize_t ignored) except -1 nogil:
    """The shapes that the tree was built over."""
    cdef BestFirst search
    cdef int item
    search.probe = still_probe(point_box(sensor.origin))
    start_best_first(&search, tree)
    search.pruning.gap, search.pruning.shape = gap_if_visible, sensor
    while not sensor.is_buried and (item := next_best(&search, sensor.squared_range)) != NO_ITEM:
        if item != ignored:
            draw_shape(sensor, shapes + item)
    return 0
