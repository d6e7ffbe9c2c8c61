# Queries on a world's objects. Call `refresh_indexes` first. None of them changes it.

from libc.math cimport INFINITY
from libc.stdint cimport int64_t
from libc.stdlib cimport qsort

from collide._engine.base.aabb cimport is_empty, magnitude, safely_grown
from collide._engine.base.constants cimport INDEX_SLACK
from collide._engine.base.memory cimport Buffer, append
from collide._engine.base.vec cimport sign
from collide._engine.cast.raycast cimport (
    Hit, Ray, cast_ray, finish_ray, no_hit, ray_probe, search_limit,
)
from collide._engine.distance.distance cimport distance_within
from collide._engine.index.best_first cimport still_probe
from collide._engine.index.dynamic_bvh cimport DynamicCursor, seek_by_box, seek_by_probe
from collide._engine.overlap.intersects cimport geom_intersects
from collide._engine.overlap.rule cimport Rule
from collide._engine.shape.geom cimport Geom
from collide._engine.shape.items cimport slab_around
from collide._engine.world.entry cimport Entry
from collide._engine.world.scope cimport Scope, next_in_scope, start_in_scope


cdef struct Neighbour:
    double distance
    int64_t id


cdef inline int compare_ids(const void* first, const void* second) noexcept nogil:
    return sign((<const int64_t*>first)[0] - (<const int64_t*>second)[0])


cdef inline int compare_cast_hits(const void* first, const void* second) noexcept nogil:
    cdef const Hit* a = <const Hit*>first
    cdef const Hit* b = <const Hit*>second
    return sign(a.reached - b.reached) or sign(a.index - b.index)


cdef inline int compare_neighbours(const void* first, const void* second) noexcept nogil:
    cdef const Neighbour* a = <const Neighbour*>first
    cdef const Neighbour* b = <const Neighbour*>second
    return sign(a.distance - b.distance) or sign(a.id - b.id)


cdef inline int find_hits(const Scope* scope, const Geom* shape, Rule rule,
                          Buffer* ids) except -1 nogil:
    """Appends the ids in rising order."""
    cdef Py_ssize_t first = ids.count
    cdef const Entry* entry
    cdef DynamicCursor cursor
    start_in_scope(&cursor, scope)
    seek_by_box(&cursor, safely_grown(shape.box, rule.margin), slab_around(shape, rule.margin))
    while (entry := next_in_scope(&cursor, scope, 0)) != NULL:
        if geom_intersects(shape, &entry.placed, rule):
            (<int64_t*>append(ids, 1, sizeof(int64_t)))[0] = entry.id
    if ids.count > first + 1:
        qsort(<int64_t*>ids.items + first, ids.count - first, sizeof(int64_t), compare_ids)
    return 0


cdef inline int find_first_on_ray(const Scope* scope, const Ray* ray, double limit,
                                  Hit* hit) except -1 nogil:
    cdef const Entry* entry
    cdef DynamicCursor cursor
    hit[0] = no_hit(limit)
    start_in_scope(&cursor, scope)
    seek_by_probe(&cursor, ray_probe(ray))
    while (entry := next_in_scope(&cursor, scope, search_limit(hit))) != NULL:
        cast_ray(&entry.placed, ray, entry.id, hit)
    finish_ray(ray, hit)
    return 0


cdef inline int find_all_on_ray(const Scope* scope, const Ray* ray, double limit,
                                Buffer* hits) except -1 nogil:
    """Appends the first hit on each object, nearest first."""
    cdef Py_ssize_t first = hits.count
    cdef Hit miss = no_hit(limit), hit
    cdef const Entry* entry
    cdef DynamicCursor cursor
    start_in_scope(&cursor, scope)
    seek_by_probe(&cursor, ray_probe(ray))
    while (entry := next_in_scope(&cursor, scope, search_limit(&miss))) != NULL:
        hit = miss
        cast_ray(&entry.placed, ray, entry.id, &hit)
        if hit.index >= 0:
            finish_ray(ray, &hit)
            (<Hit*>append(hits, 1, sizeof(Hit)))[0] = hit
    if hits.count > first + 1:
        qsort(<Hit*>hits.items + first, hits.count - first, sizeof(Hit), compare_cast_hits)
    return 0


cdef inline void keep_nearest(Buffer* neighbours, Py_ssize_t k) noexcept nogil:
    if neighbours.count > 1:
        qsort(neighbours.items, neighbours.count, sizeof(Neighbour), compare_neighbours)
    neighbours.count = min(neighbours.count, k)


cdef inline double squared_reach(double limit, const Geom* shape) noexcept nogil:
    limit += INDEX_SLACK * (limit + magnitude(shape.box))
    return limit * limit


cdef inline int find_nearest(const Scope* scope, const Geom* shape, Py_ssize_t k, double limit,
                             Buffer* neighbours) except -1 nogil:
    """Leaves up to k neighbours in the buffer, nearest first."""
    cdef Py_ssize_t crowd = k  # how many to collect before dropping the furthest
    cdef const Entry* entry
    cdef Neighbour found
    cdef DynamicCursor cursor
    neighbours.count = 0
    start_in_scope(&cursor, scope)
    seek_by_probe(&cursor, still_probe(shape.box))
    while k and not is_empty(shape.box) and (
            entry := next_in_scope(&cursor, scope, squared_reach(limit, shape))) != NULL:
        found.distance, found.id = distance_within(shape, &entry.placed, limit), entry.id
        if found.distance <= limit and found.distance < INFINITY:
            (<Neighbour*>append(neighbours, 1, sizeof(Neighbour)))[0] = found
        if neighbours.count >= crowd:
            keep_nearest(neighbours, k)
            limit, crowd = (<Neighbour*>neighbours.items)[k - 1].distance, 2 * k
    keep_nearest(neighbours, k)
    return 0
