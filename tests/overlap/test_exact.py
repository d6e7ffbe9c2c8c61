"""`intersects` under every rule, and `contains`, against rational arithmetic and shapely."""

import math
from itertools import combinations_with_replacement, product

import numpy as np
import pytest
import shapely
from support import oracle
from support.generators import (
    KINDS,
    PRIMITIVES,
    as_array,
    grid_points,
    grid_shape,
    kind_name,
    nearly_touching,
    pick,
    random_shape,
    seeded,
)

from collide import (
    OBB,
    Capsule,
    Circle,
    Compound,
    Point,
    Points,
    Polygon,
    Polyline,
    Rect,
    Segment,
    contact,
    contains,
    distance,
    intersects,
)

CONTAINERS = (*PRIMITIVES, Polygon)
every_pair = pytest.mark.parametrize(
    ("first", "second"), list(combinations_with_replacement(KINDS, 2)), ids=kind_name
)
every_container = pytest.mark.parametrize(
    ("first", "second"), list(product(CONTAINERS, KINDS)), ids=kind_name
)
# (scale, offset): tiny, huge, and of ordinary size but so far out that corners are rounded.
EXTREMES = ((1e-9, 0), (1e12, 0), (0.1, 1e12))


def check_intersects(pairs, **rule):
    """In either order, alone and in arrays. Returns the answers."""
    expected = [oracle.intersects(a, b, **rule) for a, b in pairs]
    for (a, b), hit in zip(pairs, expected, strict=True):
        assert intersects(a, b, **rule) is hit, (a, b, rule)
        assert intersects(b, a, **rule) is hit, (b, a, rule)
    firsts, seconds = map(as_array, zip(*pairs, strict=True))
    assert intersects(firsts, seconds, **rule).tolist() == expected
    assert intersects(seconds, firsts, **rule).tolist() == expected
    return expected


def check_meeting(pairs):
    """The queries that must agree on whether shapes meet."""
    expected = check_intersects(pairs)
    for (a, b), hit in zip(pairs, expected, strict=True):
        assert (distance(a, b) == 0) is hit, (a, b)
        assert (contact(a, b) is not None) is hit, (a, b)
    firsts, seconds = map(as_array, zip(*pairs, strict=True))
    assert (distance(firsts, seconds) == 0).tolist() == expected
    assert contact(firsts, seconds).hit.tolist() == expected
    check_intersects(pairs, touching=False)


def check_contains(pairs):
    expected = [oracle.contains(a, b) for a, b in pairs]
    for (a, b), inside in zip(pairs, expected, strict=True):
        assert contains(a, b) is inside, (a, b)
    assert contains(*map(as_array, zip(*pairs, strict=True))).tolist() == expected


def grid_pairs(rng, first, second, count):
    return [(grid_shape(rng, first), grid_shape(rng, second)) for _ in range(count)]


def placed(pairs, scale, offset=0, angle=0):
    return [tuple(shape.at(offset, -offset, angle, scale) for shape in pair) for pair in pairs]


@every_pair
def test_half_integer_grid(first, second):
    rng = seeded("grid", first, second)
    pairs = grid_pairs(rng, first, second, 120)
    check_meeting(pairs)
    check_intersects(pairs[:40], margin=0.5)
    check_intersects(pairs[40:80], margin=2.5)


@every_pair
def test_grid_spoilt_by_rounding(first, second):
    """Scaling or turning a grid leaves what touched within an ulp of touching."""
    rng = seeded("spoilt", first, second)
    for scale, offset in EXTREMES:
        pairs = placed(grid_pairs(rng, first, second, 20), scale, offset)
        check_meeting(pairs)
        check_intersects(pairs, margin=scale / 2)
    check_meeting(placed(grid_pairs(rng, first, second, 20), 1, angle=0.7))


@every_pair
def test_within_ulps_of_touching(first, second):
    rng = seeded("ulps", first, second)
    for scale, offset in ((1, 0), *EXTREMES):
        shapes = [(random_shape(rng, first), random_shape(rng, second)) for _ in range(3)]
        check_meeting(
            [(a, c) for a, b in placed(shapes, scale, offset) for c in nearly_touching(rng, a, b)]
        )


@every_pair
def test_margin_within_ulps_of_the_gap(first, second):
    rng = seeded("margin", first, second)
    for scale in (1, 1e-9, 1e12):
        pairs = placed([(random_shape(rng, first, 4), random_shape(rng, second, 4))], scale)
        gap = distance(*pairs[0])
        for margin in (gap, math.nextafter(gap, 0), gap * (1 + 3e-16)):
            check_intersects(pairs, margin=margin)
        assert intersects(*pairs[0], margin=gap + 1e-13 * scale)


