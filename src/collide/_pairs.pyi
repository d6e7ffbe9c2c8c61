from collections.abc import Sequence

from typing_extensions import disjoint_base

from collide._array import ShapeArray
from collide._hints import Integer, Ints, Number
from collide._shapes import Shape, _ShapeLike
from collide._tasks import Task

def pairs(
    a: ShapeArray | Sequence[_ShapeLike] | Shape,
    b: ShapeArray | Sequence[_ShapeLike] | Shape | None = None,
    *,
    touching: bool = True,
    margin: Number = 0,
    workers: Integer = 1,
    max_pairs: Integer = ...,
) -> Ints: ...

@disjoint_base
class PairSearch(Task): ...

__test__: object
