# `signed_distance`, for one pair or for arrays, and its results.

cimport cython
cimport numpy as cnp
from libc.math cimport NAN, fabs, isnan

from collide._engine.base.aabb cimport magnitude
from collide._engine.base.constants cimport EXIT_SLACK, FEW_DISCS, MIN_MAGNITUDE
from collide._engine.base.vec cimport Vec, plus, vec
from collide._engine.distance.neighbours cimport discs_gap_error
from collide._engine.distance.signed cimport (
    SignedGap, discs_signed_gap, frees_disc, geom_signed_distance, normal_towards, out_of_reach,
    reversed_gap,
)
from collide._engine.index.bvh cimport NO_ITEM
from collide._engine.shape.build cimport plain_geom
from collide._engine.shape.fields cimport radius_in
from collide._engine.shape.geom cimport Geom
from collide._engine.shape.kind cimport COMPOUND, is_disc_kind
from collide._engine.shape.round_parts cimport round_parts_of
from collide._simd.block cimport BLOCK_ROWS, MISS, SINGLE, Block, Source, fields_in


@cython.final
cdef class SignedDistance(Result):
    """The gap between two shapes, or minus their depth, and its unit gradient as b moves."""

    cdef SignedGap fields

    _fields = ("distance", "normal")

    def __init__(self, distance, normal):
        read_pair(normal, "normal", &self.fields.normal)
        self.fields.distance = number(distance, "distance")

    def __eq__(self, other):
        return compare(self, other)

    def __hash__(self):
        return hash(tuple(self))

    @property
    def distance(self):
        return self.fields.distance

    @property
    def normal(self):
        return pair(self.fields.normal)


@cython.final
cdef class SignedDistances(Result):
    """Signed distances as arrays. Past `max_distance` the distance is inf and the normal zero."""

    cdef readonly cnp.ndarray distance
    cdef readonly cnp.ndarray normal

    _fields = SignedDistance._fields

    def __init__(self, distance, normal):
        self.distance, self.normal = distance, normal


cdef inline Vec block_centre(const Block* block, int row) noexcept nogil:
    return vec(block.field[0][row], block.field[1][row])


cdef inline double block_radius(const Block* block, int row) noexcept nogil:
    return radius_in(block.source.kind, fields_in(block, row))


cdef int is_among_few_discs(const Source* scene, const Source* queries) except -1 nogil:
    return (is_disc_kind(queries.kind) and scene.form == SINGLE and scene.kind == COMPOUND
            and 0 < scene.geom.count <= FEW_DISCS
            and round_parts_of(scene.geom).discs == scene.geom.count)


