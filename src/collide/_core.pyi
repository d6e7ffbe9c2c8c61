from typing import final, overload

from collide._array import ShapeArray
from collide._batch import Batch
from collide._hints import Bools, Integer, Number
from collide._shapes import _ShapeLike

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

@final
class HitsBatch(Batch): ...

__pyx_capi__: object
__test__: object
