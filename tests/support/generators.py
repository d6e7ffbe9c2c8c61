"""Random shapes for property tests. An `rng` is a `numpy.random.Generator`; a kind is a class."""

import math
import os
import zlib

import numpy as np

import collide
from collide import OBB, Capsule, Circle, Compound, Point, Polygon, Polyline, Rect, Segment

PRIMITIVES = (Point, Circle, Rect, OBB, Segment, Capsule)
PLAIN_KINDS = (*PRIMITIVES, Polygon, Polyline)
KINDS = (*PLAIN_KINDS, Compound)
ARRAY_TYPES = {
    Point: collide.Points,
    Circle: collide.Circles,
    Rect: collide.Rects,
    OBB: collide.OBBs,
    Segment: collide.Segments,
    Capsule: collide.Capsules,
}
FIELDS = {
    Point: ("x", "y"),
    Circle: ("x", "y", "radius"),
    Rect: ("x", "y", "width", "height"),
    OBB: ("x", "y", "width", "height", "angle"),
    Segment: ("x1", "y1", "x2", "y2"),
    Capsule: ("x1", "y1", "x2", "y2", "radius"),
}


def seeded(*labels):
    """A generator that depends only on the labels, and on COLLIDE_SEED, for trying other cases."""
    text = repr((os.environ.get("COLLIDE_SEED", ""), labels))
    return np.random.default_rng(zlib.crc32(text.encode()))


def kind_name(kind):
    """For pytest's `ids=`."""
    return kind.__name__


def pick(rng, options):
    return options[rng.integers(len(options))]


def fields_of(primitive):
    return tuple(getattr(primitive, name) for name in FIELDS[type(primitive)])


def plain_parts(shape):
    """The shapes that are not compounds, from every depth."""
    if not isinstance(shape, Compound):
        return [shape]
    return [plain for part in shape.parts for plain in plain_parts(part)]


def as_array(shapes, where=None):
    """The shapes in the array type of their kind, or in `Shapes` if there is none."""
    kinds = {type(shape) for shape in shapes}
    if len(kinds) == 1 and kinds <= set(PRIMITIVES):
        return ARRAY_TYPES[kinds.pop()](np.array([fields_of(s) for s in shapes]), where=where)
    if kinds == {Polygon} and not any(shape.holes for shape in shapes):
        rings = [shape.vertices for shape in shapes]
        if len(set(map(len, rings))) == 1:
            return collide.Polygons(np.array(rings), where=where)
    return collide.Shapes(shapes, where=where)


def grid_points(rng, count, reach=2):
    return rng.integers(-2 * reach, 2 * reach + 1, (count, 2)) / 2


def grid_shape(rng, kind, reach=2):
    """On a half-integer grid: often touching another, flat, self-crossing or of negative size."""
    (x, y), (x2, y2) = grid_points(rng, 2, reach).tolist()
    radius = pick(rng, (0, 0.5, 0.5, 1, 1, 1.5, 2.5))
    if kind is Point:
        return Point(x, y)
    if kind is Circle:
        return Circle(x, y, radius)
    if kind is Rect:
        return Rect(x, y, x2 - x, y2 - y)
    if kind is OBB:
        return OBB(x, y, 2 * x2, y2, pick(rng, (0, 1, 2, -1, 0.5, 0.3)) * math.pi / 2)
    if kind is Segment:
        return Segment(x, y, x2, y2)
    if kind is Capsule:
        return Capsule(x, y, x2, y2, radius / 2)
    if kind is Polygon:
        holes = [grid_points(rng, 3, reach)] if rng.random() < 0.2 else []
        return Polygon(grid_points(rng, rng.integers(3, 7), reach), holes)
    if kind is Polyline:
        return Polyline(grid_points(rng, rng.integers(2, 5), reach))
    kinds = (*PLAIN_KINDS, *PLAIN_KINDS, Compound)
    return Compound([grid_shape(rng, pick(rng, kinds), reach) for _ in range(rng.integers(4))])


def star_ring(rng, count, inner=0.4):
    """A simple ring about (0, 0), of either winding, with radii from `inner` to 1."""
    angles = (np.arange(count) + rng.uniform(0, 0.45, count)) * 2 * math.pi / count
    angles = (angles + rng.uniform(0, 2 * math.pi)) * pick(rng, (-1, 1))
    return np.c_[np.cos(angles), np.sin(angles)] * rng.uniform(inner, 1, (count, 1))


def convex_polygon(rng, count):
    return Polygon(star_ring(rng, count, inner=1))


def holed_polygon(rng, count=8):
    """A valid polygon about (0, 0), with radius 1 and one hole. `count` is at least 8."""
    return Polygon(star_ring(rng, count, inner=0.75), [0.55 * star_ring(rng, count, inner=0.6)])


def random_polygon(rng):
    """Convex, concave or with a hole, and never self-crossing."""
    style = rng.random()
    if style < 0.4:
        return convex_polygon(rng, rng.integers(3, 9))
    return Polygon(star_ring(rng, rng.integers(4, 11))) if style < 0.85 else holed_polygon(rng)


def random_shape(rng, kind, spread=1.0):
    """Valid, in general position, about 2 across, and centred within `spread` of (0, 0)."""
    x, y = rng.uniform(-spread, spread, 2).tolist()
    dx, dy = rng.uniform(-1, 1, 2).tolist()
    width, height = rng.uniform(0.2, 2, 2).tolist()
    if kind is Point:
        return Point(x, y)
    if kind is Circle:
        return Circle(x, y, width / 2)
    if kind is Rect:
        return Rect(x - width / 2, y - height / 2, width, height)
    if kind is OBB:
        return OBB(x, y, width, height, rng.uniform(-7, 7))
    if kind is Segment:
        return Segment(x - dx, y - dy, x + dx, y + dy)
    if kind is Capsule:
        return Capsule(x - dx, y - dy, x + dx, y + dy, width / 4)
    if kind is Polygon:
        return random_polygon(rng).at(x, y)
    if kind is Polyline:
        return Polyline(rng.uniform(-1, 1, (rng.integers(2, 6), 2))).at(x, y)
    parts = [random_shape(rng, pick(rng, PLAIN_KINDS)) for _ in range(rng.integers(1, 4))]
    return Compound(parts).at(x, y, scale=0.6)


def mixed_shapes(rng, count, spread=1.0, kinds=KINDS):
    return [random_shape(rng, pick(rng, kinds), spread) for _ in range(count)]


def tile_cells(rng, side, fill=0.45):
    """(k, 2): the low corners of the filled unit cells of a square level."""
    return np.argwhere(rng.random((side, side)) < fill).astype(float)


def tiles(cells):
    return Compound(collide.Rects(*np.transpose(cells), 1, 1))


def nearly_touching(rng, a, b):
    """Two places for `b`, within ulps of each other, on either side of touching `a`.

    The library only finds the place: a test must judge both pairs by other means.
    """
    on_a, on_b = collide.closest_points(a, b)
    start = np.subtract(on_a, on_b)
    angle = rng.uniform(0, 2 * math.pi)
    way = 4 * max(size_of(a), size_of(b), 1e-300) * np.array([math.cos(angle), math.sin(angle)])
    near, far = start.tolist(), (start + way).tolist()
    for _ in range(56):
        middle = [(near[0] + far[0]) / 2, (near[1] + far[1]) / 2]
        if collide.intersects(a, b.at(*middle)):
            near = middle
        else:
            far = middle
    return b.at(*near), b.at(*far)


def size_of(shape):
    min_x, min_y, max_x, max_y = shape.bounds
    return max(max_x - min_x, max_y - min_y)
