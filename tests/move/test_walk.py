"""World.walk: floors, slopes, steps, one-way objects, and platforms that carry, push and crush."""

import copy
import math
import pickle
from itertools import pairwise

import numpy as np
import pytest
from pytest import approx

from collide import Capsule, Circle, Compound, Grid, Point, Polygon, Polyline, Rect, Segment, World

# The lowest point of each is (0, 0), and none reaches further than 6 to a side.
BODIES = {
    "box": Rect(-6, 0, 12, 24),
    "capsule": Capsule(0, 6, 0, 18, 6),
    "ball": Circle(0, 6, 6),
    "gem": Polygon([(0, 0), (6, 9), (6, 18), (-6, 18), (-6, 9)]),
    "cart": Compound([Circle(-3, 3, 3), Circle(3, 3, 3), Rect(-6, 3, 12, 9)]),
    "table": Polygon([(-6, 0), (-4, 0), (-4, 8), (4, 8), (4, 0), (6, 0), (6, 12), (-6, 12)]),
    "stick": Segment(0, 0, 0, 24),
    "point": Point(0, 0),
}
SLOP = 12 / 1024
# Each is the level's axes in the world: where its (1, 0) and its (0, 1) go.
FRAMES = {
    "y up": [(1, 0), (0, 1)],
    "y down": [(1, 0), (0, -1)],
    "on its side": [(0, 1), (-1, 0)],
    "tilted": [(math.cos(0.7), math.sin(0.7)), (-math.sin(0.7), math.cos(0.7))],
}
every_body = pytest.mark.parametrize("body", BODIES)
every_frame = pytest.mark.parametrize("frame", FRAMES)


class Stage:
    """A world and its character. All is given and returned with y up, whatever the frame."""

    def __init__(self, shapes, body="box", at=(0, 0), frame="y up", **options):
        self.world, self.axes, self.options = World(), np.array(FRAMES[frame], float), options
        self.ids = [self.add(shape, static=True) for shape in shapes]
        self.hero = self.add(BODIES[body], at)

    def add(self, shape, at=(0, 0), one_way=None, **options):
        (cos, sin), (left, up) = self.axes
        shape = shape.at(angle=math.atan2(sin, cos), scale=(1, round(cos * up - sin * left)))
        x, y = at @ self.axes
        side = None if one_way is None else one_way @ self.axes
        return self.world.add(shape, x=x, y=y, one_way=side, **options)

    def move(self, id_, x, y, angle=0):
        self.world.move(id_, *((x, y) @ self.axes), angle * round(np.linalg.det(self.axes)))

    def walk(self, run, rise, **options):
        motion = (run, rise) @ self.axes
        walk = self.world.walk(self.hero, motion, up=self.axes[1], **self.options | options)
        return walk._replace(
            position=tuple((self.axes @ walk.position).tolist()),
            floor_normal=tuple((self.axes @ walk.floor_normal).tolist()),
        )

    def land(self):
        walk = self.walk(0, -1000)
        assert walk.on_floor
        return walk.position


def near(*position):
    return approx(position, abs=1e-9)


def columns(line):
    return [Polygon([a, b, (b[0], -200), (a[0], -200)]) for a, b in pairwise(line) if a[0] != b[0]]


def cut_up(line, length=7):
    points = [line[0]]
    for a, b in pairwise(line):
        points += map(tuple, np.linspace(a, b, math.ceil(math.dist(a, b) / length) + 1)[1:])
    return points


def outline(line):
    return Polygon([*line, (line[-1][0], -200), (line[0][0], -200)])


# Ways to build the ground under a line.
GROUNDS = {
    "polygon": lambda line: [outline(line)],
    "objects": lambda line: columns(cut_up(line)),
    "compound": lambda line: [Compound(columns(cut_up(line)))],
    "polyline": lambda line: [Polyline(cut_up(line))],
    "segments": lambda line: [Segment(*a, *b) for a, b in pairwise(line)],
    "float32": lambda line: columns(np.float32(cut_up(line)).tolist()),
}
every_ground = pytest.mark.parametrize("ground", GROUNDS)
FLOOR = Rect(-1000, -10, 2000, 10)
HILLS = [(-50, 0), (30, 0), (70, 20), (100, 55), (130, 21), (150, 21), (200, -5), (230, 20)]
HILLS += [(260, 0), (400, 0)]


