"""`solid=False`, `min_distance=` and masked rays."""

import math

import numpy as np
import pytest
import shapely

from collide import (
    OBB,
    Capsule,
    Circle,
    Compound,
    Point,
    Polygon,
    Polyline,
    Rect,
    Segment,
    Shapes,
    contains,
    distance,
    raycast,
)

SQUARE = [(0, 0), (9, 0), (9, 9), (0, 9)]


def test_a_ray_finds_its_way_out():
    assert raycast(Circle(0, 0, 1), (0, 0.5), (0, 1), solid=False) == raycast(
        Segment(-1, 1, 1, 1), (0, 0.5), (0, 1)
    )


@pytest.mark.parametrize(
    ("target", "origin", "expected"),
    [
        (Rect(0, 0, 4, 4), (1, 1), 3),
        (Rect(0, 0, 4, 4), (-1, 1), 1),
        (Rect(0, 0, 4, 4), (0, 1), 4),  # the border is inside
        (Rect(0, 0, 4, 4), (4, 1), 0),
        (Rect(0, 0, 4, 4), (1, 0), 3),
        (Rect(0, 0, 4, 4), (1, 4), 3),
        (Polygon(SQUARE, [[(3, 3), (6, 3), (6, 6), (3, 6)]]), (1, 4), 2),
        (Polygon(SQUARE, [[(3, 3), (6, 3), (6, 6), (3, 6)]]), (1, 3), 8),
        (Polygon(SQUARE, [[(3, 3), (3, 6)]]), (1, 4), 8),
        (Capsule(0, 0, 4, 0, 1), (1, 0), 4),
        (Capsule(0, 0, 0, 4, 1), (-0.5, 2), 1.5),
        (Segment(0, 0, 4, 0), (1, 0), 3),
        (Segment(0, 0, 0, 4), (0, 1), 0),
        (Polyline([(0, 0), (2, 0), (4, 0), (4, 4), (9, -4)]), (1, 0), 3),
        (Point(1, 1), (1, 1), 0),
        (Compound([Circle(0, 0, 1), Circle(2, 0, 1), Rect(2.5, -1, 2, 2)]), (0, 0), 4.5),
        (Compound([Rect(0, 0, 1, 1), Rect(1 + 2**-30, 0, 1, 1)]), (0.5, 0.5), 0.5),
    ],
)
def test_where_a_ray_leaves(target, origin, expected):
    hit = raycast(target, origin, (1, 0), solid=False)
    assert (hit.distance, hit.normal) == (expected, (-1, 0))
    if expected:
        assert raycast(target, origin, (1, 0), expected * 0.99, solid=False) is None


def test_a_ray_counts_from_min_distance():
    walls = Compound([Rect(1, -1, 1, 2), Circle(5, 0, 1)])

    def cast(start, **options):
        hit = raycast(walls, (0, 0), (1, 0), min_distance=start, **options)
        return hit and (hit.distance, hit.normal[0], hit.index)

    assert [cast(start) for start in (1, 1.5, 3, 5, 7)] == [
        (1, -1, 0),
        (1.5, 0, 0),
        (4, -1, 1),
        (5, 0, 1),
        None,
    ]
    assert [cast(start, solid=False)[0] for start in (1, 1.5, 3, 5)] == [1, 2, 4, 6]
    assert cast(5, max_distance=4.5) is None
    with pytest.raises(ValueError, match="min_distance"):
        cast(-1)


@pytest.mark.parametrize(("size", "angle", "x"), [(1, 0, 0), (0.1, 0, -7), (0.1, 0.3, 1e5)])
def test_tiles_are_left_as_one_slab_is(size, angle, x):
    tiles = Compound([Rect(i, j, 1, 1) for i in range(8) for j in range(8)]).at(x, 0, angle, size)
    slab = Rect(0, 0, 8, 8).at(x, 0, angle, size)
    rng = np.random.default_rng(0)
    # Rounding leaves real cracks between turned tiles, so those rays do not start on a seam.
    starts = rng.uniform(0, 8, (500, 2)) if angle else rng.integers(1, 16, (500, 2)) / 2
    origins = Polyline(starts).at(x, 0, angle, size).vertices
    turns = angle + np.r_[rng.integers(0, 8, 250) * math.pi / 4, rng.uniform(0, 7, 250)]
    ways = np.c_[np.cos(turns), np.sin(turns)]
    found, wanted = (raycast(each, origins, ways, solid=False) for each in (tiles, slab))
    assert found.distance == pytest.approx(wanted.distance, abs=1e-9)


def test_spans_agree_with_shapely():
    rng = np.random.default_rng(1)
    for _ in range(60):
        parts = [Polygon.hull(rng.uniform(0, 9, (4, 2))) for _ in range(3)]
        parts.append(OBB(*rng.uniform(1, 7, 5)))
        union = shapely.union_all([shapely.Polygon(part.vertices) for part in parts])
        for origin, turn, start in zip(
            rng.uniform(0, 9, (8, 2)), rng.uniform(0, 7, 8), [0, 1] * 4, strict=True
        ):
            way = np.array([math.cos(turn), math.sin(turn)])
            line = shapely.LineString([origin + start * way, origin + 99 * way])
            for solid, goal in (True, union), (False, union.boundary):
                hit = raycast(Compound(parts), origin, way, solid=solid, min_distance=start)
                met = line & goal
                assert (hit is None) == met.is_empty
                if hit:
                    assert hit.distance == pytest.approx(shapely.Point(origin).distance(met))


def test_a_capsule_is_left_at_its_surface():
    rng = np.random.default_rng(2)
    for ends in rng.uniform(-3, 3, (200, 4)):
        capsule, way = Capsule(*ends, 1), rng.normal(size=2)
        hit = raycast(capsule, ends[:2] + rng.uniform(-0.5, 0.5, 2), way, solid=False)
        assert distance(Segment(*ends), hit.point) == pytest.approx(1)
        assert contains(capsule, tuple(np.add(hit.point, np.multiply(hit.normal, 1e-6))))


def test_arrays_equal_single_calls():
    targets = [Circle(0, 0, 2), Polygon.regular(0, 0, 3, 40), Compound([Rect(-1, -1, 2, 2)] * 40)]
    origins = np.random.default_rng(3).uniform(-4, 4, (50, 2))
    options = {"solid": False, "min_distance": 0.5}
    hits = raycast(Shapes(targets)[:, None], origins, (1, 2), **options)
    for target, row in zip(targets, hits.distance, strict=True):
        singles = [raycast(target, origin, (1, 2), **options) for origin in origins]
        assert row.tolist() == [hit.distance if hit else math.inf for hit in singles]
        assert raycast(target, origins, (1, 2), **options).distance.tolist() == row.tolist()


def test_a_masked_origin_or_direction_is_a_miss():
    origins = np.ma.masked_invalid([(0, 0), (np.nan, 0), (0, 0)])
    ways = np.ma.masked_equal([(1, 0), (1, 0), (9, 0)], 9)
    wall = Rect(1, -1, 1, 2)
    assert raycast(wall, origins, ways).distance.tolist() == [1, math.inf, math.inf]
    assert raycast(wall, origins[0], ways[0]).distance == 1
    assert raycast(Circle(0, 0, 1), origins[1], (1, 0)) is None
    assert not raycast(wall, origins[1], ways).hit.any()
    with pytest.raises(ValueError, match="row 2"):
        raycast(wall, origins, [(1, 0), (1, 0), (0, 0)])
