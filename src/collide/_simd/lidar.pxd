# Draws convex quadrilaterals into a lidar's depth buffer: see `_engine/scene/lidar.pxd`.
#
# The first loop runs across quads, and finds the one or two edges of each that face the sensor. The
# second runs across the beams within each quad's silhouette. A beam enters a convex shape where it
# has crossed the lines of all the facing edges, so its depth is the greater of the two.

from libc.math cimport INFINITY, fabs
from libc.stdint cimport int64_t, uint64_t

from collide._engine.base.constants cimport END_ON, MIN_CELL_SIZE
from collide._engine.base.platform cimport lowest_bit
from collide._engine.base.rotation cimport turned
from collide._engine.base.vec cimport Vec, cross, either, greater, largest, lesser, minus, same, vec
from collide._engine.scene.beams cimport (
    BEAM_GROUP, Beams, bearing_from, padded_count, sector_start, unflipped, wraps,
)
from collide._engine.scene.sensor cimport MAX_QUADS, Quads, Sensor, inset


cdef struct FacingEdges:
    # For each quad, two edges in the sensor's frame, as `cross(start, along)` and `along`.
    double height[2][MAX_QUADS]
    double along_x[2][MAX_QUADS]
    double along_y[2][MAX_QUADS]


cdef inline Vec quad_offset(const Quads* quads, int corner, int i, Vec origin) noexcept nogil:
    return vec(quads.x[corner][i] - origin.x, quads.y[corner][i] - origin.y)


cdef inline double facing_count(Vec p, Vec q, double least) noexcept nogil:
    """1 if the edge faces the sensor, and 0 if not; 8 if it is too short or seen too nearly end on.

    `least` is the shortest length, and distance from the sensor to its line, that can be trusted.
    """
    cdef Vec along = minus(q, p)
    cdef double height = cross(p, along), extent = largest(along)
    cdef bint is_unclear = (extent > 0) & ((extent <= least) | (fabs(height) <= least * extent))
    return 8.0 if is_unclear else 1.0 if height < 0 else 0.0


cdef inline void store_edge(FacingEdges* edges, int which, int i, Vec p, Vec q,
                            Vec to_local) noexcept nogil:
    cdef Vec along = turned(minus(q, p), to_local)
    edges.height[which][i] = cross(p, minus(q, p))
    edges.along_x[which][i], edges.along_y[which][i] = along.x, along.y


cdef inline void find_facing_edges(Sensor* sensor, FacingEdges* edges) noexcept nogil:
    cdef Quads* quads = &sensor.quads
    cdef Vec origin = sensor.origin, to_local = sensor.to_local, a, b, c, d, p, q, r, s
    cdef double start = sensor.beams.start, least, ab, bc, cd, da, facing, first, last
    cdef int i
    for i in range(padded_count(quads.count)):
        a, b = quad_offset(quads, 0, i, origin), quad_offset(quads, 1, i, origin)
        c, d = quad_offset(quads, 2, i, origin), quad_offset(quads, 3, i, origin)
        least = END_ON * (greater(greater(largest(a), largest(b)), greater(largest(c), largest(d)))
                          + END_ON * largest(origin)) + MIN_CELL_SIZE
        ab, bc = facing_count(a, b, least), facing_count(b, c, least)
        cd, da = facing_count(c, d, least), facing_count(d, a, least)
        # The first facing edge in the ring's order is p to q, and the last is r to s.
        p = either(ab > 0, a, either(bc > 0, b, either(cd > 0, c, d)))
        q = either(ab > 0, b, either(bc > 0, c, either(cd > 0, d, a)))
        r = either(da > 0, d, either(cd > 0, c, either(bc > 0, b, a)))
        s = either(da > 0, a, either(cd > 0, d, either(bc > 0, c, b)))
        store_edge(edges, 0, i, p, q, to_local)
        store_edge(edges, 1, i, r, s, to_local)
        # Seen from outside, the facing edges run clockwise: from p to s, or else from r to q.
        first = bearing_from(start, turned(either(same(q, r), s, q), to_local))
        last = bearing_from(start, turned(either(same(q, r), p, r), to_local))
        first, facing = unflipped(first, last), (ab + bc) + (cd + da)
        quads.first[i], quads.last[i] = first if (facing > 0) & (facing < 3) else -1, last


cdef inline bint fill_between(Sensor* sensor, const FacingEdges* edges, int i, double first,
                              double last) noexcept nogil:
    """Returns whether any beam is too near to either bearing to be sure of."""
    cdef const Beams* beams = sensor.beams
    cdef double slack = sensor.slack, within, depth
    cdef Py_ssize_t start = sector_start(beams, greater(first - slack, 0), 0) & -BEAM_GROUP, k
    cdef Py_ssize_t count = padded_count(sector_start(beams, lesser(last + slack, 4), 1) - start)
    cdef const double* bearings = beams.bearings + start
    cdef const double* cosines = beams.cosines + start
    cdef const double* sines = beams.sines + start
    cdef double* depths = sensor.depths + start
    cdef double p_height = edges.height[0][i], r_height = edges.height[1][i]
    cdef Vec p_along = vec(edges.along_x[0][i], edges.along_y[0][i])
    cdef Vec r_along = vec(edges.along_x[1][i], edges.along_y[1][i])
    cdef int64_t doubts = 0
    for k in range(count):
        within = inset(bearings[k], first, last)
        depth = greater(p_height / cross(vec(cosines[k], sines[k]), p_along),
                        r_height / cross(vec(cosines[k], sines[k]), r_along))
        depths[k] = lesser(depth if within > slack else INFINITY, depths[k])
        doubts |= fabs(within) <= slack
    return doubts != 0


cdef inline uint64_t draw_quads(Sensor* sensor) noexcept nogil:
    """Returns the mask of the quads that have beams left for the exact kernel."""
    cdef uint64_t left = ~sensor.quads.skipped & (<uint64_t>-1 >> (MAX_QUADS - sensor.quads.count))
    cdef uint64_t unsure = 0
    cdef FacingEdges edges
    cdef double first, last
    cdef bint has_doubts
    cdef int i
    find_facing_edges(sensor, &edges)
    while left:
        i, left = lowest_bit(left), left & (left - 1)
        first, last, has_doubts = sensor.quads.first[i], sensor.quads.last[i], False
        if first < 0:
            unsure |= <uint64_t>1 << i
            continue
        if wraps(first, last):
            has_doubts, first = fill_between(sensor, &edges, i, first, 5), -1
        has_doubts |= fill_between(sensor, &edges, i, first, last)
        unsure |= <uint64_t>has_doubts << i
    return unsure
