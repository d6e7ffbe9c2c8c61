"""Joins the vectorised loops to the exact kernels: any row of a block can be made a shape."""

from libc.string cimport memcmp, memcpy, memset

from collide._geom.rotation cimport Pose
from collide._geom.vec cimport (
    MAX_MAGNITUDE, Box, Vec, boxes_meet, empty_box, is_empty, magnitude, safely_grown, vec,
)
from collide._index.raster cimport Raster, cell_of, place_in_raster
from collide._kernels.build cimport (
    finish_outline, is_valid, place, release, reserve_outline, set_turned_primitive,
)
from collide._kernels.geom cimport (
    COMPOUND, OBB, POINT, POLYGON, Fields, Geom, clear, field_count, fields_of, in_range,
    turns_too_far,
)
from collide._kernels.items cimport FEW_EDGES, built_raster, index_fill
from collide._kernels.overlap cimport Rule, hits, rule_of
from collide._kernels.placed cimport box_around_posed, placed_parts_hit
from collide._loops.chosen cimport loops
from collide._loops.lanes cimport (
    BLOCK, FIELDS, HIT, LISTED, MISS, PLACED, RINGS, SINGLE, UNSURE, Lanes, Source, axis_in,
    bounds_in, fields_in, pose_in, vertex_in,
)


class BadRowError(ValueError):
    """A value is out of range. The array that holds it can say which."""


cdef Geom nothing
clear(&nothing)
nothing.box = empty_box()


cdef int refuse_row() except -1 nogil:
    with gil:
        raise BadRowError("an array held a value that is out of range")


cdef void open_lanes(Lanes* lanes, const Source* source) noexcept nogil:
    lanes.source, lanes.size, lanes.row_ring = source, 0, NULL
    lanes.ahead = lanes.ahead_end = NULL
    clear(&lanes.row)


cdef void close_lanes(Lanes* lanes) noexcept nogil:
    release(&lanes.row)


cdef int load(Lanes* lanes, Py_ssize_t start, const int* rows, int count) except -1 nogil:
    """Loads `count` rows: those listed, or if `rows` is NULL those from `start` on."""
    return 0 if loops.load_rows(lanes, start, rows, count) else refuse_row()


cdef void set_from_fields(Lanes* lanes, int row) noexcept nogil:
    cdef Fields f = fields_in(lanes, row)
    cdef int kind = lanes.source.kind, count = field_count(kind)
    if kind == OBB and not lanes.has_axes:
        loops.derive_axes(lanes)
    set_turned_primitive(&lanes.row, kind, fields_of(
        f.x, f.y, f.third if count > 2 else 0, f.fourth if count > 3 else 0,
        f.fifth if count > 4 else 0), axis_in(lanes, row) if kind == OBB else vec(1, 0))


cdef int set_from_ring(Lanes* lanes, int row) except -1 nogil:
    cdef const Source* source = lanes.source
    cdef Vec* ring
    cdef int i
    if lanes.row_ring == lanes.ring[row]:
        return 0  # a broadcast row keeps its indexes
    lanes.row_ring = NULL
    reserve_outline(&lanes.row, POLYGON, source.ring_size, False)
    ring = lanes.row.ring
    for i in range(source.vertex_count):
        ring[i] = vertex_in(lanes, i, row)
    for i in range(source.vertex_count, source.ring_size):
        memcpy(&ring[i].x, lanes.ring[row] + i * source.vertex_stride, 8)
        memcpy(&ring[i].y, lanes.ring[row] + i * source.vertex_stride + source.axis_stride, 8)
        if not (in_range(ring[i].x) and in_range(ring[i].y)):
            refuse_row()
    if lanes.has_windings and lanes.winding[row] != 0:
        lanes.row.box, lanes.row.winding = bounds_in(lanes, row), <int>lanes.winding[row]
        lanes.row.fields = fields_of(0, 0, 0, 0, 0)
    else:
        finish_outline(&lanes.row)
    lanes.row_ring = lanes.ring[row]
    return 0


