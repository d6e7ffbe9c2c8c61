"""Shapes that index themselves. An index must never change an answer."""

import copy
import math

import numpy as np
import pytest
import shapely
from support import oracle
from support.answers import QUERIES, WITH_CONTAINS, assert_same
from support.generators import (
    KINDS,
    PLAIN_KINDS,
    grid_shape,
    kind_name,
    mixed_shapes,
    pick,
    random_shape,
    seeded,
    star_ring,
)

from collide import (
    Circle,
    Compound,
    OBBs,
    Point,
    Points,
    Polygon,
    Polyline,
    Rect,
    Shapes,
    closest_points,
    contact,
    contains,
    distance,
    intersects,
)


def skyline(rng):
    heights = rng.integers(-2, 7, 20)
    return [
        (-10, -6),
        *[(x + dx - 10, y) for x, y in enumerate(heights) for dx in (0, 1)],
        (10, -6),
    ]


OUTLINES = {
    "concave": lambda rng: Polygon(8 * star_ring(rng, 60)),
    "convex": lambda rng: Polygon(8 * star_ring(rng, 60, inner=1)),
    "skyline": lambda rng: Polygon(skyline(rng)),
    "self-crossing": lambda rng: Polygon(rng.integers(-6, 7, (30, 2))),
    "holed": lambda rng: Polygon(
        Rect(-8, -8, 16, 16).vertices,
        [Rect(x, y, 2, 1.5).vertices for x in range(-7, 6, 4) for y in range(-7, 6, 4)],
    ),
    "polyline": lambda rng: Polyline(np.cumsum(rng.integers(-2, 3, (60, 2)), axis=0)),
}


def probes(rng, count):
    """Small shapes all over the scene, half of them on its grid."""
    return [
        make(rng, pick(rng, KINDS)).at(*rng.integers(-8, 9, 2).tolist(), scale=0.5)
        for _ in range(count // 2)
        for make in (grid_shape, random_shape)
    ]


def indexed(shape):
    """Outlines build their indexes only once they have been used enough."""
    min_x, min_y, max_x, max_y = shape.bounds
    for x, y in zip(np.linspace(min_x, max_x, 300), np.linspace(min_y, max_y, 300), strict=True):
        distance(shape, (x, y))
    return shape


@pytest.mark.parametrize("style", OUTLINES)
def test_the_index_changes_no_bit(style):
    rng = seeded("index", style)
    shape = indexed(OUTLINES[style](rng))
    others = [*probes(rng, 80), *(make(rng).at(3, 14) for make in OUTLINES.values())]
    for name, query in (QUERIES if style == "polyline" else WITH_CONTAINS).items():
        used = others[:40] if name == "contact" else others
        fresh = [query(shape.at(), other) for other in used]
        assert_same([query(shape, other) for other in used], fresh, name)
        assert_same(query(shape, Shapes(used)), fresh, name)
        if name != "contains":
            assert_same(query(Shapes(used), shape), [query(b, shape.at()) for b in used], name)


@pytest.mark.parametrize("style", OUTLINES)
def test_indexed_outlines_agree_with_the_oracle(style):
    rng = seeded("large oracle", style)
    shape = indexed(OUTLINES[style](rng))
    for other in probes(rng, 60):
        for rule in ({}, {"margin": 0.5}, {"touching": False}):
            assert intersects(shape, other, **rule) is oracle.intersects(shape, other, **rule), (
                other
            )
    for other in probes(rng, 0 if style == "polyline" else 16):
        assert contains(shape, other) is oracle.contains(shape, other), other


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-9, 0), (1e12, 0), (0.1, 1e12)])
@pytest.mark.parametrize("style", OUTLINES)
def test_points_on_and_beside_an_indexed_outline(style, scale, offset):
    rng = seeded("beside", style)
    shape = indexed(OUTLINES[style](rng).at(offset, offset, scale=scale))
    ring = shape.vertices[:30]
    on = np.concatenate([ring, (ring[1:] + ring[:-1]) / 2, np.c_[ring[1:, 0], ring[:-1, 1]]])
    points = np.concatenate([on, np.nextafter(on, rng.choice([-math.inf, math.inf], on.shape))])
    expected = [intersects(shape.at(), tuple(point)) for point in points]
    assert intersects(shape, Points(points)).tolist() == expected
    assert contains(shape, Points(points)).tolist() == expected
    assert [oracle.intersects(shape, Point(*point)) for point in points[::7]] == expected[::7]


