# Separating axes for two blocks of convex rings: a third of the work of edge against edge.

from libc.math cimport INFINITY, fabs

from collide._geom.vec cimport Vec, cross, dot, greater, lesser, minus, right_of, times
from collide._loops.lanes cimport GROUP, LANE, Lanes, after, fetch_ahead, groups_in, vertex_in


cdef inline int find_windings(Lanes* lanes, int count, const double* errors,
                              double* windings) noexcept nogil:
    """1 or -1 for a ring that is surely convex, else 0. Returns how many are not."""
    cdef double lows[LANE]
    cdef Vec a, b, c
    cdef double turn
    cdef int corners = lanes.source.vertex_count, others = 0, first, second, third, row
    for row in range(count):
        lows[row] = windings[row] = 0
    for first in range(corners):
        second = after(lanes, first)
        third = after(lanes, second)
        fetch_ahead(lanes, 1024)
        for row in range(count):
            a, b = vertex_in(lanes, first, row), vertex_in(lanes, second, row)
            c = vertex_in(lanes, third, row)
            turn = cross(minus(b, a), minus(c, b))
            windings[row] += (1.0 if turn > errors[row] else 0.0) - (
                1.0 if turn < -errors[row] else 0.0)
            lows[row] += 1.0 if (b.y < a.y) & (b.y <= c.y) else 0.0
    for row in range(count):
        turn = 1.0 if windings[row] > 0 else -1.0
        windings[row] = turn if (fabs(windings[row]) == corners) & (lows[row] == 1) else 0.0
    for row in range(count):
        others += 1 - <int>fabs(windings[row])
    return others


cdef inline void lower_levels(const Lanes* ring, int edge, const double* windings,
                              const Lanes* other, int vertex, int count,
                              double levels[GROUP][LANE]) noexcept nogil:
    """A group of edges against a group of vertices, which all stay in registers."""
    cdef int corners[GROUP + 1]
    cdef int vertices[GROUP]
    cdef Vec start, normal
    cdef double level
    cdef int row, i, k
    # A group that is short takes some twice.
    corners[0] = edge
    for i in range(GROUP):
        corners[i + 1] = after(ring, corners[i])
        vertices[i] = min(vertex + i, other.source.vertex_count - 1)
    for row in range(count):
        for i in range(GROUP):
            start = vertex_in(ring, corners[i], row)
            normal = times(right_of(minus(vertex_in(ring, corners[i + 1], row), start)),
                           windings[row])
            level = dot(normal, vertex_in(other, vertices[0], row))
            for k in range(1, GROUP):
                level = lesser(dot(normal, vertex_in(other, vertices[k], row)), level)
            levels[i][row] = lesser(levels[i][row], level - dot(normal, start))


cdef inline void widen_gaps(Lanes* ring, const double* windings, Lanes* other, int count,
                            double* gaps) noexcept nogil:
    """Raises each gap to how far the other is beyond an edge, times the length of that edge."""
    cdef double levels[GROUP][LANE]
    cdef int edges, vertices, row, i
    for edges in range(groups_in(ring)):
        for i in range(GROUP):
            for row in range(count):
                levels[i][row] = INFINITY
        for vertices in range(groups_in(other)):
            fetch_ahead(ring, 1024)
            fetch_ahead(other, 1024)
            lower_levels(ring, GROUP * edges, windings, other, GROUP * vertices, count, levels)
        for row in range(count):
            for i in range(GROUP):
                gaps[row] = greater(gaps[row], levels[i][row])
