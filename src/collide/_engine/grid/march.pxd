# A filter for rays at a grid: it finds the first solid cell, or says that it is unsure.
#
# The grid is mirrored and transposed so that the ray runs along the rows, and rises by at most one
# row for each column. Its height at each line between columns is then a sum of whole numbers in
# fixed point, as in Bresenham's line. From each cell it leaps out of a free square. As it rises so
# slowly, it leaves either by the square's far side or by the top of its last column.
#
# If a leap ends within a margin of a corner, the exact cast must decide. Otherwise the true ray
# enters the same cell by the same side, and its distance is computed just as the exact cast does.
#
# Sources: Bresenham, "Algorithm for Computer Control of a Digital Plotter" (1965); Cohen and
# Sheffer, "Proximity Clouds" (1994).

from libc.math cimport INFINITY, copysign, fabs
from libc.stdint cimport uint64_t

from collide._engine.base.aabb cimport edge_box
from collide._engine.base.constants cimport TINY, WIDEST_MARGIN
from collide._engine.base.vec cimport (
    Vec, advanced, bits_of, dot, from_bits, greater, lesser, minus, negated, plus, times, vec,
)
from collide._engine.grid.cells cimport LEAF_SIDE, Cells, free_side, leaves_have
from collide._engine.grid.clearance cimport FREE_BORDER, built_clearance, march_window
from collide._engine.grid.grid cimport lattice_of
from collide._engine.grid.window cimport (
    Lattice, Window, cells_meeting, error_in_cells, line_at, low_int, nearest_whole, window_height,
    window_width,
)
from collide._engine.shape.geom cimport Geom


cdef enum:
    # A row's height in fixed point. The rise of the longest leap must fit in an int.
    HEIGHT_BITS = 23
    ROW_HEIGHT = 1 << HEIGHT_BITS


cdef struct MarchArea:
    # The part of a grid that rays are followed through.
    Lattice lattice
    Vec middle  # in cells from the grid's corner
    Vec size  # in cells
    Vec scale  # cells for each unit of length


cdef struct March:
    # Columns and rows are those of the transposed grid, counted from the first cell.
    int columns
    int rows
    int height  # above this cell's floor, at its near side; negative if it came in by the floor
    int rise  # for each column
    int margin  # of doubt in the first height; each column adds one, for the rounding of `rise`
    int end  # the column at which it has missed
    int is_unsure


cdef struct Course:
    # How a march lies in the grid. These are doubles, so that loops over them vectorise.
    Vec first  # the column and row of its first cell
    double is_transposed
    double is_on_line  # if so, it is right only if `is_amid_free_cells`


cdef struct Arrival:
    double distance  # infinity for a miss
    Vec cell  # the column and row
    Vec normal


cdef inline MarchArea march_area(const Geom* grid) noexcept nogil:
    """For a grid that is not empty."""
    cdef Window w = march_window(grid.cells)
    cdef MarchArea area
    area.lattice = lattice_of(grid)
    area.size = vec(window_width(w), window_height(w))
    area.middle = advanced(vec(w.first_column, w.first_row), area.size, 0.5)
    area.scale = vec(1 / area.lattice.x.step, 1 / area.lattice.y.step)
    return area


cdef inline Vec place_in_area(const MarchArea* area, Vec p) noexcept nogil:
    """In cells, from its middle."""
    return vec((p.x - area.lattice.x.origin) * area.scale.x - area.middle.x,
               (p.y - area.lattice.y.origin) * area.scale.y - area.middle.y)


cdef inline Vec mirrored(Vec v, Vec direction) noexcept nogil:
    return vec(v.x * copysign(1, direction.x), v.y * copysign(1, direction.y))


cdef inline Vec swapped_if(Vec v, double is_transposed) noexcept nogil:
    """Swaps the bits under a mask, since compilers turn repeated choices into branches."""
    cdef uint64_t swap = (bits_of(v.x) ^ bits_of(v.y)) & (0 - (bits_of(is_transposed) >> 52 & 1))
    return vec(from_bits(bits_of(v.x) ^ swap), from_bits(bits_of(v.y) ^ swap))


