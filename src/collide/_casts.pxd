from collide._batch cimport Batch
from collide._kernels.motion cimport Motion
from collide._kernels.raycast cimport Ray
from collide._loops.lanes cimport Lanes
from collide._results cimport HitColumns


cdef class CastBatch(Batch):
    cdef HitColumns columns

    cdef object cast(self, type kind, object workers)


cdef double checked_limit(object max_distance) except? -1
cdef bint read_ray(object origin, object direction, object max_distance, Ray* ray,
                   double* limit) except -1
cdef list ray_operands(object origin, object direction, object max_distance)
cdef int ray_in_row(const Lanes* lanes, int row, Ray* ray, double* limit) except -1 nogil
cdef bint read_motion(object move, object turn, object pivot, Motion* motion) except -1
cdef list motion_operands(object move, object turn, object pivot)
cdef int motion_in_row(const Lanes* lanes, int row, Motion* motion) except -1 nogil
