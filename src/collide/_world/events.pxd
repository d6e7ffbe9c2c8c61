cimport numpy as cnp

from collide._world.store cimport Store


cdef cnp.ndarray touching_pairs(Store* store, int workers)
cdef cnp.ndarray pairs_missing_from(cnp.ndarray pairs, cnp.ndarray others)
