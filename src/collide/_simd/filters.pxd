# Floating-point filters for `intersects` and `contains`: HIT, MISS or UNSURE for each row.
#
# A filter computes a gap in doubles along with a bound on its rounding error, and trusts the sign
# only if the gap exceeds the bound (Fortune and Van Wyk, 1993). There are two stages.
# `filter_quickly` uses a closed form for discs and boxes, and the bounds for other kinds.
# `filter_outlines` compares edges, and runs only if the first stage leaves many rows unsure.
#
# Answers are held as doubles until `pack_answers`, since a loop that mixes widths vectorises badly.

from libc.math cimport fabs

from collide._engine.base.aabb cimport box_holds, boxes_meet, point_box
from collide._engine.base.rotation cimport rough_line_at
from collide._engine.base.vec cimport Vec, lesser, vec
from collide._engine.distance.edge cimport clearance
from collide._engine.index.point_grid cimport PointGrid, point_cell
from collide._engine.overlap.filters cimport (
    Estimate, OBBFrame, circles_gap, obb_circle_gap, obb_frame, obb_sat_gap, rough_obb_sat_gap,
)
from collide._engine.overlap.rule cimport Rule
from collide._engine.shape.fields cimport Fields, obb_is_convex, rect_box
from collide._engine.shape.kind cimport (
    CAPSULE, CIRCLE, ORIENTED_BOX, RECT, complexity, has_closed_form, is_box_kind, is_disc_kind,
)
from collide._simd.block cimport (
    COLUMN_LENGTH, HIT, MISS, UNSURE, Block, bounds_in, fetch_ahead, fields_in, frame_in,
)
from collide._simd.derive cimport derive_axes, derive_bounds, radii_of
from collide._simd.outlines cimport (
    OutlineTests, answer_from_tests, filter_bounds, find_nearest_features, test_outlines,
)


cdef enum:
    STRIP = 16  # rows between prefetches


cdef inline double answer_of(Estimate e) noexcept nogil:
    cdef double sure = <double>HIT if e.gap < 0 else <double>MISS
    return sure if fabs(e.gap) > e.error else <double>UNSURE


cdef inline Vec centre_in(const Block* block, int i) noexcept nogil:
    return vec(block.field[0][i], block.field[1][i])


cdef inline void filter_rects(const Block* a, const Block* b, int count,
                              double* answers) noexcept nogil:
    cdef int i
    for i in range(count):
        answers[i] = <double>HIT if boxes_meet(
            rect_box(fields_in(a, i)), rect_box(fields_in(b, i))) else <double>MISS


cdef inline void filter_frames(const Block* a, int a_kind, const Block* b, int b_kind, int count,
                               double* answers) noexcept nogil:
    cdef int i
    for i in range(count):
        answers[i] = answer_of(obb_sat_gap(frame_in(a, a_kind, i), frame_in(b, b_kind, i)))


cdef inline OBBFrame rough_frame_in(const Block* block, int i) noexcept nogil:
    return obb_frame(fields_in(block, i), rough_line_at(block.field[4][i]))


