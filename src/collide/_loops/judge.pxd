# Says HIT, MISS or UNSURE for each row of two blocks.

from libc.math cimport fabs

from collide._geom.rotation cimport rough_line_at
from collide._geom.vec cimport Vec, box_holds, boxes_meet, lesser, point_box, vec
from collide._index.raster cimport Raster, cell_of
from collide._kernels.filters cimport (
    Estimate, Frame, circles_gap, frame_circle_gap, frames_gap, obb_frame, rough_frames_gap,
)
from collide._kernels.geom cimport CAPSULE, CIRCLE, OBB, RECT, Fields, obb_is_convex, rect_box
from collide._kernels.nearest cimport clearance
from collide._kernels.overlap cimport Rule
from collide._loops.derive cimport derive_axes, derive_bounds, radii_of
from collide._loops.lanes cimport (
    HIT, LANE, MISS, UNSURE, Lanes, bounds_in, fetch_ahead, fields_in, frame_in,
)
from collide._loops.outlines cimport Findings, examine, find_nearest, judge_bounds, judge_findings


cdef enum:
    STRIP = 16  # rows between prefetches


cdef inline double verdict_of(Estimate e) noexcept nogil:
    cdef double sure = <double>HIT if e.gap < 0 else <double>MISS
    return sure if fabs(e.gap) > e.error else <double>UNSURE


cdef inline Vec centre_in(const Lanes* lanes, int i) noexcept nogil:
    return vec(lanes.field[0][i], lanes.field[1][i])


cdef inline void judge_rects(const Lanes* a, const Lanes* b, int count,
                             double* verdicts) noexcept nogil:
    cdef int i
    for i in range(count):
        verdicts[i] = <double>HIT if boxes_meet(
            rect_box(fields_in(a, i)), rect_box(fields_in(b, i))) else <double>MISS


cdef inline void judge_frames(const Lanes* a, int a_kind, const Lanes* b, int b_kind, int count,
                              double* verdicts) noexcept nogil:
    cdef int i
    for i in range(count):
        verdicts[i] = verdict_of(frames_gap(frame_in(a, a_kind, i), frame_in(b, b_kind, i)))


cdef inline Frame rough_frame_in(const Lanes* lanes, int i) noexcept nogil:
    return obb_frame(fields_in(lanes, i), rough_line_at(lanes.field[4][i]))


