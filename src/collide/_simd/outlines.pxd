# The floating-point filter for any two blocks of small shapes, which need not be convex.
#
# Two shapes meet if a pair of their edges does, or else if one holds the first vertex of the other,
# which the crossing number tells (O'Rourke, Computational Geometry in C, 7.4). Every edge is tested
# against every other, which for so few costs less than any branch. If nearly all rows are convex,
# the separating axis test in `sat.pxd` does the same for less. With a radius or a margin, the least
# distance from a vertex to an edge decides as well.
#
# Each test keeps the smallest product that its answer rests on, and a row is UNSURE if that is
# within the rounding error. Tile games have coordinates with few bits, and shapes that touch
# exactly. Their products have no rounding error, so those rows are settled here too.

from libc.math cimport INFINITY, fabs, sqrt

from collide._engine.base.aabb cimport (
    AABB, boxes_meet, edge_box, grown, longer_side, magnitude, merged,
)
from collide._engine.base.constants cimport EPSILON, MIN_MAGNITUDE, TINY
from collide._engine.base.vec cimport Vec, cross, greater, lesser, minus
from collide._engine.distance.edge cimport feature_code, inverse_square, squared_to_edge
from collide._engine.overlap.rule cimport Rule
from collide._engine.shape.kind cimport ORIENTED_BOX, POLYGON, RECT
from collide._simd.block cimport (
    COLUMN_LENGTH, GROUP, HIT, MISS, UNSURE, Block, bounds_in, groups_in, next_vertex, vertex_in,
)
from collide._simd.derive cimport derive_bounds, derive_vertices, radii_of
from collide._simd.sat cimport is_mostly_convex, raise_to_separation


cdef struct OutlineTests:
    double extent[COLUMN_LENGTH]  # of the two shapes together
    double rounding[COLUMN_LENGTH]  # the relative error of a product, or 0 if there is none
    double crossing[COLUMN_LENGTH]  # negative if two edges cross, positive if no two meet
    double inside[COLUMN_LENGTH]  # 1 if a vertex of one is in the other
    double certainty[COLUMN_LENGTH]  # the smallest product that `inside` rests on
    double squared[COLUMN_LENGTH]  # the distance between the outlines, if they do not cross
    double nearest[COLUMN_LENGTH]  # where that is: see `feature_code`


cdef inline bint has_fill(const Block* block) noexcept nogil:
    return (block.source.kind == RECT or block.source.kind == ORIENTED_BOX
            or block.source.kind == POLYGON)


cdef inline int edges_in(const Block* block) noexcept nogil:
    return block.source.vertex_count if has_fill(block) else 1


cdef inline double off_grid(Vec v, double size) noexcept nogil:
    """Zero if the point is on a grid so coarse, for that size, that products of it are exact."""
    cdef double shift = size * 2.0 ** 31
    return fabs(((v.x + shift) - shift) - v.x) + fabs(((v.y + shift) - shift) - v.y)


cdef inline void add_off_grid(const Block* block, int count, const double* sizes,
                              double* totals) noexcept nogil:
    cdef int vertex, i
    for vertex in range(block.source.vertex_count):
        for i in range(count):
            totals[i] += off_grid(vertex_in(block, vertex, i), sizes[i])


