"""World.slide: along walls and over seams, and never into or through them."""

import math

import numpy as np
import pytest
from support.cast_checks import FRAMES, any_heading, heading
from support.generators import pick, seeded, tile_cells
from support.movers import MOVERS, slop_of

import collide
from collide import (
    Compound,
    Point,
    Polygon,
    Polyline,
    Rect,
    Segment,
    World,
    intersects,
)

BOX = MOVERS["box"]
SIDE = 12

XS = range(-20, 20)
FLOORS = {
    "tiles": [Rect(x, -1, 1, 1) for x in XS],
    "triangles": [Polygon([(x, 0), (x + 1, 0), (x + 1, -1)]) for x in XS]
    + [Polygon([(x, 0), (x + 1, -1), (x, -1)]) for x in XS],
    "segments": [Segment(x, 0, x + 1, 0) for x in XS],
    "polyline": [Polyline([(x, 0) for x in XS])],
}


def world_with(walls, walker, x, y, angle=0):
    world = World()
    world.add(walls, static=True)
    return world, world.add(walker, x=x, y=y, angle=angle)


def level_with_slopes(rng):
    """A closed square of tiles, with tiles and half tiles within. The cell at (1, 1) is free."""
    square = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    rim = [(x, y) for x in range(SIDE) for y in range(SIDE) if {x, y} & {0, SIDE - 1}]
    walls = [Polygon(square + cell) if sum(cell) % 2 else Rect(*cell, 1, 1) for cell in rim]
    for cell in tile_cells(rng, SIDE - 2, 0.25)[1:] + 1:
        half = Polygon(np.delete(square, rng.integers(4), axis=0) + cell)
        ramp = Polygon(cell + [(0, 0), (1, 0), (1, 0.5)])
        walls.append(pick(rng, (Rect(*cell, 1, 1), half, half, ramp)))
    return walls


def random_motions(rng, count):
    """Any direction, or the axes and diagonals, which meet seams and corners exactly."""
    free = any_heading(rng, count) * rng.choice([0.01, 0.3, 1, 3, 40], (count, 1))
    return np.where(rng.random((count, 1)) < 0.5, free, rng.integers(-4, 5, (count, 2)) / 4)


def walk(world, walker, motions):
    return np.array([world.slide(walker, motion).position for motion in motions.tolist()])


def assert_never_in_a_wall(shape, places, walls, angle=0):
    stuck = intersects(shape.at(*places.T, angle), Compound(walls), touching=False)
    assert not stuck.any(), (stuck.sum(), stuck.argmax(), places[stuck.argmax()].tolist())


def assert_never_past_the_slop(shape, places, walls):
    """By chance, a few steps find a squeeze that is under it."""
    found = collide.contact(Compound(walls), shape.at(*places.T))
    assert found.depth.max() <= slop_of(shape) and np.count_nonzero(found.depth) <= 2


@pytest.mark.parametrize("name", MOVERS)
def test_a_million_steps_never_end_in_a_wall_or_outside(name):
    """Ten walkers take 100,000 each."""
    rng = seeded("walk", name)
    for _ in range(4):
        walls, motions = level_with_slopes(rng), random_motions(rng, 25_000)
        places = walk(*world_with(walls, MOVERS[name], 1.5, 1.5), motions)
        slop = slop_of(MOVERS[name])
        assert_never_past_the_slop(MOVERS[name], places, walls)
        assert ((places >= 1) & (places <= SIDE - 1)).all()
        steps, lengths = np.diff(places, axis=0), np.hypot(*motions[1:].T)
        further, backward = np.hypot(*steps.T) - lengths, -(steps * motions[1:]).sum(axis=1)
        # A step that ends on a corner that it clips by under the slop is lifted off it.
        assert (further <= slop + 1e-9).all() and (backward <= slop * lengths + 1e-9).all()
        assert np.count_nonzero((further > 1e-9) | (backward > 1e-9)) <= 4
        assert (np.ptp(places[-2000:], axis=0) > 0.4).all(), "it got stuck"


