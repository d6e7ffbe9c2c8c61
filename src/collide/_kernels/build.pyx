"""Makes, copies, places and frees shapes.

A Geom owns all the memory that it points to. Each function here takes a target that is already
a shape (see `clear`) and reuses its memory, so placing a shape again allocates nothing.
"""

from libc.math cimport INFINITY, fabs
from libc.stdlib cimport free
from libc.string cimport memcpy

from collide._geom.memory cimport allocate
from collide._geom.predicates cimport orient
from collide._geom.rotation cimport Pose, posed
from collide._geom.vec cimport (
    EPSILON, MAX_MAGNITUDE, Vec, advanced, box_around, cross, empty_box, greater, length, lesser,
    magnitude, merged, minus, sign, vec,
)
from collide._kernels.geom cimport (
    CAPSULE, CIRCLE, COMPOUND, OBB, POINT, POLYGON, RECT, SEGMENT, Fields, Geom, clear, edge_end,
    fields_are_valid, fields_of, posed_fields, rect_as_obb, vertices,
)


cdef void drop_caches(Geom* g) noexcept nogil:
    if g.caches == NULL:
        return
    if g.caches.pieces != NULL:
        release(g.caches.pieces)
    free(g.caches.pieces)
    free(g.caches.tree)
    free(g.caches.cells)
    free(g.caches.raster)
    free(g.caches)
    g.caches = NULL


cdef void release(Geom* g) noexcept nogil:
    """Frees what `g` owns, and leaves it an empty compound."""
    cdef int i
    drop_caches(g)
    if g.parts != NULL:
        for i in range(g.count):
            release(g.parts + i)
        free(g.parts)
    elif g.ring != NULL:
        free(g.ring)
        free(g.following)
    clear(g)
    g.box = empty_box()


cdef int reserve_outline(Geom* g, int kind, int count, bint has_holes) except -1 nogil:
    """Fill `ring`, and `following` if there are holes, then call `finish_outline`."""
    drop_caches(g)
    if g.ring == NULL or g.count != count or has_holes != (g.following != NULL):
        release(g)
        g.ring = <Vec*>allocate(count, sizeof(Vec))
        if has_holes:
            g.following = <int*>allocate(count, sizeof(int))
    g.kind, g.count = kind, count
    return 0


cdef int convex_winding(const Vec* ring, int count) noexcept nogil:
    """1 or -1 if every corner turns that way and the ring goes round once; else 0."""
    cdef Vec a = ring[count - 2], b = ring[count - 1], c
    cdef int turns = 0, lows = 0, i
    for i in range(count):
        c = ring[i]
        turns += sign(orient(a, b, c))
        if turns != i + 1 and turns != -i - 1:
            return 0
        lows += (b.y < a.y) & (b.y <= c.y)
        a, b = b, c
    return sign(turns) if lows == 1 else 0


cdef void finish_outline(Geom* g) noexcept nogil:
    g.box = box_around(g.ring, g.count)
    g.winding, g.fields = 0, fields_of(0, 0, 0, 0, 0)
    if g.kind == POLYGON and g.following == NULL:
        g.winding = convex_winding(g.ring, g.count)


cdef void find_core(Geom* g) noexcept nogil:
    """Gives a convex polygon the `fields` of a circle within it, which shows most hits at once.

    It is worth its cost for a shape that is used many times. Without it the radius is zero.
    """
    cdef Vec centre = vec(0, 0), along
    cdef double radius = INFINITY
    cdef int i
    if g.kind != POLYGON or g.winding == 0:
        return
    for i in range(g.count):
        centre = advanced(centre, g.ring[i], 1.0 / g.count)
    for i in range(g.count):
        along = minus(edge_end(g, i), g.ring[i])
        radius = lesser(radius, g.winding * cross(along, minus(centre, g.ring[i]))
                        / (length(along) + 1e-140))
    g.fields = fields_of(centre.x, centre.y, radius - 64 * EPSILON * magnitude(g.box), 0, 0)


cdef int set_convex(Geom* g, const Vec* corners, int count) except -1 nogil:
    """A point, a segment or a polygon, according to the count."""
    if count <= 2:
        set_primitive(g, POINT if count == 1 else SEGMENT, fields_of(
            corners[0].x, corners[0].y, corners[count - 1].x, corners[count - 1].y, 0))
        return 0
    reserve_outline(g, POLYGON, count, False)
    memcpy(g.ring, corners, count * sizeof(Vec))
    finish_outline(g)
    return 0


cdef int reserve_parts(Geom* g, int count) except -1 nogil:
    """Set every part, then call `finish_compound`."""
    cdef int i
    drop_caches(g)
    if g.parts == NULL or g.count != count:
        release(g)
        g.parts = <Geom*>allocate(count, sizeof(Geom))
        g.count = count
        for i in range(count):
            clear(g.parts + i)
            g.parts[i].number = i
    return 0


