# Joins the vectorised loops to the exact kernels: any row of a block can be made a shape.

from libc.string cimport memcmp, memcpy, memset

from collide._engine.base.aabb cimport (
    AABB, boxes_meet, empty_box, is_empty, magnitude, safely_grown,
)
from collide._engine.base.constants cimport (
    BOXES_PER_RAY, FEW_EDGES, MAX_BLOCK_MASK_LEVEL, MAX_MAGNITUDE,
)
from collide._engine.base.rotation cimport Pose
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.vec cimport Vec, vec
from collide._engine.distance.distance cimport at_least_box_gap
from collide._engine.grid.clearance cimport expect_rays
from collide._engine.grid.grid cimport lattice_of
from collide._engine.grid.masks cimport have_same_cell_size
from collide._engine.grid.window cimport Lattice
from collide._engine.index.point_grid cimport PointGrid, locate_in_cell, point_cell
from collide._engine.overlap.intersects cimport geom_intersects
from collide._engine.overlap.many_points cimport locate_many
from collide._engine.overlap.placed cimport box_around_posed, placed_parts_hit
from collide._engine.overlap.rule cimport Rule, rule_of
from collide._engine.shape.build cimport (
    finish_outline, is_valid, place_geom, plain_geom, release, reserve_outline,
    set_turned_primitive,
)
from collide._engine.shape.fields cimport Fields, field_count, fields_of
from collide._engine.shape.geom cimport Geom, clear, is_posed, turns_too_far
from collide._engine.shape.items cimport built_bvh, built_point_grid, bvh_of, index_fill, is_bvh_due
from collide._engine.shape.kind cimport COMPOUND, GRID, ORIENTED_BOX, POINT, POLYGON, is_primitive
from collide._simd.block cimport (
    BLOCK_ROWS, FIELDS, HIT, LISTED, MISS, PLACED, RINGS, SINGLE, UNSURE, Block, Source, axis_in,
    bounds_in, fields_in, pose_in, vertex_in,
)

ctypedef int (*PairTest)(const Geom*, const Geom*) except -1 nogil


cdef enum Screen:
    # How the loops can spare a PairTest most rows.
    HOLDING  # it is `contains`
    MEETING  # it is false for shapes that are apart
    OVERLAPPING  # and it is true where their interiors clearly meet


cdef inline bint is_absent(const Block* block, int row) noexcept nogil:
    return block.any_absent and block.absent[row]


cdef inline bint both_fit_blocks(const Source* a, const Source* b) noexcept nogil:
    return a.vertex_count > 0 and b.vertex_count > 0


class BadRowError(ValueError):
    """A value is out of range. The array that holds it can say which."""


cdef Geom nothing
clear(&nothing)
nothing.box = empty_box()


cdef int refuse_row() except -1 nogil:
    with gil:
        raise BadRowError("an array held a value that is out of range")


cdef void open_block(Block* block, const Source* source) noexcept nogil:
    block.source, block.size, block.row_ring = source, 0, NULL
    block.ahead = block.ahead_end = NULL
    clear(&block.row)


cdef void close_block(Block* block) noexcept nogil:
    release(&block.row)


cdef int load(Block* block, Py_ssize_t start, const int* rows, int count) except -1 nogil:
    """Loads `count` rows: those listed, or if `rows` is NULL those from `start` on."""
    return 0 if loops.load_rows(block, start, rows, count) else refuse_row()


cdef void set_from_fields(Block* block, int row) noexcept nogil:
    cdef Fields f = fields_in(block, row)
    cdef int kind = block.source.kind, count = field_count(kind)
    if kind == ORIENTED_BOX and not block.has_axes:
        loops.derive_axes(block)
    set_turned_primitive(&block.row, kind, fields_of(
        f.values[0], f.values[1], f.values[2] if count > 2 else 0, f.values[3] if count > 3 else 0,
        f.values[4] if count > 4 else 0),
                         axis_in(block, row) if kind == ORIENTED_BOX else vec(1, 0))


