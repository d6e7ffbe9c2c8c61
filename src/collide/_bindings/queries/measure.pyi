from typing import overload

from collide._bindings.batch.shape_array import ShapeArray
from collide._bindings.queries.results import Contact, Contacts
from collide._bindings.shapes.single import _ShapeLike
from collide._hints import Floats, Integer, Number, Pair

@overload
def distance(
    a: _ShapeLike, b: _ShapeLike, *, max_distance: Number = ..., workers: Integer = 1
) -> float: ...
@overload
def distance(
    a: ShapeArray, b: _ShapeLike | ShapeArray, *, max_distance: Number = ..., workers: Integer = 1
) -> Floats: ...
@overload
def distance(
    a: _ShapeLike, b: ShapeArray, *, max_distance: Number = ..., workers: Integer = 1
) -> Floats: ...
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
