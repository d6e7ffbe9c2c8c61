from collide._kernels.geom cimport Geom
from collide._kernels.motion cimport Graze, Impact, Motion
from collide._kernels.obstacle cimport Side


cdef int straight_impact(const Geom* mover, const Motion* motion, const Geom* target, Side* sides,
                         Impact* impact, Graze* graze) noexcept nogil
