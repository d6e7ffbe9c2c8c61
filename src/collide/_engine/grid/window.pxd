# Ranges of cells, and the lines that bound them.
#
# Line k of an axis is the rounded `origin + k * step`, and cell k lies between lines k and k + 1.
# Rounding is monotone, so the lines never fall out of order and the cells leave no cracks. A
# coordinate is placed among the lines by a division, which is then checked against the lines.

from libc.stdint cimport uint64_t

from collide._engine.base.aabb cimport AABB, box
from collide._engine.base.constants cimport MAX_GRID_SIDE
from collide._engine.base.vec cimport clamp


cdef struct Window:
    # The cells from the first row and column up to, but not including, the end ones.
    int first_row
    int first_column
    int end_row
    int end_column


cdef struct Lines:
    double origin
    double step
    int cells  # there is one more line than this


cdef struct Lattice:
    # Where a grid's cells are.
    Lines x
    Lines y


cdef inline Window window_of(int row, int column, int rows, int columns) noexcept nogil:
    cdef Window w
    w.first_row, w.first_column = row, column
    w.end_row, w.end_column = row + rows, column + columns
    return w


cdef inline Window no_window() noexcept nogil:
    """Holds no cell, and changes no union."""
    return window_of(MAX_GRID_SIDE, MAX_GRID_SIDE, -MAX_GRID_SIDE, -MAX_GRID_SIDE)


cdef inline bint has_cells(Window w) noexcept nogil:
    return (w.first_row < w.end_row) & (w.first_column < w.end_column)


cdef inline int window_height(Window w) noexcept nogil:
    return w.end_row - w.first_row


cdef inline int window_width(Window w) noexcept nogil:
    return w.end_column - w.first_column


cdef inline Window common_window(Window a, Window b) noexcept nogil:
    a.first_row, a.end_row = max(a.first_row, b.first_row), min(a.end_row, b.end_row)
    a.first_column = max(a.first_column, b.first_column)
    a.end_column = min(a.end_column, b.end_column)
    return a


cdef inline Window merged_window(Window a, Window b) noexcept nogil:
    a.first_row, a.end_row = min(a.first_row, b.first_row), max(a.end_row, b.end_row)
    a.first_column = min(a.first_column, b.first_column)
    a.end_column = max(a.end_column, b.end_column)
    return a


cdef inline uint64_t bits_between(int first, int end) noexcept nogil:
    """For 0 <= first < end <= 64."""
    return (~<uint64_t>0 << first) & (~<uint64_t>0 >> (64 - end))


cdef inline double line_at(Lines lines, double k) noexcept nogil:
    return lines.origin + k * lines.step


cdef inline bint is_below(double line, double value, bint or_on) noexcept nogil:
    return line <= value if or_on else line < value


cdef inline int bisect_lines(Lines lines, double value, bint or_on) noexcept nogil:
    cdef int low = 0, high = lines.cells + 1, middle
    while low < high:
        middle = (low + high) // 2
        if is_below(line_at(lines, middle), value, or_on):
            low = middle + 1
        else:
            high = middle
    return low


cdef inline int lines_below(Lines lines, double value, bint or_on) noexcept nogil:
    """How many of the lines are below the value."""
    cdef int k = <int>clamp((value - lines.origin) / lines.step, 0, lines.cells)
    if not is_below(line_at(lines, k), value, or_on):
        if k == 0 or is_below(line_at(lines, k - 1), value, or_on):
            return k
    elif k == lines.cells or not is_below(line_at(lines, k + 1), value, or_on):
        return k + 1
    return bisect_lines(lines, value, or_on)


cdef inline Window cells_meeting(const Lattice* lattice, AABB b, bint touching) noexcept nogil:
    """Exactly the cells that meet the box, or without `touching` those that overlap it.

    Where the box leaves the grid, the window takes in one row or column beyond it.
    """
    cdef Window w
    w.first_row = lines_below(lattice.y, b.min_y, not touching) - 1
    w.first_column = lines_below(lattice.x, b.min_x, not touching) - 1
    w.end_row = lines_below(lattice.y, b.max_y, touching)
    w.end_column = lines_below(lattice.x, b.max_x, touching)
    return w


cdef inline Window all_cells(const Lattice* lattice) noexcept nogil:
    return window_of(0, 0, lattice.y.cells, lattice.x.cells)


cdef inline AABB window_box(const Lattice* lattice, Window w) noexcept nogil:
    return box(line_at(lattice.x, w.first_column), line_at(lattice.y, w.first_row),
               line_at(lattice.x, w.end_column), line_at(lattice.y, w.end_row))
