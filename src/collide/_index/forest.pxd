from collide._geom.memory cimport Buffer
from collide._geom.vec cimport Vec
from collide._index.levels cimport Boxes
from collide._index.sink cimport Sink
from collide._index.tree cimport Tree


cdef enum:
    DIRECTIONS = 16


cdef struct Needle:
    # A capsule that holds a long, thin item.
    Vec start
    Vec end
    double radius
    int item


cdef struct Grove:
    # The needles that point one way, in a tree that is turned to match.
    Tree* tree
    Vec axis
    const Needle* needles


cdef struct Forest:
    int sides
    const Boxes* sets  # a needle's own box must be empty
    Buffer needles[2]
    Tree* plain  # over the last side, as are the groves
    Grove groves[DIRECTIONS]
    int grove_count


cdef void open_forest(Forest* forest, const Boxes* sets, int sides) noexcept nogil
cdef int build_forest(Forest* forest) except -1 nogil
cdef int scan_forest(const Forest* forest, Py_ssize_t start, Py_ssize_t stop,
                     Sink* sink) except -1 nogil
cdef void close_forest(Forest* forest) noexcept nogil


cdef inline Py_ssize_t forest_seekers(const Forest* forest) noexcept nogil:
    return forest.sets[0].count + forest.needles[0].count
