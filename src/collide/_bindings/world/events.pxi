# Which of a world's objects touch, and how that changed.

cimport numpy as cnp
from libc.stdint cimport int64_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memcpy

from collide._engine.base.aabb cimport AABB
from collide._engine.base.constants cimport DEFAULT_MAX_PAIRS
from collide._engine.base.memory cimport Buffer, allocate, append, new_buffer
from collide._engine.base.signals cimport poll_signals
from collide._engine.index.bvh cimport Slab
from collide._engine.index.dynamic_bvh cimport QueryItem, query_together, rebuild_if_due
from collide._engine.index.filter cimport CollisionFilter, filters_agree
from collide._engine.overlap.intersects cimport meets
from collide._engine.overlap.rule cimport rule_of
from collide._engine.shape.geom cimport Geom, prefetch_geom
from collide._engine.shape.items cimport slab_around
from collide._engine.world.store cimport Entry, Store, entry_at, proxies_of
from collide._simd.block cimport LISTED, NO_KIND, Source


cdef enum:
    MOVERS_AT_ONCE = 32  # movers that look for static objects together


cdef inline uint64_t key_for(int first, int second) noexcept nogil:
    """Slots are in order of id, so sorted keys are sorted pairs of ids."""
    return <uint64_t>min(first, second) << 32 | <uint64_t>max(first, second)


cdef struct Movers:
    # The objects that are not static, as the columns that `pairs` takes.
    int count
    const int* slots
    const Geom** geoms
    double* places
    CollisionFilter* filters


cdef int list_movers(Store* store, Movers* movers) except -1 nogil:
    """Free `geoms` afterwards: it heads the one block that holds the columns."""
    cdef Py_ssize_t most = store.movers.count, i
    cdef int* slots = <int*>store.movers.items
    cdef const Entry* entry
    movers.geoms = <const Geom**>allocate(most, 16 + sizeof(CollisionFilter))
    movers.places = <double*>movers.geoms + most
    movers.filters, movers.slots, movers.count = <CollisionFilter*>(movers.places + most), slots, 0
    for i in range(most):
        entry = entry_at(store, slots[i])
        slots[movers.count], movers.places[movers.count] = slots[i], movers.count
        movers.geoms[movers.count], movers.filters[movers.count] = &entry.placed, entry.filter
        movers.count += not entry.is_removed
    store.movers.count = movers.count
    return 0


cdef int pair_movers(const Movers* movers, int workers, Buffer* keys) except -1:
    cdef PairSearch search = PairSearch.__new__(PairSearch)
    cdef Source* source = search.pairing.sources
    cdef const int* rows
    cdef uint64_t* out
    cdef Py_ssize_t k, i
    source.form, source.kind, source.table = LISTED, NO_KIND, movers.geoms
    source.ndim, source.shape[0], source.stream_count = 1, movers.count, 1
    source.streams[0].data, source.streams[0].strides[0] = <char*>movers.places, sizeof(double)
    source.streams[0].item_size = sizeof(double)
    search.pairing.sides, search.pairing.filters = 1, movers.filters
    search.pairing.counts[0] = search.pairing.counts[1] = movers.count
    search.pairing.rule, search.pairing.limit = rule_of(True, 0), DEFAULT_MAX_PAIRS
    search.search(1, workers)
    for k in range(search.chunk_count):
        rows = <int*>search.chunks[k].items
        out = <uint64_t*>append(keys, search.chunks[k].count, sizeof(uint64_t))
        for i in range(search.chunks[k].count):
            out[i] = key_for(movers.slots[rows[2 * i]], movers.slots[rows[2 * i + 1]])
    return 0