cdef inline void copy_ring(Vec* ring, const Source* source, const char* data) noexcept nogil:
    cdef int i
    if source.vertex_stride == sizeof(Vec) and source.axis_stride == sizeof(double):
        memcpy(ring, data, source.ring_size * sizeof(Vec))
        return
    for i in range(source.ring_size):
        memcpy(&ring[i].x, data + i * source.vertex_stride, 8)
        memcpy(&ring[i].y, data + i * source.vertex_stride + source.axis_stride, 8)


cdef int set_from_ring(Block* block, int row) except -1 nogil:
    cdef const Source* source = block.source
    cdef Vec* ring
    cdef int i
    if block.row_ring == block.ring[row]:
        return 0  # a broadcast row keeps its indexes
    if source.vertex_count == 0:
        check_interrupt(source.ring_size)
    block.row_ring = NULL
    reserve_outline(&block.row, POLYGON, source.ring_size, False)
    ring = block.row.ring
    for i in range(source.vertex_count):
        ring[i] = vertex_in(block, i, row)
    if source.vertex_count == 0:  # too many to have been loaded and checked with the block
        copy_ring(ring, source, block.ring[row])
    if block.has_windings and block.winding[row] != 0:
        block.row.box, block.row.winding = bounds_in(block, row), <int>block.winding[row]
        block.row.fields = fields_of(0, 0, 0, 0, 0)
    else:
        finish_outline(&block.row)
        if not is_valid(&block.row):
            refuse_row()
    block.row_ring = block.ring[row]
    return 0


cdef int set_from_pose(Block* block, int row) except -1 nogil:
    cdef double wanted[3]
    wanted[0], wanted[1], wanted[2] = block.pose[0][row], block.pose[1][row], block.pose[2][row]
    if block.row_ring != NULL and memcmp(wanted, block.row_pose, sizeof(wanted)) == 0:
        return 0
    cdef Pose pose = pose_in(block, row)
    block.row_ring = NULL
    place_geom(&block.row, block.source.geom, &pose)
    if not is_valid(&block.row):
        refuse_row()
    memcpy(block.row_pose, wanted, sizeof(wanted))
    block.row_ring = <const char*>block.source.geom
    return 0


cdef void expect_every_row(Block* block) noexcept nogil:
    """Makes `row_geom` quicker, at a cost for the whole block."""
    if block.source.form == RINGS and block.source.vertex_count:
        loops.derive_bounds(block)
        loops.derive_windings(block)


cdef const Geom* row_geom(Block* block, int row) except NULL nogil:
    """Good until the next call on this block. An absent row is an empty compound."""
    cdef int form = block.source.form
    if form == SINGLE:
        return block.source.geom
    if is_absent(block, row):
        return &nothing
    if form == LISTED:
        return block.listed[row]
    if form == FIELDS:
        set_from_fields(block, row)
    elif form == RINGS:
        set_from_ring(block, row)
    else:
        set_from_pose(block, row)
    return &block.row


cdef int prefer_plain(Source* source, Py_ssize_t rows) except -1 nogil:
    """Places one posed shape in full, if it meets enough rows to repay that and its own indexes.

    It is for the queries that do not read pieces, which a plain copy would cut differently.
    """
    if source.form == SINGLE and rows >= max(source.geom.count, <int>BLOCK_ROWS):
        source.geom = plain_geom(source.geom)
    return 0


cdef int block_bounds(Block* block, int count, AABB* out) except -1 nogil:
    cdef int row
    if block.source.vertex_count == 0:
        for row in range(count):
            out[row] = row_geom(block, row).box
        return 0
    loops.derive_bounds(block)
    for row in range(count):
        out[row] = bounds_in(block, row)
    if block.any_absent:
        for row in range(count):
            if block.absent[row]:
                out[row] = empty_box()
    return 0


