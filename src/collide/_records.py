"""The small records that World returns."""

from typing import TYPE_CHECKING, NamedTuple, final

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


class _SlideFields(NamedTuple):
    position: tuple[float, float]
    hits: "list[SweepHit]"


@final
@public
class Slide(_SlideFields):
    """Where an object ended up, and a list with a SweepHit for each wall that it met.

    `stuck` says that it overlaps something and could not be freed. It is no part of the tuple.
    """

    stuck: bool = False

    def __repr__(self) -> str:
        return f"Slide(position={self.position}, hits={self.hits}{', stuck=True' * self.stuck})"


@public
class Slides(NamedTuple):
    """The slides of many objects. `hit` says which of them met a wall."""

    position: "NDArray[np.float64]"
    hit: "NDArray[np.bool_]"
    stuck: "NDArray[np.bool_]"


@public
class Walk(NamedTuple):
    """Where a character ended up, what it stands on, and what it met."""

    position: tuple[float, float]
    on_floor: bool
    floor: int | None
    floor_normal: tuple[float, float]
    on_wall: bool
    on_ceiling: bool
    stuck: bool
    hits: "list[SweepHit]"


@public
class Walks(NamedTuple):
    """The walks of many characters. `floor` is -1 in the air."""

    position: "NDArray[np.float64]"
    on_floor: "NDArray[np.bool_]"
    floor: "NDArray[np.int64]"
    floor_normal: "NDArray[np.float64]"
    on_wall: "NDArray[np.bool_]"
    on_ceiling: "NDArray[np.bool_]"
    stuck: "NDArray[np.bool_]"
    hit: "NDArray[np.bool_]"
