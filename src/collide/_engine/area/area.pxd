# The area of a shape, the area that two share, and their intersection over union (IoU).
#
# Two boxes and two discs have closed forms (`boxes.pxd`, `arcs.pxd`). A shape without round parts
# is integrated along its boundary, against another or against a disc (`clip.pxd`). Capsules, and
# compounds with round parts, are cut into slabs (`slabs.pxd`). A grid is the sum of its rectangles.
# A result that is within rounding of zero is made exactly zero if the exact test finds that the
# interiors do not meet.

from collide._engine.area.arcs cimport disc_area, lens_area
from collide._engine.area.boxes cimport frame_area, frames_overlap, rects_overlap, union_share
from collide._engine.area.clip cimport disc_overlap, regions_overlap
from collide._engine.area.region cimport SmallRegion, region_of
from collide._engine.area.slabs cimport area_by_slabs
from collide._engine.base.aabb cimport AABB, boxes_meet, is_empty, longer_side, magnitude, merged
from collide._engine.base.constants cimport AREA_NOISE
from collide._engine.base.memory cimport allocate
from collide._engine.base.platform cimport load_pointer
from collide._engine.base.vec cimport length, minus
from collide._engine.grid.squares cimport Rectangles, next_rectangle, start_rectangles
from collide._engine.index.best_first cimport still_probe
from collide._engine.overlap.filters cimport Estimate, frame_of, is_sure, obb_sat_gap
from collide._engine.overlap.intersects cimport geom_intersects
from collide._engine.overlap.rule cimport rule_of
from collide._engine.shape.build cimport plain_geom
from collide._engine.shape.geom cimport Geom, has_edges, is_box, is_filled
from collide._engine.shape.items cimport caches_of, publish
from collide._engine.shape.kind cimport CIRCLE, GRID, RECT
from collide._engine.shape.round_parts cimport has_round_part


cdef inline bint may_have_area(const Geom* g) noexcept nogil:
    return g.radius > 0 or is_filled(g) or (not has_edges(g) and not is_empty(g.box))


cdef inline double grid_overlap(const Geom* grid, const Geom* b) except -1 nogil:
    """The sum over the grid's rectangles, which do not overlap. If `b` is NULL, it is their area.
    """
    cdef Rectangles rectangles
    cdef Geom rect
    cdef double total = 0
    start_rectangles(&rectangles, grid, still_probe(grid.box if b == NULL else b.box))
    while next_rectangle(&rectangles, 0, &rect):
        total += geom_area(&rect) if b == NULL else geom_overlap_area(&rect, b)
    return total


cdef inline double kept_area(const Geom* g) except -1 nogil:
    """Of a grid, or a compound with round parts."""
    cdef void* slot = &caches_of(plain_geom(g)).area
    cdef double area
    cdef double* kept
    if load_pointer(slot) == NULL:
        area = grid_overlap(g, NULL) if g.kind == GRID else area_by_slabs(g, NULL)
        kept = <double*>allocate(1, sizeof(double))
        kept[0] = area
        publish(slot, kept)
    return (<double*>load_pointer(slot))[0]


cdef inline double geom_area(const Geom* g) except -1 nogil:
    cdef SmallRegion spare
    if not may_have_area(g):
        return 0
    if is_box(g):
        return frame_area(frame_of(g))
    if g.radius > 0:
        return disc_area(g.radius) + 2 * g.radius * length(
            minus(g.corners[g.count - 1], g.corners[0]))
    return kept_area(g) if g.kind == GRID or has_round_part(g) else region_of(g, &spare).area


cdef inline double boxes_overlap(const Geom* a, const Geom* b) except -1 nogil:
    if a.kind == RECT and b.kind == RECT:
        return rects_overlap(a.fields, b.fields)
    cdef Estimate gap = obb_sat_gap(frame_of(a), frame_of(b))
    cdef bint overlap = gap.gap < 0
    if not is_sure(gap):
        overlap = geom_intersects(a, b, rule_of(False, 0))
    return frames_overlap(frame_of(a), frame_of(b)) if overlap else 0


cdef inline double rounded_overlap(const Geom* a, const Geom* b) except -1 nogil:
    cdef SmallRegion spare_a, spare_b
    if a.kind == CIRCLE and b.kind == CIRCLE:
        return lens_area(length(minus(a.corners[0], b.corners[0])), a.radius, b.radius)
    if a.kind == CIRCLE:
        a, b = b, a
    if has_round_part(a) or (b.kind != CIRCLE and has_round_part(b)):
        return area_by_slabs(a, b)
    if b.kind == CIRCLE:
        return disc_overlap(region_of(a, &spare_a), b.corners[0], b.radius)
    return regions_overlap(region_of(a, &spare_a), region_of(b, &spare_b))


cdef inline double geom_overlap_area(const Geom* a, const Geom* b) except -1 nogil:
    if not (boxes_meet(a.box, b.box) and may_have_area(a) and may_have_area(b)):
        return 0
    if is_box(a) and is_box(b):
        return boxes_overlap(a, b)
    if a.kind == GRID:
        return grid_overlap(a, plain_geom(b))
    if b.kind == GRID:
        return grid_overlap(b, plain_geom(a))
    cdef double area = rounded_overlap(a, b)
    cdef AABB both = merged(a.box, b.box)
    if 0 < area < AREA_NOISE * magnitude(both) * longer_side(both) and not geom_intersects(
            a, b, rule_of(False, 0)):
        return 0
    return area


cdef inline double geom_iou(const Geom* a, const Geom* b) except -1 nogil:
    cdef double common = geom_overlap_area(a, b)
    return union_share(common, geom_area(a), geom_area(b)) if common else 0
