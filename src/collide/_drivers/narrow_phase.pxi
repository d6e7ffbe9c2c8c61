# The narrow phase: takes a broad phase's pairs a block at a time, and keeps those that hit.

from libc.stdint cimport int64_t
from libc.stdlib cimport free

from collide._engine.base.constants cimport DEFAULT_MAX_PAIRS, WORK_PER_POLL
from collide._engine.base.memory cimport CACHE_LINE, Buffer, aligned, allocate, append
from collide._engine.base.platform cimport add_atomically, prefetch
from collide._engine.base.signals cimport check_interrupt
from collide._engine.index.filter cimport CollisionFilter, filters_agree
from collide._engine.index.pair_buffer cimport PairBuffer
from collide._engine.overlap.rule cimport Rule
from collide._simd.block cimport BLOCK_ROWS, ROWS, Block, Source


cdef enum:
    ROWS_IN_CACHE = 30000  # about how many rows of an array stay in the processor's cache


cdef struct Pairing:
    # What is to be paired. Threads share it.
    int sides  # 1 to pair an array with itself, or 2
    Source sources[2]
    int counts[2]  # of rows in each scene
    Rule rule
    const CollisionFilter* filters  # for each row, or NULL
    int64_t filter_budget  # how many more candidates those may drop before the search gives up
    int64_t found
    int64_t limit


cdef struct NarrowPhase:
    # One thread's narrow phase. The pair buffer is first, so that its `flush` can find the rest.
    PairBuffer sink
    Pairing* pairing
    Buffer* out  # pairs of ints: rows of the two sources, counted across scenes
    int scene
    int settled  # how many of the buffered pairs are already counted across scenes
    Block* blocks  # two


class _MostlyFiltered(Exception):
    """The broad phase knows nothing of filters, and here an index that does would be quicker."""


cdef int refuse_large_result() except -1 with gil:
    """For a world's calls, which have no `max_pairs`."""
    raise MemoryError(f"over the limit of {<int>DEFAULT_MAX_PAIRS:,} pairs or hits in one call")


cdef int refuse_more(long long limit) except -1 nogil:
    with gil:
        raise MemoryError(f"more than max_pairs={limit:,} pairs meet")


cdef void settle_rows(NarrowPhase* narrow) noexcept nogil:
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


cdef void start_scene(NarrowPhase* narrow, int scene) noexcept nogil:
    """Small scenes share the pair buffer, so that blocks are full."""
    settle_rows(narrow)
    narrow.scene = scene


cdef int apply_filters(PairBuffer* sink, Pairing* pairing) except -1 nogil:
    cdef const CollisionFilter* filters = pairing.filters
    cdef int kept = 0, first, second, i
    for i in range(sink.count):
        first, second = sink.items[0][i], sink.items[1][i]
        sink.items[0][kept], sink.items[1][kept] = first, second
        kept += filters_agree(filters[first], filters[second])
    # A candidate that is kept costs more than a few that are dropped, and so earns them.
    if add_atomically(&pairing.filter_budget, 4 * kept - (sink.count - kept)) < 0:
        with gil:
            raise _MostlyFiltered
    sink.count = kept
    return 0


cdef int keep_hits(NarrowPhase* narrow, const int* first, const int* second,
                   int count) except -1 nogil:
    cdef unsigned char answers[BLOCK_ROWS]
    cdef bint sorts = narrow.pairing.sides == 1
    cdef int kept = 0, a, b, i
    load(narrow.blocks, 0, first, count)
    load(narrow.blocks + 1, 0, second, count)
    block_hits(narrow.blocks, narrow.blocks + 1, count, narrow.pairing.rule, answers)
    cdef int* out = <int*>append(narrow.out, count, 2 * sizeof(int))
    for i in range(count):
        a, b = first[i], second[i]
        out[2 * kept], out[2 * kept + 1] = min(a, b) if sorts else a, max(a, b) if sorts else b
        kept += answers[i]
    narrow.out.count -= count - kept
    return kept


cdef inline void prefetch_rows(const NarrowPhase* narrow, int start, int stop) noexcept nogil:
    """The pairs come in order of place, so their rows are scattered all over a large array."""
    cdef const Source* source
    cdef const char* row
    cdef int side, i
    for side in range(2):
        source = narrow.blocks[side].source
        if narrow.pairing.counts[side] <= ROWS_IN_CACHE or source.layout != ROWS:
            continue
        for i in range(start, stop):
            row = source.streams[0].data + narrow.sink.items[side][i] * source.streams[0].strides[0]
            prefetch(row)
            prefetch(row + 8 * source.stream_count - 8)


cdef int flush_pairs(PairBuffer* sink) except -1 nogil:
    cdef NarrowPhase* narrow = <NarrowPhase*>sink
    cdef int kept = 0, start = 0
    settle_rows(narrow)
    if narrow.pairing.filters != NULL:
        apply_filters(sink, narrow.pairing)
    while start < sink.count:
        prefetch_rows(narrow, start + BLOCK_ROWS, min(sink.count, start + 2 * BLOCK_ROWS))
        kept += keep_hits(narrow, &sink.items[0][start], &sink.items[1][start],
                          min(sink.count - start, <int>BLOCK_ROWS))
        start += BLOCK_ROWS
    sink.count = narrow.settled = 0
    if add_atomically(&narrow.pairing.found, kept) > narrow.pairing.limit:
        if narrow.pairing.filters != NULL:  # only a world has them
            refuse_large_result()
        refuse_more(narrow.pairing.limit)
    return check_interrupt(WORK_PER_POLL)


cdef NarrowPhase* open_narrow(Pairing* pairing) except NULL nogil:
    cdef NarrowPhase* narrow = <NarrowPhase*>allocate(1, sizeof(NarrowPhase) + CACHE_LINE
                                                      + 2 * sizeof(Block))
    narrow.blocks = <Block*>aligned(narrow + 1)
    narrow.pairing, narrow.sink.count, narrow.sink.flush = pairing, 0, flush_pairs
    narrow.scene = narrow.settled = 0
    open_block(narrow.blocks, pairing.sources)
    open_block(narrow.blocks + 1, pairing.sources + pairing.sides - 1)
    return narrow


cdef void close_narrow(NarrowPhase* narrow) noexcept nogil:
    close_block(narrow.blocks)
    close_block(narrow.blocks + 1)
    free(narrow)
