# Exact tests on the outlines of shapes that are not compounds: where a point lies, whether edges
# meet or come within a distance, and SAT. Radii play no part unless a `Reach` is given.
#
# A point is located by the even-odd rule, counting the edges that cross a ray to its right
# (GEOS's RayCrossingCounter). The separating
# axis theorem (SAT) says that convex shapes are apart only if one lies wholly beyond an edge of
# the other; here each side is decided by the exact `orient`.

from libc.math cimport INFINITY, fabs

from collide._engine.base.aabb cimport box_holds, magnitude, point_box
from collide._engine.base.constants cimport EPSILON, FEW_CORNERS, MAX_CLEARANCE_ROWS
from collide._engine.base.expansion cimport Reach
from collide._engine.base.predicates cimport (
    APART, ON_EDGE, edge_gap, edges_meeting, on_edge, orient,
)
from collide._engine.base.vec cimport Vec, cross, greater, largest, lesser, minus, same, sign
from collide._engine.index.bvh cimport BVH, NO_ITEM
from collide._engine.index.point_grid cimport (
    PointGrid, column_of, locate_in_cell, point_cell, row_of,
)
from collide._engine.overlap.edge_pairs cimport EdgePairs, next_edge_pair, start_edge_pairs
from collide._engine.overlap.guide cimport Guide, guide_of, next_nearby_along
from collide._engine.shape.geom cimport (
    Geom, edge_end, edge_start, is_filled, is_posed, vertex_at, vertices,
)
from collide._engine.shape.items cimport (
    Nearby, built_point_grid, find_bvh, has_few_items, index_fill, locate_with, next_nearby,
    start_nearby,
)


cdef inline int locate_on_line(const Geom* g, Vec p) except -1 nogil:
    cdef Nearby edges
    cdef int edge
    start_nearby(&edges, g, point_box(p))
    while (edge := next_nearby(&edges)) != NO_ITEM:
        if on_edge(p, edge_start(g, edge), edge_end(g, edge)):
            return ON_EDGE
    return 0


cdef inline int locate(const Geom* g, Vec p) except -1 nogil:
    """Zero if p is outside. ON_EDGE if it is on the outline; ODD by the half-open rule."""
    cdef const PointGrid* point_grid
    cdef const BVH* tree
    if not box_holds(g.box, point_box(p)):
        return 0
    if not is_filled(g):
        return locate_on_line(g, p)
    if has_few_items(g):
        return locate_with(g, NULL, p)
    if not is_posed(g):
        point_grid = built_point_grid(g)
        if point_grid != NULL:
            return locate_in_cell(point_grid, point_cell(point_grid, p), p)
        index_fill(g, 1)
    find_bvh(g, &tree)
    return locate_with(g, tree, p)


cdef inline bint is_to_one_side(const Geom* shape, Vec p, Vec q) noexcept nogil:
    """A filter: true only if the whole shape is strictly on one side of the line pq."""
    cdef const Vec* points = vertices(shape)
    cdef Vec along = minus(q, p)
    cdef double low = INFINITY, high = -INFINITY
    cdef int i
    for i in range(shape.count):
        low = lesser(low, cross(along, minus(points[i], p)))
        high = greater(high, cross(along, minus(points[i], p)))
    return greater(low, -high) > (fabs(along.x) + fabs(along.y)) * (
        shape.radius + 16 * EPSILON * (magnitude(shape.box) + largest(p)))


cdef inline bint surely_clear(const Geom* g, const Geom* shape) noexcept nogil:
    """A filter: true only if no edge of a large polygon meets a small shape.

    It tries the edges in the cells of the point-location grid that the shape's AABB covers.
    """
    cdef const PointGrid* point_grid = built_point_grid(g)
    cdef const unsigned int* cells
    cdef unsigned int at, edge
    cdef int row
    if point_grid == NULL or shape.count > FEW_CORNERS:
        return False
    cdef int left = column_of(point_grid, shape.box.min_x)
    cdef int right = column_of(point_grid, shape.box.max_x)
    cdef int low = row_of(point_grid, shape.box.min_y), high = row_of(point_grid, shape.box.max_y)
    if high - low > MAX_CLEARANCE_ROWS:
        return False
    for row in range(low, high + 1):
        cells = point_grid.cells + row * point_grid.columns
        for at in range(cells[left] >> 1, cells[right + 1] >> 1):
            edge = point_grid.entries[at] >> 2
            if not is_to_one_side(shape, g.ring[edge], g.ring[point_grid.following[edge]]):
                return False
    return True


