# A world's queries for arrays of shapes or rays.

cimport cython
cimport numpy as cnp
from libc.stdint cimport int64_t
from libc.stdlib cimport free
from libc.string cimport memcpy

from collide._engine.base.constants cimport DEFAULT_MAX_PAIRS, DISCS_PER_QUERY
from collide._engine.base.memory cimport Buffer, append
from collide._engine.cast.ray_passes cimport RayOptions
from collide._engine.cast.raycast cimport Hit, Ray
from collide._engine.distance.neighbours cimport store_neighbours
from collide._engine.overlap.rule cimport Rule
from collide._engine.scene.rays cimport find_all_on_ray
from collide._engine.scene.scene cimport Scene, world_scene
from collide._engine.world.queries cimport find_hits, find_nearest, list_discs
from collide._engine.world.scope cimport Scope
from collide._simd.block cimport BLOCK_ROWS, Block

import numpy as np


cdef cnp.ndarray array_from(const Buffer* buffer, int dtype):
    """A copy of a buffer of 8-byte items."""
    cdef cnp.npy_intp count = buffer.count
    cdef cnp.ndarray array = cnp.PyArray_EMPTY(1, &count, dtype, 0)
    if count:
        memcpy(cnp.PyArray_DATA(array), buffer.items, count * 8)
    return array


@cython.internal
cdef class WorldBatch(CastBatch):
    """Made before the world is locked. Then set `scope.store`, and call `answer`."""

    cdef Scope scope
    cdef cnp.ndarray ignored
    cdef Buffer found
    cdef Buffer rows
    cdef bint is_cast
    cdef RayOptions options  # of rays

    def __dealloc__(self):
        free(self.found.items)
        free(self.rows.items)

    cdef int take(self, list operands, object mask, object ignore) except -1:
        self.scope.mask, self.scope.ignore = read_bits(mask, "mask"), -1
        self.ignored = read_ids(-1 if ignore is None else ignore)
        self.prepare(operands)
        shape = extent_tuple(&self.extent)
        self.prepare([*operands, numbers_operand(self.ignored, "ignore", 1, float)])
        if extent_tuple(&self.extent) != shape:
            raise ValueError(f"ignore must be one id, or one for each query: its shape "
                             f"{np.shape(self.ignored)} does not broadcast to {shape}")
        return 0

    cdef int64_t ignored_in(self, const Block* blocks, int row) noexcept nogil:
        return <int64_t>blocks[self.source_count - 1].field[0][row]

    cdef Scope scope_for(self, const Block* blocks, int row) noexcept nogil:
        cdef Scope scope = self.scope
        scope.ignore = self.ignored_in(blocks, row)
        return scope

    cdef int note_rows(self, Py_ssize_t row) except -1 nogil:
        """Notes that what was just found belongs to that row."""
        while self.rows.count < self.found.count:
            (<int64_t*>append(&self.rows, 1, sizeof(int64_t)))[0] = row
        return refuse_large_result() if self.rows.count > DEFAULT_MAX_PAIRS else 0

    cdef cnp.ndarray row_numbers(self):
        """(K,), or (K, axes) if the queries have several axes."""
        rows = array_from(&self.rows, cnp.NPY_INT64)
        if self.extent.ndim <= 1:
            return rows
        return np.column_stack(np.unravel_index(rows, extent_tuple(&self.extent)))

    cdef object answer(self, object workers):
        raise TypeError("WorldBatch is abstract")


@cython.final
@cython.internal
cdef class QueryBatch(WorldBatch):
    cdef Rule rule

    cdef int run_block(self, Block* blocks, Py_ssize_t start, int count) except -1 nogil:
        cdef Scope scope
        cdef int row
        for row in range(count):
            scope = self.scope_for(blocks, row)
            find_hits(&scope, row_geom(blocks, row), self.rule, &self.found)
            self.note_rows(start + row)
        return 0

    cdef object answer(self, object workers):
        self.execute(1, False)
        return np.column_stack([self.row_numbers(), array_from(&self.found, cnp.NPY_INT64)])


