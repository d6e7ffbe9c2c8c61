"""What `load_tiled` returns: a map, its layers and their objects."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from collide._core import Compound, Shape
from collide._support.public import public
from collide._support.text import counted, quoted, some
from collide.formats.maps.tile_shapes import PlacedTiles, shape_of


@public
@dataclass(frozen=True)
class TiledObject:
    """An object of an object layer. It has its template's and its tile's properties too."""

    name: str
    type: str
    properties: dict[str, Any] = field(hash=False)
    shape: Shape
    id: int


@public
class TiledLayer:
    """A layer of tiles or of objects. An image layer has neither."""

    def __init__(
        self,
        name: str,
        kind: str,
        visible: bool,
        properties: dict[str, Any],
        objects: list[TiledObject],
        tiles: PlacedTiles | None,
    ) -> None:
        self.name, self.kind, self.visible = name, kind, visible
        self.properties, self.objects = properties, objects
        self._tiles = tiles and tuple(
            tiles
        )  # a plain tuple, so that a pickle names no private class

    def shape(self, where: Callable[[dict[str, Any]], object] | None = None) -> Shape:
        """All of it as one shape, or the tiles or objects for whose properties `where` is true.

        A layer of plain tiles is a `Grid`. The shape is made anew on each call, so keep it.
        """
        if where is not None and not callable(where):
            raise TypeError(f"where must be a function of properties, not {type(where).__name__}")
        if self._tiles:
            return shape_of(PlacedTiles._make(self._tiles), where)
        return Compound([o.shape for o in self.objects if where is None or where(o.properties)])

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, TiledLayer):
            return NotImplemented
        compared = ("name", "kind", "visible", "properties", "objects")
        is_alike = all(getattr(self, name) == getattr(other, name) for name in compared)
        return is_alike and self.shape() == other.shape()

    def __hash__(self) -> int:
        return hash(self.name)

    def __repr__(self) -> str:
        return f"<TiledLayer {quoted(self.name)}: {self.kind}>"


@public
class TiledMap(Mapping[str, TiledLayer]):
    """A map's layers by name, bottom one first. `size` and `tile_size` are in pixels."""

    def __init__(
        self,
        layers: dict[str, TiledLayer],
        size: tuple[int, int],
        tile_size: tuple[int, int],
        properties: dict[str, Any],
    ) -> None:
        self._layers = layers
        self.size, self.tile_size, self.properties = size, tile_size, properties

    def __getitem__(self, name: str) -> TiledLayer:
        if name not in self._layers:
            raise KeyError(f"no layer is named {quoted(str(name))}; the map has {some(list(self))}")
        return self._layers[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._layers)

    def __len__(self) -> int:
        return len(self._layers)

    def __repr__(self) -> str:
        return f"<TiledMap with {counted(len(self), 'layer')}: {some(list(self))}>"
