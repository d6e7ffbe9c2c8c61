# The broad phase of `pairs`: finds the AABBs that meet, in a spatial hash or by brute force.
#
# One query box is compared with WIDTH others in a few vector instructions. The others lie in
# columns of float32, rounded outwards, so no pair is missed; the narrow phase drops any extra ones.
#
# The hash is a hierarchical grid (Ericson, Real-Time Collision Detection, 7.2). A box is filed
# once, in the cell of its low corner, at a level whose cells are at least as large as it is. Its
# partners are therefore in the neighbouring cells. Boxes are sorted by cell, so a run of cells
# along a row is one range of the columns. Each box searches its own level and the coarser ones
# only.

from libc.string cimport memcpy

from collide._engine.base.aabb cimport AABB, is_empty
from collide._engine.base.platform cimport prefetch
from collide._engine.index.pair_buffer cimport (
    PAIR_BUFFER_SIZE, SCAN_WIDTH, Columns, PairBuffer, columns_at, set_column_box,
)
from collide._engine.index.size_levels cimport Boxes
from collide._engine.index.spatial_hash cimport HashLayer, HashLevel, SpatialHash, hash_coordinate


cdef extern from "wide.h" nogil:
    const int WIDTH
    int wide_between(const float* low, float top, const float* high, float bottom)
    int list_set_bits(int* out, int start, int mask)


cdef enum:
    FEW_BOXES = 16  # in a level; so few are quicker to scan than to look up


cdef struct QueryBox:
    # One box that looks for others. `side` says which column of the pairs takes its `place`.
    float min_x
    float min_y
    float max_x
    float max_y
    int place
    int side


cdef inline QueryBox query_box_at(const Columns* columns, int at, int side) noexcept nogil:
    cdef QueryBox query
    query.min_x, query.min_y = columns.min_x[at], columns.min_y[at]
    query.max_x, query.max_y = columns.max_x[at], columns.max_y[at]
    query.place, query.side = at, side
    return query


cdef inline int meeting_mask(const Columns* columns, int at, QueryBox query) noexcept nogil:
    return (wide_between(columns.min_x + at, query.max_x, columns.max_x + at, query.min_x)
            & wide_between(columns.min_y + at, query.max_y, columns.max_y + at, query.min_y))


cdef struct PairWriter:
    # A PairBuffer with a local copy of its count, which can then stay in a register. The count in
    # memory would have to be read again after every pair that is written.
    PairBuffer* sink
    int count


cdef inline int scan_range(const Columns* columns, int start, int stop, QueryBox query,
                           PairWriter* writer) except -1 nogil:
    """Most ranges fit one step, and a step has no branch that depends on the boxes."""
    cdef PairBuffer* sink = writer.sink
    cdef int own[SCAN_WIDTH]
    cdef int mask, k
    for k in range(WIDTH):
        own[k] = query.place
    while True:
        mask = meeting_mask(columns, start, query) & ((1 << min(stop - start, WIDTH)) - 1)
        memcpy(&sink.items[query.side][writer.count], own, WIDTH * sizeof(int))
        writer.count += list_set_bits(&sink.items[1 - query.side][writer.count], start, mask)
        if writer.count >= PAIR_BUFFER_SIZE:
            sink.count, writer.count = writer.count, 0
            sink.flush(sink)
        start += WIDTH
        if start >= stop:
            return 0


cdef inline int list_boxes(const Boxes* boxes) noexcept nogil:
    """Puts the boxes that are not empty in columns, and returns how many."""
    cdef Columns columns = columns_at(boxes.memory, boxes.count)
    cdef const AABB* given = boxes.boxes
    cdef int count = boxes.count, kept = 0, i
    for i in range(count):
        set_column_box(&columns, i, given[i])
        kept += not is_empty(given[i])
    if kept == count:  # as is usual, and then the loop above is all that it takes
        return count
    kept = 0
    for i in range(count):
        set_column_box(&columns, kept, given[i])
        columns.item[kept] = i
        kept += not is_empty(given[i])
    return kept


