# Many rays or shapes against one grid, by the filters in `_engine/grid`.
#
# Rays leap together a group at a time. A round first reads the clearance for every group that is
# still on its way and then moves them all, so that no step waits for the one before it.

from libc.math cimport fabs
from libc.string cimport memset

from collide._engine.base.aabb cimport AABB
from collide._engine.base.constants cimport CORNER_SHARE
from collide._engine.base.vec cimport (
    Vec, advanced, clamp, greater, left_of, length, lesser, plus, times, vec,
)
from collide._engine.grid.cells cimport LEAF_LEVEL, Cells, is_small_window, leaves_have
from collide._engine.grid.clearance cimport FURTHEST, built_clearance
from collide._engine.grid.footprint cimport (
    MAY_MEET_CELLS, MEETS_CELLS, Footprint, Quest, Verdict, box_footprint, disc_footprint,
    filter_capsule, filter_footprint, footprint_window,
)
from collide._engine.grid.grid cimport lattice_of
from collide._engine.grid.march cimport (
    Arrival, Course, March, MarchArea, Strides, after_leap, arrival_of, march_area, place_in_area,
    place_in_clearance, place_of, start_march, strides_of, whole_below,
)
from collide._engine.grid.masks cimport PaddedLeaf, Shifts, filter_masks, pad_leaf, shifts_between
from collide._engine.grid.window cimport (
    Lattice, Lines, Window, error_in_cells, is_well_spaced, low_int, spaced_cells_meeting,
)
from collide._engine.overlap.filters cimport OBBFrame
from collide._engine.overlap.rule cimport Rule
from collide._engine.shape.fields cimport Fields
from collide._engine.shape.geom cimport Geom
from collide._engine.shape.kind cimport ORIENTED_BOX, POINT, RECT, is_disc_kind, is_line_kind
from collide._simd.block cimport (
    BLOCK_ROWS, COLUMN_LENGTH, HIT, PLACED, UNSURE, Block, bounds_in, fields_in, frame_in,
)
from collide._simd.derive cimport derive_axes, derive_bounds, radii_of
from collide._simd.interface cimport GridRays


cdef enum:
    GROUP_RAYS = 16  # neighbouring beams take about as many leaps, so a group wastes few
    BLOCK_GROUPS = 8  # BLOCK_ROWS over that
    FOOTPRINT_FIELDS = 11  # the doubles in a Footprint


cdef struct Marches:
    int columns[BLOCK_ROWS]
    int rows[BLOCK_ROWS]
    int height[BLOCK_ROWS]
    int rise[BLOCK_ROWS]
    int margin[BLOCK_ROWS]
    int end[BLOCK_ROWS]
    int is_unsure[BLOCK_ROWS]
    int strides[3][BLOCK_ROWS]
    int place[BLOCK_ROWS]  # in the clearance
    int leap[BLOCK_ROWS]  # what is read there
    double first[2][BLOCK_ROWS]
    double is_transposed[BLOCK_ROWS]


cdef inline March march_in(const Marches* marches, int i) noexcept nogil:
    return March(marches.columns[i], marches.rows[i], marches.height[i], marches.rise[i],
                 marches.margin[i], marches.end[i], marches.is_unsure[i])


cdef inline void move_march(Marches* marches, int i, March march) noexcept nogil:
    marches.columns[i], marches.rows[i], marches.height[i] = march.columns, march.rows, march.height
    marches.end[i], marches.is_unsure[i] = march.end, march.is_unsure
    marches.place[i] = place_in_clearance(
        Strides(marches.strides[0][i], marches.strides[1][i], marches.strides[2][i]), march)


cdef inline Vec origin_in(const GridRays* rays, int i) noexcept nogil:
    return vec(rays.origin[0][i], rays.origin[1][i])


cdef inline Vec direction_in(const GridRays* rays, int i) noexcept nogil:
    return vec(rays.direction[0][i], rays.direction[1][i])


cdef inline void start_marches(const MarchArea* area, GridRays* rays, int count,
                               Marches* marches) noexcept nogil:
    cdef Course course
    cdef March march
    cdef Strides strides
    cdef int i
    for i in range(count):
        rays.size[i] = length(direction_in(rays, i))
        march = start_march(area, origin_in(rays, i), direction_in(rays, i),
                            rays.limit[i] / rays.size[i], &course)
        strides = strides_of(area, &course, direction_in(rays, i))
        marches.first[0][i], marches.first[1][i] = course.first.x, course.first.y
        marches.is_transposed[i], rays.is_on_line[i] = course.is_transposed, course.is_on_line
        marches.strides[0][i], marches.strides[1][i] = strides.first, strides.column
        marches.strides[2][i] = strides.row
        marches.rise[i], marches.margin[i] = march.rise, march.margin
        move_march(marches, i, march)


