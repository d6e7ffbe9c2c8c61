# The arrays of shapes: one class for each way of holding the rows.

cimport cython
cimport numpy as cnp
from libc.stdlib cimport free

from collide._engine.base.aabb cimport magnitude
from collide._engine.base.constants cimport MAX_BLOCK_RECT_MAGNITUDE, MAX_VERTICES
from collide._engine.base.memory cimport allocate
from collide._engine.shape.fields cimport field_count
from collide._engine.shape.geom cimport Geom
from collide._engine.shape.kind cimport CAPSULE, CIRCLE, ORIENTED_BOX, POINT, POLYGON, RECT, SEGMENT
from collide._simd.block cimport FIELDS, LISTED, NO_KIND, PLACED, RINGS, Source

from functools import partial

import numpy as np


cdef tuple POSE_NAMES = ("x", "y", "angle")
cdef dict ROW_TYPES = {POINT: Point, CIRCLE: Circle, RECT: Rect, ORIENTED_BOX: OBB,
                       SEGMENT: Segment, CAPSULE: Capsule}
cdef dict ARRAY_NAMES = {kind: f"an array of ({', '.join(FIELD_NAMES[kind])})"
                         for kind in ROW_TYPES}


cdef object with_masked_absent(object where, tuple given, int tail):
    """A row with any entry that a NumPy masked array hides is absent."""
    for values in given:
        if is_masked(values):
            present = ~np.ma.getmaskarray(values).any(axis=tuple(range(-tail, 0)))
            where = np.asarray(present if where is None else present & where)
    return where


cdef int wrap_columns(ShapeArray array, tuple given, tuple names, object where) except -1:
    columns = tuple([shaped_column(given[i], names[i], 0, 0) for i in range(len(names))])
    return array.wrap(columns, 0, with_masked_absent(where, given, 0))


cdef object named_field(ShapeArray array, tuple names, str name):
    if array.columns is None or name not in names:
        raise AttributeError(f"{type(array).__name__!r} object has no attribute {name!r}")
    return np.broadcast_to(real_array(array.field(names.index(name)), name), array.shape)


cdef cnp.ndarray corners_of(ShapeArray boxes):
    cdef RowReader reader = RowReader(boxes)
    result = np.full((reader.size, 4, 2), np.nan)
    cdef double[:, :, ::1] corners = result
    cdef int corner
    cdef const Geom* g
    cdef Py_ssize_t row
    for row in range(reader.size):
        g = reader.geom(row)
        for corner in range(g.count):
            corners[row, corner, 0] = g.corners[corner].x
            corners[row, corner, 1] = g.corners[corner].y
    return result.reshape((*boxes.shape, 4, 2))


cdef class _Primitives(ShapeArray):
    cdef int wrap_fields(self, int kind, tuple given, dict named) except -1:
        cdef tuple names = FIELD_NAMES[kind]
        self.check_new()
        self.form, self.kind = FIELDS, kind
        where = named.pop("where", None) if named else None
        if len(given) == 1 and not named:
            column = shaped_column(given[0], ARRAY_NAMES[kind], 1, field_count(kind))
            return self.wrap((column,), 1, with_masked_absent(where, given, 1))
        if len(given) + len(named) != len(names) or (
                named and named.keys() != set(names[len(given):])):
            raise TypeError(f"{type(self).__name__} takes one array, or {', '.join(names)}")
        return wrap_columns(self, given + tuple([named[name] for name in names[len(given):]]),
                            names, where)

    cdef Shape make_row(self, list values):
        return ROW_TYPES[self.kind](*(values[0].tolist() if self.tail else values))

    def __getattr__(self, str name):
        return named_field(self, FIELD_NAMES[self.kind], name)


cdef class Points(_Primitives):
    """Points(array) or Points(x, y), with an optional where=."""

    def __init__(self, *fields, **named):
        self.wrap_fields(POINT, fields, named)


cdef class Circles(_Primitives):
    """Circles(array) or Circles(x, y, radius), with an optional where=."""

    def __init__(self, *fields, **named):
        self.wrap_fields(CIRCLE, fields, named)


cdef class Rects(_Primitives):
    """Rects(array) or Rects(x, y, width, height), with an optional where=."""

    def __init__(self, *fields, **named):
        self.wrap_fields(RECT, fields, named)

    @property
    def vertices(self):
        """(..., 4, 2): the corners, counter-clockwise; NaN for an absent row."""
        return corners_of(self)


cdef class OBBs(_Primitives):
    """OBBs(array) or OBBs(x, y, width, height, angle), with an optional where=."""

    def __init__(self, *fields, **named):
        self.wrap_fields(ORIENTED_BOX, fields, named)

    @property
    def vertices(self):
        """(..., 4, 2): the corners, counter-clockwise; NaN for an absent row."""
        return corners_of(self)


cdef class Segments(_Primitives):
    """Segments(array) or Segments(x1, y1, x2, y2), with an optional where=."""

    def __init__(self, *fields, **named):
        self.wrap_fields(SEGMENT, fields, named)


cdef class Capsules(_Primitives):
    """Capsules(array) or Capsules(x1, y1, x2, y2, radius), with an optional where=."""

    def __init__(self, *fields, **named):
        self.wrap_fields(CAPSULE, fields, named)


