"""Whole jobs from the examples, each beside the version that a shapely user would write."""

import math

import shapely

from benchmarks import scenes
from benchmarks.harness import Race, row
from collide import Polygon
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
    boxes, kerb = (planner.make_candidates(), planner.make_traffic()), planner.make_road()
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
    poses = packing.anneal(packing.Sheet(outlines, poses, side), poses, 30_000)

    def anneal(sheet):
        return lambda: packing.anneal(sheet(outlines, poses, side), poses, 5000)

    return Race(anneal(packing.Sheet), {"shapely": anneal(ShapelySheet)})
