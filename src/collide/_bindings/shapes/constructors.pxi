# Makes a shape's constructor say which arguments it takes, when it is given the wrong ones.
#
# Cython's own message names `__cinit__`, which no user has called. Taking `*args` and `**kwargs`
# to word a better one would double the cost of making a circle. So each class's two entries are
# wrapped instead, and the arguments are looked at only after a call has failed.

from cpython.object cimport PyObject

from collide._engine.base.memory cimport allocate


cdef extern from "Python.h":
    ctypedef struct TypeSlots "PyTypeObject"
    ctypedef object (*NewSlot "newfunc")(TypeSlots*, PyObject*, PyObject*)
    ctypedef object (*CallSlot "vectorcallfunc")(PyObject*, PyObject**, size_t, PyObject*)
    ctypedef struct TypeSlots "PyTypeObject":
        NewSlot tp_new
        CallSlot tp_vectorcall
    bint PyType_IsSubtype(TypeSlots* subclass, TypeSlots* base)
    Py_ssize_t PyVectorcall_NARGS(size_t count)


cdef struct Constructor:
    TypeSlots* kind
    NewSlot by_tuple
    CallSlot by_vector


# Each class, the names of its arguments, and how many of them are required.
cdef dict SIGNATURES = {
    **{cls: (FIELD_NAMES[kind], len(FIELD_NAMES[kind])) for kind, cls in ROW_TYPES.items()},
    Polygon: (("vertices", "holes"), 1),
    Polyline: (("vertices",), 1),
    Compound: (("parts",), 1),
    Grid: (("cells", "cell_size", "x", "y"), 1),
}
cdef Constructor* constructors = <Constructor*>allocate(len(SIGNATURES), sizeof(Constructor))


cdef int check_arguments(type cls, object given, object keywords) except -1:
    names, required = SIGNATURES[cls]
    problem = None
    for name in keywords:
        if name not in names[len(given):]:
            problem = f"got {name} twice" if name in names else f"has no argument {name!r}"
    missing = [name for name in names[len(given):required] if name not in keywords]
    if len(given) > len(names):
        problem = f"got {len(given)} arguments"
    elif missing and problem is None:
        hint = ": unpack a sequence with *" * any([is_sequence(value) for value in given])
        problem = f"lacks {', '.join(missing)}{hint}"
    if problem is not None:
        raise TypeError(f"{cls.__name__} takes ({', '.join(names)}), but {problem}") from None
    return 0


cdef object construct_by_tuple(TypeSlots* cls, PyObject* given, PyObject* named):
    cdef const Constructor* own = constructors
    while not PyType_IsSubtype(cls, own.kind):
        own += 1
    try:
        return own.by_tuple(cls, given, named)
    except TypeError:
        check_arguments(<type>own.kind, <object>given, () if named == NULL else <object>named)
        raise


cdef object construct_by_vector(PyObject* cls, PyObject** given, size_t count, PyObject* keywords):
    """A subclass does not inherit this entry."""
    cdef const Constructor* own = constructors
    while own.kind != <TypeSlots*>cls:
        own += 1
    try:
        return own.by_vector(cls, given, count, keywords)
    except TypeError:
        check_arguments(<type>cls, [<object>given[i] for i in range(PyVectorcall_NARGS(count))],
                        () if keywords == NULL else <object>keywords)
        raise


cdef void wrap_constructors():
    cdef Constructor* own = constructors
    for cls in SIGNATURES:
        own.kind = <TypeSlots*>cls
        own.by_tuple, own.by_vector = own.kind.tp_new, own.kind.tp_vectorcall
        own.kind.tp_new = construct_by_tuple
        if own.by_vector != NULL:
            # C declares the arguments as constant pointers, which needs the cast.
            own.kind.tp_vectorcall = <CallSlot><void*>construct_by_vector
        own += 1


wrap_constructors()
