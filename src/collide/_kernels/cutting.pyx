"""Cuts a shape into small convex pieces, once, on demand."""

from libc.stdlib cimport free

from collide._geom.memory cimport Buffer, allocate, new_buffer
from collide._geom.platform cimport load_pointer, publish_pointer
from collide._geom.vec cimport Vec
from collide._kernels.build cimport finish_compound, release, reserve_parts, set_convex
from collide._kernels.decompose cimport decompose
from collide._kernels.geom cimport POLYLINE, Caches, Geom, clear, vertices
from collide._kernels.items cimport caches_of


cdef int cut_fill(Geom* pieces, const Geom* g, int max_vertices) except -1 nogil:
    cdef Buffer corners = new_buffer(), sizes = new_buffer()
    cdef Py_ssize_t start = 0, i
    try:
        decompose(vertices(g), g.following, g.count, max_vertices, &corners, &sizes)
        reserve_parts(pieces, sizes.count)
        for i in range(sizes.count):
            set_convex(pieces.parts + i, <Vec*>corners.items + start, (<int*>sizes.items)[i])
            start += (<int*>sizes.items)[i]
    finally:
        free(corners.items)
        free(sizes.items)
    return 0


cdef int cut_into_pieces(Geom* pieces, const Geom* g, int max_vertices) except -1 nogil:
    """Makes `pieces` a compound of convex shapes. A `max_vertices` of 0 sets no cap."""
    cdef int i
    if g.kind == POLYLINE:
        reserve_parts(pieces, g.count - 1)
        for i in range(g.count - 1):
            set_convex(pieces.parts + i, g.ring + i, 2)
    else:
        cut_fill(pieces, g, max_vertices)
    finish_compound(pieces)
    return 0


cdef const Geom* pieces_of(const Geom* g) except NULL nogil:
    cdef Caches* caches = caches_of(g)
    cdef Geom* pieces
    if load_pointer(&caches.pieces) == NULL:
        pieces = <Geom*>allocate(1, sizeof(Geom))
        clear(pieces)
        try:
            # Small pieces keep the cost of a contact local, even on a huge convex stretch.
            cut_into_pieces(pieces, g, 16)
            publish_pointer(&caches.pieces, pieces)
        finally:
            if load_pointer(&caches.pieces) != pieces:
                release(pieces)
                free(pieces)
    return <Geom*>load_pointer(&caches.pieces)
