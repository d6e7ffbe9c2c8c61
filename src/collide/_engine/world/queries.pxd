# Queries on a world's objects. Call `refresh_indexes` first. None of them changes it.

from libc.stdint cimport int64_t
from libc.stdlib cimport qsort

from collide._engine.base.aabb cimport grown, point_box, safely_grown
from collide._engine.base.constants cimport MAX_MAGNITUDE
from collide._engine.base.memory cimport Buffer, append
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.vec cimport sign, vec
from collide._engine.distance.neighbours cimport (
    Neighbours, can_have_neighbours, neighbour_reach, offer_neighbour, sort_neighbours,
    start_neighbours,
)
from collide._engine.index.best_first cimport still_probe
from collide._engine.index.bvh cimport no_slab
from collide._engine.index.dynamic_bvh cimport (
    DynamicCursor, prune_by_gap, seek_by_box, seek_by_probe,
)
from collide._engine.index.kd_tree cimport KdItem
from collide._engine.overlap.guide cimport (
    Guide, guide_of, is_guide_due, squared_gap_to_guide, squared_safely,
)
from collide._engine.overlap.intersects cimport geom_intersects
from collide._engine.overlap.rule cimport Rule
from collide._engine.shape.geom cimport Geom
from collide._engine.shape.items cimport slab_around
from collide._engine.shape.kind cimport is_disc_kind
from collide._engine.world.entry cimport Entry
from collide._engine.world.scope cimport Scope, next_in_scope, start_in_scope


cdef inline int compare_ids(const void* first, const void* second) noexcept nogil:
    return sign((<const int64_t*>first)[0] - (<const int64_t*>second)[0])


cdef inline int find_hits(const Scope* scope, const Geom* shape, Rule rule,
                          Buffer* ids) except -1 nogil:
    """Appends the ids in rising order."""
    cdef Py_ssize_t first = ids.count
    cdef Guide guide = guide_of(shape, NULL, True)
    cdef const Entry* entry
    cdef DynamicCursor cursor
    start_in_scope(&cursor, scope)
    seek_by_box(&cursor, safely_grown(shape.box, rule.margin), slab_around(shape, rule.margin))
    while (entry := next_in_scope(&cursor, scope, 0)) != NULL:
        if geom_intersects(shape, &entry.placed, rule):
            (<int64_t*>append(ids, 1, sizeof(int64_t)))[0] = entry.id
        elif is_guide_due(&guide):
            prune_by_gap(&cursor, squared_gap_to_guide, &guide, squared_safely(rule.margin))
    if ids.count > first + 1:
        qsort(<int64_t*>ids.items + first, ids.count - first, sizeof(int64_t), compare_ids)
    return 0


cdef inline int find_nearest(const Scope* scope, const Geom* shape, Py_ssize_t k, double limit,
                             Buffer* neighbours) except -1 nogil:
    """Leaves up to k neighbours in the buffer, nearest first."""
    cdef Neighbours found = start_neighbours(neighbours, shape, k, limit)
    cdef Guide guide = guide_of(shape, NULL, True)
    cdef const Entry* entry
    cdef DynamicCursor cursor
    if not can_have_neighbours(&found):
        return 0
    start_in_scope(&cursor, scope)
    seek_by_probe(&cursor, still_probe(shape.box))
    while (entry := next_in_scope(&cursor, scope, neighbour_reach(&found))) != NULL:
        offer_neighbour(&found, &entry.placed, entry.id)
        if neighbours.count >= k and is_guide_due(&guide):
            prune_by_gap(&cursor, squared_gap_to_guide, &guide, 0)
    sort_neighbours(neighbours)
    return 0


cdef inline int list_discs(const Scope* scope, Py_ssize_t most, Buffer* items) except -1 nogil:
    """Appends a KdItem for each object. Returns False if one is no disc, or there are over `most`.
    """
    cdef const Entry* entry
    cdef DynamicCursor cursor
    start_in_scope(&cursor, scope)
    seek_by_box(&cursor, grown(point_box(vec(0, 0)), 4 * MAX_MAGNITUDE), no_slab())
    while (entry := next_in_scope(&cursor, scope, 0)) != NULL:
        check_interrupt(1)
        if items.count == most or not is_disc_kind(entry.placed.kind):
            return False
        (<KdItem*>append(items, 1, sizeof(KdItem)))[0] = KdItem(
            entry.placed.fields.position, entry.placed.radius, entry.id)
    return True
