# A shape as a C struct. Every shape but a compound is an outline of edges, which may be filled,
# and a radius around it. A compound is a flat array of such shapes.

from libc.math cimport fabs
from libc.stdint cimport int64_t

from collide._geom.platform cimport prefetch
from collide._geom.rotation cimport Pose, axis_at, posed
from collide._geom.vec cimport (
    MAX_ANGLE, MAX_MAGNITUDE, Box, Vec, box, edge_box, greater, grown, lesser, vec,
)
from collide._index.cells cimport Cells
from collide._index.raster cimport Raster
from collide._index.tree cimport Tree


cdef enum Kind:
    # The kinds up to CAPSULE are primitives: a few numbers, and no memory of their own.
    POINT
    CIRCLE
    RECT
    OBB
    SEGMENT
    CAPSULE
    POLYGON
    POLYLINE
    COMPOUND


cdef struct Fields:
    # A primitive's constructor arguments, in order.
    double x
    double y
    double third
    double fourth
    double fifth


cdef struct Geom:
    # What the cheapest tests read comes first, so that they touch few cache lines.
    Box box
    unsigned char kind
    signed char winding  # 1 or -1 if strictly convex, counter-clockwise or clockwise; else 0
    unsigned char is_passing  # made for one row of an array
    int count  # of vertices, or of a compound's parts
    double radius
    Fields fields  # for a polygon, see `find_core`; for a compound, `finish_compound`
    Vec* ring  # the vertices of a polygon or polyline, ring after ring
    Vec axis  # a box's (cosine, sine)
    Vec corners[4]  # the vertices of a primitive
    int number  # within a compound: the top-level part that this is, or is nested in
    int* following  # each vertex's successor; NULL without holes
    Geom* parts
    Caches* caches


cdef struct Caches:
    # Built on demand by any thread, and never changed once published.
    Tree* tree  # over parts or edges
    Cells* cells  # over parts
    Raster* raster
    Geom* pieces  # a compound of convex shapes
    int64_t edge_scans
    int64_t point_scans


cdef inline const Vec* vertices(const Geom* g) noexcept nogil:
    return g.ring if g.ring != NULL else <Vec*>g.corners


cdef inline void prefetch_geom(const Geom* g) noexcept nogil:
    cdef int line
    for line in range(4):
        prefetch(<char*>g + 64 * line)


cdef inline bint is_filled(const Geom* g) noexcept nogil:
    return g.kind == RECT or g.kind == OBB or g.kind == POLYGON


cdef inline bint is_box(const Geom* g) noexcept nogil:
    return g.kind == RECT or g.kind == OBB


cdef inline bint is_convex(const Geom* g) noexcept nogil:
    """Whether the vertices make a point, a segment or a strictly convex ring."""
    return g.winding != 0 or (g.count <= 2 and g.kind != COMPOUND)


cdef inline bint is_thin(const Geom* g) noexcept nogil:
    """For a convex shape: whether it has no area."""
    return g.count <= 2 and g.radius == 0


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


cdef inline int field_count(int kind) noexcept nogil:
    return (0x545432 >> 4 * kind) & 15


cdef inline bint in_range(double value) noexcept nogil:
    return fabs(value) <= MAX_MAGNITUDE


cdef inline bint pose_is_valid(double x, double y, double angle) noexcept nogil:
    return in_range(x) & in_range(y) & (fabs(angle) <= MAX_ANGLE)


cdef inline bint turns_too_far(const Geom* g, double angle) noexcept nogil:
    """Whether turning it by this much takes the angle of a box past the limit."""
    if g.kind == COMPOUND:
        return greater(-(g.fields.fourth + angle), g.fields.fifth + angle) > MAX_ANGLE
    return g.kind == OBB and fabs(g.fields.fifth + angle) > MAX_ANGLE


cdef inline bint fields_are_valid(int kind, Fields f) noexcept nogil:
    cdef bint valid = in_range(f.x) & in_range(f.y)
    if kind == POINT:
        return valid
    valid &= in_range(f.third)
    if kind == CIRCLE:
        return valid & (f.third >= 0)
    valid &= in_range(f.fourth)
    if kind == OBB:
        return valid & (fabs(f.fifth) <= MAX_ANGLE)
    if kind == CAPSULE:
        return valid & in_range(f.fifth) & (f.fifth >= 0)
    return valid


