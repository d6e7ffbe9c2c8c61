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
    WAVE_FINDS = 256


cdef struct Visit:
    int probe
    int target  # a node, or in `finds` an item
    double rank


cdef struct Wave:
    const Cells* cells
    Probe probes[WAVE_SIZE]
    March marches[WAVE_SIZE]
    double limits[WAVE_SIZE]  # finite; the user lowers them as it works through the finds
    int active[WAVE_SIZE]
    int active_count
    Visit waiting[WAVE_SIZE + STACK_SIZE]
    int waiting_count
    Visit finds[WAVE_FINDS + 4]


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
        wave.waiting[kept].target = next_cell(wave.marches + number)
        node = wave.cells.nodes + wave.waiting[kept].target
        prefetch(node.min_x)
        prefetch(node.max_x)
        prefetch(node.child + 3)
        kept += goes_on
    wave.active_count = wave.waiting_count = kept


cdef inline int visit_nodes(Wave* wave) noexcept nogil:
    cdef int found = 0, waiting = wave.waiting_count, number, lanes, lane, met, child
    cdef const Node* node
    cdef double ranks[4]
    while waiting and found < WAVE_FINDS:
        waiting -= 1
        number, node = wave.waiting[waiting].probe, wave.cells.nodes + wave.waiting[waiting].target
        lanes = rank_moving(wave.probes + number, node, wave.limits[number], ranks)
        for lane in range(4):
            met, child = (lanes >> lane) & 1, node.child[lane]
            wave.finds[found].probe, wave.finds[found].target = number, ~child
            wave.finds[found].rank = ranks[lane]
            found += met & (child < 0)
            if met & (child >= 0):  # rare: the cell holds more than four
                wave.waiting[waiting].probe, wave.waiting[waiting].target = number, child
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
