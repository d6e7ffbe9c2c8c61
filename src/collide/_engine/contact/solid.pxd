# What a mover runs into: one shape or the objects of a world, seen as convex pieces.
#
# Contact, the sweeps and the movers are all written against a Solid. That is why tiles behave alike
# whether they are parts of a compound, cells of a grid or separate objects.

from libc.math cimport fabs
from libc.stdint cimport int64_t

from collide._engine.base.aabb cimport (
    AABB, box_holds, boxes_meet, empty_box, grown, merged, point_box, shifted,
)
from collide._engine.base.constants cimport LIFT, NEGLIGIBLE, STRIDE
from collide._engine.base.memory cimport Buffer, append, new_buffer
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.vec cimport Vec, advanced, cross, largest, left_of, minus, plus, times
from collide._engine.decompose.pieces cimport (
    Piece, PieceCursor, is_one_piece, next_piece, start_pieces,
)
from collide._engine.distance.edge cimport inverse_square, squared_to_edge
from collide._engine.index.best_first cimport Probe, rank_of, still_probe
from collide._engine.index.bvh cimport no_slab
from collide._engine.index.dynamic_bvh cimport DynamicCursor, seek_by_box, seek_by_probe
from collide._engine.shape.geom cimport Geom, vertices
from collide._engine.world.entry cimport Entry
from collide._engine.world.scope cimport Scope, next_in_scope, start_in_scope


cdef struct SolidPiece:
    const Geom* geom
    long long index  # what a hit on it reports: a part's number, or an object's id
    const Entry* entry  # its object, in a world


cdef struct Solid:
    const Geom* shape  # or NULL
    const Scope* scope  # or NULL
    bint skips_one_way
    int64_t skipped  # the id of one more object to leave out, or -1
    # A mover asks many times about one small region, so the pieces there can be listed once.
    AABB region
    Buffer listed


cdef inline Solid solid_of(const Geom* shape, const Scope* scope) noexcept nogil:
    cdef Solid solid
    solid.shape, solid.scope, solid.region, solid.listed = shape, scope, empty_box(), new_buffer()
    solid.skips_one_way, solid.skipped = False, -1
    return solid


cdef struct SolidCursor:
    # Yields the pieces that a probe ranks within a shrinking limit: a fraction, or 0 if it is
    # still.
    Probe probe
    const SolidPiece* listed  # the next one to try, if the list covers the probe; else NULL
    const SolidPiece* listed_end
    const Solid* solid
    const Entry* entry
    bint in_shape
    DynamicCursor objects
    PieceCursor pieces


cdef inline int start_solid(SolidCursor* cursor, const Solid* solid, Probe probe) except -1 nogil:
    cursor.probe, cursor.listed, cursor.solid, cursor.entry = probe, NULL, solid, NULL
    cursor.in_shape = solid.shape != NULL
    if cursor.in_shape:
        return start_pieces(&cursor.pieces, solid.shape, probe)
    if box_holds(solid.region, merged(probe.box, shifted(probe.box, probe.velocity))):
        cursor.listed = <SolidPiece*>solid.listed.items
        cursor.listed_end = cursor.listed + solid.listed.count
        return check_interrupt(solid.listed.count)
    start_objects(&cursor.objects, solid.scope, probe)
    return 0


cdef inline void start_objects(DynamicCursor* objects, const Scope* scope,
                               Probe probe) noexcept nogil:
    start_in_scope(objects, scope)
    if probe.moving:
        seek_by_probe(objects, probe)
    else:
        seek_by_box(objects, probe.box, no_slab())


cdef inline AABB bounds_near(const Solid* solid, Probe probe) noexcept nogil:
    """Holds all of the solid that the probe meets."""
    cdef DynamicCursor objects
    cdef const Entry* entry
    cdef AABB bounds = empty_box()
    if solid.shape != NULL:
        return solid.shape.box
    start_objects(&objects, solid.scope, probe)
    while (entry := next_in_scope(&objects, solid.scope,
                                  1 + NEGLIGIBLE if probe.moving else 0)) != NULL:
        bounds = merged(bounds, entry.placed.box)
    return bounds


