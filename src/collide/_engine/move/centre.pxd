# Keeps a mover's centre out of the walls where overlaps cannot: in a push-out, or while it is
# stuck.
#
# The centre's path is a ray. It may start inside a solid and leave it, but once it has been in free
# space it may not enter again. Nor may it go from a moving object straight into a static one, or an
# enemy that stands in a wall could push a player through that wall.

from libc.math cimport INFINITY
from libc.stdlib cimport free, qsort

from collide._engine.base.aabb cimport AABB, centre_of, grown, point_box
from collide._engine.base.constants cimport LIFT, SKIN, SLOP, STRIDE
from collide._engine.base.memory cimport Buffer, append, new_buffer
from collide._engine.base.vec cimport (
    Vec, advanced, greater, largest, minus, negated, sign, times, unit, vec,
)
from collide._engine.cast.linear_toi cimport entry_into
from collide._engine.contact.contact cimport shape_holds
from collide._engine.contact.encounter cimport (
    Encounter, Pair, PairCursor, next_pair, probe_for, scratch_for, start_pairs,
)
from collide._engine.contact.manifold cimport tolerance_for
from collide._engine.contact.minkowski cimport Minkowski, minkowski_difference
from collide._engine.contact.solid cimport (
    Solid, SolidCursor, SolidPiece, is_one_way, next_in_solid, piece_holds, start_solid,
)
from collide._engine.decompose.pieces cimport Piece, PieceCursor, next_piece, start_pieces
from collide._engine.index.best_first cimport still_probe
from collide._engine.shape.build cimport exact_box
from collide._engine.shape.fields cimport fields_of, rect_corner
from collide._engine.shape.geom cimport Geom, clear, is_degenerate, shape_primitive, vertices
from collide._engine.shape.kind cimport POINT


cdef struct Passage:
    # The distances between which the ray is in one piece.
    double enters
    double leaves
    double stop  # how far the centre may go, if it must not enter
    bint is_static


cdef inline int find_centre(const Geom* shape, Vec* centre) except -1 nogil:
    """That of its bounds; or if that is not on it, as for an arch, that of one of its pieces."""
    cdef PieceCursor pieces
    cdef Piece piece
    cdef AABB bounds
    cdef int i
    exact_box(shape, &bounds)
    centre[0] = centre_of(bounds)
    if shape_holds(shape, centre[0], tolerance_for(bounds, bounds)):
        return 0
    start_pieces(&pieces, shape, still_probe(shape.box))
    if next_piece(&pieces, 0, &piece):
        centre[0] = vec(0, 0)
        for i in range(piece.geom.count):
            centre[0] = advanced(centre[0], vertices(piece.geom)[i], 1.0 / piece.geom.count)
    return 0


cdef enum Cover:
    IN_THE_OPEN
    IN_MOVING_OBJECT
    IN_STATIC_OBJECT


cdef inline int cover_at(const Encounter* encounter, Vec p, double* tolerance) except -1 nogil:
    """Also raises the tolerance to that of the pieces there."""
    cdef SolidCursor cursor
    cdef SolidPiece piece
    cdef int cover = IN_THE_OPEN
    cdef double own
    start_solid(&cursor, &encounter.solid,
                probe_for(point_box(p), vec(0, 0), False, encounter.tolerance))
    while next_in_solid(&cursor, 0, &piece):
        own = tolerance_for(piece.geom.box, point_box(p))
        if not is_one_way(piece.entry) and piece_holds(piece.geom, p, own):
            cover = max(cover,
                        <int>(IN_STATIC_OBJECT if piece.entry.is_static else IN_MOVING_OBJECT))
            tolerance[0] = greater(tolerance[0], own)
    return cover


cdef inline int list_starts(const Encounter* encounter, Vec centre, Vec* starts) except -1 nogil:
    """A centre that rests on a surface is still outside, so its ray must start there. On a line, or
    where two corners meet, that is on more than one side. Returns how many, up to four."""
    cdef double tolerance = 0, unused = 0
    cdef int own = cover_at(encounter, centre, &tolerance), least = own, count = 1, cover, corner
    cdef Vec trial
    starts[0] = centre
    for corner in range(0 if own == IN_THE_OPEN else 4):
        trial = rect_corner(grown(point_box(centre), SKIN * tolerance), corner)
        if (cover := cover_at(encounter, trial, &unused)) < least:
            least, count = cover, 0
        if cover == least < own:
            starts[count] = trial
            count += 1
    return count


cdef inline int compare_passages(const void* first, const void* second) noexcept nogil:
    cdef const Passage* a = <const Passage*>first
    cdef const Passage* b = <const Passage*>second
    return sign(a.enters - b.enters) or b.is_static - a.is_static or sign(a.leaves - b.leaves)


cdef inline int list_passages(Encounter* encounter, Vec centre, Vec motion, double doubt,
                              Buffer* passages) except -1 nogil:
    """The centre may end on a surface. It stays off a line by the doubt, or it would lose its side.
    """
    cdef Solid solid = encounter.solid
    cdef Vec forward = unit(motion)
    cdef PairCursor pairs
    cdef Pair pair
    cdef Minkowski difference
    cdef Passage passage
    cdef Geom point
    clear(&point)
    shape_primitive(&point, POINT, fields_of(centre.x, centre.y, 0, 0, 0), vec(1, 0))
    solid.skips_one_way = True
    start_pairs(&pairs, &solid, &point, times(motion, 1 + SLOP), True, encounter.tolerance)
    while next_pair(&pairs, 1, &pair):
        difference = minkowski_difference(pair.fixed, &point, scratch_for(encounter, &pair))
        difference.radius += difference.tolerance  # which closes the seams
        passage.enters = greater(entry_into(&difference, forward).distance, 0)
        passage.leaves = -entry_into(&difference, negated(forward)).distance
        passage.stop = passage.enters + (-doubt if is_degenerate(pair.fixed)
                                         else LIFT * difference.tolerance)
        passage.is_static = pair.entry.is_static
        if passage.leaves > 0:
            (<Passage*>append(passages, 1, sizeof(Passage)))[0] = passage
    if passages.count > 1:
        qsort(passages.items, passages.count, sizeof(Passage), compare_passages)
    return 0


cdef inline double centre_clearance(Encounter* encounter, Vec motion) except -1 nogil:
    """How far the centre may go that way: infinity if nothing on the way forbids it."""
    cdef Vec starts[4]
    cdef Vec centre
    cdef double clearance = 0
    cdef int i
    find_centre(encounter.shape, &centre)
    for i in range(list_starts(encounter, centre, starts)):
        clearance = greater(clearance, clearance_from(encounter, starts[i], motion,
                                                      STRIDE * largest(minus(starts[i], centre))))
    return clearance


cdef inline double clearance_from(Encounter* encounter, Vec centre, Vec motion,
                                  double doubt) except -1 nogil:
    cdef Buffer passages = new_buffer()
    cdef const Passage* passage
    cdef double in_any = 0, in_static = 0  # how far it has been inside without a break
    cdef Py_ssize_t i
    try:
        list_passages(encounter, centre, motion, doubt, &passages)
        for i in range(passages.count):
            passage = <Passage*>passages.items + i
            if passage.enters > (in_static if passage.is_static else in_any):
                return passage.stop
            in_any = greater(in_any, passage.leaves)
            if passage.is_static:
                in_static = greater(in_static, passage.leaves)
        return INFINITY
    finally:
        free(passages.items)
