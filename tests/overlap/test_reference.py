"""Answers from outside: Cocos's, rational arithmetic's, known pitfalls, and the JTS test suite."""

import json
from pathlib import Path

import numpy as np
import pytest
from support.generators import KINDS, as_array

from collide import (
    Circle,
    Compound,
    Intersection2D,
    Point,
    Polygon,
    Polyline,
    Rect,
    Segment,
    contact,
    distance,
    intersects,
    raycast,
    sweep,
)


def load(name):
    return json.loads((Path(__file__).parents[1] / "data" / name).read_text())


COCOS, NEAR_TOUCHING, PITFALLS = map(load, ("cocos.json", "near_touching.json", "pitfalls.json"))
# The shapes that each Cocos function's arguments stand for.
SHAPES_OF = {
    "lineLine": lambda a, b, c, d: (Segment(*a, *b), Segment(*c, *d)),
    "lineRect": lambda a, b, rect: (Segment(*a, *b), Rect(*rect)),
    "linePolygon": lambda a, b, ring: (Segment(*a, *b), Polygon(ring)),
    "rectRect": lambda a, b: (Rect(*a), Rect(*b)),
    "rectPolygon": lambda rect, ring: (Rect(*rect), Polygon(ring)),
    "rectCircle": lambda rect, centre, radius: (Rect(*rect), Circle(*centre, radius)),
    "polygonPolygon": lambda a, b: (Polygon(a), Polygon(b)),
    "circleCircle": lambda a, r, b, s: (Circle(*a, r), Circle(*b, s)),
    "polygonCircle": lambda ring, centre, radius: (Polygon(ring), Circle(*centre, radius)),
    "pointInPolygon": lambda point, ring: (Point(*point), Polygon(ring)),
}


def check_intersects(pairs, expected):
    assert [intersects(a, b) for a, b in pairs] == expected
    assert [intersects(b, a) for a, b in pairs] == expected
    assert [distance(a, b) == 0 for a, b in pairs] == expected
    assert [contact(a, b) is not None for a, b in pairs] == expected
    assert intersects(*map(as_array, zip(*pairs, strict=True))).tolist() == expected


@pytest.mark.parametrize("function", [*SHAPES_OF, "pointLineDistance"])
def test_cocos_answers(function):
    rows = [row for row in COCOS if row["function"] == function]
    assert len(rows) == 300
    for row in rows:
        answer = getattr(Intersection2D, function)(*row["args"])
        assert answer == pytest.approx(row["expect"], rel=1e-12, abs=1e-12), row


def stacked(values):
    """One argument of many calls. Rings are padded with their last vertex."""
    if np.ndim(values[0]) == 2:
        longest = max(map(len, values))
        values = [ring + ring[-1:] * (longest - len(ring)) for ring in values]
    return np.array(values)


@pytest.mark.parametrize("function", SHAPES_OF)
def test_cocos_answers_in_arrays(function):
    rows = [row for row in COCOS if row["function"] == function]
    columns = map(stacked, zip(*[row["args"] for row in rows], strict=True))
    assert getattr(Intersection2D, function)(*columns).tolist() == [row["expect"] for row in rows]


@pytest.mark.parametrize("function", SHAPES_OF)
def test_cocos_and_near_touching_rows_as_closed_shapes(function):
    rows = [row for row in COCOS + NEAR_TOUCHING if row["function"] == function]
    pairs = [SHAPES_OF[function](*row["args"]) for row in rows]
    check_intersects(pairs, [row["intersects"] for row in rows])


def pitfall_shape(description):
    ((name, arguments),) = description.items()
    kind = next(kind for kind in KINDS if kind.__name__.lower() == name)
    return kind(arguments) if kind is Polygon else kind(*arguments)


def pitfall_answer(row):
    a = pitfall_shape(row["a"])
    if row["query"] == "raycast":
        return raycast(a, row["origin"], row["direction"])
    b = pitfall_shape(row["b"])
    if row["query"] == "sweep":
        return sweep(a, row["motion"], b)
    return {"intersects": intersects, "distance": distance, "contact": contact}[row["query"]](a, b)


@pytest.mark.parametrize("row", PITFALLS, ids=lambda row: row["id"])
def test_pitfall(row):
    answer, expected = pitfall_answer(row), row["expect"]
    if isinstance(expected, dict):
        for field, value in expected.items():
            assert getattr(answer, field) == pytest.approx(value, abs=1e-9)
    else:
        assert answer == pytest.approx(expected, abs=1e-12)


def jts_shape(kind, coordinates):
    if kind.startswith("Multi"):
        return Compound([jts_shape(kind.removeprefix("Multi"), part) for part in coordinates])
    if kind == "Polygon":
        return Polygon(coordinates[0], coordinates[1:])
    return Point(*coordinates) if kind == "Point" else Polyline(coordinates)


def test_jts(reference):
    rows = json.loads((reference / "jts.json").read_text())
    pairs = [[jts_shape(row[k]["type"], row[k]["coordinates"]) for k in "ab"] for row in rows]
    check_intersects(pairs, [row["intersects"] for row in rows])
    for row, pair in zip(rows, pairs, strict=True):
        if "distance" in row:
            assert distance(*pair) == pytest.approx(row["distance"], rel=1e-12), row["id"]
