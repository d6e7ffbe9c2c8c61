# Searches a grid's solid cells in the order that a probe ranks them, as squares or as rectangles.
#
# This is the best-first search of `index/best_first.pxd` on the quadtree that `cells.pxd` holds.
# It starts from the smallest squares that cover what the probe can reach, so its cost does not
# grow with the grid.
#
# The rectangles are the largest squares that are all solid, and in each other patch of 16 by 16
# cells the greedy ones: a run of a row, taken as far up as it goes. They are disjoint, and depend
# on nothing but the cells.

from libc.math cimport INFINITY, sqrt
from libc.stdint cimport uint64_t
from libc.string cimport memcmp

from collide._engine.base.aabb cimport (
    AABB, grown, magnitude, merged, point_box, safely_grown, shifted,
)
from collide._engine.base.constants cimport INDEX_SLACK, MAX_GRID_LEVEL, MAX_RANK, MAX_REACH, TINY
from collide._engine.base.platform cimport lowest_bit
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.vec cimport Vec, lesser, times
from collide._engine.grid.cells cimport (
    ALL_FREE, ALL_SOLID, LEAF_SIDE, PATCH_LEVEL, PATCH_SIDE, Cells, Occupancy, Square, occupancy_of,
    quarter_of, solid_rows, square_at, square_window,
)
from collide._engine.grid.grid cimport cell_index, lattice_of, shape_window
from collide._engine.grid.window cimport (
    Lattice, Window, bits_between, cells_meeting, common_window, has_cells, window_box,
    window_height, window_of, window_width,
)
from collide._engine.index.best_first cimport Probe, rank_of, still_probe
from collide._engine.shape.geom cimport Geom


cdef enum:
    # Each level that a search goes down leaves at most three squares waiting.
    MAX_WAITING_SQUARES = 4 + 3 * MAX_GRID_LEVEL
    # Each starts a run in its first row, and a row has at most half as many runs as cells.
    MAX_PATCH_RECTANGLES = PATCH_SIDE * 8


cdef struct RankedSquare:
    double rank
    Square square
    Occupancy occupancy


cdef struct Squares:
    # Yields the squares with solid cells that a probe ranks within a shrinking limit.
    const Cells* cells
    Lattice lattice
    Probe probe
    bint by_cell  # if not, it yields patches, and larger squares that are all solid
    bint has_started
    int top
    RankedSquare waiting[MAX_WAITING_SQUARES]


cdef inline void start_squares(Squares* search, const Geom* grid, Probe probe,
                               bint by_cell) noexcept nogil:
    search.cells, search.lattice, search.probe = grid.cells, lattice_of(grid), probe
    search.by_cell, search.has_started, search.top = by_cell, False, 0


cdef inline int covering_squares(Window w, int least_level, Square* squares) noexcept nogil:
    """Up to four small squares that together cover a window with cells. Returns how many."""
    cdef int level = least_level, count = 0, row, column
    while 1 << level < max(window_height(w), window_width(w)):
        level += 1
    for row in range(w.first_row >> level, ((w.end_row - 1) >> level) + 1):
        for column in range(w.first_column >> level, ((w.end_column - 1) >> level) + 1):
            squares[count] = Square(row << level, column << level, level)
            count += 1
    return count


cdef inline AABB probe_reach(const Probe* probe, double limit) noexcept nogil:
    """A box that meets every box that the probe ranks within the limit."""
    cdef AABB reach = probe.box
    if not probe.moving:
        return safely_grown(reach, sqrt(limit) + sqrt(TINY))
    reach = merged(reach, shifted(reach, times(probe.velocity, lesser(limit, MAX_REACH))))
    return grown(reach, 2 * INDEX_SLACK * magnitude(reach))


cdef inline void offer_square(Squares* search, int bottom, Square square, Occupancy occupancy,
                              double limit) noexcept nogil:
    """Keeps the squares above `bottom` sorted, with the best rank on top."""
    if occupancy == ALL_FREE:
        return
    cdef double rank = rank_of(&search.probe, window_box(&search.lattice, common_window(
        square_window(square), search.cells.root.bounds)))
    cdef int at = search.top
    if not rank <= limit:
        return
    while at > bottom and search.waiting[at - 1].rank <= rank:
        search.waiting[at] = search.waiting[at - 1]
        at -= 1
    search.waiting[at] = RankedSquare(rank, square, occupancy)
    search.top += 1


cdef inline Square largest_solid_square(const Cells* cells, Square square) noexcept nogil:
    cdef Square parent
    while square.level < cells.level:
        parent = square_at(square.row, square.column, square.level + 1)
        if occupancy_of(cells, parent) != ALL_SOLID:
            break
        square = parent
    return square


cdef inline bint is_waiting(const Squares* search, Square square) noexcept nogil:
    cdef int i
    for i in range(search.top):
        if memcmp(&search.waiting[i].square, &square, sizeof(Square)) == 0:
            return True
    return False


cdef inline void offer_first_squares(Squares* search, double limit) noexcept nogil:
    cdef Square squares[4]
    cdef Occupancy occupancy
    cdef int i
    cdef Window reach = common_window(search.cells.root.bounds, cells_meeting(
        &search.lattice, probe_reach(&search.probe, limit), True))
    search.has_started = True
    if not has_cells(reach):
        return
    for i in range(covering_squares(reach, 0 if search.by_cell else PATCH_LEVEL, squares)):
        occupancy = occupancy_of(search.cells, squares[i])
        if occupancy == ALL_SOLID and not search.by_cell:
            squares[i] = largest_solid_square(search.cells, squares[i])
            if is_waiting(search, squares[i]):
                continue
        offer_square(search, 0, squares[i], occupancy, limit)


