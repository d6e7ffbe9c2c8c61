# Many small movers at one large compound. They get the same answers as one at a time.
#
# They step through its ray grid as one packet, which lists the first few parts in the way of each.

from libc.math cimport INFINITY

from collide._engine.base.aabb cimport AABB, grown, is_empty, magnitude
from collide._engine.cast.motion cimport Motion
from collide._engine.cast.raycast cimport Hit
from collide._engine.cast.sweep cimport (
    Sweep, close_sweep, finish_sweep, geom_sweep, open_sweep, sweep_against, sweep_limit,
)
from collide._engine.contact.solid cimport solid_of
from collide._engine.index.best_first cimport moving_probe
from collide._engine.index.ray_grid cimport suits_ray_grid
from collide._engine.index.ray_packet cimport PacketCandidate, RayPacket, join_packet, start_packet
from collide._engine.shape.geom cimport Geom, prefetch_geom
from collide._engine.shape.items cimport ray_grid_of


cdef enum:
    SHORTLIST = 4


cdef struct Shortlist:
    # The parts whose bounds a mover meets first, in that order.
    double horizon  # it has all that are met before this fraction; negative if none was made
    int count
    int parts[SHORTLIST + 1]
    double ranks[SHORTLIST + 1]


cdef inline bint meets_nothing(const Shortlist* shortlist) noexcept nogil:
    return shortlist.count == 0 and shortlist.horizon > 1


cdef inline void add_part(Shortlist* shortlist, int part, double rank) noexcept nogil:
    cdef int at = shortlist.count, i
    for i in range(shortlist.count):
        if shortlist.parts[i] == part:  # it lies in several cells
            return
    while at > 0 and shortlist.ranks[at - 1] > rank:
        shortlist.parts[at], shortlist.ranks[at] = shortlist.parts[at - 1], shortlist.ranks[at - 1]
        at -= 1
    shortlist.parts[at], shortlist.ranks[at] = part, rank
    if shortlist.count < SHORTLIST:
        shortlist.count += 1
    else:
        shortlist.horizon = min(shortlist.horizon, shortlist.ranks[SHORTLIST])


cdef int make_shortlists(const Geom* scene, const AABB* movers, const Motion* motions, int count,
                         Shortlist* lists) except -1 nogil:
    cdef RayPacket packet
    cdef PacketCandidate find
    cdef int found, i
    start_packet(&packet, ray_grid_of(scene))
    for i in range(count):
        lists[i].count, lists[i].horizon = 0, -1
        if is_empty(movers[i]) or motions[i].turn != 0 or motions[i].distance == 0:
            continue
        # Both allowances are above those of a sweep's own search.
        packet.probes[i] = moving_probe(grown(movers[i], 1e-10 * magnitude(movers[i])),
                                        motions[i].move)
        if suits_ray_grid(packet.grid, packet.probes[i].box):
            lists[i].horizon = INFINITY
            join_packet(&packet, i, 1 + 1e-6)
    while (found := loops.next_candidates(&packet)):
        for i in range(found):
            find = packet.candidates[i]
            prefetch_geom(scene.parts + find.item)
            add_part(lists + find.probe, find.item, find.rank)
            packet.limits[find.probe] = min(packet.limits[find.probe], lists[find.probe].horizon)
    return 0


cdef int sweep_shortlist(const Geom* mover, const Motion* motion, const Geom* scene,
                         const Shortlist* shortlist, Hit* hit) except -1 nogil:
    """It searches the whole scene if the list proves too short."""
    cdef const Geom* part
    cdef Sweep search
    cdef int i
    open_sweep(&search, mover, motion[0], solid_of(scene, NULL))
    try:
        for i in range(shortlist.count):
            if shortlist.ranks[i] <= sweep_limit(&search):
                part = scene.parts + shortlist.parts[i]
                sweep_against(&search, part, part.number)
        if sweep_limit(&search) < shortlist.horizon:
            return finish_sweep(&search, hit)
    finally:
        close_sweep(&search)
    return geom_sweep(mover, motion[0], scene, hit)
