# The nearest discs to many discs. Points are discs too.
#
# A packet of queries that lie close together goes through a k-d tree as one, each query in its own
# element of the vectors, as rays do in packet tracing. Every query keeps its k best in order, and a
# candidate is put in place by comparing it with all of them, without a branch. Distances have the
# bits that `distance` gives, and ties go to the lowest id. Rounding never reorders numbers, so the
# same formula applied to a node's box is a true lower bound.

from libc.math cimport INFINITY, NAN, fabs, sqrt
from libc.stdint cimport int64_t, uint64_t

from collide._engine.base.aabb cimport point_box
from collide._engine.base.constants cimport (
    EPSILON, KD_BALANCED_DEPTH, MAX_PACKET_NEIGHBOURS, PACKET_QUERIES, TINY,
)
from collide._engine.base.expansion cimport Reach
from collide._engine.base.platform cimport CacheLine, prefetch
from collide._engine.base.predicates cimport point_gap, reach_of
from collide._engine.base.vec cimport Vec, dot, either, greater, length, lesser, minus, same, vec
from collide._engine.distance.neighbours cimport DiscSearch, discs_gap, discs_gap_error
from collide._engine.index.best_first cimport squared_gap
from collide._engine.index.bvh cimport NO_ITEM
from collide._engine.index.kd_tree cimport KdItem, KdNode, QueryPacket, along_axis, kd_node
from collide._simd.load cimport fault_unless


cdef enum:
    PACKET_GROUP = 8  # the queries in the widest vector
    # Longer than a packet: gcc unrolls a loop that it knows to be short, and then fails to
    # vectorise it.
    PACKET_COLUMN = PACKET_QUERIES + PACKET_GROUP


cdef struct PacketColumns:
    double x[PACKET_COLUMN]
    double y[PACKET_COLUMN]
    double radius[PACKET_COLUMN]
    double ignored[PACKET_COLUMN]
    double candidate[PACKET_COLUMN]  # the distance of the disc that is being offered
    double distances[MAX_PACKET_NEIGHBOURS][PACKET_COLUMN]
    double ids[MAX_PACKET_NEIGHBOURS][PACKET_COLUMN]  # infinity until one is found
    int groups
    CacheLine padding  # aligns the columns


cdef inline int packet_width(const PacketColumns* packet) noexcept nogil:
    """Whole vectors, which are filled up by repeating the last query."""
    return PACKET_GROUP * packet.groups


cdef inline bint ranks_before(double distance, double id, double other_distance,
                              double other_id) noexcept nogil:
    return (distance < other_distance) | ((distance == other_distance) & (id < other_id))


cdef inline bint may_improve(const PacketColumns* packet, int k, const KdNode* node) noexcept nogil:
    cdef uint64_t improves = 0
    cdef double radii, gap
    cdef int i
    for i in range(packet_width(packet)):
        radii = packet.radius[i] + node.radius
        gap = sqrt(squared_gap(point_box(vec(packet.x[i], packet.y[i])), node.box)) - radii
        gap = gap if gap > discs_gap_error(radii) else 0.0
        improves |= fault_unless(not ranks_before(gap, node.lowest_id, packet.distances[k - 1][i],
                                                  packet.ids[k - 1][i]))
    return improves != 0


cdef inline void measure_to_point(PacketColumns* packet, KdItem item) noexcept nogil:
    cdef Vec centre
    cdef int i
    for i in range(packet_width(packet)):
        centre = vec(packet.x[i], packet.y[i])
        packet.candidate[i] = 0.0 if same(centre, item.centre) else greater(
            length(minus(centre, item.centre)), TINY)


cdef inline void measure_to_disc(PacketColumns* packet, KdItem item) noexcept nogil:
    cdef double gaps[PACKET_COLUMN]
    cdef uint64_t unsure = 0
    cdef Reach reach
    cdef int i
    for i in range(packet_width(packet)):
        gaps[i] = discs_gap(vec(packet.x[i], packet.y[i]), item.centre,
                            packet.radius[i] + item.radius)
        packet.candidate[i] = greater(gaps[i], 0)
        unsure |= fault_unless(fabs(gaps[i]) > discs_gap_error(packet.radius[i] + item.radius))
    if unsure:
        for i in range(packet_width(packet)):
            reach = reach_of(packet.radius[i], item.radius, 0)
            packet.candidate[i] = 0.0 if point_gap(
                vec(packet.x[i], packet.y[i]), item.centre, &reach) <= 0 else greater(gaps[i], TINY)


cdef inline void offer_to_packet(PacketColumns* packet, int k, double id) noexcept nogil:
    """From the worst rank up, each takes the one before it, or the candidate, or stays."""
    cdef double candidate[PACKET_COLUMN]
    cdef uint64_t improves = 0
    cdef bint passes, passes_previous
    cdef int rank, i
    for i in range(packet_width(packet)):
        candidate[i] = <double>NAN if packet.ignored[i] == id else packet.candidate[i]
    if k > 1:
        for i in range(packet_width(packet)):
            improves |= fault_unless(not candidate[i] <= packet.distances[k - 1][i])
        if not improves:
            return
    for rank in range(k - 1, 0, -1):
        for i in range(packet_width(packet)):
            passes = ranks_before(candidate[i], id, packet.distances[rank][i], packet.ids[rank][i])
            passes_previous = ranks_before(candidate[i], id, packet.distances[rank - 1][i],
                                           packet.ids[rank - 1][i])
            set_rank(packet, rank, i, either(
                passes_previous, rank_in(packet, rank - 1, i),
                either(passes, vec(candidate[i], id), rank_in(packet, rank, i))))
    for i in range(packet_width(packet)):
        passes = ranks_before(candidate[i], id, packet.distances[0][i], packet.ids[0][i])
        set_rank(packet, 0, i, either(passes, vec(candidate[i], id), rank_in(packet, 0, i)))


