"""Turns other libraries' geometry into shapes, without importing those libraries."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from collide._core import Circle, Compound, Segment, Shape, Shapes
from collide._interop.geojson import from_geojson
from collide._interop.pygame_masks import from_mask, from_surface
from collide._support.public import public


@public
def as_shape(obj: Any) -> Shape:
    """The shape for anything with `__geo_interface__`, for GeoJSON as a dict or as text, for
    pygame's `Rect`, `FRect`, `Circle`, `Line`, `Mask` and `Surface`, or for an (x, y) pair.
    An array or a list of such geometries is one Compound. A shape is itself.
    """
    if isinstance(obj, Shape):
        return obj
    if _holds_geometries(obj):
        return Compound(Shapes(obj))
    if isinstance(obj, str):
        return from_geojson(_parsed(obj))
    geometry = getattr(obj, "__geo_interface__", obj)
    if isinstance(geometry, Mapping):
        return from_geojson(geometry)
    if _has(obj, "collidecircle", "x", "y", "r"):
        return Circle(obj.x, obj.y, obj.r)
    if _has(obj, "ax", "ay", "bx", "by"):
        return Segment(obj.ax, obj.ay, obj.bx, obj.by)
    if _has(obj, "overlap_mask", "get_size"):
        return from_mask(obj)
    if _has(obj, "get_colorkey", "get_size"):
        return from_surface(obj)
    try:
        return Compound([obj]).parts[0]  # the core knows pairs and pygame's rects
    except TypeError:
        raise TypeError(
            "as_shape takes a shape, an (x, y) pair, GeoJSON, an object with __geo_interface__ "
            f"or pygame's Rect, Circle, Line, Mask or Surface, not {type(obj).__name__}"
        ) from None


def _holds_geometries(obj: Any) -> bool:
    if isinstance(obj, np.ndarray):
        return bool(obj.dtype == np.dtype(object))
    return isinstance(obj, list | tuple) and any(
        hasattr(type(item), "__geo_interface__") for item in obj
    )


def _has(obj: Any, *names: str) -> bool:
    return all(hasattr(obj, name) for name in names)


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"the text is not GeoJSON: {error}") from None
