# A tree of boxes in one flat buffer, four children a node, and two ways through it.
# A tree never holds a query's state, so any number of threads can share one.

from libc.math cimport INFINITY, fabs

from collide._geom.platform cimport doubles_at_least, doubles_at_most
from collide._geom.vec cimport (
    EPSILON, TINY, Box, Vec, box, dot, greater, largest, left_of, lesser, magnitude, merged, vec,
)


cdef enum:
    # Below this depth nodes are split evenly, so no tree is deeper than FREE_DEPTH + 16.
    FREE_DEPTH = 24
    STACK_SIZE = 3 * (FREE_DEPTH + 16) + 8
    NO_ITEM = -1


cdef struct Node:
    double min_x[4]
    double min_y[4]
    double max_x[4]
    double max_y[4]
    int child[4]  # a node's number, or ~item; an unused lane has an empty box


cdef struct Tree:
    Node* nodes  # the root is first
    int node_count


cdef Tree* build_tree(const Box* boxes, int count) except NULL nogil


cdef inline Box lane_box(const Node* node, int lane) noexcept nogil:
    return box(node.min_x[lane], node.min_y[lane], node.max_x[lane], node.max_y[lane])


cdef inline void set_lane_box(Node* node, int lane, Box b) noexcept nogil:
    node.min_x[lane] = b.min_x
    node.min_y[lane] = b.min_y
    node.max_x[lane] = b.max_x
    node.max_y[lane] = b.max_y


cdef inline Box node_box(const Node* node) noexcept nogil:
    return merged(merged(lane_box(node, 0), lane_box(node, 1)),
                  merged(lane_box(node, 2), lane_box(node, 3)))


cdef struct Slab:
    # The points p with low <= normal . p <= high. It fits a long slanted shape far better than
    # a box does. A zero normal means no slab.
    Vec normal
    double low
    double high


cdef inline Slab no_slab() noexcept nogil:
    cdef Slab slab
    slab.normal = vec(0, 0)
    slab.low = slab.high = 0
    return slab


cdef inline Slab slab_along(Vec along, const Vec* points, int count, double reach) noexcept nogil:
    """The slab in that direction which holds everything within `reach` of the points."""
    cdef Slab slab
    cdef double slack = 0
    cdef int i
    slab.normal = left_of(along)
    slab.low = slab.high = dot(slab.normal, points[0])
    for i in range(count):
        slab.low = lesser(slab.low, dot(slab.normal, points[i]))
        slab.high = greater(slab.high, dot(slab.normal, points[i]))
        slack = greater(slack, largest(points[i]))
    slack = (fabs(along.x) + fabs(along.y)) * (reach + 8 * EPSILON * (slack + reach))
    slab.low -= slack
    slab.high += slack
    return slab


cdef inline bint slab_meets(const Slab* slab, Box b) noexcept nogil:
    cdef double x0 = slab.normal.x * b.min_x, x1 = slab.normal.x * b.max_x
    cdef double y0 = slab.normal.y * b.min_y, y1 = slab.normal.y * b.max_y
    cdef double slack = 8 * EPSILON * magnitude(b) * largest(slab.normal)
    return ((lesser(x0, x1) + lesser(y0, y1) - slack <= slab.high)
            & (greater(x0, x1) + greater(y0, y1) + slack >= slab.low))


cdef struct Walk:
    # Yields every item whose box meets a finite box and a slab, in no useful order.
    const Node* nodes
    Box box
    Slab slab
    int top
    int stack[STACK_SIZE]


cdef inline void start_walk(Walk* walk, const Tree* tree, Box near, Slab slab) noexcept nogil:
    walk.nodes = tree.nodes
    walk.box = near
    walk.slab = slab
    walk.stack[0] = 0
    walk.top = near.min_x <= near.max_x


cdef inline int next_in_walk(Walk* walk) noexcept nogil:
    cdef const Node* node
    cdef int top = walk.top, entry, lanes, lane
    while top:
        top -= 1
        entry = walk.stack[top]
        if entry < 0:
            walk.top = top
            return ~entry
        node = walk.nodes + entry
        lanes = (doubles_at_most(node.min_x, walk.box.max_x)
                 & doubles_at_least(node.max_x, walk.box.min_x)
                 & doubles_at_most(node.min_y, walk.box.max_y)
                 & doubles_at_least(node.max_y, walk.box.min_y))
        if walk.slab.normal.x != 0:
            for lane in range(4):
                lanes &= ~((not slab_meets(&walk.slab, lane_box(node, lane))) << lane)
        for lane in range(4):
            walk.stack[top] = node.child[lane]
            top += (lanes >> lane) & 1
    walk.top = 0
    return NO_ITEM


