cimport numpy as cnp

from collide._kernels.manifold cimport Contact as ContactFields
from collide._kernels.raycast cimport Hit
from collide._strides cimport Extent


cdef class Result:
    pass


cdef class Contact(Result):
    cdef ContactFields fields


cdef class Cast(Result):
    cdef Hit fields


cdef class RayHit(Cast):
    pass


cdef class SweepHit(Cast):
    pass


cdef class Contacts(Result):
    cdef readonly cnp.ndarray hit
    cdef readonly cnp.ndarray normal
    cdef readonly cnp.ndarray depth
    cdef readonly cnp.ndarray points


cdef class Casts(Result):
    cdef cnp.ndarray reached
    cdef readonly cnp.ndarray point
    cdef readonly cnp.ndarray normal
    cdef readonly cnp.ndarray index


cdef class RayHits(Casts):
    pass


cdef class SweepHits(Casts):
    pass


cdef struct HitColumns:
    double* reached
    double* point
    double* normal
    long long* index


cdef object single_cast(type kind, const Hit* hit)
cdef Casts new_casts(type kind, const Extent* extent, HitColumns* columns)


cdef inline void store_hit(const HitColumns* columns, Py_ssize_t row,
                           const Hit* hit) noexcept nogil:
    columns.reached[row], columns.index[row] = hit.reached, hit.index
    columns.point[2 * row], columns.point[2 * row + 1] = hit.point.x, hit.point.y
    columns.normal[2 * row], columns.normal[2 * row + 1] = hit.normal.x, hit.normal.y
