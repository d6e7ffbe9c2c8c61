from collide._geom.vec cimport Box, bits_of
from collide._index.levels cimport MAX_LEVELS, Boxes
from collide._index.sink cimport Columns


cdef struct Level:
    double scale  # cells per unit
    unsigned int width
    unsigned int mask  # the number of cells, less one
    int* starts  # of each cell, and of one more
    int first
    int stop


cdef struct Layer:
    # One side's boxes, sorted by level and cell.
    const Box* boxes
    Columns columns
    unsigned int* cells
    int count
    Level levels[MAX_LEVELS]  # coarse to fine


cdef struct Grid:
    int sides  # 1 to pair a set with itself, or 2
    int level_count
    Layer layers[2]


cdef size_t grid_size(int count) noexcept nogil
cdef bint build_grid(Grid* grid, const Boxes* sets, int sides) noexcept nogil
cdef void fill_columns(Grid* grid, Py_ssize_t start, Py_ssize_t stop) noexcept nogil


cdef inline unsigned int coordinate(const Level* level, double x) noexcept nogil:
    """The low bits of the nearest whole number of cells."""
    return <unsigned int>bits_of(x * level.scale + 6755399441055744.0)


cdef inline unsigned int cell_of(const Level* level, Box b) noexcept nogil:
    return (coordinate(level, b.min_y) * level.width + coordinate(level, b.min_x)) & level.mask


cdef inline Py_ssize_t seeker_count(const Grid* grid) noexcept nogil:
    return grid.layers[0].count + (grid.layers[1].count if grid.sides == 2 else 0)
