# Which of a world's objects touch, and how that changed since the last step.
#
# If few objects have changed, each of those queries the indexes, and every other pair stands. If
# many have, the movers go through the broad phase of `pairs`, and then query the static objects.

cimport cython
cimport numpy as cnp
from libc.stdint cimport int64_t
from libc.stdlib cimport free
from libc.string cimport memcpy

from collide._engine.base.aabb cimport empty_box, safely_grown
from collide._engine.base.constants cimport DEFAULT_MAX_PAIRS, FILTERED_PER_OBJECT
from collide._engine.base.memory cimport Buffer, allocate, append, new_buffer
from collide._engine.base.platform cimport prefetch
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.vec cimport advanced
from collide._engine.index.dynamic_bvh cimport (
    BoxQuery, DynamicBVH, QueryItem, list_items, query_together, rebuild_if_due,
)
from collide._engine.index.filter cimport CollisionFilter
from collide._engine.index.proxies cimport proxy_at
from collide._engine.overlap.intersects cimport geom_intersects
from collide._engine.overlap.rule cimport Rule
from collide._engine.shape.fields cimport Fields, field_count
from collide._engine.shape.geom cimport Geom, prefetch_geom
from collide._engine.shape.items cimport slab_around
from collide._engine.shape.kind cimport is_primitive
from collide._engine.world.entry cimport Entry
from collide._engine.world.hits cimport drop_repeated_hits, is_undisturbed, may_pair
from collide._engine.world.store cimport NotedHit, Store, entry_at, most_changes, slot_of
from collide._simd.block cimport FIELDS, LISTED, NO_KIND, ROWS, Source


cdef enum:
    QUERIES_AT_ONCE = 32


cdef inline int64_t key_for(int first, int second) noexcept nogil:
    """Slots are in order of id, so sorted keys are sorted pairs of ids."""
    return <int64_t>min(first, second) << 32 | max(first, second)


cdef struct Seekers:
    # The objects whose pairs are wanted, as the columns that `pairs` takes.
    int count
    int kind  # if they are all one kind of primitive; else NO_KIND
    const Geom** geoms  # heads the one block that holds the columns
    CollisionFilter* filters
    double* numbers  # the fields of each, for one kind; else the place of each in `geoms`
    int* slots


cdef int list_seekers(const Store* store, const Buffer* ids, Seekers* seekers) except -1 nogil:
    """Those of the ids that still exist; or if `ids` is NULL, all the movers."""
    cdef Py_ssize_t most = store.movers if ids == NULL else ids.count, i
    seekers.geoms = <const Geom**>allocate(
        most, sizeof(Geom*) + sizeof(CollisionFilter) + sizeof(Fields) + sizeof(int))
    seekers.filters = <CollisionFilter*>(seekers.geoms + most)
    seekers.numbers = <double*>(seekers.filters + most)
    seekers.slots, seekers.count = <int*>(<Fields*>seekers.numbers + most), 0
    if ids == NULL:
        seekers.count = list_items(store.indexes, &store.table, seekers.slots)
    else:
        for i in range(most):
            seekers.slots[seekers.count] = slot_of(store, (<int64_t*>ids.items)[i])
            seekers.count += seekers.slots[seekers.count] >= 0
    fill_seekers(store, seekers)
    return 0


cdef void fill_seekers(const Store* store, Seekers* seekers) noexcept nogil:
    cdef int count = seekers.count, kind = NO_KIND, width = 0, i
    cdef const Entry* entry
    if count and is_primitive(entry_at(store, seekers.slots[0]).placed.kind):
        kind = entry_at(store, seekers.slots[0]).placed.kind
        width = field_count(kind)
    for i in range(count):
        entry = entry_at(store, seekers.slots[min(i + 8, count - 1)])
        prefetch(&entry.filter)
        prefetch(&entry.placed.fields)
        entry = entry_at(store, seekers.slots[i])
        seekers.geoms[i], seekers.filters[i] = &entry.placed, entry.filter
        if entry.placed.kind == kind:
            memcpy(seekers.numbers + <Py_ssize_t>i * width, &entry.placed.fields, sizeof(Fields))
        else:
            kind = NO_KIND
    seekers.kind = kind
    if kind == NO_KIND:
        for i in range(count):
            seekers.numbers[i] = i


cdef void bind_seekers(const Seekers* seekers, Source* source) noexcept:
    """Primitives of one kind are bound as an array of them is, and so get the vector filters."""
    cdef int k
    source.kind, source.ndim, source.shape[0] = seekers.kind, 1, seekers.count
    if seekers.kind == NO_KIND:
        source.form, source.table, source.stream_count = LISTED, seekers.geoms, 1
    else:
        source.form, source.layout, source.stream_count = FIELDS, ROWS, field_count(seekers.kind)
        source.vertex_count = block_vertex_count(seekers.kind, 0, False)
    for k in range(source.stream_count):
        source.streams[k].data = <char*>(seekers.numbers + k)
        source.streams[k].item_size = sizeof(double)
        source.streams[k].strides[0] = source.stream_count * sizeof(double)


