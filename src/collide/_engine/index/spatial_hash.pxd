# A hierarchical spatial hash: the usual broad phase, with one uniform grid for each range of sizes.
#
# A box goes in the cell of its low corner, and is no larger than a cell, so its partners of the
# same size are in the neighbouring cells, and larger ones are around it in the coarser grids. Cell
# numbers wrap around a table about as long as the boxes are many. So empty space is free: clusters
# that are far apart share the table, and a row or a column winds through it. This file sorts the
# boxes into cells, and `_simd/box_pairs.pxd` scans them.
#
# Source: Ericson, "Real-Time Collision Detection" (2005), sections 7.1 and 7.2.

from libc.math cimport sqrt
from libc.string cimport memset

from collide._engine.base.aabb cimport AABB, is_empty, longer_side
from collide._engine.base.platform cimport COLLIDE_CHECKS, prefetch, require
from collide._engine.base.vec cimport bits_of, clamp
from collide._engine.index.pair_buffer cimport Columns, columns_at, columns_size, set_column_box
from collide._engine.index.size_levels cimport MAX_LEVELS, Boxes, Levels, choose_levels, level_of


cdef struct HashLevel:
    double scale  # cells per unit
    unsigned int width
    unsigned int mask  # the number of cells, less one
    int* starts  # of each cell, and of one more
    int first
    int stop


cdef struct HashLayer:
    # One side's boxes, sorted by level and cell.
    const AABB* boxes
    Columns columns
    unsigned int* cells  # of each box in `columns`; until those are filled, scratch for the sort
    int count
    HashLevel levels[MAX_LEVELS]  # coarse to fine


cdef struct SpatialHash:
    int sides  # 1 to pair a set with itself, or 2
    int level_count
    HashLayer layers[2]


cdef inline unsigned int hash_coordinate(const HashLevel* level, double x) noexcept nogil:
    """The low bits of the nearest whole number of cells.

    Doubles near 1.5 * 2**52 are one apart, so adding that rounds to an integer in the low bits.
    """
    return <unsigned int>bits_of(x * level.scale + 1.5 * 2.0 ** 52)


cdef inline unsigned int hash_cell(const HashLevel* level, AABB b) noexcept nogil:
    return (hash_coordinate(level, b.min_y) * level.width
            + hash_coordinate(level, b.min_x)) & level.mask


cdef inline Py_ssize_t query_count(const SpatialHash* grid) noexcept nogil:
    return grid.layers[0].count + (grid.layers[1].count if grid.sides == 2 else 0)


cdef enum:
    AHEAD = 32  # how many items early to prefetch
    MIN_CELLS = 64
    MAX_CROWD = 64  # in the average box's cell; past that a tree is the better index


cdef inline size_t spatial_hash_size(int count) noexcept nogil:
    return columns_size(count) + 4 * (3 * <size_t>count + MAX_LEVELS * (MIN_CELLS + 2))


cdef inline int* lay_out_level(HashLevel* level, double cell_size, AABB extent, int count,
                               int* table) noexcept nogil:
    """Gives the level its part of the table, and returns the rest."""
    cdef unsigned int cells = MIN_CELLS
    while cells < <unsigned int>count:
        cells *= 2
    cdef double columns = clamp((extent.max_x - extent.min_x) / cell_size + 3, 3, 1.2 * sqrt(cells))
    level.scale, level.mask, level.starts = 1 / cell_size, cells - 1, table
    # Five more than a multiple of eight spreads columns and both diagonals over the table.
    level.width = (<unsigned int>columns + 2) // 8 * 8 + 5
    memset(table, 0, (cells + 1) * sizeof(int))
    return table + cells + 1


cdef inline void lay_out_levels(HashLayer* layer, const Boxes* boxes,
                                const Levels* levels) noexcept nogil:
    cdef int counts[MAX_LEVELS]
    cdef int* table = <int*>(layer.cells + boxes.count)
    cdef int i
    memset(counts, 0, sizeof(counts))
    if levels.count == 1:
        counts[0] = boxes.count
    else:
        for i in range(boxes.count):
            if not is_empty(boxes.boxes[i]):
                counts[level_of(levels, boxes.boxes[i])] += 1
    for i in range(levels.count):
        table = lay_out_level(layer.levels + i, levels.cell_sizes[i], levels.extent, counts[i],
                              table)


