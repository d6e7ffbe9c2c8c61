"""World: its ids, poses, groups and events, and that a call which raises changes nothing."""

import math
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support.cast_checks import (
    ARRAY_NAMES,
    any_heading,
    arrays_of_every_kind,
    as_bytes,
    heading,
    hit_at,
)
from support.generators import seeded

import collide
from collide import ALL, Circle, Circles, Compound, Point, Rect, World

BALL = Circle(0, 0, 1)


def row_of_balls(count, spacing=1.5):
    world = World()
    return world, world.add(BALL, x=spacing * np.arange(count))


def as_lists(events):
    return events.began.tolist(), events.ended.tolist()


def test_an_empty_world_answers_everything():
    world = World()
    assert len(world) == 0 and 0 not in world and list(world) == []
    assert world.pairs().shape == world.step().began.shape == world.step().ended.shape == (0, 2)
    assert world.query(BALL).size == world.nearest(BALL).ids.size == 0
    assert world.raycast((0, 0), (1, 0)) is world.sweep(BALL, (1, 0)) is None
    assert world.raycast_all((0, 0), (1, 0)) == []
    assert world.add(Circles(np.empty((0, 3)))).shape == (0,)
    world.move([], [], [])
    world.remove([])


@pytest.mark.parametrize("name", ARRAY_NAMES)
def test_every_kind_of_array_is_added_and_moved_as_by_at(name):
    rng = seeded("world kinds", name)
    shapes, world = arrays_of_every_kind(rng, 300, 15)[name], World()
    ids = world.add(shapes)
    assert [world.shape(id) for id in ids] == list(shapes)
    assert world.pairs().tolist() == sorted(ids[collide.pairs(shapes)].tolist())
    for _ in range(2):
        poses = rng.uniform(-3, 3, (300, 3))
        world.move(ids, *poses.T)
        expected = [shape.at(*pose) for shape, pose in zip(shapes, poses, strict=True)]
        assert list(world.shape(ids)) == expected
        assert world.pairs().tolist() == sorted(ids[collide.pairs(expected)].tolist())


def test_ids_take_the_shape_of_the_array():
    world = World()
    ids = world.add(Circles(np.ones((2, 3, 3))))
    world.move(ids, np.arange(3), [[10], [20]])
    assert ids.shape == (2, 3) and world.pose(ids[1, 2]) == (2, 20, 0)


def test_it_copies_what_it_is_given():
    fields, world = np.array([[0.0, 0, 1], [1, 0, 1]]), World()
    ids = world.add(Circles(fields))
    fields[:] = math.nan
    world.pairs()[:] = world.step().began[:] = -5
    assert world.shape(ids[0]) == BALL and world.pairs().tolist() == [ids.tolist()]
    assert as_lists(world.step()) == ([], [])


def test_ids_are_never_reused():
    world, ids = row_of_balls(500)
    world.remove(ids)
    for twin in (world.copy(), pickle.loads(pickle.dumps(world)), world):
        assert twin.add(BALL) > ids.max()


def test_a_pair_begins_once_and_ends_once():
    world, (a, b) = row_of_balls(2, spacing=2)
    assert as_lists(world.step()) == ([[a, b]], [])
    world.move(b, 9, 0)
    world.move(b, 1, 0)
    assert as_lists(world.step()) == ([], [])
    world.move(b, math.nextafter(2, 3), 0)
    assert world.pairs().size == 0
    assert as_lists(world.step()) == ([], [[a, b]])
    world.remove(b)
    assert as_lists(world.step()) == ([], [])


@pytest.mark.parametrize("change", [World.remove, lambda world, id: world.regroup(id, group=0)])
def test_removing_or_regrouping_ends_pairs(change):
    world, (a, b, c) = row_of_balls(3)
    world.step()
    change(world, b)
    assert as_lists(world.step()) == ([], [[a, b], [b, c]])
    assert as_lists(world.step()) == ([], [])


def test_all_64_bits_of_a_group_count():
    world, bits = World(), [1 << bit for bit in range(64)]
    first, second = (world.add(BALL, group=bits, mask=bits) for _ in range(2))
    assert np.array_equal(world.pairs(), np.c_[first, second])
    assert world.query(BALL, mask=1 << 63).tolist() == [first[63], second[63]]
    assert len(world.query(BALL, mask=~1)) == len(world.query(BALL, mask=ALL ^ 1)) == 126