cdef inline double whole_below(double x) noexcept nogil:
    """A whole `x` may give itself or one less."""
    return nearest_whole(x - 0.5)


cdef inline March start_march(const MarchArea* area, Vec origin, Vec direction, double last_time,
                              Course* course) noexcept nogil:
    """The ray ends at `origin + last_time * direction`."""
    cdef Lattice lattice = area.lattice
    cdef double error = error_in_cells(&lattice, area.scale, vec(fabs(origin.x), fabs(origin.y)))
    cdef Vec velocity = vec(fabs(direction.x) * area.scale.x, fabs(direction.y) * area.scale.y)
    cdef Vec start = mirrored(place_in_area(area, origin), direction)
    course.is_transposed = 1.0 if velocity.y > velocity.x else 0.0
    cdef Vec size = swapped_if(area.size, course.is_transposed)
    start = advanced(swapped_if(start, course.is_transposed), size, 0.5)
    velocity = swapped_if(velocity, course.is_transposed)
    cdef double slope = velocity.y / velocity.x, run = velocity.x / greater(velocity.y, TINY)
    cdef double last = start.x + last_time * velocity.x

    # A ray from outside starts in the middle of the free border. One from on a line starts in the
    # cell beyond the line.
    cdef double skipped = greater(greater(1 - start.x, (1 - start.y) * run), 0)
    start = vec(start.x + skipped, start.y + skipped * slope)
    cdef Vec cell = vec(whole_below(start.x + 4 * error), whole_below(start.y + 4 * error))
    course.is_on_line = 1.0 if lesser(start.x - cell.x, start.y - cell.y) < 4 * error else 0.0
    course.first = plus(minus(area.middle, vec(0.5, 0.5)), mirrored(swapped_if(
        advanced(plus(cell, vec(0.5, 0.5)), size, -0.5), course.is_transposed), direction))

    # It has missed once it is in the border again, or a column past its end.
    last = lesser(last + 1, start.x + (size.y - FREE_BORDER + 0.25 - start.y) * run)
    cdef double end = lesser(whole_below(last) + 1, size.x - FREE_BORDER) - cell.x
    cdef double height = start.y - cell.y - (start.x - cell.x) * slope
    cdef March march
    march.columns = march.rows = 0
    march.height, march.rise = low_int(height * ROW_HEIGHT), low_int(slope * ROW_HEIGHT)
    march.margin = low_int(4 * error * ROW_HEIGHT + 2)
    march.is_unsure = not 8 * error < WIDEST_MARGIN
    march.end = low_int(end if (end > 0) & (8 * error < WIDEST_MARGIN) else 0)
    return march


cdef inline bint is_amid_free_cells(const Geom* grid, Vec origin) noexcept nogil:
    cdef Lattice lattice = lattice_of(grid)
    cdef Vec reach = times(vec(lattice.x.step, lattice.y.step), WIDEST_MARGIN)
    return not leaves_have(grid.cells, cells_meeting(
        &lattice, edge_box(minus(origin, reach), plus(origin, reach)), True), True)


cdef inline March after_leap(March march, int columns, int rows) noexcept nogil:
    """Out of a free rectangle, whose top the ray reaches in the last column if at all.

    With no columns, or once the march has ended, nothing changes.
    """
    columns = min(columns, march.end - march.columns)
    cdef int moves = -(columns > 0)  # a mask
    cdef int height = (march.height & moves) + (march.rise & moves) * columns
    cdef int risen = height >> HEIGHT_BITS, by_top = -(risen >= rows) & moves
    cdef int margin = (march.margin & moves) + march.columns + columns
    cdef int is_near_corner = -((height + margin) & (ROW_HEIGHT - 1) <= 2 * margin) & moves
    march.columns += columns + by_top
    march.rows += risen
    march.height = (height & (ROW_HEIGHT - 1)) - (march.rise & by_top) + (march.height & ~moves)
    march.is_unsure |= is_near_corner
    march.end += (march.columns - march.end) & is_near_corner
    return march


cdef inline Vec grid_steps(const Course* course, Vec direction, double columns,
                           double rows) noexcept nogil:
    """So many of a march's columns and rows, as the grid's."""
    return mirrored(swapped_if(vec(columns, rows), course.is_transposed), direction)


