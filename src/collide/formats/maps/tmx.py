"""Puts Tiled's XML (maps, tilesets and templates) in the form of its JSON. It checks nothing."""

from typing import Any
from xml.etree.ElementTree import Element

from collide.formats.documents import literal_value

_TEXT_ATTRIBUTES = {"name", "type", "class", "source", "template"}
_LAYER_TYPES = {
    "layer": "tilelayer",
    "objectgroup": "objectgroup",
    "imagelayer": "imagelayer",
    "group": "group",
}


def as_json(root: Element) -> dict[str, Any]:
    if root.tag == "tileset":
        return _tileset(root)
    fields = _fields(root) | {"type": root.tag}
    if root.tag == "template":
        parts = {"tileset": _tileset, "object": _object}
        return fields | {part.tag: parts[part.tag](part) for part in root if part.tag in parts}
    tilesets = list(map(_tileset, root.findall("tileset")))
    return fields | {"tilesets": tilesets, "layers": _layers(root)}


def _fields(element: Element) -> dict[str, Any]:
    """Its attributes and its properties."""
    fields = {
        key: text if key in _TEXT_ATTRIBUTES else literal_value(text)
        for key, text in element.items()
    }
    if "visible" in fields:
        fields["visible"] = bool(fields["visible"])
    if properties := element.findall("properties/property"):
        fields["properties"] = [{**item.attrib, "value": _value(item)} for item in properties]
    return fields


def _value(item: Element) -> Any:
    """A property's value. A string of several lines is the element's text."""
    text = item.get("value", item.text or "")
    match item.get("type"):
        case "int" | "float" | "bool" | "object":
            return literal_value(text)
        case "class":
            members = item.findall("properties/property")
            return {member.get("name"): _value(member) for member in members}
        case "list":
            return [{**entry.attrib, "value": _value(entry)} for entry in item.findall("item")]
    return text


def _image(parent: Element) -> dict[str, Any]:
    image = parent.find("image")
    if image is None:
        return {}
    fields = _fields(image)
    sizes = {f"image{key}": fields[key] for key in ("width", "height") if key in fields}
    return {"image": fields.get("source", ""), **sizes}


def _tileset(tileset: Element) -> dict[str, Any]:
    tiles = [
        _fields(tile) | _image(tile) | {"objectgroup": {"objects": _objects(tile, "objectgroup/")}}
        for tile in tileset.findall("tile")
    ]
    offset = {"tileoffset": _fields(element) for element in tileset.findall("tileoffset")}  # noqa: B035
    return _fields(tileset) | _image(tileset) | offset | {"tiles": tiles}


def _objects(parent: Element, path: str = "") -> list[dict[str, Any]]:
    return list(map(_object, parent.findall(f"{path}object")))


def _object(element: Element) -> dict[str, Any]:
    fields = _fields(element)
    for child in element:
        if child.tag in ("polygon", "polyline"):
            pairs = [pair.partition(",") for pair in child.get("points", "").split()]
            fields[child.tag] = [
                {"x": literal_value(x), "y": literal_value(y)} for x, _, y in pairs
            ]
        elif child.tag in ("ellipse", "point", "capsule"):
            fields[child.tag] = True
    return fields


def _layers(parent: Element) -> list[dict[str, Any]]:
    return [_layer(child) for child in parent if child.tag in _LAYER_TYPES]


def _layer(layer: Element) -> dict[str, Any]:
    fields = _fields(layer) | {"type": _LAYER_TYPES[layer.tag]}
    fields |= {"layers": _layers(layer), "objects": _objects(layer)}
    data = layer.find("data")
    if data is None:
        return fields
    fields |= data.attrib
    chunks = [_fields(chunk) | _tile_data(chunk, data) for chunk in data.findall("chunk")]
    return fields | ({"chunks": chunks} if chunks else _tile_data(data, data))


def _tile_data(holder: Element, data: Element) -> dict[str, Any]:
    if data.get("encoding"):
        return {"data": (holder.text or "").strip()}
    return {"data": [literal_value(tile.get("gid", "0")) for tile in holder.findall("tile")]}
