# How far and how deep: distance, closest_points and contact, for one pair or for arrays.

cimport cython
cimport numpy as cnp
from libc.math cimport INFINITY, NAN

from collide._engine.base.constants cimport SMALL_OUTLINE
from collide._engine.base.vec cimport Vec, either, vec
from collide._engine.contact.contact cimport contact_of_meeting
from collide._engine.contact.manifold cimport Manifold
from collide._engine.distance.distance cimport geom_closest_points
from collide._engine.distance.edge cimport foot_on_edge, step_to_surfaces
from collide._engine.distance.signed cimport limited_distance
from collide._engine.lanes.one_pair cimport find_clear_shared_point
from collide._engine.overlap.intersects cimport meets
from collide._engine.overlap.rule cimport rule_of
from collide._engine.shape.fields cimport radius_in
from collide._engine.shape.geom cimport Geom
from collide._simd.block cimport (
    BLOCK_ROWS, HIT, MISS, UNSURE, Block, fields_in, next_vertex, vertex_in,
)
from collide._simd.interface cimport ContactRows


cdef double checked_limit(object max_distance) except? -1:
    cdef double limit = number(max_distance, "max_distance")
    if not limit >= 0:
        raise ValueError(f"max_distance must be 0 or more, not {limit}")
    return limit


cdef inline bint are_many(int unsure, int count) noexcept nogil:
    """Whether the rows that a convex loop left repay another loop over the whole block."""
    return 8 * unsure > count


cdef inline bint suits_brute_force(const Block* blocks, int count, int unsure) noexcept nogil:
    return are_many(unsure, count) and both_fit_blocks(blocks[0].source, blocks[1].source)


cdef inline bint doubt_absent(const Block* blocks, int operands, int count,
                              unsigned char* answers) noexcept nogil:
    """The loops take an absent row for zeros. Returns whether there is one."""
    cdef bint found = False
    cdef int operand, row
    for operand in range(operands):
        if blocks[operand].any_absent:
            found = True
            for row in range(count):
                answers[row] = UNSURE if blocks[operand].absent[row] else answers[row]
    return found


@cython.final
@cython.internal
cdef class DistanceBatch(Batch):
    cdef double limit
    cdef double* distances

    cdef int run_block(self, Block* blocks, Py_ssize_t start, int count) except -1 nogil:
        cdef double* out = self.distances + start
        cdef unsigned char answers[BLOCK_ROWS]
        cdef int row
        if not suits_brute_force(blocks, count,
                                 loops.convex_gaps(blocks, count, answers, out, NULL, NULL)):
            doubt_absent(blocks, 2, count, answers)
            for row in range(count):
                if answers[row] == UNSURE:
                    out[row] = limited_distance(row_geom(blocks, row), row_geom(blocks + 1, row),
                                                self.limit)
                out[row] = INFINITY if out[row] > self.limit else out[row]
            return 0
        measure_block(blocks, blocks + 1, count, answers, out, NULL)
        for row in range(count):
            if answers[row] == UNSURE:
                answers[row] = meets(row_geom(blocks, row), row_geom(blocks + 1, row))
        for row in range(count):
            out[row] *= answers[row] == MISS
            out[row] = INFINITY if out[row] > self.limit else out[row]
        if blocks[0].any_absent or blocks[1].any_absent:
            for row in range(count):
                if is_absent(blocks, row) or is_absent(blocks + 1, row):
                    out[row] = INFINITY
        return 0


cdef object distances(object a, object b, double limit, object workers):
    cdef DistanceBatch batch = DistanceBatch.__new__(DistanceBatch)
    batch.prepare([shapes_operand(a, "a"), shapes_operand(b, "b")])
    cdef cnp.ndarray result = new_array(&batch.extent, cnp.NPY_DOUBLE, 0)
    batch.limit, batch.distances = limit, <double*>cnp.PyArray_DATA(result)
    batch.execute(workers, both_fit_blocks(batch.sources, batch.sources + 1))
    return result