def slope(degrees):
    return [(-100, 0), (20, 0), (20 + 100 / math.tan(math.radians(degrees)), 100), (400, 100)]


def stairs(rise, tread, count=5):
    corners = [(20 + tread * i, rise * (i + up)) for i in range(count) for up in (0, 1)]
    return [(-100, 0), *corners, (200, rise * count)]


# Floors, walls and ceilings


@every_body
@every_frame
def test_it_falls_and_lands(body, frame):
    stage = Stage([FLOOR], body, (0, 10), frame)
    assert stage.walk(1, -4) == (near(1, 6), False, None, (0, 0), False, False, False, [])
    walk = stage.walk(3, -8)
    assert walk[:-1] == (near(4, 0), True, 0, near(0, 1), False, False, False)
    assert [(hit.index, hit.fraction) for hit in walk.hits] == [(0, approx(0.75))]
    assert stage.walk(0, 0)[:3] == (near(4, 0), True, 0)
    assert stage.walk(2, 0)[:3] == (near(6, 0), True, 0)
    assert stage.walk(2, 0.5)[:3] == (near(8, 0.5), False, None)
    assert stage.walk(0, -0.5)[:3] == (near(8, 0), True, 0)


@pytest.mark.parametrize("body", ["box", "capsule", "ball"])
def test_on_clean_data_positions_are_exact(body):
    stage = Stage([Grid(np.ones((1, 20), int), 16, -160, -16), Rect(64, 0, 16, 64)], body, (0, 7))
    positions = [stage.walk(5, -3).position for _ in range(13)]
    assert positions == [(min(5 * i, 58), max(7 - 3 * i, 0)) for i in range(1, 14)]


@every_body
@every_frame
def test_walls_and_ceilings_stop_only_their_part_of_the_motion(body, frame):
    left, _, right, top = BODIES[body].bounds
    room = [FLOOR, Rect(20, 0, 10, 100), Rect(-30, 0, 10, 100), Rect(-30, 50, 60, 10)]
    stage = Stage(room, body, frame=frame)
    assert stage.walk(50, -1)[:7] == (near(20 - right, 0), True, 0, near(0, 1), True, False, False)
    assert stage.walk(1, 5)[:7] == (near(20 - right, 5), False, None, (0, 0), True, False, False)
    walk = stage.walk(-10, 100)
    assert walk[:7] == (near(10 - right, 50 - top), False, None, (0, 0), False, True, False)
    walk = stage.walk(-100, -1)
    assert walk[:7] == (near(-20 - left, 49 - top), False, None, (0, 0), True, False, False)
    assert [hit.index for hit in walk.hits] == [2]


def test_in_the_air_it_goes_straight():
    stage = Stage([Rect(80, 0, 40, 40), Rect(-20, -110, 40, 40)])
    assert stage.walk(100, -100).position == (100, -100)
    assert stage.walk(-100, 100).position == (0, 0)


def test_a_jump_keeps_its_run_under_a_sloping_ceiling():
    stage = Stage([Polygon([(-106, 50), (106, 28.8), (106, 60)])])
    assert stage.walk(0, 50).position == near(0, 14.8)
    walk = stage.walk(10, 5)
    assert (walk.position, walk.on_ceiling, walk.on_wall) == (near(10, 13.8), True, False)


