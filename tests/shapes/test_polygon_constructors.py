"""`Polygon.hull`, `regular`, `ellipse` and `sector`."""

import math

import numpy as np
import pytest
import shapely
from support.generators import grid_points, seeded

from collide import Points, Polygon, contains, intersects


def offsets(polygon, x, y):
    return polygon.vertices @ (1, 1j) - complex(x, y)


def test_hull_agrees_with_shapely():
    rng = seeded("hull")
    for count in range(6, 100):
        points = grid_points(rng, count) if count % 2 else rng.normal(size=(count, 2))
        ring = shapely.LinearRing(Polygon.hull(points).vertices)
        assert ring.is_ccw
        assert set(ring.coords) == set(shapely.MultiPoint(points).convex_hull.exterior.coords)


def test_hull_holds_points_that_are_collinear_but_for_rounding():
    rng = seeded("thin hull")
    for _ in range(50):
        points = rng.normal(size=2) + rng.normal(size=(30, 1)) * rng.normal(size=2)
        assert contains(Polygon.hull(points), Points(points)).all()


def test_a_flat_hull_is_its_line_or_point():
    assert set(map(tuple, Polygon.hull([(1, 1), (0, 0), (2, 2)]).vertices)) == {(0, 0), (2, 2)}
    assert Polygon.hull([(3, 4)]).bounds == (3, 4, 3, 4)


@pytest.mark.parametrize("sides", [3, 4, 7, 100])
def test_regular(sides):
    expected = 5 * np.exp(2j * math.pi * np.arange(sides) / sides)
    assert offsets(Polygon.regular(1, 2, 5, sides), 1, 2) == pytest.approx(expected)


def test_ellipse_is_inscribed():
    ellipse = Polygon.ellipse(1, 2, 8, 2, segments=40)
    rim = offsets(ellipse, 1, 2)
    assert (rim.real / 4) ** 2 + rim.imag**2 == pytest.approx(np.ones(40))
    assert ellipse.bounds == Polygon.ellipse(1, 2, -8, 2).bounds == (-3, 1, 5, 3)
    assert shapely.Polygon(ellipse.vertices).area == pytest.approx(4 * math.pi, rel=0.01)


@pytest.mark.parametrize("span", [0.01, 1, math.pi, 5, 2 * math.pi, 9])
def test_sector_covers_its_cone(span):
    sector = Polygon.sector(1, 2, 10, 2.5, span)
    assert abs(offsets(sector, 1, 2)).max() == pytest.approx(10)
    turns = np.linspace(-3.14, 3.14, 201)
    for reach, expected in ((9.9, abs(turns) <= span / 2), (10.01, np.zeros(201))):
        points = Points(1 + reach * np.cos(2.5 + turns), 2 + reach * np.sin(2.5 + turns))
        assert (intersects(sector, points) == expected).all()
    assert intersects(sector, (1, 2))


def test_sector_takes_segments_and_may_have_no_width():
    assert len(Polygon.sector(0, 0, 1, 0, 1, segments=5).vertices) == 7
    assert Polygon.sector(0, 0, 2, 0, 0).bounds == (0, 0, 2, 0)


@pytest.mark.parametrize(
    ("make", "error", "field"),
    [
        (lambda: Polygon.hull([]), ValueError, "points"),
        (lambda: Polygon.hull([(0, math.inf)]), ValueError, "points"),
        (lambda: Polygon.regular(0, 0, 1, 2), ValueError, "sides"),
        (lambda: Polygon.regular(0, 0, 1, 10**12), ValueError, "sides"),
        (lambda: Polygon.regular(0, 0, 1, 4.5), TypeError, "sides"),
        (lambda: Polygon.regular(0, 0, -1, 4), ValueError, "radius"),
        (lambda: Polygon.ellipse(0, 0, math.nan, 1), ValueError, "width"),
        (lambda: Polygon.ellipse(0, 0, 1, 1, segments=2), ValueError, "segments"),
        (lambda: Polygon.sector(0, 0, 1, 0, -1), ValueError, "span"),
        (lambda: Polygon.sector(0, 0, 1, 2e9, 1), ValueError, "angle"),
        (lambda: Polygon.sector(0, 0, 1, 0, 4, segments=1), ValueError, "segments"),
    ],
)
def test_bad_arguments_are_named(make, error, field):
    with pytest.raises(error, match=field):
        make()
