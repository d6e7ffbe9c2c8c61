# Reads the rows of a block into lanes, for the kernels in `_engine/lanes`.

from collide._engine.base.constants cimport MAX_RING
from collide._engine.base.platform cimport prefetch
from collide._engine.base.vec cimport Vec
from collide._engine.lanes.contacts cimport Frames, frames_of
from collide._engine.lanes.lanes cimport (
    LANES, Bounds, Vecs, bounds_from, joint_bounds, load_lanes, splat, v_absolute, v_plus, v_times,
    vecs,
)
from collide._engine.lanes.rings cimport RING_A, RING_B, Ring, RingPair, is_small_ring
from collide._engine.shape.fields cimport obb_is_convex
from collide._engine.shape.geom cimport Geom, vertices
from collide._engine.shape.kind cimport POLYGON, RECT, is_box_kind
from collide._simd.block cimport (
    BLOCK_VERTICES, LISTED, Block, Source, fetch_ahead, fields_in, set_bounds, set_vertex,
)
from collide._simd.derive cimport derive_vertices
from collide._simd.sat cimport find_windings, load_bounds, load_vertex


cdef enum:
    # Listed rings differ in length, so their last vertices are also kept in this spare column.
    LAST_VERTEX = BLOCK_VERTICES - 1


cdef struct RingRows:
    const Block* block
    int count  # of the longest ring
    int last  # the column of the last vertices


cdef inline bint may_hold_rings(const Source* source) noexcept nogil:
    return source.form == LISTED or (0 < source.vertex_count <= MAX_RING
                                     and (is_box_kind(source.kind) or source.kind == POLYGON))


cdef inline int copy_listed_rings(Block* block) noexcept nogil:
    """Returns the length of the longest. Any other shape gets no winding."""
    cdef const Geom* g
    cdef int longest = 0, vertex, row
    for row in range(block.size):
        g = block.listed[row]
        set_bounds(block, row, g.box)
        block.winding[row] = g.winding if is_small_ring(g) else 0
        if is_small_ring(g):
            longest = max(longest, g.count)
            prefetch(vertices(g))
            prefetch(vertices(g) + g.count - 1)
    for row in range(block.size):
        g = block.listed[row]
        if block.winding[row] != 0:
            for vertex in range(longest):
                set_vertex(block, vertex, row, vertices(g)[vertex * (vertex < g.count)])
            set_vertex(block, LAST_VERTEX, row, vertices(g)[g.count - 1])
    return longest


cdef inline RingRows ring_rows(Block* block) noexcept nogil:
    cdef RingRows rows = RingRows(block, block.source.vertex_count, block.source.vertex_count - 1)
    cdef int row
    if block.source.form == LISTED:
        rows.count, rows.last = copy_listed_rings(block), LAST_VERTEX
    else:
        derive_vertices(block)
        if block.source.kind != POLYGON:
            for row in range(block.size):
                block.winding[row] = 1.0 if obb_is_convex(fields_in(block, row)) else 0.0
    for row in range(block.size, block.size + LANES):
        block.winding[row] = 0
    return rows


cdef inline Vecs load_vecs(const double* x, const double* y, int row) noexcept nogil:
    return vecs(load_lanes(x + row), load_lanes(y + row))


cdef inline Vecs load_positions(const Block* block, int row) noexcept nogil:
    return load_vecs(block.field[0], block.field[1], row)


cdef inline int longest_in_lanes(const Block* block, int first) noexcept nogil:
    cdef int longest = 1, row
    for row in range(first, min(first + LANES, block.size)):
        longest = max(longest, block.listed[row].count * (block.winding[row] != 0))
    return longest


cdef inline void load_ring(RingRows rows, int row, Ring* ring, Vecs* points) noexcept nogil:
    cdef const Block* block = rows.block
    cdef int vertex
    if block.source.form == LISTED:
        rows.count = longest_in_lanes(block, row)
    fetch_ahead(<Block*>block, LANES * rows.count * sizeof(Vec))
    cdef Vecs point = load_vertex(block, 0, row)
    cdef Bounds bounds = bounds_from(point, point)
    points[0] = points[rows.count] = point
    points[-1] = load_vertex(block, rows.last, row)
    for vertex in range(1, rows.count):
        points[vertex] = point = load_vertex(block, vertex, row)
        bounds = joint_bounds(bounds, bounds_from(point, point))
    ring.count = rows.count
    ring.bounds = load_bounds(block, row) if block.source.form == LISTED else bounds
    ring.winding = (find_windings(block, row, bounds) if block.source.kind == POLYGON
                    else load_lanes(&block.winding[row]))


cdef inline void load_ring_pair(const RingRows* rows, int row, RingPair* rings) noexcept nogil:
    load_ring(rows[0], row, &rings.a, rings.points + RING_A)
    load_ring(rows[1], row, &rings.b, rings.points + RING_B)


cdef inline bint find_ring_rows(Block* blocks, RingRows* rows) noexcept nogil:
    """Of two blocks. Returns False if either has no small ring at all."""
    cdef int side
    if not (may_hold_rings(blocks[0].source) and may_hold_rings(blocks[1].source)):
        return False
    for side in range(2):
        rows[side] = ring_rows(blocks + side)
        if rows[side].count == 0:
            return False
    return True


cdef inline Frames load_frames(const Block* block, int row) noexcept nogil:
    """As `frame_in`."""
    cdef Vecs half = v_times(load_vecs(block.field[2], block.field[3], row), splat(0.5))
    cdef Frames frames = frames_of(load_positions(block, row), v_absolute(half),
                                   vecs(splat(1), splat(0)), load_bounds(block, row))
    if block.source.kind == RECT:
        frames.centre = v_plus(frames.centre, half)
    else:
        frames.axis = load_vecs(block.cosine, block.sine, row)
    return frames