cdef inline void finish_marches(const MarchArea* area, GridRays* rays, int count,
                                const Marches* marches) noexcept nogil:
    cdef Course course
    cdef Arrival found
    cdef int i
    for i in range(count):
        course = Course(vec(marches.first[0][i], marches.first[1][i]), marches.is_transposed[i], 0)
        found = arrival_of(area, &course, march_in(marches, i), origin_in(rays, i),
                           direction_in(rays, i), rays.size[i])
        rays.is_unsure[i], rays.distance[i] = marches.is_unsure[i], found.distance
        rays.cell[0][i], rays.cell[1][i] = found.cell.x, found.cell.y
        rays.normal[0][i], rays.normal[1][i] = found.normal.x, found.normal.y


cdef inline bint read_leaps(const unsigned char* clearance, Marches* marches,
                            int first) noexcept nogil:
    """Returns whether any ray of the group can go on."""
    # Plain loads are quicker than the gather that a compiler would make of them.
    cdef const volatile unsigned char* distances = clearance
    cdef const int* places = &marches.place[first]
    cdef int* leaps = &marches.leap[first]
    cdef int any_leap = 0, leap, i
    for i in range(GROUP_RAYS):
        leaps[i] = leap = distances[places[i]]
        any_leap |= leap
    return any_leap != 0


cdef inline void march_rays(const Geom* grid, const unsigned char* clearance, GridRays* rays,
                            int count) noexcept nogil:
    cdef MarchArea area = march_area(grid)
    cdef Marches marches
    cdef int firsts[BLOCK_GROUPS]
    cdef int groups = (count + GROUP_RAYS - 1) // GROUP_RAYS, kept, group, axis, i
    for i in range(count, groups * GROUP_RAYS):  # the last group is filled with copies
        rays.limit[i] = rays.limit[count - 1]
        for axis in range(2):
            rays.origin[axis][i] = rays.origin[axis][count - 1]
            rays.direction[axis][i] = rays.direction[axis][count - 1]
    count = groups * GROUP_RAYS
    start_marches(&area, rays, count, &marches)
    for group in range(groups):
        firsts[group] = group * GROUP_RAYS
    while groups:
        kept = 0
        for group in range(groups):
            firsts[kept] = firsts[group]
            kept += read_leaps(clearance, &marches, firsts[group])
        groups = kept
        for group in range(groups):
            for i in range(firsts[group], firsts[group] + GROUP_RAYS):
                move_march(&marches, i,
                           after_leap(march_in(&marches, i), marches.leap[i], marches.leap[i]))
    finish_marches(&area, rays, count, &marches)


cdef inline unsigned char answer_for(Verdict verdict, bint solid) noexcept nogil:
    """A shape that meets a free cell is not held."""
    return UNSURE if verdict == MAY_MEET_CELLS else (verdict == MEETS_CELLS) == solid


cdef struct Windows:
    int sides[4][COLUMN_LENGTH]


cdef inline void set_window(Windows* windows, int i, Window w) noexcept nogil:
    windows.sides[0][i], windows.sides[1][i] = w.first_row, w.first_column
    windows.sides[2][i], windows.sides[3][i] = w.end_row, w.end_column


cdef inline Window window_in(const Windows* windows, int i) noexcept nogil:
    return Window(windows.sides[0][i], windows.sides[1][i], windows.sides[2][i],
                  windows.sides[3][i])


cdef inline void filter_upright(const Cells* cells, Lattice lattice, Block* shapes, int count,
                                bint touching, bint solid, unsigned char* out) noexcept nogil:
    """Points and Rects are exactly their bounds."""
    cdef Windows windows
    cdef bint is_point = shapes.source.kind == POINT
    cdef Window w
    cdef AABB b
    cdef int i
    derive_bounds(shapes)
    for i in range(count):
        set_window(&windows, i,
                   spaced_cells_meeting(&lattice, bounds_in(shapes, i), touching or is_point))
    if is_point and not touching:  # it is interior if it meets no free cell
        solid = False
    for i in range(count):
        w, b = window_in(&windows, i), bounds_in(shapes, i)
        if is_small_window(w) and (touching or is_point
                                   or (b.min_x < b.max_x and b.min_y < b.max_y)):
            out[i] = leaves_have(cells, w, solid) == solid
        else:
            out[i] = UNSURE