cdef int pair_group_with_static(const Store* store, const Movers* movers, int first, int count,
                                Buffer* queue, Buffer* keys) except -1 nogil:
    cdef AABB boxes[MOVERS_AT_ONCE]
    cdef Slab slabs[MOVERS_AT_ONCE]
    cdef const Entry* other
    cdef Py_ssize_t i
    cdef int mover
    for i in range(count):
        boxes[i], slabs[i] = movers.geoms[first + i].box, slab_around(movers.geoms[first + i], 0)
    queue.count = 0
    query_together(store.indexes + 1, proxies_of(store), boxes, slabs, count, queue)
    cdef const QueryItem* near = <QueryItem*>queue.items
    cdef uint64_t* out = <uint64_t*>append(keys, queue.count, sizeof(uint64_t))
    for i in range(queue.count):
        prefetch_geom(&entry_at(store, near[min(i + 4, queue.count - 1)].target).placed)
        mover, other = first + near[i].number, entry_at(store, near[i].target)
        out[0] = key_for(movers.slots[mover], near[i].target)
        if filters_agree(movers.filters[mover], other.filter):
            out += meets(movers.geoms[mover], &other.placed)
    keys.count = out - <uint64_t*>keys.items
    return refuse_more(DEFAULT_MAX_PAIRS) if keys.count > DEFAULT_MAX_PAIRS else 0


cdef int pair_with_static(Store* store, const Movers* movers, Buffer* keys) except -1 nogil:
    cdef Buffer queue = new_buffer()
    cdef double polled = 0
    cdef int first = 0
    rebuild_if_due(store.indexes + 1, proxies_of(store))
    try:
        while first < movers.count:
            pair_group_with_static(store, movers, first,
                                   min(movers.count - first, <int>MOVERS_AT_ONCE), &queue, keys)
            first += MOVERS_AT_ONCE
            poll_signals(&polled)
    finally:
        free(queue.items)
    return 0


cdef cnp.ndarray new_pairs(cnp.npy_intp count):
    cdef cnp.npy_intp[2] dims = [count, 2]
    return cnp.PyArray_EMPTY(2, dims, cnp.NPY_INT64, 0)


cdef cnp.ndarray sorted_pairs(const Store* store, Buffer* keys):
    cdef cnp.npy_intp count = keys.count, i
    cdef cnp.ndarray pairs = new_pairs(count)
    cdef int64_t* out = <int64_t*>cnp.PyArray_DATA(pairs)
    cdef const int64_t* ids = <int64_t*>store.ids.items
    cdef const uint64_t* in_order = <uint64_t*>keys.items
    if count > 1:
        cnp.PyArray_Sort(cnp.PyArray_SimpleNewFromData(1, &count, cnp.NPY_UINT64, keys.items), 0,
                         cnp.NPY_QUICKSORT)
    for i in range(count):
        out[2 * i], out[2 * i + 1] = ids[in_order[i] >> 32], ids[<unsigned int>in_order[i]]
    return pairs


cdef cnp.ndarray touching_pairs(Store* store, int workers):
    """(K, 2) ids, sorted."""
    cdef Buffer keys = new_buffer()
    cdef Movers movers
    list_movers(store, &movers)
    try:
        pair_movers(&movers, workers, &keys)
        if store.live > movers.count:
            pair_with_static(store, &movers, &keys)
        return sorted_pairs(store, &keys)
    finally:
        free(keys.items)
        free(movers.geoms)


cdef cnp.ndarray pairs_missing_from(cnp.ndarray pairs, cnp.ndarray others):
    """The rows of one sorted array of pairs that are not in another."""
    cdef const int64_t* row = <int64_t*>cnp.PyArray_DATA(pairs)
    cdef const int64_t* other = <int64_t*>cnp.PyArray_DATA(others)
    cdef const int64_t* end = row + 2 * pairs.shape[0]
    cdef const int64_t* other_end = other + 2 * others.shape[0]
    cdef int64_t* missing = <int64_t*>allocate(pairs.shape[0] + 1, 16)
    cdef int64_t* out = missing
    cdef int64_t order
    try:
        while row < end and other < other_end:
            order = row[0] - other[0] if row[0] != other[0] else row[1] - other[1]
            out[0], out[1] = row[0], row[1]
            out += 2 * (order < 0)
            row, other = row + 2 * (order <= 0), other + 2 * (order >= 0)
        memcpy(out, row, (end - row) * 8)
        result = new_pairs((out - missing + (end - row)) // 2)
        memcpy(cnp.PyArray_DATA(result), missing, result.shape[0] * 16)
        return result
    finally:
        free(missing)
