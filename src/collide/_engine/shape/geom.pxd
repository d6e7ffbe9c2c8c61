# A shape as a C struct. Most shapes are an outline of edges, which may be filled, and a radius
# around it. A grid has cells instead, and no vertices. A compound is a flat array of other shapes.

from libc.math cimport fabs
from libc.stdint cimport int64_t

from collide._engine.base.aabb cimport AABB, box
from collide._engine.base.constants cimport MAX_ANGLE
from collide._engine.base.platform cimport prefetch
from collide._engine.base.vec cimport Vec, greater
from collide._engine.grid.cells cimport Cells
from collide._engine.index.bvh cimport BVH
from collide._engine.index.point_grid cimport PointGrid
from collide._engine.index.ray_grid cimport RayGrid
from collide._engine.shape.fields cimport (
    Fields, obb_corner, obb_is_convex, primitive_box, radius_in, rect_corner,
)
from collide._engine.shape.kind cimport (
    COMPOUND, GRID, ORIENTED_BOX, POLYGON, RECT, is_box_kind, is_disc_kind,
)


cdef struct Geom:
    # What the cheapest tests read comes first, so that they touch few cache lines.
    AABB box
    unsigned char kind
    signed char winding  # 1 or -1 if strictly convex, counter-clockwise or clockwise; else 0
    unsigned char is_passing  # made for one row of an array, and so not worth an index
    int count  # of vertices, or of a compound's parts
    double radius
    Fields fields
    Vec* ring  # the vertices of a polygon or polyline, ring after ring
    Vec axis  # a box's (cosine, sine)
    Vec corners[4]  # the vertices of a primitive
    int number  # within a compound: the top-level part that this is, or is nested in
    int* following  # each vertex's successor; NULL without holes
    Geom* parts
    Cells* cells  # of a grid
    Caches* caches


cdef struct Outline:
    # The boundary of a shape's fill as one solid: see `area/outline.pxd`.
    Geom polygon  # with the fill on the left of every edge; an empty compound if there is no fill
    bint is_rounded  # whether edges were bent to meet at a rounded crossing


cdef struct Caches:
    # Built on demand by any thread, and never changed once published.
    BVH* bvh  # over parts or edges
    RayGrid* ray_grid  # over parts
    PointGrid* point_grid
    Geom* pieces  # a compound of convex shapes
    Outline* outline
    void* region  # a Region: see `area/region.pxd`
    void* round_parts  # a RoundParts: see `round_parts.pxd`
    double* area  # of a compound with round parts
    Geom* border  # a grid's outline, as a polygon
    void* patches  # a grid's pieces: see `grid/pieces.pxd`
    int64_t edge_scans  # how often the edges were scanned for want of a BVH
    int64_t part_searches  # how often the parts were searched for want of a ray grid
    int64_t point_scans  # how many points were located without a point-location grid


cdef inline const Vec* vertices(const Geom* g) noexcept nogil:
    return g.ring if g.ring != NULL else <Vec*>g.corners


cdef inline bint is_posed(const Geom* g) noexcept nogil:
    return False


cdef inline Vec vertex_at(const Geom* g, int vertex) noexcept nogil:
    return vertices(g)[vertex]


cdef inline void prefetch_geom(const Geom* g) noexcept nogil:
    cdef int line
    for line in range(4):
        prefetch(<char*>g + 64 * line)


cdef inline bint is_filled(const Geom* g) noexcept nogil:
    return g.kind == RECT or g.kind == ORIENTED_BOX or g.kind == POLYGON


cdef inline bint has_edges(const Geom* g) noexcept nogil:
    return g.kind != COMPOUND and g.kind != GRID


cdef inline bint is_box(const Geom* g) noexcept nogil:
    return is_box_kind(g.kind)


cdef inline bint is_axis_aligned(const Geom* g) noexcept nogil:
    return is_box(g) and (g.axis.x == 0 or g.axis.y == 0)


cdef inline bint is_convex(const Geom* g) noexcept nogil:
    """Whether the vertices make a point, a segment or a strictly convex ring."""
    return g.winding != 0 or (g.count <= 2 and has_edges(g))


cdef inline bint is_degenerate(const Geom* g) noexcept nogil:
    """For a convex shape: whether it has no area."""
    return g.count <= 2 and g.radius == 0


cdef inline int part_count(const Geom* g) noexcept nogil:
    """A shape that is no compound is its own one part."""
    return g.count if g.kind == COMPOUND else 1


cdef inline const Geom* part_of(const Geom* g, int part) noexcept nogil:
    return <const Geom*>g.parts + part if g.kind == COMPOUND else g


cdef inline int edge_count(const Geom* g) noexcept nogil:
    """Edge i starts at vertex i. A point has one edge, of no length."""
    return g.count if is_filled(g) or g.count == 1 else g.count - 1


cdef inline int successor(const Geom* g, int vertex) noexcept nogil:
    if g.following != NULL:
        return g.following[vertex]
    return vertex + 1 if vertex + 1 < g.count else 0


cdef inline Vec edge_start(const Geom* g, int edge) noexcept nogil:
    return vertices(g)[edge]


cdef inline Vec edge_end(const Geom* g, int edge) noexcept nogil:
    return vertices(g)[successor(g, edge)]


cdef inline bint turns_too_far(const Geom* g, double angle) noexcept nogil:
    """Whether turning it by this much takes the angle of a box past the limit."""
    if g.kind == COMPOUND:
        return greater(-(g.fields.angles.lowest + angle),
                       g.fields.angles.highest + angle) > MAX_ANGLE
    return g.kind == ORIENTED_BOX and fabs(g.fields.box.angle + angle) > MAX_ANGLE


cdef inline void clear(Geom* g) noexcept nogil:
    """Makes unset memory a shape that owns nothing."""
    g.kind, g.count, g.winding, g.is_passing, g.radius = COMPOUND, 0, 0, False, 0
    g.ring, g.following, g.parts, g.cells, g.caches = NULL, NULL, NULL, NULL, NULL


cdef inline void shape_primitive(Geom* g, int kind, Fields f, Vec axis) noexcept nogil:
    """Sets the geometry of `g`, which must own no memory. `axis` is `axis_of(kind, f)`."""
    cdef int corner
    g.kind, g.fields, g.radius, g.winding = kind, f, radius_in(kind, f), 0
    g.axis, g.box = axis, primitive_box(kind, f, axis)
    if kind == RECT:
        g.count = 4
        g.winding = (g.box.min_x < g.box.max_x) & (g.box.min_y < g.box.max_y)
        for corner in range(4):
            g.corners[corner] = rect_corner(g.box, corner)
    elif kind == ORIENTED_BOX:
        g.count = 4
        g.winding = obb_is_convex(f)
        for corner in range(4):
            g.corners[corner] = obb_corner(f, axis, corner)
    else:
        g.count = 1 if is_disc_kind(kind) else 2
        g.corners[0] = f.line.start
        g.corners[1] = f.line.end
