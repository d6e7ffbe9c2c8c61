"""`pairs` and `World`, on crowds of every kind."""

from functools import lru_cache
from itertools import cycle, product

import numpy as np
import shapely

import collide
from benchmarks import scenes
from benchmarks.all_pairs import same_rows
from benchmarks.harness import Race, Row, calls, within
from benchmarks.matrix.kinds import KINDS, scatter
from benchmarks.matrix.queries import CALLS, as_tuples, motions

CROWD = 1000
SIDE = 2.5 * np.sqrt(CROWD)


def pairs(a, b, n):
    a_rows, b_rows = scatter(a, b, n, n, 2.5 * np.sqrt(n))
    first, second = a.wrap(a_rows), b.wrap(b_rows)
    others = {}
    if not (a.round or b.round):
        probes, held = a.core(a_rows), b.core(b_rows)
        others["shapely, ready"] = lambda: shapely.STRtree(held).query(probes, "intersects").T
    return Race(lambda: collide.pairs(first, second), others, check=same_rows)


@lru_cache(maxsize=1)
def still_world(kind):
    """A world whose ids are the shapes' row numbers, and the same shapes in shapely's index."""
    rows = scenes.crowd(kind.rows, CROWD)
    world = collide.World()
    ids = world.add(kind.wrap(rows))
    return world, ids[0], shapely.STRtree(kind.core(rows))


def probes(kind):
    return kind.rows(np.random.default_rng(7), CALLS, SIDE)


def one_each(shapes):
    return [(shape,) for shape in shapes]


def query(probe, held):
    world, first_id, tree = still_world(held)
    rows = probes(probe)
    ours = calls(
        "world.query({0})",
        one_each(probe.singles(rows)),
        read=lambda found: np.concatenate(found) - first_id,
        world=world,
    )
    peer = calls(
        "tree.query({0}, 'intersects')",
        one_each(probe.core(rows)),
        read=lambda found: np.concatenate([np.sort(ids) for ids in found]),
        tree=tree,
    )
    return Race(ours, {} if probe.round or held.round else {"shapely STRtree": peer})


def nearest(probe, held):
    world, _, tree = still_world(held)
    rows = probes(probe)
    ours = calls(
        "world.nearest({0})",
        one_each(probe.singles(rows)),
        read=lambda found: [each.distances[0] for each in found],
        world=world,
    )
    geometries = probe.core(rows)
    peer = calls(
        "tree.nearest({0})",
        one_each(geometries),
        read=lambda found: shapely.distance(geometries, tree.geometries[found]),
        tree=tree,
    )
    others = {} if probe.round or held.round else {"shapely STRtree": peer}
    return Race(ours, others, check=within(1e-9))


def sweep(probe, held):
    cases = list(zip(probe.singles(probes(probe)), as_tuples(motions(CALLS)), strict=True))
    return Race(calls("world.sweep({0}, {1})", cases, world=still_world(held)[0]), {})


def cast(held, method):
    origins = scenes.points(np.random.default_rng(7), CALLS, SIDE)
    cases = list(zip(as_tuples(origins), as_tuples(motions(CALLS)), strict=True))
    return Race(calls(f"world.{method}({{0}}, {{1}}, 10.0)", cases, world=still_world(held)[0]), {})


def moving_world(kind):
    """A crowd of shapes that were added about (0, 0), so that they can be posed."""
    rng = np.random.default_rng(2)
    shapes, places = kind.wrap(kind.rows(rng, CROWD, 0)), scenes.points(rng, CROWD, SIDE)
    world = collide.World()
    return world, world.add(shapes, x=places[:, 0], y=places[:, 1]), places, shapes


def add_and_remove(kind):
    world, _, _, shapes = moving_world(kind)
    cases = one_each(shapes[:CALLS])
    return Race(calls("world.remove(world.add({0}))", cases, world=world), {})


def add_and_remove_many(kind):
    world, _, places, shapes = moving_world(kind)
    x, y = places.T
    return Race(lambda: world.remove(world.add(shapes, x=x, y=y)), {}, CROWD)


def move_and_step(kind):
    world, ids, places, _ = moving_world(kind)
    drift = motions(CROWD) / 40
    poses = cycle([(*(places + drift * frame).T, frame / 50) for frame in (0, 1, 2, 3, 2, 1)])

    def frame():
        world.move(ids, *next(poses))
        world.step()

    return Race(frame, {}, CROWD)


def slide(kind):
    """One mover among separate tiles, put back before each slide."""
    rng = np.random.default_rng(2)
    world = collide.World()
    world.add(collide.Rects(scenes.tiles(CROWD) * [6, 6, 3, 3]), static=True)
    mover = world.add(kind.singles(kind.rows(rng, 1, 0))[0])
    starts = 6 * rng.integers(0, 50, (CALLS, 2)) + 4.5
    cases = list(zip(*starts.T.tolist(), as_tuples(motions(CALLS) * 2), strict=True))
    form = "(world.move(mover, {0}, {1}), world.slide(mover, {2}))"
    return Race(calls(form, cases, world=world, mover=mover), {})


def rows(full):
    for held, probe in product(KINDS, KINDS):
        title = f"{probe.name}/{held.name}"
        for n in (1, 50, CROWD, 10_000) if full else (CROWD,):
            yield Row(f"pairs {title} n={n:,}", 1, pairs, (probe, held, n))
        for function in (query, nearest, sweep):
            yield Row(f"World {function.__name__} {title}", 1, function, (probe, held))
    for kind in KINDS:
        for method in ("raycast", "raycast_all"):
            yield Row(f"World {method} {kind.name}", 1, cast, (kind, method))
        for function in (add_and_remove, add_and_remove_many, move_and_step, slide):
            yield Row(f"World {function.__name__} {kind.name}", 1, function, (kind,))
