"""`intersects`, for one pair and for arrays of pairs."""

import Box2D
import numpy as np
import pygame
import pygame.geometry
import shapely

from benchmarks import numba_loops, scenes, vector_loops
from benchmarks.harness import Entrant, Race, calls, equal, mostly_within, row
from benchmarks.native import box2d
from collide import (
    Circle,
    Circles,
    OBBs,
    Points,
    Polygon,
    Polygons,
    Rect,
    Rects,
    intersects,
)

CALLS = 1000
MILLION = 1_000_000


def objects(make, a, b):
    return [(make(p), make(q)) for p, q in zip(a.tolist(), b.tolist(), strict=True)]


def our_calls(make, a, b):
    return calls("intersects({0}, {1})", objects(make, a, b), intersects=intersects)


@row("intersects: one call, rects", 1 / 1.25)
def one_call_on_rects():
    a, b = scenes.couples(scenes.rects, CALLS)
    peer = calls("{0}.colliderect({1})", objects(pygame.FRect, a, b))
    return Race(our_calls(lambda fields: Rect(*fields), a, b), {"pygame-ce": peer})


@row("intersects: one call, circles", 1 / 1.25)
def one_call_on_circles():
    a, b = scenes.couples(scenes.circles, CALLS)
    peer = calls("{0}.collidecircle({1})", objects(pygame.geometry.Circle, a, b))
    return Race(our_calls(lambda fields: Circle(*fields), a, b), {"pygame-ce": peer})


def box2d_polygon(vertices):
    polygon = Box2D.b2PolygonShape(vertices=vertices)
    polygon.radius = 0  # Without its skin it is the same shape as ours.
    return polygon


@row("intersects: one call, octagons", 5)
def one_call_on_octagons():
    a, b = scenes.couples(scenes.octagons, CALLS)
    unmoved = Box2D.b2Transform()
    unmoved.SetIdentity()
    swig = calls(
        "overlap({0}, 0, {1}, 0, unmoved, unmoved)",
        objects(box2d_polygon, a, b),
        overlap=Box2D.b2TestOverlap,
        unmoved=unmoved,
    )
    geos = calls("{0}.intersects({1})", objects(shapely.Polygon, a, b))
    return Race(our_calls(Polygon, a, b), {"Box2D": swig, "shapely": geos})


def numpy_rects_meet(a, b):
    (ax, ay, a_width, a_height), (bx, by, b_width, b_height) = a.T, b.T
    return (
        (ax <= bx + b_width) & (bx <= ax + a_width) & (ay <= by + b_height) & (by <= ay + a_height)
    )


def numpy_circles_meet(a, b):
    dx, dy, reach = a[:, 0] - b[:, 0], a[:, 1] - b[:, 1], a[:, 2] + b[:, 2]
    return dx * dx + dy * dy <= reach * reach


ARRAYS = {scenes.obbs: OBBs, scenes.rects: Rects, scenes.circles: Circles}
NUMBA = {
    scenes.obbs: numba_loops.obbs_meet,
    scenes.rects: numba_loops.rects_meet,
    scenes.circles: numba_loops.circles_meet,
}
NUMPY = {scenes.rects: numpy_rects_meet, scenes.circles: numpy_circles_meet}
LOOPS = {"Numba": NUMBA, "NumPy": NUMPY}
VECTORISED = {
    scenes.obbs: vector_loops.obbs_meet,
    scenes.rects: vector_loops.rects_meet,
    scenes.circles: vector_loops.circles_meet,
}


@row("intersects: 20,000 OBB pairs", 2, scenes.obbs, 20_000, "Numba", python_target=4)
@row("intersects: 1,000,000 OBB pairs", 2, scenes.obbs, MILLION, "Numba", python_target=4)
@row("intersects: 1,000,000 rect pairs", 0.9, scenes.rects, MILLION, "Numba")
@row("intersects: 1,000,000 rect pairs, against NumPy", 4, scenes.rects, MILLION, "NumPy")
@row("intersects: 1,000,000 circle pairs", 0.9, scenes.circles, MILLION, "Numba")
@row("intersects: 1,000,000 circle pairs, against NumPy", 4, scenes.circles, MILLION, "NumPy")
@row("intersects: 50 circle pairs, against NumPy", 2, scenes.circles, 50, "NumPy")
def rows_of_fields(kind, n, peer):
    a, b = scenes.couples(kind, n)
    wrap, loop = ARRAYS[kind], LOOPS[peer][kind]
    tuned = {"Numba, vectorised": lambda: VECTORISED[kind](a, b)} if peer == "Numba" else {}
    return Race(lambda: intersects(wrap(a), wrap(b)), {peer: lambda: loop(a, b)}, n, native=tuned)


