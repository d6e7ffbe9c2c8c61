"""Physics Body Editor's JSON: reading and writing."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from collide._core import OBB, Circle, Polygon, Rect, Shape
from collide._interop.parts import leaves
from collide.formats import schema
from collide.formats.body import Body, Frame, Pair
from collide.formats.dialect import Dialect, pieces
from collide.formats.fixture import Fixture
from collide.formats.schema import amount, array, number, point, record, text

MAX_PIECE_VERTICES = 8  # Box2D's limit, which the editor keeps to

_ROOT = record({"rigidBodies": array(record({"name": text}))})
_BODY = record(
    {
        "polygons": array(array(point)),
        "circles": array(record({"cx": number, "cy": number, "r": amount})),
    },
    optional={
        "imagePath": schema.typed("a string or null", str, type(None)),
        "origin": point,
        "shapes": array(record({"type": text, "vertices": array(point)})),
    },
)


def recognise(root: dict[str, Any]) -> Dialect | None:
    return DIALECT if "rigidBodies" in root or "dynamicObjects" in root else None


def _split(root: dict[str, Any]) -> tuple[list[Any], list[Any]]:
    _ROOT([root])
    return [fields["name"] for fields in root["rigidBodies"]], root["rigidBodies"]


def build(name: str, fields: dict[str, Any], units: str | None = None) -> Body:
    shapes = list(pieces(map(_pairs, fields["polygons"])))
    shapes += [Circle(circle["cx"], circle["cy"], circle["r"]) for circle in fields["circles"]]
    origin = fields.get("origin", {"x": 0, "y": 0})
    return Body(
        name,
        [Fixture(tuple(shapes))] if shapes else [],
        image_path=fields.get("imagePath"),
        outlines=_finished_outlines(fields.get("shapes", [])),
        frame=Frame(
            in_widths=units != "pixels",
            origin=(origin["x"], origin["y"]),
            unit_is_assumed=not units,
        ),
        record=fields,
    )


DIALECT = Dialect("Physics Body Editor JSON", _split, _BODY, build, "rigidBodies")


def _pairs(points: list[dict[str, float]]) -> list[Pair]:
    return [(point["x"], point["y"]) for point in points]


def _finished_outlines(drawn: list[dict[str, Any]]) -> Iterator[Shape]:
    for outline in drawn:
        vertices = _pairs(outline["vertices"])
        if outline["type"] == "POLYGON" and len(vertices) >= 3:
            yield Polygon(vertices)
        elif outline["type"] == "CIRCLE" and len(vertices) == 2:
            yield Circle(*vertices[0], math.dist(*vertices))


def unstorable(shape: Shape) -> Iterator[str]:
    """Names what `converted` would leave out of the shape."""
    for leaf in leaves(shape):
        if isinstance(leaf, Polygon | Rect | OBB):
            if not all(isinstance(part, Polygon) for part in _convex_parts(leaf)):
                yield "shapes with no area"
        elif not isinstance(leaf, Circle):
            yield "points, lines or other shapes that are neither polygons nor circles"


def rewritten(body: Body) -> dict[str, Any]:
    """The geometry of a body that was read from this format, with what the editor needs added."""
    fields = {"origin": {"x": 0, "y": 0}, **(body.record or {})}
    if not fields.get("shapes"):
        fields["shapes"] = _drawn(fields["polygons"], fields["circles"])
    return fields


def converted(body: Body, size: Pair) -> dict[str, Any]:
    """The geometry of any other body, in widths of its sprite and without its sensors."""
    width = size[0]
    x, y = body.origin_on_sprite(*size)

    def points(vertices: Any) -> list[dict[str, float]]:
        stored = (np.asarray(vertices) + np.array([x, y])) / width
        return [{"x": x, "y": y} for x, y in stored.tolist()]

    is_sensor = [fixture.sensor for fixture in body.fixtures for _ in fixture.shapes]
    parts = zip(body.shape(*size).parts, is_sensor, strict=True)
    shapes = [leaf for part, sensor in parts if not sensor for leaf in leaves(part)]
    polygons = [points(piece.vertices) for piece in _convex_pieces(shapes)]
    circles = [
        {"cx": (shape.x + x) / width, "cy": (shape.y + y) / width, "r": shape.radius / width}
        for shape in shapes
        if isinstance(shape, Circle)
    ]
    outlines = () if any(is_sensor) else body.outlines  # the editor would fill a sensor's again
    traced = [points(outline.vertices) for outline in _without_holes(outlines)]
    return {
        "origin": {"x": x / width, "y": y / width},
        "polygons": polygons,
        "circles": circles,
        "shapes": _drawn(traced or polygons, circles),
    }


def _convex_parts(shape: Polygon | Rect | OBB) -> Sequence[Shape]:
    polygon = shape if isinstance(shape, Polygon) else Polygon(shape.vertices)
    return polygon.convex_parts(MAX_PIECE_VERTICES)


def _convex_pieces(shapes: Iterable[Shape]) -> Iterator[Polygon]:
    """Convex, counter-clockwise, and small enough for Box2D."""
    for shape in shapes:
        if isinstance(shape, Polygon | Rect | OBB):
            yield from (part for part in _convex_parts(shape) if isinstance(part, Polygon))


def _without_holes(outlines: Iterable[Shape]) -> Iterator[Polygon]:
    """The editor's outlines add up, so one with a hole is drawn as its pieces."""
    for outline in outlines:
        if isinstance(outline, Polygon):
            yield from _convex_pieces([outline]) if outline.holes else [outline]


def _drawn(outlines: list[Any], circles: list[dict[str, float]]) -> list[dict[str, Any]]:
    """The `shapes` field, from which the editor rebuilds the pieces on any edit."""
    return [{"type": "POLYGON", "vertices": outline} for outline in outlines] + [
        {
            "type": "CIRCLE",
            "vertices": [{"x": c["cx"], "y": c["cy"]}, {"x": c["cx"] + c["r"], "y": c["cy"]}],
        }
        for c in circles
    ]
