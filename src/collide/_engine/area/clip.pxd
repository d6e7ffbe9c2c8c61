# The area that a region shares with another, or with a disc, without building the common polygon.
#
# By Green's theorem an area is half the integral of p x dp round its boundary. The boundary of the
# overlap is the part of each outline that lies in the other. So each edge counts by the other's
# winding number, which changes only where edges cross. A crossing adds one term for each of its
# edges, and the crossings need not be sorted (Franklin, "Calculating map overlay polygons' areas
# without explicitly calculating the polygons", 1990). Only edges in the other's AABB are read.
#
# Which edges cross is decided exactly, with the second region moved by an infinitesimal (e, e * e),
# so shared edges and vertices are no special case (Edelsbrunner and Muecke, "Simulation of
# Simplicity", 1990). Both edges use the same rounded crossing, so the path stays closed even where
# they are nearly parallel.

from libc.math cimport M_PI, floor
from libc.stdint cimport uint64_t
from libc.stdlib cimport free, qsort
from libc.string cimport memset

from collide._engine.area.arcs cimport Chord, angle_between, chord_along, disc_area
from collide._engine.area.region cimport (
    CHUNK_EDGES, Chunk, ChunkCursor, Region, edge_pairs_near, edges_near, next_chunk, start_chunks,
)
from collide._engine.base.aabb cimport (
    AABB, box, box_holds, boxes_meet, centre_of, common_box, point_box, safely_grown,
)
from collide._engine.base.constants cimport FEW_CHUNKS
from collide._engine.base.memory cimport Buffer, append, new_buffer
from collide._engine.base.platform cimport lowest_bit
from collide._engine.base.predicates cimport orient
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.vec cimport (
    Vec, advanced, clamp, cross, greater, largest, lesser, minus, sign, unit, vec,
)
from collide._engine.index.bvh cimport NO_ITEM


cdef struct NearChunk:
    int chunk
    int changes[CHUNK_EDGES]  # in the other region's winding number, along each edge


cdef inline int perturbed_side(double side, Vec start, Vec end, int shift) noexcept nogil:
    """The sign of `side`, which is `orient` of a point, once the point moves by shift * (e, e * e).
    """
    if side != 0:
        return 1 if side > 0 else -1
    return shift * (sign(start.y - end.y) if start.y != end.y else sign(end.x - start.x))


cdef inline bint is_above(Vec vertex, Vec p, int shift) noexcept nogil:
    return vertex.y > p.y if shift > 0 else vertex.y >= p.y


cdef inline int winding_number(const Region* region, Vec p, int shift) except? -2 nogil:
    """Counts the edges that cross a ray to the right, from p moved by shift * (e, e * e)."""
    cdef AABB ray = box(p.x, p.y, region.box.max_x, p.y)
    cdef ChunkCursor cursor
    cdef const Vec* ends
    cdef uint64_t edges
    cdef int winding = 0, chunk, rise
    if not box_holds(region.box, point_box(p)):
        return 0
    start_chunks(&cursor, region, ray)
    while (chunk := next_chunk(&cursor)) != NO_ITEM:
        check_interrupt(2)
        edges = edges_near(region.chunks + chunk, ray)
        while edges:
            ends = &region.chunks[chunk].points[lowest_bit(edges)]
            edges &= edges - 1
            rise = is_above(ends[1], p, shift) - is_above(ends[0], p, shift)
            if rise and rise == perturbed_side(orient(ends[0], ends[1], p), ends[0], ends[1],
                                               shift):
                winding += rise
    return winding


cdef inline int compare_near_chunks(const void* first, const void* second) noexcept nogil:
    return (<const NearChunk*>first).chunk - (<const NearChunk*>second).chunk


cdef inline int list_near_chunks(const Region* region, AABB near, Buffer* out) except -1 nogil:
    """Appends them in ring order."""
    cdef Py_ssize_t first = out.count
    cdef ChunkCursor cursor
    cdef NearChunk* entry
    cdef int chunk
    start_chunks(&cursor, region, near)
    while (chunk := next_chunk(&cursor)) != NO_ITEM:
        entry = <NearChunk*>memset(append(out, 1, sizeof(NearChunk)), 0, sizeof(NearChunk))
        entry.chunk = chunk
    if region.count > FEW_CHUNKS and out.count > first:
        qsort(<NearChunk*>out.items + first, out.count - first, sizeof(NearChunk),
              compare_near_chunks)
    return 0


cdef inline NearChunk* find_near_chunk(NearChunk* entries, Py_ssize_t count,
                                       int chunk) noexcept nogil:
    """By bisection. It must be there."""
    while count > 1:
        entries += count // 2 if entries[count // 2].chunk <= chunk else 0
        count -= count // 2
    return entries


cdef inline double crossing_terms(const Chunk* a, NearChunk* on_a, const Chunk* b, NearChunk* on_b,
                                  Vec origin) noexcept nogil:
    """Notes the crossings of two chunks, and returns their share of twice the area."""
    cdef uint64_t pairs = edge_pairs_near(a, b)
    cdef double total = 0, at_p, at_q
    cdef Vec p, q, r, s, crossing
    cdef int i, j, change
    while pairs:
        i, j = lowest_bit(pairs) // CHUNK_EDGES, lowest_bit(pairs) % CHUNK_EDGES
        pairs &= pairs - 1
        p, q, r, s = a.points[i], a.points[i + 1], b.points[j], b.points[j + 1]
        at_p, at_q = orient(r, s, p), orient(r, s, q)
        change = perturbed_side(at_q, r, s, -1)
        if (change == perturbed_side(at_p, r, s, -1)) | (perturbed_side(
                orient(p, q, r), p, q, 1) == perturbed_side(orient(p, q, s), p, q, 1)):
            continue
        crossing = advanced(minus(p, origin), minus(q, p), at_p / (at_p - at_q))
        on_a.changes[i] += change
        on_b.changes[j] -= change
        total += change * cross(minus(r, p), crossing)
    return total


