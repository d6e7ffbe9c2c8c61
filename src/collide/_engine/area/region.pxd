# A shape without a radius, prepared for integration: rings that wind once round all of its fill.
#
# The edges are kept in ring order, in chunks of eight whose AABBs lie in columns. Neighbours on a
# ring are neighbours in space, so the chunks are tight without any sorting, and one edge is tested
# against a whole chunk in a few vector instructions. A long outline has a BVH over its chunks.
#
# A simple polygon is its own region, and finding that it is simple costs a tenth of a sweep. Any
# other shape's region is made from its outline (see `outline.pxd`).

from libc.math cimport fabs
from libc.stdint cimport uint64_t
from libc.stdlib cimport free
from libc.string cimport memcpy

from collide._engine.area.outline cimport outline_of
from collide._engine.base.aabb cimport AABB, box, boxes_meet, edge_box, empty_box, merged
from collide._engine.base.constants cimport FEW_CHUNKS
from collide._engine.base.memory cimport allocate
from collide._engine.base.platform cimport load_pointer, lowest_bit, quad_at, quad_at_most, quad_of
from collide._engine.base.predicates cimport APART, edges_meeting
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.vec cimport Vec, cross, minus, same
from collide._engine.index.bvh cimport (
    BVH, NO_ITEM, Node, OverlapCursor, build_bvh, next_overlap, no_slab, start_overlaps,
)
from collide._engine.shape.build cimport plain_geom
from collide._engine.shape.geom cimport Geom, is_box, vertices
from collide._engine.shape.items cimport caches_of, publish
from collide._engine.shape.kind cimport POLYGON


cdef enum:
    CHUNK_EDGES = 8  # so that all pairs of edges of two chunks fit a mask of 64 bits


cdef struct Chunk:
    # Successive edges of one ring. An unused edge has an empty box.
    double min_x[CHUNK_EDGES]
    double min_y[CHUNK_EDGES]
    double max_x[CHUNK_EDGES]
    double max_y[CHUNK_EDGES]
    Vec points[CHUNK_EDGES + 1]
    AABB box
    int count
    bint starts_ring


cdef struct Region:
    Chunk* chunks
    int count
    BVH bvh  # over the chunks, if there are over FEW_CHUNKS
    AABB box
    double area
    int winding  # 1 if the fill is on the left of the edges, and -1 if on the right


cdef struct SmallRegion:
    # Room on the stack for the region of a box or a small convex polygon.
    Region region
    Chunk chunk


cdef struct ChunkCursor:
    # Yields the chunks whose boxes meet a box.
    const Region* region
    int next_chunk
    OverlapCursor overlaps


cdef inline void start_chunks(ChunkCursor* cursor, const Region* region, AABB near) noexcept nogil:
    cursor.region, cursor.next_chunk, cursor.overlaps.box = region, 0, near
    if region.count > FEW_CHUNKS:
        start_overlaps(&cursor.overlaps, &region.bvh, near, no_slab())


cdef inline int next_chunk(ChunkCursor* cursor) noexcept nogil:
    cdef int chunk
    if cursor.region.count > FEW_CHUNKS:
        return next_overlap(&cursor.overlaps)
    for chunk in range(cursor.next_chunk, cursor.region.count):
        if boxes_meet(cursor.region.chunks[chunk].box, cursor.overlaps.box):
            cursor.next_chunk = chunk + 1
            return chunk
    return NO_ITEM


cdef inline AABB chunk_edge_box(const Chunk* chunk, int edge) noexcept nogil:
    return box(chunk.min_x[edge], chunk.min_y[edge], chunk.max_x[edge], chunk.max_y[edge])


cdef inline uint64_t edges_near(const Chunk* chunk, AABB near) noexcept nogil:
    """The mask of the edges whose boxes meet a box."""
    cdef uint64_t mask = 0
    cdef int first
    for first in range(0, 8, 4):
        mask |= (quad_at_most(quad_at(chunk.min_x + first), quad_of(near.max_x))
                 & quad_at_most(quad_of(near.min_x), quad_at(chunk.max_x + first))
                 & quad_at_most(quad_at(chunk.min_y + first), quad_of(near.max_y))
                 & quad_at_most(quad_of(near.min_y), quad_at(chunk.max_y + first))) << first
    return mask


cdef inline uint64_t pair_bit(int edge, int other_edge) noexcept nogil:
    return <uint64_t>1 << (CHUNK_EDGES * edge + other_edge)


cdef inline uint64_t edge_pairs_near(const Chunk* chunk, const Chunk* other) noexcept nogil:
    """The `pair_bit` of every two edges whose boxes meet."""
    cdef uint64_t pairs = 0, edges = edges_near(chunk, other.box)
    cdef int edge
    while edges:
        edge = lowest_bit(edges)
        edges &= edges - 1
        pairs |= edges_near(other, chunk_edge_box(chunk, edge)) << CHUNK_EDGES * edge
    return pairs


cdef inline void finish_chunk(Chunk* chunk) noexcept nogil:
    cdef AABB around = empty_box(), b
    cdef int edge
    for edge in range(CHUNK_EDGES):
        b = empty_box()
        if edge < chunk.count:
            b = edge_box(chunk.points[edge], chunk.points[edge + 1])
        chunk.min_x[edge], chunk.min_y[edge] = b.min_x, b.min_y
        chunk.max_x[edge], chunk.max_y[edge] = b.max_x, b.max_y
        around = merged(around, b)
    chunk.box = around


