# The separating axis test (SAT) for two blocks of convex rings.
#
# Two convex polygons are apart exactly if all of one lies beyond an edge of the other (Ericson,
# Real-Time Collision Detection, 5.2.1). So the greatest separation over all edges is positive if
# they are apart, and negative if they overlap. It takes a third of the work of testing edge against
# edge. Normals are not normalised, since only the sign is wanted.

from libc.math cimport INFINITY, fabs

from collide._engine.base.aabb cimport longer_side
from collide._engine.base.constants cimport EPSILON
from collide._engine.base.vec cimport Vec, cross, dot, greater, lesser, minus, right_of, times
from collide._simd.block cimport (
    COLUMN_LENGTH, GROUP, Block, bounds_in, fetch_ahead, groups_in, next_vertex, vertex_in,
)


cdef inline void derive_windings(Block* block) noexcept nogil:
    """1 or -1 for a ring that is surely convex, else 0. The vertices and bounds must be there.

    A ring is convex if it turns the same way at every corner and goes round only once, which it
    does if y has a single local minimum.
    """
    cdef double errors[COLUMN_LENGTH]
    cdef double windings[COLUMN_LENGTH]
    cdef double minima[COLUMN_LENGTH]
    cdef Vec a, b, c
    cdef double side, turn
    cdef int corners = block.source.vertex_count, count = block.size, first, second, third, row
    if block.has_windings:
        return
    block.has_windings = True
    for row in range(count):
        side = longer_side(bounds_in(block, row))
        errors[row] = 32 * EPSILON * side * side + 1e-200
        minima[row] = windings[row] = 0
    for first in range(corners):
        second = next_vertex(block, first)
        third = next_vertex(block, second)
        fetch_ahead(block, 1024)
        for row in range(count):
            a, b = vertex_in(block, first, row), vertex_in(block, second, row)
            c = vertex_in(block, third, row)
            turn = cross(minus(b, a), minus(c, b))
            windings[row] += (1.0 if turn > errors[row] else 0.0) - (
                1.0 if turn < -errors[row] else 0.0)
            minima[row] += 1.0 if (b.y < a.y) & (b.y <= c.y) else 0.0
    for row in range(count):
        turn = 1.0 if windings[row] > 0 else -1.0
        block.winding[row] = turn if (fabs(windings[row]) == corners) & (minima[row] == 1) else 0.0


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
