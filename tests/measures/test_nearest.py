import math

import numpy as np
import pytest
from support.answers import assert_same
from support.generators import KINDS, as_array, grid_shape, kind_name, mixed_shapes, seeded

from collide import Circle, Circles, Compound, Points, Rect, Shapes, World, distance, nearest


def by_brute_force(a, b, k, limit=math.inf):
    gaps = distance(a[:, None], a if b is None else b)
    if b is None:
        np.fill_diagonal(gaps, math.inf)
    gaps = np.pad(
        np.where(gaps <= limit, gaps, math.inf), [(0, 0), (0, k)], constant_values=math.inf
    )
    ids = np.argsort(gaps, kind="stable")[:, :k]
    gaps = np.take_along_axis(gaps, ids, 1)
    return np.where(gaps < math.inf, ids, -1), gaps


LAYOUTS = {
    "uniform": lambda rng, n: rng.uniform(0, 20, (2, n)),
    "lattice": lambda rng, n: rng.integers(0, 12, (2, n)) * 0.1,
    "line": lambda rng, n: np.outer((0, 1), rng.uniform(0, 9, n)),
    "one place": lambda rng, n: np.ones((2, n)),
    "every scale": lambda rng, n: rng.choice([-1, 1], (2, n)) * 10 ** rng.uniform(-40, 40, n),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("with_radii", [False, True])
def test_discs_agree_with_brute_force(layout, with_radii):
    rng = seeded("discs", layout, with_radii)

    def discs(n):
        x, y = LAYOUTS[layout](rng, n)
        present = rng.random(n) < 0.95
        if with_radii:
            return Circles(x, y, rng.integers(0, 3, n) * 0.05, where=present)
        return Points(x, y, where=present)

    many, few = discs(400), discs(9)
    for a, b in [(many, None), (many, discs(300)), (few, many), (many, few), (few, None)]:
        for k, limit in [(1, math.inf), (8, math.inf), (5, 0.2), (3, 0), (70, math.inf)]:
            assert_same(nearest(a, b, k, limit, workers=2), by_brute_force(a, b, k, limit))


@pytest.mark.parametrize("kind", KINDS, ids=kind_name)
def test_every_kind_agrees_with_brute_force_and_with_a_world(kind):
    rng = seeded("kinds", kind.__name__)
    a = as_array([grid_shape(rng, kind, 6) for _ in range(25)])
    for b in (Shapes(mixed_shapes(rng, 40, 8)), a):
        world = World()
        world.add(b)
        assert_same(nearest(a, b, 4, 3), by_brute_force(a, b, 4, 3))
        assert_same(world.nearest(a, 4, 3), by_brute_force(a, b, 4, 3))
    assert_same(nearest(a, k=2), by_brute_force(a, None, 2))


def test_a_world_of_discs_agrees_and_honours_mask_and_ignore():
    rng = seeded("world")
    crowd, world = Circles(*rng.uniform(0, 30, (2, 500)), 0.2), World()
    ids = world.add(crowd)
    world.add(Circles(*rng.uniform(0, 30, (2, 50)), 1), group=2)
    assert_same(world.nearest(crowd, 3, mask=1, ignore=ids), by_brute_force(crowd, None, 3))
    world.add(Rect(0, 0, 30, 30))
    assert (world.nearest(crowd, mask=1, ignore=ids).distances == 0).all()


def test_the_shape_of_the_result():
    posts = Points([0, 3, 9], 0)
    ids, distances = nearest((4, 0), posts, k=5, max_distance=4)
    assert (ids.tolist(), distances.tolist()) == ([1, 0], [1, 4])
    assert nearest(Points(np.zeros((2, 5, 2))), posts, k=4).ids.shape == (2, 5, 4)
    assert nearest([Circle(0, 0, 1), Compound([])], posts).ids.tolist() == [[0], [-1]]
    assert nearest(posts, k=0).ids.shape == (3, 0)
    for nothing in ([], Points(np.empty((0, 2)))):
        assert nearest(posts, nothing).distances.tolist() == [[math.inf]] * 3
        assert nearest(nothing, posts).ids.shape == (0, 1)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ((Circle(0, 0, 1),), TypeError, "a must be an array or a list"),
        (((0, 0), Points([[0]], 0)), ValueError, "b must have one axis"),
        ((Points([0, 1], 0), None, -1), ValueError, "k must be 0 or more"),
        ((Points([0, 1], 0), None, 1.5), TypeError, "k must be an integer"),
        ((Points([0, 1], 0), None, 1, -1), ValueError, "max_distance"),
        ((Points([0, math.nan], 0),), ValueError, "Points row 1"),
    ],
)
def test_bad_arguments(arguments, error, message):
    with pytest.raises(error, match=message):
        nearest(*arguments)
