# The pieces that `slabs.pxd` works on: discs, and convex polygons that run counter-clockwise. A
# capsule is two discs and a rectangle. Coordinates are taken from a nearby origin.

from libc.math cimport INFINITY, fabs, sqrt
from libc.stdlib cimport qsort
from libc.string cimport memcmp, memcpy

from collide._engine.area.arcs cimport (
    Chord, angle_between, chord_along, chord_offset, half_common_chord, segment_area,
)
from collide._engine.base.aabb cimport (
    AABB, box_around, box_holds, boxes_meet, grown, longer_side, point_box,
)
from collide._engine.base.constants cimport MAX_UNCUT_VERTICES, SLAB_CUT_SLACK, TINY
from collide._engine.base.memory cimport Buffer, append
from collide._engine.base.vec cimport (
    Vec, advanced, clamp, cross, greater, largest, left_of, length, lesser, minus, plus, same, sign,
    times, unit, vec,
)
from collide._engine.decompose.pieces cimport Piece, PieceCursor, next_piece, start_pieces
from collide._engine.index.best_first cimport squared_gap, still_probe
from collide._engine.shape.fields cimport rect_corner
from collide._engine.shape.geom cimport Geom, vertices


cdef struct SlabPiece:
    AABB box
    double radius  # 0 for a polygon
    const Vec* corners  # a disc's one corner is its centre
    int count
    int layer


cdef struct VerticalSpan:
    double low
    double high


cdef inline int add_slab_piece(Buffer* pieces, Buffer* corners, const Vec* points, int count,
                               double radius, int layer) except -1 nogil:
    memcpy(append(corners, count, sizeof(Vec)), points, count * sizeof(Vec))
    (<SlabPiece*>append(pieces, 1, sizeof(SlabPiece)))[0] = SlabPiece(
        grown(box_around(points, count), radius), radius, NULL, count, layer)
    return 0


cdef inline int add_convex_shape(Buffer* pieces, Buffer* corners, const Geom* piece, int layer,
                                 Vec origin) except -1 nogil:
    cdef Vec points[MAX_UNCUT_VERTICES]
    cdef Vec start, end, aside
    cdef int i
    for i in range(piece.count):
        points[i] = minus(vertices(piece)[piece.count - 1 - i if piece.winding < 0 else i], origin)
    if piece.radius == 0:
        return add_slab_piece(pieces, corners, points, piece.count, 0,
                              layer) if piece.count > 2 else 0
    start, end = points[0], points[piece.count - 1]
    add_slab_piece(pieces, corners, &start, 1, piece.radius, layer)
    if same(start, end):
        return 0
    add_slab_piece(pieces, corners, &end, 1, piece.radius, layer)
    aside = times(left_of(unit(minus(end, start))), piece.radius)
    points[0], points[1] = minus(start, aside), minus(end, aside)
    points[2], points[3] = plus(end, aside), plus(start, aside)
    return add_slab_piece(pieces, corners, points, 4, 0, layer)


cdef inline int add_slab_pieces(Buffer* pieces, Buffer* corners, const Geom* g, int layer,
                                AABB near, Vec origin) except -1 nogil:
    """Appends the pieces of a shape that may reach a box. `finish_slab_pieces` must follow."""
    cdef PieceCursor cursor
    cdef Piece found
    start_pieces(&cursor, g, still_probe(near))
    while next_piece(&cursor, 0, &found):
        if boxes_meet(found.geom.box, near):
            add_convex_shape(pieces, corners, found.geom, layer, origin)
    return 0


cdef inline int compare_slab_pieces(const void* first, const void* second) noexcept nogil:
    cdef const SlabPiece* a = <const SlabPiece*>first
    cdef const SlabPiece* b = <const SlabPiece*>second
    return (memcmp(&a.box, &b.box, sizeof(AABB)) or a.layer - b.layer or a.count - b.count
            or memcmp(a.corners, b.corners, a.count * sizeof(Vec)) or sign(a.radius - b.radius))


cdef inline void finish_slab_pieces(Buffer* pieces, const Buffer* corners) noexcept nogil:
    """Points them at their corners, and sorts them so that no index's order shows in the result."""
    cdef SlabPiece* items = <SlabPiece*>pieces.items
    cdef const Vec* points = <Vec*>corners.items
    cdef Py_ssize_t i
    for i in range(pieces.count):
        items[i].corners = points
        points += items[i].count
    if pieces.count > 1:
        qsort(items, pieces.count, sizeof(SlabPiece), compare_slab_pieces)


cdef inline Vec slab_piece_edge(const SlabPiece* piece, int edge) noexcept nogil:
    return minus(piece.corners[edge + 1 if edge + 1 < piece.count else 0], piece.corners[edge])


cdef inline double depth_in_piece(const SlabPiece* piece, Vec p) noexcept nogil:
    """Positive inside, and then at most the distance to the outline."""
    cdef double depth = INFINITY
    cdef Vec along
    cdef int edge
    if not box_holds(piece.box, point_box(p)):
        return -INFINITY
    if piece.radius > 0:
        return piece.radius - length(minus(p, piece.corners[0]))
    for edge in range(piece.count):
        along = slab_piece_edge(piece, edge)
        depth = lesser(depth, cross(along, minus(p, piece.corners[edge]))
                       / (fabs(along.x) + fabs(along.y) + TINY))
    return depth