cdef inline bint offer_nearest_point(PacketColumns* packet, const KdItem* points,
                                     int count) noexcept nogil:
    """For k = 1, a leaf's points are compared by their squares, which saves most square roots.

    It does nothing and returns False if that could hide a tie, or a square may have underflowed.
    """
    cdef double least[PACKET_COLUMN]
    cdef double second[PACKET_COLUMN]
    cdef double ids[PACKET_COLUMN]
    cdef uint64_t unsure = 0
    cdef double squared
    cdef KdItem point
    cdef Vec offset, found
    cdef int number, i
    for i in range(packet_width(packet)):
        least[i] = second[i] = ids[i] = INFINITY
    for number in range(count):
        point = points[number]
        for i in range(packet_width(packet)):
            offset = minus(vec(packet.x[i], packet.y[i]), point.centre)
            squared = INFINITY if packet.ignored[i] == point.id else dot(offset, offset)
            ids[i] = point.id if squared < least[i] else ids[i]
            second[i] = lesser(second[i], greater(least[i], squared))
            least[i] = lesser(least[i], squared)
    for i in range(packet_width(packet)):
        unsure |= fault_unless((least[i] > TINY) & (second[i] > least[i] * (1 + 8 * EPSILON)))
    if unsure:
        return False
    for i in range(packet_width(packet)):
        found = vec(sqrt(least[i]), ids[i])
        set_rank(packet, 0, i, either(
            ranks_before(found.x, found.y, packet.distances[0][i], packet.ids[0][i]), found,
            rank_in(packet, 0, i)))
    return True


cdef inline Vec rank_in(const PacketColumns* packet, int rank, int i) noexcept nogil:
    """A distance and an id, paired so that `either` picks both."""
    return vec(packet.distances[rank][i], packet.ids[rank][i])


cdef inline void set_rank(PacketColumns* packet, int rank, int i, Vec neighbour) noexcept nogil:
    packet.distances[rank][i], packet.ids[rank][i] = neighbour.x, neighbour.y


cdef inline int search_kd_tree(const DiscSearch* search, PacketColumns* packet,
                               const KdItem* guide) noexcept nogil:
    """Takes first the child that the guide is in. Returns how many leaves it read."""
    cdef int stack[KD_BALANCED_DEPTH + 32]
    cdef const KdNode* node
    cdef int top = 1, leaves = 0, k = search.k, near, i
    stack[0] = 0
    while top:
        top -= 1
        node = kd_node(&search.tree, stack[top])
        # Until a leaf has been read there is little to prune by. A leaf is tested below.
        if leaves and node.first_child != NO_ITEM and not may_improve(packet, k, node):
            continue
        while node.first_child != NO_ITEM:
            near = along_axis(guide, node.axis) > node.split
            stack[top] = node.first_child + 1 - near
            top += 1
            node = kd_node(&search.tree, node.first_child + near)
        if leaves and not may_improve(packet, k, node):
            continue
        leaves += 1
        if k == 1 and not search.has_radii and offer_nearest_point(
                packet, search.tree.items + node.start, node.stop - node.start):
            continue
        for i in range(node.start, node.stop):
            if search.has_radii:
                measure_to_disc(packet, search.tree.items[i])
            else:
                measure_to_point(packet, search.tree.items[i])
            offer_to_packet(packet, k, search.tree.items[i].id)
    return leaves


cdef inline int find_nearest_discs(const DiscSearch* search, QueryPacket queries) noexcept nogil:
    """Writes the results of a packet, and returns how many leaves it read."""
    cdef PacketColumns packet
    cdef const KdItem* query
    cdef Py_ssize_t at
    cdef int leaves, rank, i
    cdef bint is_found
    packet.groups = (queries.count + PACKET_GROUP - 1) // PACKET_GROUP
    for i in range(packet_width(&packet)):
        query = search.queries + queries.start + min(i, queries.count - 1)
        packet.x[i], packet.y[i], packet.radius[i] = query.centre.x, query.centre.y, query.radius
        packet.ignored[i] = -1 if search.ignored == NULL else search.ignored[<Py_ssize_t>query.id]
        prefetch(search.ids + <Py_ssize_t>query.id * search.row_length)
        prefetch(search.distances + <Py_ssize_t>query.id * search.row_length)
    for rank in range(search.k):
        for i in range(packet_width(&packet)):
            set_rank(&packet, rank, i, vec(search.limit, INFINITY))
    leaves = search_kd_tree(search, &packet, search.queries + queries.start + queries.count // 2)
    for i in range(queries.count):
        at = <Py_ssize_t>search.queries[queries.start + i].id * search.row_length
        for rank in range(search.k):
            is_found = packet.ids[rank][i] < INFINITY
            search.ids[at + rank] = <int64_t>(packet.ids[rank][i] if is_found else -1.0)
            search.distances[at + rank] = packet.distances[rank][i] if is_found else INFINITY
    return leaves
