# Contacts for two blocks of boxes.

from collide._geom.vec cimport Vec
from collide._kernels.geom cimport OBB, RECT
from collide._kernels.manifold cimport Contact, boxes_contact
from collide._loops.derive cimport derive_bounds, derive_vertices
from collide._loops.interface cimport ContactLanes
from collide._loops.lanes cimport Lanes, bounds_in, frame_in, vertex_in


cdef inline void contacts_as(const Lanes* a, int a_kind, const Lanes* b, int b_kind, int count,
                             ContactLanes* out) noexcept nogil:
    cdef ContactLanes found  # local, so that the compiler knows that it overlaps no input
    cdef Vec first[4]
    cdef Vec second[4]
    cdef Contact contact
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


cdef inline void box_contacts(Lanes* a, Lanes* b, int count, ContactLanes* out) noexcept nogil:
    derive_vertices(a)
    derive_vertices(b)
    derive_bounds(a)
    derive_bounds(b)
    if a.source.kind == RECT and b.source.kind == RECT:
        contacts_as(a, RECT, b, RECT, count, out)
    elif a.source.kind == RECT:
        contacts_as(a, RECT, b, OBB, count, out)
    elif b.source.kind == RECT:
        contacts_as(a, OBB, b, RECT, count, out)
    else:
        contacts_as(a, OBB, b, OBB, count, out)
