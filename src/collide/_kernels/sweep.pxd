from collide._geom.memory cimport Buffer
from collide._index.search cimport Probe
from collide._kernels.geom cimport Geom
from collide._kernels.motion cimport Impact, Motion
from collide._kernels.obstacle cimport Room
from collide._kernels.raycast cimport Hit


cdef struct Sweep:
    # A search for the first impact of one mover, on one target or on many.
    const Geom* mover
    Motion motion
    Impact first
    long long first_index
    long long index  # the lowest of those that tie with the first
    long long index_at_start  # and of those that stop the mover where it starts
    double fraction  # the furthest that is safe for the first impact and its ties
    double fraction_for_later  # and for the impacts after them
    Buffer grazes  # of pieces with no width
    Buffer meetings  # the other pieces that may have a say in the normal at a corner
    double slack  # how far from the path to look
    double slack_needed
    Room room
    double polled


cdef void open_sweep(Sweep* search, const Geom* mover, Motion motion) noexcept nogil
cdef void close_sweep(Sweep* search) noexcept nogil
cdef Probe sweep_probe(const Sweep* search, const Geom* piece) noexcept nogil
cdef int sweep_against(Sweep* search, const Geom* target, long long index) except -1 nogil
cdef bint must_look_again(Sweep* search) noexcept nogil
cdef int finish_sweep(Sweep* search, Hit* hit) except -1 nogil
cdef int sweep(const Geom* mover, Motion motion, const Geom* target, Hit* hit) except -1 nogil


cdef inline double sweep_limit(const Sweep* search) noexcept nogil:
    return search.first.fraction * (1 + 1e-9)
