# `nearest`: the k nearest shapes of an array to each of some others.
#
# Many discs among discs go through a k-d tree in packets (`_simd/nearest_discs.pxd`). Any other
# query walks a BVH, nearest box first. `World.nearest` uses the same two searches, and all give the
# same result.

cimport cython
cimport numpy as cnp
from libc.math cimport INFINITY
from libc.stdint cimport int64_t
from libc.stdlib cimport free

from collide._engine.base.aabb cimport AABB
from collide._engine.base.constants cimport KD_LEAF_ITEMS, MAX_PACKET_NEIGHBOURS, MAX_PAIRS_ROWS
from collide._engine.base.memory cimport Buffer, append, new_buffer
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.vec cimport vec
from collide._engine.distance.neighbours cimport (
    DiscSearch, Neighbours, can_have_neighbours, neighbour_reach, offer_neighbour, sort_neighbours,
    start_neighbours, store_neighbours,
)
from collide._engine.index.best_first cimport BestFirst, next_best, start_best_first, still_probe
from collide._engine.index.bvh cimport BVH, NO_ITEM, build_bvh
from collide._engine.index.kd_tree cimport KdItem, QueryPacket, build_kd_tree, kd_node, pack_queries
from collide._engine.overlap.guide cimport Guide, guide_of, is_guide_due, squared_gap_to_guide
from collide._engine.shape.build cimport copy_geom, release, reserve_parts
from collide._engine.shape.fields cimport radius_in
from collide._engine.shape.geom cimport Geom, clear
from collide._engine.shape.items cimport item_boxes
from collide._engine.shape.kind cimport is_disc_kind
from collide._simd.block cimport BLOCK_ROWS, Block, Source, fields_in

from operator import index

import numpy as np

from collide._records import Nearest


cdef ShapeArray shape_list(object value, str name):
    """An array of shapes with one axis, from that or from a list."""
    cdef ShapeArray array = pairs_operand(value, name, False)
    if array.extent.ndim != 1:
        raise ValueError(f"{name} must have one axis, not the shape {array.shape}")
    if len(array) > MAX_PAIRS_ROWS:
        raise ValueError(f"{name}: over the limit of {<int>MAX_PAIRS_ROWS:,} shapes")
    return array


cdef Py_ssize_t neighbour_count(object k) except -1:
    if not hasattr(k, "__index__"):
        raise TypeError(f"k must be an integer, not {type(k).__name__}")
    if index(k) < 0:
        raise ValueError(f"k must be 0 or more, not {k}")
    return min(index(k), 2**40)


cdef object unset_neighbours(tuple shape, Py_ssize_t k):
    return Nearest(np.empty((*shape, k), np.int64), np.empty((*shape, k)))


cdef object listed_neighbours(const Buffer* sorted_neighbours):
    result = unset_neighbours((), sorted_neighbours.count)
    store_neighbours(sorted_neighbours, sorted_neighbours.count,
                     <int64_t*>cnp.PyArray_DATA(result[0]), <double*>cnp.PyArray_DATA(result[1]))
    return result


cdef bint holds_discs(ShapeArray array) except -1:
    cdef Source source
    array.bind(&source, &array.extent)
    return is_disc_kind(source.kind)


cdef int read_discs(ShapeArray discs, Buffer* items) except -1:
    """Appends a KdItem for each row that is present, with the row as its id."""
    cdef RowReader reader = RowReader(discs)
    cdef Block* block = reader.block
    cdef KdItem* item = <KdItem*>append(items, reader.size, sizeof(KdItem))
    cdef Py_ssize_t start
    cdef int count, row
    try:
        for start in range(0, reader.size, BLOCK_ROWS):
            count = min(<Py_ssize_t>BLOCK_ROWS, reader.size - start)
            load(block, start, NULL, count)
            for row in range(count):
                item[0] = KdItem(vec(block.field[0][row], block.field[1][row]),
                                 radius_in(reader.source.kind, fields_in(block, row)), start + row)
                item += not is_absent(block, row)
    except BadRowError:
        discs.name_bad_row()
        raise
    items.count = item - <KdItem*>items.items
    return 0


@cython.final
@cython.internal
cdef class NearestDiscs(Task):
    """Fill `targets` with KdItems, and call `answer`."""

    cdef Buffer targets
    cdef Buffer queries
    cdef Buffer packets
    cdef DiscSearch search

    def __dealloc__(self):
        free(self.targets.items)
        free(self.queries.items)
        free(self.packets.items)
        free(self.search.tree.nodes.items)

    cdef int work(self) except -1 nogil:
        cdef Py_ssize_t start, stop, packet
        while self.claim(&start, &stop):
            for packet in range(start, stop):
                check_interrupt(KD_LEAF_ITEMS * loops.find_nearest_discs(
                    &self.search, (<QueryPacket*>self.packets.items)[packet]))
        return 0

    cdef int pack(self, const Buffer* queries) except -1 nogil:
        cdef Py_ssize_t i
        self.search.queries = <KdItem*>queries.items
        build_kd_tree(&self.search.tree, <KdItem*>self.targets.items, <int>self.targets.count)
        self.search.has_radii = kd_node(&self.search.tree, 0).radius > 0
        for i in range(queries.count):
            self.search.has_radii |= self.search.queries[i].radius > 0
        return pack_queries(&self.search.tree, 0, self.search.queries, 0, <int>queries.count,
                            &self.packets)

    cdef object answer(self, ShapeArray shapes, bint are_targets, const int64_t[::1] ignored,
                       Py_ssize_t k, double limit, int workers):
        """`ignored` has an id for each row, or is None."""
        cdef const Buffer* queries = &self.targets if are_targets else &self.queries
        result = unset_neighbours(shapes.shape, k)
        if not are_targets:
            read_discs(shapes, &self.queries)
        if queries.count < shapes.size or self.targets.count < k:
            result.ids.fill(-1)
            result.distances.fill(INFINITY)
        self.search.k, self.search.row_length = min(k, self.targets.count), k
        if self.search.k == 0 or queries.count == 0:
            return result
        self.search.limit, self.search.ignored = limit, NULL
        if ignored is not None:
            self.search.ignored = &ignored[0]
        self.search.ids = <int64_t*>cnp.PyArray_DATA(result.ids)
        self.search.distances = <double*>cnp.PyArray_DATA(result.distances)
        with nogil:
            self.pack(queries)
        self.run(self.packets.count, 64, workers)
        return result


