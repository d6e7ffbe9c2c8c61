# Sets or clears the cells of a grid whose centres lie in a shape. Exact.
#
# A centre is the rounded `origin + (k + 0.5) * step`. In each leaf, the centres are tried a square
# at a time: none is in the shape if it misses the box around them, and all are if it holds the box.

from libc.stdint cimport uint64_t

from collide._engine.base.aabb cimport edge_box, is_empty
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.vec cimport Vec, same, vec
from collide._engine.grid.cells cimport LEAF_SIDE, Cells, Square, quarter_of, square_window
from collide._engine.grid.grid cimport lattice_of, shape_box
from collide._engine.grid.paint cimport Brush, painted_cells
from collide._engine.grid.window cimport (
    Lattice, Window, all_cells, bits_between, cells_meeting, common_window, has_cells, line_at,
    no_window, window_width,
)
from collide._engine.index.bvh cimport NO_ITEM
from collide._engine.overlap.contains cimport geom_contains
from collide._engine.overlap.intersects cimport meets
from collide._engine.shape.build cimport part_at
from collide._engine.shape.fields cimport fields_of
from collide._engine.shape.geom cimport Geom, clear, shape_primitive
from collide._engine.shape.items cimport Nearby, next_nearby, start_nearby
from collide._engine.shape.kind cimport COMPOUND, POINT, POLYLINE


cdef struct Stencil:
    const Geom* shape
    Lattice lattice
    Window reach


cdef inline int one_part_holds(const Geom* shape, const Geom* rect) except -1 nogil:
    cdef Nearby parts
    cdef int part
    if shape.kind != COMPOUND:
        return shape.kind != POLYLINE and geom_contains(shape, rect)
    start_nearby(&parts, shape, rect.box)
    while (part := next_nearby(&parts)) != NO_ITEM:
        if one_part_holds(part_at(shape, part), rect):
            return True
    return False


cdef inline void shape_centres(Geom* g, const Lattice* lattice, Window w) noexcept nogil:
    """Makes unset memory the box around the centres of a window, or its one centre."""
    cdef Vec first = vec(line_at(lattice.x, w.first_column + 0.5),
                         line_at(lattice.y, w.first_row + 0.5))
    cdef Vec last = vec(line_at(lattice.x, w.end_column - 0.5), line_at(lattice.y, w.end_row - 0.5))
    if same(first, last):
        clear(g)
        shape_primitive(g, POINT, fields_of(first.x, first.y, 0, 0, 0), vec(1, 0))
    else:
        shape_box(g, edge_box(first, last))


cdef inline int mark_square(const Stencil* stencil, Square square, uint64_t* marks) except -1 nogil:
    cdef Window w = common_window(square_window(square), stencil.reach)
    cdef Geom centres
    cdef int first = w.first_column % LEAF_SIDE, row, quarter
    if not has_cells(w):
        return 0
    check_interrupt(4)
    shape_centres(&centres, &stencil.lattice, w)
    if not meets(stencil.shape, &centres):
        return 0
    if centres.kind == POINT or one_part_holds(stencil.shape, &centres):
        for row in range(w.first_row, w.end_row):
            marks[row % LEAF_SIDE] |= bits_between(first, first + window_width(w))
    else:
        for quarter in range(4):
            mark_square(stencil, quarter_of(square, quarter), marks)
    return 0


cdef inline int mark_stencil(const void* source, Square leaf, uint64_t* marks) except -1 nogil:
    return mark_square(<const Stencil*>source, leaf, marks)


cdef inline Cells* carved_cells(const Geom* grid, const Geom* shape, bint solid) except NULL nogil:
    cdef Stencil stencil = Stencil(shape, lattice_of(grid), no_window())
    if not is_empty(shape.box):
        stencil.reach = common_window(all_cells(&stencil.lattice),
                                      cells_meeting(&stencil.lattice, shape.box, True))
    cdef Brush brush = Brush(mark_stencil, &stencil, stencil.reach, solid)
    return painted_cells(grid.cells, &brush)
