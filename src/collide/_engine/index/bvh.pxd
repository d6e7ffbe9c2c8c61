# A static bounding volume hierarchy (BVH) with four children a node, in one flat buffer.
#
# A node holds its children's boxes coordinate by coordinate, so that one vector instruction tests
# all four, each in its own lane. Each box holds every item below it, so a search that skips the
# boxes it misses loses nothing. The tree is built from the top, by splitting the items' centres at
# the middle of their longer extent. A search keeps its state in a cursor and never in the tree, so
# any number of threads can share one.
#
# Source: Dammertz, Hanika and Keller, "Shallow Bounding Volume Hierarchies for Fast SIMD Ray
# Tracing of Incoherent Rays" (2008).

from libc.math cimport fabs
from libc.stdlib cimport free, realloc

from collide._engine.base.aabb cimport (
    AABB, box, box_holds, centre_of, empty_box, is_empty, magnitude, merged, point_box,
)
from collide._engine.base.constants cimport BVH_BALANCED_DEPTH, MAX_BVH_DEPTH, PAIR_WORK, SLAB_SLACK
from collide._engine.base.memory cimport allocate
from collide._engine.base.platform cimport COLLIDE_CHECKS, quad_at, quad_at_most, quad_of, require
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.vec cimport Vec, dot, greater, largest, left_of, lesser, vec
from collide._engine.index.filter cimport CollisionFilter, lanes_seen


cdef enum:
    STACK_SIZE = 3 * MAX_BVH_DEPTH + 8  # a search leaves up to three siblings waiting at each level
    NO_ITEM = -1


cdef struct Node:
    double min_x[4]
    double min_y[4]
    double max_x[4]
    double max_y[4]
    int child[4]  # a node's number, or ~item; an unused lane has an empty box


cdef struct BVH:
    Node* nodes  # the root is first
    int node_count


cdef struct BuildItem:
    Vec centre
    int number


cdef struct BVHBuilder:
    const AABB* boxes  # by item number
    Node* nodes
    int node_count


cdef inline AABB lane_box(const Node* node, int lane) noexcept nogil:
    return box(node.min_x[lane], node.min_y[lane], node.max_x[lane], node.max_y[lane])


cdef inline void set_lane_box(Node* node, int lane, AABB b) noexcept nogil:
    node.min_x[lane] = b.min_x
    node.min_y[lane] = b.min_y
    node.max_x[lane] = b.max_x
    node.max_y[lane] = b.max_y


cdef inline AABB node_box(const Node* node) noexcept nogil:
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
    slack = (fabs(along.x) + fabs(along.y)) * (reach + SLAB_SLACK * (slack + reach))
    slab.low -= slack
    slab.high += slack
    return slab


cdef inline bint slab_meets(const Slab* slab, AABB b) noexcept nogil:
    cdef double x0 = slab.normal.x * b.min_x, x1 = slab.normal.x * b.max_x
    cdef double y0 = slab.normal.y * b.min_y, y1 = slab.normal.y * b.max_y
    cdef double slack = SLAB_SLACK * magnitude(b) * largest(slab.normal)
    return ((lesser(x0, x1) + lesser(y0, y1) - slack <= slab.high)
            & (greater(x0, x1) + greater(y0, y1) + slack >= slab.low))


cdef inline int lanes_near(const Node* node, const AABB* near, const Slab* slab) noexcept nogil:
    """The mask of the lanes that meet both the box and the slab."""
    cdef int lane, lanes = (quad_at_most(quad_at(node.min_x), quad_of(near.max_x))
                            & quad_at_most(quad_of(near.min_x), quad_at(node.max_x))
                            & quad_at_most(quad_at(node.min_y), quad_of(near.max_y))
                            & quad_at_most(quad_of(near.min_y), quad_at(node.max_y)))
    if slab.normal.x != 0:
        for lane in range(4):
            lanes &= ~((not slab_meets(slab, lane_box(node, lane))) << lane)
    return lanes


