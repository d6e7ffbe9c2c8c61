"""Turns pygame's masks and surfaces into grids, with one cell a pixel."""

from typing import Any

import numpy as np

from collide._core import Grid
from collide._support.images import HALF_OPAQUE


def from_mask(mask: Any) -> Grid:
    width, height = mask.get_size()
    if not width or not height:
        return Grid(np.zeros((height, width), bool))
    # A mask's buffer has a column of words for each 32 or 64 pixels across, low bit first.
    words = np.asarray(memoryview(mask))
    rows = np.ascontiguousarray(words.T, words.dtype.newbyteorder("<")).view(np.uint8)
    return Grid(np.unpackbits(rows, axis=1, count=width, bitorder="little").view(bool))


def from_surface(surface: Any) -> Grid:
    import pygame  # whoever has a surface has already imported it

    return from_mask(pygame.mask.from_surface(surface, threshold=HALF_OPAQUE - 1))
