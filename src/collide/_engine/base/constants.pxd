# Every tolerance and cap of the engine, with its reason.

cdef extern from * nogil:
    # The largest relative error of one rounding, 2**-53.
    const double EPSILON "1.1102230246251565e-16"
    # Exact predicates have degree four, and this limit keeps them clear of overflow.
    const double MAX_MAGNITUDE "1e50"
    const double MAX_ANGLE "1e9"
    # Stands in for zero in a divisor.
    const double TINY "1e-300"
    # Covers what underflow, and TINY as a divisor, do to a squared length.
    const double UNDERFLOW_ERROR "1e-280"


# Convex decomposition.

cdef extern from * nogil:
    # With smaller coordinates than this, the exact predicates could underflow.
    const double MIN_MAGNITUDE "1e-60"


cdef enum:
    # Keeps the numbers of half-edges within an int, even after snap rounding.
    MAX_EDGES = 100_000_000
    # A polygon can cross itself a quadratic number of times. This many take a few seconds.
    MAX_CROSSINGS = 1_000_000
    # A crossing bends two edges. Edges that lie along each other bend at each other's ends too.
    MAX_BENDS = 4 * MAX_CROSSINGS
    # Between two dense curves, the Delaunay flips needed grow as the square of the points. Stopping
    # early leaves thinner triangles, which are still right.
    FLIPS_PER_EDGE = 16


# Areas, signed distance and nearest neighbours.

cdef extern from * nogil:
    # An overlap below this share of (largest coordinate x size) may be rounding alone, so the exact
    # test says whether it is zero. It allows for the errors of millions of edges.
    const double AREA_NOISE "1e-9"
    # Curves that come within this share of their size count as crossing. It is well above the
    # square root of EPSILON, by which a crossing of tangent curves can err. More costs only time.
    const double SLAB_CUT_SLACK "1e-6"
    # A crossing counts as inside a piece only if it is deeper than this share of the piece's reach.
    const double BURIAL_SLACK "(64 * 1.1102230246251565e-16)"
    # A disc is moved this share of its coordinates past where it just touches, to see that it is
    # free.
    const double EXIT_SLACK "(256 * 1.1102230246251565e-16)"


cdef enum:
    # Times that crossings are rounded one by one before snap rounding takes over.
    NODING_ROUNDS = 4
    # Parts whose edges are cut more often than this on average are united in so many groups first.
    CASCADE_CUTS_PER_EDGE = 6
    CASCADE_GROUPS = 8
    # Up to this many chunks of edges are scanned, which is quicker than a BVH.
    FEW_CHUNKS = 16
    # A window with more pieces than this is halved, unless it is already smaller than its smallest
    # piece by this divisor, or so many halvings deep. The last bounds the stack. None changes more
    # than the time taken.
    FEW_SLAB_PIECES = 10
    SMALLEST_WINDOW_DIVISOR = 8
    MAX_WINDOW_DEPTH = 64
    # From this many entries, a matrix of box overlaps repays reading its boxes into columns.
    BOX_MATRIX_ENTRIES = 2048
    # Up to this many discs are all tried, in vectors, which is quicker than a BVH.
    FEW_DISCS = 512
    # A packet of queries fills two of the widest vectors. Larger leaves make a k-d tree quicker to
    # build, and slower to search.
    PACKET_QUERIES = 16
    KD_LEAF_ITEMS = 24
    # A packet's work for each neighbour grows with k. Past this, a heap is quicker.
    MAX_PACKET_NEIGHBOURS = 64
    # A World builds a k-d tree for one call if it has no more discs than this for each query.
    DISCS_PER_QUERY = 4
    # Below this depth a k-d tree's nodes are split by count, which bounds the stack.
    KD_BALANCED_DEPTH = 96


# Arrays of shapes.

cdef extern from * nogil:
    # A block holds a placed Rect by its centre, which can pass MAX_MAGNITUDE at other poses than
    # its corner does. A Rect that reaches this far is placed a row at a time instead.
    const double MAX_BLOCK_RECT_MAGNITUDE "1e30"


cdef enum:
    # The most axes that NumPy 1 allows an array. A result may need two of them for itself.
    MAX_DIMS = 32
    # More threads than this cost more to start than they save.
    MAX_WORKERS = 256


# Shapes, and the searches within one.

