"""`pairs`: who hits whom in a crowd. Every entrant starts from arrays and builds its index."""

import time
from functools import partial

import numpy as np
import shapely
from geoindex_rs import rtree
from scipy.spatial import cKDTree

import collide
from benchmarks import numba_loops, scenes
from benchmarks.harness import Disagreement, Figure, Race, best_times, equal, row
from collide import Circles, OBBs, Rects, Segments

MILLION = 1_000_000


def same_rows(ours, theirs):
    """The same rows, in any order."""
    equal(*(rows[np.lexsort(rows.T)] for rows in (ours, theirs)))


def circles_that_meet(circles, i, j):
    x, y, radius = circles.T.copy()
    dx, dy, reach = x[i] - x[j], y[i] - y[j], radius[i] + radius[j]
    meet = dx * dx + dy * dy <= reach * reach
    return np.column_stack([i[meet], j[meet]])


def kd_tree_circles(circles):
    # SciPy's advice for a tree that is queried once: skip the balancing and the shrinking.
    tree = cKDTree(circles[:, :2], balanced_tree=False, compact_nodes=False)
    near = tree.query_pairs(2 * circles[:, 2].max(), output_type="ndarray")
    return circles_that_meet(circles, *near.T)


def geoindex_join(bounds):
    builder = rtree.RTreeBuilder(len(bounds[0]))
    builder.add(*bounds)
    tree = builder.finish()
    joined = rtree.tree_join(tree, tree)
    i, j = joined["left"].to_numpy(), joined["right"].to_numpy()
    once = i < j
    return i[once], j[once]


def geoindex_rects(rects):
    return np.column_stack(geoindex_join(scenes.rect_bounds(rects)))


def geoindex_circles(circles):
    x, y, radius = circles.T
    near = geoindex_join((x - radius, y - radius, x + radius, y + radius))
    return circles_that_meet(circles, *near)


def shapely_pairs(geometries):
    # Giving the predicate to `query` would test each pair twice and each shape with itself.
    i, j = shapely.STRtree(geometries).query(geometries)
    once = i < j
    i, j = i[once], j[once]
    meet = shapely.intersects(geometries[i], geometries[j])
    return np.column_stack([i[meet], j[meet]])


def shapely_obbs(boxes):
    return shapely_pairs(shapely.polygons(scenes.corners(boxes)))


def shapely_segments(segments):
    return shapely_pairs(shapely.linestrings(segments.reshape(-1, 2, 2)))


KD_TREE = {"SciPy cKDTree": kd_tree_circles}
CIRCLE_PEERS = KD_TREE | {"geoindex-rs": geoindex_circles}
KINDS = {
    "circles": (scenes.circles, Circles, CIRCLE_PEERS),
    "rects": (scenes.rects, Rects, {"geoindex-rs": geoindex_rects}),
    "OBBs": (scenes.obbs, OBBs, {"shapely STRtree": shapely_obbs}),
}


def race(wrap, rows, peers):
    return Race(
        lambda: collide.pairs(wrap(rows)),
        {name: lambda peer=peer: peer(rows) for name, peer in peers.items()},
        check=same_rows,
    )


@row("pairs: 100,000 circles", 6, "circles", 100_000)
@row("pairs: 100,000 rects", 8, "rects", 100_000)
@row("pairs: 100,000 OBBs", 50, "OBBs", 100_000)
@row("pairs: 1,000 circles", 3, "circles", 1000)
@row("pairs: 1,000 rects", 3, "rects", 1000)
@row("pairs: 1,000 OBBs", 3, "OBBs", 1000)
@row("pairs: 100 circles", 3, "circles", 100)
@row("pairs: 100 rects", 3, "rects", 100)
@row("pairs: 100 OBBs", 3, "OBBs", 100)
def even_crowd(name, n):
    kind, wrap, peers = KINDS[name]
    return race(wrap, scenes.crowd(kind, n), peers)