@cython.final
@cython.internal
cdef class SignedBatch(Batch):
    """Each of the quick ways settles the rows that it can, and leaves NaN in the others."""

    cdef double limit
    cdef double* distances
    cdef Vec* normals

    cdef void settle_disc_pairs(self, const Block* a, const Block* b, int count,
                                SignedGap* gaps) noexcept nogil:
        cdef double radii
        cdef int row
        for row in range(count):
            radii = block_radius(a, row) + block_radius(b, row)
            gaps[row] = discs_signed_gap(block_centre(a, row), block_centre(b, row), radii)
            if fabs(gaps[row].distance) <= discs_gap_error(radii):
                gaps[row].distance = NAN

    cdef int settle_among_discs(self, const Geom* scene, Block* queries, int count,
                                bint is_scene_first, SignedGap* gaps) except -1 nogil:
        cdef int nearest[BLOCK_ROWS]
        cdef double others[BLOCK_ROWS]
        cdef const Geom* disc
        cdef double radius, error
        cdef SignedGap gap
        cdef Vec centre
        cdef int row
        scene = plain_geom(scene)
        loops.find_nearest_of_few(queries, count, scene, nearest, others)
        for row in range(count):
            gaps[row].distance = NAN
            if nearest[row] == NO_ITEM:
                continue
            disc = scene.parts + nearest[row]
            centre, radius = block_centre(queries, row), block_radius(queries, row)
            gap = discs_signed_gap(disc.fields.position, centre, disc.radius + radius)
            # It exceeds both the error of the gap and the extra move that `frees_disc` makes.
            error = 4 * EXIT_SLACK * (magnitude(scene.box) + radius) + MIN_MAGNITUDE
            if (fabs(gap.distance) > error) & (others[row] + gap.distance > error) or (
                    gap.distance < -error and frees_disc(scene, centre, radius, gap)):
                gaps[row] = gap if is_scene_first else reversed_gap(gap)
        return 0

    cdef void settle_small_shapes(self, Block* blocks, int count, SignedGap* gaps) noexcept nogil:
        cdef unsigned char answers[BLOCK_ROWS]
        cdef double distances[BLOCK_ROWS]
        cdef int codes[BLOCK_ROWS]
        cdef BlockFeature feature
        cdef int row
        measure_block(blocks, blocks + 1, count, answers, distances, codes)
        for row in range(count):
            gaps[row].distance = distances[row] if answers[row] == MISS else NAN
            if gaps[row].distance <= self.limit:
                feature = feature_in(blocks, row, codes[row])
                gaps[row].normal = normal_towards(feature.vertex, feature.start, feature.end)
                if not feature.is_vertex_of_b:
                    gaps[row] = reversed_gap(gaps[row])

    cdef int run_block(self, Block* blocks, Py_ssize_t start, int count) except -1 nogil:
        cdef Block* a = blocks
        cdef Block* b = blocks + 1
        cdef SignedGap gaps[BLOCK_ROWS]
        cdef int row
        if is_disc_kind(a.source.kind) and is_disc_kind(b.source.kind):
            self.settle_disc_pairs(a, b, count, gaps)
        elif is_among_few_discs(a.source, b.source):
            self.settle_among_discs(a.source.geom, b, count, True, gaps)
        elif is_among_few_discs(b.source, a.source):
            self.settle_among_discs(b.source.geom, a, count, False, gaps)
        elif both_fit_blocks(a.source, b.source):
            self.settle_small_shapes(blocks, count, gaps)
        else:
            for row in range(count):
                gaps[row].distance = NAN
        for row in range(count):
            if gaps[row].distance > self.limit or is_absent(a, row) or is_absent(b, row):
                gaps[row] = out_of_reach()
            elif isnan(gaps[row].distance):
                geom_signed_distance(row_geom(a, row), row_geom(b, row), self.limit, gaps + row)
            self.distances[start + row] = gaps[row].distance
            self.normals[start + row] = plus(gaps[row].normal, vec(0, 0))  # no -0.0
        return 0


cdef SignedDistances signed_distances(object a, object b, double limit, object workers):
    cdef SignedBatch batch = SignedBatch.__new__(SignedBatch)
    cdef SignedDistances result = SignedDistances.__new__(SignedDistances)
    batch.prepare([shapes_operand(a, "a"), shapes_operand(b, "b")])
    result.distance = new_array(&batch.extent, cnp.NPY_DOUBLE, 0)
    result.normal = new_array(&batch.extent, cnp.NPY_DOUBLE, 1)
    batch.limit, batch.distances = limit, <double*>cnp.PyArray_DATA(result.distance)
    batch.normals = <Vec*>cnp.PyArray_DATA(result.normal)
    batch.execute(workers, False)
    return result


def signed_distance(a, b, *, max_distance=float("inf"), workers=1):
    """The `distance` between two shapes, or minus the depth of their overlap, and the `normal`
    along which moving `b` raises it fastest. Past `max_distance` they are inf and (0, 0).
    """
    cdef double limit = checked_limit(max_distance)
    if isinstance(a, ShapeArray) or isinstance(b, ShapeArray):
        return signed_distances(a, b, limit, workers)
    check_workers(workers)
    cdef Shape first = as_single(a, "a"), second = as_single(b, "b")  # they may come to own caches
    cdef SignedDistance result = SignedDistance.__new__(SignedDistance)
    geom_signed_distance(&first.geom, &second.geom, limit, &result.fields)
    return result