cdef enum:
    # Up to these counts, scanning a compound's parts or an outline's edges beats its BVH.
    FEW_PARTS = 6
    FEW_EDGES = 24
    # Above this many parts, casts repay the building of a ray grid.
    MANY_PARTS = 32
    # Overlap tests repay it too, once there has been one for every so many parts.
    PARTS_PER_GRID_SEARCH = 2
    # A box that spans more of its cells than this is quicker in the BVH.
    MAX_CELLS_ACROSS = 4
    # An outline's index costs about as much to build as this many scans of its edges.
    SCANS_PER_CHAIN_BVH = 3
    SCANS_PER_BVH = 12
    SCANS_PER_POINT_GRID = 96
    # A point-location grid also waits for one point to this many edges. The BVH serves till then.
    EDGES_PER_POINT_SCAN = 2
    # Points are located a block at a time, in enough bands that most hold none. A band's start
    # fits a byte. The edges go through in runs whose lists fit the stack.
    MAX_BANDED_POINTS = 128
    POINT_BANDS = 512
    EDGES_AT_ONCE = 256
    # A search follows a shape, and not its AABB, once that has given it so many items.
    FRUITLESS_ITEMS = 12
    # Larger shapes are shared by their copies and poses. A posed shape is never one convex piece.
    MAX_COPIED_VERTICES = 32
    MAX_COPIED_PARTS = 16
    # Each pose in a chain slows the reading of a vertex. At this length the shape is copied.
    MAX_POSE_DEPTH = 3
    # The sides of the polygon that bounds a posed shape: four in each quadrant.
    COVER_SIDES = 16
    # A filter may read every vertex of a shape this small for each candidate that it tries.
    FEW_CORNERS = 8
    # Shapes of up to this many vertices find their distance by trying every vertex and edge.
    SMALL_OUTLINE = 16
    # SAT is quadratic, so it takes only pairs whose vertex counts multiply to at most this.
    MAX_SAT_WORK = 1024
    # A shape this many times longer than wide is searched for with a slab, as well as its AABB.
    NEEDLE_ASPECT = 8
    # A shape that covers more rows of a point-location grid than this is quicker in the BVH.
    MAX_CLEARANCE_ROWS = 32
    # Small pieces keep the cost of a contact local, so even a convex polygon is cut once it has
    # more than MAX_UNCUT_VERTICES.
    PIECE_VERTICES = 16
    MAX_UNCUT_VERTICES = 32

cdef extern from * nogil:
    # An OBB thinner than this share of its coordinates may have corners that rounding has folded.
    const double THINNEST_BOX "1e-14"
    # The most that rounding or snapping changes the sum of two angles of up to MAX_ANGLE.
    const double ANGLE_SUM_ERROR "1e-6"
    # More than the share of its coordinates by which a pose, its inverse or a cover errs: 256 ulps.
    const double POSE_SLACK "5.684341886080802e-14"
    # Added to a length that is a divisor. The square of a shorter one would underflow.
    const double MIN_LENGTH "1e-140"
    # A cast searches this share beyond its best hit, which is more than a hit's distance can err.
    const double CAST_OVERSHOOT "1e-6"
    # A ray that leaves a solid takes a gap of this share of the coordinates, 32 ulps, for a seam.
    const double RAY_SEAM "7.105427357601002e-15"
    # Along the ray that gap is longer, by one over the sine of their angle, down to this sine.
    const double FLATTEST_SEAM "1e-6"

cdef enum:
    # The limits in docs/api.md. They keep counts within an int, and refuse a slip of the hand
    # before it fills the memory or the stack.
    MAX_VERTICES = 50_000_000
    MAX_SEGMENTS = 1_000_000
    MAX_PARTS = 10_000_000
    MAX_COMPOUND_VERTICES = 200_000_000
    MAX_COMPOUND_DEPTH = 64
    MAX_PAIRS_ROWS = 1 << 29
    DEFAULT_MAX_PAIRS = 100_000_000  # 1.6 GB of result
    # The rows that a thread of `pairs` takes at a time: enough to hide the cost of taking them.
    PAIRS_GRAIN = 4096


# Grids.

cdef enum:
    # The limits in docs/api.md. They keep rows and columns well within an int.
    MAX_GRID_LEVEL = 24
    MAX_GRID_SIDE = 1 << MAX_GRID_LEVEL
    MAX_GRID_CELLS = 2_000_000_000
    # A ray that has no clearance to leap by costs about as much as measuring this many cells.
    CLEARANCE_CELLS_PER_RAY = 1024
    # A clearance saves about as much on this many boxes as on one ray.
    BOXES_PER_RAY = 8
    # Larger masks than 2**12 cells a side go a row at a time, so that Ctrl-C is seen between rows.
    MAX_BLOCK_MASK_LEVEL = 12
    # Places in a clearance must fit in an int.
    MAX_CLEARANCE_CELLS = 1 << 30
    # Fewer rays than this are quicker one at a time.
    FEW_GRID_RAYS = 4
    # A shape that reaches further from its centre, in cells, is quicker in the quadtree.
    MAX_FOOTPRINT = 128

