# Makes, copies, places and frees shapes.
#
# Each function here takes a target that is already a shape (see `clear`) and reuses its memory, so
# placing a shape again allocates nothing. A small shape owns all that it points to. The copies of a
# large one point to the same arrays and caches, which nobody then changes, and the last copy to be
# released frees them. A posed shape counts as a copy of its base. Any thread may copy or release.

from libc.math cimport INFINITY
from libc.stdlib cimport free
from libc.string cimport memcpy, memset

from collide._engine.base.aabb cimport (
    AABB, box_around_many, box_holds, edge_box, empty_box, is_empty, magnitude, merged, point_box,
)
from collide._engine.base.constants cimport (
    EPSILON, MAX_MAGNITUDE, MAX_POSE_DEPTH, MIN_LENGTH, PIECE_VERTICES,
)
from collide._engine.base.memory cimport allocate
from collide._engine.base.platform cimport (
    add_atomically, load_count, load_pointer, lower_count, publish_pointer,
)
from collide._engine.base.predicates cimport orient
from collide._engine.base.rotation cimport Pose, posed
from collide._engine.base.shared cimport Shared, drop_owner
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.vec cimport (
    Vec, advanced, cross, greater, largest, length, lesser, minus, sign, vec,
)
from collide._engine.grid.cells cimport Cells, retain_cells
from collide._engine.grid.grid cimport free_patch_table, grid_is_valid, lattice_of, shape_grid
from collide._engine.grid.outline cimport Border, trace_border
from collide._engine.grid.window cimport Lattice
from collide._engine.shape.fields cimport (
    Fields, axis_of, box_reaching, fields_are_valid, fields_of, posed_fields, rect_as_obb,
)
from collide._engine.shape.frames cimport base_of, pose_depth, posed_bounds, unposed
from collide._engine.shape.geom cimport (
    Geom, PlacedPart, PoseBase, caches_of, clear, edge_end, has_edges, is_axis_aligned, is_convex,
    is_large, is_posed, part_count, part_of, shape_primitive, turns_too_far, vertex_at,
)
from collide._engine.shape.hull cimport convex_hull
from collide._engine.shape.kind cimport (
    CIRCLE, COMPOUND, GRID, ORIENTED_BOX, POINT, POLYGON, RECT, SEGMENT, is_primitive,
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


cdef inline void discard_placed_parts(PlacedPart* node) noexcept nogil:
    cdef int child
    if node != NULL:
        for child in range(4):
            discard_placed_parts(node.children[child])
        release(&node.part)
        free(node)


cdef inline void drop_caches(Geom* g) noexcept nogil:
    """Readies `g` to be changed. If others share its memory, it is left an empty compound."""
    if g.caches == NULL:
        return
    if load_count(&g.caches.sharers) > 0 and lower_count(&g.caches.sharers) >= 0:
        clear(g)
        return
    free(g.caches.as_base)
    discard_placed_parts(g.caches.placed_parts)
    discard(g.caches.plain)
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
    free(g.caches.disc_strips)
    free(g.caches.point_grid)
    free(g.caches)
    g.caches = NULL


cdef inline void release(Geom* g) noexcept nogil:
    """Frees what `g` owns, and leaves it an empty compound."""
    cdef int i
    cdef Geom base
    drop_caches(g)
    if is_posed(g):
        base = g.base.shape
        release(&base)
    elif g.parts != NULL:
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
    """It may be given unchecked numbers: the box then shows whether they are in range."""
    g.box = box_around_many(g.ring, g.count)
    g.winding, g.fields = 0, fields_of(0, 0, 0, 0, 0)
    if g.kind == POLYGON and g.following == NULL and magnitude(g.box) < INFINITY:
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
                        / (length(along) + MIN_LENGTH))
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
    g.box, g.has_posed_parts = empty_box(), False
    for i in range(g.count):
        g.box = merged(g.box, g.parts[i].box)
        g.has_posed_parts |= is_posed(g.parts + i)
        if g.parts[i].kind == ORIENTED_BOX:
            lowest = lesser(lowest, g.parts[i].fields.box.angle)
            highest = greater(highest, g.parts[i].fields.box.angle)
    g.fields.angles.lowest, g.fields.angles.highest = lowest, highest


