# mypy: disable-error-code="overload-overlap"
from collections.abc import Iterable, Iterator
from typing import Any, Self, SupportsIndex, TypeAlias, overload

from numpy.typing import ArrayLike
from typing_extensions import disjoint_base

from collide._bindings.batch.arrays import Placed
from collide._hints import Bools, Bounds, Floats, Integer, Number, Numbers, PointLike, Row, Vector

_ShapeLike: TypeAlias = Shape | Row | Vector
_Scale: TypeAlias = Number | Row | Vector

@disjoint_base
class Shape:
    @property
    def area(self) -> float: ...
    @property
    def bounds(self) -> Bounds | None: ...
    @property
    def __geo_interface__(self) -> dict[str, Any]: ...
    @overload
    def at(
        self,
        x: Number = 0,
        y: Number = 0,
        angle: Number = 0,
        scale: _Scale = 1,
        *,
        where: None = None,
    ) -> Self: ...
    @overload
    def at(
        self,
        x: Numbers = 0,
        y: Numbers = 0,
        angle: Numbers = 0,
        scale: _Scale = 1,
        *,
        where: ArrayLike | None = None,
    ) -> Placed: ...
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...
    def _repr_svg_(self) -> str: ...

class _Anchored(Shape):
    @property
    def x(self) -> float: ...
    @property
    def y(self) -> float: ...
    @property
    def area(self) -> float: ...
    @property
    def bounds(self) -> Bounds: ...

class Point(_Anchored):
    def __new__(cls, x: Number, y: Number) -> Self: ...
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[float]: ...
    @overload
    def __getitem__(self, key: SupportsIndex, /) -> float: ...
    @overload
    def __getitem__(self, key: slice, /) -> tuple[float, ...]: ...

class Circle(_Anchored):
    def __new__(cls, x: Number, y: Number, radius: Number) -> Self: ...
    @property
    def radius(self) -> float: ...

class _Box(_Anchored):
    @property
    def width(self) -> float: ...
    @property
    def height(self) -> float: ...
    @property
    def vertices(self) -> Floats: ...

class Rect(_Box):
    def __new__(cls, x: Number, y: Number, width: Number, height: Number) -> Self: ...
    @overload  # type: ignore[override]
    def at(
        self, x: Number = 0, y: Number = 0, *, scale: _Scale = 1, where: None = None
    ) -> Rect: ...
    @overload
    def at(
        self,
        x: Number = 0,
        y: Number = 0,
        angle: Number = 0,
        scale: _Scale = 1,
        *,
        where: None = None,
    ) -> Rect | OBB: ...
    @overload
    def at(
        self,
        x: Numbers = 0,
        y: Numbers = 0,
        angle: Numbers = 0,
        scale: _Scale = 1,
        *,
        where: ArrayLike | None = None,
    ) -> Placed: ...

class OBB(_Box):
    def __new__(
        cls, x: Number, y: Number, width: Number, height: Number, angle: Number
    ) -> Self: ...
    @property
    def angle(self) -> float: ...
    @overload  # type: ignore[override]
    def at(
        self,
        x: Number = 0,
        y: Number = 0,
        angle: Number = 0,
        scale: Number = 1,
        *,
        where: None = None,
    ) -> OBB: ...
    @overload
    def at(
        self,
        x: Number = 0,
        y: Number = 0,
        angle: Number = 0,
        scale: _Scale = 1,
        *,
        where: None = None,
    ) -> OBB | Polygon: ...
    @overload
    def at(
        self,
        x: Numbers = 0,
        y: Numbers = 0,
        angle: Numbers = 0,
        scale: _Scale = 1,
        *,
        where: ArrayLike | None = None,
    ) -> Placed: ...

class _Line(Shape):
    @property
    def x1(self) -> float: ...
    @property
    def y1(self) -> float: ...
    @property
    def x2(self) -> float: ...
    @property
    def y2(self) -> float: ...
    @property
    def area(self) -> float: ...
    @property
    def bounds(self) -> Bounds: ...

class Segment(_Line):
    def __new__(cls, x1: Number, y1: Number, x2: Number, y2: Number) -> Self: ...

class Capsule(_Line):
    def __new__(cls, x1: Number, y1: Number, x2: Number, y2: Number, radius: Number) -> Self: ...
    @property
    def radius(self) -> float: ...

class _Outline(Shape):
    @property
    def vertices(self) -> Floats: ...
    @property
    def area(self) -> float: ...
    @property
    def bounds(self) -> Bounds: ...

class Polygon(_Outline):
    def __new__(
        cls, vertices: Iterable[PointLike], holes: Iterable[Iterable[PointLike]] = ()
    ) -> Self: ...
    @property
    def holes(self) -> tuple[Floats, ...]: ...
    @staticmethod
    def hull(points: Iterable[PointLike]) -> Polygon: ...
    @staticmethod
    def regular(
        x: Number, y: Number, radius: Number, sides: Integer, angle: Number = 0
    ) -> Polygon: ...
    @staticmethod
    def ellipse(
        x: Number, y: Number, width: Number, height: Number, segments: Integer = 32
    ) -> Polygon: ...
    @staticmethod
    def sector(
        x: Number,
        y: Number,
        radius: Number,
        angle: Number,
        span: Number,
        segments: Integer | None = None,
    ) -> Polygon: ...
    def convex_parts(
        self, max_vertices: Integer | None = None
    ) -> list[Polygon | Segment | Point]: ...

class Polyline(_Outline):
    def __new__(cls, vertices: Iterable[PointLike]) -> Self: ...

@disjoint_base
class Grid(Shape):
    def __new__(
        cls, cells: ArrayLike, cell_size: _Scale = 1, x: Number = 0, y: Number = 0
    ) -> Self: ...
    @property
    def cells(self) -> Bools: ...
    @property
    def cell_size(self) -> float | tuple[float, float]: ...
    @property
    def x(self) -> float: ...
    @property
    def y(self) -> float: ...
    def carve(self, shape: _ShapeLike | ShapeRows) -> Grid: ...
    def fill(self, shape: _ShapeLike | ShapeRows) -> Grid: ...
    def _outline(self) -> Polygon | Compound: ...

@disjoint_base
class ShapeRows:
    def ravel(self) -> Self: ...

@disjoint_base
class Compound(Shape):
    def __new__(cls, parts: Iterable[_ShapeLike]) -> Self: ...
    @property
    def parts(self) -> tuple[Shape, ...]: ...
