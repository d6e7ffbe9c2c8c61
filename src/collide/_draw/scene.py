"""What the SVG and the Matplotlib pictures share: which shapes to draw, and their outlines."""

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from collide._core import (
    OBB,
    Capsule,
    Circle,
    Compound,
    Grid,
    Point,
    Polygon,
    Polyline,
    Rect,
    Segment,
    Shape,
    ShapeArray,
)
from collide._interop.convert import as_shape
from collide._interop.parts import leaves
from collide.formats.body import Body

SHAPE_COLOUR = "#1f77b4"
MARK_COLOUR = "#d62728"
_ARC_STEPS = 32  # in half a turn

Vertices = NDArray[np.float64]


class Scene(NamedTuple):
    shapes: list[Shape]  # none is a compound, or empty
    note: str  # what was left out, if anything


def scene_of(obj: Any, limit: int) -> Scene:
    """At most `limit` shapes of a shape, an array, a body, a world or a list of shapes."""
    count, item = _items(obj)
    shapes: list[Shape] = []
    for done, index in enumerate(_spread(count, limit)):
        parts = [part for part in leaves(item(index)) if part.bounds is not None]
        if len(shapes) + len(parts) > limit:
            if done:
                return Scene(shapes, f"showing {done:,} of {count:,} shapes")
            shapes = [parts[i] for i in _spread(len(parts), limit)]
            whole = f" of 1 of {count:,} shapes" if count > 1 else ""
            return Scene(shapes, f"showing {limit:,} of {len(parts):,} parts{whole}")
        shapes += parts
    return Scene(shapes, f"showing {limit:,} of {count:,} shapes" if count > limit else "")


def _items(obj: Any) -> tuple[int, Callable[[int], Shape]]:
    if isinstance(obj, ShapeArray):  # not ravel(), which would copy a huge broadcast array
        return obj.size, lambda index: obj[np.unravel_index(index, obj.shape)]
    if hasattr(obj, "ids") and hasattr(obj, "shape"):
        ids = obj.ids
        return len(ids), lambda index: obj.shape(int(ids[index]))
    if isinstance(obj, list | tuple) and not any(map(np.isscalar, obj[:1])):
        return len(obj), lambda index: _one_shape(obj[index])
    return 1, lambda _: _one_shape(obj)


def _one_shape(obj: Any) -> Shape:
    if isinstance(obj, ShapeArray):
        return Compound(obj)
    return obj.shape() if isinstance(obj, Body) else as_shape(obj)


def _spread(count: int, limit: int) -> Iterator[int]:
    """Up to `limit` indices. The first few of a sample are spread over the whole range too."""
    if count <= limit:
        return iter(range(count))
    step = round(count * (math.sqrt(5) - 1) / 2)
    while math.gcd(step, count) != 1:
        step += 1
    return (i * step % count for i in range(limit))


def is_dot(shape: Shape) -> bool:
    """Whether it has no extent, so that only a marker can show it."""
    return shape.bounds is not None and shape.bounds[:2] == shape.bounds[2:]


def is_open(shape: Shape) -> bool:
    return isinstance(shape, Segment | Polyline)


def chains_of(shape: Shape) -> list[Vertices]:
    """The rings of a filled shape, curves as short steps; or the one chain of an open shape."""
    if isinstance(shape, Grid):
        return chains_of(shape._outline())
    if isinstance(shape, Polygon):
        return [shape.vertices, *shape.holes]
    if isinstance(shape, Rect | OBB | Polyline):
        return [shape.vertices]
    if isinstance(shape, Segment):
        return [np.array([(shape.x1, shape.y1), (shape.x2, shape.y2)])]
    if isinstance(shape, Circle):
        return [_stadium(shape.x, shape.y, shape.x, shape.y, shape.radius)]
    if isinstance(shape, Capsule):
        return [_stadium(shape.x1, shape.y1, shape.x2, shape.y2, shape.radius)]
    return [np.array([(shape.x, shape.y)])] if isinstance(shape, Point) else []


def _stadium(x1: float, y1: float, x2: float, y2: float, radius: float) -> Vertices:
    angles = math.atan2(y2 - y1, x2 - x1) + np.linspace(-0.5, 0.5, _ARC_STEPS + 1) * math.pi
    cap = radius * np.column_stack([np.cos(angles), np.sin(angles)])
    return np.concatenate([np.array([x2, y2]) + cap, np.array([x1, y1]) - cap])