@pytest.mark.parametrize("static", [False, True])
def test_queries_see_each_move_in_a_large_world(static):
    rng, world = seeded("alternate", static), World()
    places = rng.uniform(0, 150, (5000, 2))
    ids = world.add(BALL, static=static, x=places[:, 0], y=places[:, 1])
    for row in rng.integers(5000, size=3000):
        old = tuple(places[row])
        places[row] = rng.uniform(0, 150, 2) if row % 2 else places[row] + rng.normal(0, 1, 2)
        world.move(ids[row], *places[row])
        for probe in (old, tuple(places[row])):
            expected = ids[collide.intersects(Circles(*places.T, 1), probe)]
            assert np.array_equal(world.query(probe), expected)


def test_thousands_of_movers_among_static_tiles_on_any_workers():
    rng, world = seeded("large world"), World()
    tiles = collide.Rects(*np.mgrid[:150:2, :150:2].reshape(2, -1), 1, 1)
    tile_ids, box = world.add(tiles, static=True), Rect(-0.5, -0.5, 1, 1)
    ids = world.add(box, x=np.zeros(6000))
    for workers in (1, 2, -1):
        poses = rng.uniform(0, 150, (3, 6000))
        world.move(ids, *poses)
        i, j = collide.pairs(tiles, box.at(*poses)).T
        expected = np.r_[np.c_[tile_ids[i], ids[j]], ids[collide.pairs(box.at(*poses))]]
        assert world.pairs(workers=workers).tolist() == sorted(expected.tolist())


def test_each_robot_ignores_itself():
    rng, world = seeded("robots"), World()
    places, beams = rng.uniform(0, 40, (60, 1, 2)), heading(np.radians(np.arange(360)))
    ids = world.add(BALL, x=places[..., 0], y=places[..., 1])
    assert (world.raycast(places, beams).distance == 0).all()
    scans = world.raycast(places, beams, 20, ignore=ids)
    for robot, (x, y) in enumerate(places[:, 0]):
        others = Compound(Circles(*np.delete(places[:, 0], robot, axis=0).T, 1))
        expected = collide.raycast(others, (x, y), beams, 20).distance
        assert np.array_equal(scans.distance[robot], expected)
    assert as_bytes(world.raycast(places, beams, 20, ignore=ids, workers=3)) == as_bytes(scans)


def test_arrays_of_shapes_take_an_ignore_each():
    rng, world = seeded("ignore each"), World()
    balls = Circles(*rng.uniform(0, 200, (2, 5000)), 1)
    ids, motions = world.add(balls), any_heading(rng, 5000) * 5
    sweeps, nearest = world.sweep(balls, motions, ignore=ids), world.nearest(balls, 2, ignore=ids)
    found = world.query(balls, ignore=ids)
    for row in range(0, 5000, 25):
        ball, id = balls[row], ids[row]
        assert hit_at(sweeps, row) == world.sweep(ball, motions[row], ignore=id)
        assert np.array_equal(nearest.ids[row], world.nearest(ball, 2, ignore=id).ids)
        assert np.array_equal(found[found[:, 0] == row, 1], world.query(ball, ignore=id))
    assert as_bytes(world.sweep(balls, motions, ignore=ids, workers=3)) == as_bytes(sweeps)


def test_ties_go_to_the_lowest_id():
    world = World()
    ids = world.add(Rect(3, -1, 1, 2), static=np.arange(200) % 2 == 1)
    world.move(ids[::-1], 0, 0)
    assert world.raycast((0, 0), (1, 0)).index == world.sweep(BALL, (9, 0)).index == ids[0]
    assert [hit.index for hit in world.raycast_all((0, 0), (1, 0))] == ids.tolist()
    assert np.array_equal(world.nearest(Point(0, 0), 5).ids, ids[:5])


def bad_row(value, good=0.0):
    column = np.full(10_000, good)
    column[9000] = value
    return column


