"""One scene, and every query on it, with the same inputs on every machine and in every version.

Its numbers come from `random()`, whose stream Python keeps, by arithmetic that IEEE 754 fixes.
"""

import copy
import pickle
import random
from itertools import product

import numpy as np

import collide
from collide import Circle, Compound, Intersection2D, Points, Polygon, Polygons, Polyline, Shapes
from support.answers import QUERIES
from support.generators import ARRAY_TYPES, FIELDS, PRIMITIVES

QUARTER_TURN = 1.5707963267948966


class Scene:
    """On the grid shapes touch and tie; off it every operation rounds."""

    def __init__(self, on_grid, rows=140, workers=1):
        self.random, self.on_grid, self.workers = random.Random(7).random, on_grid, workers
        self.rows = rows
        self.arrays = [self.primitives(kind, rows) for kind in PRIMITIVES]
        self.arrays += [Polygons([self.ring(sides) for _ in range(rows)]) for sides in (3, 6)]
        self.outline = Polygon(self.ring(120, 12), [self.ring(5)])
        self.level = Compound(self.primitives(collide.Rect, 2 * rows, 14))
        self.singles = [array[row] for array in self.arrays for row in (0, 1)]
        self.singles += [Polygon(self.numbers(7, 2)), Polyline(self.ring(5))]
        self.singles += [Compound([Compound(self.singles[3:6]), self.singles[-4]]), self.outline]
        self.arrays.append(self.singles[-5].at(*self.numbers(2, rows), self.angles(rows)))

    def numbers(self, *shape, reach=3):
        values = np.reshape([2 * self.random() - 1 for _ in range(np.prod(shape))], shape) * reach
        return np.round(2 * values) / 2 if self.on_grid else values

    def angles(self, count):
        return self.numbers(count) * (QUARTER_TURN if self.on_grid else 2)

    def directions(self, count):
        vectors = self.numbers(count, 2)
        return np.where(vectors.any(axis=1, keepdims=True), vectors, 1)

    def ring(self, sides, radius=2):
        spokes = Polygon.regular(0, 0, radius, sides).vertices
        ring = spokes * [[0.6 + 0.4 * self.random()] for _ in spokes] + self.numbers(2)
        return np.round(2 * ring) / 2 if self.on_grid else ring

    def primitives(self, kind, count, reach=3):
        def column(name):
            if name in ("width", "height", "radius"):
                return abs(self.numbers(count, reach=2))
            return self.angles(count) if name == "angle" else self.numbers(count, reach=reach)

        return ARRAY_TYPES[kind](np.column_stack([column(name) for name in FIELDS[kind]]))

    def placements(self):
        for shape in self.singles:
            yield shape.at(0.1, 0.2, 0.3, 1.7).bounds
            yield pickle.loads(pickle.dumps(shape)).bounds
        yield from (array.bounds for array in self.arrays)
        yield Polygon.hull(self.numbers(50, 2)).vertices
        yield Polygon.sector(1, 2, 3, 0.4, 2).vertices
        yield Polygon.ellipse(1, 2, 3, 4).vertices

    def pieces(self):
        for polygon, most in product((self.outline, Polygon(self.numbers(12, 2))), (None, 4)):
            yield Shapes(polygon.convex_parts(most)).bounds

    def operands(self):
        """Every pair of arrays, each single shape against an array, and all single shapes."""
        yield from ((a[1:], b[:-1]) for a, b in product(self.arrays, repeat=2))
        yield from ((shape, self.arrays[3]) for shape in [*self.singles, self.level])
        yield Shapes(self.singles)[:, None], Shapes(self.singles[:-1])

    def measured(self, name):
        return (QUERIES[name](a, b, workers=self.workers) for a, b in self.operands())

    def contains(self):
        yield from (collide.contains(a, b[::-1]) for a, b in product(self.arrays, repeat=2))
        yield from (collide.contains(self.outline, array) for array in self.arrays)
        points = Points(self.numbers(20 * self.rows, 2, reach=14))
        yield from (collide.contains(shape, points) for shape in (self.outline, self.level))

    def measures(self):
        for a, b in self.operands():
            yield collide.iou(a, b, workers=self.workers)
            yield from collide.signed_distance(a, b, max_distance=2, workers=self.workers)
        yield from (shapes.area for shapes in (*self.arrays, Shapes(self.singles), self.level))
        points, circles, _, boxes, *_ = self.arrays
        yield collide.overlap_area(boxes[:, None], boxes, workers=self.workers)
        yield collide.contains(self.level, boxes)
        yield from collide.signed_distance(Compound(circles[:8]), points)
        for shapes, k in product((points, circles, boxes), (1, 5)):
            yield from collide.nearest(shapes, k=k, workers=self.workers)
        yield collide.nms(boxes, self.numbers(self.rows), 0.3)

    def rays(self):
        origins, directions = self.numbers(self.rows, 2, reach=6), self.directions(self.rows)
        for target in (*self.arrays, *self.singles, self.level):
            yield from collide.raycast(target, origins, directions, workers=self.workers)
            yield from collide.raycast(target, (7, 0.5), directions, 9)

    def sweeps(self, turn=0):
        motions = self.numbers(12, 2, reach=6) - (6, 0)
        for mover, target in product(self.singles[:-1:2], (*self.singles[1::2], self.level)):
            yield from collide.sweep(mover.at(6, 0), motions, target, turn=turn, pivot=(6, 1))

    def pairs(self):
        crowds = [self.primitives(kind, 5 * self.rows, 30) for kind in PRIMITIVES]
        for a, b in zip(crowds, [*crowds[1:], Shapes(self.singles)], strict=True):
            yield collide.pairs(a, workers=self.workers)
            yield collide.pairs(a, b, margin=0.5)
        yield collide.pairs(collide.Circles(abs(self.numbers(6, 30, 3))), touching=False)

    def world(self):
        world = collide.World()
        world.add(self.level.parts, static=True)
        movers = world.add([*self.singles[:-1], *self.arrays[1][:20]])
        for _ in range(3):
            world.move(movers, *self.numbers(2, len(movers), reach=16), self.angles(len(movers)))
            yield from world.step(workers=self.workers)
            world = copy.copy(world)
        origins, directions = self.numbers(self.rows, 2, reach=20), self.directions(self.rows)
        yield world.query(self.arrays[5])
        yield from world.nearest(Points(origins), 3)
        yield from world.raycast(origins, directions)
        yield from world.raycast_all(origins, directions)[1]
        yield from world.sweep(Circle(0, 0, 0.5).at(*origins.T), directions)
        for mover, motion in zip(movers[:16], self.numbers(16, 2, reach=9), strict=True):
            yield world.slide(mover, motion).position
        world.remove(movers[::2])
        yield from pickle.loads(pickle.dumps(world)).step()

    def scans(self):
        x, y = self.numbers(2, self.rows, reach=20)
        poses = x, y, self.angles(self.rows), np.arange(-35, 35) / 8
        for scene in (self.level, *self.singles, *self.arrays):
            yield collide.scan(scene, *poses, 25, workers=self.workers)

    def grids(self):
        size, corner = (0.5, -20) if self.on_grid else ((0.3, 0.31), -12.1)
        ground = collide.Grid(self.numbers(80, 90) > 2.8, size, corner, corner)
        ground = ground.fill(self.singles[-4].at(4, 4)).carve(Circle(4, 4, 1.5))
        mask = collide.Grid(self.numbers(5, 4) > 0, size)
        x, y, angles = *self.numbers(2, self.rows, reach=9), self.angles(self.rows)
        yield ground.cells
        yield from collide.raycast(ground, np.c_[x, y], self.directions(self.rows))
        yield collide.scan(ground, x[:4], y[:4], angles[:4], angles, 9)
        for shapes in (*self.arrays[:7], mask.at(x, y), mask.at(x, y, angles)[:9]):
            yield from (query(ground, shapes, workers=self.workers) for query in QUERIES.values())
            yield collide.contains(collide.Grid(~ground.cells, size, corner, corner), shapes)
            yield from collide.sweep(shapes[:9], (5, 2), ground)

    def cocos(self):
        p, q, r, s = (Points(self.numbers(self.rows, 2)) for _ in range(4))
        rects, polygons = self.arrays[2], self.arrays[7]
        yield Intersection2D.circleCircle(p, 1, q, 1.5)
        yield Intersection2D.lineLine(p, q, r, s)
        yield Intersection2D.lineRect(p, q, rects)
        yield Intersection2D.linePolygon(p, q, polygons)
        yield Intersection2D.pointInPolygon(p, polygons)
        yield Intersection2D.polygonCircle(polygons, p, 1)
        yield Intersection2D.rectPolygon(rects[0], self.ring(9))
        yield Intersection2D.pointLineDistance(p, q, r, False)

    def answers(self, topic):
        """A list of arrays. It depends on the topic, and not on what was asked before."""
        scene = copy.copy(self)
        scene.random = random.Random(11).random
        if topic in QUERIES:
            return list(scene.measured(topic))
        return list(scene.sweeps(2.5) if topic == "turns" else getattr(scene, topic)())


TOPICS = [
    *QUERIES,
    *("contains", "rays", "sweeps", "turns", "pairs", "world", "cocos", "placements", "pieces"),
    "measures",
    "grids",
    "scans",
]


def as_bytes(answers):
    """Little-endian doubles, with one NaN and one zero."""
    arrays = [np.asarray(answer, float) for answer in answers]
    numbers = np.concatenate([np.append(array.shape, array) for array in arrays])
    return np.where(np.isnan(numbers), -1e300, numbers + 0.0).astype("<f8").tobytes()
