"""`pairs`: who hits whom in a crowd. Every entrant starts from arrays and builds its index."""

import time
from dataclasses import replace
from functools import partial

import numpy as np
import shapely
from geoindex_rs import rtree
from scipy.spatial import cKDTree

from benchmarks import numba_loops, scenes, vector_loops
from benchmarks.harness import Disagreement, Figure, Race, best_times, equal, row
from collide import Circles, OBBs, Rects, Segments, pairs

MILLION = 1_000_000


def same_rows(ours, theirs):
    """The same rows, in any order."""
    equal(*(rows[np.lexsort(rows.T)] for rows in (ours, theirs)))


def circles_that_meet(circles, i, j):
    x, y, radius = circles.T.copy()
    dx, dy, reach = x[i] - x[j], y[i] - y[j], radius[i] + radius[j]
    meet = dx * dx + dy * dy <= reach * reach
    return np.column_stack([i[meet], j[meet]])


def kd_tree_join(centres, reach, norm):
    # A tree that is queried once does not repay balancing and shrinking.
    tree = cKDTree(centres, balanced_tree=False, compact_nodes=False)
    return tree.query_pairs(reach, norm, output_type="ndarray").T


def kd_tree_circles(circles):
    return circles_that_meet(circles, *kd_tree_join(circles[:, :2], 2 * circles[:, 2].max(), 2))


def kd_tree_rects(rects):
    i, j = kd_tree_join(rects[:, :2], rects[:, 2:].max(), np.inf)
    left, low, right, high = scenes.rect_bounds(rects)
    meet = (left[i] <= right[j]) & (left[j] <= right[i]) & (low[i] <= high[j]) & (low[j] <= high[i])
    return np.column_stack([i[meet], j[meet]])


def geoindex_join(bounds, method):
    builder = rtree.RTreeBuilder(len(bounds[0]))
    builder.add(*bounds)
    tree = builder.finish(method)
    joined = rtree.tree_join(tree, tree)
    i, j = joined["left"].to_numpy(), joined["right"].to_numpy()
    once = i < j
    return i[once], j[once]


def geoindex_rects(rects, method):
    return np.column_stack(geoindex_join(scenes.rect_bounds(rects), method))


def geoindex_circles(circles, method):
    x, y, radius = circles.T
    near = geoindex_join((x - radius, y - radius, x + radius, y + radius), method)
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


def joined_obbs(boxes, join):
    x, y, width, height, angle = boxes.T
    cos, sin = np.cos(angle), np.sin(angle)
    half_x = (width * np.abs(cos) + height * np.abs(sin)) / 2
    half_y = (width * np.abs(sin) + height * np.abs(cos)) / 2
    near = join((x - half_x, y - half_y, x + half_x, y + half_y))
    return vector_loops.obb_pairs_that_meet(boxes, cos, sin, *near)


def cell_list(bounds):
    return vector_loops.cell_list_join(*bounds)


def cell_list_circles(circles):
    x, y, radius = circles.T
    near = cell_list((x - radius, y - radius, x + radius, y + radius))
    return vector_loops.circle_pairs_that_meet(circles, *near)


CELL_LIST = "Numba, cell list"
NATIVE = {
    "circles": {CELL_LIST: cell_list_circles},
    "rects": {CELL_LIST: lambda rects: np.column_stack(cell_list(scenes.rect_bounds(rects)))},
    "OBBs": {
        CELL_LIST: partial(joined_obbs, join=cell_list),
        "geoindex-rs and Numba": partial(
            joined_obbs, join=partial(geoindex_join, method="hilbert")
        ),
    },
}
KD_TREE, HILBERT, STR = "SciPy cKDTree", "geoindex-rs, Hilbert", "geoindex-rs, STR"


def both_sorts(join):
    return {HILBERT: partial(join, method="hilbert"), STR: partial(join, method="str")}


KINDS = {
    "circles": (scenes.circles, Circles, {KD_TREE: kd_tree_circles} | both_sorts(geoindex_circles)),
    "rects": (scenes.rects, Rects, {KD_TREE: kd_tree_rects} | both_sorts(geoindex_rects)),
    "OBBs": (scenes.obbs, OBBs, {"shapely STRtree": shapely_obbs}),
}


def race(wrap, rows, peers):
    return Race(
        lambda: pairs(wrap(rows)),
        {name: partial(peer, rows) for name, peer in peers.items()},
        check=same_rows,
    )


@row("pairs: 100,000 circles", 2, "circles", 100_000, python_target=6)
@row("pairs: 100,000 rects", 2, "rects", 100_000, python_target=8)
@row("pairs: 100,000 OBBs", 2, "OBBs", 100_000, python_target=50)
@row("pairs: 1,000 circles", 2, "circles", 1000, python_target=3)
@row("pairs: 1,000 rects", 2, "rects", 1000, python_target=3)
@row("pairs: 1,000 OBBs", 2, "OBBs", 1000, python_target=3)
@row("pairs: 100 circles", 2, "circles", 100, python_target=3)
@row("pairs: 100 rects", 2, "rects", 100, python_target=3)
@row("pairs: 100 OBBs", 2, "OBBs", 100, python_target=3)
def even_crowd(name, n):
    kind, wrap, peers = KINDS[name]
    rows = scenes.crowd(kind, n)
    native = {peer: partial(find, rows) for peer, find in NATIVE[name].items()}
    return replace(race(wrap, rows, peers), native=native)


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


# With each, the peers that fall off a cliff there, which nobody would choose and we do not wait
# for: a k-d tree searches to the largest diameter, a Hilbert curve has a fixed resolution,
# and STR cuts along both axes whatever their spread.
LAYOUTS = {
    "clusters 1e7 apart": (far_clusters, [HILBERT]),
    "sizes over four orders of magnitude": (mixed_sizes, [KD_TREE]),
    "one huge among tiny": (one_huge, [KD_TREE]),
    "in one row": (one_row, [STR]),
    "in one column": (one_column, [STR]),
    "ten duplicates of each": (duplicates, []),
}


def skewed_crowd(name, layout, hopeless):
    kind, wrap, peers = KINDS[name]
    rows = scenes.crowd(kind, 100_000)
    layout(np.random.default_rng(4), rows)
    return race(wrap, rows, {name: peer for name, peer in peers.items() if name not in hopeless})


for title, layout in LAYOUTS.items():
    for name in ("circles", "rects"):
        row(f"pairs: skewed, {name}, {title}", 3)(partial(skewed_crowd, name, *layout))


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
        lambda: pairs(OBBs(boxes), workers=2),
        {"ourselves, one thread": lambda: pairs(OBBs(boxes))},
    )


@row("pairs: growth from 100,000 to 1,000,000 circles", 14, "circles")
@row("pairs: growth from 100,000 to 1,000,000 rects", 14, "rects")
@row("pairs: growth from 100,000 to 1,000,000 OBBs", 14, "OBBs")
def larger_crowd(name):
    kind, wrap, _ = KINDS[name]

    def cost(n):
        """Each size is timed on its own, or the large would push the small out of the caches."""
        rows = scenes.crowd(kind, n)
        return best_times([lambda: pairs(wrap(rows))], seconds=0.5)[0]

    return Figure(cost(MILLION) / cost(100_000), "times")


@row("pairs: refusing 200,000 identical circles", 10)
def too_many():
    circles = np.ones((200_000, 3))
    start = time.perf_counter()
    try:
        pairs(Circles(circles))
    except MemoryError:
        return Figure(time.perf_counter() - start, "s")
    raise Disagreement("the stated limit: no MemoryError")
