"""What `collide info` and `collide show` tell of a map. For any other file they get None."""

from pathlib import Path
from typing import Any, NamedTuple

from collide._core import Grid, Shape
from collide._interop.parts import leaves
from collide._support.text import counted, printable
from collide.formats import documents
from collide.formats.maps.files import blaming, is_occupancy_map, is_tiled_map
from collide.formats.maps.layers import TiledMap
from collide.formats.maps.occupancy import load_occupancy_map
from collide.formats.maps.tiled import load_tiled


class Drawing(NamedTuple):
    layers: dict[str, Shape]
    unit: str
    y_up: bool


def _loaded(file: str) -> TiledMap | Shape | None:
    path = Path(file)
    if not path.is_file():  # a pipe can be read only once
        return None
    with blaming(path):
        data = documents.read(path)
        if is_tiled_map(data):
            return load_tiled(path)
        return load_occupancy_map(path) if is_occupancy_map(data) else None


def drawing_of_map(file: str, names: list[str]) -> Drawing | None:
    """Of the layers that are named, or else of all that hold something."""
    match _loaded(file):
        case TiledMap() as level:
            shapes = {name: level[name].shape() for name in names or level}
            return Drawing({n: s for n, s in shapes.items() if names or s.bounds}, "pixels", False)
        case Shape() as blocked:
            if names:
                raise ValueError(f"{file} is an occupancy map, which has no layers to pick")
            occupied = load_occupancy_map(file, unknown_is_solid=False)
            return Drawing({"not free": blocked, "occupied": occupied}, "metres", True)
    return None


def summary_of_map(file: str) -> dict[str, Any] | None:
    match _loaded(file):
        case TiledMap() as level:
            size = "{} x {} pixels in tiles of {} x {}".format(*level.size, *level.tile_size)
            shapes = {name: layer.shape() for name, layer in level.items()}
            return {"format": "Tiled map", "size": size, "layers": _summaries(shapes, "pixel")}
        case Shape() as blocked:
            size = "turned by its origin's yaw"
            if isinstance(blocked, Grid):
                rows, columns = blocked.cells.shape
                size = f"{columns} x {rows} cells"
            occupied = load_occupancy_map(file, unknown_is_solid=False)
            layers = _summaries({"not free": blocked, "occupied": occupied}, "metre")
            return {"format": "ROS occupancy map", "size": size, "layers": layers}
    return None


def _summaries(shapes: dict[str, Shape], unit: str) -> list[dict[str, Any]]:
    return [
        {
            "name": name,
            "cells": sum(int(part.cells.sum()) for part in leaves(shape) if isinstance(part, Grid)),
            "shapes": sum(not isinstance(part, Grid) for part in leaves(shape)),
            "bounds": shape.bounds,
            "unit": unit,
        }
        for name, shape in shapes.items()
    ]


def summary_text(summary: dict[str, Any]) -> str:
    lines = [f"{summary['format']}, {summary['size']}"]
    for layer in summary["layers"]:
        facts = [
            counted(layer[f"{kind}s"], kind) for kind in ("cell", "shape") if layer[f"{kind}s"]
        ]
        if layer["bounds"]:
            extent = "x {0:.6g} to {2:.6g}, y {1:.6g} to {3:.6g}".format(*layer["bounds"])
            facts.append(f"{extent} {layer['unit']}s")
        lines.append(printable(f"  {layer['name']}: {', '.join(facts) or 'empty'}"))
    return "\n".join(lines)