# A lower bound on the squared distance from a query's shape to a box. Past `limit`, which is
# squared too, it may stop refining.
ctypedef double (*GapBound)(const void* shape, AABB box, double limit) noexcept nogil


cdef struct Pruning:
    # Further ways for a search to skip subtrees. Starting a cursor turns both off.
    const CollisionFilter* filters  # for each lane of each node: the union of all that is in it
    CollisionFilter query
    GapBound gap  # lets a search follow a long or bent shape, and not its bounding box
    const void* shape


cdef inline void prune_nothing(Pruning* pruning) noexcept nogil:
    pruning.filters, pruning.gap = NULL, NULL


cdef inline int lanes_in_reach(const Pruning* pruning, const Node* node, int lanes, double limit,
                               double* gaps) noexcept nogil:
    """Drops the subtrees whose squared gap is over the limit, and raises `gaps` for the others."""
    cdef int lane
    for lane in range(4):
        if (lanes >> lane) & 1 and node.child[lane] >= 0:
            gaps[lane] = greater(gaps[lane],
                                 pruning.gap(pruning.shape, lane_box(node, lane), limit))
            if gaps[lane] > limit:
                lanes ^= 1 << lane
    return lanes


cdef struct OverlapCursor:
    # Yields every item whose box meets a finite box and a slab, in no useful order.
    const Node* nodes
    AABB box
    Slab slab
    Pruning pruning
    double squared_reach  # the limit for `pruning.gap`
    int top
    int stack[STACK_SIZE]


cdef inline void start_overlaps(OverlapCursor* cursor, const BVH* tree, AABB near,
                                Slab slab) noexcept nogil:
    cursor.nodes = tree.nodes
    cursor.box = near
    cursor.slab = slab
    prune_nothing(&cursor.pruning)
    cursor.stack[0] = 0
    cursor.top = 0 if is_empty(near) else 1


cdef inline int next_overlap(OverlapCursor* cursor) noexcept nogil:
    cdef const Node* node
    cdef double gaps[4]
    cdef int top = cursor.top, entry, lanes, lane
    while top:
        top -= 1
        entry = cursor.stack[top]
        if entry < 0:
            cursor.top = top
            return ~entry
        node = cursor.nodes + entry
        lanes = lanes_near(node, &cursor.box, &cursor.slab)
        if cursor.pruning.filters != NULL:
            lanes &= lanes_seen(cursor.pruning.query, cursor.pruning.filters + 4 * entry)
        if cursor.pruning.gap != NULL:
            gaps[0] = gaps[1] = gaps[2] = gaps[3] = 0
            lanes = lanes_in_reach(&cursor.pruning, node, lanes, cursor.squared_reach, gaps)
        for lane in range(4):  # every child is written, and only those that were met are kept
            cursor.stack[top] = node.child[lane]
            top += (lanes >> lane) & 1
    cursor.top = 0
    return NO_ITEM


