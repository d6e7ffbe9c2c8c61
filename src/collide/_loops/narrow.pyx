"""The narrow phase: takes a broad phase's pairs a block at a time, and keeps those that hit."""

from libc.stdlib cimport free

from collide._geom.memory cimport CACHE_LINE, aligned, allocate, append
from collide._geom.platform cimport add_atomically, prefetch
from collide._geom.signals cimport poll_signals
from collide._index.sink cimport Sink
from collide._loops.lanes cimport BLOCK, ROWS, Lanes, Source
from collide._loops.rows cimport block_hits, close_lanes, load, open_lanes


cdef int refuse_more(long long limit) except -1 nogil:
    with gil:
        raise MemoryError(f"more than max_pairs={limit:,} pairs meet")


cdef void settle(Narrow* narrow) noexcept nogil:
    """Turns the newest pairs into rows of the sources."""
    cdef const int* names
    cdef int* items
    cdef int settled = narrow.settled, count = narrow.sink.count, side, first, i
    for side in range(2):
        first, names = narrow.scene * narrow.pairing.counts[side], narrow.sink.names[side]
        items = narrow.sink.items[side]
        for i in range(settled, count):
            items[i] = first + (items[i] if names == NULL else names[items[i]])
    narrow.settled = narrow.sink.count


cdef void start_scene(Narrow* narrow, int scene) noexcept nogil:
    """Small scenes share the sink, so that blocks are full."""
    settle(narrow)
    narrow.scene = scene


cdef void apply_filters(Sink* sink, const Filter* filters) noexcept nogil:
    cdef int kept = 0, first, second, i
    for i in range(sink.count):
        first, second = sink.items[0][i], sink.items[1][i]
        sink.items[0][kept], sink.items[1][kept] = first, second
        kept += filters_agree(filters[first], filters[second])
    sink.count = kept


cdef int keep_hits(Narrow* narrow, const int* first, const int* second, int count) except -1 nogil:
    cdef unsigned char verdicts[BLOCK]
    cdef bint sorts = narrow.pairing.sides == 1
    cdef int kept = 0, a, b, i
    load(narrow.lanes, 0, first, count)
    load(narrow.lanes + 1, 0, second, count)
    block_hits(narrow.lanes, narrow.lanes + 1, count, narrow.pairing.rule, verdicts)
    cdef int* out = <int*>append(narrow.out, count, 2 * sizeof(int))
    for i in range(count):
        a, b = first[i], second[i]
        out[2 * kept], out[2 * kept + 1] = min(a, b) if sorts else a, max(a, b) if sorts else b
        kept += verdicts[i]
    narrow.out.count -= count - kept
    return kept


cdef inline void prefetch_rows(const Narrow* narrow, int start, int stop) noexcept nogil:
    """The pairs come in order of place, so their rows are scattered all over a large array."""
    cdef const Source* source
    cdef const char* row
    cdef bint is_large
    cdef int side, i
    for side in range(2):
        source, is_large = narrow.lanes[side].source, narrow.pairing.counts[side] > 30000
        for i in range(start, stop if is_large and source.layout == ROWS else 0):
            row = source.streams[0].data + narrow.sink.items[side][i] * source.streams[0].strides[0]
            prefetch(row)
            prefetch(row + 8 * source.stream_count - 8)


cdef int flush(Sink* sink) except -1 nogil:
    cdef Narrow* narrow = <Narrow*>sink
    cdef int kept = 0, start = 0
    settle(narrow)
    if narrow.pairing.filters != NULL:
        apply_filters(sink, narrow.pairing.filters)
    while start < sink.count:
        prefetch_rows(narrow, start + BLOCK, min(sink.count, start + 2 * BLOCK))
        kept += keep_hits(narrow, &sink.items[0][start], &sink.items[1][start],
                          min(sink.count - start, <int>BLOCK))
        start += BLOCK
    sink.count = narrow.settled = 0
    if add_atomically(&narrow.pairing.found, kept) > narrow.pairing.limit:
        refuse_more(narrow.pairing.limit)
    if add_atomically(narrow.pairing.failures, 0):
        with gil:
            raise InterruptedError("another thread's error is the one that is raised")
    return poll_signals(&narrow.polled)


cdef Narrow* open_narrow(Pairing* pairing) except NULL nogil:
    cdef Narrow* narrow = <Narrow*>allocate(1, sizeof(Narrow) + CACHE_LINE + 2 * sizeof(Lanes))
    narrow.lanes = <Lanes*>aligned(narrow + 1)
    narrow.pairing, narrow.sink.count, narrow.sink.flush = pairing, 0, flush
    narrow.scene = narrow.settled = 0
    narrow.polled = 0
    open_lanes(narrow.lanes, pairing.sources)
    open_lanes(narrow.lanes + 1, pairing.sources + pairing.sides - 1)
    return narrow


cdef void close_narrow(Narrow* narrow) noexcept nogil:
    close_lanes(narrow.lanes)
    close_lanes(narrow.lanes + 1)
    free(narrow)
