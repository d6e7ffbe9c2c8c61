# Marches many probes through cells together, one cell each in a round.
#
# Marching one at a time waits on every cell's memory and mispredicts most of its branches. Here
# the steps of different probes overlap, and what they find is listed without a branch.

from collide._geom.platform cimport prefetch
from collide._index.cells cimport Cells, March, is_marching, next_cell, start_march
from collide._index.search cimport Probe, rank_moving
from collide._index.tree cimport STACK_SIZE, Node


cdef enum:
    WAVE_SIZE = 128
    VISITS = 16  # at a time; each can add three to those waiting, for every level of a tree


cdef struct Visit:
    int probe
    int node


cdef struct Find:
    int probe
    int item
    double rank


cdef struct Wave:
    const Cells* cells
    Probe probes[WAVE_SIZE]
    March marches[WAVE_SIZE]
    double limits[WAVE_SIZE]  # finite; the user lowers them as it works through the finds
    int active[WAVE_SIZE]
    int active_count
    Visit waiting[WAVE_SIZE + VISITS * STACK_SIZE]
    int waiting_count
    Find finds[4 * VISITS + 4]


cdef inline void start_wave(Wave* wave, const Cells* cells) noexcept nogil:
    wave.cells, wave.active_count, wave.waiting_count = cells, 0, 0


cdef inline void join_wave(Wave* wave, int number, double limit) noexcept nogil:
    """`probes[number]` must be set, to a probe that `can_march`."""
    cdef const Probe* probe = wave.probes + number
    start_march(wave.marches + number, wave.cells, probe.box, probe.velocity, probe.slowness)
    wave.limits[number], wave.active[wave.active_count] = limit, number
    wave.active_count += 1


cdef inline void start_round(Wave* wave) noexcept nogil:
    cdef int kept = 0, number, i
    cdef bint goes_on
    cdef const Node* node
    for i in range(wave.active_count):
        number = wave.active[i]
        goes_on = is_marching(wave.marches + number, wave.limits[number])
        wave.active[kept] = wave.waiting[kept].probe = number
        wave.waiting[kept].node = next_cell(wave.marches + number)
        node = wave.cells.nodes + wave.waiting[kept].node
        prefetch(node.min_x)
        prefetch(node.max_x)
        prefetch(node.child + 3)
        kept += goes_on
    wave.active_count = wave.waiting_count = kept


cdef struct Sighting:
    # A visit to a node, some of whose lanes the probe meets.
    const Node* node
    int probe
    int lanes
    double ranks[4]


cdef inline int visit_nodes(Wave* wave) noexcept nogil:
    """Most nodes have nothing for their probe, so those are sifted out first."""
    cdef Sighting sightings[VISITS + 1]
    cdef Sighting* seen = sightings
    cdef int found = 0, count = min(wave.waiting_count, <int>VISITS), lane, met, child, i
    cdef int waiting = wave.waiting_count - count
    for i in range(waiting, waiting + count):
        seen.probe, seen.node = wave.waiting[i].probe, wave.cells.nodes + wave.waiting[i].node
        seen.lanes = rank_moving(wave.probes + seen.probe, seen.node, wave.limits[seen.probe],
                                 seen.ranks)
        seen += seen.lanes != 0
    for i in range(seen - sightings):
        seen = sightings + i
        for lane in range(4):
            met, child = (seen.lanes >> lane) & 1, seen.node.child[lane]
            wave.finds[found].probe, wave.finds[found].item = seen.probe, ~child
            wave.finds[found].rank = seen.ranks[lane]
            found += met & (child < 0)
            if met & (child >= 0):  # rare: the cell holds more than four
                wave.waiting[waiting].probe, wave.waiting[waiting].node = seen.probe, child
                waiting += 1
    wave.waiting_count = waiting
    return found


cdef inline int next_finds(Wave* wave) noexcept nogil:
    """Fills `finds`, and returns how many there are. Zero means that every probe is done."""
    cdef int found = 0
    while found == 0:
        if wave.waiting_count == 0:
            start_round(wave)
            if wave.active_count == 0:
                break
        found = visit_nodes(wave)
    return found
