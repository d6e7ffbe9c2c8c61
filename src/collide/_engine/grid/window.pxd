# Ranges of cells, and the lines that bound them.
#
# Line k of an axis is the rounded `origin + k * step`, and cell k lies between lines k and k + 1.
# Rounding is monotone, so the lines never fall out of order and the cells leave no cracks. A
# coordinate is placed among the lines by a division, which is then checked against the lines.

from libc.math cimport fabs
from libc.stdint cimport uint64_t

from collide._engine.base.aabb cimport AABB, box
from collide._engine.base.constants cimport GRID_SLACK, MAX_GRID_SIDE, MIN_CELL_SIZE, WIDEST_MARGIN
from collide._engine.base.vec cimport Vec, bits_of, clamp, vec


cdef extern from * nogil:
    # Adding 1.5 * 2**52 rounds to a whole number, and leaves it in the low bits.
    const double ROUNDER "6755399441055744.0"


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


cdef inline double nearest_whole(double x) noexcept nogil:
    """For under 2**51. Unlike C's `rint`, it is inline and vectorises on every processor."""
    return (x + ROUNDER) - ROUNDER


cdef inline int low_int(double x) noexcept nogil:
    """The nearest int. Unlike a cast, it is defined for any double: then as some int or other."""
    return <int><unsigned int>bits_of(x + ROUNDER)


cdef inline double line_at(Lines lines, double k) noexcept nogil:
    return lines.origin + k * lines.step


cdef inline int lines_below(Lines lines, double value, bint or_on) noexcept nogil:
    """How many of the lines are below the value, by bisection."""
    cdef int low = 0, high = lines.cells + 1, middle
    while low < high:
        middle = (low + high) // 2
        if line_at(lines, middle) < value or (or_on and line_at(lines, middle) == value):
            low = middle + 1
        else:
            high = middle
    return low


cdef inline double error_in_cells(const Lattice* lattice, Vec scale, Vec size) noexcept nogil:
    """More than rounding moves a line, or a point with coordinates up to `size`, in cells.

    `scale` is the inverse of the steps. The error is large too if products of those may underflow.
    """
    cdef double least = MIN_CELL_SIZE / GRID_SLACK
    return GRID_SLACK * (
        (size.x + fabs(lattice.x.origin) + least) * scale.x + lattice.x.cells + 2
        + (size.y + fabs(lattice.y.origin) + least) * scale.y + lattice.y.cells + 2)


cdef inline bint is_well_spaced(const Lattice* lattice) noexcept nogil:
    """Whether rounding moves each line by only a small share of a cell."""
    return error_in_cells(lattice, vec(1 / lattice.x.step, 1 / lattice.y.step),
                          vec(0, 0)) < WIDEST_MARGIN


cdef inline int spaced_lines_below(Lines lines, double value, bint or_on) noexcept nogil:
    """As `lines_below`, where only the nearest line can be in doubt."""
    cdef double nearest = clamp(nearest_whole((value - lines.origin) * (1 / lines.step)), 0,
                                lines.cells)
    cdef double line = line_at(lines, nearest)
    return <int>(nearest + (1.0 if (line < value) | (or_on & (line == value)) else 0.0))


cdef inline Window spaced_cells_meeting(const Lattice* lattice, AABB b,
                                        bint touching) noexcept nogil:
    """As `cells_meeting` without a branch, for a lattice that `is_well_spaced`."""
    return Window(spaced_lines_below(lattice.y, b.min_y, not touching) - 1,
                  spaced_lines_below(lattice.x, b.min_x, not touching) - 1,
                  spaced_lines_below(lattice.y, b.max_y, touching),
                  spaced_lines_below(lattice.x, b.max_x, touching))


cdef inline Window cells_meeting(const Lattice* lattice, AABB b, bint touching) noexcept nogil:
    """Exactly the cells that meet the box, or without `touching` those that overlap it.

    Where the box leaves the grid, the window takes in one row or column beyond it.
    """
    if is_well_spaced(lattice):
        return spaced_cells_meeting(lattice, b, touching)
    return Window(lines_below(lattice.y, b.min_y, not touching) - 1,
                  lines_below(lattice.x, b.min_x, not touching) - 1,
                  lines_below(lattice.y, b.max_y, touching),
                  lines_below(lattice.x, b.max_x, touching))


cdef inline Window all_cells(const Lattice* lattice) noexcept nogil:
    return window_of(0, 0, lattice.y.cells, lattice.x.cells)


cdef inline AABB window_box(const Lattice* lattice, Window w) noexcept nogil:
    return box(line_at(lattice.x, w.first_column), line_at(lattice.y, w.first_row),
               line_at(lattice.x, w.end_column), line_at(lattice.y, w.end_row))
