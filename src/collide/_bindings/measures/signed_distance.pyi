from typing import final, overload

from collide._bindings.batch.shape_array import ShapeArray
from collide._bindings.queries.results import Result
from collide._bindings.shapes.single import _ShapeLike
from collide._hints import Floats, Integer, Number, Pair, PointLike

@final
class SignedDistance(Result):
    def __init__(self, distance: Number, normal: PointLike) -> None: ...
    @property
    def distance(self) -> float: ...
    @property
    def normal(self) -> Pair: ...

@final
class SignedDistances(Result):
    def __init__(self, distance: Floats, normal: Floats) -> None: ...
    @property
    def distance(self) -> Floats: ...
    @property
    def normal(self) -> Floats: ...

@overload
def signed_distance(
    a: _ShapeLike, b: _ShapeLike, *, max_distance: Number = ..., workers: Integer = 1
) -> SignedDistance: ...
@overload
def signed_distance(
    a: ShapeArray, b: _ShapeLike | ShapeArray, *, max_distance: Number = ..., workers: Integer = 1
) -> SignedDistances: ...
@overload
def signed_distance(
    a: _ShapeLike, b: ShapeArray, *, max_distance: Number = ..., workers: Integer = 1
) -> SignedDistances: ...
