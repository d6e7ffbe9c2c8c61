# Rays and fast movers: raycast and sweep, for one or for arrays.

cimport cython
from libc.math cimport INFINITY, fabs

from collide._engine.base.constants cimport MAX_TURN
from collide._engine.base.vec cimport Vec, vec
from collide._engine.cast.motion cimport Motion, motion_of
from collide._engine.cast.ray_passes cimport RayOptions, is_plain_cast, raycast_with_options
from collide._engine.cast.raycast cimport Hit, Ray, geom_raycast, is_direction, no_hit, ray_from
from collide._engine.cast.sweep cimport geom_sweep
from collide._engine.scene.scene cimport Scene, shape_scene
from collide._engine.shape.fields cimport in_range
from collide._engine.shape.geom cimport Geom
from collide._simd.block cimport BLOCK_ROWS, SINGLE, UNSURE, Block
from collide._simd.interface cimport ImpactRows

from functools import partial


@cython.internal
cdef class CastBatch(Batch):
    cdef HitColumns columns

    cdef object cast(self, type kind, object workers):
        """Runs the prepared batch, and returns its RayHits or SweepHits."""
        result = new_casts(kind, &self.extent, &self.columns)
        self.execute(workers, False)
        return result


cdef object ZERO = 0


cdef Vec checked_direction(object direction) except *:
    cdef Vec v
    read_pair(direction, "direction", &v)
    if not is_direction(v):
        raise ValueError(f"direction must be finite and not zero, but is ({v.x}, {v.y})")
    return v


cdef double checked_turn(object turn) except? -1:
    cdef double angle = number(turn, "turn")
    if not fabs(angle) <= MAX_TURN:
        raise ValueError(f"turn must be finite and within {MAX_TURN:g} radians, not {angle}")
    return angle


cdef inline RayOptions read_ray_options(object solid, object min_distance) except *:
    if solid is True and min_distance is ZERO:
        return RayOptions(True, 0)
    if type(solid) is not bool and is_many(solid, 0):
        raise TypeError(f"solid must be True or False, not {type(solid).__name__}")
    return RayOptions(solid, non_negative(min_distance, "min_distance"))


def check_point(str name, point):
    cdef Vec unused
    read_point(point, name, &unused)


cdef object points_operand(object points, str name, bint may_be_absent=False):
    if isinstance(points, Points):
        return points
    if isinstance(points, ShapeArray):
        raise TypeError(f"{name} must be points, not {type(points).__name__}")
    return numbers_operand(point_rows(points, name), name, 2, partial(check_point, name),
                           may_be_absent)


cdef object point_rows(object point, str name):
    """Many points as they are, and one in any form as a pair."""
    cdef Vec v
    if is_many_points(point) or is_masked(point):
        return point
    read_pair(point, name, &v)
    return v.x, v.y


cdef inline bint is_array_of_points(object value) except -1:
    return isinstance(value, ShapeArray) or is_many_points(value)


cdef inline bint is_hidden(object point) except -1:
    return type(point) is not tuple and is_masked(point) and point.mask.any()


cdef inline Vec vector_in(const Block* blocks, int row) noexcept nogil:
    return vec(blocks.field[0][row], blocks.field[1][row])


cdef inline bint is_point(Vec v) noexcept nogil:
    return in_range(v.x) & in_range(v.y)


cdef bint read_ray(object origin, object direction, object max_distance, Ray* ray,
                   double* limit) except -1:
    """Returns False if any argument is an array. A masked ray gets a limit that no hit is in."""
    cdef Vec start
    if is_array_of_points(origin) or is_array_of_points(direction) or (
            type(max_distance) is not float and is_many(max_distance, 0)):
        return False
    if is_hidden(origin) or is_hidden(direction):
        ray[0], limit[0] = ray_from(vec(0, 0), vec(1, 0)), -1
        return True
    read_point(origin, "origin", &start)
    ray[0], limit[0] = ray_from(start, checked_direction(direction)), checked_limit(max_distance)
    return True


cdef list ray_operands(object origin, object direction, object max_distance):
    return [points_operand(origin, "origin", True), numbers_operand(
        point_rows(direction, "direction"), "direction", 2, lambda row: checked_direction(row).x,
        True), numbers_operand(max_distance, "max_distance", 1, lambda row: checked_limit(row))]