cdef inline Arrival arrival_of(const MarchArea* area, const Course* course, March march, Vec origin,
                               Vec direction, double size) noexcept nogil:
    """For a march that has stopped and is sure. `size` is the length of the direction."""
    cdef double has_moved = min(march.columns + march.rows, 1)
    cdef double by_floor = <double>(<int>(<unsigned int>march.height >> 31))
    cdef Vec inward = grid_steps(course, direction, 1 - by_floor, by_floor)
    cdef Arrival found
    found.cell = plus(course.first, grid_steps(course, direction, march.columns, march.rows))
    found.normal = negated(times(inward, has_moved))
    cdef Vec side = advanced(found.cell, minus(vec(1, 1), mirrored(vec(1, 1), direction)), 0.5)
    cdef Vec gap = minus(vec(line_at(area.lattice.x, side.x), line_at(area.lattice.y, side.y)),
                         origin)
    cdef double share = dot(gap, inward) / greater(dot(direction, inward), TINY)
    found.distance = greater(share * has_moved * size,
                             0 if <double>march.columns < <double>march.end else INFINITY)
    return found


cdef inline March leap_by_tree(const Cells* cells, const Course* course, Vec direction,
                               March march) noexcept nogil:
    """Out of the tree's free square that holds the cell. From a solid cell, nothing changes."""
    cdef Vec cell = plus(course.first, grid_steps(course, direction, march.columns, march.rows))
    cdef int row = <int>cell.y, column = <int>cell.x, side = free_side(cells, row, column)
    if side <= 1 or march.columns == 0:  # at first the ray may be just below its cell
        return after_leap(march, min(side, 1), 1)
    side = min(side, <int>LEAF_SIDE)
    cdef int columns = 1 + ((column if copysign(1, direction.x) < 0 else ~column) & (side - 1))
    cdef int rows = 1 + ((row if copysign(1, direction.y) < 0 else ~row) & (side - 1))
    if course.is_transposed:
        columns, rows = rows, columns
    cdef int room = rows * ROW_HEIGHT - march.height - (march.margin + march.columns + side)
    return after_leap(march, min(columns, 1 + max(room, 0) // (march.rise + 1)), rows)


cdef struct Strides:
    # Where a march is in the clearance.
    int first
    int column
    int row


cdef inline int place_of(const MarchArea* area, Vec cells) noexcept nogil:
    return low_int(cells.y * area.size.x + cells.x)


cdef inline Strides strides_of(const MarchArea* area, const Course* course,
                               Vec direction) noexcept nogil:
    return Strides(place_of(area, minus(course.first, advanced(area.middle, area.size, -0.5))),
                   place_of(area, grid_steps(course, direction, 1, 0)),
                   place_of(area, grid_steps(course, direction, 0, 1)))


cdef inline int place_in_clearance(Strides strides, March march) noexcept nogil:
    """A march that has ended is at place 0, which reads as solid."""
    cdef unsigned int place = (<unsigned int>strides.first
                               + <unsigned int>march.columns * <unsigned int>strides.column
                               + <unsigned int>march.rows * <unsigned int>strides.row)
    return place & -<unsigned int>(march.columns < march.end)


cdef inline bint march_ray(const Geom* grid, Vec origin,
                           Vec direction, double size, double limit, Arrival* found) noexcept nogil:
    """Returns whether it is sure. The distance may be past the limit."""
    cdef MarchArea area = march_area(grid)
    cdef Course course
    cdef March march = start_march(&area, origin, direction, limit / size, &course)
    cdef Strides strides = strides_of(&area, &course, direction)
    cdef const unsigned char* clearance = built_clearance(grid.cells)
    cdef int leap, steps = -1
    if clearance != NULL:
        while (leap := clearance[place_in_clearance(strides, march)]):
            march = after_leap(march, leap, leap)
    else:
        while march.columns < march.end and steps < march.columns + march.rows:
            steps = march.columns + march.rows
            march = leap_by_tree(grid.cells, &course, direction, march)
    found[0] = arrival_of(&area, &course, march, origin, direction, size)
    return not march.is_unsure and (not course.is_on_line or is_amid_free_cells(grid, origin))