cdef inline int add_edge_terms(const Region* region, const NearChunk* entries, Py_ssize_t count,
                               const Region* other, int shift, Vec origin,
                               double* total) except -1 nogil:
    """Counts each edge by the other's winding number at its end. `crossing_terms` did the rest."""
    cdef const Chunk* chunk
    cdef double terms = 0
    cdef Py_ssize_t i
    cdef int winding = 0, edge
    for i in range(count):
        chunk = region.chunks + entries[i].chunk
        # A chunk that is not listed is outside the other's box, so across it the number stays 0.
        if chunk.starts_ring:
            winding = winding_number(other, chunk.points[0], shift)
        elif i == 0 or entries[i - 1].chunk != entries[i].chunk - 1:
            winding = 0
        for edge in range(chunk.count):
            winding += entries[i].changes[edge]
            terms += winding * cross(minus(chunk.points[edge + 1], origin),
                                     minus(chunk.points[edge + 1], chunk.points[edge]))
    total[0] += terms
    return 0


cdef inline double regions_overlap(const Region* a, const Region* b) except -1 nogil:
    cdef Vec origin = centre_of(common_box(a.box, b.box))
    cdef Buffer near = new_buffer()
    cdef ChunkCursor others
    cdef NearChunk* of_a = NULL
    cdef NearChunk* of_b = NULL
    cdef Py_ssize_t a_count, b_count, i
    cdef double total = 0
    cdef int other
    if not boxes_meet(a.box, b.box):
        return 0
    try:
        list_near_chunks(a, b.box, &near)
        a_count = near.count
        list_near_chunks(b, a.box, &near)
        if near.count:
            of_a, of_b = <NearChunk*>near.items, <NearChunk*>near.items + a_count
        b_count = near.count - a_count
        for i in range(a_count):
            start_chunks(&others, b, a.chunks[of_a[i].chunk].box)
            while (other := next_chunk(&others)) != NO_ITEM:
                check_interrupt(16)
                total += crossing_terms(a.chunks + of_a[i].chunk, of_a + i, b.chunks + other,
                                        find_near_chunk(of_b, b_count, other), origin)
        add_edge_terms(a, of_a, a_count, b, -1, origin, &total)
        add_edge_terms(b, of_b, b_count, a, 1, origin, &total)
    finally:
        free(near.items)
    return clamp(0.5 * total * a.winding * b.winding, 0, lesser(a.area, b.area))


cdef struct DiscSums:
    # Over the stretches of a region's edges that lie in a disc.
    double twice_area  # of the triangles that they make with the centre
    double angle  # that they subtend
    bint nears_rim  # if none does, they form whole rings


cdef inline Vec seen_from_centre(Vec offset) noexcept nogil:
    """The centre is perturbed, so a vertex that is exactly there lies to its left."""
    return vec(-1, 0) if offset.x == 0 and offset.y == 0 else unit(offset)


cdef inline void add_edge_in_disc(DiscSums* sums, Vec p, Vec q, Vec centre,
                                  double radius) noexcept nogil:
    cdef Vec start = minus(p, centre), end = minus(q, centre), along = minus(q, p)
    cdef Chord chord = chord_along(start, along, radius)
    cdef double enters = greater(chord.enters, 0), leaves = lesser(chord.leaves, 1)
    if enters >= leaves:
        return
    cdef double side = orient(p, q, centre)
    if leaves < 1:
        end = advanced(start, along, leaves)
    if enters > 0:
        start = advanced(start, along, enters)
    sums.nears_rim |= 2 * greater(largest(start), largest(end)) > radius
    sums.twice_area += side * (leaves - enters)
    sums.angle += perturbed_side(side, p, q, 1) * angle_between(seen_from_centre(start),
                                                                seen_from_centre(end))


cdef inline double disc_overlap(const Region* region, Vec centre, double radius) except -1 nogil:
    """The boundary is the edges in the disc, and arcs. Together they wind round the centre as the
    region does, which gives the angle of the arcs.
    """
    cdef AABB near = safely_grown(point_box(centre), radius)
    cdef DiscSums sums = DiscSums(0, 0, False)
    cdef ChunkCursor cursor
    cdef const Vec* ends
    cdef uint64_t edges
    cdef int chunk
    start_chunks(&cursor, region, near)
    while (chunk := next_chunk(&cursor)) != NO_ITEM:
        check_interrupt(16)
        edges = edges_near(region.chunks + chunk, near)
        while edges:
            ends = &region.chunks[chunk].points[lowest_bit(edges)]
            edges &= edges - 1
            add_edge_in_disc(&sums, ends[0], ends[1], centre, radius)
    cdef double turns = winding_number(region, centre, 1) - sums.angle / (2 * M_PI)
    if not sums.nears_rim:
        turns = floor(turns + 0.5)  # or the rounding of the angles would swamp a tiny region
    return clamp(region.winding * (0.5 * sums.twice_area + turns * disc_area(radius)), 0,
                 lesser(region.area, disc_area(radius)))