cdef struct Probe:
    # Ranks boxes: by their squared distance from `box`, or by when `box`, moving, reaches them.
    Box box
    bint moving
    Vec slowness  # 1 / velocity


cdef inline Probe still_probe(Box near) noexcept nogil:
    cdef Probe probe
    probe.box = near
    probe.moving = False
    probe.slowness = vec(0, 0)
    return probe


cdef inline double slowness_of(double speed) noexcept nogil:
    return 1 / speed if fabs(speed) > TINY else 1 / TINY


cdef inline Probe moving_probe(Box start, Vec velocity) noexcept nogil:
    cdef Probe probe
    # The slack keeps a probe that runs along a box's side inside that box.
    cdef double slack = 64 * EPSILON * magnitude(start) + 1e-200
    probe.box = box(start.min_x - slack, start.min_y - slack,
                    start.max_x + slack, start.max_y + slack)
    probe.moving = True
    probe.slowness = vec(slowness_of(velocity.x), slowness_of(velocity.y))
    return probe


cdef inline double squared_gap(Box a, Box b) noexcept nogil:
    cdef double x = greater(greater(a.min_x - b.max_x, b.min_x - a.max_x), 0)
    cdef double y = greater(greater(a.min_y - b.max_y, b.min_y - a.max_y), 0)
    return x * x + y * y


cdef inline double arrival(const Probe* probe, Box b) noexcept nogil:
    """When a moving probe first meets the box, not later than the truth; infinity for never."""
    cdef double x0 = (b.min_x - probe.box.max_x) * probe.slowness.x
    cdef double x1 = (b.max_x - probe.box.min_x) * probe.slowness.x
    cdef double y0 = (b.min_y - probe.box.max_y) * probe.slowness.y
    cdef double y1 = (b.max_y - probe.box.min_y) * probe.slowness.y
    cdef double enters = greater(greater(lesser(x0, x1), lesser(y0, y1)), 0) * (1 - 64 * EPSILON)
    cdef double leaves = lesser(greater(x0, x1), greater(y0, y1))
    return enters if (enters <= leaves) & (b.min_x <= b.max_x) else INFINITY


cdef inline double rank_of(const Probe* probe, Box b) noexcept nogil:
    return arrival(probe, b) if probe.moving else squared_gap(probe.box, b)


cdef struct Search:
    # Yields items roughly in order of rank, skipping those ranked beyond a shrinking limit.
    const Node* nodes
    Probe probe
    int top
    int stack[STACK_SIZE]
    double ranks[STACK_SIZE]


cdef inline void start_search(Search* search, const Tree* tree, Probe probe) noexcept nogil:
    search.nodes = tree.nodes
    search.probe = probe
    search.stack[0] = 0
    search.ranks[0] = 0
    search.top = 1


cdef inline void rank_lanes(const Probe* probe, const Node* node, double* ranks) noexcept nogil:
    cdef int lane
    if probe.moving:
        for lane in range(4):
            ranks[lane] = arrival(probe, lane_box(node, lane))
    else:
        for lane in range(4):
            ranks[lane] = squared_gap(probe.box, lane_box(node, lane))


cdef inline int push_by_rank(Search* search, int bottom, int top, int entry,
                             double rank) noexcept nogil:
    """Keeps the stack above `bottom` sorted, with the best rank on top."""
    cdef int at = top
    while at > bottom and search.ranks[at - 1] < rank:
        search.stack[at] = search.stack[at - 1]
        search.ranks[at] = search.ranks[at - 1]
        at -= 1
    search.stack[at] = entry
    search.ranks[at] = rank
    return top + 1


cdef inline int next_in_search(Search* search, double limit) noexcept nogil:
    cdef const Node* node
    cdef double ranks[4]
    cdef int top = search.top, entry, lanes, lane, bottom
    limit = lesser(limit, 1e308)
    while top:
        top -= 1
        if search.ranks[top] > limit:
            continue
        entry = search.stack[top]
        if entry < 0:
            search.top = top
            return ~entry
        node = search.nodes + entry
        rank_lanes(&search.probe, node, ranks)
        lanes = doubles_at_most(ranks, limit)
        bottom = top
        while lanes:
            lane = (0x12131210 >> 2 * lanes) & 3  # a table of each mask's lowest set bit
            lanes &= lanes - 1
            top = push_by_rank(search, bottom, top, node.child[lane], ranks[lane])
    search.top = 0
    return NO_ITEM
