# Tests on a shape at a pose, without the cost of placing all of it.

from collide._engine.base.aabb cimport (
    AABB, centre_of, grown, is_empty, longer_side, magnitude, safely_grown,
)
from collide._engine.base.constants cimport ANGLE_SUM_ERROR, EPSILON
from collide._engine.base.rotation cimport Pose, posed
from collide._engine.base.transform cimport turned_box, undoing
from collide._engine.base.vec cimport Vec, largest, vec
from collide._engine.index.bvh cimport NO_ITEM
from collide._engine.overlap.intersects cimport geom_intersects
from collide._engine.overlap.rule cimport Rule
from collide._engine.shape.build cimport part_at, place_part, release
from collide._engine.shape.geom cimport Geom, clear
from collide._engine.shape.items cimport Nearby, next_nearby, start_nearby


cdef inline AABB box_around_posed(AABB b, Pose pose) noexcept nogil:
    """Holds whatever is within the box, once placed."""
    cdef Vec centre = posed(centre_of(b), pose)
    cdef Vec half = vec(0.5 * (b.max_x - b.min_x), 0.5 * (b.max_y - b.min_y))
    # A turned box's angle is added to the pose's, and that sum may round or snap.
    cdef double slack = (32 * EPSILON * (magnitude(b) + largest(centre) + largest(pose.position))
                         + ANGLE_SUM_ERROR * (half.x + half.y))
    return turned_box(b, pose, slack)


cdef inline int placed_parts_hit(const Geom* compound, Pose pose, const Geom* other,
                                 Rule rule) except -1 nogil:
    """As `geom_intersects` on the placed compound. It places only the parts near the other."""
    cdef AABB near = safely_grown(other.box, rule.margin)
    cdef Nearby parts
    cdef Geom placed
    cdef int part
    if is_empty(near) or is_empty(compound.box):
        return False
    start_nearby(&parts, compound, grown(box_around_posed(near, undoing(pose)),
                                         2 * ANGLE_SUM_ERROR * longer_side(compound.box)
                                         + 32 * EPSILON * magnitude(compound.box)))
    clear(&placed)
    try:
        while (part := next_nearby(&parts)) != NO_ITEM:
            place_part(&placed, part_at(compound, part), &pose)
            if geom_intersects(&placed, other, rule):
                return True
        return False
    finally:
        release(&placed)
