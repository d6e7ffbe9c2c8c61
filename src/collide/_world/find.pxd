from libc.stdint cimport int64_t, uint64_t

from collide._geom.memory cimport Buffer
from collide._index.shelf cimport Browse, next_in_browse, start_browse
from collide._index.tree cimport NO_ITEM
from collide._kernels.geom cimport Geom
from collide._kernels.motion cimport Motion
from collide._kernels.overlap cimport Rule
from collide._kernels.raycast cimport Hit, Ray
from collide._world.store cimport Entry, Store, entry_at, spots_of


cdef struct Scope:
    # The objects that a query sees.
    const Store* store
    uint64_t mask  # an object's group must share a bit with this
    uint64_t group  # if it is not zero, so must the object's mask with this
    int64_t ignore


cdef struct Neighbour:
    double distance
    int64_t id


cdef int find_hits(const Scope* scope, const Geom* shape, Rule rule, Buffer* ids) except -1 nogil
cdef int find_first_on_ray(const Scope* scope, const Ray* ray, double limit,
                           Hit* hit) except -1 nogil
cdef int find_all_on_ray(const Scope* scope, const Ray* ray, double limit,
                         Buffer* hits) except -1 nogil
cdef int find_impact(const Scope* scope, const Geom* mover, Motion motion, Hit* hit) except -1 nogil
cdef int find_nearest(const Scope* scope, const Geom* shape, Py_ssize_t k, double limit,
                      Buffer* neighbours) except -1 nogil


cdef inline void start_in_scope(Browse* browse, const Scope* scope) noexcept nogil:
    start_browse(browse, scope.store.shelves, 2, spots_of(scope.store))


cdef inline const Entry* next_in_scope(Browse* browse, const Scope* scope,
                                       double limit) noexcept nogil:
    cdef const Entry* entry
    cdef int slot
    while (slot := next_in_browse(browse, limit)) != NO_ITEM:
        entry = entry_at(scope.store, slot)
        if (entry.filter.group & scope.mask and entry.id != scope.ignore
                and (entry.filter.mask & scope.group or not scope.group)):
            return entry
    return NULL
