"""Each fast path of the array loops, on the input that it is for and at the edge of its bounds."""

import numpy as np
import pytest
from support.answers import WITH_CONTAINS, assert_same
from support.generators import grid_points, mixed_shapes, seeded, tile_cells, tiles

import collide
from collide import Circles, Compound, Intersection2D, OBBs, Points, Polygons, Rects


def one_by_one(query, *arrays):
    return np.array([query(*row) for row in zip(*arrays, strict=True)])


def gaps(rng, count):
    """Mostly plain, so that the fast path keeps the block; some down to the last bit."""
    slight = 10.0 ** rng.uniform(-17, -3, count)
    return rng.choice([-1, 1], count) * np.where(rng.random(count) < 0.1, slight, 0.1)


def touching_shifts(a, b, ways):
    """How far each b, which is about a, must go that way to only touch it."""
    far = 20 * ways
    return far * (1 - collide.sweep(b(far), -far, a).fraction[:, None])


@pytest.mark.parametrize("largest_angle", [4, 1e3, 1e9])
def test_turned_boxes_that_barely_hit_or_miss(largest_angle):
    rng, count = seeded("rough", largest_angle), 4000
    sizes = 10.0 ** rng.uniform(-3, 0.5, (4, count))
    angles = rng.uniform(-largest_angle, largest_angle, (2, count))
    ways = np.exp(1j * rng.uniform(0, 7, (count, 1))).view(float)
    a = OBBs(0, 0, *sizes[:2], angles[0])

    def b_at(places):
        return OBBs(*places.T, *sizes[2:], angles[1])

    b = b_at(touching_shifts(a, b_at, ways) * (1 + gaps(rng, count))[:, None])
    expected = one_by_one(collide.intersects, Polygons(a.vertices), Polygons(b.vertices))
    assert 0.4 < expected.mean() < 0.6
    assert_same(collide.intersects(a, b), expected)


@pytest.mark.parametrize(("first", "second"), [(3, 3), (4, 7), (8, 8), (5, 16)])
@pytest.mark.parametrize("place", [0, 1e9])
def test_convex_rings_that_barely_hit_or_miss(first, second, place):
    rng, count = seeded("convex", first, second), 600

    def rings(corners):
        turns = (np.arange(corners) + rng.uniform(0, 0.4, (count, corners))) / corners
        turns = turns * rng.choice([-1, 1], (count, 1)) + rng.random((count, 1))
        return np.exp(2j * np.pi * turns[..., None]).view(float)

    a, b = rings(first), rings(second)
    ways = np.exp(1j * rng.uniform(0, 7, (count, 1))).view(float)
    shifts = touching_shifts(Polygons(a), lambda by: Polygons(b + by[:, None]), ways)
    b += (shifts * (1 + gaps(rng, count))[:, None])[:, None]
    # A few are stars, whose corners all turn one way, or are dented.
    b[::50] = b[::50, np.arange(second) * 2 % second]
    a[7::50, 0] *= 0.01
    a, b = Polygons(a + place), Polygons(b + place)
    for name, query in WITH_CONTAINS.items():
        assert_same(query(a, b), one_by_one(query, a, b), name)


@pytest.mark.parametrize(("wrap", "width"), [(Circles, 3), (Rects, 4)])
@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_rects_and_circles_that_are_read_in_place(wrap, width, order, dtype):
    rows = seeded("in place").uniform(0, 3, (2, 1000, width)) * [3, 3, 1, 1][:width]
    rows[:, 500:] = rows[:, 500:].round()
    a, b = (np.array(side, dtype, order=order) for side in rows)
    expected = one_by_one(collide.intersects, wrap(a), wrap(b))
    assert_same(collide.intersects(wrap(a), wrap(b)), expected)
    wide = wrap(a.astype(float)), wrap(b.astype(float))
    assert_same(collide.intersects(wide[0], wrap(b)), expected)
    assert_same(collide.pairs(wrap(a), wrap(*b.T)), collide.pairs(*wide))
    b[200, 1] = np.nan
    with pytest.raises(ValueError, match="row 200: y must be finite"):
        collide.intersects(wrap(a), wrap(b))


