# The outline of a shape as one solid: the boundary of the union of its filled parts.
#
# The parts' rings are all turned counter-clockwise, so that the union is where the winding number
# is positive, and `winding_sweep.pxd` traces that. A polygon that is not convex is first traced
# alone, by the even-odd rule. If edges cross, `noding.pxd` makes vertices there and the sweep runs
# again. That nearly always ends at once. If it does not, snap rounding is proven to (see
# `decompose/snap.pxd`). Parts with a radius are left out, and so is whatever has no area.
#
# Parts that are heaped up, as along a swept path, have a quadratic number of crossings, nearly all
# buried. They are united in groups first, which removes those (the cascaded union of GEOS). That is
# not done otherwise, since an edge that is bent in one group may part from its twin in another.

from libc.stdlib cimport free
from libc.string cimport memcpy

from collide._engine.area.noding cimport (
    NODED_BY_ROUNDING, NODED_EXACTLY, TOO_MANY_CROSSINGS, node_rings,
)
from collide._engine.area.ring_buffers cimport (
    RingBuffers, add_ring_vertex, clear_ring_buffers, close_ring, new_ring_buffers, rings_in,
)
from collide._engine.area.winding_sweep cimport EVEN_ODD, POSITIVE, FillRule, trace_boundary
from collide._engine.base.aabb cimport empty_box, is_empty
from collide._engine.base.constants cimport (
    CASCADE_CUTS_PER_EDGE, CASCADE_GROUPS, MAX_BENDS, MAX_CROSSINGS, MAX_EDGES, NODING_ROUNDS,
)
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
from collide._engine.shape.geom cimport (
    Caches, Geom, Outline, caches_of, clear, is_filled, successor, vertices,
)
from collide._engine.shape.kind cimport COMPOUND, GRID, POLYGON


cdef inline int resolve_rings(RingBuffers* rings, FillRule rule, Py_ssize_t most_cuts,
                              RingBuffers* out) except -1 nogil:
    """Appends the boundary, unless it returns TOO_MANY_CROSSINGS. It uses up `rings`."""
    cdef RingBuffers noded = new_ring_buffers()
    cdef int outcome = NODED_EXACTLY, rounds = 0, noding
    try:
        while not trace_boundary(rings_in(rings), rule, out):
            require(rounds <= NODING_ROUNDS, "snap rounding leaves no crossing")
            if rounds < NODING_ROUNDS:
                noding = node_rings(rings_in(rings), most_cuts, &noded)
            else:
                snap_round(rings_in(rings), False, &noded.vertices, &noded.following)
                noding = NODED_BY_ROUNDING
            if noding == TOO_MANY_CROSSINGS:
                return noding
            if noding == NODED_BY_ROUNDING:
                outcome = noding
            rings[0], noded = noded, rings[0]
            clear_ring_buffers(&noded)
            rounds += 1
    finally:
        clear_ring_buffers(&noded)
    return outcome


cdef inline int resolve_at_safe_scale(RingBuffers* rings, FillRule rule, Py_ssize_t most_cuts,
                                      RingBuffers* out) except -1 nogil:
    """As `resolve_rings`, but magnified if the predicates could underflow."""
    if rings.vertices.count == 0:
        return NODED_EXACTLY
    if not has_tiny_coordinate(rings_in(rings)):
        return resolve_rings(rings, rule, most_cuts, out)
    cdef Py_ssize_t first = out.vertices.count
    cdef int exponent = magnify(<Vec*>rings.vertices.items, rings.vertices.count)
    if resolve_rings(rings, rule, most_cuts, out) == TOO_MANY_CROSSINGS:
        return TOO_MANY_CROSSINGS
    shrink(&out.vertices, first, exponent)
    return NODED_BY_ROUNDING


cdef inline int resolve_or_refuse(RingBuffers* rings, FillRule rule,
                                  RingBuffers* out) except -1 nogil:
    """Appends the boundary, and returns whether a crossing was rounded."""
    cdef int noding = resolve_at_safe_scale(rings, rule, rings.vertices.count + MAX_BENDS, out)
    if noding == TOO_MANY_CROSSINGS:
        with gil:
            raise ValueError(f"the edges of a shape cross over the limit of {MAX_CROSSINGS:,} "
                             "times, too often to find its outline")
    return noding == NODED_BY_ROUNDING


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
        return resolve_or_refuse(&rings, EVEN_ODD, out)
    finally:
        clear_ring_buffers(&rings)


cdef inline int add_union_boundary(const Geom* compound, int start, int stop,
                                   RingBuffers* out) except -1 nogil:
    """Appends the boundary of a range of parts, and returns whether a crossing was rounded."""
    cdef RingBuffers rings = new_ring_buffers()
    cdef int size = (stop - start + CASCADE_GROUPS - 1) // CASCADE_GROUPS, noding, part
    cdef bint rounded = False
    try:
        for part in range(start, stop):
            check_interrupt(4)
            rounded |= add_part_boundary(part_at(compound, part), &rings)
        if size > 1:
            noding = resolve_at_safe_scale(&rings, POSITIVE,
                                           CASCADE_CUTS_PER_EDGE * rings.vertices.count, out)
            if noding != TOO_MANY_CROSSINGS:
                return rounded or noding == NODED_BY_ROUNDING
            clear_ring_buffers(&rings)
            while start < stop:
                rounded |= add_union_boundary(compound, start, min(start + size, stop), &rings)
                start += size
        return resolve_or_refuse(&rings, POSITIVE, out) or rounded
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
            outline.is_rounded = add_union_boundary(g, 0, g.count, &rings)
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
