from collide._index.forest cimport Forest
from collide._index.grid cimport Grid
from collide._index.levels cimport Boxes
from collide._loops.narrow cimport Narrow, Pairing


cdef enum Method:
    ALL_PAIRS
    GRID
    FOREST


cdef struct Broad:
    # The broad phase of one scene. Its steps go in the order below.
    Method method
    Boxes sets[2]
    void* memory
    int listed[2]  # for ALL_PAIRS: how many boxes are in columns
    Grid grid
    Forest forest


cdef int open_broad(Broad* broad, const Pairing* pairing) except -1 nogil
cdef int find_bounds(Broad* broad, Narrow* narrow, Py_ssize_t start,
                     Py_ssize_t stop) except -1 nogil
cdef Py_ssize_t choose_method(Broad* broad, const Pairing* pairing) noexcept nogil
cdef Py_ssize_t confirm_method(Broad* broad, Narrow* narrow) except -1 nogil
cdef int scan_broad(const Broad* broad, Narrow* narrow, Py_ssize_t start,
                    Py_ssize_t stop) except -1 nogil
cdef void close_broad(Broad* broad) noexcept nogil
