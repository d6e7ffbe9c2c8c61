# What a ray cast needs to know of a grid.

from collide._engine.base.aabb cimport centre_of
from collide._engine.base.vec cimport Vec, sign, vec
from collide._engine.grid.cells cimport is_solid
from collide._engine.grid.grid cimport lattice_of
from collide._engine.grid.window cimport Lattice, window_box, window_of
from collide._engine.shape.geom cimport Geom


cdef inline Vec border_normal(const Geom* grid, long long index, Vec point, Vec normal,
                              Vec direction) noexcept nogil:
    """At a cell's corner, a ray may be said to hit the seam that ends there. This gives the normal
    of the cell's other side at that corner instead.
    """
    cdef Lattice lattice = lattice_of(grid)
    cdef int row = index // grid.cells.columns, column = index % grid.cells.columns
    cdef Vec centre = centre_of(window_box(&lattice, window_of(row, column, 1, 1)))
    if normal.x == 0 and direction.x != 0 and normal.y != 0:
        if is_solid(grid.cells, row + sign(point.y - centre.y), column):
            return vec(-sign(direction.x), 0)
    elif normal.y == 0 and direction.y != 0 and normal.x != 0:
        if is_solid(grid.cells, row, column + sign(point.x - centre.x)):
            return vec(0, -sign(direction.y))
    return normal
