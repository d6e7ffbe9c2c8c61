"""Reads a Tiled map, in XML or JSON. All that can be wrong with it is found here, at once."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from collide._core import Shape
from collide._support.public import public
from collide._support.text import quoted
from collide.formats.documents import DocumentError
from collide.formats.loading import unique_names
from collide.formats.maps import fields, tile_data, tile_placement
from collide.formats.maps.files import blaming, check_cell_count, within
from collide.formats.maps.layers import TiledLayer, TiledMap, TiledObject
from collide.formats.maps.tile_shapes import PlacedTiles, TileKind
from collide.formats.maps.tilesets import Library, Tilesets


@public
def load_tiled(path: str | os.PathLike[str], *, y_up: bool = False) -> TiledMap:
    """The layers of a Tiled map, as a read-only mapping by name. The tiles' art is not needed.

    Coordinates are Tiled's pixels, and `y_up` mirrors them about the map's height. A bad map
    raises `MapFileError`.
    """
    file = Path(path)
    with blaming(file):
        root = fields.document(file)
        if root.get("type", "map") != "map" or "layers" not in root:
            raise DocumentError("not a Tiled map")
        if (orientation := root.get("orientation", "orthogonal")) != "orthogonal":
            raise DocumentError(f"it is {quoted(str(orientation))}: only orthogonal maps are read")
        fields.MAP([root])
        reader = _Reader(root, file, y_up)
        found = list(_flattened(root["layers"], _Inherited()))
        names = unique_names([layer.get("name", "") for layer, _ in found])
        layers = {name: reader.layer(name, *item) for name, item in zip(names, found, strict=True)}
        return TiledMap(layers, reader.size, reader.cell_size, fields.properties_of(root))


class _Inherited(NamedTuple):
    """What a layer's own fields and its groups' come to."""

    x: float = 0
    y: float = 0
    visible: bool = True


def _flattened(
    layers: list[dict[str, Any]], above: _Inherited
) -> Iterator[tuple[dict[str, Any], _Inherited]]:
    for layer in layers:
        with within(f"layer {quoted(str(layer.get('name', '')))}"):
            fields.LAYER([layer])
        own = _Inherited(
            above.x + layer.get("offsetx", 0),
            above.y + layer.get("offsety", 0),
            above.visible and layer.get("visible", True),
        )
        if layer["type"] == "group":
            yield from _flattened(layer.get("layers", []), own)
        else:
            yield layer, own


class _Reader:
    def __init__(self, root: dict[str, Any], path: Path, y_up: bool) -> None:
        self.path, self.y_up, self.is_infinite = path, y_up, bool(root.get("infinite"))
        self.cell_size = root["tilewidth"], root["tileheight"]
        self.size = root["width"] * root["tilewidth"], root["height"] * root["tileheight"]
        self.library = Library()
        self.tilesets = Tilesets(root.get("tilesets", []), path, self.library)
        self.cells_read = 0

    def layer(self, name: str, layer: dict[str, Any], place: _Inherited) -> TiledLayer:
        with within(f"layer {quoted(name)}"):
            tiles = self._tiles(layer, place) if layer["type"] == "tilelayer" else None
            objects = [self._object(item, place) for item in layer.get("objects", [])]
            properties = fields.properties_of(layer)
        return TiledLayer(name, layer["type"], place.visible, properties, objects, tiles)

    def _object(self, own: dict[str, Any], place: _Inherited) -> TiledObject:
        with within(f"object {own.get('id', quoted(own.get('name', '')))}"):
            item, tilesets = self.library.filled_in(own, self.path)
            kind, properties = fields.type_of(item), fields.properties_of(item)
            tile = (tilesets or self.tilesets).tile(item["gid"]) if item.get("gid") else None
        if tile:
            kind, properties = kind or tile.type, tile.properties | properties
        shape = tile_placement.object_shape(item, tile).at(place.x, place.y)
        shape = self._facing(shape, self.size[1])
        return TiledObject(item.get("name", ""), kind, properties, shape, item.get("id", 0))

    def _facing(self, shape: Shape, height: float) -> Shape:
        return tile_placement.mirrored(shape, height) if self.y_up else shape

    def _tiles(self, layer: dict[str, Any], place: _Inherited) -> PlacedTiles:
        fields.TILE_LAYER([layer])
        chunks = tile_data.chunks_of(layer, self.is_infinite)
        extent = tile_data.extent_of(chunks)
        # Chunks may lie far apart, or on top of each other.
        stored = sum(chunk["width"] * chunk["height"] for chunk in chunks)
        self.cells_read += max(extent.columns * extent.rows, stored, extent.columns, extent.rows)
        check_cell_count(self.cells_read)
        ids = tile_data.global_ids(layer, chunks, extent)
        used = _distinct(ids)
        cells = np.searchsorted(used, ids).astype(np.min_scalar_type(len(used)))
        width, height = self.cell_size
        x, y = place.x + extent.column * width, place.y + extent.row * height
        if self.y_up:
            cells, y = cells[::-1], self.size[1] - y - extent.rows * height
        return PlacedTiles(cells, list(map(self._kind, used.tolist())), self.cell_size, (x, y))

    def _kind(self, gid: int) -> TileKind | None:
        if not gid & tile_placement.ID_BITS:
            return None
        tile, height = self.tilesets.tile(gid), self.cell_size[1]
        size = self.cell_size if tile.fills_cell else tile.size
        shapes = tile_placement.drawn_tile(tile, gid, size, left=0, bottom=height)
        return tile.properties, [self._facing(shape, height) for shape in shapes]


def _distinct(ids: NDArray[np.uint32]) -> NDArray[np.uint32]:
    """Layers are mostly long runs of one tile, so only the first of each run is sorted."""
    flat = ids.ravel()
    return np.unique(np.concatenate([flat[:1], flat[1:][flat[1:] != flat[:-1]]]))
