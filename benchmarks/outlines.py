"""Concave outlines beside tg, the C library that the `togo` extension holds, and pygame's rects.

"Fresh" starts from arrays of vertices, and "ready" from shapes that are made and indexed.
"""

import ctypes

import numba
import numpy as np
import pygame
import shapely
import togo

from benchmarks import scenes
from benchmarks.harness import Race, calls, row
from collide import Points, Polygon, Polygons, Shapes, contains, intersects


def tg_function(name, result, *arguments):
    return ctypes.CFUNCTYPE(result, *arguments)((name, ctypes.CDLL(togo.__file__)))


ring_new = tg_function("tg_ring_new", ctypes.c_size_t, ctypes.c_size_t, ctypes.c_int)
ring_free = tg_function("tg_ring_free", None, ctypes.c_size_t)
rings_meet = tg_function("tg_geom_intersects", ctypes.c_uint8, ctypes.c_size_t, ctypes.c_size_t)


@numba.njit
def tg_fresh(a, b):
    hits = np.empty(len(a), np.bool_)
    for i in range(len(a)):
        first = ring_new(a[i].ctypes.data, a.shape[1])
        second = ring_new(b[i].ctypes.data, b.shape[1])
        hits[i] = rings_meet(first, second)
        ring_free(first)
        ring_free(second)
    return hits


@numba.njit
def tg_ready(a, b):
    hits = np.empty(len(a), np.bool_)
    for i in range(len(a)):
        hits[i] = rings_meet(a[i], b[i])
    return hits


def concave_pairs(vertices):
    """Stretched and turned blobs, near enough that about half of the pairs meet."""
    rng = np.random.default_rng(5)
    count = min(1000, 200_000 // vertices)

    def blobs():
        rings = np.array([scenes.blob(rng, vertices, 1) for _ in range(count)])
        points = (rings[..., 0] * rng.uniform(1, 2, (count, 1))) + 1j * rings[..., 1]
        points = points * np.exp(1j * rng.uniform(0, 7, (count, 1)))
        return points[..., None].view(float)

    offsets = scenes.directions(rng.uniform(0, 7, (count, 1))) * rng.uniform(
        1.3, 2.6, (count, 1, 1)
    )
    return blobs(), blobs() + offsets


def closed(rings):
    return np.concatenate([rings, rings[:, :1]], axis=1)


def fresh_pairs(vertices):
    a, b = concave_pairs(vertices)
    rings = closed(a), closed(b)
    return Race(
        lambda: intersects(Polygons(a), Polygons(b)), {"tg": lambda: tg_fresh(*rings)}, len(a)
    )


def ready_pairs(vertices):
    a, b = concave_pairs(vertices)
    shapes = [Shapes(list(map(Polygon, side))) for side in (a, b)]
    rings = [
        np.array([ring_new(ring.ctypes.data, len(ring)) for ring in closed(side)], np.uintp)
        for side in (a, b)
    ]
    return Race(lambda: intersects(*shapes), {"tg": lambda: tg_ready(*rings)}, len(a))


for size in 24, 100, 1000:
    row(f"intersects: concave {size:,}-gon pairs, fresh", 2, size)(fresh_pairs)
    row(f"intersects: concave {size:,}-gon pairs, ready", 2, size)(ready_pairs)


@row("contains: 100 points in a fresh 1,000-gon", 8)
def points_in_a_fresh_polygon():
    rng = np.random.default_rng(6)
    cases = [(scenes.blob(rng, 1000, 1), rng.uniform(-1.2, 1.2, (100, 2))) for _ in range(50)]

    def theirs():
        return [shapely.intersects_xy(shapely.polygons(ring), points) for ring, points in cases]

    def ours():
        return [contains(Polygon(ring), Points(points)) for ring, points in cases]

    return Race(ours, {"shapely": theirs}, len(cases))


@row("intersects: one call, two pygame.Rects as they are", 0.5)
def pygame_rects():
    """Odd sizes at even places never just touch, which is where the two libraries differ."""
    rng = np.random.default_rng(7)
    fields = np.concatenate(
        [2 * rng.integers(0, 30, (1000, 2, 2)), 2 * rng.integers(5, 25, (1000, 2, 2)) + 1], axis=-1
    )
    cases = [tuple(map(pygame.Rect, both)) for both in fields.tolist()]
    ours = calls("intersects({0}, {1})", cases, intersects=intersects)
    return Race(ours, {"pygame": calls("{0}.colliderect({1})", cases)})
