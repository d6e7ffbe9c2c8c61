# What `collide.h` declares. The comments there say what it all means.

from cpython.object cimport PyObject
from libc.stdint cimport int64_t


cdef extern from "collide.h" nogil:
    const int COLLIDE_INTERFACE_VERSION

    const int COLLIDE_POINT
    const int COLLIDE_CIRCLE
    const int COLLIDE_RECT
    const int COLLIDE_OBB
    const int COLLIDE_SEGMENT
    const int COLLIDE_CAPSULE
    const int COLLIDE_HANDLE

    const int COLLIDE_BAD_VALUE
    const int COLLIDE_BAD_KIND
    const int COLLIDE_NO_MEMORY

    ctypedef struct CollideShape:
        int64_t kind
        double fields[5]
        const void* handle
        PyObject* origin

    ctypedef struct CollideVec:
        double x
        double y

    ctypedef struct CollidePose:
        double x
        double y
        double angle

    ctypedef struct CollideBounds:
        double min_x
        double min_y
        double max_x
        double max_y

    ctypedef struct CollideContact:
        CollideVec normal
        double depth
        CollideVec points[2]
        int64_t point_count

    ctypedef struct CollideSignedDistance:
        double distance
        CollideVec normal

    ctypedef struct CollideRayHit:
        double distance
        CollideVec point
        CollideVec normal
        int64_t index

    ctypedef struct CollideSweepHit:
        double fraction
        CollideVec point
        CollideVec normal
        int64_t index


cdef extern from "collide.h":
    ctypedef struct CollideInterface:
        int version
        int (*from_python)(object, CollideShape*) except -1
        object (*to_python)(const CollideShape*)
        int (*take_error)(const char**) except -1 nogil
        int (*check)(const CollideShape*) except -1 nogil
        int (*place)(const CollideShape*, const CollidePose*, CollideShape*) except -1 nogil
        void (*release)(CollideShape*) noexcept nogil
        int (*bounds)(const CollideShape*, CollideBounds*) except -1 nogil
        int (*intersects)(const CollideShape*, const CollideShape*, int, double) except -1 nogil
        int (*contains)(const CollideShape*, const CollideShape*) except -1 nogil
        int (*distance)(const CollideShape*, const CollideShape*, double, double*) except -1 nogil
        int (*signed_distance)(const CollideShape*, const CollideShape*, double,
                               CollideSignedDistance*) except -1 nogil
        int (*overlap_area)(const CollideShape*, const CollideShape*, double*) except -1 nogil
        int (*contact)(const CollideShape*, const CollideShape*, CollideContact*) except -1 nogil
        int (*raycast)(const CollideShape*, const CollideVec*, const CollideVec*, double, int,
                       double, CollideRayHit*) except -1 nogil
        int (*sweep)(const CollideShape*, const CollideVec*, const CollideShape*, double,
                     const CollideVec*, int, CollideSweepHit*) except -1 nogil

    const CollideInterface* collide_import() except NULL
