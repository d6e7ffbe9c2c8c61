# Hooks through which tests/index drives each spatial index directly. Only the tests call them.
#
# Boxes are rows of (min_x, min_y, max_x, max_y).

from libc.stdlib cimport free

from collide._engine.base.aabb cimport AABB, box, box_around, empty_box, merged
from collide._engine.base.memory cimport allocate, append
from collide._engine.base.vec cimport Vec, minus, vec
from collide._engine.index.angular_bins cimport (
    MAX_BINNED_RAYS, AngularBins, bearing_of, rays_toward, sort_into_bins,
)
from collide._engine.index.best_first cimport (
    BestFirst, moving_probe, next_best, start_best_first, start_grid_search, still_probe,
)
from collide._engine.index.bvh cimport (
    BVH, NO_ITEM, OverlapCursor, Slab, build_bvh, next_overlap, no_slab, slab_along, start_overlaps,
)
from collide._engine.index.oriented_bvh cimport (
    Needle, OrientedBVH, build_oriented_bvh, close_oriented_bvh, open_oriented_bvh,
    oriented_query_count, scan_oriented_bvh,
)
from collide._engine.index.pair_buffer cimport PairBuffer
from collide._engine.index.point_grid cimport (
    PointGrid, build_point_grid, locate_in_cell, point_cell,
)
from collide._engine.index.ray_grid cimport RayGrid, build_ray_grid, suits_ray_grid
from collide._engine.index.ray_packet cimport RayPacket, join_packet, start_packet
from collide._engine.index.size_levels cimport Boxes
from collide._engine.index.spatial_hash cimport (
    SpatialHash, build_spatial_hash, fill_columns, query_count, spatial_hash_size,
)


cdef inline AABB box_of_tuple(tuple bounds) except *:
    return box(bounds[0], bounds[1], bounds[2], bounds[3])


cdef inline const AABB* boxes_in(const double[:, ::1] rows) except NULL:
    if rows.shape[0] == 0 or rows.shape[1] != 4:
        raise ValueError("boxes must be one or more rows of four numbers")
    return <const AABB*>&rows[0, 0]


cdef inline const Vec* points_in(const double[:, ::1] rows) except NULL:
    if rows.shape[0] == 0 or rows.shape[1] != 2:
        raise ValueError("points must be one or more rows of two numbers")
    return <const Vec*>&rows[0, 0]


def _bvh_overlaps(const double[:, ::1] boxes, tuple near, const double[:, ::1] edge=None):
    """The boxes that meet `near`, and the slab along an edge if one is given."""
    cdef Slab slab = no_slab()
    cdef OverlapCursor cursor
    if edge is not None:
        slab = slab_along(minus(points_in(edge)[edge.shape[0] - 1], points_in(edge)[0]),
                          points_in(edge), edge.shape[0], 0)
    cdef BVH* tree = build_bvh(boxes_in(boxes), boxes.shape[0])
    try:
        start_overlaps(&cursor, tree, box_of_tuple(near), slab)
        found = []
        while (item := next_overlap(&cursor)) != NO_ITEM:
            found.append(item)
        return found
    finally:
        free(tree)


cdef list drain_best_first(BestFirst* search, double limit):
    found = []
    while (item := next_best(search, limit)) != NO_ITEM:
        found.append(item)
    return found


def _bvh_best_first(const double[:, ::1] boxes, tuple start, tuple velocity, double limit):
    """The boxes that `start` meets within a time; or with no velocity, a squared distance."""
    cdef BestFirst search
    search.probe = (still_probe(box_of_tuple(start)) if velocity is None
                    else moving_probe(box_of_tuple(start), vec(velocity[0], velocity[1])))
    cdef BVH* tree = build_bvh(boxes_in(boxes), boxes.shape[0])
    try:
        start_best_first(&search, tree)
        return drain_best_first(&search, limit)
    finally:
        free(tree)


