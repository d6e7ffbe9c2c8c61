# Sets or clears the cells of a grid whose centres lie in a shape. Exact.
#
# A centre is the rounded `origin + (k + 0.5) * step`. In each leaf, the centres are tried a square
# at a time: none is in the shape if it misses the box around them, and all are if it holds the box.
# A circle, as most craters are, is filled row by row, and only the centres on its rim are tried.

from libc.math cimport fabs
from libc.stdint cimport uint64_t

from collide._engine.base.aabb cimport edge_box, is_empty
from collide._engine.base.constants cimport WIDEST_MARGIN
from collide._engine.base.platform cimport lowest_bit
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.vec cimport Vec, clamp, same, vec
from collide._engine.grid.cells cimport LEAF_SIDE, Cells, Square, quarter_of, square_window
from collide._engine.grid.footprint cimport Footprint, Run, disc_footprint, disc_run
from collide._engine.grid.grid cimport lattice_of, shape_box
from collide._engine.grid.paint cimport Brush, painted_cells
from collide._engine.grid.window cimport (
    Lattice, Window, all_cells, bits_between, cells_meeting, common_window, has_cells, line_at,
    low_int, no_window, window_width,
)
from collide._engine.index.bvh cimport NO_ITEM
from collide._engine.overlap.contains cimport geom_contains
from collide._engine.overlap.intersects cimport meets
from collide._engine.shape.build cimport part_at
from collide._engine.shape.fields cimport fields_of
from collide._engine.shape.geom cimport Geom, clear, shape_primitive
from collide._engine.shape.items cimport Nearby, next_nearby, start_nearby
from collide._engine.shape.kind cimport CIRCLE, COMPOUND, POINT, POLYLINE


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


cdef inline uint64_t centres_in_disc(const Footprint* f, double x, double y,
                                     double error) noexcept nogil:
    """The bits of a row, with the disc made larger by `error`. (x, y) is its centre from there."""
    cdef Run run = disc_run(f, y, error)
    cdef int first = low_int(clamp(x + run.low + 0.5, 0, LEAF_SIDE))
    cdef int end = low_int(clamp(x + run.high + 0.5, 0, LEAF_SIDE))
    return bits_between(first, end) if first < end and fabs(y) <= f.half.y + error else 0


cdef inline int mark_disc(const Stencil* stencil, const Footprint* f, Square leaf,
                          uint64_t* marks) except -1 nogil:
    cdef Window w = common_window(square_window(leaf), stencil.reach)
    cdef uint64_t columns = bits_between(w.first_column - leaf.column, w.end_column - leaf.column)
    cdef uint64_t inside, rim
    cdef int row
    for row in range(w.first_row, w.end_row):
        inside = centres_in_disc(f, f.centre.x - leaf.column, f.centre.y - row, -f.error)
        rim = centres_in_disc(f, f.centre.x - leaf.column, f.centre.y - row, f.error) & ~inside
        marks[row - leaf.row] = inside & columns
        while rim:
            mark_square(stencil, Square(row, leaf.column + lowest_bit(rim), 0), marks)
            rim &= rim - 1
    return 0


cdef inline int mark_stencil(const void* source, Square leaf, uint64_t* marks) except -1 nogil:
    cdef const Stencil* stencil = <const Stencil*>source
    cdef const Geom* shape = stencil.shape
    cdef Footprint f
    if shape.kind == CIRCLE:
        f = disc_footprint(&stencil.lattice, shape.corners[0], vec(shape.radius, shape.radius))
        if f.error < WIDEST_MARGIN:
            return mark_disc(stencil, &f, leaf, marks)
    return mark_square(stencil, leaf, marks)


cdef inline Cells* carved_cells(const Geom* grid, const Geom* shape, bint solid) except NULL nogil:
    cdef Stencil stencil = Stencil(shape, lattice_of(grid), no_window())
    if not is_empty(shape.box):
        stencil.reach = common_window(all_cells(&stencil.lattice),
                                      cells_meeting(&stencil.lattice, shape.box, True))
    cdef Brush brush = Brush(mark_stencil, &stencil, stencil.reach, solid)
    return painted_cells(grid.cells, &brush)
