# Any shape as convex pieces, for the queries that need them: contact and sweep.

from libc.stdlib cimport free
from libc.string cimport memcmp

from collide._engine.base.aabb cimport AABB
from collide._engine.base.constants cimport MAX_RANK, MAX_UNCUT_VERTICES, PAIR_WORK, PIECE_VERTICES
from collide._engine.base.memory cimport Buffer, new_buffer
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.vec cimport Vec, lesser, sign
from collide._engine.decompose.decompose cimport decompose
from collide._engine.grid.pieces cimport GridPieces, next_grid_piece, start_grid_pieces
from collide._engine.index.best_first cimport Probe, rank_of
from collide._engine.index.bvh cimport NO_ITEM
from collide._engine.shape.build cimport (
    cached_geom, finish_compound, part_at, place_geom, plain_geom, reserve_parts, set_convex,
)
from collide._engine.shape.geom cimport Geom, caches_of, is_convex, is_posed, vertices
from collide._engine.shape.items cimport Ranked, next_ranked, start_ranked
from collide._engine.shape.kind cimport COMPOUND, GRID, POLYLINE


cdef inline int compare_pieces(const Geom* a, const Geom* b) noexcept nogil:
    """Only copies of one convex piece tie. Each C library's qsort leaves ties its own way."""
    return (memcmp(&a.box, &b.box, sizeof(AABB)) or a.kind - b.kind or a.count - b.count
            or sign(a.radius - b.radius) or memcmp(vertices(a), vertices(b), a.count * sizeof(Vec)))


cdef inline bint is_one_piece(const Geom* g) noexcept nogil:
    """A large convex polygon is cut up too, so that a query reads only what is near."""
    return is_convex(g) and g.count <= MAX_UNCUT_VERTICES


cdef struct Piece:
    const Geom* geom
    int number  # the top-level part of a compound that it belongs to, else 0


cdef struct PieceCursor:
    # Yields the pieces of a shape that a probe ranks within a shrinking limit.
    Probe probe
    const Geom* whole  # the shape, until it is opened, if it is no compound
    bint in_parts
    bint in_pieces
    bint in_grid
    int number
    Ranked parts
    Ranked pieces
    GridPieces grid


cdef inline int start_pieces(PieceCursor* cursor, const Geom* g, Probe probe) except -1 nogil:
    cursor.probe, cursor.in_pieces, cursor.in_grid, cursor.number = probe, False, False, 0
    cursor.in_parts = g.kind == COMPOUND
    cursor.whole = <const Geom*>NULL if cursor.in_parts else g
    if cursor.in_parts:
        start_ranked(&cursor.parts, g, probe)
    return 0


cdef inline int next_part(PieceCursor* cursor, double limit, const Geom** part) except -1 nogil:
    """Returns False when there are no more."""
    cdef int item
    part[0], cursor.whole = cursor.whole, NULL
    if cursor.in_parts:
        item = next_ranked(&cursor.parts, limit)
        if item != NO_ITEM:
            part[0] = part_at(cursor.parts.geom, item)
            cursor.number = part[0].number
    return part[0] != NULL


cdef inline int next_piece(PieceCursor* cursor, double limit, Piece* piece) except -1 nogil:
    """Returns False when there are no more."""
    cdef int item
    while True:
        if cursor.in_pieces:
            item = next_ranked(&cursor.pieces, limit)
            if item != NO_ITEM:
                piece.geom = part_at(cursor.pieces.geom, item)
                break
            cursor.in_pieces = False
        if cursor.in_grid:
            if next_grid_piece(&cursor.grid, limit, &piece.geom):
                break
            cursor.in_grid = False
        if not next_part(cursor, limit, &piece.geom):
            return False
        if is_one_piece(piece.geom):
            break
        if rank_of(&cursor.probe, piece.geom.box) > lesser(limit, MAX_RANK):
            continue  # so that a shape which is out of reach is never cut up
        if piece.geom.kind == GRID:
            start_grid_pieces(&cursor.grid, piece.geom, cursor.probe)
            cursor.in_grid = True
        else:
            start_ranked(&cursor.pieces, pieces_of(piece.geom), cursor.probe)
            cursor.in_pieces = True
    check_interrupt(PAIR_WORK)
    piece.number = cursor.number
    return True


cdef inline int cut_fill(Geom* pieces, const Geom* g, int max_vertices) except -1 nogil:
    cdef Buffer corners = new_buffer(), sizes = new_buffer()
    cdef Py_ssize_t start = 0, i
    try:
        decompose(vertices(g), g.following, g.count, max_vertices, &corners, &sizes)
        reserve_parts(pieces, sizes.count)
        for i in range(sizes.count):
            check_interrupt(4)
            set_convex(pieces.parts + i, <Vec*>corners.items + start, (<int*>sizes.items)[i])
            start += (<int*>sizes.items)[i]
    finally:
        free(corners.items)
        free(sizes.items)
    return 0


cdef inline int cut_into_pieces(Geom* pieces, const Geom* g, int max_vertices) except -1 nogil:
    """Makes `pieces` a compound of convex shapes. A `max_vertices` of 0 sets no cap."""
    cdef int i
    g = plain_geom(g)
    if g.kind == POLYLINE:
        reserve_parts(pieces, g.count - 1)
        for i in range(g.count - 1):
            check_interrupt(4)
            set_convex(pieces.parts + i, g.ring + i, 2)
    else:
        cut_fill(pieces, g, max_vertices)
    finish_compound(pieces)
    return 0


cdef inline int make_pieces(Geom* pieces, const Geom* g) except -1 nogil:
    """A posed shape is not cut up again. Its pieces are those of its base, at the same pose."""
    cdef int i
    if is_posed(g):
        return place_geom(pieces, pieces_of(&g.base.shape), &g.fields.pose)
    cut_into_pieces(pieces, g, PIECE_VERTICES)
    for i in range(pieces.count):
        pieces.parts[i].is_piece = True
    return 0


cdef inline const Geom* pieces_of(const Geom* g) except NULL nogil:
    return cached_geom(&caches_of(g).pieces, make_pieces, g)
