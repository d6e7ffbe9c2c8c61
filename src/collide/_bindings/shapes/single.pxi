# The immutable shape types, and turning a user's object into one.

cimport cython
cimport numpy as cnp

from collide._engine.area.area cimport geom_area
from collide._engine.base.aabb cimport AABB, empty_box, is_empty
from collide._engine.base.constants cimport MAX_COMPOUND_DEPTH, MAX_PARTS
from collide._engine.base.rotation cimport Pose
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.vec cimport Vec
from collide._engine.decompose.pieces cimport cut_into_pieces
from collide._engine.grid.carve cimport carved_cells
from collide._engine.grid.cells cimport Cells
from collide._engine.shape.build cimport (
    copy_geom, exact_box, find_incircle, grid_outline, place_geom, placed_kind, plain_geom, release,
    set_grid,
)
from collide._engine.shape.fields cimport BoxFields, field_count, fields_of
from collide._engine.shape.geom cimport Geom, caches_of, clear, is_large, is_posed
from collide._engine.shape.kind cimport (
    CAPSULE, CIRCLE, COMPOUND, GRID, ORIENTED_BOX, POINT, POLYGON, POLYLINE, RECT, SEGMENT,
    is_primitive,
)
from collide._engine.shape.scale cimport scale_geom

import sys
from itertools import islice
from operator import index
from weakref import WeakValueDictionary


cdef inline const Geom* geom_of(object value, str name, Geom* spare) except NULL:
    """A shape's geometry. A plain point or a pygame rect is made in `spare`, which is unset."""
    if isinstance(value, Shape):
        return &(<Shape>value).geom
    return converted_geom(value, name, spare)


MAX_NESTING = MAX_COMPOUND_DEPTH  # for the readers that are written in Python
cdef object numba_type = None  # known once Numba has asked for it

# The default of an argument whose absence matters.
cdef object OMITTED = object()
cdef object ONE = 1


cdef class Shape:
    """What all shapes share. They are immutable, hashable, comparable and picklable."""

    cdef Geom geom

    def __cinit__(self):
        clear(&self.geom)
        self.geom.box = empty_box()
        if type(self) is Shape:
            raise TypeError("Shape is abstract: make a Circle, a Rect or another kind")

    def __dealloc__(self):
        if not is_primitive(self.geom.kind) or self.geom.caches != NULL:
            release(&self.geom)

    cdef tuple arguments(self):
        return tuple([self.geom.fields.values[i] for i in range(field_count(self.geom.kind))])

    def __eq__(self, other):
        if not isinstance(other, Shape):
            return NotImplemented
        return (self.geom.kind == (<Shape>other).geom.kind
                and self.arguments() == (<Shape>other).arguments())

    def __hash__(self):
        return hash((self.geom.kind, self.arguments()))

    def __reduce__(self):
        if is_large(&self.geom):
            return reduced_large_shape(self)
        return type(self), self.arguments()

    def __repr__(self):
        return f"{type(self).__name__}({', '.join(map(repr, self.arguments()))})"

    def _repr_svg_(self):
        from collide._draw.svg import to_svg
        return to_svg(self)

    @property
    def __geo_interface__(self):
        """The shape as a GeoJSON geometry. A shape with a radius has none."""
        from collide._interop.geojson import to_geojson
        return to_geojson(self)

    @property
    def _numba_type_(self):
        """Numba asks for this first, and takes microseconds to type an argument without it."""
        global numba_type
        if numba_type is None:
            if "numba" not in sys.modules:
                raise AttributeError("_numba_type_")
            from collide._interop.numba import SHAPE
            numba_type = SHAPE
        return numba_type

    @property
    def bounds(self):
        """(min_x, min_y, max_x, max_y), or None for an empty Compound or Grid."""
        cdef AABB around
        exact_box(&self.geom, &around)
        if is_empty(around):
            return None
        return around.min_x, around.min_y, around.max_x, around.max_y

    @property
    def area(self):
        """Where the parts of a Compound overlap, it counts once."""
        return geom_area(&self.geom)

    cdef Shape scaled(self, object factors):
        cdef Vec by
        cdef Geom result
        if is_many(factors, 0):
            read_point(factors, "scale", &by)
        else:
            by.x = by.y = coordinate(factors, "scale")
        if by.x == 1 and by.y == 1:
            return self
        clear(&result)
        try:
            scale_geom(&result, &self.geom, by)
            check_placed(&result)
            return shape_from(&result, nesting_of(self))
        finally:
            release(&result)

    @cython.embedsignature(False)
    def at(self, first=OMITTED, /, y=OMITTED, angle=0.0, scale=ONE, *, x=OMITTED, where=None):
        """at($self, /, x=0, y=0, angle=0, scale=1, *, where=None)\n--\n\n\
Scale, then turn about (0, 0), then move. Arrays of x, y or angle give a Placed array."""
        cdef Shape source = self if scale is ONE else self.scaled(scale), result
        cdef Pose pose
        if first is not OMITTED:  # x, given by position
            if x is not OMITTED:
                raise TypeError("at() got multiple values for argument 'x'")
            if y is OMITTED and is_many(first, 0):
                raise TypeError("at() got one sequence and no y: write at(*pose) for one pose, "
                                "or at(x=...) for many values of x")
            x = first
        x, y = 0.0 if x is OMITTED else x, 0.0 if y is OMITTED else y
        if where is not None or is_many(x, 0) or is_many(y, 0) or is_many(angle, 0):
            return Placed(source, x, y, angle, where=where)
        read_pose(x, y, angle, &pose)
        result = blank(placed_kind(&source.geom, pose.angle), nesting_of(source))
        place_geom(&result.geom, &source.geom, &pose)
        check_placed(&result.geom)
        return result


