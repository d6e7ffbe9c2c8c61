# `scan`: lidar distances for many poses, in one scene or in an array of scenes.

cimport cython
cimport numpy as cnp
from libc.math cimport fabs
from libc.stdint cimport int64_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memcmp, memcpy, memset

from collide._engine.base.aabb cimport AABB
from collide._engine.base.constants cimport MANY_PARTS, MAX_ANGLE, MAX_BEAMS, MAX_PARTS
from collide._engine.base.memory cimport CACHE_LINE, aligned, allocate
from collide._engine.base.rotation cimport Pose
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.vec cimport vec
from collide._engine.index.bvh cimport BVH, build_bvh
from collide._engine.scene.beams cimport Beams, build_beams, padded_count
from collide._engine.scene.lidar cimport draw_listed, draw_scene, draw_shape, flush_quads
from collide._engine.scene.scene cimport Scene, shape_scene
from collide._engine.scene.sensor cimport MAX_QUADS, Quads, Sensor, read_sensor, start_sensor
from collide._engine.shape.build cimport copy_geom, plain_geom, release
from collide._engine.shape.fields cimport pose_is_valid
from collide._engine.shape.geom cimport Geom, clear
from collide._engine.shape.kind cimport COMPOUND, GRID, is_box_kind
from collide._simd.block cimport BLOCK_ROWS, Block, Source
from collide._simd.load cimport load_rows

from math import prod

import numpy as np


@cython.final
@cython.internal
cdef class BeamTable:
    cdef cnp.ndarray angles
    cdef Beams* beams  # NULL if there are none

    def __cinit__(self, cnp.ndarray angles):
        self.angles = angles.copy()
        cdef const double[::1] copied = self.angles
        for i in range(copied.shape[0]):
            if not fabs(copied[i]) <= MAX_ANGLE:
                raise ValueError(f"beams row {i}: an angle must be finite and within 1e9, "
                                 f"but is {copied[i]}")
        if copied.shape[0]:
            self.beams = build_beams(&copied[0], copied.shape[0])

    def __dealloc__(self):
        free(self.beams)


# A robot scans with the same beams call after call, and sorting them costs more than a scan.
cdef list latest_beams = [None]


cdef BeamTable beam_table(object beams):
    cdef cnp.ndarray angles = real_array(beams, "beams")
    if angles.ndim != 1:
        raise ValueError(
            f"beams must be a 1-D array of angles, not of the shape {np.shape(angles)}")
    if angles.shape[0] > MAX_BEAMS:
        raise ValueError(f"beams: over the limit of {<int>MAX_BEAMS:,} beams")
    angles = cnp.PyArray_FROM_OTF(angles, cnp.NPY_DOUBLE, cnp.NPY_ARRAY_CARRAY_RO)
    cdef BeamTable table = latest_beams[0]
    if table is None or table.angles.shape[0] != angles.shape[0] or memcmp(
            cnp.PyArray_DATA(table.angles), cnp.PyArray_DATA(angles), 8 * angles.shape[0]):
        table = latest_beams[0] = BeamTable(angles)
    return table


cdef struct ScanPose:
    double x
    double y
    double angle
    double max_distance
    int64_t ignored
    int64_t scene  # its number, in an array of scenes


cdef object SCAN_POSE = np.dtype("f8, f8, f8, f8, i8, i8")


cdef int check_scan_pose(const ScanPose* pose) except -1:
    cdef Pose unused
    if not pose_is_valid(pose.x, pose.y, pose.angle):
        read_pose(pose.x, pose.y, pose.angle, &unused)
    if not pose.max_distance >= 0:
        checked_limit(pose.max_distance)
    return 0


