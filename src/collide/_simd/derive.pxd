# The columns that follow from a block's fields: axes, vertices and bounds. Each is worked out when
# a loop first needs it, by the same functions as for a single shape, so the bits are the same.

from collide._engine.base.aabb cimport AABB, merged, point_box
from collide._engine.base.rotation cimport axis_at, pose_at
from collide._engine.base.vec cimport Vec, vec
from collide._engine.shape.fields cimport (
    obb_corner, posed_fields, primitive_box, rect_box, rect_corner,
)
from collide._engine.shape.kind cimport CAPSULE, CIRCLE, ORIENTED_BOX, POINT, POLYGON, RECT, SEGMENT
from collide._simd.block cimport (
    PLACED, Block, axis_in, bounds_in, fields_in, set_bounds, set_vertex, vertex_in,
)

ctypedef void (*BlockStep)(Block*) noexcept nogil


cdef inline void run_out_of_line(BlockStep step, Block* block) noexcept nogil:
    """Everything here is inlined by force. The compiler cannot see through a volatile pointer, so a
    long step that many loops call is in the wheel only once."""
    cdef volatile BlockStep hidden = step
    hidden(block)


cdef inline void find_axes(const double* angles, int count, double* cosines,
                           double* sines) noexcept nogil:
    cdef Vec axis
    cdef int i
    for i in range(count):
        axis = axis_at(angles[i])
        cosines[i], sines[i] = axis.x, axis.y


cdef inline void derive_axes(Block* block) noexcept nogil:
    if not block.has_axes and block.source.kind == ORIENTED_BOX:
        run_out_of_line(set_all_axes, block)


cdef inline void set_all_axes(Block* block) noexcept nogil:
    block.has_axes = True
    find_axes(block.field[4], block.size, block.cosine, block.sine)


cdef inline bint holds_placed_rects(const Block* block) noexcept nogil:
    return block.source.form == PLACED and block.source.geom.kind == RECT


cdef inline void fix_unturned_rects(Block* block) noexcept nogil:
    """A Rect placed at angle 0 is still a Rect, whose corners round differently from an OBB's."""
    cdef AABB placed
    cdef int corner, i
    for i in range(block.size):
        if block.pose[2][i] == 0:
            placed = rect_box(posed_fields(RECT, block.source.geom.fields,
                                           pose_at(block.pose[0][i], block.pose[1][i], 0)))
            for corner in range(4):
                set_vertex(block, corner, i, rect_corner(placed, corner))


cdef inline void derive_vertices(Block* block) noexcept nogil:
    if not block.has_vertices:
        run_out_of_line(set_all_vertices, block)


cdef inline void set_all_vertices(Block* block) noexcept nogil:
    cdef int kind = block.source.kind, corner, i
    block.has_vertices = True
    if kind == RECT:
        for i in range(block.size):
            for corner in range(4):
                set_vertex(block, corner, i, rect_corner(rect_box(fields_in(block, i)), corner))
    elif kind == ORIENTED_BOX:
        derive_axes(block)
        for i in range(block.size):
            for corner in range(4):
                set_vertex(block, corner, i,
                           obb_corner(fields_in(block, i), axis_in(block, i), corner))
        if holds_placed_rects(block):
            fix_unturned_rects(block)
    else:
        for corner in range(block.source.vertex_count):
            for i in range(block.size):
                set_vertex(block, corner, i,
                           vec(block.field[2 * corner][i], block.field[2 * corner + 1][i]))


cdef inline void bound_as(Block* block, int kind) noexcept nogil:
    cdef int i
    for i in range(block.size):
        set_bounds(block, i, primitive_box(kind, fields_in(block, i), axis_in(block, i)))


cdef inline void bound_vertices(Block* block) noexcept nogil:
    cdef int vertex, i
    for i in range(block.size):
        set_bounds(block, i, point_box(vertex_in(block, 0, i)))
    for vertex in range(1, block.source.vertex_count):
        for i in range(block.size):
            set_bounds(block, i,
                       merged(bounds_in(block, i), point_box(vertex_in(block, vertex, i))))


cdef inline void derive_bounds(Block* block) noexcept nogil:
    if not block.has_bounds:
        run_out_of_line(set_all_bounds, block)


cdef inline void set_all_bounds(Block* block) noexcept nogil:
    cdef int kind = block.source.kind
    block.has_bounds = True
    if kind == POLYGON or holds_placed_rects(block):
        derive_vertices(block)
        bound_vertices(block)
    elif kind == POINT:
        bound_as(block, POINT)
    elif kind == CIRCLE:
        bound_as(block, CIRCLE)
    elif kind == RECT:
        bound_as(block, RECT)
    elif kind == ORIENTED_BOX:
        derive_axes(block)
        bound_as(block, ORIENTED_BOX)
    elif kind == SEGMENT:
        bound_as(block, SEGMENT)
    else:
        bound_as(block, CAPSULE)


cdef inline const double* radii_of(Block* block) noexcept nogil:
    cdef int i
    if block.source.kind == CIRCLE:
        return block.field[2]
    if block.source.kind == CAPSULE:
        return block.field[4]
    for i in range(block.size):
        block.radius[i] = 0
    return block.radius
