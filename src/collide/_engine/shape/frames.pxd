# Carries boxes, slabs and probes between the world and the base of a posed shape.
#
# A posed shape is exactly its rounded vertices, but has no index of its own. A search is turned
# and moved into the frame of the base, whose index then names the candidates. Placing a vertex
# rounds it, and so does carrying the search back, so the search is widened by more than both
# together. Thus no item is missed, and what is then decided about an item uses its placed
# vertices alone. Parry's queries pair a shape with a pose in the same way, without the exactness.

from libc.math cimport INFINITY, fabs
from libc.string cimport memcpy

from collide._engine.base.aabb cimport AABB, box_around, grown, is_empty, magnitude
from collide._engine.base.constants cimport COVER_SIDES, POSE_SLACK, TINY
from collide._engine.base.memory cimport allocate
from collide._engine.base.platform cimport load_pointer
from collide._engine.base.rotation cimport Pose, posed, turned
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.transform cimport followed_by, turned_box, undoing
from collide._engine.base.vec cimport (
    Vec, dot, greater, largest, left_of, length, minus, right_of, times, vec,
)
from collide._engine.index.best_first cimport Probe, moving_probe, still_probe
from collide._engine.index.bvh cimport Slab
from collide._engine.shape.fields cimport AngleRange, rect_corner
from collide._engine.shape.geom cimport (
    Caches, Geom, PoseBase, angle_range, caches_of, is_posed, part_count, part_of, publish,
    vertices,
)
from collide._engine.shape.kind cimport COMPOUND, is_primitive


cdef inline const Geom* unposed(const Geom* g) noexcept nogil:
    """The shape whose arrays and indexes `g` uses."""
    while is_posed(g):
        g = &g.base.shape
    return g


cdef inline int pose_depth(const Geom* g) noexcept nogil:
    return 1 + pose_depth(&g.base.shape) if is_posed(g) else 0


cdef inline double pose_slack(const PoseBase* base, const Pose* pose) noexcept nogil:
    """More than any point of the placed shape can be from where exact arithmetic would put it."""
    # A compound's boxes add the pose's angle to their own, and that sum rounds.
    cdef double turns = 1 + fabs(pose.angle) if base.shape.kind == COMPOUND else 1
    return base.slack + POSE_SLACK * (magnitude(base.shape.box) * turns + largest(pose.position))


cdef inline double total_slack(const Geom* g) noexcept nogil:
    return pose_slack(g.base, &g.fields.pose) if is_posed(g) else 0


cdef inline Pose total_pose(const Geom* g) noexcept nogil:
    """From `unposed(g)` to the world, to within `total_slack`."""
    cdef Pose pose = Pose(vec(0, 0), 0, vec(1, 0))
    while is_posed(g):
        pose, g = followed_by(g.fields.pose, pose), &g.base.shape
    return pose


cdef inline AABB box_in_world(const Geom* g, AABB b) noexcept nogil:
    """Holds whatever of `g` lies within that box of `unposed(g)`."""
    if not is_posed(g):
        return b
    return turned_box(box_in_world(&g.base.shape, b), g.fields.pose,
                      pose_slack(g.base, &g.fields.pose))


cdef inline AABB box_in_base(const Geom* g, AABB b) noexcept nogil:
    """Holds whatever of `unposed(g)` is placed within that box, which must be finite or empty."""
    while is_posed(g) and not is_empty(b):
        b = turned_box(b, undoing(g.fields.pose),
                       pose_slack(g.base, &g.fields.pose) + POSE_SLACK * magnitude(b))
        g = &g.base.shape
    return b


cdef inline Vec direction_in_base(const Geom* g, Vec v) noexcept nogil:
    while is_posed(g):
        v = turned(v, vec(g.fields.pose.axis.x, -g.fields.pose.axis.y))
        g = &g.base.shape
    return v


cdef inline Slab slab_in_base(const Geom* g, Slab slab) noexcept nogil:
    cdef double shift, slack
    while is_posed(g):
        shift = dot(slab.normal, g.fields.pose.position)
        slack = 2 * largest(slab.normal) * pose_slack(g.base, &g.fields.pose)
        slab.low, slab.high = slab.low - shift - slack, slab.high - shift + slack
        slab.normal = turned(slab.normal, vec(g.fields.pose.axis.x, -g.fields.pose.axis.y))
        g = &g.base.shape
    return slab


