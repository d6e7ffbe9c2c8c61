"""The exports for matter.js and for P2. y is down, from the sprite's top-left corner."""

from collections.abc import Iterator
from typing import Any

from collide._core import Circle, Shape
from collide.formats.body import Body, Frame
from collide.formats.dialect import Dialect, pieces
from collide.formats.documents import keys_and_values
from collide.formats.fixture import Fixture
from collide.formats.physics_editor.fields import (
    BOX2D_MATERIAL,
    flat_ring,
    flipped,
    flipped_ring,
    properties,
    renamed,
    rules,
)
from collide.formats.schema import amount, array, flag, number, point, record

_FROM_TOP_LEFT = Frame(zero=(0, 1))


def _split_json(root: dict[str, Any]) -> tuple[list[Any], list[Any]]:
    names, bodies = keys_and_values(root)
    if "generator_info" in root and isinstance(bodies[at := names.index("generator_info")], str):
        del names[at], bodies[at]
    return names, bodies


_MATTER_FILTER = {"category": "category", "mask": "mask", "group": "group"}
_MATTER_FIXTURE = {"sensor": "isSensor", "label": "label"}
_MATTER_GEOMETRY = {
    "vertices": array(array(point)),
    "circle": record({"x": number, "y": number, "radius": amount}),
}
_MATTER_BODY = record(
    {"fixtures": array(record({}, rules(_MATTER_FIXTURE), either=_MATTER_GEOMETRY))},
    optional={
        **rules(BOX2D_MATERIAL),
        "collisionFilter": record({}, rules(_MATTER_FILTER)),
        "isStatic": flag,
    },
)


def _build_matter_body(name: str, fields: dict[str, Any]) -> Body:
    shared = renamed(fields, BOX2D_MATERIAL)
    shared |= renamed(fields.get("collisionFilter", {}), _MATTER_FILTER)
    fixtures = [
        Fixture(
            tuple(_matter_shapes(fixture)),
            properties=properties(fixture),
            **shared,
            **renamed(fixture, _MATTER_FIXTURE),
        )
        for fixture in fields["fixtures"]
    ]
    return Body(name, fixtures, properties=properties(fields), frame=_FROM_TOP_LEFT)


def _matter_shapes(fixture: dict[str, Any]) -> Iterator[Shape]:
    rings = fixture.get("vertices", ())
    yield from pieces([flipped(vertex["x"], vertex["y"]) for vertex in ring] for ring in rings)
    if circle := fixture.get("circle"):
        yield Circle(*flipped(circle["x"], circle["y"]), circle["radius"])


_P2_FIXTURE = {
    "density": "density",
    "friction": "friction",
    "restitution": "bounce",
    "sensor": "isSensor",
    "label": "fixtureKey",
}
_P2_FILTER = {"category": "categoryBits", "mask": "maskBits", "group": "group"}
_P2_GEOMETRY = {
    "shape": flat_ring,
    "polygons": array(flat_ring),
    "circle": record({"radius": amount, "position": array(number, lambda n: n == 2, "2 numbers")}),
}
_P2_FIELDS = {**rules(_P2_FIXTURE), "filter": record({}, rules(_P2_FILTER))}


def _build_p2_body(name: str, entries: list[dict[str, Any]]) -> Body:
    fixtures = [
        Fixture(
            tuple(_p2_shapes(entry)),
            properties=properties(entry),
            **renamed(entry, _P2_FIXTURE),
            **renamed(entry.get("filter", {}), _P2_FILTER),
        )
        for entry in entries
    ]
    return Body(name, fixtures, frame=_FROM_TOP_LEFT)


def _p2_shapes(entry: dict[str, Any]) -> Iterator[Shape]:
    yield from pieces(map(flipped_ring, [entry.get("shape", []), *entry.get("polygons", [])]))
    if circle := entry.get("circle"):
        yield Circle(*flipped(*circle["position"]), circle["radius"])


MATTER = Dialect("PhysicsEditor matter.js JSON", _split_json, _MATTER_BODY, _build_matter_body)
P2 = Dialect(
    "PhysicsEditor P2 JSON",
    _split_json,
    array(record({}, _P2_FIELDS, either=_P2_GEOMETRY)),
    _build_p2_body,
)


def recognise(root: dict[str, Any]) -> Dialect | None:
    _, bodies = _split_json(root)
    for body in bodies:
        if isinstance(body, dict) and ("fixtures" in body or "collisionFilter" in body):
            return MATTER
        if isinstance(body, list) and any(map(_is_p2_entry, body)):
            return P2
    if root and all(body == [] for body in bodies):
        return P2 if bodies else MATTER
    return None


def _is_p2_entry(entry: Any) -> bool:
    return isinstance(entry, dict) and any(key in entry for key in (*_P2_GEOMETRY, "bounce"))


DIALECTS = (MATTER, P2)
