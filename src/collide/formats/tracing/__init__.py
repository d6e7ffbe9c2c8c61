"""Makes a body from a sprite: opaque pixels, then rings, simpler rings and convex pieces."""

import math
import os
from pathlib import Path
from typing import Any, Literal

from collide._core import Polygon
from collide._support.public import public
from collide.formats.body import Body
from collide.formats.body_editor import MAX_PIECE_VERTICES
from collide.formats.fixture import Fixture
from collide.formats.tracing.pixels import pixels_of, solid_pixels
from collide.formats.tracing.rings import islands_of
from collide.formats.tracing.simplify import simplified


@public
def trace(
    image: Any,
    tolerance: float = 1,
    *,
    threshold: int = 128,
    min_area: float = 0,
    name: str | None = None,
    solid: Literal["dark", "light"] | None = None,
) -> Body:
    """A body of convex pieces that follows a sprite's opaque pixels, and knows the sprite's size.

    `image` is a path, an open file, a Pillow image or an array. A pixel is opaque if its alpha is
    `threshold` or more. Outlines stay within `tolerance` pixels of the pixels' edges. Islands
    and holes of less than `min_area` pixels are dropped. The body is in pixels, y up, from the
    sprite's bottom-left corner.

    An image with no transparency needs `solid`: "dark" follows the pixels whose grey is under
    `threshold`, and "light" the others.
    """
    for field, value in (("tolerance", tolerance), ("min_area", min_area)):
        if not 0 <= value < math.inf:
            raise ValueError(f"{field} must be finite and zero or more, not {value}")
    if not 1 <= threshold <= 255:
        raise ValueError(f"threshold must be from 1 to 255, not {threshold}")
    if solid not in (None, "dark", "light"):
        raise ValueError(f"solid must be 'dark' or 'light', not {solid!r}")
    path = os.fspath(image) if isinstance(image, str | os.PathLike) else None
    pixels = pixels_of(image)
    try:
        opaque = solid_pixels(pixels, threshold, solid)
        islands = islands_of(opaque, min_area)
    except ValueError as error:
        raise ValueError(f"{path or 'the image'}: {error}") from None
    rings = iter(simplified([ring for island in islands for ring in island], tolerance))
    outlines = [Polygon(next(rings), [next(rings) for _ in island[1:]]) for island in islands]
    pieces = [piece for outline in outlines for piece in outline.convex_parts(MAX_PIECE_VERTICES)]
    return Body(
        name or Path(path or "sprite").stem,
        [Fixture(tuple(pieces))],
        size=(opaque.shape[1], opaque.shape[0]),
        image_path=path,
        folder=Path.cwd() if path else None,
        outlines=outlines,
    )