cdef inline void judge_rough_frames(Lanes* a, Lanes* b, int count, double* verdicts) noexcept nogil:
    cdef int strip, i
    for strip in range((count + STRIP - 1) // STRIP):
        fetch_ahead(a, STRIP * sizeof(Fields))
        fetch_ahead(b, STRIP * sizeof(Fields))
        for i in range(strip * STRIP, min((strip + 1) * STRIP, count)):
            verdicts[i] = verdict_of(rough_frames_gap(rough_frame_in(a, i), rough_frame_in(b, i)))


cdef inline void judge_circles(Lanes* a, Lanes* b, int b_kind, int count, double margin,
                               double* verdicts) noexcept nogil:
    cdef const double* a_radii = radii_of(a)
    cdef const double* b_radii = radii_of(b) if b_kind == CIRCLE else a_radii
    cdef int i
    for i in range(count):
        if b_kind == CIRCLE:
            verdicts[i] = verdict_of(circles_gap(
                centre_in(a, i), centre_in(b, i), a_radii[i] + b_radii[i] + margin))
        else:
            verdicts[i] = verdict_of(frame_circle_gap(
                frame_in(b, b_kind, i), centre_in(a, i), a_radii[i] + margin))


cdef inline void doubt_flat_hits(const Lanes* lanes, int count, double* verdicts) noexcept nogil:
    """Without an area, overlap in a closed form does not show that interiors meet."""
    cdef int i
    if lanes.source.kind >= RECT:
        for i in range(count):
            verdicts[i] = <double>UNSURE if (verdicts[i] == HIT) & (
                not obb_is_convex(fields_in(lanes, i))) else verdicts[i]


cdef inline bint judge_closed_form(Lanes* a, Lanes* b, int count, Rule rule,
                                   double* verdicts) noexcept nogil:
    """For kinds in rising order. Returns False if the pair has no closed form."""
    cdef int a_kind = a.source.kind, b_kind = b.source.kind
    if b_kind > OBB or (a_kind >= RECT and rule.margin > 0):
        return False
    derive_axes(a)
    derive_axes(b)
    if b_kind <= CIRCLE:
        judge_circles(a, b, CIRCLE, count, rule.margin, verdicts)
    elif a_kind <= CIRCLE and b_kind == RECT:
        judge_circles(a, b, RECT, count, rule.margin, verdicts)
    elif a_kind <= CIRCLE:
        judge_circles(a, b, OBB, count, rule.margin, verdicts)
    elif b_kind == RECT and rule.touching:
        judge_rects(a, b, count, verdicts)
    elif b_kind == RECT:
        judge_frames(a, RECT, b, RECT, count, verdicts)
    elif a_kind == RECT:
        judge_frames(a, RECT, b, OBB, count, verdicts)
    else:
        judge_frames(a, OBB, b, OBB, count, verdicts)
    if not rule.touching:
        doubt_flat_hits(a, count, verdicts)
        doubt_flat_hits(b, count, verdicts)
    return True


cdef inline void settle_upright_boxes(Lanes* a, Lanes* b, int count,
                                      double* verdicts) noexcept nogil:
    """Tiles touch exactly all the time. A box at a quarter turn is just its bounds."""
    cdef double slant[LANE]
    cdef int i
    derive_bounds(a)
    derive_bounds(b)
    for i in range(count):
        slant[i] = fabs(b.cosine[i] * b.sine[i])
    for i in range(count if a.source.kind == OBB else 0):
        slant[i] += fabs(a.cosine[i] * a.sine[i])
    for i in range(count):
        verdicts[i] = verdicts[i] if slant[i] > 0 else (
            <double>HIT if boxes_meet(bounds_in(a, i), bounds_in(b, i)) else <double>MISS)


cdef inline int pack_verdicts(const double* verdicts, int count, unsigned char* out) noexcept nogil:
    """Returns how many are unsure."""
    cdef int unsure = 0, verdict, i
    for i in range(count):
        verdict = <int>verdicts[i]
        out[i] = verdict
        unsure += verdict >> 1
    return unsure


cdef inline bint is_round(const Lanes* lanes) noexcept nogil:
    return lanes.source.kind == CIRCLE or lanes.source.kind == CAPSULE


cdef inline int judge_quickly(Lanes* a, Lanes* b, int count, Rule rule,
                              unsigned char* out) noexcept nogil:
    """By a closed form, or else by the bounds. Returns how many rows are unsure."""
    cdef double verdicts[LANE]
    cdef int unsure
    if a.source.kind > b.source.kind:
        a, b = b, a
    if a.source.kind == OBB and b.source.kind == OBB and rule.touching and rule.margin == 0:
        judge_rough_frames(a, b, count, verdicts)
    elif not judge_closed_form(a, b, count, rule, verdicts):
        judge_bounds(a, b, count, rule.margin, verdicts)
    unsure = pack_verdicts(verdicts, count, out)
    if 8 * unsure > count and a.source.kind >= RECT and b.source.kind == OBB and (
            rule.touching and rule.margin == 0):
        settle_upright_boxes(a, b, count, verdicts)
        return pack_verdicts(verdicts, count, out)
    return unsure


cdef inline int judge_outlines(Lanes* a, Lanes* b, int count, Rule rule, unsigned char* out,
                               double* distances, int* codes) noexcept nogil:
    """Settles more of the rows that `judge_quickly` left unsure, and returns how many remain.

    Unless they are NULL, it gives each MISS its distance, and the `feature_code` of where that is.
    """
    cdef double verdicts[LANE]
    cdef Findings found
    cdef bint with_distance = distances != NULL or rule.margin > 0 or is_round(a) or is_round(b)
    cdef int of_b, i
    derive_bounds(a)
    derive_bounds(b)
    examine(a, b, count, with_distance, &found)
    for of_b in range(2 * with_distance):
        find_nearest(b if of_b else a, a if of_b else b, of_b, count, codes != NULL, &found)
    judge_findings(a, b, count, rule, &found, with_distance, verdicts)
    for i in range(count):
        verdicts[i] = lesser(verdicts[i], out[i])
    cdef const double* a_radii = radii_of(a)
    cdef const double* b_radii = radii_of(b)
    for i in range(count if distances != NULL else 0):
        distances[i] = clearance(found.squared[i], a_radii[i] + b_radii[i])
    for i in range(count if codes != NULL else 0):
        codes[i] = <int>found.nearest[i]
    return pack_verdicts(verdicts, count, out)


cdef inline void judge_holding(Lanes* a, Lanes* b, int count, unsigned char* out) noexcept nogil:
    """Whether a contains b, as far as their bounds show."""
    cdef double verdicts[LANE]
    cdef double held = HIT if a.source.kind == RECT and not is_round(b) else UNSURE
    cdef int i
    derive_bounds(a)
    derive_bounds(b)
    for i in range(count):
        verdicts[i] = held if box_holds(bounds_in(a, i), bounds_in(b, i)) else <double>MISS
    pack_verdicts(verdicts, count, out)


cdef inline void judge_points(const Lanes* points, const Raster* raster, int count,
                              unsigned char* out) noexcept nogil:
    """Settles the points that are in a large polygon's cells without edges."""
    cdef int cells[LANE]
    cdef double within[LANE]
    cdef Raster grid = raster[0]
    cdef int has_edges, i
    for i in range(count):
        cells[i] = cell_of(&grid, centre_in(points, i))
        within[i] = 1.0 if box_holds(grid.box, point_box(centre_in(points, i))) else 0.0
    for i in range(count):
        has_edges = grid.cells[cells[i] + 1] >> 1 != grid.cells[cells[i]] >> 1
        out[i] = ((grid.cells[cells[i]] & 1 & ~has_edges) + UNSURE * has_edges) * <int>within[i]