cdef inline int next_in_solid(SolidCursor* cursor, double limit, SolidPiece* found) except -1 nogil:
    """Returns False when there are no more."""
    cdef Piece piece
    if cursor.listed != NULL:
        while cursor.listed < cursor.listed_end:
            found[0] = cursor.listed[0]
            cursor.listed += 1
            if rank_of(&cursor.probe, found.geom.box) <= limit and not skips(cursor.solid,
                                                                             found.entry):
                return True
        return False
    while not (cursor.in_shape and next_piece(&cursor.pieces, limit, &piece)):
        if cursor.solid.scope == NULL:
            return False
        cursor.entry = next_in_scope(&cursor.objects, cursor.solid.scope, limit)
        if cursor.entry == NULL:
            return False
        cursor.in_shape = False
        if skips(cursor.solid, cursor.entry):
            continue
        if is_one_piece(&cursor.entry.placed):
            piece.geom = &cursor.entry.placed
            break
        cursor.in_shape = True
        start_pieces(&cursor.pieces, &cursor.entry.placed, cursor.probe)
    found.geom, found.entry = piece.geom, cursor.entry
    found.index = piece.number if cursor.entry == NULL else cursor.entry.id
    return True


cdef inline int list_region(Solid* solid, AABB region) except -1 nogil:
    """Lists a world's pieces in the region, so that searches within it need not ask the world."""
    cdef SolidCursor cursor
    cdef SolidPiece piece
    solid.region, solid.listed.count = empty_box(), 0
    append(&solid.listed, 0, sizeof(SolidPiece))  # an empty list must not be NULL
    start_solid(&cursor, solid, still_probe(region))
    while next_in_solid(&cursor, 0, &piece):
        if boxes_meet(piece.geom.box, region):  # the index may hold a wider box
            (<SolidPiece*>append(&solid.listed, 1, sizeof(SolidPiece)))[0] = piece
    solid.region = region
    return 0


cdef inline bint is_one_way(const Entry* entry) noexcept nogil:
    return entry != NULL and largest(entry.one_way) > 0


cdef inline bint skips(const Solid* solid, const Entry* entry) noexcept nogil:
    return entry.id == solid.skipped or (solid.skips_one_way and is_one_way(entry))


cdef inline bint piece_holds(const Geom* piece, Vec p, double tolerance) noexcept nogil:
    """Whether the point is in the convex piece, or within about the tolerance of it."""
    cdef const Vec* ring = vertices(piece)
    cdef Vec start = ring[piece.count - 1], along = minus(ring[0], start)
    cdef double reach = piece.radius + tolerance
    cdef int i
    if piece.count <= 2:
        return squared_to_edge(minus(p, start), along, inverse_square(along)) <= reach * fabs(reach)
    for i in range(piece.count):
        along = minus(ring[i], start)
        if piece.winding * cross(along, minus(p, start)) < -tolerance * largest(along):
            return False
        start = ring[i]
    return box_holds(grown(piece.box, tolerance), point_box(p))


cdef inline int solid_holds(const Solid* solid, Vec p, double tolerance) except -1 nogil:
    cdef SolidCursor cursor
    cdef SolidPiece piece
    start_solid(&cursor, solid, still_probe(grown(point_box(p), tolerance)))
    while next_in_solid(&cursor, 0, &piece):
        if piece_holds(piece.geom, p, tolerance):
            return True
    return False


cdef inline int is_exposed(const Solid* solid, Vec point, Vec normal,
                           double tolerance) except -1 nogil:
    """Whether the solid really has a surface with that normal at the point.

    An internal edge has a neighbour right in front of it. A corner that lies on a flat floor has
    one in front of one end of any tangent that is not the floor's own.
    """
    cdef Vec above = advanced(point, normal, LIFT * tolerance)
    cdef Vec aside = times(left_of(normal), STRIDE * tolerance)
    return not (solid_holds(solid, plus(above, aside), tolerance)
                or solid_holds(solid, minus(above, aside), tolerance))
