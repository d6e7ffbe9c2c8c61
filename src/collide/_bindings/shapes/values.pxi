# Reads users' numbers, points, poses and rings, and words the errors for bad ones.

cimport numpy as cnp
from cpython.float cimport PyFloat_AS_DOUBLE, PyFloat_CheckExact
from cpython.float cimport PyFloat_AsDouble
from cpython.sequence cimport PySequence_Check
from cpython.long cimport PyLong_AsDouble
from cpython.tuple cimport PyTuple_CheckExact, PyTuple_GET_ITEM, PyTuple_GET_SIZE
from libc.math cimport fabs, isfinite
from libc.stdlib cimport free
from libc.string cimport memcpy

from collide._engine.base.aabb cimport box_around_many, magnitude
from collide._engine.base.constants cimport MAX_ANGLE, MAX_MAGNITUDE, MAX_VERTICES, SEARCH_WORK
from collide._engine.base.memory cimport Buffer, append, new_buffer
from collide._engine.base.rotation cimport Pose, axis_at
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.vec cimport Vec, vec
from collide._engine.shape.build cimport finish_outline, is_valid, reserve_outline
from collide._engine.shape.fields cimport Fields, axis_of, fields_are_valid, in_range
from collide._engine.shape.geom cimport Geom, shape_primitive
from collide._engine.shape.kind cimport CAPSULE, CIRCLE, ORIENTED_BOX, POINT, POLYGON, RECT, SEGMENT

from itertools import islice

import numpy as np


cdef dict FIELD_NAMES = {
    POINT: ("x", "y"),
    CIRCLE: ("x", "y", "radius"),
    RECT: ("x", "y", "width", "height"),
    ORIENTED_BOX: ("x", "y", "width", "height", "angle"),
    SEGMENT: ("x1", "y1", "x2", "y2"),
    CAPSULE: ("x1", "y1", "x2", "y2", "radius"),
}

# As a constructor's first argument: the caller will set the geometry.
cdef object BLANK = object()
cdef object COMPLEX = np.complexfloating


cdef inline double number(object value, str name) except? -1:
    """Any real number, unchecked."""
    if PyFloat_CheckExact(value):
        return PyFloat_AS_DOUBLE(value)
    return converted_number(value, name)


cdef inline double coordinate(object value, str name) except? -1:
    cdef double result = number(value, name)
    if not in_range(result):
        refuse_number(result, name)
    return result


cdef inline double non_negative(object value, str name) except? -1:
    cdef double result = number(value, name)
    if not in_range(result) or result < 0:
        refuse_number(result, name)
    return result


cdef inline int read_pair(object value, str name, Vec* out) except -1:
    """Two real numbers, unchecked."""
    if PyTuple_CheckExact(value) and PyTuple_GET_SIZE(value) == 2:
        out[0] = vec(number(<object>PyTuple_GET_ITEM(value, 0), name),
                     number(<object>PyTuple_GET_ITEM(value, 1), name))
    else:
        out[0] = converted_pair(value, name)
    return 0


cdef inline int read_point(object value, str name, Vec* out) except -1:
    read_pair(value, name, out)
    if not in_range(out.x):
        refuse_number(out.x, name + " x")
    if not in_range(out.y):
        refuse_number(out.y, name + " y")
    return 0


cdef inline bint is_many_points(object value) except -1:
    """`is_many(value, 1)`, quick for a plain point."""
    if PyTuple_CheckExact(value) and PyTuple_GET_SIZE(value) == 2 and isinstance(
            <object>PyTuple_GET_ITEM(value, 0), (float, int)):
        return False
    return is_many(value, 1)


cdef inline int set_fields(Geom* g, int kind, Fields fields) except -1:
    if not fields_are_valid(kind, fields):
        refuse_fields(kind, fields)
    shape_primitive(g, kind, fields, axis_of(kind, fields))
    return 0


cdef double converted_number(object value, str name) except? -1:
    try:
        if type(value) is int:
            return PyLong_AsDouble(value)
        # NumPy's complex numbers would drop their imaginary part.
        if isinstance(value, COMPLEX):
            raise TypeError
        return PyFloat_AsDouble(value)
    except TypeError:
        raise TypeError(f"{name} must be a real number, not {type(value).__name__}") from None
    except OverflowError:
        raise ValueError(f"{name} is too large: the limit is 1e50") from None


