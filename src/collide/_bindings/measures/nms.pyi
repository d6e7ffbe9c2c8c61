from collections.abc import Sequence

from numpy.typing import ArrayLike

from collide._bindings.batch.shape_array import ShapeArray
from collide._bindings.shapes.single import _ShapeLike
from collide._hints import Ints, Number

def nms(
    shapes: ShapeArray | Sequence[_ShapeLike], scores: ArrayLike, threshold: Number
) -> Ints: ...
