# The separating axis test (SAT) for two blocks of convex rings.
#
# Two convex polygons are apart exactly if all of one lies beyond an edge of the other (Ericson,
# Real-Time Collision Detection, 5.2.1). So the greatest separation over all edges is positive if
# they are apart, and negative if they overlap. It takes a third of the work of testing edge against
# edge. Normals are not normalised, since only the sign is wanted.

from libc.math cimport INFINITY, fabs

from collide._engine.base.constants cimport EPSILON
from collide._engine.base.vec cimport Vec, dot, greater, lesser, minus, right_of, times
from collide._engine.lanes.lanes cimport (
    LANES, Bounds, Lanes, Mask, Vecs, at_most, below, bounds_from, higher, load_lanes, lower,
    no_lanes, pick, sign_unless, splat, store_lanes, v_cross, v_largest, v_minus, vecs,
)
from collide._simd.block cimport (
    COLUMN_LENGTH, GROUP, Block, fetch_ahead, groups_in, next_vertex, vertex_in,
)


cdef inline int vectors_in(int count) noexcept nogil:
    return (count + LANES - 1) // LANES


cdef inline Vecs load_vertex(const Block* block, int vertex, int row) noexcept nogil:
    return vecs(load_lanes(&block.x[vertex][row]), load_lanes(&block.y[vertex][row]))


cdef inline Bounds load_bounds(const Block* block, int row) noexcept nogil:
    return bounds_from(vecs(load_lanes(&block.bound[0][row]), load_lanes(&block.bound[1][row])),
                       vecs(load_lanes(&block.bound[2][row]), load_lanes(&block.bound[3][row])))


cdef inline Lanes find_windings(const Block* block, int row, Bounds bounds) noexcept nogil:
    """For a vector of rows: 1 or -1 for a ring that is surely convex, else 0.

    A ring is convex if it turns the same way at every corner and goes round only once, which it
    does if y has a single local minimum.
    """
    cdef int count = block.source.vertex_count, vertex
    cdef Lanes side = v_largest(v_minus(bounds.high, bounds.low))
    cdef Lanes error = splat(32 * EPSILON) * side * side + splat(1e-200), turn
    cdef Lanes least = splat(INFINITY), most = splat(-INFINITY)
    cdef Mask has_minimum = no_lanes(), has_more = no_lanes(), is_minimum
    cdef Vecs corner = load_vertex(block, count - 1, row), following, leaving
    cdef Vecs arriving = v_minus(corner, load_vertex(block, max(count - 2, 0), row))
    for vertex in range(count):
        following = load_vertex(block, vertex, row)
        leaving = v_minus(following, corner)
        turn = v_cross(arriving, leaving)
        least, most = lower(least, turn), higher(most, turn)
        is_minimum = below(arriving.y, splat(0)) & at_most(splat(0), leaving.y)
        has_more |= has_minimum & is_minimum
        has_minimum |= is_minimum
        corner, arriving = following, leaving
    return pick((below(error, least) | below(most, -error)) & ~has_more,
                sign_unless(below(most, splat(0))), splat(0))


cdef inline void derive_windings(Block* block) noexcept nogil:
    """The vertices and bounds must be there."""
    cdef int vector, row
    if block.has_windings:
        return
    block.has_windings = True
    for vector in range(vectors_in(block.size)):
        row = vector * LANES
        fetch_ahead(block, LANES * block.source.vertex_count * sizeof(Vec) // 2)
        store_lanes(&block.winding[row], find_windings(block, row, load_bounds(block, row)))


cdef inline bint is_mostly_convex(Block* block, int count) noexcept nogil:
    cdef int convex = 0, row
    derive_windings(block)
    for row in range(count):
        convex += <int>fabs(block.winding[row])
    return 16 * convex >= 15 * count


cdef inline void lower_separations(const Block* ring, int edge, const Block* other, int vertex,
                                   int count,
                                   double separations[GROUP][COLUMN_LENGTH]) noexcept nogil:
    """A group of edges against a group of vertices, which all stay in registers."""
    cdef int corners[GROUP + 1]
    cdef int vertices[GROUP]
    cdef Vec start, normal
    cdef double projection
    cdef int row, i, k
    # A group that is short takes some twice.
    corners[0] = edge
    for i in range(GROUP):
        corners[i + 1] = next_vertex(ring, corners[i])
        vertices[i] = min(vertex + i, other.source.vertex_count - 1)
    for row in range(count):
        for i in range(GROUP):
            start = vertex_in(ring, corners[i], row)
            normal = times(right_of(minus(vertex_in(ring, corners[i + 1], row), start)),
                           ring.winding[row])
            projection = dot(normal, vertex_in(other, vertices[0], row))
            for k in range(1, GROUP):
                projection = lesser(dot(normal, vertex_in(other, vertices[k], row)), projection)
            separations[i][row] = lesser(separations[i][row], projection - dot(normal, start))


cdef inline void raise_to_separation(Block* ring, Block* other, int count,
                                     double* gaps) noexcept nogil:
    """Raises each gap to how far the other is beyond an edge, times the length of that edge."""
    cdef double separations[GROUP][COLUMN_LENGTH]
    cdef int edges, vertices, row, i
    for edges in range(groups_in(ring)):
        for i in range(GROUP):
            for row in range(count):
                separations[i][row] = INFINITY
        for vertices in range(groups_in(other)):
            fetch_ahead(ring, 1024)
            fetch_ahead(other, 1024)
            lower_separations(ring, GROUP * edges, other, GROUP * vertices, count, separations)
        for row in range(count):
            for i in range(GROUP):
                gaps[row] = greater(gaps[row], separations[i][row])
