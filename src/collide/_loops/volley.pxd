from collide._geom.vec cimport Box
from collide._kernels.geom cimport Geom
from collide._kernels.motion cimport Motion
from collide._kernels.raycast cimport Hit


cdef enum:
    SHORTLIST = 4


cdef struct Shortlist:
    # The parts whose bounds a mover meets first, in that order.
    double horizon  # it has all that are met before this fraction; negative if none was made
    int count
    int parts[SHORTLIST + 1]
    double ranks[SHORTLIST + 1]


cdef int make_shortlists(const Geom* scene, const Box* movers, const Motion* motions, int count,
                         Shortlist* lists) except -1 nogil
cdef int sweep_shortlist(const Geom* mover, const Motion* motion, const Geom* scene,
                         const Shortlist* shortlist, Hit* hit) except -1 nogil


cdef inline bint meets_nothing(const Shortlist* shortlist) noexcept nogil:
    return shortlist.count == 0 and shortlist.horizon > 1
