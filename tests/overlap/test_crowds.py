"""A compound that is asked often is searched through its cells, and must answer as its parts do."""

from fractions import Fraction

import numpy as np
import pytest
from support.generators import PLAIN_KINDS, grid_shape, mixed_shapes, pick, seeded

from collide import Capsule, Circle, Compound, Shapes, intersects

RULES = [{}, {"touching": False}, {"margin": 0.5}]


def on_a_lattice(rng, count, side):
    shapes = [grid_shape(rng, pick(rng, PLAIN_KINDS), 1) for _ in range(count)]
    return [shape.at(*rng.integers(-side, side, 2).tolist()) for shape in shapes]


def clustered(rng, count, side):
    """Some cells have far more parts than one node holds."""
    return mixed_shapes(rng, count // 2, side) + mixed_shapes(rng, count // 2, side / 5)


@pytest.mark.parametrize("make", [mixed_shapes, on_a_lattice, clustered])
def test_a_crowd_is_hit_where_a_part_is(make):
    rng = seeded("crowd", make.__name__)
    parts = make(rng, 150, 25)
    crowd, array = Compound(parts), Shapes(parts)
    queries = make(rng, 300, 28) + [shape.at(scale=4) for shape in make(rng, 100, 7)]
    for rule in RULES:
        expected = [bool(intersects(array, query, **rule).any()) for query in queries]
        assert [intersects(crowd, query, **rule) for query in queries] == expected
        assert 40 < sum(expected) < 360


@pytest.mark.parametrize("scale", [1e-70, 1e-9, 1, 1e45])
def test_a_disc_that_all_but_touches_a_capsule(scale):
    rng = seeded("disc and capsule", scale)
    for _ in range(400):
        start, centre = rng.uniform(-1, 1, (2, 2)) * scale
        end = start + rng.uniform(-1, 1, 2) * scale * 10.0 ** pick(rng, (-12, 0, 0, 3))
        a, b, p = (np.array([*map(Fraction, point)]) for point in (start, end, centre))
        away = p - a - (b - a) * min(max((p - a) @ (b - a) / ((b - a) @ (b - a)), 0), 1)
        radius = float(away @ away) ** 0.5 * (1 + rng.integers(-40, 40) * 2.0**-52) / 2
        found = intersects(Capsule(*start, *end, radius), Circle(*centre, radius))
        assert found == (away @ away <= (2 * Fraction(radius)) ** 2)
