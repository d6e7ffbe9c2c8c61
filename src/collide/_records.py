"""The small records that World returns."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from collide._support.public import public

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from collide._core import SweepHit


@public
class Events(NamedTuple):
    """The pairs of ids that began and that stopped touching, as (K, 2) arrays."""

    began: "NDArray[np.int64]"
    ended: "NDArray[np.int64]"


@public
class Nearest(NamedTuple):
    """Objects in order of distance."""

    ids: "NDArray[np.int64]"
    distances: "NDArray[np.float64]"


@public
class Slide(NamedTuple):
    """Where an object ended up, and a list with a SweepHit for each wall that it met."""

    position: tuple[float, float]
    hits: "list[SweepHit]"
