"""PhysicsEditor's exports: four kinds of plist, and JSON for matter.js and for P2."""

import re
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from collide._core import Circle, Polygon, Polyline, Shape
from collide.formats import schema
from collide.formats.body import Body, Frame, Pair
from collide.formats.dialect import Dialect
from collide.formats.documents import keys_and_values
from collide.formats.fixture import Fixture
from collide.formats.schema import (
    Fault,
    Rule,
    amount,
    array,
    flag,
    integer,
    number,
    point,
    record,
    ring,
    text,
)

# What each of Fixture's fields may hold.
_RULES: dict[str, Rule] = {
    "density": number,
    "mass": number,
    "friction": number,
    "restitution": number,
    "category": integer,
    "mask": integer,
    "group": schema.integer_or_text,
    "sensor": flag,
    "label": text,
}
_GEOMETRY = {"anchorpoint", "fixtures", "fixture_type", "polygons", "circle", "vertices", "shape"}

# Each dialect has a table like these, from Fixture's names to its own.
Names = Mapping[str, str]
_BOX2D_MATERIAL = {"density": "density", "friction": "friction", "restitution": "restitution"}
_CHIPMUNK_MATERIAL = {"mass": "mass", "friction": "friction", "restitution": "elasticity"}


def _rules(names: Names) -> dict[str, Rule]:
    return {theirs: _RULES[ours] for ours, theirs in names.items()}


def _renamed(fields: Mapping[str, Any], names: Names) -> dict[str, Any]:
    renamed = {ours: fields[theirs] for ours, theirs in names.items() if theirs in fields}
    for name in ("category", "mask", "group"):
        if isinstance(renamed.get(name), float):
            renamed[name] = int(renamed[name])
    return renamed


def _properties(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if key not in _GEOMETRY}


# Plists

_NUMBER = r"\s*+([-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?)\s*+"
_POINT = re.compile(rf"\s*+\{{{_NUMBER},{_NUMBER}\}}\s*+", re.ASCII)


def _parsed_point(string: str) -> Pair:
    x, y = string.strip()[1:-1].split(",")
    return float(x), float(y)


def _is_point(value: Any) -> bool:
    match = isinstance(value, str) and len(value) < 1000 and _POINT.fullmatch(value)
    return bool(match and max(abs(float(match[1])), abs(float(match[2]))) <= schema.MAX_MAGNITUDE)


_point_string = schema.each(_is_point, "a point of finite numbers, like { 1.5,2.0 }")
_PLIST_GEOMETRY = {
    "POLYGON": record({"polygons": array(ring(_point_string))}),
    "POLYLINE": record(
        {"polygons": array(array(_point_string, lambda n: n >= 2, "at least 2 vertices"))}
    ),
    "CIRCLE": record({"circle": record({"radius": amount, "position": _point_string})}),
}
# Fields that only `to_pymunk` uses.
_PLIST_FIXTURE_EXTRAS: dict[str, Rule] = {"corner_radius": amount}
_PLIST_BODY_EXTRAS: dict[str, Rule] = {
    **dict.fromkeys(("is_dynamic", "is_static", "affected_by_gravity", "allows_rotation"), flag),
    **dict.fromkeys(("linear_damping", "angular_damping"), number),
    **dict.fromkeys(("velocity_limit", "angular_velocity_limit"), amount),
}


def _plist_dialect(name: str, zero: Pair | None, names: Names) -> Dialect:
    """`zero` is where (0, 0) lies on the sprite; None means at the body's anchor."""
    fixture = schema.tagged(
        "fixture_type", _PLIST_GEOMETRY, {**_rules(names), **_PLIST_FIXTURE_EXTRAS}
    )
    body = record({"anchorpoint": _point_string, "fixtures": array(fixture)}, _PLIST_BODY_EXTRAS)
    build = partial(_build_plist_body, zero, names)
    return Dialect(f"PhysicsEditor {name} plist", _split_plist, body, build, "bodies")


def _split_plist(root: dict[str, Any]) -> tuple[list[Any], list[Any]]:
    names, bodies = keys_and_values(root["bodies"])
    if not all(isinstance(name, str) for name in names):
        raise Fault(0, "must have strings as names", "bodies")
    return names, bodies


def _build_plist_body(zero: Pair | None, names: Names, name: str, fields: dict[str, Any]) -> Body:
    anchor = _parsed_point(fields["anchorpoint"])
    fixtures = [
        Fixture(_plist_shapes(fixture), properties=_properties(fixture), **_renamed(fixture, names))
        for fixture in fields["fixtures"]
    ]
    frame = Frame(zero or anchor)
    return Body(name, fixtures, anchor=anchor, properties=_properties(fields), frame=frame)


def _plist_shapes(fixture: dict[str, Any]) -> tuple[Shape, ...]:
    if fixture["fixture_type"] == "CIRCLE":
        circle = fixture["circle"]
        return (Circle(*_parsed_point(circle["position"]), circle["radius"]),)
    kind = Polygon if fixture["fixture_type"] == "POLYGON" else Polyline
    return tuple(kind([_parsed_point(p) for p in piece]) for piece in fixture["polygons"])


