from libc.stdint cimport int64_t, uint64_t

from collide._geom.memory cimport Buffer
from collide._index.sink cimport Sink
from collide._kernels.overlap cimport Rule
from collide._loops.lanes cimport Lanes, Source


cdef struct Filter:
    uint64_t group
    uint64_t mask


cdef struct Pairing:
    # What is to be paired. Threads share it.
    int sides  # 1 to pair an array with itself, or 2
    Source sources[2]
    int counts[2]  # of rows in each scene
    Rule rule
    const Filter* filters  # for each row, or NULL
    int64_t found
    int64_t limit
    int64_t* failures  # of the threads


cdef struct Narrow:
    # One thread's narrow phase. The sink is first, so that its `flush` can find the rest.
    Sink sink
    Pairing* pairing
    Buffer* out  # pairs of ints: rows of the two sources, counted across scenes
    int scene
    int settled  # how many of the sink's pairs are already counted across scenes
    double polled
    Lanes* lanes  # two


cdef int refuse_more(long long limit) except -1 nogil
cdef Narrow* open_narrow(Pairing* pairing) except NULL nogil
cdef void close_narrow(Narrow* narrow) noexcept nogil
cdef void start_scene(Narrow* narrow, int scene) noexcept nogil


cdef inline bint filters_agree(Filter a, Filter b) noexcept nogil:
    return (a.group & b.mask != 0) & (b.group & a.mask != 0)
