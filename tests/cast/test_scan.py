"""`scan` and `World.scan`, against `raycast` and against geometry worked out by hand."""

import math

import numpy as np
import pytest
from support.generators import KINDS, grid_shape, pick, random_shape, seeded

import collide
from collide import (
    Capsule,
    Circle,
    Circles,
    Compound,
    Grid,
    OBBs,
    Polygon,
    Polyline,
    Rect,
    Rects,
    Segment,
    Shapes,
    World,
    raycast,
    scan,
)

FULL_TURN = np.linspace(-math.pi, math.pi, 72, endpoint=False)
BEAMS = [FULL_TURN, np.linspace(2, -2, 45), np.array([0.3]), np.array([7, -9, 0, 0, 2 * math.pi])]


def by_raycast(scene, x, y, angle, beams, reach=math.inf):
    """The directions are the library's own, which differ from NumPy's in the last bit."""
    x, y, angle = np.broadcast_arrays(x, y, angle)
    tips = collide.Point(1, 0).at(0, 0, angle[..., None] + beams).bounds[..., :2]
    return np.minimum(raycast(scene, np.stack([x, y], -1)[..., None, :], tips).distance, reach)


def assert_close(found, expected):
    np.testing.assert_allclose(found, expected, rtol=1e-9, atol=1e-12)


def test_distances_in_a_room():
    room = Polyline([(-1, -2), (3, -2), (3, 4), (-1, 4), (-1, -2)])
    quarters = np.arange(4) * math.pi / 2
    assert scan(room, 0, 0, 0, quarters).tolist() == [3, 4, 1, 2]
    assert_close(scan(room, 1, 0, math.pi / 2, quarters, 3), [3, 2, 2, 2])
    assert scan(Circle(5, 0, 1), 0, 0, 0, [0, 1]).tolist() == [4, math.inf]
    assert scan(Circle(5, 0, 1), 5, 1, 0, [0, 1]).tolist() == [0, 0]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("on_grid", [False, True], ids=["anywhere", "on a grid"])
def test_each_kind_equals_raycast(kind, on_grid):
    rng = seeded("scan", kind, on_grid)
    for _ in range(60):
        if on_grid:  # beams run along edges and through corners
            shape, (x, y) = grid_shape(rng, kind, 3), rng.integers(-4, 5, (2, 12))
            angle = rng.integers(-4, 5, 12) * math.pi / 4
        else:
            shape, (x, y, angle) = random_shape(rng, kind, 1), rng.uniform(-4, 4, (3, 12))
        beams, reach = pick(rng, BEAMS), pick(rng, (3, math.inf))
        assert_close(
            scan(shape, x, y, angle, beams, reach), by_raycast(shape, x, y, angle, beams, reach)
        )


def level(rng, count):
    turn = np.arange(300) * 2 * math.pi / 300
    cave = rng.uniform(20, 30, (300, 1)) * np.c_[np.cos(turn), np.sin(turn)]
    shapes = [
        random_shape(rng, pick(rng, KINDS), 0.3).at(*rng.uniform(-25, 25, 2)) for _ in range(count)
    ]
    blob = Polygon(cave / 9).at(9, 9, 1)
    return [*shapes, Polyline(cave[:250]), blob, Grid(rng.random((6, 6)) < 0.3, 0.7, -9, 2)]


@pytest.mark.parametrize("count", [3, 400])
@pytest.mark.parametrize("reach", [9, math.inf])
def test_every_kind_of_scene_gives_the_same_bits(count, reach):
    rng = seeded("scan scenes", count)
    shapes, poses = level(rng, count), rng.uniform(-30, 30, (3, 80))
    whole, world = Compound(shapes), World()
    world.add(shapes, static=rng.random(len(shapes)) < 0.7)
    found = scan(whole, *poses, FULL_TURN, reach)
    assert_close(found, by_raycast(whole, *poses, FULL_TURN, reach))
    for other in (
        scan(whole, *poses, FULL_TURN, reach, workers=2),
        scan(Shapes(shapes), *poses, FULL_TURN, reach),
        world.scan(*poses, FULL_TURN, reach),
        [scan(shapes, *pose, FULL_TURN, reach) for pose in poses.T],
        np.transpose([scan(whole, *poses, [beam], reach)[:, 0] for beam in FULL_TURN]),
    ):
        assert np.array_equal(other, found)


def test_a_placed_level_equals_raycast():
    rng = seeded("scan placed")
    placed, poses = Compound(level(rng, 100)).at(3, 1, 0.7), rng.uniform(-30, 30, (3, 20))
    assert_close(scan(placed, *poses, FULL_TURN), by_raycast(placed, *poses, FULL_TURN))


@pytest.mark.parametrize("offset", [0, 0.1, 1e6 + 0.3])
def test_no_beam_slips_between_shapes_that_meet_at_a_point(offset):
    corners = [(k, 8 - abs(k)) for k in range(-8, 8)] + [(-k, abs(k) - 8) for k in range(-8, 8)]
    corners = np.array(corners) * 0.7 + offset
    walls = [Segment(*a, *b) for a, b in zip(corners, np.roll(corners, 1, 0), strict=True)]
    for x, y, angle in seeded("watertight").uniform(-1, 1, (30, 3)) + [offset, offset, 0]:
        aimed = np.arctan2(corners[:, 1] - y, corners[:, 0] - x) - angle
        beams = (aimed[:, None] + np.array([-1e-12, -1e-15, 0, 1e-15, 1e-12])).ravel()
        assert scan(walls, x, y, angle, beams).max() < 8


