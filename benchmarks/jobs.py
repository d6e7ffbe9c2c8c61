"""Whole jobs from the examples, each beside the version that a shapely user would write."""

import math

import numpy as np
import shapely

from benchmarks import scenes
from benchmarks.harness import Race, row
from collide import Polygon, Rect, World, contains
from examples import packing, planner


def shapely_first_collisions(candidates, traffic, road):
    ours, cars = (shapely.polygons(scenes.corners(boxes)) for boxes in (candidates, traffic))
    bad = ~shapely.covers(road, ours)
    for step in range(ours.shape[1]):
        _, crashed = shapely.STRtree(ours[:, step]).query(cars[:, step], "intersects")
        bad[crashed, step] = True
    return planner.first_true(bad)


@row("job: planner, 128 trajectories of 40 poses, 50 cars and a road", 20)
def plan():
    boxes, along = (planner.make_candidates(), planner.make_traffic()), np.linspace(-120, 320, 221)
    middle, half_width = np.column_stack([along, planner.bend(along)]), (0, 7)
    kerb = np.vstack([middle - half_width, (middle + half_width)[::-1]])
    road, prepared = Polygon(kerb), shapely.Polygon(kerb)
    shapely.prepare(prepared)
    return Race(
        lambda: planner.first_collisions(*boxes, road),
        {"shapely": lambda: shapely_first_collisions(*boxes, prepared)},
    )


def posed(vertices, x, y, angle):
    cos, sin = math.cos(angle), math.sin(angle)
    return vertices @ ((cos, sin), (-sin, cos)) + (x, y)


def shapely_at(geometry, x, y, angle):
    return shapely.transform(geometry, lambda vertices: posed(vertices, x, y, angle))


class Sheet:
    def __init__(self, outlines, poses, side):
        self.border = Rect(0, 0, side, side)
        self.pieces = [Polygon(outline) for outline in outlines]
        self.world = World()
        self.ids = [
            self.world.add(piece, x=x, y=y, angle=angle)
            for piece, (x, y, angle) in zip(self.pieces, poses, strict=True)
        ]

    def try_move(self, i, x, y, angle):
        placed, id_ = self.pieces[i].at(x, y, angle), self.ids[i]
        if not contains(self.border, placed):
            return False
        if len(self.world.query(placed, ignore=id_, touching=False)):
            return False
        self.world.move(id_, x, y, angle)
        return True


def anneal(sheet, poses, moves):
    """The poses after shaking the pieces down, one at a time, ever more gently."""
    rng = np.random.default_rng(1)
    heat = np.geomspace(1, 0.05, moves)
    shakes = rng.normal(0, 0.4, (moves, 3)) * heat[:, None]
    # Metropolis's rule, with height as the energy: a rise is taken only now and then.
    taken = shakes[:, 1] < rng.exponential(0.05 * heat)
    chosen = rng.integers(0, len(poses), moves)

    poses = list(poses)
    for i, (dx, dy, turn) in zip(chosen[taken].tolist(), shakes[taken].tolist(), strict=True):
        x, y, angle = poses[i]
        pose = x + dx, y + dy, angle + turn
        if sheet.try_move(i, *pose):
            poses[i] = pose
    return poses


class ShapelySheet:
    """An STRtree cannot change, so the neighbours come from an array of bounds."""

    def __init__(self, outlines, poses, side):
        self.outlines, self.side = outlines, side
        self.placed = shapely.polygons(
            [posed(outline, *pose) for outline, pose in zip(outlines, poses, strict=True)]
        )
        self.bounds = shapely.bounds(self.placed).T.copy()
        shapely.prepare(self.placed)

    def try_move(self, i, x, y, angle):
        placed = shapely.polygons(posed(self.outlines[i], x, y, angle))
        left, low, right, high = bounds = shapely.bounds(placed).tolist()
        if min(left, low) < 0 or max(right, high) > self.side:
            return False
        lefts, lows, rights, highs = self.bounds
        near = (lefts <= right) & (rights >= left) & (lows <= high) & (highs >= low)
        near[i] = False
        others = self.placed[near]
        # The prepared test is the quick one, so only its hits are asked about their interiors.
        for other in others[shapely.intersects(others, placed)]:
            if not shapely.touches(other, placed):
                return False
        shapely.prepare(placed)
        self.placed[i], self.bounds[:, i] = placed, bounds
        return True


@row("job: packing 200 concave outlines by annealing", 10)
def pack():
    outlines, (poses, side) = packing.make_outlines(200), packing.loose_layout(200)
    # Start half-way through a run: early on, the pieces are too far apart to be in the way.
    poses = anneal(Sheet(outlines, poses, side), poses, 30_000)

    def job(sheet):
        return lambda: anneal(sheet(outlines, poses, side), poses, 5000)

    return Race(job(Sheet), {"shapely": job(ShapelySheet)})
