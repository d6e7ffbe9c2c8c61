# Chooses the levels of the spatial hash: groups boxes by size, so that each group gets cells that
# suit it.
#
# Boxes are tallied by the binary exponent of their longer side. From the largest down, classes join
# one level for as long as its average box still fills a fair share of a cell. A cell is a little
# larger than the level's largest box, which is what the hash relies on.

from libc.string cimport memset

from collide._engine.base.aabb cimport AABB, empty_box, is_empty, longer_side, magnitude, merged
from collide._engine.base.constants cimport HASH_CELL_GROWTH, HASH_RANGE, MIN_EXTENT
from collide._engine.base.vec cimport bits_of, greater


cdef enum:
    MAX_LEVELS = 16
    SIZE_CLASSES = 1200  # a class for each binary exponent, up to well past 1e50


cdef struct Boxes:
    AABB* boxes  # an empty one is left out
    int count
    void* memory  # `spatial_hash_size(count)` bytes for the index to use


cdef struct Levels:
    int count
    AABB extent
    double cell_sizes[MAX_LEVELS]
    unsigned char of_class[SIZE_CLASSES]  # set only if there are several levels


cdef inline int size_class(AABB b) noexcept nogil:
    """The biased binary exponent of its longer side."""
    return min(<int>(bits_of(longer_side(b)) >> 52 & 0x7FF), SIZE_CLASSES - 1)


cdef inline int level_of(const Levels* levels, AABB b) noexcept nogil:
    return levels.of_class[size_class(b)] if levels.count > 1 else 0


cdef struct Tally:
    double count
    double largest
    double area  # the sum of the squared sizes


cdef inline void add_box(Tally* tally, AABB b) noexcept nogil:
    tally.count += 1
    tally.largest = greater(tally.largest, longer_side(b))
    tally.area += longer_side(b) * longer_side(b)


cdef inline Tally joined(Tally a, Tally b) noexcept nogil:
    a.count, a.largest, a.area = a.count + b.count, greater(a.largest, b.largest), a.area + b.area
    return a


cdef inline bint suits_one_grid(Tally tally) noexcept nogil:
    """Whether the average box fills a fair share of a cell that holds the largest."""
    return 12 * tally.area >= tally.count * tally.largest * tally.largest


cdef inline bint split_by_class(Levels* levels, const Boxes* sets, int sides,
                                double smallest) noexcept nogil:
    cdef Tally classes[SIZE_CLASSES]
    cdef Tally level
    cdef int side, i
    memset(classes, 0, sizeof(classes))
    for side in range(sides):
        for i in range(sets[side].count):
            if not is_empty(sets[side].boxes[i]):
                add_box(classes + size_class(sets[side].boxes[i]), sets[side].boxes[i])
    levels.count = 0
    for i in range(SIZE_CLASSES - 1, -1, -1):
        if classes[i].count == 0:
            continue
        if levels.count and (level.largest <= smallest
                             or suits_one_grid(joined(level, classes[i]))):
            level = joined(level, classes[i])
        elif levels.count == MAX_LEVELS:
            return False
        else:
            level = classes[i]
            levels.cell_sizes[levels.count] = level.largest
            levels.count += 1
        levels.of_class[i] = levels.count - 1
    return True


cdef inline bint choose_levels(Levels* levels, const Boxes* sets, int sides) noexcept nogil:
    """Returns False if the sizes are too varied."""
    cdef AABB extent = empty_box()
    cdef Tally everything
    cdef int side, i
    everything.count = everything.largest = everything.area = 0
    for side in range(sides):
        for i in range(sets[side].count):
            if not is_empty(sets[side].boxes[i]):
                add_box(&everything, sets[side].boxes[i])
                extent = merged(extent, sets[side].boxes[i])
    # With smaller cells, rounding would misplace a box by more than the slack added below.
    cdef double smallest = greater(magnitude(extent) / HASH_RANGE, MIN_EXTENT)
    levels.extent, levels.count, levels.cell_sizes[0] = extent, 1, everything.largest
    if not suits_one_grid(everything) and not split_by_class(levels, sets, sides, smallest):
        return False
    for i in range(levels.count):
        levels.cell_sizes[i] = HASH_CELL_GROWTH * greater(levels.cell_sizes[i], smallest)
    return True