cdef bint pair_among(const Seekers* seekers, Rule rule, int workers, Buffer* keys) except -1:
    """Returns False, having found nothing, if most of what is near each other is filtered out."""
    cdef PairSearch search = PairSearch.__new__(PairSearch)
    cdef const int* rows
    cdef int64_t* out
    cdef Py_ssize_t k, i
    bind_seekers(seekers, search.pairing.sources)
    search.pairing.sides, search.pairing.filters = 1, seekers.filters
    search.pairing.counts[0] = search.pairing.counts[1] = seekers.count
    search.pairing.rule, search.pairing.limit = rule, DEFAULT_MAX_PAIRS
    search.pairing.filter_budget = FILTERED_PER_OBJECT * <int64_t>seekers.count
    try:
        search.search(1, workers)
    except _MostlyFiltered:
        return False
    for k in range(search.chunk_count):
        rows = <int*>search.chunks[k].items
        out = <int64_t*>append(keys, search.chunks[k].count, sizeof(int64_t))
        for i in range(search.chunks[k].count):
            out[i] = key_for(seekers.slots[rows[2 * i]], seekers.slots[rows[2 * i + 1]])
    return True


cdef int pair_group(const Store* store, const DynamicBVH* index, const Seekers* seekers, int first,
                    int count, Rule rule, Buffer* found, Buffer* keys) except -1 nogil:
    cdef BoxQuery queries[QUERIES_AT_ONCE]
    cdef const Entry* other
    cdef const Geom* g
    cdef Py_ssize_t i
    cdef int slot
    for i in range(count):
        g, queries[i].filter = seekers.geoms[first + i], seekers.filters[first + i]
        queries[i].box = safely_grown(g.box, rule.margin)
        queries[i].slab = slab_around(g, rule.margin)
        if not queries[i].filter.group or (
                index != store.indexes and entry_at(store, seekers.slots[first + i]).is_static):
            queries[i].box = empty_box()
    found.count = 0
    query_together(index, &store.table, queries, count, found)
    cdef const QueryItem* near = <QueryItem*>found.items
    cdef int64_t* out = <int64_t*>append(keys, found.count, sizeof(int64_t))
    for i in range(min(found.count, 8)):
        prefetch_geom(&entry_at(store, near[i].item).placed)
    for i in range(found.count):
        prefetch_geom(&entry_at(store, near[min(i + 8, found.count - 1)].item).placed)
        slot, other = seekers.slots[first + near[i].query], entry_at(store, near[i].item)
        if slot == near[i].item:
            continue
        out[0] = key_for(slot, near[i].item)
        out += geom_intersects(seekers.geoms[first + near[i].query], &other.placed, rule)
    keys.count = out - <int64_t*>keys.items
    check_interrupt(count + found.count)
    return refuse_large_result() if keys.count > DEFAULT_MAX_PAIRS else 0


cdef int pair_with_index(Store* store, DynamicBVH* index, const Seekers* seekers, Rule rule,
                         Buffer* keys) except -1 nogil:
    """A pair of two seekers may be listed twice."""
    cdef Buffer found = new_buffer()
    cdef int first = 0
    if seekers.count == 0 or (index.tier_end == 0 and index.loose.count == 0):
        return 0
    rebuild_if_due(index, &store.table)
    try:
        while first < seekers.count:
            pair_group(store, index, seekers, first,
                       min(seekers.count - first, <int>QUERIES_AT_ONCE), rule, &found, keys)
            first += QUERIES_AT_ONCE
    finally:
        free(found.items)
    return 0


cdef cnp.ndarray take_hits(Store* store, Buffer* keys):
    """Adds the noted hits to the keys. Returns those that are to end at the step after."""
    cdef Buffer expired = new_buffer()
    cdef const NotedHit* hit
    cdef IdPair* pair
    cdef Py_ssize_t i
    cdef int low, high
    if store.hits.count == 0:
        return NO_PAIRS
    drop_repeated_hits(store)
    try:
        for i in range(store.hits.count):
            hit = <NotedHit*>store.hits.items + i
            low, high = slot_of(store, hit.low), slot_of(store, hit.high)
            if not may_pair(entry_at(store, low), entry_at(store, high)):
                continue
            (<int64_t*>append(keys, 1, sizeof(int64_t)))[0] = key_for(low, high)
            if max(entry_at(store, low).moved_at, entry_at(store, high).moved_at) > hit.at:
                pair = <IdPair*>append(&expired, 1, sizeof(IdPair))
                pair.low, pair.high = hit.low, hit.high
        return pairs_from(expired.items, expired.count) if expired.count else NO_PAIRS
    finally:
        free(expired.items)


