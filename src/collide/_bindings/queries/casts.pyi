# mypy: disable-error-code="overload-overlap"
from typing import TypeAlias, overload

from numpy.typing import ArrayLike

from collide._bindings.batch.arrays import Points
from collide._bindings.batch.shape_array import ShapeArray
from collide._bindings.queries.results import RayHit, RayHits, SweepHit, SweepHits
from collide._bindings.shapes.single import _ShapeLike
from collide._hints import Integer, Number, Numbers, OnePoint

_Points: TypeAlias = OnePoint | Points | ArrayLike

@overload
def raycast(
    target: _ShapeLike,
    origin: OnePoint,
    direction: OnePoint,
    max_distance: Number = ...,
    *,
    solid: bool = True,
    min_distance: Number = 0,
    workers: Integer = 1,
) -> RayHit | None: ...
@overload
def raycast(
    target: _ShapeLike | ShapeArray,
    origin: _Points,
    direction: OnePoint | ArrayLike,
    max_distance: Numbers = ...,
    *,
    solid: bool = True,
    min_distance: Number = 0,
    workers: Integer = 1,
) -> RayHits: ...
@overload
def sweep(
    a: _ShapeLike,
    motion: OnePoint,
    b: _ShapeLike,
    *,
    turn: Number = 0,
    pivot: OnePoint | None = None,
    stop_at_penetration: bool = True,
    workers: Integer = 1,
) -> SweepHit | None: ...
@overload
def sweep(
    a: _ShapeLike | ShapeArray,
    motion: _Points,
    b: _ShapeLike | ShapeArray,
    *,
    turn: Numbers = 0,
    pivot: _Points | None = None,
    stop_at_penetration: bool = True,
    workers: Integer = 1,
) -> SweepHits: ...
def check_point(name: str, point: object) -> None: ...
