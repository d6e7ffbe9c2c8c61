"""Pictures for notebooks. Coordinates are turned into pixels here, so any scale draws alike."""

from html import escape
from typing import Any

import numpy as np

from collide._core import Circle, Grid, Shape
from collide._draw.scene import (
    MARK_COLOUR,
    SHAPE_COLOUR,
    Vertices,
    chains_of,
    is_dot,
    is_open,
    scene_of,
)
from collide._support.text import printable, shortened
from collide.formats.body import Body

MAX_SHAPES = 2_000
MAX_VERTICES = 200_000
_SIDE = 320
_MARGIN = 10
_LINE_HEIGHT = 15


class _View:
    """Fits a box in the picture, with y up."""

    def __init__(self, boxes: list[Any]) -> None:
        corners = np.reshape(boxes, (-1, 2))
        self.low, self.high = corners.min(axis=0), corners.max(axis=0)
        self.span = float((self.high - self.low).max()) or 1.0
        self.width, self.height = (self.high - self.low) / self.span * _SIDE + 2 * _MARGIN

    def pixels(self, points: Any) -> Vertices:
        from_top_left = (np.asarray(points) - (self.low[0], self.high[1])) * (1, -1)
        centring = (_SIDE + 2 * _MARGIN - self.width) / 2
        pixels: Vertices = from_top_left / self.span * _SIDE + (_MARGIN + centring, _MARGIN)
        return pixels


def to_svg(obj: Any) -> str:
    """A picture of a shape, an array of shapes, a world, or a body with its name and origin."""
    shapes, note = scene_of(obj, MAX_SHAPES)
    is_body = isinstance(obj, Body)
    boxes = [shape.bounds for shape in shapes]
    view = _View(boxes + [(0, 0, 0, 0)] * (is_body or not boxes))
    chains = [[] if isinstance(shape, Circle) else chains_of(_coarsened(shape)) for shape in shapes]
    stride = 1 + sum(len(chain) for own in chains for chain in own) // MAX_VERTICES
    marks = [
        _element(shape, [_thinned(chain, stride) for chain in own], view)
        for shape, own in zip(shapes, chains, strict=True)
    ]
    captions = [
        shortened(printable(obj.name), 48) if is_body else "",
        _extent(_View(boxes)) if boxes else "empty",
        note,
        f"long outlines show 1 vertex in {stride:,}" if stride > 1 else "",
    ]
    return _document(marks + [_cross(view)] * is_body, [c for c in captions if c], view.height)


def _coarsened(shape: Shape) -> Shape:
    """A grid has its cells merged until each is at least half a pixel of the picture."""
    if not isinstance(shape, Grid) or shape.bounds is None:
        return shape
    size = np.broadcast_to(shape.cell_size, 2)
    span = np.subtract(shape.bounds[2:], shape.bounds[:2]).max()
    cells = shape.at().cells  # a copy's, so that the user's grid does not keep the array
    steps = np.clip(np.ceil(span / (2 * _SIDE) / size), 1, cells.shape[::-1]).astype(int)
    for axis, step in enumerate(steps[::-1]):
        cells = np.logical_or.reduceat(cells, range(0, cells.shape[axis], step), axis)
    return Grid(cells, size * steps, shape.x, shape.y)


def _thinned(chain: Vertices, stride: int) -> Vertices:
    return np.concatenate([chain[:-1:stride], chain[-1:]]) if len(chain) > 100 else chain


def _extent(view: _View) -> str:
    return "x {0:.6g} to {2:.6g}, y {1:.6g} to {3:.6g}".format(*view.low, *view.high)


def _element(shape: Shape, chains: list[Vertices], view: _View) -> str:
    if isinstance(shape, Circle) or is_dot(shape):
        x, y = view.pixels((shape.x, shape.y) if isinstance(shape, Circle) else chains[0][0])
        radius = 2 if is_dot(shape) else max(0.2, getattr(shape, "radius", 0) / view.span * _SIDE)
        return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{radius:.1f}"/>'
    runs = [" ".join(f"{x:.1f},{y:.1f}" for x, y in view.pixels(c).tolist()) for c in chains]
    if is_open(shape):
        return f'<path fill="none" d="M{runs[0]}"/>'
    return f'<path d="M{"ZM".join(runs)}Z"/>'


def _cross(view: _View) -> str:
    x, y = view.pixels((0, 0))
    return f'<path stroke="{MARK_COLOUR}" stroke-width="2" d="M{x:.1f},{y:.1f}m-6,0h12m-6,-6v12"/>'


def _document(marks: list[str], captions: list[str], top: float) -> str:
    width, height = _SIDE + 2 * _MARGIN, round(top) + _LINE_HEIGHT * len(captions) + 4
    texts = [
        f'<text x="{width // 2}" y="{top + _LINE_HEIGHT * line:.0f}">{escape(caption)}</text>'
        for line, caption in enumerate(captions, 1)
    ]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}">'
        f'<g fill="{SHAPE_COLOUR}" fill-opacity="0.3" fill-rule="evenodd" stroke="{SHAPE_COLOUR}" '
        f'stroke-linejoin="round" stroke-linecap="round">{"".join(marks)}</g>'
        '<g fill="#888" font-family="sans-serif" font-size="11" text-anchor="middle">'
        f"{''.join(texts)}</g></svg>"
    )
