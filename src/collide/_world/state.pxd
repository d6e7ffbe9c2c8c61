cimport numpy as cnp

from collide._world.store cimport Store


cdef dict saved_state(const Store* store, dict nestings, cnp.ndarray stepped_pairs)
cdef cnp.ndarray restore_state(Store* store, dict nestings, object state)