def nested_grid_pairs(rng, first, second, count):
    """Plenty of them inside, or inside and touching."""
    pairs = []
    for _ in range(count):
        a = grid_shape(rng, first)
        candidates = [grid_shape(rng, second, 1).at(scale=pick(rng, (1, 0.5))) for _ in range(4)]
        pairs.append((a, max(candidates, key=lambda b, a=a: contains(a, b))))
    return pairs


@every_container
def test_contains_on_a_grid(first, second):
    rng = seeded("contains", first, second)
    pairs = nested_grid_pairs(rng, first, second, 60)
    check_contains(pairs)
    for scale, offset in EXTREMES:
        check_contains(placed(pairs[:15], scale, offset))
    check_contains(placed(pairs[15:30], 1, angle=0.7))


@pytest.mark.parametrize("second", KINDS, ids=kind_name)
@pytest.mark.parametrize("first", [Circle, Rect, OBB, Capsule, Polygon], ids=kind_name)
def test_contains_within_ulps_of_the_border(first, second):
    rng = seeded("border", first, second)
    for _ in range(4):
        a, b = random_shape(rng, first, 0), random_shape(rng, second, 0).at(scale=0.05)
        way, inside, outside = rng.normal(size=2), 0, 100
        for _ in range(62):
            middle = (inside + outside) / 2
            inside, outside = (
                (middle, outside) if contains(a, b.at(*way * middle)) else (inside, middle)
            )
        check_contains([(a, b.at(*way * inside)), (a, b.at(*way * outside))])


@pytest.mark.parametrize("kind", CONTAINERS, ids=kind_name)
def test_a_shape_contains_itself(kind):
    rng = seeded("itself", kind)
    for shape in [make(rng, kind) for make in (grid_shape, random_shape) for _ in range(50)]:
        assert contains(shape, shape), shape
        assert intersects(shape, shape, touching=False), shape


def test_tangled_polygons_on_a_tiny_grid():
    """With so few places for a vertex, edges double back, overlap and cross at vertices."""
    rng = seeded("tangled")

    def tangle(kind):
        return kind(rng.integers(0, 3, (rng.integers(3, 8), 2)))

    pairs = [(tangle(Polygon), tangle(pick(rng, (Polygon, Polyline)))) for _ in range(400)]
    pairs += [(tangle(Polygon), Point(*grid_points(rng, 1, 1)[0] + 1)) for _ in range(400)]
    pairs += [(tangle(Polygon), Circle(*rng.integers(0, 9, 2) / 4, 0.25)) for _ in range(200)]
    check_meeting(pairs)
    check_contains(pairs)
    check_meeting([(tangle(Polyline), tangle(Polyline)) for _ in range(300)])


DEGENERATE = [
    Point(1, 1),
    Circle(1, 1, 0),
    Rect(1, 1, 0, 0),
    OBB(1, 1, 0, 0, 0.3),
    Segment(1, 1, 1, 1),
    Capsule(1, 1, 1, 1, 0),
    Capsule(1, 2, 1, 2, 1),
    Polygon([(1, 1)] * 3),
    Polyline([(1, 1)] * 2),
    Rect(0, 1, 2, 0),
    Rect(1, 1, 0, -1),
    OBB(1, 1, 2, 0, math.pi / 2),
    OBB(1, 1, 3, 1e-17, 0.4),
    Capsule(1, 1, 3, 1, 0),
    Polygon([(0, 0), (1, 1), (2, 2)]),
    Polygon([(0, 0), (2, 0), (2, 2), (0, 2)] * 2),
    Polygon([(0, 0), (2, 2), (2, 0), (0, 2)]),
    Polygon([(0, 0), (1, 0), (1, 1), (2, 2), (1, 1), (0, 1)]),
    Polygon([(0, 0), (2, 0), (2, 2), (1, 1), (2, 2), (0, 2)]),
    Polygon([(0, 0), (2, 0), (2, 2), (0, 2)], [[(0, 0), (2, 0), (1, 1)]]),
    Polygon([(0, 0), (2, 0), (2, 2), (0, 2)], [[(1, 1)] * 3]),
    Polyline([(1, 1), (2, 1), (2, 2), (1, 1)]),
    Polyline([(0, 1), (1, 1), (0, 1)]),
    Rect(1, 1, 1, 1),
    Compound([]),
    Compound([Compound([]), Point(1, 1)]),
]