cdef inline bint total_cells(HashLevel* level, int first) noexcept nogil:
    """Turns the counts into each cell's end. Returns False if the cells are crowded."""
    cdef long long crowding = 0
    cdef int total = first
    cdef unsigned int cell
    for cell in range(level.mask + 2):
        crowding += <long long>level.starts[cell] * level.starts[cell]
        total += level.starts[cell]
        level.starts[cell] = total
    level.first, level.stop = first, total
    return crowding <= <long long>MAX_CROWD * (total - first)


cdef inline bint sort_layer(HashLayer* layer, const Boxes* boxes,
                            const Levels* levels) noexcept nogil:
    """A counting sort. It moves only item numbers: `fill_columns` fetches the boxes."""
    cdef int* table = layer.levels[0].starts
    cdef unsigned int* slots = layer.cells
    cdef const HashLevel* level
    cdef int* items = layer.columns.item
    cdef int count = boxes.count, i
    for i in range(count):
        slots[i] = <unsigned int>-1
        if not is_empty(boxes.boxes[i]):
            level = layer.levels + level_of(levels, boxes.boxes[i])
            slots[i] = <unsigned int>(level.starts - table) + hash_cell(level, boxes.boxes[i])
    for i in range(count):
        prefetch(table + <int>slots[min(i + AHEAD, count - 1)])
        if slots[i] != <unsigned int>-1:
            table[slots[i]] += 1
    layer.count = 0
    for i in range(levels.count):
        if not total_cells(layer.levels + i, layer.count):
            return False
        layer.count = layer.levels[i].stop
    for i in range(count - 1, -1, -1):
        prefetch(table + <int>slots[max(i - AHEAD, 0)])
        if slots[i] != <unsigned int>-1:
            table[slots[i]] -= 1
            slots[i] = table[slots[i]]
    for i in range(count):
        prefetch(items + <int>slots[min(i + AHEAD, count - 1)])
        if slots[i] != <unsigned int>-1:
            items[slots[i]] = i
    return True


cdef inline bint build_spatial_hash(SpatialHash* grid, const Boxes* sets, int sides) noexcept nogil:
    """Returns False if a grid does not suit these boxes. If it does, `fill_columns` is next."""
    cdef Levels levels
    cdef HashLayer* layer
    cdef int side
    if not choose_levels(&levels, sets, sides):
        return False
    grid.sides, grid.level_count = sides, levels.count
    for side in range(sides):
        layer = grid.layers + side
        layer.boxes = sets[side].boxes
        layer.columns = columns_at(sets[side].memory, sets[side].count)
        layer.cells = <unsigned int*>(<char*>sets[side].memory + columns_size(sets[side].count))
        lay_out_levels(layer, sets + side, &levels)
        if not sort_layer(layer, sets + side, &levels):
            return False
        if COLLIDE_CHECKS:
            validate_layer(layer, &levels)
    return True


cdef inline void validate_layer(const HashLayer* layer, const Levels* levels) noexcept nogil:
    cdef const HashLevel* level
    cdef unsigned int cell
    cdef AABB b
    cdef int k, at
    for k in range(levels.count):
        level = layer.levels + k
        for at in range(level.first, level.stop):
            b = layer.boxes[layer.columns.item[at]]
            cell = hash_cell(level, b)
            require(level.starts[cell] <= at < level.starts[cell + 1], "a box is in its own cell")
            require(longer_side(b) * level.scale < 1, "a box is smaller than its cell")


cdef inline void fill_level(const HashLayer* layer, const HashLevel* level, int start,
                            int stop) noexcept nogil:
    cdef HashLevel own = level[0]
    cdef AABB b
    cdef int at
    for at in range(start, stop):
        prefetch(layer.boxes + layer.columns.item[min(at + AHEAD, stop - 1)])
        b = layer.boxes[layer.columns.item[at]]
        set_column_box(&layer.columns, at, b)
        layer.cells[at] = hash_cell(&own, b)


cdef inline void fill_columns(SpatialHash* grid, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    """For that range of the queries, so that threads can share the work."""
    cdef const HashLevel* level
    cdef int side, k
    for side in range(grid.sides):
        for k in range(grid.level_count):
            level = grid.layers[side].levels + k
            fill_level(grid.layers + side, level, max(start, level.first), min(stop, level.stop))
        start, stop = start - grid.layers[side].count, stop - grid.layers[side].count
