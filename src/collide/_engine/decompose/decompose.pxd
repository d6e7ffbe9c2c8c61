# Splits any polygon into convex pieces. Each stage is a file in this folder:
#
# 1. `triangulate` sweeps the rings into triangles, and sets aside the parts with no area.
# 2. If edges cross, `crossings` finds where, `snap` makes vertices there, and 1 runs again.
# 3. `delaunay` flips diagonals to make the triangles compact.
# 4. `merge` removes the diagonals that are not needed, and divides pieces that are over the cap.
#
# Every stage counts on exact predicates, even to stay within its arrays.

from libc.math cimport fabs, frexp, ldexp
from libc.stdlib cimport free
from libc.string cimport memcpy

from collide._engine.base.aabb cimport box_around, magnitude
from collide._engine.base.constants cimport MAX_EDGES, MAX_MAGNITUDE, MIN_MAGNITUDE
from collide._engine.base.memory cimport Buffer, allocate, new_buffer
from collide._engine.base.platform cimport COLLIDE_CHECKS
from collide._engine.base.vec cimport Vec, vec
from collide._engine.decompose.delaunay cimport flip_to_delaunay
from collide._engine.decompose.merge cimport add_faces, merge_faces
from collide._engine.decompose.mesh cimport Mesh
from collide._engine.decompose.rings cimport Pieces, Rings, rings_of
from collide._engine.decompose.snap cimport snap_round
from collide._engine.decompose.triangulate cimport triangulate
from collide._engine.decompose.validate cimport validate_pieces, validate_triangles


cdef inline int decompose(const Vec* vertices, const int* following, int count, int max_vertices,
                          Buffer* corners, Buffer* sizes) except -1 nogil:
    """Appends pieces that cover the even-odd fill and every edge, and share no interior.

    Edge i runs from vertices[i] to vertices[following[i]]; a NULL `following` means one ring.
    A piece is a point, a segment, or a strictly convex counter-clockwise polygon of at most
    `max_vertices` (0 for any number). `corners` takes the vertices, `sizes` the count of each.

    The pieces are exact and use only the given vertices, unless edges cross. Then edges may move
    by a few ulps of the largest coordinate, and over a million crossings raise ValueError.
    """
    cdef Rings rings = rings_of(vertices, following, count)
    cdef Pieces pieces
    pieces.corners = corners
    pieces.sizes = sizes
    pieces.max_vertices = max_vertices
    if count > MAX_EDGES:
        refuse_size(count)
    if has_tiny_coordinate(rings):
        return split_magnified(rings, &pieces)
    return split(rings, &pieces)


cdef inline int refuse_size(Py_ssize_t count) except -1 with gil:
    raise ValueError(f"vertices: {count:,} are too many to split or to unite; "
                     f"the limit is {MAX_EDGES:,}")


cdef inline int split(Rings rings, Pieces* pieces) except -1 nogil:
    # Snap rounding that leaves the given vertices in place nearly always removes every crossing.
    # If it does not, the vertices are snapped too, which is proven to.
    if not split_uncrossed(rings, pieces) and not split_snapped(rings, True, pieces):
        split_snapped(rings, False, pieces)
    return 0


cdef inline int split_uncrossed(Rings rings, Pieces* pieces) except -1 nogil:
    """Returns false, having added nothing, if edges cross."""
    cdef Py_ssize_t corner_count = pieces.corners.count, piece_count = pieces.sizes.count
    cdef Mesh mesh
    mesh.points = NULL
    mesh.halves = NULL
    try:
        if not triangulate(rings, &mesh, pieces):
            pieces.corners.count = corner_count
            pieces.sizes.count = piece_count
            return False
        flip_to_delaunay(&mesh)
        if COLLIDE_CHECKS:
            validate_triangles(&mesh)
        if pieces.max_vertices != 3:
            merge_faces(&mesh)
        add_faces(&mesh, pieces)
        if COLLIDE_CHECKS:
            validate_pieces(pieces, piece_count, corner_count)
        return True
    finally:
        free(mesh.points)
        free(mesh.halves)


cdef inline int split_snapped(Rings rings, bint keep_vertices, Pieces* pieces) except -1 nogil:
    cdef Buffer vertices = new_buffer(), following = new_buffer()
    try:
        snap_round(rings, keep_vertices, &vertices, &following)
        return split_uncrossed(
            rings_of(<Vec*>vertices.items, <int*>following.items, <int>vertices.count), pieces)
    finally:
        free(vertices.items)
        free(following.items)


cdef inline bint is_tiny(double x) noexcept nogil:
    return (x != 0) & (fabs(x) < MIN_MAGNITUDE)


cdef inline bint has_tiny_coordinate(Rings rings) noexcept nogil:
    cdef bint found = False
    cdef int i
    for i in range(rings.count):
        found |= is_tiny(rings.vertices[i].x) | is_tiny(rings.vertices[i].y)
    return found


cdef inline double magnified(double x, int exponent) noexcept nogil:
    x = ldexp(x, exponent)
    return 0 if is_tiny(x) else x


cdef inline int magnify(Vec* points, Py_ssize_t count) noexcept nogil:
    """Scales to the largest size allowed, and returns by what power of two. A coordinate that is
    tiny even there becomes zero.
    """
    cdef int present = 0, allowed = 0
    cdef Py_ssize_t i
    frexp(magnitude(box_around(points, count)), &present)
    frexp(MAX_MAGNITUDE, &allowed)
    for i in range(count):
        points[i] = vec(magnified(points[i].x, allowed - present),
                        magnified(points[i].y, allowed - present))
    return allowed - present


cdef inline void shrink(const Buffer* points, Py_ssize_t first, int exponent) noexcept nogil:
    """Undoes `magnify`, from that point on."""
    cdef Vec* items = <Vec*>points.items
    cdef Py_ssize_t i
    for i in range(first, points.count):
        items[i] = vec(ldexp(items[i].x, -exponent), ldexp(items[i].y, -exponent))


cdef inline int split_magnified(Rings rings, Pieces* pieces) except -1 nogil:
    cdef Py_ssize_t first = pieces.corners.count
    cdef Vec* vertices = <Vec*>allocate(rings.count, sizeof(Vec))
    memcpy(vertices, rings.vertices, rings.count * sizeof(Vec))
    cdef int exponent = magnify(vertices, rings.count)
    try:
        split(rings_of(vertices, rings.following, rings.count), pieces)
    finally:
        free(vertices)
    shrink(pieces.corners, first, exponent)
    return 0
