"""The export for Solar2D, once Corona: Lua, with y down from the sprite's centre."""

from collections.abc import Iterator
from typing import Any

from collide._core import Circle, Shape
from collide.formats import lua
from collide.formats.body import Body, Frame
from collide.formats.dialect import Dialect, pieces
from collide.formats.documents import DocumentError
from collide.formats.fixture import Fixture
from collide.formats.physics_editor.fields import (
    flat_ring,
    flipped_ring,
    properties,
    renamed,
    rules,
    split_bodies,
)
from collide.formats.schema import amount, array, record

_FIXTURE = {
    "density": "density",
    "friction": "friction",
    "restitution": "bounce",
    "sensor": "isSensor",
    "label": "pe_fixture_id",
}
_FILTER = {"category": "categoryBits", "mask": "maskBits", "group": "groupIndex"}
_FIELDS = {**rules(_FIXTURE), "filter": record({}, rules(_FILTER))}
_BODY = array(record({}, _FIELDS, either={"shape": flat_ring, "radius": amount}))


def read(program: bytes) -> tuple[Dialect, dict[str, Any]]:
    """The dialect, and the document as lists and dicts."""
    bodies = lua.table_in_function(program, function="physicsData", field="data") or {}
    if not isinstance(bodies, dict):
        raise DocumentError("the table `data` must hold the bodies by name")
    return DIALECT, {"bodies": bodies}


def _build(name: str, entries: list[dict[str, Any]]) -> Body:
    fixtures = [
        Fixture(
            tuple(_shapes(entry)),
            properties=properties(entry),
            **renamed(entry, _FIXTURE),
            **renamed(entry.get("filter", {}), _FILTER),
        )
        for entry in entries
    ]
    return Body(name, fixtures, frame=Frame(zero=(0.5, 0.5)))


def _shapes(entry: dict[str, Any]) -> Iterator[Shape]:
    if "shape" in entry:
        yield from pieces([flipped_ring(entry["shape"])])
    else:
        yield Circle(0, 0, entry["radius"])


DIALECT = Dialect("PhysicsEditor Solar2D Lua", split_bodies, _BODY, _build, "bodies")
