# The outline of a shape as one solid: the boundary of the union of its filled parts.
#
# The parts' rings are all turned counter-clockwise, so that the union is where the winding number
# is positive, and `winding_sweep.pxd` traces that. A polygon that is not convex is first traced
# alone, by the even-odd rule. If edges cross, `noding.pxd` makes vertices there and the sweep runs
# again. That nearly always ends at once. If it does not, snap rounding is proven to (see
# `decompose/snap.pxd`). Parts with a radius are left out, and so is whatever has no area.

from libc.stdlib cimport free
from libc.string cimport memcpy

from collide._engine.area.noding cimport node_rings
from collide._engine.area.ring_buffers cimport (
    RingBuffers, add_ring_vertex, clear_ring_buffers, close_ring, new_ring_buffers, rings_in,
)
from collide._engine.area.winding_sweep cimport EVEN_ODD, POSITIVE, FillRule, trace_boundary
from collide._engine.base.aabb cimport empty_box, is_empty
from collide._engine.base.constants cimport MAX_EDGES, NODING_ROUNDS
from collide._engine.base.memory cimport allocate
from collide._engine.base.platform cimport load_pointer, publish_pointer, require
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.vec cimport Vec
from collide._engine.decompose.decompose cimport has_tiny_coordinate, magnify, refuse_size, shrink
from collide._engine.decompose.rings cimport Rings
from collide._engine.decompose.snap cimport snap_round
from collide._engine.shape.build cimport (
    finish_outline, grid_outline, part_at, plain_geom, release, reserve_outline,
)
from collide._engine.shape.geom cimport Caches, Geom, Outline, clear, is_filled, successor, vertices
from collide._engine.shape.items cimport caches_of
from collide._engine.shape.kind cimport COMPOUND, GRID, POLYGON


cdef inline int resolve_rings(RingBuffers* rings, FillRule rule, RingBuffers* out) except -1 nogil:
    """Appends the boundary, and returns whether a crossing was rounded. It uses up `rings`."""
    cdef RingBuffers noded = new_ring_buffers()
    cdef bint rounded = False
    cdef int rounds = 0
    try:
        while not trace_boundary(rings_in(rings), rule, out):
            require(rounds <= NODING_ROUNDS, "snap rounding leaves no crossing")
            if rounds < NODING_ROUNDS:
                rounded |= node_rings(rings_in(rings), &noded)
            else:
                snap_round(rings_in(rings), False, &noded.vertices, &noded.following)
                rounded = True
            rings[0], noded = noded, rings[0]
            clear_ring_buffers(&noded)
            rounds += 1
    finally:
        clear_ring_buffers(&noded)
    return rounded


cdef inline int resolve_at_safe_scale(RingBuffers* rings, FillRule rule,
                                      RingBuffers* out) except -1 nogil:
    """As `resolve_rings`, but magnified if the predicates could underflow."""
    if not has_tiny_coordinate(rings_in(rings)):
        return resolve_rings(rings, rule, out)
    cdef Py_ssize_t first = out.vertices.count
    cdef int exponent = magnify(<Vec*>rings.vertices.items, rings.vertices.count)
    resolve_rings(rings, rule, out)
    shrink(&out.vertices, first, exponent)
    return True


cdef inline int add_rings_of(const Geom* polygon, RingBuffers* out) except -1 nogil:
    cdef int first = <int>out.vertices.count, i
    for i in range(polygon.count):
        add_ring_vertex(out, vertices(polygon)[i])
        (<int*>out.following.items)[first + i] = first + successor(polygon, i)
    return 0


cdef inline int add_part_boundary(const Geom* part, RingBuffers* out) except -1 nogil:
    """Appends the part's own boundary, and returns whether a crossing was rounded."""
    cdef Py_ssize_t first = out.vertices.count
    cdef RingBuffers rings = new_ring_buffers()
    cdef bint is_traced = False
    cdef int i
    if part.kind == GRID and not is_empty(part.box):
        part = grid_outline(part)
        is_traced = True
    if not is_filled(part):
        return False
    part = plain_geom(part)
    if first + part.count > MAX_EDGES:
        refuse_size(first + part.count)
    if part.winding:
        for i in range(part.count):
            add_ring_vertex(out, vertices(part)[i if part.winding > 0 else part.count - 1 - i])
        close_ring(out, first)
        return False
    if is_traced:
        return add_rings_of(part, out)
    try:
        add_rings_of(part, &rings)
        return resolve_at_safe_scale(&rings, EVEN_ODD, out)
    finally:
        clear_ring_buffers(&rings)


cdef inline int add_union_boundary(const Geom* compound, RingBuffers* out) except -1 nogil:
    cdef RingBuffers rings = new_ring_buffers()
    cdef bint rounded = False
    cdef int part
    try:
        for part in range(compound.count):
            check_interrupt(4)
            rounded |= add_part_boundary(part_at(compound, part), &rings)
        if rings.vertices.count:
            rounded |= resolve_at_safe_scale(&rings, POSITIVE, out)
        return rounded
    finally:
        clear_ring_buffers(&rings)


cdef inline int set_polygon_from(Geom* polygon, Rings rings) except -1 nogil:
    cdef bint has_holes = False
    cdef int i
    for i in range(rings.count - 1):
        has_holes |= rings.following[i] != i + 1
    reserve_outline(polygon, POLYGON, rings.count, has_holes)
    memcpy(polygon.ring, rings.vertices, rings.count * sizeof(Vec))
    if has_holes:
        memcpy(polygon.following, rings.following, rings.count * sizeof(int))
    finish_outline(polygon)
    return 0


cdef inline int build_outline(Outline* outline, const Geom* g) except -1 nogil:
    cdef RingBuffers rings = new_ring_buffers()
    try:
        if g.kind == COMPOUND:
            outline.is_rounded = add_union_boundary(g, &rings)
        else:
            outline.is_rounded = add_part_boundary(g, &rings)
        if rings.vertices.count:
            set_polygon_from(&outline.polygon, rings_in(&rings))
    finally:
        clear_ring_buffers(&rings)
    return 0


cdef inline const Outline* outline_of(const Geom* g) except NULL nogil:
    """It is built on first use, and kept. `g` must be one that is released, not a spare."""
    g = plain_geom(g)
    cdef Caches* caches = caches_of(g)
    cdef Outline* outline
    if load_pointer(&caches.outline) == NULL:
        outline = <Outline*>allocate(1, sizeof(Outline))
        clear(&outline.polygon)
        outline.polygon.box = empty_box()
        try:
            build_outline(outline, g)
            publish_pointer(&caches.outline, outline)
        finally:
            if load_pointer(&caches.outline) != outline:
                release(&outline.polygon)
                free(outline)
    return <Outline*>load_pointer(&caches.outline)