@pytest.mark.parametrize(("scale", "offset"), FRAMES)
@pytest.mark.parametrize("name", MOVERS)
def test_a_turned_level_in_any_unit_and_place(name, scale, offset):
    rng = seeded("turned walk", name, scale, offset)
    angle = rng.uniform(-3, 3)
    turned = np.array([heading(angle), heading(angle + math.pi / 2)]) * scale
    walls = [wall.at(offset, offset, angle, scale) for wall in level_with_slopes(rng)]
    shape = MOVERS[name].at(scale=0.93 * scale)  # so that no gap fits it to within rounding
    world, walker = world_with(walls, shape, *((1.5, 1.5) @ turned + offset), angle)
    places = walk(world, walker, random_motions(rng, 1500) @ turned)
    assert_never_in_a_wall(shape, places, walls, angle)
    in_level = (places - offset) @ np.linalg.inv(turned)
    assert ((in_level > 0.999) & (in_level < SIDE - 0.999)).all()


@pytest.mark.parametrize("name", MOVERS)
def test_nothing_leaves_a_room_of_lines(name):
    rng = seeded("line room", name)
    ring = np.array(
        [(0, 0), (1, 0), (2, 0), (4, 1), (4, 3), (3, 3), (2, 2), (1, 4), (0, 3), (0, 1)]
    )
    for angle in (0, 0.9):
        room = Polygon(ring - 1).at(angle=angle)
        corners = room.vertices
        sides = collide.Segments(np.c_[corners, np.roll(corners, 1, axis=0)])
        for walls in (sides, Polyline([*corners, corners[0]])):
            places = walk(*world_with(walls, MOVERS[name], 0, 0), random_motions(rng, 3000))
            assert intersects(collide.Points(places), room).all()
            assert (np.ptp(places[-300:], axis=0) > 1).all(), "it got stuck"


@pytest.mark.parametrize("name", MOVERS)
def test_nothing_leaves_a_room_of_both_tiles_and_lines(name):
    """Right on a tile's face, a point would also be on the line that carries on from it."""
    rng = seeded("mixed room", name)
    for _ in range(6):
        side = [pick(rng, (Rect(x, -3, 1, 1), Segment(x, -2, x + 1, -2))) for x in range(-2, 2)]
        walls = [wall.at(angle=k * math.pi / 2) for wall in side for k in range(4)]
        places = walk(*world_with(walls, MOVERS[name], 0, 0), random_motions(rng, 2000))
        assert np.abs(places).max() <= 2 + 1e-12
        assert (np.ptp(places[-300:], axis=0) > 1).all(), "it got stuck"


@pytest.mark.parametrize("floor", FLOORS)
@pytest.mark.parametrize("name", MOVERS)
def test_walking_under_gravity_does_not_catch_on_seams(name, floor):
    rng = seeded("gravity", name, floor)
    height = -MOVERS[name].bounds[1]
    for angle in (0, math.pi / 2, 0.3, -2):
        turned = np.array([heading(angle), heading(angle + math.pi / 2)])
        walls = [wall.at(angle=angle) for wall in rng.permutation(np.array(FLOORS[floor], object))]
        for step in ((0.25, -0.125), (-0.25, -0.125), (0.125, -1), (-0.125, -1), (0.1, -0.01)):
            start = (0, height - step[1])
            world, walker = world_with(walls, MOVERS[name], *start @ turned, angle)
            places = walk(world, walker, np.tile(step @ turned, (40, 1))) @ turned.T
            expected = np.c_[step[0] * np.arange(1, 41), np.full(40, height)]
            assert np.allclose(places, expected, 0, 1e-9), (angle, step)


@pytest.mark.parametrize("floor", FLOORS)
@pytest.mark.parametrize("name", MOVERS)
def test_a_motion_straight_into_a_surface_moves_nothing(name, floor):
    for angle in (0, 0.3, -2):
        walls, down = [wall.at(angle=angle) for wall in FLOORS[floor]], heading(angle - math.pi / 2)
        for along in (0, 0.25, 0.3):
            start = along * heading(angle) - down
            world, walker = world_with(walls, MOVERS[name], *start, angle)
            places = walk(world, walker, np.tile(2 * down, (30, 1)))
            assert np.allclose(places, start + down * (1 + MOVERS[name].bounds[1]), 0, 1e-12)
            assert (places[5:] == places[5]).all()