def _ray_grid_candidates(const double[:, ::1] boxes, tuple start, tuple velocity, double limit):
    """What a moving box meets in a ray grid, alone and in a packet; None if no grid suits."""
    cdef AABB around = empty_box()
    cdef BestFirst search
    cdef RayPacket packet
    for i in range(boxes.shape[0]):
        around = merged(around, boxes_in(boxes)[i])
    search.probe = moving_probe(box_of_tuple(start), vec(velocity[0], velocity[1]))
    cdef RayGrid* grid = build_ray_grid(boxes_in(boxes), boxes.shape[0], around)
    try:
        if not suits_ray_grid(grid, search.probe.box):
            return None
        start_grid_search(&search, grid)
        start_packet(&packet, grid)
        packet.probes[0], in_packet = search.probe, []
        join_packet(&packet, 0, limit)
        while (count := loops.next_candidates(&packet)):
            in_packet += [packet.candidates[i].item for i in range(count)]
        return drain_best_first(&search, limit), in_packet
    finally:
        free(grid)


def _point_grid_covers(const double[:, ::1] ring, const double[:, ::1] points):
    """Whether each point, which must be within the ring's bounds, is in the ring or on it."""
    cdef const Vec* p = points_in(points)
    cdef PointGrid* grid = build_point_grid(points_in(ring), NULL, ring.shape[0],
                                            box_around(points_in(ring), ring.shape[0]))
    try:
        return [locate_in_cell(grid, point_cell(grid, p[i]), p[i]) != 0
                for i in range(points.shape[0])]
    finally:
        free(grid)


def _binned_rays(tuple origin, const double[:, ::1] directions, tuple target):
    """The rays that angular bins offer to a box."""
    cdef unsigned char rays[MAX_BINNED_RAYS + 1]
    cdef AngularBins bins
    bins.origin = vec(origin[0], origin[1])
    bins.count = min(directions.shape[0], <Py_ssize_t>MAX_BINNED_RAYS)
    for i in range(bins.count):
        bins.bearings[i] = bearing_of(points_in(directions)[i])
    sort_into_bins(&bins)
    return [rays[i] for i in range(rays_toward(&bins, box_of_tuple(target), rays))]


cdef struct PairList:
    PairBuffer pairs  # first, so that `flush` can find the rest
    void* found  # a Python list


cdef int flush_to_list(PairBuffer* pairs) except -1 nogil:
    with gil:
        for i in range(pairs.count):
            (<list>(<PairList*>pairs).found).append(tuple(sorted([
                pairs.items[side][i] if pairs.names[side] == NULL
                else pairs.names[side][pairs.items[side][i]] for side in range(2)])))
    pairs.count = 0
    return 0


def _spatial_hash_pairs(const double[:, ::1] boxes):
    """The pairs of boxes that a spatial hash reports; None if no hash suits them."""
    cdef SpatialHash grid
    cdef PairList out
    cdef Boxes side
    found = []
    out.pairs.count, out.pairs.flush, out.found = 0, flush_to_list, <void*>found
    side.boxes, side.count = <AABB*>boxes_in(boxes), boxes.shape[0]
    side.memory = allocate(spatial_hash_size(side.count), 1)
    try:
        if not build_spatial_hash(&grid, &side, 1):
            return None
        fill_columns(&grid, 0, query_count(&grid))
        loops.scan_spatial_hash(&grid, 0, query_count(&grid), &out.pairs)
        flush_to_list(&out.pairs)
        return found
    finally:
        free(side.memory)


def _oriented_bvh_pairs(const double[:, ::1] boxes, const double[:, ::1] segments):
    """The pairs that oriented BVHs report. The segments are needles, numbered after the boxes."""
    cdef const Vec* ends = <const Vec*>boxes_in(segments)
    cdef OrientedBVH oriented
    cdef Needle* needle
    cdef PairList out
    cdef Boxes side
    found = []
    out.pairs.count, out.pairs.flush, out.found = 0, flush_to_list, <void*>found
    side.boxes, side.count = <AABB*>boxes_in(boxes), boxes.shape[0]
    open_oriented_bvh(&oriented, &side, 1)
    try:
        for i in range(segments.shape[0]):
            needle = <Needle*>append(oriented.needles, 1, sizeof(Needle))
            needle.start, needle.end, needle.radius = ends[2 * i], ends[2 * i + 1], 0
            needle.item = side.count + i
        build_oriented_bvh(&oriented)
        scan_oriented_bvh(&oriented, 0, oriented_query_count(&oriented), &out.pairs)
        flush_to_list(&out.pairs)
        return found
    finally:
        close_oriented_bvh(&oriented)
