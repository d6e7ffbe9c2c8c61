"""Drops vertices from rings, within a tolerance, without letting any edges cross or touch.

Douglas and Peucker's method (1973) replaces spans of a ring with chords. Chords can cross only if
a kept vertex lies between some chord and its span (Saalfeld, 1999), so such spans are split again.
All the spans of all the rings are handled together, as arrays of their first and last indices.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from collide._core import Capsules, Points, Polygon, Segments, distance, intersects, pairs
from collide.formats.tracing.rings import BRIDGE, Ring, area

Indices = NDArray[np.intp]


def simplified(rings: list[Ring], tolerance: float) -> list[Ring]:
    """The same rings in the same order, with fewer vertices."""
    if tolerance == 0:
        return rings
    outlines = _Outlines(rings, tolerance)
    # A ring starts as one span from its first point round to the same; two splits give it area.
    spans = outlines.split(outlines.split(outlines.spans()))
    while len(spans):
        outlines.refine(spans)
        spans = outlines.split(outlines.spans_over_vertices())
    return outlines.rings()


def _tolerance_for(ring: Ring, tolerance: float) -> float:
    """A speck or a thin line gets half its thickness, or little of it would be left."""
    if (ring % 1).any():  # a bridge has used some of it already
        tolerance = max(0, tolerance - BRIDGE)
    perimeter = float(np.abs(ring - np.roll(ring, 1, axis=0)).sum())
    return min(tolerance, area(ring) / perimeter)


def _candidates(ring: Ring, tolerance: float) -> tuple[Ring, NDArray[np.bool_]]:
    """The ring's points, the first repeated last, and which are the corners of stair steps.

    A slanted edge is drawn as stairs, and passes through the middle of each step. So those
    middles are added, and make better vertices than the steps' corners.
    """
    on_stairs = np.zeros(len(ring), bool)
    if tolerance > 0.5:
        edges = np.roll(ring, -1, axis=0) - ring
        onward = (np.roll(edges, 1, axis=0) * np.roll(edges, -1, axis=0)).sum(axis=1) > 0
        is_step = onward & (np.abs(edges).sum(axis=1) == 1)
        after = np.flatnonzero(is_step) + 1
        on_stairs = np.insert(is_step | np.roll(is_step, 1), after, False)
        ring = np.insert(ring, after, (ring + edges / 2)[is_step], axis=0)
    # The point farthest from the middle is worth keeping anyway.
    first = (np.square(ring - ring.mean(axis=0)).sum(axis=1) * ~on_stairs).argmax()
    order = np.arange(first, first + len(ring) + 1) % len(ring)
    return ring[order], on_stairs[order]


class _Outlines:
    def __init__(self, rings: list[Ring], tolerance: float) -> None:
        tolerances = [_tolerance_for(ring, tolerance) for ring in rings]
        closed, on_stairs = zip(*map(_candidates, rings, tolerances), strict=True)
        lengths = np.array([len(ring) for ring in closed])
        self.points = np.concatenate(closed)
        self.lasts = np.cumsum(lengths) - 1
        self.firsts = self.lasts - lengths + 1
        self.kept = np.zeros(len(self.points), bool)
        self.kept[self.firsts] = self.kept[self.lasts] = True
        self.tolerances = np.repeat(tolerances, lengths)
        self.on_stairs = np.concatenate(on_stairs)

    def rings(self) -> list[Ring]:
        ends = zip(self.firsts.tolist(), self.lasts.tolist(), strict=True)
        return [self.points[first:last][self.kept[first:last]] for first, last in ends]

    def spans(self) -> Indices:
        """(n, 2): the stretches between kept points that have dropped points."""
        kept = np.flatnonzero(self.kept)
        return _with_inner_points(np.column_stack([kept[:-1], kept[1:]]))

    def farthest(self, spans: Indices) -> tuple[Indices, NDArray[Any]]:
        """For each span, the inner point to split it at, and how far it strays from its chord."""
        counts = spans[:, 1] - spans[:, 0] - 1
        offsets = np.cumsum(counts) - counts
        first, last = np.repeat(spans, counts, axis=0).T
        inner = first + 1 + np.arange(len(first)) - np.repeat(offsets, counts)
        gaps = distance(
            Points(self.points[inner]), Segments(np.hstack([self.points[first], self.points[last]]))
        )
        merits = gaps - self.on_stairs[inner]
        # Of equals take the middle one, or a long zigzag would shed one point a pass.
        equals = np.flatnonzero(merits == np.repeat(np.maximum.reduceat(merits, offsets), counts))
        low, high = np.searchsorted(equals, [offsets, offsets + counts])
        return inner[equals[(low + high - 1) // 2]], np.maximum.reduceat(gaps, offsets)

    def split(self, spans: Indices) -> Indices:
        return self.split_at(spans, self.farthest(spans)[0]) if len(spans) else spans

    def split_at(self, spans: Indices, middles: Indices) -> Indices:
        self.kept[middles] = True
        halves = np.column_stack([spans[:, 0], middles, middles, spans[:, 1]])
        return _with_inner_points(halves.reshape(-1, 2))

    def refine(self, spans: Indices) -> None:
        """Splits the spans until all are within their tolerance."""
        while len(spans):
            middles, gaps = self.farthest(spans)
            loose = gaps > self.tolerances[middles]
            spans = self.split_at(spans[loose], middles[loose])

    def spans_over_vertices(self) -> Indices:
        """The spans that have some other kept vertex between them and their chord."""
        spans = self.spans()
        if not len(spans):
            return spans
        chords = self.points[spans]
        vertices = self.points[self.kept]
        reach = self.farthest(spans)[1] + 0.01  # more than rounding can take away
        span, vertex = pairs(Capsules(*chords.reshape(-1, 4).T, reach), Points(vertices)).T
        is_other = (chords[span] != vertices[vertex, None]).any(axis=2).all(axis=1)
        over = np.zeros(len(spans), bool)
        for near, point in zip(span[is_other], vertices[vertex[is_other]], strict=True):
            first, last = spans[near]
            over[near] = over[near] or intersects(Polygon(self.points[first : last + 1]), point)
        return spans[over]


def _with_inner_points(spans: Indices) -> Indices:
    return spans[spans[:, 1] - spans[:, 0] > 1]