cdef class _Anchored(Shape):
    @property
    def x(self):
        return self.geom.fields.position.x

    @property
    def y(self):
        return self.geom.fields.position.y


cdef class Point(_Anchored):
    """Point(x, y). It unpacks as a pair."""

    def __cinit__(self, x, y):
        set_fields(&self.geom, POINT, fields_of(
            number(x, "x"), number(y, "y"), 0, 0, 0))

    def __len__(self):
        return 2

    def __getitem__(self, key):
        return (self.geom.fields.position.x, self.geom.fields.position.y).__getitem__(key)

    def __iter__(self):
        return iter((self.geom.fields.position.x, self.geom.fields.position.y))


cdef class Circle(_Anchored):
    """Circle(x, y, radius)."""

    def __cinit__(self, x, y, radius):
        set_fields(&self.geom, CIRCLE, fields_of(
            number(x, "x"), number(y, "y"), number(radius, "radius"), 0, 0))

    @property
    def radius(self):
        return self.geom.radius


cdef class _Box(_Anchored):
    @property
    def width(self):
        return self.geom.fields.box.width

    @property
    def height(self):
        return self.geom.fields.box.height

    @property
    def vertices(self):
        """The four corners, counter-clockwise, as a read-only array."""
        return frozen_array(&self.geom, 0, self.geom.count)


cdef class Rect(_Box):
    """Rect(x, y, width, height): an axis-aligned box with its low corner at (x, y)."""

    def __cinit__(self, x, y, width, height):
        set_fields(&self.geom, RECT, fields_of(
            number(x, "x"), number(y, "y"), number(width, "width"), number(height, "height"), 0))


cdef class OBB(_Box):
    """OBB(x, y, width, height, angle): a box turned about its centre (x, y)."""

    def __cinit__(self, x, y, width, height, angle):
        set_fields(&self.geom, ORIENTED_BOX, fields_of(
            number(x, "x"), number(y, "y"), number(width, "width"), number(height, "height"),
            number(angle, "angle")))

    @property
    def angle(self):
        return self.geom.fields.box.angle


cdef class _Line(Shape):
    @property
    def x1(self):
        return self.geom.fields.line.start.x

    @property
    def y1(self):
        return self.geom.fields.line.start.y

    @property
    def x2(self):
        return self.geom.fields.line.end.x

    @property
    def y2(self):
        return self.geom.fields.line.end.y


