# Poses as transforms between frames. They round, so they serve searches and not results.

from libc.math cimport fabs

from collide._engine.base.aabb cimport AABB, box, centre_of
from collide._engine.base.rotation cimport Pose, posed, turned
from collide._engine.base.vec cimport Vec, negated, vec


cdef inline Pose undoing(Pose pose) noexcept nogil:
    pose.angle, pose.axis.y = -pose.angle, -pose.axis.y
    pose.position = turned(negated(pose.position), pose.axis)
    return pose


cdef inline Pose followed_by(Pose first, Pose second) noexcept nogil:
    return Pose(posed(first.position, second), first.angle + second.angle,
                turned(first.axis, second.axis))


cdef inline AABB turned_box(AABB b, Pose pose, double slack) noexcept nogil:
    """The AABB around a box at a pose, but for rounding, which `slack` must cover."""
    cdef Vec centre = posed(centre_of(b), pose)
    cdef Vec half = vec(0.5 * (b.max_x - b.min_x), 0.5 * (b.max_y - b.min_y))
    half = vec(half.x * fabs(pose.axis.x) + half.y * fabs(pose.axis.y) + slack,
               half.x * fabs(pose.axis.y) + half.y * fabs(pose.axis.x) + slack)
    return box(centre.x - half.x, centre.y - half.y, centre.x + half.x, centre.y + half.y)