def distance(a, b, *, max_distance=float("inf"), workers=1):
    """The gap between two shapes: exactly 0 where they meet, and inf past `max_distance` or against
    an empty one.
    """
    cdef double limit = checked_limit(max_distance)
    cdef Geom spare_a, spare_b
    if isinstance(a, ShapeArray) or isinstance(b, ShapeArray):
        return distances(a, b, limit, workers)
    check_workers(workers)
    return limited_distance(geom_of(a, "a", &spare_a), geom_of(b, "b", &spare_b), limit)


cdef struct BlockFeature:
    # The vertex of one shape and the edge of the other that are nearest.
    Vec vertex
    Vec start
    Vec end
    bint is_vertex_of_b


cdef inline BlockFeature feature_in(const Block* blocks, int row, int code) noexcept nogil:
    """Reads a `feature_code`."""
    cdef int of_b = code // (SMALL_OUTLINE * SMALL_OUTLINE)
    cdef int edge = code // SMALL_OUTLINE % SMALL_OUTLINE
    cdef const Block* other = blocks + 1 - of_b
    return BlockFeature(vertex_in(blocks + of_b, code % SMALL_OUTLINE, row), vertex_in(
        other, edge, row), vertex_in(other, next_vertex(other, edge), row), of_b)


cdef inline void points_at(const Block* blocks, int row, int code, Vec* on_a,
                           Vec* on_b) noexcept nogil:
    """The closest points of a row that is apart."""
    cdef BlockFeature feature = feature_in(blocks, row, code)
    cdef Vec foot = foot_on_edge(feature.vertex, feature.start, feature.end)
    on_a[0] = either(feature.is_vertex_of_b, foot, feature.vertex)
    on_b[0] = either(feature.is_vertex_of_b, feature.vertex, foot)
    step_to_surfaces(on_a, radius_in(blocks[0].source.kind, fields_in(blocks, row)),
                     on_b, radius_in(blocks[1].source.kind, fields_in(blocks + 1, row)))


cdef inline int closest_of_pair(const Geom* a, const Geom* b, bint meet, Vec* on_a,
                                Vec* on_b) except -1 nogil:
    if meet and find_clear_shared_point(a, b, on_a):
        on_b[0] = on_a[0]
        return 0
    return geom_closest_points(a, b, meet, on_a, on_b)


@cython.final
@cython.internal
cdef class ClosestBatch(Batch):
    cdef Vec* on_a
    cdef Vec* on_b

    cdef int run_block(self, Block* blocks, Py_ssize_t start, int count) except -1 nogil:
        cdef unsigned char answers[BLOCK_ROWS]
        cdef double distances[BLOCK_ROWS]
        cdef int codes[BLOCK_ROWS]
        cdef Vec* on_a = self.on_a + start
        cdef Vec* on_b = self.on_b + start
        cdef const Geom* a
        cdef const Geom* b
        cdef int row
        cdef bint has_codes = suits_brute_force(blocks, count, loops.convex_gaps(
            blocks, count, answers, distances, on_a, on_b))
        if has_codes:
            measure_block(blocks, blocks + 1, count, answers, distances, codes)
        doubt_absent(blocks, 2, count, answers)
        for row in range(count):
            if has_codes and answers[row] == MISS:
                points_at(blocks, row, codes[row], on_a + row, on_b + row)
            elif has_codes or answers[row] == UNSURE:
                a, b = row_geom(blocks, row), row_geom(blocks + 1, row)
                closest_of_pair(a, b, answers[row] == HIT or meets(a, b), on_a + row, on_b + row)
        return 0


cdef tuple closest_arrays(object a, object b, object workers):
    cdef ClosestBatch batch = ClosestBatch.__new__(ClosestBatch)
    batch.prepare([shapes_operand(a, "a"), shapes_operand(b, "b")])
    cdef cnp.ndarray on_a = new_array(&batch.extent, cnp.NPY_DOUBLE, 1)
    cdef cnp.ndarray on_b = new_array(&batch.extent, cnp.NPY_DOUBLE, 1)
    batch.on_a, batch.on_b = <Vec*>cnp.PyArray_DATA(on_a), <Vec*>cnp.PyArray_DATA(on_b)
    batch.execute(workers, False)
    return on_a, on_b


