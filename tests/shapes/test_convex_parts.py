"""`Polygon.convex_parts`, checked in exact fractions and against shapely."""

import math
import random
from collections import Counter
from fractions import Fraction
from itertools import combinations, pairwise

import numpy as np
import pytest
import shapely

from collide import Point, Polygon, Segment

SQUARE = [(0, 0), (6, 0), (6, 6), (0, 6)]


def corners_of(part):
    if isinstance(part, Point):
        return [(part.x, part.y)]
    if isinstance(part, Segment):
        return [(part.x1, part.y1), (part.x2, part.y2)]
    return [tuple(vertex) for vertex in part.vertices.tolist()]


def split(rings, max_vertices=None):
    return [corners_of(part) for part in Polygon(rings[0], rings[1:]).convex_parts(max_vertices)]


def exactly(rings):
    return [[(Fraction(x), Fraction(y)) for x, y in ring] for ring in rings]


def edges_of(rings):
    return [edge for ring in rings for edge in pairwise([*ring, ring[0]])]


def orient(a, b, p):
    return (b[0] - a[0]) * (p[1] - a[1]) - (b[1] - a[1]) * (p[0] - a[0])


def on_edge(p, a, b):
    return min(a, b) <= p <= max(a, b) and orient(a, b, p) == 0


def is_filled(p, edges):
    return (
        sum(
            (a[1] > p[1]) != (b[1] > p[1]) and (orient(a, b, p) > 0) == (b[1] > p[1])
            for a, b in edges
        )
        % 2
        == 1
    )


def crosses_itself(rings):
    return any(
        orient(a, b, c) * orient(a, b, d) < 0 and orient(c, d, a) * orient(c, d, b) < 0
        for (a, b), (c, d) in combinations(edges_of(exactly(rings)), 2)
    )


def fragments(edges, points):
    """Counts the edges, each cut at every point on it."""
    counts = Counter()
    for a, b in edges:
        counts.update(pairwise(sorted((p for p in points if on_edge(p, a, b)), reverse=a > b)))
    return counts


def midpoint(a, b):
    return (a[0] + b[0]) / 2, (a[1] + b[1]) / 2


def assert_strictly_convex(pieces, max_vertices):
    for piece in exactly(pieces):
        assert len(set(piece)) == len(piece) <= (max_vertices or math.inf)
        for a, b in edges_of([piece]):
            assert all(orient(a, b, p) > 0 for p in piece if p not in (a, b))


def assert_exact_cover(rings, pieces):
    """For rings that do not cross.

    If the pieces' shared sides cancel and leave each wall once, the number of pieces over a point
    changes by one at every wall and nowhere else. With the fill on their left, it is the fill.
    """
    rings, pieces = exactly(rings), exactly(pieces)
    points = {p for ring in rings for p in ring}
    assert {p for piece in pieces for p in piece} <= points
    given = fragments([sorted(edge) for edge in edges_of(rings)], points)
    walls = [edge for edge, count in given.items() if count % 2]

    sides = fragments(edges_of(piece for piece in pieces if len(piece) > 2), points)
    outline = sides - Counter({(b, a): count for (a, b), count in sides.items()})
    assert sorted(tuple(sorted(side)) for side in outline.elements()) == sorted(walls)
    for a, b in outline:
        others = [wall for wall in walls if set(wall) != {a, b}]
        assert a[1] == b[1] or is_filled(midpoint(a, b), others) == (a[1] > b[1])

    bare = [
        e for e, count in given.items() if count % 2 == 0 and not is_filled(midpoint(*e), walls)
    ]
    assert fragments([sorted(piece) for piece in pieces if len(piece) == 2], points) == Counter(
        bare
    )
    lone = points - {p for edge in given for p in edge}
    assert sorted(piece[0] for piece in pieces if len(piece) == 1) == sorted(
        p for p in lone if not is_filled(p, walls)
    )