cdef int find_rough_box(Block* block, int row, AABB* out) except -1 nogil:
    """A box around the row, found without placing every vertex of a placed shape."""
    cdef const Geom* g = block.source.geom
    if block.source.form != PLACED or is_absent(block, row) or is_empty(g.box):
        out[0] = row_geom(block, row).box
        return 0
    cdef Pose pose = pose_in(block, row)
    out[0] = box_around_posed(g.box, pose)
    if magnitude(out[0]) > MAX_MAGNITUDE or turns_too_far(g, pose.angle):
        out[0] = row_geom(block, row).box  # refuses the row if it is past a limit
    return 0


cdef int filter_rough_boxes(Block* a, Block* b, int count, double margin,
                            unsigned char* out) except -1 nogil:
    cdef AABB first, second
    cdef int row
    for row in range(count):
        find_rough_box(a, row, &first)
        find_rough_box(b, row, &second)
        out[row] = UNSURE * boxes_meet(safely_grown(first, margin), second)
    return 0


cdef inline bint holds_shapes(const Block* block) noexcept nogil:
    """Whether its rows are whole shapes already."""
    return block.source.form == LISTED or block.source.form == SINGLE


cdef void filter_listed_boxes(const Block* a, const Block* b, int count, double margin,
                              unsigned char* out) noexcept nogil:
    cdef AABB near
    cdef int row
    if a.source.form == SINGLE:
        near = safely_grown(a.source.geom.box, margin)
        for row in range(count):
            out[row] = UNSURE * boxes_meet(near, b.listed[row].box)
    else:
        for row in range(count):
            out[row] = UNSURE * boxes_meet(safely_grown(a.listed[row].box, margin),
                                           b.listed[row].box)


cdef inline bint are_points_and_polygon(const Block* a, const Block* b) noexcept nogil:
    return (a.source.kind == POINT and b.source.form == SINGLE and b.source.kind == POLYGON
            and b.source.geom.count > FEW_EDGES and not is_posed(b.source.geom))


cdef int locate_points(Block* points, const Geom* polygon, int count,
                       unsigned char* out) except -1 nogil:
    """Returns False if the polygon's BVH, a point at a time, is the better way for now."""
    cdef unsigned char unsure[BLOCK_ROWS]
    cdef int listed = 0, row, i
    cdef Vec p
    index_fill(polygon, count)
    cdef const PointGrid* point_grid = built_point_grid(polygon)
    if point_grid == NULL:
        if built_bvh(polygon) != NULL or is_bvh_due(polygon):
            bvh_of(polygon)
            return False
        locate_many(polygon, points.field[0], points.field[1], count, out)
        return True
    loops.filter_points(points, point_grid, count, out)
    for row in range(count):
        unsure[listed] = row
        listed += out[row] == UNSURE
    for i in range(listed):
        p = vec(points.field[0][unsure[i]], points.field[1][unsure[i]])
        out[unsure[i]] = locate_in_cell(point_grid, point_cell(point_grid, p), p) != 0
    return True


cdef inline bint are_grid_and_primitives(const Block* a, const Block* b) noexcept nogil:
    return (a.source.kind == GRID and a.source.form == SINGLE and is_primitive(b.source.kind)
            and b.source.vertex_count > 0)


cdef inline bint are_like_grids(const Block* a, const Block* b) noexcept nogil:
    if a.source.kind != GRID or b.source.kind != GRID or min(
            a.source.geom.cells.level, b.source.geom.cells.level) > MAX_BLOCK_MASK_LEVEL:
        return False
    cdef Lattice first = lattice_of(a.source.geom), second = lattice_of(b.source.geom)
    return have_same_cell_size(&first, &second)