cdef inline bint start_outline_tests(const Block* a, const Block* b, int count,
                                     OutlineTests* tests) noexcept nogil:
    """Sets the extent and rounding. Returns whether the block looks like a tile game's."""
    cdef AABB both = merged(bounds_in(a, count // 2), bounds_in(b, count // 2))
    cdef bint tiled = off_grid(vertex_in(a, 0, count // 2), magnitude(both)) + off_grid(
        vertex_in(b, 0, count // 2), magnitude(both)) == 0
    cdef double sizes[COLUMN_LENGTH]
    cdef double inexact[COLUMN_LENGTH]
    cdef int i
    for i in range(count):
        both = merged(bounds_in(a, i), bounds_in(b, i))
        tests.extent[i], sizes[i] = longer_side(both), magnitude(both)
        inexact[i] = 0 if tiled else 1
    if tiled:
        add_off_grid(a, count, sizes, inexact)
        add_off_grid(b, count, sizes, inexact)
    for i in range(count):
        tests.rounding[i] = 0 if (inexact[i] == 0) & (tests.extent[i] > MIN_MAGNITUDE) else EPSILON
        tests.crossing[i] = tests.certainty[i] = tests.squared[i] = INFINITY
        tests.inside[i] = tests.nearest[i] = 0
    return tiled


cdef inline void cross_edges(const Block* a, int i0, const Block* b, int j0, int count,
                             bint tiled, double* crossing) noexcept nogil:
    cdef int i1 = next_vertex(a, i0), j1 = next_vertex(b, j0), row
    cdef Vec p, q, r, s
    cdef double by_a, by_b, turn, worst
    for row in range(count):
        p, q = vertex_in(a, i0, row), vertex_in(a, i1, row)
        r, s = vertex_in(b, j0, row), vertex_in(b, j1, row)
        by_a, by_b = cross(minus(q, p), minus(r, p)), cross(minus(s, r), minus(r, p))
        turn = cross(minus(q, p), minus(s, r))
        # Each product is positive if both ends of one edge are on the same side of the other.
        worst = greater(by_a * (by_a + turn), by_b * (by_b + turn))
        if tiled:  # edges in line are common there, and only their boxes tell them apart
            worst = worst if boxes_meet(edge_box(p, q), edge_box(r, s)) else INFINITY
        crossing[row] = lesser(crossing[row], worst)


cdef inline void find_inside(const Block* shape, const Block* container, int count,
                             OutlineTests* tests) noexcept nogil:
    cdef double odd[COLUMN_LENGTH]
    cdef Vec p, a, b
    cdef double side
    cdef bint straddles
    cdef int edge, end, row
    if not has_fill(container):
        return
    for row in range(count):
        odd[row] = 0
    for edge in range(container.source.vertex_count):
        end = next_vertex(container, edge)
        for row in range(count):
            p, a, b = vertex_in(shape, 0, row), vertex_in(container, edge, row), vertex_in(
                container, end, row)
            straddles = (lesser(a.y, b.y) <= p.y) & (p.y < greater(a.y, b.y))
            side = cross(minus(b, a), minus(p, a))
            odd[row] = fabs(odd[row] - (1.0 if straddles & (side * (b.y - a.y) > 0) else 0.0))
            tests.certainty[row] = lesser(tests.certainty[row],
                                          fabs(side) if straddles else INFINITY)
    for row in range(count):
        tests.inside[row] = greater(tests.inside[row], odd[row])


cdef inline void measure_vertex_group(const Block* shape, bint of_b, int first, int group,
                                      const Block* other, int edge, int count, bint with_codes,
                                      OutlineTests* tests) noexcept nogil:
    """`group` and `with_codes` are constants. A group that is short takes a vertex twice."""
    cdef int last = shape.source.vertex_count - 1, end = next_vertex(other, edge), row, k
    cdef double first_code = feature_code(of_b, edge, first), inverse, least, squared, code
    cdef Vec start, along
    for row in range(count):
        start = vertex_in(other, edge, row)
        along = minus(vertex_in(other, end, row), start)
        inverse, least, code = inverse_square(along), tests.squared[row], 0
        for k in range(group):
            squared = squared_to_edge(minus(vertex_in(shape, min(first + k, last), row), start),
                                      along, inverse)
            code = first_code + k if squared < least else code
            least = lesser(least, squared)
        tests.squared[row] = least
        if with_codes:  # codes rise as the search goes on, so the latest best is the greatest
            tests.nearest[row] = greater(tests.nearest[row], code)


cdef inline void find_nearest_features(const Block* shape, const Block* other, bint of_b, int count,
                                       bint with_codes, OutlineTests* tests) noexcept nogil:
    """The vertices of `shape` against the edges of `other`."""
    cdef int edge, i
    for edge in range(edges_in(other)):
        if not has_fill(shape):
            for i in range(shape.source.vertex_count):
                measure_vertex_group(shape, of_b, i, 1, other, edge, count, True, tests)
            continue
        for i in range(groups_in(shape)):
            if with_codes:
                measure_vertex_group(shape, of_b, GROUP * i, GROUP, other, edge, count, True, tests)
            else:
                measure_vertex_group(shape, of_b, GROUP * i, GROUP, other, edge, count, False,
                                     tests)


cdef inline bint test_convex_outlines(Block* a, Block* b, int count,
                                      OutlineTests* tests) noexcept nogil:
    """Any overlap counts as `inside` here. Returns False if too few rows are convex."""
    cdef double gaps[COLUMN_LENGTH]
    cdef double error
    cdef int turn, row
    for row in range(count):
        gaps[row] = -INFINITY
    for turn in range(2):
        if not is_mostly_convex(b if turn else a, count):
            return False
    for turn in range(2):
        raise_to_separation(b if turn else a, a if turn else b, count, gaps)
    for row in range(count):
        error = 32 * EPSILON * tests.extent[row] * magnitude(
            merged(bounds_in(a, row), bounds_in(b, row)))
        tests.inside[row] = 1.0 if gaps[row] < 0 else 0.0
        tests.certainty[row] = fabs(gaps[row] * a.winding[row] * b.winding[row]) - error
    return True


cdef inline void test_outlines(Block* a, Block* b, int count, bint with_distance,
                               OutlineTests* tests) noexcept nogil:
    """With a distance, `find_nearest_features` must follow, both ways round."""
    cdef int i, j
    derive_vertices(a)
    derive_vertices(b)
    cdef bint tiled = start_outline_tests(a, b, count, tests)
    if has_fill(a) and has_fill(b) and not tiled and test_convex_outlines(a, b, count, tests):
        return
    # A point crosses nothing, and its distance shows whether it touches.
    cdef bint has_point = a.source.vertex_count == 1 or b.source.vertex_count == 1
    if not (with_distance and has_point):
        for i in range(edges_in(a)):
            for j in range(edges_in(b)):
                if tiled:
                    cross_edges(a, i, b, j, count, True, tests.crossing)
                else:
                    cross_edges(a, i, b, j, count, False, tests.crossing)
    find_inside(a, b, count, tests)
    find_inside(b, a, count, tests)


cdef inline double answer_for_outlines(const OutlineTests* tests, int row,
                                       double touching, double crossed) noexcept nogil:
    """The last two are the answers for outlines that only meet, and for those that cross."""
    cdef double area = tests.extent[row] * tests.extent[row], crossing = tests.crossing[row]
    # A cross product is at most 2 * area and errs by under 20 roundings of the area.
    cdef double error = 256 * tests.rounding[row] * area * area
    # Below the smallest area here, products of four coordinates could underflow.
    cdef double apart = tests.inside[row] if (
        tests.certainty[row] > 32 * tests.rounding[row] * area) & (area > 1e-120) else UNSURE
    cdef double borderline = touching if tests.rounding[row] == 0 else UNSURE
    return crossed if crossing < -error - TINY else apart if crossing > error else borderline


cdef inline void answer_from_tests(Block* a, Block* b, int count, Rule rule,
                                   const OutlineTests* tests, bint with_distance,
                                   double* answers) noexcept nogil:
    cdef const double* a_radii = radii_of(a)
    cdef const double* b_radii = radii_of(b)
    cdef double touching = HIT if rule.touching else UNSURE, reach, gap, error, by_reach
    # A line can cross a bow tie at its waist, where there is no interior.
    cdef double crossed = touching if a.source.kind == POLYGON or b.source.kind == POLYGON else HIT
    cdef int row
    for row in range(count):
        answers[row] = answer_for_outlines(tests, row, touching, crossed)
    if not with_distance:
        return
    for row in range(count):
        reach = a_radii[row] + b_radii[row] + rule.margin
        gap = sqrt(tests.squared[row]) - reach
        error = 32 * EPSILON * (tests.extent[row] + reach) + 1e-140
        by_reach = answers[row] if (gap > error) | (answers[row] == touching) else UNSURE
        answers[row] = HIT if gap < -error else by_reach


cdef inline void filter_bounds(Block* a, Block* b, int count, double margin,
                               double* answers) noexcept nogil:
    """MISS where the bounds are apart, else UNSURE."""
    cdef AABB first
    cdef int row
    derive_bounds(a)
    derive_bounds(b)
    for row in range(count):
        first = bounds_in(a, row)
        # This is `safely_grown` without its branch: the product makes the slack 0 if the margin is.
        first = grown(first, margin + lesser(margin * 1e200, 8 * EPSILON * (
            magnitude(first) + margin)))
        answers[row] = <double>UNSURE if boxes_meet(first, bounds_in(b, row)) else <double>MISS