cdef int ray_in_row(const Block* blocks, int row, Ray* ray, double* limit) except -1 nogil:
    """From the blocks of `ray_operands`. Returns False for an absent row."""
    cdef Vec origin = vector_in(blocks, row), direction = vector_in(blocks + 1, row)
    limit[0] = blocks[2].field[0][row]
    if is_absent(blocks, row) or is_absent(blocks + 1, row):
        return False
    if not (is_point(origin) and is_direction(direction) and limit[0] >= 0):
        refuse_row()
    ray[0] = ray_from(origin, direction)
    return True


cdef inline int cast_one_ray(const Geom* target, const Ray* ray, double limit, RayOptions options,
                             Hit* hit) except -1 nogil:
    if is_plain_cast(options):
        return geom_raycast(target, ray, limit, hit)
    return raycast_with_options(target, ray, limit, options, -1, hit)


cdef int read_ray_rows(const Block* blocks, int count, RayRows* rows) except -1 nogil:
    """From the blocks of `ray_operands`."""
    cdef double limit
    cdef int row
    rows.count = count
    for row in range(count):
        if not ray_in_row(blocks, row, rows.rays + row, &limit):
            limit = -1
        rows.hits[row], rows.ignored[row] = no_hit(limit), -1
    return 0


@cython.final
@cython.internal
cdef class RayBatch(CastBatch):
    cdef RayOptions options

    cdef int run_block(self, Block* blocks, Py_ssize_t start, int count) except -1 nogil:
        cdef RayRows rows
        cdef Scene scene
        cdef int row
        read_ray_rows(blocks + 1, count, &rows)
        if blocks.source.form == SINGLE:
            scene = shape_scene(blocks.source.geom)
            raycast_many(&scene, &rows, self.options)
        else:
            expect_every_row(blocks)
            for row in range(count):
                if is_absent(blocks, row) or rows.hits[row].reached < 0:
                    rows.hits[row] = no_hit(INFINITY)
                else:
                    cast_one_ray(row_geom(blocks, row), rows.rays + row, rows.hits[row].reached,
                                 self.options, rows.hits + row)
        for row in range(count):
            store_hit(&self.columns, start + row, rows.hits + row)
        return 0


def raycast(target, origin, direction, max_distance=float("inf"), *, solid=True, min_distance=0,
            workers=1):
    """Where a ray first meets the target, or None. `direction` has any length but zero.

    A ray that starts in the target hits at distance 0, with the normal (0, 0); or with
    `solid=False`, where it leaves. The ray counts from `min_distance` on.
    """
    cdef RayOptions options = read_ray_options(solid, min_distance)
    cdef Geom spare
    cdef Ray ray
    cdef Hit hit
    cdef double limit
    if (isinstance(target, ShapeArray)
            or not read_ray(origin, direction, max_distance, &ray, &limit)):
        batch = RayBatch()
        batch.options = options
        batch.prepare([shapes_operand(target, "target"),
                       *ray_operands(origin, direction, max_distance)])
        prefer_plain(batch.sources, batch.size)
        return batch.cast(RayHits, workers)
    check_workers(workers)
    cast_one_ray(geom_of(target, "target", &spare), &ray, limit, options, &hit)
    return single_cast(RayHit, &hit)


cdef int require_pivot() except -1:
    raise ValueError("a turn needs a pivot: the point, in world coordinates, to turn about")


cdef bint read_motion(object move, object turn, object pivot, Motion* motion) except -1:
    """Returns False if any argument is an array."""
    cdef Vec vector, centre = vec(0, 0)
    if is_array_of_points(move) or is_many(turn, 0) or (
            pivot is not None and is_array_of_points(pivot)):
        return False
    read_point(move, "motion", &vector)
    cdef double angle = checked_turn(turn)
    if pivot is not None:
        read_point(pivot, "pivot", &centre)
    elif angle != 0:
        require_pivot()
    motion[0] = motion_of(vector, angle, centre)
    return True


cdef list motion_operands(object move, object turn, object pivot):
    turns = numbers_operand(turn, "turn", 1, lambda row: checked_turn(row))
    if pivot is None and turns.array.any():
        require_pivot()
    return [points_operand(move, "motion"), turns,
            points_operand((0.0, 0.0) if pivot is None else pivot, "pivot")]


