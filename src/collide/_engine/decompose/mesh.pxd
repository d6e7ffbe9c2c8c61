# A half-edge mesh, or doubly connected edge list (de Berg et al., Computational Geometry, 2.2).
#
# A face is a loop of half-edges, each with the face on its left. Half-edges come in pairs, so
# `half ^ 1` is the twin. A boundary edge has fill on one side, and a diagonal on both.

from collide._engine.base.vec cimport Vec


cdef enum:
    NONE = -1


cdef struct HalfEdge:
    int origin    # a point's number
    int next      # NONE if there is no face on this side
    int previous


cdef struct Mesh:
    Vec* points
    HalfEdge* halves
    int half_count


cdef inline int add_twin_halves(Mesh* mesh, int start, int end) noexcept nogil:
    """Returns the half that runs from start to end."""
    cdef int half = mesh.half_count
    mesh.halves[half].origin = start
    mesh.halves[half + 1].origin = end
    mesh.halves[half].next = mesh.halves[half + 1].next = NONE
    mesh.half_count += 2
    return half


cdef inline int next_half(const Mesh* mesh, int half) noexcept nogil:
    return mesh.halves[half].next


cdef inline int previous_half(const Mesh* mesh, int half) noexcept nogil:
    return mesh.halves[half].previous


cdef inline int origin_of(const Mesh* mesh, int half) noexcept nogil:
    return mesh.halves[half].origin


cdef inline Vec half_start(const Mesh* mesh, int half) noexcept nogil:
    return mesh.points[origin_of(mesh, half)]


cdef inline Vec half_end(const Mesh* mesh, int half) noexcept nogil:
    return half_start(mesh, half ^ 1)


cdef inline bint has_face(const Mesh* mesh, int half) noexcept nogil:
    return next_half(mesh, half) != NONE


cdef inline bint is_diagonal(const Mesh* mesh, int half) noexcept nogil:
    return has_face(mesh, half) & has_face(mesh, half ^ 1)


cdef inline void link(Mesh* mesh, int first, int second) noexcept nogil:
    mesh.halves[first].next = second
    mesh.halves[second].previous = first
