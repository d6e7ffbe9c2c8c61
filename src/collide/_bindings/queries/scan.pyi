from collections.abc import Sequence

from numpy.typing import ArrayLike

from collide._bindings.batch.shape_array import ShapeArray
from collide._bindings.shapes.single import _ShapeLike
from collide._hints import Floats, Integer, Numbers

def scan(
    scene: _ShapeLike | ShapeArray | Sequence[_ShapeLike],
    x: Numbers,
    y: Numbers,
    angle: Numbers,
    beams: ArrayLike,
    max_distance: Numbers = ...,
    *,
    ignore: ArrayLike | None = None,
    workers: Integer = 1,
) -> Floats: ...
