"""What the loader needs to know of one kind of file."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from collide.formats.body import Body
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
