"""Draws shapes, contacts and hits on Matplotlib axes. It needs the `plot` extra.

Each function draws on `ax`, or else on the current axes, and returns the axes.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from collide._core import Contact, Contacts, Polygon, RayHit, RayHits, Shape, SweepHit, SweepHits
from collide._draw.scene import MARK_COLOUR, SHAPE_COLOUR, chains_of, is_dot, is_open, scene_of
from collide._support.extras import needs_extra
from collide._support.images import rgba_pixels
from collide._support.text import printable, shortened
from collide.formats.body import Body, checked_size

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.path import Path

__all__ = ["draw", "draw_body", "draw_contact", "draw_hits", "draw_rays"]


def draw(
    obj: Any,
    ax: Axes | None = None,
    *,
    color: Any = None,
    alpha: float = 0.3,
    linewidth: float = 1,
    label: str | None = None,
    limit: int = 20_000,
) -> Axes:
    """Draws a shape, an array or a list of them, a body, a world, or a query's result.

    `alpha` is the fill's. Of more than `limit` shapes a sample is drawn, and the picture says so.
    """
    mark_color = MARK_COLOUR if color is None else color
    if obj is None or isinstance(obj, Contact | Contacts):
        return draw_contact(obj, ax, color=mark_color)
    if isinstance(obj, RayHit | RayHits | SweepHit | SweepHits):
        return draw_hits(obj, ax, color=mark_color)
    shapes, note = scene_of(obj, limit)
    ax, color = _axes(ax), SHAPE_COLOUR if color is None else color
    from matplotlib.collections import LineCollection, PathCollection

    extended = [shape for shape in shapes if not is_dot(shape)]
    fills = [_fill(shape) for shape in extended if not is_open(shape)]
    lines = [line for shape in extended for line in _lines(shape)]
    ax.add_collection(PathCollection(fills, facecolors=color, alpha=alpha, lw=0), autolim=False)
    ax.add_collection(LineCollection(lines, colors=color, linewidths=linewidth, label=label))
    _dots(ax, [chains_of(shape)[0][0] for shape in shapes if is_dot(shape)], color)
    if note:
        ax.text(0.01, 0.01, note, transform=ax.transAxes, size="small", backgroundcolor="white")
    ax.autoscale_view()
    return ax


def draw_body(body: Body, sprite: Any = None, ax: Axes | None = None, *, size: Any = None) -> Axes:
    """Draws a body with its name and its origin, over `sprite`: a path or a Pillow image.

    Without a sprite, `size` draws the sprite's frame. Outlines that lack pieces show dashed.
    """
    pixels = None if sprite is None else rgba_pixels(sprite, "plot")
    if size is None:
        size = body.size if pixels is None else pixels.shape[1::-1]
    else:
        size = checked_size(size)
    shape = body.shape(*size) if size else body.shape()
    ax = _axes(ax)
    if size:
        x, y = body.origin_on_sprite(*size)
        left, right, bottom, top = -x, size[0] - x, -y, size[1] - y
        if pixels is not None:
            ax.imshow(pixels, extent=(left, right, bottom, top))
            ax.use_sticky_edges = False
        ax.plot([left, right, right, left, left], [bottom, bottom, top, top, bottom], "0.6", lw=0.7)
    draw(shape, ax, color="#e000b0", alpha=0.12)
    problems = body.problems()
    for outline in body.outlines if problems else ():
        for line in _lines(outline.at(scale=size[0] if size and body.frame.in_widths else 1)):
            ax.plot(*line.T, "--", color="darkorange", linewidth=1)
    ax.plot(0, 0, "+", color=MARK_COLOUR, markersize=14, markeredgewidth=2)
    title = [shortened(printable(line), 44) for line in (body.name, *problems[:1])]
    ax.set_title("\n".join(title), parse_math=False, usetex=False, size="medium")
    ax.autoscale()
    return ax


def draw_contact(
    contact: Contact | Contacts | None, ax: Axes | None = None, *, color: Any = MARK_COLOUR
) -> Axes:
    """Draws contact points, each with the move that frees the second shape. None draws nothing."""
    ax = _axes(ax)
    if contact is not None:
        points = np.asarray(contact.points)
        moves = np.asarray(contact.normal) * np.asarray(contact.depth)[..., None]
        _arrows(ax, points, moves[..., None, :], color, scale_units="xy", scale=1)
    return ax


def draw_hits(
    hits: RayHit | RayHits | SweepHit | SweepHits | None,
    ax: Axes | None = None,
    *,
    color: Any = MARK_COLOUR,
) -> Axes:
    """Draws where rays or sweeps hit, with the normals there. Misses draw nothing."""
    ax = _axes(ax)
    if hits is not None:
        _arrows(ax, hits.point, hits.normal, color, scale_units="inches", scale=5)
    return ax


def draw_rays(
    origin: Any,
    hits: RayHit | RayHits | None,
    ax: Axes | None = None,
    *,
    color: Any = MARK_COLOUR,
) -> Axes:
    """Draws each ray that hit, from its origin to its hit."""
    ax = draw_hits(hits, ax, color=color)
    from matplotlib.collections import LineCollection

    if hits is not None:
        rays = list(np.stack(_finite_rows(hits.point, origin), axis=1))
        ax.add_collection(LineCollection(rays, colors=color, linewidths=0.6, alpha=0.6))
        ax.autoscale_view()
    return ax


def _axes(ax: Axes | None) -> Axes:
    if ax is None:
        with needs_extra("plot"):
            from matplotlib import pyplot
        ax = pyplot.gca()
    ax.set_aspect("equal")
    return ax


def _lines(shape: Shape) -> list[Any]:
    chains = chains_of(shape)
    return chains if is_open(shape) else [np.concatenate([ring, ring[:1]]) for ring in chains]


def _fill(shape: Shape) -> Path:
    from matplotlib.path import Path

    # Matplotlib does not fill even-odd, so holes and crossings are cut out here.
    parts = shape.convex_parts() if isinstance(shape, Polygon) else [shape]
    rings = [Path(line, closed=True) for part in parts for line in _lines(part)]
    return rings[0] if len(rings) == 1 else Path.make_compound_path(*rings)


def _dots(ax: Axes, points: Any, color: Any) -> None:
    if len(points):
        ax.plot(*np.transpose(points), "o", color=color, markersize=3)


def _finite_rows(points: Any, others: Any) -> list[Any]:
    """Both as (n, 2), broadcast together, without the misses."""
    rows = [array.reshape(-1, 2) for array in np.broadcast_arrays(points, others)]
    return [array[np.isfinite(rows[0]).all(axis=1)] for array in rows]


def _arrows(ax: Axes, points: Any, vectors: Any, color: Any, **scaling: Any) -> None:
    points, vectors = _finite_rows(points, vectors)
    _dots(ax, points, color)
    if len(points):
        ax.quiver(*points.T, *vectors.T, color=color, angles="xy", width=0.004, **scaling)
