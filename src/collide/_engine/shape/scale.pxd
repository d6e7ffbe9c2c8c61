# Scales a shape about the origin. The result is always a copy, in full.

from libc.math cimport fabs

from collide._engine.base.vec cimport Vec, vec
from collide._engine.grid.grid cimport scaled_cells, scaled_first_cell
from collide._engine.shape.build cimport (
    close_cracks, finish_compound, finish_outline, plain_geom, reserve_like, set_grid,
    set_primitive,
)
from collide._engine.shape.fields cimport Fields
from collide._engine.shape.geom cimport Geom, vertices
from collide._engine.shape.kind cimport (
    CAPSULE, CIRCLE, COMPOUND, GRID, ORIENTED_BOX, RECT, is_line_kind, is_primitive,
)


cdef inline int refuse_uneven_scale() except -1 with gil:
    raise ValueError("scale must be the same on both axes for a shape with a radius")


cdef inline Fields scaled_fields(const Geom* g, Vec factors) noexcept nogil:
    cdef Fields f = g.fields
    cdef Vec size = vec(fabs(factors.x), fabs(factors.y))
    f.position = vec(f.position.x * factors.x, f.position.y * factors.y)
    if g.kind == CIRCLE:
        f.circle.radius *= size.x
    elif g.kind == RECT:
        f.box.width *= factors.x
        f.box.height *= factors.y
    elif g.kind == ORIENTED_BOX:
        f.box.width *= size.y if g.axis.x == 0 else size.x
        f.box.height *= size.x if g.axis.x == 0 else size.y
        if (factors.x < 0) != (factors.y < 0):
            f.box.angle = 0.0 - f.box.angle
    elif is_line_kind(g.kind):
        f.line.end = vec(f.line.end.x * factors.x, f.line.end.y * factors.y)
        f.line.radius *= size.x
    return f


cdef inline int scale_geom(Geom* scaled, const Geom* g, Vec factors) except -1 nogil:
    cdef bint uneven = fabs(factors.x) != fabs(factors.y)
    cdef bint sheared = uneven and g.kind == ORIENTED_BOX and g.axis.x != 0 and g.axis.y != 0
    cdef int i
    if uneven and (g.kind == CIRCLE or g.kind == CAPSULE):
        refuse_uneven_scale()
    if is_primitive(g.kind) and not sheared:
        set_primitive(scaled, g.kind, scaled_fields(g, factors))
        return 0
    if g.kind == GRID:
        set_grid(scaled, scaled_cells(g.cells, factors), scaled_first_cell(g, factors))
        return 0
    g = plain_geom(g)
    reserve_like(scaled, g)
    if g.kind == COMPOUND:
        for i in range(g.count):
            scale_geom(scaled.parts + i, g.parts + i, factors)
            close_cracks(scaled.parts + i, g.parts[i].box, factors, vec(0, 0))
        finish_compound(scaled)
    else:
        for i in range(g.count):
            scaled.ring[i] = vec(vertices(g)[i].x * factors.x, vertices(g)[i].y * factors.y)
        finish_outline(scaled)
    return 0
