# Discs, sorted by their centres into horizontal strips, and along each strip into cells.
#
# The discs near a short edge are then one short run in each of a few strips, and a run is read by
# vector instructions with no pointer to follow. This is a cell list whose cells are tall and
# narrow, so that a search has few runs and each fits it closely. `_simd/edge_discs.pxd` reads it.

from libc.math cimport sqrt

from collide._engine.base.aabb cimport AABB
from collide._engine.base.constants cimport DISC_LANES, MIN_CELL_SIZE, STRIP_HEIGHT
from collide._engine.base.memory cimport allocate_zeros
from collide._engine.base.vec cimport Vec, clamp, greater, minus, times, vec


cdef struct Disc:
    Vec centre
    double radius


cdef struct DiscStrips:
    # Lengths are in widths of a cell, and measured from `corner`.
    int* starts  # of each cell's discs, strip after strip; NULL if there is no index
    float* x
    float* y
    float* radius
    double widest  # radius
    double scale  # from the world's lengths
    Vec corner
    int columns
    int strips


cdef inline int strip_column(const DiscStrips* discs, double x) noexcept nogil:
    return <int>clamp(x, 0, discs.columns - 1)


cdef inline int strip_at(const DiscStrips* discs, double y) noexcept nogil:
    return <int>clamp(y / STRIP_HEIGHT, 0, discs.strips - 1)


cdef inline Vec in_strips(const DiscStrips* discs, Vec p) noexcept nogil:
    return times(minus(p, discs.corner), discs.scale)


cdef inline int strip_cell(const DiscStrips* discs, Vec centre) noexcept nogil:
    cdef Vec p = in_strips(discs, centre)
    return strip_at(discs, p.y) * discs.columns + strip_column(discs, p.x)


cdef inline void sort_into_strips(DiscStrips* index, const Disc* discs, int count) noexcept nogil:
    """A counting sort. `starts` begins as zeros, and has two more items than there are cells."""
    cdef int i, cell, place
    cdef Vec p
    for i in range(count):
        index.starts[strip_cell(index, discs[i].centre) + 2] += 1
    for cell in range(index.columns * index.strips):
        index.starts[cell + 2] += index.starts[cell + 1]
    for i in range(count):
        cell, p = strip_cell(index, discs[i].centre), in_strips(index, discs[i].centre)
        place = index.starts[cell + 1]
        index.starts[cell + 1] += 1
        index.x[place], index.y[place] = p.x, p.y
        index.radius[place] = discs[i].radius * index.scale
        index.widest = greater(index.widest, discs[i].radius * index.scale)
    for place in range(count, count + DISC_LANES):  # so that a vector may start at any run
        index.x[place], index.y[place] = index.x[0], index.y[0]
        index.radius[place] = index.radius[0]


cdef inline DiscStrips* build_disc_strips(const Disc* discs, int count,
                                          AABB around) except NULL nogil:
    """About one disc a cell. One `free` releases it."""
    cdef double width = around.max_x - around.min_x, height = around.max_y - around.min_y
    cdef double size = greater(sqrt(width * height / (STRIP_HEIGHT * count)),
                               greater((width + height) / count, MIN_CELL_SIZE))
    cdef int columns = <int>(width / size) + 1, strips = <int>(height / size / STRIP_HEIGHT) + 1
    cdef size_t cells = <size_t>columns * strips, padded = count + DISC_LANES
    cdef DiscStrips* index = <DiscStrips*>allocate_zeros(
        sizeof(DiscStrips) + 3 * padded * sizeof(float) + (cells + 2) * sizeof(int), 1)
    index.x = <float*>(index + 1)
    index.y, index.radius = index.x + padded, index.x + 2 * padded
    index.starts = <int*>(index.x + 3 * padded)
    index.corner, index.scale = vec(around.min_x, around.min_y), 1 / size
    index.columns, index.strips = columns, strips
    sort_into_strips(index, discs, count)
    return index