cdef void finish_compound(Geom* g) noexcept nogil:
    """Sets its box, and as its last two fields the range of its boxes' angles."""
    cdef double lowest = 0, highest = 0
    cdef int i
    g.box = empty_box()
    for i in range(g.count):
        g.box = merged(g.box, g.parts[i].box)
        if g.parts[i].kind == OBB:
            lowest = lesser(lowest, g.parts[i].fields.fifth)
            highest = greater(highest, g.parts[i].fields.fifth)
    g.fields = fields_of(0, 0, 0, lowest, highest)


cdef int reserve_like(Geom* target, const Geom* g) except -1 nogil:
    """Gives the target the rings or parts of `g`, without their coordinates."""
    cdef int i
    if g.kind == COMPOUND:
        reserve_parts(target, g.count)
        for i in range(g.count):
            target.parts[i].number = g.parts[i].number
        return 0
    reserve_outline(target, POLYGON if g.kind == OBB else g.kind, g.count, g.following != NULL)
    if g.following != NULL:
        memcpy(target.following, g.following, g.count * sizeof(int))
    return 0


cdef int copy_geom(Geom* copy, const Geom* g) except -1 nogil:
    cdef int i
    if g.kind <= CAPSULE:
        set_turned_primitive(copy, g.kind, g.fields, g.axis)
        return 0
    reserve_like(copy, g)
    if g.kind == COMPOUND:
        for i in range(g.count):
            copy_geom(copy.parts + i, g.parts + i)
    else:
        memcpy(copy.ring, g.ring, g.count * sizeof(Vec))
    copy.box, copy.winding, copy.fields = g.box, g.winding, g.fields
    return 0


cdef int place(Geom* placed, const Geom* g, const Pose* pose) except -1 nogil:
    cdef int i
    if (g.kind == RECT and pose.angle != 0) or (g.kind == OBB and g.fields.fifth == 0):
        set_turned_primitive(placed, OBB, posed_fields(
            OBB, rect_as_obb(g.fields) if g.kind == RECT else g.fields, pose[0]), pose.axis)
    elif g.kind <= CAPSULE:
        set_primitive(placed, g.kind, posed_fields(g.kind, g.fields, pose[0]))
    elif g.kind == COMPOUND:
        reserve_like(placed, g)
        for i in range(g.count):
            place(placed.parts + i, g.parts + i, pose)
        finish_compound(placed)
    else:
        reserve_like(placed, g)
        for i in range(g.count):
            placed.ring[i] = posed(g.ring[i], pose[0])
        finish_outline(placed)
        if g.fields.third > 0:
            placed.fields = posed_fields(CIRCLE, g.fields, pose[0])
            placed.fields.third -= 64 * EPSILON * (magnitude(g.box) + magnitude(placed.box))
    return 0


cdef int refuse_uneven_scale() except -1 with gil:
    raise ValueError("scale must be the same on both axes for a shape with a radius")


cdef Fields scaled_fields(const Geom* g, Vec factors) noexcept nogil:
    cdef Fields f = g.fields
    cdef Vec size = vec(fabs(factors.x), fabs(factors.y))
    f.x *= factors.x
    f.y *= factors.y
    if g.kind == CIRCLE:
        f.third *= size.x
    elif g.kind == OBB:
        f.third *= size.y if g.axis.x == 0 else size.x
        f.fourth *= size.x if g.axis.x == 0 else size.y
        if (factors.x < 0) != (factors.y < 0):
            f.fifth = 0.0 - f.fifth
    else:
        f.third *= factors.x
        f.fourth *= factors.y
        f.fifth *= size.x
    return f


cdef int scale(Geom* scaled, const Geom* g, Vec factors) except -1 nogil:
    cdef bint uneven = fabs(factors.x) != fabs(factors.y)
    cdef bint sheared = uneven and g.kind == OBB and g.axis.x != 0 and g.axis.y != 0
    cdef int i
    if uneven and (g.kind == CIRCLE or g.kind == CAPSULE):
        refuse_uneven_scale()
    if g.kind <= CAPSULE and not sheared:
        set_primitive(scaled, g.kind, scaled_fields(g, factors))
        return 0
    reserve_like(scaled, g)
    if g.kind == COMPOUND:
        for i in range(g.count):
            scale(scaled.parts + i, g.parts + i, factors)
        finish_compound(scaled)
    else:
        for i in range(g.count):
            scaled.ring[i] = vec(vertices(g)[i].x * factors.x, vertices(g)[i].y * factors.y)
        finish_outline(scaled)
    return 0


cdef bint is_valid(const Geom* g) noexcept nogil:
    """Whether a shape made from valid numbers is still within the limits."""
    cdef int i
    if g.kind <= CAPSULE:
        return fields_are_valid(g.kind, g.fields)
    if g.kind != COMPOUND:
        return magnitude(g.box) <= MAX_MAGNITUDE
    for i in range(g.count):
        if not is_valid(g.parts + i):
            return False
    return True
