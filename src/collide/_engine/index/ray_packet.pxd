# Steps a packet of rays or small moving boxes through a ray grid together, one cell each a round.
#
# One ray alone waits for every cell's memory and mispredicts most of its branches. Here the steps
# of different rays overlap, and what they find is listed without a branch. Each ray still visits
# the cells and boxes that it would alone, so the candidates are the same.
#
# Source: the breadth-first ray streams of Wald and others, "SIMD Ray Stream Tracing" (2007).

from collide._engine.base.platform cimport prefetch
from collide._engine.index.best_first cimport Probe, rank_moving
from collide._engine.index.bvh cimport STACK_SIZE, Node
from collide._engine.index.ray_grid cimport DDA, RayGrid, dda_continues, next_cell, start_dda


cdef enum:
    PACKET_SIZE = 128
    VISITS = 16  # nodes visited at a time; each can leave a cursor's stack of others waiting
    MAX_PACKET_CANDIDATES = 4 * VISITS + 4


cdef struct Visit:
    int probe
    int node


cdef struct PacketCandidate:
    int probe
    int item
    double rank


cdef struct RayPacket:
    const RayGrid* grid
    Probe probes[PACKET_SIZE]
    DDA ddas[PACKET_SIZE]
    double limits[PACKET_SIZE]  # finite; the caller lowers them as it finds hits
    int active[PACKET_SIZE]
    int active_count
    Visit waiting[PACKET_SIZE + VISITS * STACK_SIZE]
    int waiting_count
    PacketCandidate candidates[MAX_PACKET_CANDIDATES]


cdef inline void start_packet(RayPacket* packet, const RayGrid* grid) noexcept nogil:
    packet.grid, packet.active_count, packet.waiting_count = grid, 0, 0


cdef inline void join_packet(RayPacket* packet, int number, double limit) noexcept nogil:
    """`probes[number]` must be set, to a probe that `suits_ray_grid`."""
    cdef const Probe* probe = packet.probes + number
    start_dda(packet.ddas + number, packet.grid, probe.box, probe.velocity, probe.inverse)
    packet.limits[number], packet.active[packet.active_count] = limit, number
    packet.active_count += 1


cdef inline void advance_packet(RayPacket* packet) noexcept nogil:
    cdef int kept = 0, number, i
    cdef bint goes_on
    cdef const Node* node
    for i in range(packet.active_count):
        number = packet.active[i]
        goes_on = dda_continues(packet.ddas + number, packet.limits[number])
        packet.active[kept] = packet.waiting[kept].probe = number
        packet.waiting[kept].node = next_cell(packet.ddas + number)
        node = packet.grid.nodes + packet.waiting[kept].node
        prefetch(node.min_x)
        prefetch(node.max_x)
        prefetch(node.child + 3)
        kept += goes_on
    packet.active_count = packet.waiting_count = kept


cdef struct NodeHit:
    # A visit to a node, some of whose lanes the probe meets.
    const Node* node
    int probe
    int lanes
    double ranks[4]


cdef inline int visit_nodes(RayPacket* packet) noexcept nogil:
    """Lists candidates. Most nodes have nothing for their probe, so those are dropped first."""
    cdef NodeHit node_hits[VISITS + 1]
    cdef NodeHit* hit = node_hits
    cdef int found = 0, count = min(packet.waiting_count, <int>VISITS), lane, met, child, i
    cdef int waiting = packet.waiting_count - count
    for i in range(waiting, waiting + count):
        hit.probe, hit.node = packet.waiting[i].probe, packet.grid.nodes + packet.waiting[i].node
        hit.lanes = rank_moving(packet.probes + hit.probe, hit.node, packet.limits[hit.probe],
                                hit.ranks)
        hit += hit.lanes != 0
    for i in range(hit - node_hits):
        hit = node_hits + i
        for lane in range(4):
            met, child = (hit.lanes >> lane) & 1, hit.node.child[lane]
            packet.candidates[found].probe, packet.candidates[found].item = hit.probe, ~child
            packet.candidates[found].rank = hit.ranks[lane]
            found += met & (child < 0)
            if met & (child >= 0):  # rare: the cell holds more than four
                packet.waiting[waiting].probe, packet.waiting[waiting].node = hit.probe, child
                waiting += 1
    packet.waiting_count = waiting
    return found


cdef inline int next_candidates(RayPacket* packet) noexcept nogil:
    """Fills `candidates`, and returns how many there are. Zero means that every probe is done."""
    cdef int found = 0
    while found == 0:
        if packet.waiting_count == 0:
            advance_packet(packet)
            if packet.active_count == 0:
                break
        found = visit_nodes(packet)
    return found
