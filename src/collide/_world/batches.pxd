cimport numpy as cnp

from collide._casts cimport CastBatch
from collide._geom.memory cimport Buffer
from collide._kernels.overlap cimport Rule
from collide._loops.lanes cimport Lanes
from collide._world.find cimport Scope


cdef class WorldBatch(CastBatch):
    cdef Scope scope
    cdef cnp.ndarray ignored
    cdef Buffer found
    cdef Buffer rows

    cdef int take(self, list operands, object mask, object ignore) except -1
    cdef Scope scope_for(self, const Lanes* lanes, int row) noexcept nogil
    cdef int note_rows(self, Py_ssize_t row) except -1 nogil
    cdef cnp.ndarray row_numbers(self)
    cdef object answer(self, object workers)


cdef WorldBatch query_batch(object shapes, Rule rule, object mask, object ignore)
cdef WorldBatch nearest_batch(object shapes, Py_ssize_t k, double limit, object mask, object ignore)
cdef WorldBatch ray_batch(list rays, bint every_hit, object mask, object ignore)
cdef WorldBatch sweep_batch(object shapes, list motions, object mask, object ignore)
cdef cnp.ndarray array_from(const Buffer* buffer, int dtype)
