# A floating-point filter for discs, boxes and lines against a grid's cells, a word at a time.
#
# In each row, the cells that a convex shape meets are a run, whose ends follow from the row by a
# short formula: for a disc from its chord, and for a box from the separating axes. The run is found
# twice, for the shape made a little larger and a little smaller, and each is compared with the
# row's bits. A cell in the smaller run has a point of the shape strictly inside it, and so the
# answers hold whether or not touching counts. This is scan conversion, as in any polygon filler.

from libc.math cimport fabs, sqrt
from libc.stdint cimport uint64_t

from collide._engine.base.constants cimport EPSILON, MAX_FOOTPRINT, TINY, WIDEST_MARGIN
from collide._engine.base.platform cimport lowest_bit
from collide._engine.base.vec cimport (
    Vec, bits_of, clamp, greater, left_of, length, lesser, minus, plus, times, unit, vec,
)
from collide._engine.grid.cells cimport (
    FULL_ROWS, LEAF_LEVEL, LEAF_SIDE, CellNode, Cells, Square, leaf_at, leaves_under, parts_meeting,
    square_window,
)
from collide._engine.grid.window cimport (
    ROUNDER, Lattice, Window, bits_between, common_window, error_in_cells, has_cells, nearest_whole,
)
from collide._engine.overlap.filters cimport OBBFrame


cdef enum:
    BAND_ROWS = 16  # tried at once; in a leaf's masks, each eight rows have eight bits


cdef enum Verdict:
    CLEAR_OF_CELLS
    MAY_MEET_CELLS
    MEETS_CELLS


cdef struct Slant:
    # The cells whose centres are within `half` of the line `column = slope * row`, from the centre.
    double slope
    double half
    double error


cdef struct Quest:
    # What is asked of a footprint. Callers give constants, so that each gets a loop of its own.
    bint is_disc
    bint solid  # whether solid cells are sought, or free ones
    bint in_bands  # whole bands suit wide vectors; without those, only the rows in reach are tried


cdef struct Run:
    # The cells of a row whose centres are between these, from the shape's centre.
    double low
    double high


cdef struct Footprint:
    # A shape in units of cells, in which the centre of a cell has whole coordinates.
    Vec centre
    Vec half  # of its bounds
    double error
    Slant first  # these two are of a box: its pairs of sides
    Slant second


cdef inline Footprint disc_footprint(const Lattice* lattice, Vec centre, Vec half) noexcept nogil:
    cdef Vec scale = vec(1 / lattice.x.step, 1 / lattice.y.step)
    cdef Footprint f
    f.centre = vec((centre.x - lattice.x.origin) * scale.x - 0.5,
                   (centre.y - lattice.y.origin) * scale.y - 0.5)
    f.half = vec(half.x * scale.x, half.y * scale.y)
    f.error = error_in_cells(lattice, scale, vec(fabs(centre.x) + half.x, fabs(centre.y) + half.y))
    f.first = f.second = Slant(0, 0, 0)
    return f


cdef inline Slant slant_of(const Lattice* lattice, Vec normal, double half,
                           double error) noexcept nogil:
    cdef double across = normal.x * lattice.x.step, up = normal.y * lattice.y.step
    cdef double size = fabs(across) + fabs(up)
    # A level side is tilted by far less than the error allows for, so that it has a slope.
    cdef double inverse = 1 / greater(fabs(across), EPSILON * size)
    return Slant((up if across < 0 else -up) * inverse, (half + 0.5 * size) * inverse,
                 error * size * inverse)


cdef inline Footprint box_footprint(const Lattice* lattice, OBBFrame frame) noexcept nogil:
    cdef Vec axis = frame.axis, half = frame.half
    cdef Footprint f = disc_footprint(lattice, frame.centre, vec(half.x * fabs(
        axis.x) + half.y * fabs(axis.y), half.x * fabs(axis.y) + half.y * fabs(axis.x)))
    f.first = slant_of(lattice, axis, half.x, f.error)
    f.second = slant_of(lattice, left_of(axis), half.y, f.error)
    return f


cdef inline uint64_t bits_within(uint64_t word, double low, double high) noexcept nogil:
    """Those from `low` up to `high`, which are from 0 to 64 and are rounded, but not in place."""
    cdef uint64_t first = bits_of(low + ROUNDER), lacking = first - bits_of(high + ROUNDER)
    return word >> (first & 63) << (lacking & 63) & (0 - (lacking >> 63))


cdef inline Run disc_run(const Footprint* f, double y, double reach) noexcept nogil:
    """`y` is the row, from the centre. Each cell reaches so far from its own centre."""
    cdef double gap = greater(fabs(y), reach) - reach
    cdef double chord = sqrt(fabs((f.half.y - gap) * (f.half.y + gap)))
    cdef double half = chord * (f.half.x / greater(f.half.y, TINY)) + reach
    return Run(-half, half)


cdef inline Run box_run(const Footprint* f, double y, double side) noexcept nogil:
    cdef double first = f.first.half + side * f.first.error
    cdef double second = f.second.half + side * f.second.error
    return Run(greater(f.first.slope * y - first, f.second.slope * y - second),
               lesser(f.first.slope * y + first, f.second.slope * y + second))


