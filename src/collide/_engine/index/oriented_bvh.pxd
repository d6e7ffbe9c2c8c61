# The broad phase for layouts that would crowd a spatial hash: BVHs in turned frames.
#
# Long slanted items ("needles") have large AABBs that nearly all overlap. They are sorted by
# direction, and each direction gets a BVH in a frame that is turned to match, where their boxes are
# thin. All the other items share one ordinary BVH. A query is turned into each frame with slack
# for the rounding, and a turn keeps distances, so items that meet still meet in any frame.
#
# Source: Woop and others, "Exploiting Local Orientation Similarity for Efficient Ray Traversal of
# Hair and Fur" (2014).

from libc.math cimport fabs
from libc.stdlib cimport free, qsort

from collide._engine.base.aabb cimport AABB, centre_of, edge_box, grown, is_empty
from collide._engine.base.constants cimport NEEDLE_SLACK
from collide._engine.base.memory cimport Buffer, allocate, new_buffer
from collide._engine.base.rotation cimport turned
from collide._engine.base.vec cimport Vec, advanced, dot, largest, length, minus, unit, vec
from collide._engine.index.bvh cimport (
    BVH, NO_ITEM, OverlapCursor, Slab, build_bvh, next_overlap, no_slab, slab_along, start_overlaps,
)
from collide._engine.index.pair_buffer cimport PairBuffer, add_pair
from collide._engine.index.size_levels cimport Boxes


cdef enum:
    DIRECTIONS = 16


cdef struct Needle:
    # A capsule that holds a long, thin item.
    Vec start
    Vec end
    double radius
    int item


cdef struct DirectionBVH:
    # The needles that point one way, in a tree that is turned to match.
    BVH* tree
    Vec axis
    const Needle* needles


cdef struct OrientedBVH:
    int sides
    const Boxes* sets  # a needle's own box must be empty
    Buffer needles[2]
    BVH* plain  # over the items that are no needles; it and `directions` index the last side
    DirectionBVH directions[DIRECTIONS]
    int direction_count


cdef inline Py_ssize_t oriented_query_count(const OrientedBVH* oriented) noexcept nogil:
    return oriented.sets[0].count + oriented.needles[0].count


cdef inline int direction_of(const Needle* needle) noexcept nogil:
    cdef Vec along = minus(needle.end, needle.start)
    cdef double slant = along.x / (fabs(along.x) + fabs(along.y))  # falls as the angle rises
    return <int>((1 + (slant if along.y >= 0 else -slant)) * 0.5 * DIRECTIONS + 0.5) % DIRECTIONS


cdef inline int compare_needles(const void* first, const void* second) noexcept nogil:
    cdef const Needle* a = <const Needle*>first
    cdef const Needle* b = <const Needle*>second
    return direction_of(a) - direction_of(b) or a.item - b.item


cdef inline Needle in_frame(const Needle* needle, Vec axis) noexcept nogil:
    """The needle in the frame whose x axis is `axis`, with slack for the rounding."""
    cdef Needle local = needle[0]
    local.start = turned(needle.start, vec(axis.x, -axis.y))
    local.end = turned(needle.end, vec(axis.x, -axis.y))
    local.radius += NEEDLE_SLACK * (largest(needle.start) + largest(needle.end) + needle.radius)
    return local


cdef inline AABB needle_box(Needle needle) noexcept nogil:
    return grown(edge_box(needle.start, needle.end), needle.radius)


cdef inline int build_direction(DirectionBVH* direction, const Needle* needles,
                                int count) except -1 nogil:
    cdef AABB* boxes = <AABB*>allocate(count, sizeof(AABB))
    cdef Vec total = vec(0, 0), along
    cdef int i
    for i in range(count):
        along = minus(needles[i].end, needles[i].start)
        total = advanced(total, along, 1 if dot(total, along) >= 0 else -1)
    direction.axis, direction.needles = unit(total), needles
    for i in range(count):
        boxes[i] = needle_box(in_frame(needles + i, direction.axis))
    try:
        direction.tree = build_bvh(boxes, count)
    finally:
        free(boxes)
    return 0


