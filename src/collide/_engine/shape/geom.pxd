# A shape as a C struct. Most shapes are an outline of edges, which may be filled, and a radius
# around it. A grid has cells instead, and no vertices. A compound is a flat array of other shapes.
#
# A large shape is not copied when it is placed. The result is "posed": it holds a base and a pose,
# and has no `ring` or `parts`. It is still exactly the rounded vertices that a copy would have, but
# each is placed only when it is read, through `vertex_at` or `part_at`.

from libc.math cimport fabs
from libc.stdint cimport int64_t
from libc.stdlib cimport free

from collide._engine.base.aabb cimport AABB, box
from collide._engine.base.constants cimport (
    COVER_SIDES, MAX_ANGLE, MAX_COPIED_PARTS, MAX_COPIED_VERTICES,
)
from collide._engine.base.memory cimport allocate_zeros
from collide._engine.base.platform cimport load_pointer, prefetch, publish_pointer, require
from collide._engine.base.rotation cimport posed
from collide._engine.base.vec cimport Vec, greater, lesser
from collide._engine.grid.cells cimport Cells
from collide._engine.index.bvh cimport BVH
from collide._engine.index.disc_strips cimport DiscStrips
from collide._engine.index.point_grid cimport PointGrid
from collide._engine.index.ray_grid cimport RayGrid
from collide._engine.shape.fields cimport (
    AngleRange, Fields, obb_corner, obb_is_convex, primitive_box, radius_in, rect_corner,
)
from collide._engine.shape.kind cimport (
    COMPOUND, GRID, ORIENTED_BOX, POLYGON, RECT, is_box_kind, is_disc_kind,
)


cdef struct Geom:
    # What the cheapest tests read comes first, so that they touch few cache lines.
    AABB box  # that of a posed shape is a little too large: see `exact_box`
    unsigned char kind
    signed char winding  # 1 or -1 if strictly convex, counter-clockwise or clockwise; else 0
    unsigned char is_piece  # of a decomposition, and so to be kept convex when it is placed
    unsigned char has_posed_parts  # and so a compound's box is a little too large as well
    int count  # of vertices, or of a compound's parts
    double radius
    Fields fields
    Vec* ring  # the vertices of a polygon or polyline, ring after ring
    PoseBase* base  # NULL unless the shape is posed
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


cdef struct PoseBase:
    # What all the poses of one shape share. It lies among that shape's caches.
    Geom shape  # it points to the same memory, but is not counted among its sharers
    Vec cover[COVER_SIDES]  # the corners of a convex polygon around it
    double slack  # for the rounding in any poses that it has itself


cdef struct PlacedPart:
    # A part of a posed compound, in a digital search tree keyed by the part's place.
    Geom part
    int place
    PlacedPart* children[4]


cdef struct Caches:
    # Built on demand by any thread, and never changed once published.
    int64_t sharers  # how many other Geoms point to these caches, and to the same arrays
    PoseBase* as_base
    PlacedPart* placed_parts  # those of a posed compound that have been read
    Geom* plain  # a posed shape, placed in full
    BVH* bvh  # over parts or edges
    RayGrid* ray_grid  # over parts
    DiscStrips* disc_strips  # over parts, if all are discs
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
    require(not is_posed(g), "a posed shape is read through vertex_at")
    return g.ring if g.ring != NULL else <Vec*>g.corners


cdef inline bint is_posed(const Geom* g) noexcept nogil:
    return g.base != NULL


cdef inline bint is_large(const Geom* g) noexcept nogil:
    """Whether copies and poses share it. A small shape is quicker to copy, and then to read."""
    return g.count > (MAX_COPIED_PARTS if g.kind == COMPOUND else MAX_COPIED_VERTICES)


cdef inline Vec twice_posed_vertex(const Geom* g, int vertex) noexcept nogil:
    return posed(vertex_at(&g.base.shape, vertex), g.fields.pose)


cdef inline Vec vertex_at(const Geom* g, int vertex) noexcept nogil:
    if not is_posed(g):
        return vertices(g)[vertex]
    if is_posed(&g.base.shape):  # apart, so that the recursion does not stop this being inlined
        return twice_posed_vertex(g, vertex)
    return posed(g.base.shape.ring[vertex], g.fields.pose)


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
    require(g.kind != COMPOUND or not is_posed(g), "a posed compound is read through part_at")
    return <const Geom*>g.parts + part if g.kind == COMPOUND else g


cdef inline int edge_count(const Geom* g) noexcept nogil:
    """Edge i starts at vertex i. A point has one edge, of no length."""
    return g.count if is_filled(g) or g.count == 1 else g.count - 1


cdef inline int successor(const Geom* g, int vertex) noexcept nogil:
    if g.following != NULL:
        return g.following[vertex]
    return vertex + 1 if vertex + 1 < g.count else 0


cdef inline Vec edge_start(const Geom* g, int edge) noexcept nogil:
    return vertex_at(g, edge)


cdef inline Vec edge_end(const Geom* g, int edge) noexcept nogil:
    return vertex_at(g, successor(g, edge))


cdef inline AngleRange angle_range(const Geom* g) noexcept nogil:
    """Bounds on the angles of a compound's boxes; zero for any other shape."""
    cdef AngleRange angles = AngleRange(0, 0)
    if g.kind != COMPOUND:
        return angles
    if not is_posed(g):
        return g.fields.angles
    angles = angle_range(&g.base.shape)
    return AngleRange(lesser(angles.lowest + g.fields.pose.angle, 0),
                      greater(angles.highest + g.fields.pose.angle, 0))


cdef inline bint turns_too_far(const Geom* g, double angle) noexcept nogil:
    """Whether turning it by this much takes the angle of a box past the limit."""
    if g.kind == COMPOUND:
        return greater(-(angle_range(g).lowest + angle),
                       angle_range(g).highest + angle) > MAX_ANGLE
    return g.kind == ORIENTED_BOX and fabs(g.fields.box.angle + angle) > MAX_ANGLE


cdef inline void clear(Geom* g) noexcept nogil:
    """Makes unset memory a shape that owns nothing."""
    g.kind, g.count, g.winding, g.is_piece, g.radius = COMPOUND, 0, 0, False, 0
    g.ring, g.following, g.parts, g.cells, g.caches = NULL, NULL, NULL, NULL, NULL
    g.base, g.has_posed_parts = NULL, False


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


cdef inline void publish(void* slot, void* block) noexcept nogil:
    if not publish_pointer(slot, block):
        free(block)


cdef inline Caches* caches_of(const Geom* g) except NULL nogil:
    cdef void* slot = <void*>&g.caches
    if load_pointer(slot) == NULL:
        publish(slot, allocate_zeros(1, sizeof(Caches)))
    return <Caches*>load_pointer(slot)