cdef inline int split_items(BuildItem* items, int count) noexcept nogil:
    """Reorders the items into two groups, neither empty, and returns the size of the first."""
    cdef AABB span = empty_box(), other = empty_box()
    cdef BuildItem item
    cdef int low = 0, i
    for i in range(count // 2):  # two unions at once hide their latency
        span = merged(span, point_box(items[i].centre))
        other = merged(other, point_box(items[count - 1 - i].centre))
    span = merged(merged(span, other), point_box(items[count // 2].centre))
    cdef bint by_y = span.max_y - span.min_y > span.max_x - span.min_x
    cdef double middle = centre_of(span).y if by_y else centre_of(span).x
    cdef bint is_low
    for i in range(count):  # Lomuto's partition, without a branch
        is_low = (&items[i].centre.x)[by_y] < middle
        item = items[i]
        items[i] = items[low]
        items[low] = item
        low += is_low
    return low if 0 < low < count else count // 2


cdef inline void split_in_four(BuildItem* items, int count, int depth, int* starts) noexcept nogil:
    """Makes four groups by splitting the largest three times. `starts` gets five numbers."""
    cdef int groups, widest, i
    if count <= 4 or depth >= BVH_BALANCED_DEPTH:
        for i in range(5):
            starts[i] = min(i, count) if count <= 4 else <int>(<long long>count * i // 4)
        return
    starts[0], starts[1] = 0, count
    for groups in range(1, 4):
        widest = 0
        for i in range(1, groups):
            if starts[i + 1] - starts[i] > starts[widest + 1] - starts[widest]:
                widest = i
        for i in range(groups, widest, -1):
            starts[i + 1] = starts[i]
        starts[widest + 1] = starts[widest] + split_items(
            items + starts[widest], starts[widest + 2] - starts[widest])


cdef inline int build_node(BVHBuilder* builder, int number, BuildItem* items, int count,
                           int depth) except -1 nogil:
    """Fills that node, and takes further ones from the builder: at most 2 * count / 3."""
    cdef int lane, size
    cdef int starts[5]
    cdef Node* node = builder.nodes + number
    if count > PAIR_WORK:  # a smaller subtree was counted with its parent
        check_interrupt(count)
    split_in_four(items, count, depth, starts)
    for lane in range(4):
        size = starts[lane + 1] - starts[lane]
        if size == 0:
            node.child[lane] = 0
            set_lane_box(node, lane, empty_box())
        elif size == 1:
            node.child[lane] = ~items[starts[lane]].number
            set_lane_box(node, lane, builder.boxes[items[starts[lane]].number])
        else:
            node.child[lane] = builder.node_count
            builder.node_count += 1
            build_node(builder, node.child[lane], items + starts[lane], size, depth + 1)
            set_lane_box(node, lane, node_box(builder.nodes + node.child[lane]))
    return 0


cdef inline BVH* build_bvh(const AABB* boxes, int count) except NULL nogil:
    """Item i has boxes[i]; empty boxes are left out. One `free` releases the tree."""
    cdef BVHBuilder builder
    cdef BVH* tree = NULL
    cdef bint is_built = False
    cdef int kept = 0, i
    cdef BuildItem* items = <BuildItem*>allocate(count, sizeof(BuildItem))
    try:
        # Only a node without nodes below it has fewer than four children, and it has two.
        tree = <BVH*>allocate(2 * <size_t>count // 3 + 2, sizeof(Node))
        for i in range(count):
            items[kept].centre = centre_of(boxes[i])
            items[kept].number = i
            kept += not is_empty(boxes[i])
        builder.boxes = boxes
        builder.nodes = <Node*>(tree + 1)
        builder.node_count = 1
        build_node(&builder, 0, items, kept, 0)
        is_built = True
    finally:
        free(items)
        if not is_built:
            free(tree)
    tree = trimmed(tree, builder.node_count)
    if COLLIDE_CHECKS:
        require(validate_subtree(tree.nodes, 0, 0) == kept, "a BVH holds each item once")
    return tree


cdef inline int validate_subtree(const Node* nodes, int number, int depth) noexcept nogil:
    """Asserts that each box holds the boxes below it. Returns how many items there are."""
    cdef const Node* node = nodes + number
    cdef int items = 0, lane
    require(depth < MAX_BVH_DEPTH, "a BVH is shallow enough for a cursor's stack")
    for lane in range(4):
        if is_empty(lane_box(node, lane)):
            continue
        if node.child[lane] < 0:
            items += 1
            continue
        require(box_holds(lane_box(node, lane), node_box(nodes + node.child[lane])),
                "a BVH node's box holds its children")
        items += validate_subtree(nodes, node.child[lane], depth + 1)
    return items


cdef inline BVH* trimmed(BVH* tree, int node_count) noexcept nogil:
    cdef BVH* smaller = <BVH*>realloc(tree, sizeof(BVH) + node_count * sizeof(Node))
    if smaller != NULL:
        tree = smaller
    tree.nodes = <Node*>(tree + 1)
    tree.node_count = node_count
    return tree
