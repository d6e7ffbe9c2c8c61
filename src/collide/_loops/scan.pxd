from collide._index.fan cimport Fan
from collide._kernels.geom cimport Geom
from collide._kernels.raycast cimport Hit, Ray


cdef enum:
    FEW_BEAMS = 24


cdef struct Scan:
    # Rays from one origin, which are shown one shape after another, nearest first.
    Fan fan
    const Ray* rays
    Hit* hits
    int shown
    double squared_reach  # no shape further than this can improve a hit


cdef int beams_from_one_origin(const Ray* rays, const Hit* hits, int count) noexcept nogil
cdef void start_scan(Scan* scan, const Ray* rays, Hit* hits, int count) noexcept nogil
cdef int show_to_scan(Scan* scan, const Geom* g, long long index) except -1 nogil
cdef int raycast_many(const Geom* target, const Ray* rays, int count, Hit* hits) except -1 nogil
