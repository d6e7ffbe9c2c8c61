# A k-d tree of discs, for finding the nearest to many queries at once.
#
# A node's cell is halved along its longer side, and shrunk to the points first whenever that would
# leave one half empty (the sliding midpoint rule of Maneewongvatana and Mount, 1999). No median is
# ever needed, so building is one pass without branches for each level. The search prunes by each
# node's true bounds, so it is right however the items were divided.

from libc.math cimport INFINITY

from collide._engine.base.aabb cimport AABB, centre_of, empty_box, merged, point_box
from collide._engine.base.constants cimport KD_BALANCED_DEPTH, KD_LEAF_ITEMS, PACKET_QUERIES
from collide._engine.base.memory cimport Buffer, append, grow
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.vec cimport Vec, greater, lesser
from collide._engine.index.bvh cimport NO_ITEM


cdef struct KdItem:
    Vec centre
    double radius
    double id  # a whole number, held as a double so that it compares in the same registers


cdef struct KdNode:
    AABB box  # of the centres
    double radius  # the largest
    double lowest_id
    double split  # centres below this along the axis went to the first child
    int axis
    int first_child  # the second follows it. NO_ITEM in a leaf
    int start  # of its items
    int stop


cdef struct KdTree:
    KdItem* items
    Buffer nodes  # the root is first


cdef struct QueryPacket:
    # A range of queries that lie close together.
    int start
    int count


cdef inline const KdNode* kd_node(const KdTree* tree, int number) noexcept nogil:
    return <KdNode*>tree.nodes.items + number


cdef inline double along_axis(const KdItem* item, int axis) noexcept nogil:
    return (&item.centre.x)[axis]


cdef inline int partition_items(KdItem* items, int start, int stop, int axis,
                                double split) noexcept nogil:
    """Moves those below the split to the front, and returns where the others start."""
    cdef int low = start, i
    cdef bint is_low
    cdef KdItem item
    for i in range(start, stop):
        is_low = along_axis(items + i, axis) < split
        item = items[i]
        items[i] = items[low]
        items[low] = item
        low += is_low
    return low


cdef inline void bound_items(KdNode* node, const KdItem* items) noexcept nogil:
    cdef AABB around = empty_box()
    cdef double radius = 0, lowest_id = INFINITY
    cdef int i
    for i in range(node.start, node.stop):
        around = merged(around, point_box(items[i].centre))
        radius, lowest_id = greater(radius, items[i].radius), lesser(lowest_id, items[i].id)
    node.box, node.radius, node.lowest_id = around, radius, lowest_id


cdef inline int halve_cell(KdNode* node, KdItem* items) noexcept nogil:
    node.axis = node.box.max_y - node.box.min_y > node.box.max_x - node.box.min_x
    node.split = centre_of(node.box).y if node.axis else centre_of(node.box).x
    return partition_items(items, node.start, node.stop, node.axis, node.split)


cdef inline int build_kd_node(KdTree* tree, int number, int start, int stop, AABB cell,
                              int depth) except -1 nogil:
    cdef KdNode node = KdNode(cell, 0, 0, 0, 0, NO_ITEM, start, stop)
    cdef const KdNode* children
    cdef AABB low, high
    cdef int middle
    if stop - start <= KD_LEAF_ITEMS:
        bound_items(&node, tree.items)
        (<KdNode*>tree.nodes.items)[number] = node
        return 0
    check_interrupt((stop - start) // 16)
    middle = halve_cell(&node, tree.items)
    if not start < middle < stop:
        bound_items(&node, tree.items)
        middle = halve_cell(&node, tree.items)
    low = high = node.box
    if not start < middle < stop or depth >= KD_BALANCED_DEPTH:
        middle = start + (stop - start) // 2
    elif node.axis:
        low.max_y = high.min_y = node.split
    else:
        low.max_x = high.min_x = node.split
    node.first_child = <int>tree.nodes.count
    append(&tree.nodes, 2, sizeof(KdNode))
    build_kd_node(tree, node.first_child, start, middle, low, depth + 1)
    build_kd_node(tree, node.first_child + 1, middle, stop, high, depth + 1)
    children = kd_node(tree, node.first_child)
    node.box = merged(children[0].box, children[1].box)
    node.radius = greater(children[0].radius, children[1].radius)
    node.lowest_id = lesser(children[0].lowest_id, children[1].lowest_id)
    (<KdNode*>tree.nodes.items)[number] = node
    return 0


cdef inline int build_kd_tree(KdTree* tree, KdItem* items, int count) except -1 nogil:
    """Reorders the items, and keeps a pointer to them. `nodes` must be empty; the caller frees it.
    """
    cdef KdNode root
    root.start, root.stop, tree.items = 0, count, items
    bound_items(&root, items)
    grow(&tree.nodes, 4 * <Py_ssize_t>count // KD_LEAF_ITEMS, sizeof(KdNode))
    append(&tree.nodes, 1, sizeof(KdNode))
    return build_kd_node(tree, 0, 0, count, root.box, 0)


cdef inline int pack_queries(const KdTree* tree, int number, KdItem* queries, int start, int stop,
                             Buffer* packets) except -1 nogil:
    """Sorts queries down the tree, until a packet's worth is left among few items."""
    cdef const KdNode* node = kd_node(tree, number)
    cdef int middle, size
    if node.first_child == NO_ITEM or start == stop or (
            stop - start <= PACKET_QUERIES and node.stop - node.start <= 4 * KD_LEAF_ITEMS):
        while start < stop:
            size = min(stop - start, <int>PACKET_QUERIES)
            (<QueryPacket*>append(packets, 1, sizeof(QueryPacket)))[0] = QueryPacket(start, size)
            start += size
        return 0
    check_interrupt((stop - start) // 16)
    if queries == tree.items:
        middle = kd_node(tree, node.first_child).stop
    else:
        middle = partition_items(queries, start, stop, node.axis, node.split)
    pack_queries(tree, node.first_child, queries, start, middle, packets)
    return pack_queries(tree, node.first_child + 1, queries, middle, stop, packets)