@row("intersects: 30,000 octagon pairs", 2, python_target=15)
def octagon_arrays():
    a, b = scenes.couples(scenes.octagons, 30_000)
    ready = shapely.polygons(a), shapely.polygons(b)
    return Race(
        lambda: intersects(Polygons(a), Polygons(b)),
        {"shapely, ready": lambda: shapely.intersects(*ready)},
        len(a),
        native={
            box2d.NAME: Entrant(
                box2d.distances(a, b), lambda gaps: gaps == 0, check=mostly_within(0)
            )
        },
    )


@row("intersects: 500,000 points in a concave 1,000-gon", 15)
def points_in_outline():
    rng = np.random.default_rng(1)
    outline = scenes.blob(rng, 1000, radius=100)
    points = rng.uniform(outline.min(axis=0), outline.max(axis=0), (500_000, 2))
    x, y = points.T.copy()
    polygon, prepared = Polygon(outline), shapely.Polygon(outline)
    shapely.prepare(prepared)
    return Race(
        lambda: intersects(polygon, Points(points)),
        {"shapely, prepared": lambda: shapely.intersects_xy(prepared, x, y)},
        len(points),
    )


def touching_tiles(rng, n):
    """Unit tiles, each with one of its eight neighbours; and those tiles at random offsets."""
    around = [(x, y, 0, 0) for x in (-1, 0, 1) for y in (-1, 0, 1) if x or y]
    a = np.column_stack([rng.integers(0, 1000, (n, 2)), np.ones((n, 2))])
    return a, a + rng.choice(around, n), a + rng.uniform(-1.4, 1.4, (n, 4)) * [1, 1, 0, 0]


def touching_triangles(rng, n):
    """Integer triangles, each with its half-turn about a corner or the middle of a side."""
    a = rng.integers(0, 1000, (n, 1, 2)) + rng.integers(0, 3, (n, 3, 2)) + [(0, 0), (6, 0), (0, 6)]
    a = a.astype(float)
    turned = (a[:, 0] + a[np.arange(n), rng.integers(0, 3, n)])[:, None] - a
    return a, turned, turned + rng.uniform(-3, 3, (n, 1, 2))


def touching_boxes(rng, n):
    """The tiles as OBBs, in quarter turns."""
    a, touching, loose = touching_tiles(rng, n)
    quarters = rng.integers(0, 4, (2, n)) * np.pi / 2
    angles = *quarters, rng.uniform(-np.pi, np.pi, n)
    return map(np.column_stack, zip((a, touching, loose), angles, strict=True))


@row("intersects: touching tiles, as rects", 1 / 3, Rects, touching_tiles)
@row("intersects: touching tiles, as OBBs", 1 / 3, OBBs, touching_boxes)
@row("intersects: touching triangles", 1 / 3, Polygons, touching_triangles)
def exactly_touching(wrap, make):
    n = 30_000
    a, touching, loose = make(np.random.default_rng(1), n)
    on_random = Entrant(
        lambda: intersects(wrap(a), wrap(loose)),
        check=lambda ours, _: equal(ours, np.full(n, True)),  # Other input, so no answer to match.
    )
    return Race(
        lambda: intersects(wrap(a), wrap(touching)), {"ourselves, random input": on_random}, n
    )


@row("intersects: 1,000,000 OBB pairs, workers=2", 1.6)
def two_workers():
    a, b = scenes.couples(scenes.obbs, MILLION)
    return Race(
        lambda: intersects(OBBs(a), OBBs(b), workers=2),
        {"ourselves, one thread": lambda: intersects(OBBs(a), OBBs(b))},
        MILLION,
    )
