"""A world's rule for pairs, hits as contacts, `reshape`, and what copies and pickles keep."""

import copy
import math
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support.generators import seeded

import collide
from collide import Circle, Circles, Compound, Polygon, Rect, Rects, World

DUPLICATES = {
    "itself": lambda world: world,
    "copy": copy.copy,
    "pickle": lambda world: pickle.loads(pickle.dumps(world)),
}
each_duplicate = pytest.mark.parametrize("duplicate", DUPLICATES.values(), ids=DUPLICATES)
# Among many sleepers a step looks only at what changed; without them it looks at everything.
each_crowd = pytest.mark.parametrize("sleepers", [0, 200])


def events(world):
    pairs = world.pairs().tolist()
    began, ended = (rows.tolist() for rows in world.step())
    assert all(pair in pairs for pair in began) and not any(pair in pairs for pair in ended)
    return began, ended


def with_sleepers(world, count):
    world.add(Circles(1000 + 9.0 * np.arange(count), 0, 1))
    world.step()
    return world


@each_duplicate
@each_crowd
@pytest.mark.parametrize(
    ("rule", "reach"), [({}, 1), ({"touching": False}, 0.5), ({"margin": 0.5}, 1.5)]
)
@pytest.mark.parametrize("static", [False, True])
def test_the_rule_decides_which_objects_are_a_pair(rule, reach, static, sleepers, duplicate):
    world = World(**rule)
    world.add(Rect(0, 0, 1, 1), static=[static, False], x=[0, 9])
    with_sleepers(world, sleepers)
    for x in (2, 1.5, 1, 0.5):
        world = duplicate(world)
        world.move(1, x, 0)
        assert events(world) == ([[0, 1]] * (x == reach), [])
    assert (world.touching, world.margin) == (rule.get("touching", True), rule.get("margin", 0))


@pytest.mark.parametrize(
    "rule", [{"margin": -1}, {"margin": math.nan}, {"margin": 1, "touching": False}]
)
def test_a_bad_rule_is_refused(rule):
    with pytest.raises(ValueError, match="margin"):
        World(**rule)


def test_a_bullet_outlives_its_shooter():
    world = World()
    _, shooter = world.add([Rect(5, -1, 1, 2), Circle(0, 0, 1)]).tolist()
    world.remove(shooter)
    assert world.raycast((0, 0), (1, 0), ignore=shooter).distance == 5
    assert world.raycast([(0, 0)], (1, 0), ignore=[shooter]).distance.tolist() == [5]
    for unknown in (2, -2, [2]):
        with pytest.raises(KeyError):
            world.query(Circles([0], 0, 1), ignore=unknown)


def test_a_bump_begins_a_contact():
    world = World()
    world.add(Circle(0, 0, 10), static=True)
    chaser = world.add(Circle(0, 0, 10), x=30, y=40)
    assert len(world.slide(chaser, (-30, -40)).hits) == 1
    assert world.step().began.tolist() == [[0, 1]]


def bumped(sleepers):
    """Box 2 has hit wall 0. With `touching=False`, only the hit can make them a pair."""
    world = World(touching=False)
    world.add([Rect(5, -9, 1, 18), Rect(-6, -9, 1, 18), Rect(0, 0, 1, 1)])
    with_sleepers(world, sleepers).slide(2, (9, 0))
    return world


@each_duplicate
@each_crowd
@pytest.mark.parametrize(
    "parting",
    [
        lambda world: world.move(2, 0, 0),
        lambda world: world.move([0], 0, 1),
        lambda world: world.slide(2, (-1, 0)),
        lambda world: world.remove(0),
        lambda world: world.regroup(2, mask=2),
        lambda world: world.reshape(2, Rect(0, 0, 0.5, 1)),
    ],
)
def test_a_hit_is_a_pair_until_one_of_the_two_changes(parting, sleepers, duplicate):
    world = duplicate(bumped(sleepers))
    assert events(world) == ([[0, 2]], [])
    for harmless in (
        lambda world: None,
        lambda world: world.slide(2, (0, 0)),
        lambda world: world.slide(2, (1, 0)),
        lambda world: world.move(world.ids, *world.pose(world.ids).T),
        lambda world: world.move(1, -1, 0),
        lambda world: world.regroup(2, group=3),
    ):
        world = duplicate(world)
        harmless(world)
        assert events(world) == ([], [])
        assert world.pairs().tolist() == [[0, 2]]
    parting(world)
    assert events(duplicate(world)) == ([], [[0, 2]])


@each_duplicate
@each_crowd
def test_two_slides_before_a_step_both_count_and_the_last_lasts(sleepers, duplicate):
    world = bumped(sleepers)
    world.slide(2, (-20, 0))
    for expected in (([[0, 2], [1, 2]], []), ([], [[0, 2]]), ([], [])):
        world = duplicate(world)
        assert events(world) == expected


@each_duplicate
@each_crowd
def test_what_was_hit_and_then_moved_is_a_pair_for_one_step(sleepers, duplicate):
    world = bumped(sleepers)
    world.move(0, 50, 0)
    for expected in (([[0, 2]], []), ([], [[0, 2]]), ([], [])):
        world = duplicate(world)
        assert events(world) == expected


@each_crowd
@pytest.mark.parametrize(
    "change", [lambda world: world.remove(0), lambda world: world.regroup(0, group=0)]
)
def test_a_hit_on_what_can_no_longer_collide_is_no_pair(change, sleepers):
    world = bumped(sleepers)
    change(world)
    assert events(world) == ([], [])


def test_hits_do_not_pile_up_in_a_world_that_never_steps():
    world = bumped(0)
    for way in [-20, 20] * 200:
        world.slide(2, (way, 0))
    assert len(world.__reduce__()[2]["hits"]) == 2
    assert events(world) == ([[0, 2], [1, 2]], [])