@pytest.mark.parametrize("gap", [1e-3, 1e-6, 1e-9, 1e-14])
@pytest.mark.parametrize(
    "wall", [Rect(-9, -1, 18, 1), Circle(0, -1, 1), Capsule(0, -1, 5, -1, 1), Segment(0, 0, 9, 0)]
)
def test_a_sensor_very_near_a_wall(wall, gap):
    assert_close(scan(wall, 0, gap, 0.3, FULL_TURN), by_raycast(wall, 0, gap, 0.3, FULL_TURN))


@pytest.mark.parametrize("scale", [1e-170, 1e-40, 1e40])
def test_any_scale(scale):
    scene = Compound([Rect(1, -1, 1, 3), Circle(-3, 0, 1)]).at(scale=scale)
    np.testing.assert_allclose(
        scan(scene, 0, 0, 1, FULL_TURN), by_raycast(scene, 0, 0, 1, FULL_TURN)
    )


def test_arrays_of_scenes_broadcast_with_poses_and_ignore_their_own_bodies():
    rng = seeded("traffic")
    x, y, angle = rng.uniform(-9, 9, (3, 4, 6))
    cars = OBBs(x, y, 2, 1, angle, where=rng.random((4, 6)) < 0.8)
    found = scan(cars[:, None], x, y, angle, FULL_TURN, 12, ignore=np.arange(6))
    assert found.shape == (4, 6, 72)
    for scene, car in np.ndindex(4, 6):
        others = Compound([cars[scene, k] for k in range(6) if k != car])
        pose = x[scene, car], y[scene, car], angle[scene, car]
        assert_close(found[scene, car], by_raycast(others, *pose, FULL_TURN, 12))
        whole = Compound(list(cars[scene]))
        assert np.array_equal(scan(whole, *pose, FULL_TURN, 12, ignore=car), found[scene, car])
    first = scan(cars, x[:, 0], y[:, 0], angle[:, 0], FULL_TURN, 12, ignore=0)
    assert np.array_equal(first, found[:, 0])


def test_a_world_scan_takes_a_mask_and_ids():
    world = World()
    robot, glass, _ = world.add(Circles([0, 3, 6], 0, 1), group=[1, 2, 1]).tolist()
    assert world.scan(0, 0, 0, [0], ignore=[-1, robot, glass]).tolist() == [[0], [2], [0]]
    assert world.scan(0, 0, 0, [0], mask=1, ignore=robot).tolist() == [5]
    world.remove(robot)
    assert world.scan(0, 0, 0, [0], [1, 9], ignore=robot).tolist() == [[1], [2]]
    with pytest.raises(KeyError):
        world.scan(0, 0, 0, [0], ignore=3)


def test_nothing_to_scan():
    assert scan(Compound([]), 0, 0, 0, [0, 1], 5).tolist() == [5, 5]
    assert scan(Rects(np.empty((3, 0, 4))), 0, 0, 0, [0], 5).tolist() == [[5]] * 3
    assert scan(Circle(0, 0, 1), [0, 1], 0, 0, []).shape == (2, 0)
    assert scan(Circle(0, 0, 1), [], 0, 0, [0]).shape == (0, 1)
    assert World().scan(0, 0, 0, [0]).tolist() == [math.inf]


def test_beams_that_change_in_place_are_read_again():
    beams = np.zeros(1)
    assert scan(Circle(5, 0, 1), 0, 0, 0, beams)[0] == 4
    beams[0] = 1
    assert scan(Circle(5, 0, 1), 0, 0, 0, beams)[0] == math.inf


@pytest.mark.parametrize(
    ("bad", "complaint"),
    [
        ({"x": math.nan}, "x must"),
        ({"angle": [0, math.inf]}, "row 1: angle"),
        ({"beams": [0, math.nan]}, "beams row 1"),
        ({"beams": 5}, "1-D"),
        ({"max_distance": -1}, "max_distance"),
        ({"ignore": 2}, "ignore"),
        ({"ignore": [-2]}, "ignore"),
        ({"x": [0, 1], "y": [0, 1, 2]}, "broadcast"),
        ({"scene": Circles([5, 9], 0, [1, -1])}, "row 1: radius"),
    ],
)
def test_bad_arguments_are_named(bad, complaint):
    good = {"scene": Circles([5, 9], 0, 1), "x": 0, "y": 0, "angle": 0, "beams": [0]}
    with pytest.raises(ValueError, match=complaint):
        scan(**good | bad)


def test_a_sensor_a_rounding_away_from_a_capsule_still_sees_out():
    wall, beams = Capsule(0, 0.1, 5, 0.1, 0.2), [math.pi / 2, -math.pi / 2]
    assert not collide.intersects(wall, (2, 0.1 + 0.2))
    assert_close(scan(wall, 2, 0.1 + 0.2, 0, beams), [math.inf, 0])
