# Areas of any shapes with round parts, by slab decomposition (de Berg et al., Computational
# Geometry, 6.1).
#
# Each shape is a union of discs and convex polygons, and a vertical line meets each of those in one
# interval. The plane is cut into vertical slabs at every vertex and every crossing of two outlines.
# Within a slab the same curves bound the result all the way, so they are picked at its middle and
# integrated in closed form. An extra cut does no harm, and picking the wrong one of two curves that
# nearly coincide changes nearly nothing, so no test here has to be exact.
#
# The work is quadratic in the pieces. So the window is halved for as long as it holds many, and
# each half keeps only the pieces that reach it.

from libc.math cimport INFINITY
from libc.stdlib cimport free
from libc.string cimport memset

from collide._engine.area.slab_pieces cimport (
    SlabPiece, VerticalSpan, add_slab_pieces, arc_integral, curve_crossings, depth_in_piece,
    finish_slab_pieces, piece_covers, piece_reaches, piece_span,
)
from collide._engine.base.aabb cimport (
    AABB, box_holds, boxes_meet, centre_of, common_box, grown, longer_side, magnitude, point_box,
    shifted,
)
from collide._engine.base.constants cimport (
    BURIAL_SLACK, EPSILON, FEW_SLAB_PIECES, MAX_WINDOW_DEPTH, SMALLEST_WINDOW_DIVISOR,
)
from collide._engine.base.memory cimport Buffer, append
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.vec cimport Vec, greater, lesser, negated, vec
from collide._engine.decompose.ordering cimport SortEntry, sort_entries
from collide._engine.decompose.snap cimport add_entry, drop_repeats
from collide._engine.shape.build cimport exact_box
from collide._engine.shape.fields cimport rect_corner
from collide._engine.shape.geom cimport Geom


cdef enum SlabLayer:
    # The area is that of the points which are in a piece of every layer.
    FIRST_LAYER
    SECOND_LAYER
    WINDOW_LAYER
    LAYER_COUNT


cdef struct Coverage:
    bint is_full[LAYER_COUNT]  # whether the layer covers the whole window, and needs no pieces


cdef struct Slabs:
    Buffer corners  # Vec
    Buffer listed  # SlabPiece: those of each window that is open, one list after another
    Buffer cuts  # SortEntry: the x of the slabs' sides
    Buffer curves  # SortEntry: the y of a curve, 1 if it is a piece's top, and the piece
    Buffer spare  # SortEntry, for sorting


