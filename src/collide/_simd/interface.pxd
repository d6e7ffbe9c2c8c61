# The loops that each build offers.

from libc.stdint cimport uint64_t

from collide._engine.base.vec cimport Vec
from collide._engine.distance.neighbours cimport DiscSearch
from collide._engine.index.disc_strips cimport DiscStrips
from collide._engine.index.kd_tree cimport QueryPacket
from collide._engine.index.pair_buffer cimport Columns, PairBuffer
from collide._engine.index.point_grid cimport PointGrid
from collide._engine.index.ray_packet cimport RayPacket
from collide._engine.index.size_levels cimport Boxes
from collide._engine.index.spatial_hash cimport SpatialHash
from collide._engine.overlap.rule cimport Rule
from collide._engine.scene.sensor cimport Sensor
from collide._engine.shape.geom cimport Geom
from collide._simd.block cimport COLUMN_LENGTH, Block, Source
from collide._simd.box_table cimport BoxTable


cdef struct ContactRows:
    # Where a block's rows start in the result.
    unsigned char* hit
    Vec* normal
    double* depth
    Vec* points


cdef struct ImpactRows:
    double* fraction
    Vec* point
    Vec* normal
    long long* index


cdef struct GridRays:
    double origin[2][COLUMN_LENGTH]
    double direction[2][COLUMN_LENGTH]
    double limit[COLUMN_LENGTH]
    # `march_rays` sets the rest, as a Course and an Arrival have them.
    double size[COLUMN_LENGTH]
    double is_on_line[COLUMN_LENGTH]
    int is_unsure[COLUMN_LENGTH]
    double distance[COLUMN_LENGTH]
    double cell[2][COLUMN_LENGTH]
    double normal[2][COLUMN_LENGTH]


cdef struct Loops:
    bint (*load_rows)(Block*, Py_ssize_t, const int*, int) noexcept nogil
    void (*find_axes)(const double*, int, double*, double*) noexcept nogil
    void (*derive_axes)(Block*) noexcept nogil
    void (*derive_vertices)(Block*) noexcept nogil
    void (*derive_bounds)(Block*) noexcept nogil
    void (*derive_windings)(Block*) noexcept nogil
    int (*filter_quickly)(Block*, Block*, int, Rule, unsigned char*) noexcept nogil
    bint (*filter_packed)(const Source*, const Source*, Py_ssize_t, Rule,
                          unsigned char*) noexcept nogil
    void (*filter_holding)(Block*, Block*, int, unsigned char*) noexcept nogil
    int (*filter_outlines)(Block*, Block*, int, Rule, unsigned char*, double*, int*) noexcept nogil
    int (*convex_contacts)(Block*, int, ContactRows) noexcept nogil
    int (*convex_gaps)(Block*, int, unsigned char*, double*, Vec*, Vec*) noexcept nogil
    int (*convex_sweeps)(Block*, int, unsigned char*, ImpactRows) noexcept nogil
    void (*filter_points)(const Block*, const PointGrid*, int, unsigned char*) noexcept nogil
    void (*filter_on_grid)(const Geom*, Block*, int, Rule, bint, unsigned char*) noexcept nogil
    void (*filter_grid_pairs)(const Block*, const Block*, int, bint, unsigned char*) noexcept nogil
    void (*march_rays)(const Geom*, const unsigned char*, GridRays*, int) noexcept nogil
    int (*filter_discs)(const DiscStrips*, double, double, double, double, double) noexcept nogil
    int (*next_candidates)(RayPacket*) noexcept nogil
    bint (*measure_box_blocks)(Block*, Block*, int, bint, double*) noexcept nogil
    bint (*measure_box_line)(const BoxTable*, int, const BoxTable*, int, int, bint,
                             double*) noexcept nogil
    int (*find_nearest_discs)(const DiscSearch*, QueryPacket) noexcept nogil
    void (*find_nearest_of_few)(Block*, int, const Geom*, int*, double*) noexcept nogil
    uint64_t (*draw_quads)(Sensor*) noexcept nogil
    int (*list_boxes)(const Boxes*) noexcept nogil
    int (*scan_all)(Columns, int, int, int, Columns, int, PairBuffer*) except -1 nogil
    int (*scan_spatial_hash)(const SpatialHash*, Py_ssize_t, Py_ssize_t,
                             PairBuffer*) except -1 nogil
