"""Making shapes, placing them, loading them, and the command line."""

import subprocess
import sys
from operator import attrgetter
from pathlib import Path

import numpy as np
import pygame
import pygame.geometry
import shapely

import collide
from benchmarks import scenes
from benchmarks.harness import Race, Row, calls, within
from benchmarks.jobs import shapely_at
from benchmarks.matrix import kinds
from benchmarks.matrix.queries import BULK, CALLS, SIZES

BODY_FILE = Path(__file__).parents[2] / "examples" / "bodies.json"

# How we make one shape from its numbers, and how the peer does.
CONSTRUCTORS = {
    kinds.POINT: (collide.Point, "shapely", shapely.Point),
    kinds.CIRCLE: (collide.Circle, "pygame-ce", pygame.geometry.Circle),
    kinds.RECT: (collide.Rect, "pygame-ce", pygame.FRect),
    kinds.OBB: (collide.OBB, None, None),
    kinds.SEGMENT: (collide.Segment, None, None),
    kinds.CAPSULE: (collide.Capsule, None, None),
    kinds.OCTAGON: (collide.Polygon, "shapely", shapely.polygons),
    kinds.CONCAVE: (collide.Polygon, "shapely", shapely.polygons),
    kinds.POLYLINE: (collide.Polyline, "shapely", shapely.linestrings),
}
PYGAME_BOUNDS = {
    pygame.FRect: lambda rect: (rect.left, rect.top, rect.right, rect.bottom),
    pygame.geometry.Circle: lambda c: (c.x - c.r, c.y - c.r, c.x + c.r, c.y + c.r),
}


def sample(kind, n):
    return kind.rows(np.random.default_rng(1), n, 10)


def bounds(shapes):
    return [PYGAME_BOUNDS.get(type(shape), attrgetter("bounds"))(shape) for shape in shapes]


def construct(kind):
    rows = sample(kind, CALLS)
    cases = rows.tolist() if rows.ndim == 2 else [(vertices,) for vertices in rows]
    form = f"make({', '.join(f'{{{i}}}' for i in range(len(cases[0])))})"
    ours, peer, theirs = CONSTRUCTORS[kind]
    others = {peer: calls(form, cases, bounds, make=theirs)} if peer else {}
    return Race(calls(form, cases, bounds, make=ours), others, check=within(1e-5))  # FRect rounds.


def construct_compound(n):
    rows = sample(kinds.OBB, n)
    return Race(lambda: collide.Compound(collide.OBBs(rows)), {}, n)


def construct_outline(n):
    outline = scenes.blob(np.random.default_rng(1), n, 100)
    peer = {"shapely": lambda: shapely.polygons(outline).bounds}
    return Race(lambda: collide.Polygon(outline).bounds, peer, n)


def array_bounds(kind, n):
    rows = sample(kind, n)
    ready = kind.core(rows)
    others = {} if kind.round else {"shapely, ready": lambda: shapely.bounds(ready)}
    return Race(lambda: kind.wrap(rows).bounds, others, n, within(1e-9))


def place(kind):
    rows = sample(kind, CALLS)
    ours = calls("{0}.at(3.0, 4.0, 0.5)", [(shape,) for shape in kind.singles(rows)], bounds)
    peer = calls("at({0}, 3.0, 4.0, 0.5)", [(g,) for g in kind.core(rows)], bounds, at=shapely_at)
    return Race(ours, {} if kind.round else {"shapely": peer}, check=within(1e-9))


def place_many(kind, n):
    """Placing is lazy, so a query of the copies is part of the work."""
    [shape] = kind.singles(kind.rows(np.random.default_rng(1), 1, 0))
    x, y, angle = np.random.default_rng(2).uniform(-2, 2, (3, n))
    probe = collide.Circle(0, 0, 1)
    return Race(lambda: collide.intersects(shape.at(x, y, angle), probe), {}, n)


def load():
    return Race(lambda: collide.load_bodies(BODY_FILE)["ship"].shape(128, 160), {})


def command(*arguments):
    line = [sys.executable, *arguments]
    return Race(lambda: subprocess.run(line, check=True, capture_output=True), {})


def rows(full):
    sizes = SIZES if full else (50, BULK)
    for kind in kinds.KINDS:
        if kind in CONSTRUCTORS:
            yield Row(f"construct {kind.name}", 1, construct, (kind,))
        yield Row(f"at {kind.name}", 1, place, (kind,))
        for n in sizes:
            yield Row(f"at {kind.name}, then intersects n={n:,}", 1, place_many, (kind, n))
            if not kind.ready:
                yield Row(
                    f"construct array and bounds {kind.name} n={n:,}", 1, array_bounds, (kind, n)
                )
    for n in sizes:
        yield Row(f"construct compound n={n:,}", 1, construct_compound, (n,))
        if n >= 3:
            yield Row(f"construct outline n={n:,}", 1, construct_outline, (n,))
    yield Row("load a body", 1, load)
    yield Row("command line floor: import numpy", 1, command, ("-c", "import numpy"))
    yield Row("command line: import collide", 1, command, ("-c", "import collide"))
    yield Row("command line: info", 1, command, ("-m", "collide", "info", BODY_FILE))
    hit = "hit", BODY_FILE, "ship", "0.5", "0.5", "--size", "128", "160"
    yield Row("command line: hit", 1, command, ("-m", "collide", *hit))
