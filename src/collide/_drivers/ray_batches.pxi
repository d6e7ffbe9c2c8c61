# Many rays at one scene. They get the same answers as one at a time, in less time.
#
# Rays come a block at a time. A run of rays from one origin is sorted into angular bins, and is
# shown the shapes around it. The others step through the scene's ray grid as one packet.

from libc.stdint cimport int64_t

from collide._engine.base.aabb cimport is_empty, point_box
from collide._engine.base.constants cimport INDEX_SLACK
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.vec cimport greater, largest, same
from collide._engine.cast.ray_passes cimport RayOptions, is_plain_cast
from collide._engine.cast.raycast cimport Hit, Ray, cast_ray, finish_ray, ray_probe, search_limit
from collide._engine.index.angular_bins cimport (
    MAX_BINNED_RAYS, AngularBins, bearing_of, gap_if_aimed_at, rays_toward, sort_into_bins,
)
from collide._engine.index.best_first cimport squared_gap, still_probe
from collide._engine.index.ray_packet cimport (
    MAX_PACKET_CANDIDATES, RayPacket, join_packet, start_packet,
)
from collide._engine.scene.rays cimport cast_at_candidates, scene_raycast
from collide._engine.scene.scene cimport (
    Candidate, Scene, SceneCursor, SceneGrid, fetch_grid_item, find_scene_grid, is_one_shape,
    next_in_scene, prune_scene_search, see_grid_item, skip_scene_grid, start_scene_search,
    suits_scene_grid,
)
from collide._engine.shape.geom cimport is_posed
from collide._engine.shape.kind cimport GRID
from collide._simd.block cimport BLOCK_ROWS


cdef enum:
    FEW_BEAMS = 24
    SHAPES_AHEAD = 8  # found before any is shown, so that the waits for their memory overlap


cdef struct RayRows:
    # Each ray's hit starts as `no_hit(limit)`. A negative limit marks a ray that is absent.
    int count
    Ray rays[BLOCK_ROWS]
    Hit hits[BLOCK_ROWS]
    int64_t ignored[BLOCK_ROWS]  # an id in a world, or -1


cdef struct BinnedRays:
    # Rays from one origin, which are shown one shape after another, nearest first.
    AngularBins bins
    const Ray* rays
    Hit* hits
    int shown
    double squared_reach  # no shape further than this can improve a hit


cdef int beams_from_one_origin(const RayRows* rows, int start) noexcept nogil:
    """How many rays share that one's origin and `ignored`; 0 if it is absent."""
    cdef int i
    for i in range(start, rows.count):
        if (rows.hits[i].reached < 0 or not same(rows.rays[i].origin, rows.rays[start].origin)
                or rows.ignored[i] != rows.ignored[start]):
            return i - start
    return rows.count - start


cdef inline double squared_limit(const BinnedRays* binned, double limit) noexcept nogil:
    limit += INDEX_SLACK * largest(binned.bins.origin)
    return limit * limit


cdef void update_reach(BinnedRays* binned) noexcept nogil:
    cdef double reach = 0
    cdef int i
    for i in range(binned.bins.count):
        reach = greater(reach, search_limit(binned.hits + i))
    binned.squared_reach = squared_limit(binned, reach)


cdef void bin_rays(BinnedRays* binned, const Ray* rays, Hit* hits, int count) noexcept nogil:
    cdef int i
    binned.rays, binned.hits, binned.shown = rays, hits, 0
    binned.bins.origin, binned.bins.count = rays[0].origin, count
    for i in range(count):
        binned.bins.bearings[i] = bearing_of(rays[i].direction)
    sort_into_bins(&binned.bins)
    update_reach(binned)


cdef int show_to_bins(BinnedRays* binned, Candidate found) except -1 nogil:
    """Returns False once there are so many shapes that single rays are the better way."""
    cdef unsigned char beams[MAX_BINNED_RAYS + 1]
    cdef double squared = squared_gap(point_box(binned.bins.origin), found.shape.box)
    cdef int beam, i
    if found.shape.kind == GRID:
        cast_rays_at_grid(found.shape, binned.rays, binned.bins.count, found.index, binned.hits)
        return True
    for i in range(rays_toward(&binned.bins, found.shape.box, beams)):
        beam = beams[i]
        if squared <= squared_limit(binned, search_limit(binned.hits + beam)):
            cast_ray(found.shape, binned.rays + beam, found.index, binned.hits + beam)
    binned.shown += 1
    if binned.shown % 32 == 0:
        update_reach(binned)
    return binned.shown < 2 * binned.bins.count + 16


