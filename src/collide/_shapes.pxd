from collide._kernels.geom cimport Geom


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


cdef inline const Geom* geom_of(object value, str name, Geom* spare) except NULL:
    """A shape's geometry. A plain point or a pygame rect is made in `spare`, which is unset."""
    if isinstance(value, Shape):
        return &(<Shape>value).geom
    return converted_geom(value, name, spare)
