# An object on the move, and the one rule that says what is in its way.
#
# A mover always has an area, since a point or a line gets a thin skin. So it cannot fit into a
# seam, and nothing here needs to know where the seams are. A piece blocks a direction if a path
# that way would go through it by more than the slop. Less than that is noise: the mover passes, and
# depenetrate.pxd lifts it out afterwards. The slop only decides what blocks. Where the mover stops
# is still where it first touches, so on clean data it lands exactly and fits an exact gap.

from libc.math cimport INFINITY, fabs
from libc.stdint cimport int64_t, uint64_t
from libc.stdlib cimport free

from collide._engine.base.aabb cimport (
    AABB, box_holds, empty_box, grown, is_empty, longer_side, merged,
)
from collide._engine.base.constants cimport (
    LIFT, NEAR, NEGLIGIBLE, ONE_WAY_COSINE, PADDING, SKIN, SLOP, STRIDE, TOLERANCE,
)
from collide._engine.base.memory cimport Buffer, append, new_buffer
from collide._engine.base.rotation cimport Pose
from collide._engine.base.vec cimport (
    Vec, dot, greater, largest, left_of, lesser, plus, times, unit, vec,
)
from collide._engine.cast.linear_toi cimport RayEntry, entry_into, front_of, span_of
from collide._engine.cast.raycast cimport Hit
from collide._engine.contact.contact cimport middle_of_stretch
from collide._engine.contact.encounter cimport (
    Encounter, Pair, PairCursor, Touch, Touches, close_encounter, close_touches, depth_along,
    difference_of, list_touches, next_pair, open_encounter, open_touches, scratch_for,
    set_pair_points, skin_margin, start_pairs, tolerance_of, touch_at,
)
from collide._engine.contact.faces cimport Face, FaceCursor, faces_of, is_ghost_arc, next_face
from collide._engine.contact.manifold cimport Manifold, support, tolerance_for, without_noise
from collide._engine.contact.minkowski cimport (
    Minkowski, Separation, Span, nearest_exit, span_across,
)
from collide._engine.contact.solid cimport Solid, SolidPiece, is_one_way, list_region, solid_of
from collide._engine.index.best_first cimport arrival
from collide._engine.move.one_way cimport is_one_way_surface
from collide._engine.shape.build cimport exact_box, place_geom, release
from collide._engine.shape.geom cimport Geom, clear, vertices
from collide._engine.world.entry cimport Entry
from collide._engine.world.scope cimport Scope
from collide._engine.world.store cimport Store


cdef enum:
    MAX_LISTED_PIECES = 64  # past this many, the world's index is quicker than a list
    LISTED_REACH = 2  # in the mover's own sizes


cdef struct Mover:
    Encounter encounter
    Scope scope
    const Geom* base
    Pose pose
    Geom placed
    double slop
    double max_push  # negative for the default
    double reach  # how far around it to list the pieces
    double least_tolerance  # that of the coarsest piece that has stopped it
    Vec drop  # the direction in which it passes through one-way objects, or zero
    int64_t support  # the id of the object that it last stood on, or -1
    bint is_stuck
    bint has_moved
    Touches touches  # where it is now
    Buffer hits  # of Hit


cdef inline void open_mover(Mover* mover) noexcept nogil:
    """One Mover can take object after object, and keeps its memory between them."""
    clear(&mover.placed)
    open_encounter(&mover.encounter, solid_of(NULL, &mover.scope), &mover.placed)
    open_touches(&mover.touches)
    mover.encounter.has_skin, mover.hits = True, new_buffer()
    mover.max_push, mover.drop = -1, vec(0, 0)


cdef inline void close_mover(Mover* mover) noexcept nogil:
    close_encounter(&mover.encounter)
    close_touches(&mover.touches)
    release(&mover.placed)
    free(mover.hits.items)


cdef inline int take_object(Mover* mover, const Store* store, const Entry* entry, uint64_t mask,
                            Vec motion) except -1 nogil:
    """The store's indexes must be fresh. The object itself is not changed."""
    cdef AABB added
    exact_box(&entry.base, &added)
    mover.scope.store, mover.scope.ignore, mover.scope.group = store, entry.id, entry.filter.group
    mover.scope.mask = entry.filter.mask & mask if entry.filter.group else 0
    mover.base, mover.pose, mover.support = &entry.base, entry.pose, entry.floor
    mover.slop = SLOP * lesser(added.max_x - added.min_x, added.max_y - added.min_y)
    mover.reach = lesser(fabs(motion.x) + fabs(motion.y), LISTED_REACH * longer_side(added))
    mover.is_stuck, mover.hits.count, mover.encounter.solid.region = False, 0, empty_box()
    # A point near the origin must still find the large pieces whose tolerance its skin follows.
    mover.reach += STRIDE * TOLERANCE * largest(motion)
    mover.has_moved, mover.least_tolerance = False, 0
    return relocate(mover, entry.pose.position)