cdef int refuse_number(double value, str name) except -1:
    if not isfinite(value):
        raise ValueError(f"{name} must be finite, not {value}")
    if not in_range(value):
        raise ValueError(f"{name} is too large: {value} is over the limit of 1e50")
    raise ValueError(f"{name} must not be negative, but is {value}")


cdef double checked_angle(double angle, str name) except? -1:
    if not isfinite(angle):
        refuse_number(angle, name)
    if fabs(angle) > MAX_ANGLE:
        raise ValueError(f"{name} is too large: {angle} is over the limit of 1e9")
    return angle


cdef bint is_sequence(object value) except -1:
    if isinstance(value, (tuple, list, Vec2)):
        return True
    if cnp.PyArray_Check(value):
        return cnp.PyArray_NDIM(value) > 0
    return (PySequence_Check(value) and hasattr(value, "__len__")
            and not isinstance(value, (str, bytes, bytearray)))


cdef bint is_pair(object value) except -1:
    """Whether it is a sequence of two items that are not sequences themselves."""
    return is_sequence(value) and len(value) == 2 and not is_many(value[0], 0)


cdef bint is_many(object value, int axes) except -1:
    """Whether it is an array or a nested sequence with more than so many axes."""
    if isinstance(value, (float, int)):
        return False
    if cnp.PyArray_Check(value):
        return cnp.PyArray_NDIM(value) > axes
    if not is_sequence(value):
        return False
    return axes == 0 or (len(value) > 0 and is_many(next(iter(value)), axes - 1))


cdef int refuse_other_shape(object value, str name, str expected) except -1:
    """Reading just x and y from a circle or a turned box would give a wrong answer silently."""
    if hasattr(value, "radius") or hasattr(value, "angle") or not hasattr(value, "x"):
        raise TypeError(f"{name} must be {expected}, not {type(value).__name__}")
    return 0


cdef Vec converted_pair(object value, str name) except *:
    if isinstance(value, Vec2):
        return vec((<Vec2>value).x, (<Vec2>value).y)
    if is_pair(value):
        return vec(number(value[0], name), number(value[1], name))
    if isinstance(value, (tuple, list, np.ndarray)) and not hasattr(value, "x"):
        raise ValueError(f"{name} must be a pair of numbers (x, y)")
    refuse_other_shape(value, name, "a point")
    if hasattr(value, "width") or not hasattr(value, "y"):
        raise TypeError(f"{name} must be a point, not {type(value).__name__}")
    return vec(number(value.x, name), number(value.y, name))


cdef inline bint is_masked(object values) except -1:
    """Whether it is one of NumPy's masked arrays, without importing them."""
    return (cnp.PyArray_Check(values) and not cnp.PyArray_CheckExact(values)
            and hasattr(values, "recordmask"))


cdef cnp.ndarray real_array(object values, str name):
    """The same array if it is native float64, else a converted copy. Masked entries are NaN."""
    if (cnp.PyArray_CheckExact(values) and cnp.PyArray_TYPE(values) == cnp.NPY_DOUBLE
            and cnp.PyArray_ISNOTSWAPPED(values)):
        return values
    try:
        array = np.asarray(values)
    except ValueError:
        raise ValueError(f"{name} must have rows of equal length") from None
    if array.dtype == object:
        if array.size and hasattr(array.flat[0], "bounds"):
            raise TypeError(f"{name} must hold numbers: for a list of shapes, use Shapes")
        return np.reshape([number(item, name) for item in array.flat], array.shape).astype(float)
    if array.dtype.kind not in "fiub":
        raise TypeError(f"{name} must hold real numbers, not {array.dtype}")
    if array.dtype.itemsize > 8:
        array = np.where(np.isfinite(array), array.clip(-1e300, 1e300), array)
    # On Windows and on Apple's Arm, longdouble equals float64, yet is a type of its own.
    array = array.astype(np.float64, copy=array.dtype.num != cnp.NPY_DOUBLE)
    if hasattr(values, "recordmask") and values.mask.any():
        return np.where(values.mask, np.nan, array)
    return array


