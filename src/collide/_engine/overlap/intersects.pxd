# Whether two shapes meet. Exact.
#
# AABBs go first, then the floating-point filters for simple kinds, then SAT for small convex
# shapes. The general test rests on this: two shapes meet if their outlines come within the sum
# of their radii, and otherwise only if one holds a whole ring of the other, which any one vertex
# of that ring shows. A compound meets what any of its parts meets.

from collide._engine.base.aabb cimport AABB, boxes_meet, centre_of, magnitude, safely_grown
from collide._engine.base.constants cimport (
    EPSILON, FEW_CORNERS, FEW_EDGES, MAX_SAT_WORK, PAIR_WORK, TINY,
)
from collide._engine.base.expansion cimport Reach
from collide._engine.base.predicates cimport APART, TOUCHING, reach_of
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.vec cimport Vec, dot, largest, lesser, minus, negated
from collide._engine.contact.manifold cimport furthest
from collide._engine.grid.overlap cimport grid_intersects
from collide._engine.index.bvh cimport NO_ITEM
from collide._engine.index.cell_search cimport (
    CellCursor, is_home_cell, next_in_cells, start_in_cells,
)
from collide._engine.index.ray_grid cimport RayGrid
from collide._engine.overlap.filters cimport (
    Estimate, circles_gap, edge_circle_gap, estimate, frame_of, is_sure, obb_circle_gap,
    obb_sat_gap,
)
from collide._engine.overlap.guide cimport Guide, guide_of, next_nearby_along
from collide._engine.overlap.interior cimport interiors_meet
from collide._engine.overlap.outline cimport (
    convex_sat, is_either_inside, locate, outlines_gap, outlines_meeting, surely_clear,
)
from collide._engine.overlap.rule cimport Rule, rule_of
from collide._engine.shape.build cimport part_at
from collide._engine.shape.geom cimport Geom, is_axis_aligned, is_convex, vertices
from collide._engine.shape.items cimport Nearby, find_ray_grid, narrow_to_shape, start_nearby
from collide._engine.shape.kind cimport (
    COMPOUND, GRID, POLYGON, RECT, complexity, has_closed_form, is_disc_kind, is_line_kind,
    is_primitive,
)


cdef inline Estimate closed_form(const Geom* a, const Geom* b, double margin) noexcept nogil:
    """For two kinds that have one, the simpler first."""
    if is_disc_kind(b.kind):
        return circles_gap(a.corners[0], b.corners[0], a.radius + b.radius + margin)
    if is_line_kind(b.kind):
        return edge_circle_gap(b.corners[0], b.corners[1], a.corners[0],
                               a.radius + b.radius + margin)
    if is_disc_kind(a.kind):
        return obb_circle_gap(frame_of(b), a.corners[0], a.radius + margin)
    cdef Estimate gap = obb_sat_gap(frame_of(a), frame_of(b))
    # Boxes that are apart can be further apart than any one axis shows.
    if margin > 0 and gap.gap > 0:
        return estimate(gap.gap - margin if gap.gap > margin else 0, gap.error + 1e-15 * margin)
    return gap


cdef inline bint incircles_overlap(const Geom* a, const Geom* b) noexcept nogil:
    """True only if two polygons meet; see `find_incircle`."""
    cdef Vec offset = minus(a.fields.position, b.fields.position)
    cdef double reach = a.fields.incircle.radius + b.fields.incircle.radius
    return (dot(offset, offset) < reach * reach
            and lesser(a.fields.incircle.radius, b.fields.incircle.radius) > 0)


cdef inline bint apart_along_centres(const Geom* a, const Geom* b) noexcept nogil:
    """True only if they are apart. This one axis shows it for most shapes that are."""
    cdef Vec across = minus(centre_of(b.box), centre_of(a.box))
    cdef double error = 16 * EPSILON * largest(across) * (magnitude(a.box) + magnitude(b.box))
    return (furthest(vertices(a), a.count, across)
            + furthest(vertices(b), b.count, negated(across))) < -error - TINY


cdef inline int outlines_reach(const Geom* a, const Geom* b, const Reach* reach) except -1 nogil:
    if reach.total == 0:
        return outlines_meeting(a, b, TOUCHING) != APART
    return outlines_gap(a, b, reach, 0) <= 0