cdef bint suits_disc_search(ShapeArray queries, Py_ssize_t k) except -1:
    return k <= MAX_PACKET_NEIGHBOURS and queries.size <= MAX_PAIRS_ROWS and holds_discs(queries)


@cython.final
@cython.internal
cdef class NearestShapes(Batch):
    cdef Geom targets  # as the parts of a compound, though some may be compounds themselves
    cdef BVH* bvh
    cdef bint skips_own_row
    cdef Py_ssize_t k
    cdef double limit
    cdef int64_t* ids
    cdef double* distances

    def __cinit__(self, ShapeArray targets not None):
        clear(&self.targets)
        cdef RowReader reader = RowReader(targets)
        cdef Py_ssize_t row
        reserve_parts(&self.targets, reader.size)
        for row in range(reader.size):
            copy_geom(self.targets.parts + row, reader.geom(row))
        cdef AABB* boxes = item_boxes(&self.targets)
        try:
            self.bvh = build_bvh(boxes, reader.size)
        finally:
            free(boxes)

    def __dealloc__(self):
        release(&self.targets)
        free(self.bvh)

    cdef int find(self, const Geom* shape, int64_t ignored, Buffer* heap) except -1 nogil:
        cdef Neighbours found = start_neighbours(heap, shape, self.k, self.limit)
        cdef Guide guide = guide_of(shape, NULL, True)
        cdef BestFirst search
        cdef int row
        if not can_have_neighbours(&found):
            return 0
        search.probe = still_probe(shape.box)
        start_best_first(&search, self.bvh)
        while (row := next_best(&search, neighbour_reach(&found))) != NO_ITEM:
            if row != ignored:
                offer_neighbour(&found, self.targets.parts + row, row)
            if heap.count >= found.k and is_guide_due(&guide):
                search.pruning.gap, search.pruning.shape = squared_gap_to_guide, &guide
        sort_neighbours(heap)
        return 0

    cdef int run_block(self, Block* blocks, Py_ssize_t start, int count) except -1 nogil:
        cdef Buffer heap = new_buffer()
        cdef Py_ssize_t row
        try:
            for row in range(start, start + count):
                self.find(row_geom(blocks, row - start), row if self.skips_own_row else -1, &heap)
                store_neighbours(&heap, self.k, self.ids + row * self.k,
                                 self.distances + row * self.k)
        finally:
            free(heap.items)
        return 0

    cdef object answer_one(self, Shape shape):
        cdef Buffer heap = new_buffer()
        try:
            self.find(&shape.geom, -1, &heap)
            return listed_neighbours(&heap)
        finally:
            free(heap.items)

    cdef object answer(self, ShapeArray shapes, int workers):
        self.prepare([shapes])
        result = unset_neighbours(shapes.shape, self.k)
        self.ids = <int64_t*>cnp.PyArray_DATA(result.ids)
        self.distances = <double*>cnp.PyArray_DATA(result.distances)
        self.execute(workers, False)
        return result


def nearest(a, b=None, k=1, max_distance=float("inf"), *, workers=1):
    """The `ids` and `distances` of the k shapes of `b` that are nearest to `a`, nearest first.

    Without `b`, each shape of `a` looks among the others. For an array of shapes the results are
    (..., k), padded with -1 and inf. Ties go to the lowest index.
    """
    cdef ShapeArray targets = shape_list(a, "a") if b is None else shape_list(b, "b")
    cdef Py_ssize_t count = neighbour_count(k)
    cdef double limit = checked_limit(max_distance)
    cdef int threads = check_workers(workers)
    cdef NearestDiscs discs
    if b is None:
        queries = targets
    elif isinstance(a, list) and is_row_of_shapes(a):
        queries = Shapes(a)
    else:
        queries = shapes_operand(a, "a")
    if isinstance(queries, ShapeArray) and suits_disc_search(queries,
                                                             count) and holds_discs(targets):
        discs = NearestDiscs.__new__(NearestDiscs)
        read_discs(targets, &discs.targets)
        ignored = np.arange(len(targets), dtype=np.int64) if b is None else None
        return discs.answer(queries, b is None, ignored, count, limit, threads)
    cdef NearestShapes search = NearestShapes(targets)
    search.k, search.limit, search.skips_own_row = count, limit, b is None
    return search.answer_one(queries) if isinstance(queries, Shape) else search.answer(queries,
                                                                                       threads)