cdef inline int vertex_inside(const Geom* g, const Geom* container) except -2 nogil:
    """A vertex of `g` that is in the container's fill, or NO_ITEM.

    It tries one vertex of each ring, which is enough when the outlines do not meet.
    """
    cdef int vertex
    if not is_filled(container):
        return NO_ITEM
    if locate(container, vertex_at(g, 0)):
        return 0
    if g.following == NULL:
        return NO_ITEM
    cdef Nearby edges
    cdef Guide guide = guide_of(container, g, True)
    cdef int lowest = NO_ITEM  # whatever order the index yields them in
    start_nearby(&edges, g, container.box)
    while (vertex := next_nearby_along(&edges, &guide, 0)) != NO_ITEM:
        if (g.following[vertex] <= vertex and (lowest == NO_ITEM or vertex < lowest)
                and locate(container, vertex_at(g, vertex))):
            lowest = vertex
    return lowest


cdef inline int is_either_inside(const Geom* a, const Geom* b) except -1 nogil:
    """True only if they meet, and always if they do while their outlines do not."""
    return vertex_inside(a, b) != NO_ITEM or vertex_inside(b, a) != NO_ITEM


cdef inline int outlines_meeting(const Geom* a, const Geom* b, int enough) except -1 nogil:
    """The closest Meeting of any two edges, or the first that is at least `enough`."""
    cdef EdgePairs edges
    cdef int closest = APART
    start_edge_pairs(&edges, a, b, 0)
    while closest < enough and next_edge_pair(&edges):
        closest = max(closest, <int>edges_meeting(edges.p, edges.q, edges.r, edges.s))
    return closest


cdef inline int edges_gap(Vec a, Vec b, Vec c, Vec d, const Reach* reach) noexcept nogil:
    """As `point_gap`, for the distance between the edges ab and cd. The reach is positive."""
    if same(a, b):
        return edge_gap(a, c, d, reach)
    if same(c, d):
        return edge_gap(c, a, b, reach)
    if edges_meeting(a, b, c, d) != APART:
        return -1
    return min(edge_gap(a, c, d, reach), edge_gap(b, c, d, reach),
               edge_gap(c, a, b, reach), edge_gap(d, a, b, reach))


cdef inline int outlines_gap(const Geom* a, const Geom* b, const Reach* reach,
                             int enough) except -2 nogil:
    """The least `edges_gap` of any two edges, or the first that is at most `enough`."""
    cdef EdgePairs edges
    cdef int least = 1
    start_edge_pairs(&edges, a, b, reach.total)
    while least > enough and next_edge_pair(&edges):
        least = min(least, edges_gap(edges.p, edges.q, edges.r, edges.s, reach))
    return least


cdef inline int gap_beyond_edges(const Geom* a, const Geom* b) noexcept nogil:
    """1 if all of b is strictly beyond an edge of a; else 0 if it is beyond or on one; else -1."""
    cdef const Vec* ring = vertices(a)
    cdef const Vec* others = vertices(b)
    cdef Vec p = ring[a.count - 1], q
    cdef double inward = a.winding if a.winding else 1
    cdef int widest = -1, deepest = 0, gap, i, _step
    for i in range(a.count):
        q = ring[i]
        gap = 1
        # A vertex that is inside one edge is most often inside the next too.
        for _step in range(b.count):
            gap = min(gap, -sign(inward * orient(p, q, others[deepest])))
            if gap <= widest:
                break
            deepest = deepest + 1 if deepest + 1 < b.count else 0
        if gap > 0:
            return 1
        widest = max(widest, gap)
        p = q
    return widest


cdef inline int convex_sat(const Geom* a, const Geom* b) noexcept nogil:
    """SAT for convex shapes whose boxes meet: 1 if they are apart.

    If both have an area, 0 means that they only touch, and -1 that they overlap.
    """
    cdef int gap = gap_beyond_edges(a, b)
    return gap if gap > 0 else max(gap, gap_beyond_edges(b, a))