cdef inline void filter_rough_frames(Block* a, Block* b, int count, double* answers) noexcept nogil:
    cdef int strip, i
    for strip in range((count + STRIP - 1) // STRIP):
        fetch_ahead(a, STRIP * sizeof(Fields))
        fetch_ahead(b, STRIP * sizeof(Fields))
        for i in range(strip * STRIP, min((strip + 1) * STRIP, count)):
            answers[i] = answer_of(rough_obb_sat_gap(rough_frame_in(a, i), rough_frame_in(b, i)))


cdef inline void filter_circles(Block* a, Block* b, int b_kind, int count, double margin,
                                double* answers) noexcept nogil:
    cdef const double* a_radii = radii_of(a)
    cdef const double* b_radii = radii_of(b) if b_kind == CIRCLE else a_radii
    cdef int i
    for i in range(count):
        if b_kind == CIRCLE:
            answers[i] = answer_of(circles_gap(
                centre_in(a, i), centre_in(b, i), a_radii[i] + b_radii[i] + margin))
        else:
            answers[i] = answer_of(obb_circle_gap(
                frame_in(b, b_kind, i), centre_in(a, i), a_radii[i] + margin))


cdef inline void doubt_degenerate_hits(const Block* block, int count,
                                       double* answers) noexcept nogil:
    """Without an area, overlap in a closed form does not show that interiors meet."""
    cdef int i
    if is_box_kind(block.source.kind):
        for i in range(count):
            answers[i] = <double>UNSURE if (answers[i] == HIT) & (
                not obb_is_convex(fields_in(block, i))) else answers[i]


cdef inline bint filter_closed_form(Block* a, Block* b, int count, Rule rule,
                                    double* answers) noexcept nogil:
    """The simpler kind comes first. Returns False if the pair has no closed form."""
    cdef int a_kind = a.source.kind, b_kind = b.source.kind
    if not has_closed_form(b_kind) or (is_box_kind(a_kind) and rule.margin > 0):
        return False
    derive_axes(a)
    derive_axes(b)
    if is_disc_kind(b_kind):
        filter_circles(a, b, CIRCLE, count, rule.margin, answers)
    elif is_disc_kind(a_kind) and b_kind == RECT:
        filter_circles(a, b, RECT, count, rule.margin, answers)
    elif is_disc_kind(a_kind):
        filter_circles(a, b, ORIENTED_BOX, count, rule.margin, answers)
    elif b_kind == RECT and rule.touching:
        filter_rects(a, b, count, answers)
    elif b_kind == RECT:
        filter_frames(a, RECT, b, RECT, count, answers)
    elif a_kind == RECT:
        filter_frames(a, RECT, b, ORIENTED_BOX, count, answers)
    else:
        filter_frames(a, ORIENTED_BOX, b, ORIENTED_BOX, count, answers)
    if not rule.touching:
        doubt_degenerate_hits(a, count, answers)
        doubt_degenerate_hits(b, count, answers)
    return True


cdef inline void settle_axis_aligned_boxes(Block* a, Block* b, int count,
                                           double* answers) noexcept nogil:
    """Tiles often touch exactly, which no error bound can settle. But a box that is turned by a
    multiple of a right angle equals its bounds, and bounds are compared exactly.
    """
    cdef double slant[COLUMN_LENGTH]
    cdef int i
    derive_bounds(a)
    derive_bounds(b)
    for i in range(count):
        slant[i] = fabs(b.cosine[i] * b.sine[i])
    if a.source.kind == ORIENTED_BOX:
        for i in range(count):
            slant[i] += fabs(a.cosine[i] * a.sine[i])
    for i in range(count):
        answers[i] = answers[i] if slant[i] > 0 else (
            <double>HIT if boxes_meet(bounds_in(a, i), bounds_in(b, i)) else <double>MISS)


cdef inline int pack_answers(const double* answers, int count, unsigned char* out) noexcept nogil:
    """Returns how many are unsure."""
    cdef int unsure = 0, answer, i
    for i in range(count):
        answer = <int>answers[i]
        out[i] = answer
        unsure += answer == UNSURE
    return unsure


cdef inline bint is_round(const Block* block) noexcept nogil:
    return block.source.kind == CIRCLE or block.source.kind == CAPSULE


cdef inline int filter_quickly(Block* a, Block* b, int count, Rule rule,
                               unsigned char* out) noexcept nogil:
    """By a closed form, or else by the bounds. Returns how many rows are unsure."""
    cdef double answers[COLUMN_LENGTH]
    cdef int unsure
    if complexity(a.source.kind) > complexity(b.source.kind):
        a, b = b, a
    if (a.source.kind == ORIENTED_BOX and b.source.kind == ORIENTED_BOX and rule.touching
            and rule.margin == 0):
        filter_rough_frames(a, b, count, answers)
    elif not filter_closed_form(a, b, count, rule, answers):
        filter_bounds(a, b, count, rule.margin, answers)
    unsure = pack_answers(answers, count, out)
    if 8 * unsure > count and is_box_kind(a.source.kind) and b.source.kind == ORIENTED_BOX and (
            rule.touching and rule.margin == 0):
        settle_axis_aligned_boxes(a, b, count, answers)
        return pack_answers(answers, count, out)
    return unsure


cdef inline int filter_outlines(Block* a, Block* b, int count, Rule rule, unsigned char* out,
                                double* distances, int* codes) noexcept nogil:
    """Settles more of the rows that `filter_quickly` left unsure, and returns how many remain.

    Unless they are NULL, it gives each MISS its distance, and the `feature_code` of where that is.
    """
    cdef double answers[COLUMN_LENGTH]
    cdef OutlineTests tests
    cdef bint with_distance = distances != NULL or rule.margin > 0 or is_round(a) or is_round(b)
    cdef int of_b, i
    derive_bounds(a)
    derive_bounds(b)
    test_outlines(a, b, count, with_distance, &tests)
    if with_distance:
        for of_b in range(2):  # a loop, so that the callee is inlined only once
            find_nearest_features(b if of_b else a, a if of_b else b, of_b, count, codes != NULL,
                                  &tests)
    answer_from_tests(a, b, count, rule, &tests, with_distance, answers)
    for i in range(count):
        answers[i] = lesser(answers[i], out[i])
    cdef const double* a_radii = radii_of(a)
    cdef const double* b_radii = radii_of(b)
    if distances != NULL:
        for i in range(count):
            distances[i] = clearance(tests.squared[i], a_radii[i] + b_radii[i])
    if codes != NULL:
        for i in range(count):
            codes[i] = <int>tests.nearest[i]
    return pack_answers(answers, count, out)


cdef inline void filter_holding(Block* a, Block* b, int count, unsigned char* out) noexcept nogil:
    """Whether a contains b, as far as their bounds show."""
    cdef double answers[COLUMN_LENGTH]
    cdef double held = HIT if a.source.kind == RECT and not is_round(b) else UNSURE
    cdef int i
    derive_bounds(a)
    derive_bounds(b)
    for i in range(count):
        answers[i] = held if box_holds(bounds_in(a, i), bounds_in(b, i)) else <double>MISS
    pack_answers(answers, count, out)


cdef inline void filter_points(const Block* points, const PointGrid* point_grid, int count,
                               unsigned char* out) noexcept nogil:
    """Settles the points that are in a large polygon's cells without edges."""
    cdef int cells[COLUMN_LENGTH]
    cdef double within[COLUMN_LENGTH]
    cdef PointGrid grid = point_grid[0]
    cdef int has_edges, i
    for i in range(count):
        cells[i] = point_cell(&grid, centre_in(points, i))
        within[i] = 1.0 if box_holds(grid.box, point_box(centre_in(points, i))) else 0.0
    for i in range(count):
        has_edges = grid.cells[cells[i] + 1] >> 1 != grid.cells[cells[i]] >> 1
        out[i] = ((grid.cells[cells[i]] & 1 & ~has_edges) + UNSURE * has_edges) * <int>within[i]
