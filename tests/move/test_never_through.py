"""On noisy levels, among moving walls and in crowds: never through a wall, and never caught."""

import math
import pickle

import numpy as np
import pytest
from support.cast_checks import any_heading, heading
from support.generators import pick, seeded, tile_cells
from support.movers import MOVERS, slop_of

import collide
from collide import Circle, Compound, Point, Polygon, Rect, Segment, World, intersects, sweep

SIDE = 10
RIM = [(x, y) for x in range(SIDE) for y in range(SIDE) if {x, y} & {0, SIDE - 1}]
SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
UTM = np.array([6e5, 5e6])


def exact(points):
    return points


def as_float32(points):
    return points.astype(np.float32).astype(float)


def recentred(points):
    return points + UTM - UTM


class Level:
    """Tiles that were each placed and rounded on their own, so that they do not quite meet."""

    def __init__(self, size, angle=0, origin=(0, 0), rounded=exact):
        self.size, self.angle, self.origin, self.rounded = size, angle, origin, rounded
        self.axes = size * np.array([heading(angle), heading(angle + math.pi / 2)])

    def point(self, p):
        return self.origin + np.asarray(p) @ self.axes

    def tile(self, cell):
        corner = self.rounded(self.point(cell))
        if self.angle == 0:
            return Rect(*corner, *self.rounded(np.array([self.size, self.size])))
        return Polygon(self.rounded(corner + SQUARE @ self.axes))

    def world(self, cells, name, start, scale=1):
        world = World()
        world.add([self.tile(cell) for cell in cells], static=True)
        shape, (x, y) = MOVERS[name].at(scale=scale * self.size), self.point(start)
        return world, world.add(shape, x=x, y=y, angle=self.angle)

    def places(self, world, mover, motions):
        """In tiles."""
        found = world.slide(np.full(len(motions), mover), motions @ self.axes)
        return (found.position - self.origin) @ np.linalg.inv(self.axes), found.stuck


LEVELS = {
    "float32": Level(0.1, rounded=as_float32),
    "float32 turned": Level(1, 0.3, rounded=as_float32),
    "decimal": Level(0.1, origin=(-100, 0.3)),
    "turned": Level(16, -2),
    "far": Level(1, 0.7, UTM),
    "recentred": Level(0.3, 0.01, rounded=recentred),
}
# A point or a level line has no slop, and really can fall into a crack that is not mere ulps.
CASES = [
    (name, level)
    for name in MOVERS
    for level in LEVELS
    if slop_of(MOVERS[name]) > 0 or LEVELS[level].rounded is exact
]


@pytest.mark.parametrize(("name", "level"), CASES)
def test_a_million_slides_cross_no_solid_and_none_with_a_clear_way_stops(name, level):
    """The cases take 20,000 each."""
    rng, level = seeded("never through", name, level), LEVELS[level]
    cells = [*RIM, *map(tuple, tile_cells(rng, SIDE - 2, 0.2)[1:] + 1)]
    world, mover = level.world(cells, name, (1.5, 1.5))
    free = any_heading(rng, 20_000) * rng.choice([0.01, 0.3, 1, 3], (20_000, 1))
    motions = np.where(rng.random((20_000, 1)) < 0.5, free, rng.integers(-2, 3, (20_000, 2)) / 4)
    places, stuck = level.places(world, mover, motions)
    assert not stuck.any()
    clean, slop = Compound([Rect(*cell, 1, 1) for cell in cells]), slop_of(MOVERS[name]) + 1e-5
    assert collide.contact(clean, MOVERS[name].at(*places.T)).depth.max() <= slop
    assert ((places > 1 - slop) & (places < SIDE - 1 + slop)).all()
    steps, motions = np.diff(places, axis=0), motions[1:]
    assert (np.hypot(*steps.T) <= np.hypot(*motions.T) + slop).all()
    room = collide.Grid(connected_cells(cells).T)
    assert intersects(room, collide.Points(places), margin=0.25 if name == "arch" else slop).all()
    # With a thin mover, a way is clear only if it passes no corner within the noise.
    judge = (
        MOVERS[name]
        if slop_of(MOVERS[name])
        else Rect(
            *MOVERS[name].bounds[:2], *np.ptp(np.reshape(MOVERS[name].bounds, (2, 2)), axis=0)
        )
    )
    is_clear = np.all(
        [
            ~sweep(judge.at(*(places[:-1] + shift).T), motions, clean).hit
            for shift in 1e-5 * (2 * SQUARE - 1)
        ],
        axis=0,
    )
    assert is_clear.sum() > 1000
    assert np.abs(steps - motions)[is_clear].max() <= 1e-5