cdef int motion_in_row(const Block* blocks, int row, bint stops_at_penetration,
                       Motion* motion) except -1 nogil:
    """From the blocks of `motion_operands`. Returns False for an absent row."""
    cdef Vec move = vector_in(blocks, row), pivot = vector_in(blocks + 2, row)
    if is_absent(blocks, row) or is_absent(blocks + 2, row):
        return False
    if not (is_point(move) and is_point(pivot) and fabs(blocks[1].field[0][row]) <= MAX_TURN):
        refuse_row()
    motion[0] = motion_of(move, blocks[1].field[0][row], pivot)
    motion.stops_at_penetration = stops_at_penetration
    return True


cdef int read_sweep_rows(const Block* movers, const Block* blocks, int count,
                         bint stops_at_penetration, SweepRows* rows) except -1 nogil:
    """From the blocks of `motion_operands`."""
    cdef int row
    rows.count = count
    for row in range(count):
        rows.ignored[row] = -1
        rows.is_present[row] = not is_absent(movers, row) and motion_in_row(
            blocks, row, stops_at_penetration, rows.motions + row)
    return 0


@cython.final
@cython.internal
cdef class SweepBatch(CastBatch):
    cdef bint stops_at_penetration

    cdef int run_block(self, Block* blocks, Py_ssize_t start, int count) except -1 nogil:
        if blocks[1].source.form == SINGLE and not blocks[1].source.vertex_count:
            return self.sweep_at_scene(blocks, start, count)
        return self.sweep_pairs(blocks, start, count)

    cdef int sweep_pairs(self, Block* blocks, Py_ssize_t start, int count) except -1 nogil:
        cdef unsigned char answers[BLOCK_ROWS]
        cdef Motion motion
        cdef Hit hit
        cdef int row, unsure = loops.convex_sweeps(blocks, count, answers, ImpactRows(
            self.columns.reached + start, <Vec*>self.columns.point + start,
            <Vec*>self.columns.normal + start, self.columns.index + start))
        if not doubt_absent(blocks, MAX_OPERANDS, count, answers) and unsure == 0:
            return 0
        if are_many(unsure, count):
            expect_every_row(blocks)
            expect_every_row(blocks + 1)
        for row in range(count):
            if answers[row] != UNSURE:
                continue
            hit = no_hit(1)
            if (not is_absent(blocks, row)
                    and motion_in_row(blocks + 2, row, self.stops_at_penetration, &motion)
                    and not is_absent(blocks + 1, row)):
                geom_sweep(row_geom(blocks, row), motion, row_geom(blocks + 1, row), &hit)
            store_hit(&self.columns, start + row, &hit)
        return 0

    cdef int sweep_at_scene(self, Block* blocks, Py_ssize_t start, int count) except -1 nogil:
        cdef Scene scene = shape_scene(blocks[1].source.geom)
        cdef SweepRows rows
        cdef int row
        expect_every_row(blocks)
        read_sweep_rows(blocks, blocks + 2, count, self.stops_at_penetration, &rows)
        sweep_many(&scene, blocks, &rows)
        for row in range(count):
            store_hit(&self.columns, start + row, rows.hits + row)
        return 0


def sweep(a, motion, b, *, turn=0, pivot=None, stop_at_penetration=True, workers=1):
    """Where `a`, moving by `motion` and turning by `turn` about `pivot`, first hits `b`; or None.

    Touching while moving along or away is no hit. Starting overlapped is a hit at fraction 0,
    unless `stop_at_penetration` is false and the motion takes `a` no deeper.
    """
    cdef Motion path
    cdef Hit hit
    if (isinstance(a, ShapeArray) or isinstance(b, ShapeArray)
            or not read_motion(motion, turn, pivot, &path)):
        batch = SweepBatch()
        batch.stops_at_penetration = stop_at_penetration
        batch.prepare([shapes_operand(a, "a"), shapes_operand(b, "b"),
                       *motion_operands(motion, turn, pivot)])
        return batch.cast(SweepHits, workers)
    check_workers(workers)
    path.stops_at_penetration = stop_at_penetration
    mover, target = as_single(a, "a"), as_single(b, "b")
    geom_sweep(&mover.geom, path, &target.geom, &hit)
    return single_cast(SweepHit, &hit)
