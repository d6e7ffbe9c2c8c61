# Whether a grid meets, holds or lies in another shape. Exact.
#
# The general method walks down the grid's quadtree, and asks the ordinary kernel about each square
# as a rectangle. A square that the shape misses is dropped whole, so the cost follows the shape's
# border and not its bounds. The kernel is passed in, because it is also what calls these functions.
#
# A grid's interior is that of its cells, and the seams and crossings between solid cells. Only a
# shape with no area can meet those and no cell's interior. The free cells have an interior in the
# same way, and a grid holds a shape exactly if the shape's interior stays out of that.

from collide._engine.base.aabb cimport safely_grown
from collide._engine.base.signals cimport check_interrupt
from collide._engine.grid.cells cimport (
    ALL_FREE, ALL_SOLID, LEAF_SIDE, PARTLY_SOLID, Cells, Occupancy, Square, has_free_cell,
    has_solid_cell, occupancy_of, quarter_of, square_at, square_window,
)
from collide._engine.grid.footprint cimport (
    CLEAR_OF_CELLS, MAY_MEET_CELLS, MEETS_CELLS, Verdict, filter_capsule, filter_disc, filter_frame,
)
from collide._engine.grid.grid cimport lattice_of, shape_window
from collide._engine.grid.masks cimport filter_masks, have_same_cell_size, shifts_between
from collide._engine.grid.squares cimport covering_squares
from collide._engine.grid.window cimport (
    Lattice, Window, all_cells, cells_meeting, common_window, has_cells, merged_window, window_of,
)
from collide._engine.overlap.filters cimport frame_of
from collide._engine.overlap.rule cimport Rule, rule_of
from collide._engine.shape.geom cimport Geom, is_box
from collide._engine.shape.kind cimport GRID, POINT, is_disc_kind, is_line_kind

ctypedef int (*RuleKernel)(const Geom*, const Geom*, Rule) except -1 nogil
ctypedef int (*HoldKernel)(const Geom*, const Geom*) except -1 nogil


cdef struct CellSearch:
    # For a solid cell that meets a shape, or for a free one.
    const Cells* cells
    Lattice lattice
    bint solid
    const Geom* shape
    Rule rule
    RuleKernel intersects


cdef inline int window_meets(const CellSearch* search, Window w, Rule rule) except -1 nogil:
    cdef Geom rect
    shape_window(&rect, &search.lattice, w)
    return search.intersects(&rect, search.shape, rule)


cdef inline bint is_all_sought(const CellSearch* search, Window w) noexcept nogil:
    return not (has_free_cell(search.cells, w) if search.solid else has_solid_cell(search.cells, w))


cdef inline int meets_seams(const CellSearch* search, int row, int column) except -1 nogil:
    """Tries each block of up to two by two cells that holds this one."""
    cdef int up, across
    cdef Window block
    for up in range(-1, 2):
        for across in range(-1, 2):
            block = merged_window(window_of(row, column, 1, 1),
                                  window_of(row + up, column + across, 1, 1))
            if is_all_sought(search, block) and window_meets(search, block, search.rule):
                return True
    return False


cdef inline bint is_all_area(const Geom* g) noexcept nogil:
    """True only if no part of it is a line or a point."""
    return g.winding != 0 or g.radius > 0 or g.kind == GRID


cdef inline int square_meets(const CellSearch* search, Square square) except -1 nogil:
    cdef Window w = common_window(square_window(square), all_cells(&search.lattice))
    cdef Occupancy occupancy = occupancy_of(search.cells, square)
    cdef int quarter
    check_interrupt(4)
    if (occupancy == (ALL_FREE if search.solid else ALL_SOLID) or not has_cells(w)
            or not window_meets(search, w, rule_of(True, search.rule.margin))):
        return False
    if occupancy != PARTLY_SOLID:
        if search.rule.touching or window_meets(search, w, search.rule):
            return True
        if is_all_area(search.shape):
            return False
        if square.level == 0:
            return meets_seams(search, square.row, square.column)
    for quarter in range(4):
        if square_meets(search, quarter_of(square, quarter)):
            return True
    return False


cdef inline int search_cells(const CellSearch* search, Window near) except -1 nogil:
    cdef Square squares[4]
    cdef int i
    if has_cells(near):
        for i in range(covering_squares(near, 0, squares)):
            if square_meets(search, squares[i]):
                return True
    return False