def connected_cells(cells):
    """Those that can be reached from (1, 1) without passing between two corners."""
    room, reached = np.zeros((SIDE, SIDE), bool), [(1, 1)]
    for x, y in reached:
        if not room[x, y] and (x, y) not in cells:
            room[x, y] = True
            reached += [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)]
    return room


@pytest.mark.parametrize(("name", "level"), CASES)
def test_a_noisy_floor_and_a_noisy_corridor_do_not_catch(name, level):
    level, (_, bottom, _, top) = LEVELS[level], MOVERS[name].bounds
    floor = [(x, 0) for x in range(30)]
    for cells in (floor, floor + [(x, 2) for x in range(30)] * (top > bottom)):
        scale = 1 / (top - bottom) if top > bottom else 1
        for step in ((0.25, -0.5), (0.25, 0), (0.2, -1e-4), (0.01, -0.01)):
            world, mover = level.world(
                cells, name, (1, 1 - bottom * scale + 1e-6 * (top == bottom)), scale
            )
            places, stuck = level.places(world, mover, np.tile(step, (100, 1)))
            assert places[-1] == pytest.approx((1 + 100 * step[0], 1 - bottom * scale), abs=2e-3)
            assert not stuck.any()


@pytest.mark.parametrize("name", MOVERS)
def test_walls_that_close_in_never_push_a_mover_out_of_its_room(name):
    rng = seeded("crusher", name)
    room = [Rect(-3, -1.1, 6, 0.1), Rect(-3, 1, 6, 0.1), Rect(-3, -1, 0.1, 2), Segment(3, -1, 3, 1)]
    for _ in range(30):
        world = World()
        world.add(room, static=True)
        crushers = world.add([Rect(-9, 0, 18, 1), pick(rng, (Circle(0, 0, 1), Rect(-1, -1, 2, 2)))])
        mover = world.add(MOVERS[name])
        for frame in range(100):
            world.move(
                crushers, [0, 3 * math.sin(frame / 7)], [1 - abs(2 * math.sin(frame / 20)), 0]
            )
            before, motion = world.pose(mover)[:2], any_heading(rng) * 0.2
            x, y = world.slide(mover, motion).position
            assert -2.9 <= x <= 3 and -1 <= y <= 1 + 0.1 * (name == "arch"), (frame, before)
            assert math.dist(before, (x, y)) <= 0.2 + 0.6


@pytest.mark.parametrize("name", [name for name in MOVERS if slop_of(MOVERS[name]) > 0])
def test_the_slop_is_the_line_between_noise_and_a_wall(name):
    shape, slop = MOVERS[name], slop_of(MOVERS[name])
    _, bottom, _, top = shape.bounds
    for speed in (0.5, 0.01):
        for wall_at, passes in ((0.9 * slop, True), (1.5 * slop, False)):
            world = World()
            world.add([Rect(-9, bottom - 1, 18, 1), Rect(1, top - wall_at, 1, 1)], static=True)
            mover = world.add(shape)
            moved = world.slide(np.full(int(3 / speed), mover), (speed, 0))
            assert (moved.position[-1, 0] > 2.9) == passes
            assert not moved.stuck.any()
        world = World()
        world.add([Rect(x, bottom - 1, 1, 1 + max(x, 0) * 0.9 * slop) for x in range(-1, 9)])
        mover = world.add(shape)
        assert world.slide(np.full(int(6 / speed), mover), (speed, -0.1)).position[-1, 0] > 5.9


