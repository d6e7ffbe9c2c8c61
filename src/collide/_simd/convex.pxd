# contact, distance, closest_points and sweep for two blocks of small convex shapes.
#
# Each loop runs a kernel of `_engine/lanes` on a vector of rows at a time, and writes the results
# of all rows. It marks each HIT, MISS or UNSURE, and the caller works the unsure ones out again.

from libc.math cimport NAN
from libc.string cimport memcpy, memset

from collide._engine.base.constants cimport MAX_MAGNITUDE
from collide._engine.base.vec cimport Vec, vec
from collide._engine.lanes.contacts cimport (
    Frames, Manifolds, box_contacts, disc_contacts, ring_contacts,
)
from collide._engine.lanes.gaps cimport Gaps, add_shared_points, ring_gaps
from collide._engine.lanes.lanes cimport (
    LANES, Mask, Vecs, Verdicts, absolute, any_lane, at_most, is_zero, load_lanes, no_verdict, pick,
    splat, store_lanes, v_pick, vecs, verdict_of,
)
from collide._engine.lanes.rings cimport RingPair
from collide._engine.lanes.sweeps cimport Impacts, ring_sweeps
from collide._engine.lanes.turning cimport Motions, motions_of, turning_sweeps
from collide._engine.shape.fields cimport Fields
from collide._engine.shape.kind cimport is_box_kind, is_disc_kind
from collide._simd.block cimport COLUMN_LENGTH, HIT, LISTED, MISS, UNSURE, Block, fetch_ahead
from collide._simd.convex_rows cimport (
    RingRows, find_ring_rows, load_frames, load_positions, load_ring_pair,
)
from collide._simd.derive cimport derive_bounds, holds_placed_rects, radii_of
from collide._simd.filters cimport pack_answers
from collide._simd.interface cimport ContactRows, ImpactRows
from collide._simd.sat cimport vectors_in


cdef struct Findings:
    # A result holds each row's numbers together, so they are first kept in columns.
    double answers[COLUMN_LENGTH]
    double amounts[COLUMN_LENGTH]  # a depth, a distance or a fraction
    double normal[2][COLUMN_LENGTH]
    double first[2][COLUMN_LENGTH]
    double second[2][COLUMN_LENGTH]


cdef inline void store_vecs(double columns[2][COLUMN_LENGTH], int row, Vecs v) noexcept nogil:
    store_lanes(&columns[0][row], v.x)
    store_lanes(&columns[1][row], v.y)


cdef inline void store_verdict(Findings* findings, int row, Verdicts verdict) noexcept nogil:
    store_lanes(&findings.answers[row], pick(verdict.hit, splat(HIT),
                                             pick(verdict.miss, splat(MISS), splat(UNSURE))))


cdef inline Vecs if_hit(Verdicts verdict, Vecs v, double otherwise) noexcept nogil:
    return v_pick(verdict.hit, v, vecs(splat(otherwise), splat(otherwise)))


cdef inline void write_vecs(double columns[2][COLUMN_LENGTH], int count, Vec* out) noexcept nogil:
    cdef int row
    for row in range(count):
        out[row].x, out[row].y = columns[0][row], columns[1][row]


cdef inline int leave_unsure(int count, unsigned char* answers) noexcept nogil:
    memset(answers, UNSURE, count)
    return count


# contact

cdef inline void store_manifolds(Findings* findings, int row,
                                 const Manifolds* found) noexcept nogil:
    store_verdict(findings, row, found.verdict)
    store_lanes(&findings.amounts[row], pick(found.verdict.hit, found.depth, splat(0)))
    store_vecs(findings.normal, row, if_hit(found.verdict, found.normal, 0))
    store_vecs(findings.first, row, if_hit(found.verdict, found.first, NAN))
    store_vecs(findings.second, row, if_hit(found.verdict, found.second, NAN))


cdef inline void find_disc_contacts(Block* blocks, int count, Findings* findings) noexcept nogil:
    cdef const double* a_radii = radii_of(blocks)
    cdef const double* b_radii = radii_of(blocks + 1)
    cdef Manifolds found
    cdef int vector, row
    for vector in range(vectors_in(count)):
        row = vector * LANES
        disc_contacts(load_positions(blocks, row), load_lanes(a_radii + row),
                      load_positions(blocks + 1, row), load_lanes(b_radii + row), &found)
        store_manifolds(findings, row, &found)


cdef inline void find_box_contacts(Block* blocks, int count, Findings* findings) noexcept nogil:
    cdef Manifolds found
    cdef Frames a, b
    cdef int side, vector, row
    for side in range(2):
        derive_bounds(blocks + side)
    for vector in range(vectors_in(count)):
        row = vector * LANES
        fetch_ahead(blocks, LANES * sizeof(Fields))
        fetch_ahead(blocks + 1, LANES * sizeof(Fields))
        a, b = load_frames(blocks, row), load_frames(blocks + 1, row)
        box_contacts(&a, &b, &found)
        store_manifolds(findings, row, &found)
    for side in range(2):
        if holds_placed_rects(blocks + side):  # one that is not turned has a Rect's own frame
            for row in range(count):
                if blocks[side].pose[2][row] == 0:
                    findings.answers[row] = UNSURE


cdef inline bint row_is_box(const Block* block, int row) noexcept nogil:
    return is_box_kind(block.listed[row].kind if block.source.form == LISTED else block.source.kind)


