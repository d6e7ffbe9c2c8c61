"""Arrays of small convex shapes, which are worked out a vector of rows at a time."""

import numpy as np
import pytest
import shapely
from support.answers import QUERIES, assert_same
from support.generators import seeded

from collide import (
    OBB,
    Circles,
    OBBs,
    Polygon,
    Polygons,
    Rect,
    Rects,
    Shapes,
    closest_points,
    contact,
    sweep,
)

ROWS = 203  # a whole block, and then one that ends within a vector


def turned(points, angles):
    spun = (points[..., 0] + 1j * points[..., 1]) * np.exp(1j * angles)[:, None]
    return np.stack([spun.real, spun.imag], axis=-1)


def rings(rng, centres, count):
    """Uneven, up to twenty times as long as wide, and wound either way."""
    steps = rng.uniform(0.1, 1, (len(centres), count)).cumsum(axis=1)
    angles = 2 * np.pi * steps / steps[:, -1:] * rng.choice([-1, 1], (len(centres), 1))
    sizes = rng.uniform(0.1, 2, (len(centres), 1, 2))
    ovals = np.stack([np.cos(angles), np.sin(angles)], axis=-1) * sizes
    return turned(ovals, rng.uniform(0, 7, len(centres))) + centres[:, None]


def boxes(rng, centres, angles):
    return OBBs(np.column_stack([centres, rng.uniform(0.1, 3, centres.shape), angles]))


def mixed(rng, centres):
    return Shapes(
        [
            Polygon(rings(rng, centre[None], count)[0]) if count > 2 else OBB(*centre, 2, 1, count)
            for centre, count in zip(centres, rng.integers(1, 15, len(centres)), strict=True)
        ]
    )


def nearly_parallel(rng, count):
    return 0.7 + rng.choice([0, 1e-16, 1e-14, 1e-12, 1e-9, 1e-6], count) * rng.normal(size=count)


FAMILIES = {
    "triangles": lambda rng, at: Polygons(rings(rng, at, 3)),
    "octagons": lambda rng, at: Polygons(rings(rng, at, 8)),
    "mixed": mixed,
    "boxes": lambda rng, at: boxes(rng, at, rng.uniform(-4, 4, len(at))),
    "parallel boxes": lambda rng, at: boxes(rng, at, nearly_parallel(rng, len(at))),
    "parallel rings": lambda rng, at: Polygon([(0, 0), (2, 0), (2, 1), (1, 2), (0, 1)]).at(
        *at.T, nearly_parallel(rng, len(at))
    ),
    "rects": lambda rng, at: Rects(np.column_stack([at, rng.uniform(-2, 2, at.shape)])),
    "tiles": lambda rng, at: Rects(np.column_stack([at.round(), rng.integers(1, 3, at.shape)])),
    "ramps": lambda rng, at: Polygon([(0, 0), (0, 1), (2, 0)]).at(*(at * 2).round().T / 2),
    "placed rects": lambda rng, at: Rect(0.1, 0.2, 2, 0.7).at(*at.T, rng.integers(0, 2, len(at))),
}
PAIRS = [(name, name) for name in FAMILIES] + [
    ("triangles", "rects"),
    ("boxes", "mixed"),
    ("tiles", "ramps"),
    ("parallel boxes", "parallel rings"),
    ("rects", "boxes"),
]
each_pair = pytest.mark.parametrize("names", PAIRS, ids=" and ".join)


def scene(names, spread, seed=0):
    """Two arrays, half far from the origin, and moves that take the first near the second."""
    rng = seeded(*names, spread, seed)
    places = rng.choice([0, 1000], (ROWS, 1)) * np.ones(2)
    offsets = rng.normal(0, spread, (ROWS, 2))
    moves = offsets + rng.normal(0, 1, (ROWS, 2))
    moves[::3] = moves[::3].round()
    a, b = FAMILIES[names[0]](rng, places), FAMILIES[names[1]](rng, places + offsets)
    return a, b, moves, places


def corners(shapes):
    return [np.array(shape.vertices) for shape in shapes]


def sweep_numbers(hit):
    if hit is None:
        return [1, np.nan, np.nan, 0, 0, -1]
    return [hit.fraction, *hit.point, *hit.normal, hit.index]