COCOS2DX = _plist_dialect(
    "cocos2d-x",
    (0.5, 0.5),
    {**_BOX2D_MATERIAL, "category": "category_mask", "mask": "collision_mask", "group": "group"},
)
BOX2D = _plist_dialect(
    "Box2D",
    None,
    {
        **_BOX2D_MATERIAL,
        "category": "filter_categoryBits",
        "mask": "filter_maskBits",
        "group": "filter_groupIndex",
        "sensor": "isSensor",
        "label": "id",
    },
)
CHIPMUNK = _plist_dialect(
    "Chipmunk",
    None,
    # Two shapes meet if they share a layer, so the layers are both category and mask.
    {
        **_CHIPMUNK_MATERIAL,
        "category": "layers",
        "mask": "layers",
        "group": "group",
        "sensor": "isSensor",
    },
)
COCOS2D = _plist_dialect(
    "cocos2d",
    (0, 0),
    {
        **_CHIPMUNK_MATERIAL,
        "category": "collision_categories",
        "mask": "collision_mask",
        "group": "collision_group",
        "sensor": "is_sensor",
    },
)
_PLIST_MARKS = {
    "contact_test_mask": COCOS2DX,
    "category_mask": COCOS2DX,
    "filter_categoryBits": BOX2D,
    "ptm_ratio": BOX2D,
    "layers": CHIPMUNK,
    "corner_radius": COCOS2D,
    "scale_factor": COCOS2D,
}


def recognise_plist(root: dict[str, Any]) -> Dialect | None:
    if not isinstance(root.get("bodies"), dict):
        return None
    fixtures = list(_fixtures_in(root["bodies"]))
    for fields in (*fixtures, root, root.get("metadata")):
        for mark, dialect in _PLIST_MARKS.items():
            if isinstance(fields, dict) and mark in fields:
                return dialect
    # Without a mark, the place of (0, 0) would be a guess. Without fixtures, it does not matter.
    return None if fixtures else COCOS2DX


def _fixtures_in(bodies: dict[str, Any]) -> Iterator[Any]:
    for body in keys_and_values(bodies)[1]:
        if isinstance(body, dict) and isinstance(body.get("fixtures"), list):
            yield from body["fixtures"]


# JSON: y is down, from the sprite's top-left corner.

_FROM_TOP_LEFT = Frame(zero=(0, 1))


def _flipped(x: float, y: float) -> Pair:
    return x, 0 - y  # not -y, which would turn 0.0 into -0.0


def _split_json(root: dict[str, Any]) -> tuple[list[Any], list[Any]]:
    names, bodies = keys_and_values(root)
    if "generator_info" in root and isinstance(bodies[at := names.index("generator_info")], str):
        del names[at], bodies[at]
    return names, bodies


_MATTER_FILTER = {"category": "category", "mask": "mask", "group": "group"}
_MATTER_FIXTURE = {"sensor": "isSensor", "label": "label"}
_MATTER_GEOMETRY = {
    "vertices": array(ring(point)),
    "circle": record({"x": number, "y": number, "radius": amount}),
}
_MATTER_BODY = record(
    {"fixtures": array(record({}, _rules(_MATTER_FIXTURE), either=_MATTER_GEOMETRY))},
    optional={
        **_rules(_BOX2D_MATERIAL),
        "collisionFilter": record({}, _rules(_MATTER_FILTER)),
        "isStatic": flag,
    },
)


def _build_matter_body(name: str, fields: dict[str, Any]) -> Body:
    shared = _renamed(fields, _BOX2D_MATERIAL)
    shared |= _renamed(fields.get("collisionFilter", {}), _MATTER_FILTER)
    fixtures = [
        Fixture(
            tuple(_matter_shapes(fixture)),
            properties=_properties(fixture),
            **shared,
            **_renamed(fixture, _MATTER_FIXTURE),
        )
        for fixture in fields["fixtures"]
    ]
    return Body(name, fixtures, properties=_properties(fields), frame=_FROM_TOP_LEFT)


def _matter_shapes(fixture: dict[str, Any]) -> Iterator[Shape]:
    for piece in fixture.get("vertices", ()):
        yield Polygon([_flipped(vertex["x"], vertex["y"]) for vertex in piece])
    if circle := fixture.get("circle"):
        yield Circle(*_flipped(circle["x"], circle["y"]), circle["radius"])


_P2_FIXTURE = {
    "density": "density",
    "friction": "friction",
    "restitution": "bounce",
    "sensor": "isSensor",
    "label": "fixtureKey",
}
_P2_FILTER = {"category": "categoryBits", "mask": "maskBits", "group": "group"}
_flat_ring = array(number, lambda n: n >= 6 and n % 2 == 0, "an even count of 6 or more numbers")
_P2_GEOMETRY = {
    "shape": _flat_ring,
    "polygons": array(_flat_ring),
    "circle": record({"radius": amount, "position": array(number, lambda n: n == 2, "2 numbers")}),
}
_P2_FIELDS = {**_rules(_P2_FIXTURE), "filter": record({}, _rules(_P2_FILTER))}


def _build_p2_body(name: str, entries: list[dict[str, Any]]) -> Body:
    fixtures = [
        Fixture(
            tuple(_p2_shapes(entry)),
            properties=_properties(entry),
            **_renamed(entry, _P2_FIXTURE),
            **_renamed(entry.get("filter", {}), _P2_FILTER),
        )
        for entry in entries
    ]
    return Body(name, fixtures, frame=_FROM_TOP_LEFT)


def _p2_shapes(entry: dict[str, Any]) -> Iterator[Shape]:
    for flat in ([entry["shape"]] if "shape" in entry else []) + entry.get("polygons", []):
        yield Polygon(list(map(_flipped, flat[::2], flat[1::2])))
    if circle := entry.get("circle"):
        yield Circle(*_flipped(*circle["position"]), circle["radius"])


MATTER = Dialect("PhysicsEditor matter.js JSON", _split_json, _MATTER_BODY, _build_matter_body)
P2 = Dialect(
    "PhysicsEditor P2 JSON",
    _split_json,
    array(record({}, _P2_FIELDS, either=_P2_GEOMETRY)),
    _build_p2_body,
)


def recognise_json(root: dict[str, Any]) -> Dialect | None:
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


DIALECTS = (COCOS2DX, BOX2D, CHIPMUNK, COCOS2D, MATTER, P2)