@every_body
@every_ground
def test_falling_never_slides_it_down_a_floor(body, ground):
    for frame, degrees in zip(FRAMES, (5, 27, 45, 49.9), strict=True):
        line = slope(degrees) if degrees > 20 else [(-100, 0), (300, 35)]
        stage = Stage(GROUNDS[ground](line), body, (60, 150), frame)
        rest = stage.land()
        assert rest[0] == approx(60, abs=1e-9)
        for fall in (1e-6, 0.5, 30, 0):
            walk = stage.walk(0, -fall)
            assert (walk.position, walk.on_floor, walk.on_wall) == (
                approx(rest, abs=1e-11),
                True,
                False,
            )
        assert math.degrees(math.acos(walk.floor_normal[1])) == approx(degrees, abs=0.01)


@every_body
@every_ground
def test_it_covers_the_full_distance_over_hills_and_stays_on_them(body, ground):
    for frame, speed, fall in zip(FRAMES, (2.9, 300, 5, 23), (0.5, 0, 0, 9), strict=True):
        stage = Stage(GROUNDS[ground](HILLS), body, (0, 1), frame)
        x, _ = stage.land()
        for run in [speed] * int(300 / speed) + [-speed] * int(300 / speed):
            walk = stage.walk(run, -fall)
            assert walk.position[0] - x == approx(run, abs=1e-4 if ground == "float32" else 1e-9)
            assert (walk.on_floor, walk.on_wall, walk.stuck) == (True, False, False)
            x = walk.position[0]
        assert walk.position[1] == approx(0, abs=1e-9)


@pytest.mark.parametrize("body", ["box", "capsule", "gem", "point"])
@pytest.mark.parametrize("corner", [24, 30, 94, 100, 106, 200])
def test_a_walk_slower_than_the_slop_crosses_crests_and_valleys(body, corner):
    stage = Stage(columns(HILLS), body, (corner - 0.05, 100))
    stage.land()
    walks = [stage.walk(0.002, -0.001) for _ in range(50)]
    assert all(walk.on_floor and not walk.on_wall for walk in walks)
    assert walks[-1].position[0] == approx(corner + 0.05, abs=SLOP)


@every_body
def test_it_follows_a_round_hill_until_that_is_too_steep(body):
    stage = Stage([Circle(0, -100, 100)], body, (-50, 10))
    stage.land()
    for x in range(-40, 61, 10):
        walk = stage.walk(10, -0.1)
        assert (walk.position[0], walk.on_floor) == (approx(x), True)
    assert not stage.walk(35, -0.1).on_floor


@every_body
def test_a_jump_leaves_a_slope_and_a_shallow_one_runs_up_it(body):
    stage = Stage([outline(slope(45))], body, (60, 100))
    x, y = stage.land()
    assert stage.walk(4, 1)[:2] == (near(x + 4, y + 4), True)
    assert stage.walk(-4, 1)[:2] == (near(x, y + 5), False)


@every_body
@every_frame
@pytest.mark.parametrize("step", [0, 5])
def test_a_steeper_slope_is_a_wall(body, frame, step):
    stage = Stage(columns(cut_up(slope(52))), body, frame=frame, step=step)
    walks = [stage.walk(3, -1) for _ in range(15)]
    assert (walks[-1].on_wall, walks[-1].on_floor) == (True, True)
    assert walks[-1].position == near(walks[-3].position[0], 0)

    stage.move(stage.hero, 60, 100)
    walks = [stage.walk(2, -9) for _ in range(25)]
    assert any(walk.on_wall and not walk.on_floor for walk in walks)
    assert all(walk.position[1] < 1e-9 for walk in walks if walk.on_floor)
    assert walks[-1].on_floor


@pytest.mark.parametrize(
    ("degrees", "limit", "climbs"),
    [(45, 45, True), (45, 44.9, False), (80, 81, True), (1, 0, False)],
)
def test_max_slope_is_the_steepest_floor(degrees, limit, climbs):
    line = [(-100, 0), (20, 0), (120, 100 * math.tan(math.radians(degrees)))]
    walk = Stage([outline(line)], max_slope=math.radians(limit)).walk(30, -1)
    assert (walk.position[0], walk.on_wall) == (approx(30 if climbs else 14), not climbs)


