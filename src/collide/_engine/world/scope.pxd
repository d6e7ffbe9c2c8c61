# Which of a world's objects a query sees, and a cursor over them.

from libc.stdint cimport int64_t, uint64_t

from collide._engine.index.dynamic_bvh cimport DynamicCursor, next_in_dynamic, start_dynamic
from collide._engine.index.filter cimport filter_of, sees
from collide._engine.index.proxies cimport Proxy
from collide._engine.shape.geom cimport prefetch_geom
from collide._engine.world.entry cimport Entry
from collide._engine.world.store cimport Store


cdef struct Scope:
    # The objects that a query sees.
    const Store* store
    uint64_t mask  # an object's group must share a bit with this
    uint64_t group  # if it is not zero, so must the object's mask with this
    int64_t ignore


cdef inline bint is_in_scope(const Scope* scope, const Entry* entry) noexcept nogil:
    return sees(filter_of(scope.group, scope.mask), entry.filter) and entry.id != scope.ignore


cdef inline void start_in_scope(DynamicCursor* cursor, const Scope* scope) noexcept nogil:
    cdef int first = 0 if scope.store.movers else 1
    start_dynamic(cursor, scope.store.indexes + first, 2 - first, &scope.store.table,
                  filter_of(scope.group, scope.mask))


cdef inline const Entry* next_in_scope(DynamicCursor* cursor, const Scope* scope,
                                       double limit) noexcept nogil:
    cdef const Proxy* proxy
    while (proxy := next_in_dynamic(cursor, limit)) != NULL:
        prefetch_geom(&(<Entry*>proxy.object).placed)  # so that its misses overlap the filter's
        if is_in_scope(scope, <Entry*>proxy.object):
            return <Entry*>proxy.object
    return NULL