@cython.final
@cython.internal
cdef class NearestBatch(WorldBatch):
    cdef Py_ssize_t k
    cdef double limit
    cdef int64_t* ids
    cdef double* distances

    cdef int run_block(self, Block* blocks, Py_ssize_t start, int count) except -1 nogil:
        cdef Scope scope
        cdef Py_ssize_t row, at
        for row in range(count):
            scope, at = self.scope_for(blocks, row), (start + row) * self.k
            find_nearest(&scope, row_geom(blocks, row), self.k, self.limit, &self.found)
            store_neighbours(&self.found, self.k, self.ids + at, self.distances + at)
        return 0

    cdef object answer(self, object workers):
        cdef ShapeArray shapes = self.operands[0]
        cdef NearestDiscs discs = NearestDiscs.__new__(NearestDiscs)
        self.scope.ignore = -1
        if self.size >= BLOCK_ROWS and suits_disc_search(shapes, self.k) and list_discs(
                &self.scope, DISCS_PER_QUERY * self.size, &discs.targets):
            ignored = np.broadcast_to(self.ignored, shapes.shape).flatten()
            return discs.answer(shapes, False, ignored, self.k, self.limit, 1)
        result = unset_neighbours(shapes.shape, self.k)
        self.ids = <int64_t*>cnp.PyArray_DATA(result.ids)
        self.distances = <double*>cnp.PyArray_DATA(result.distances)
        self.execute(1, False)
        return result


@cython.final
@cython.internal
cdef class FirstHitBatch(WorldBatch):
    cdef int run_block(self, Block* blocks, Py_ssize_t start, int count) except -1 nogil:
        cdef Scene scene = world_scene(&self.scope)
        cdef RayRows rows
        cdef int row
        read_ray_rows(blocks, count, &rows)
        for row in range(count):
            rows.ignored[row] = self.ignored_in(blocks, row)
        raycast_many(&scene, &rows, self.options)
        for row in range(count):
            store_hit(&self.columns, start + row, rows.hits + row)
        return 0

    cdef object answer(self, object workers):
        return self.cast(RayHits, workers)


@cython.final
@cython.internal
cdef class EveryHitBatch(WorldBatch):
    cdef int run_block(self, Block* blocks, Py_ssize_t start, int count) except -1 nogil:
        cdef Scene scene
        cdef Scope scope
        cdef Ray ray
        cdef double limit
        cdef int row
        for row in range(count):
            scope = self.scope_for(blocks, row)
            if ray_in_row(blocks, row, &ray, &limit):
                scene = world_scene(&scope)
                find_all_on_ray(&scene, &ray, limit, self.options, &self.found)
                self.note_rows(start + row)
        return 0

    cdef object answer(self, object workers):
        cdef Extent flat
        cdef Py_ssize_t i
        self.execute(1, False)
        flat.ndim, flat.dims[0] = 1, self.found.count
        hits = new_casts(RayHits, &flat, &self.columns)
        for i in range(self.found.count):
            store_hit(&self.columns, i, <Hit*>self.found.items + i)
        return self.row_numbers(), hits


@cython.final
@cython.internal
cdef class ImpactBatch(WorldBatch):
    cdef bint stops_at_penetration

    cdef int run_block(self, Block* blocks, Py_ssize_t start, int count) except -1 nogil:
        cdef Scene scene = world_scene(&self.scope)
        cdef SweepRows rows
        cdef int row
        expect_every_row(blocks)
        read_sweep_rows(blocks, blocks + 1, count, self.stops_at_penetration, &rows)
        for row in range(count):
            rows.ignored[row] = self.ignored_in(blocks, row)
        sweep_many(&scene, blocks, &rows)
        for row in range(count):
            store_hit(&self.columns, start + row, rows.hits + row)
        return 0

    cdef object answer(self, object workers):
        return self.cast(SweepHits, workers)


cdef WorldBatch query_batch(object shapes, Rule rule, object mask, object ignore):
    cdef QueryBatch batch = QueryBatch()
    batch.rule = rule
    batch.take([shapes], mask, ignore)
    return batch


cdef WorldBatch nearest_batch(object shapes, Py_ssize_t k, double limit, object mask,
                              object ignore):
    cdef NearestBatch batch = NearestBatch()
    batch.k, batch.limit = k, limit
    batch.take([shapes], mask, ignore)
    return batch


cdef WorldBatch ray_batch(list rays, RayOptions options, bint every_hit, object mask,
                          object ignore):
    cdef WorldBatch batch = EveryHitBatch() if every_hit else <WorldBatch>FirstHitBatch()
    batch.is_cast, batch.options = True, options
    batch.take(rays, mask, ignore)
    return batch


cdef WorldBatch sweep_batch(object shapes, list motions, bint stops_at_penetration, object mask,
                            object ignore):
    cdef ImpactBatch batch = ImpactBatch()
    batch.is_cast, batch.stops_at_penetration = True, stops_at_penetration
    batch.take([shapes_operand(shapes, "shape"), *motions], mask, ignore)
    return batch