cdef inline int relocate(Mover* mover, Vec position) except -1 nogil:
    """Puts the mover there, and lists what it touches."""
    cdef Encounter* encounter = &mover.encounter
    cdef Py_ssize_t kept = 0, i
    cdef const Touch* touch
    mover.pose.position = position
    place_geom(&mover.placed, mover.base, &mover.pose)
    if is_empty(mover.placed.box):
        mover.touches.list.count = 0
        return 0
    if not box_holds(encounter.solid.region, mover.placed.box):
        look_around(mover)
    encounter.tolerance = greater(encounter.tolerance, mover.least_tolerance)
    list_touches(encounter, vec(0, 0), NEAR, 0, &mover.touches)
    for i in range(mover.touches.list.count):
        touch = touch_at(&mover.touches, i)
        if not is_one_way(touch.pair.entry) or (
                touch.apart.gap >= -noise_of(mover)
                and one_way_stops(mover, &touch.pair, vec(0, 0), touch.apart.normal)):
            touch_at(&mover.touches, kept)[0] = touch[0]
            kept += 1
    mover.touches.list.count = kept
    return 0


cdef inline int look_around(Mover* mover) except -1 nogil:
    cdef Solid* solid = &mover.encounter.solid
    cdef AABB around = mover.placed.box
    cdef Py_ssize_t i
    list_region(solid,
                grown(around, mover.reach + mover.slop + STRIDE * tolerance_for(around, around)))
    for i in range(solid.listed.count):
        around = merged(around, (<SolidPiece*>solid.listed.items)[i].geom.box)
    mover.encounter.tolerance = tolerance_for(around, around)
    if solid.listed.count > MAX_LISTED_PIECES:
        solid.region = empty_box()
    return 0


# What is in the way

cdef inline double noise_of(const Mover* mover) noexcept nogil:
    """The slop, or more than a skin for a shape that has none."""
    cdef double tolerance = (mover.encounter.tolerance if mover.slop == 0
                             else mover.touches.tolerance)
    return greater(mover.slop, NEAR * SKIN * tolerance)


cdef inline double slack_along(const Mover* mover, const Pair* pair, Vec axis) noexcept nogil:
    """How much overlap along that axis is noise. A narrow piece gets less, or it would fit a seam.
    """
    cdef double tolerance = tolerance_of(&mover.encounter, pair)
    cdef Span span = span_of(pair.moving, vertices(pair.moving)[0], axis)
    return greater(lesser(noise_of(mover), 0.25 * (span.high - span.low)), 0.5 * SKIN * tolerance)


cdef inline bint is_deep(const Mover* mover, const Touch* touch) noexcept nogil:
    return touch.apart.gap < -touch.difference.tolerance and (
        touch.apart.gap < -slack_along(mover, &touch.pair, touch.apart.normal))


cdef inline bint blocks(const Mover* mover, const Pair* pair, const Minkowski* difference,
                        Vec forward) noexcept nogil:
    cdef Span across = span_across(difference, vec(0, 0), forward)
    cdef double through = lesser(across.high, -across.low)
    if through <= difference.tolerance:
        return False
    cdef double slack = slack_along(mover, pair, left_of(forward))
    if through <= slack:
        return False
    cdef Separation way_out = nearest_exit(difference, vec(0, 0), forward)
    if way_out.gap >= -noise_of(mover) and way_out.gap >= -slack_along(mover, pair, way_out.normal):
        return False
    # Nothing lifts a skin out of a one-way object, so all that is noise there must be passable.
    if way_out.gap >= -noise_of(mover) and is_one_way(pair.entry) and dot(
            way_out.normal, pair.entry.one_way) >= ONE_WAY_COSINE:
        return False
    return not (mover.is_stuck and takes_no_deeper(mover, pair, forward, slack))


cdef inline bint takes_no_deeper(const Mover* mover, const Pair* pair, Vec forward,
                                 double slack) noexcept nogil:
    """Whether the piece lies behind a face that the mover is sunk in already, and goes along or
    leaves.
    """
    cdef const Touch* sunk
    cdef Py_ssize_t i
    for i in range(mover.touches.list.count):
        sunk = touch_at(&mover.touches, i)
        if is_deep(mover, sunk) and dot(sunk.apart.normal, forward) >= -NEGLIGIBLE and (depth_along(
                pair, sunk.apart.normal) <= depth_along(&sunk.pair, sunk.apart.normal) + slack):
            return True
    return False


cdef inline bint is_blocked(const Mover* mover, Vec forward) noexcept nogil:
    """By what it touches now."""
    cdef const Touch* touch
    cdef Py_ssize_t i
    for i in range(mover.touches.list.count):
        touch = touch_at(&mover.touches, i)
        if blocks(mover, &touch.pair, &touch.difference, forward):
            return True
    return False


