# Best-first search of a BVH: for the items nearest to a box, or those that a moving box meets
# first.
#
# This is branch and bound. A probe gives each box a rank that is no more than that of anything
# inside it: the squared gap, or the time of entry by the slab test. So a subtree that ranks beyond
# the caller's best result so far can be skipped. The search goes depth first into the best child,
# which makes that limit shrink early. Ranks are rounded towards "sooner", so none is lost to
# rounding.
#
# Sources: Roussopoulos, Kelley and Vincent, "Nearest Neighbor Queries" (1995); Kay and Kajiya,
# "Ray Tracing Complex Scenes" (1986).

from libc.math cimport INFINITY, fabs

from collide._engine.base.aabb cimport AABB, grown, magnitude
from collide._engine.base.constants cimport INDEX_SLACK, MAX_RANK, MIN_EXTENT, TINY
from collide._engine.base.platform cimport (
    Quad, lowest_bit, quad_add, quad_at, quad_at_most, quad_max, quad_min, quad_mul, quad_of,
    quad_sub, store_quad,
)
from collide._engine.base.vec cimport Vec, greater, lesser, vec
from collide._engine.index.bvh cimport (
    BVH, NO_ITEM, STACK_SIZE, Node, Pruning, lanes_in_reach, prune_nothing,
)
from collide._engine.index.filter cimport lanes_seen
from collide._engine.index.ray_grid cimport DDA, RayGrid, dda_continues, next_cell, start_dda


cdef struct Probe:
    # Ranks boxes: by their squared distance from `box`, or by when `box`, moving, reaches them.
    AABB box
    bint moving
    Vec velocity
    Vec inverse  # of each component of the velocity


cdef inline Probe still_probe(AABB near) noexcept nogil:
    cdef Probe probe
    probe.box, probe.moving = near, False
    probe.velocity = probe.inverse = vec(0, 0)
    return probe


cdef inline double inverse_of(double speed) noexcept nogil:
    return 1 / (speed if fabs(speed) > TINY else TINY)


cdef inline Probe moving_probe(AABB start, Vec velocity) noexcept nogil:
    cdef Probe probe
    # The slack keeps a probe that runs along a box's side inside that box.
    probe.box = grown(start, INDEX_SLACK * magnitude(start) + MIN_EXTENT)
    probe.moving, probe.velocity = True, velocity
    probe.inverse = vec(inverse_of(velocity.x), inverse_of(velocity.y))
    return probe


cdef inline double squared_gap(AABB a, AABB b) noexcept nogil:
    cdef double x = greater(greater(a.min_x - b.max_x, b.min_x - a.max_x), 0)
    cdef double y = greater(greater(a.min_y - b.max_y, b.min_y - a.max_y), 0)
    return x * x + y * y


cdef inline double arrival(const Probe* probe, AABB b) noexcept nogil:
    """When a moving probe first meets the box, not later than the truth; infinity for never."""
    cdef double x0 = (b.min_x - probe.box.max_x) * probe.inverse.x
    cdef double x1 = (b.max_x - probe.box.min_x) * probe.inverse.x
    cdef double y0 = (b.min_y - probe.box.max_y) * probe.inverse.y
    cdef double y1 = (b.max_y - probe.box.min_y) * probe.inverse.y
    cdef double enters = greater(greater(lesser(x0, x1), lesser(y0, y1)), 0) * (1 - INDEX_SLACK)
    cdef double leaves = lesser(greater(x0, x1), greater(y0, y1))
    return enters if (enters <= leaves) & (b.min_x <= b.max_x) else INFINITY


cdef inline double rank_of(const Probe* probe, AABB b) noexcept nogil:
    return arrival(probe, b) if probe.moving else squared_gap(probe.box, b)


cdef inline int rank_still(const Probe* probe, const Node* node, double limit,
                           double* ranks) noexcept nogil:
    """`squared_gap` for four lanes. Returns the mask of those within the limit."""
    cdef Quad x = quad_max(quad_max(quad_sub(quad_of(probe.box.min_x), quad_at(node.max_x)),
                                    quad_sub(quad_at(node.min_x), quad_of(probe.box.max_x))),
                           quad_of(0))
    cdef Quad y = quad_max(quad_max(quad_sub(quad_of(probe.box.min_y), quad_at(node.max_y)),
                                    quad_sub(quad_at(node.min_y), quad_of(probe.box.max_y))),
                           quad_of(0))
    cdef Quad squared = quad_add(quad_mul(x, x), quad_mul(y, y))
    store_quad(ranks, squared)
    return quad_at_most(squared, quad_of(limit))


