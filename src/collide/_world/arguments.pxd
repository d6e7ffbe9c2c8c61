cimport numpy as cnp
from libc.stdint cimport int64_t, uint64_t

from collide._world.store cimport Store


cdef int64_t read_id(object value) except? -1
cdef cnp.ndarray read_ids(object values)
cdef int known_slot(const Store* store, int64_t id) except -1
cdef cnp.ndarray known_slots(const Store* store, cnp.ndarray ids)
cdef uint64_t read_bits(object value, str name) except? 12345
cdef cnp.ndarray spread_bits(object values, str name, tuple shape)
cdef cnp.ndarray spread_numbers(object values, str name, tuple shape)
cdef cnp.ndarray spread(cnp.ndarray array, str name, tuple shape)
cdef int refuse_pose_row(Py_ssize_t row, double x, double y, double angle) except -1