@cython.internal
cdef class Scan(Task):
    """Call `read`, set `scene`, and call `distances`."""

    cdef BeamTable table
    cdef tuple shape  # of the poses
    cdef Py_ssize_t count
    cdef ScanPose* poses
    cdef ScanPose one_pose
    cdef cnp.ndarray many_poses
    cdef Scene scene
    cdef double* out

    cdef int read(self, x, y, angle, beams, max_distance, ignore, scenes) except -1:
        """`scenes` is an array of the scenes' numbers, or 0."""
        self.table, self.shape = beam_table(beams), ()
        if (type(scenes) is not int or is_many(x, 0) or is_many(y, 0) or is_many(angle, 0)
                or is_many(max_distance, 0) or (ignore is not None and is_many(ignore, 0))):
            return self.read_many([
                real_array(x, "x"), real_array(y, "y"), real_array(angle, "angle"),
                real_array(max_distance, "max_distance"),
                read_ids(-1 if ignore is None else ignore), scenes])
        self.count, self.poses = 1, &self.one_pose
        self.one_pose = ScanPose(number(x, "x"), number(y, "y"), number(angle, "angle"),
                                 number(max_distance, "max_distance"),
                                 -1 if ignore is None else read_id(ignore), 0)
        return check_scan_pose(self.poses)

    cdef int read_many(self, list columns) except -1:
        cdef Py_ssize_t row = 0
        try:
            self.shape = np.broadcast(*columns).shape
        except ValueError:
            shapes = ", ".join([str(np.shape(column)) for column in columns])
            raise ValueError("x, y, angle, max_distance, ignore and the scenes must broadcast "
                             f"together, but have the shapes {shapes}") from None
        self.many_poses = np.empty(self.shape, SCAN_POSE)
        for name, column in zip(SCAN_POSE.names, columns):
            self.many_poses[name] = column
        self.count = cnp.PyArray_SIZE(self.many_poses)
        self.poses = <ScanPose*>cnp.PyArray_DATA(self.many_poses)
        try:
            for row in range(self.count):
                check_scan_pose(self.poses + row)
        except ValueError as error:
            index = tuple(map(int, np.unravel_index(row, self.shape)))
            raise ValueError(f"row {index[0] if len(index) == 1 else index}: {error}") from None
        return 0

    cdef int check_ignored_indices(self, Py_ssize_t length) except -1:
        cdef Py_ssize_t row
        for row in range(self.count):
            if length == 0 and self.poses[row].ignored != -1:
                raise ValueError(
                    "ignore must be -1, since the scene has no shapes or parts to name")
            if not -1 <= self.poses[row].ignored < length:
                raise ValueError(f"ignore must be -1 or an index in a scene of {length}, but is "
                                 f"{self.poses[row].ignored}")
        return 0

    cdef int draw(self, Sensor* sensor, const ScanPose* pose, void* scratch) except -1 nogil:
        cdef Scene scene = self.scene
        scene.scope.ignore = pose.ignored
        return draw_scene(sensor, &scene)

    cdef int scan_chunks(self, void* scratch) except -1 nogil:
        cdef Py_ssize_t start, stop, row
        cdef const ScanPose* pose
        cdef Py_ssize_t beams = self.table.beams.count
        cdef size_t size = sizeof(Sensor) + 2 * CACHE_LINE + padded_count(beams) * sizeof(double)
        cdef void* memory = allocate(1, size)
        cdef Sensor* sensor = <Sensor*>aligned(memory)
        memset(&sensor.quads, 0, sizeof(Quads))  # the vector loop reads past the last quad
        sensor.beams, sensor.depths = self.table.beams, <double*>aligned(sensor + 1)
        sensor.draw_quads, sensor.draw_grid = loops.draw_quads, scan_grid
        try:
            while self.claim(&start, &stop):
                for row in range(start, stop):
                    pose = self.poses + row
                    start_sensor(sensor, vec(pose.x, pose.y), pose.angle, pose.max_distance)
                    self.draw(sensor, pose, scratch)
                    flush_quads(sensor)
                    read_sensor(sensor, self.out + row * beams)
        finally:
            free(memory)
        return 0

    cdef int work(self) except -1 nogil:
        return self.scan_chunks(NULL)

    cdef cnp.ndarray distances(self, int workers):
        cdef Py_ssize_t beams = self.table.angles.shape[0]
        cdef cnp.ndarray result = np.empty(self.shape + (beams,))
        self.out = <double*>cnp.PyArray_DATA(result)
        if beams:
            self.run(self.count, max(BEAMS_A_CHUNK // beams, 1), workers)
        return result


cdef enum:
    BEAMS_A_CHUNK = 4096
    POSES_PER_BVH = 8  # building one costs about as much as going through a scene so many times


cdef struct SceneRows:
    # One thread's view of an array of scenes, with copies of the rows of the latest one.
    Block* block
    int64_t scene  # whose rows those are, or -1
    Geom* shapes
    BVH* tree


cdef int draw_block_boxes(Sensor* sensor, const Block* block, int count,
                          int64_t ignored) except -1 nogil:
    """Their corners are columns already, so no row need be made a shape."""
    cdef Quads* quads = &sensor.quads
    cdef int start = 0, corner, i
    while start < count:
        quads.count = min(count - start, <int>MAX_QUADS)
        for corner in range(4):
            memcpy(quads.x[corner], &block.x[corner][start], quads.count * sizeof(double))
            memcpy(quads.y[corner], &block.y[corner][start], quads.count * sizeof(double))
        if start <= ignored < start + quads.count:
            quads.skipped = <uint64_t>1 << (ignored - start)
        if block.any_absent:
            for i in range(quads.count):
                quads.skipped |= <uint64_t>is_absent(block, start + i) << i
        flush_quads(sensor)
        start += MAX_QUADS
    return 0


@cython.final
@cython.internal
cdef class ArrayScan(Scan):
    cdef Source source
    cdef Py_ssize_t length  # of a scene
    cdef bint is_of_boxes
    cdef bint keeps_rows  # whether runs of poses share a scene, so that copying its rows pays
    cdef bint indexes_rows

    cdef int load_rows(self, SceneRows* rows, int64_t scene, Py_ssize_t start) except -1 nogil:
        """Returns how many."""
        cdef int count = min(self.length - start, <Py_ssize_t>BLOCK_ROWS)
        load(rows.block, scene * self.length + start, NULL, count)
        expect_every_row(rows.block)
        return count

    cdef int keep_scene(self, SceneRows* rows, int64_t scene) except -1 nogil:
        cdef Py_ssize_t start = 0, i
        cdef AABB* boxes
        free(rows.tree)
        rows.tree, rows.scene = NULL, scene
        while start < self.length:
            for i in range(self.load_rows(rows, scene, start)):
                copy_geom(rows.shapes + start + i, row_geom(rows.block, i))
            start += BLOCK_ROWS
            check_interrupt(BLOCK_ROWS)
        if self.indexes_rows:
            boxes = <AABB*>allocate(self.length, sizeof(AABB))
            try:
                for i in range(self.length):
                    boxes[i] = rows.shapes[i].box
                rows.tree = build_bvh(boxes, self.length)
            finally:
                free(boxes)
        return 0

    cdef int draw(self, Sensor* sensor, const ScanPose* pose, void* scratch) except -1 nogil:
        cdef SceneRows* rows = <SceneRows*>scratch
        cdef Py_ssize_t start = 0, i
        check_interrupt(1 if self.indexes_rows else self.length)
        if self.is_of_boxes and not self.indexes_rows:
            while start < self.length:
                if rows.scene != pose.scene or self.length > BLOCK_ROWS:
                    self.load_rows(rows, pose.scene, start)
                    loops.derive_vertices(rows.block)
                draw_block_boxes(sensor, rows.block, min(self.length - start, <int>BLOCK_ROWS),
                                 pose.ignored - start)
                start, rows.scene = start + BLOCK_ROWS, pose.scene
            return 0
        if not self.keeps_rows:
            while start < self.length:
                for i in range(self.load_rows(rows, pose.scene, start)):
                    if start + i != pose.ignored:
                        draw_shape(sensor, row_geom(rows.block, i))
                start += BLOCK_ROWS
            return 0
        if rows.scene != pose.scene:
            self.keep_scene(rows, pose.scene)
        if rows.tree != NULL:
            return draw_listed(sensor, rows.shapes, rows.tree, pose.ignored)
        for i in range(self.length):
            if i != pose.ignored:
                draw_shape(sensor, rows.shapes + i)
        return 0

    cdef int work(self) except -1 nogil:
        cdef Py_ssize_t count = self.length if self.keeps_rows else 0, i
        cdef void* memory = allocate(1, CACHE_LINE + sizeof(Block) + count * sizeof(Geom))
        cdef SceneRows rows
        rows.block, rows.scene, rows.tree = <Block*>aligned(memory), -1, NULL
        rows.shapes = <Geom*>(rows.block + 1)
        open_block(rows.block, &self.source)
        for i in range(count):
            clear(rows.shapes + i)
        try:
            return self.scan_chunks(&rows)
        finally:
            for i in range(count):
                release(rows.shapes + i)
            close_block(rows.block)
            free(rows.tree)
            free(memory)

    cdef cnp.ndarray distances_in(self, ShapeArray scenes, int workers):
        cdef Py_ssize_t runs = 1, row
        self.length = scenes.extent.dims[scenes.extent.ndim - 1]
        if self.length > MAX_PARTS:
            raise ValueError(f"scene: over the limit of {<int>MAX_PARTS:,} shapes")
        self.check_ignored_indices(self.length)
        self.keep(scenes.bind(&self.source, &scenes.extent))
        for row in range(1, self.count):
            runs += self.poses[row].scene != self.poses[row - 1].scene
        self.is_of_boxes = is_box_kind(self.source.kind) and self.source.vertex_count == 4
        self.indexes_rows = self.count >= POSES_PER_BVH * runs and self.length > MANY_PARTS
        self.keeps_rows = self.indexes_rows or (self.count >= 2 * runs and not self.is_of_boxes)
        try:
            return self.distances(workers)
        except BadRowError:
            scenes.name_bad_row()
            raise


def scan(scene, x, y, angle, beams, max_distance=float("inf"), *, ignore=None, workers=1):
    """Lidar: the distance along each beam from each pose, shaped (..., len(beams)).

    `beams` are angles from the heading, and a miss is `max_distance`. `scene` is one shape, or an
    array whose last axis is a scene and whose other axes broadcast with the poses. `ignore` is an
    index in the scene for each pose, such as the robot's own body, or -1 for none.
    """
    cdef int threads = check_workers(workers)
    cdef ArrayScan of_array
    scene = shapes_argument(scene, "scene")
    if isinstance(scene, ShapeArray):
        if scene.ndim == 0:
            raise ValueError("scene must be one shape, or an array with at least one axis")
        of_array, leading = ArrayScan(), scene.shape[:scene.ndim - 1]
        of_array.read(x, y, angle, beams, max_distance, ignore,
                      np.arange(prod(leading)).reshape(leading) if leading else 0)
        return of_array.distances_in(scene, threads)
    cdef const Geom* g = &(<Shape>scene).geom
    cdef Scan of_shape = Scan()
    of_shape.read(x, y, angle, beams, max_distance, ignore, 0)
    if ignore is not None:
        nesting = nesting_of(scene)
        of_shape.check_ignored_indices(len(nesting[3]) if nesting else g.count
                                       if g.kind == COMPOUND else 0 if g.kind == GRID else 1)
    of_shape.scene = shape_scene(plain_geom(g))
    return of_shape.distances(threads)
