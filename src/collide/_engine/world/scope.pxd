# Which of a world's objects a query sees, and a cursor over them.

from libc.stdint cimport int64_t, uint64_t

from collide._engine.index.bvh cimport NO_ITEM
from collide._engine.index.dynamic_bvh cimport DynamicCursor, next_in_dynamic, start_dynamic
from collide._engine.world.store cimport Entry, Store, entry_at, proxies_of


cdef struct Scope:
    # The objects that a query sees.
    const Store* store
    uint64_t mask  # an object's group must share a bit with this
    uint64_t group  # if it is not zero, so must the object's mask with this
    int64_t ignore


cdef inline void start_in_scope(DynamicCursor* cursor, const Scope* scope) noexcept nogil:
    start_dynamic(cursor, scope.store.indexes, 2, proxies_of(scope.store))


cdef inline const Entry* next_in_scope(DynamicCursor* cursor, const Scope* scope,
                                       double limit) noexcept nogil:
    cdef const Entry* entry
    cdef int slot
    while (slot := next_in_dynamic(cursor, limit)) != NO_ITEM:
        entry = entry_at(scope.store, slot)
        if (entry.filter.group & scope.mask and entry.id != scope.ignore
                and (entry.filter.mask & scope.group or not scope.group)):
            return entry
    return NULL