def assert_close_cover(rings, pieces, tolerance=1e-9):
    """Sample points are in as many pieces as they should be, and every edge is covered."""
    vertices = np.concatenate(rings).astype(float)
    low, size = vertices.min(axis=0), np.ptp(vertices, axis=0).max()
    rings = [((np.array(ring) - low) / size).tolist() for ring in rings]
    shapes = np.array([shapely.MultiPoint((np.array(p) - low) / size).convex_hull for p in pieces])
    edges = edges_of(rings)
    lines = shapely.linestrings(edges)

    samples = shapely.points(np.random.default_rng(0).random((100, 2)))
    samples = samples[~shapely.dwithin(samples[:, None], lines, tolerance).any(axis=1)]
    expected = [is_filled(p, edges) for p in shapely.get_coordinates(samples).tolist()]
    assert shapely.intersects(samples[:, None], shapes).sum(axis=1).tolist() == expected

    on_edges = shapely.points([p for a, b in edges for p in (a, midpoint(a, b))])
    assert shapely.dwithin(on_edges[:, None], shapes, tolerance).any(axis=1).all()


def checked_split(rings, max_vertices=None, tolerance=1e-9):
    pieces = split(rings, max_vertices)
    assert_strictly_convex(pieces, max_vertices)
    if crosses_itself(rings):
        assert_close_cover(rings, pieces, tolerance)
    else:
        assert_exact_cover(rings, pieces)
    return pieces


def grid_rings(rng, may_cross):
    """Random walks on a small grid, where nearly everything touches something."""
    size = rng.randint(1, 6)
    rings = [[(rng.randint(0, size), rng.randint(0, size))] * 3 for _ in range(rng.randint(1, 3))]
    for _ in range(rng.randint(1, 14)):
        ring = rng.choice(rings)
        at = rng.randrange(len(ring))
        ring.insert(at, (rng.randint(0, size), rng.randint(0, size)))
        if not may_cross and crosses_itself(rings):
            del ring[at]
    return rings


def nudged(rng, x):
    return x + rng.randint(-2, 2) * math.ulp(x)


def radial(radii):
    angles = np.linspace(0, 2 * np.pi, len(radii), endpoint=False)
    return np.column_stack([radii * np.cos(angles), radii * np.sin(angles)])


def comb(teeth):
    tooth = [(0, 0), (50, 0), (50, 1), (0, 1)]
    return [(-1, 2 * teeth), (-1, 0)] + [(x, y + 2 * k) for k in range(teeth) for x, y in tooth]


@pytest.mark.parametrize(
    ("rings", "sizes"),
    [
        pytest.param([SQUARE], [4], id="convex"),
        pytest.param([SQUARE[::-1]], [4], id="clockwise"),
        pytest.param([[(0, 0), (0, 0), (3, 0), *SQUARE[1:], (0, 2)]], [4], id="needless vertices"),
        pytest.param([[(0, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2)]], [4, 4], id="L"),
        pytest.param([[(0, 0), (9, 0), (9, 8), (8, 8), (8, 9), (0, 9)]], [4, 4], id="thick L"),
        pytest.param([SQUARE, [(2, 2), (4, 2), (4, 4), (2, 4)]], [4] * 4, id="hole"),
        pytest.param([[*SQUARE, (0, 0), (2, 3)]], [4], id="spike inwards"),
        pytest.param([[*SQUARE, (0, 0), (-2, -3)]], [2, 4], id="spike outwards"),
        pytest.param([SQUARE, SQUARE], [2] * 4, id="cancelled"),
        pytest.param([SQUARE, [(6, 0), (9, 0), (9, 6), (6, 6)]], [4], id="shared side"),
        pytest.param([SQUARE, [(3, 3)] * 3, [(3, 6)] * 3, [(9, 9)] * 3], [1, 4], id="dots"),
        pytest.param([[(1, 1), (3, 3), (0, 0), (2, 2)]], [2], id="line"),
        pytest.param([[(1, 2)] * 3], [1], id="point"),
        pytest.param([[(0, 0), (2, 2), (2, 0), (0, 2)]], [3, 3], id="bow tie"),
    ],
)
def test_known_shapes(rings, sizes):
    assert sorted(map(len, checked_split(rings))) == sizes


