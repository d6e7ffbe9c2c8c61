"""Names for the types in the stubs. Only type checkers import this module."""

from collections.abc import Sequence
from numbers import Real
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray


class HasXY(Protocol):
    @property
    def x(self) -> float: ...
    @property
    def y(self) -> float: ...


class Vector(HasXY, Protocol):
    """Cocos's `Vec2`, and pygame's vectors and rects."""

    def __len__(self) -> int: ...


Number: TypeAlias = float | Real | np.floating[Any] | np.integer[Any]
Integer: TypeAlias = int | np.integer[Any]
Pair: TypeAlias = tuple[float, float]
Bounds: TypeAlias = tuple[float, float, float, float]

Bools: TypeAlias = NDArray[np.bool_]
Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]

Numbers: TypeAlias = Number | ArrayLike
Row: TypeAlias = Sequence[Number] | NDArray[Any]

# A checker cannot see an array's shape, so where it may be one point or many it counts as many.
OnePoint: TypeAlias = Sequence[Number] | HasXY
PointLike: TypeAlias = OnePoint | NDArray[Any]
