# The loops that each build offers.

from collide._index.raster cimport Raster
from collide._kernels.overlap cimport Rule
from collide._loops.lanes cimport LANE, Lanes, Source


cdef struct ContactLanes:
    double sure[LANE]  # 0 where the row needs the general kernel
    double normal[2][LANE]
    double depth[LANE]
    double points[4][LANE]


cdef struct Loops:
    bint (*load_rows)(Lanes*, Py_ssize_t, const int*, int) noexcept nogil
    void (*derive_axes)(Lanes*) noexcept nogil
    void (*derive_bounds)(Lanes*) noexcept nogil
    int (*judge_hits)(Lanes*, Lanes*, int, Rule, unsigned char*) noexcept nogil
    bint (*judge_packed)(const Source*, const Source*, Py_ssize_t, unsigned char*) noexcept nogil
    int (*judge_distances)(Lanes*, Lanes*, int, unsigned char*, double*) noexcept nogil
    void (*box_contacts)(Lanes*, Lanes*, int, ContactLanes*) noexcept nogil
    void (*judge_points)(const Lanes*, const Raster*, int, unsigned char*) noexcept nogil
