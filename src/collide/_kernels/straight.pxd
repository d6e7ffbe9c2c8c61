from collide._geom.vec cimport Vec
from collide._kernels.geom cimport Geom
from collide._kernels.motion cimport Graze, Impact, Motion
from collide._kernels.obstacle cimport Obstacle, Side


cdef bint is_flat(const Obstacle* obstacle, Vec normal) noexcept nogil
cdef int straight_impact(const Geom* mover, const Motion* motion, const Geom* target, Side* sides,
                         double slack, Impact* impact, Graze* graze) noexcept nogil
