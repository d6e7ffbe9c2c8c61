# Adds, moves, regroups and reshapes many of a world's objects in one call: all of them, or none.

cimport cython
cimport numpy as cnp
from libc.stdint cimport int64_t, uint64_t
from libc.stdlib cimport free

from collide._engine.base.constants cimport MAX_OBJECTS
from collide._engine.base.memory cimport allocate_zeros
from collide._engine.base.rotation cimport Pose, pose_at
from collide._engine.base.shared cimport Shared, drop_owner
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.vec cimport Vec, largest, unit, vec
from collide._engine.index.filter cimport CollisionFilter, filter_of
from collide._engine.index.proxies cimport own_proxy
from collide._engine.shape.fields cimport in_range
from collide._engine.shape.geom cimport Geom
from collide._engine.shape.kind cimport COMPOUND
from collide._engine.world.entry cimport (
    Entry, can_pose, entry_like, is_modest_pose, new_object, prefetch_entry,
)
from collide._engine.world.store cimport (
    Store, commit_filter, commit_pose, commit_replacement, commit_staged, discard_staged, entry_at,
    has_pose, make_room, own_entry, stage,
)
from collide._simd.block cimport BLOCK_ROWS

import numpy as np


cdef object shapes_argument(object shapes, str name="shapes"):
    """A Shape or a ShapeArray, from anything that `add` takes."""
    if isinstance(shapes, (list, tuple)) and not (
            is_pair(shapes) and not isinstance(shapes[0], Shape)):
        return Shapes(shapes)
    return shapes if isinstance(shapes, ShapeArray) else as_single(shapes, name)


@cython.final
@cython.internal
cdef class ShapeColumn:
    """A shape for each row of a call: the same one, or the rows of an array."""

    cdef object shapes
    cdef RowReader reader

    def __cinit__(self, shapes):
        self.shapes = shapes.ravel() if isinstance(shapes, ShapeArray) else shapes
        self.reader = RowReader(self.shapes) if isinstance(shapes, ShapeArray) else None

    cdef const Geom* geom(self, Py_ssize_t row) except NULL:
        if self.reader is None:
            return &(<Shape>self.shapes).geom
        return self.reader.geom(row)

    cdef tuple nesting(self, Py_ssize_t row):
        return nesting_of(self.shapes if self.reader is None else self.shapes[row])


@cython.final
@cython.internal
cdef class Nestings:
    """How the compounds that have compounds as parts are nested, which a Geom does not keep."""

    cdef dict by_id
    cdef bint is_shared  # with a copy of the world, so that it must be copied before it changes

    def __cinit__(self):
        self.by_id = {}

    cdef Nestings copy(self):
        cdef Nestings twin = Nestings.__new__(Nestings)
        twin.by_id = self.by_id
        twin.is_shared = self.is_shared = True
        return twin

    cdef int update(self, dict changes) except -1:
        """None takes an id away."""
        for id, nesting in changes.items():
            if nesting is self.by_id.get(id):
                continue
            if self.is_shared:
                self.by_id, self.is_shared = self.by_id.copy(), False
            if nesting is None:
                del self.by_id[id]
            else:
                self.by_id[id] = nesting
        return 0


cdef int64_t add_object(Store* store, Nestings nestings, const Entry* model, Shape shape) except -1:
    """Returns its id."""
    try:
        check_placed(&stage(store, model, &shape.geom).placed)
        if (nesting := nesting_of(shape)) is not None:
            nestings.update({store.next_id: nesting})
        commit_staged(store)
    finally:
        discard_staged(store)
    return store.last_id


cdef Vec unit_side(Vec side) except *:
    """The value to store for a `one_way` argument."""
    if not (in_range(side.x) and in_range(side.y)):
        raise ValueError(f"one_way must be finite and within 1e50, but is ({side.x}, {side.y})")
    return unit(vec(side.x + 0.0, side.y + 0.0)) if largest(side) > 0 else vec(0, 0)


@cython.final
@cython.internal
cdef class Additions:
    """The arguments of `add`, read before the world is locked."""

    cdef ShapeColumn shapes
    cdef tuple shape
    cdef const double[::1] x, y, angle, static, one_way
    cdef const uint64_t[::1] group, mask

    def __cinit__(self, shapes, group, mask, static, x, y, angle, one_way):
        cdef Vec side
        if one_way is not None:
            if not is_many_points(one_way):
                read_pair(one_way, "one_way", &side)
                one_way = side.x, side.y
            one_way = real_array(one_way, "one_way")
            if one_way.shape[one_way.ndim - 1] != 2:
                raise ValueError(f"one_way must have the shape (..., 2), not {one_way.shape}")
        if isinstance(shapes, ShapeArray):
            self.shape = shapes.shape
        else:
            self.shape = np.broadcast_shapes(*map(np.shape, (group, mask, static, x, y, angle)),
                                             np.shape(one_way)[:-1])
        if np.prod(self.shape, dtype=float) > <int>MAX_OBJECTS:
            raise ValueError(f"over the limit of {<int>MAX_OBJECTS:,} objects in one call")
        self.shapes = ShapeColumn(shapes)
        self.x, self.y = spread_numbers(x, "x", self.shape), spread_numbers(y, "y", self.shape)
        self.angle = spread_numbers(angle, "angle", self.shape)
        self.group = spread_bits(group, "group", self.shape)
        self.mask = spread_bits(mask, "mask", self.shape)
        self.static = spread_numbers(static, "static", self.shape)
        self.one_way = (None if one_way is None
                        else spread_numbers(one_way, "one_way", (*self.shape, 2)))

    cdef cnp.ndarray add_to(self, Store* store, Nestings nestings):
        cdef const Entry* entry
        cdef Entry model
        cdef Vec side = vec(0, 0)
        cdef Py_ssize_t count = self.x.shape[0], row
        ids, nested = np.arange(store.next_id, store.next_id + count).reshape(self.shape), {}
        try:
            for row in range(count):
                if self.one_way is not None:
                    side = unit_side(vec(self.one_way[2 * row], self.one_way[2 * row + 1]))
                model = new_object(pose_at(self.x[row], self.y[row], self.angle[row]),
                                   filter_of(self.group[row], self.mask[row]),
                                   self.static[row] != 0, side)
                entry = stage(store, &model, self.shapes.geom(row))
                if not can_pose(entry, model.pose.position, model.pose.angle):
                    refuse_pose_row(row, self.x[row], self.y[row], self.angle[row])
                if entry.base.kind == COMPOUND and (nesting := self.shapes.nesting(row)):
                    nested[entry.id] = nesting
                check_interrupt(4)
            nestings.update(nested)
            commit_staged(store)
        finally:
            discard_staged(store)
        return ids


