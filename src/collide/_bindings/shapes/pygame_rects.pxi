# Reads pygame's Rect and FRect straight from memory, which is ten times as fast as by attribute.
#
# pygame's C headers give their layout: four ints or four floats after the object's head. Even so,
# a class is read that way only once a rect made for the purpose has shown its numbers there.

from cpython.object cimport Py_TYPE, PyObject

from collide._engine.shape.fields cimport Fields, fields_of


cdef extern from *:
    """
    typedef struct { PyObject_HEAD union { int ints[4]; float floats[4]; } r; } PygameRect;
    """
    ctypedef struct PygameRect:
        int ints "r.ints"[4]
        float floats "r.floats"[4]


cdef object int_rect_class = None
cdef object float_rect_class = None


cdef inline bint is_known_rect(object value) noexcept:
    return (<void*>Py_TYPE(value) == <void*>int_rect_class
            or <void*>Py_TYPE(value) == <void*>float_rect_class)


cdef inline Fields known_rect_fields(object value) noexcept:
    cdef const PygameRect* rect = <PygameRect*><PyObject*>value
    if <void*>Py_TYPE(value) == <void*>int_rect_class:
        return fields_of(rect.ints[0], rect.ints[1], rect.ints[2], rect.ints[3], 0)
    return fields_of(rect.floats[0], rect.floats[1], rect.floats[2], rect.floats[3], 0)


cdef int learn_rect_class(object cls) except -1:
    global int_rect_class, float_rect_class
    cdef const PygameRect* rect
    if cls.__module__ != "pygame.rect" or cls.__basicsize__ < sizeof(PygameRect):
        return 0
    sample = cls(3, 5, 7, 11)
    rect = <PygameRect*><PyObject*>sample
    if int_rect_class is None and [rect.ints[i] for i in range(4)] == [3, 5, 7, 11]:
        int_rect_class = cls
    elif float_rect_class is None and [rect.floats[i] for i in range(4)] == [3, 5, 7, 11]:
        float_rect_class = cls
    return 0