cdef cnp.ndarray sorted_pairs(const Store* store, Buffer* keys):
    cdef const int64_t* in_order = <int64_t*>keys.items
    cdef cnp.ndarray pairs = new_pairs(sort_distinct(<int64_t*>keys.items, keys.count))
    cdef IdPair* out = pairs_in(pairs)
    cdef bint has_gaps = store.last_id - store.first_id >= store.count
    cdef Py_ssize_t i
    cdef int low, high
    for i in range(pairs.shape[0]):
        low, high = in_order[i] >> 32, in_order[i] & 0x7FFFFFFF
        out[i].low = proxy_at(&store.table, low).id if has_gaps else store.first_id + low
        out[i].high = proxy_at(&store.table, high).id if has_gaps else store.first_id + high
    return pairs


cdef cnp.ndarray standing_hits(const Store* store, cnp.ndarray lost, cnp.ndarray expired):
    """Of the pairs that were not found again, those that were hits and still count."""
    cdef const IdPair* pairs = pairs_in(lost)
    cdef Buffer kept = new_buffer()
    cdef Py_ssize_t i
    try:
        for i in range(lost.shape[0]):
            if is_undisturbed(store, pairs[i].low, pairs[i].high, store.stepped_at):
                (<IdPair*>append(&kept, 1, sizeof(IdPair)))[0] = pairs[i]
        return pairs_without(pairs_from(kept.items, kept.count),
                             expired) if kept.count else NO_PAIRS
    finally:
        free(kept.items)


@cython.final
@cython.internal
cdef class StepState:
    """What a step saw, or would see now. It never changes, so copies of a world share it."""

    cdef PairSet pairs
    cdef cnp.ndarray expired  # the hits among them after which one of the two has moved

    cdef int list_changed(self, const Store* store, Buffer* ids) except -1:
        """The sorted ids of the objects whose pairs may differ from these."""
        cdef int64_t* out = <int64_t*>append(ids, store.changed.count + self.expired.shape[0],
                                             sizeof(int64_t))
        cdef Py_ssize_t i
        for i in range(store.changed.count):
            out[i] = (<int64_t*>store.changed.items)[i]
        for i in range(self.expired.shape[0]):
            out[store.changed.count + i] = pairs_in(self.expired)[i].low
        ids.count = sort_distinct(out, ids.count)
        return 0

    cdef cnp.ndarray find_pairs(self, Store* store, const Buffer* ids, Rule rule, int workers):
        """Those of the ids, or all if that is NULL, with the noted hits. It sets `expired`."""
        cdef Buffer keys = new_buffer()
        cdef Seekers seekers
        list_seekers(store, ids, &seekers)
        try:
            if ids != NULL or not pair_among(&seekers, rule, workers, &keys):
                pair_with_index(store, store.indexes, &seekers, rule, &keys)
            pair_with_index(store, store.indexes + 1, &seekers, rule, &keys)
            self.expired = take_hits(store, &keys)
            return sorted_pairs(store, &keys)
        finally:
            free(keys.items)
            free(seekers.geoms)

    cdef tuple advanced(self, Store* store, Rule rule, int workers):
        """What the next step sees, and the pairs that begin and that end with it."""
        cdef StepState result = StepState.__new__(StepState)
        cdef bint is_full = store.has_all_changed or self.expired.shape[0] > most_changes(store)
        cdef Buffer ids = new_buffer()
        cdef cnp.ndarray before, now
        try:
            if not is_full:
                self.list_changed(store, &ids)
            before = self.pairs.whole() if is_full else self.pairs.involving(&ids)
            now = result.find_pairs(store, <Buffer*>NULL if is_full else &ids, rule, workers)
        finally:
            free(ids.items)
        began, ended = differences(now, before)
        cdef cnp.ndarray standing = standing_hits(store, ended, self.expired)
        if standing.shape[0]:
            now, ended = pairs_toggled(now, standing), pairs_without(ended, standing)
        result.pairs = pair_set_of(now) if is_full else self.pairs.toggled(
            pairs_toggled(began, ended))
        return result, began, ended


cdef StepState step_state_of(cnp.ndarray pairs, cnp.ndarray expired):
    cdef StepState state = StepState.__new__(StepState)
    state.pairs, state.expired = pair_set_of(pairs), expired
    return state


cdef StepState NEVER_STEPPED = step_state_of(NO_PAIRS, NO_PAIRS)
