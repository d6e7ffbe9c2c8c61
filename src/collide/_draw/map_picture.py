"""Draws a map, for `collide show`."""

from collections.abc import Mapping

from collide._core import Shape
from collide._draw.sheet import saved_figure
from collide._support.extras import needs_extra
from collide._support.text import printable, shortened
from collide.plot import draw

with needs_extra("plot"):
    from matplotlib.figure import Figure
    from matplotlib.patches import Patch

_NAMES_LISTED = 30  # as many as fit beside the picture


def render_map(layers: Mapping[str, Shape], unit: str, y_up: bool, kind: str) -> bytes:
    """Each layer in its own colour, as a file of that kind, such as "png"."""
    figure = Figure(figsize=(12, 8), dpi=100, layout="constrained")
    ax = figure.subplots()
    keys = []
    for number, (name, shape) in enumerate(layers.items()):
        draw(shape, ax, color=f"C{number}")
        keys.append(Patch(color=f"C{number}", alpha=0.6, label=shortened(printable(name), 30)))
    ax.set_xlabel(unit)
    ax.yaxis.set_inverted(not y_up)
    if keys:
        legend = ax.legend(handles=keys[:_NAMES_LISTED], loc="upper left", bbox_to_anchor=(1, 1))
        for text in legend.get_texts():
            text.set(parse_math=False, usetex=False)
    return saved_figure(figure, kind)
