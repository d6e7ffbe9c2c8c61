"""What a pose of a large shape costs.

The rows on real nesting instances need the folder that `COLLIDE_REFERENCE` names.
"""

import json
import math
import os
from pathlib import Path

import numpy as np
import shapely

import collide
from benchmarks.growth import rock, world_of
from benchmarks.harness import Entrant, Figure, Race, row
from benchmarks.memory import in_new_interpreter, peak_growth
from collide import Polygon, Shapes


def of_poses(vertices):
    rng = np.random.default_rng(0)
    x, y = rng.uniform(0, 120, (2, 1000))

    def play(outline):
        world = world_of(outline, x=x, y=y, angle=x)
        world.step()
        world.raycast(np.c_[x, y] + 2, (1, 1))
        return 0

    outline = rock(vertices)
    return Figure(peak_growth(lambda: play(rock(50)), lambda: play(outline)) / 1e6, "MB")


row("memory: World, 1,000 poses of a 10,000-gon", 5, of_poses, 10_000)(in_new_interpreter)


def nesting(path):
    """A part is tried at a pose on a sheet that holds 200 others."""
    items = json.loads(path.read_text(encoding="utf-8"))["items"]
    outlines = [np.array(item["shape"]["data"], float) for item in items]
    parts = [Polygon(outline) for outline in outlines]
    side = math.sqrt(200 * np.mean([shapely.Polygon(outline).area for outline in outlines]) / 0.6)
    rng = np.random.default_rng(0)

    def poses(count):
        columns = rng.integers(len(parts), size=count), *rng.uniform(0, side, (2, count))
        return list(zip(*map(np.ndarray.tolist, (*columns, rng.uniform(0, 7, count))), strict=True))

    sheet = Shapes([parts[k].at(x, y, angle) for k, x, y, angle in poses(200)])
    tree = shapely.STRtree([shapely.Polygon(part.vertices) for part in sheet])
    trials = poses(200)

    def ours():
        return [collide.intersects(parts[k].at(x, y, angle), sheet) for k, x, y, angle in trials]

    def theirs():
        found = []
        for k, x, y, angle in trials:
            cos, sin = math.cos(angle), math.sin(angle)
            placed = shapely.polygons(outlines[k] @ [[cos, sin], [-sin, cos]] + (x, y))
            found.append(tree.query(placed, "intersects"))
        return found

    peer = Entrant(theirs, read=lambda found: [np.isin(np.arange(200), hits) for hits in found])
    return Race(ours, {"shapely": peer}, len(trials))


if folder := os.environ.get("COLLIDE_REFERENCE"):
    for instance in sorted(Path(folder, "nesting").glob("*.json")):
        row(f"nesting: place a part of {instance.stem} among 200", 20, instance)(nesting)
