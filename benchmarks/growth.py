"""How the cost of a call grows with the size of a scene that its job does not depend on.

A case makes a call for a size. Its figure is the large call's time over the small one's. Each size
is built and timed on its own, so that neither finds the other's data in the caches.
"""

import pickle

import numpy as np

import collide
from benchmarks.harness import Figure, best_times, row
from collide import Circle, Compound, Polygon, Polyline, Rect, Rects, Segment, World

RNG = np.random.default_rng(0)
SECONDS_A_SIZE = 0.1


def cost(call):
    call()  # indexes are built on first use
    return best_times([call], SECONDS_A_SIZE)[0]


def growth(make, small, large):
    return Figure(cost(make(large)) / cost(make(small)), "times")


def case(small, large, most):
    """Registers a row. Stack it to time one case at several sizes."""

    def register(make):
        name = f"growth: {make.__name__.replace('_', ' ')}, {small:,} to {large:,}"
        row(name, most)(lambda: growth(make, small, large))
        return make

    return register


def rock(vertices):
    turn = np.arange(vertices) * 2 * np.pi / vertices
    return Polygon((1 + 0.2 * np.sin(5 * turn))[:, None] * np.c_[np.cos(turn), np.sin(turn)])


def tiles(side, pitch=3.0):
    column, row = np.divmod(np.arange(side * side), side)
    return Rects(column * pitch, row * pitch, 1, 1)


def bent_path(side):
    end = 3 * side - 1.5
    return Polyline([(1.5, 1.5), (end, 1.5), (end, end)])


def world_of(shapes, **options):
    world = World()
    world.add(shapes, **options)
    return world


@case(1000, 100_000, 3)
@case(100, 10_000, 3)
def rays_that_miss_placed_polygons(n):
    rocks = rock(n).at(np.arange(1000) * 5.0 + 100, 100)
    return lambda: collide.raycast(rocks, (0, 0), (-1, 0))


@case(300, 30_000, 3)
@case(30, 3000, 3)
def sweeps_that_miss_placed_polygons(n):
    rocks = rock(n).at(np.arange(200) * 5.0 + 100, 100)
    return lambda: collide.sweep(Circle(0, 0, 1), (1, 0), rocks)


@case(32, 320, 3)
@case(10, 100, 3)
def contact_with_a_placed_compound(n):
    placed = Compound(tiles(n)).at(np.linspace(0, 0.4, 50), 0)
    return lambda: collide.contact(placed, Circle(1, 1, 0.5))


@case(3000, 300_000, 10)
@case(300, 30_000, 10)
def contact_with_a_shape_from_a_world(n):
    world = world_of(rock(n), static=True)
    return lambda: collide.contact(world.shape(0), Circle(1, 0, 0.001))


@case(100, 10_000, 5)
def pickling_many_poses_of_one_shape(n):
    world = world_of(rock(n), x=np.arange(1000) * 5.0)
    return lambda: pickle.dumps(world)


@case(200, 20_000, 3)
@case(20, 200, 3)
def a_tick_of_tumbling_polygons(n):
    x, y = RNG.uniform(0, 120, (2, 1000))
    world = world_of(rock(n), x=x, y=y)
    return lambda: (world.move(world.ids, x, y, RNG.uniform(0, 7, 1000)), world.step())


@case(100, 1000, 20)
def distance_from_a_turned_level_to_a_bent_path(n):
    level, path = Compound(tiles(n)).at(5, 7, 0.4), bent_path(n).at(5, 7, 0.4)
    return lambda: collide.distance(level, path)


@case(100, 1000, 20)
def a_bent_path_that_misses_a_level(n):
    level, path = Compound(tiles(n)), bent_path(n)
    return lambda: collide.intersects(level, path)


@case(30, 300, 20)
def a_bent_corridor_in_a_floor_with_holes(n):
    floor, path = (
        Polygon(Rect(-1, -1, 3 * n + 2, 3 * n + 2).vertices, tiles(n).vertices),
        bent_path(n),
    )
    corridor = Polygon([*path.vertices, *path.vertices[::-1] + np.array([-0.1, 0.1])])
    return lambda: collide.contains(floor, corridor)


@case(5000, 50_000, 15)
@case(500, 5000, 15)
def bullets_on_one_spot_that_ignore_each_other(n):
    world = world_of(Circle(0, 0, 1), group=2, mask=1, x=np.linspace(0, 1, n))
    return lambda: (world.move(world.ids, RNG.random(n), 0), world.step())