cdef inline int closed_shapes_meet(const Geom* a, const Geom* b, double margin) except -1 nogil:
    """For shapes that are not compounds and whose AABBs meet, the simpler first."""
    cdef Reach reach = reach_of(a.radius, b.radius, margin)
    if reach.total == 0:
        if is_axis_aligned(a) and is_axis_aligned(b):
            return True
        if (a.kind == POLYGON and b.kind == POLYGON and a.winding and b.winding
                and incircles_overlap(a, b)):
            return True
        if a.count == 1:
            return locate(b, a.corners[0]) != 0
        if is_convex(a) and is_convex(b) and <long long>a.count * b.count <= MAX_SAT_WORK:
            return not apart_along_centres(a, b) and convex_sat(a, b) <= 0
    if margin == 0 and b.count > FEW_EDGES and surely_clear(b, a):
        return locate(b, vertices(a)[0]) != 0
    # Large outlines that meet nearly always cross, and a small shape is often wholly inside.
    if min(a.count, b.count) > FEW_CORNERS:
        return outlines_reach(a, b, &reach) or is_either_inside(a, b)
    return is_either_inside(a, b) or outlines_reach(a, b, &reach)


cdef inline int any_in_cells_hits(CellCursor* cells, const Geom* compound, const Geom* other,
                                  Rule rule) except -1 nogil:
    cdef const Geom* part
    cdef int item
    while (item := next_in_cells(cells)) != NO_ITEM:
        check_interrupt(PAIR_WORK)
        part = compound.parts + item
        # To test a primitive twice is cheaper than to ask whether it has come before.
        if ((is_primitive(part.kind) and is_primitive(other.kind) or is_home_cell(cells, part.box))
                and geom_intersects(part, other, rule)):
            return True
    return False


cdef inline int any_part_hits(const Geom* compound, const Geom* other, Rule rule) except -1 nogil:
    cdef Guide guide = guide_of(other, compound, True)
    cdef Nearby parts
    cdef int part
    cdef AABB near = safely_grown(other.box, rule.margin)
    cdef const RayGrid* grid
    cdef CellCursor cells
    find_ray_grid(compound, &grid)
    if grid != NULL and start_in_cells(&cells, grid, near):
        return any_in_cells_hits(&cells, compound, other, rule)
    start_nearby(&parts, compound, near)
    narrow_to_shape(&parts, other, rule.margin)
    while (part := next_nearby_along(&parts, &guide, rule.margin)) != NO_ITEM:
        check_interrupt(PAIR_WORK)
        if geom_intersects(part_at(compound, part), other, rule):
            return True
    return False


cdef inline int geom_intersects(const Geom* a, const Geom* b, Rule rule) except -1 nogil:
    cdef Estimate gap
    if not boxes_meet(safely_grown(a.box, rule.margin), b.box):
        return False
    if complexity(a.kind) > complexity(b.kind) or (a.kind == COMPOUND and a.count < b.count):
        a, b = b, a
    if b.kind == COMPOUND:  # of two compounds, the smaller
        return any_part_hits(b, a, rule)
    if b.kind == GRID:
        return grid_intersects(b, a, rule, geom_intersects)
    if has_closed_form(b.kind) or (is_disc_kind(a.kind) and is_line_kind(b.kind)):
        gap = closed_form(a, b, rule.margin)
        # Without an area, overlap in the closed form does not show that interiors meet.
        if is_sure(gap) and (rule.touching or gap.gap > 0 or (
                (a.winding or a.radius > 0) and (b.winding or b.radius > 0))):
            return gap.gap < 0
    return closed_shapes_meet(a, b, rule.margin) if rule.touching else interiors_meet(a, b)


cdef inline int meets(const Geom* a, const Geom* b) except -1 nogil:
    """`geom_intersects` under the default rule, with the cheapest answers inline."""
    cdef Estimate gap
    if is_disc_kind(a.kind) and is_disc_kind(b.kind):
        gap = circles_gap(a.fields.position, b.fields.position, a.radius + b.radius)
        if is_sure(gap):
            return gap.gap < 0
    elif a.kind == RECT and b.kind == RECT:
        return boxes_meet(a.box, b.box)
    return geom_intersects(a, b, rule_of(True, 0))
