# The broad phase of `pairs`: takes the rows' bounds, and picks the index that suits their layout.
#
# A few boxes are all tested against each other. More go in a spatial hash, unless they would crowd
# its cells or a sample shows many candidates among long slanted shapes: then they go in oriented
# BVHs. Each method reports every pair whose shapes can meet, so the choice changes only the time.

from libc.stdlib cimport free

from collide._engine.base.aabb cimport AABB, empty_box, magnitude, safely_grown
from collide._engine.base.constants cimport NEEDLE_SLACK
from collide._engine.base.memory cimport CACHE_LINE, aligned, allocate, append
from collide._engine.base.vec cimport Vec, advanced, cross, dot, greater, lesser, minus, same, unit
from collide._engine.index.oriented_bvh cimport (
    Needle, OrientedBVH, build_oriented_bvh, close_oriented_bvh, open_oriented_bvh,
    oriented_query_count, scan_oriented_bvh,
)
from collide._engine.index.pair_buffer cimport Columns, PairBuffer, columns_at
from collide._engine.index.size_levels cimport Boxes
from collide._engine.index.spatial_hash cimport (
    SpatialHash, build_spatial_hash, query_count, spatial_hash_size,
)
from collide._engine.shape.geom cimport Geom, vertices
from collide._engine.shape.items cimport needle_direction
from collide._engine.shape.kind cimport RECT, is_disc_kind
from collide._simd.block cimport BLOCK_ROWS, Block


cdef enum Method:
    ALL_PAIRS
    SPATIAL_HASH
    ORIENTED_BVH


cdef struct BroadPhase:
    # The broad phase of one scene. Its steps go in the order below.
    Method method
    Boxes sets[2]
    void* memory
    int listed[2]  # for ALL_PAIRS: how many boxes are in columns
    SpatialHash grid
    OrientedBVH oriented


cdef enum:
    FEW_PAIRS = 12000  # testing this many pairs of boxes is cheaper than sorting them
    SAMPLES = 64
    MANY_CANDIDATES = 16  # for each shape; past that, see whether they are needles


cdef inline size_t set_size(int count) noexcept nogil:
    return (count * sizeof(AABB) + spatial_hash_size(count) + 63) // 64 * 64


cdef int open_broad(BroadPhase* broad, const Pairing* pairing) except -1 nogil:
    """One block holds everything, so that the allocator keeps it from one call to the next."""
    cdef size_t first = set_size(pairing.counts[0])
    cdef int side
    broad.memory = NULL
    open_oriented_bvh(&broad.oriented, broad.sets, pairing.sides)
    broad.memory = allocate(
        CACHE_LINE + first + (pairing.sides - 1) * set_size(pairing.counts[1]), 1)
    for side in range(pairing.sides):
        broad.sets[side].count = pairing.counts[side]
        broad.sets[side].boxes = <AABB*>(<char*>aligned(broad.memory) + side * first)
        broad.sets[side].memory = broad.sets[side].boxes + pairing.counts[side]
    return 0


cdef void close_broad(BroadPhase* broad) noexcept nogil:
    close_oriented_bvh(&broad.oriented)
    free(broad.memory)
    broad.memory = NULL


cdef inline int load_block(NarrowPhase* narrow, int side, Py_ssize_t start,
                           Py_ssize_t stop) except -1 nogil:
    cdef int count = min(stop - start, <Py_ssize_t>BLOCK_ROWS)
    load(narrow.blocks + side, <Py_ssize_t>narrow.scene * narrow.pairing.counts[side] + start, NULL,
         count)
    return count


cdef int find_bounds(BroadPhase* broad, NarrowPhase* narrow, Py_ssize_t start,
                     Py_ssize_t stop) except -1 nogil:
    """For that range of the rows of both sides, one side after the other."""
    cdef double half_margin = 0.5 * narrow.pairing.rule.margin
    cdef Py_ssize_t at, end, i
    cdef AABB* boxes
    cdef int side
    for side in range(narrow.pairing.sides):
        boxes, at, end = broad.sets[side].boxes, max(start, 0), min(stop, broad.sets[side].count)
        while at < end:
            block_bounds(narrow.blocks + side, load_block(narrow, side, at, end), boxes + at)
            if half_margin > 0:
                for i in range(at, min(at + BLOCK_ROWS, end)):
                    boxes[i] = safely_grown(boxes[i], half_margin)
            at += BLOCK_ROWS
        start, stop = start - broad.sets[side].count, stop - broad.sets[side].count
    return 0


cdef Py_ssize_t choose_method(BroadPhase* broad, const Pairing* pairing) noexcept nogil:
    """Returns how many queries `fill_columns` must now be called for."""
    cdef double pairs = <double>pairing.counts[0] * pairing.counts[1] / (3 - pairing.sides)
    if pairs <= FEW_PAIRS or min(pairing.counts[0], pairing.counts[1]) <= 8:
        broad.method = ALL_PAIRS
    elif build_spatial_hash(&broad.grid, broad.sets, pairing.sides):
        broad.method = SPATIAL_HASH
    else:
        broad.method = ORIENTED_BVH
    return query_count(&broad.grid) if broad.method == SPATIAL_HASH else 0


cdef struct PairCounter:
    PairBuffer sink
    Py_ssize_t total


