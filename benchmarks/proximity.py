"""`signed_distance`, `nearest`, and `contains` on a union."""

import os

import numpy as np
import shapely

from benchmarks import measure_loops, scenes
from benchmarks.harness import Entrant, Race, row, within
from collide import (
    Circles,
    Compound,
    OBBs,
    Points,
    Polygon,
    Polygons,
    contains,
    nearest,
    signed_distance,
)


@row("signed_distance: 100,000 points among 60 discs", 2)
def points_among_discs():
    rng, n = np.random.default_rng(1), 100_000
    discs, points = scenes.circles(rng, 60, 30), scenes.points(rng, n, 30)

    def check(ours, theirs):
        """Where discs overlap, the loop gives the depth in one of them and not in their union."""
        within(1e-9)(np.maximum(ours, 0), np.maximum(theirs, 0))
        within(1e-9)(np.minimum(ours, theirs), ours)

    return Race(
        lambda: signed_distance(Compound(Circles(discs)), Points(points)).distance,
        {"Numba, no gradient": lambda: measure_loops.clearances(points, discs)},
        n,
        check,
    )


@row("signed_distance: points deep inside a 10,000-gon", 1)
def points_inside():
    """They are as far from the outline as those outside, which the peer has."""
    rng, n = np.random.default_rng(1), 2000
    ring = scenes.blob(rng, 10_000, 100)
    island, theirs = Polygon(ring), shapely.Polygon(ring)
    angles = rng.uniform(0, 7, n)
    inside, outside = scenes.directions(angles) * 15, scenes.directions(angles) * 130

    def entrant(points, sign):
        expected = sign * shapely.distance(theirs.boundary, shapely.points(points))
        return Entrant(
            lambda: signed_distance(island, Points(points)), lambda r: r.distance - expected
        )

    return Race(entrant(inside, -1), {"ourselves, outside": entrant(outside, 1)}, n, within(1e-9))


@row("nearest: 1 among 1,000 points", 2, 1000, 1)
@row("nearest: 8 among 1,000 points", 2, 1000, 8)
@row("nearest: 1 among 100,000 points", 2, 100_000, 1)
@row("nearest: 8 among 100,000 points", 2, 100_000, 8)
def nearest_points(n, k):
    os.environ["OMP_NUM_THREADS"] = "1"  # read when it is imported
    from pykdtree.kdtree import KDTree

    a, b = scenes.couples(scenes.points, n, side=100)
    peer = Entrant(lambda: KDTree(b).query(a, k), read=lambda found: found[1].reshape(n, k))
    return Race(lambda: nearest(Points(a), Points(b), k).ids, {"pykdtree": peer}, n)


@row("contains: 100,000 OBBs in a Compound of 3,000 lanes", 5)
def cars_on_lanes():
    rng, n = np.random.default_rng(1), 100_000
    outer, inner = scenes.ring_road(2000, radius=300, width=12)
    lines = np.linspace(inner, outer, 4)
    ahead = np.roll(lines, -1, axis=1)
    lanes = np.stack([lines[:-1], lines[1:], ahead[1:], ahead[:-1]], axis=2).reshape(-1, 4, 2)
    cars = scenes.obbs(rng, n, side=18)
    cars[:, :2] += scenes.circuit(rng.uniform(0, 2 * np.pi, n), radius=300) - 9
    road, union = Compound(Polygons(lanes)), shapely.union_all(shapely.polygons(lanes))
    shapely.prepare(union)
    ready = shapely.polygons(scenes.corners(cars))
    peer = {"shapely, prepared": lambda: shapely.covers(union, ready)}
    return Race(lambda: contains(road, OBBs(cars)), peer, n)
