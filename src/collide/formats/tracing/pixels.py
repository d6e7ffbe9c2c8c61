"""Finds an image's opaque pixels."""

import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

from collide._support.images import rgba_pixels


def alpha_of(image: Any) -> NDArray[Any]:
    """(height, width) values from 0 to 255, top row first."""
    is_pillow_image = hasattr(image, "getbands")
    if is_pillow_image or isinstance(image, str | os.PathLike) or hasattr(image, "read"):
        return rgba_pixels(image, "trace")[..., 3]
    pixels = np.asarray(image)
    if pixels.dtype.kind not in "buif":
        raise TypeError(
            "image must be a path, a binary file, a Pillow image or an array of numbers, "
            f"not {type(image).__name__}"
        )
    if pixels.ndim != 2 and pixels.shape[2:] not in [(2,), (4,)]:
        raise ValueError(
            f"an image array must be (height, width) alpha or (height, width, 4) RGBA, "
            f"not {pixels.shape}"
        )
    alpha = pixels if pixels.ndim == 2 else pixels[..., -1]
    full = 1 if pixels.dtype.kind in "bf" else 255
    if not ((alpha >= 0) & (alpha <= full)).all():
        raise ValueError(f"alpha in an array of {pixels.dtype} must be from 0 to {full}")
    return alpha if full == 255 else np.rint(alpha * 255.0)