cdef int set_from_pose(Lanes* lanes, int row) except -1 nogil:
    cdef double wanted[3]
    wanted[0], wanted[1], wanted[2] = lanes.pose[0][row], lanes.pose[1][row], lanes.pose[2][row]
    if lanes.row_ring != NULL and memcmp(wanted, lanes.row_pose, sizeof(wanted)) == 0:
        return 0
    cdef Pose pose = pose_in(lanes, row)
    lanes.row_ring = NULL
    place(&lanes.row, lanes.source.geom, &pose)
    if not is_valid(&lanes.row):
        refuse_row()
    memcpy(lanes.row_pose, wanted, sizeof(wanted))
    lanes.row_ring = <const char*>lanes.source.geom
    return 0


cdef void expect_every_row(Lanes* lanes) noexcept nogil:
    """Makes `row_geom` quicker, at a cost for the whole block."""
    if lanes.source.form == RINGS and lanes.source.vertex_count:
        loops.derive_bounds(lanes)
        loops.derive_windings(lanes)


cdef const Geom* row_geom(Lanes* lanes, int row) except NULL nogil:
    """Good until the next call on these lanes. An absent row is an empty compound."""
    cdef int form = lanes.source.form
    if form == SINGLE:
        return lanes.source.geom
    if is_absent(lanes, row):
        return &nothing
    if form == LISTED:
        return lanes.listed[row]
    if form == FIELDS:
        set_from_fields(lanes, row)
    elif form == RINGS:
        set_from_ring(lanes, row)
    else:
        set_from_pose(lanes, row)
    lanes.row.is_passing = True
    return &lanes.row


cdef int block_bounds(Lanes* lanes, int count, Box* out) except -1 nogil:
    cdef int row
    if lanes.source.vertex_count == 0:
        for row in range(count):
            out[row] = row_geom(lanes, row).box
        return 0
    loops.derive_bounds(lanes)
    for row in range(count):
        out[row] = bounds_in(lanes, row)
    for row in range(count if lanes.any_absent else 0):
        if lanes.absent[row]:
            out[row] = empty_box()
    return 0


cdef int find_rough_box(Lanes* lanes, int row, Box* out) except -1 nogil:
    """A box around the row, found without placing every vertex of a placed shape."""
    cdef const Geom* g = lanes.source.geom
    if lanes.source.form != PLACED or is_absent(lanes, row) or is_empty(g.box):
        out[0] = row_geom(lanes, row).box
        return 0
    cdef Pose pose = pose_in(lanes, row)
    out[0] = box_around_posed(g.box, pose)
    if magnitude(out[0]) > MAX_MAGNITUDE or turns_too_far(g, pose.angle):
        out[0] = row_geom(lanes, row).box  # refuses the row if it is past a limit
    return 0


cdef int judge_rough_boxes(Lanes* a, Lanes* b, int count, double margin,
                           unsigned char* out) except -1 nogil:
    cdef Box first, second
    cdef int row
    for row in range(count):
        find_rough_box(a, row, &first)
        find_rough_box(b, row, &second)
        out[row] = UNSURE * boxes_meet(safely_grown(first, margin), second)
    return 0


cdef inline bint are_points_and_polygon(const Lanes* a, const Lanes* b) noexcept nogil:
    return (a.source.kind == POINT and b.source.form == SINGLE and b.source.kind == POLYGON
            and b.source.geom.count > FEW_EDGES)


