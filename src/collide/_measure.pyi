from typing import final, overload

from collide._array import ShapeArray
from collide._batch import Batch
from collide._hints import Floats, Integer, Pair
from collide._results import Contact, Contacts
from collide._shapes import _ShapeLike

@overload
def distance(a: _ShapeLike, b: _ShapeLike, *, workers: Integer = 1) -> float: ...
@overload
def distance(a: ShapeArray, b: _ShapeLike | ShapeArray, *, workers: Integer = 1) -> Floats: ...
@overload
def distance(a: _ShapeLike, b: ShapeArray, *, workers: Integer = 1) -> Floats: ...
@overload
def closest_points(a: _ShapeLike, b: _ShapeLike, *, workers: Integer = 1) -> tuple[Pair, Pair]: ...
@overload
def closest_points(
    a: ShapeArray, b: _ShapeLike | ShapeArray, *, workers: Integer = 1
) -> tuple[Floats, Floats]: ...
@overload
def closest_points(
    a: _ShapeLike, b: ShapeArray, *, workers: Integer = 1
) -> tuple[Floats, Floats]: ...
@overload
def contact(a: _ShapeLike, b: _ShapeLike, *, workers: Integer = 1) -> Contact | None: ...
@overload
def contact(a: ShapeArray, b: _ShapeLike | ShapeArray, *, workers: Integer = 1) -> Contacts: ...
@overload
def contact(a: _ShapeLike, b: ShapeArray, *, workers: Integer = 1) -> Contacts: ...

@final
class DistanceBatch(Batch): ...

@final
class ClosestBatch(Batch): ...

@final
class ContactBatch(Batch): ...

__test__: object
