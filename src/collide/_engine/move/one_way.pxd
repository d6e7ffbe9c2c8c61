# When a one-way object stops a mover.
#
# The mover must be wholly on the open side of the piece that it meets: beyond all of the piece in
# the `one_way` direction, or, as on a ramp, beyond one of the faces that look that way. This is
# decided where the two touch, so it needs no margin and no memory of earlier frames.

from libc.math cimport INFINITY

from collide._engine.base.constants cimport NEAR, NEGLIGIBLE, ONE_WAY_COSINE, SKIN
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.vec cimport (
    Vec, advanced, dot, greater, minus, negated, plus, right_of, same, times, unit, vec,
)
from collide._engine.contact.encounter cimport Encounter, Pair, set_pair_points
from collide._engine.contact.manifold cimport Manifold, furthest, tolerance_for
from collide._engine.contact.solid cimport solid_holds
from collide._engine.decompose.pieces cimport (
    Piece, PieceCursor, is_one_piece, next_piece, start_pieces,
)
from collide._engine.index.best_first cimport still_probe
from collide._engine.shape.geom cimport Geom, vertices


cdef inline double extent_along(const Geom* shape, Vec direction) except? -1 nogil:
    cdef double extent = -INFINITY
    cdef PieceCursor pieces
    cdef Piece piece
    if is_one_piece(shape):
        return extent_of_piece(shape, direction)
    start_pieces(&pieces, shape, still_probe(shape.box))
    while next_piece(&pieces, 0, &piece):
        extent = greater(extent, extent_of_piece(piece.geom, direction))
    return extent


cdef inline double extent_of_piece(const Geom* piece, Vec direction) noexcept nogil:
    return furthest(vertices(piece), piece.count, direction) + piece.radius


cdef inline double height_over(const Geom* shape, Vec move, const Geom* piece,
                               Vec direction) except? -1 nogil:
    """How far the whole shape is beyond the piece in that direction, after the move."""
    return (dot(move, direction) - extent_along(shape, negated(direction))
            - extent_of_piece(piece, direction))


cdef inline int is_on_open_side(const Geom* shape, Vec move, const Geom* piece, Vec side,
                                double noise) except -1 nogil:
    cdef const Vec* ring = vertices(piece)
    cdef Vec start = ring[piece.count - 1], normal
    cdef int i
    if height_over(shape, move, piece, side) >= -noise:
        return True
    for i in range(piece.count):
        normal = unit(right_of(minus(ring[i], start)))
        if piece.winding < 0:
            normal = negated(normal)
        if not same(ring[i], start) and dot(normal, side) >= ONE_WAY_COSINE and (
                dot(minus(move, start), normal) - extent_along(shape, negated(normal))
                >= piece.radius - noise):
            return True
        start = ring[i]
        check_interrupt(1)
    return False


cdef inline int is_one_way_surface(const Encounter* encounter, const Pair* pair, Vec move,
                                   Vec normal, double noise, bint stands_on_it) except -1 nogil:
    """For a one-way piece that the mover touches with that normal, after the move."""
    cdef const Geom* shape = encounter.shape
    cdef Vec side = pair.entry.one_way
    cdef double tolerance = tolerance_for(pair.fixed.box, pair.moving.box)
    cdef Manifold contact
    noise = greater(noise, NEAR * SKIN * tolerance)  # A point may not have met this piece yet.
    # A round foot reaches below the corner that it rests on, and a round object has no faces.
    cdef bint came_from_above = dot(normal, side) > NEGLIGIBLE and (
        stands_on_it or height_over(shape, vec(0, 0), pair.fixed, side) >= -noise)
    cdef bint is_on_curve = pair.fixed.radius > 0 and dot(normal, side) >= ONE_WAY_COSINE and (
        height_over(shape, move, pair.fixed, normal) >= -noise)
    if not (came_from_above or is_on_curve
            or is_on_open_side(shape, move, pair.fixed, side, noise)):
        return False
    contact.normal = normal
    set_pair_points(&contact, pair, move, NEAR * tolerance)
    # The top of a lower row of tiles is no surface.
    cdef Vec middle = times(plus(contact.first, contact.second), 0.5)
    return not solid_holds(&encounter.solid, advanced(middle, side, 2 * noise), tolerance)
