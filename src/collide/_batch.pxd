cimport numpy as cnp

from collide._loops.lanes cimport Lanes, Source
from collide._strides cimport Extent
from collide._tasks cimport Task


cdef enum:
    MAX_OPERANDS = 5


cdef class Batch(Task):
    cdef list operands
    cdef Source sources[MAX_OPERANDS]
    cdef int source_count
    cdef Extent extent
    cdef Py_ssize_t size

    cdef int prepare(self, list operands) except -1
    cdef int execute(self, object workers, bint light) except -1
    cdef bint run_unloaded(self, Py_ssize_t start) noexcept nogil
    cdef int run_block(self, Lanes* lanes, Py_ssize_t start, int count) except -1 nogil


cdef class Numbers:
    cdef cnp.ndarray array
    cdef int width
    cdef object check_row


cdef object shapes_operand(object value, str name)
cdef Numbers numbers_operand(object values, str name, int width, object check_row)
cdef int bind_operand(object operand, Source* source, const Extent* extent) except -1
cdef int name_bad_row(object operand) except -1
