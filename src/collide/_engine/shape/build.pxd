# Makes, copies, places and frees shapes.
#
# A Geom owns all the memory that it points to. Each function here takes a target that is already
# a shape (see `clear`) and reuses its memory, so placing a shape again allocates nothing.

from libc.math cimport INFINITY, fabs
from libc.stdlib cimport free
from libc.string cimport memcpy

from collide._engine.base.aabb cimport (
    AABB, box_around, box_holds, edge_box, empty_box, is_empty, magnitude, merged,
)
from collide._engine.base.constants cimport EPSILON, MAX_MAGNITUDE, MAX_UNCUT_VERTICES
from collide._engine.base.memory cimport allocate
from collide._engine.base.platform cimport load_pointer, publish_pointer
from collide._engine.base.predicates cimport orient
from collide._engine.base.rotation cimport Pose, posed
from collide._engine.base.shared cimport Shared, drop_owner
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.vec cimport (
    Vec, advanced, cross, greater, length, lesser, minus, sign, vec,
)
from collide._engine.grid.cells cimport Cells, retain_cells
from collide._engine.grid.grid cimport (
    free_patch_table, grid_is_valid, lattice_of, scaled_cells, scaled_first_cell, shape_grid,
)
from collide._engine.grid.outline cimport Border, trace_border
from collide._engine.grid.window cimport Lattice
from collide._engine.shape.fields cimport (
    Fields, axis_of, box_reaching, fields_are_valid, fields_of, posed_fields, rect_as_obb,
)
from collide._engine.shape.geom cimport (
    Caches, Geom, clear, edge_end, is_axis_aligned, part_count, part_of, shape_primitive, vertices,
)
from collide._engine.shape.items cimport caches_of
from collide._engine.shape.kind cimport (
    CAPSULE, CIRCLE, COMPOUND, GRID, ORIENTED_BOX, POINT, POLYGON, RECT, SEGMENT, is_line_kind,
    is_primitive,
)


cdef inline void set_turned_primitive(Geom* g, int kind, Fields fields, Vec axis) noexcept nogil:
    """For a caller that already knows `axis_of(kind, fields)`."""
    if not is_primitive(g.kind) or g.caches != NULL:
        release(g)
    shape_primitive(g, kind, fields, axis)


cdef inline void set_primitive(Geom* g, int kind, Fields fields) noexcept nogil:
    set_turned_primitive(g, kind, fields, axis_of(kind, fields))


cdef inline void discard(Geom* g) noexcept nogil:
    """Frees a shape that is on the heap, if there is one."""
    if g != NULL:
        release(g)
        free(g)


cdef inline void drop_caches(Geom* g) noexcept nogil:
    if g.caches == NULL:
        return
    discard(g.caches.pieces)
    discard(g.caches.border)
    if g.kind == GRID:
        free_patch_table(g.caches.patches, g.cells.level)
    if g.caches.outline != NULL:
        release(&g.caches.outline.polygon)
    free(g.caches.outline)
    free(g.caches.region)
    free(g.caches.round_parts)
    free(g.caches.area)
    free(g.caches.bvh)
    free(g.caches.ray_grid)
    free(g.caches.point_grid)
    free(g.caches)
    g.caches = NULL


cdef inline void release(Geom* g) noexcept nogil:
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
    drop_owner(<Shared*>g.cells)
    clear(g)
    g.box = empty_box()


cdef inline int reserve_outline(Geom* g, int kind, int count, bint has_holes) except -1 nogil:
    """Fill `ring`, and `following` if there are holes, then call `finish_outline`."""
    drop_caches(g)
    if g.ring == NULL or g.count != count or has_holes != (g.following != NULL):
        release(g)
        g.ring = <Vec*>allocate(count, sizeof(Vec))
        if has_holes:
            g.following = <int*>allocate(count, sizeof(int))
    g.kind, g.count = kind, count
    return 0


cdef inline int convex_winding(const Vec* ring, int count) noexcept nogil:
    """1 or -1 if every corner turns that way and the ring goes round once; else 0."""
    cdef Vec a = ring[count - 2], b = ring[count - 1], c
    cdef int turns = 0, lows = 0, i
    for i in range(count):
        c = ring[i]
        turns += sign(orient(a, b, c))
        if turns != i + 1 and turns != -i - 1:
            return 0
        # A star turns one way too, but has more than one local minimum.
        lows += (b.y < a.y) & (b.y <= c.y)
        a, b = b, c
    return sign(turns) if lows == 1 else 0


cdef inline void finish_outline(Geom* g) noexcept nogil:
    g.box = box_around(g.ring, g.count)
    g.winding, g.fields = 0, fields_of(0, 0, 0, 0, 0)
    if g.kind == POLYGON and g.following == NULL:
        g.winding = convex_winding(g.ring, g.count)


