# A scene is the parts of a compound, one other shape, or the objects that a query sees in a world.
# Rays, lidar scans and batches of sweeps are written against it once.

from collide._engine.base.aabb cimport AABB
from collide._engine.base.platform cimport prefetch
from collide._engine.index.best_first cimport Probe
from collide._engine.index.bvh cimport NO_ITEM, GapBound
from collide._engine.index.dynamic_bvh cimport DynamicCursor, TierInUse, seek_by_probe
from collide._engine.index.filter cimport CollisionFilter, filter_of
from collide._engine.index.proxies cimport Proxy, proxy_at
from collide._engine.index.ray_grid cimport RayGrid, suits_ray_grid
from collide._engine.index.tier cimport Tier, ray_grid_for
from collide._engine.shape.build cimport part_at
from collide._engine.shape.geom cimport Geom, is_posed, prefetch_geom
from collide._engine.shape.items cimport (
    Ranked, has_many_parts, next_ranked, ray_grid_of, start_ranked,
)
from collide._engine.shape.kind cimport COMPOUND
from collide._engine.world.entry cimport Entry
from collide._engine.world.scope cimport Scope, is_in_scope, next_in_scope, start_in_scope


cdef struct Scene:
    const Geom* shape  # NULL for a world
    Scope scope  # of a world; for a shape only `ignore` counts, which is then a part's number


cdef inline Scene shape_scene(const Geom* shape) noexcept nogil:
    cdef Scene scene
    scene.shape, scene.scope.store, scene.scope.ignore = shape, NULL, -1
    return scene


cdef inline Scene world_scene(const Scope* scope) noexcept nogil:
    cdef Scene scene
    scene.shape, scene.scope = NULL, scope[0]
    return scene


cdef inline bint is_one_shape(const Scene* scene) noexcept nogil:
    return scene.shape != NULL and scene.shape.kind != COMPOUND


cdef struct Candidate:
    const Geom* shape  # a compound only if it is a world's object
    long long index  # an id or a part's number; -1 if the shape is the whole scene
    const void* holder  # the part or the entry, as `fetch_grid_item` gives it


cdef union SceneSearch:
    Ranked parts
    DynamicCursor objects


cdef struct SceneCursor:
    # Yields the shapes whose bounds a probe ranks within a shrinking limit, the best ones early.
    # For a moving probe, a shape may come more than once.
    const Scene* scene
    bint has_begun
    SceneSearch search


cdef inline int start_scene_search(SceneCursor* cursor, const Scene* scene,
                                   Probe probe) except -1 nogil:
    cursor.scene, cursor.has_begun = scene, False
    if scene.shape == NULL:
        start_in_scope(&cursor.search.objects, &scene.scope)
        seek_by_probe(&cursor.search.objects, probe)
    elif scene.shape.kind == COMPOUND:
        start_ranked(&cursor.search.parts, scene.shape, probe)
    return 0


cdef inline void prune_scene_search(SceneCursor* cursor, GapBound gap,
                                    const void* shape) noexcept nogil:
    """For a still probe, and a scene that is not a posed shape."""
    if cursor.scene.shape == NULL:
        cursor.search.objects.gap, cursor.search.objects.shape = gap, shape
    else:
        cursor.search.parts.search.pruning.gap = gap
        cursor.search.parts.search.pruning.shape = shape


cdef inline int next_in_scene(SceneCursor* cursor, double limit, Candidate* found) except -1 nogil:
    """Returns False when there are no more."""
    cdef const Scene* scene = cursor.scene
    cdef const Entry* entry
    cdef int item
    if scene.shape == NULL:
        if (entry := next_in_scope(&cursor.search.objects, &scene.scope, limit)) == NULL:
            return False
        found.shape, found.index, found.holder = &entry.placed, entry.id, entry
        return True
    if scene.shape.kind != COMPOUND:
        found.shape, found.index = scene.shape, -1
        if cursor.has_begun or scene.scope.ignore == 0:
            return False
        cursor.has_begun = True
        return True
    while (item := next_ranked(&cursor.search.parts, limit)) != NO_ITEM:
        found.shape = part_at(scene.shape, item)
        prefetch_geom(found.shape)
        found.index, found.holder = found.shape.number, found.shape
        if found.index != scene.scope.ignore:
            return True
    return False


cdef struct SceneGrid:
    # The ray grid that packets step through: a compound's, or that of a world's largest tier.
    const Scene* scene
    const RayGrid* grid  # NULL if there is none
    bint is_whole  # whether it holds all of the scene
    const Tier* tier
    int tier_number


cdef inline int find_scene_grid(SceneGrid* found, const Scene* scene) except -1 nogil:
    cdef CollisionFilter query
    cdef const TierInUse* used
    cdef const RayGrid* grid
    cdef int most = 0, side, number
    found.scene, found.grid, found.is_whole = scene, NULL, True
    if scene.shape != NULL:
        if has_many_parts(scene.shape) and not is_posed(scene.shape):
            found.grid = ray_grid_of(scene.shape)
        return 0
    query = filter_of(scene.scope.group, scene.scope.mask)
    for side in range(2):
        for number in range(scene.scope.store.indexes[side].tier_end):
            used = scene.scope.store.indexes[side].tiers + number
            if used.tier != NULL and used.live > most and (
                    grid := ray_grid_for(used.tier, query)) != NULL:
                found.grid, found.tier, found.tier_number, most = grid, used.tier, number, used.live
    found.is_whole = most == scene.scope.store.live
    return 0


cdef inline bint suits_scene_grid(const SceneGrid* grid, AABB mover) noexcept nogil:
    return grid.grid != NULL and suits_ray_grid(grid.grid, mover)


cdef inline void skip_scene_grid(SceneCursor* cursor, const SceneGrid* grid) noexcept nogil:
    """Leaves to the cursor the rest of a scene whose grid is not whole."""
    cursor.search.objects.skipped = grid.tier


cdef inline const void* fetch_grid_item(const SceneGrid* grid, int item) noexcept nogil:
    """Starts to load the part or the entry, for `see_grid_item`. NULL if it has left the grid."""
    cdef const Proxy* proxy
    if grid.scene.shape != NULL:
        prefetch_geom(grid.scene.shape.parts + item)
        return grid.scene.shape.parts + item
    proxy = proxy_at(&grid.scene.scope.store.table, item)
    if proxy.tier != grid.tier_number:
        return NULL
    prefetch(proxy.object)
    prefetch_geom(&(<Entry*>proxy.object).placed)
    return proxy.object


cdef inline bint see_grid_item(const SceneGrid* grid, const void* fetched,
                               Candidate* found) noexcept nogil:
    """Returns whether it is in the scene."""
    if grid.scene.shape != NULL:
        found.shape, found.index = <const Geom*>fetched, (<const Geom*>fetched).number
        return found.index != grid.scene.scope.ignore
    if fetched == NULL:
        return False
    found.shape, found.index = &(<const Entry*>fetched).placed, (<const Entry*>fetched).id
    return is_in_scope(&grid.scene.scope, <const Entry*>fetched)
