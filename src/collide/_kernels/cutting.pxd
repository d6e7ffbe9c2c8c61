# Any shape as convex pieces, for the queries that need them: contact and sweep.

from libc.string cimport memcmp

from collide._geom.vec cimport Box, Vec, sign
from collide._index.search cimport Probe
from collide._index.tree cimport NO_ITEM
from collide._kernels.geom cimport COMPOUND, Geom, is_convex, vertices
from collide._kernels.items cimport Ranked, next_ranked, start_ranked


cdef int cut_into_pieces(Geom* pieces, const Geom* g, int max_vertices) except -1 nogil
cdef const Geom* pieces_of(const Geom* g) except NULL nogil


cdef inline int compare_pieces(const Geom* a, const Geom* b) noexcept nogil:
    """Only copies of one convex piece tie. Each C library's qsort leaves ties its own way."""
    return (memcmp(&a.box, &b.box, sizeof(Box)) or a.kind - b.kind or a.count - b.count
            or sign(a.radius - b.radius) or memcmp(vertices(a), vertices(b), a.count * sizeof(Vec)))


cdef inline bint is_one_piece(const Geom* g) noexcept nogil:
    """A large convex polygon is cut up too, so that a query reads only what is near."""
    return is_convex(g) and g.count <= 32


cdef struct Piece:
    const Geom* geom
    int number  # the top-level part of a compound that it belongs to, else 0


cdef struct Pieces:
    # Yields the pieces of a shape that a probe ranks within a shrinking limit.
    Probe probe
    const Geom* whole  # the shape, until it is opened, if it is no compound
    bint in_parts
    bint in_pieces
    int number
    Ranked parts
    Ranked pieces


cdef inline int start_pieces(Pieces* cursor, const Geom* g, Probe probe) except -1 nogil:
    cursor.probe, cursor.in_pieces, cursor.number = probe, False, 0
    cursor.in_parts = g.kind == COMPOUND
    cursor.whole = <const Geom*>NULL if cursor.in_parts else g
    if cursor.in_parts:
        start_ranked(&cursor.parts, g, probe)
    return 0


cdef inline const Geom* next_part(Pieces* cursor, double limit) noexcept nogil:
    cdef const Geom* part = cursor.whole
    cdef int item
    cursor.whole = NULL
    if cursor.in_parts:
        item = next_ranked(&cursor.parts, limit)
        if item != NO_ITEM:
            part = cursor.parts.geom.parts + item
            cursor.number = part.number
    return part


cdef inline int next_piece(Pieces* cursor, double limit, Piece* piece) except -1 nogil:
    """Returns False when there are no more."""
    cdef int item
    while True:
        if cursor.in_pieces:
            item = next_ranked(&cursor.pieces, limit)
            if item != NO_ITEM:
                piece.geom = cursor.pieces.geom.parts + item
                break
            cursor.in_pieces = False
        piece.geom = next_part(cursor, limit)
        if piece.geom == NULL:
            return False
        if is_one_piece(piece.geom):
            break
        start_ranked(&cursor.pieces, pieces_of(piece.geom), cursor.probe)
        cursor.in_pieces = True
    piece.number = cursor.number
    return True
