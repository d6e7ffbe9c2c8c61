"""Tiles answer as one slab of the same outline does, whatever holds them."""

import math

import numpy as np
import pytest
from support.cast_checks import any_heading
from support.generators import pick, seeded
from support.movers import MOVERS

from collide import Compound, Grid, Point, Polygon, Rect, World, contact, intersects, sweep

SLAB = Rect(-4, -3, 8, 3)
CELLS = [(x, y) for x in range(-4, 4) for y in range(-3, 0)]
TILES = [Rect(x, y, 1, 1) for x, y in CELLS]
LEVELS = {
    "tiles": TILES,
    "triangles": [
        Polygon(np.add((x, y), corners))
        for x, y in CELLS
        for corners in ([(0, 0), (1, 0), (1, 1)], [(0, 0), (1, 1), (0, 1)])
    ],
    "grid": [Grid(np.ones((3, 8), bool), 1, -4, -3)],
}
every_case = pytest.mark.parametrize(
    ("name", "level"), [(name, level) for name in MOVERS for level in LEVELS]
)


def cases(name, level, count, heights):
    """A mover over the floor, often right on a seam, and a motion; all turned by one angle."""
    rng = seeded("one solid", name, level)
    for _ in range(count):
        angle = pick(rng, (0, 0, math.pi / 2, rng.uniform(-3, 3)))
        x = pick(rng, (0, 0.25, -0.25, 1, rng.uniform(-1, 1)))
        y = pick(rng, heights) - MOVERS[name].bounds[1]
        motion = pick(rng, (rng.integers(-2, 3, 2) / 2, any_heading(rng) * 1.5))
        parts = [part.at(angle=angle) for part in LEVELS[level]]
        start, motion = (tuple(Point(*v).at(angle=angle)) for v in ((x, y), motion))
        yield rng, parts, SLAB.at(angle=angle), (*start, angle), motion


def assert_alike(found, expected, case, within=1e-9):
    """The fraction or the depth, and the normal."""
    assert (found is None) == (expected is None), case
    if found is not None:
        amounts = [
            getattr(one, "depth", None) or getattr(one, "fraction", 0) for one in (found, expected)
        ]
        assert amounts[0] == pytest.approx(amounts[1], abs=within), case
        assert found.normal == pytest.approx(expected.normal, abs=max(within, 1e-6)), case


def world_of(walls):
    world = World()
    world.add(walls, static=True)
    return world


@every_case
def test_contact(name, level):
    for _, parts, slab, pose, _ in cases(name, level, 40, (-1e-3, -0.25, -1)):
        mover = MOVERS[name].at(*pose)
        if intersects(Compound(parts), mover):  # else a point is in a crack that turning has opened
            assert_alike(contact(Compound(parts), mover), contact(slab, mover), pose)


@every_case
@pytest.mark.parametrize("stops", [True, False])
def test_a_straight_sweep(name, level, stops):
    for _, parts, slab, pose, motion in cases(name, level, 60, (0, 0.5, -0.125)):
        mover, options = MOVERS[name].at(*pose), {"stop_at_penetration": stops}
        expected = sweep(mover, motion, slab, **options)
        for hit in (
            sweep(mover, motion, Compound(parts), **options),
            world_of(parts).sweep(mover, motion, **options),
        ):
            if (expected and expected.fraction > 1 - 1e-9) or (hit and hit.fraction > 1 - 1e-9):
                continue  # it just arrives, and rounding decides whether that counts
            assert_alike(hit, expected, (pose, motion))
            if hit and name not in ("arch", "cart"):  # those have two feet to choose from
                assert hit.point == pytest.approx(expected.point, abs=1e-9), (pose, motion)


@every_case
def test_a_turning_sweep(name, level):
    for rng, parts, slab, pose, motion in cases(name, level, 60, (0, 0, 0.5)):
        mover = MOVERS[name].at(*pose)
        foot = Point(pick(rng, (-0.25, 0, 0.25)), pick(rng, (0, MOVERS[name].bounds[1])))
        options = {"turn": pick(rng, (1e-3, -1e-3, 0.3, -0.3, 2)), "pivot": foot.at(*pose)}
        expected = sweep(mover, motion, slab, **options)
        for hit in (
            sweep(mover, motion, Compound(parts), **options),
            world_of(parts).sweep(mover, motion, **options),
        ):
            assert_alike(hit, expected, (pose, motion, options), within=1e-3)


@every_case
def test_slide(name, level):
    for _, parts, slab, (x, y, angle), motion in cases(name, level, 60, (0, 0.5, -0.125)):
        slides = []
        for walls in ([slab], parts, [Compound(parts)]):
            world = world_of(walls)
            mover = world.add(MOVERS[name], x=x, y=y, angle=angle)
            slides.append(world.slide(mover, motion, max_push=1))
        for slide in slides:
            assert slide.position == pytest.approx(slides[0].position, abs=1e-9), (x, y, angle)
            assert not slide.stuck
            for hit in slide.hits:
                assert hit.normal == pytest.approx(tuple(Point(0, 1).at(angle=angle)), abs=1e-9)
