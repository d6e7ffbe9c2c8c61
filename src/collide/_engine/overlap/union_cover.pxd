# Whether the parts of a compound together cover a shape. Exact, and for shapes without a radius.
#
# Anything left uncovered borders an edge of the shape or of a part. So those edges are followed as
# in `overlay.pxd`, with a label for every part nearby, and the union fills a side of a stretch if
# any part does. It is slow, and is asked only where the compound's rounded outline cannot be
# trusted.

from libc.stdlib cimport free, qsort

from collide._engine.base.aabb cimport common_box, edge_box, point_box
from collide._engine.base.memory cimport Buffer, append, new_buffer
from collide._engine.base.vec cimport Vec, same
from collide._engine.index.bvh cimport NO_ITEM
from collide._engine.overlap.outline cimport locate
from collide._engine.overlap.overlay cimport (
    B_LEAVES_A, LEFT, RIGHT, Event, SideLabel, add_events, compare_events, compare_places,
    relate_labels,
)
from collide._engine.shape.build cimport grid_outline, part_at
from collide._engine.shape.geom cimport Geom, edge_end, edge_start, is_filled, vertex_at
from collide._engine.shape.items cimport Nearby, next_nearby, start_nearby
from collide._engine.shape.kind cimport GRID


cdef struct UnionLabel:
    # How many parts fill each side of a stretch, and how many of their edges run along it.
    int left
    int right
    int along


cdef inline const Geom* part_with_edges(const Geom* compound, int part) except NULL nogil:
    """For a part that is not empty."""
    cdef const Geom* g = part_at(compound, part)
    return grid_outline(g) if g.kind == GRID else g


cdef inline void count_label(UnionLabel* total, SideLabel label, int weight) noexcept nogil:
    total.left += weight if label.sides & LEFT else 0
    total.right += weight if label.sides & RIGHT else 0
    total.along += weight * label.along


cdef inline bint is_uncovered(UnionLabel parts, SideLabel shape) noexcept nogil:
    cdef int sides = (LEFT if parts.left else 0) | (RIGHT if parts.right else 0)
    return relate_labels(SideLabel(sides, parts.along), shape) & B_LEAVES_A


cdef inline bint has_uncovered_stretch(Event* events, Py_ssize_t count, SideLabel* labels,
                                       Py_ssize_t label_count) noexcept nogil:
    """Label 0 is the shape's, and the others are the parts'."""
    cdef UnionLabel parts = UnionLabel(0, 0, 0)
    cdef SideLabel* label
    cdef Py_ssize_t i
    for i in range(1, label_count):
        count_label(&parts, labels[i], 1)
    if is_uncovered(parts, labels[0]):
        return True
    if count > 1:
        qsort(events, count, sizeof(Event), compare_events)
    for i in range(count):
        label = labels + events[i].shape
        if label != labels:
            count_label(&parts, label[0], -1)
        label.sides ^= events[i].change.sides
        label.along += events[i].change.along
        if label != labels:
            count_label(&parts, label[0], 1)
        if is_uncovered(parts, labels[0]) and (
                i + 1 == count or compare_places(events + i, events + i + 1) != 0):
            return True
    return False


cdef inline int is_uncovered_along(Vec p, Vec q, const Geom* compound,
                                   const Geom* shape) except -1 nogil:
    cdef Buffer events = new_buffer(), labels = new_buffer()
    cdef SideLabel* label
    cdef Nearby parts
    cdef Vec edge[2]
    cdef int part
    edge[0], edge[1] = p, q
    try:
        add_events(&events, edge, shape, 0, <SideLabel*>append(&labels, 1, sizeof(SideLabel)))
        start_nearby(&parts, compound, common_box(edge_box(p, q), shape.box))
        while (part := next_nearby(&parts)) != NO_ITEM:
            label = <SideLabel*>append(&labels, 1, sizeof(SideLabel))
            add_events(&events, edge, part_with_edges(compound, part), <int>labels.count - 1, label)
        return has_uncovered_stretch(<Event*>events.items, events.count, <SideLabel*>labels.items,
                                     labels.count)
    finally:
        free(events.items)
        free(labels.items)


cdef inline int is_uncovered_along_edges(const Geom* g, const Geom* compound,
                                         const Geom* shape) except -1 nogil:
    cdef Nearby edges
    cdef int edge
    cdef Vec p, q
    start_nearby(&edges, g, shape.box)
    while (edge := next_nearby(&edges)) != NO_ITEM:
        p, q = edge_start(g, edge), edge_end(g, edge)
        if not same(p, q) and is_uncovered_along(p, q, compound, shape):
            return True
    return False


cdef inline int is_in_a_part(const Geom* compound, Vec p) except -1 nogil:
    cdef Nearby parts
    cdef int part
    start_nearby(&parts, compound, point_box(p))
    while (part := next_nearby(&parts)) != NO_ITEM:
        if locate(part_with_edges(compound, part), p):
            return True
    return False


cdef inline int parts_cover(const Geom* compound, const Geom* shape) except -1 nogil:
    cdef Nearby parts
    cdef int vertex, part
    for vertex in range(shape.count):
        if not is_in_a_part(compound, vertex_at(shape, vertex)):
            return False
    if is_uncovered_along_edges(shape, compound, shape):
        return False
    if not is_filled(shape):
        return True
    start_nearby(&parts, compound, shape.box)
    while (part := next_nearby(&parts)) != NO_ITEM:
        if is_uncovered_along_edges(part_with_edges(compound, part), compound, shape):
            return False
    return True
