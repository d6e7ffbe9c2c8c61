"""Casts at a `World`, beside the same casts at a `Compound` of its static scene."""

import numpy as np

from benchmarks.casts import beams, free_points, random_directions, scenery
from benchmarks.harness import Entrant, Race, calls, row
from collide import Circle, Circles, Compound, OBBs, World, raycast, sweep


def both_scenes():
    boxes, world = OBBs(scenery()), World()
    world.add(boxes, static=True)
    return world, Compound(boxes)


def race(ours, theirs, items):
    def entrant(run):
        return Entrant(run, lambda hits: np.r_[hits[0].ravel(), hits.index.ravel()])

    return Race(entrant(ours), {"ourselves, a Compound": entrant(theirs)}, items)


@row("World casts: random rays among 10,000 boxes", 0.85, False)
@row("World casts: 360-beam lidar by raycast", 0.85, True)
def rays(is_lidar):
    world, scene = both_scenes()
    if is_lidar:
        arguments = free_points(scene, 100)[:, None], beams(360), 30
    else:
        arguments = free_points(scene, 36_000), random_directions(36_000)
    return race(lambda: world.raycast(*arguments), lambda: raycast(scene, *arguments), 36_000)


@row("World casts: swept circles among 10,000 boxes", 0.85)
def swept_circles():
    (world, scene), n = both_scenes(), 30_000
    balls, motions = Circles(*free_points(scene, n, radius=0.5).T, 0.5), 20 * random_directions(n)
    return race(lambda: world.sweep(balls, motions), lambda: sweep(balls, motions, scene), n)


@row("World casts: one ray a call", 0.85, False)
@row("World casts: one sweep a call", 0.85, True)
def single_calls(is_sweep):
    (world, scene), n = both_scenes(), 3000
    starts, ways = free_points(scene, n, radius=0.5).tolist(), (20 * random_directions(n)).tolist()
    starts = [Circle(x, y, 0.5) if is_sweep else (x, y) for x, y in starts]
    cases = list(zip(starts, map(tuple, ways), strict=True))

    def entrant(call, **names):
        return calls(call, cases, lambda hits: [hit[0] if hit else -1 for hit in hits], **names)

    if is_sweep:
        ours, theirs = "world.sweep({0}, {1})", "sweep({0}, {1}, scene)"
    else:
        ours, theirs = "world.raycast({0}, {1}, 30.0)", "raycast(scene, {0}, {1}, 30.0)"
    peer = entrant(theirs, sweep=sweep, raycast=raycast, scene=scene)
    return Race(entrant(ours, world=world), {"ourselves, a Compound": peer})
