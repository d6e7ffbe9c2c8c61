"""Draws many bodies side by side, for `collide show`."""

import io
import math
import warnings
from pathlib import Path

from collide._support.extras import needs_extra
from collide.formats.body import Body, Pair
from collide.plot import draw_body

with needs_extra("plot"):
    from matplotlib.figure import Figure

MAX_BODIES = 400


def render_sheet(
    bodies: list[Body], sprites: list[Path | None], size: Pair | None, kind: str
) -> bytes:
    """The picture as a file of that kind, such as "png"."""
    columns = math.ceil(math.sqrt(len(bodies)))
    rows = math.ceil(len(bodies) / columns)
    inches = max(3, 7 / columns)
    figure = Figure(figsize=(columns * inches, rows * inches), dpi=100)
    for number, (body, sprite) in enumerate(zip(bodies, sprites, strict=True)):
        row, column = divmod(number, columns)
        # Fixed margins: Matplotlib's layout engines take seconds over many axes.
        left, bottom = (column + 0.17) / columns, (rows - row - 0.9) / rows
        ax = figure.add_axes((left, bottom, 0.78 / columns, 0.75 / rows), facecolor="0.93")
        ax.tick_params(labelsize="x-small")
        ax.locator_params(nbins=4)
        draw_body(body, sprite, ax, size=size)
    return saved_figure(figure, kind)


def saved_figure(figure: Figure, kind: str) -> bytes:
    picture = io.BytesIO()
    with warnings.catch_warnings():
        # One for each letter of a name that the font lacks; the picture shows a box for it.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure.savefig(picture, format=kind)
    return picture.getvalue()
