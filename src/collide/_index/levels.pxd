from collide._geom.vec cimport Box, bits_of, longer_side


cdef enum:
    MAX_LEVELS = 16
    SIZE_CLASSES = 1200  # a class for each binary exponent, up to well past 1e50


cdef struct Boxes:
    Box* boxes  # an empty one is left out
    int count
    void* memory  # `grid_size(count)` bytes for the grid to use


cdef struct Levels:
    int count
    Box extent
    double cell_sizes[MAX_LEVELS]
    unsigned char of_class[SIZE_CLASSES]  # set only if there are several levels


cdef bint choose_levels(Levels* levels, const Boxes* sets, int sides) noexcept nogil


cdef inline int size_class(Box b) noexcept nogil:
    return min(<int>(bits_of(longer_side(b)) >> 52 & 0x7FF), SIZE_CLASSES - 1)


cdef inline int level_of(const Levels* levels, Box b) noexcept nogil:
    return levels.of_class[size_class(b)] if levels.count > 1 else 0
