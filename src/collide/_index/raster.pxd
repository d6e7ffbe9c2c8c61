# A grid over a large polygon that tells where a point lies from the few edges in its cell.
#
# A ray from the point to the right crosses some edges of the point's cell, and others beyond.
# Along a chain of those others the crossings cancel in pairs, except at the chain's two ends.
# An end lies outside the cell's row, where it counts the same for the whole cell, or belongs
# to one of the cell's own edges, where `place_in_raster` counts it.

from collide._geom.predicates cimport against_edge, with_edge
from collide._geom.vec cimport Box, Vec, clamp


cdef struct Raster:
    Box box
    Vec scale  # cells per unit
    int columns
    int rows
    unsigned int* cells  # each: twice the start of its entries, plus its constant parity
    unsigned int* entries  # each: four times an edge, plus a bit for each end that counts
    const Vec* vertices
    const int* following


cdef Raster* build_raster(const Vec* vertices, const int* following, int count,
                          Box around) except NULL nogil


cdef inline int column_of(const Raster* raster, double x) noexcept nogil:
    return <int>clamp((x - raster.box.min_x) * raster.scale.x, 0, raster.columns - 1)


cdef inline int row_of(const Raster* raster, double y) noexcept nogil:
    return <int>clamp((y - raster.box.min_y) * raster.scale.y, 0, raster.rows - 1)


cdef inline int cell_of(const Raster* raster, Vec p) noexcept nogil:
    return row_of(raster, p.y) * raster.columns + column_of(raster, p.x)


cdef inline int place_in_raster(const Raster* raster, int cell, Vec p) noexcept nogil:
    """The bits ODD and ON_EDGE for a point within the raster's box."""
    cdef int place = raster.cells[cell] & 1
    cdef unsigned int at, entry
    cdef Vec a, b
    for at in range(raster.cells[cell] >> 1, raster.cells[cell + 1] >> 1):
        entry = raster.entries[at]
        a = raster.vertices[entry >> 2]
        b = raster.vertices[raster.following[entry >> 2]]
        place = with_edge(place, against_edge(p, a, b))
        place ^= (entry & (a.y <= p.y)) ^ ((entry >> 1) & (b.y <= p.y))
    return place
