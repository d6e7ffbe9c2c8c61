# Makes triangles as the sweep moves to the right. It is the stack method for monotone polygons
# (de Berg et al., Computational Geometry, 3.3), run on every stretch of fill at once.
#
# Each stretch of fill on the sweep line has an advancing front: a chain of half-edges that runs
# left along the boundary above, down past what is already triangulated, and right along the
# boundary below. The right ends of those two boundary edges are NONE until the sweep reaches them.
# Every corner between is reflex or straight, because a convex one is cut off as soon as it appears.

from collide._engine.base.predicates cimport orient
from collide._engine.decompose.mesh cimport (
    NONE, Mesh, add_twin_halves, half_end, half_start, link, next_half, origin_of, previous_half,
)


cdef inline int cut_corner(Mesh* mesh, int first, int second) noexcept nogil:
    """Closes two successive half-edges into a triangle. Returns the one that takes their place."""
    cdef int shortcut = add_twin_halves(mesh, origin_of(mesh, first), origin_of(mesh, second ^ 1))
    link(mesh, previous_half(mesh, first), shortcut)
    link(mesh, shortcut, next_half(mesh, second))
    link(mesh, second, shortcut ^ 1)
    link(mesh, shortcut ^ 1, first)
    return shortcut


cdef inline bint can_cut(const Mesh* mesh, int first, int second) noexcept nogil:
    if origin_of(mesh, first) == NONE or origin_of(mesh, second ^ 1) == NONE:
        return False
    return orient(half_start(mesh, first), half_start(mesh, second), half_end(mesh, second)) > 0


cdef inline void cut_upwards(Mesh* mesh, int arriving) noexcept nogil:
    """Cuts off what the newest point can see above it."""
    while can_cut(mesh, previous_half(mesh, arriving), arriving):
        arriving = cut_corner(mesh, previous_half(mesh, arriving), arriving)


cdef inline int cut_downwards(Mesh* mesh, int leaving) noexcept nogil:
    """Cuts off what the newest point can see below it. Returns the half that now leaves it."""
    while can_cut(mesh, leaving, next_half(mesh, leaving)):
        leaving = cut_corner(mesh, leaving, next_half(mesh, leaving))
    return leaving


cdef inline void close_front(Mesh* mesh, int lower_boundary, int upper_boundary) noexcept nogil:
    """The two boundary edges have met, at a point that can see the whole front."""
    cdef int arriving = lower_boundary
    link(mesh, lower_boundary, upper_boundary)
    while next_half(mesh, next_half(mesh, upper_boundary)) != arriving:
        arriving = cut_corner(mesh, previous_half(mesh, arriving), arriving)


cdef inline int split_front(Mesh* mesh, int newest, int point) noexcept nogil:
    """Joins a point amid the fill to the front's newest point, which can always see it.

    `newest` is the half-edge that leaves that one. Returns the half that arrives at `point`.
    """
    cdef int bridge = add_twin_halves(mesh, origin_of(mesh, newest), point)
    link(mesh, previous_half(mesh, newest), bridge)
    link(mesh, bridge, bridge ^ 1)
    link(mesh, bridge ^ 1, newest)
    return bridge