@pytest.mark.parametrize("name", ["box", "ball", "capsule", "diamond", "arch", "cart"])
def test_it_lands_exactly_on_a_floor_and_a_wall(name):
    rng = seeded("exact landing", name)
    for _ in range(300):
        shape = MOVERS[name].at(scale=pick(rng, (1, 4, 60)))
        x, y = rng.choice([0, 1, -1, -4, 16, 1000], 2)
        walls = [Rect(x - 1e4, y - 1, 2e4, 1), Rect(x, y, 1, 64)]
        corner = (x - shape.bounds[2], y - shape.bounds[1])
        world, walker = world_with(walls, shape, *corner + rng.uniform(0.1, 1, 2) * (-1, 1))
        assert world.slide(walker, rng.uniform(1.1, 3, 2) * (1, -1)).position == corner
        assert world.step().began.tolist() == [[0, walker], [1, walker]]


@pytest.mark.parametrize("name", [name for name in MOVERS if name not in ("plank", "point")])
def test_it_touches_the_floor_at_every_step_if_any_position_would(name):
    rng = seeded("grounded", name)
    for _ in range(100):
        shape, level = MOVERS[name].at(scale=rng.uniform(0.1, 9)), pick(rng, (0, 1, 0.1, -7.3))
        floor = Compound([Rect(x, level, 1, -1) for x in XS])
        rest = level - shape.bounds[1]
        placed = shape.at(0.5, rest + np.arange(-4, 5) * math.ulp(rest))
        can_touch = intersects(placed, floor) & ~intersects(placed, floor, touching=False)
        world, walker = world_with(floor, shape, 0, rest + 0.7)
        for motion in np.c_[rng.uniform(-0.3, 0.3, 5), rng.uniform(-2, -0.8, 5)]:
            world.slide(walker, motion)
            assert not intersects(world.shape(walker), floor, touching=False)
            assert intersects(world.shape(walker), floor) == can_touch.any(), (shape, level)
            assert len(world.pairs()) == 1


@pytest.mark.parametrize("opening", [0.2, 1, math.pi / 2, 2.5, 3])
@pytest.mark.parametrize("name", MOVERS)
def test_it_comes_to_rest_in_a_corner(name, opening):
    rng = seeded("corner", name, opening)
    for angle in (0, *rng.uniform(-3, 3, 4)):
        walls = [Rect(-1, -1, 30, 1).at(angle=angle), Rect(-1, 0, 30, 1).at(angle=angle + opening)]
        middle = angle + opening / 2
        push = -heading(middle + rng.uniform(-0.4, 0.4) * (math.pi - opening))
        world, walker = world_with(walls, MOVERS[name], *5 * heading(middle))
        walk(world, walker, np.tile(50 * push, (60, 1)))
        places = walk(world, walker, np.tile(push, (20, 1)))
        assert np.ptp(places, axis=0).max() < 1e-12
        assert (collide.distance(world.shape(walker), collide.Shapes(walls)) < 1e-9).all()


def test_it_reports_where_it_ends_and_what_it_met():
    world, walker = world_with([Rect(-9, -1, 18, 1), Rect(3, 0, 1, 5)], BOX, 0, 1.25)
    assert world.slide(walker, (1, 0)) == ((1, 1.25), [])
    position, hits = world.slide(walker, (4, -4))
    assert position == (2.75, 0.25) and world.shape(walker) == BOX.at(*position)
    assert [(hit.index, hit.normal) for hit in hits] == [(0, (0, 1)), (1, (-1, 0))]


def test_a_slope_takes_the_share_of_the_motion_along_it():
    world, walker = world_with([Polygon([(0, 0), (9, 0), (9, 9)])], BOX, -0.25, 0.25)
    assert world.slide(walker, (4, 0)).position == pytest.approx((1.75, 2.25))


@pytest.mark.parametrize("name", ["box", "ball"])
def test_it_runs_down_a_corridor_that_fits_exactly(name):
    walls = [Rect(x, y, 1, 1) for x in XS for y in (-1.25, 0.25)]
    for push in (0, 0.5, -0.5):
        world, walker = world_with(walls, MOVERS[name], 0, 0)
        places = walk(world, walker, np.tile((0.25, push), (40, 1)))
        assert np.allclose(places[-1], (10, 0), 0, 1e-9)


