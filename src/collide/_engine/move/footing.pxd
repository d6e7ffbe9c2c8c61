# What a character stands on, and how it gets up and down ledges.
#
# A face is a floor if its normal leans no further from `up` than the steepest slope. The one
# exception is the edge of a step. A round foot meets it with a steep normal, yet must be able to
# rest there, or it could take stairs only at a run. Steps are tried as in Quake and in Rapier's
# character controller: up, across and down again.

from libc.math cimport INFINITY, fabs

from collide._engine.base.aabb cimport grown, longer_side, point_box
from collide._engine.base.constants cimport NEAR, NEGLIGIBLE
from collide._engine.base.rotation cimport turned
from collide._engine.base.vec cimport (
    Vec, cross, dot, greater, lesser, minus, negated, same, sign, times, vec,
)
from collide._engine.contact.encounter cimport Touch, touch_at
from collide._engine.contact.faces cimport Face, FaceCursor
from collide._engine.contact.solid cimport (
    SolidCursor, SolidPiece, next_in_solid, piece_holds, start_solid,
)
from collide._engine.index.best_first cimport still_probe
from collide._engine.move.depenetrate cimport is_buried
from collide._engine.move.landing cimport gap_to_close, is_axis, land
from collide._engine.move.mover cimport (
    Mover, blocks, contact_point, faces_under, is_blocked, next_real_face, noise_of, relocate,
)
from collide._engine.move.one_way cimport extent_along, extent_of_piece
from collide._engine.move.slide cimport advance


cdef enum:
    STEP_SHRINKAGE = 4  # each try at a step is this many times shorter than the last


cdef struct Gait:
    Vec up  # of length one
    double floor_cosine  # of the steepest floor
    double floor_sine
    double step


cdef struct Walker:
    Mover* mover
    Gait gait
    bint has_stood  # since it was last in the air; only then may it rest on the edge of a step
    bint is_grounded
    Face floor  # if it is grounded; `find_footing` must follow each move


cdef inline bint is_level(const Walker* walker, Vec normal, Vec towards) noexcept nogil:
    """Towards `up`, whether it is a floor's normal; and the other way, a ceiling's."""
    return dot(normal, towards) >= walker.gait.floor_cosine


cdef inline double sole_height(const Walker* walker) except? -1 nogil:
    return -extent_along(&walker.mover.placed, negated(walker.gait.up))


cdef inline double room_to_sink(const Walker* walker, const Face* face) except? -1 nogil:
    """How much further below its contact with the face the sole may go, on the way down a step."""
    # A floor may touch a round foot this far above its lowest point.
    cdef double instep = face.touch.pair.moving.radius * (1 - walker.gait.floor_cosine)
    cdef double sunk = dot(contact_point(walker.mover, face), walker.gait.up) - sole_height(walker)
    return walker.gait.step + instep - sunk


cdef inline double step_left(const Walker* walker) except? -1 nogil:
    """How far a grounded character may step down. Going round an edge has used some of that."""
    if walker.floor.ahead < INFINITY and is_level(walker, walker.floor.normal, walker.gait.up):
        return walker.gait.step
    return greater(room_to_sink(walker, &walker.floor), 0)


cdef inline int is_edge_of_step(const Walker* walker, const Face* face) except -1 nogil:
    """Whether the steep face is at an edge from which nothing rises more steeply than a floor."""
    cdef const Gait* gait = &walker.gait
    cdef double noise = noise_of(walker.mover)
    if not walker.has_stood or gait.step == 0 or room_to_sink(walker, face) < -noise:
        return False
    cdef Vec edge = contact_point(walker.mover, face)
    cdef double side = sign(cross(gait.up, face.normal)), rise
    cdef Vec steepest = turned(gait.up, vec(gait.floor_cosine, side * gait.floor_sine))
    cdef SolidCursor cursor
    cdef SolidPiece piece
    start_solid(&cursor, &walker.mover.encounter.solid, still_probe(grown(point_box(edge), noise)))
    while next_in_solid(&cursor, 0, &piece):
        rise = extent_of_piece(piece.geom, steepest) - dot(edge, steepest)
        if rise > NEAR * walker.mover.touches.tolerance and piece_holds(piece.geom, edge, noise):
            return False
    return True


cdef inline bint bears(const Walker* walker, const Face* face, Vec towards) noexcept nogil:
    """A sliver of a face is noise to a falling character, but holds one that has walked onto it."""
    cdef const Touch* touch = face.touch
    if walker.has_stood and lesser(
            face.ahead,
            face.behind) > NEAR * touch.difference.tolerance and (same(face.normal,
                                                                       touch.apart.normal)
                                                                  and face.ahead < INFINITY):
        return True
    return blocks(walker.mover, &touch.pair, &touch.difference, negated(towards))


