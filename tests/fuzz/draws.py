"""Degenerate and extreme inputs. The numbers of one case recur, so its shapes touch and align."""

import copy
import math
import random
from fractions import Fraction

import numpy as np
from support.generators import ARRAY_TYPES, FIELDS, PRIMITIVES

from collide import Compound, Grid, Polygon, Polygons, Polyline, Shapes

LIMIT = 1e50
EXTREMES = [0.0, 1.0, 0.1, 1e-9, 1e9, 2.0**31, 2.0**53, 3.5e38, 1e-25, 1e25, 1e49, LIMIT]
TINY = [5e-324, 2.2250738585072014e-308, 1e-300, 1e-200, 1e-162, 1e-100, 1e-77, 1e-51]
ANGLES = [0.0, math.pi / 2, math.pi, -math.pi / 2, math.pi / 4, 1e-16, 1e-8, 2 * math.pi, 1e8]
JUNK = [
    *(math.nan, math.inf, -math.inf, 1.1e50, -1e308, -1, 0, 2**31, 2**63, 2**64, -(2**63), 10**400),
    *(None, True, "", "1", "{1,2}", b"12", 1j, Fraction(1, 3), ..., slice(1), object, len),
    *((), [], {}, (1,), (1, 2), [1, 2, 3], [[]], [[1, 2], [3]], [(0, 0)] * 3, {"x": 1}, {1, 2}),
    *(np.empty(0), np.empty((0, 2)), np.empty((2, 0)), np.array(1.0), np.ones((1,) * 32)),
    *(np.array([None, 1]), np.array(["a"]), np.full((2, 2), np.nan), np.ma.masked_all((3, 2))),
    *(np.float16(1), np.uint64(2**64 - 1), np.int8(-1), np.ones((3, 3), bool), range(2)),
]


