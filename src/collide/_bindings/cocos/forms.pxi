# The forms in which Cocos passes a shape: one argument, or two for a circle or a segment.

from collide._engine.base.vec cimport Vec
from collide._engine.shape.build cimport release
from collide._engine.shape.fields cimport Fields, fields_of
from collide._engine.shape.geom cimport Geom, clear
from collide._engine.shape.kind cimport CIRCLE, ORIENTED_BOX, POINT, POLYGON, RECT, SEGMENT

import numpy as np


cdef dict ROLES = {POINT: "a point", RECT: "a rect", ORIENTED_BOX: "an OBB", POLYGON: "a polygon"}
cdef dict ARRAY_TYPES = {
    POINT: Points, RECT: Rects, ORIENTED_BOX: OBBs, POLYGON: Polygons,
}


cdef int refuse_kind(int kind, object value) except -1:
    raise TypeError(f"expected {ROLES[kind]}, not {type(value).__name__}")


cdef inline bint is_list_of_objects(object value, str field) except -1:
    return isinstance(value, (list, tuple)) and len(value) > 0 and not isinstance(
        value[0], (float, int, tuple, Vec2)) and hasattr(value[0], field)


cdef inline bint is_array(object value, int axes) except -1:
    return not isinstance(value, Vec2) and (
        isinstance(value, ShapeArray) or is_list_of_objects(value, "x" if axes == 1 else "vertices")
        or (is_many_points(value) if axes == 1 else is_many(value, axes)))


cdef inline bint read_one_point(object value, Vec* out) except -1:
    if isinstance(value, Shape):
        if (<Shape>value).geom.kind != POINT:
            refuse_kind(POINT, value)
        out[0] = (<Shape>value).geom.corners[0]
    elif is_array(value, 1):
        return False
    else:
        read_pair(value, "the argument", out)
    return True


cdef int read_box(int kind, object value, Geom* spare) except -1:
    cdef Fields fields = fields_of(0, 0, 0, 0, 0)
    cdef tuple names = FIELD_NAMES[kind]
    cdef int i
    if isinstance(value, (tuple, list, np.ndarray)) and not hasattr(value, "_fields"):
        if len(value) != len(names):
            raise ValueError(f"{ROLES[kind]} must be ({', '.join(names)})")
        for i in range(len(names)):
            fields.values[i] = number(value[i], names[i])
        return set_fields(spare, kind, fields)
    if kind == RECT:
        refuse_other_shape(value, "rect", "a rect")
    for i in range(len(names)):
        if (field := getattr(value, names[i], None)) is None:
            refuse_kind(kind, value)
        fields.values[i] = number(field, names[i])
    return set_fields(spare, kind, fields)


cdef bint read_two_arguments(int kind, object first, object second, Geom* spare) except -1:
    cdef Vec p, q
    if not read_one_point(first, &p):
        return False
    if kind == SEGMENT:
        if not read_one_point(second, &q):
            return False
    elif type(second) is not float and is_many(second, 0):
        return False
    else:
        q.x, q.y = number(second, "radius") if kind == CIRCLE else 0, 0
    set_fields(spare, kind, fields_of(p.x, p.y, q.x, q.y, 0))
    return True


cdef object ring_of(object polygon):
    if hasattr(polygon, "radius") or hasattr(polygon, "angle"):
        refuse_kind(POLYGON, polygon)
    return getattr(polygon, "vertices", polygon)


cdef int read_form(int kind, object first, object second, Geom* spare,
                   const Geom** out) except -1:
    """Points `out` at one shape, made in `spare` if need be. Returns False for an array."""
    out[0] = spare
    if kind == POINT or kind == CIRCLE or kind == SEGMENT:
        return read_two_arguments(kind, first, second, spare)
    if isinstance(first, Shape):
        out[0] = &(<Shape>first).geom
        return True if out[0].kind == kind else refuse_kind(kind, first)
    if is_array(first, 2 if kind == POLYGON else 1):
        return False
    if kind != POLYGON:
        read_box(kind, first, spare)
    else:
        set_rings(spare, POLYGON,
                  (first if isinstance(first, (list, tuple)) else ring_of(first),))
    return True


cdef int check_rows(int kind, ShapeArray array) except -1:
    cdef Shape shape
    if isinstance(array, Placed):
        shape = array.base
        # A placed Rect is an OBB once it is turned.
        if shape.geom.kind == RECT and (kind == ORIENTED_BOX or np.any(array.columns[2])):
            return 0 if kind == ORIENTED_BOX else refuse_kind(kind, shape.at(angle=1))
        return 0 if shape.geom.kind == kind else refuse_kind(kind, shape)
    if isinstance(array, Shapes):
        for shape in array.ravel():
            if shape.geom.kind != kind and shape.geom.count:
                refuse_kind(kind, shape)
    elif array.kind != kind:
        refuse_kind(kind, array)
    return 0


cdef Shape one_shape(int kind, object value):
    cdef const Geom* g
    cdef Geom spare
    clear(&spare)
    try:
        if not read_form(kind, value, None, &spare, &g):
            refuse_kind(kind, value)
        return shape_from(g, None)
    finally:
        release(&spare)


cdef ShapeArray array_of(int kind, object value):
    if is_list_of_objects(value, "vertices" if kind == POLYGON else "x"):
        return Shapes([one_shape(kind, item) for item in value])
    if isinstance(value, ShapeArray):
        check_rows(kind, value)
        return value
    return ARRAY_TYPES[kind](value)


cdef tuple point_columns(object value):
    """x, y and which rows are present."""
    cdef Vec p
    if read_one_point(value, &p):
        return p.x, p.y, None
    points = array_of(POINT, value)
    if isinstance(points, Points):
        return points.field(0), points.field(1), points.mask
    bounds = points.bounds
    return bounds[..., 0], bounds[..., 1], ~np.isnan(bounds[..., 0])


cdef object form_operand(int kind, object first, object second):
    """The array of shapes for arguments of which `read_form` returned False."""
    if kind != CIRCLE and kind != SEGMENT:
        return array_of(kind, first)
    x1, y1, where = point_columns(first)
    if kind == CIRCLE:
        return Circles(x1, y1, second, where=where)
    x2, y2, also = point_columns(second)
    return Segments(
        x1, y1, x2, y2, where=also if where is None else where if also is None else where & also)
