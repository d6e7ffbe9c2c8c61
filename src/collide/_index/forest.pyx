"""Finds the items that may meet through trees, for layouts that crowd a grid.

Long slanted items, whose boxes all overlap, are sorted by direction. Each direction gets a tree in
a frame that is turned to match, where their boxes are thin.
"""

from libc.math cimport fabs
from libc.stdlib cimport free, qsort

from collide._geom.memory cimport allocate, new_buffer
from collide._geom.rotation cimport turned
from collide._geom.vec cimport (
    EPSILON, Box, Vec, advanced, centre_of, dot, edge_box, grown, is_empty, largest, length, minus,
    unit, vec,
)
from collide._index.levels cimport Boxes
from collide._index.sink cimport Sink, add_pair
from collide._index.tree cimport (
    NO_ITEM, Slab, Tree, Walk, build_tree, next_in_walk, no_slab, slab_along, start_walk,
)


cdef inline int direction_of(const Needle* needle) noexcept nogil:
    cdef Vec along = minus(needle.end, needle.start)
    cdef double slant = along.x / (fabs(along.x) + fabs(along.y))  # falls as the angle rises
    return <int>((1 + (slant if along.y >= 0 else -slant)) * 0.5 * DIRECTIONS + 0.5) % DIRECTIONS


cdef int compare_needles(const void* first, const void* second) noexcept nogil:
    cdef const Needle* a = <const Needle*>first
    cdef const Needle* b = <const Needle*>second
    return direction_of(a) - direction_of(b) or a.item - b.item


cdef inline Needle seen_from(const Needle* needle, Vec axis) noexcept nogil:
    """The needle in the frame whose x axis is `axis`, with slack for the rounding."""
    cdef Needle seen = needle[0]
    seen.start = turned(needle.start, vec(axis.x, -axis.y))
    seen.end = turned(needle.end, vec(axis.x, -axis.y))
    seen.radius += 32 * EPSILON * (largest(needle.start) + largest(needle.end) + needle.radius)
    return seen


cdef inline Box needle_box(Needle needle) noexcept nogil:
    return grown(edge_box(needle.start, needle.end), needle.radius)


cdef int plant_grove(Grove* grove, const Needle* needles, int count) except -1 nogil:
    cdef Box* boxes = <Box*>allocate(count, sizeof(Box))
    cdef Vec total = vec(0, 0), along
    cdef int i
    for i in range(count):
        along = minus(needles[i].end, needles[i].start)
        total = advanced(total, along, 1 if dot(total, along) >= 0 else -1)
    grove.axis, grove.needles = unit(total), needles
    for i in range(count):
        boxes[i] = needle_box(seen_from(needles + i, grove.axis))
    try:
        grove.tree = build_tree(boxes, count)
    finally:
        free(boxes)
    return 0


cdef void open_forest(Forest* forest, const Boxes* sets, int sides) noexcept nogil:
    """Append the needles next, then call `build_forest`."""
    forest.sets, forest.sides, forest.plain, forest.grove_count = sets, sides, NULL, 0
    forest.needles[0] = forest.needles[1] = new_buffer()


cdef int build_forest(Forest* forest) except -1 nogil:
    cdef int last = forest.sides - 1, count = forest.needles[last].count, start = 0, stop
    cdef Needle* needles = <Needle*>forest.needles[last].items
    forest.plain = build_tree(forest.sets[last].boxes, forest.sets[last].count)
    if count:
        qsort(needles, count, sizeof(Needle), compare_needles)
    for stop in range(1, count + 1):
        if stop == count or direction_of(needles + stop) != direction_of(needles + start):
            plant_grove(forest.groves + forest.grove_count, needles + start, stop - start)
            forest.grove_count += 1
            start = stop
    return 0


cdef void close_forest(Forest* forest) noexcept nogil:
    cdef int i
    for i in range(forest.grove_count):
        free(forest.groves[i].tree)
    free(forest.plain)
    free(forest.needles[0].items)
    free(forest.needles[1].items)
    open_forest(forest, forest.sets, forest.sides)


cdef int seek(const Tree* tree, const Needle* needles, Box near, Slab slab, int item, int lowest,
              Sink* sink) except -1 nogil:
    cdef Walk walk
    cdef int found
    start_walk(&walk, tree, near, slab)
    while (found := next_in_walk(&walk)) != NO_ITEM:
        if needles != NULL:
            found = needles[found].item
        if found >= lowest:
            add_pair(sink, item, found)
    return 0


cdef inline int seek_with_needle(const Tree* tree, const Needle* needles, Needle seen, int lowest,
                                 Sink* sink) except -1 nogil:
    cdef Slab slab = slab_along(minus(seen.end, seen.start), &seen.start, 2, seen.radius)
    return seek(tree, needles, needle_box(seen), slab, seen.item, lowest, sink)


cdef int seek_in_groves(const Forest* forest, const Needle* needle, Sink* sink) except -1 nogil:
    cdef const Grove* grove
    cdef int i
    for i in range(forest.grove_count):
        grove = forest.groves + i
        seek_with_needle(grove.tree, grove.needles, seen_from(needle, grove.axis),
                         needle.item + 1 if forest.sides == 1 else 0, sink)
    return 0


cdef int scan_forest(const Forest* forest, Py_ssize_t start, Py_ssize_t stop,
                     Sink* sink) except -1 nogil:
    """Finds the partners of that range of the seekers: the first side's boxes, then its needles."""
    cdef Py_ssize_t count = forest.sets[0].count, at
    cdef Needle needle
    cdef Box b
    sink.names[0] = sink.names[1] = NULL
    for at in range(start, min(stop, count)):
        b = forest.sets[0].boxes[at]
        seek(forest.plain, NULL, b, no_slab(), at, at + 1 if forest.sides == 1 else 0, sink)
        # Within one set, it is the needles that find the boxes.
        if forest.sides == 2 and forest.grove_count and not is_empty(b):
            needle.start = needle.end = centre_of(b)
            needle.radius, needle.item = 0.5 * length(vec(b.max_x - b.min_x, b.max_y - b.min_y)), at
            seek_in_groves(forest, &needle, sink)
    for at in range(max(start, count), stop):
        needle = (<Needle*>forest.needles[0].items)[at - count]
        seek_with_needle(forest.plain, NULL, seen_from(&needle, vec(1, 0)), 0, sink)
        seek_in_groves(forest, &needle, sink)
    return 0
