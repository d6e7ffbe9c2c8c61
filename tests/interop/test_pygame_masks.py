"""pygame's masks and surfaces as grids."""

import numpy as np
import pygame
import pytest

from collide import Grid, as_shape, intersects


def mask_of(cells):
    mask = pygame.Mask(cells.shape[::-1])
    for row, column in np.argwhere(cells).tolist():
        mask.set_at((column, row))
    return mask


@pytest.mark.parametrize("size", [(0, 0), (3, 0), (1, 1), (5, 63), (2, 64), (7, 131)])
def test_a_mask_keeps_its_pixels(size):
    cells = np.random.default_rng(0).random(size) < 0.5
    assert as_shape(mask_of(cells)) == Grid(cells)
    assert as_shape(pygame.Mask(size[::-1], fill=True)) == Grid(np.ones(size, bool))


def test_grids_of_masks_overlap_as_the_masks_do():
    rng = np.random.default_rng(1)
    a, b = mask_of(rng.random((9, 70)) < 0.05), mask_of(rng.random((6, 11)) < 0.2)
    x, y = np.mgrid[-12:72, -7:11].reshape(2, -1)
    expected = [
        a.overlap(b, offset) is not None for offset in zip(x.tolist(), y.tolist(), strict=True)
    ]
    assert intersects(as_shape(a), as_shape(b).at(x=x, y=y), touching=False).tolist() == expected


def test_a_surface_is_solid_from_an_alpha_of_128():
    surface = pygame.Surface((3, 2), pygame.SRCALPHA)
    for x, alpha in enumerate((127, 128, 255)):
        surface.set_at((x, 0), (9, 9, 9, alpha))
    assert as_shape(surface) == Grid([[0, 1, 1], [0, 0, 0]])
    keyed = pygame.Surface((2, 1))
    keyed.set_at((1, 0), "red")
    assert as_shape(keyed) == Grid([[1, 1]])
    keyed.set_colorkey("black")
    assert as_shape(keyed) == Grid([[0, 1]])
