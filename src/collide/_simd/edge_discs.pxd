# A floating-point filter for an edge, with a radius, among many discs: a motion planner's question.
#
# It tests the runs of `index/disc_strips.pxd` DISC_LANES at a time, in single precision and with no
# branch. Lanes past the end of a run hold other discs, and to test those too does no harm. Every
# distance is right to within a slack, and an answer that the slack could change is left unsure.

from collide._engine.base.aabb cimport AABB, edge_box, grown, magnitude
from collide._engine.base.constants cimport (
    DISC_LANES, MAX_DISCS_FILTERED, SHORTEST_SQUARED_EDGE, STRIP_SLACK,
)
from collide._engine.base.vec cimport Vec, dot, greater, minus, vec
from collide._engine.index.disc_strips cimport DiscStrips, in_strips, strip_at, strip_column
from collide._simd.block cimport HIT, MISS, UNSURE


cdef enum:
    IS_WELL_WITHIN = 1
    MAY_BE_WITHIN = 2


cdef struct FloatEdge:
    float x
    float y
    float along_x
    float along_y
    float inverse  # of the squared length
    float inner  # its radius, less the slack
    float outer  # and with the slack


cdef inline int test_discs(const DiscStrips* discs, int first, int count,
                           const FloatEdge* e) noexcept nogil:
    """The flags of so many discs, joined by or."""
    cdef const float* xs = discs.x + first
    cdef const float* ys = discs.y + first
    cdef const float* radii = discs.radius + first
    cdef float x, y, share, squared, inner, outer, zero = 0, one = 1
    cdef int flags = 0, lane
    for lane in range(count):
        x, y = xs[lane] - e.x, ys[lane] - e.y
        share = (x * e.along_x + y * e.along_y) * e.inverse
        share = share if share > zero else zero
        share = share if share < one else one
        x, y = x - share * e.along_x, y - share * e.along_y
        squared, inner, outer = x * x + y * y, radii[lane] + e.inner, radii[lane] + e.outer
        flags |= (<int>IS_WELL_WITHIN * ((squared < inner * inner) & (inner > zero))
                  | <int>MAY_BE_WITHIN * (squared <= outer * outer))
    return flags


cdef inline int filter_discs(const DiscStrips* discs, double x1, double y1, double x2, double y2,
                             double radius) noexcept nogil:
    """HIT if the edge comes well within `radius` of a disc, MISS if surely of none; else UNSURE."""
    cdef Vec start = in_strips(discs, vec(x1, y1)), end = in_strips(discs, vec(x2, y2))
    cdef Vec along = minus(end, start)
    cdef AABB near = edge_box(start, end)
    radius *= discs.scale
    # A disc that is near enough to matter has numbers no larger than these.
    cdef double slack = STRIP_SLACK * (magnitude(near) + radius + discs.widest + 1)
    if not slack < 1:
        return UNSURE
    near = grown(near, radius + discs.widest + slack)
    cdef int left = strip_column(discs, near.min_x), right = strip_column(discs, near.max_x)
    # The floor treats an edge that is far shorter than the slack as a point.
    cdef FloatEdge edge = FloatEdge(start.x, start.y, along.x, along.y,
                                    1 / greater(dot(along, along), SHORTEST_SQUARED_EDGE),
                                    radius - slack, radius + slack)
    cdef int flags = 0, tested = 0, strip, count
    cdef const int* starts
    for strip in range(strip_at(discs, near.min_y), strip_at(discs, near.max_y) + 1):
        starts = discs.starts + strip * discs.columns
        count = (starts[right + 1] - starts[left] + DISC_LANES) & -DISC_LANES  # whole vectors
        tested += count
        if tested > MAX_DISCS_FILTERED:
            return HIT if flags & IS_WELL_WITHIN else UNSURE
        flags |= test_discs(discs, starts[left], count, &edge)
    # Arithmetic, because a branch on the answer would often be mispredicted.
    return UNSURE if flags == MAY_BE_WITHIN else MISS + (HIT - MISS) * (flags & IS_WELL_WITHIN)
