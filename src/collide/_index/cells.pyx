"""Builds the grid of small trees that rays and sweeps march through."""

from libc.math cimport sqrt
from libc.stdlib cimport free

from collide._geom.memory cimport allocate, allocate_zeros
from collide._geom.vec cimport (
    Box, centre_of, greater, grown, longer_side, magnitude, negated, shifted, vec,
)
from collide._index.tree cimport Builder, Item, Node, build_node


cdef struct Span:
    int first[2]
    int last[2]


cdef inline Span span_of(const Cells* cells, Box b) noexcept nogil:
    cdef Span span
    b = shifted(grown(b, 0.1 * cells.size), negated(cells.corner))
    span.first[0] = cell_along(cells, b.min_x, cells.columns)
    span.first[1] = cell_along(cells, b.min_y, cells.rows)
    span.last[0] = cell_along(cells, b.max_x, cells.columns)
    span.last[1] = cell_along(cells, b.max_y, cells.rows)
    return span


cdef bint plan_cells(Cells* cells, const Box* boxes, int count, Box around) noexcept nogil:
    """About one box a cell. Returns False if the boxes would each be in too many."""
    cdef double width = around.max_x - around.min_x, height = around.max_y - around.min_y
    cdef double sides = 0, entries = 0
    cdef Span span
    cdef int i
    for i in range(count):
        sides += longer_side(boxes[i])
    cells.size = greater(greater(sqrt(1.3 * width * height / count), 1.1 * sides / count),
                         (width + height) / min(count, 10000))
    if not cells.size > 1e-8 * magnitude(around) + 1e-100:
        return False
    cells.scale = 1 / cells.size
    cells.corner = vec(around.min_x - 0.1 * cells.size, around.min_y - 0.1 * cells.size)
    cells.columns, cells.rows = <int>(width * cells.scale + 1.2), <int>(height * cells.scale + 1.2)
    for i in range(count):
        span = span_of(cells, boxes[i])
        entries += (span.last[0] - span.first[0] + 1.0) * (span.last[1] - span.first[1] + 1)
    return entries <= 8.0 * count


cdef void deal(const Cells* cells, const Box* boxes, int count, int* ends,
               Item* items) noexcept nogil:
    """Steps each cell's end on once for each of its boxes, and lists them if `items` is set."""
    cdef Span span
    cdef int row, cell, i
    for i in range(count):
        span = span_of(cells, boxes[i])
        for row in range(span.first[1], span.last[1] + 1):
            for cell in range(row * cells.columns + span.first[0],
                              row * cells.columns + span.last[0] + 1):
                if items != NULL:
                    items[ends[cell]].centre, items[ends[cell]].number = centre_of(boxes[i]), i
                ends[cell] += 1


cdef Cells* filled_cells(const Cells* plan, const Box* boxes, int count,
                         int* ends) except NULL nogil:
    cdef int cell_count = plan.columns * plan.rows, occupied = 0, entries = 0, cell, start
    cdef size_t nodes = cell_count
    cdef Builder builder
    cdef Cells* cells
    deal(plan, boxes, count, ends, NULL)
    for cell in range(cell_count):
        occupied += ends[cell] > 0
        nodes += 2 * ends[cell] // 3 if ends[cell] > 4 else 0
        ends[cell], entries = entries, entries + ends[cell]
    if 8 * occupied < cell_count and cell_count > 256:  # a tree crosses empty space in one step
        return <Cells*>allocate_zeros(1, sizeof(Cells))
    cdef Item* items = <Item*>allocate(entries, sizeof(Item))
    try:
        cells = <Cells*>allocate(nodes + 1, sizeof(Node))
        cells[0] = plan[0]
        cells.nodes = <Node*>cells + 1
        builder.boxes, builder.nodes, builder.node_count = boxes, cells.nodes, cell_count
        deal(plan, boxes, count, ends, items)
        for cell in range(cell_count):
            start = ends[cell - 1] if cell else 0
            build_node(&builder, cell, items + start, ends[cell] - start, 0)
        return cells
    finally:
        free(items)


cdef Cells* build_cells(const Box* boxes, int count, Box around) except NULL nogil:
    """No box may be empty. One `free` releases the cells."""
    cdef Cells plan
    if not plan_cells(&plan, boxes, count, around):
        return <Cells*>allocate_zeros(1, sizeof(Cells))
    cdef int* ends = <int*>allocate_zeros(plan.columns * plan.rows, sizeof(int))
    try:
        return filled_cells(&plan, boxes, count, ends)
    finally:
        free(ends)
