# The border between a grid's solid and free cells, as rings of corners.
#
# A corner is a crossing of lines with one or three solid cells around it. Where two solid cells
# meet only diagonally there are two corners, one for each. Along any line, the corners pair off in
# order as the ends of edges, so one pass over the rows finds and links them all, 64 at a time
# (O'Rourke, "Uniqueness of Orthogonal Connect-the-Dots", 1988). Rings have the solid on their
# left. One that comes back to a point is cut in two there, so no ring touches itself.

from libc.stdint cimport uint64_t
from libc.stdlib cimport free

from collide._engine.base.constants cimport MAX_VERTICES
from collide._engine.base.memory cimport Buffer, allocate, append, new_buffer
from collide._engine.base.platform cimport lowest_bit
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.vec cimport Vec, vec
from collide._engine.grid.cells cimport LEAF_SIDE, Cells, is_solid, word_at
from collide._engine.grid.window cimport Lattice, Window, line_at, window_width


cdef struct BorderCorner:
    int row
    int column
    int following  # the next corner of its ring; NO_CORNER once it is in a finished ring
    int twin  # the other corner at this point, or NO_CORNER
    bint is_on_path


cdef enum:
    NO_CORNER = -1


cdef struct BorderScan:
    Buffer corners
    int row_start  # the corner at which an edge along this row's line is open, or NO_CORNER
    int* column_starts  # the same for each column's line


cdef inline void close_edge(BorderScan* scan, int* start, int corner, bint forward) noexcept nogil:
    """Opens an edge at the corner, or ends there the one that is open."""
    cdef BorderCorner* corners = <BorderCorner*>scan.corners.items
    if start[0] == NO_CORNER:
        start[0] = corner
        return
    if forward:
        corners[start[0]].following = corner
    else:
        corners[corner].following = start[0]
    start[0] = NO_CORNER


cdef inline int add_corner(BorderScan* scan, int row, int column) except -1 nogil:
    if scan.corners.count >= MAX_VERTICES:
        with gil:
            raise ValueError(f"the grid's outline is over the limit of {MAX_VERTICES:,} vertices")
    (<BorderCorner*>append(&scan.corners, 1, sizeof(BorderCorner)))[0] = BorderCorner(
        row, column, NO_CORNER, NO_CORNER, False)
    return scan.corners.count - 1


cdef inline int add_crossing(BorderScan* scan, const Cells* cells, int row,
                             int column) except -1 nogil:
    """Adds the one or two corners at a crossing of lines."""
    cdef bint before = is_solid(cells, row - 1, column - 1), left = is_solid(cells, row, column - 1)
    cdef bint below = is_solid(cells, row - 1, column), after = is_solid(cells, row, column)
    cdef int* column_start = scan.column_starts + column
    cdef int first = add_corner(scan, row, column), second
    close_edge(scan, &scan.row_start, first, left)
    if before != after or left != below:
        close_edge(scan, column_start, first, before)
        return 0
    second = add_corner(scan, row, column)
    close_edge(scan, &scan.row_start, second, left)
    close_edge(scan, column_start, first if before else second, before)
    close_edge(scan, column_start, second if before else first, before)
    (<BorderCorner*>scan.corners.items)[first].twin = second
    (<BorderCorner*>scan.corners.items)[second].twin = first
    return 0


cdef inline int find_corners(BorderScan* scan, const Cells* cells) except -1 nogil:
    cdef Window bounds = cells.root.bounds
    cdef uint64_t low, high, last_low, last_high, crossings
    cdef int row, word
    for row in range(bounds.first_row, bounds.end_row + 1):
        check_interrupt(window_width(bounds))
        last_low = last_high = 0
        for word in range(bounds.first_column // LEAF_SIDE, bounds.end_column // LEAF_SIDE + 1):
            low = word_at(cells, row - 1, word * LEAF_SIDE)
            high = word_at(cells, row, word * LEAF_SIDE)
            last_low, last_high = low << 1 | last_low >> 63, high << 1 | last_high >> 63
            # A corner has an edge along each of its two lines.
            crossings = (((low ^ last_low) | (high ^ last_high))
                         & ((low ^ high) | (last_low ^ last_high)))
            while crossings:
                add_crossing(scan, cells, row, word * LEAF_SIDE + lowest_bit(crossings))
                crossings &= crossings - 1
            last_low, last_high = low, high
    return 0


cdef struct Border:
    # As a polygon holds its rings.
    Vec* ring
    int* following
    int count


cdef inline void add_ring(Border* border, const Lattice* lattice, BorderCorner* corners,
                          const int* path, int size) noexcept nogil:
    cdef BorderCorner* corner
    cdef int i
    for i in range(size):
        corner = corners + path[i]
        corner.following, corner.is_on_path = NO_CORNER, False
        border.ring[border.count + i] = vec(line_at(lattice.x, corner.column),
                                            line_at(lattice.y, corner.row))
        border.following[border.count + i] = border.count + (i + 1) % size
    border.count += size


cdef inline void follow_rings(Border* border, const Lattice* lattice, BorderCorner* corners,
                              int count, int* path) noexcept nogil:
    cdef int first, corner, twin, size, cut
    for first in range(count):
        corner, size = first, 0
        while corners[corner].following != NO_CORNER and not corners[corner].is_on_path:
            twin = corners[corner].twin
            if twin != NO_CORNER and corners[twin].is_on_path:
                cut = size - 1
                while path[cut] != twin:
                    cut -= 1
                add_ring(border, lattice, corners, path + cut, size - cut)
                size = cut
            path[size], corners[corner].is_on_path = corner, True
            size += 1
            corner = corners[corner].following
        add_ring(border, lattice, corners, path, size)


cdef inline int trace_border(const Cells* cells, const Lattice* lattice,
                             Border* border) except -1 nogil:
    """For cells of which some are solid. Free the border's two arrays, after an error too."""
    cdef BorderScan scan = BorderScan(new_buffer(), NO_CORNER, NULL)
    cdef int* path = NULL
    cdef int column
    border.ring, border.following, border.count = NULL, NULL, 0
    try:
        scan.column_starts = <int*>allocate(cells.columns + 1, sizeof(int))
        for column in range(cells.columns + 1):
            scan.column_starts[column] = NO_CORNER
        find_corners(&scan, cells)
        path = <int*>allocate(scan.corners.count, sizeof(int))
        border.ring = <Vec*>allocate(scan.corners.count, sizeof(Vec))
        border.following = <int*>allocate(scan.corners.count, sizeof(int))
        follow_rings(border, lattice, <BorderCorner*>scan.corners.items, scan.corners.count, path)
    finally:
        free(path)
        free(scan.column_starts)
        free(scan.corners.items)
    return 0
