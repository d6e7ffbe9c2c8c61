"""Finds an image's solid pixels."""

import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

from collide._support.images import HALF_OPAQUE, rgba_pixels

_LUMA = np.array([0.299, 0.587, 0.114], np.float32)  # ITU-R BT.601, as in Pillow


def pixels_of(image: Any) -> NDArray[Any]:
    """(height, width) or (height, width, channels), top row first."""
    is_pillow_image = hasattr(image, "getbands")
    if is_pillow_image or isinstance(image, str | os.PathLike) or hasattr(image, "read"):
        return rgba_pixels(image, "trace")
    pixels = np.asarray(image)
    if pixels.dtype.kind not in "buif":
        raise TypeError(
            "image must be a path, a binary file, a Pillow image or an array of numbers, "
            f"not {type(image).__name__}"
        )
    if pixels.ndim != 2 and pixels.shape[2:] not in [(2,), (3,), (4,)]:
        raise ValueError(
            f"an image array must be (height, width) alpha or (height, width, 4) RGBA, "
            f"not {pixels.shape}"
        )
    return pixels


def solid_pixels(pixels: NDArray[Any], threshold: int, solid: str | None) -> NDArray[np.bool_]:
    """Those that are opaque, or with `solid` those that are both visible and dark, or light."""
    has_alpha = pixels.shape[2:] in [(2,), (4,)]
    if solid:
        grey = _grey(pixels)
        chosen = grey < threshold if solid == "dark" else grey >= threshold
        if has_alpha:
            chosen &= _levels(pixels[..., -1], "alpha") >= HALF_OPAQUE
        if not chosen.any():
            raise ValueError(f"no pixel is {solid}, with a threshold of {threshold}")
        return chosen
    alpha = _levels(pixels[..., -1] if has_alpha else pixels, "alpha")
    # A plain (height, width) array is the caller's own mask, so a full one is meant.
    if pixels.ndim == 3 and (not has_alpha or (alpha == 255).all()):
        raise ValueError(
            "it has no transparency, so it would trace as a rectangle: give it as RGBA, or say "
            "which pixels count with solid='dark' or solid='light' (--solid in the command)"
        )
    if not (alpha >= threshold).any():
        raise ValueError(f"no pixel is opaque, with an alpha of {threshold} or more")
    return alpha >= threshold


def _grey(pixels: NDArray[Any]) -> NDArray[Any]:
    if pixels.ndim == 2:
        return _levels(pixels, "grey")
    if pixels.shape[2] == 2:
        return _levels(pixels[..., 0], "grey")
    grey: NDArray[Any] = np.rint(_levels(pixels[..., :3], "colour") @ _LUMA)
    return grey


def _levels(values: NDArray[Any], name: str) -> NDArray[Any]:
    """The values from 0 to 255."""
    full = 1 if values.dtype.kind in "bf" else 255
    if not ((values >= 0) & (values <= full)).all():
        raise ValueError(f"{name} in an array of {values.dtype} must be from 0 to {full}")
    return values if full == 255 else np.rint(values * 255.0)
