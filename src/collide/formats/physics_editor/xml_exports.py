"""The exports for libGDX and for AndEngine.

Both are a `bodydef`. libGDX's has its fields as elements, and y up from the sprite's bottom-left
corner. AndEngine's has them as attributes, and y down from the sprite's centre.
"""

from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element

from collide._core import Circle, Shape
from collide.formats.body import Body, Frame
from collide.formats.dialect import Dialect, pieces
from collide.formats.documents import DocumentError, Repeating, literal_value
from collide.formats.fixture import Fixture
from collide.formats.physics_editor.fields import (
    BODY_SETTINGS,
    BOX2D_FIXTURE,
    BOX2D_MATERIAL,
    flat_ring,
    flipped,
    properties,
    renamed,
    rules,
    split_bodies,
)
from collide.formats.schema import amount, array, number, point, record

_CIRCLES = array(record({"x": number, "y": number, "r": amount}))


def read(bodydef: Element) -> tuple[Dialect, dict[str, Any]]:
    """The dialect, and the document as lists and dicts."""
    if bodydef.find("bodies") is None:
        dialect, elements, fields_of = LIBGDX, bodydef.findall("body"), _libgdx_fields
    else:
        dialect, elements, fields_of = ANDENGINE, bodydef.findall("bodies/body"), _andengine_fields
    names = [element.get("name") for element in elements]
    if None in names:
        raise DocumentError(f"body number {names.index(None) + 1} has no name")
    bodies = Repeating((element.attrib["name"], fields_of(element)) for element in elements)
    others = {child.tag: _children(child) for child in bodydef.findall("metadata")}
    return dialect, {"bodies": bodies, **others}


def _attributes(element: Element) -> dict[str, Any]:
    return {
        key: text if key == "id" else literal_value(text)
        for key, text in element.items()
        if key != "name"
    }


def _children(element: Element, *skipped: str) -> dict[str, Any]:
    """An empty element is a flag that is set."""
    return {
        child.tag: literal_value(child.text) if child.text and child.text.strip() else True
        for child in element
        if child.tag not in skipped
    }


# libGDX

_LIBGDX_FLAGS = dict.fromkeys(("is_dynamic", "is_bullet", "allow_sleep", "fixed_rotation"), False)
_LIBGDX_FIXTURE = {
    **BOX2D_MATERIAL,
    "category": "filter_category_bits",
    "mask": "filter_mask_bits",
    "group": "filter_group_index",
    "sensor": "is_sensor",
}


def _libgdx_fields(body: Element) -> dict[str, Any]:
    fixtures = [
        {
            "is_sensor": False,
            **_children(fixture, "polygon", "circle"),
            "polygon": [_numbers(polygon.text or "") for polygon in fixture.findall("polygon")],
            "circle": list(map(_attributes, fixture.findall("circle"))),
        }
        for fixture in body.findall("fixture")
    ]
    return {**_LIBGDX_FLAGS, **_children(body, "fixture"), "fixtures": fixtures}


def _numbers(text: str) -> list[Any]:
    return list(map(literal_value, text.split(","))) if text.strip() else []


def _build_libgdx_body(name: str, fields: dict[str, Any]) -> Body:
    fixtures = [
        Fixture(tuple(_libgdx_shapes(f)), properties=properties(f), **renamed(f, _LIBGDX_FIXTURE))
        for f in fields["fixtures"]
    ]
    return Body(name, fixtures, properties=properties(fields))


def _libgdx_shapes(fixture: dict[str, Any]) -> Iterator[Shape]:
    yield from pieces(list(zip(flat[::2], flat[1::2], strict=True)) for flat in fixture["polygon"])
    yield from (Circle(circle["x"], circle["y"], circle["r"]) for circle in fixture["circle"])


_LIBGDX_SCHEMA = record({"polygon": array(flat_ring), "circle": _CIRCLES}, rules(_LIBGDX_FIXTURE))
LIBGDX = Dialect(
    "PhysicsEditor libGDX XML",
    split_bodies,
    record({"fixtures": array(_LIBGDX_SCHEMA)}, BODY_SETTINGS),
    _build_libgdx_body,
    "bodies",
)

# AndEngine


def _andengine_fields(body: Element) -> dict[str, Any]:
    return {**_attributes(body), "fixtures": list(map(_andengine_fixture, body.findall("fixture")))}


def _andengine_fixture(fixture: Element) -> dict[str, Any]:
    fields = _attributes(fixture)
    rings = [polygon.findall("vertex") for polygon in fixture.findall("polygon")]
    fields["polygon"] = [list(map(_attributes, ring)) for ring in rings]
    circles = list(map(_attributes, fixture.findall("circle")))
    # The schema then refuses a round fixture whose circle the exporter did not write.
    if circles or fields.get("type") != "CIRCLE":
        fields["circle"] = circles
    return fields


def _build_andengine_body(name: str, fields: dict[str, Any]) -> Body:
    fixtures = [
        Fixture(tuple(_andengine_shapes(f)), properties=properties(f), **renamed(f, BOX2D_FIXTURE))
        for f in fields["fixtures"]
    ]
    return Body(name, fixtures, properties=properties(fields), frame=Frame(zero=(0.5, 0.5)))


def _andengine_shapes(fixture: dict[str, Any]) -> Iterator[Shape]:
    yield from pieces([flipped(p["x"], p["y"]) for p in ring] for ring in fixture["polygon"])
    yield from (Circle(*flipped(c["x"], c["y"]), c["r"]) for c in fixture["circle"])


_ANDENGINE_SCHEMA = record(
    {"polygon": array(array(point)), "circle": _CIRCLES}, rules(BOX2D_FIXTURE)
)
ANDENGINE = Dialect(
    "PhysicsEditor AndEngine XML",
    split_bodies,
    record({"fixtures": array(_ANDENGINE_SCHEMA)}, BODY_SETTINGS),
    _build_andengine_body,
    "bodies",
)

DIALECTS = (LIBGDX, ANDENGINE)