cdef inline FaceCursor faces_under(const Mover* mover, const Touch* touch) noexcept nogil:
    """The faces that the mover is on, or under by no more than noise or than it must be."""
    return faces_of(&mover.touches, touch, greater(slack_along(
        mover, &touch.pair, touch.apart.normal), touch.difference.tolerance - touch.apart.gap))


cdef inline bint next_real_face(const Mover* mover, FaceCursor* faces, Face* face) noexcept nogil:
    while next_face(faces, face):
        if not is_ghost_arc(&mover.touches, face, noise_of(mover)):
            return True
    return False


cdef inline int one_way_stops(const Mover* mover, const Pair* pair, Vec move,
                              Vec normal) except -1 nogil:
    """For a one-way piece that the mover touches with that normal, after the move."""
    return dot(pair.entry.one_way, mover.drop) >= -NEGLIGIBLE and is_one_way_surface(
        &mover.encounter, pair, move, normal, noise_of(mover), pair.index == mover.support)


# Moving

cdef struct Obstruction:
    double distance
    double tolerance  # of the piece that is in the way; negative if none is
    int64_t one_way_id  # or -1


cdef inline bint is_among_first_touches(const Mover* mover, const Pair* pair) noexcept nogil:
    """It looks at no more than a few, so that it costs less than the test that it spares."""
    cdef const Touch* touch
    cdef Py_ssize_t i
    for i in range(min(mover.touches.list.count, 4)):
        touch = touch_at(&mover.touches, i)
        if touch.pair.fixed == pair.fixed and touch.pair.moving == pair.moving:
            return True
    return False


cdef inline int find_stop(Mover* mover, Vec motion, Obstruction* stop) except -1 nogil:
    """Where the first piece that blocks the motion stops it, a padding short. Nothing that the
    mover touches already may block it."""
    cdef Encounter* encounter = &mover.encounter
    cdef Vec forward = unit(motion)
    cdef double distance = dot(motion, forward), reached
    cdef PairCursor pairs
    cdef Pair pair
    cdef Minkowski difference
    cdef RayEntry entry
    stop.distance, stop.tolerance, stop.one_way_id = distance, -1, -1
    start_pairs(&pairs, &encounter.solid, encounter.shape, motion, True, skin_margin(encounter))
    while next_pair(&pairs, stop.distance / distance * (1 + NEGLIGIBLE), &pair):
        if is_among_first_touches(mover, &pair):
            continue
        difference = difference_of(encounter, &pair, scratch_for(encounter, &pair))
        if not blocks(mover, &pair, &difference, forward):
            continue
        difference.radius += PADDING * difference.tolerance
        entry = entry_into(&difference, forward)
        reached = entry.distance if entry.distance < INFINITY else front_of(&difference, forward)
        # It may not stop before the boxes meet, or the order of the search would show.
        reached = greater(reached, distance * arrival(&pairs.partners.probe, pair.fixed.box))
        if entry.distance <= difference.tolerance:  # it is there already
            reached = 0
        if reached > stop.distance:
            continue
        if is_one_way(pair.entry) and (entry.distance <= 0 or not one_way_stops(
                mover, &pair, times(forward, reached), entry.normal)):
            continue
        if reached < stop.distance:
            stop.distance, stop.tolerance, stop.one_way_id = reached, 0, -1
        stop.tolerance = greater(stop.tolerance, tolerance_for(pair.fixed.box, pair.fixed.box))
        if is_one_way(pair.entry):
            stop.one_way_id = max(stop.one_way_id, pair.index)
    return 0


cdef inline Vec contact_point(const Mover* mover, const Face* face) noexcept nogil:
    cdef Manifold contact
    contact.normal = face.normal
    set_pair_points(&contact, &face.touch.pair, vec(0, 0), mover.touches.tolerance)
    return times(plus(contact.first, contact.second), 0.5)


cdef inline int note_wall(Mover* mover, const Face* face, double fraction) except -1 nogil:
    """Reports a hit on the face, unless it has just been reported."""
    cdef const Hit* hits = <Hit*>mover.hits.items
    cdef Py_ssize_t i
    for i in range(max(mover.hits.count - 4, 0), mover.hits.count):
        if hits[i].index == face.touch.pair.index and dot(hits[i].normal,
                                                          face.normal) > 1 - NEGLIGIBLE:
            return 0
    cdef Hit* hit = <Hit*>append(&mover.hits, 1, sizeof(Hit))
    hit.reached, hit.normal, hit.index = fraction, face.normal, face.touch.pair.index
    hit.point = contact_point(mover, face)
    if mover.touches.list.count > 1:
        hit.point = middle_of_stretch(&mover.touches, face.touch.pair.moving, face.normal,
                                      hit.point)
    # It stopped a padding short of the face, which on clean data it then lands on.
    cdef double padding = STRIDE * PADDING * TOLERANCE
    hit.reached = without_noise(fraction, padding)
    hit.point = vec(without_noise(hit.point.x, LIFT * mover.touches.tolerance),
                    without_noise(hit.point.y, LIFT * mover.touches.tolerance))
    return 0