cdef inline bint find_ring_contacts(Block* blocks, int count, Findings* findings) noexcept nogil:
    cdef RingRows rows[2]
    cdef RingPair rings
    cdef Manifolds found
    cdef int vector, row
    if not find_ring_rows(blocks, rows):
        return False
    # Two boxes have a kernel of their own, which rounds differently.
    if blocks[0].source.form == LISTED or blocks[1].source.form == LISTED:
        for row in range(count):
            if row_is_box(blocks, row) and row_is_box(blocks + 1, row):
                blocks[blocks[1].source.form == LISTED].winding[row] = 0
    for vector in range(vectors_in(count)):
        row = vector * LANES
        load_ring_pair(rows, row, &rings)
        ring_contacts(&rings, &found)
        store_manifolds(findings, row, &found)
    return True


cdef inline int convex_contacts(Block* blocks, int count, ContactRows out) noexcept nogil:
    """Returns how many rows are unsure."""
    cdef int a_kind = blocks[0].source.kind, b_kind = blocks[1].source.kind, row
    cdef bint are_in_columns = blocks[0].source.vertex_count and blocks[1].source.vertex_count
    cdef Findings findings
    if are_in_columns and is_disc_kind(a_kind) and is_disc_kind(b_kind):
        find_disc_contacts(blocks, count, &findings)
    elif are_in_columns and is_box_kind(a_kind) and is_box_kind(b_kind):
        find_box_contacts(blocks, count, &findings)
    elif not find_ring_contacts(blocks, count, &findings):
        return leave_unsure(count, out.hit)
    memcpy(out.depth, findings.amounts, count * sizeof(double))
    write_vecs(findings.normal, count, out.normal)
    for row in range(count):
        out.points[2 * row] = vec(findings.first[0][row], findings.first[1][row])
        out.points[2 * row + 1] = vec(findings.second[0][row], findings.second[1][row])
    return pack_answers(findings.answers, count, out.hit)


# distance and closest_points

cdef inline int convex_gaps(Block* blocks, int count, unsigned char* answers, double* distances,
                            Vec* on_a, Vec* on_b) noexcept nogil:
    """Returns how many rows are unsure. The points may be NULL."""
    cdef RingRows rows[2]
    cdef RingPair rings
    cdef Findings findings
    cdef Gaps found
    cdef int vector, row
    if not find_ring_rows(blocks, rows):
        return leave_unsure(count, answers)
    for vector in range(vectors_in(count)):
        row = vector * LANES
        load_ring_pair(rows, row, &rings)
        ring_gaps(&rings, &found)
        if on_a != NULL:
            add_shared_points(&rings, &found)
        store_verdict(&findings, row, found.verdict)
        store_lanes(&findings.amounts[row], pick(found.verdict.miss, found.distance, splat(0)))
        store_vecs(findings.first, row, found.on_a)
        store_vecs(findings.second, row, found.on_b)
    memcpy(distances, findings.amounts, count * sizeof(double))
    if on_a != NULL:
        write_vecs(findings.first, count, on_a)
        write_vecs(findings.second, count, on_b)
    return pack_answers(findings.answers, count, answers)


# sweep

cdef inline void sweep_lanes(RingPair* rings, const Motions* motion, Impacts* found) noexcept nogil:
    """A row with a bad motion is left unsure, for the caller to refuse."""
    cdef Mask is_straight = is_zero(motion.turn)
    cdef Impacts turning
    rings.a.winding = pick(are_in_range(motion.move) & are_in_range(motion.pivot), rings.a.winding,
                           splat(0))
    found.verdict = no_verdict()
    if any_lane(is_straight):
        ring_sweeps(rings, motion.move, found)
    if not any_lane(~is_straight):
        return
    turning_sweeps(rings, motion, &turning)
    found.verdict = verdict_of((found.verdict.hit & is_straight) | turning.verdict.hit,
                               (found.verdict.miss & is_straight) | turning.verdict.miss)
    found.fraction = pick(is_straight, found.fraction, turning.fraction)
    found.point = v_pick(is_straight, found.point, turning.point)
    found.normal = v_pick(is_straight, found.normal, turning.normal)


cdef inline Mask are_in_range(Vecs v) noexcept nogil:
    return at_most(absolute(v.x), splat(MAX_MAGNITUDE)) & at_most(absolute(v.y),
                                                                  splat(MAX_MAGNITUDE))


cdef inline int convex_sweeps(Block* blocks, int count, unsigned char* answers,
                              ImpactRows out) noexcept nogil:
    """Of blocks of movers, targets, moves, turns and pivots. Returns how many rows are unsure."""
    cdef RingRows rows[2]
    cdef RingPair rings
    cdef Findings findings
    cdef Motions motion
    cdef Impacts found
    cdef int vector, row
    if not find_ring_rows(blocks, rows):
        return leave_unsure(count, answers)
    for vector in range(vectors_in(count)):
        row = vector * LANES
        load_ring_pair(rows, row, &rings)
        motion = motions_of(load_positions(blocks + 2, row), load_lanes(&blocks[3].field[0][row]),
                            load_positions(blocks + 4, row))
        sweep_lanes(&rings, &motion, &found)
        store_verdict(&findings, row, found.verdict)
        store_lanes(&findings.amounts[row], pick(found.verdict.hit, found.fraction, splat(1)))
        store_vecs(findings.normal, row, if_hit(found.verdict, found.normal, 0))
        store_vecs(findings.first, row, if_hit(found.verdict, found.point, NAN))
    memcpy(out.fraction, findings.amounts, count * sizeof(double))
    write_vecs(findings.normal, count, out.normal)
    write_vecs(findings.first, count, out.point)
    cdef int unsure = pack_answers(findings.answers, count, answers)
    for row in range(count):
        out.index[row] = 0 if answers[row] == HIT else -1
    return unsure
