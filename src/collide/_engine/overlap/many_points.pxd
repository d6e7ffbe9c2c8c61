# Locates a block of points in a polygon that has no index, by one pass over its edges.
#
# An edge matters only to the points level with it. So the points, and not the edges, are indexed:
# a counting sort puts them in horizontal bands, and each edge is tried against the points in the
# bands that it spans. A height's band is a monotonic function of it, however that rounds, so no
# point that is level with an edge is missed. Each try is the exact test that `locate` uses.

from libc.string cimport memset

from collide._engine.base.aabb cimport AABB, box_holds, point_box
from collide._engine.base.constants cimport (
    EDGES_AT_ONCE, MAX_BANDED_POINTS, MIN_EXTENT, POINT_BANDS,
)
from collide._engine.base.predicates cimport against_edge, with_edge
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.vec cimport Vec, greater, vec
from collide._engine.shape.geom cimport Geom, successor


cdef struct Bands:
    double bottom
    double scale  # bands per unit
    unsigned char starts[POINT_BANDS + 2]  # of each band, in the order below
    Vec points[MAX_BANDED_POINTS]
    unsigned char rows[MAX_BANDED_POINTS]


cdef inline int band_of(const Bands* bands, double y) noexcept nogil:
    """For a height within the polygon's box."""
    return <int>((y - bands.bottom) * bands.scale)


cdef inline int sort_into_bands(Bands* bands, AABB around, const double* x, const double* y,
                                int count) noexcept nogil:
    """It leaves out the points beyond the box, and returns how many are left."""
    cdef int band[MAX_BANDED_POINTS]
    cdef int kept = 0, row, i
    cdef unsigned char total = 0
    cdef unsigned char* ends = bands.starts
    bands.bottom = around.min_y
    bands.scale = (POINT_BANDS - 1) / greater(around.max_y - around.min_y, MIN_EXTENT)
    memset(ends, 0, sizeof(bands.starts))
    for row in range(count):
        band[row] = POINT_BANDS  # an extra one, which no edge spans
        if box_holds(around, point_box(vec(x[row], y[row]))):
            band[row] = band_of(bands, y[row])
            kept += 1
        ends[band[row]] += 1
    for i in range(POINT_BANDS + 1):
        total += ends[i]
        ends[i] = total
    for row in range(count):  # this leaves each band's end at its start
        ends[band[row]] -= 1
        bands.points[ends[band[row]]], bands.rows[ends[band[row]]] = vec(x[row], y[row]), row
    return kept


cdef inline void cross_bands(const Bands* bands, const Geom* g, int first, int stop,
                             unsigned char* places) noexcept nogil:
    """Counts up to EDGES_AT_ONCE edges. Listing those that matter first avoids a branch on each."""
    cdef int edges[EDGES_AT_ONCE]
    cdef int starts[EDGES_AT_ONCE]
    cdef int ends[EDGES_AT_ONCE]
    cdef int listed = 0, edge, a_band, b_band, i, k
    cdef Vec a, b
    for edge in range(first, stop):
        a_band = band_of(bands, g.ring[edge].y)
        b_band = band_of(bands, g.ring[successor(g, edge)].y)
        edges[listed], starts[listed] = edge, bands.starts[min(a_band, b_band)]
        ends[listed] = bands.starts[max(a_band, b_band) + 1]
        listed += starts[listed] < ends[listed]
    for i in range(listed):
        a, b = g.ring[edges[i]], g.ring[successor(g, edges[i])]
        for k in range(starts[i], ends[i]):
            places[k] = with_edge(places[k], against_edge(bands.points[k], a, b))


cdef inline int locate_many(const Geom* g, const double* x, const double* y, int count,
                            unsigned char* inside) except -1 nogil:
    """For a polygon that is not posed, and up to MAX_BANDED_POINTS. The border is inside."""
    cdef unsigned char places[MAX_BANDED_POINTS]
    cdef int first = 0, i
    cdef Bands bands
    memset(places, 0, count)
    if sort_into_bands(&bands, g.box, x, y, count):
        while first < g.count:
            check_interrupt(EDGES_AT_ONCE)
            cross_bands(&bands, g, first, min(first + EDGES_AT_ONCE, g.count), places)
            first += EDGES_AT_ONCE
    for i in range(count):
        inside[bands.rows[i]] = places[i] != 0
    return 0
