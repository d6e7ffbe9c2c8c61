"""The four kinds of plist: for cocos2d-x, Box2D, Chipmunk and cocos2d."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from collide._core import Circle, Polyline, Shape
from collide.formats import schema
from collide.formats.body import Body, Frame, Pair
from collide.formats.dialect import Dialect, pieces
from collide.formats.documents import keys_and_values
from collide.formats.fixture import Fixture
from collide.formats.physics_editor.fields import (
    BODY_SETTINGS,
    BOX2D_FIXTURE,
    BOX2D_MATERIAL,
    CHIPMUNK_MATERIAL,
    Names,
    properties,
    renamed,
    rules,
    split_bodies,
)
from collide.formats.schema import Rule, amount, array, record

_NUMBER = r"\s*+([-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?)\s*+"
_POINT = re.compile(rf"\s*+\{{{_NUMBER},{_NUMBER}\}}\s*+", re.ASCII)


def _parsed_point(string: str) -> Pair:
    x, y = string.strip()[1:-1].split(",")
    return float(x), float(y)


def _is_point(value: Any) -> bool:
    match = isinstance(value, str) and len(value) < 1000 and _POINT.fullmatch(value)
    return bool(match and max(abs(float(match[1])), abs(float(match[2]))) <= schema.MAX_MAGNITUDE)


_point_string = schema.each(_is_point, "a point of finite numbers, like { 1.5,2.0 }")
_chains = record({"polygons": array(array(_point_string))})
_GEOMETRY = {
    "POLYGON": _chains,
    "POLYLINE": _chains,
    "CIRCLE": record({"circle": record({"radius": amount, "position": _point_string})}),
}
# Fields that only `to_pymunk` uses.
_FIXTURE_EXTRAS: dict[str, Rule] = {"corner_radius": amount}


def _dialect(name: str, zero: Pair | None, names: Names) -> Dialect:
    """`zero` is where (0, 0) lies on the sprite; None means at the body's anchor."""
    fixture = schema.tagged("fixture_type", _GEOMETRY, {**rules(names), **_FIXTURE_EXTRAS})
    body = record({"anchorpoint": _point_string, "fixtures": array(fixture)}, BODY_SETTINGS)
    build = partial(_build, zero, names)
    return Dialect(f"PhysicsEditor {name} plist", split_bodies, body, build, "bodies")


def _build(zero: Pair | None, names: Names, name: str, fields: dict[str, Any]) -> Body:
    anchor = _parsed_point(fields["anchorpoint"])
    fixtures = [
        Fixture(_shapes(fixture), properties=properties(fixture), **renamed(fixture, names))
        for fixture in fields["fixtures"]
    ]
    frame = Frame(zero or anchor)
    return Body(name, fixtures, anchor=anchor, properties=properties(fields), frame=frame)


def _shapes(fixture: dict[str, Any]) -> tuple[Shape, ...]:
    if fixture["fixture_type"] == "CIRCLE":
        circle = fixture["circle"]
        return (Circle(*_parsed_point(circle["position"]), circle["radius"]),)
    chains = [[_parsed_point(point) for point in chain] for chain in fixture["polygons"]]
    return tuple(pieces(chains) if fixture["fixture_type"] == "POLYGON" else _loops(chains))


def _loops(chains: list[list[Pair]]) -> Iterator[Shape]:
    """The vendor's loader joins a polyline's last vertex to its first, and leaves it hollow."""
    for chain in chains:
        if len(chain) < 3:
            yield from pieces([chain])
        else:
            yield Polyline(chain if chain[0] == chain[-1] else [*chain, chain[0]])


COCOS2DX = _dialect(
    "cocos2d-x",
    (0.5, 0.5),
    {**BOX2D_MATERIAL, "category": "category_mask", "mask": "collision_mask", "group": "group"},
)
BOX2D = _dialect("Box2D", None, BOX2D_FIXTURE)
CHIPMUNK = _dialect(
    "Chipmunk",
    None,
    # Two shapes meet if they share a layer, so the layers are both category and mask.
    {
        **CHIPMUNK_MATERIAL,
        "category": "layers",
        "mask": "layers",
        "group": "group",
        "sensor": "isSensor",
    },
)
COCOS2D = _dialect(
    "cocos2d",
    (0, 0),
    {
        **CHIPMUNK_MATERIAL,
        "category": "collision_categories",
        "mask": "collision_mask",
        "group": "collision_group",
        "sensor": "is_sensor",
    },
)
_MARKS = {
    "contact_test_mask": COCOS2DX,
    "category_mask": COCOS2DX,
    "filter_categoryBits": BOX2D,
    "ptm_ratio": BOX2D,
    "layers": CHIPMUNK,
    "corner_radius": COCOS2D,
    "scale_factor": COCOS2D,
}


def recognise(root: dict[str, Any]) -> Dialect | None:
    if not isinstance(root.get("bodies"), dict):
        return None
    fixtures = list(_fixtures_in(root["bodies"]))
    for fields in (*fixtures, root, root.get("metadata")):
        for mark, dialect in _MARKS.items():
            if isinstance(fields, dict) and mark in fields:
                return dialect
    # Without a mark, the place of (0, 0) would be a guess. Without fixtures, it does not matter.
    return None if fixtures else COCOS2DX


def _fixtures_in(bodies: dict[str, Any]) -> Iterator[Any]:
    for body in keys_and_values(bodies)[1]:
        if isinstance(body, dict) and isinstance(body.get("fixtures"), list):
            yield from body["fixtures"]


DIALECTS = (COCOS2DX, BOX2D, CHIPMUNK, COCOS2D)