BAD_CALLS = [
    (ValueError, "9000", lambda w, ids: w.move(ids, 5, bad_row(math.nan))),
    (ValueError, "9000", lambda w, ids: w.move(ids, bad_row(2e50), 5)),
    (ValueError, "9000", lambda w, ids: w.move(ids, 5, 5, bad_row(2e9))),
    (ValueError, "angle", lambda w, ids: w.move(ids[0], 5, 5, math.inf)),
    (ValueError, "shape", lambda w, ids: w.move(ids, [1, 2], 5)),
    (TypeError, "x", lambda w, ids: w.move(ids[0], "left", 5)),
    (TypeError, "id", lambda w, ids: w.move(ids + 0.5, 5, 5)),
    (KeyError, "123456", lambda w, ids: w.move([*ids, 123456], 5, 5)),
    (KeyError, "-1", lambda w, ids: w.move(-1, 5, 5)),
    (KeyError, "123456", lambda w, ids: w.remove([*ids, 123456])),
    (KeyError, str(2**70), lambda w, ids: w.remove([ids[0], 2**70])),
    (KeyError, "123456", lambda w, ids: w.regroup([*ids, 123456], 0)),
    (ValueError, "mask", lambda w, ids: w.regroup(ids, 0, 2**64)),
    (TypeError, "group", lambda w, ids: w.regroup(ids, 1.5)),
    (ValueError, "(?=.*radius)(?=.*9000)", lambda w, ids: w.add(Circles(0, 0, bad_row(-1)))),
    (ValueError, "9000", lambda w, ids: w.add(BALL, x=bad_row(math.nan))),
    (ValueError, "1e.?50", lambda w, ids: w.add(Circle(9e49, 0, 1), x=9e49)),
    (ValueError, "group", lambda w, ids: w.add(BALL, group=2**64)),
    (TypeError, "shape", lambda w, ids: w.add([BALL, "ball"])),
    (KeyError, "123456", lambda w, ids: w.shape(123456)),
    (KeyError, "123456", lambda w, ids: w.query(BALL, ignore=123456)),
    (ValueError, "margin", lambda w, ids: w.query(BALL, margin=-1)),
    (ValueError, "9000", lambda w, ids: w.query(Circles(0, -9, bad_row(math.nan)))),
    (ValueError, "direction", lambda w, ids: w.raycast((0, 0), (0, 0))),
    (ValueError, "9000", lambda w, ids: w.raycast((0, 0), (0, 1), bad_row(-1), workers=2)),
    (ValueError, "pivot", lambda w, ids: w.sweep(BALL, (0, 1), turn=1)),
    (ValueError, "k", lambda w, ids: w.nearest(BALL, -1)),
    (ValueError, "workers", lambda w, ids: w.step(workers=0)),
]


@pytest.mark.parametrize(("error", "message", "call"), BAD_CALLS)
def test_a_call_that_raises_changes_nothing(error, message, call):
    world, ids = row_of_balls(10_000)
    before = pickle.dumps(world)
    with pytest.raises(error, match=message):
        call(world, ids)
    assert pickle.dumps(world) == before
    assert np.array_equal(world.step().began, np.c_[ids[:-1], ids[1:]])
    assert world.query((0, 0)).tolist() == [ids[0]]


def test_a_removed_id_is_unknown_everywhere():
    world, (gone, kept) = row_of_balls(2)
    world.remove([gone, gone])
    assert len(world) == 1 and kept in world and gone not in world
    for method, *arguments in [("remove",), ("shape",), ("pose",), ("move", 0, 0), ("regroup", 1)]:
        with pytest.raises(KeyError, match="removed"):
            getattr(world, method)(gone, *arguments)


def test_a_copy_rolls_back():
    world, (a, b) = row_of_balls(2)
    world.step()
    world.move(b, 9, 0)
    saved = [world.copy(), pickle.loads(pickle.dumps(world))]
    world.step()
    world.remove(a)
    for twin in saved:
        assert as_lists(twin.step()) == ([], [[a, b]])
        assert twin.shape(a) == BALL


def churn(world, lane):
    """Keeps to its own strip of the world, so it knows what it should find there."""
    y, xs = 10 * lane, 1.5 * np.arange(300)
    for shift in range(60):
        ids = world.add(BALL, static=shift % 2, x=xs, y=y)
        world.move(ids, xs + shift, y)
        assert np.array_equal(world.query(Rect(-9, y, 999, 1)), ids)
        rays = world.raycast(np.c_[xs + shift, xs * 0 + y - 3], (0, 1), workers=2)
        assert np.array_equal(rays.index, ids)
        assert np.isin(world.pairs()[:, 0], ids).sum() == (0 if shift % 2 else 299)
        assert world.copy().shape(ids[7]) == BALL.at(xs[7] + shift, y)
        world.slide(ids[0], (-1, 0))
        world.step()
        world.remove(ids)


def test_threads_share_a_world():
    world = World()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(churn, [world] * 4, range(4)))
    assert len(world) == 0 and world.pairs().size == 0
    assert world.add(BALL) == 4 * 60 * 300
