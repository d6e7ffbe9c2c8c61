from libc.stdint cimport int64_t


cdef class Task:
    cdef Py_ssize_t total
    cdef Py_ssize_t grain
    cdef int64_t claimed
    cdef int64_t failures

    cdef int work(self) except -1 nogil
    cdef int claim(self, Py_ssize_t* start, Py_ssize_t* stop, double* polled) except -1 nogil
    cdef int run(self, Py_ssize_t total, Py_ssize_t grain, int workers) except -1


cdef int worker_count(object workers) except -1


cdef inline int check_workers(object workers) except -1:
    """`worker_count`, quick for the default."""
    return 1 if type(workers) is int and workers == 1 else worker_count(workers)
