# A grid as a shape: its cells, and in its fields the first cell's corner and size.

from libc.math cimport fabs
from libc.stdlib cimport free

from collide._engine.base.aabb cimport AABB, empty_box, magnitude, point_box
from collide._engine.base.constants cimport MAX_GRID_ORIGIN, MAX_MAGNITUDE
from collide._engine.base.vec cimport Vec, greater, lesser, vec
from collide._engine.grid.cells cimport (
    LEVELS_PER_NODE, PATCH_LEVEL, Cells, has_solid_cell, retain_cells,
)
from collide._engine.grid.paint cimport Mirror, drawn_cells, mark_mirrored
from collide._engine.grid.window cimport Lattice, Window, all_cells, cells_meeting, window_box
from collide._engine.shape.fields cimport BoxFields, Fields, fields_of, rect_corner
from collide._engine.shape.geom cimport Geom, clear
from collide._engine.shape.kind cimport GRID, RECT


cdef inline Lattice lattice_of(const Geom* grid) noexcept nogil:
    cdef Lattice lattice
    lattice.x.origin, lattice.y.origin = grid.fields.box.x, grid.fields.box.y
    lattice.x.step, lattice.y.step = grid.fields.box.width, grid.fields.box.height
    lattice.x.cells, lattice.y.cells = grid.cells.columns, grid.cells.rows
    return lattice


cdef inline void shape_grid(Geom* g, Cells* cells, Fields first_cell) noexcept nogil:
    """Sets the geometry of `g`, which must own no memory. It takes over a reference to `cells`."""
    g.kind, g.cells, g.fields, g.axis = GRID, cells, first_cell, vec(1, 0)
    g.count, g.winding, g.radius = 0, 0, 0
    cdef Lattice lattice = lattice_of(g)
    g.box = window_box(&lattice, cells.root.bounds) if cells.root.any_solid else empty_box()


cdef inline bint grid_is_valid(const Geom* grid) noexcept nogil:
    """As for other shapes, a move keeps it valid if it keeps its bounds within the limit."""
    cdef BoxFields cell = grid.fields.box
    return (0 < lesser(cell.width, cell.height) and greater(
        cell.width, cell.height) <= MAX_MAGNITUDE and fabs(cell.x) <= MAX_GRID_ORIGIN
            and fabs(cell.y) <= MAX_GRID_ORIGIN and magnitude(grid.box) <= MAX_MAGNITUDE)


cdef inline Fields scaled_first_cell(const Geom* grid, Vec factors) noexcept nogil:
    """A mirrored axis starts from its other end."""
    cdef Lattice lattice = lattice_of(grid)
    cdef AABB whole = window_box(&lattice, all_cells(&lattice))
    return fields_of((whole.max_x if factors.x < 0 else whole.min_x) * factors.x + 0.0,
                     (whole.max_y if factors.y < 0 else whole.min_y) * factors.y + 0.0,
                     lattice.x.step * fabs(factors.x), lattice.y.step * fabs(factors.y), 0)


cdef inline Cells* scaled_cells(Cells* cells, Vec factors) except NULL nogil:
    cdef Mirror mirror = Mirror(cells, factors.x < 0, factors.y < 0)
    if factors.x == 0 or factors.y == 0:
        with gil:
            raise ValueError("scale must not be zero for a Grid")
    if mirror.flips_x or mirror.flips_y:
        return drawn_cells(cells.rows, cells.columns, mark_mirrored, &mirror)
    return retain_cells(cells)


cdef inline void shape_box(Geom* rect, AABB b) noexcept nogil:
    """Makes unset memory a RECT with exactly these bounds and corners.

    Its width and height are rounded, which the filters that read them allow for.
    """
    cdef int corner
    clear(rect)
    rect.kind, rect.count, rect.box, rect.axis = RECT, 4, b, vec(1, 0)
    rect.fields = fields_of(b.min_x, b.min_y, b.max_x - b.min_x, b.max_y - b.min_y, 0)
    rect.winding = (b.min_x < b.max_x) & (b.min_y < b.max_y)
    for corner in range(4):
        rect.corners[corner] = rect_corner(b, corner)


cdef inline void shape_window(Geom* rect, const Lattice* lattice, Window w) noexcept nogil:
    shape_box(rect, window_box(lattice, w))


cdef inline bint grid_holds_point(const Geom* grid, Vec p) noexcept nogil:
    cdef Lattice lattice = lattice_of(grid)
    return has_solid_cell(grid.cells, cells_meeting(&lattice, point_box(p), True))


cdef inline long long cell_index(const Cells* cells, int row, int column) noexcept nogil:
    return <long long>row * cells.columns + column


cdef inline void free_patch_table(void* table, int level) noexcept nogil:
    """Frees the radix tree of `pieces.pxd`, or the part of it for a square of that level."""
    cdef int part
    if table != NULL and level > PATCH_LEVEL:
        for part in range(64):
            free_patch_table((<void**>table)[part], level - LEVELS_PER_NODE)
    free(table)