cdef int count_pairs(PairBuffer* sink) except -1 nogil:
    (<PairCounter*>sink).total += sink.count
    sink.count = 0
    return 0


cdef int has_many_candidates(const SpatialHash* grid) except -1 nogil:
    cdef PairCounter counter
    cdef Py_ssize_t queries = query_count(grid), at
    cdef int sample
    counter.sink.count, counter.sink.flush, counter.total = 0, count_pairs, 0
    if queries <= 16 * SAMPLES:  # so few that the worst case is cheap
        return False
    for sample in range(SAMPLES):
        at = queries * sample // SAMPLES
        loops.scan_spatial_hash(grid, at, at + 1, &counter.sink)
    return counter.total + counter.sink.count > SAMPLES * MANY_CANDIDATES


cdef inline bint may_hold_needles(const Block* blocks) noexcept nogil:
    return not (is_disc_kind(blocks.source.kind) or blocks.source.kind == RECT)


cdef void fit_needle(Needle* needle, const Geom* g, Vec along, double margin) noexcept nogil:
    cdef Vec origin = vertices(g)[0], forward = unit(along), offset
    cdef double back = 0, ahead = 0, aside = 0
    cdef int i
    for i in range(g.count):
        offset = minus(vertices(g)[i], origin)
        back, ahead = lesser(back, dot(offset, forward)), greater(ahead, dot(offset, forward))
        aside = greater(aside, greater(cross(forward, offset), cross(offset, forward)))
    needle.start, needle.end = advanced(origin, forward, back), advanced(origin, forward, ahead)
    needle.radius = aside + g.radius + margin + NEEDLE_SLACK * magnitude(g.box)


cdef int take_needles(BroadPhase* broad, NarrowPhase* narrow, int side) except -1 nogil:
    """Moves the long, thin rows from the boxes to the oriented BVH's needles."""
    cdef Py_ssize_t start = 0
    cdef const Geom* g
    cdef Needle needle
    cdef Vec along
    cdef int row
    while start < broad.sets[side].count:
        for row in range(load_block(narrow, side, start, broad.sets[side].count)):
            g = row_geom(narrow.blocks + side, row)
            along = needle_direction(g)
            if along.x == 0 or along.y == 0:
                continue
            fit_needle(&needle, g, along, 0.5 * narrow.pairing.rule.margin)
            if not same(needle.start, needle.end):
                needle.item, broad.sets[side].boxes[start + row] = start + row, empty_box()
                (<Needle*>append(broad.oriented.needles + side, 1, sizeof(Needle)))[0] = needle
        start += BLOCK_ROWS
    return 0


cdef Py_ssize_t confirm_method(BroadPhase* broad, NarrowPhase* narrow) except -1 nogil:
    """Finishes the index, and returns how many queries `scan_broad` must be called for."""
    cdef bint suspect = may_hold_needles(narrow.blocks) or may_hold_needles(narrow.blocks + 1)
    cdef int sides = narrow.pairing.sides, side
    if broad.method == ALL_PAIRS:
        for side in range(sides):
            broad.listed[side] = loops.list_boxes(broad.sets + side)
        return max(broad.listed[0], broad.listed[sides - 1])
    if broad.method == SPATIAL_HASH and not (suspect and has_many_candidates(&broad.grid)):
        return query_count(&broad.grid)
    close_oriented_bvh(&broad.oriented)
    for side in range(sides):
        if may_hold_needles(narrow.blocks + side):
            take_needles(broad, narrow, side)
    cdef Py_ssize_t needles = broad.oriented.needles[0].count + broad.oriented.needles[1].count
    if broad.method == SPATIAL_HASH and needles == 0:
        return query_count(&broad.grid)
    broad.method = ORIENTED_BVH
    build_oriented_bvh(&broad.oriented)
    return oriented_query_count(&broad.oriented)


cdef inline const int* names_of(const BroadPhase* broad, int side) noexcept nogil:
    if broad.listed[side] == broad.sets[side].count:
        return NULL
    return columns_at(broad.sets[side].memory, broad.sets[side].count).item


cdef int scan_all_pairs(const BroadPhase* broad, int sides, int start, int stop,
                        PairBuffer* sink) except -1 nogil:
    cdef int side = sides == 2 and broad.listed[1] > broad.listed[0], other = sides - 1 - side
    cdef Columns queries = columns_at(broad.sets[side].memory, broad.sets[side].count)
    cdef Columns columns = columns_at(broad.sets[other].memory, broad.sets[other].count)
    sink.names[side], sink.names[1 - side] = names_of(broad, side), names_of(broad, other)
    return loops.scan_all(queries, side, start, stop, columns, broad.listed[other], sink)


cdef int scan_broad(const BroadPhase* broad, NarrowPhase* narrow, Py_ssize_t start,
                    Py_ssize_t stop) except -1 nogil:
    if broad.method == SPATIAL_HASH:
        return loops.scan_spatial_hash(&broad.grid, start, stop, &narrow.sink)
    if broad.method == ORIENTED_BVH:
        return scan_oriented_bvh(&broad.oriented, start, stop, &narrow.sink)
    return scan_all_pairs(broad, narrow.pairing.sides, start, stop, &narrow.sink)
