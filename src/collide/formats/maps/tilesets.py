"""Finds the tile for a global tile id, and the template of an object, in whichever file."""

import os
from bisect import bisect_right
from pathlib import Path
from typing import Any

from collide._interop.parts import leaves
from collide._support.text import quoted
from collide.formats.documents import DocumentError, literal_value
from collide.formats.maps import fields
from collide.formats.maps.files import named_file, within
from collide.formats.maps.tile_placement import ID_BITS, Tile, object_shape

_KINDS_OF_OBJECT = {"gid", "point", "ellipse", "capsule", "polygon", "polyline"}


class Tileset:
    def __init__(self, root: dict[str, Any], path: Path, library: "Library") -> None:
        root = root | {"tiles": _listed_tiles(root)}
        fields.TILESET([root])
        self.root, self.path, self.library = root, path, library
        self.entries = {entry["id"]: entry for entry in root["tiles"]}
        self.tiles: dict[int, Tile] = {}

    def tile(self, id: int) -> Tile:
        if id not in self.tiles:
            with within(f"tile {id} of tileset {quoted(str(self.root.get('name', '')))}"):
                self.tiles[id] = self._built(id)
        return self.tiles[id]

    def _built(self, id: int) -> Tile:
        root, entry = self.root, self.entries.get(id, {})
        drawn = entry.get("objectgroup", {}).get("objects", [])
        objects = [self.library.filled_in(item, self.path)[0] for item in drawn]
        offset = root.get("tileoffset", {})
        return Tile(
            size=self._size(id, entry),
            shapes=[leaf for item in objects for leaf in leaves(object_shape(item))],
            type=fields.type_of(entry),
            properties=fields.properties_of(entry),
            offset=(offset.get("x", 0), offset.get("y", 0)),
            alignment=fields.ALIGNMENTS[root.get("objectalignment", "unspecified")],
            fills_cell=root.get("tilerendersize") == "grid",
            keeps_aspect=root.get("fillmode") == "preserve-aspect-fit",
        )

    def _size(self, id: int, entry: dict[str, Any]) -> tuple[int, int]:
        """A tile has an image of its own, or a part of one, or is cut from its tileset's."""
        if "image" in entry:
            width, height = (
                entry.get(key, entry.get(f"image{key}")) for key in ("width", "height")
            )
        elif entry or id < self.root.get("tilecount", id + 1):
            width, height = self.root["tilewidth"], self.root["tileheight"]
        else:
            raise DocumentError("there is no such tile")
        if not width or not height:
            raise DocumentError("its size is not stored: save the tileset again with Tiled")
        return width, height


def _listed_tiles(root: dict[str, Any]) -> Any:
    """Before Tiled 1.2, JSON had the tiles by id, and their properties apart."""
    tiles, properties = root.get("tiles", {}), root.get("tileproperties", {})
    if not isinstance(tiles, dict) or not isinstance(properties, dict):
        return tiles
    entries = {id: tiles.get(id, {}) for id in {**tiles, **properties}}
    return [
        {**entry, "id": literal_value(id), "properties": properties.get(id)}
        if isinstance(entry, dict)
        else entry
        for id, entry in entries.items()
    ]


class Tilesets:
    """Those of one map or template. Each takes the global ids from its `firstgid` on."""

    def __init__(self, entries: list[dict[str, Any]], path: Path, library: "Library") -> None:
        with within("a tileset"):
            fields.TILESET_ENTRY(entries)
        ordered = sorted(entries, key=lambda entry: entry["firstgid"])
        self.first_ids = [entry["firstgid"] for entry in ordered]
        self.tilesets = [library.tileset(entry, path) for entry in ordered]

    def tile(self, gid: int) -> Tile:
        id = gid & ID_BITS
        place = bisect_right(self.first_ids, id) - 1
        if place < 0:
            raise DocumentError(f"no tileset has the tile id {id}")
        return self.tilesets[place].tile(id - self.first_ids[place])


class Library:
    """The files that one map leads to. Each is read once."""

    def __init__(self) -> None:
        self.tilesets: dict[str, Tileset] = {}
        self.templates: dict[str, tuple[dict[str, Any], Tilesets]] = {}

    def tileset(self, entry: dict[str, Any], holder: Path) -> Tileset:
        with within(f"tileset {quoted(str(entry.get('source', entry.get('name', ''))))}"):
            if "source" not in entry:
                return Tileset(entry, holder, self)
            path = named_file(entry["source"], beside=holder)
            if (key := os.path.realpath(path)) not in self.tilesets:
                self.tilesets[key] = Tileset(fields.document(path), path, self)
            return self.tilesets[key]

    def filled_in(
        self, own: dict[str, Any], holder: Path
    ) -> tuple[dict[str, Any], Tilesets | None]:
        """An object over its template, and the template's tilesets if its tile is from there."""
        if "template" not in own:
            return own, None
        with within(f"template {quoted(own['template'])}"):
            base, tilesets = self._template(named_file(own["template"], beside=holder))
            properties = fields.properties_of(base)
        if _KINDS_OF_OBJECT & own.keys():
            base = {key: value for key, value in base.items() if key not in _KINDS_OF_OBJECT}
        merged = base | own | {"type": fields.type_of(own) or fields.type_of(base)}
        merged["properties"] = properties | fields.properties_of(own)
        return merged, None if "gid" in own else tilesets

    def _template(self, path: Path) -> tuple[dict[str, Any], Tilesets]:
        if (key := os.path.realpath(path)) not in self.templates:
            root = fields.document(path)
            fields.TEMPLATE([root])
            entries = [root["tileset"]] if "tileset" in root else []
            self.templates[key] = root["object"], Tilesets(entries, path, self)
        return self.templates[key]
