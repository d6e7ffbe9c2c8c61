# Rings that are still being written.

from libc.stdlib cimport free

from collide._engine.base.memory cimport Buffer, append, new_buffer
from collide._engine.base.vec cimport Vec
from collide._engine.decompose.rings cimport Rings, rings_of


cdef struct RingBuffers:
    Buffer vertices  # Vec
    Buffer following  # int: each vertex's successor


cdef inline RingBuffers new_ring_buffers() noexcept nogil:
    cdef RingBuffers buffers
    buffers.vertices = buffers.following = new_buffer()
    return buffers


cdef inline void clear_ring_buffers(RingBuffers* buffers) noexcept nogil:
    free(buffers.vertices.items)
    free(buffers.following.items)
    buffers[0] = new_ring_buffers()


cdef inline Rings rings_in(const RingBuffers* buffers) noexcept nogil:
    return rings_of(<Vec*>buffers.vertices.items, <int*>buffers.following.items,
                    <int>buffers.vertices.count)


cdef inline int add_ring_vertex(RingBuffers* buffers, Vec vertex) except -1 nogil:
    """Its successor is the next vertex to be added, unless `close_ring` comes first."""
    (<Vec*>append(&buffers.vertices, 1, sizeof(Vec)))[0] = vertex
    (<int*>append(&buffers.following, 1, sizeof(int)))[0] = <int>buffers.vertices.count
    return 0


cdef inline void close_ring(RingBuffers* buffers, Py_ssize_t first) noexcept nogil:
    (<int*>buffers.following.items)[buffers.following.count - 1] = <int>first