cdef int filter_block(Block* a, Block* b, int count, Rule rule, unsigned char* out) except -1 nogil:
    """Returns whether any row may be UNSURE."""
    cdef int unsure
    if both_fit_blocks(a.source, b.source):
        unsure = loops.filter_quickly(a, b, count, rule, out)
        if 8 * unsure > count and count > 2:  # for fewer, the exact kernel is the cheaper way
            unsure = loops.filter_outlines(a, b, count, rule, out, NULL, NULL)
        return unsure > 0
    if are_points_and_polygon(b, a) or are_grid_and_primitives(b, a):
        a, b = b, a
    if are_grid_and_primitives(a, b):
        if b.source.kind == ORIENTED_BOX:
            expect_rays(a.source.geom.cells, count // BOXES_PER_RAY)
        loops.filter_on_grid(a.source.geom, b, count, rule, True, out)
        return True
    if are_like_grids(a, b) and rule.margin == 0:
        loops.filter_grid_pairs(a, b, count, rule.touching, out)
        return True
    if (are_points_and_polygon(a, b) and rule.touching and rule.margin == 0
            and locate_points(a, b.source.geom, count, out)):
        return False
    if ((a.source.form == PLACED and a.source.vertex_count == 0)
            or (b.source.form == PLACED and b.source.vertex_count == 0)):
        filter_rough_boxes(a, b, count, rule.margin, out)
    elif holds_shapes(a) and b.source.form == LISTED:
        filter_listed_boxes(a, b, count, rule.margin, out)
    elif holds_shapes(b) and a.source.form == LISTED:
        filter_listed_boxes(b, a, count, rule.margin, out)
    else:
        memset(out, UNSURE, count)
    return True


cdef void measure_block(Block* a, Block* b, int count, unsigned char* out, double* distances,
                        int* codes) noexcept nogil:
    """For rows whose vertices fit in a block: see `filter_outlines`."""
    cdef int row
    loops.filter_quickly(a, b, count, rule_of(True, 0), out)
    loops.filter_outlines(a, b, count, rule_of(True, 0), out, distances, codes)
    for row in range(count):
        distances[row] = at_least_box_gap(distances[row], bounds_in(a, row), bounds_in(b, row))


cdef inline bint is_placed_compound(const Block* block, int row) noexcept nogil:
    return (block.source.form == PLACED and block.source.kind == COMPOUND
            and not is_absent(block, row))


cdef inline int row_hits(Block* a, Block* b, int row, Rule rule) except -1 nogil:
    if is_placed_compound(b, row) and not (
            is_placed_compound(a, row) and a.source.geom.count >= b.source.geom.count):
        a, b = b, a
    if is_placed_compound(a, row):
        return placed_parts_hit(a.source.geom, pose_in(a, row), row_geom(b, row), rule)
    return geom_intersects(row_geom(a, row), row_geom(b, row), rule)


cdef inline void drop_absent(const Block* a, const Block* b, int count,
                             unsigned char* out) noexcept nogil:
    cdef int row
    if a.any_absent or b.any_absent:
        for row in range(count):
            if is_absent(a, row) or is_absent(b, row):
                out[row] = MISS


cdef int block_hits(Block* a, Block* b, int count, Rule rule, unsigned char* out) except -1 nogil:
    cdef int row
    if filter_block(a, b, count, rule, out):
        for row in range(count):
            if out[row] == UNSURE:
                out[row] = row_hits(a, b, row, rule)
    drop_absent(a, b, count, out)
    return 0


cdef int block_tests(Block* a, Block* b, int count, PairTest test, Screen screen,
                     unsigned char* out) except -1 nogil:
    cdef int row
    if screen == HOLDING and b.source.kind == POINT:
        return block_hits(a, b, count, rule_of(True, 0), out)
    if screen == HOLDING and are_grid_and_primitives(a, b):
        loops.filter_on_grid(a.source.geom, b, count, rule_of(False, 0), False, out)
    elif not both_fit_blocks(a.source, b.source):
        memset(out, UNSURE, count)
    elif screen == HOLDING:
        loops.filter_holding(a, b, count, out)
    else:
        filter_block(a, b, count, rule_of(screen == MEETING, 0), out)
    for row in range(count):
        if out[row] == UNSURE or (screen == MEETING and out[row] == HIT):
            out[row] = test(row_geom(a, row), row_geom(b, row))
    drop_absent(a, b, count, out)
    return 0