def test_cocos_arrays_keep_their_rules_where_shapes_touch():
    rng, count = seeded("cocos"), 700
    p, q = grid_points(rng, count), grid_points(rng, count)
    r, s = rng.integers(0, 4, (2, count)) / 2
    rings = Polygons(grid_points(rng, 5 * count).reshape(count, 5, 2))
    p[:300] += rng.random((300, 2))
    for function, *arguments in [
        (Intersection2D.circleCircle, p, r, q, s),
        (Intersection2D.pointInPolygon, p, rings),
        (Intersection2D.polygonCircle, rings, p, r),
        (Intersection2D.linePolygon, p, q, rings),
        (Intersection2D.lineRect, p, q, Rects(-1, -1, 2 * r, 2 * s)),
    ]:
        assert_same(function(*arguments), one_by_one(function, *arguments), function.__name__)


@pytest.mark.parametrize("scene", ["scattered", "tiles"])
@pytest.mark.parametrize("mover", ["points", "circles", "boxes"])
def test_many_movers_in_a_large_scene(scene, mover):
    rng, count = seeded("volley", scene, mover), 700
    parts = tiles(tile_cells(rng, 24)) if scene == "tiles" else mixed_shapes(rng, 300, spread=24)
    scene = Compound([parts] if isinstance(parts, Compound) else parts)
    starts = rng.uniform(-2, 26, (count, 2))
    motions = rng.normal(0, 1, (count, 2)) * 10.0 ** rng.uniform(-1, 2, (count, 1))
    starts[::3], motions[::3] = starts[::3].round(), motions[::3].round() * (1, 0)
    sizes = rng.choice([1 / 32, 1 / 16, 2], count)
    present = rng.random(count) < 0.95
    movers = {
        "points": Points(starts, where=present),
        "circles": Circles(*starts.T, sizes, where=present),
        "boxes": OBBs(*starts.T, sizes, sizes, rng.choice([0, 0.4], count), where=present),
    }[mover]
    turns = (rng.random(count) < 0.05) * 0.5
    hits = collide.sweep(movers, motions, scene, turn=turns, pivot=starts)
    assert 0.2 < hits.hit.mean() < 0.95
    for row in range(count):
        one = collide.sweep(movers[row], motions[row], scene, turn=turns[row], pivot=starts[row])
        expected = one or (1, (np.nan, np.nan), (0, 0), -1)
        assert_same(np.hstack([field[row] for field in hits]), np.hstack([*expected]), str(row))


@pytest.mark.parametrize("offset", [0, 1e12])
def test_placed_compounds_place_only_the_parts_that_they_need(offset):
    rng, count = seeded("placed parts", offset), 300
    level = Compound([*mixed_shapes(rng, 60, spread=8), *tiles(tile_cells(rng, 4)).parts])
    body = Compound(mixed_shapes(rng, 5))
    x, y = offset + grid_points(rng, count, reach=8).T
    angles = rng.choice([0, np.pi / 2, 0.7, 1e8], count)
    levels, bodies = level.at(x, y, angles), body.at(x[::-1], y[::-1], angles[::-1])
    for other in bodies, Rects(x[::-1], y[::-1], 1, 1):
        for name in "intersects", "interiors", "margin":
            query = WITH_CONTAINS[name]
            expected = one_by_one(query, levels, other)
            assert 0.1 < expected.mean() < 0.95
            assert_same(query(levels, other), expected, name)
            assert_same(query(other, levels), expected, name)


@pytest.mark.parametrize("poke", [0.99, 1, 1.01])
def test_large_outlines_that_come_near_in_one_place(poke):
    turns = np.linspace(0, 2 * np.pi, 3000, endpoint=False)[:, None]
    outer = np.exp(1j * turns).view(float) * (100 + 25 * np.sin(7 * turns))
    inner = 0.9 * outer
    inner[1234] = poke * outer[1234]
    lines = collide.Polyline(outer), collide.Polyline(inner)
    areas = collide.Polygon(outer), collide.Polygon(inner)
    for _ in range(20):  # the indexes are built along the way
        assert collide.intersects(*lines) == (poke >= 1)
        assert collide.intersects(*lines, touching=False) == (poke >= 1)
        assert collide.intersects(*lines, margin=1.5)
        assert collide.contains(*areas) == (poke <= 1)
