from collections.abc import Sequence

from collide._bindings.batch.shape_array import ShapeArray
from collide._bindings.shapes.single import Shape, _ShapeLike
from collide._hints import Integer, Ints, Number

def pairs(
    a: ShapeArray | Sequence[_ShapeLike] | Shape,
    b: ShapeArray | Sequence[_ShapeLike] | Shape | None = None,
    *,
    touching: bool = True,
    margin: Number = 0,
    workers: Integer = 1,
    max_pairs: Integer = ...,
) -> Ints: ...
