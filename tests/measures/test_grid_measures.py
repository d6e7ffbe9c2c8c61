"""Each measure gives for a Grid what it gives for the same cells as polygons."""

import numpy as np
import pytest
from support.answers import assert_same
from support.generators import KINDS, grid_shape, kind_name, random_shape, seeded
from support.grids import as_tiles

from collide import (
    OBB,
    Circle,
    Compound,
    Grid,
    Points,
    Rect,
    Shapes,
    contains,
    distance,
    iou,
    nearest,
    nms,
    overlap_area,
    signed_distance,
)


def small_grid(rng):
    return Grid(rng.random((6, 7)) < 0.6, 0.5, -2, -1.5)


@pytest.mark.parametrize("make", [grid_shape, random_shape])
@pytest.mark.parametrize("kind", [*KINDS, Grid], ids=kind_name)
def test_a_grid_measures_as_its_tiles_do(kind, make):
    rng = seeded("grids", kind.__name__, make.__name__)
    for _ in range(6):
        grid = small_grid(rng)
        other = small_grid(rng).at(0.25, 1) if kind is Grid else make(rng, kind, 2)
        for shape in (
            grid,
            Compound([grid, OBB(0, 0, 1, 1, 1)]),
            Compound([grid, Circle(0, 0, 1)]),
        ):
            tiles = as_tiles(grid) if shape is grid else Compound([as_tiles(grid), shape.parts[1]])
            assert shape.area == pytest.approx(tiles.area, abs=1e-13)
            for measure in (overlap_area, iou, lambda a, b: signed_distance(a, b).distance):
                expected = pytest.approx(measure(tiles, other), abs=1e-12)
                assert measure(shape, other) == expected, (shape, other)
                assert measure(other, shape) == expected, (shape, other)
            assert max(signed_distance(shape, other).distance, 0) == distance(shape, other)


def test_the_gradient_at_points():
    rng = seeded("points")
    grid, points = small_grid(rng), Points(rng.uniform(-3, 3, (300, 2)))
    for ours, theirs in zip(
        signed_distance(grid, points), signed_distance(as_tiles(grid), points), strict=True
    ):
        assert ours == pytest.approx(theirs, abs=1e-13)


def test_grids_in_arrays_and_compounds():
    slab, nothing = Grid(np.ones((2, 3), bool)), Grid(np.zeros((2, 2), bool))
    placed = slab.at([0, 1, 9], 0, [0, 0, 1])
    assert_same(iou(placed, slab), [1, 0.5, 0])
    assert_same(Shapes([slab, nothing]).area, [6, 0])
    assert nms(placed, [3, 2, 1], 0.4).tolist() == [0, 2]
    assert nearest((3.5, 1), [slab, nothing, slab.at(1, 0)], k=3).ids.tolist() == [2, 0]
    road = Compound([slab, nothing, OBB(4, 1, 3, 2.5, 0.1)])
    assert contains(road, Rect(0, 0, 5, 2))
    assert not contains(road, Rect(0, 0, 5, 2.1))
    assert signed_distance(nothing, slab).distance == np.inf
