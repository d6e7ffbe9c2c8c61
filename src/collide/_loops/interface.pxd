# The loops that each build offers.

from collide._index.grid cimport Grid
from collide._index.levels cimport Boxes
from collide._index.raster cimport Raster
from collide._index.sink cimport Columns, Sink
from collide._index.wave cimport Wave
from collide._kernels.overlap cimport Rule
from collide._loops.lanes cimport LANE, Lanes, Source


cdef struct ContactLanes:
    double sure[LANE]  # 0 where the row needs the general kernel
    double normal[2][LANE]
    double depth[LANE]
    double points[4][LANE]


cdef struct Loops:
    bint (*load_rows)(Lanes*, Py_ssize_t, const int*, int) noexcept nogil
    void (*find_axes)(const double*, int, double*, double*) noexcept nogil
    void (*derive_axes)(Lanes*) noexcept nogil
    void (*derive_bounds)(Lanes*) noexcept nogil
    void (*derive_windings)(Lanes*) noexcept nogil
    int (*judge_quickly)(Lanes*, Lanes*, int, Rule, unsigned char*) noexcept nogil
    bint (*judge_packed)(const Source*, const Source*, Py_ssize_t, Rule,
                         unsigned char*) noexcept nogil
    void (*judge_holding)(Lanes*, Lanes*, int, unsigned char*) noexcept nogil
    int (*judge_outlines)(Lanes*, Lanes*, int, Rule, unsigned char*, double*, int*) noexcept nogil
    void (*box_contacts)(Lanes*, Lanes*, int, ContactLanes*) noexcept nogil
    void (*judge_points)(const Lanes*, const Raster*, int, unsigned char*) noexcept nogil
    int (*next_finds)(Wave*) noexcept nogil
    int (*list_boxes)(const Boxes*) noexcept nogil
    int (*scan_all)(Columns, int, int, int, Columns, int, Sink*) except -1 nogil
    int (*scan_grid)(const Grid*, Py_ssize_t, Py_ssize_t, Sink*) except -1 nogil
