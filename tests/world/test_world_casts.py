"""Casts at a World equal those at a Compound of what they see, whatever its indexes hold."""

import numpy as np
import pytest
from support.generators import KINDS, pick, random_shape, seeded

import collide
from collide import Circles, Compound, Rect, Rects, Shapes, World


def assert_same_hits(hits, expected, ids):
    assert np.array_equal(hits.index, np.where(expected.hit, ids[expected.index], -1))
    for field, wanted in zip(hits[:3], expected[:3], strict=True):
        assert np.array_equal(field, wanted, equal_nan=True)


def check_casts(rng, world, groups, mask):
    ids = world.ids[groups[world.ids] & mask != 0]
    ignored = int(ids[0])
    scene = Compound(world.shape(ids[1:]))
    options = {"mask": mask, "ignore": ignored}
    origins, ways = rng.uniform(-5, 65, (150, 2)), rng.normal(0, 9, (150, 2))
    origins[:60] = world.pose(ignored)[:2]
    for rays in ({}, {"solid": False}, {"min_distance": 2}):
        hits = world.raycast(origins, ways, 25, **options, **rays)
        assert_same_hits(hits, collide.raycast(scene, origins, ways, 25, **rays), ids[1:])
        one = world.raycast(tuple(origins[-1]), tuple(ways[-1]), 25, **options, **rays)
        assert (-1 if one is None else one.index) == hits.index[-1]
    balls = Circles(*origins[55:].T, 0.1)
    hits = world.sweep(balls, ways[55:], **options)
    assert_same_hits(hits, collide.sweep(balls, ways[55:], scene), ids[1:])
    each = collide.raycast(world.shape(ids[1:]), origins[-1], ways[-1], solid=False)
    every = world.raycast_all(origins[-1], ways[-1], **options, solid=False)
    assert [(hit.distance, hit.index) for hit in every] == sorted(
        zip(each.distance[each.hit], ids[1:][each.hit], strict=True)
    )


@pytest.mark.parametrize("mask", [3, 1, 2], ids=["all", "most", "few"])
@pytest.mark.parametrize("static_share", [1, 0.8, 0])
def test_casts_equal_a_compounds_as_the_world_changes(mask, static_share):
    rng, world = seeded("world casts", mask, static_share), World()
    shapes = Shapes([random_shape(rng, pick(rng, KINDS), 0.3) for _ in range(400)])
    groups = rng.choice([1, 2], 400, p=[0.9, 0.1])
    x, y = rng.uniform(0, 60, (2, 400))
    world.add(shapes, groups, static=rng.random(400) < static_share, x=x, y=y)
    for changes in (0, 3, 30, 1):
        world = world.copy() if changes == 30 else world
        world.move(rng.choice(world.ids, changes), *rng.uniform(0, 60, (2, changes)))
        world.remove(rng.choice(world.ids, changes))
        check_casts(rng, world, groups, mask)


def test_each_ray_and_mover_may_ignore_its_own_object():
    world = World()
    boxes = Rects(*np.divmod(np.arange(100), 10), 0.5, 0.5)
    ids, centres = world.add(boxes, static=True), boxes.bounds[:, :2] + 0.25
    next_one = np.where(ids % 10 < 9, ids + 1, -1).tolist()
    assert world.raycast(centres, (0, 1), ignore=ids).index.tolist() == next_one
    assert world.sweep(Circles(*centres.T, 0.01), (0, 5), ignore=ids).index.tolist() == next_one
    ignored = [0, -1] * 30
    assert world.raycast(centres[0], [(0, 1)] * 60, ignore=ignored).index.tolist() == [1, 0] * 30


def test_a_ray_leaves_objects_that_meet_as_one_solid():
    world = World()
    world.add(Rect(0, 0, 1, 1), x=[0, 1, 2, 5])
    assert world.raycast((0.5, 0.5), (1, 0), solid=False)[::3] == (2.5, 2)
    assert world.raycast((0.5, 0.5), (1, 0), min_distance=3)[::3] == (4.5, 3)
