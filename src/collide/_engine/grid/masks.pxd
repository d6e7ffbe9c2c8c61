# Whether two grids with cells of one size meet, by ANDing their words. Exact where it answers.
#
# Along each axis, a cell of one grid meets the cells of the other at a few fixed shifts: two if
# their lines are clearly apart, and if the lines coincide one, or three when touching counts. Where
# rounding could make that differ from cell to cell, the general method must decide.

from libc.math cimport fabs
from libc.stdint cimport uint64_t
from libc.string cimport memcpy, memset

from collide._engine.base.constants cimport (
    GRID_SLACK, MAX_GRID_SIDE, MAX_SHORT, MIN_CELL_SIZE, SHORT_UNIT, WIDEST_MARGIN,
)
from collide._engine.base.vec cimport clamp
from collide._engine.grid.cells cimport LEAF_SIDE, Cells, leaf_window, leaves_under, solid_rows
from collide._engine.grid.footprint cimport CLEAR_OF_CELLS, MAY_MEET_CELLS, MEETS_CELLS, Verdict
from collide._engine.grid.window cimport (
    Lattice, Lines, Window, common_window, has_cells, nearest_whole,
)


cdef struct Shifts:
    # Cell k of the second grid meets cells k + first to k + last of the first.
    int first
    int last  # below `first` if that is not known


cdef inline bint is_short_number(double x) noexcept nogil:
    """Whether it is a multiple of SHORT_UNIT. It must be under 2**51 of those."""
    return nearest_whole(x / SHORT_UNIT) * SHORT_UNIT == x


cdef inline Shifts shifts_between(Lines a, Lines b, bint touching) noexcept nogil:
    """For lines with the same step."""
    cdef double scale = 1 / a.step, offset = (b.origin - a.origin) * scale
    cdef double size = fabs(a.origin) + fabs(b.origin) + (a.cells + b.cells) * a.step
    cdef double error = (GRID_SLACK * size + MIN_CELL_SIZE) * scale
    cdef double nearest = clamp(nearest_whole(offset), -2 * MAX_GRID_SIDE, 2 * MAX_GRID_SIDE)
    cdef double rest = offset - nearest
    cdef bint are_short = is_short_number(a.origin) & is_short_number(b.origin) & is_short_number(
        a.step)
    cdef bint coincide = (a.origin == b.origin) | (
        are_short & (a.origin + nearest * a.step == b.origin))
    cdef bint is_known = (size < MAX_SHORT) & (error < WIDEST_MARGIN) & (
        coincide | (fabs(rest) > error))
    cdef double below = <double>touching if coincide else 1.0 if rest < 0 else 0.0
    cdef double above = <double>touching if coincide else 1.0 if rest > 0 else 0.0
    return Shifts(<int>(nearest - below), <int>(nearest + (above if is_known else -2)))


cdef inline bint words_meet(const uint64_t* a, const uint64_t* b, int count,
                            int shift) noexcept nogil:
    """With b's bits moved up by `shift`, which is within a word either way."""
    cdef uint64_t met = 0
    cdef int up = max(shift, 0), down = max(-shift, 0), i
    for i in range(count):
        met |= a[i] & b[i] << up >> down
    return met != 0


cdef inline bint leaf_meets_grid(const Cells* a, const uint64_t* rows, Window w, int first_row,
                                 int first_column) noexcept nogil:
    """`rows` are a leaf's, whose first cell is at that row and column of `a`.

    Only the window is compared, which lies within that leaf.
    """
    cdef const uint64_t* own
    cdef int row, column, start, end
    cdef Window leaves = leaves_under(w)
    for row in range(leaves.first_row, leaves.end_row):
        start, end = max(w.first_row, row * LEAF_SIDE), min(w.end_row, (row + 1) * LEAF_SIDE)
        for column in range(leaves.first_column, leaves.end_column):
            own = solid_rows(a, start, column * LEAF_SIDE)
            if own != NULL and words_meet(own + start % LEAF_SIDE, rows + (start - first_row),
                                          end - start, first_column - column * LEAF_SIDE):
                return True
    return False


cdef inline Window shifted_window(Window w, int rows, int columns) noexcept nogil:
    return Window(w.first_row + rows, w.first_column + columns, w.end_row + rows,
                  w.end_column + columns)


cdef inline bint share_a_cell(const Cells* a, const Cells* b, int rows, int columns) noexcept nogil:
    """With b moved by so many rows and columns."""
    cdef Window w = common_window(shifted_window(a.root.bounds, -rows, -columns), b.root.bounds)
    cdef const uint64_t* words
    cdef Window leaf
    cdef int row, column
    if not has_cells(w):
        return False
    cdef Window leaves = leaves_under(w)
    for row in range(leaves.first_row, leaves.end_row):
        for column in range(leaves.first_column, leaves.end_column):
            leaf = leaf_window(row, column)
            words = solid_rows(b, leaf.first_row, leaf.first_column)
            if words != NULL and leaf_meets_grid(
                    a, words, shifted_window(common_window(w, leaf), rows, columns),
                    leaf.first_row + rows, leaf.first_column + columns):
                return True
    return False


cdef inline bint have_same_cell_size(const Lattice* a, const Lattice* b) noexcept nogil:
    return (a.x.step == b.x.step) & (a.y.step == b.y.step)


cdef struct PaddedLeaf:
    # A leaf between two free ones. Any shift of it is compared whole, with no branch to mispredict.
    uint64_t rows[3 * LEAF_SIDE]


cdef inline void pad_leaf(PaddedLeaf* padded, const Cells* cells) noexcept nogil:
    memset(padded, 0, sizeof(PaddedLeaf))
    memcpy(&padded.rows[LEAF_SIDE], cells.root.content.rows, LEAF_SIDE * sizeof(uint64_t))


cdef inline bint leaves_share_a_cell(const Cells* a, const PaddedLeaf* b, int rows,
                                     int columns) noexcept nogil:
    cdef int first = LEAF_SIDE - min(max(rows, -LEAF_SIDE), <int>LEAF_SIDE)
    cdef int shift = min(max(columns, 1 - LEAF_SIDE), LEAF_SIDE - 1)
    return (shift == columns) & words_meet(a.root.content.rows, &b.rows[first], LEAF_SIDE, shift)


cdef inline Verdict filter_masks(const Cells* a, const Cells* b, const PaddedLeaf* padded,
                                 Shifts across, Shifts up) noexcept nogil:
    """If each grid is one leaf, `padded` may be b's; else it is NULL."""
    cdef bint met = False
    cdef int rows, columns
    if across.last < across.first or up.last < up.first:
        return MAY_MEET_CELLS
    for rows in range(up.first, up.last + 1):
        for columns in range(across.first, across.last + 1):
            if padded != NULL:
                met |= leaves_share_a_cell(a, padded, rows, columns)
            elif share_a_cell(a, b, rows, columns):
                return MEETS_CELLS
    return MEETS_CELLS if met else CLEAR_OF_CELLS
