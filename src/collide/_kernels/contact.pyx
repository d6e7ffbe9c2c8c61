"""The shortest move of b after which two shapes touch without overlapping."""

from collide._geom.vec cimport greater, vec
from collide._kernels.escape cimport escape
from collide._kernels.filters cimport frame_of
from collide._kernels.geom cimport Geom, is_box, is_convex, vertices
from collide._kernels.manifold cimport (
    Contact, boxes_contact, is_clean, long_tail, padding_for, set_points,
)
from collide._kernels.obstacle cimport (
    Obstacle, Room, Separation, close_room, obstacle_for, open_room, separation, sides_in,
)
from collide._kernels.overlap cimport hits, rule_of


cdef int convex_contact(const Geom* a, const Geom* b, Contact* contact) except -1 nogil:
    cdef Room room
    open_room(&room)
    cdef Obstacle obstacle = obstacle_for(a, b, sides_in(&room, a, b))
    cdef Separation apart = separation(&obstacle, vec(0, 0))
    close_room(&room)
    contact.normal, contact.depth = apart.normal, greater(0.0 - apart.gap, 0)
    set_points(contact, vertices(a), a.count, vertices(b), b.count, vec(0, 0),
               a.radius - b.radius, obstacle.tolerance)
    cdef bint clean = (apart.normal.x * apart.normal.y == 0 and is_clean(a.box, b.box, apart.normal)
                       and long_tail(a.radius) + long_tail(b.radius) == 0)
    if contact.depth <= obstacle.tolerance and not hits(a, b, rule_of(False, 0)):
        contact.depth = 0
    elif not clean or contact.depth == 0:
        contact.depth += padding_for(obstacle.tolerance)
    return 0


cdef int contact_of_meeting(const Geom* a, const Geom* b, Contact* contact) except -1 nogil:
    """The shapes must meet. The depth is rounded up, so that applying it frees them."""
    if is_box(a) and is_box(b) and boxes_contact(frame_of(a), a.corners, a.box, frame_of(b),
                                                 b.corners, b.box, contact):
        return 0
    if is_convex(a) and is_convex(b):
        return convex_contact(a, b, contact)
    return escape(a, b, contact)