@each_duplicate
def test_reshape_keeps_ids_poses_and_pairs(duplicate):
    world = World()
    ids = world.add(Rect(0, 0, 2, 2), x=[0, 1, 5], angle=[0, 0, 0.5], group=[1, 1, 3])
    assert events(world) == ([[0, 1]], [])
    nested = Compound([Compound([Circle(0, 0, 1)]), Rect(0, 0, 1, 1)])
    world.reshape(1, nested)
    world = duplicate(world)
    assert world.shape(1) == nested.at(1, 0)
    assert events(world) == ([], [])
    world.reshape(ids[1:], [Circle(-3, 0, 1), Circle(0, 0, 3.5)])
    assert world.shape(1) == Circle(-2, 0, 1) and world.pose(2) == (5, 0, 0.5)
    assert world.query((5, 0), mask=2).tolist() == [2]
    assert events(world) == ([[0, 2]], [[0, 1]])
    world.reshape(ids, Circles([0], 0, 0.1))
    assert [shape.radius for shape in world.shape(ids)] == [0.1] * 3


def test_a_reshape_that_fails_changes_nothing():
    world = World()
    ids = world.add(Circle(0, 0, 1), x=[0, 9e49])
    for bad in (Circles(0, 0, [2, -1]), Circles([0, 9e49], 0, 2), Circles(0, 0, [2, 2, 2])):
        with pytest.raises(ValueError):
            world.reshape(ids, bad)
    with pytest.raises(KeyError):
        world.reshape([0, 2], Circle(0, 0, 2))
    assert world.shape(0) == Circle(0, 0, 1)


@each_duplicate
def test_one_way_is_kept_at_length_one(duplicate):
    world = World()
    world.add(Rect(0, 0, 1, 1), one_way=(0, 5))
    assert world.add(Rect(0, 0, 1, 1), one_way=[(3, 4), (0, 0)]).tolist() == [1, 2]
    world.add(Rects([0], 0, 1, 1), one_way=(-2, 0))
    assert duplicate(world).__reduce__()[2]["one_way"] == {0: (0, 1), 1: (0.6, 0.8), 3: (-1, 0)}
    for bad in ((0, math.nan), [(0, 1), (math.inf, 0)], [(0, 1, 2)]):
        with pytest.raises(ValueError, match="one_way"):
            world.add(Rect(0, 0, 1, 1), one_way=bad)
    assert len(world) == 4


def test_a_pickle_stores_a_shape_that_is_used_many_times_once():
    def size(shape):
        world = World()
        world.add(shape, x=np.arange(200.0))
        return len(pickle.dumps(world))

    assert size(Polygon.regular(0, 0, 1, 20)) < size(Circle(0, 0, 1)) + 1000


def brute_pairs(world, groups, masks, static):
    ids = world.ids
    shapes = world.shape(ids)
    agree = groups[ids, None] & masks[ids] != 0
    met = collide.intersects(shapes[:, None], shapes) & agree & agree.T
    return set(map(tuple, ids[np.argwhere(np.triu(met & ~(static[ids, None] & static[ids]), 1))]))


@pytest.mark.parametrize("side", [3, 25], ids=["mostly filtered", "spread out"])
def test_copies_that_go_their_own_ways_agree_with_brute_force(side):
    rng, count = seeded("rollback", side), 300
    groups = rng.choice([2, 1], count, p=[0.97, 0.03] if side == 3 else [0.2, 0.8])
    masks, static = np.where(groups == 2, 1, 3), rng.random(count) < 0.2
    world = World()
    world.add(Circles(0, 0, rng.uniform(0.5, 1.5, count)), groups, masks, static)
    world.move(world.ids, *rng.uniform(0, side, (2, count)))
    states = [(world, set())]
    for _ in range(150):
        world, before = states[rng.integers(len(states))]
        world = world.copy()
        for _ in range(2):
            ids = rng.choice(world.ids, rng.choice([1, 2, 8, 100], p=[0.3, 0.3, 0.3, 0.1]))
            world.move(ids, *rng.uniform(0, side, (2, len(ids))))
            world.remove(rng.choice(world.ids, rng.integers(2)))
            now = brute_pairs(world, groups, masks, static)
            began, ended = events(world)
            assert began == sorted(map(list, now - before))
            assert ended == sorted(map(list, before - now))
            before = now
        states = [*states[-5:], (world, before)]


def test_a_long_run_of_small_steps_agrees_with_one_full_step():
    rng, world, pairs = seeded("small steps"), World(), set()
    ids = world.add(Circle(0, 0, 1), x=rng.uniform(0, 30, 400), y=rng.uniform(0, 30, 400))
    for _ in range(600):
        world.move(rng.choice(ids, 2), *rng.uniform(0, 30, (2, 2)))
        began, ended = (set(map(tuple, rows.tolist())) for rows in world.step())
        assert ended <= pairs and not began & pairs
        pairs ^= began | ended
    expected = sorted(collide.pairs(world.shape(ids)).tolist())
    assert world.pairs().tolist() == sorted(map(list, pairs)) == expected


def test_copies_may_run_on_threads():
    level, rays = World(), seeded("threads").uniform(-1, 1, (2000, 2))
    ids = level.add(Rects(*np.divmod(np.arange(2500), 50), 0.5, 0.5), static=np.arange(2500) > 99)

    def play(world):
        world.move(ids[::7], 0.3, 0.1)
        world.remove(ids[::11])
        return world.raycast((25.7, 25.7), rays).index.tolist(), world.step().began.tolist()

    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(play, [level.copy() for _ in range(8)]))
    assert results == [play(level)] * 8
