from collide._geom.vec cimport Box
from collide._kernels.geom cimport Geom
from collide._kernels.overlap cimport Rule
from collide._loops.lanes cimport Lanes, Source


ctypedef int (*PairTest)(const Geom*, const Geom*) except -1 nogil


cdef enum Screen:
    # How the loops can spare a PairTest most rows.
    HOLDING  # it is `contains`
    MEETING  # it is false for shapes that are apart
    OVERLAPPING  # and it is true where their interiors clearly meet


cdef int refuse_row() except -1 nogil
cdef void open_lanes(Lanes* lanes, const Source* source) noexcept nogil
cdef void close_lanes(Lanes* lanes) noexcept nogil
cdef int load(Lanes* lanes, Py_ssize_t start, const int* rows, int count) except -1 nogil
cdef void expect_every_row(Lanes* lanes) noexcept nogil
cdef const Geom* row_geom(Lanes* lanes, int row) except NULL nogil
cdef int block_bounds(Lanes* lanes, int count, Box* out) except -1 nogil
cdef void measure_block(Lanes* a, Lanes* b, int count, unsigned char* out, double* distances,
                        int* codes) noexcept nogil
cdef int block_hits(Lanes* a, Lanes* b, int count, Rule rule, unsigned char* out) except -1 nogil
cdef int block_tests(Lanes* a, Lanes* b, int count, PairTest test, Screen screen,
                     unsigned char* out) except -1 nogil


cdef inline bint is_absent(const Lanes* lanes, int row) noexcept nogil:
    return lanes.any_absent and lanes.absent[row]


cdef inline bint both_fit_lanes(const Source* a, const Source* b) noexcept nogil:
    return a.vertex_count > 0 and b.vertex_count > 0
