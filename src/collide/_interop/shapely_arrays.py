"""Converts many shapely geometries at once."""

import sys
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from collide._core import Compound, Polygon, Shape
from collide._interop.geojson import from_geojson


def from_geometries(items: Sequence[Any]) -> list[Any]:
    """The items, with a shape for each that has `__geo_interface__` and an empty one for None,
    which is shapely's missing geometry.
    """
    converted = _shapely_polygons(items)
    for i, item in enumerate(items):
        if item is None:
            converted[i] = Compound([])
        elif (
            i not in converted
            and not isinstance(item, Shape)
            and hasattr(type(item), "__geo_interface__")
        ):
            converted[i] = from_geojson(item)
    return [converted.get(i, item) for i, item in enumerate(items)]


def _shapely_polygons(items: Sequence[Any]) -> dict[int, Any]:
    """By index. Reading all their coordinates in one call is many times quicker than GeoJSON."""
    shapely = sys.modules.get("shapely")  # without it, there can be none of its geometries
    if shapely is None:
        return {}
    places = [i for i, item in enumerate(items) if type(item) is shapely.Polygon]
    rings, owners = shapely.get_rings(
        np.array([items[i] for i in places], object), return_index=True
    )
    coordinates = shapely.get_coordinates(rings)
    ends = np.cumsum(shapely.get_num_coordinates(rings)).tolist()
    outlines: dict[int, list[Any]] = {}
    for owner, (start, end) in zip(owners.tolist(), pairwise([0, *ends]), strict=True):
        outlines.setdefault(places[owner], []).append(coordinates[start : max(end - 1, start + 3)])
    return {i: Polygon(outer, holes) for i, (outer, *holes) in outlines.items()}
