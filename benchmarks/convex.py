"""Arrays of convex pairs, beside Box2D 3 in C and tuned Numba loops.

The polygons are stretched and irregular. Box2D has its shapes ready, and ours are read from arrays
on each call. Only pairs of mixed sizes, which no one array can hold, are ready for us too.
"""

from functools import partial
from operator import itemgetter

import numpy as np

from benchmarks import scenes, vector_loops
from benchmarks.harness import Entrant, Race, mostly_within, row, within
from benchmarks.native import box2d
from collide import (
    Circles,
    OBBs,
    Polygon,
    Polygons,
    Shapes,
    closest_points,
    contact,
    distance,
    intersects,
    sweep,
)

PAIRS = 20_000
VERTICES = {"triangles": 3, "pentagons": 5, "octagons": 8}


class Side:
    """Random shapes about these centres: `rings` for Box2D, and `ours()` for our call."""

    def __init__(self, kind, rng, centres):
        if kind == "boxes":
            self.rows = scenes.obbs(rng, len(centres), 0) + np.pad(centres, ((0, 0), (0, 3)))
            self.rings, self.ours = scenes.corners(self.rows), partial(OBBs, self.rows)
        elif kind in VERTICES:
            self.rings = scenes.convex_rings(rng, len(centres), VERTICES[kind]) + centres[:, None]
            self.ours = partial(Polygons, self.rings)
        else:
            self.rings = [
                scenes.convex_rings(rng, 1, rng.integers(3, 9))[0] + centre for centre in centres
            ]
            ready = Shapes([Polygon(ring) for ring in self.rings])
            self.ours = lambda: ready


def sides(kind, nearest, furthest):
    """Shapes about (0, 0) and shapes so far from there, and the centres of the second."""
    rng = np.random.default_rng(7)
    centres = scenes.directions(rng.uniform(0, 7, PAIRS)) * rng.uniform(
        nearest, furthest, (PAIRS, 1)
    )
    return Side(kind, rng, 0 * centres), Side(kind, rng, centres), centres


def near_pairs(kind):
    """As a broad phase would pass on: most have boxes that meet, and over half do themselves."""
    return sides(kind, 0.3, 2)[:2]


def intersecting(kind):
    a, b = near_pairs(kind)
    peers = {
        f"{box2d.NAME}, GJK": Entrant(box2d.distances(a.rings, b.rings), lambda gaps: gaps == 0),
        f"{box2d.NAME}, SAT": Entrant(
            box2d.polygon_normals(a.rings, b.rings), lambda normals: normals.any(axis=1)
        ),
    }
    return Race(lambda: intersects(a.ours(), b.ours()), peers, PAIRS, mostly_within(0))


def contacts(kind):
    a, b = near_pairs(kind)
    ours = Entrant(lambda: contact(a.ours(), b.ours()), read=lambda found: found.normal)
    peers = {box2d.NAME: box2d.polygon_normals(a.rings, b.rings)}
    return Race(ours, peers, PAIRS, mostly_within(1e-3))


def distances(kind):
    a, b, _ = sides(kind, 1.5, 6)
    peers = {box2d.NAME: box2d.distances(a.rings, b.rings)}
    return Race(lambda: distance(a.ours(), b.ours()), peers, PAIRS, within(1e-3))


def closest(kind):
    a, b, _ = sides(kind, 1.5, 6)
    ours = Entrant(
        lambda: closest_points(a.ours(), b.ours()), read=lambda on: np.hypot(*(on[0] - on[1]).T)
    )
    return Race(ours, {box2d.NAME: box2d.distances(a.rings, b.rings)}, PAIRS, within(1e-3))


def approaching(kind):
    """They start apart, and about half of the movers hit."""
    a, b, centres = sides(kind, 4.3, 6)
    return a, centres + np.random.default_rng(8).normal(0, 1.8, centres.shape), b


def fractions(hits):
    return hits.fraction


def sweeps(kind):
    """Box2D stops 0.005 short of touching."""
    a, motions, b = approaching(kind)
    ours = Entrant(lambda: sweep(a.ours(), motions, b.ours()), fractions)
    peers = {box2d.NAME: box2d.sweep_fractions(a.rings, motions, b.rings)}
    return Race(ours, peers, PAIRS, mostly_within(0.02))


def turning_sweeps(kind):
    """The turns are small, since Box2D blends rotations and so does not turn at an even rate."""
    a, motions, b = approaching(kind)
    turns, pivots = np.random.default_rng(9).uniform(-0.5, 0.5, PAIRS), np.zeros((PAIRS, 2))
    ours = Entrant(lambda: sweep(a.ours(), motions, b.ours(), turn=turns, pivot=pivots), fractions)
    peers = {box2d.NAME: box2d.turning_fractions(a.rings, motions, b.rings, turns, pivots)}
    return Race(ours, peers, PAIRS, mostly_within(0.02))


WORK = {
    "intersects": intersecting,
    "contact": contacts,
    "distance": distances,
    "closest_points": closest,
    "sweep": sweeps,
    "turning sweep": turning_sweeps,
}
for title, race in WORK.items():
    for kind in ("boxes", *VERTICES, "3- to 8-gons, ready"):
        row(f"convex pairs: {title}, {kind}", 2)(partial(race, kind))


@row("convex pairs: time to collision, boxes", 1.5, python_target=1.5)
def time_to_collision():
    a, motions, b = approaching("boxes")
    ours = Entrant(lambda: sweep(a.ours(), motions, b.ours()), fractions)
    rows = a.rows, motions, b.rows
    plain = {"Numba": partial(vector_loops.plain_times_to_collision, *rows)}
    tuned = {"Numba, vectorised": partial(vector_loops.times_to_collision, *rows)}
    return Race(ours, plain, PAIRS, within(1e-6), tuned)


def numpy_circle_contacts(a, b):
    offsets = b[:, :2] - a[:, :2]
    apart = np.sqrt(offsets[:, 0] ** 2 + offsets[:, 1] ** 2)
    depths = a[:, 2] + b[:, 2] - apart
    return offsets * ((depths >= 0) / apart)[:, None], np.maximum(depths, 0)


@row("convex pairs: contact, circles", 2, python_target=2)
def circle_contacts():
    a, b = scenes.couples(scenes.circles, PAIRS)
    first = itemgetter(0)
    return Race(
        Entrant(lambda: contact(Circles(a), Circles(b)), first),
        {"NumPy": Entrant(lambda: numpy_circle_contacts(a, b), first)},
        PAIRS,
        mostly_within(1e-3),
        native={
            box2d.NAME: box2d.circle_normals(a, b),
            "Numba, vectorised": Entrant(lambda: vector_loops.circle_contacts(a, b), first),
        },
    )