def test_degenerate_shapes():
    pairs = list(product(DEGENERATE, repeat=2))
    check_meeting(pairs)
    check_intersects(pairs, margin=1)
    check_contains([(a, b) for a, b in pairs if isinstance(a, CONTAINERS)])


@pytest.mark.parametrize(
    "other",
    [
        Segment(1, 0, 1, 2),
        Capsule(1, 0, 1, 2, 0),
        Rect(1, 0, 0, 2),
        Polyline([(1, 0), (1, 2)]),
        Polygon([(0.5, 0), (1.5, 2), (0.5, 2), (1.5, 0)]),
    ],
    ids=repr,
)
def test_passing_through_the_waist_of_a_bow_tie(other):
    bow_tie = Polygon([(0, 0), (2, 2), (2, 0), (0, 2)])
    assert check_intersects([(bow_tie, other)] * 20, touching=False) == [False] * 20


@pytest.mark.parametrize("kind", KINDS, ids=kind_name)
def test_boxes_so_thin_that_rounding_folds_them(kind):
    rng = seeded("folded", kind)
    pairs = []
    for _ in range(40):
        box = OBB(2.0**52, 2.0**52, *rng.uniform(0, (8, 2)), rng.uniform(0, 7))
        pairs.append((box, grid_shape(rng, kind).at(2.0**52, 2.0**52)))
    check_meeting(pairs)
    check_contains(pairs)


def valid_integer_polygon(rng, side):
    while True:
        holes = [rng.integers(0, side, (3, 2))] if rng.random() < 0.5 else []
        ring = rng.integers(0, side, (rng.integers(3, 7), 2))
        if (peer := shapely.Polygon(ring, holes)).is_valid:
            return Polygon(ring, holes), peer


def test_integer_polygons_agree_with_shapely():
    rng = seeded("shapely")
    cases = [valid_integer_polygon(rng, pick(rng, (3, 4, 7))) for _ in range(150)]
    ours, theirs = zip(*cases, strict=True)
    ours, theirs = as_array(ours), np.array(theirs)
    covers = shapely.covers(theirs[:, None].copy(), theirs)
    assert covers.sum() > len(covers)
    assert (contains(ours[:, None], ours) == covers).all()
    interiors = shapely.relate(theirs[:, None].copy(), theirs).astype("U1") != "F"
    assert (intersects(ours[:, None], ours, touching=False) == interiors).all()


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        (Rect(0, 0, 1, 1), Rect(1, 0, 1, 1), False),
        (Circle(0, 0, 2), Circle(3, 4, 3), False),
        (Segment(0, 0, 2, 0), Segment(1, 0, 1, 1), False),
        (Segment(0, 0, 2, 0), Segment(1, -1, 1, 1), True),
        (Segment(0, 0, 2, 0), Segment(1, 0, 3, 0), True),
        (Segment(0, 0, 2, 0), Point(2, 0), False),
        (Rect(0, 0, 2, 0), Point(1, 0), True),
        (Rect(0, 0, 2, 1), Segment(0, 0, 2, 0), False),
        (Polyline([(0, 0), (1, 1), (2, 0)]), Point(1, 1), True),
        (Compound([Rect(0, 0, 1, 1), Rect(1, 0, 1, 1)]), Point(1, 0.5), False),
    ],
)
def test_interiors_are_those_of_de_9im(a, b, expected):
    assert intersects(a, b)
    assert intersects(a, b, touching=False) is expected


@pytest.mark.parametrize("kind", [Polyline, Compound], ids=kind_name)
def test_polylines_and_round_compounds_contain_points_only(kind):
    rng = seeded("points only", kind)
    points = grid_points(rng, 30)
    for shape in [grid_shape(rng, kind) for _ in range(20)]:
        expected = [oracle.intersects(shape, Point(*point)) for point in points]
        assert contains(shape, Points(points)).tolist() == expected
    container = random_shape(rng, kind)
    if kind is Compound:
        container = Compound([container, Circle(9, 9, 1)])
    for b in (Circle(0, 0, 1), as_array([Circle(0, 0, 1)])):
        with pytest.raises(TypeError, match="points only"):
            contains(container, b)


@pytest.mark.parametrize("b", [Point(0, 0), Points([[0, 0]])], ids=["single", "array"])
@pytest.mark.parametrize(
    "rule",
    [{"margin": -1}, {"margin": math.nan}, {"margin": math.inf}, {"margin": 1, "touching": False}],
)
def test_bad_rules_are_refused(b, rule):
    with pytest.raises(ValueError, match="margin"):
        intersects(Circle(0, 0, 1), b, **rule)
