cimport numpy as cnp
from cpython.float cimport PyFloat_AS_DOUBLE, PyFloat_CheckExact
from cpython.tuple cimport PyTuple_CheckExact, PyTuple_GET_ITEM, PyTuple_GET_SIZE

from collide._geom.memory cimport Buffer
from collide._geom.rotation cimport Pose
from collide._geom.vec cimport Vec, vec
from collide._kernels.geom cimport (
    Fields, Geom, axis_of, fields_are_valid, in_range, shape_primitive,
)


cdef double converted_number(object value, str name) except? -1
cdef int refuse_number(double value, str name) except -1
cdef double checked_angle(double angle, str name) except? -1
cdef bint is_pair(object value) except -1
cdef Vec converted_pair(object value, str name) except *
cdef int refuse_other_shape(object value, str name, str expected) except -1
cdef cnp.ndarray real_array(object values, str name)
cdef bint is_many(object value, int axes) except -1
cdef int read_vertices(object source, str name, Buffer* out) except -1
cdef int refuse_fields(int kind, Fields fields) except -1
cdef int set_rings(Geom* g, int kind, tuple rings) except -1
cdef int read_pose(object x, object y, object angle, Pose* pose) except -1
cdef int check_placed(const Geom* g) except -1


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
