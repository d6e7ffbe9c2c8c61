from collide._geom.vec cimport Vec
from collide._kernels.geom cimport Geom
from collide._kernels.motion cimport Impact, Motion
from collide._kernels.obstacle cimport Side


cdef double swing_radius(const Geom* g, Vec pivot) noexcept nogil
cdef int turning_impact(const Geom* mover, const Motion* motion, const Geom* target, Side* sides,
                        double limit, double* polled, Impact* impact) except -1 nogil
