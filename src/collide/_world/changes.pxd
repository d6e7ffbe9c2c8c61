cimport numpy as cnp

from collide._world.store cimport Store


cdef class Additions:
    cdef object shapes
    cdef tuple shape
    cdef list columns

    cdef cnp.ndarray add_to(self, Store* store, dict nestings)


cdef int move_many(Store* store, cnp.ndarray slots, cnp.ndarray x, cnp.ndarray y,
                   cnp.ndarray angle) except -1
