# Sorts rays from one origin by bearing, so that a box can find the rays that point at it.
#
# A lidar scan then looks at each shape in range once, instead of once for every beam. Seen from
# outside, a box spans the bearings between the two corners of its silhouette, and only a ray in
# that span can meet it. The box and the span are both widened by more than their rounding. A
# bearing is a pseudo-angle, which orders directions as the angle does and needs no trigonometry.
#
# Source: the light buffer of Haines and Greenberg (1986), in two dimensions.

from libc.math cimport INFINITY, fabs
from libc.string cimport memcpy, memset

from collide._engine.base.aabb cimport AABB, box_holds, grown, magnitude, point_box, shifted
from collide._engine.base.constants cimport BEARING_SLACK, INDEX_SLACK, MIN_EXTENT
from collide._engine.base.vec cimport Vec, largest, negated, vec


cdef enum:
    MAX_BINNED_RAYS = 128
    SECTORS = 128


cdef struct AngularBins:
    Vec origin
    int count
    double bearings[MAX_BINNED_RAYS]  # by ray
    unsigned char sorted[MAX_BINNED_RAYS]  # the rays, sector after sector
    unsigned char starts[SECTORS + 1]  # of each sector in `sorted`


cdef inline double bearing_of(Vec v) noexcept nogil:
    """Rises with the angle, from 0 to 4 in a full turn."""
    cdef double slant = v.x / (fabs(v.x) + fabs(v.y))
    return 3 + slant if v.y < 0 else 1 - slant


cdef inline int sector_of(double bearing) noexcept nogil:
    return min(max(<int>(bearing * (SECTORS // 4)), 0), SECTORS - 1)


cdef inline void sort_into_bins(AngularBins* bins) noexcept nogil:
    """A counting sort. Set the origin, count and bearings first."""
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
    cdef double bearing
    first, last = first - BEARING_SLACK, last + BEARING_SLACK
    for at in range(bins.starts[sector_of(first)], bins.starts[sector_of(last) + 1]):
        rays[count], bearing = bins.sorted[at], bins.bearings[bins.sorted[at]]
        count += (first <= bearing) & (bearing <= last)
    return count


cdef inline AABB box_seen_from(AABB b, Vec origin) noexcept nogil:
    """Moved so that the origin is at (0, 0), and grown by more than that rounds."""
    return grown(shifted(b, negated(origin)),
                 INDEX_SLACK * (magnitude(b) + largest(origin)) + MIN_EXTENT)


cdef inline void find_silhouette(AABB b, Vec* first, Vec* last) noexcept nogil:
    """The outermost corners, counter-clockwise, as seen from (0, 0), which must be outside."""
    cdef bint above = b.min_y > 0, below = b.max_y < 0, right = b.min_x > 0, left = b.max_x < 0
    cdef double near_x = b.min_x if right else b.max_x, near_y = b.min_y if above else b.max_y
    first[0] = vec(b.max_x if above else b.min_x if below else near_x,
                   b.min_y if right else b.max_y if left else near_y)
    last[0] = vec(b.min_x if above else b.max_x if below else near_x,
                  b.max_y if right else b.min_y if left else near_y)


cdef inline int rays_toward(const AngularBins* bins, AABB b, unsigned char* rays) noexcept nogil:
    """Lists the rays that may meet the box, and returns how many. `rays` needs a spare place."""
    cdef Vec first, last
    b = box_seen_from(b, bins.origin)
    if box_holds(b, point_box(vec(0, 0))):
        return rays_between(bins, 0, 4, rays)
    find_silhouette(b, &first, &last)
    if not (b.min_x > 0 and b.min_y <= 0 <= b.max_y):
        return rays_between(bins, bearing_of(first), bearing_of(last), rays)
    # The box lies across bearing 0, so its span is in two parts.
    cdef int count = rays_between(bins, bearing_of(first), 4, rays)
    return count + rays_between(bins, 0, bearing_of(last), rays + count)


cdef inline double gap_if_aimed_at(const void* sorted_rays, AABB b, double limit) noexcept nogil:
    """A GapBound: infinity if no sector that the box spans has a ray, and else zero."""
    cdef const AngularBins* bins = <const AngularBins*>sorted_rays
    cdef Vec first, last
    b = box_seen_from(b, bins.origin)
    if b.min_y <= 0 <= b.max_y and b.max_x >= 0:  # it holds the origin, or lies across bearing 0
        return 0
    find_silhouette(b, &first, &last)
    return 0 if (bins.starts[sector_of(bearing_of(first) - BEARING_SLACK)]
                 < bins.starts[sector_of(bearing_of(last) + BEARING_SLACK) + 1]) else INFINITY
