from collide._geom.rotation cimport Pose
from collide._kernels.geom cimport Fields, Geom, axis_of, fields_are_valid, shape_primitive


cdef class Shape:
    cdef Geom geom

    cdef tuple arguments(self)
    cdef Shape scaled(self, object factors)


cdef class ShapeRows:
    # What Compound needs of an array of shapes, whose classes are built on this module.
    cdef bint copy_parts(self, Geom* compound) except -1


cdef class Compound(Shape):
    cdef tuple nesting
    cdef tuple cached_parts


cdef Shape shape_from(const Geom* g, tuple nesting)
cdef tuple nesting_of(Shape shape)
cdef Shape as_single(object value, str name)
cdef const Geom* converted_geom(object value, str name, Geom* spare) except NULL
cdef int refuse_fields(int kind, Fields fields) except -1
cdef int set_rings(Geom* g, int kind, tuple rings) except -1
cdef int read_pose(object x, object y, object angle, Pose* pose) except -1
cdef int check_placed(const Geom* g) except -1


cdef inline int set_fields(Geom* g, int kind, Fields fields) except -1:
    if not fields_are_valid(kind, fields):
        refuse_fields(kind, fields)
    shape_primitive(g, kind, fields, axis_of(kind, fields))
    return 0


cdef inline const Geom* geom_of(object value, str name, Geom* spare) except NULL:
    """A shape's geometry. A plain point or a pygame rect is made in `spare`, which is unset."""
    if isinstance(value, Shape):
        return &(<Shape>value).geom
    return converted_geom(value, name, spare)