cdef inline bint next_square(Squares* search, double limit, RankedSquare* found) noexcept nogil:
    cdef Square quarter
    cdef int bottom, i
    limit = lesser(limit, MAX_RANK)
    if not search.has_started and limit >= 0:
        offer_first_squares(search, limit)
    while search.top:
        search.top -= 1
        found[0] = search.waiting[search.top]
        if found.rank > limit:
            continue
        if found.square.level == 0 or not search.by_cell and (
                found.square.level == PATCH_LEVEL or found.occupancy == ALL_SOLID):
            return True
        bottom = search.top
        for i in range(4):
            quarter = quarter_of(found.square, i)
            offer_square(search, bottom, quarter, occupancy_of(search.cells, quarter), limit)
    return False


cdef struct Patch:
    # The solid cells of a square that are not yet in a rectangle.
    Square square
    bint is_whole  # all of them are, and are solid; `rows` is then not used
    int next_row
    unsigned int rows[PATCH_SIDE]


cdef inline void open_patch(Patch* patch, const Cells* cells,
                            const RankedSquare* found) noexcept nogil:
    cdef Square square = found.square
    cdef const uint64_t* rows
    cdef int row
    patch.square, patch.is_whole, patch.next_row = square, found.occupancy == ALL_SOLID, PATCH_SIDE
    if not patch.is_whole:
        rows = solid_rows(cells, square.row, square.column) + square.row % LEAF_SIDE
        for row in range(PATCH_SIDE):
            patch.rows[row] = rows[row] >> square.column % LEAF_SIDE & bits_between(0, PATCH_SIDE)
        patch.next_row = 0


cdef inline bint take_rectangle(Patch* patch, Window* w) noexcept nogil:
    cdef int row = patch.next_row, end
    cdef unsigned int word, lowest, run
    if patch.is_whole:
        patch.is_whole, w[0] = False, square_window(patch.square)
        return True
    while row < PATCH_SIDE and patch.rows[row] == 0:
        row += 1
    patch.next_row = end = row
    if row == PATCH_SIDE:
        return False
    # Adding the lowest bit carries it through its run.
    word = patch.rows[row]
    lowest = word & (0 - word)
    run = word & ~(word + lowest)
    while end < PATCH_SIDE and patch.rows[end] & run == run:
        patch.rows[end] ^= run
        end += 1
    w[0] = window_of(patch.square.row + row, patch.square.column + lowest_bit(run), end - row,
                     lowest_bit(run + lowest) - lowest_bit(run))
    return True


cdef struct RankedRectangle:
    double rank
    Window window


cdef struct Rectangles:
    # Yields the solid rectangles that a probe ranks within a shrinking limit, the best early.
    Squares squares
    int count
    RankedRectangle waiting[MAX_PATCH_RECTANGLES]  # those of one patch, with the best rank last


cdef inline void start_rectangles(Rectangles* search, const Geom* grid, Probe probe) noexcept nogil:
    start_squares(&search.squares, grid, probe, False)
    search.count = 0


cdef inline void rank_rectangles(Rectangles* search, const RankedSquare* found,
                                 double limit) noexcept nogil:
    cdef RankedRectangle rectangle
    cdef Patch patch
    cdef int at
    open_patch(&patch, search.squares.cells, found)
    search.count = 0
    while take_rectangle(&patch, &rectangle.window):
        rectangle.rank = rank_of(&search.squares.probe,
                                 window_box(&search.squares.lattice, rectangle.window))
        if rectangle.rank <= limit:
            at = search.count
            while at > 0 and search.waiting[at - 1].rank < rectangle.rank:
                search.waiting[at] = search.waiting[at - 1]
                at -= 1
            search.waiting[at] = rectangle
            search.count += 1


cdef inline int next_rectangle(Rectangles* search, double limit, Geom* rect) except -1 nogil:
    """Makes unset memory the next RECT. Returns False when there are no more."""
    cdef RankedSquare found
    limit = lesser(limit, MAX_RANK)
    while search.count == 0 or search.waiting[search.count - 1].rank > limit:
        if not next_square(&search.squares, limit, &found):
            return False
        check_interrupt(PATCH_SIDE * PATCH_SIDE)
        rank_rectangles(search, &found, limit)
    search.count -= 1
    shape_window(rect, &search.squares.lattice, search.waiting[search.count].window)
    return True


cdef inline long long nearest_cell(const Geom* grid, Vec p) noexcept nogil:
    """The lowest index among the solid cells that are nearest to a point."""
    cdef Squares search
    cdef RankedSquare found
    cdef long long nearest = -1, index
    # A point of contact is on a cell to within rounding, so a search that near is tried first.
    cdef double least = lesser(grid.fields.box.width, grid.fields.box.height) ** 2 / 16
    cdef int _attempt
    for _attempt in range(2):
        start_squares(&search, grid, still_probe(point_box(p)), True)
        while next_square(&search, least, &found):
            index = cell_index(grid.cells, found.square.row, found.square.column)
            if found.rank < least or nearest < 0 or index < nearest:
                least, nearest = found.rank, index
        if nearest >= 0:
            break
        least = INFINITY
    return nearest