cdef inline Quad times_at(const Node* node, const Probe* probe, int side,
                          double inverse) noexcept nogil:
    """When the probe's opposite side passes each lane's side: 0 to 3, in an AABB's order."""
    return quad_mul(quad_sub(quad_at(<double*>node + 4 * side),
                             quad_of((<double*>&probe.box)[side ^ 2])), quad_of(inverse))


cdef inline int rank_moving(const Probe* probe, const Node* node, double limit,
                            double* ranks) noexcept nogil:
    """`arrival` for four lanes. Returns the mask of those within the limit."""
    cdef int x = 2 * (probe.inverse.x < 0), y = 1 + 2 * (probe.inverse.y < 0)
    cdef double early = 1 - INDEX_SLACK
    cdef Quad enters = quad_max(quad_max(times_at(node, probe, x, early * probe.inverse.x),
                                         quad_of(0)),
                                times_at(node, probe, y, early * probe.inverse.y))
    cdef Quad leaves = quad_min(quad_min(times_at(node, probe, x ^ 2, probe.inverse.x),
                                         quad_of(limit)),
                                times_at(node, probe, y ^ 2, probe.inverse.y))
    store_quad(ranks, enters)
    return quad_at_most(enters, leaves)


cdef struct BestFirst:
    # Yields items roughly in order of rank, skipping those ranked beyond a shrinking limit.
    const Node* nodes
    Probe probe
    Pruning pruning  # its `gap` is for a still probe only
    bint in_ray_grid  # if so, `dda` steps through its cells, each of which is a small BVH
    DDA dda
    int top
    int stack[STACK_SIZE]
    double ranks[STACK_SIZE]


cdef inline void start_best_first(BestFirst* search, const BVH* tree) noexcept nogil:
    """The search's probe must be set."""
    search.nodes, search.in_ray_grid = tree.nodes, False
    prune_nothing(&search.pruning)
    search.stack[0], search.ranks[0], search.top = 0, 0, 1


cdef inline void start_grid_search(BestFirst* search, const RayGrid* grid) noexcept nogil:
    """For a moving probe that `suits_ray_grid`. An item may come once for each of its cells."""
    search.nodes, search.in_ray_grid, search.top = grid.nodes, True, 0
    prune_nothing(&search.pruning)
    start_dda(&search.dda, grid, search.probe.box, search.probe.velocity, search.probe.inverse)


cdef inline int push_by_rank(BestFirst* search, int bottom, int top, int entry,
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


cdef inline int descend(BestFirst* search, int entry, double limit) noexcept nogil:
    """Follows the best lanes down to an item, and stacks the others. NO_ITEM at a dead end."""
    cdef const Node* node
    cdef double ranks[4]
    cdef int lanes, lane, bottom
    while entry >= 0:
        node = search.nodes + entry
        lanes = (rank_moving(&search.probe, node, limit, ranks) if search.probe.moving
                 else rank_still(&search.probe, node, limit, ranks))
        if search.pruning.filters != NULL:
            lanes &= lanes_seen(search.pruning.query, search.pruning.filters + 4 * entry)
        if search.pruning.gap != NULL:
            lanes = lanes_in_reach(&search.pruning, node, lanes, limit, ranks)
        if lanes == 0:
            return NO_ITEM
        entry, bottom = node.child[lowest_bit(lanes)], search.top
        if lanes & (lanes - 1):  # more than one
            while lanes:
                lane = lowest_bit(lanes)
                lanes &= lanes - 1
                search.top = push_by_rank(search, bottom, search.top, node.child[lane], ranks[lane])
            search.top -= 1
            entry = search.stack[search.top]
    return ~entry


cdef inline int next_best(BestFirst* search, double limit) noexcept nogil:
    cdef int entry
    limit = lesser(limit, MAX_RANK)
    while True:
        if search.top:
            search.top -= 1
            if search.ranks[search.top] > limit:
                continue
            entry = search.stack[search.top]
        elif search.in_ray_grid and dda_continues(&search.dda, limit):
            entry = next_cell(&search.dda)
        else:
            return NO_ITEM
        if (entry := descend(search, entry, limit)) != NO_ITEM:
            return entry
