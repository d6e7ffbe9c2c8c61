# Many small movers at one large scene. They get the same answers as one at a time.
#
# They step through its ray grid as one packet, which lists the first few shapes in the way of each.

from libc.math cimport INFINITY
from libc.stdint cimport int64_t

from collide._engine.base.aabb cimport AABB, grown, magnitude
from collide._engine.base.constants cimport SHORTLIST_SLACK
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.vec cimport lesser
from collide._engine.cast.motion cimport Motion
from collide._engine.cast.raycast cimport Hit, just_beyond, no_hit
from collide._engine.cast.sweep cimport (
    Sweep, close_sweep, find_impact, finish_sweep, geom_sweep, open_sweep, sweep_against,
    sweep_limit,
)
from collide._engine.contact.solid cimport solid_of
from collide._engine.index.best_first cimport Probe, arrival, moving_probe
from collide._engine.index.ray_packet cimport RayPacket, join_packet, start_packet
from collide._engine.scene.scene cimport (
    Candidate, Scene, SceneCursor, SceneGrid, fetch_grid_item, find_scene_grid, next_in_scene,
    see_grid_item, skip_scene_grid, start_scene_search, suits_scene_grid,
)
from collide._engine.shape.geom cimport Geom
from collide._engine.world.scope cimport Scope
from collide._simd.block cimport BLOCK_ROWS, Block


cdef enum:
    SHORTLIST = 4


cdef struct SweepRows:
    int count
    bint is_present[BLOCK_ROWS]
    Motion motions[BLOCK_ROWS]
    int64_t ignored[BLOCK_ROWS]  # an id in a world, or -1
    Hit hits[BLOCK_ROWS]


cdef struct Shortlist:
    # The shapes whose bounds a mover meets first, in that order.
    double horizon  # it has all that are met before this fraction; negative if none was made
    int count
    const void* holders[SHORTLIST + 1]  # see `Candidate`
    double ranks[SHORTLIST + 1]


cdef inline bint meets_nothing(const Shortlist* shortlist) noexcept nogil:
    return shortlist.count == 0 and shortlist.horizon > 1


cdef inline void add_to_shortlist(Shortlist* shortlist, const void* holder,
                                  double rank) noexcept nogil:
    cdef int at = shortlist.count, i
    for i in range(shortlist.count):
        if shortlist.holders[i] == holder:  # it lies in several cells
            return
    while at > 0 and shortlist.ranks[at - 1] > rank:
        shortlist.holders[at] = shortlist.holders[at - 1]
        shortlist.ranks[at] = shortlist.ranks[at - 1]
        at -= 1
    shortlist.holders[at], shortlist.ranks[at] = holder, rank
    if shortlist.count < SHORTLIST:
        shortlist.count += 1
    else:
        shortlist.horizon = min(shortlist.horizon, shortlist.ranks[SHORTLIST])


cdef int shortlist_the_rest(const SceneGrid* grid, const Probe* probe,
                            Shortlist* shortlist) except -1 nogil:
    """What the scene has outside its ray grid."""
    cdef SceneCursor cursor
    cdef Candidate found
    start_scene_search(&cursor, grid.scene, probe[0])
    skip_scene_grid(&cursor, grid)
    while next_in_scene(&cursor, lesser(just_beyond(1), shortlist.horizon), &found):
        add_to_shortlist(shortlist, found.holder, arrival(probe, found.shape.box))
    return 0


cdef int make_shortlists(const SceneGrid* grid, Block* movers, const SweepRows* rows,
                         Shortlist* lists) except -1 nogil:
    cdef AABB boxes[BLOCK_ROWS]
    cdef const void* holder
    cdef RayPacket packet
    cdef int count, row, i
    block_bounds(movers, rows.count, boxes)
    start_packet(&packet, grid.grid)
    for row in range(rows.count):
        if not rows.is_present[row] or rows.motions[row].turn or not rows.motions[row].distance:
            continue
        packet.probes[row] = moving_probe(grown(boxes[row], SHORTLIST_SLACK
                                                * magnitude(boxes[row])), rows.motions[row].move)
        if suits_scene_grid(grid, packet.probes[row].box):
            lists[row].horizon = INFINITY
            if not grid.is_whole:
                shortlist_the_rest(grid, packet.probes + row, lists + row)
            join_packet(&packet, row, lesser(just_beyond(1), lists[row].horizon))
    while (count := loops.next_candidates(&packet)):
        for i in range(count):
            row = packet.candidates[i].probe
            if (holder := fetch_grid_item(grid, packet.candidates[i].item)) != NULL:
                add_to_shortlist(lists + row, holder, packet.candidates[i].rank)
                packet.limits[row] = lesser(packet.limits[row], lists[row].horizon)
        check_interrupt(count)
    return 0


ctypedef int (*ShortlistMaker)(const SceneGrid*, Block*, const SweepRows*,
                               Shortlist*) except -1 nogil

# A call through this pointer cannot be inlined. So the large arrays are off the stack before the
# sweeps begin, which in a thread of 128 KiB need the room.
cdef volatile size_t shortlist_maker = <size_t><void*>make_shortlists


cdef int sweep_shortlist(const SceneGrid* grid, const Geom* mover, const Motion* motion,
                         const Shortlist* shortlist, Hit* hit) except -1 nogil:
    """It searches the whole scene if the list proves too short."""
    cdef const Scene* scene = grid.scene
    cdef const Scope* scope = &scene.scope if scene.shape == NULL else NULL
    cdef Candidate found
    cdef Sweep search
    cdef int i
    if shortlist.horizon >= 0:
        open_sweep(&search, mover, motion[0], solid_of(scene.shape, scope))
        try:
            for i in range(shortlist.count):
                if (shortlist.ranks[i] <= sweep_limit(&search)
                        and see_grid_item(grid, shortlist.holders[i], &found)):
                    sweep_against(&search, found.shape, found.index)
            if sweep_limit(&search) < shortlist.horizon:
                return finish_sweep(&search, hit)
        finally:
            close_sweep(&search)
    if scope == NULL:
        return geom_sweep(mover, motion[0], scene.shape, hit)
    return find_impact(scope, mover, motion[0], hit)


cdef int sweep_many(const Scene* scene, Block* movers, SweepRows* rows) except -1 nogil:
    cdef Scene own = scene[0]  # as one mover sees it
    cdef Shortlist lists[BLOCK_ROWS]
    cdef SceneGrid grid
    cdef int row
    for row in range(rows.count):
        lists[row].count, lists[row].horizon = 0, -1
    grid.scene, grid.grid = &own, NULL
    if movers.source.vertex_count:  # then their bounds come cheaply, a block at a time
        find_scene_grid(&grid, &own)
    if grid.grid != NULL:
        (<ShortlistMaker><void*>shortlist_maker)(&grid, movers, rows, lists)
    for row in range(rows.count):
        rows.hits[row], own.scope.ignore = no_hit(1), rows.ignored[row]
        if rows.is_present[row] and not meets_nothing(lists + row):
            sweep_shortlist(&grid, row_geom(movers, row), rows.motions + row, lists + row,
                            rows.hits + row)
    return 0