@case(5000, 50_000, 15)
def bullets_of_two_teams_around_their_players(n):
    team = np.arange(n) % 2
    world = world_of(Circle(0, 0, 1), group=4 << team, mask=2 >> team, x=np.linspace(0, 1, n))
    bullets = world.ids
    world.add(Circle(0, 0, 1), group=[1, 2], x=[-1.9, 2.9])
    return lambda: (world.move(bullets, RNG.random(n), 0), world.step())


@case(100, 1000, 3)
def a_step_among_sleepers_that_touch(n):
    world = world_of(tiles(n, 1.0))
    world.step()
    return lambda: (world.move(n + 1, 3 * RNG.random(), 0), world.step())


@case(100, 1000, 3)
def a_bullet_comes_and_goes_among_sleepers(n):
    world, bullet = world_of(tiles(n)), Circle(0, 0, 1)

    def fire():
        id_ = world.add(bullet)
        world.step()
        world.remove(id_)
        world.step()

    return fire


@case(30, 300, 3)
def a_step_among_sleepers(n):
    world = world_of(tiles(n))
    return lambda: (world.move(0, RNG.random(), 0), world.step())


@case(100, 1000, 3)
@case(30, 300, 3)
def nearest_with_a_rare_mask(n):
    world = world_of(tiles(n), static=True)
    world.add(Circle(3 * n, 3 * n, 1), group=2)
    return lambda: world.nearest((0, 0), mask=2)


@case(100, 1000, 3)
def casts_and_a_query_with_a_rare_mask(n):
    world, everything = world_of(tiles(n), static=True), Rect(0, 0, 3 * n, 3 * n)
    world.add(Circle(0, 0, 1), group=2, static=True, x=RNG.uniform(0, 3 * n, 20), y=3 * n - 9)
    return lambda: (world.raycast((0.5, 0.5), (1, 1), mask=2), world.query(everything, mask=2))


@case(100, 1000, 3)
def a_copy_that_breaks_a_tile_and_moves_a_sleeper(n):
    world = world_of(tiles(n), static=np.arange(n * n) % 2)
    world.step()

    def play():
        twin = world.copy()
        twin.remove(n + 1)
        twin.move(2 * n, 1, 1)
        return twin.step()

    return play


@case(100, 1000, 3)
@case(30, 300, 3)
def copying_a_world_with_a_static_level(n):
    world = world_of(tiles(n), static=True)
    world.add(Circle(0, 0, 1))
    return lambda: world.copy().step()


@case(100, 1000, 20)
@case(30, 300, 20)
def distance_to_a_long_diagonal(n):
    level = Compound(tiles(n))
    return lambda: collide.distance(level, Segment(0, 1.5, 3 * n, 3 * n + 1.5))


@case(100, 1000, 20)
def nearest_to_a_long_diagonal(n):
    world = world_of(tiles(n), static=True)
    return lambda: world.nearest(Segment(0, 1.5, 3 * n, 3 * n + 1.5), 3)


@case(100, 1000, 20)
def a_query_along_a_zigzag(n):
    world = world_of(tiles(n), static=True)
    path = Polyline(np.array([(0, 0), (1, 0.25), (0, 0.5), (1, 0.75), (0, 1)]) * 3 * n)
    return lambda: world.query(path)


@case(100, 1000, 20)
@case(30, 300, 20)
def a_query_along_a_bent_path(n):
    world, end = world_of(tiles(n), static=True), 3 * n - 1.5
    return lambda: world.query(Polyline([(1.5, 1.5), (end, 1.5), (end, end)]))


@case(30, 300, 20)
def a_long_beam_that_barely_turns(n):
    world, beam = world_of(tiles(n), static=True), Rect(1.2, 1.4, 3 * n - 5, 0.1)
    return lambda: world.sweep(beam, (0, 0), turn=1e-6, pivot=(1.2, 1.4))


@case(300, 3000, 30)
def deep_contact_of_concave_polygons(n):
    a, b = rock(n), rock(n).at(0.5, 0.1, 0.3)
    return lambda: collide.contact(a, b)


@case(8, 32, 30)
def contact_of_two_blocks_of_tiles(n):
    a = Compound(tiles(n, 1.0))
    b = a.at(n / 4 + 0.3, n / 4 + 0.2)
    return lambda: collide.contact(a, b)


@case(500, 5000, 30)
def a_turning_sweep_of_concave_polygons(n):
    a, b = rock(n), rock(n).at(4, 0)
    return lambda: collide.sweep(b, (-4, 0), a, turn=0.1, pivot=(4, 0))