cdef inline bint is_better_floor(const Walker* walker, const Face* face, const Face* other,
                                 Vec towards) noexcept nogil:
    cdef double lead = dot(minus(face.normal, other.normal), towards)
    if fabs(lead) > NEGLIGIBLE:
        return lead > 0
    # On two objects at once, it keeps to the one that it was on, which may be carrying it.
    if face.touch.pair.index != other.touch.pair.index:
        return face.touch.pair.index == walker.mover.support
    return face.ahead + face.behind > other.ahead + other.behind  # A long face has a truer normal.


cdef inline int find_level_face(const Walker* walker, Vec towards, Face* found) except -1 nogil:
    """The most level floor under it; or if `towards` is down, the most level ceiling over it."""
    cdef const Mover* mover = walker.mover
    cdef bint seeks_floor = same(towards, walker.gait.up), has_found = False
    cdef FaceCursor faces
    cdef Face face
    cdef Py_ssize_t i
    for i in range(mover.touches.list.count):
        faces = faces_under(mover, touch_at(&mover.touches, i))
        while next_real_face(mover, &faces, &face):
            if dot(face.normal, towards) <= NEGLIGIBLE or (
                    has_found and not is_better_floor(walker, &face, found, towards)):
                continue
            if bears(walker, &face,
                     towards) and (is_level(walker, face.normal, towards)
                                   or seeks_floor and is_edge_of_step(walker, &face)):
                has_found, found[0] = True, face
    return has_found


cdef inline int find_footing(Walker* walker) except -1 nogil:
    """Looks at what is under the character now. Returns whether it is grounded."""
    walker.is_grounded = find_level_face(walker, walker.gait.up, &walker.floor)
    if walker.is_grounded:
        walker.has_stood, walker.mover.support = True, walker.floor.touch.pair.index
    return walker.is_grounded


cdef inline Vec floor_normal(const Walker* walker) noexcept nogil:
    """The edge of a step counts as level."""
    cdef Vec normal = walker.floor.normal
    return normal if is_level(walker, normal, walker.gait.up) else walker.gait.up


cdef inline int land_on_floor(Walker* walker) except -1 nogil:
    if not is_axis(walker.floor.normal) or gap_to_close(walker.mover, walker.floor.normal) == 0:
        return True
    land(walker.mover, walker.floor.normal)
    return find_footing(walker)


cdef inline int go_back(Walker* walker, Vec position) except -1 nogil:
    """Undoes a trial."""
    if not same(position, walker.mover.pose.position):
        relocate(walker.mover, position)
        walker.mover.is_stuck = is_buried(walker.mover)
    return find_footing(walker)


cdef inline int step_down(Walker* walker, double depth) except -1 nogil:
    """Sets the character on a floor up to that far below, or else leaves it where it is."""
    cdef Mover* mover = walker.mover
    cdef Vec start = mover.pose.position
    cdef double fraction
    advance(mover, times(walker.gait.up, -(depth + 2 * noise_of(mover))), &fraction)
    if find_footing(walker):
        return land_on_floor(walker)
    return go_back(walker, start)


cdef inline double floor_height(const Walker* walker) noexcept nogil:
    return dot(contact_point(walker.mover, &walker.floor), walker.gait.up)


cdef inline int step_up(Walker* walker, Vec forward, double distance) except -1 nogil:
    """Gets a grounded character onto the ledge that stops it. Returns False if it stays put.

    A long step may reach past the ledge, to a pit or to the next stair, so shorter ones follow.
    """
    cdef Mover* mover = walker.mover
    cdef Vec start = mover.pose.position
    cdef double noise = noise_of(mover), fraction
    cdef double lift = walker.gait.step + noise, highest = floor_height(walker) + lift
    advance(mover, times(walker.gait.up, lift), &fraction)
    lift *= fraction
    cdef Vec raised = mover.pose.position
    cdef double shortest = 2 * noise  # any less of a foothold would be noise
    cdef double across = lesser(distance, longer_side(mover.placed.box) + walker.gait.step)
    while not is_blocked(mover, forward):
        across = greater(across, shortest)
        advance(mover, times(forward, across), &fraction)
        across *= fraction
        if across > noise and step_down(walker, lift) and floor_height(walker) <= highest:
            return True
        if across <= shortest:
            break
        across /= <int>STEP_SHRINKAGE
        go_back(walker, raised)
    go_back(walker, start)
    return False