cdef inline int place_near(const MarchArea* area, Vec p) noexcept nogil:
    """In the clearance: the cell of a point, or for one outside the nearest in the free border."""
    cdef Vec place = advanced(place_in_area(area, p), area.size, 0.5)
    return place_of(area, vec(clamp(whole_below(place.x), 1, area.size.x - 2),
                              clamp(whole_below(place.y), 1, area.size.y - 2)))


cdef inline void screen_boxes(const Geom* grid, const unsigned char* clearance, const Block* boxes,
                              int count, unsigned char* out) noexcept nogil:
    """Settles most boxes without a branch, from the clearance at two points of each quarter.

    A box hits if a point just inside a corner is solid, or if a quarter's centre is nearer to a
    solid cell than to its sides. It misses if each quarter lies in the free square at its centre.
    """
    cdef const volatile unsigned char* distances = clearance  # see `read_leaps`
    cdef MarchArea area = march_area(grid)
    cdef int corners[4][COLUMN_LENGTH]
    cdef int centres[4][COLUMN_LENGTH]
    cdef int needed[COLUMN_LENGTH]  # the clearance that shows a miss
    cdef int too_near[COLUMN_LENGTH]  # any less than this shows a hit
    cdef int may_hit[COLUMN_LENGTH]
    cdef int quarter, at_corners, at_centres, i
    cdef double diagonal = length(vec(area.lattice.x.step, area.lattice.y.step)), error, room
    cdef bint hits
    cdef OBBFrame frame
    cdef Vec along, across, half, to_corner, place
    for i in range(count):
        frame = frame_in(boxes, ORIENTED_BOX, i)
        along, across = times(frame.axis, frame.half.x), times(left_of(frame.axis), frame.half.y)
        half = vec(fabs(along.x) + fabs(across.x), fabs(along.y) + fabs(across.y))
        error = error_in_cells(&area.lattice, area.scale, vec(fabs(frame.centre.x) + half.x,
                                                              fabs(frame.centre.y) + half.y))
        needed[i] = low_int(lesser(
            0.5 * greater(half.x * area.scale.x, half.y * area.scale.y) + 2 * error + 1.5, 256))
        may_hit[i] = low_int(1.0 if (1 - CORNER_SHARE) * lesser(frame.half.x, frame.half.y)
                             * lesser(area.scale.x, area.scale.y) > 2 * error else 0.0)
        # A centre that `place_near` moves seems nearer to the solid than it is.
        place = place_in_area(&area, frame.centre)
        room = lesser(0.5 * area.size.x - fabs(place.x) - 0.5 * half.x * area.scale.x,
                      0.5 * area.size.y - fabs(place.y) - 0.5 * half.y * area.scale.y) - error
        too_near[i] = low_int(clamp(
            0.5 * CORNER_SHARE * lesser(frame.half.x, frame.half.y) / diagonal - 2 * error
            if room > 1 else 0, 0, FURTHEST - 1) + 0.5)
        for quarter in range(4):
            to_corner = plus(times(along, 1 - quarter % 2 * 2), times(across, 1 - quarter // 2 * 2))
            corners[quarter][i] = place_near(&area, advanced(frame.centre, to_corner, CORNER_SHARE))
            centres[quarter][i] = place_near(&area, advanced(frame.centre, to_corner, 0.5))
    for i in range(count):
        at_corners = at_centres = FURTHEST
        for quarter in range(4):
            at_corners = min(at_corners, <int>distances[corners[quarter][i]])
            at_centres = min(at_centres, <int>distances[centres[quarter][i]])
        hits = ((at_corners == 0) & may_hit[i]) | (at_centres < too_near[i])
        out[i] = (UNSURE - (UNSURE - HIT) * hits) * (at_centres < needed[i])


cdef inline void filter_footprints(const Cells* cells, Lattice lattice, Block* shapes, int count,
                                   bint is_disc, double margin, bint solid,
                                   unsigned char* out) noexcept nogil:
    """Only the rows that are UNSURE."""
    cdef const double* radii = radii_of(shapes)
    cdef unsigned char unsure[BLOCK_ROWS + 1]
    cdef double fields[FOOTPRINT_FIELDS][COLUMN_LENGTH]
    cdef Windows windows
    cdef Footprint f
    cdef int listed = 0, turn, field, i
    for i in range(count):
        if is_disc:
            f = disc_footprint(&lattice, fields_in(shapes, i).position,
                               vec(radii[i] + margin, radii[i] + margin))
        else:
            f = box_footprint(&lattice, frame_in(shapes, ORIENTED_BOX, i))
        set_window(&windows, i, footprint_window(&lattice, &f))
        for field in range(FOOTPRINT_FIELDS):
            fields[field][i] = (<double*>&f)[field]
    for i in range(count):
        unsure[listed] = i
        listed += out[i] == UNSURE
    for turn in range(listed):
        i = unsure[turn]
        for field in range(FOOTPRINT_FIELDS):
            (<double*>&f)[field] = fields[field][i]
        out[i] = answer_for(filter_footprint(cells, &f, window_in(&windows, i),
                                             Quest(is_disc, solid, True)), solid)


cdef inline void filter_on_grid(const Geom* grid, Block* shapes, int count, Rule rule, bint solid,
                                unsigned char* out) noexcept nogil:
    """Whether they meet the grid; or without `solid`, whether it holds them."""
    cdef Lattice lattice = lattice_of(grid)
    cdef int kind = shapes.source.kind, i
    cdef const double* radii = radii_of(shapes)
    cdef const unsigned char* clearance = built_clearance(grid.cells)
    cdef Fields f
    memset(out, UNSURE, count)
    if (kind == POINT or kind == RECT) and rule.margin == 0 and is_well_spaced(&lattice):
        filter_upright(grid.cells, lattice, shapes, count, rule.touching, solid, out)
    elif is_disc_kind(kind):
        filter_footprints(grid.cells, lattice, shapes, count, True, rule.margin, solid, out)
    elif is_line_kind(kind):
        for i in range(count):
            f = fields_in(shapes, i)
            out[i] = answer_for(filter_capsule(grid.cells, &lattice, f.line.start, f.line.end,
                                               radii[i] + rule.margin, solid), solid)
    elif kind == ORIENTED_BOX and rule.margin == 0:
        derive_axes(shapes)
        if solid and clearance != NULL:
            screen_boxes(grid, clearance, shapes, count, out)
        filter_footprints(grid.cells, lattice, shapes, count, False, 0, solid, out)


cdef inline void read_shifts(const Block* a, const Block* b, int axis, Lines first, Lines second,
                             int count, bint touching, Shifts* shifts) noexcept nogil:
    cdef bint a_is_placed = a.source.form == PLACED, b_is_placed = b.source.form == PLACED
    cdef double moved[2][COLUMN_LENGTH]
    cdef int i
    for i in range(count):
        moved[0][i] = first.origin + (a.pose[axis][i] if a_is_placed else 0)
        moved[1][i] = second.origin + (b.pose[axis][i] if b_is_placed else 0)
    for i in range(count):
        first.origin, second.origin = moved[0][i], moved[1][i]
        shifts[i] = shifts_between(first, second, touching)


cdef inline bint is_turned(const Block* block, int i) noexcept nogil:
    return block.source.form == PLACED and block.pose[2][i] != 0


cdef inline void filter_grid_pairs(const Block* a, const Block* b, int count, bint touching,
                                   unsigned char* out) noexcept nogil:
    """Each is one grid, or one at many poses. Their cells have the same size."""
    cdef Lattice first = lattice_of(a.source.geom), second = lattice_of(b.source.geom)
    cdef Shifts across[BLOCK_ROWS]
    cdef Shifts up[BLOCK_ROWS]
    cdef const Cells* own = a.source.geom.cells
    cdef const Cells* other = b.source.geom.cells
    cdef PaddedLeaf padded
    cdef bint are_leaves = own.level == other.level == LEAF_LEVEL
    cdef int i
    read_shifts(a, b, 0, first.x, second.x, count, touching, across)
    read_shifts(a, b, 1, first.y, second.y, count, touching, up)
    if are_leaves:
        pad_leaf(&padded, other)
    for i in range(count):
        out[i] = UNSURE if is_turned(a, i) or is_turned(b, i) else answer_for(filter_masks(
            own, other, &padded if are_leaves else <PaddedLeaf*>NULL, across[i], up[i]), True)
