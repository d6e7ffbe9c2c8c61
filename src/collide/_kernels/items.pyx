"""Builds a shape's indexes on demand.

Threads that race each build their own, and all but the first to publish throw theirs away.
An outline is indexed only once scanning it has cost about as much as indexing would, so a shape
that is used once never pays for an index.
"""

from libc.stdlib cimport free

from collide._geom.memory cimport allocate, allocate_zeros
from collide._geom.platform cimport add_atomically, load_pointer, publish_pointer
from collide._geom.vec cimport Box
from collide._index.cells cimport build_cells
from collide._index.raster cimport build_raster
from collide._index.tree cimport build_tree
from collide._kernels.geom cimport COMPOUND, Caches, Geom


cdef enum:
    SCANS_PER_TREE = 12
    SCANS_PER_RASTER = 96


cdef void publish(void* slot, void* block) noexcept nogil:
    if not publish_pointer(slot, block):
        free(block)


cdef Caches* caches_of(const Geom* g) except NULL nogil:
    cdef void* slot = <void*>&g.caches
    if load_pointer(slot) == NULL:
        publish(slot, allocate_zeros(1, sizeof(Caches)))
    return <Caches*>load_pointer(slot)


cdef Box* item_boxes(const Geom* g) except NULL nogil:
    cdef Box* boxes = <Box*>allocate(item_count(g), sizeof(Box))
    cdef int i
    for i in range(item_count(g)):
        boxes[i] = item_box(g, i)
    return boxes


cdef int index_items(const Geom* g) except -1 nogil:
    """Notes that the items are wanted, and builds their tree if it is due."""
    cdef Caches* caches = caches_of(g)
    if g.kind != COMPOUND and add_atomically(&caches.edge_scans, 1) < SCANS_PER_TREE:
        return 0
    cdef Box* boxes = item_boxes(g)
    try:
        publish(&caches.tree, build_tree(boxes, item_count(g)))
    finally:
        free(boxes)
    return 0


cdef int index_for_casts(const Geom* g) except -1 nogil:
    cdef Caches* caches = caches_of(g)
    cdef Box* boxes = item_boxes(g)
    try:
        publish(&caches.cells, build_cells(boxes, g.count, g.box))
    finally:
        free(boxes)
    return 0


cdef int index_fill(const Geom* g, Py_ssize_t points) except -1 nogil:
    """Notes that so many points are to be located, and builds the raster if it is due."""
    cdef Caches* caches = caches_of(g)
    if built_raster(g) == NULL and add_atomically(&caches.point_scans, points) >= SCANS_PER_RASTER:
        publish(&caches.raster, build_raster(g.ring, g.following, g.count, g.box))
    return 0