cdef inline void set_grid(Geom* g, Cells* cells, Fields first_cell) noexcept nogil:
    """It takes over a reference to `cells`."""
    release(g)
    shape_grid(g, cells, first_cell)


ctypedef int (*GeomMaker)(Geom* made, const Geom* source) except -1 nogil


cdef inline const Geom* cached_geom(void* slot, GeomMaker make,
                                    const Geom* source) except NULL nogil:
    """Makes it on first use. If several threads do so at once, all get the one that is kept."""
    cdef Geom* made
    if load_pointer(slot) == NULL:
        made = <Geom*>allocate(1, sizeof(Geom))
        clear(made)
        try:
            make(made, source)
            publish_pointer(slot, made)
        finally:
            if load_pointer(slot) != made:
                discard(made)
    return <Geom*>load_pointer(slot)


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
    return cached_geom(&caches_of(grid).border, set_border, grid)


cdef inline int reserve_like(Geom* target, const Geom* g) except -1 nogil:
    """Gives the target the rings or parts of `g`, without their coordinates."""
    cdef int i
    if is_large(g):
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


cdef inline int share_geom(Geom* copy, const Geom* g) except -1 nogil:
    cdef int number = copy.number
    add_atomically(&caches_of(g).sharers, 1)
    release(copy)
    copy[0] = g[0]
    copy.number = number
    return 0


cdef inline int copy_geom(Geom* copy, const Geom* g) except -1 nogil:
    cdef int i
    if is_primitive(g.kind):
        set_turned_primitive(copy, g.kind, g.fields, g.axis)
        return 0
    if g.kind == GRID:
        set_grid(copy, retain_cells(g.cells), g.fields)
        return 0
    if is_large(g):
        return share_geom(copy, g)
    reserve_like(copy, g)
    if g.kind == COMPOUND:
        for i in range(g.count):
            copy_geom(copy.parts + i, g.parts + i)
    else:
        memcpy(copy.ring, g.ring, g.count * sizeof(Vec))
    copy.box, copy.winding, copy.fields = g.box, g.winding, g.fields
    copy.has_posed_parts = g.has_posed_parts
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


cdef inline int keep_convex(Geom* piece) except -1 nogil:
    """Rounding can dent a piece at a corner that was nearly straight. Its hull is within an ulp."""
    cdef Vec corners[2 * PIECE_VERTICES]
    if not is_convex(piece):
        set_convex(piece, corners, convex_hull(piece.ring, piece.count, corners))
    piece.is_piece = True
    return 0


cdef inline int place_part(Geom* placed, const Geom* part, const Pose* pose) except -1 nogil:
    place_geom(placed, part, pose)
    if part.is_piece:
        keep_convex(placed)
    if pose.angle == 0:
        close_cracks(placed, part.box, vec(1, 1), pose.position)
    return 0


cdef inline int placed_kind(const Geom* g, double angle) noexcept nogil:
    if angle != 0 and g.kind == RECT:
        return ORIENTED_BOX
    return POLYGON if angle != 0 and g.kind == GRID and not is_empty(g.box) else g.kind


cdef inline int place_geom(Geom* placed, const Geom* g, const Pose* pose) except -1 nogil:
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
    elif is_large(g):
        set_posed(placed, g, pose)
    else:
        place_in_full(placed, g, pose)
    return 0


cdef inline int place_in_full(Geom* placed, const Geom* g, const Pose* pose) except -1 nogil:
    """For an outline or a compound that is not posed."""
    cdef int i
    reserve_like(placed, g)
    if g.kind == COMPOUND:
        for i in range(g.count):
            place_part(placed.parts + i, g.parts + i, pose)
        finish_compound(placed)
        return 0
    for i in range(g.count):
        placed.ring[i] = posed(g.ring[i], pose[0])
    finish_outline(placed)
    if g.fields.incircle.radius > 0:
        placed.fields = posed_fields(CIRCLE, g.fields, pose[0])
        placed.fields.incircle.radius -= 64 * EPSILON * (magnitude(g.box) + magnitude(placed.box))
    return 0


cdef inline bint is_far_from_limits(const Geom* g, AABB around, double angle) noexcept nogil:
    """Whether a shape is surely valid, once it is turned by that angle and lies in that box."""
    return magnitude(around) < 0.4 * MAX_MAGNITUDE and not turns_too_far(g, angle)


