"""A part of a body, with its physical settings."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from collide._core import Shape
from collide._support.public import public


@public
@dataclass(frozen=True)
class Fixture:
    """Shapes that share a material and a filter. A field that the file lacks is None.

    `properties` has the fixture's fields, geometry aside, under the file's own names.
    """

    shapes: tuple[Shape, ...]
    density: float | None = None
    mass: float | None = None
    friction: float | None = None
    restitution: float | None = None
    category: int | None = None
    mask: int | None = None
    group: int | str | None = None
    sensor: bool | None = None
    label: str | None = None
    properties: Mapping[str, Any] = field(default_factory=dict, hash=False, repr=False)