cdef inline void find_incircle(Geom* g) noexcept nogil:
    """Gives a convex polygon an `incircle`, which shows most hits at once.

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


cdef inline int set_convex(Geom* g, const Vec* corners, int count) except -1 nogil:
    """A point, a segment or a polygon, according to the count."""
    if count <= 2:
        set_primitive(g, POINT if count == 1 else SEGMENT, fields_of(
            corners[0].x, corners[0].y, corners[count - 1].x, corners[count - 1].y, 0))
        return 0
    reserve_outline(g, POLYGON, count, False)
    memcpy(g.ring, corners, count * sizeof(Vec))
    finish_outline(g)
    return 0


cdef inline int reserve_parts(Geom* g, int count) except -1 nogil:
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


cdef inline void finish_compound(Geom* g) noexcept nogil:
    """Sets its bounds, and the range of its boxes' angles."""
    cdef double lowest = 0, highest = 0
    cdef int i
    g.box = empty_box()
    for i in range(g.count):
        g.box = merged(g.box, g.parts[i].box)
        if g.parts[i].kind == ORIENTED_BOX:
            lowest = lesser(lowest, g.parts[i].fields.box.angle)
            highest = greater(highest, g.parts[i].fields.box.angle)
    g.fields.angles.lowest, g.fields.angles.highest = lowest, highest


cdef inline void set_grid(Geom* g, Cells* cells, Fields first_cell) noexcept nogil:
    """It takes over a reference to `cells`."""
    release(g)
    shape_grid(g, cells, first_cell)


cdef inline int set_border(Geom* polygon, const Geom* grid) except -1 nogil:
    cdef Lattice lattice = lattice_of(grid)
    cdef Border border
    try:
        trace_border(grid.cells, &lattice, &border)
        reserve_outline(polygon, POLYGON, border.count, border.following[border.count - 1] != 0)
        memcpy(polygon.ring, border.ring, border.count * sizeof(Vec))
        if polygon.following != NULL:
            memcpy(polygon.following, border.following, border.count * sizeof(int))
    finally:
        free(border.ring)
        free(border.following)
    finish_outline(polygon)
    return 0


cdef inline const Geom* grid_outline(const Geom* grid) except NULL nogil:
    """For a grid that is not empty: a polygon with the fill on the left of every edge."""
    cdef Caches* caches = caches_of(grid)
    cdef Geom* polygon
    if load_pointer(&caches.border) == NULL:
        polygon = <Geom*>allocate(1, sizeof(Geom))
        clear(polygon)
        try:
            set_border(polygon, grid)
            publish_pointer(&caches.border, polygon)
        finally:
            if load_pointer(&caches.border) != polygon:
                discard(polygon)
    return <Geom*>load_pointer(&caches.border)


cdef inline int reserve_like(Geom* target, const Geom* g) except -1 nogil:
    """Gives the target the rings or parts of `g`, without their coordinates."""
    cdef int i
    if g.count > MAX_UNCUT_VERTICES:
        check_interrupt(g.count)
    if g.kind == COMPOUND:
        reserve_parts(target, g.count)
        for i in range(g.count):
            target.parts[i].number = g.parts[i].number
        return 0
    reserve_outline(target, POLYGON if g.kind == ORIENTED_BOX else g.kind, g.count,
                    g.following != NULL)
    if g.following != NULL:
        memcpy(target.following, g.following, g.count * sizeof(int))
    return 0


cdef inline int copy_geom(Geom* copy, const Geom* g) except -1 nogil:
    cdef int i
    if is_primitive(g.kind):
        set_turned_primitive(copy, g.kind, g.fields, g.axis)
        return 0
    if g.kind == GRID:
        set_grid(copy, retain_cells(g.cells), g.fields)
        return 0
    reserve_like(copy, g)
    if g.kind == COMPOUND:
        for i in range(g.count):
            copy_geom(copy.parts + i, g.parts + i)
    else:
        memcpy(copy.ring, g.ring, g.count * sizeof(Vec))
    copy.box, copy.winding, copy.fields = g.box, g.winding, g.fields
    return 0


cdef inline void close_cracks(Geom* part, AABB before, Vec factors, Vec offset) noexcept nogil:
    """Resizes an axis-aligned box, just scaled or moved, to reach where its corners have gone.

    A box's far side is a rounded sum. It could otherwise part from its neighbour's near side.
    """
    if not is_axis_aligned(part):
        return
    cdef AABB wanted = edge_box(
        vec(before.min_x * factors.x + offset.x, before.min_y * factors.y + offset.y),
        vec(before.max_x * factors.x + offset.x, before.max_y * factors.y + offset.y))
    if not (box_holds(part.box, wanted) and box_holds(wanted, part.box)):
        shape_primitive(part, part.kind, box_reaching(part.kind, part.fields, part.axis, wanted),
                        part.axis)


cdef inline int place_part(Geom* placed, const Geom* part, const Pose* pose) except -1 nogil:
    place_geom(placed, part, pose)
    if pose.angle == 0:
        close_cracks(placed, part.box, vec(1, 1), pose.position)
    return 0


cdef inline int placed_kind(const Geom* g, double angle) noexcept nogil:
    if angle != 0 and g.kind == RECT:
        return ORIENTED_BOX
    return POLYGON if angle != 0 and g.kind == GRID and not is_empty(g.box) else g.kind


