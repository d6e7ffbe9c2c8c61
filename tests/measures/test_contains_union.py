"""`contains` with a Compound as the container."""

import math

import numpy as np
import pytest
import shapely
from support.area_oracle import union_contains
from support.generators import grid_shape, pick, random_shape, seeded, tile_cells, tiles

from collide import (
    OBB,
    Capsule,
    Circle,
    Circles,
    Compound,
    OBBs,
    Point,
    Polygon,
    Polyline,
    Rect,
    Segment,
    contains,
)

FLAT = (Point, Rect, OBB, Segment, Polygon, Polyline)


def test_rects_on_a_grid_agree_with_the_oracle():
    """No crossing is rounded, so every answer is exact."""
    rng, held = seeded("rects"), 0
    for _ in range(150):
        parts = [grid_shape(rng, pick(rng, (Rect, Rect, Rect, Segment))) for _ in range(7)]
        shape = grid_shape(rng, pick(rng, FLAT), reach=1)
        expected = union_contains(Compound(parts), shape)
        assert contains(Compound(parts), shape) == expected, (parts, shape)
        held += expected
    assert 20 < held < 130


@pytest.mark.parametrize("make", [grid_shape, random_shape])
def test_a_compound_holds_its_parts(make):
    rng = seeded("parts", make.__name__)
    for _ in range(60):
        parts = [make(rng, pick(rng, FLAT)) for _ in range(5)]
        assert contains(Compound(parts), Compound(parts)), parts


def test_a_polygon_is_held_by_its_pieces_and_not_by_fewer():
    rng = seeded("pieces")
    for _ in range(40):
        polygon = random_shape(rng, Polygon)
        pieces = polygon.convex_parts(3)
        assert contains(Compound(pieces), polygon)
        assert not contains(Compound(pieces[1:]), polygon)


def test_a_gap_of_one_ulp_is_a_gap():
    car, crossing = OBB(5, 0.1, 4, 2, 0.2), OBB(9, 0, 0.5, 20, 0.1)
    for start, expected in [(0.1, True), (math.nextafter(0.1, 1), False)]:
        lanes = [
            Polygon([(0, y), (10, y), (10, end), (0, end)]) for y, end in [(0.1, -4), (start, 4)]
        ]
        assert contains(Compound([*lanes, crossing]), car) == expected
        assert contains(Compound([*lanes, crossing]), Circle(5, 0, 1)) == expected


def test_a_slanted_seam_stays_closed_where_another_part_crosses_it():
    below = Polygon([(0, 0), (9, 3), (9, -5)])
    above = [Polygon([(0, 0), (3, 1), (3, 8)]), Polygon([(3, 1), (9, 3), (3, 8)])]
    road = Compound([below, *above, OBB(7, 2, 0.3, 3, 0.2)])
    assert contains(road, Circle(4, 1.5, 1.5))


def test_cars_and_balls_on_tiles_agree_with_shapely():
    rng = seeded("level")
    cells = tile_cells(rng, 20, 0.9)
    level, union = tiles(cells), shapely.union_all(shapely.box(*cells.T, *cells.T + 1))
    x, y = rng.uniform(0, 20, (2, 1000))
    cars = OBBs(x, y, 2.5, 1.2, rng.uniform(0, 7, 1000))
    assert (contains(level, cars) == shapely.covers(union, shapely.polygons(cars.vertices))).all()
    centres = shapely.points(x, y)
    expected = shapely.covers(union, centres) & (shapely.distance(union.boundary, centres) >= 0.8)
    assert (contains(level, Circles(x, y, 0.8)) == expected).all()
    assert 100 < expected.sum() < 900


def test_round_shapes_that_fit_exactly():
    floor = tiles(np.argwhere(np.ones((6, 2))))
    assert contains(floor, Capsule(1, 1, 5, 1, 1))
    assert not contains(floor, Capsule(1, 1, math.nextafter(5, 6), 1, 1))
    wedge = Polygon([(0, 0), (12, 0), (0, 9)])  # its incircle has the radius 3
    assert contains(Compound([wedge, OBB(10, 1, 0.3, 4, 0.1)]), Circle(3, 3, 3))


def test_a_compound_with_round_parts_takes_points_only():
    blob = Compound([Rect(0, 0, 4, 4), Circle(4, 2, 1)])
    assert contains(blob, (4.5, 2))
    with pytest.raises(TypeError, match="Compound with round parts"):
        contains(blob, Rect(1, 1, 1, 1))
