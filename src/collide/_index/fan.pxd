# Rays from one origin, sorted by bearing, so that a box finds the rays that point at it.
# A scan then looks at each shape in range once, instead of once for every beam.

from libc.math cimport fabs
from libc.string cimport memcpy, memset

from collide._geom.vec cimport (
    EPSILON, Box, Vec, box_holds, grown, largest, magnitude, negated, point_box, shifted, vec,
)


cdef enum:
    FAN_SIZE = 128
    SECTORS = 128


cdef struct Fan:
    Vec origin
    int count
    double bearings[FAN_SIZE]  # by ray
    unsigned char sorted[FAN_SIZE]
    unsigned char starts[SECTORS + 1]


cdef inline double bearing_of(Vec v) noexcept nogil:
    """Rises with the angle, from 0 to 4 in a full turn."""
    cdef double slant = v.x / (fabs(v.x) + fabs(v.y))
    return 3 + slant if v.y < 0 else 1 - slant


cdef inline int sector_of(double bearing) noexcept nogil:
    return min(max(<int>(bearing * (SECTORS // 4)), 0), SECTORS - 1)


cdef inline void sort_fan(Fan* fan) noexcept nogil:
    """Set the origin, count and bearings first."""
    cdef int sector, ray
    memset(fan.starts, 0, sizeof(fan.starts))
    for ray in range(fan.count):
        fan.starts[sector_of(fan.bearings[ray]) + 1] += 1
    for sector in range(SECTORS):
        fan.starts[sector + 1] += fan.starts[sector]
    cdef unsigned char filled[SECTORS]
    memcpy(filled, fan.starts, SECTORS)
    for ray in range(fan.count):
        sector = sector_of(fan.bearings[ray])
        fan.sorted[filled[sector]] = ray
        filled[sector] += 1


cdef inline int rays_between(const Fan* fan, double first, double last,
                             unsigned char* rays) noexcept nogil:
    cdef int count = 0, at
    first, last = first - 1e-12, last + 1e-12
    for at in range(fan.starts[sector_of(first)], fan.starts[sector_of(last) + 1]):
        rays[count] = fan.sorted[at]
        count += (first <= fan.bearings[fan.sorted[at]]) & (fan.bearings[fan.sorted[at]] <= last)
    return count


cdef inline int rays_toward(const Fan* fan, Box b, unsigned char* rays) noexcept nogil:
    """Lists the rays that may meet the box, and returns how many. `rays` holds FAN_SIZE + 1."""
    b = grown(shifted(b, negated(fan.origin)),
              64 * EPSILON * (magnitude(b) + largest(fan.origin)) + 1e-200)
    if box_holds(b, point_box(vec(0, 0))):
        return rays_between(fan, 0, 4, rays)
    cdef bint above = b.min_y > 0, below = b.max_y < 0, right = b.min_x > 0, left = b.max_x < 0
    cdef double near_x = b.min_x if right else b.max_x, near_y = b.min_y if above else b.max_y
    # The two corners on the box's silhouette, counter-clockwise.
    cdef double first = bearing_of(vec(b.max_x if above else b.min_x if below else near_x,
                                       b.min_y if right else b.max_y if left else near_y))
    cdef double last = bearing_of(vec(b.min_x if above else b.max_x if below else near_x,
                                      b.max_y if right else b.min_y if left else near_y))
    if not right or above or below:
        return rays_between(fan, first, last, rays)
    cdef int count = rays_between(fan, first, 4, rays)
    return count + rays_between(fan, 0, last, rays + count)
