from collide._geom.rotation cimport Pose
from collide._geom.vec cimport Vec
from collide._kernels.geom cimport Geom
from collide._kernels.raycast cimport Hit
from collide._world.find cimport Scope


cdef struct Slider:
    # An object on the move, and the walls that can stop it.
    Scope scope
    const Geom* base
    Pose pose
    Geom placed


cdef int shift(Slider* slider, Vec direction, double amount) except -1 nogil
cdef int set_free(Slider* slider) except -1 nogil
cdef int land(Slider* slider, const Hit* hit) except -1 nogil
cdef int keep_off_lines(Slider* slider) except -1 nogil