@every_body
def test_it_does_not_climb_an_overhang_nor_leave_the_floor_under_one(body):
    stage = Stage([FLOOR, Polygon([(0, 40), (100, 0), (100, 40)])], body, (-20, 0), step=4)
    walks = [stage.walk(30, -1) for _ in range(6)]
    assert walks[-1][:2] == (near(walks[-2].position[0], 0), True)
    assert not walks[-1].stuck


# Steps


@every_body
@every_ground
def test_it_takes_stairs_both_ways_at_any_speed(body, ground):
    for frame, speed, tread in zip(FRAMES, (0.9, 3, 100, 17), (8, 4, 16, 5), strict=True):
        stage = Stage(GROUNDS[ground](stairs(4, tread)), body, (0, 1), frame, step=4)
        stage.land()
        frames = math.ceil((30 + 4 * tread) / speed)
        for run, height in [(speed, 20), (-speed, 0)]:
            walks = [stage.walk(run, -0.1) for _ in range(frames)]
            assert all(walk.on_floor and not walk.on_wall for walk in walks)
            goal = frames * max(run, 0), height
            assert walks[-1].position == approx(goal, abs=10 * SLOP)


@every_body
@every_frame
@pytest.mark.parametrize("speed", [0.7, 40])
def test_a_higher_ledge_is_a_wall_and_a_drop(body, frame, speed):
    stage = Stage([FLOOR, Rect(7, 0, 100, 4.1)], body, frame=frame, step=4)
    walk = [stage.walk(speed, -1) for _ in range(15)][-1]
    assert (walk.position[1], walk.on_wall) == (approx(0, abs=1e-9), True)

    stage = Stage([FLOOR, Rect(-100, 0, 100, 7)], body, (-3, 7), frame, step=4)
    assert not all(stage.walk(speed, 0).on_floor for _ in range(15))


@pytest.mark.parametrize("body", ["box", "capsule"])
def test_a_walk_slower_than_the_slop_takes_a_step(body):
    stage = Stage([FLOOR, Rect(6, 0, 100, 4)], body, step=4)
    stage.walk(0.35 * (body == "capsule"), -1)
    walks = [stage.walk(0.004, -0.001) for _ in range(100)]
    assert all(walk.on_floor and not walk.on_wall for walk in walks)
    assert walks[-1].position[1] > 0.5


@pytest.mark.parametrize("body", ["capsule", "ball", "gem"])
def test_a_narrow_foot_rests_on_the_edge_of_a_step(body):
    stage = Stage([FLOOR, Rect(6, 0, 100, 5)], body, step=5)
    walk = stage.walk(1 if body != "gem" else 3, -1)
    assert 0 < walk.position[1] < 5
    assert stage.walk(0, -5)[:4] == (walk.position, True, 1, (0, 1))


def test_a_falling_capsule_does_not_catch_on_an_edge():
    stage = Stage([Rect(5.5, -50, 100, 50)], "capsule", (0, 5), step=8)
    assert not any(stage.walk(0, -2).on_floor for _ in range(10))


def test_a_step_needs_a_floor_under_it_and_room_over_it():
    ledge = Rect(10, 0, 100, 3)
    assert Stage([ledge], step=4).walk(8, 0).position == (4, 0)
    assert Stage([FLOOR, ledge]).walk(8, 0).position == (4, 0)
    assert Stage([FLOOR, ledge, Rect(-50, 26, 99, 5)], step=4).walk(8, 0).position == (4, 0)
    assert Stage([FLOOR, ledge, Rect(-50, 27, 99, 5)], step=4).walk(8, 0).position == (8, 3)


def test_a_fast_walk_steps_onto_a_kerb_at_the_edge_of_a_pit():
    walk = Stage([Rect(-50, -9, 60, 9), Rect(9, 0, 1, 3)], step=4).walk(100, 0)
    assert (walk.position, walk.on_floor, walk.on_wall) == (near(100, 3), False, False)