cdef class Segment(_Line):
    """Segment(x1, y1, x2, y2)."""

    def __cinit__(self, x1, y1, x2, y2):
        set_fields(&self.geom, SEGMENT, fields_of(
            number(x1, "x1"), number(y1, "y1"), number(x2, "x2"), number(y2, "y2"), 0))


cdef class Capsule(_Line):
    """Capsule(x1, y1, x2, y2, radius): everything within the radius of a segment."""

    def __cinit__(self, x1, y1, x2, y2, radius):
        set_fields(&self.geom, CAPSULE, fields_of(
            number(x1, "x1"), number(y1, "y1"), number(x2, "x2"), number(y2, "y2"),
            number(radius, "radius")))

    @property
    def radius(self):
        return self.geom.radius


cdef class _Outline(Shape):
    cdef object __weakref__

    def __dealloc__(self):
        # Without this Cython reuses Shape's deallocator, which leaves weak references dangling.
        pass

    cdef tuple arguments(self):
        cdef int start, count
        outer, *holes = [point_tuples(&self.geom, start, count)
                         for start, count in ring_spans(&self.geom)]
        return (outer, tuple(holes)) if holes else (outer,)

    @property
    def vertices(self):
        """The vertices in order, without those of holes, as a read-only (k, 2) array."""
        return frozen_array(&self.geom, 0, ring_spans(&self.geom)[0][1])


cdef class Polygon(_Outline):
    """Polygon(vertices, holes=()): any winding, concave or not, filled even-odd."""

    def __cinit__(self, vertices, holes=()):
        if type(holes) is not tuple and not hasattr(holes, "__iter__"):
            raise TypeError(f"holes must be a sequence of rings, not {type(holes).__name__}")
        if vertices is not BLANK:
            set_rings(&self.geom, POLYGON, (vertices, *holes))
            find_incircle(&self.geom)

    @property
    def holes(self):
        """A read-only (k, 2) array for each hole."""
        cdef int start, count
        return tuple([frozen_array(&self.geom, start, count)
                      for start, count in ring_spans(&self.geom)[1:]])

    @staticmethod
    def hull(points):
        """The convex hull of the points, counter-clockwise."""
        return Polygon(hull_outline(points))

    @staticmethod
    def regular(x, y, radius, sides, angle=0):
        """A regular polygon about (x, y), with its first vertex at that radius and angle."""
        return Polygon(regular_outline(x, y, radius, sides, angle))

    @staticmethod
    def ellipse(x, y, width, height, segments=32):
        """A polygon inscribed in the ellipse about (x, y)."""
        return Polygon(ellipse_outline(x, y, width, height, segments))

    @staticmethod
    def sector(x, y, radius, angle, span, segments=None):
        """A cone from (x, y), `span` wide and centred on `angle`, inscribed in its arc."""
        return Polygon(sector_outline(x, y, radius, angle, span, segments))

    def convex_parts(self, max_vertices=None):
        """Convex polygons that tile this one. A part with no area is a Segment or a Point."""
        cdef Geom pieces
        if max_vertices is not None and index(max_vertices) < 3:
            raise ValueError(f"max_vertices must be at least 3, not {max_vertices}")
        clear(&pieces)
        try:
            cut_into_pieces(&pieces, &self.geom, min(max_vertices or 0, 2**30))
            return [shape_from(pieces.parts + i, None) for i in range(pieces.count)]
        finally:
            release(&pieces)


cdef class Polyline(_Outline):
    """Polyline(vertices): an open chain of segments."""

    def __cinit__(self, vertices):
        if vertices is not BLANK:
            set_rings(&self.geom, POLYLINE, (vertices,))