cdef inline void open_oriented_bvh(OrientedBVH* oriented, const Boxes* sets,
                                   int sides) noexcept nogil:
    """Append the needles next, then call `build_oriented_bvh`."""
    oriented.sets, oriented.sides, oriented.plain, oriented.direction_count = sets, sides, NULL, 0
    oriented.needles[0] = oriented.needles[1] = new_buffer()


cdef inline int build_oriented_bvh(OrientedBVH* oriented) except -1 nogil:
    cdef int last = oriented.sides - 1, count = oriented.needles[last].count, start = 0, stop
    cdef Needle* needles = <Needle*>oriented.needles[last].items
    oriented.plain = build_bvh(oriented.sets[last].boxes, oriented.sets[last].count)
    if count:
        qsort(needles, count, sizeof(Needle), compare_needles)
    for stop in range(1, count + 1):
        if stop == count or direction_of(needles + stop) != direction_of(needles + start):
            build_direction(oriented.directions + oriented.direction_count, needles + start,
                            stop - start)
            oriented.direction_count += 1
            start = stop
    return 0


cdef inline void close_oriented_bvh(OrientedBVH* oriented) noexcept nogil:
    cdef int i
    for i in range(oriented.direction_count):
        free(oriented.directions[i].tree)
    free(oriented.plain)
    free(oriented.needles[0].items)
    free(oriented.needles[1].items)
    open_oriented_bvh(oriented, oriented.sets, oriented.sides)


cdef inline int query_tree(const BVH* tree, const Needle* needles, AABB near, Slab slab, int item,
                           int lowest, PairBuffer* pairs) except -1 nogil:
    cdef OverlapCursor cursor
    cdef int found
    start_overlaps(&cursor, tree, near, slab)
    while (found := next_overlap(&cursor)) != NO_ITEM:
        if needles != NULL:
            found = needles[found].item
        if found >= lowest:
            add_pair(pairs, item, found)
    return 0


cdef inline int query_with_needle(const BVH* tree, const Needle* needles, Needle local, int lowest,
                                  PairBuffer* pairs) except -1 nogil:
    cdef Slab slab = slab_along(minus(local.end, local.start), &local.start, 2, local.radius)
    return query_tree(tree, needles, needle_box(local), slab, local.item, lowest, pairs)


cdef inline int query_directions(const OrientedBVH* oriented, const Needle* needle,
                                 PairBuffer* pairs) except -1 nogil:
    cdef const DirectionBVH* direction
    cdef int i
    for i in range(oriented.direction_count):
        direction = oriented.directions + i
        query_with_needle(direction.tree, direction.needles, in_frame(needle, direction.axis),
                          needle.item + 1 if oriented.sides == 1 else 0, pairs)
    return 0


cdef inline int scan_oriented_bvh(const OrientedBVH* oriented, Py_ssize_t start, Py_ssize_t stop,
                                  PairBuffer* pairs) except -1 nogil:
    """Finds the partners of that range of the queries: the first side's boxes, then its needles."""
    cdef Py_ssize_t count = oriented.sets[0].count, at
    cdef Needle needle
    cdef AABB b
    pairs.names[0] = pairs.names[1] = NULL
    for at in range(start, min(stop, count)):
        b = oriented.sets[0].boxes[at]
        query_tree(oriented.plain, NULL, b, no_slab(), at, at + 1 if oriented.sides == 1 else 0,
                   pairs)
        # Within one set, it is the needles that find the boxes.
        if oriented.sides == 2 and oriented.direction_count and not is_empty(b):
            needle.start = needle.end = centre_of(b)
            needle.radius, needle.item = 0.5 * length(vec(b.max_x - b.min_x, b.max_y - b.min_y)), at
            query_directions(oriented, &needle, pairs)
    for at in range(max(start, count), stop):
        needle = (<Needle*>oriented.needles[0].items)[at - count]
        query_with_needle(oriented.plain, NULL, in_frame(&needle, vec(1, 0)), 0, pairs)
        query_directions(oriented, &needle, pairs)
    return 0
