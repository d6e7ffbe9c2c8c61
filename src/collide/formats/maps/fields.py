"""What the fields of Tiled's documents may hold, and the reading of one such document."""

from pathlib import Path
from typing import Any

from collide.formats import documents
from collide.formats.documents import DocumentError
from collide.formats.maps import tmx
from collide.formats.schema import Rule, array, each, flag, record, text

# Tiled keeps pixels in 32-bit integers. With this bound, placing a shape cannot fail later.
MAX_PIXELS = 2**31


def _whole(least: int, most: int) -> Rule:
    expected = f"a whole number from {least:,} to {most:,}"
    return each(lambda value: type(value) is int and least <= value <= most, expected)


def _real(least: int) -> Rule:
    expected = f"a number from {least:,} to {MAX_PIXELS:,}"
    return each(
        lambda value: type(value) in (int, float) and least <= value <= MAX_PIXELS, expected
    )


def _one_of(*words: str) -> Rule:
    return each(words.__contains__, f"one of {', '.join(filter(None, words))}")


# Where a tile object's position is on its tile, in fractions from the top-left corner.
ALIGNMENTS = {
    "unspecified": (0, 1),
    "topleft": (0, 0),
    "top": (0.5, 0),
    "topright": (1, 0),
    "left": (0, 0.5),
    "center": (0.5, 0.5),
    "right": (1, 0.5),
    "bottomleft": (0, 1),
    "bottom": (0.5, 1),
    "bottomright": (1, 1),
}

_pixels = _real(-MAX_PIXELS)
_count = _whole(0, MAX_PIXELS)
_size = _whole(1, MAX_PIXELS)
_index = _whole(-MAX_PIXELS, MAX_PIXELS)
_point = record({"x": _pixels, "y": _pixels})
_data = each(lambda value: isinstance(value, str | list), "a string or an array")
_NAMES = dict.fromkeys(("name", "type", "class"), text)

MAP = record(
    {"tilewidth": _size, "tileheight": _size, "width": _count, "height": _count},
    {"layers": array(record({})), "tilesets": array(record({}))},
)
TILESET_ENTRY = record({"firstgid": _size}, {"source": text})
OBJECT = record(
    {},
    {
        **_NAMES,
        **dict.fromkeys(("x", "y", "width", "height", "rotation"), _pixels),
        **dict.fromkeys(("ellipse", "point", "capsule"), flag),
        **dict.fromkeys(("polygon", "polyline"), array(_point)),
        "id": _count,
        "gid": _whole(0, 2**32 - 1),
        "template": text,
    },
)
TEMPLATE = record({"object": OBJECT}, {"tileset": TILESET_ENTRY})
TILESET = record(
    {"tilewidth": _count, "tileheight": _count},
    {
        "tilecount": _count,
        "tileoffset": record({}, {"x": _pixels, "y": _pixels}),
        "objectalignment": _one_of(*ALIGNMENTS),
        "tilerendersize": _one_of("tile", "grid"),
        "fillmode": _one_of("stretch", "preserve-aspect-fit"),
        "tiles": array(
            record(
                {"id": _count},
                {
                    **_NAMES,
                    **dict.fromkeys(("imagewidth", "imageheight", "width", "height"), _count),
                    "objectgroup": record({}, {"objects": array(OBJECT)}),
                },
            )
        ),
    },
)
LAYER = record(
    {"type": _one_of("tilelayer", "objectgroup", "imagelayer", "group")},
    {
        "name": text,
        "visible": flag,
        "offsetx": _pixels,
        "offsety": _pixels,
        "layers": array(record({})),
        "objects": array(OBJECT),
    },
)
TILE_LAYER = record(
    {"width": _count, "height": _count},
    {
        "encoding": _one_of("csv", "base64"),
        "compression": _one_of("", "zlib", "gzip", "zstd"),
    },
    either={
        "data": _data,
        "chunks": array(
            record({"x": _index, "y": _index, "width": _count, "height": _count, "data": _data})
        ),
    },
)
_PROPERTIES = record({"properties": array(record({"name": text}))})


def document(path: Path) -> dict[str, Any]:
    """A map, a tileset or a template, in the form of Tiled's JSON."""
    data = documents.read(path)
    if documents.is_xml(data):
        return tmx.as_json(documents.parse_xml(data))
    root = documents.parse_json(data, _int_if_whole) if documents.is_json(data) else None
    if not isinstance(root, dict):
        raise DocumentError(f"not Tiled's XML or JSON, as it starts with {data[:12]!r}")
    return root


def _int_if_whole(text: str) -> float:
    """Scripts that generate maps may write a count or a tile id as 16.0."""
    number = float(text)
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def properties_of(fields: dict[str, Any]) -> dict[str, Any]:
    """The custom properties by name. Before Tiled 1.2, JSON stored them so."""
    stored = fields.get("properties") or {}
    if isinstance(stored, dict):
        return dict(stored)
    _PROPERTIES([fields])
    return {item["name"]: _value_of(item) for item in stored}


def _value_of(item: dict[str, Any]) -> Any:
    """Tiled writes a float that is whole without a point."""
    value = item.get("value")
    is_whole = type(value) is int and abs(value) < 2**53
    return float(item["value"]) if is_whole and item.get("type") == "float" else value


def type_of(fields: dict[str, Any]) -> str:
    """Tiled 1.9 alone called it `class`."""
    return str(fields.get("type") or fields.get("class") or "")
