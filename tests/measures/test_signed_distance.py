import math
import pickle

import numpy as np
import pytest
import shapely
from support.answers import assert_same
from support.generators import (
    KINDS,
    as_array,
    grid_shape,
    holed_polygon,
    kind_name,
    nearly_touching,
    random_shape,
    seeded,
    size_of,
    tile_cells,
    tiles,
)

from collide import (
    Circle,
    Circles,
    Compound,
    Point,
    Points,
    Polygon,
    Rect,
    contact,
    distance,
    intersects,
    signed_distance,
)


def numbers(result):
    return np.concatenate([np.expand_dims(result.distance, -1), result.normal], axis=-1)


@pytest.mark.parametrize("make", [grid_shape, random_shape])
@pytest.mark.parametrize("first", KINDS, ids=kind_name)
def test_it_is_the_distance_or_minus_the_depth(first, make):
    rng = seeded("values", first.__name__, make.__name__)
    for second in KINDS * 8:
        a, b = make(rng, first), make(rng, second)
        gap, normal = signed_distance(a, b)
        if intersects(a, b):
            assert gap == pytest.approx(-contact(a, b).depth, abs=1e-9), (a, b)
            assert gap <= 0
        else:
            assert gap == distance(a, b), (a, b)
        assert math.hypot(*normal) == pytest.approx(1 if gap < math.inf else 0), (a, b)


@pytest.mark.parametrize("first", KINDS, ids=kind_name)
def test_the_normal_matches_finite_differences(first):
    rng, step = seeded("gradient", first.__name__), 1e-7
    for second in KINDS * 5:
        a, b = random_shape(rng, first), random_shape(rng, second)
        around = signed_distance(a, b.at([step, 0, -step, 0], [0, step, 0, -step])).distance
        slope = (around[:2] - around[2:]) / (2 * step)
        assert signed_distance(a, b).normal == pytest.approx(slope, abs=1e-4), (a, b)


@pytest.mark.parametrize("first", KINDS, ids=kind_name)
def test_it_is_continuous_through_zero(first):
    rng = seeded("zero", first.__name__)
    for second in KINDS:
        a, b = random_shape(rng, first), random_shape(rng, second)
        if size_of(a) == size_of(b) == 0:
            continue
        _, outside = nearly_touching(rng, a, b)
        gap, normal = signed_distance(a, outside)
        assert 0 < gap < 1e-12
        # Within ulps of a corner, rounding picks among the normals there. Step just clear of it.
        outside = outside.at(*np.multiply(normal, 1e-13))
        normal = signed_distance(a, outside).normal
        assert signed_distance(a, outside.at(*np.multiply(normal, 1e-8))).distance == pytest.approx(
            1e-8, rel=1e-3
        ), (a, outside)
        inside = signed_distance(a, outside.at(*np.multiply(normal, -1e-8)))
        assert abs(inside.distance) <= 1.001e-8


def test_points_agree_with_shapely():
    rng = seeded("points")
    cells, polygon = tile_cells(rng, 12, 0.8), holed_polygon(rng, 200).at(6, 6, scale=6)
    points = rng.uniform(-1, 13, (500, 2))
    for ours, theirs in [
        (tiles(cells), shapely.union_all(shapely.box(*cells.T, *cells.T + 1))),
        (polygon, shapely.geometry.shape(polygon)),
    ]:
        sign = np.where(shapely.contains_xy(theirs, *points.T), -1, 1)
        expected = sign * shapely.distance(theirs.boundary, shapely.points(points))
        assert signed_distance(ours, Points(points)).distance == pytest.approx(expected, abs=1e-13)


def test_a_seam_is_no_way_out():
    floor = tiles(np.argwhere(np.ones((9, 4))))
    assert tuple(signed_distance(floor, (4, 3))) == (-1, (0, 1))
    assert tuple(signed_distance(floor, (4, 4))) == (0, (0, 1))
    assert tuple(signed_distance(Circle(4, 3, 0.5), floor)) == (-1.5, (0, -1))


def test_a_disc_in_a_corner_must_clear_both_walls():
    ell = Polygon([(0, 0), (9, 0), (9, 1), (1, 1), (1, 9), (0, 9)])
    gap, normal = signed_distance(ell, Circle(1.7, 1.6, 1))
    assert (gap, *normal) == pytest.approx((-0.5, 0.6, 0.8))


@pytest.mark.parametrize("make", [grid_shape, random_shape])
@pytest.mark.parametrize("first", KINDS, ids=kind_name)
def test_arrays_have_the_bits_of_single_calls(first, make):
    rng = seeded("rows", first.__name__, make.__name__)
    for second in KINDS:
        a, b = (
            as_array([make(rng, kind, 2) for _ in range(10)], rng.random(10) < 0.9)
            for kind in (first, second)
        )
        for limit in (math.inf, 0.5, 0):
            rows = [signed_distance(p, q, max_distance=limit) for p, q in zip(a, b, strict=True)]
            assert_same(
                numbers(signed_distance(a, b, max_distance=limit)), list(map(numbers, rows))
            )
            expected = np.where(distance(a, b) <= limit, distance(a, b), math.inf)
            assert_same([max(row.distance, 0) for row in rows], expected)
            assert_same(distance(a, b, max_distance=limit), expected)
            assert_same(
                [distance(p, q, max_distance=limit) for p, q in zip(a, b, strict=True)], expected
            )


@pytest.mark.parametrize("make", [grid_shape, random_shape])
@pytest.mark.parametrize("kind", [Point, Circle], ids=kind_name)
def test_arrays_among_discs_have_the_bits_of_single_calls(kind, make):
    rng = seeded("discs", kind.__name__, make.__name__)
    scene = Compound([make(rng, Circle, 6) for _ in range(25)])
    queries = as_array([make(rng, kind, 8) for _ in range(200)])
    assert_same(
        numbers(signed_distance(scene, queries, workers=2)),
        [numbers(signed_distance(scene, each)) for each in queries],
    )
    assert_same(
        numbers(signed_distance(queries, scene)),
        [numbers(signed_distance(each, scene)) for each in queries],
    )
    depths = np.maximum(-signed_distance(scene, queries).distance, 0)
    assert depths == pytest.approx(contact(scene, queries).depth, abs=1e-9)


def test_the_results():
    wall = Rect(0, 0, 1, 1)
    result = signed_distance(wall, (3, 0.5), max_distance=2)
    assert repr(result) == "SignedDistance(distance=2.0, normal=(1.0, 0.0))"
    assert pickle.loads(pickle.dumps(result)) == result
    assert tuple(signed_distance(wall, (3, 0.5), max_distance=1.9)) == (math.inf, (0, 0))
    many = signed_distance(wall, Circles(np.ones((2, 3)), 5, 1))
    assert_same(numbers(pickle.loads(pickle.dumps(many))), np.broadcast_to((3, 0, 1), (2, 3, 3)))
    for query in (distance, signed_distance):
        with pytest.raises(ValueError, match="max_distance"):
            query(wall, wall, max_distance=-1)
