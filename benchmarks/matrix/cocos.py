"""Each `Intersection2D` function, on the Cocos types and on arrays."""

from dataclasses import replace

import shapely

from benchmarks.harness import Race, Row, calls, within
from benchmarks.matrix import peers
from benchmarks.matrix.kinds import CIRCLE, OBB, OCTAGON, POINT, RECT, SEGMENT, couples
from benchmarks.matrix.queries import BULK, CALLS, PEER_ROWS, SIZES, BulkRow
from collide import OBBs, Polygons, Rects, cocos
from collide.cocos import Intersection2D, Vec2

FUNCTIONS = {
    "rectRect": (RECT, RECT),
    "rectCircle": (RECT, CIRCLE),
    "rectPolygon": (RECT, OCTAGON),
    "polygonPolygon": (OCTAGON, OCTAGON),
    "lineLine": (SEGMENT, SEGMENT),
    "circleCircle": (CIRCLE, CIRCLE),
    "pointInPolygon": (POINT, OCTAGON),
    "polygonCircle": (OCTAGON, CIRCLE),
    "lineRect": (SEGMENT, RECT),
    "linePolygon": (SEGMENT, OCTAGON),
    "pointLineDistance": (POINT, SEGMENT),
    "obbObb": (OBB, OBB),
    "obbRect": (OBB, RECT),
    "obbCircle": (OBB, CIRCLE),
    "obbPolygon": (OBB, OCTAGON),
}

# A shape's numbers as the arguments that Cocos takes for it: one shape, and an array of them.
SINGLE = {
    POINT: lambda row: [Vec2(*row)],
    CIRCLE: lambda row: [Vec2(*row[:2]), row[2]],
    RECT: lambda row: [cocos.Rect(*row)],
    OBB: lambda row: [cocos.OBB(*row)],
    SEGMENT: lambda row: [Vec2(*row[:2]), Vec2(*row[2:])],
    OCTAGON: lambda row: [[Vec2(*vertex) for vertex in row]],
}
MANY = {
    POINT: lambda rows: [rows],
    CIRCLE: lambda rows: [rows[:, :2], rows[:, 2]],
    RECT: lambda rows: [Rects(rows)],
    OBB: lambda rows: [OBBs(rows)],
    SEGMENT: lambda rows: [rows[:, :2], rows[:, 2:]],
    OCTAGON: lambda rows: [Polygons(rows)],
}


def last_arguments(name):
    return [True] if name == "pointLineDistance" else []


def peer_work(name, a_rows, b_rows):
    """The query and kinds that mean the same to a peer."""
    a, b = FUNCTIONS[name]
    if name in ("lineRect", "linePolygon"):
        filled = b.core
        b = replace(b, core=lambda rows: shapely.boundary(filled(rows)))
    return "distance" if name == "pointLineDistance" else "intersects", a, b, a_rows, b_rows


def one_call(name):
    a, b = FUNCTIONS[name]
    a_rows, b_rows = couples(a, b, CALLS, CALLS)
    cases = [
        (*SINGLE[a](p), *SINGLE[b](q), *last_arguments(name))
        for p, q in zip(a_rows.tolist(), b_rows.tolist(), strict=True)
    ]
    slots = ", ".join(f"{{{i}}}" for i in range(len(cases[0])))
    ours = calls(f"Intersection2D.{name}({slots})", cases, Intersection2D=Intersection2D)
    work = peer_work(name, a_rows, b_rows)
    return Race(ours, peers.shapely_calls(*work) | peers.pygame_calls(*work), check=within(1e-9))


def arrays(name, n):
    a, b = FUNCTIONS[name]
    a_rows, b_rows = couples(a, b, n, n)
    function, last = getattr(Intersection2D, name), last_arguments(name)
    others = peers.shapely_arrays(*peer_work(name, a_rows[:PEER_ROWS], b_rows[:PEER_ROWS]))
    others |= peers.numba_arrays(*peer_work(name, a_rows, b_rows))
    return Race(
        lambda: function(*MANY[a](a_rows), *MANY[b](b_rows), *last), others, n, within(1e-9)
    )


def rows(full):
    for name in FUNCTIONS:
        yield Row(f"cocos {name} one-pair", 1, one_call, (name,))
        for n in SIZES if full else (50, BULK):
            make = BulkRow if n >= BULK else Row
            yield make(f"cocos {name} arrays n={n:,}", 1, arrays, (name, n))
