# mypy: disable-error-code="overload-overlap"
from typing import TypeAlias, final, overload

from numpy.typing import ArrayLike
from typing_extensions import disjoint_base

from collide._array import ShapeArray
from collide._arrays import Points
from collide._batch import Batch
from collide._hints import Integer, Number, Numbers, OnePoint
from collide._results import RayHit, RayHits, SweepHit, SweepHits
from collide._shapes import _ShapeLike

_Points: TypeAlias = OnePoint | Points | ArrayLike

@overload
def raycast(
    target: _ShapeLike,
    origin: OnePoint,
    direction: OnePoint,
    max_distance: Number = ...,
    *,
    workers: Integer = 1,
) -> RayHit | None: ...
@overload
def raycast(
    target: _ShapeLike | ShapeArray,
    origin: _Points,
    direction: OnePoint | ArrayLike,
    max_distance: Numbers = ...,
    *,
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
    workers: Integer = 1,
) -> SweepHits: ...
def check_point(name: str, point: object) -> None: ...

@disjoint_base
class CastBatch(Batch): ...

@final
class RayBatch(CastBatch): ...

@final
class SweepBatch(CastBatch): ...

__pyx_capi__: object
__test__: object
