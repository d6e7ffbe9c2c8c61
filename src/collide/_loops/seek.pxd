# Finds the boxes that meet, several at a time: in a grid, or among all.

from libc.string cimport memcpy

from collide._geom.platform cimport prefetch
from collide._geom.vec cimport Box, is_empty
from collide._index.grid cimport Grid, Layer, Level, coordinate
from collide._index.levels cimport Boxes
from collide._index.sink cimport SCAN_WIDTH, SINK_SIZE, Columns, Sink, columns_at, set_column_box


cdef extern from "wide.h" nogil:
    const int WIDTH
    int wide_between(const float* low, float top, const float* high, float bottom)
    int list_set_lanes(int* out, int start, int mask)


cdef enum:
    FEW_BOXES = 16  # in a level; so few are quicker to scan than to look up


cdef struct Seeker:
    # One box that looks for others.
    float min_x
    float min_y
    float max_x
    float max_y
    int place
    int side


cdef inline Seeker seeker_at(const Columns* columns, int at, int side) noexcept nogil:
    cdef Seeker seeker
    seeker.min_x, seeker.min_y = columns.min_x[at], columns.min_y[at]
    seeker.max_x, seeker.max_y = columns.max_x[at], columns.max_y[at]
    seeker.place, seeker.side = at, side
    return seeker


cdef inline int lanes_meeting(const Columns* columns, int at, Seeker seeker) noexcept nogil:
    return (wide_between(columns.min_x + at, seeker.max_x, columns.max_x + at, seeker.min_x)
            & wide_between(columns.min_y + at, seeker.max_y, columns.max_y + at, seeker.min_y))


cdef struct Outlet:
    # A sink, with its count in a register: read from memory, it waits on every pair written.
    Sink* sink
    int count


cdef inline int scan(const Columns* columns, int start, int stop, Seeker seeker,
                     Outlet* outlet) except -1 nogil:
    """Most ranges fit one step, and a step has no branch that depends on the boxes."""
    cdef Sink* sink = outlet.sink
    cdef int own[SCAN_WIDTH]
    cdef int lanes, lane
    for lane in range(WIDTH):
        own[lane] = seeker.place
    while True:
        lanes = lanes_meeting(columns, start, seeker) & ((1 << min(stop - start, WIDTH)) - 1)
        memcpy(&sink.items[seeker.side][outlet.count], own, WIDTH * sizeof(int))
        outlet.count += list_set_lanes(&sink.items[1 - seeker.side][outlet.count], start, lanes)
        if outlet.count >= SINK_SIZE:
            sink.count, outlet.count = outlet.count, 0
            sink.flush(sink)
        start += WIDTH
        if start >= stop:
            return 0


cdef inline int list_boxes(const Boxes* boxes) noexcept nogil:
    """Puts the boxes that are not empty in columns, and returns how many."""
    cdef Columns columns = columns_at(boxes.memory, boxes.count)
    cdef const Box* given = boxes.boxes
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


cdef inline int scan_all(Columns seekers, int side, int start, int stop, Columns others, int count,
                         Sink* sink) except -1 nogil:
    """That range of the seekers against `count` others, which may be the seekers themselves."""
    cdef Outlet outlet
    cdef int at
    outlet.sink, outlet.count = sink, sink.count
    for at in range(start, stop):
        scan(&others, at + 1 if seekers.item == others.item else 0, count,
             seeker_at(&seekers, at, side), &outlet)
    sink.count = outlet.count
    return 0


cdef inline int scan_cells(const Columns* columns, const Level* level, int start, unsigned int end,
                           Seeker seeker, Outlet* outlet) except -1 nogil:
    """From the position `start` up to the cell `end`, which may be round the table's end."""
    scan(columns, start, level.starts[min(end, level.mask + 1)], seeker, outlet)
    if end > level.mask + 1:
        scan(columns, level.first, level.starts[end & level.mask], seeker, outlet)
    return 0


cdef inline int scan_own_level(const Layer* layer, Level level, int start, int stop,
                               Outlet* outlet) except -1 nogil:
    """Looks only ahead and in the next row, so that each pair is found once."""
    cdef Columns columns = layer.columns
    cdef Seeker seeker
    cdef unsigned int above
    cdef int at
    for at in range(start, stop):
        seeker, above = seeker_at(&columns, at, 0), (layer.cells[at] + level.width - 1) & level.mask
        scan_cells(&columns, &level, at + 1, layer.cells[at] + 2, seeker, outlet)
        scan_cells(&columns, &level, level.starts[above], above + 3, seeker, outlet)
    return 0


cdef inline int scan_other_level(const Layer* layer, int side, int start, int stop,
                                 const Layer* other, Level level, Outlet* outlet) except -1 nogil:
    """For seekers that are no larger than that level's cells."""
    cdef Columns columns = other.columns
    cdef Seeker seeker
    cdef unsigned int left, low, span, row, cell
    cdef Box b
    cdef int at
    for at in range(start, stop if level.stop > level.first else start):
        seeker = seeker_at(&layer.columns, at, side)
        if level.stop - level.first <= FEW_BOXES:
            scan(&columns, level.first, level.stop, seeker, outlet)
            continue
        prefetch(layer.boxes + layer.columns.item[min(at + 16, stop - 1)])
        b = layer.boxes[layer.columns.item[at]]
        left, low = coordinate(&level, b.min_x) - 1, coordinate(&level, b.min_y) - 1
        span = min(coordinate(&level, b.max_x) - left + 1, 3)
        for row in range(min(coordinate(&level, b.max_y) - low + 1, 3)):
            cell = ((low + row) * level.width + left) & level.mask
            scan_cells(&columns, &level, level.starts[cell], cell + span, seeker, outlet)
    return 0


cdef inline int scan_grid(const Grid* grid, Py_ssize_t start, Py_ssize_t stop,
                          Sink* sink) except -1 nogil:
    """Finds the partners of that range of the seekers."""
    cdef const Layer* layer
    cdef const Layer* other
    cdef int side, own, coarser, first, last
    cdef Outlet outlet
    outlet.sink, outlet.count = sink, sink.count
    sink.names[0] = grid.layers[0].columns.item
    sink.names[1] = grid.layers[grid.sides - 1].columns.item
    for side in range(grid.sides):
        layer = &grid.layers[side]
        other = &grid.layers[grid.sides - 1 - side]
        for own in range(grid.level_count):
            first, last = max(start, layer.levels[own].first), min(stop, layer.levels[own].stop)
            if grid.sides == 1:
                scan_own_level(layer, layer.levels[own], first, last, &outlet)
            # Between two sets, the first side seeks in its own level too.
            for coarser in range(own + (grid.sides == 2 and side == 0)):
                scan_other_level(layer, side, first, last, other, other.levels[coarser], &outlet)
        start, stop = start - layer.count, stop - layer.count
    sink.count = outlet.count
    return 0