def test_a_jump_is_not_pulled_down_a_step():
    stage = Stage([FLOOR], step=8)
    stage.land()
    assert [stage.walk(1, rise).position[1] for rise in (1, 1, 0, -0.5)] == [1, 2, 2, 1.5]


def test_stairs_of_grid_cells():
    grid = Grid(np.triu(np.ones((8, 12), int)), (16, 4), 16, 0)
    stage = Stage([FLOOR, grid], step=4)
    assert [stage.walk(16, -1).position for _ in range(8)] == [(16 * i, 4 * i) for i in range(1, 9)]


# One-way objects

PLATFORMS = {
    "box": [Rect(-50, 26, 100, 4)],
    "line": [Segment(-50, 30, 50, 30)],
    "tiles": [Rect(x, y, 10, 4) for x in range(-50, 50, 10) for y in (22, 26)],
    "grid": [Grid(np.ones((3, 25), int), 4, -50, 18)],
    "polyline": [Polyline([(x, 30) for x in range(-50, 51, 5)])],
}


def under_platform(platform, body, frame="y up"):
    stage = Stage([FLOOR], body, frame=frame)
    for shape in PLATFORMS[platform]:
        stage.add(shape, one_way=(0, 1))
    return stage


@every_body
@pytest.mark.parametrize("platform", PLATFORMS)
@pytest.mark.parametrize("frame", ["y down", "tilted"])
def test_it_jumps_through_a_one_way_platform_stands_on_it_and_drops(body, platform, frame):
    stage = under_platform(platform, body, frame)
    for y in range(5, 36, 5):
        assert stage.walk(0, 5)[:2] == (near(0, y), False)
    assert stage.walk(1, -20)[:2] == (near(1, 30), True)
    for x in range(4, 40, 3):
        assert stage.walk(3, -1)[:5] == (near(x, 30), True, approx(10, abs=15), near(0, 1), False)
    assert stage.walk(0, -1, drop=True)[:2] == (near(37, 29), False)
    for y in range(28, 0, -1):
        assert stage.walk(-1, -1)[:2] == (near(8 + y, y), False)


@every_body
@pytest.mark.parametrize("platform", PLATFORMS)
def test_a_one_way_platform_stops_only_what_was_wholly_above_it(body, platform):
    stage = under_platform(platform, body)
    assert stage.walk(0, 29.5).position == near(0, 29.5)
    assert stage.walk(0, 0)[:7] == (near(0, 29.5), False, None, (0, 0), False, False, False)
    assert stage.walk(0, -100).position == near(0, 0)
    for x in (-80, 80):  # from the side
        stage.move(stage.hero, x, 27)
        assert stage.walk(-2 * x, -1).position == near(-x, 26)
    stage.move(stage.hero, 53, 29)  # A round foot is over the corner, but not wholly above it.
    assert stage.walk(0, -100).position == near(53, 0)


@every_body
def test_the_slightest_drop_goes_through(body):
    stage = under_platform("box", body)
    stage.move(stage.hero, 0, 30)
    assert stage.walk(0, -1e-5).on_floor
    assert not stage.walk(0, -1e-5, drop=True).on_floor
    assert stage.walk(0, -100).position == near(0, 0)


def test_a_drop_passes_neither_solid_floors_nor_one_way_walls():
    stage = Stage([FLOOR])
    stage.add(Rect(20, 0, 4, 50), one_way=(-1, 0))
    assert stage.walk(50, -5, drop=True)[:2] == ((14, 0), True)
    stage.move(stage.hero, 50, 0)
    assert stage.walk(-50, -5).position == (0, 0)


@every_body
@pytest.mark.parametrize("ground", ["polyline", "segments"])
def test_it_walks_over_one_way_hills(body, ground):
    if body == "cart":  # A crest comes up between its wheels, so it is not wholly above each piece.
        ground = "polyline"
    stage = Stage([], body, (0, 1))
    for shape in GROUNDS[ground](HILLS):
        stage.add(shape, one_way=(0, 1))
    for run in [4.7] * 60 + [-31] * 9:
        walk = stage.walk(run, -2)
        assert (walk.on_floor, walk.on_wall) == (True, False)
    assert walk.position == near(3, 0)