cdef int locate_points(Lanes* points, const Geom* polygon, int count,
                       unsigned char* out) except -1 nogil:
    """Returns False if the polygon is not yet worth a raster."""
    cdef unsigned char unsure[BLOCK]
    cdef int listed = 0, row, i
    cdef Vec p
    index_fill(polygon, count)
    cdef const Raster* raster = built_raster(polygon)
    if raster == NULL:
        return False
    loops.judge_points(points, raster, count, out)
    for row in range(count):
        unsure[listed] = row
        listed += out[row] >> 1
    for i in range(listed):
        p = vec(points.field[0][unsure[i]], points.field[1][unsure[i]])
        out[unsure[i]] = place_in_raster(raster, cell_of(raster, p), p) != 0
    return True


cdef int judge_block(Lanes* a, Lanes* b, int count, Rule rule, unsigned char* out) except -1 nogil:
    """Returns whether any row may be UNSURE."""
    cdef int unsure
    if both_fit_lanes(a.source, b.source):
        unsure = loops.judge_quickly(a, b, count, rule, out)
        if 8 * unsure > count and count > 2:  # for fewer, the exact kernel is the cheaper way
            unsure = loops.judge_outlines(a, b, count, rule, out, NULL, NULL)
        return unsure > 0
    if are_points_and_polygon(b, a):
        a, b = b, a
    if (are_points_and_polygon(a, b) and rule.touching and rule.margin == 0
            and locate_points(a, b.source.geom, count, out)):
        return False
    if ((a.source.form == PLACED and a.source.vertex_count == 0)
            or (b.source.form == PLACED and b.source.vertex_count == 0)):
        judge_rough_boxes(a, b, count, rule.margin, out)
    else:
        memset(out, UNSURE, count)
    return True


cdef void measure_block(Lanes* a, Lanes* b, int count, unsigned char* out, double* distances,
                        int* codes) noexcept nogil:
    """For rows that fit lanes: see `judge_outlines`."""
    loops.judge_quickly(a, b, count, rule_of(True, 0), out)
    loops.judge_outlines(a, b, count, rule_of(True, 0), out, distances, codes)


cdef inline bint is_placed_compound(const Lanes* lanes, int row) noexcept nogil:
    return (lanes.source.form == PLACED and lanes.source.kind == COMPOUND
            and not is_absent(lanes, row))


cdef inline int row_hits(Lanes* a, Lanes* b, int row, Rule rule) except -1 nogil:
    if is_placed_compound(b, row) and not (
            is_placed_compound(a, row) and a.source.geom.count >= b.source.geom.count):
        a, b = b, a
    if is_placed_compound(a, row):
        return placed_parts_hit(a.source.geom, pose_in(a, row), row_geom(b, row), rule)
    return hits(row_geom(a, row), row_geom(b, row), rule)


cdef inline void drop_absent(const Lanes* a, const Lanes* b, int count,
                             unsigned char* out) noexcept nogil:
    cdef int row
    for row in range(count if a.any_absent or b.any_absent else 0):
        if is_absent(a, row) or is_absent(b, row):
            out[row] = MISS


cdef int block_hits(Lanes* a, Lanes* b, int count, Rule rule, unsigned char* out) except -1 nogil:
    cdef int row
    if judge_block(a, b, count, rule, out):
        for row in range(count):
            if out[row] == UNSURE:
                out[row] = row_hits(a, b, row, rule)
    drop_absent(a, b, count, out)
    return 0


cdef int block_tests(Lanes* a, Lanes* b, int count, PairTest test, Screen screen,
                     unsigned char* out) except -1 nogil:
    cdef int row
    if screen == HOLDING and b.source.kind == POINT:
        return block_hits(a, b, count, rule_of(True, 0), out)
    if not both_fit_lanes(a.source, b.source):
        memset(out, UNSURE, count)
    elif screen == HOLDING:
        loops.judge_holding(a, b, count, out)
    else:
        judge_block(a, b, count, rule_of(screen == MEETING, 0), out)
    for row in range(count):
        if out[row] == UNSURE or (screen == MEETING and out[row] == HIT):
            out[row] = test(row_geom(a, row), row_geom(b, row))
    drop_absent(a, b, count, out)
    return 0
