# Vertices for the named constructors of Polygon.

from libc.math cimport M_PI, ceil, fabs
from libc.stdlib cimport free

from collide._engine.base.constants cimport MAX_SEGMENTS
from collide._engine.base.memory cimport Buffer, append, new_buffer
from collide._engine.base.rotation cimport axis_at
from collide._engine.base.vec cimport Vec, vec
from collide._engine.shape.hull cimport convex_hull

from operator import index


cdef int segment_count(object value, str name, int least) except -1:
    if not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be an integer, not {type(value).__name__}")
    if not least <= index(value) <= MAX_SEGMENTS:
        raise ValueError(f"{name} must be from {least} to {MAX_SEGMENTS:,}, not {value}")
    return index(value)


cdef list arc(object x, object y, Vec radii, double start, double span, int steps, int count):
    cdef Vec centre = vec(coordinate(x, "x"), coordinate(y, "y")), axis
    points = []
    for step in range(count):
        axis = axis_at(start + span * (<double>step / steps))
        points.append((centre.x + radii.x * axis.x, centre.y + radii.y * axis.y))
    return points


cdef list hull_outline(object points):
    cdef Buffer read = new_buffer()
    cdef Vec* hull
    cdef int count, i
    try:
        count = read_vertices(points, "points", &read)
        if count == 0:
            raise ValueError("points must hold at least one point")
        hull = <Vec*>append(&read, 2 * count, sizeof(Vec))
        count = convex_hull(<Vec*>read.items, count, hull)
        # A flat hull repeats its last corner, since a polygon has three.
        return [(hull[min(i, count - 1)].x, hull[min(i, count - 1)].y)
                for i in range(max(count, 3))]
    finally:
        free(read.items)


cdef list regular_outline(object x, object y, object radius, object sides, object angle):
    cdef double size = non_negative(radius, "radius")
    cdef double start = checked_angle(number(angle, "angle"), "angle")
    cdef int count = segment_count(sides, "sides", 3)
    return arc(x, y, vec(size, size), start, 2 * M_PI, count, count)


cdef list ellipse_outline(object x, object y, object width, object height, object segments):
    cdef Vec radii = vec(fabs(coordinate(width, "width")) / 2,
                         fabs(coordinate(height, "height")) / 2)
    cdef int count = segment_count(segments, "segments", 3)
    return arc(x, y, radii, 0, 2 * M_PI, count, count)


cdef list sector_outline(object x, object y, object radius, object angle, object span,
                         object segments):
    cdef double size = non_negative(radius, "radius")
    cdef double middle = checked_angle(number(angle, "angle"), "angle")
    cdef double width = min(non_negative(span, "span"), 2 * M_PI)
    cdef bint whole = width == 2 * M_PI
    # A step of half a turn or more would cut across the centre.
    cdef int count = (2 * <int>ceil(width * 8 / M_PI + 1e-9) if segments is None
                      else segment_count(segments, "segments", <int>(width / M_PI) + 1))
    rim = arc(x, y, vec(size, size), middle - width / 2, width, count, count + (not whole))
    return rim if whole else [(x, y), *rim]