cdef inline Fields fields_of(double x, double y, double third, double fourth,
                             double fifth) noexcept nogil:
    cdef Fields f
    f.x, f.y, f.third, f.fourth, f.fifth = x, y, third, fourth, fifth
    return f


cdef inline Box rect_box(Fields f) noexcept nogil:
    return edge_box(vec(f.x, f.y), vec(f.x + f.third, f.y + f.fourth))


cdef inline Vec rect_corner(Box b, int corner) noexcept nogil:
    return vec(b.max_x if corner == 1 or corner == 2 else b.min_x,
               b.max_y if corner >= 2 else b.min_y)


cdef inline Vec half_size(Fields f) noexcept nogil:
    return vec(0.5 * fabs(f.third), 0.5 * fabs(f.fourth))


cdef inline Vec obb_corner(Fields f, Vec axis, int corner) noexcept nogil:
    cdef Vec half = half_size(f)
    cdef double x = half.x if corner == 1 or corner == 2 else -half.x
    cdef double y = half.y if corner >= 2 else -half.y
    return vec(f.x + (x * axis.x - y * axis.y), f.y + (x * axis.y + y * axis.x))


cdef inline Box obb_box(Fields f, Vec axis) noexcept nogil:
    """Equal to the box around the four rounded corners."""
    cdef Vec half = half_size(f)
    cdef double x = half.x * fabs(axis.x) + half.y * fabs(axis.y)
    cdef double y = half.x * fabs(axis.y) + half.y * fabs(axis.x)
    return box(f.x - x, f.y - y, f.x + x, f.y + y)


cdef inline bint obb_is_convex(Fields f) noexcept nogil:
    """Rounding can fold the corners of a box that is very thin for its place."""
    cdef Vec half = half_size(f)
    return lesser(half.x, half.y) > 1e-14 * (fabs(f.x) + fabs(f.y) + greater(half.x, half.y))


cdef inline double radius_in(int kind, Fields f) noexcept nogil:
    return f.third if kind == CIRCLE else f.fifth if kind == CAPSULE else 0


cdef inline Box primitive_box(int kind, Fields f, Vec axis) noexcept nogil:
    if kind == RECT:
        return rect_box(f)
    if kind == OBB:
        return obb_box(f, axis)
    if kind <= CIRCLE:
        return grown(box(f.x, f.y, f.x, f.y), radius_in(kind, f))
    return grown(edge_box(vec(f.x, f.y), vec(f.third, f.fourth)), radius_in(kind, f))


cdef inline void clear(Geom* g) noexcept nogil:
    """Makes unset memory a shape that owns nothing."""
    g.kind, g.count, g.winding, g.is_passing, g.radius = COMPOUND, 0, 0, False, 0
    g.ring, g.following, g.parts, g.caches = NULL, NULL, NULL, NULL


cdef inline Vec axis_of(int kind, Fields f) noexcept nogil:
    return axis_at(f.fifth) if kind == OBB else vec(1, 0)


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
    elif kind == OBB:
        g.count = 4
        g.winding = obb_is_convex(f)
        for corner in range(4):
            g.corners[corner] = obb_corner(f, axis, corner)
    else:
        g.count = 1 if kind <= CIRCLE else 2
        g.corners[0] = vec(f.x, f.y)
        g.corners[1] = vec(f.third, f.fourth)


cdef inline Fields rect_as_obb(Fields f) noexcept nogil:
    return fields_of(f.x + 0.5 * f.third, f.y + 0.5 * f.fourth, fabs(f.third), fabs(f.fourth), 0)


cdef inline Fields posed_fields(int kind, Fields f, Pose pose) noexcept nogil:
    """A RECT keeps its kind here, so its pose must not turn."""
    cdef Vec first = posed(vec(f.x, f.y), pose), rest = vec(f.third, f.fourth)
    if kind >= SEGMENT:
        rest = posed(rest, pose)
    return fields_of(first.x, first.y, rest.x, rest.y,
                     f.fifth + pose.angle if kind == OBB else f.fifth)