def test_cars_on_a_road_agree_with_shapely():
    rng = seeded("road")
    outer, inner = 100 * star_ring(rng, 1000, inner=0.97), 70 * star_ring(rng, 1000, inner=0.97)
    road, peer = Polygon(outer, [inner]), shapely.Polygon(outer, [inner])
    shapely.prepare(peer)
    cars = OBBs(*rng.uniform(-100, 100, (2, 1500)), 8, 3, rng.uniform(0, 7, 1500))
    peers = shapely.polygons([car.vertices for car in cars])
    assert (contains(road, cars) == shapely.covers(peer, peers)).all()
    assert (intersects(road, cars) == shapely.intersects(peer, peers)).all()
    assert distance(road, cars[:200]) == pytest.approx(shapely.distance(peer, peers[:200]))
    x, y = rng.uniform(-100, 100, (2, 20_000))
    assert (intersects(road, Points(x, y)) == shapely.intersects_xy(peer, x, y)).all()


def test_two_very_long_outlines():
    """Every edge against every other would be 10**10 tests."""
    disc = Polygon.regular(0, 0, 1, 100_000)
    washer = Polygon(3 * disc.vertices, [1.001 * disc.vertices])
    assert not intersects(washer, disc)
    assert intersects(washer, disc.at(0.002), touching=False)
    assert contains(Polygon(washer.holes[0]), disc)


def nested(rng, parts):
    if len(parts) < 4:
        return Compound(parts)
    cut = rng.integers(1, len(parts) - 1)
    return Compound([nested(rng, parts[:cut]), parts[cut], nested(rng, parts[cut + 1 :])])


@pytest.mark.parametrize("kind", KINDS, ids=kind_name)
def test_a_large_compound_answers_as_its_parts_do(kind):
    rng = seeded("compound", kind)
    parts = mixed_shapes(rng, 200, 20, PLAIN_KINDS)
    parts += [grid_shape(rng, pick(rng, PLAIN_KINDS), 3).at(x, 0) for x in range(-20, 20)]
    flat, deep = Compound(parts), nested(rng, parts)
    others = Shapes(
        [random_shape(rng, kind, 22).at(scale=pick(rng, (1, 1, 5))) for _ in range(40)]
        + [grid_shape(rng, kind).at(x, 1) for x in range(-20, 20)]
    )
    for name in ("intersects", "interiors", "margin"):
        each = QUERIES[name](Shapes(parts)[:, None], others)
        assert_same(QUERIES[name](flat, others), each.any(axis=0), name)
    assert_same(distance(flat, others), distance(Shapes(parts)[:, None], others).min(axis=0))
    for name, query in QUERIES.items():
        assert_same(query(deep, others[::4]), query(flat, others[::4]), name)


def test_two_large_compounds():
    rng = seeded("two compounds")
    for spread in (10, 60, 300, 1000):
        a, b = (mixed_shapes(rng, count, spread, PLAIN_KINDS) for count in (80, 50))
        gap = distance(Shapes(a)[:, None], Shapes(b)).min()
        assert distance(Compound(a), Compound(b)) == gap
        assert intersects(Compound(a), Compound(b)) == (gap == 0)
        assert math.dist(*closest_points(Compound(a), Compound(b))) == pytest.approx(gap)


def test_many_parts_in_one_place():
    pile = Compound([Circle(0, 0, 1)] * 2000)
    assert distance(pile, (3, 0)) == 2
    assert contact(pile, Circle(1.5, 0, 1)).depth == pytest.approx(0.5)


def test_deep_nesting_works_or_is_refused():
    shape = Circle(0, 0, 1)
    for _ in range(50):
        shape = Compound([shape])
    assert distance(shape.at(1, 0), (4, 0)) == 2
    assert copy.deepcopy(shape) == shape
    with pytest.raises(ValueError, match="nested"):
        for _ in range(100_000):
            shape = Compound([shape])