cdef inline bint is_upright_box(const Geom* g) noexcept nogil:
    """Whether it is exactly its bounds."""
    return g.kind == POINT or (is_box(g) and (g.axis.x == 0 or g.axis.y == 0))


cdef inline Verdict filter_shape(const CellSearch* search) noexcept nogil:
    cdef const Geom* g = search.shape
    cdef const Lattice* lattice = &search.lattice
    cdef double margin = search.rule.margin
    cdef Lattice other
    if is_disc_kind(g.kind):
        return filter_disc(search.cells, lattice, g.corners[0], g.radius + margin, search.solid)
    if is_line_kind(g.kind):
        return filter_capsule(search.cells, lattice, g.corners[0], g.corners[1], g.radius + margin,
                              search.solid)
    if is_box(g) and margin == 0:
        return filter_frame(search.cells, lattice, frame_of(g), search.solid)
    if g.kind == GRID and margin == 0 and search.solid:
        other = lattice_of(g)
        if have_same_cell_size(lattice, &other):
            return filter_masks(search.cells, g.cells, NULL,
                                shifts_between(lattice.x, other.x, search.rule.touching),
                                shifts_between(lattice.y, other.y, search.rule.touching))
    return MAY_MEET_CELLS


cdef inline int grid_intersects(const Geom* grid, const Geom* shape, Rule rule,
                                RuleKernel intersects) except -1 nogil:
    """For a shape that is no compound."""
    cdef CellSearch search = CellSearch(grid.cells, lattice_of(grid), True, shape, rule, intersects)
    if rule.margin == 0 and is_upright_box(shape) and (rule.touching or shape.winding):
        return has_solid_cell(grid.cells, cells_meeting(&search.lattice, shape.box, rule.touching))
    if shape.kind == GRID:
        check_interrupt(<long long>shape.cells.rows * shape.cells.columns // LEAF_SIDE)
    cdef Verdict verdict = filter_shape(&search)
    if verdict != MAY_MEET_CELLS:
        return verdict == MEETS_CELLS
    cdef Window near = cells_meeting(&search.lattice, safely_grown(shape.box, rule.margin), True)
    if shape.kind == POINT and not rule.touching:
        return not has_free_cell(grid.cells, near)
    return has_solid_cell(grid.cells, near) and search_cells(
        &search, common_window(near, grid.cells.root.bounds))


cdef inline int grid_contains(const Geom* grid, const Geom* shape, RuleKernel intersects,
                              HoldKernel contains) except -1 nogil:
    """For a shape that is neither empty nor a compound."""
    cdef CellSearch search = CellSearch(grid.cells, lattice_of(grid), False, shape,
                                        rule_of(False, 0), intersects)
    cdef Window near = cells_meeting(&search.lattice, shape.box, True)
    cdef Geom bounds
    if shape.kind == POINT:
        return has_solid_cell(grid.cells, near)
    cdef Verdict verdict = filter_shape(&search)
    if verdict != MAY_MEET_CELLS:
        return verdict == CLEAR_OF_CELLS
    shape_window(&bounds, &search.lattice, grid.cells.root.bounds)
    if not contains(&bounds, shape):
        return False
    if is_upright_box(shape) and shape.winding:
        return not has_free_cell(grid.cells, cells_meeting(&search.lattice, shape.box, False))
    return not (has_free_cell(grid.cells, near) and search_cells(
        &search, common_window(near, all_cells(&search.lattice))))


cdef inline int holds_square(const Geom* container, const Geom* grid, Square square,
                             HoldKernel contains) except -1 nogil:
    cdef Occupancy occupancy = occupancy_of(grid.cells, square)
    cdef Lattice lattice = lattice_of(grid)
    cdef Geom rect
    cdef int quarter
    check_interrupt(4)
    if occupancy == ALL_FREE:
        return True
    shape_window(&rect, &lattice, common_window(square_window(square), grid.cells.root.bounds))
    if contains(container, &rect):
        return True
    if occupancy == ALL_SOLID:
        return False
    for quarter in range(4):
        if not holds_square(container, grid, quarter_of(square, quarter), contains):
            return False
    return True


cdef inline int holds_grid(const Geom* container, const Geom* grid,
                           HoldKernel contains) except -1 nogil:
    return holds_square(container, grid, square_at(0, 0, grid.cells.level), contains)