@every_body
def test_a_one_way_ramp_is_climbed_from_its_foot_and_passed_from_behind(body):
    stage = Stage([FLOOR], body)
    stage.add(Segment(20, 0, 120, 50), one_way=(0, 1))
    assert stage.walk(80, -1).position[1] >= 30 - 1e-9
    stage.move(stage.hero, 150, 0)
    assert all(stage.walk(-5, -1).position[1] < 1e-9 for _ in range(30))


def test_one_way_objects_stop_slides_and_are_ordinary_to_other_queries():
    world = World()
    platform = world.add(Rect(-50, 26, 100, 4), one_way=(0, 1))
    hero = world.add(BODIES["box"], y=10)
    assert world.slide(hero, (0, 0)).position == (0, 10)
    assert world.pairs().tolist() == [[platform, hero]]
    assert world.raycast((20, 0), (0, 1)).index == platform
    assert world.sweep(Circle(20, 0, 1), (0, 50)).index == platform
    assert world.slide(hero, (0, 40)).position == (0, 50)
    assert world.slide(hero, (10, -40)).position == (10, 30)


# Platforms

PLANK = Rect(-40, -8, 80, 8)


@every_body
@every_frame
@pytest.mark.parametrize("one_way", [None, (0, 1)])
def test_a_moving_floor_carries_it(body, frame, one_way):
    stage = Stage([], body, (0, 5), frame)
    lift = stage.add(PLANK, one_way=one_way)
    stage.land()
    for i in range(1, 30):
        x, y = 60 * math.sin(i / 3), 90 * math.sin(i / 2)
        stage.move(lift, x, y)
        walk = stage.walk(0.5, -0.3)
        assert walk[:7] == (near(x + i / 2, y), True, lift, near(0, 1), False, False, False)
    stage.move(lift, x + 3, y + 2)
    assert stage.walk(0, 5).position == near(x + 17.5, y + 7)
    stage.move(lift, x + 9, y)
    assert stage.walk(0, 0)[:2] == (near(x + 17.5, y + 7), False)


@every_body
@every_frame
@pytest.mark.parametrize("one_way", [None, (0, 1)])
def test_a_turning_floor_carries_it_upright(body, frame, one_way):
    stage = Stage([], body, (25, 5), frame)
    seesaw = stage.add(PLANK, one_way=one_way)
    stage.land()
    for i in range(1, 61):
        angle = 0.5 * math.sin(i * math.tau / 30)
        stage.move(seesaw, 0, 0, angle)
        walk = stage.walk(0, -0.3)
        assert walk.floor_normal == near(-math.sin(angle), math.cos(angle))
        assert walk.position[0] == approx(25 * math.cos(angle), abs=1.2)
    assert walk.position == approx((25, 0), abs=0.5)
    assert stage.world.pose(stage.hero)[2] == 0


def test_a_wall_scrapes_it_off_a_platform():
    stage = Stage([Rect(10, 0, 10, 50)])
    belt = stage.add(PLANK)
    stage.land()
    for x in range(5, 40, 5):
        stage.move(belt, x, 0)
        assert stage.walk(0, -1)[:2] == ((4, 0), True)
    stage.move(belt, 55, 0)
    assert stage.walk(0, -1)[:2] == ((4, -1), False)


def test_a_sinking_platform_leaves_it_on_the_ground():
    stage = Stage([Rect(0, -50, 50, 50)], at=(0, 3))
    lift = stage.add(Rect(-50, -8, 50, 8), (0, 3))
    stage.land()
    stage.move(lift, 0, -5)
    assert stage.walk(0, -1)[:3] == ((0, 0), True, 0)


