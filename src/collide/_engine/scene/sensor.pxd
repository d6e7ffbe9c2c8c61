# A lidar at one pose: its depth buffer, and the quadrilaterals that wait to be drawn into it.

from libc.math cimport fabs
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcpy, memset

from collide._engine.base.constants cimport BEARING_SLACK, EPSILON, INDEX_SLACK
from collide._engine.base.rotation cimport axis_at
from collide._engine.base.vec cimport Vec, largest, lesser, vec
from collide._engine.cast.raycast cimport Ray, just_beyond, ray_from
from collide._engine.scene.beams cimport Beams, padded_count
from collide._engine.shape.geom cimport Geom


cdef enum:
    MAX_QUADS = 64  # one for each bit of a mask


cdef struct Quads:
    # Convex and counter-clockwise, as columns. A triangle or an edge repeats some of its vertices.
    double x[4][MAX_QUADS]
    double y[4][MAX_QUADS]
    # Drawing finds the bearings of each one's silhouette. `first` is negative if it cannot tell.
    double first[MAX_QUADS]
    double last[MAX_QUADS]
    int count
    uint64_t skipped


cdef struct Sensor:
    Quads quads
    const Beams* beams
    double* depths  # in the beams' own order, and padded as they are
    uint64_t (*draw_quads)(Sensor*) noexcept nogil  # the vector loop in `_simd/lidar.pxd`
    int (*draw_grid)(Sensor*, const Geom*) except -1 nogil  # in `_drivers/grid_batches.pxi`
    Vec origin
    double angle
    Vec to_local  # turns the world's directions into the sensor's
    double slack  # how far a bearing may be from that of the exact ray or vertex
    double squared_range
    int64_t drawn  # how many quads and circles so far
    bint is_buried  # in a shape, so that every depth is 0


cdef inline void start_sensor(Sensor* sensor, Vec origin, double angle,
                              double max_distance) noexcept nogil:
    """Set `beams`, `depths` and the two functions first."""
    cdef Vec axis = axis_at(angle)
    cdef double reach = just_beyond(max_distance) + INDEX_SLACK * largest(origin)
    cdef double* depths = sensor.depths
    cdef int beam
    sensor.origin, sensor.angle, sensor.to_local = origin, angle, vec(axis.x, -axis.y)
    sensor.slack = BEARING_SLACK + 4 * EPSILON * (fabs(angle) + sensor.beams.largest_angle)
    sensor.squared_range, sensor.drawn, sensor.is_buried = reach * reach, 0, False
    sensor.quads.count = sensor.quads.skipped = 0
    for beam in range(padded_count(sensor.beams.count)):
        depths[beam] = max_distance


cdef inline void read_sensor(const Sensor* sensor, double* distances) noexcept nogil:
    """In the order that the user gave the beams."""
    cdef const Beams* beams = sensor.beams
    cdef int before = beams.count - beams.places[0], beam
    if sensor.is_buried:
        memset(distances, 0, beams.count * sizeof(double))
    elif beams.are_in_order:
        memcpy(distances, sensor.depths + beams.places[0], before * sizeof(double))
        memcpy(distances + before, sensor.depths, beams.places[0] * sizeof(double))
    else:
        for beam in range(beams.count):
            distances[beam] = sensor.depths[beams.places[beam]]


cdef inline Ray beam_ray(const Sensor* sensor, int beam) noexcept nogil:
    """The ray that `raycast` would be given."""
    return ray_from(sensor.origin, axis_at(sensor.angle + sensor.beams.angles[beam]))


cdef inline double inset(double bearing, double first, double last) noexcept nogil:
    """How far a bearing is within a span that does not wrap; negative if it is outside."""
    return lesser(bearing - first, last - bearing)