@cython.no_gc
cdef class Grid(_Anchored):
    """Grid(cells, cell_size=1, x=0, y=0): the union of the cells that are non-zero in a 2-D array.

    `cells[row, column]` starts at `x + column * width` and `y + row * height`.
    """

    cdef cnp.ndarray cached_cells

    def __cinit__(self, cells, cell_size=1, x=0, y=0):
        if cells is not BLANK:
            set_cells(&self.geom, cells,
                      first_cell(cell_size, coordinate(x, "x"), coordinate(y, "y")))

    @classmethod
    def _unpack(cls, rows, columns, bytes bits not None, cell_size, x, y):
        """Pickles name this method, so it must keep its name and arguments."""
        cdef Grid grid = Grid.__new__(Grid, BLANK)
        set_packed_cells(&grid.geom, index(rows), index(columns), bits, first_cell(cell_size, x, y))
        return grid

    cdef tuple arguments(self):
        cdef const Cells* cells = self.geom.cells
        # Without rows, a nested list cannot show the columns, and so they do not count.
        return (cells.rows, cells.columns if cells.rows else 0, packed_cells(cells),
                self.cell_size, self.x, self.y)

    def __reduce__(self):
        return Grid._unpack, self.arguments()

    def __repr__(self):
        return f"Grid({self.cells.view('u1').tolist()}, {self.cell_size}, {self.x}, {self.y})"

    @property
    def cells(self):
        """A read-only (rows, columns) array of bools, which are true for the solid cells."""
        with cython.critical_section(self):
            if self.cached_cells is None:
                self.cached_cells = cells_as_bytes(self.geom.cells)
        return self.cached_cells.view(bool)

    @property
    def cell_size(self):
        """A number if the cells are square, and else (width, height)."""
        cdef BoxFields cell = self.geom.fields.box
        if cell.width == cell.height:
            return cell.width
        return cell.width, cell.height

    def _outline(self):
        """A Polygon whose outer rings run counter-clockwise, or an empty Compound."""
        if is_empty(self.geom.box):
            return Compound(())
        return shape_from(grid_outline(&self.geom), None)

    cdef Grid painted(self, object shape, bint solid):
        cdef Shape stencil = Compound(shape) if isinstance(shape, ShapeRows) else as_single(
            shape, "shape")
        cdef Grid grid = Grid.__new__(Grid, BLANK)
        set_grid(&grid.geom, carved_cells(&self.geom, &stencil.geom, solid), self.geom.fields)
        check_grid(&grid.geom)
        return grid

    def carve(self, shape):
        """A grid in which the cells whose centres lie in the shape are free."""
        return self.painted(shape, False)

    def fill(self, shape):
        """A grid in which the cells whose centres lie in the shape are solid."""
        return self.painted(shape, True)


cdef class ShapeRows:
    # What Compound needs of an array of shapes, whose classes are built on this module.

    cdef bint copy_parts(self, Geom* compound) except -1:
        """Makes every row a part; returns False, and does nothing, if a row may be a compound."""
        return False

    def ravel(self):
        raise TypeError("ShapeRows is abstract")


cdef tuple nested_parts(const Geom* flat, int count, tuple nesting):
    if nesting is None or nesting[3] is None:
        return tuple([shape_from(flat + i, None) for i in range(count)])
    parts = []
    for inner in nesting[3]:
        parts.append(shape_from(flat, None) if inner is None
                     else Compound(nested_parts(flat, inner[2], inner)))
        flat += 1 if inner is None else <int>inner[2]
    return tuple(parts)


cdef class Compound(Shape):
    """Compound(parts): the union of shapes. It indexes itself, so it is also a static scene."""

    cdef tuple nesting
    cdef tuple cached_parts
    cdef object __weakref__

    def __cinit__(self, parts):
        if parts is BLANK:
            return
        if isinstance(parts, ShapeRows):
            if (<ShapeRows>parts).copy_parts(&self.geom):
                return
            parts = parts.ravel()
        elif isinstance(parts, Shape) or not hasattr(parts, "__iter__"):
            raise TypeError(f"parts must be a list or array of shapes, not {type(parts).__name__}")
        shapes = [as_single(part, "a part") for part in islice(parts, MAX_PARTS + 1)]
        self.nesting = nesting_for(shapes)
        set_parts(&self.geom, shapes, self.nesting)

    @property
    def parts(self):
        """The shapes that it was made of, as a tuple."""
        with cython.critical_section(self):
            if self.cached_parts is None:
                self.cached_parts = nested_parts(plain_geom(&self.geom).parts, self.geom.count,
                                                 self.nesting)
            return self.cached_parts

    cdef tuple arguments(self):
        return (self.parts,)

    def __repr__(self):
        return f"Compound({list(self.parts)!r})"


