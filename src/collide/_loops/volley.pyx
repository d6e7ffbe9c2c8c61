"""Many small movers at one large compound. They get the same answers as one at a time.

They march through its cells as one wave, which lists the first few parts in the way of each.
"""

from libc.math cimport INFINITY

from collide._geom.vec cimport Box, grown, is_empty, magnitude
from collide._index.cells cimport can_march
from collide._index.search cimport moving_probe
from collide._index.wave cimport Find, Wave, join_wave, start_wave
from collide._kernels.geom cimport Geom, prefetch_geom
from collide._kernels.items cimport cells_of
from collide._kernels.motion cimport Motion
from collide._kernels.raycast cimport Hit
from collide._kernels.sweep cimport (
    Sweep, close_sweep, finish_sweep, must_look_again, open_sweep, sweep, sweep_against,
    sweep_limit,
)
from collide._loops.chosen cimport loops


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


cdef int make_shortlists(const Geom* scene, const Box* movers, const Motion* motions, int count,
                         Shortlist* lists) except -1 nogil:
    cdef Wave wave
    cdef Find find
    cdef int found, i
    start_wave(&wave, cells_of(scene))
    for i in range(count):
        lists[i].count, lists[i].horizon = 0, -1
        if is_empty(movers[i]) or motions[i].turn != 0 or motions[i].distance == 0:
            continue
        # Both allowances are above those of a sweep's own search.
        wave.probes[i] = moving_probe(grown(movers[i], 1e-10 * magnitude(movers[i])),
                                      motions[i].move)
        if can_march(wave.cells, wave.probes[i].box):
            lists[i].horizon = INFINITY
            join_wave(&wave, i, 1 + 1e-6)
    while (found := loops.next_finds(&wave)):
        for i in range(found):
            find = wave.finds[i]
            prefetch_geom(scene.parts + find.item)
            add_part(lists + find.probe, find.item, find.rank)
            wave.limits[find.probe] = min(wave.limits[find.probe], lists[find.probe].horizon)
    return 0


cdef int sweep_shortlist(const Geom* mover, const Motion* motion, const Geom* scene,
                         const Shortlist* shortlist, Hit* hit) except -1 nogil:
    """It searches the whole scene if the list proves too short."""
    cdef const Geom* part
    cdef Sweep search
    cdef int i
    open_sweep(&search, mover, motion[0])
    try:
        for i in range(shortlist.count):
            if shortlist.ranks[i] <= sweep_limit(&search):
                part = scene.parts + shortlist.parts[i]
                sweep_against(&search, part, part.number)
        if sweep_limit(&search) < shortlist.horizon and not must_look_again(&search):
            return finish_sweep(&search, hit)
    finally:
        close_sweep(&search)
    return sweep(mover, motion[0], scene, hit)