cdef extern from * nogil:
    # A moving probe's limit is cut to this, which is past any shape and keeps its path finite.
    const double MAX_REACH "1e200"
    # Free cells may lie past MAX_MAGNITUDE. A corner this far off is not changed by any move.
    const double MAX_GRID_ORIGIN "1e70"
    # Several times the relative error of putting a line, a point or a ray in units of cells.
    const double GRID_SLACK "(64 * 1.1102230246251565e-16)"
    # With more doubt than this share of a cell, a filter could be wrong about which line is meant.
    const double WIDEST_MARGIN "0.125"
    # How far towards a box's corner it is tried for a solid cell. Any share below one is right.
    const double CORNER_SHARE "0.99"
    # Sums and products of whole multiples of SHORT_UNIT are exact while they stay below MAX_SHORT.
    const double SHORT_UNIT "(1 / 1024.0)"
    const double MAX_SHORT "1e12"


# Ctrl-C.

cdef enum:
    # Steps of work between readings of the clock: at most a tenth of a second's worth.
    WORK_PER_POLL = 1 << 18
    # What counts towards that: one search of an index, and one test of two small shapes.
    SEARCH_WORK = 16
    PAIR_WORK = 256

cdef extern from * nogil:
    # Seconds between looks at Python's signals. Each may wait 5 ms for the GIL.
    const double SIGNAL_INTERVAL "0.05"


# Spatial indexes. Each slack only lets more candidates through, and so changes no result.

cdef extern from * nogil:
    # Relative slacks, in rising order: for the dot product that puts a box in a slab; for where an
    # edge crosses a row of a point-location grid; for turning a needle into another frame; and for
    # a probe's box and ranks. The last must exceed the rounding of any kernel that a probe feeds.
    const double SLAB_SLACK "(8 * 1.1102230246251565e-16)"
    const double POINT_GRID_SLACK "(16 * 1.1102230246251565e-16)"
    const double NEEDLE_SLACK "(32 * 1.1102230246251565e-16)"
    const double INDEX_SLACK "(64 * 1.1102230246251565e-16)"
    # Bearings run from 0 to 4, and a few roundings move one by far less than this.
    const double BEARING_SLACK "1e-12"
    # A size for what has none, such as a box at the origin. Its inverse is still finite.
    const double MIN_EXTENT "1e-200"
    # A search's limit is kept finite, so that an empty box, whose rank is infinite, is beyond it.
    const double MAX_RANK "1e308"

    # A ray grid lists a box in every cell that it comes within this share of a cell of.
    const double RAY_GRID_MARGIN "0.1"
    # So a mover just under twice as wide as that can follow the path of its centre.
    const double RAY_GRID_MOVER "0.19"
    # Within this many cells of the origin, rounding stays within what the two above leave over.
    const double RAY_GRID_RANGE "1e8"
    # With smaller cells than this, products of sizes could underflow.
    const double MIN_CELL_SIZE "1e-100"

    # A spatial hash's cell is this much larger than its largest box, to absorb rounding.
    const double HASH_CELL_GROWTH "1.001"
    # That is enough within 2**40 cells of the origin, so cells are never smaller than that allows.
    const double HASH_RANGE "1099511627776.0"


cdef enum:
    # From this depth on, a BVH splits its items evenly in four, and 16 more levels hold 2**32.
    BVH_BALANCED_DEPTH = 24
    MAX_BVH_DEPTH = BVH_BALANCED_DEPTH + 16
    # In one `World.add`. A mistaken broadcast is refused before it fills the memory.
    MAX_OBJECTS = 50000000

    # A dynamic BVH scans up to this many loose boxes in each search, before it builds a tier of
    # them.
    MAX_LOOSE = 16
    # If they keep still, fewer are worth a tier too, after so many casts.
    CASTS_PER_REBUILD = 32
    # A tier is over this many times the size of the next, so that 16 tiers hold any number of
    # boxes.
    TIER_RATIO = 4
    MAX_TIERS = 16
    # A step finds a changed object's pairs in about the time that it takes for so many movers at
    # once.
    MOVERS_PER_CHANGE = 8
    # A step leaves the broad phase for the filtered index once it has dropped this many candidates
    # for each mover.
    FILTERED_PER_OBJECT = 8
# Scans and batches of casts.

cdef extern from * nogil:
    # Past the next two bounds, a scan asks the exact ray kernel.
    #
    # An edge is seen end on if its line passes the sensor within this share of its distance. Short
    # of that, a depth on it is right to about 1e-10 of itself.
    const double END_ON "1e-6"
    # A sensor is near a circle if its tangent's square is under this share of the centre's. Short
    # of that, the tangent's bearing is right to within BEARING_SLACK.
    const double NEAR_CIRCLE "1e-5"

    # A batch of sweeps grows each mover's box by this share of its coordinates when it lists what
    # is in the way. That is more than a sweep's own search allows.
    const double SHORTLIST_SLACK "1e-10"


cdef enum:
    # In one scan: far above any sensor's, and it keeps a gap between beams wider than rounding.
    MAX_BEAMS = 10000000