def test_the_push_out_is_bounded():
    world = World()
    world.add(Rect(-10, -5, 20, 10), static=True)
    box = world.add(Rect(-0.5, -0.5, 1, 1), y=3)
    for max_push in (None, 0, 2.4):
        result = world.slide(box, (0, 0), max_push=max_push)
        assert result.stuck and result == ((0, 3), [])
    assert pickle.loads(pickle.dumps(result)).stuck
    for max_push in (2.5, math.inf):
        result = world.copy().slide(box, (0, 0), max_push=max_push)
        assert not result.stuck and result.position == (0, 5.5)
    for bad in (-1, math.nan):
        with pytest.raises(ValueError, match="max_push"):
            world.slide(box, (0, 0), max_push=bad)


@pytest.mark.parametrize("tiled", [False, True])
def test_a_stuck_mover_may_go_any_way_but_deeper(tiled):
    walls = [Rect(-96, -16, 192, 16), Rect(-96, 23, 192, 16)]
    if tiled:
        walls = [Rect(x, y, 16, 16) for x in range(-96, 96, 16) for y in (-16, 23)]
    world = World()
    world.add([*walls, Rect(50, 0, 9, 23)], static=True)
    player = world.add(Rect(-6, 0, 12, 24))
    for motion, end in (
        ((0, 5), (0, 0)),
        ((0, -5), (0, 0)),
        ((30, -5), (30, 0)),
        ((30, 5), (44, 0)),
    ):
        result = world.slide(player, motion)
        assert result.stuck and result.position == pytest.approx(end, abs=1e-9)
    assert not world.slide(player, (-200, 0)).stuck


def test_an_enemy_in_a_wall_does_not_push_a_player_through_it():
    world = World()
    world.add([Rect(0, -99, 1, 198), Rect(-30, -99, 1, 198)], static=True)
    world.add(Rect(-29, -99, 29.5, 198))
    player = world.add(Circle(0, 0, 2), x=-2)
    result = world.slide(player, (0, 0), max_push=10)
    assert result.stuck and result.position == (-2, 0)


def test_many_movers_go_one_after_another():
    rng = seeded("many movers")
    world = World()
    world.add([Rect(*cell, 1, 1) for cell in RIM], static=True)
    ids = world.add(Circle(0, 0, 0.4), *[1, collide.ALL, False], *rng.uniform(1.5, 8.5, (2, 60)))
    twin, motions = world.copy(), any_heading(rng, 60)
    together, apart = world.slide(ids, motions), list(map(twin.slide, ids.tolist(), motions))
    assert together.position.tolist() == [list(one.position) for one in apart]
    assert together.hit.tolist() == [bool(one.hits) for one in apart]
    assert together.stuck.tolist() == [one.stuck for one in apart]
    assert world.step().began.tolist() == twin.step().began.tolist()
    assert world.slide(ids.reshape(6, 10), (0, 0)).position.shape == (6, 10, 2)
    assert world.slide([], np.empty((0, 2))).position.shape == (0, 2)


def test_a_bad_row_moves_none_of_them():
    world = World()
    ids = world.add(Point(0, 0), x=[0, 9e49])
    for motions, complaint in (
        ([(1, 0), (math.nan, 0)], "row 1"),
        ([(1, 0), (9e49, 0)], "limit"),
        ([(1, 0)] * 3, "motion"),
    ):
        with pytest.raises(ValueError, match=complaint):
            world.slide(ids, motions)
    assert world.pose(ids)[:, 0].tolist() == [0, 9e49]


@pytest.mark.parametrize("level", ["float32 turned", "recentred"])
@pytest.mark.parametrize("name", ["box", "ball", "cart"])
def test_a_walk_into_noisy_corners_ends_and_is_not_stuck(name, level):
    rng, level = seeded("noisy walk", name, level), LEVELS[level]
    cells = [*RIM, *map(tuple, tile_cells(rng, SIDE - 2, 0.2)[1:] + 1)]
    world, mover = level.world(cells, name, (1.5, 1.5))
    motions = any_heading(rng, 5000) * rng.choice([0.01, 0.3, 1, 3], (5000, 1))
    assert not world.walk(np.full(5000, mover), motions @ level.axes).stuck.any()
