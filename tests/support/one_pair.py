"""Every query and option that compiled code has, and the shapes and bad values to try them on.

Each question is a plain function, which Numba compiles as it is. `tests/compiled/client.pyx` has
its Cython twin. `x` and `y` are any two numbers, and `size` is not negative.
"""

import math

import pytest

import collide
from collide import Circle, Circles, Compound, Grid, Polygon, Rect
from support.generators import KINDS, grid_shape, nearly_touching, random_shape, seeded, star_ring


def overlaps(a, b, x, y, size):
    return (
        collide.intersects(a, b),
        collide.intersects(a, b, touching=False),
        collide.intersects(a, b, margin=size),
    )


def holds(a, b, x, y, size):
    return collide.contains(a, b)


def measures(a, b, x, y, size):
    return collide.distance(a, b), collide.distance(a, b, max_distance=size), collide.contact(a, b)


def depths(a, b, x, y, size):
    near = collide.signed_distance(a, b, max_distance=size)
    return collide.signed_distance(a, b), near, collide.overlap_area(a, b)


def rays(a, b, x, y, size):
    return (
        collide.raycast(a, (x, y), (-x, 0.25)),
        collide.raycast(a, (x, y), (-x, 0.25), size),
        collide.raycast(a, (x, y), (-x, 0.25), solid=False),
        collide.raycast(a, (x, y), (-x, 0.25), min_distance=size),
    )


def sweeps(a, b, x, y, size):
    return (
        collide.sweep(a, (x, y), b),
        collide.sweep(a, (x, y), b, stop_at_penetration=False),
        collide.sweep(a, (x, y), b, turn=size, pivot=(y, x)),
        collide.sweep(a, (x, y), b, turn=size, pivot=(y, x), stop_at_penetration=False),
    )


def places(a, b, x, y, size):
    placed = a.at(x, y, size)
    return a.bounds, placed, placed.bounds, placed.at(y, x, 0), collide.distance(placed, b)


def primitives(a, b, x, y, size):
    return (
        collide.Point(x, y),
        collide.Circle(x, y, size),
        collide.Rect(x, y, size, -2),
        collide.OBB(x, y, 1, 2, size),
        collide.Segment(x, y, 1, size),
        collide.Capsule(1, 2, x, y, size),
    )


QUESTIONS = [overlaps, holds, measures, depths, rays, sweeps, places, primitives]


def pairs_to_try(rng):
    for first in KINDS:
        for second in KINDS:
            a, b = random_shape(rng, first, 1.5), random_shape(rng, second, 1.5)
            yield a, b
            yield from ((a, near) for near in nearly_touching(rng, a, b))
            yield from ((grid_shape(rng, first), grid_shape(rng, second)) for _ in range(4))
    star = Polygon(2 * star_ring(rng, 200))
    crowd = Compound(Circles(rng.uniform(-3, 3, 80), rng.uniform(-3, 3, 80), 0.2))
    cells = Grid(rng.random((9, 12)) < 0.3, 0.5, -3, -2)
    yield cells, cells.at(0.3, 0)
    for large in (star, crowd, cells, star.at(0.3, 0, 1), crowd.at(0.3, 0, 1)):
        for kind in KINDS:
            yield large, random_shape(rng, kind)
            yield random_shape(rng, kind), large


def outcome(function, *arguments):
    """A float's repr has all of its bits, the sign of a zero included."""
    try:
        return repr(function(*arguments))
    except (TypeError, ValueError) as error:
        return repr(error)


def assert_same_as_python(compiled, question):
    rng = seeded("one pair", question.__name__)
    for a, b in pairs_to_try(rng):
        x, y, size = rng.uniform((-2, -2, 0), 2).tolist()
        if rng.random() < 0.3:
            x, y, size = float(round(x)), float(round(y)), float(round(size))
        assert outcome(compiled, a, b, x, y, size) == outcome(question, a, b, x, y, size), (a, b)


BAD_VALUES = [
    (overlaps, 0.0, 0.0, -1.0),
    (overlaps, 0.0, 0.0, math.nan),
    (overlaps, 0.0, 0.0, 1e51),
    (measures, 0.0, 0.0, -1.0),
    (depths, 0.0, 0.0, math.nan),
    (rays, math.inf, 0.0, 1.0),
    (rays, 1.0, 0.0, -1.0),
    (rays, 1.0, 0.0, math.inf),
    (sweeps, 0.0, math.nan, 1.0),
    (sweeps, 0.0, 0.0, 1e5),
    (places, 1e51, 0.0, 0.0),
    (places, 0.0, 0.0, 2e9),
    (places, 1e50, 1e50, 0.0),
    (primitives, math.nan, 0.0, 1.0),
    (primitives, 0.0, -1e51, 1.0),
    (primitives, 0.0, 0.0, -1.0),
    (primitives, 0.0, 0.0, 2e9),
]


def assert_same_errors(compiled_for):
    for question, *numbers in BAD_VALUES:
        for a in (Rect(0, 0, 1, 1), Polygon.regular(0, 0, 1, 5)):
            with pytest.raises(ValueError) as expected:
                question(a, Circle(0, 0, 1), *numbers)
            found = outcome(compiled_for(question), a, Circle(0, 0, 1), *numbers)
            assert found == repr(expected.value)