@pytest.mark.parametrize("name", ["box", "ball"])
@pytest.mark.parametrize("angle", [0, 0.3, -2])
def test_it_runs_down_a_corridor_that_fits_but_for_rounding(name, angle):
    walls = [Rect(x, y, 1, 1).at(0.3, 0.7, angle, 0.1) for x in XS for y in (-1.25, 0.25)]
    for push in (0, 0.5, -0.5):
        world, walker = world_with(walls, MOVERS[name].at(scale=0.1), 0.3, 0.7, angle)
        places = walk(world, walker, np.tile(0.005 * heading(angle + push), (300, 1)))
        assert np.allclose(places[-1] - (0.3, 0.7), 1.5 * math.cos(push) * heading(angle), 0, 1e-9)


def test_a_box_on_a_floor_goes_up_a_ramp():
    for rise in (0.2, 1, 3):
        ramp = Polygon([(2, 0), (12, 0), (12, 10 * rise)])
        for gravity in (0, -0.0625):
            world, walker = world_with([*FLOORS["tiles"], ramp], BOX, 0, 0.25)
            x, y = walk(world, walker, np.tile((0.25, gravity), (30, 1)))[-1]
            assert x > 1.8 and y == pytest.approx(0.25 + rise * (x - 1.75))


def test_a_point_never_works_its_way_into_the_seam_at_the_top_of_a_ramp():
    rng = seeded("notch")
    for angle in (0, *rng.uniform(-3, 3, 20)):
        axes = np.array([heading(angle), heading(angle + math.pi / 2)])
        walls = [Polygon([(2, 10), (3, 10), (3, 10.5)]), Rect(3, 10, 1, 1)]
        walls = [wall.at(angle=angle) for wall in walls]
        world, walker = world_with(walls, MOVERS["point"], 0, 0)
        for x, y, slant in rng.uniform((-5e-14, 0, -9), (0, 2e-14, -1), (100, 3)):
            world.move(walker, *(3 + x, 10.5 + y) @ axes)
            position = world.slide(walker, (10**slant, -1) @ axes).position
            along, up = axes @ position
            assert up == pytest.approx(9 + along / 2, abs=1e-12), "it left the ramp's surface"
            assert not intersects(position, Compound(walls), touching=False)


def test_a_wedge_names_each_wall_once():
    walls = [Rect(-1, -9, 1, 18), Polygon([(0, 0), (9, 0), (9, 9)])]
    world, walker = world_with(walls, MOVERS["ball"], 0.5, 3)
    assert [hit.index for hit in world.slide(walker, (-3, -9)).hits] == [0, 1]


@pytest.mark.parametrize("name", MOVERS)
def test_it_first_frees_an_object_that_starts_overlapped(name):
    rng = seeded("free", name)
    walls = level_with_slopes(rng)
    world, walker = world_with(walls, MOVERS[name], 0, 0)
    for x, y in [*rng.uniform(0, SIDE, (100, 2)), *rng.integers(0, 2 * SIDE, (100, 2)) / 2]:
        world.move(walker, x, y)
        way_out = collide.contact(Compound(walls), world.shape(walker))
        position = world.slide(walker, (0, 0), max_push=math.inf).position
        assert not intersects(world.shape(walker), Compound(walls), touching=False)
        assert math.dist(position, (x, y)) == pytest.approx(
            way_out.depth if way_out else 0, abs=1e-9
        )


def test_only_objects_whose_masks_agree_are_walls():
    world = World()
    walker = world.add(BOX, group=1, mask=2 | 4)
    world.add(Rect(1, -1, 1, 2), group=8)
    world.add(Rect(3, -1, 1, 2), group=2, mask=~1)
    mover = world.add(Rect(5, -1, 1, 2), group=4)
    assert world.slide(walker, (8, 0)).position == (4.75, 0)
    assert world.pose(mover) == (0, 0, 0)


