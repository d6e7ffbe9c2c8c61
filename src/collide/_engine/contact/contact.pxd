# The shortest move of b after which two shapes touch without overlapping.

from collide._engine.base.vec cimport greater, vec
from collide._engine.contact.manifold cimport (
    Manifold, boxes_contact, is_clean, long_tail, padding_for, set_points,
)
from collide._engine.contact.minkowski cimport (
    Minkowski, Scratch, Separation, close_scratch, minkowski_difference, open_scratch, separation,
    sides_in,
)
from collide._engine.contact.penetration cimport concave_contact
from collide._engine.overlap.filters cimport frame_of
from collide._engine.overlap.intersects cimport geom_intersects
from collide._engine.overlap.rule cimport rule_of
from collide._engine.shape.geom cimport Geom, is_box, is_convex, vertices


cdef inline int convex_contact(const Geom* a, const Geom* b, Manifold* contact) except -1 nogil:
    cdef Scratch scratch
    open_scratch(&scratch)
    cdef Minkowski minkowski = minkowski_difference(a, b, sides_in(&scratch, a, b))
    cdef Separation apart = separation(&minkowski, vec(0, 0))
    close_scratch(&scratch)
    contact.normal, contact.depth = apart.normal, greater(0.0 - apart.gap, 0)
    set_points(contact, vertices(a), a.count, vertices(b), b.count, vec(0, 0),
               a.radius - b.radius, minkowski.tolerance)
    cdef bint clean = (apart.normal.x * apart.normal.y == 0 and is_clean(a.box, b.box, apart.normal)
                       and long_tail(a.radius) + long_tail(b.radius) == 0)
    if contact.depth <= minkowski.tolerance and not geom_intersects(a, b, rule_of(False, 0)):
        contact.depth = 0
    elif not clean or contact.depth == 0:
        contact.depth += padding_for(minkowski.tolerance)
    return 0


cdef inline int contact_of_meeting(const Geom* a, const Geom* b, Manifold* contact) except -1 nogil:
    """The shapes must meet. The depth is rounded up, so that applying it frees them."""
    if is_box(a) and is_box(b) and boxes_contact(frame_of(a), a.corners, a.box, frame_of(b),
                                                 b.corners, b.box, contact):
        return 0
    if is_convex(a) and is_convex(b):
        return convex_contact(a, b, contact)
    return concave_contact(a, b, contact)
