"""What the tests of rays, sweeps and worlds share. Shapely is their outside judge."""

import json
import math
from pathlib import Path

import numpy as np
import shapely

import collide
from collide import OBB, Capsule, Circle, Compound, Point, Polygon, Polyline, Rect, Segment
from support.generators import plain_parts, random_shape

# (scale, offset): the same scene in other units, and far from the origin.
FRAMES = [(1, 0), (1e-30, 0), (1e-6, 0), (1e6, 0), (1e30, 0), (1, 1e4), (1, -3e7)]


def heading(angle):
    return np.stack([np.cos(angle), np.sin(angle)], axis=-1)


def any_heading(rng, size=None):
    return heading(rng.uniform(0, 2 * math.pi, size))


def in_frame(shape, scale, offset):
    return shape.at(offset, offset, scale=scale)


def core_of(part):
    """The part without its radius, as a shapely geometry."""
    if isinstance(part, Point | Circle):
        return shapely.Point(part.x, part.y)
    if isinstance(part, Segment | Capsule):
        return shapely.LineString([(part.x1, part.y1), (part.x2, part.y2)])
    if isinstance(part, Polyline):
        return shapely.LineString(part.vertices)
    return shapely.Polygon(part.vertices, getattr(part, "holes", None))


def cores_of(shape):
    return [(core_of(part), getattr(part, "radius", 0)) for part in plain_parts(shape)]


def gap_between(first_cores, second_cores):
    return min(a.distance(b) - r - s for a, r in first_cores for b, s in second_cores)


def gap_to(shape, point):
    return gap_between(cores_of(shape), [(shapely.Point(point), 0)])


def hit_at(hits, row):
    """A row of RayHits or SweepHits, as the single call would return it."""
    if not hits.hit[row]:
        return None
    kind = collide.RayHit if isinstance(hits, collide.RayHits) else collide.SweepHit
    return kind(*(column[row] for column in hits))


def as_bytes(hits):
    return [column.tobytes() for column in hits]


def arrays_of_every_kind(rng, count, spread):
    """By name; each is flat, with shapes about 2 across."""
    x, y = rng.uniform(-spread, spread, (2, count))
    dx, dy = rng.uniform(-1, 1, (2, count))
    size, angle = rng.uniform(0.2, 1, count), rng.uniform(-7, 7, count)
    kinds = [Point, Circle, Rect, OBB, Segment, Capsule, Polygon, Polyline, Compound]
    mixed = [random_shape(rng, kinds[i % len(kinds)]) for i in range(min(count, 90))]
    arrow = Polygon([(-1, -0.7), (1, 0), (-1, 0.7), (-0.3, 0)])
    return {
        "Points": collide.Points(np.round(x), np.round(y)),
        "Circles": collide.Circles(x, y, size),
        "Rects": collide.Rects(x, y, 2 * dx, 2 * dy),
        "OBBs": collide.OBBs(x, y, 2 * size, dx, angle),
        "Segments": collide.Segments(x - dx, y - dy, x + dx, y + dy),
        "Capsules": collide.Capsules(x - dx, y - dy, x + dx, y + dy, size / 2),
        "Polygons": collide.Polygons(np.c_[x, y][:, None] + rng.uniform(-1, 1, (count, 5, 2))),
        "Shapes": collide.Shapes([mixed[i % len(mixed)].at(x[i], y[i]) for i in range(count)]),
        "PlacedPolygon": arrow.at(x, y, angle),
        "PlacedCompound": Compound([Circle(0.5, 0, 0.4), Rect(-1, -0.2, 1, 0.4)]).at(x, y, angle),
    }


ARRAY_NAMES = list(arrays_of_every_kind(np.random.default_rng(0), 1, 1))


def pitfalls(query):
    rows = json.loads((Path(__file__).parents[1] / "data" / "pitfalls.json").read_text())
    return [row for row in rows if row["query"] == query]


def pitfall_shape(description):
    ((kind, fields),) = description.items()
    if kind == "polygon":
        return Polygon(fields)
    return {"circle": Circle, "rect": Rect, "segment": Segment, "capsule": Capsule}[kind](*fields)
