# Runs a kernel on a single pair, which so gets the same bits as a row of an array.

from collide._engine.base.vec cimport Vec
from collide._engine.cast.motion cimport Motion, TimeOfImpact
from collide._engine.contact.manifold cimport Manifold
from collide._engine.lanes.contacts cimport (
    Frames, Manifolds, box_contacts, disc_contacts, frames_of, ring_contacts,
)
from collide._engine.lanes.gaps cimport Gaps, add_shared_points, ring_gaps
from collide._engine.lanes.lanes cimport (
    Vecs, any_lane, first_vec, in_lane, splat, splat_bounds, splat_vec,
)
from collide._engine.lanes.rings cimport RING_A, RING_B, Ring, RingPair, is_small_ring
from collide._engine.lanes.sweeps cimport Impacts
from collide._engine.lanes.turning cimport Motions, motions_of, turning_sweeps
from collide._engine.overlap.filters cimport OBBFrame, frame_of
from collide._engine.shape.geom cimport Geom, is_box, vertices
from collide._engine.shape.kind cimport is_disc_kind


cdef inline void splat_ring(const Geom* g, Ring* ring, Vecs* points) noexcept nogil:
    cdef int i
    ring.count, ring.winding, ring.bounds = g.count, splat(g.winding), splat_bounds(g.box)
    for i in range(g.count):
        points[i] = splat_vec(vertices(g)[i])
    points[-1], points[g.count] = points[g.count - 1], points[0]


cdef inline void splat_rings(const Geom* a, const Geom* b, RingPair* rings) noexcept nogil:
    splat_ring(a, &rings.a, rings.points + RING_A)
    splat_ring(b, &rings.b, rings.points + RING_B)


cdef inline Frames splat_frame(const Geom* g) noexcept nogil:
    cdef OBBFrame frame = frame_of(g)
    return frames_of(splat_vec(frame.centre), splat_vec(frame.half), splat_vec(frame.axis),
                     splat_bounds(g.box))


cdef inline bint find_clear_contact(const Geom* a, const Geom* b, Manifold* contact) noexcept nogil:
    """Returns False if the pair is of other kinds, or no clear hit."""
    cdef Manifolds found
    cdef Frames first, second
    cdef RingPair rings
    if is_box(a) and is_box(b):
        first, second = splat_frame(a), splat_frame(b)
        box_contacts(&first, &second, &found)
    elif is_disc_kind(a.kind) and is_disc_kind(b.kind):
        disc_contacts(splat_vec(a.corners[0]), splat(a.radius), splat_vec(b.corners[0]),
                      splat(b.radius), &found)
    elif is_small_ring(a) and is_small_ring(b):
        splat_rings(a, b, &rings)
        ring_contacts(&rings, &found)
    else:
        return False
    if not any_lane(found.verdict.hit):
        return False
    contact.normal, contact.depth = first_vec(found.normal), in_lane(found.depth, 0)
    contact.penetration = in_lane(found.penetration, 0)
    contact.first, contact.second = first_vec(found.first), first_vec(found.second)
    return True


cdef inline bint find_clear_turning_impact(const Motion* motion, TimeOfImpact* impact,
                                           bint* is_hit) noexcept nogil:
    """For the impact's pair. Returns False if it is of other kinds, or no clear case."""
    cdef Motions motions = motions_of(splat_vec(motion.move), splat(motion.turn),
                                      splat_vec(motion.pivot))
    cdef RingPair rings
    cdef Impacts found
    if not (is_small_ring(impact.pair.moving) and is_small_ring(impact.pair.fixed)):
        return False
    splat_rings(impact.pair.moving, impact.pair.fixed, &rings)
    turning_sweeps(&rings, &motions, &found)
    impact.fraction = impact.safe_fraction = in_lane(found.fraction, 0)
    impact.normal, impact.point = first_vec(found.normal), first_vec(found.point)
    impact.at_corner, is_hit[0] = False, any_lane(found.verdict.hit)
    return any_lane(found.verdict.hit | found.verdict.miss)


cdef inline bint find_clear_shared_point(const Geom* a, const Geom* b, Vec* point) noexcept nogil:
    """Returns False if the pair is of other kinds, or does not clearly overlap."""
    cdef RingPair rings
    cdef Gaps found
    if not (is_small_ring(a) and is_small_ring(b)):
        return False
    splat_rings(a, b, &rings)
    ring_gaps(&rings, &found)
    add_shared_points(&rings, &found)
    point[0] = first_vec(found.on_a)
    return any_lane(found.verdict.hit)
