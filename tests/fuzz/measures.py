"""Targets for areas, signed distances and neighbours."""

import math

import numpy as np

import collide
from fuzz.case import expect
from fuzz.queries import rows_of


def reach(draw):
    return draw.choice([math.inf, abs(draw.size())])


def areas(draw, call):
    a, b = draw.shape(), draw.shape()
    expect(0 <= call(getattr, a, "area") < math.inf, "area: negative or not finite")
    common, share = call(collide.overlap_area, a, b), call(collide.iou, a, b)
    expect(0 <= common < math.inf, "overlap_area: negative or not finite")
    expect(0 <= share <= 1, "iou: out of range")
    if draw.is_exact and not collide.intersects(a, b, touching=False):
        expect(common == share == 0, "an area is shared, though the interiors do not meet")


def signed_distances(draw, call):
    a, b, limit = draw.shape(), draw.shape(), reach(draw)
    found = call(collide.signed_distance, a, b, max_distance=limit)
    length = math.hypot(*found.normal)
    expect(length == 0 or abs(length - 1) < 1e-6, "signed_distance: a normal's length is not one")
    gap = call(collide.distance, a, b, max_distance=limit)
    expect(gap <= limit or gap == math.inf, "distance: past max_distance")
    expect(
        max(found.distance, 0) == gap or not draw.is_exact, "signed_distance and distance differ"
    )


def measured_arrays(draw, call):
    count = min(draw.count(), 33)
    a, b = draw.array(count), draw.array(count) if draw.chance(0.6) else draw.shape(1)
    firsts = rows_of(a, call)
    seconds = rows_of(b, call) if isinstance(b, collide.ShapeArray) else [b] * count
    is_same = call(getattr, a, "area").tolist() == [shape.area for shape in firsts]
    expect(is_same or not draw.is_exact, "area: an array differs")
    for query in (collide.overlap_area, collide.iou, collide.signed_distance):
        found = call(query, a, b)
        alone = [query(*pair) for pair in zip(firsts, seconds, strict=True)]
        found, alone = getattr(found, "distance", found), [getattr(x, "distance", x) for x in alone]
        expect(found.tolist() == alone or not draw.is_exact, f"{query.__name__}: an array differs")


def neighbours(draw, call):
    a, b, k = draw.array(min(draw.count(), 9)), draw.array(draw.count()), draw.choice([1, 3])
    rows_of(a, call), rows_of(b, call)
    for other in (None, b):
        found = call(collide.nearest, a, other, k, limit := reach(draw))
        table = collide.distance(a[:, None], a if other is None else b)
        if other is None:
            np.fill_diagonal(table, math.inf)
        table[table > limit] = math.inf
        expected = np.sort(np.pad(table, [(0, 0), (0, k)], constant_values=math.inf))[:, :k]
        is_same = np.array_equal(found.distances, expected)
        expect(is_same or not draw.is_exact, "nearest and distance disagree")


def suppression(draw, call):
    shapes, threshold = draw.array(min(draw.count(), 33)), draw.choice([0, 0.3, 1])
    scores = [draw.randrange(5) for _ in rows_of(shapes, call)]
    kept = call(collide.nms, shapes, scores, threshold)
    expect(len(set(kept.tolist())) == len(kept), "nms: a shape is kept twice")
    shares = np.triu(collide.iou(shapes[kept][:, None], shapes[kept]), 1)
    expect((shares <= threshold).all() or not draw.is_exact, "nms: two that overlap are kept")
