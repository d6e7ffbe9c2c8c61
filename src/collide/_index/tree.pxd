# A tree of boxes in one flat buffer, four children a node, and a walk through it.
# A tree never holds a query's state, so any number of threads can share one.

from libc.math cimport fabs

from collide._geom.platform cimport quad_at, quad_at_most, quad_of
from collide._geom.vec cimport (
    EPSILON, Box, Vec, box, dot, greater, largest, left_of, lesser, magnitude, merged, safely_grown,
    vec,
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


cdef struct Item:
    Vec centre
    int number


cdef struct Builder:
    const Box* boxes  # by item number
    Node* nodes
    int node_count


cdef Tree* build_tree(const Box* boxes, int count) except NULL nogil
cdef void build_node(Builder* builder, int number, Item* items, int count, int depth) noexcept nogil
cdef bint has_item_in(const Tree* tree, Box near) noexcept nogil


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


cdef inline int lanes_near(const Node* node, const Box* near, const Slab* slab) noexcept nogil:
    """The mask of the lanes that meet both the box and the slab."""
    cdef int lane, lanes = (quad_at_most(quad_at(node.min_x), quad_of(near.max_x))
                            & quad_at_most(quad_of(near.min_x), quad_at(node.max_x))
                            & quad_at_most(quad_at(node.min_y), quad_of(near.max_y))
                            & quad_at_most(quad_of(near.min_y), quad_at(node.max_y)))
    if slab.normal.x != 0:
        for lane in range(4):
            lanes &= ~((not slab_meets(slab, lane_box(node, lane))) << lane)
    return lanes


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
    return next_facing(walk, NULL, 0)


cdef inline int next_facing(Walk* walk, const Tree* other, double reach) noexcept nogil:
    """It may skip the items that are out of reach of every item of another tree, if given one."""
    cdef const Node* node
    cdef int top = walk.top, entry, lanes, lane
    while top:
        top -= 1
        entry = walk.stack[top]
        if entry < 0:
            walk.top = top
            return ~entry
        node = walk.nodes + entry
        lanes = lanes_near(node, &walk.box, &walk.slab)
        for lane in range(4 if other != NULL else 0):
            if (lanes >> lane) & 1 and node.child[lane] >= 0 and not has_item_in(
                    other, safely_grown(lane_box(node, lane), reach)):
                lanes ^= 1 << lane
        for lane in range(4):
            walk.stack[top] = node.child[lane]
            top += (lanes >> lane) & 1
    walk.top = 0
    return NO_ITEM
