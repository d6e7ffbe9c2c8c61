"""Makes the shapes of Tiled's objects and tiles, and places them as Tiled draws them, y down."""

import math
from typing import Any, NamedTuple

from collide._core import Capsule, Circle, Compound, Point, Polygon, Polyline, Rect, Shape
from collide.formats.body import Pair
from collide.formats.dialect import pieces

# The top bits of a global tile id. The fourth is for hexagonal maps.
FLIPPED_ACROSS, FLIPPED_DOWN, FLIPPED_DIAGONALLY = 1 << 31, 1 << 30, 1 << 29
ID_BITS = (1 << 28) - 1

_ROUND_SEGMENTS = 32


class Tile(NamedTuple):
    size: Pair  # of its image
    shapes: list[Shape]  # its collision shapes, from its image's top-left corner
    type: str
    properties: dict[str, Any]
    offset: Pair  # by which its tileset is drawn out of place
    alignment: Pair  # where an object's position is on it, in fractions of its size
    fills_cell: bool  # whether a layer scales it to the map's grid
    keeps_aspect: bool  # whether scaling fits it in, and does not stretch it


def drawn_tile(tile: Tile, gid: int, size: Pair, left: float, bottom: float) -> list[Shape]:
    """The tile's shapes, when it is drawn at that size from that bottom-left corner.

    As in Tiled's CellRenderer, it is scaled and flipped about its centre. The diagonal flip comes
    first, and swaps the width and the height while the bottom-left corner stays.
    """
    (own_width, own_height), (width, height) = tile.size, size
    scale_x, scale_y = width / own_width, height / own_height
    if tile.keeps_aspect:
        scale_x = scale_y = min(scale_x, scale_y)
    shapes = tile.shapes or [Rect(0, 0, own_width, own_height)]
    shapes = [_scaled(s.at(-own_width / 2, -own_height / 2), scale_x, scale_y) for s in shapes]
    if gid & FLIPPED_DIAGONALLY:
        shapes, width, height = list(map(_transposed, shapes)), height, width
    x = left + tile.offset[0] * scale_x + width / 2
    y = bottom + tile.offset[1] * scale_y - height / 2
    flips = (-1 if gid & FLIPPED_ACROSS else 1, -1 if gid & FLIPPED_DOWN else 1)
    if not tile.shapes and not tile.keeps_aspect:  # so that no rounding of the scale shows
        shapes = [Rect(-width / 2, -height / 2, width, height)]
    return [_low_corner_first(shape.at(x, y, scale=flips)) for shape in shapes]


def object_shape(fields: dict[str, Any], tile: Tile | None = None) -> Shape:
    """Where it lies in its layer. It turns clockwise about its position."""
    shapes = _untouched(fields) if tile is None else _tile_object(fields, tile)
    angle = math.radians(math.fmod(fields.get("rotation", 0), 360))
    placed = [shape.at(fields.get("x", 0), fields.get("y", 0), angle) for shape in shapes]
    return placed[0] if len(placed) == 1 else Compound(placed)


def mirrored(shape: Shape, height: float) -> Shape:
    """With y measured from `height`, the other way."""
    return _low_corner_first(shape.at(0, height, scale=(1, -1)))


def _tile_object(fields: dict[str, Any], tile: Tile) -> list[Shape]:
    width, height = fields.get("width") or tile.size[0], fields.get("height") or tile.size[1]
    left, bottom = -tile.alignment[0] * width, (1 - tile.alignment[1]) * height
    return drawn_tile(tile, fields["gid"], (width, height), left, bottom)


def _untouched(fields: dict[str, Any]) -> list[Shape]:
    """An object that is no tile, about its position and not yet turned."""
    for kind in ("polygon", "polyline"):
        if kind in fields:
            points = [(point["x"], point["y"]) for point in fields[kind]]
            is_chain = kind == "polyline" and len(points) >= 2
            return [Polyline(points)] if is_chain else list(pieces([points]))
    width, height = fields.get("width", 0), fields.get("height", 0)
    x, y = width / 2, height / 2
    radius = min(abs(x), abs(y))
    if fields.get("point"):
        return [Point(0, 0)]
    if fields.get("capsule"):
        reach_x, reach_y = abs(x) - radius, abs(y) - radius
        return [Capsule(x - reach_x, y - reach_y, x + reach_x, y + reach_y, radius)]
    if fields.get("ellipse") and abs(width) == abs(height):
        return [Circle(x, y, radius)]
    if fields.get("ellipse"):
        return [Polygon.ellipse(x, y, abs(width), abs(height), _ROUND_SEGMENTS)]
    return [Rect(0, 0, width, height)]


def _scaled(shape: Shape, x: float, y: float) -> Shape:
    """A round shape that is stretched becomes an inscribed polygon."""
    if abs(x) != abs(y) and isinstance(shape, Circle | Capsule):
        if isinstance(shape, Circle):
            centres = [(shape.x, shape.y)]
        else:
            centres = [(shape.x1, shape.y1), (shape.x2, shape.y2)]
        rims = [Polygon.regular(*centre, shape.radius, _ROUND_SEGMENTS) for centre in centres]
        shape = Polygon.hull([vertex for rim in rims for vertex in rim.vertices.tolist()])
    return shape.at(scale=(x, y))


def _transposed(shape: Shape) -> Shape:
    if isinstance(shape, Rect):
        return Rect(shape.y, shape.x, shape.height, shape.width)
    return shape.at(angle=math.pi / 2, scale=(1, -1))


def _low_corner_first(shape: Shape) -> Shape:
    """A mirrored rect has a negative size, which a caller would not expect."""
    if not isinstance(shape, Rect):
        return shape
    return Rect(*shape.bounds[:2], abs(shape.width), abs(shape.height))