cdef int cast_from_one_origin(const Scene* scene, const Ray* rays, Hit* hits,
                              int count) except -1 nogil:
    """Returns whether it finished."""
    cdef SceneCursor cursor
    cdef BinnedRays binned
    cdef Candidate found[SHAPES_AHEAD]
    cdef int listed = SHAPES_AHEAD, i
    bin_rays(&binned, rays, hits, count)
    start_scene_search(&cursor, scene, still_probe(point_box(binned.bins.origin)))
    if scene.shape == NULL or not is_posed(scene.shape):
        prune_scene_search(&cursor, gap_if_aimed_at, &binned.bins)
    while listed == SHAPES_AHEAD:
        listed = 0
        while listed < SHAPES_AHEAD and next_in_scene(&cursor, binned.squared_reach,
                                                      found + listed):
            listed += 1
        for i in range(listed):
            if not is_empty(found[i].shape.box) and not show_to_bins(&binned, found[i]):
                return False
    return True


cdef int cast_packet(const SceneGrid* grid, RayPacket* packet, RayRows* rows) except -1 nogil:
    cdef const void* fetched[MAX_PACKET_CANDIDATES]
    cdef Candidate found
    cdef int count, ray, i
    while (count := loops.next_candidates(packet)):
        for i in range(count):
            fetched[i] = fetch_grid_item(grid, packet.candidates[i].item)
        for i in range(count):
            ray = packet.candidates[i].probe
            if (packet.candidates[i].rank <= packet.limits[ray]
                    and see_grid_item(grid, fetched[i], &found)
                    and found.index != rows.ignored[ray]):
                cast_ray(found.shape, rows.rays + ray, found.index, rows.hits + ray)
                packet.limits[ray] = search_limit(rows.hits + ray)
        check_interrupt(count)
    return 0


cdef inline int cast_or_join(const Scene* scene, const SceneGrid* grid, RayPacket* packet,
                             RayRows* rows, int ray) except -1 nogil:
    """Leaves to the packet what is in the grid, and casts the ray at the rest."""
    cdef SceneCursor cursor
    packet.probes[ray] = ray_probe(rows.rays + ray)
    cdef bint joins = suits_scene_grid(grid, packet.probes[ray].box)
    if is_one_shape(scene):
        return cast_ray(scene.shape, rows.rays + ray, -1, rows.hits + ray)
    if not (joins and grid.is_whole):
        start_scene_search(&cursor, scene, packet.probes[ray])
        if joins:
            skip_scene_grid(&cursor, grid)
        cast_at_candidates(&cursor, rows.rays + ray, rows.hits + ray)
    if joins:
        join_packet(packet, ray, search_limit(rows.hits + ray))
    return 0


cdef int raycast_many(const Scene* scene, RayRows* rows, RayOptions options) except -1 nogil:
    cdef Scene own = scene[0]  # as one ray sees it
    cdef int start = 0, run, i
    cdef RayPacket packet
    cdef SceneGrid grid
    if not is_plain_cast(options):
        for i in range(rows.count):
            own.scope.ignore = rows.ignored[i]
            scene_raycast(&own, rows.rays + i, rows.hits[i].reached, options, rows.hits + i)
        return 0
    if is_one_shape(scene) and scene.shape.kind == GRID:
        cast_rays_at_grid(scene.shape, rows.rays, rows.count, -1, rows.hits)
        start = rows.count
    grid.scene = NULL
    while start < rows.count:
        run, own.scope.ignore = beams_from_one_origin(rows, start), rows.ignored[start]
        if run and (run < FEW_BEAMS or is_one_shape(scene)
                    or not cast_from_one_origin(&own, rows.rays + start, rows.hits + start, run)):
            if grid.scene == NULL:  # a compound that only lidars look at never builds a ray grid
                find_scene_grid(&grid, scene)
                start_packet(&packet, grid.grid)
            for i in range(start, start + run):
                cast_or_join(&own, &grid, &packet, rows, i)
        start += max(run, 1)
    if grid.scene != NULL:
        cast_packet(&grid, &packet, rows)
    for i in range(rows.count):
        finish_ray(rows.rays + i, rows.hits + i)
    return 0
