"""`scan` of shapes, beside Embree 4 where it is installed, and a vectorised Numba loop."""

import math

import numpy as np
from numba import njit

from benchmarks import scenes
from benchmarks.casts import free_points, scenery
from benchmarks.harness import Entrant, Race, require, row, within
from benchmarks.native import embree
from collide import Compound, OBBs, World, scan

REACH = 30


def nearly_same_distances(ours, theirs):
    """Embree works in float32, so a few beams that graze may fall the other way."""
    wrong = ~np.isclose(ours, theirs, rtol=1e-3, atol=1e-2)
    require(wrong.mean() < 1e-3, f"{wrong.sum()} of {wrong.size} differ")


def static_world(shapes):
    world = World()
    world.add(shapes, static=True)
    return world


@row("scan: 50 boxes, 1,080 beams", 2, 50, 40, 1080, REACH)
@row("scan: 10,000 boxes, 360 beams", 2, 10_000, 800, 360, REACH)
@row("scan: 10,000 boxes, 360 beams, no range limit", None, 10_000, 800, 360, math.inf)
@row("scan: a World of 10,000 boxes, 360 beams", 2, 10_000, 800, 360, REACH, True)
def among_boxes(count, side, beam_count, reach, in_world=False):
    boxes = scenery(count, side)
    scene, beams = Compound(OBBs(boxes)), np.linspace(0, 2 * np.pi, beam_count, endpoint=False)
    places = free_points(scene, 100, side, radius=0.01)
    poses = np.c_[places, np.random.default_rng(4).uniform(-np.pi, np.pi, len(places))]
    world = static_world(OBBs(boxes))

    def ours():
        if in_world:
            return world.scan(*poses.T, beams, reach)
        return scan(scene, *poses.T, beams, reach)

    directions = scenes.directions((poses[:, 2:] + beams).ravel())
    ways = embree.ray_distances(boxes, places.repeat(beam_count, 0), directions, reach)
    peers = {name: Entrant(run, lambda found: found.clip(0, reach)) for name, run in ways.items()}
    return Race(Entrant(ours, np.ravel), peers, len(directions), nearly_same_distances)


@njit(cache=True, fastmath=True, error_model="numpy")
def scans_of_cars(cars, beams, reach):
    """From the first car of each scene: the slab test in each other car's frame, across beams."""
    out = np.full((len(cars), len(beams)), reach)
    cosines, sines = np.cos(beams), np.sin(beams)
    for scene in range(len(cars)):
        depths, ego = out[scene], cars[scene, 0]
        ego_cos, ego_sin = math.cos(ego[4]), math.sin(ego[4])
        for car in range(1, cars.shape[1]):
            dx, dy = ego[0] - cars[scene, car, 0], ego[1] - cars[scene, car, 1]
            cos, sin = math.cos(cars[scene, car, 4]), math.sin(cars[scene, car, 4])
            x, y = dx * cos + dy * sin, dy * cos - dx * sin
            c, s = ego_cos * cos + ego_sin * sin, ego_sin * cos - ego_cos * sin
            half_x, half_y = 0.5 * cars[scene, car, 2], 0.5 * cars[scene, car, 3]
            for k in range(len(beams)):
                per_x = 1 / (c * cosines[k] - s * sines[k])
                per_y = 1 / (s * cosines[k] + c * sines[k])
                wide_x, wide_y = half_x * abs(per_x), half_y * abs(per_y)
                enters = max(-x * per_x - wide_x, -y * per_y - wide_y, 0.0)
                leaves = min(-x * per_x + wide_x, -y * per_y + wide_y, depths[k])
                depths[k] = enters if enters <= leaves else depths[k]
    return out


@row("scan: 256 scenes of 20 cars, 64 beams", 2)
def traffic():
    cars = scenes.obbs(np.random.default_rng(1), 256 * 20, 60).reshape(256, 20, 5)
    cars[..., 2:4] = 4.5, 2
    beams, (x, y, _, _, angle) = np.linspace(-np.pi, np.pi, 64, endpoint=False), cars[:, 0].T
    return Race(
        lambda: scan(OBBs(cars), x, y, angle, beams, 50, ignore=0),
        {"Numba, vectorised": lambda: scans_of_cars(cars, beams, 50.0)},
        256 * 64,
        within(1e-8),
    )