cdef inline int sort_slab_entries(Slabs* slabs, Buffer* entries) except -1 nogil:
    slabs.spare.count = 0
    append(&slabs.spare, entries.count // 2, sizeof(SortEntry))
    sort_entries(<SortEntry*>entries.items, <SortEntry*>slabs.spare.items, <int>entries.count, NULL)
    return 0


cdef inline bint is_buried_crossing(Vec p, const SlabPiece* pieces, int count,
                                    int layer) noexcept nogil:
    cdef int i
    for i in range(count):
        if pieces[i].layer == layer and depth_in_piece(pieces + i, p) > (
                BURIAL_SLACK * magnitude(pieces[i].box)):
            return True
    return False


cdef inline int cut_at_crossings(Slabs* slabs, const SlabPiece* pieces, int count, int first,
                                 int second, AABB window) except -1 nogil:
    """A crossing deep inside a piece of either one's layer bounds nothing, and needs no cut."""
    cdef AABB near = grown(window, 0.125 * longer_side(window))
    cdef const SlabPiece* a = pieces + first
    cdef const SlabPiece* b = pieces + second
    cdef Vec points[2]
    cdef int i, j, k
    for i in range(a.count):
        for j in range(b.count):
            for k in range(curve_crossings(a, i, b, j, points)):
                check_interrupt(count)
                if (window.min_x < points[k].x < window.max_x
                        and box_holds(near, point_box(points[k]))
                        and not is_buried_crossing(points[k], pieces, count, a.layer)
                        and not is_buried_crossing(points[k], pieces, count, b.layer)):
                    add_entry(&slabs.cuts, vec(points[k].x, 0), 0)
    return 0


cdef inline int cut_within(Slabs* slabs, double x, AABB window) except -1 nogil:
    return add_entry(&slabs.cuts, vec(x, 0), 0) if window.min_x <= x <= window.max_x else 0


cdef inline int find_slabs(Slabs* slabs, const SlabPiece* pieces, int count,
                           AABB window) except -1 nogil:
    cdef int i, j
    slabs.cuts.count = 0
    for i in range(count):
        check_interrupt(count)
        if pieces[i].radius > 0:
            cut_within(slabs, pieces[i].box.min_x, window)
            cut_within(slabs, pieces[i].box.max_x, window)
        else:
            for j in range(pieces[i].count):
                cut_within(slabs, pieces[i].corners[j].x, window)
        for j in range(i):
            if boxes_meet(pieces[i].box, pieces[j].box):
                cut_at_crossings(slabs, pieces, count, i, j, window)
    sort_slab_entries(slabs, &slabs.cuts)
    drop_repeats(&slabs.cuts)
    return 0


cdef inline int add_slab_area(Slabs* slabs, const SlabPiece* pieces, int count, Coverage coverage,
                              double left, double right, double* total) except -1 nogil:
    """Goes up the middle of the slab, counting the pieces of each layer that it is in."""
    cdef double middle = 0.5 * (left + right), integral
    cdef int depths[LAYER_COUNT]
    cdef bint was_inside = False, is_inside, is_top
    cdef const SlabPiece* piece
    cdef SortEntry curve
    cdef VerticalSpan span
    cdef int i
    check_interrupt(4 * count)
    slabs.curves.count = 0
    for i in range(count):
        if pieces[i].box.min_x <= left and right <= pieces[i].box.max_x:
            span = piece_span(pieces + i, middle)
            add_entry(&slabs.curves, vec(span.low, 0), i)
            add_entry(&slabs.curves, vec(span.high, 1), i)
    sort_slab_entries(slabs, &slabs.curves)
    for i in range(<int>LAYER_COUNT):
        depths[i] = coverage.is_full[i]
    for i in range(slabs.curves.count):
        curve = (<SortEntry*>slabs.curves.items)[i]
        piece, is_top = pieces + curve.item, curve.key.y == 1
        depths[piece.layer] += -1 if is_top else 1
        is_inside = (depths[<int>FIRST_LAYER] > 0 and depths[<int>SECOND_LAYER] > 0
                     and depths[<int>WINDOW_LAYER] > 0)
        if is_inside != was_inside:
            integral = (arc_integral(piece, left, right, is_top) if piece.radius > 0
                        else curve.key.x * (right - left))
            total[0] += integral if is_top else -integral
        was_inside = is_inside
    return 0


cdef inline int add_slab_areas(Slabs* slabs, Py_ssize_t first, Coverage coverage, AABB window,
                               double* total) except -1 nogil:
    cdef Vec corners[4]
    cdef int i
    for i in range(4):
        corners[i] = rect_corner(window, i)
    (<SlabPiece*>append(&slabs.listed, 1, sizeof(SlabPiece)))[0] = SlabPiece(window, 0, &corners[0],
                                                                             4, WINDOW_LAYER)
    cdef const SlabPiece* pieces = <SlabPiece*>slabs.listed.items + first
    cdef int count = <int>(slabs.listed.count - first)
    cdef double area = 0
    find_slabs(slabs, pieces, count, window)
    cdef const SortEntry* cuts = <SortEntry*>slabs.cuts.items
    for i in range(1, slabs.cuts.count):
        add_slab_area(slabs, pieces, count, coverage, cuts[i - 1].key.x, cuts[i].key.x, &area)
    total[0] += area
    return 0


cdef inline int list_pieces_in(Slabs* slabs, Py_ssize_t start, Py_ssize_t stop, AABB window,
                               Coverage* coverage) except -1 nogil:
    """Lists again those of a range that matter in the window. Returns False if a layer is empty."""
    cdef Coverage reached
    cdef SlabPiece piece
    cdef Py_ssize_t i
    check_interrupt(stop - start)
    for i in range(start, stop):
        piece = (<SlabPiece*>slabs.listed.items)[i]
        coverage.is_full[piece.layer] |= piece_covers(&piece, window)
    reached = coverage[0]
    for i in range(start, stop):
        piece = (<SlabPiece*>slabs.listed.items)[i]
        if not coverage.is_full[piece.layer] and piece_reaches(&piece, window):
            (<SlabPiece*>append(&slabs.listed, 1, sizeof(SlabPiece)))[0] = piece
            reached.is_full[piece.layer] = True
    return reached.is_full[<int>FIRST_LAYER] and reached.is_full[<int>SECOND_LAYER]


cdef inline bint is_worth_halving(const Slabs* slabs, Py_ssize_t first, AABB window) noexcept nogil:
    """Outlines that run together never part, however small the window becomes."""
    cdef double smallest = INFINITY
    cdef Py_ssize_t i
    for i in range(first, slabs.listed.count):
        smallest = lesser(smallest, longer_side((<SlabPiece*>slabs.listed.items)[i].box))
    return slabs.listed.count - first > FEW_SLAB_PIECES and (
        longer_side(window) * SMALLEST_WINDOW_DIVISOR > smallest)


cdef inline int add_window_area(Slabs* slabs, Py_ssize_t start, Coverage coverage, AABB window,
                                int depth, double* total) except -1 nogil:
    """The pieces listed from `start` on are those of a window that holds this one."""
    cdef Py_ssize_t first = slabs.listed.count
    cdef AABB low = window, high = window
    cdef double area = 0
    if not list_pieces_in(slabs, start, first, window, &coverage):
        pass
    elif depth < MAX_WINDOW_DEPTH and is_worth_halving(slabs, first, window):
        if window.max_x - window.min_x > window.max_y - window.min_y:
            low.max_x = high.min_x = centre_of(window).x
        else:
            low.max_y = high.min_y = centre_of(window).y
        add_window_area(slabs, first, coverage, low, depth + 1, &area)
        add_window_area(slabs, first, coverage, high, depth + 1, &area)
    else:
        add_slab_areas(slabs, first, coverage, window, &area)
    slabs.listed.count = first
    total[0] += area
    return 0


cdef inline double area_by_slabs(const Geom* a, const Geom* b) except -1 nogil:
    """The area that two shapes share, or that of `a` alone if `b` is NULL."""
    cdef AABB window, other
    exact_box(a, &window)
    if b != NULL:
        exact_box(b, &other)
        window = common_box(window, other)
    cdef Vec origin = centre_of(window)
    cdef Coverage coverage
    cdef Slabs slabs
    cdef double area = 0
    if not (window.min_x < window.max_x and window.min_y < window.max_y):
        return 0
    memset(&slabs, 0, sizeof(Slabs))
    memset(&coverage, 0, sizeof(Coverage))
    coverage.is_full[<int>SECOND_LAYER] = b == NULL
    # Bounds are rounded, and must not shave a disc.
    window = grown(window, 4 * EPSILON * magnitude(window))
    try:
        add_slab_pieces(&slabs.listed, &slabs.corners, a, FIRST_LAYER, window, origin)
        if b != NULL:
            add_slab_pieces(&slabs.listed, &slabs.corners, b, SECOND_LAYER, window, origin)
        finish_slab_pieces(&slabs.listed, &slabs.corners)
        add_window_area(&slabs, 0, coverage, shifted(window, negated(origin)), 0, &area)
    finally:
        free(slabs.corners.items)
        free(slabs.listed.items)
        free(slabs.cuts.items)
        free(slabs.curves.items)
        free(slabs.spare.items)
    return greater(area, 0)