def test_a_mask_lets_it_pass_through_what_it_still_pairs_with():
    walls, pickups, ghosts = 2, 4, 8
    world = World()
    walker = world.add(BOX, group=1, mask=~ghosts)
    world.add(Rect(1, -1, 1, 2), group=ghosts)
    pickup = world.add(Rect(3, -1, 3, 2), group=pickups)
    wall = world.add(Rect(5, -1, 1, 2), group=walls)
    assert world.slide(walker, (8, 0)).position == (2.75, 0)
    world.move(walker, 0, 0)
    position, hits = world.slide(walker, (8, 0), mask=walls | ghosts)
    assert position == (4.75, 0) and [hit.index for hit in hits] == [wall]
    assert world.slide(walker, (-1, 0), ~pickups).position == (3.75, 0), "it is not pushed out"
    assert world.pairs().tolist() == [[walker, pickup], [walker, wall], [pickup, wall]]
    assert world.slide(walker, (8, 0), mask=0).position == (11.75, 0)


def test_a_bad_slide_moves_nothing():
    world, walker = world_with(FLOORS["tiles"], BOX, 9e49, 1)
    for motion in ((math.nan, 0), (0, math.inf), (9e49, 0)):
        with pytest.raises(ValueError):
            world.slide(walker, motion)
    with pytest.raises(TypeError, match="mask"):
        world.slide(walker, (1, 0), mask="walls")
    with pytest.raises(KeyError):
        world.slide(walker + 1, (1, 0))
    assert world.pose(walker) == (9e49, 1, 0)


def test_the_order_of_walls_with_the_same_bounds_does_not_pick_the_way_out():
    """A sort that left such ties would break them differently with each C library."""
    square = [(0, 0), (1, 0), (1, 1), (0, 1)]
    walls = [Polygon(square[:k] + square[k + 1 :]) for k in range(4)]
    rng = seeded("ties")
    for walker in (BOX, MOVERS["ball"], MOVERS["point"]):
        ends = set()
        for _ in range(30):
            world, mover = world_with([walls[k] for k in rng.permutation(4)], walker, 0.5, 0.5)
            ends.add(tuple(world.slide(mover, (0, 0), max_push=1).position))
        [(x, y)] = ends
        assert math.hypot(x - 0.5, y - 0.5) == (0.5 if walker == Point(0, 0) else 0.75)


def test_a_knot_of_a_few_ulps_gets_out_of_another():
    wall, knot = map(Polyline, seeded("knots").uniform(-1, 1, (2, 60, 2)))
    world, mover = world_with(wall.at(1e15, 1e15), knot, 1e15, 1e15)
    assert math.dist(world.slide(mover, (0, 0)).position, (1e15, 1e15)) < 2 * 1e15 * 2**-47
    assert not intersects(world.shape(mover), wall.at(1e15, 1e15), touching=False)


@pytest.mark.parametrize(
    "stick",
    [Rect(0, 0, 0, 3), Polyline([(0, 0), (0, 1), (0, 3)]), Compound([Segment(0, 0, 0, 3)])],
    ids=repr,
)
def test_any_kind_of_stick_gets_out_of_a_seam(stick):
    world, mover = world_with([Rect(-2, -2, 2, 2), Rect(0, -2, 2, 2)], stick, 0, -0.5)
    assert tuple(world.slide(mover, (0, 0)).position) == pytest.approx((0, 0))
    bow = Polygon([(-4, 1), (-4, -1), (0, 1), (-1, 0), (-2, -1), (-4, 0)])
    world, mover = world_with(bow, stick, -3, -3)
    assert tuple(world.slide(mover, (0, 0)).position) == pytest.approx((-3, -3.5))


@pytest.mark.parametrize("size", [5e-324, 1e-315, 1.4e-309, 3e-309, 1e-308])
def test_a_slide_ends_among_subnormal_numbers(size):
    rng = seeded("subnormal", size)
    for _ in range(50):
        walls = collide.Rects(rng.integers(-3, 4, (8, 4)) * size)
        world, mover = world_with(walls, Rect(0, 0, size, 2 * size), 0, 0)
        assert math.hypot(*world.slide(mover, (size, -size)).position) < 1e-290