def least_overlap(a, b):
    edges = np.concatenate([np.roll(ring, 1, axis=0) - ring for ring in (a, b)])
    normals = edges[:, ::-1] * [1, -1] / np.hypot(*edges.T)[:, None]
    on_a, on_b = (a - a[0]) @ normals.T, (b - a[0]) @ normals.T
    return np.minimum(on_a.max(0) - on_b.min(0), on_b.max(0) - on_a.min(0)).min()


@each_pair
@pytest.mark.parametrize("query", ["contact", "distance", "closest_points"])
def test_rows_match_single_calls(names, query):
    a, b, _, _ = scene(names, 1 if query == "contact" else 5)
    assert_same(QUERIES[query](a, b), list(map(QUERIES[query], a, b)))


@each_pair
def test_swept_rows_match_single_calls(names):
    a, b, moves, pivots = scene(names, 4)
    for turns in (np.zeros(ROWS), np.resize([0, 0.3, -2, 1e-12, 5, -0.1, 1], ROWS)):
        hits = sweep(a, moves, b, turn=turns, pivot=pivots)
        singles = [
            sweep_numbers(sweep(a[i], moves[i], b[i], turn=turns[i], pivot=pivots[i]))
            for i in range(ROWS)
        ]
        assert_same(np.column_stack([hits.fraction, hits.point, hits.normal, hits.index]), singles)


@each_pair
def test_contacts_are_shortest_and_their_points_lie_in_both(names):
    a, b, _, _ = scene(names, 0.7)
    found = contact(a, b)
    points = np.concatenate([found.points, np.stack(closest_points(a, b), axis=1)], axis=1)
    assert found.hit.sum() > ROWS / 5
    for row, (first, second) in enumerate(zip(corners(a), corners(b), strict=True)):
        assert found.depth[row] == pytest.approx(max(least_overlap(first, second), 0), abs=1e-10)
        if found.hit[row]:
            freed = second + found.normal[row] * found.depth[row]
            assert -1e-10 < least_overlap(first, freed) <= 1e-15
            for ring in (first, second):
                assert shapely.Polygon(ring).distance(shapely.points(points[row])).max() < 1e-11


@each_pair
def test_turning_rows_stop_at_the_first_touch(names):
    a, b, moves, pivots = scene(names, 4)
    turns = seeded("turns").uniform(-3, 3, ROWS)
    hits = sweep(a, moves, b, turn=turns, pivot=pivots)
    assert (hits.hit & (hits.fraction > 0)).sum() > ROWS / 5
    for row, (mover, target) in enumerate(zip(corners(a), corners(b), strict=True)):
        if hits.fraction[row] == 0:
            continue
        times = np.linspace(0, hits.fraction[row], 24)
        path = pivots[row] + times[:, None, None] * moves[row]
        posed = shapely.polygons(turned(mover - pivots[row], times * turns[row]) + path)
        assert not shapely.intersects(posed, shapely.Polygon(target).buffer(-1e-10)).any()
        if hits.hit[row]:
            both = [posed[-1], shapely.Polygon(target)]
            assert shapely.Point(hits.point[row]).distance(both).max() < 1e-8


def test_circle_contacts_lie_in_both_even_where_one_holds_the_other():
    rng = seeded("circles")
    a, b = (np.column_stack([rng.normal(size=(ROWS, 2)), rng.uniform(0, 3, ROWS)]) for _ in "ab")
    found = contact(Circles(a), Circles(b))
    depths = a[:, 2] + b[:, 2] - np.hypot(*(a - b)[:, :2].T)
    assert np.array_equal(found.hit, depths >= 0)
    np.testing.assert_allclose(found.depth, depths.clip(0), atol=1e-12)
    for circles in (a, b):
        reach = np.hypot(*(found.points[:, 0] - circles[:, :2]).T) - circles[:, 2]
        assert reach[found.hit].max() < 1e-12


@pytest.mark.parametrize("bad", [np.nan, np.inf, 1e51])
@pytest.mark.parametrize("name", ["motion", "pivot", "turn"])
def test_a_bad_motion_is_refused_in_a_row_that_would_miss(name, bad):
    a, b, moves, pivots = scene(("boxes", "boxes"), 100)
    values = {"motion": 0 * moves, "pivot": pivots, "turn": np.zeros(ROWS)}
    values[name][150] = bad
    with pytest.raises(ValueError, match="row 150"):
        sweep(a, b=b, **values)
