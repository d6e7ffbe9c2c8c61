# Builds a BVH over the edges of one ring or chain, in their own order.
#
# Edges that follow each other lie next to each other, so grouping them four by four, and then the
# groups likewise, gives a good tree with no sorting. It takes a few nanoseconds an edge, which an
# outline repays by its second search.
#
# Source: the monotone chains of GEOS, and the "natural index" of Baker's tg.

from collide._engine.base.aabb cimport edge_box, empty_box
from collide._engine.base.memory cimport allocate
from collide._engine.base.platform cimport COLLIDE_CHECKS, require
from collide._engine.base.vec cimport Vec
from collide._engine.index.bvh cimport BVH, Node, node_box, set_lane_box, validate_subtree


cdef inline void fill_leaves(Node* leaves, const Vec* points, int count, int edges) noexcept nogil:
    cdef int edge, lane, leaf
    cdef Vec run[5]  # a copy, so that the compiler may write each coordinate as a vector
    for leaf in range((count - 1) // 4):
        for lane in range(5):
            run[lane] = points[4 * leaf + lane]
        for lane in range(4):
            set_lane_box(leaves + leaf, lane, edge_box(run[lane], run[lane + 1]))
            leaves[leaf].child[lane] = ~(4 * leaf + lane)
    for edge in range((count - 1) // 4 * 4, edges):
        set_lane_box(leaves + edge // 4, edge % 4,
                     edge_box(points[edge], points[edge + 1 if edge + 1 < count else 0]))
        leaves[edge // 4].child[edge % 4] = ~edge


cdef inline void clear_spare_lanes(Node* level, int used) noexcept nogil:
    while used % 4:
        set_lane_box(level + used // 4, used % 4, empty_box())
        level[used // 4].child[used % 4] = 0
        used += 1


cdef inline int chain_node_count(int edges) noexcept nogil:
    cdef int width = (edges + 3) // 4, total = width
    while width > 1:
        width = (width + 3) // 4
        total += width
    return total


cdef inline void fill_chain_nodes(Node* nodes, const Vec* points, int count,
                                  int edges) noexcept nogil:
    """Item i is the edge from points[i] to the next point, or to the first."""
    cdef int width = (edges + 3) // 4, total = chain_node_count(edges), level, above, i
    level = total - width  # the first node of the level, since the root comes first
    fill_leaves(nodes + level, points, count, edges)
    clear_spare_lanes(nodes + level, edges)
    while width > 1:
        above = level - (width + 3) // 4
        for i in range(width):
            set_lane_box(nodes + above + i // 4, i % 4, node_box(nodes + level + i))
            nodes[above + i // 4].child[i % 4] = level + i
        clear_spare_lanes(nodes + above, width)
        level, width = above, (width + 3) // 4
    if COLLIDE_CHECKS:
        require(validate_subtree(nodes, 0, 0) == edges, "a BVH holds each edge once")


cdef inline BVH* build_chain_bvh(const Vec* points, int count, int edges) except NULL nogil:
    """One `free` releases it."""
    cdef BVH* tree = <BVH*>allocate(1, sizeof(BVH) + chain_node_count(edges) * sizeof(Node))
    tree.nodes, tree.node_count = <Node*>(tree + 1), chain_node_count(edges)
    fill_chain_nodes(tree.nodes, points, count, edges)
    return tree