@pytest.mark.parametrize("change", ["teleport", "remove", "mask"])
def test_it_is_not_carried_by_a_floor_that_is_no_longer_its_own(change):
    stage = Stage([])
    lift = stage.add(PLANK, group=2)
    stage.land()
    stage.move(lift, 5, 0)
    if change == "teleport":
        stage.move(stage.hero, 0, 0)
    elif change == "remove":
        stage.world.remove(lift)
    assert stage.walk(0, 0, mask=1 if change == "mask" else 3).position == (0, 0)


def test_it_is_still_carried_after_crouching():
    stage = Stage([])
    lift = stage.add(PLANK)
    stage.land()
    stage.move(lift, 5, 2)
    stage.world.reshape(stage.hero, Rect(-6, 0, 12, 12))
    assert stage.walk(0, -1)[:2] == ((5, 2), True)


@pytest.mark.parametrize("body", ["box", "capsule", "ball"])
@every_frame
def test_a_platform_pushes_it_and_then_crushes_it(body, frame):
    stage = Stage([FLOOR, Rect(30, 0, 10, 100)], body, frame=frame)
    ram = stage.add(Rect(-26, 0, 20, 12))
    for x in range(2, 25, 2):
        stage.move(ram, x, 0)
        walk = stage.walk(0, -1)
        assert (walk.position, walk.on_floor, walk.stuck) == (near(x, 0), True, False)
    stage.move(ram, 25, 0)
    walk = stage.walk(0, -1)
    assert (walk.position, walk.stuck) == (near(24, 0), True)
    stage.move(ram, 0, 0)
    assert stage.walk(-3, -1)[::6] == (near(21, 0), False)


@pytest.mark.parametrize("body", ["box", "capsule"])
@pytest.mark.parametrize("rides", [True, False])
def test_a_lift_or_a_press_crushes_it(body, rides):
    stage = Stage([PLANK, Rect(-40, 30, 80, 8)], body)
    stage.land()
    for gone in range(1, 16):
        stage.move(*((0, 0, gone) if rides else (1, 0, -gone)))
        walk = stage.walk(0, -1)
        assert walk.stuck == (gone > 6)
        if gone < 10:
            assert walk.position == near(0, min(gone, 6) * rides)


def test_a_platform_pushes_it_up_a_slope():
    stage = Stage([outline(slope(30))])
    ram = stage.add(Rect(-26, 0, 20, 200))
    for x in range(2, 60, 2):
        stage.move(ram, x, 0)
        walk = stage.walk(0, -1)
        assert (walk.position[0], walk.on_floor, walk.stuck) == (approx(x), True, False)


def test_max_push_frees_a_buried_character():
    stage = Stage([Rect(-500, -500, 1000, 500)], at=(0, -100))
    assert stage.walk(0, -1)[::6] == ((0, -100), True)
    assert stage.walk(0, -1, max_push=math.inf)[:2] == ((0, 0), True)


@pytest.mark.parametrize("body", [body for body in BODIES if body != "point"])
@pytest.mark.parametrize("one_way", [None, (0, 1)])
def test_a_rising_platform_catches_it_as_it_falls(body, one_way):
    for height in np.arange(20, 25, 0.5):
        stage = Stage([], body, (0, height))
        lift = stage.add(PLANK, one_way=one_way)
        for y in range(2, 20, 2):
            stage.move(lift, 0, y)
            walk = stage.walk(0, -1)
        assert walk[:3] == (near(0, 18), True, lift)


def test_a_one_way_platform_passes_through_a_character_on_the_ground():
    stage = Stage([FLOOR])
    lift = stage.add(PLANK, (0, -5), one_way=(0, 1))
    for y in range(-4, 40, 3):
        stage.move(lift, 0, y)
        assert stage.walk(0, -1)[:3] == ((0, 0), True, 0)


# Events, arrays, errors and copies