cdef Shape blank(int kind, tuple nesting):
    cdef Compound compound
    if kind == POINT:
        return Point.__new__(Point, 0.0, 0.0)
    if kind == CIRCLE:
        return Circle.__new__(Circle, 0.0, 0.0, 0.0)
    if kind == RECT:
        return Rect.__new__(Rect, 0.0, 0.0, 0.0, 0.0)
    if kind == ORIENTED_BOX:
        return OBB.__new__(OBB, 0.0, 0.0, 0.0, 0.0, 0.0)
    if kind == SEGMENT:
        return Segment.__new__(Segment, 0.0, 0.0, 0.0, 0.0)
    if kind == CAPSULE:
        return Capsule.__new__(Capsule, 0.0, 0.0, 0.0, 0.0, 0.0)
    if kind == POLYGON:
        return Polygon.__new__(Polygon, BLANK)
    if kind == POLYLINE:
        return Polyline.__new__(Polyline, BLANK)
    if kind == GRID:
        return Grid.__new__(Grid, BLANK)
    compound = Compound.__new__(Compound, BLANK)
    compound.nesting = nesting
    return compound


cdef Shape shape_from(const Geom* g, tuple nesting):
    """A new shape with a copy of the geometry."""
    cdef Shape shape = blank(g.kind, nesting)
    check_interrupt(4)
    copy_geom(&shape.geom, g)
    return shape


# Pickle stores an object once, however often it is met. So while a pickle is being made, all that
# share one shape's memory name the same object for it. The key is the address of its caches.
cdef object PICKLED_BASES = WeakValueDictionary()


cdef Shape pickled_base(const Geom* g, tuple nesting):
    key = <size_t>caches_of(g)
    return PICKLED_BASES.get(key) or PICKLED_BASES.setdefault(key, shape_from(g, nesting))


cdef tuple reduced_large_shape(Shape shape):
    """A posed shape is pickled as its base and its pose, so that it shares again when loaded."""
    cdef const Geom* g = &shape.geom
    if type(shape) in (Polygon, Polyline, Compound):  # a subclass keeps its type instead
        if is_posed(g):
            return Shape.at, (pickled_base(&g.base.shape, nesting_of(shape)),
                              g.fields.pose.position.x, g.fields.pose.position.y,
                              g.fields.pose.angle)
        if (base := PICKLED_BASES.setdefault(<size_t>caches_of(g), shape)) is not shape:
            return Shape.at, (base,)
    if g.kind == COMPOUND:
        return type(shape), shape.arguments()
    return type(shape), (shape.vertices, shape.holes) if g.following != NULL else (shape.vertices,)


cdef const Geom* converted_geom(object value, str name, Geom* spare) except NULL:
    cdef Vec p
    clear(spare)
    if is_known_rect(value):
        set_fields(spare, RECT, known_rect_fields(value))
    elif (type(value) is tuple and len(<tuple>value) == 2 or is_pair(value)) and not isinstance(
            value[0], Shape):
        read_point(value, name, &p)
        set_fields(spare, POINT, fields_of(p.x, p.y, 0, 0, 0))
    elif hasattr(value, "topleft") and hasattr(value, "colliderect"):  # pygame's Rect or FRect
        learn_rect_class(type(value))
        set_fields(spare, RECT, fields_of(number(value.x, "x"), number(value.y, "y"),
                                          number(value.w, "width"), number(value.h, "height"), 0))
    else:
        hint = ": wrap many in Points, Circles, Shapes or the like" * (
            is_many(value, 0) and not isinstance(value, ShapeRows))
        if type(value) is int:
            hint = ": for an object of a World, pass world.shape(id)"
        elif isinstance(value, ShapeRows) and name == "an item of Shapes":
            hint = ": unpack an array within a list, as in [wall, *circles]"
        raise TypeError(f"{name} must be a shape or an (x, y) point, "
                        f"not {type(value).__name__}{hint}")
    return spare


cdef Shape as_single(object value, str name):
    cdef Geom spare
    if isinstance(value, Shape):
        return value
    return shape_from(converted_geom(value, name, &spare), None)
