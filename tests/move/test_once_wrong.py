"""Small cases of movers that went through walls or caught on nothing. Each stands for a kind."""

import math

import numpy as np
import pytest

import collide
from collide import (
    Capsule,
    Circle,
    Compound,
    OBBs,
    Point,
    Polygon,
    Polyline,
    Rect,
    Rects,
    Segment,
    World,
)


def scene(walls, mover, **pose):
    world = World()
    world.add(walls, static=True)
    return world, world.add(mover, **pose)


def slid(world, mover, motion, frames):
    return [world.slide(mover, motion).position for _ in range(frames)][-1]


# Through walls


def test_a_squeezed_mover_stays_above_the_floor():
    world, player = scene([Rect(-500, -16, 1000, 16), Rect(-100, 23, 200, 48)], Rect(-6, 0, 12, 24))
    moved = world.slide(player, (0, 0))
    assert -1 <= moved.position[1] <= 0
    assert moved.stuck


def test_a_point_stops_where_a_corner_rests_on_a_floor():
    walls = [Rect(-90, -1, 180, 1), Polygon([(0, 0), (80, 40), (0, 40)])]
    world, point = scene(walls, Point(0, 0), x=2, y=0.5)
    assert slid(world, point, (-3, 1), 3)[0] >= 0


def test_a_box_stays_in_a_corridor_of_decimal_tiles():
    def line(k):
        return k * 0.1 - 100

    walls = [Rect(line(k), line(j), 0.1, 0.1) for k in range(992, 1008) for j in (998, 1000)]
    world, box = scene(walls, Rect(0, 0, 0.1, 0.1), x=line(995), y=line(999))
    assert slid(world, box, (0.025, 0), 4) == pytest.approx((line(996), line(999)), abs=1e-4)


def test_a_crowd_is_nudged_and_not_thrown():
    start = np.random.default_rng(0).uniform(0, 600, (2000, 2))
    world = World()
    ids = world.add(Circle(0, 0, 10), x=start[:, 0], y=start[:, 1])
    ends = np.array([world.slide(id, (1, 0)).position for id in ids.tolist()])
    assert np.hypot(*(ends - start).T).max() <= 21.1


# Caught on nothing


def test_a_flat_float32_floor_is_flat():
    tiles = np.float32([(k * 0.1, k % 3 * 0.1, 0.1, (3 - k % 3) * 0.1) for k in range(40)])
    world, box = scene(Rects(tiles), Rect(0, 0, 0.08, 0.17), x=0.1, y=0.31)
    assert slid(world, box, (0.02, -0.05), 100)[0] == pytest.approx(2.1, abs=1e-3)


def test_a_straight_float32_ramp_is_straight():
    cos, sin = math.cos(0.3), math.sin(0.3)
    tiles = np.float32([(k * cos + sin / 2, k * sin - cos / 2, 1, 1, 0.3) for k in range(40)])
    world, box = scene(OBBs(tiles), Rect(0, 0, 0.8, 1.7), x=-0.1 * sin, y=0.1 * cos, angle=0.3)
    x, y = slid(world, box, (0.25 * cos + 0.2 * sin, 0.25 * sin - 0.2 * cos), 100)
    assert x * cos + y * sin == pytest.approx(25, abs=0.01)


def test_a_point_walks_from_a_line_onto_a_tile():
    floor = [Rect(0, -1, 2, 1), Segment(2, 0, 4, 0), Rect(4, -1, 2, 1)]
    world, point = scene(floor, Point(0, 0), x=2.5, y=1)
    assert slid(world, point, (0.25, -1), 12)[0] == pytest.approx(5.5)


def test_a_finely_cut_curve_takes_all_the_motion():
    ring = Polygon.regular(0, 0, 100, 1000).vertices
    world, ball = scene(Polyline([*ring, ring[0]]), Circle(0, 0, 1), y=-90)
    assert math.dist(slid(world, ball, (0, -20), 1), slid(world, ball, (30, 0), 1)) > 29


def test_a_turning_mover_crosses_tiles_as_it_does_a_slab():
    tiles = Compound([Rect(x, -1, 1, 1) for x in range(-5, 15)])
    box, capsule = Rect(0.25, 0, 0.5, 0.5), Capsule(0.5, 0.25, 0.5, 1, 0.25)
    assert collide.sweep(box, (5, 0), tiles, turn=-0.001, pivot=(0.75, 0)) is None
    assert collide.sweep(capsule, (5, 0), tiles, turn=0.3, pivot=(0.5, 0.25)) is None


@pytest.mark.parametrize(
    "wall", [Compound([Rect(1, -1, 1, 1), Rect(1, 0, 1, 1)]), Segment(-1, 0, 0, 0)]
)
def test_a_door_opens(wall):
    assert collide.sweep(Segment(0, 0, 1, 0), (0, 0), wall, turn=1.5, pivot=(0, 0)) is None


# Contacts and events


def test_contact_points_lie_in_both_shapes():
    a, b = Polygon([(2, 6), (2, 4), (6, 4)]), Polygon([(6, 5), (2, 5), (0, 2)])
    for point in collide.contact(a, b).points:
        assert max(collide.distance(a, point), collide.distance(b, point)) < 1e-12


def test_a_cast_can_leave_an_overlap():
    assert (
        collide.sweep(Circle(1, 1, 1), (1, 2), Circle(0, 0, 2), stop_at_penetration=False) is None
    )


@pytest.mark.parametrize("height", [1, 0.01, 1e-7, 1e-12])
@pytest.mark.parametrize("overshoot", [1, 2, 1000])
def test_a_point_near_the_origin_lands_on_a_long_line(height, overshoot):
    world = World()
    world.add(Segment(-50, 0, 30, 0), static=True)
    point = world.add(collide.Point(0, 0), y=height)
    for _ in range(3):
        assert 0 < world.slide(point, (0, -height * overshoot)).position[1] < 1e-11


def test_a_line_is_not_free_in_a_seam_because_another_part_rests_on_a_wall():
    floor, wall = collide.Rects([-2, 0], -2, 2, 2), Rect(2, -2, 1, 9)
    mover = collide.Compound([Segment(0, -0.5, 0, 1), Rect(1, 2, 1, 1)])
    push = collide.contact(collide.Compound([*floor, wall]), mover)
    assert (push.normal, push.depth) == ((0, 1), pytest.approx(0.5))
