# What the stages take and what they give, in the forms that `decompose` describes.

from libc.string cimport memcpy

from collide._engine.base.memory cimport Buffer, append
from collide._engine.base.vec cimport Vec


cdef struct Rings:
    const Vec* vertices
    const int* following
    int count


cdef struct Pieces:
    Buffer* corners
    Buffer* sizes
    int max_vertices


cdef inline Rings rings_of(const Vec* vertices, const int* following, int count) noexcept nogil:
    cdef Rings rings
    rings.vertices = vertices
    rings.following = following
    rings.count = count
    return rings


cdef inline int vertex_after(Rings rings, int vertex) noexcept nogil:
    if rings.following != NULL:
        return rings.following[vertex]
    return vertex + 1 if vertex + 1 < rings.count else 0


cdef inline int add_piece(Pieces* pieces, const Vec* corners, int count) except -1 nogil:
    memcpy(append(pieces.corners, count, sizeof(Vec)), corners, count * sizeof(Vec))
    (<int*>append(pieces.sizes, 1, sizeof(int)))[0] = count
    return 0
