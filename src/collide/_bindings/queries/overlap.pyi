from typing import overload

from collide._bindings.batch.shape_array import ShapeArray
from collide._bindings.shapes.single import _ShapeLike
from collide._hints import Bools, Integer, Number

@overload
def intersects(
    a: _ShapeLike, b: _ShapeLike, *, touching: bool = True, margin: Number = 0, workers: Integer = 1
) -> bool: ...
@overload
def intersects(
    a: ShapeArray,
    b: _ShapeLike | ShapeArray,
    *,
    touching: bool = True,
    margin: Number = 0,
    workers: Integer = 1,
) -> Bools: ...
@overload
def intersects(
    a: _ShapeLike, b: ShapeArray, *, touching: bool = True, margin: Number = 0, workers: Integer = 1
) -> Bools: ...
@overload
def contains(a: _ShapeLike, b: _ShapeLike, *, workers: Integer = 1) -> bool: ...
@overload
def contains(a: ShapeArray, b: _ShapeLike | ShapeArray, *, workers: Integer = 1) -> Bools: ...
@overload
def contains(a: _ShapeLike, b: ShapeArray, *, workers: Integer = 1) -> Bools: ...
