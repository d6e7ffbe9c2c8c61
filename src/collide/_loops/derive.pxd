# The columns that follow from a block's fields: axes, vertices and bounds.

from collide._geom.rotation cimport axis_at, pose_at
from collide._geom.vec cimport Box, Vec, merged, point_box, vec
from collide._kernels.geom cimport (
    CAPSULE, CIRCLE, OBB, POINT, POLYGON, RECT, SEGMENT, obb_corner, posed_fields, primitive_box,
    rect_box, rect_corner,
)
from collide._loops.lanes cimport (
    PLACED, Lanes, axis_in, bounds_in, fields_in, set_bounds, set_vertex, vertex_in,
)


cdef inline void find_axes(const double* angles, int count, double* cosines,
                           double* sines) noexcept nogil:
    cdef Vec axis
    cdef int i
    for i in range(count):
        axis = axis_at(angles[i])
        cosines[i], sines[i] = axis.x, axis.y


cdef inline void derive_axes(Lanes* lanes) noexcept nogil:
    if lanes.has_axes or lanes.source.kind != OBB:
        return
    lanes.has_axes = True
    find_axes(lanes.field[4], lanes.size, lanes.cosine, lanes.sine)


cdef inline bint holds_placed_rects(const Lanes* lanes) noexcept nogil:
    return lanes.source.form == PLACED and lanes.source.geom.kind == RECT


cdef inline void mend_unturned_rects(Lanes* lanes) noexcept nogil:
    """A Rect placed at angle 0 is still a Rect, whose corners round differently from an OBB's."""
    cdef Box placed
    cdef int corner, i
    for i in range(lanes.size):
        if lanes.pose[2][i] == 0:
            placed = rect_box(posed_fields(RECT, lanes.source.geom.fields,
                                           pose_at(lanes.pose[0][i], lanes.pose[1][i], 0)))
            for corner in range(4):
                set_vertex(lanes, corner, i, rect_corner(placed, corner))


cdef inline void derive_vertices(Lanes* lanes) noexcept nogil:
    cdef int kind = lanes.source.kind, corner, i
    if lanes.has_vertices:
        return
    lanes.has_vertices = True
    if kind == RECT:
        for i in range(lanes.size):
            for corner in range(4):
                set_vertex(lanes, corner, i, rect_corner(rect_box(fields_in(lanes, i)), corner))
    elif kind == OBB:
        derive_axes(lanes)
        for i in range(lanes.size):
            for corner in range(4):
                set_vertex(lanes, corner, i,
                           obb_corner(fields_in(lanes, i), axis_in(lanes, i), corner))
        if holds_placed_rects(lanes):
            mend_unturned_rects(lanes)
    else:
        for corner in range(lanes.source.vertex_count):
            for i in range(lanes.size):
                set_vertex(lanes, corner, i,
                           vec(lanes.field[2 * corner][i], lanes.field[2 * corner + 1][i]))


cdef inline void bound_as(Lanes* lanes, int kind) noexcept nogil:
    cdef int i
    for i in range(lanes.size):
        set_bounds(lanes, i, primitive_box(kind, fields_in(lanes, i), axis_in(lanes, i)))


cdef inline void bound_vertices(Lanes* lanes) noexcept nogil:
    cdef int vertex, i
    for i in range(lanes.size):
        set_bounds(lanes, i, point_box(vertex_in(lanes, 0, i)))
    for vertex in range(1, lanes.source.vertex_count):
        for i in range(lanes.size):
            set_bounds(lanes, i,
                       merged(bounds_in(lanes, i), point_box(vertex_in(lanes, vertex, i))))


cdef inline void derive_bounds(Lanes* lanes) noexcept nogil:
    cdef int kind = lanes.source.kind
    if lanes.has_bounds:
        return
    lanes.has_bounds = True
    if kind == POLYGON or holds_placed_rects(lanes):
        derive_vertices(lanes)
        bound_vertices(lanes)
    elif kind == POINT:
        bound_as(lanes, POINT)
    elif kind == CIRCLE:
        bound_as(lanes, CIRCLE)
    elif kind == RECT:
        bound_as(lanes, RECT)
    elif kind == OBB:
        derive_axes(lanes)
        bound_as(lanes, OBB)
    elif kind == SEGMENT:
        bound_as(lanes, SEGMENT)
    else:
        bound_as(lanes, CAPSULE)


cdef inline const double* radii_of(Lanes* lanes) noexcept nogil:
    cdef int i
    if lanes.source.kind == CIRCLE:
        return lanes.field[2]
    if lanes.source.kind == CAPSULE:
        return lanes.field[4]
    for i in range(lanes.size):
        lanes.radius[i] = 0
    return lanes.radius