cdef inline bint band_meets(const Footprint* f, bint is_disc, const uint64_t* rows, int count,
                            uint64_t flip, Vec centre, double side) noexcept nogil:
    """`centre` is from the rows' first cell. `side` is 1 for the larger runs, or -1."""
    cdef double reach = 0.5 + side * f.error, x = centre.x + 0.5
    cdef double left = clamp(x - (f.half.x + reach), 0, LEAF_SIDE)
    cdef double right = clamp(x + (f.half.x + reach), 0, LEAF_SIDE)
    cdef uint64_t met = 0, is_within
    cdef Run run
    cdef int row
    for row in range(count):
        run = disc_run(f, row - centre.y, reach) if is_disc else box_run(f, row - centre.y, side)
        is_within = 0 - (bits_of(fabs(row - centre.y) - (f.half.y + reach)) >> 63)
        met |= is_within & bits_within(rows[row] ^ flip, clamp(x + run.low, left, right),
                                       clamp(x + run.high, left, right))
    return met != 0


cdef inline Verdict filter_leaf(const Cells* cells, const Footprint* f, Quest quest, Square square,
                                Window w) noexcept nogil:
    cdef uint64_t flip = 0 if quest.solid else ~<uint64_t>0, uniform, parts
    cdef const CellNode* leaf = leaf_at(cells, square.row, square.column, &uniform)
    cdef const uint64_t* rows = FULL_ROWS
    cdef Verdict verdict = CLEAR_OF_CELLS
    cdef Vec centre
    cdef int first, count = BAND_ROWS
    w = common_window(w, square_window(square))
    parts = uniform if leaf == NULL else leaf.any_solid if quest.solid else leaf.all_solid
    parts = (parts ^ flip) & parts_meeting(square, w)
    if leaf == NULL:  # if any cell is sought, all are
        flip = 0
    else:
        rows = &leaf.content.rows[0]
    while parts:
        first = lowest_bit(parts) // 8 * 8
        parts &= ~bits_between(0, first + 8)
        if quest.in_bands:
            first = min(first, LEAF_SIDE - BAND_ROWS)
            parts &= ~bits_between(0, first + BAND_ROWS)
        else:
            count = min(first + 8, w.end_row - square.row)
            first = max(first, w.first_row - square.row)
            count -= first
        centre = vec(f.centre.x - square.column, f.centre.y - (square.row + first))
        if band_meets(f, quest.is_disc, rows + first, count, flip, centre, 1):
            if band_meets(f, quest.is_disc, rows + first, count, flip, centre, -1):
                return MEETS_CELLS
            verdict = MAY_MEET_CELLS
    return verdict


cdef inline bint suits_filter(const Footprint* f) noexcept nogil:
    return (f.error < WIDEST_MARGIN) & (greater(f.half.x, f.half.y) < MAX_FOOTPRINT)


cdef inline int cell_near(double place, int cells) noexcept nogil:
    """The cell just beyond each end stands for all that are further."""
    return <int>clamp(nearest_whole(place), -1, cells)


cdef inline Window footprint_window(const Lattice* lattice, const Footprint* f) noexcept nogil:
    cdef Vec reach = vec(f.half.x + f.error, f.half.y + f.error)
    return Window(cell_near(f.centre.y - reach.y, lattice.y.cells),
                  cell_near(f.centre.x - reach.x, lattice.x.cells),
                  cell_near(f.centre.y + reach.y, lattice.y.cells) + 1,
                  cell_near(f.centre.x + reach.x, lattice.x.cells) + 1)


cdef inline Verdict filter_footprint(const Cells* cells, const Footprint* f, Window w,
                                     Quest quest) noexcept nogil:
    cdef Verdict verdict = CLEAR_OF_CELLS
    cdef int row, column
    if not suits_filter(f):
        return MAY_MEET_CELLS
    if not quest.solid and not has_cells(common_window(w, cells.root.bounds)):
        return MEETS_CELLS
    cdef Window leaves = leaves_under(w)
    for row in range(leaves.first_row, leaves.end_row):
        for column in range(leaves.first_column, leaves.end_column):
            verdict = max(verdict, filter_leaf(cells, f, quest, Square(
                row * LEAF_SIDE, column * LEAF_SIDE, LEAF_LEVEL), w))
            if verdict == MEETS_CELLS:
                return verdict
    return verdict


cdef inline Verdict filter_disc(const Cells* cells, const Lattice* lattice, Vec centre,
                                double radius, bint solid) noexcept nogil:
    cdef Footprint f = disc_footprint(lattice, centre, vec(radius, radius))
    return filter_footprint(cells, &f, footprint_window(lattice, &f), Quest(True, solid, False))


cdef inline Verdict filter_frame(const Cells* cells, const Lattice* lattice, OBBFrame frame,
                                 bint solid) noexcept nogil:
    cdef Footprint f = box_footprint(lattice, frame)
    return filter_footprint(cells, &f, footprint_window(lattice, &f), Quest(False, solid, False))


cdef inline Verdict filter_capsule(const Cells* cells, const Lattice* lattice, Vec p, Vec q,
                                   double radius, bint solid) noexcept nogil:
    """It is a box, and a disc at each end."""
    cdef Vec along = minus(q, p)
    cdef Verdict verdict = filter_frame(cells, lattice, OBBFrame(
        times(plus(p, q), 0.5), vec(0.5 * length(along), radius), unit(along)), solid)
    cdef int end
    for end in range(2):
        if verdict != MEETS_CELLS and radius > 0:
            verdict = max(verdict, filter_disc(cells, lattice, q if end else p, radius, solid))
    return verdict
