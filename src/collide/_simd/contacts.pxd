# Contact manifolds for two blocks of boxes. It runs the scalar `boxes_contact`, which has no
# branches, on every row, so an array gets the same bits as a single pair.

from collide._engine.base.vec cimport Vec
from collide._engine.contact.manifold cimport Manifold, boxes_contact
from collide._engine.shape.kind cimport ORIENTED_BOX, RECT
from collide._simd.block cimport Block, bounds_in, frame_in, vertex_in
from collide._simd.derive cimport derive_bounds, derive_vertices
from collide._simd.interface cimport ContactColumns


cdef inline void contacts_as(const Block* a, int a_kind, const Block* b, int b_kind, int count,
                             ContactColumns* out) noexcept nogil:
    cdef ContactColumns found  # local, so that the compiler knows that it overlaps no input
    cdef Vec first[4]
    cdef Vec second[4]
    cdef Manifold contact
    cdef int row, corner
    for row in range(count):
        for corner in range(4):
            first[corner], second[corner] = vertex_in(a, corner, row), vertex_in(b, corner, row)
        found.sure[row] = 1.0 if boxes_contact(
            frame_in(a, a_kind, row), first, bounds_in(a, row),
            frame_in(b, b_kind, row), second, bounds_in(b, row), &contact) else 0.0
        found.normal[0][row], found.normal[1][row] = contact.normal.x, contact.normal.y
        found.depth[row] = contact.depth
        found.points[0][row], found.points[1][row] = contact.first.x, contact.first.y
        found.points[2][row], found.points[3][row] = contact.second.x, contact.second.y
    out[0] = found


cdef inline void box_contacts(Block* a, Block* b, int count, ContactColumns* out) noexcept nogil:
    derive_vertices(a)
    derive_vertices(b)
    derive_bounds(a)
    derive_bounds(b)
    if a.source.kind == RECT and b.source.kind == RECT:
        contacts_as(a, RECT, b, RECT, count, out)
    elif a.source.kind == RECT:
        contacts_as(a, RECT, b, ORIENTED_BOX, count, out)
    elif b.source.kind == RECT:
        contacts_as(a, ORIENTED_BOX, b, RECT, count, out)
    else:
        contacts_as(a, ORIENTED_BOX, b, ORIENTED_BOX, count, out)
