# "A hit is a contact": what a slide or a walk hit is a pair with the mover at the next step, and
# afterwards until one of the two moves.
#
# A mover may stop a rounding error short of a wall, or slide on past it, so the geometry alone
# would miss these pairs. Hits are listed until the next step, which adds them to the pairs that it
# finds. After that they need no record. If a pair of the last step is not found again though
# neither object has moved, it can only have been a hit, and so it is kept. The exception is a hit
# after which one of the two moved before that step: the step lists it as expired.

from libc.stdint cimport int64_t
from libc.stdlib cimport qsort

from collide._engine.base.memory cimport append, reserve
from collide._engine.base.vec cimport sign
from collide._engine.index.filter cimport filters_agree
from collide._engine.world.entry cimport Entry
from collide._engine.world.store cimport (
    NotedHit, Store, entry_at, entry_with_id, note_change, slot_of,
)


cdef inline bint may_pair(const Entry* a, const Entry* b) noexcept nogil:
    """Either may be NULL, for an object that was removed."""
    return (a != NULL and b != NULL and filters_agree(a.filter, b.filter)
            and not (a.is_static and b.is_static))


cdef inline bint is_still_since(const Store* store, int64_t id, int64_t time) noexcept nogil:
    cdef const Entry* entry = entry_with_id(store, id)
    return entry != NULL and entry.moved_at <= time


cdef inline bint is_undisturbed(const Store* store, int64_t a, int64_t b,
                                int64_t since) noexcept nogil:
    """Whether the two may still be a pair, and neither has moved after that time."""
    return (is_still_since(store, a, since) and is_still_since(store, b, since)
            and may_pair(entry_with_id(store, a), entry_with_id(store, b)))


cdef inline int compare_noted_hits(const void* first, const void* second) noexcept nogil:
    """By their ids, and then the latest first."""
    cdef const NotedHit* a = <const NotedHit*>first
    cdef const NotedHit* b = <const NotedHit*>second
    return sign(a.low - b.low) or sign(a.high - b.high) or sign(b.at - a.at)


cdef inline void drop_repeated_hits(Store* store) noexcept nogil:
    """Sorts the hits, and keeps the latest of each two objects that still exist."""
    cdef NotedHit* hits = <NotedHit*>store.hits.items
    cdef Py_ssize_t kept = 0, i
    if store.hits.count > max(store.distinct_hits, 1):
        qsort(hits, store.hits.count, sizeof(NotedHit), compare_noted_hits)
    for i in range(store.hits.count):
        if kept and hits[i].low == hits[kept - 1].low and hits[i].high == hits[kept - 1].high:
            continue
        if slot_of(store, hits[i].low) >= 0 and slot_of(store, hits[i].high) >= 0:
            hits[kept] = hits[i]
            kept += 1
    store.hits.count = store.distinct_hits = kept


cdef inline int add_hit(Store* store, int64_t a, int64_t b, int64_t time) except -1 nogil:
    cdef NotedHit* hit = <NotedHit*>append(&store.hits, 1, sizeof(NotedHit))
    hit.low, hit.high, hit.at = min(a, b), max(a, b), time
    return 0


cdef inline int expect_hits(Store* store, Py_ssize_t count) except -1 nogil:
    """After this, so many calls of `note_hit` cannot fail."""
    return reserve(&store.hits, store.hits.count + count, sizeof(NotedHit))


cdef inline int note_hit(Store* store, int slot, int64_t other) except -1 nogil:
    """Call it for each object that a mover hit, once the mover's new pose is set."""
    cdef const Entry* mover = entry_at(store, slot)
    # Repeats go once they may outnumber the rest, so a world that never steps does not fill up.
    if store.hits.count > 2 * store.distinct_hits + 4 * <Py_ssize_t>store.movers + 16:
        drop_repeated_hits(store)
    add_hit(store, mover.id, other, store.clock)
    if mover.moved_at > store.stepped_at:
        store.clock += 1  # it is among the changed already
    else:
        note_change(store, mover.id)
    return 0


cdef inline void note_step(Store* store) noexcept nogil:
    store.changed.count, store.has_all_changed = 0, False
    store.hits.count = store.distinct_hits = 0
    store.stepped_at = store.clock
