# Tests on a shape at a pose, without the cost of placing all of it.

from libc.math cimport fabs

from collide._geom.rotation cimport Pose, posed, turned
from collide._geom.vec cimport (
    EPSILON, Box, Vec, box, centre_of, grown, is_empty, largest, longer_side, magnitude, negated,
    safely_grown, vec,
)
from collide._index.tree cimport NO_ITEM
from collide._kernels.build cimport place, release
from collide._kernels.geom cimport Geom, clear
from collide._kernels.items cimport Nearby, next_nearby, start_nearby
from collide._kernels.overlap cimport Rule, hits


cdef inline Box box_around_posed(Box b, Pose pose) noexcept nogil:
    """Holds whatever is within the box, once placed."""
    cdef Vec centre = posed(centre_of(b), pose)
    cdef Vec half = vec(0.5 * (b.max_x - b.min_x), 0.5 * (b.max_y - b.min_y))
    # A turned box's angle is added to the pose's, and that sum may round or snap.
    cdef double slack = (32 * EPSILON * (magnitude(b) + largest(centre) + largest(pose.position))
                         + 1e-6 * (half.x + half.y))
    half = vec(half.x * fabs(pose.axis.x) + half.y * fabs(pose.axis.y) + slack,
               half.x * fabs(pose.axis.y) + half.y * fabs(pose.axis.x) + slack)
    return box(centre.x - half.x, centre.y - half.y, centre.x + half.x, centre.y + half.y)


cdef inline Pose undoing(Pose pose) noexcept nogil:
    pose.axis.y = -pose.axis.y
    pose.position = turned(negated(pose.position), pose.axis)
    return pose


cdef inline int placed_parts_hit(const Geom* compound, Pose pose, const Geom* other,
                                 Rule rule) except -1 nogil:
    """As `hits` on the placed compound. It places only the parts that are near the other."""
    cdef Box near = safely_grown(other.box, rule.margin)
    cdef Nearby parts
    cdef Geom placed
    cdef int part
    if is_empty(near) or is_empty(compound.box):
        return False
    start_nearby(&parts, compound, grown(box_around_posed(near, undoing(pose)),
                                         2e-6 * longer_side(compound.box)
                                         + 32 * EPSILON * magnitude(compound.box)))
    clear(&placed)
    try:
        while (part := next_nearby(&parts)) != NO_ITEM:
            place(&placed, compound.parts + part, &pose)
            placed.is_passing = True
            if hits(&placed, other, rule):
                return True
        return False
    finally:
        release(&placed)