cdef inline Probe probe_in_base(const Geom* g, Probe probe) noexcept nogil:
    """It ranks each item of the base no later than `probe` ranks that item as placed."""
    if not probe.moving:
        return still_probe(box_in_base(g, probe.box))
    return moving_probe(box_in_base(g, probe.box), direction_in_base(g, probe.velocity))


# A base's cover is a convex polygon around it, with sides in fixed directions: a k-DOP (Klosowski
# and others, 1998). Placing its few corners bounds the shape at any angle to within a tenth.

cdef inline Vec cover_normal(int side) noexcept nogil:
    """Counter-clockwise. They are whole numbers, and the cross product of neighbours is one."""
    cdef Vec normal = vec(2 if side % 4 == 1 else 1, 2 if side % 4 == 3 else min(side % 4, 1))
    cdef int _quarter
    for _quarter in range(side // 4):
        normal = left_of(normal)
    return normal


cdef inline void extend_sides(double* sides, const Vec* normals, const Vec* points, int count,
                              double radius) noexcept nogil:
    cdef int side, i
    cdef double reach
    for side in range(COVER_SIDES):
        reach = -INFINITY
        for i in range(count):
            reach = greater(reach, dot(normals[side], points[i]))
        sides[side] = greater(sides[side], reach + radius * length(normals[side]))


cdef inline void place_cover(const PoseBase* base, const Pose* pose, Vec* corners) noexcept nogil:
    cdef int i
    for i in range(COVER_SIDES):
        corners[i] = posed(base.cover[i], pose[0])


cdef inline AABB posed_bounds(const PoseBase* base, const Pose* pose) noexcept nogil:
    cdef Vec corners[COVER_SIDES]
    place_cover(base, pose, corners)
    return grown(box_around(corners, COVER_SIDES), pose_slack(base, pose))


cdef inline int fit_cover(PoseBase* base) except -1 nogil:
    """Sets the cover of `base.shape`, and the slack that goes with it."""
    cdef Vec normals[COVER_SIDES]
    cdef Vec corners[COVER_SIDES]
    cdef double sides[COVER_SIDES]
    cdef const Geom* g = &base.shape
    cdef const Geom* part
    cdef int side, after, i
    cdef AngleRange angles = angle_range(g)
    base.slack = TINY + POSE_SLACK * magnitude(g.box) * greater(-angles.lowest, angles.highest)
    base.slack += total_slack(g)
    if is_posed(g):
        place_cover(g.base, &g.fields.pose, base.cover)
        return 0
    for side in range(COVER_SIDES):
        normals[side], sides[side] = cover_normal(side), -INFINITY
    for i in range(part_count(g)):
        part = part_of(g, i)
        check_interrupt(part.count)
        if is_posed(part):
            place_cover(part.base, &part.fields.pose, corners)
            extend_sides(sides, normals, corners, COVER_SIDES,
                         2 * total_slack(part))
        elif is_primitive(part.kind) or part.ring != NULL:
            extend_sides(sides, normals, vertices(part), part.count, part.radius)
        elif not is_empty(part.box):
            for side in range(4):
                corners[side] = rect_corner(part.box, side)
            extend_sides(sides, normals, corners, 4, 0)
    for side in range(COVER_SIDES):
        after = (side + 1) % COVER_SIDES
        base.cover[side] = minus(times(right_of(normals[after]), sides[side]),
                                 times(right_of(normals[side]), sides[after]))
    return 0


cdef inline PoseBase* base_of(const Geom* g) except NULL nogil:
    cdef Caches* caches = caches_of(g)
    cdef PoseBase fitted
    if load_pointer(&caches.as_base) == NULL:
        fitted.shape = g[0]
        fit_cover(&fitted)
        publish(&caches.as_base, memcpy(allocate(1, sizeof(PoseBase)), &fitted, sizeof(PoseBase)))
    return <PoseBase*>load_pointer(&caches.as_base)