# Edges among discs. Lengths are in widths of a strip's cell.

cdef enum:
    # A strip is this tall, and so a short edge is near to one strip or two.
    STRIP_HEIGHT = 8
    # Discs tested at once. A run near a short edge is nearly always this short.
    DISC_LANES = 8
    # Past this many, the exact search through a tree is quicker.
    MAX_DISCS_FILTERED = 256


cdef extern from * nogil:
    # 64 roundings in single precision, of which a distance suffers under half.
    const double STRIP_SLACK "4e-6"
    # An edge shorter than the root of this is a point, to well within that slack.
    const double SHORTEST_SQUARED_EDGE "1e-20"


# Contact, sweeps and movers.

cdef extern from * nogil:
    # The tolerance of two convex pieces is this share of their largest coordinate: 32 ulps. It is
    # several times the rounding in a Minkowski difference, and an overlap up to it is a touch.
    const double TOLERANCE "(64 * 1.1102230246251565e-16)"

    # These are in tolerances, and each must stay below the next, as `allowances_rise` checks.
    # Within this of a line, a point is on neither side of it.
    const double ON_LINE "0.1"
    # Results are rounded outwards by this, so that applying one never leaves an overlap.
    const double PADDING "0.25"
    # Two pieces with no area stop this far apart, since only the gap tells which side each is on.
    # It is also the widest crack between two pieces that is still a seam.
    const double LINE_GAP "2.0"
    # A piece no wider than this could graze both sides of a seam. A mover that slides is given a
    # skin this thick where it has no area, so that it never can.
    const double SKIN "3.0"
    # What is this close touches. It covers every gap that a sweep or a slide leaves.
    const double NEAR "4.0"
    # A way along a face is tried this far above it, which is inside the far side of any seam.
    const double LIFT "8.0"
    # A push-out of rounding errors may be this long, as a narrow notch magnifies them.
    const double MAX_ROUNDING_PUSH "256.0"
    # A trial move: far above rounding, and far below any real feature.
    const double STRIDE "4096.0"
    # A number that is a multiple of this, but for rounding, is taken to be meant as that.
    const double SHORT_NUMBER_STEP "1e6"

    # A direction this near to a face's own is along it, and not into it.
    const double PARALLEL "(16 * 1.1102230246251565e-16)"
    # A share of a motion or of a unit vector below this is only rounding.
    const double NEGLIGIBLE "1e-9"
    # A turning sweep stops within this share of the mover's size. The documented gap is ten times
    # it.
    const double TURNING_GAP "1e-10"
    # The work of a turning sweep grows with the number of revolutions.
    const double MAX_TURN "1e4"
    # The slop is this share of a mover's shorter side. A ledge or a squeeze under it is noise.
    const double SLOP "(1 / 1024.0)"
    # The sine of an angle that is too low to take a mover past the slop within a few slops' way.
    const double SLIGHT_SLANT "0.05"
    # A push-out of noise may be this many times its depth, as in a notch of 7 degrees.
    const double MAX_NOISE_PUSH "16.0"
    # A character's push-out may be this many times its depth, which takes it up a slope of
    # 75 degrees. If it needs more, it is being crushed.
    const double MAX_WALKER_PUSH "4.0"
    # A character follows an arc by tangents of this share of its radius, which turn by 3.6 degrees.
    const double ARC_STRIDE "0.0625"
    # A face is on a one-way object's open side if it looks within 75 degrees of that way. So the
    # end of a plank that tilts a little is no wall.
    const double ONE_WAY_COSINE "0.25"

cdef enum:
    # Far more steps than any real turning sweep takes. Reaching it raises an error.
    MAX_ADVANCEMENT_STEPS = 10_000_000
    # A slide turns once at each wall that it meets. Reaching this leaves it `stuck`.
    MAX_SLIDE_TURNS = 1_000_000


cdef inline bint allowances_rise() noexcept nogil:
    return 0 < ON_LINE < PADDING < 1 < LINE_GAP < SKIN < NEAR < LIFT < MAX_ROUNDING_PUSH < STRIDE


# Convex rings in lanes. What is past one of these goes to the general code.

cdef extern from * nogil:
    # Features are clearly the nearest if the others are further by this share of the two shapes'
    # extent. Its square is still far above the rounding in a squared distance.
    const double CLEARLY_NEAREST "1e-6"
    # A quarter of this turn is within the range of `small_axis`.
    const double MAX_LANE_TURN "3.141592653589793"


cdef enum:
    # SAT is quadratic, so with more vertices than this the general code is quicker for one pair.
    MAX_RING = 12
    # A turning sweep follows so many edges, and tries another after so many steps along one.
    MAX_EDGES_FOLLOWED = 8
    MAX_STEPS_ON_EDGE = 8
