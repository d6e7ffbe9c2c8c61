# Triangles, made as a sweep moves to the right.
#
# Each stretch of fill on the sweep line has a front: a chain of half-edges that runs left along
# the wall above, down past what is already triangulated, and right along the wall below. The right
# ends of those two walls are NONE until the sweep reaches them. Every corner between is reflex or
# straight, because a convex one is cut off as a triangle as soon as it appears.

from collide._engine.base.predicates cimport orient
from collide._engine.decompose.mesh cimport (
    NONE, Mesh, add_twin_halves, before, head, link, next_half, origin_of, tail,
)


cdef inline int cut_corner(Mesh* mesh, int first, int second) noexcept nogil:
    """Closes two successive half-edges into a triangle. Returns the one that takes their place."""
    cdef int shortcut = add_twin_halves(mesh, origin_of(mesh, first), origin_of(mesh, second ^ 1))
    link(mesh, before(mesh, first), shortcut)
    link(mesh, shortcut, next_half(mesh, second))
    link(mesh, second, shortcut ^ 1)
    link(mesh, shortcut ^ 1, first)
    return shortcut


cdef inline bint can_cut(const Mesh* mesh, int first, int second) noexcept nogil:
    if origin_of(mesh, first) == NONE or origin_of(mesh, second ^ 1) == NONE:
        return False
    return orient(tail(mesh, first), tail(mesh, second), head(mesh, second)) > 0


cdef inline void cut_upwards(Mesh* mesh, int arriving) noexcept nogil:
    """Cuts off what the newest point can see above it."""
    while can_cut(mesh, before(mesh, arriving), arriving):
        arriving = cut_corner(mesh, before(mesh, arriving), arriving)


cdef inline int cut_downwards(Mesh* mesh, int leaving) noexcept nogil:
    """Cuts off what the newest point can see below it. Returns the half that now leaves it."""
    while can_cut(mesh, leaving, next_half(mesh, leaving)):
        leaving = cut_corner(mesh, leaving, next_half(mesh, leaving))
    return leaving


cdef inline void close_front(Mesh* mesh, int lower_wall, int upper_wall) noexcept nogil:
    """The two walls have met, at a point that can see the whole front."""
    cdef int arriving = lower_wall
    link(mesh, lower_wall, upper_wall)
    while next_half(mesh, next_half(mesh, upper_wall)) != arriving:
        arriving = cut_corner(mesh, before(mesh, arriving), arriving)


cdef inline int split_front(Mesh* mesh, int newest, int point) noexcept nogil:
    """Joins a point amid the fill to the front's newest point, which can always see it.

    `newest` is the half-edge that leaves that one. Returns the half that arrives at `point`.
    """
    cdef int bridge = add_twin_halves(mesh, origin_of(mesh, newest), point)
    link(mesh, before(mesh, newest), bridge)
    link(mesh, bridge, bridge ^ 1)
    link(mesh, bridge ^ 1, newest)
    return bridge
