# Reads the ids, bit masks and columns of numbers that World's methods take.

cimport numpy as cnp
from libc.stdint cimport int64_t, uint64_t

from collide._engine.base.rotation cimport Pose
from collide._engine.index.filter cimport CollisionFilter, filter_of
from collide._engine.world.store cimport Store, slot_of

from operator import index

import numpy as np


cdef int64_t read_id(object value) except? -1:
    if type(value) is not int and (isinstance(value, bool) or not hasattr(value, "__index__")):
        raise TypeError(f"an id must be an integer, not {type(value).__name__}")
    try:
        return value if type(value) is int else index(value)
    except OverflowError:
        raise KeyError(f"no object has the id {value}") from None


cdef int refuse_masked(object values, str name) except -1:
    """No integer can stand for a masked entry, as NaN does among numbers."""
    if not cnp.PyArray_CheckExact(values) and cnp.PyArray_Check(values) and np.ma.is_masked(values):
        raise ValueError(f"{name} must have no masked entries")
    return 0


cdef cnp.ndarray read_ids(object values):
    """A C-contiguous int64 array."""
    refuse_masked(values, "ids")
    array = np.asarray(values)
    if array.dtype == object:
        array = np.reshape([read_id(value) for value in array.flat], array.shape)
    if array.dtype.kind not in "iu" and array.size:
        raise TypeError(f"ids must be integers, not {array.dtype}")
    return cnp.PyArray_FROM_OTF(array, cnp.NPY_INT64,
                                cnp.NPY_ARRAY_CARRAY_RO | cnp.NPY_ARRAY_FORCECAST)


cdef int known_slot(const Store* store, int64_t id) except -1:
    cdef int slot = slot_of(store, id)
    if slot < 0:
        raise KeyError(f"no object has the id {id}" + (
            ": it was removed" if 0 <= id < store.next_id else ""))
    return slot


cdef cnp.ndarray known_slots(const Store* store, cnp.ndarray ids):
    """A flat array of C ints."""
    cdef cnp.npy_intp count = cnp.PyArray_SIZE(ids), i
    cdef cnp.ndarray slots = cnp.PyArray_EMPTY(1, &count, cnp.NPY_INT, 0)
    cdef const int64_t* wanted = <int64_t*>cnp.PyArray_DATA(ids)
    cdef int* out = <int*>cnp.PyArray_DATA(slots)
    cdef int slot
    for i in range(count):
        if (slot := slot_of(store, wanted[i])) < 0:
            known_slot(store, wanted[i])
        out[i] = slot
    return slots


cdef object ALL_BITS = 2**64 - 1, LOWEST = -2**63


cdef uint64_t read_bits(object value, str name) except? 12345:
    """A negative number stands for its two's complement, so that `~WALLS` is a mask."""
    if value is ALL_BITS:
        return <uint64_t>-1
    if type(value) is not int and (not hasattr(value, "__index__") or is_many(value, 0)):
        raise TypeError(f"{name} must be an integer, not {type(value).__name__}")
    bits = index(value)
    if not LOWEST <= bits <= ALL_BITS:
        raise ValueError(f"{name} must fit in 64 bits, but is {bits}")
    return bits & ALL_BITS


ALL = ALL_BITS


cdef inline CollisionFilter read_filter(object group, object mask) except *:
    return filter_of(read_bits(group, "group"), read_bits(mask, "mask"))


cdef inline tuple pose_tuple(Pose pose):
    return pose.position.x, pose.position.y, pose.angle


cdef inline int check_ignored(const Store* store, int64_t id) except -1:
    """A bullet may outlive its shooter, so any id that was ever given out will do, or -1."""
    if not -1 <= id < store.next_id:
        raise KeyError(f"no object has the id {id}")
    return 0


cdef cnp.ndarray spread(cnp.ndarray array, str name, tuple shape):
    """The array broadcast to that shape, as a private flat copy."""
    cdef cnp.ndarray copy = np.empty(shape, array.dtype)
    try:
        cnp.PyArray_CopyInto(copy, array)
    except ValueError:
        raise ValueError(f"{name} has the shape {np.shape(array)}, which does not broadcast to "
                         f"{shape}") from None
    return copy if copy.ndim == 1 else copy.ravel()


cdef cnp.ndarray spread_bits(object values, str name, tuple shape):
    if not is_many(values, 0):
        return np.full(shape, read_bits(values, name), np.uint64).ravel()
    refuse_masked(values, name)
    if cnp.PyArray_Check(values) and values.dtype.kind in "iu":
        return spread(values.astype(np.uint64), name, shape)
    items = np.array(values, dtype=object)  # NumPy would make floats of a list with ALL and -1
    bits = np.array([read_bits(item, name) for item in items.flat], np.uint64)
    return spread(bits.reshape(items.shape), name, shape)


cdef cnp.ndarray spread_numbers(object values, str name, tuple shape):
    return spread(real_array(values, name), name, shape)


cdef int refuse_pose_row(Py_ssize_t row, double x, double y, double angle) except -1:
    cdef Pose pose
    try:
        read_pose(x, y, angle, &pose)
    except ValueError as error:
        raise ValueError(f"row {row}: {error}") from None
    raise ValueError(f"row {row}: the placed shape is past a limit: "
                     "1e50 for x and y, 1e9 for angle")
