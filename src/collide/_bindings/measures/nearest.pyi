from collections.abc import Sequence

from collide._bindings.batch.shape_array import ShapeArray
from collide._bindings.shapes.single import _ShapeLike
from collide._hints import Integer, Number
from collide._records import Nearest

def nearest(
    a: _ShapeLike | ShapeArray | Sequence[_ShapeLike],
    b: ShapeArray | Sequence[_ShapeLike] | None = None,
    k: Integer = 1,
    max_distance: Number = ...,
    *,
    workers: Integer = 1,
) -> Nearest: ...
