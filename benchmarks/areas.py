"""`iou`, `overlap_area` and `nms`."""

import json
import os
from pathlib import Path

import numpy as np
import powerboxes
import shapely

from benchmarks import measure_loops, scenes
from benchmarks.harness import Entrant, Race, require, row, within
from collide import OBBs, Polygon, Polygons, iou, nms, overlap_area


def in_degrees(boxes):
    return np.column_stack([boxes[:, :4], np.degrees(boxes[:, 4])])


@row("iou: 100,000 OBB pairs", 8)
def box_rows():
    a, b = scenes.couples(scenes.obbs, 100_000, side=1.5)
    clip = {"Numba clip": lambda: measure_loops.box_ious(a, b)}
    return Race(lambda: iou(OBBs(a), OBBs(b)), clip, len(a), within(1e-9))


@row("iou: a dense matrix of 300 x 300 OBBs", 15, 300, 1.5)
@row("iou: a sparse matrix of 1,000 x 1,000 OBBs", 2, 1000, 100)
def box_matrix(n, side):
    a, b = scenes.couples(scenes.obbs, n, side)
    ready = in_degrees(a), in_degrees(b)
    peer = Entrant(lambda: powerboxes.rotated_iou_distance(*ready), read=lambda gaps: 1 - gaps)
    return Race(lambda: iou(OBBs(a[:, None]), OBBs(b)), {"powerboxes": peer}, check=within(1e-6))


@row("nms: 10,000 OBBs in 200 clusters", 4, 200)
@row("nms: 10,000 scattered OBBs", 4, 10_000)
def suppression(objects):
    rng, n = np.random.default_rng(3), 10_000  # powerboxes panics on the boxes of some seeds
    boxes = scenes.crowd(scenes.obbs, objects)[np.arange(n) % objects]
    boxes[:, :2] *= 2 if objects < n else 1
    boxes, scores = rng.permutation(boxes + rng.normal(0, 0.08, (n, 5))), rng.uniform(0.1, 1, n)
    ready = in_degrees(boxes)
    peer = {"powerboxes' R-tree": lambda: powerboxes.rtree_rotated_nms(ready, scores, 0.5, 0)}
    return Race(lambda: nms(OBBs(boxes), scores, 0.5), peer)


@row("overlap_area: concave 24-gons", 16, 24)
@row("overlap_area: concave 100-gons", 9, 100)
@row("overlap_area: concave 1,000-gons", 5, 1000)
def concave_rows(vertices):
    rng, n = np.random.default_rng(1), 24_000 // vertices
    a, b = (
        np.array([scenes.blob(rng, vertices, 1) for _ in range(n)])
        + scenes.points(rng, n, 1)[:, None]
        for _ in range(2)
    )
    ready = shapely.polygons(a), shapely.polygons(b)
    peer = {"shapely, ready": lambda: shapely.area(shapely.intersection(*ready))}
    return Race(lambda: overlap_area(Polygons(a), Polygons(b)), peer, n, within(1e-9))


def nesting_parts(name):
    """The outlines of a real nesting instance, each about its centre, and its height."""
    path = Path(os.environ["COLLIDE_REFERENCE"], "nesting", f"{name}.json")
    instance = json.loads(path.read_text(encoding="utf-8"))
    rings = [
        np.array(item["shape"]["data"]) for item in instance["items"] for _ in range(item["demand"])
    ]
    return [ring - (ring.min(0) + ring.max(0)) / 2 for ring in rings], instance["strip_height"]


class OurSheet:
    def __init__(self, rings, places):
        self.parts = [Polygon(ring) for ring in rings]
        self.placed = [part.at(*place) for part, place in zip(self.parts, places, strict=True)]

    def place(self, i, x, y, flipped):
        return self.parts[i].at(x, y, np.pi * flipped)

    def cost(self, i, shape):
        return sum([overlap_area(shape, other) for other in self.placed[:i] + self.placed[i + 1 :]])

    def accept(self, i, shape):
        self.placed[i] = shape


class ShapelySheet:
    def __init__(self, rings, places):
        self.rings = rings
        self.placed = np.array([self.place(i, *place, False) for i, place in enumerate(places)])
        self.bounds = shapely.bounds(self.placed)

    def place(self, i, x, y, flipped):
        return shapely.polygons((-self.rings[i] if flipped else self.rings[i]) + (x, y))

    def cost(self, i, shape):
        min_x, min_y, max_x, max_y = shape.bounds
        near = ((self.bounds[:, :2] < (max_x, max_y)) & (self.bounds[:, 2:] > (min_x, min_y))).all(
            1
        )
        near[i] = False
        return shapely.area(shapely.intersection(shape, self.placed[near])).sum()

    def accept(self, i, shape):
        self.placed[i], self.bounds[i] = shape, shape.bounds


def local_search(sheet_type, rings, height, rounds=10, tries=10):
    """Moves parts, one at a time, to the nearby pose with the least overlap. Gives what is left."""
    rng = np.random.default_rng(1)
    width = sum(shapely.Polygon(ring).area for ring in rings) / 0.75 / height
    places = rng.uniform(0, (width, height), (len(rings), 2))
    sheet = sheet_type(rings, places.tolist())
    for i in rng.integers(len(rings), size=rounds * 10).tolist():
        least = sheet.cost(i, sheet.placed[i])
        moves = np.clip(places[i] + rng.normal(0, height / 20, (tries, 2)), 0, (width, height))
        for attempt, (x, y) in enumerate(moves.tolist()):
            shape = sheet.place(i, x, y, attempt % 2)
            if (cost := sheet.cost(i, shape)) < 0.999 * least:
                least, places[i] = cost, (x, y)
                sheet.accept(i, shape)
    return sum(sheet.cost(i, shape) for i, shape in enumerate(sheet.placed))


def nesting(name):
    rings, height = nesting_parts(name)

    def check(ours, theirs):
        require(abs(ours - theirs) < 1e-6 * theirs, f"overlaps of {ours} and {theirs} are left")

    peer = {"shapely": lambda: local_search(ShapelySheet, rings, height)}
    return Race(lambda: local_search(OurSheet, rings, height), peer, check=check)


if os.environ.get("COLLIDE_REFERENCE"):
    for instance in ("gardeyn2", "swim"):
        row(f"overlap_area: a local search on the nesting instance {instance}", 10, instance)(
            nesting
        )
