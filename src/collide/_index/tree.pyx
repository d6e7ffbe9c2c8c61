"""Builds a tree of boxes top down, halving the space that the boxes' centres span."""

from libc.stdlib cimport free, realloc

from collide._geom.memory cimport allocate
from collide._geom.vec cimport Box, centre_of, empty_box, is_empty, merged, point_box


cdef int split(Item* items, int count) noexcept nogil:
    """Reorders the items into two groups, neither empty, and returns the size of the first."""
    cdef Box span = empty_box(), other = empty_box()
    cdef Item item
    cdef int low = 0, i
    for i in range(count // 2):  # two unions at once hide their latency
        span = merged(span, point_box(items[i].centre))
        other = merged(other, point_box(items[count - 1 - i].centre))
    span = merged(merged(span, other), point_box(items[count // 2].centre))
    cdef bint by_y = span.max_y - span.min_y > span.max_x - span.min_x
    cdef double middle = centre_of(span).y if by_y else centre_of(span).x
    cdef bint is_low
    for i in range(count):
        is_low = (&items[i].centre.x)[by_y] < middle
        item = items[i]
        items[i] = items[low]
        items[low] = item
        low += is_low
    return low if 0 < low < count else count // 2


cdef void split_in_four(Item* items, int count, int depth, int* starts) noexcept nogil:
    """Makes four groups by splitting the largest three times. `starts` gets five numbers."""
    cdef int groups, widest, i
    if count <= 4 or depth >= FREE_DEPTH:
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
        starts[widest + 1] = starts[widest] + split(
            items + starts[widest], starts[widest + 2] - starts[widest])


cdef void build_node(Builder* builder, int number, Item* items, int count,
                     int depth) noexcept nogil:
    """Fills that node, and takes further ones from the builder: at most 2 * count / 3."""
    cdef int lane, size
    cdef int starts[5]
    cdef Node* node = builder.nodes + number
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


cdef Tree* build_tree(const Box* boxes, int count) except NULL nogil:
    """Item i has boxes[i]; empty boxes are left out. One `free` releases the tree."""
    cdef Builder builder
    cdef Tree* tree
    cdef int kept = 0, i
    cdef Item* items = <Item*>allocate(count, sizeof(Item))
    try:
        # Only a node without nodes below it has fewer than four children, and it has two.
        tree = <Tree*>allocate(2 * <size_t>count // 3 + 2, sizeof(Node))
        for i in range(count):
            items[kept].centre = centre_of(boxes[i])
            items[kept].number = i
            kept += not is_empty(boxes[i])
        builder.boxes = boxes
        builder.nodes = <Node*>(tree + 1)
        builder.node_count = 1
        build_node(&builder, 0, items, kept, 0)
    finally:
        free(items)
    return trimmed(tree, builder.node_count)


cdef Tree* trimmed(Tree* tree, int node_count) noexcept nogil:
    cdef Tree* smaller = <Tree*>realloc(tree, sizeof(Tree) + node_count * sizeof(Node))
    if smaller != NULL:
        tree = smaller
    tree.nodes = <Node*>(tree + 1)
    tree.node_count = node_count
    return tree


cdef bint has_item_in(const Tree* tree, Box near) noexcept nogil:
    cdef Walk walk
    start_walk(&walk, tree, near, no_slab())
    return next_in_walk(&walk) != NO_ITEM