def closest_points(a, b, *, workers=1):
    """A point on `a` and a point on `b` that are as near as any; one shared point if they meet.

    Against an empty shape the points are NaN.
    """
    cdef Geom spare_a, spare_b
    cdef Vec on_a, on_b
    if isinstance(a, ShapeArray) or isinstance(b, ShapeArray):
        return closest_arrays(a, b, workers)
    check_workers(workers)
    cdef const Geom* first = geom_of(a, "a", &spare_a)
    cdef const Geom* second = geom_of(b, "b", &spare_b)
    closest_of_pair(first, second, meets(first, second), &on_a, &on_b)
    return (on_a.x, on_a.y), (on_b.x, on_b.y)


cdef inline void store_contact(ContactRows out, int row, const Manifold* found) noexcept nogil:
    out.normal[row], out.depth[row] = found.normal, found.depth
    out.points[2 * row], out.points[2 * row + 1] = found.first, found.second


@cython.final
@cython.internal
cdef class ContactBatch(Batch):
    cdef unsigned char* hit
    cdef Vec* normal
    cdef double* depth
    cdef Vec* points

    cdef int run_block(self, Block* blocks, Py_ssize_t start, int count) except -1 nogil:
        cdef ContactRows out = ContactRows(self.hit + start, self.normal + start,
                                           self.depth + start, self.points + 2 * start)
        cdef unsigned char meeting[BLOCK_ROWS]
        cdef Manifold found
        cdef int unsure = loops.convex_contacts(blocks, count, out), row
        if not doubt_absent(blocks, 2, count, out.hit) and unsure == 0:
            return 0
        if are_many(unsure, count):
            block_hits(blocks, blocks + 1, count, rule_of(True, 0), meeting)
        for row in range(count):
            if out.hit[row] != UNSURE:
                continue
            out.hit[row] = meeting[row] if are_many(unsure, count) else meets(
                row_geom(blocks, row), row_geom(blocks + 1, row))
            if out.hit[row]:
                contact_of_meeting(row_geom(blocks, row), row_geom(blocks + 1, row), &found)
            else:
                found.normal, found.depth = vec(0, 0), 0
                found.first = found.second = vec(NAN, NAN)
            store_contact(out, row, &found)
        return 0


cdef Contacts contacts(object a, object b, object workers):
    cdef ContactBatch batch = ContactBatch.__new__(ContactBatch)
    cdef Contacts result = Contacts.__new__(Contacts)
    batch.prepare([shapes_operand(a, "a"), shapes_operand(b, "b")])
    result.hit = new_array(&batch.extent, cnp.NPY_BOOL, 0)
    result.normal = new_array(&batch.extent, cnp.NPY_DOUBLE, 1)
    result.depth = new_array(&batch.extent, cnp.NPY_DOUBLE, 0)
    result.points = new_array(&batch.extent, cnp.NPY_DOUBLE, 2)
    batch.hit = <unsigned char*>cnp.PyArray_DATA(result.hit)
    batch.normal = <Vec*>cnp.PyArray_DATA(result.normal)
    batch.depth = <double*>cnp.PyArray_DATA(result.depth)
    batch.points = <Vec*>cnp.PyArray_DATA(result.points)
    batch.execute(workers, both_fit_blocks(batch.sources, batch.sources + 1))
    return result


def contact(a, b, *, workers=1):
    """The shortest move of `b` after which the two just touch, or None if they are apart."""
    if isinstance(a, ShapeArray) or isinstance(b, ShapeArray):
        return contacts(a, b, workers)
    check_workers(workers)
    cdef Shape first = as_single(a, "a"), second = as_single(b, "b")  # they may come to own pieces
    if not meets(&first.geom, &second.geom):
        return None
    cdef Contact result = Contact.__new__(Contact)
    contact_of_meeting(&first.geom, &second.geom, &result.fields)
    return result