cdef inline double add_ring_chunks(Region* region, const Vec* ring, int count) noexcept nogil:
    """Adds a ring, without its repeated vertices, and returns twice its signed area."""
    cdef Chunk* chunk = region.chunks + region.count
    cdef Vec start = ring[0], end
    cdef double twice_area = 0
    cdef int edges = 0, i
    chunk.starts_ring, chunk.points[0] = True, start
    for i in range(1, count + 1):
        end = ring[i if i < count else 0]
        if same(start, end):
            continue
        if edges == CHUNK_EDGES:
            chunk.count, edges = edges, 0
            finish_chunk(chunk)
            chunk += 1
            chunk.starts_ring, chunk.points[0] = False, start
        edges += 1
        chunk.points[edges] = end
        twice_area += cross(minus(start, ring[0]), minus(end, start))
        start = end
    chunk.count = edges
    finish_chunk(chunk)
    region.count = <int>(chunk + 1 - region.chunks)
    return twice_area


cdef inline int ring_stop(const Geom* g, int first) noexcept nogil:
    """The vertex after the last of the ring that starts at `first`."""
    cdef int last = first
    if g.following == NULL:
        return g.count
    while g.following[last] > last:
        last += 1
    return last + 1


cdef inline void fill_region(Region* region, const Geom* g) noexcept nogil:
    cdef double twice_area = 0
    cdef int first = 0, stop
    region.count, region.box = 0, g.box
    while first < g.count:
        stop = ring_stop(g, first)
        twice_area += add_ring_chunks(region, vertices(g) + first, stop - first)
        first = stop
    region.area, region.winding = 0.5 * fabs(twice_area), 1 if twice_area >= 0 else -1


cdef inline int index_chunks(Region* region) except -1 nogil:
    """The nodes go after the chunks."""
    cdef AABB* boxes = <AABB*>allocate(region.count, sizeof(AABB))
    cdef BVH* bvh
    cdef int chunk
    try:
        for chunk in range(region.count):
            boxes[chunk] = region.chunks[chunk].box
        bvh = build_bvh(boxes, region.count)
    finally:
        free(boxes)
    region.bvh = bvh[0]
    region.bvh.nodes = <Node*>memcpy(region.chunks + region.count, bvh.nodes,
                                     bvh.node_count * sizeof(Node))
    free(bvh)
    return 0


cdef inline Region* new_region(const Geom* g) except NULL nogil:
    """Takes the rings as they are. One `free` releases it."""
    cdef size_t chunks = 0
    cdef int first = 0, stop
    while first < g.count:
        stop = ring_stop(g, first)
        chunks += (stop - first + CHUNK_EDGES - 1) // CHUNK_EDGES
        first = stop
    cdef size_t nodes = 2 * chunks // 3 + 2 if chunks > FEW_CHUNKS else 0
    cdef Region* region = <Region*>allocate(
        1, sizeof(Region) + chunks * sizeof(Chunk) + nodes * sizeof(Node))
    cdef bint is_done = False
    region.chunks = <Chunk*>(region + 1)
    try:
        fill_region(region, g)
        if region.count > FEW_CHUNKS:
            index_chunks(region)
        is_done = True
    finally:
        if not is_done:
            free(region)
    return region


cdef inline uint64_t pairs_within_chunk(const Chunk* chunk) noexcept nogil:
    """Each pair once, without the edges that follow each other."""
    cdef uint64_t pairs = 0, later
    cdef int edge
    for edge in range(CHUNK_EDGES - 2):
        later = edges_near(chunk, chunk_edge_box(chunk, edge)) >> (edge + 2) << (edge + 2)
        pairs |= later << CHUNK_EDGES * edge
    return pairs


cdef inline int chunks_touch(const Region* region, int first, int second) except -1 nogil:
    """Whether two edges meet that do not follow each other on the region's one ring."""
    cdef const Chunk* a = region.chunks + first
    cdef const Chunk* b = region.chunks + second
    cdef uint64_t pairs = pairs_within_chunk(a) if first == second else edge_pairs_near(a, b)
    cdef int i, j
    if second == first + 1:
        pairs &= ~pair_bit(CHUNK_EDGES - 1, 0)
    if first == 0 and second == region.count - 1 and b.count:
        pairs &= ~pair_bit(0, b.count - 1)
    while pairs:
        i, j = lowest_bit(pairs) // CHUNK_EDGES, lowest_bit(pairs) % CHUNK_EDGES
        pairs &= pairs - 1
        if edges_meeting(a.points[i], a.points[i + 1], b.points[j], b.points[j + 1]) != APART:
            return True
    return False


cdef inline int is_simple_ring(const Region* region) except -1 nogil:
    cdef ChunkCursor others
    cdef int chunk, other
    for chunk in range(region.count):
        start_chunks(&others, region, region.chunks[chunk].box)
        while (other := next_chunk(&others)) != NO_ITEM:
            check_interrupt(16)
            if other >= chunk and chunks_touch(region, chunk, other):
                return False
    return True


cdef inline int publish_own_ring(const Geom* polygon, void* slot) except -1 nogil:
    """Returns False, and publishes nothing, unless the polygon's one ring is simple."""
    cdef Region* region = new_region(polygon)
    try:
        if polygon.winding or is_simple_ring(region):
            publish(slot, region)
            region = NULL
    finally:
        free(region)
    return load_pointer(slot) != NULL


cdef inline const Region* region_of(const Geom* g, SmallRegion* spare) except NULL nogil:
    """For a box, a polygon or a compound. Round parts are left out."""
    g = plain_geom(g)
    if is_box(g) or (g.winding and g.count <= CHUNK_EDGES):
        spare.region.chunks = &spare.chunk
        fill_region(&spare.region, g)
        return &spare.region
    cdef void* slot = &caches_of(g).region
    if load_pointer(slot) == NULL and not (
            g.kind == POLYGON and g.following == NULL and publish_own_ring(g, slot)):
        publish(slot, new_region(&outline_of(g).polygon))
    return <Region*>load_pointer(slot)
