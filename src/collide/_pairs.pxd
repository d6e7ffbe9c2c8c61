from collide._geom.memory cimport Buffer
from collide._loops.broad cimport Broad
from collide._loops.narrow cimport Narrow, Pairing
from collide._tasks cimport Task


cdef enum:
    DEFAULT_MAX_PAIRS = 100000000  # 1.6 GB of result


cdef enum Phase:
    BOUNDS
    COLUMNS
    SCAN
    SCENES


cdef class PairSearch(Task):
    cdef Pairing pairing
    cdef Broad broad
    cdef Phase phase
    cdef Buffer* chunks  # each chunk's pairs, so that their order does not depend on the threads
    cdef Py_ssize_t chunk_count

    cdef int search(self, Py_ssize_t scenes, int workers) except -1
    cdef int search_one_scene(self, int workers) except -1
    cdef int run_collecting(self, Phase phase, Py_ssize_t total, Py_ssize_t grain,
                            int workers) except -1
    cdef int run_chunk(self, Narrow* narrow, Py_ssize_t start, Py_ssize_t stop) except -1 nogil
