"""Box2D 3, from the static library and the headers that the `pyb2d3` wheel holds.

It always gets its shapes ready, in its own structs and in float32. The queries here return the work
to time.
"""

from functools import cache
from importlib.metadata import files

import numpy as np

from benchmarks import scenes
from benchmarks.native import build, call, floats, job

NAME = "Box2D 3 in C, ready"
MOST_VERTICES = 8


@cache
def loops():
    found = {path.name: path.locate() for path in files("pyb2d3")}
    return build("box2d", f"-I{found['box2d.h'].parents[1]}", found["libbox2d.a"])


def polygons(rings):
    padded = np.zeros((len(rings), MOST_VERTICES, 2), np.float32)
    for row, ring in zip(padded, rings, strict=True):
        row[: len(ring)] = ring
    counts = np.array([len(ring) for ring in rings], np.intc)
    return call(loops().make_polygons, len(rings), padded, counts)


def prepared(make, a, b, *arrays):
    return call(make, len(a), polygons(a), polygons(b), *map(floats, arrays))


def polygon_normals(a, b):
    return job(loops().collide_polygons, (len(a), 2), polygons(a), polygons(b))


def circle_normals(a, b):
    return job(loops().collide_circles, (len(a), 2), floats(a), floats(b))


def distances(a, b):
    return job(loops().find_distances, len(a), prepared(loops().make_distances, a, b))


def sweep_fractions(a, motions, b):
    return job(loops().cast_shapes, len(a), prepared(loops().make_casts, a, b, motions))


def turning_fractions(a, motions, b, turns, pivots):
    inputs = prepared(loops().make_impacts, a, b, motions, turns, pivots)
    return job(loops().find_impacts, len(a), inputs)


def scene_fractions(boxes, origins, motions, radius):
    """Of rays, or of circles, that are cast at OBB rows. A miss is infinity."""
    scene = call(loops().make_scene, len(boxes), polygons(scenes.corners(boxes)))
    return job(loops().cast_at_scene, len(origins), scene, floats(origins), floats(motions), radius)


def slide_positions(boxes, capsule, start, motions):
    """Of one capsule that makes each of the motions in turn, among OBB rows."""
    walls = polygons(scenes.corners(boxes))
    level = call(loops().make_simulation, 0, None, None, len(boxes), walls)
    arguments = map(floats, (capsule, start, motions))
    return job(loops().slide_capsule, (len(motions), 2), level, *arguments)
