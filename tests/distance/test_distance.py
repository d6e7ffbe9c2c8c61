"""`distance` and `closest_points`."""

import math
from itertools import combinations_with_replacement

import numpy as np
import pytest
import shapely
from support import oracle
from support.generators import KINDS, grid_shape, kind_name, plain_parts, random_shape, seeded

from collide import (
    OBB,
    Circle,
    Circles,
    Compound,
    Point,
    Polygon,
    Rect,
    closest_points,
    distance,
    intersects,
)

every_pair = pytest.mark.parametrize(
    ("first", "second"), list(combinations_with_replacement(KINDS, 2)), ids=kind_name
)


def shapely_core(shape):
    """The shape without its radius, since shapely only approximates arcs."""
    outer, *holes = oracle.chains_of(shape)
    if isinstance(shape, Rect | OBB | Polygon):
        return shapely.Polygon(outer, holes)
    return shapely.Point(outer[0]) if outer[0] == outer[1] else shapely.LineString(outer)


def shapely_distance(a, b):
    gaps = [
        shapely_core(p).distance(shapely_core(q))
        - getattr(p, "radius", 0)
        - getattr(q, "radius", 0)
        for p in plain_parts(a)
        for q in plain_parts(b)
    ]
    return max(min(gaps), 0)


def check_closest_points(a, b, size):
    on_a, on_b = closest_points(a, b)
    assert math.dist(on_a, on_b) == pytest.approx(distance(a, b), abs=1e-12 * size), (a, b)
    assert intersects(a, on_a, margin=1e-12 * size), (a, b)
    assert intersects(b, on_b, margin=1e-12 * size), (a, b)


@every_pair
def test_distance_agrees_with_shapely(first, second):
    rng = seeded("distance", first, second)
    for size in np.geomspace(1e-6, 1e6, 39):
        a, b = (random_shape(rng, kind, 2).at(scale=size) for kind in (first, second))
        assert distance(a, b) == pytest.approx(shapely_distance(a, b), abs=1e-9 * size), (a, b)
        assert distance(a, b) == distance(b, a), (a, b)
        check_closest_points(a, b, size)
        check_closest_points(b, a, size)


@every_pair
def test_degenerate_and_touching_shapes(first, second):
    rng = seeded("degenerate distance", first, second)
    for _ in range(40):
        a, b = grid_shape(rng, first), grid_shape(rng, second)
        if a.bounds and b.bounds:
            gap = distance(a, b)
            assert oracle.intersects(a, b, margin=gap + 1e-12), (a, b)
            assert gap < 1e-12 or not oracle.intersects(a, b, margin=gap - 1e-12), (a, b)
            check_closest_points(a, b, 1)


@pytest.mark.parametrize("size", [1e-45, 1e45])
def test_the_ends_of_the_range(size):
    rng = seeded("range")
    for first, second in combinations_with_replacement(KINDS, 2):
        a, b = random_shape(rng, first, 3), random_shape(rng, second, 3)
        scaled = a.at(scale=size), b.at(scale=size)
        assert distance(*scaled) / size == pytest.approx(distance(a, b), abs=1e-12), (a, b)
        check_closest_points(*scaled, size)


def test_a_shape_in_a_hole_is_measured_to_its_rim():
    frame = Polygon(Rect(0, 0, 10, 10).vertices, [Rect(2, 2, 6, 6).vertices])
    assert distance(frame, Circle(4, 5, 0.5)) == 1.5
    assert closest_points(frame, Circle(4, 5, 0.5)) == ((2, 5), (3.5, 5))


def test_of_equally_near_parts_the_first_is_taken():
    parts = [Point(3, 4), Point(-3, 4), Point(5, 0), Point(0, -5)] * 5
    for start in range(4):
        assert closest_points(Compound(parts[start:]), (0, 0))[0] == tuple(parts[start])


def test_an_empty_or_absent_shape_is_infinitely_far():
    assert distance(Compound([]), Circle(0, 0, 1)) == math.inf
    assert distance(Compound([]), Compound([Compound([])])) == math.inf
    assert np.isnan(closest_points(Compound([]), (0, 0))).all()
    circles = Circles([3, math.nan], 0, 1, where=[True, False])
    assert distance(circles, (0, 0)).tolist() == [2, math.inf]
    np.testing.assert_array_equal(closest_points(circles, (0, 0))[0], [[2, 0], [math.nan] * 2])
