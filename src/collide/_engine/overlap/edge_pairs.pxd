# Pairs the edges of two outlines that may come within a reach of each other.
#
# Two outlines descend their BVHs together. That of a small one is made on the spot. But if one has
# only a few corners, each of its edges is sought in the other.

from collide._engine.base.aabb cimport edge_box, magnitude, safely_grown
from collide._engine.base.constants cimport FEW_CORNERS, MAX_COPIED_VERTICES, PAIR_WORK, POSE_SLACK
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.transform cimport followed_by, undoing
from collide._engine.base.vec cimport Vec
from collide._engine.index.bvh cimport NO_ITEM, Node
from collide._engine.index.bvh_pairs cimport TreePairs, next_item_pair, start_item_pairs
from collide._engine.index.chain_bvh cimport fill_chain_nodes
from collide._engine.shape.frames cimport total_pose, total_slack, unposed
from collide._engine.shape.geom cimport Geom, edge_count, edge_end, edge_start, is_large, is_posed
from collide._engine.shape.items cimport Nearby, bvh_of, narrow_to_edge, next_nearby, start_nearby


cdef enum:
    SMALL_TREE_NODES = MAX_COPIED_VERTICES // 3 + 2


cdef struct EdgePairs:
    const Geom* a
    const Geom* b
    double reach
    Vec p  # pq is the current edge of one outline, and rs that of the other
    Vec q
    Vec r
    Vec s
    bint by_trees
    TreePairs trees
    Node small_trees[2][SMALL_TREE_NODES]
    bint has_edge  # whether `inner` is searching for pq
    Nearby outer
    Nearby inner


cdef inline const Node* nodes_for(const Geom* g, Node* spare) except NULL nogil:
    if is_large(g) or g.following != NULL:
        return bvh_of(unposed(g)).nodes
    fill_chain_nodes(spare, g.ring, g.count, edge_count(g))
    return spare


cdef inline int start_trees(EdgePairs* edges) except -1 nogil:
    cdef const Geom* a = edges.a
    cdef const Geom* b = edges.b
    cdef TreePairs* trees = &edges.trees
    cdef double reach = edges.reach
    trees.reach = reach + 2 * (total_slack(a) + total_slack(b)) + POSE_SLACK * (
        reach + magnitude(a.box) + magnitude(b.box))
    trees.has_frames = is_posed(a) or is_posed(b)
    if trees.has_frames:
        trees.frames[0] = followed_by(total_pose(a), undoing(total_pose(b)))
        trees.frames[1] = undoing(trees.frames[0])
    check_interrupt(PAIR_WORK)
    start_item_pairs(trees, nodes_for(a, edges.small_trees[0]), nodes_for(b, edges.small_trees[1]))
    return 0


cdef inline int start_edge_pairs(EdgePairs* edges, const Geom* a, const Geom* b,
                                 double reach) except -1 nogil:
    if a.count > b.count:
        a, b = b, a
    edges.a, edges.b, edges.reach = a, b, reach
    edges.by_trees, edges.has_edge = a.count > FEW_CORNERS, False
    if edges.by_trees:
        return start_trees(edges)
    return start_nearby(&edges.outer, a, safely_grown(b.box, reach))


cdef inline int next_edge_pair(EdgePairs* edges) except -1 nogil:
    """Sets p, q, r and s. Returns False when there are no more."""
    cdef int items[2]
    if edges.by_trees:
        if not next_item_pair(&edges.trees, items):
            return False
        edges.p, edges.q = edge_start(edges.a, items[0]), edge_end(edges.a, items[0])
    else:
        items[1] = next_nearby(&edges.inner) if edges.has_edge else NO_ITEM
        while items[1] == NO_ITEM:
            items[0] = next_nearby(&edges.outer)
            if items[0] == NO_ITEM:
                return False
            edges.p, edges.q = edge_start(edges.a, items[0]), edge_end(edges.a, items[0])
            start_nearby(&edges.inner, edges.b,
                         safely_grown(edge_box(edges.p, edges.q), edges.reach))
            narrow_to_edge(&edges.inner, edges.p, edges.q, edges.reach)
            edges.has_edge, items[1] = True, next_nearby(&edges.inner)
    edges.r, edges.s = edge_start(edges.b, items[1]), edge_end(edges.b, items[1])
    return True
