"""Opens images with Pillow, with errors in this library's terms."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from collide._support.extras import needs_extra

if TYPE_CHECKING:
    from PIL import Image

HALF_OPAQUE = 128


@contextmanager
def _opened(source: Any, extra: str) -> Iterator[Image.Image]:
    with needs_extra(extra):
        from PIL import Image, UnidentifiedImageError
    if isinstance(source, Image.Image):
        yield source
        return
    name = os.fspath(source) if isinstance(source, str | os.PathLike) else "the file"
    try:
        with Image.open(source) as image:
            yield image
    except UnidentifiedImageError:
        raise ValueError(f"{name} is not an image of a kind that Pillow reads") from None
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        if getattr(error, "filename", None):
            raise
        raise ValueError(f"{name} cannot be read as an image: {error}") from None


def image_size(source: Any, extra: str) -> tuple[int, int]:
    with _opened(source, extra) as image:
        return image.size


def grey_or_rgba_pixels(source: Any, extra: str) -> NDArray[np.uint8]:
    """As `rgba_pixels`, but (height, width) for an image of plain greys, which is quicker."""
    with _opened(source, extra) as image:
        is_grey = image.mode == "L" and "transparency" not in image.info
        return np.asarray(image) if is_grey else rgba_pixels(image, extra)


def rgba_pixels(source: Any, extra: str) -> NDArray[np.uint8]:
    """(height, width, 4), top row first. A palette's or a colour key's transparency is alpha."""
    with _opened(source, extra) as image:
        if image.mode.startswith("I"):  # 16-bit grey, which Pillow would clip and not scale
            deep = np.asarray(image)
            grey = np.rint(deep.clip(0, 65535) / 257).astype(np.uint8)
            alpha = np.where(deep == image.info.get("transparency", -1), 0, 255).astype(np.uint8)
            return np.dstack([grey, grey, grey, alpha])
        return np.asarray(image.convert("RGBA"))
