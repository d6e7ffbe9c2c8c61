from collections.abc import Iterable
from typing import overload, type_check_only

from numpy.typing import ArrayLike
from typing_extensions import disjoint_base

from collide._bindings.batch.shape_array import ShapeArray
from collide._bindings.shapes.single import Shape, _ShapeLike
from collide._hints import Floats, Numbers

# Each field is a read-only view, broadcast to the array's shape.
@type_check_only
class _Position:
    @property
    def x(self) -> Floats: ...
    @property
    def y(self) -> Floats: ...

@type_check_only
class _Ends:
    @property
    def x1(self) -> Floats: ...
    @property
    def y1(self) -> Floats: ...
    @property
    def x2(self) -> Floats: ...
    @property
    def y2(self) -> Floats: ...

@type_check_only
class _Size:
    @property
    def vertices(self) -> Floats: ...
    @property
    def width(self) -> Floats: ...
    @property
    def height(self) -> Floats: ...

@type_check_only
class _Radius:
    @property
    def radius(self) -> Floats: ...

@type_check_only
class _Angle:
    @property
    def angle(self) -> Floats: ...

# `*_` is for `Circles(*positions.T, radius)`, where mypy takes `radius` for one too many.
class Points(ShapeArray, _Position):
    @overload
    def __init__(self, array: ArrayLike, /, *, where: ArrayLike | None = None) -> None: ...
    @overload
    def __init__(
        self, x: Numbers, y: Numbers, *_: Numbers, where: ArrayLike | None = None
    ) -> None: ...

class Circles(ShapeArray, _Position, _Radius):
    @overload
    def __init__(self, array: ArrayLike, /, *, where: ArrayLike | None = None) -> None: ...
    @overload
    def __init__(
        self, x: Numbers, y: Numbers, radius: Numbers, *_: Numbers, where: ArrayLike | None = None
    ) -> None: ...

class Rects(ShapeArray, _Position, _Size):
    @overload
    def __init__(self, array: ArrayLike, /, *, where: ArrayLike | None = None) -> None: ...
    @overload
    def __init__(
        self,
        x: Numbers,
        y: Numbers,
        width: Numbers,
        height: Numbers,
        *_: Numbers,
        where: ArrayLike | None = None,
    ) -> None: ...

class OBBs(ShapeArray, _Position, _Size, _Angle):
    @overload
    def __init__(self, array: ArrayLike, /, *, where: ArrayLike | None = None) -> None: ...
    @overload
    def __init__(
        self,
        x: Numbers,
        y: Numbers,
        width: Numbers,
        height: Numbers,
        angle: Numbers,
        *_: Numbers,
        where: ArrayLike | None = None,
    ) -> None: ...

class Segments(ShapeArray, _Ends):
    @overload
    def __init__(self, array: ArrayLike, /, *, where: ArrayLike | None = None) -> None: ...
    @overload
    def __init__(
        self,
        x1: Numbers,
        y1: Numbers,
        x2: Numbers,
        y2: Numbers,
        *_: Numbers,
        where: ArrayLike | None = None,
    ) -> None: ...

class Capsules(ShapeArray, _Ends, _Radius):
    @overload
    def __init__(self, array: ArrayLike, /, *, where: ArrayLike | None = None) -> None: ...
    @overload
    def __init__(
        self,
        x1: Numbers,
        y1: Numbers,
        x2: Numbers,
        y2: Numbers,
        radius: Numbers,
        *_: Numbers,
        where: ArrayLike | None = None,
    ) -> None: ...

class Polygons(ShapeArray):
    def __init__(self, vertices: ArrayLike, *, where: ArrayLike | None = None) -> None: ...
    @property
    def vertices(self) -> Floats: ...

@disjoint_base
class Placed(ShapeArray, _Position, _Angle):
    def __init__(
        self,
        shape: _ShapeLike,
        x: Numbers = 0,
        y: Numbers = 0,
        angle: Numbers = 0,
        *,
        where: ArrayLike | None = None,
    ) -> None: ...
    @property
    def base(self) -> Shape: ...

@disjoint_base
class Shapes(ShapeArray):
    def __init__(
        self,
        shapes: Iterable[_ShapeLike | Iterable[_ShapeLike | None] | None],
        *,
        where: ArrayLike | None = None,
    ) -> None: ...
