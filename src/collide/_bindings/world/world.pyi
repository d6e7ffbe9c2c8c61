# mypy: disable-error-code="overload-overlap"
from collections.abc import Iterator, Sequence
from typing import Any, Final, Self, TypeAlias, overload

from numpy.typing import ArrayLike, NDArray
from typing_extensions import disjoint_base

from collide._bindings.batch.arrays import Shapes
from collide._bindings.batch.shape_array import ShapeArray
from collide._bindings.queries.casts import _Points
from collide._bindings.queries.results import RayHit, RayHits, SweepHit, SweepHits
from collide._bindings.shapes.single import Shape, _ShapeLike
from collide._hints import Floats, Integer, Ints, Number, Numbers, OnePoint, PointLike
from collide._records import Events, Nearest, Slide, Slides, Walk, Walks

_Many: TypeAlias = Sequence[Integer] | Sequence[_Many] | NDArray[Any]
_Integers: TypeAlias = Integer | _Many

ALL: Final[int]

@disjoint_base
class World:
    def __init__(self, *, touching: bool = True, margin: Number = 0) -> None: ...
    @property
    def touching(self) -> bool: ...
    @property
    def margin(self) -> float: ...
    @overload
    def add(
        self,
        shapes: _ShapeLike,
        group: Integer = 1,
        mask: Integer = ...,
        static: bool = False,
        x: Number = 0,
        y: Number = 0,
        angle: Number = 0,
        *,
        one_way: OnePoint | None = None,
    ) -> int: ...
    @overload
    def add(
        self,
        shapes: _ShapeLike | ShapeArray | Sequence[_ShapeLike],
        group: _Integers = 1,
        mask: _Integers = ...,
        static: ArrayLike = False,
        x: Numbers = 0,
        y: Numbers = 0,
        angle: Numbers = 0,
        *,
        one_way: OnePoint | ArrayLike | None = None,
    ) -> Ints: ...
    def move(
        self, ids: _Integers, x: Numbers, y: Numbers, angle: Numbers | None = None
    ) -> None: ...
    def reshape(
        self, ids: _Integers, shapes: _ShapeLike | ShapeArray | Sequence[_ShapeLike]
    ) -> None: ...
    def remove(self, ids: _Integers) -> None: ...
    def regroup(
        self, ids: _Integers, group: _Integers | None = None, mask: _Integers | None = None
    ) -> None: ...
    @overload
    def shape(self, id: Integer) -> Shape: ...
    @overload
    def shape(self, id: _Many) -> Shapes: ...
    @overload
    def pose(self, id: Integer) -> tuple[float, float, float]: ...
    @overload
    def pose(self, id: _Many) -> Floats: ...
    @property
    def ids(self) -> Ints: ...
    def pairs(self, *, workers: Integer = 1) -> Ints: ...
    def step(self, *, workers: Integer = 1) -> Events: ...
    def query(
        self,
        shape: _ShapeLike | ShapeArray,
        mask: Integer = ...,
        ignore: _Integers | None = None,
        *,
        touching: bool = True,
        margin: Number = 0,
    ) -> Ints: ...
    @overload
    def raycast(
        self,
        origin: OnePoint,
        direction: OnePoint,
        max_distance: Number = ...,
        mask: Integer = ...,
        ignore: Integer | None = None,
        *,
        solid: bool = True,
        min_distance: Number = 0,
        workers: Integer = 1,
    ) -> RayHit | None: ...
    @overload
    def raycast(
        self,
        origin: _Points,
        direction: OnePoint | ArrayLike,
        max_distance: Numbers = ...,
        mask: Integer = ...,
        ignore: _Integers | None = None,
        *,
        solid: bool = True,
        min_distance: Number = 0,
        workers: Integer = 1,
    ) -> RayHits: ...
    @overload
    def raycast_all(
        self,
        origin: OnePoint,
        direction: OnePoint,
        max_distance: Number = ...,
        mask: Integer = ...,
        ignore: Integer | None = None,
        *,
        solid: bool = True,
        min_distance: Number = 0,
    ) -> list[RayHit]: ...
    @overload
    def raycast_all(
        self,
        origin: _Points,
        direction: OnePoint | ArrayLike,
        max_distance: Numbers = ...,
        mask: Integer = ...,
        ignore: _Integers | None = None,
        *,
        solid: bool = True,
        min_distance: Number = 0,
    ) -> tuple[Ints, RayHits]: ...
    @overload
    def sweep(
        self,
        shape: _ShapeLike,
        motion: OnePoint,
        mask: Integer = ...,
        ignore: Integer | None = None,
        *,
        turn: Number = 0,
        pivot: OnePoint | None = None,
        stop_at_penetration: bool = True,
        workers: Integer = 1,
    ) -> SweepHit | None: ...
    @overload
    def sweep(
        self,
        shape: _ShapeLike | ShapeArray,
        motion: _Points,
        mask: Integer = ...,
        ignore: _Integers | None = None,
        *,
        turn: Numbers = 0,
        pivot: _Points | None = None,
        stop_at_penetration: bool = True,
        workers: Integer = 1,
    ) -> SweepHits: ...
    def scan(
        self,
        x: Numbers,
        y: Numbers,
        angle: Numbers,
        beams: ArrayLike,
        max_distance: Numbers = ...,
        mask: Integer = ...,
        ignore: _Integers | None = None,
        *,
        workers: Integer = 1,
    ) -> Floats: ...
    def nearest(
        self,
        shape: _ShapeLike | ShapeArray,
        k: Integer = 1,
        max_distance: Number = ...,
        mask: Integer = ...,
        ignore: _Integers | None = None,
    ) -> Nearest: ...
    @overload
    def slide(
        self,
        id: Integer,
        motion: PointLike,
        mask: Integer = ...,
        *,
        max_push: Number | None = None,
    ) -> Slide: ...
    @overload
    def slide(
        self,
        id: _Many,
        motion: PointLike | Numbers,
        mask: Integer = ...,
        *,
        max_push: Number | None = None,
    ) -> Slides: ...
    @overload
    def walk(
        self,
        id: Integer,
        motion: PointLike,
        mask: Integer = ...,
        *,
        up: PointLike = (0, 1),
        max_slope: Number = ...,
        step: Number = 0,
        drop: bool = False,
        max_push: Number | None = None,
    ) -> Walk: ...
    @overload
    def walk(
        self,
        id: _Many,
        motion: PointLike | Numbers,
        mask: Integer = ...,
        *,
        up: PointLike = (0, 1),
        max_slope: Number = ...,
        step: Number = 0,
        drop: bool = False,
        max_push: Number | None = None,
    ) -> Walks: ...
    def copy(self) -> Self: ...
    def __copy__(self) -> Self: ...
    def __deepcopy__(self, memo: object) -> Self: ...
    def __setstate__(self, state: dict[str, Any]) -> None: ...
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[int]: ...
    def __contains__(self, id: object, /) -> bool: ...
    def _repr_svg_(self) -> str: ...