cdef inline int place_geom(Geom* placed, const Geom* g, const Pose* pose) except -1 nogil:
    cdef int i
    cdef Fields unturned
    if (g.kind == RECT and pose.angle != 0) or (g.kind == ORIENTED_BOX and g.fields.box.angle == 0):
        # The box takes the pose's own angle, whose sine and cosine are known already.
        unturned = rect_as_obb(g.fields) if g.kind == RECT else g.fields
        set_turned_primitive(placed, ORIENTED_BOX, posed_fields(ORIENTED_BOX, unturned, pose[0]),
                             pose.axis)
    elif is_primitive(g.kind):
        set_primitive(placed, g.kind, posed_fields(g.kind, g.fields, pose[0]))
    elif placed_kind(g, pose.angle) == GRID:
        set_grid(placed, retain_cells(g.cells), posed_fields(GRID, g.fields, pose[0]))
    elif g.kind == GRID:
        place_geom(placed, grid_outline(g), pose)
    elif g.kind == COMPOUND:
        reserve_like(placed, g)
        for i in range(g.count):
            place_part(placed.parts + i, g.parts + i, pose)
        finish_compound(placed)
    else:
        reserve_like(placed, g)
        for i in range(g.count):
            placed.ring[i] = posed(g.ring[i], pose[0])
        finish_outline(placed)
        if g.fields.incircle.radius > 0:
            placed.fields = posed_fields(CIRCLE, g.fields, pose[0])
            placed.fields.incircle.radius -= 64 * EPSILON * (magnitude(g.box)
                                                             + magnitude(placed.box))
    return 0


cdef inline const Geom* part_at(const Geom* g, int part) except NULL nogil:
    return g.parts + part


cdef inline const Geom* plain_geom(const Geom* g) except NULL nogil:
    return g


cdef inline int exact_box(const Geom* g, AABB* out) except -1 nogil:
    out[0] = g.box
    return 0


cdef inline int refuse_uneven_scale() except -1 with gil:
    raise ValueError("scale must be the same on both axes for a shape with a radius")


cdef inline Fields scaled_fields(const Geom* g, Vec factors) noexcept nogil:
    cdef Fields f = g.fields
    cdef Vec size = vec(fabs(factors.x), fabs(factors.y))
    f.position = vec(f.position.x * factors.x, f.position.y * factors.y)
    if g.kind == CIRCLE:
        f.circle.radius *= size.x
    elif g.kind == RECT:
        f.box.width *= factors.x
        f.box.height *= factors.y
    elif g.kind == ORIENTED_BOX:
        f.box.width *= size.y if g.axis.x == 0 else size.x
        f.box.height *= size.x if g.axis.x == 0 else size.y
        if (factors.x < 0) != (factors.y < 0):
            f.box.angle = 0.0 - f.box.angle
    elif is_line_kind(g.kind):
        f.line.end = vec(f.line.end.x * factors.x, f.line.end.y * factors.y)
        f.line.radius *= size.x
    return f


cdef inline int scale_geom(Geom* scaled, const Geom* g, Vec factors) except -1 nogil:
    cdef bint uneven = fabs(factors.x) != fabs(factors.y)
    cdef bint sheared = uneven and g.kind == ORIENTED_BOX and g.axis.x != 0 and g.axis.y != 0
    cdef int i
    if uneven and (g.kind == CIRCLE or g.kind == CAPSULE):
        refuse_uneven_scale()
    if is_primitive(g.kind) and not sheared:
        set_primitive(scaled, g.kind, scaled_fields(g, factors))
        return 0
    if g.kind == GRID:
        set_grid(scaled, scaled_cells(g.cells, factors), scaled_first_cell(g, factors))
        return 0
    reserve_like(scaled, g)
    if g.kind == COMPOUND:
        for i in range(g.count):
            scale_geom(scaled.parts + i, g.parts + i, factors)
            close_cracks(scaled.parts + i, g.parts[i].box, factors, vec(0, 0))
        finish_compound(scaled)
    else:
        for i in range(g.count):
            scaled.ring[i] = vec(vertices(g)[i].x * factors.x, vertices(g)[i].y * factors.y)
        finish_outline(scaled)
    return 0


cdef inline long long vertex_total(const Geom* g) except -1 nogil:
    cdef long long total = 0
    cdef int i
    check_interrupt(part_count(g))
    for i in range(part_count(g)):
        total += part_of(g, i).count
    return total


cdef inline bint is_valid(const Geom* g) noexcept nogil:
    """Whether a shape made from valid numbers is still within the limits."""
    cdef int i
    if is_primitive(g.kind):
        return fields_are_valid(g.kind, g.fields)
    if g.kind == GRID:
        return grid_is_valid(g)
    if g.kind != COMPOUND:
        return magnitude(g.box) <= MAX_MAGNITUDE
    for i in range(g.count):
        if not is_valid(g.parts + i):
            return False
    return True
