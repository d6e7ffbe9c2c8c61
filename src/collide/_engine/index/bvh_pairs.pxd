# Pairs the items of two BVHs whose boxes come within a reach of each other.
#
# Both trees are descended at once. Each step takes a pair of boxes that meet and opens the larger,
# so the search stays where the two shapes are close. The trees may be in different frames: the
# box that stays closed is then carried into the other's frame, and bounded there by an AABB.
#
# Source: Ericson, "Real-Time Collision Detection", section 6.3.

from collide._engine.base.aabb cimport AABB, grown, is_empty
from collide._engine.base.constants cimport WORK_PER_POLL
from collide._engine.base.platform cimport lowest_bit
from collide._engine.base.rotation cimport Pose
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.transform cimport turned_box
from collide._engine.index.bvh cimport STACK_SIZE, Node, Slab, lane_box, lanes_near, no_slab


cdef struct Branch:
    # A subtree or an item, as one lane of a node.
    int node
    int lane


cdef struct TreePairs:
    const Node* nodes[2]
    bint has_frames
    Pose frames[2]  # from each tree's frame into the other's
    double reach  # with room for the rounding in those
    int top
    Branch stack[2 * STACK_SIZE][2]


cdef inline void push_meeting(TreePairs* cursor, int side, int node, Branch other) noexcept nogil:
    """Pairs a branch of one tree with each child that it meets of a node of the other, `side`."""
    cdef AABB near = lane_box(cursor.nodes[1 - side] + other.node, other.lane)
    cdef Slab slab = no_slab()
    cdef int lanes, lane
    near = (turned_box(near, cursor.frames[1 - side], cursor.reach) if cursor.has_frames
            else grown(near, cursor.reach))
    lanes = lanes_near(cursor.nodes[side] + node, &near, &slab)
    while lanes:
        lane = lowest_bit(lanes)
        lanes &= lanes - 1
        cursor.stack[cursor.top][side] = Branch(node, lane)
        cursor.stack[cursor.top][1 - side] = other
        cursor.top += 1


cdef inline void start_item_pairs(TreePairs* cursor, const Node* a, const Node* b) noexcept nogil:
    """The cursor's frames and reach must be set. It takes each tree's nodes."""
    cdef int lane
    cursor.nodes[0], cursor.nodes[1], cursor.top = a, b, 0
    for lane in range(4):
        if not is_empty(lane_box(a, lane)):
            push_meeting(cursor, 1, 0, Branch(0, lane))


cdef inline double branch_size(const Node* node, int lane) noexcept nogil:
    """Negative for an item, which cannot be opened."""
    if node.child[lane] < 0:
        return -1
    return (node.max_x[lane] - node.min_x[lane]) + (node.max_y[lane] - node.min_y[lane])


cdef inline int next_item_pair(TreePairs* cursor, int* items) except -1 nogil:
    """Sets an item of each tree. Returns False when there are no more."""
    cdef const Node* first
    cdef const Node* second
    cdef Branch a, b
    cdef int steps = 0
    while cursor.top:
        cursor.top -= 1
        a, b = cursor.stack[cursor.top][0], cursor.stack[cursor.top][1]
        first, second = cursor.nodes[0] + a.node, cursor.nodes[1] + b.node
        if first.child[a.lane] < 0 and second.child[b.lane] < 0:
            items[0], items[1] = ~first.child[a.lane], ~second.child[b.lane]
            check_interrupt(steps + 1)
            return True
        if branch_size(first, a.lane) > branch_size(second, b.lane):
            push_meeting(cursor, 0, first.child[a.lane], b)
        else:
            push_meeting(cursor, 1, second.child[b.lane], a)
        steps += 1
        if steps == WORK_PER_POLL:
            check_interrupt(steps)
            steps = 0
    return False