cdef inline bint piece_covers(const SlabPiece* piece, AABB window) noexcept nogil:
    cdef int corner
    if not box_holds(piece.box, window):
        return False
    for corner in range(4):
        if depth_in_piece(piece, rect_corner(window, corner)) < 0:
            return False
    return True


cdef inline bint piece_reaches(const SlabPiece* piece, AABB window) noexcept nogil:
    cdef Vec along, deepest
    cdef int edge
    if not boxes_meet(piece.box, window):
        return False
    if piece.radius > 0:
        return squared_gap(point_box(piece.corners[0]), window) <= piece.radius * piece.radius
    for edge in range(piece.count):
        along = slab_piece_edge(piece, edge)
        deepest = vec(window.min_x if along.y > 0 else window.max_x,
                      window.max_y if along.x > 0 else window.min_y)
        if cross(along, minus(deepest, piece.corners[edge])) < 0:
            return False
    return True


cdef inline Vec rim_offset(const SlabPiece* disc, double x) noexcept nogil:
    """From the centre to the upper half of the circle at x."""
    cdef double across = clamp(x - disc.corners[0].x, -disc.radius, disc.radius)
    return vec(across, sqrt((disc.radius - across) * (disc.radius + across)))


cdef inline VerticalSpan piece_span(const SlabPiece* piece, double x) noexcept nogil:
    """The y that it covers at an x within its box."""
    cdef VerticalSpan span = VerticalSpan(piece.box.max_y, piece.box.min_y)
    cdef Vec start, end
    cdef double y
    cdef int edge
    if piece.radius > 0:
        y = rim_offset(piece, x).y
        return VerticalSpan(piece.corners[0].y - y, piece.corners[0].y + y)
    for edge in range(piece.count):
        start, end = piece.corners[edge - 1 if edge else piece.count - 1], piece.corners[edge]
        if start.x != end.x and lesser(start.x, end.x) <= x <= greater(start.x, end.x):
            y = start.y + (end.y - start.y) * ((x - start.x) / (end.x - start.x))
            span = VerticalSpan(lesser(span.low, y), greater(span.high, y))
    return span


cdef inline double arc_integral(const SlabPiece* disc, double left, double right,
                                bint is_top) noexcept nogil:
    """The integral of y along the top or bottom of a disc: a trapezoid and a circular segment."""
    cdef Vec start = rim_offset(disc, left), end = rim_offset(disc, right)
    cdef double beyond_centre = (0.5 * (start.y + end.y) * (right - left)
                                 + segment_area(disc.radius, angle_between(start, end)))
    return disc.corners[0].y * (right - left) + (beyond_centre if is_top else -beyond_centre)


cdef inline int circles_crossings(const SlabPiece* a, const SlabPiece* b,
                                  Vec* points) noexcept nogil:
    if a.radius < b.radius:
        a, b = b, a
    cdef Vec offset = minus(b.corners[0], a.corners[0])
    cdef double apart = length(offset)
    if apart == 0 or fabs(apart - a.radius) > b.radius + SLAB_CUT_SLACK * a.radius:
        return 0
    cdef Vec direction = times(offset, 1 / apart)
    cdef Vec middle = advanced(a.corners[0], direction, clamp(
        chord_offset(apart, a.radius, b.radius), -a.radius, a.radius))
    cdef double half = half_common_chord(apart, a.radius, b.radius)
    points[0] = advanced(middle, left_of(direction), half)
    points[1] = advanced(middle, left_of(direction), -half)
    return 2


cdef inline int curve_crossings(const SlabPiece* a, int i, const SlabPiece* b, int j,
                                Vec* points) noexcept nogil:
    """Where curve i of one piece crosses curve j of another: up to two points. A disc is one curve.

    Curves that nearly touch count too, so that they are never compared just where they do.
    """
    if a.radius > 0 and b.radius > 0:
        return circles_crossings(a, b, points)
    if a.radius > 0:
        a, i, b, j = b, j, a, i
    cdef Vec along = slab_piece_edge(a, i), offset = minus(a.corners[i], b.corners[j])
    cdef double before, after
    cdef Chord chord
    if b.radius == 0:
        before = cross(slab_piece_edge(b, j), offset)
        after = before + cross(slab_piece_edge(b, j), along)
        if (before > 0) == (after > 0):
            return 0
        points[0] = advanced(a.corners[i], along, before / (before - after))
        return box_holds(grown(b.box, SLAB_CUT_SLACK * (longer_side(a.box) + longer_side(b.box))),
                         point_box(points[0]))
    if along.x == 0:
        return 0  # its ends make the same cut
    chord = chord_along(offset, along, b.radius)
    if chord.miss > SLAB_CUT_SLACK * (b.radius + largest(offset)):
        return 0
    points[0] = advanced(a.corners[i], along, clamp(chord.enters, 0, 1))
    points[1] = advanced(a.corners[i], along, clamp(chord.leaves, 0, 1))
    return 2