@pytest.mark.parametrize("max_vertices", [3, 4, 5, 8, 23, 24])
def test_a_cap_cuts_a_convex_polygon_into_the_fewest_parts(max_vertices):
    pieces = checked_split([radial(np.ones(24)).tolist()], max_vertices)
    assert len(pieces) == math.ceil(22 / (max_vertices - 2))


@pytest.mark.parametrize("may_cross", [False, True])
@pytest.mark.parametrize(
    ("scale", "offset"), [(1, 0), (1e-9, 0), (0.1, 1e3), (1e12, -1e12), (1e49, 0), (1e-200, 0)]
)
def test_degenerate_rings(may_cross, scale, offset):
    rng = random.Random(f"{may_cross} {scale}")
    for _ in range(12):
        rings = [
            (np.array(ring) * float(scale) + offset).tolist() for ring in grid_rings(rng, may_cross)
        ]
        checked_split(rings, rng.choice([None, 3, 4]))


def test_rings_within_ulps_of_degenerate():
    rng = random.Random(1)
    for _ in range(40):
        rings = grid_rings(rng, may_cross=False)
        checked_split([[(nudged(rng, x + 1), nudged(rng, y + 1)) for x, y in r] for r in rings])


def test_many_edges_crossing_at_nearly_one_point():
    rim = radial(np.ones(31))
    checked_split([rim[np.arange(31) * 15 % 31].tolist()])
    rim = radial(np.ones(40))
    checked_split([[rim[(k + 20 * j) % 40].tolist() for k in range(20) for j in (k, k + 1)]])


def test_crossing_edges_keep_their_vertices():
    ring = [(0.1, 0.1), (70.3, 70.7), (70.3, 0.3), (0.1, 70.9)]
    assert set(ring) < {p for piece in split([ring]) for p in piece}


def test_a_long_corridor_gives_compact_parts():
    side = np.array([(k % 2 * 0.3, k) for k in range(200)])
    pieces = split([np.concatenate([side, side[::-1] + np.array([1, 0])])])
    assert max(np.ptp(piece, axis=0).max() for piece in pieces) <= 3


@pytest.mark.parametrize(
    "rings",
    [
        pytest.param([comb(500)], id="comb"),
        pytest.param([radial(np.random.default_rng(2).uniform(0.2, 1, 2000))], id="star"),
        pytest.param([radial(np.full(1000, 2)), radial(np.ones(1000))], id="annulus"),
        pytest.param(
            [np.array(SQUARE) * 11]
            + [radial(np.ones(5)) + 3 * np.array(at) + 2 for at in np.ndindex(20, 20)],
            id="holes",
        ),
    ],
)
def test_large_outlines_match_shapely(rings):
    whole = shapely.Polygon(rings[0], rings[1:])
    parts = [shapely.Polygon(piece) for piece in split(rings)]
    assert shapely.area(parts).sum() == pytest.approx(whole.area, rel=1e-12)
    assert shapely.union_all(parts).symmetric_difference(whole).area <= 1e-12 * whole.area


def test_too_many_crossings_are_refused():
    scribble = np.random.default_rng(3).random((5000, 2))
    with pytest.raises(ValueError, match="more than 1,000,000 times"):
        Polygon(scribble).convex_parts()


def test_a_crossing_among_long_spikes_is_found():
    star = radial(np.random.default_rng(4).uniform(0.5, 1, 5000))
    bow_tie = np.array([(0, 0), (2, 2), (2, 0), (0, 2)]) / 8
    area = sum(shapely.Polygon(piece).area for piece in split([star, bow_tie]))
    assert area == pytest.approx(shapely.Polygon(star).area - 2 / 64, rel=1e-12)