cdef int read_vertex_array(cnp.ndarray array, str name, Buffer* out) except -1:
    if array.ndim != 2 or array.shape[1] != 2:
        raise ValueError(f"{name} must have the shape (k, 2), not {np.shape(array)}")
    cdef Vec* points = <Vec*>append(out, array.shape[0], sizeof(Vec))
    # Taking a memoryview costs as much as making a small polygon, so plain arrays go without.
    if cnp.PyArray_IS_C_CONTIGUOUS(array):
        memcpy(points, cnp.PyArray_DATA(array), array.shape[0] * sizeof(Vec))
        return 0
    cdef const double[:, :] rows = array if cnp.PyArray_ISALIGNED(array) else array.copy()
    cdef Py_ssize_t i
    for i in range(rows.shape[0]):
        points[i] = vec(rows[i, 0], rows[i, 1])
    return 0


cdef int read_vertex_sequence(tuple points, str name, Buffer* out) except -1:
    cdef Vec* appended = <Vec*>append(out, len(points), sizeof(Vec))
    cdef Py_ssize_t i
    for i in range(len(points)):
        check_interrupt(4)
        if isinstance(points[i], (float, int)):
            raise ValueError(f"{name} must be (x, y) pairs, not single numbers")
        try:
            read_pair(points[i], name, appended + i)
        except (TypeError, ValueError):
            read_pair(points[i], f"{name}[{i}]", appended + i)  # fails again, naming the row
    return 0


cdef int read_vertices(object source, str name, Buffer* out) except -1:
    """Appends checked points to `out`, and returns how many."""
    cdef Py_ssize_t first = out.count, i
    check_interrupt(SEARCH_WORK)
    if hasattr(source, "__len__") and first + len(source) > MAX_VERTICES:
        raise ValueError(f"{name}: over the limit of {MAX_VERTICES:,} vertices")
    if cnp.PyArray_Check(source):
        read_vertex_array(real_array(source, name), name, out)
    elif isinstance(source, (str, bytes)) or not hasattr(source, "__iter__"):
        raise TypeError(f"{name} must be a sequence of points, not {type(source).__name__}")
    else:
        read_vertex_sequence(tuple(islice(source, MAX_VERTICES + 1)), name, out)
    if out.count > MAX_VERTICES:
        raise ValueError(f"{name}: over the limit of {MAX_VERTICES:,} vertices")
    cdef Vec* points = <Vec*>out.items + first
    if magnitude(box_around_many(points, out.count - first)) <= MAX_MAGNITUDE:
        return out.count - first
    for i in range(out.count - first):
        if not in_range(points[i].x):
            refuse_number(points[i].x, f"{name}[{i}] x")
        if not in_range(points[i].y):
            refuse_number(points[i].y, f"{name}[{i}] y")
    return out.count - first


cdef int refuse_fields(int kind, Fields fields) except -1:
    for i, name in enumerate(FIELD_NAMES[kind]):
        value = fields.values[<int>i]
        if name == "angle":
            checked_angle(value, name)
        elif not in_range(value) or (name == "radius" and value < 0):
            refuse_number(value, name)
    return 0


cdef int read_pose(object x, object y, object angle, Pose* pose) except -1:
    pose.position = vec(coordinate(x, "x"), coordinate(y, "y"))
    pose.angle = checked_angle(number(angle, "angle"), "angle")
    pose.axis = vec(1, 0) if pose.angle == 0 else axis_at(pose.angle)
    return 0


cdef int check_placed(const Geom* g) except -1:
    if not is_valid(g):
        raise ValueError("the placed shape is past a limit: 1e50 for x, y and sizes, 1e9 for angle")
    return 0


cdef int set_rings(Geom* g, int kind, tuple rings) except -1:
    cdef Buffer points = new_buffer()
    cdef int least = 3 if kind == POLYGON else 2, start = 0, i
    ends = []
    try:
        for ring in rings:
            name = f"holes[{len(ends) - 1}]" if ends else "vertices"
            count = read_vertices(ring, name, &points)
            if ends and count == 0:  # a hole may have collapsed to a line or a point
                raise ValueError(f"{name} must have at least 1 point, not 0")
            if not ends and count < least:
                raise ValueError(f"{name} must have at least {least} points, not {count}")
            ends.append(points.count)
        reserve_outline(g, kind, points.count, len(rings) > 1)
        memcpy(g.ring, points.items, points.count * sizeof(Vec))
    finally:
        free(points.items)
    if len(rings) > 1:
        for end in ends:
            for i in range(start, <int>end):
                g.following[i] = i + 1
            g.following[<int>end - 1], start = start, end
    finish_outline(g)
    return 0