def test_what_it_hit_is_a_pair():
    world = World(touching=False)
    floor, wall, _ = world.add([FLOOR, Rect(20, 0, 9, 50), Rect(-30, 0, 9, 50)], static=True)
    hero = world.add(BODIES["capsule"])
    world.walk(hero, (50, -1))
    assert world.step().began.tolist() == [[floor, hero], [wall, hero]]
    world.walk(hero, (-1, -1))
    assert [pairs.tolist() for pairs in world.step()] == [[], [[wall, hero]]]


def test_an_empty_shape_walks_through_everything():
    world = World()
    world.add(FLOOR)
    assert world.walk(world.add(Compound([]), y=1), (3, -4), step=1)[:2] == ((3, -3), False)


def playground():
    world = World()
    world.add([*columns(HILLS), *columns(stairs(4, 8))], static=True, x=[0] * 9 + [-250] * 6)
    lift = world.add(PLANK, x=100, y=80, one_way=(0, 1))
    heroes = world.add(list(BODIES.values()), x=np.arange(8) * 25, y=120)
    return world, lift, heroes


def play(world, lift, heroes, frames, together=False):
    story = []
    for frame in frames:
        world.move(lift, 100 + 30 * math.sin(frame / 9), 80 + 25 * math.sin(frame / 4), frame / 200)
        motions = np.random.default_rng(frame).uniform((-6, -7), (6, 2), (len(heroes), 2))
        if together:
            walks = world.walk(heroes, motions, step=4)
            story += zip(*(field.tolist() for field in walks), strict=True)
            continue
        for hero, motion in zip(heroes, motions, strict=True):
            position, on_floor, floor, normal, *flags, hits = world.walk(hero, motion, step=4)
            floor = floor if on_floor else -1
            story.append((list(position), on_floor, floor, list(normal), *flags, bool(hits)))
    return story


def test_an_array_of_characters_walks_one_after_another():
    story = play(*playground(), range(60), together=True)
    assert story == play(*playground(), range(60))
    assert 0.1 < np.mean([on_floor for _, on_floor, *_ in story]) < 0.9


@pytest.mark.parametrize("clone", [copy.copy, lambda world: pickle.loads(pickle.dumps(world))])
def test_copies_and_pickles_replay_bit_for_bit(clone):
    world, lift, heroes = playground()
    story = play(*playground(), range(60))
    assert any(floor == lift for _, _, floor, *_ in story)
    replayed = []
    for frame in range(60):
        world = clone(world)
        replayed += play(world, lift, heroes, [frame])
    assert replayed == story


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"id": 9}, KeyError, "9"),
        ({"motion": (math.nan, 0)}, ValueError, "motion"),
        ({"motion": 1}, TypeError, "motion"),
        ({"id": [1, 1], "motion": [(1, 0), (0, math.inf)]}, ValueError, "row 1: motion y"),
        ({"up": (0, 0)}, ValueError, "up"),
        ({"up": (0, math.inf)}, ValueError, "up"),
        ({"up": "north"}, TypeError, "up"),
        ({"max_slope": 45}, ValueError, "max_slope must be in radians"),
        ({"max_slope": -0.1}, ValueError, "max_slope"),
        ({"max_slope": math.nan}, ValueError, "max_slope"),
        ({"step": -1}, ValueError, "step"),
        ({"step": math.nan}, ValueError, "step"),
        ({"step": math.inf}, ValueError, "step"),
        ({"max_push": -1}, ValueError, "max_push"),
    ],
)
def test_bad_arguments_are_refused_and_change_nothing(arguments, error, message):
    stage = Stage([FLOOR])
    with pytest.raises(error, match=message):
        stage.world.walk(**{"id": stage.hero, "motion": (1, 0)} | arguments)
    assert stage.world.pose(stage.hero) == (0, 0, 0)


@pytest.mark.parametrize("length", [1e-200, 9.81, 1e40])
def test_up_may_have_any_length(length):
    stage = Stage([outline(slope(30))])
    assert stage.world.walk(stage.hero, (50, -1), up=(0, length))[:2] == (
        near(50, 36 * math.tan(math.pi / 6)),
        True,
    )
