# How far each cell is from the nearest solid one, a byte a cell. Rays leap by it, and
# it shows most boxes to be clear.
#
# The distance is the greater of the steps in rows and in columns (Chebyshev's), so a cell at
# distance k is the centre of a free square that reaches k - 1 cells each way. It is first found
# along each row, and then carried up and down through the three neighbours in the next row. Those
# loops have no step that waits for the one before, and so they vectorise.
#
# Source: Rosenfeld and Pfaltz, "Sequential Operations in Digital Picture Processing" (1966).

from libc.stdint cimport int64_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memset

from collide._engine.base.constants cimport CLEARANCE_CELLS_PER_RAY, MAX_CLEARANCE_CELLS
from collide._engine.base.memory cimport allocate
from collide._engine.base.platform cimport add_atomically, load_pointer, lowest_bit, publish_pointer
from collide._engine.base.signals cimport check_interrupt
from collide._engine.grid.cells cimport LEAF_SIDE, Cells, word_at
from collide._engine.grid.window cimport Window, has_cells, window_height, window_width


cdef enum:
    FURTHEST = 254  # one more still fits in a byte
    FREE_BORDER = 2  # cells around the solid ones, in which rays start and end


cdef inline Window march_window(const Cells* cells) noexcept nogil:
    """The cells that a clearance covers: the solid ones' bounds, and a free border around them."""
    cdef Window w = cells.root.bounds
    return Window(w.first_row - FREE_BORDER, w.first_column - FREE_BORDER,
                  w.end_row + FREE_BORDER, w.end_column + FREE_BORDER)


cdef inline void measure_run(unsigned char* run, int size, bint after_solid,
                             bint before_solid) noexcept nogil:
    """For a run of free cells in a row."""
    cdef int before = 0 if after_solid else FURTHEST, after = 0 if before_solid else FURTHEST, i
    cdef int ramp = min(size, <int>FURTHEST)
    memset(run, FURTHEST, size)
    for i in range(ramp):
        run[i] = min(before + i + 1, <int>FURTHEST)
    for i in range(size - ramp, size):
        run[i] = min(after + size - i, <int>run[i])


cdef inline void measure_row(const Cells* cells, int row, Window w,
                             unsigned char* distances) noexcept nogil:
    cdef uint64_t word, last = 0, changes
    cdef int start = 0, place, leaf  # the free run that is open starts at `start`
    memset(distances, 0, window_width(w))
    for leaf in range((w.first_column + FREE_BORDER) // LEAF_SIDE,
                      (w.end_column - 1) // LEAF_SIDE + 1):
        word = word_at(cells, row, leaf * LEAF_SIDE)
        changes, last = word ^ (word << 1 | last >> 63), word
        while changes:
            place = leaf * LEAF_SIDE + lowest_bit(changes) - w.first_column
            if word >> lowest_bit(changes) & 1:
                measure_run(distances + start, place - start, start > 0, True)
            start = place
            changes &= changes - 1
    measure_run(distances + start, window_width(w) - start, start > 0, False)


cdef inline void carry_distances(unsigned char* row, const unsigned char* beside,
                                 int width) noexcept nogil:
    cdef int i
    row[0] = min(row[0], <unsigned char>(min(beside[0], beside[1]) + 1))
    for i in range(1, width - 1):
        row[i] = min(row[i], <unsigned char>(min(beside[i - 1], beside[i], beside[i + 1]) + 1))
    row[width - 1] = min(row[width - 1],
                         <unsigned char>(min(beside[width - 2], beside[width - 1]) + 1))


cdef inline int build_clearance(Cells* cells) except -1 nogil:
    cdef Window w = march_window(cells)
    cdef Py_ssize_t width = window_width(w), row
    cdef unsigned char* distances = <unsigned char*>allocate(window_height(w), width)
    try:
        for row in range(window_height(w)):
            check_interrupt(width // 8)
            measure_row(cells, w.first_row + row, w, distances + row * width)
            if row:
                carry_distances(distances + row * width, distances + (row - 1) * width, width)
        for row in range(window_height(w) - 1, 0, -1):
            carry_distances(distances + (row - 1) * width, distances + row * width, width)
        distances[0] = 0  # no ray comes to this corner, but those that have ended
        publish_pointer(&cells.clearance, distances)
    finally:
        if load_pointer(&cells.clearance) != distances:
            free(distances)
    return 0


cdef inline int expect_rays(Cells* cells, int rays) except -1 nogil:
    """Notes that so many are to be cast, and builds the clearance once they have repaid it."""
    cdef Window w = march_window(cells)
    cdef int64_t size = <int64_t>window_height(w) * window_width(w)
    if (built_clearance(cells) == NULL and has_cells(w) and size <= MAX_CLEARANCE_CELLS
            and add_atomically(&cells.rays_cast, rays) * CLEARANCE_CELLS_PER_RAY >= size):
        build_clearance(cells)
    return 0


cdef inline const unsigned char* built_clearance(Cells* cells) noexcept nogil:
    return <const unsigned char*>load_pointer(&cells.clearance)
