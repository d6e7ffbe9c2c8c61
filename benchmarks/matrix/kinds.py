"""Every kind of shape, made from the same seeded rows for us and for each peer."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
import shapely

import collide
from benchmarks import scenes


@dataclass(frozen=True)
class Kind:
    name: str
    rows: Callable  # (rng, n, side) to an array of numbers
    wrap: Callable  # those numbers to an array of shapes
    core: Callable  # those numbers to shapely geometries, less any radius
    round: bool = False  # the last field is a radius
    plain: bool = True  # convex, and of a few numbers
    ready: bool = False  # `wrap` makes objects one by one, so it is kept out of the timing

    def radius(self, rows):
        return rows[..., -1] if self.round else 0.0

    def moved(self, rows, offsets):
        if rows.ndim > 2:
            return rows + np.expand_dims(offsets, tuple(range(1, rows.ndim - 1)))
        shifts = np.zeros_like(rows)
        shifts[:, :2] = offsets
        if self in (SEGMENT, CAPSULE):
            shifts[:, 2:4] = offsets
        return rows + shifts

    def singles(self, rows):
        return list(self.wrap(rows))


def stars(rng, n, side):
    """Concave outlines of 24 vertices."""
    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False) + rng.uniform(0, 7, (n, 1))
    reach = rng.uniform(0.3, 0.55, (n, 24)) * scenes.sizes(rng, n, 1)
    return scenes.points(rng, n, side)[:, None] + scenes.directions(angles) * reach[..., None]


def fans(rng, n, side):
    """Six triangles about a centre, apart from each other."""
    outlines = stars(rng, n, side)
    tips = outlines.reshape(n, 6, 4, 2)[:, :, ::3]
    roots = 0.9 * outlines.mean(axis=1)[:, None] + 0.1 * tips.mean(axis=2)
    return np.concatenate([roots[:, :, None], tips], axis=2)


def chains(rng, n, side):
    return stars(rng, n, side)[:, :16]


def lines(rows):
    return shapely.linestrings(rows[..., :4].reshape(*rows.shape[:-1], 2, 2))


def polylines(rows):
    return collide.Shapes([collide.Polyline(chain) for chain in rows])


def compounds(rows):
    return collide.Shapes([collide.Compound(collide.Polygons(parts)) for parts in rows])


POINT = Kind("point", scenes.points, collide.Points, shapely.points)
CIRCLE = Kind(
    "circle", scenes.circles, collide.Circles, lambda rows: shapely.points(rows[:, :2]), round=True
)
RECT = Kind("rect", scenes.rects, collide.Rects, lambda r: shapely.box(*scenes.rect_bounds(r)))
OBB = Kind("OBB", scenes.obbs, collide.OBBs, lambda rows: shapely.polygons(scenes.corners(rows)))
SEGMENT = Kind("segment", scenes.segments, collide.Segments, lines)
CAPSULE = Kind("capsule", scenes.capsules, collide.Capsules, lines, round=True)
OCTAGON = Kind("octagon", scenes.octagons, collide.Polygons, shapely.polygons)
CONCAVE = Kind("concave", stars, collide.Polygons, shapely.polygons, plain=False)
POLYLINE = Kind("polyline", chains, polylines, shapely.linestrings, plain=False, ready=True)
COMPOUND = Kind(
    "compound",
    fans,
    compounds,
    lambda rows: shapely.multipolygons(shapely.polygons(rows)),
    plain=False,
    ready=True,
)
KINDS = [POINT, CIRCLE, RECT, OBB, SEGMENT, CAPSULE, OCTAGON, CONCAVE, POLYLINE, COMPOUND]
SOLID = [CIRCLE, RECT, OBB, CAPSULE, OCTAGON]  # convex, with an area: what physics engines have


def scatter(a, b, a_count, b_count, side):
    return (
        a.rows(np.random.default_rng(1), a_count, side),
        b.rows(np.random.default_rng(2), b_count, side),
    )


@cache
def half_hit_side(a, b, one_a):
    """The square in which the share of hits is nearest a half. Points and lines fall short."""

    def miss_of_half(side):
        a_rows, b_rows = scatter(a, b, 1 if one_a else 60, 60, side)
        return abs(collide.intersects(a.wrap(a_rows), b.wrap(b_rows)).mean() - 0.5)

    return min(np.geomspace(5, 0.5, 9), key=miss_of_half)


@lru_cache(maxsize=8)
def couples(a, b, a_count, b_count):
    return scatter(a, b, a_count, b_count, half_hit_side(a, b, a_count < b_count))
