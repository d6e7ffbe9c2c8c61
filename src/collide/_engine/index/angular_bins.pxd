# Rays from one origin, sorted by bearing, so that a box finds the rays that point at it.
# A scan then looks at each shape in range once, instead of once for every beam.

from libc.math cimport fabs
from libc.string cimport memcpy, memset

from collide._engine.base.aabb cimport AABB, box_holds, grown, magnitude, point_box, shifted
from collide._engine.base.constants cimport EPSILON
from collide._engine.base.vec cimport Vec, largest, negated, vec


cdef enum:
    MAX_BINNED_RAYS = 128
    SECTORS = 128


cdef struct AngularBins:
    Vec origin
    int count
    double bearings[MAX_BINNED_RAYS]  # by ray
    unsigned char sorted[MAX_BINNED_RAYS]
    unsigned char starts[SECTORS + 1]


cdef inline double bearing_of(Vec v) noexcept nogil:
    """Rises with the angle, from 0 to 4 in a full turn."""
    cdef double slant = v.x / (fabs(v.x) + fabs(v.y))
    return 3 + slant if v.y < 0 else 1 - slant


cdef inline int sector_of(double bearing) noexcept nogil:
    return min(max(<int>(bearing * (SECTORS // 4)), 0), SECTORS - 1)


cdef inline void sort_into_bins(AngularBins* bins) noexcept nogil:
    """Set the origin, count and bearings first."""
    cdef int sector, ray
    memset(bins.starts, 0, sizeof(bins.starts))
    for ray in range(bins.count):
        bins.starts[sector_of(bins.bearings[ray]) + 1] += 1
    for sector in range(SECTORS):
        bins.starts[sector + 1] += bins.starts[sector]
    cdef unsigned char filled[SECTORS]
    memcpy(filled, bins.starts, SECTORS)
    for ray in range(bins.count):
        sector = sector_of(bins.bearings[ray])
        bins.sorted[filled[sector]] = ray
        filled[sector] += 1


cdef inline int rays_between(const AngularBins* bins, double first, double last,
                             unsigned char* rays) noexcept nogil:
    cdef int count = 0, at
    first, last = first - 1e-12, last + 1e-12
    for at in range(bins.starts[sector_of(first)], bins.starts[sector_of(last) + 1]):
        rays[count] = bins.sorted[at]
        count += (first <= bins.bearings[bins.sorted[at]]) & (bins.bearings[bins.sorted[at]]
                                                              <= last)
    return count


cdef inline int rays_toward(const AngularBins* bins, AABB b, unsigned char* rays) noexcept nogil:
    """Lists the rays that may meet the box, and returns how many. `rays` holds FAN_SIZE + 1."""
    b = grown(shifted(b, negated(bins.origin)),
              64 * EPSILON * (magnitude(b) + largest(bins.origin)) + 1e-200)
    if box_holds(b, point_box(vec(0, 0))):
        return rays_between(bins, 0, 4, rays)
    cdef bint above = b.min_y > 0, below = b.max_y < 0, right = b.min_x > 0, left = b.max_x < 0
    cdef double near_x = b.min_x if right else b.max_x, near_y = b.min_y if above else b.max_y
    # The two corners on the box's silhouette, counter-clockwise.
    cdef double first = bearing_of(vec(b.max_x if above else b.min_x if below else near_x,
                                       b.min_y if right else b.max_y if left else near_y))
    cdef double last = bearing_of(vec(b.min_x if above else b.max_x if below else near_x,
                                      b.max_y if right else b.min_y if left else near_y))
    if not right or above or below:
        return rays_between(bins, first, last, rays)
    cdef int count = rays_between(bins, first, 4, rays)
    return count + rays_between(bins, 0, last, rays + count)