# Each layout rearranges an even crowd in place. The columns after x and y are sizes.


def far_clusters(rng, rows):
    rows[:, :2] /= 4
    rows[:, :2] += 1e7 * rng.integers(0, 4, (len(rows), 2))


def mixed_sizes(rng, rows):
    rows[:, 2:] *= 10 ** rng.uniform(-3.3, 0.7, (len(rows), 1))


def one_huge(rng, rows):
    side = rows[:, 0].max()
    rows[len(rows) // 2] = side / 3


def one_row(rng, rows):
    rows[:, 0], rows[:, 1] = rng.uniform(0, 1.75 * len(rows), len(rows)), 0


def one_column(rng, rows):
    one_row(rng, rows)
    rows[:, :2] = rows[:, [1, 0]]


def duplicates(rng, rows):
    rows[:] = rows[rng.integers(0, len(rows) // 10, len(rows))]


LAYOUTS = {
    "clusters 1e7 apart": far_clusters,
    "sizes over four orders of magnitude": mixed_sizes,
    "one huge among tiny": one_huge,
    "in one row": one_row,
    "in one column": one_column,
    "ten duplicates of each": duplicates,
}


def skewed_crowd(name, layout):
    kind, wrap, peers = KINDS[name]
    rows = scenes.crowd(kind, 100_000)
    layout(np.random.default_rng(4), rows)
    if layout is one_huge:
        # A k-d tree searches to the largest diameter, which here would be billions of pairs.
        peers = {name: peer for name, peer in peers.items() if name not in KD_TREE}
    return race(wrap, rows, peers)


for title, layout in LAYOUTS.items():
    for name in ("circles", "rects"):
        row(f"pairs: skewed, {name}, {title}", 3, name, layout)(partial(skewed_crowd))


@row("pairs: skewed, 3,000 long diagonal segments", 3)
def long_diagonals():
    """Nearly parallel, so that their boxes overlap by the hundred but few of them cross."""
    rng, n = np.random.default_rng(4), 3000
    side = 2.5 * np.sqrt(n)
    start = scenes.points(rng, n, side)
    end = start + scenes.directions(rng.normal(np.pi / 4, 0.01, n)) * side / 4
    return race(Segments, np.hstack([start, end]), {"shapely STRtree": shapely_segments})


@row("pairs: 4,096 scenes of 32 OBBs", 3)
def many_scenes():
    boxes = scenes.obbs(np.random.default_rng(2), 4096 * 32, 2.5 * np.sqrt(32))
    return race(OBBs, boxes.reshape(4096, 32, 5), {"Numba": numba_loops.obb_pairs_by_scene})


@row("pairs: 1,000,000 OBBs, workers=2", 1.5)
def two_workers():
    boxes = scenes.crowd(scenes.obbs, MILLION)
    return Race(
        lambda: collide.pairs(OBBs(boxes), workers=2),
        {"ourselves, one thread": lambda: collide.pairs(OBBs(boxes))},
    )


@row("pairs: growth from 100,000 to 1,000,000 circles", 14, "circles")
@row("pairs: growth from 100,000 to 1,000,000 rects", 14, "rects")
@row("pairs: growth from 100,000 to 1,000,000 OBBs", 14, "OBBs")
def growth(name):
    kind, wrap, _ = KINDS[name]
    few, many = scenes.crowd(kind, 100_000), scenes.crowd(kind, MILLION)
    short, long = best_times(
        [lambda: collide.pairs(wrap(few)), lambda: collide.pairs(wrap(many))], seconds=0.7
    )
    return Figure(long / short, "times")


@row("pairs: refusing 200,000 identical circles", 5)
def too_many():
    circles = np.ones((200_000, 3))
    start = time.perf_counter()
    try:
        collide.pairs(Circles(circles))
    except MemoryError:
        return Figure(time.perf_counter() - start, "s")
    raise Disagreement("the stated limit: no MemoryError")
