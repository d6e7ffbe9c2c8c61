# Checks of a decomposition's promises, for builds with COLLIDE_CHECKS. They use exact predicates.

from collide._engine.base.platform cimport require
from collide._engine.base.predicates cimport orient
from collide._engine.base.vec cimport Vec, same
from collide._engine.decompose.mesh cimport (
    Mesh, half_start, has_face, next_half, origin_of, previous_half,
)
from collide._engine.decompose.ordering cimport comes_first
from collide._engine.decompose.rings cimport Pieces


cdef inline void validate_triangles(const Mesh* mesh) noexcept nogil:
    cdef int half, second, third
    for half in range(mesh.half_count):
        if has_face(mesh, half):
            second = next_half(mesh, half)
            third = next_half(mesh, second)
            require(previous_half(mesh, second) == half, "half-edges are linked both ways")
            require(origin_of(mesh, second) == origin_of(mesh, half ^ 1), "a face has no gap")
            require(next_half(mesh, third) == half, "every face is a triangle")
            require(orient(half_start(mesh, half), half_start(mesh, second), half_start(
                mesh, third)) > 0, "a triangle is counter-clockwise and has an area")


cdef inline void validate_convex_ring(const Vec* corners, int count) noexcept nogil:
    """It must turn left at every corner, and go round only once."""
    cdef int minima = 0, i
    cdef Vec a, b, c
    for i in range(count):
        a, b, c = corners[i], corners[(i + 1) % count], corners[(i + 2) % count]
        require(orient(a, b, c) > 0, "a piece is strictly convex and counter-clockwise")
        minima += comes_first(b, a) and comes_first(b, c)
    require(minima == 1, "a piece winds once")


cdef inline void validate_pieces(const Pieces* pieces, Py_ssize_t first_piece,
                                 Py_ssize_t first_corner) noexcept nogil:
    """Checks the pieces from `first_piece` on, whose corners start at `first_corner`."""
    cdef const Vec* corners = <Vec*>pieces.corners.items
    cdef Py_ssize_t start = first_corner, piece
    cdef int count
    for piece in range(first_piece, pieces.sizes.count):
        count = (<int*>pieces.sizes.items)[piece]
        require(1 <= count <= pieces.corners.count - start, "a piece has its corners")
        require(pieces.max_vertices == 0 or count <= pieces.max_vertices,
                "a piece is within the cap on vertices")
        if count == 2:
            require(not same(corners[start], corners[start + 1]), "a segment has a length")
        elif count > 2:
            validate_convex_ring(corners + start, count)
        start += count
    require(start == pieces.corners.count, "every corner belongs to a piece")
