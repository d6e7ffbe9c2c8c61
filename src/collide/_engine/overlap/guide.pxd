# Lets the search of an index follow a long or bent shape, and not its bounding box.
#
# A diagonal's AABB covers a whole level, but the diagonal comes near few of the level's subtrees.
# A guide gives the search a lower bound on the distance from each subtree's box to the shape
# itself: the least over the shape's own items, which are searched best first too. A bound never
# exceeds the truth, so no result changes. It costs a search of its own, so a cursor takes a guide
# only once its box has given it FRUITLESS_ITEMS that did not end the query.

from libc.math cimport INFINITY, fabs, sqrt

from collide._engine.base.aabb cimport AABB, centre_of, edge_box, is_empty, magnitude
from collide._engine.base.constants cimport FRUITLESS_ITEMS, INDEX_SLACK, MIN_LENGTH, POSE_SLACK
from collide._engine.base.vec cimport Vec, cross, greater, length, lesser, minus
from collide._engine.index.best_first cimport (
    BestFirst, next_best, squared_gap, start_best_first, still_probe,
)
from collide._engine.index.bvh cimport BVH, NO_ITEM
from collide._engine.shape.frames cimport box_in_base, box_in_world, unposed
from collide._engine.shape.geom cimport Geom, edge_end, edge_start, is_filled
from collide._engine.shape.items cimport (
    Nearby, Ranked, built_bvh, bvh_of, has_few_items, item_count, locate_with, next_nearby,
    next_ranked,
)
from collide._engine.shape.kind cimport COMPOUND, GRID, RECT, is_disc_kind


cdef struct Guide:
    const Geom* shape
    const Geom* searched  # the shape whose index is searched, or NULL if that is in the world
    bint with_fill  # if not, only the shape's edges count
    int patience  # how many more items the cursor gives before it follows the guide


cdef inline double gap_to_edge(Vec p, Vec q, AABB b) noexcept nogil:
    """The wider of the gap between their AABBs and the gap across the edge's line."""
    cdef Vec along = minus(q, p)
    cdef double across = fabs(cross(along, minus(centre_of(b), p))) - 0.5 * (
        fabs(along.x) * (b.max_y - b.min_y) + fabs(along.y) * (b.max_x - b.min_x))
    return greater(sqrt(squared_gap(edge_box(p, q), b)), across / (length(along) + MIN_LENGTH))


cdef inline double gap_to_item(const Geom* g, int item, AABB b, double limit,
                               bint with_fill) noexcept nogil:
    if g.kind == COMPOUND:
        return gap_to_geom(g.parts + item, b, limit, with_fill)
    return gap_to_edge(edge_start(g, item), edge_end(g, item), b) - g.radius


cdef inline double gap_to_geom(const Geom* g, AABB b, double limit, bint with_fill) noexcept nogil:
    """At most the distance from the box to the shape, if that is within the limit."""
    cdef double least = INFINITY, reach, slack
    cdef BestFirst search
    cdef int item
    b, g = box_in_base(g, b), unposed(g)
    slack = POSE_SLACK * (magnitude(b) + magnitude(g.box))
    reach = sqrt(squared_gap(g.box, b)) - slack
    cdef const BVH* tree = built_bvh(g)
    if is_empty(g.box):
        return INFINITY
    if reach > limit or g.kind == GRID or not (tree != NULL or has_few_items(g)):
        return reach
    if tree == NULL:
        for item in range(item_count(g)):
            least = lesser(least, gap_to_item(g, item, b, limit, with_fill))
    else:
        search.probe = still_probe(b)
        start_best_first(&search, tree)
        while least > 0:
            reach = lesser(least, limit) + 2 * slack
            if (item := next_best(&search, reach * reach)) == NO_ITEM:
                break
            least = lesser(least, gap_to_item(g, item, b, limit, with_fill))
    if least > slack and with_fill and is_filled(g) and locate_with(g, tree, centre_of(b)):
        return 0
    return least - slack


cdef inline double squared_gap_to_guide(const void* context, AABB b, double limit) noexcept nogil:
    cdef const Guide* guide = <const Guide*>context
    if guide.searched != NULL:
        b = box_in_world(guide.searched, b)
    cdef double gap = greater(gap_to_geom(guide.shape, b, sqrt(limit), guide.with_fill), 0)
    return gap * gap


cdef inline Guide guide_of(const Geom* shape, const Geom* searched, bint with_fill) noexcept nogil:
    return Guide(shape, searched, with_fill, FRUITLESS_ITEMS)


cdef inline int is_guide_due(Guide* guide) except -1 nogil:
    """Counts an item. It is true once, when the cursor should start to follow the guide."""
    guide.patience -= 1
    if guide.patience != 0 or is_disc_kind(guide.shape.kind) or guide.shape.kind == RECT:
        return False  # the AABB of such a shape is as good as the shape
    if not has_few_items(guide.shape):
        bvh_of(unposed(guide.shape))
    return True


cdef inline double squared_safely(double reach) noexcept nogil:
    return reach * reach * (1 + INDEX_SLACK)


cdef inline int next_nearby_along(Nearby* nearby, Guide* guide, double reach) except -2 nogil:
    """As `next_nearby`, but it may skip items that are beyond that reach of the guide."""
    if nearby.tree != NULL and is_guide_due(guide):
        nearby.walk.pruning.gap, nearby.walk.pruning.shape = squared_gap_to_guide, guide
        nearby.walk.squared_reach = squared_safely(reach)
    return next_nearby(nearby)


cdef inline int next_ranked_along(Ranked* ranked, Guide* guide, double limit) except -2 nogil:
    """As `next_ranked` for a still probe, but it may skip items that are far from the guide."""
    if ranked.indexed and is_guide_due(guide):
        ranked.search.pruning.gap, ranked.search.pruning.shape = squared_gap_to_guide, guide
    return next_ranked(ranked, limit)