cdef inline int scan_all(Columns queries, int side, int start, int stop, Columns others, int count,
                         PairBuffer* sink) except -1 nogil:
    """That range of the queries against `count` others, which may be the queries themselves."""
    cdef PairWriter writer
    cdef int at, first_other
    writer.sink, writer.count = sink, sink.count
    for at in range(start, stop):
        first_other = at + 1 if queries.item == others.item else 0
        scan_range(&others, first_other, count, query_box_at(&queries, at, side), &writer)
    sink.count = writer.count
    return 0


cdef inline int scan_cells(const Columns* columns, const HashLevel* level, int start,
                           unsigned int end, QueryBox query, PairWriter* writer) except -1 nogil:
    """From the position `start` up to the cell `end`, which may be round the table's end."""
    scan_range(columns, start, level.starts[min(end, level.mask + 1)], query, writer)
    if end > level.mask + 1:
        scan_range(columns, level.first, level.starts[end & level.mask], query, writer)
    return 0


cdef inline int scan_own_level(const HashLayer* layer, HashLevel level, int start, int stop,
                               PairWriter* writer) except -1 nogil:
    """Looks only ahead and in the next row, so that each pair is found once."""
    cdef Columns columns = layer.columns
    cdef QueryBox query
    cdef unsigned int above
    cdef int at
    for at in range(start, stop):
        query = query_box_at(&columns, at, 0)
        above = (layer.cells[at] + level.width - 1) & level.mask
        scan_cells(&columns, &level, at + 1, layer.cells[at] + 2, query, writer)
        scan_cells(&columns, &level, level.starts[above], above + 3, query, writer)
    return 0


cdef inline int scan_other_level(const HashLayer* layer, int side, int start, int stop,
                                 const HashLayer* other, HashLevel level,
                                 PairWriter* writer) except -1 nogil:
    """For query boxes that are no larger than that level's cells."""
    cdef Columns columns = other.columns
    cdef QueryBox query
    cdef unsigned int left, low, span, row, cell
    cdef AABB b
    cdef int at
    if level.stop <= level.first:
        return 0
    for at in range(start, stop):
        query = query_box_at(&layer.columns, at, side)
        if level.stop - level.first <= FEW_BOXES:
            scan_range(&columns, level.first, level.stop, query, writer)
            continue
        prefetch(layer.boxes + layer.columns.item[min(at + 16, stop - 1)])
        b = layer.boxes[layer.columns.item[at]]
        left, low = hash_coordinate(&level, b.min_x) - 1, hash_coordinate(&level, b.min_y) - 1
        span = min(hash_coordinate(&level, b.max_x) - left + 1, 3)
        for row in range(min(hash_coordinate(&level, b.max_y) - low + 1, 3)):
            cell = ((low + row) * level.width + left) & level.mask
            scan_cells(&columns, &level, level.starts[cell], cell + span, query, writer)
    return 0


cdef inline int scan_spatial_hash(const SpatialHash* grid, Py_ssize_t start, Py_ssize_t stop,
                                  PairBuffer* sink) except -1 nogil:
    """Finds the partners of that range of the boxes, counted through both layers."""
    cdef const HashLayer* layer
    cdef const HashLayer* other
    cdef int side, own, searched, coarser, first, last
    cdef PairWriter writer
    writer.sink, writer.count = sink, sink.count
    sink.names[0] = grid.layers[0].columns.item
    sink.names[1] = grid.layers[grid.sides - 1].columns.item
    for side in range(grid.sides):
        layer = &grid.layers[side]
        other = &grid.layers[grid.sides - 1 - side]
        for own in range(grid.level_count):
            first, last = max(start, layer.levels[own].first), min(stop, layer.levels[own].stop)
            if grid.sides == 1:
                scan_own_level(layer, layer.levels[own], first, last, &writer)
            # Between two sets, the first side searches its own level too.
            searched = own + 1 if grid.sides == 2 and side == 0 else own
            for coarser in range(searched):
                scan_other_level(layer, side, first, last, other, other.levels[coarser], &writer)
        start, stop = start - layer.count, stop - layer.count
    sink.count = writer.count
    return 0
