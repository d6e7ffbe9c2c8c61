# Adds and moves many of a world's objects in one call: all of them, or none.

cimport cython
cimport numpy as cnp
from libc.stdint cimport uint64_t

from collide._engine.base.constants cimport MAX_OBJECTS
from collide._engine.base.rotation cimport Pose, pose_at
from collide._engine.base.vec cimport vec
from collide._engine.index.filter cimport CollisionFilter
from collide._engine.shape.geom cimport Geom
from collide._engine.shape.kind cimport COMPOUND
from collide._engine.world.store cimport (
    Entry, Store, can_pose, commit_staged, discard_staged, entry_at, set_pose, stage,
    suits_every_object,
)
from collide._simd.block cimport BLOCK_ROWS

import numpy as np


cdef inline double number_at(cnp.ndarray column, Py_ssize_t row) noexcept:
    return (<double*>cnp.PyArray_DATA(column))[row]


cdef inline const double* numbers_from(cnp.ndarray column, Py_ssize_t row) noexcept:
    return <double*>NULL if column is None else <double*>cnp.PyArray_DATA(column) + row


cdef inline uint64_t bits_at(cnp.ndarray column, Py_ssize_t row) noexcept:
    return (<uint64_t*>cnp.PyArray_DATA(column))[row]


@cython.final
@cython.internal
cdef class Additions:
    """The arguments of `add`, read before the world is locked: one shape or an array of them."""

    cdef object shapes
    cdef tuple shape
    cdef list columns

    def __cinit__(self, shapes, group, mask, static, x, y, angle):
        if isinstance(shapes, ShapeArray):
            self.shapes, self.shape = shapes.ravel(), shapes.shape
        else:
            self.shapes = shapes
            self.shape = np.broadcast_shapes(*map(np.shape, (group, mask, static, x, y, angle)))
        if np.prod(self.shape, dtype=float) > <int>MAX_OBJECTS:
            raise ValueError(f"over the limit of {<int>MAX_OBJECTS:,} objects in one call")
        self.columns = [
            spread_numbers(x, "x", self.shape), spread_numbers(y, "y", self.shape),
            spread_numbers(angle, "angle", self.shape), spread_bits(group, "group", self.shape),
            spread_bits(mask, "mask", self.shape), spread_numbers(static, "static", self.shape),
        ]

    cdef cnp.ndarray add_to(self, Store* store, dict nestings):
        cdef cnp.ndarray x, y, angle, group, mask, static
        x, y, angle, group, mask, static = self.columns
        cdef RowReader reader = None if isinstance(self.shapes, Shape) else RowReader(self.shapes)
        cdef const Geom* base
        cdef const Entry* entry
        cdef CollisionFilter filter
        cdef Pose pose
        cdef Py_ssize_t count = cnp.PyArray_SIZE(x), row
        ids, nested = np.arange(store.next_id, store.next_id + count).reshape(self.shape), {}
        try:
            for row in range(count):
                base = (<const Geom*>&(<Shape>self.shapes).geom if reader is None
                        else reader.geom(row))
                pose = pose_at(number_at(x, row), number_at(y, row), number_at(angle, row))
                filter.group, filter.mask = bits_at(group, row), bits_at(mask, row)
                entry = stage(store, base, pose, filter, number_at(static, row) != 0)
                if not can_pose(entry, pose.position, pose.angle):
                    refuse_pose_row(row, pose.position.x, pose.position.y, pose.angle)
                if base.kind == COMPOUND and (
                        nesting := nesting_of(self.shapes if reader is None else self.shapes[row])):
                    nested[entry.id] = nesting
            nestings.update(nested)
            commit_staged(store)
        finally:
            discard_staged(store)
        return ids


cdef int check_moves(const Store* store, const int* slots, Py_ssize_t count, const double* x,
                     const double* y, const double* angles) except -1:
    cdef Py_ssize_t row
    cdef double angle
    for row in range(count):
        if suits_every_object(store, vec(x[row], y[row]), angles[row] if angles != NULL else 0):
            continue
        angle = angles[row] if angles != NULL else entry_at(store, slots[row]).pose.angle
        if not can_pose(entry_at(store, slots[row]), vec(x[row], y[row]), angle):
            refuse_pose_row(row, x[row], y[row], angle)
    return 0


cdef int move_block(Store* store, const int* slots, int count, const double* x, const double* y,
                    const double* angles) except -1:
    cdef double cosines[BLOCK_ROWS]
    cdef double sines[BLOCK_ROWS]
    cdef Pose pose
    cdef int row
    if angles != NULL:
        loops.find_axes(angles, count, cosines, sines)
    for row in range(count):
        if angles == NULL:
            pose = entry_at(store, slots[row]).pose
        else:
            pose.angle, pose.axis = angles[row], vec(cosines[row], sines[row])
        pose.position = vec(x[row], y[row])
        set_pose(store, slots[row], &pose)
    return 0


cdef int move_many(Store* store, cnp.ndarray slots, cnp.ndarray x, cnp.ndarray y,
                   cnp.ndarray angle) except -1:
    """`angle` is None to keep the angles."""
    cdef const int* slot = <int*>cnp.PyArray_DATA(slots)
    cdef Py_ssize_t count = slots.shape[0], start = 0
    check_moves(store, slot, count, numbers_from(x, 0), numbers_from(y, 0), numbers_from(angle, 0))
    while start < count:
        move_block(store, slot + start, min(count - start, <Py_ssize_t>BLOCK_ROWS),
                   numbers_from(x, start), numbers_from(y, start), numbers_from(angle, start))
        start += BLOCK_ROWS
    return 0
