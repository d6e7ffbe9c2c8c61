"""What the loader needs to know of one kind of file."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from collide._core import Point, Polygon, Segment, Shape
from collide.formats.body import Body, Pair
from collide.formats.schema import Rule


@dataclass(frozen=True)
class Dialect:
    name: str
    # The names and the unchecked records of a document's bodies. It may raise a Fault.
    split: Callable[[Any], tuple[list[Any], list[Any]]]
    schema: Rule
    # A body from its name and its checked record.
    build: Callable[[str, Any], Body]
    # The root's field that holds the bodies, if they are not its own fields.
    bodies_key: str | None = None


def pieces(rings: Iterable[list[Pair]]) -> Iterator[Shape]:
    """Editors leave specks of one or two vertices. Each is the point or the line that it is."""
    for ring in rings:
        if len(ring) >= 3:
            yield Polygon(ring)
        elif len(ring) == 2:
            yield Segment(*ring[0], *ring[1])
        elif ring:
            yield Point(*ring[0])
