# What `cimport collide` gives: the queries on one pair of shapes, under their usual names.
#
# These are thin wrappers around the C interface in `capi/collide.h`. All but `from_python` and
# `to_python` work without the GIL, and all raise what Python's do. Where Python may give None,
# they return whether there is a result, and write it through a pointer.

from libc.math cimport INFINITY

from collide.capi.header cimport (
    COLLIDE_CAPSULE, COLLIDE_CIRCLE, COLLIDE_OBB, COLLIDE_POINT, COLLIDE_RECT, COLLIDE_SEGMENT,
    CollideBounds, CollideContact, CollideInterface, CollidePose, CollideRayHit,
    CollideShape, CollideSignedDistance, CollideSweepHit, CollideVec, collide_import,
)

ctypedef CollideShape Shape
ctypedef CollideBounds Bounds
ctypedef CollideContact Contact
ctypedef CollideSignedDistance SignedDistance
ctypedef CollideRayHit RayHit
ctypedef CollideSweepHit SweepHit
ctypedef (double, double) XY


cdef extern from *:
    """
    static const CollideInterface *collide_functions = NULL;
    """
    const CollideInterface* collide_functions


cdef inline int _import_functions() except -1 with gil:
    global collide_functions
    collide_functions = collide_import()
    return 0


cdef inline const CollideInterface* _functions() except NULL nogil:
    """They are imported on first use, so that there is no call to forget."""
    if collide_functions == NULL:
        _import_functions()
    return collide_functions


cdef inline Shape from_python(object value) except *:
    """Unless it is a primitive, the result is valid only for as long as `value` lives."""
    cdef Shape shape
    _functions().from_python(value, &shape)
    return shape


cdef inline object to_python(Shape shape):
    return _functions().to_python(&shape)


cdef inline Shape _primitive(int kind, double a, double b, double c, double d,
                             double e) noexcept nogil:
    """Its values are checked by each function that it is given to."""
    cdef Shape shape
    shape.kind, shape.handle, shape.origin = kind, NULL, NULL
    shape.fields[0], shape.fields[1], shape.fields[2] = a, b, c
    shape.fields[3], shape.fields[4] = d, e
    return shape


cdef inline Shape Point(double x, double y) noexcept nogil:
    return _primitive(COLLIDE_POINT, x, y, 0, 0, 0)


cdef inline Shape Circle(double x, double y, double radius) noexcept nogil:
    return _primitive(COLLIDE_CIRCLE, x, y, radius, 0, 0)


cdef inline Shape Rect(double x, double y, double width, double height) noexcept nogil:
    return _primitive(COLLIDE_RECT, x, y, width, height, 0)


cdef inline Shape OBB(double x, double y, double width, double height, double angle) noexcept nogil:
    return _primitive(COLLIDE_OBB, x, y, width, height, angle)


cdef inline Shape Segment(double x1, double y1, double x2, double y2) noexcept nogil:
    return _primitive(COLLIDE_SEGMENT, x1, y1, x2, y2, 0)


cdef inline Shape Capsule(double x1, double y1, double x2, double y2, double radius) noexcept nogil:
    return _primitive(COLLIDE_CAPSULE, x1, y1, x2, y2, radius)


cdef inline int at(Shape shape, double x, double y, double angle, Shape* placed) except -1 nogil:
    """Give `placed` to `release` when done with it."""
    cdef CollidePose pose = CollidePose(x, y, angle)
    return _functions().place(&shape, &pose, placed)


cdef inline int release(Shape* placed) except -1 nogil:
    _functions().release(placed)
    return 0


cdef inline bint bounds(Shape shape, Bounds* result) except -1 nogil:
    return _functions().bounds(&shape, result)


cdef inline bint intersects(Shape a, Shape b, bint touching=True, double margin=0) except -1 nogil:
    return _functions().intersects(&a, &b, touching, margin)


cdef inline bint contains(Shape a, Shape b) except -1 nogil:
    return _functions().contains(&a, &b)


cdef inline double distance(Shape a, Shape b, double max_distance=INFINITY) except -1 nogil:
    cdef double result
    _functions().distance(&a, &b, max_distance, &result)
    return result


cdef inline int signed_distance(Shape a, Shape b, SignedDistance* result,
                                double max_distance=INFINITY) except -1 nogil:
    return _functions().signed_distance(&a, &b, max_distance, result)


cdef inline double overlap_area(Shape a, Shape b) except -1 nogil:
    cdef double result
    _functions().overlap_area(&a, &b, &result)
    return result


cdef inline bint contact(Shape a, Shape b, Contact* result) except -1 nogil:
    return _functions().contact(&a, &b, result)


cdef inline bint raycast(Shape target, XY origin, XY direction, RayHit* result,
                         double max_distance=INFINITY, bint solid=True,
                         double min_distance=0) except -1 nogil:
    cdef CollideVec start = CollideVec(origin[0], origin[1])
    cdef CollideVec way = CollideVec(direction[0], direction[1])
    return _functions().raycast(&target, &start, &way, max_distance, solid, min_distance, result)


cdef inline bint sweep(Shape a, XY motion, Shape b, SweepHit* result,
                       bint stop_at_penetration=True) except -1 nogil:
    cdef CollideVec move = CollideVec(motion[0], motion[1])
    return _functions().sweep(&a, &move, &b, 0, NULL, stop_at_penetration, result)


cdef inline bint sweep_turning(Shape a, XY motion, Shape b, double turn, XY pivot,
                               SweepHit* result, bint stop_at_penetration=True) except -1 nogil:
    cdef CollideVec move = CollideVec(motion[0], motion[1]), centre = CollideVec(pivot[0], pivot[1])
    return _functions().sweep(&a, &move, &b, turn, &centre, stop_at_penetration, result)