cdef class Polygons(ShapeArray):
    """Polygons of k vertices each, from an array of shape (..., k, 2)."""

    def __init__(self, vertices, *, where=None):
        cdef cnp.ndarray column = shaped_column(vertices, "the vertices of Polygons", 2, 2)
        if not 3 <= column.shape[column.ndim - 2] <= MAX_VERTICES:
            raise ValueError(f"Polygons must have from 3 to {MAX_VERTICES:,} vertices each, "
                             f"not {column.shape[column.ndim - 2]}")
        self.wrap((column,), 2, with_masked_absent(where, (vertices,), 2))
        self.form, self.kind = RINGS, POLYGON

    cdef Shape make_row(self, list values):
        return Polygon(values[0])

    @property
    def vertices(self):
        self.check_unchanged()
        return np.broadcast_to(real_array(self.columns[0], "vertices"),
                               (*self.shape, self.width, 2))


cdef class Placed(ShapeArray):
    """Copies of one shape at many poses: what `shape.at` returns for arrays."""

    cdef Shape placed_shape

    def __init__(self, shape, x=0, y=0, angle=0, *, where=None):
        base = as_single(shape, "shape")
        wrap_columns(self, (x, y, angle), POSE_NAMES, where)
        self.form, self.placed_shape = PLACED, base

    cdef void describe(self, Source* source) noexcept:
        cdef const Geom* g = &self.placed_shape.geom
        source.geom, source.kind = g, ORIENTED_BOX if g.kind == RECT else g.kind
        source.vertex_count = block_vertex_count(g.kind, g.count, g.following != NULL)
        if g.kind == RECT and magnitude(g.box) > MAX_BLOCK_RECT_MAGNITUDE:
            source.vertex_count = 0

    cdef Shape make_row(self, list values):
        return self.placed_shape.at(*values)

    cdef ShapeArray rebuilt(self, tuple columns, object where):
        return Placed(self.placed_shape, *columns, where=where)

    def __reduce__(self):
        return partial(Placed, self.placed_shape, where=self.mask), self.columns

    @property
    def base(self):
        """The shape that is placed."""
        return self.placed_shape

    def __getattr__(self, str name):
        return named_field(self, POSE_NAMES, name)


@cython.final
@cython.internal
cdef class _Table:
    """Shapes, and pointers to their geometry that the loops can follow without the GIL."""

    cdef tuple shapes
    cdef const Geom** geoms

    def __cinit__(self, items):
        # The loops read an absent row as place 0, so there must be one.
        self.shapes = tuple([as_single(item, "an item of Shapes") for item in items]) or (
            Compound(()),)
        self.geoms = <const Geom**>allocate(len(self.shapes), sizeof(Geom*))
        for i in range(len(self.shapes)):
            self.geoms[i] = &(<Shape>self.shapes[i]).geom

    def __dealloc__(self):
        free(self.geoms)


cdef bint is_row_of_shapes(object item) except -1:
    return isinstance(item, (list, ShapeArray)) and not (
        isinstance(item, list) and is_pair(item) and not isinstance(item[0], Shape))


cdef tuple flat_items(object shapes):
    """The items in C order, and the shape of their array."""
    if isinstance(shapes, ShapeArray) or (cnp.PyArray_Check(shapes) and shapes.dtype == object):
        return list(shapes.ravel()), shapes.shape
    if isinstance(shapes, Shape) or not hasattr(shapes, "__iter__"):
        raise TypeError(f"Shapes takes a list of shapes, not {type(shapes).__name__}")
    items = list(shapes)
    if not items or not all(map(is_row_of_shapes, items)):
        return items, (len(items),)
    if len(set(map(len, items))) > 1:
        raise ValueError("Shapes takes rows of equal length: pad them, and pass where=")
    return [item for row in items for item in row], (len(items), len(items[0]))


def _from_geometries(list items):
    from collide._interop.shapely_arrays import from_geometries
    return from_geometries(items)


cdef bint has_foreign_geometry(list items) except -1:
    for item in items:
        if not isinstance(item, Shape) and hasattr(type(item), "__geo_interface__"):
            return True
    return False


cdef class Shapes(ShapeArray):
    """Any mix of shapes, from a list, a list of lists or a NumPy array of objects.

    They may be shapely's geometries, which it converts as `as_shape` does.
    """

    cdef _Table table

    def __init__(self, shapes, *, where=None):
        items, shape = flat_items(shapes)
        if has_foreign_geometry(items):
            items = _from_geometries(items)
        if where is not None:  # padding need not be a shape
            items = [Compound(()) if item is None else item for item in items]
        self.take(_Table(items), np.arange(len(items), dtype=float).reshape(shape), where)

    cdef Shapes take(self, _Table table, object places, object where):
        self.wrap((np.asarray(places),), 0, where)
        self.form, self.table = LISTED, table
        return self

    cdef void describe(self, Source* source) noexcept:
        source.kind, source.vertex_count, source.table = NO_KIND, 0, self.table.geoms

    cdef Shape make_row(self, list values):
        return self.table.shapes[int(values[0])]

    cdef ShapeArray rebuilt(self, tuple columns, object where):
        return (<Shapes>Shapes.__new__(Shapes)).take(self.table, columns[0], where)

    def __reduce__(self):
        self.check_unchanged()
        items = np.empty(self.columns[0].shape, dtype=object)
        for index, place in np.ndenumerate(self.columns[0]):
            items[index] = self.table.shapes[int(place)]
        return partial(Shapes, where=self.mask), (items,)