class Draws(random.Random):
    def __init__(self, seed):
        super().__init__(seed)
        self.is_exact = self.random() < 0.8  # whether it keeps above the sizes that may underflow
        self.extremes = EXTREMES + ([] if self.is_exact else TINY * 2)
        self.extreme_share = self.choice([0, 0, 0.05, 0.5])
        self.unit = self.choice([1, 1, 0.1, self.choice(self.extremes[1:]) / 16])
        self.centre = self.choice([0, 0, 0, 1e3, 1e9, 1e15, 2.0**53]) * self.unit
        self.loose_share = self.choice([0, 0.2, 1])
        self.nudged_share = self.choice([0, 0, 0.3])

    def chance(self, share):
        return self.random() < share

    def size(self):
        if self.chance(self.extreme_share):
            return self.choice(self.extremes) * self.choice([-1, 1])
        steps = self.uniform(-4, 4) if self.chance(self.loose_share) else self.randint(-4, 4)
        return self.nudged(steps * self.unit)

    def nudged(self, value):
        if self.chance(self.nudged_share) and (value or not self.is_exact):
            value = math.nextafter(value, self.choice([-math.inf, math.inf]))
        return max(-LIMIT, min(value, LIMIT))

    def coordinate(self):
        return self.nudged(self.centre + self.size())

    def angle(self):
        return self.nudged(self.choice([0.0, self.choice(ANGLES), self.uniform(-7, 7)]))

    def point(self):
        return self.coordinate(), self.coordinate()

    def vector(self):
        return self.size(), self.size()

    def direction(self):
        x, y = self.vector()
        return (x, y) if x or y else (self.choice([5e-324, 1, 1e308]), 0.0)

    def pose(self):
        return self.size(), self.size(), self.angle()

    def field(self, name):
        if name == "radius":
            return abs(self.size())
        draw = {"angle": self.angle, "width": self.size, "height": self.size}
        return draw.get(name, self.coordinate)()

    def fields(self, kind):
        return [self.field(name) for name in FIELDS[kind]]

    def ring(self, count=None):
        count = count or self.choice([3, 3, 4, 4, 5, 6, 8, 9, 17, 40])
        points = [self.point() for _ in range(count)]
        if count > 9 or self.chance(0.5):  # star-shaped, so that few edges cross
            x, y = np.mean(points, axis=0).tolist()
            points.sort(key=lambda p: math.atan2(p[1] - y, p[0] - x))
        return points

    def grid(self):
        """Its sides are often near 64 cells, the width of a word of bits."""
        sides = [self.choice([0, 1, 2, 3, 5, 8]), self.choice([1, 2, 3, 4, 5, 8, 9, 63, 65])]
        self.shuffle(sides)
        share = self.choice([0.1, 0.5, 0.9, 1])
        cells = np.reshape([self.chance(share) for _ in range(math.prod(sides))], sides).astype(
            bool
        )
        cell_size = self.choice([self.unit, (abs(self.size()), abs(self.size()))])
        try:
            return Grid(cells, cell_size, *self.point())
        except ValueError:  # its cells have no size, or reach past the limit
            return Grid(cells)

    def shape(self, depth=0):
        kind = self.choice([*PRIMITIVES, Polygon, Polygon, Polyline, Compound, Grid])
        if kind is Grid:
            return self.grid()
        if kind is Compound and depth < 2:
            count = self.choice([0, 1, 2, 3] if depth else [0, 1, 2, 3, 5, 20])
            return Compound([self.shape(depth + 1) for _ in range(count)])
        if kind in PRIMITIVES:
            return kind(*self.fields(kind))
        if kind is Polyline:
            return Polyline(self.ring()[self.randrange(2) :])
        if self.chance(0.3):
            return Polygon.hull(self.ring())
        return Polygon(self.ring(), [self.ring(4) for _ in range(self.choice([0, 0, 0, 1, 2]))])

    def array(self, count):
        """An array of shapes of any form, whose rows are valid unless a pose takes them too far."""
        kind = self.choice([*PRIMITIVES, Polygons, Shapes, "placed"])
        where = np.array([self.chance(0.7) for _ in range(count)]) if self.chance(0.2) else None
        if kind is Shapes:
            return Shapes([self.shape(1) for _ in range(count)], where=where)
        if kind is Polygons:
            sides = self.choice([3, 4, 8, 9])
            rings = np.reshape([self.ring(sides) for _ in range(count)], (count, sides, 2))
            return Polygons(rings, where=where)
        if kind == "placed":
            poses = np.reshape([self.pose() for _ in range(count)], (count, 3))
            return self.shape(1).at(*poses.T, where=where)
        rows = np.reshape([self.fields(kind) for _ in range(count)], (count, len(FIELDS[kind])))
        return ARRAY_TYPES[kind](*([rows] if self.chance(0.5) else rows.T), where=where)

    def count(self):
        return self.choice([0, 1, 2, 3, 5, 5, 9, 9, 33, 129])

    def junk(self):
        return self.shape(1) if self.chance(0.1) else copy.deepcopy(self.choice(JUNK))

    def spoiled(self, value):
        """A copy of a tree of lists, tuples and dicts, with one place changed."""
        if isinstance(value, np.ndarray) and value.size and self.chance(0.7):
            value = value.astype(float if value.dtype != object else object)
            value.flat[self.randrange(value.size)] = self.choice(JUNK[:6])
            return value
        if not isinstance(value, list | tuple | dict) or not value or self.chance(0.1):
            return self.junk() if self.chance(0.7) else self.size()
        changed = dict(value) if isinstance(value, dict) else list(value)
        key = self.choice(list(changed) if isinstance(value, dict) else range(len(changed)))
        if self.chance(0.1):
            del changed[key]
        elif self.chance(0.1) and isinstance(changed, list):
            changed.insert(key, changed[key])
        else:
            changed[key] = self.spoiled(changed[key])
        return tuple(changed) if isinstance(value, tuple) else changed

    def spoiled_arguments(self, arguments):
        place = self.randrange(len(arguments))
        return [*arguments[:place], self.spoiled(arguments[place]), *arguments[place + 1 :]]

    def spoiled_bytes(self, data):
        start = self.randrange(len(data))
        stop = start + self.choice([0, 1, 1, 4, 40, len(data)])
        other = self.randrange(len(data))
        pieces = [b"", self.randbytes(1), data[other : other + 30], b"9e999", b"\xff" * 8, b"-"]
        return data[:start] + self.choice(pieces) + data[stop:]