cdef inline int set_posed(Geom* placed, const Geom* g, const Pose* pose) except -1 nogil:
    # Each pose rounds the vertices again, so poses cannot be merged. They are chained instead.
    cdef PoseBase* base = base_of(plain_geom(g) if pose_depth(g) == MAX_POSE_DEPTH else g)
    cdef AABB around = posed_bounds(base, pose)
    if is_empty(g.box) or (pose.angle == 0 and largest(pose.position) == 0):
        return share_geom(placed, g)
    if not is_far_from_limits(g, around, pose.angle):
        return place_in_full(placed, plain_geom(g), pose)  # so that `is_valid` can be exact
    drop_caches(placed)
    if placed.base != base:
        add_atomically(&base.shape.caches.sharers, 1)
        release(placed)
    placed.kind, placed.count, placed.following = g.kind, g.count, base.shape.following
    placed.base, placed.fields.pose, placed.box = base, pose[0], around
    return 0


cdef inline const Geom* part_at(const Geom* g, int place) except NULL nogil:
    """A compound's part. The pointer is good, and the same, until `g` changes."""
    return placed_part(g, place) if is_posed(g) else <const Geom*>g.parts + place


cdef inline const Geom* placed_part(const Geom* g, int place) except NULL nogil:
    cdef PlacedPart** slot = &caches_of(g).placed_parts
    cdef PlacedPart* node
    cdef int digits = place
    while True:
        if load_pointer(slot) == NULL:
            publish_placed_part(slot, g, place)
        node = <PlacedPart*>load_pointer(slot)
        if node.place == place:
            return &node.part
        slot, digits = &node.children[digits % 4], digits // 4


cdef inline int publish_placed_part(PlacedPart** slot, const Geom* g, int place) except -1 nogil:
    cdef const Geom* part = part_at(&g.base.shape, place)
    cdef PlacedPart* node = <PlacedPart*>allocate(1, sizeof(PlacedPart))
    memset(node.children, 0, sizeof(node.children))
    clear(&node.part)
    try:
        place_part(&node.part, part, &g.fields.pose)
        node.place, node.part.number = place, part.number
        publish_pointer(slot, node)
    finally:
        if load_pointer(slot) != node:
            discard_placed_parts(node)
    return 0


cdef inline int copy_in_full(Geom* copy, const Geom* g) except -1 nogil:
    """Like `copy_geom`, but the copy is not posed."""
    cdef Geom base
    if not is_posed(g):
        return copy_geom(copy, g)
    clear(&base)
    try:
        copy_in_full(&base, &g.base.shape)
        return place_in_full(copy, &base, &g.fields.pose)
    finally:
        release(&base)


cdef inline const Geom* plain_geom(const Geom* g) except NULL nogil:
    """The same shape with arrays of its own, which it keeps. Its parts may still be posed."""
    if not is_posed(g):
        return g
    return cached_geom(&caches_of(g).plain, copy_in_full, g)


cdef inline int exact_box(const Geom* g, AABB* out) except -1 nogil:
    """The smallest box around the shape. It reads every vertex of a posed one."""
    cdef AABB around = empty_box(), own
    cdef Geom plain
    cdef int i
    if has_edges(g) and is_posed(g):
        check_interrupt(g.count)
        for i in range(g.count):
            around = merged(around, point_box(vertex_at(g, i)))
    elif is_posed(g):
        clear(&plain)
        try:
            copy_in_full(&plain, g)
            exact_box(&plain, &around)
        finally:
            release(&plain)
    elif g.kind == COMPOUND and g.has_posed_parts:
        for i in range(g.count):
            exact_box(g.parts + i, &own)
            around = merged(around, own)
    else:
        around = g.box
    out[0] = around
    return 0


cdef inline long long vertex_total(const Geom* g) except -1 nogil:
    cdef long long total = 0
    cdef int i
    g = unposed(g)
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
    if is_large(g) and is_far_from_limits(g, g.box, 0):
        return True
    if g.kind != COMPOUND or is_posed(g):
        return magnitude(g.box) <= MAX_MAGNITUDE
    for i in range(g.count):
        if not is_valid(g.parts + i):
            return False
    return True