cdef int reshape_slots(Store* store, Nestings nestings, const int[::1] slots,
                       ShapeColumn shapes) except -1:
    cdef Py_ssize_t count = slots.shape[0], row
    cdef Entry** made = <Entry**>allocate_zeros(count, sizeof(Entry*))
    nested = {}
    try:
        make_room(store, count)
        for row in range(count):
            own_proxy(&store.table, slots[row])
            made[row] = entry_like(entry_at(store, slots[row]), shapes.geom(row))
            check_placed(&made[row].placed)
            if made[row].base.kind == COMPOUND:
                nested[made[row].id] = shapes.nesting(row)
            elif nested or nestings.by_id:
                nested[made[row].id] = None
            check_interrupt(4)
        nestings.update(nested)
        for row in range(count):
            commit_replacement(store, slots[row], made[row])
            made[row] = NULL
    finally:
        for row in range(count):
            drop_owner(<Shared*>made[row])
        free(made)
    return 0


cdef int regroup_slots(Store* store, const int[::1] slots, const uint64_t[::1] groups,
                       const uint64_t[::1] masks) except -1:
    """Either column may be None, to keep those values."""
    cdef CollisionFilter filter
    cdef Py_ssize_t row
    make_room(store, slots.shape[0])
    for row in range(slots.shape[0]):
        own_entry(store, slots[row])
    for row in range(slots.shape[0]):
        filter = entry_at(store, slots[row]).filter
        commit_filter(store, slots[row], filter_of(filter.group if groups is None else groups[row],
                                                   filter.mask if masks is None else masks[row]))
    return 0


cdef struct Moves:
    # A frame may move only a hundred objects, so these are not typed memoryviews: taking four of
    # those would add a tenth to its time.
    Py_ssize_t count
    const int* slots
    const double* x
    const double* y
    const double* angles  # NULL to keep them


cdef inline bint changes_entry(const Entry* entry, const Moves* moves, Py_ssize_t row) noexcept:
    return entry.floor >= 0 or not has_pose(
        entry, vec(moves.x[row], moves.y[row]),
        entry.pose.angle if moves.angles == NULL else moves.angles[row])


cdef int prepare_moves(Store* store, const Moves* moves) except -1:
    cdef const Entry* entry
    cdef Py_ssize_t row
    cdef Vec position
    cdef double angle
    make_room(store, moves.count)
    for row in range(moves.count):
        position = vec(moves.x[row], moves.y[row])
        angle = 0 if moves.angles == NULL else moves.angles[row]
        if store.has_extremes or not is_modest_pose(position, angle):
            entry = entry_at(store, moves.slots[row])
            if moves.angles == NULL:
                angle = entry.pose.angle
            if not can_pose(entry, position, angle):
                refuse_pose_row(row, position.x, position.y, angle)
        if store.was_copied and changes_entry(entry_at(store, moves.slots[row]), moves, row):
            own_entry(store, moves.slots[row])
    return 0


cdef int move_block(Store* store, const Moves* moves, Py_ssize_t start, int count) except -1:
    cdef double cosines[BLOCK_ROWS]
    cdef double sines[BLOCK_ROWS]
    cdef Entry* entry
    cdef Pose pose
    cdef Py_ssize_t row
    if moves.angles != NULL:
        loops.find_axes(moves.angles + start, count, cosines, sines)
    for row in range(start, start + count):
        if moves.count > ROWS_IN_CACHE:
            prefetch_entry(entry_at(store, moves.slots[min(row + 4, moves.count - 1)]))
        entry = <Entry*>entry_at(store, moves.slots[row])
        if not changes_entry(entry, moves, row):
            continue
        if moves.angles == NULL:
            pose = entry.pose
        else:
            pose.angle, pose.axis = moves.angles[row], vec(cosines[row - start], sines[row - start])
        pose.position, entry.floor = vec(moves.x[row], moves.y[row]), -1
        commit_pose(store, moves.slots[row], &pose)
    return 0


cdef int move_slots(Store* store, cnp.ndarray slots, cnp.ndarray x, cnp.ndarray y,
                    cnp.ndarray angle) except -1:
    """`angle` is None to keep the angles."""
    cdef Py_ssize_t start = 0
    cdef Moves moves
    moves.count, moves.slots = slots.shape[0], <int*>cnp.PyArray_DATA(slots)
    moves.x, moves.y = <double*>cnp.PyArray_DATA(x), <double*>cnp.PyArray_DATA(y)
    moves.angles = <double*>NULL if angle is None else <double*>cnp.PyArray_DATA(angle)
    prepare_moves(store, &moves)
    while start < moves.count:
        move_block(store, &moves, start, min(moves.count - start, <Py_ssize_t>BLOCK_ROWS))
        start += BLOCK_ROWS
    return 0
