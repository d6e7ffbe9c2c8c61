"""One pair gets one answer, however it is asked: alone, in any array, on any thread or CPU."""

import hashlib
import math
import subprocess
import sys
from itertools import product

import numpy as np
import pytest
from support.answers import QUERIES, WITH_CONTAINS, assert_same
from support.children import child_environment
from support.generators import (
    KINDS,
    PRIMITIVES,
    as_array,
    convex_polygon,
    grid_points,
    grid_shape,
    kind_name,
    mixed_shapes,
    random_shape,
    seeded,
    star_ring,
)

import collide
from collide import Circle, Compound, Placed, Polygon, Polyline, Rect, Shapes

BLOCK = 128  # rows that the loops take at once, choosing a path by what most of them do
# Polygons of one vertex count make a `Polygons`; short and long ones take different paths.
ROW_KINDS = (*PRIMITIVES, 3, 8, 20)


def row_kind_name(kind):
    return f"{kind}-gon" if isinstance(kind, int) else kind.__name__


def loose(rng, kind, spread):
    if not isinstance(kind, int):
        return random_shape(rng, kind, spread)
    ring = star_ring(rng, kind, inner=1 if rng.random() < 0.8 else 0.4)
    return Polygon(ring + rng.uniform(-spread, spread, 2))


def on_grid(rng, kind):
    if not isinstance(kind, int):
        return grid_shape(rng, kind)
    ring = grid_points(rng, kind) if rng.random() < 0.3 else np.round(3 * star_ring(rng, kind, 1))
    return Polygon(ring / 2 + grid_points(rng, 1))


def side_by_side(rng, first, second):
    """Grid shapes whose bounds just touch, as tiles do."""
    a, b = on_grid(rng, first), on_grid(rng, second)
    return a, b.at(a.bounds[2] - b.bounds[0], a.bounds[1] - b.bounds[1])


def blocks_of_pairs(first, second):
    """A block each of mostly overlapping, far apart and touching pairs; then some of each."""
    rng = seeded("blocks", first, second)
    pairs = [
        (loose(rng, first, spread), loose(rng, second, spread))
        for spread in (0.4, 8)
        for _ in range(BLOCK)
    ]
    pairs += [side_by_side(rng, first, second) for _ in range(BLOCK)]
    pairs += [(on_grid(rng, first), on_grid(rng, second)) for _ in range(40)]
    return pairs + pairs[::11]


def queries_for(container):
    return QUERIES if isinstance(container, Polyline | Compound) else WITH_CONTAINS


@pytest.mark.parametrize(("first", "second"), list(product(ROW_KINDS, repeat=2)), ids=row_kind_name)
def test_arrays_equal_single_calls(first, second):
    pairs = blocks_of_pairs(first, second)
    firsts, seconds = zip(*pairs, strict=True)
    a, b = as_array(firsts), as_array(seconds)
    present = seeded("where").random(len(pairs)) < 0.8
    some = slice(None, None, 23)
    for name, query in WITH_CONTAINS.items():
        expected = np.array([query(*pair) for pair in pairs])
        assert_same(query(a, b), expected, name)
        assert_same(query(a[::-1], b[::-1]), expected[::-1], name)
        assert_same(query(Shapes(firsts), b), expected, name)

        masked = query(a, as_array(seconds, where=present))
        assert_same(masked[present], expected[present], name)
        assert_same(masked[~present], [query(firsts[0], Compound([]))] * sum(~present), name)

        table = query(a[some, None], b[some])
        assert_same(table, [query(shape, b[some]) for shape in firsts[some]], name)
        assert_same(table.swapaxes(0, 1), [query(a[some], shape) for shape in seconds[some]], name)
        assert_same([table[i, i] for i in range(len(table))], expected[some], name)


def poses(rng):
    """(x, y, angle) rows: near, far, then on a grid with quarter turns."""
    loose_poses = rng.uniform(-1, 1, (2, BLOCK, 3)) * [[(1, 1, 7)], [(12, 12, 7)]]
    grid_poses = rng.integers(-4, 5, (BLOCK + 9, 3)) * (0.5, 0.5, math.pi / 2)
    return np.concatenate([*loose_poses, grid_poses])


@pytest.mark.parametrize(("first", "second"), list(product(KINDS, repeat=2)), ids=kind_name)
def test_placed_equals_single_calls(first, second):
    rng = seeded("placed", first, second)
    make = grid_shape if rng.random() < 0.5 else random_shape
    base, other, rows = make(rng, first), make(rng, second), poses(rng)
    placed, singles = base.at(*rows.T), [base.at(*row) for row in rows.tolist()]
    assert isinstance(placed, Placed)
    assert list(placed) == singles
    for name, query in queries_for(base).items():
        assert_same(query(placed, other), [query(shape, other) for shape in singles], name)
    for name, query in queries_for(other).items():
        others = other.at(*rows[::-1].T)
        assert_same(query(others, placed), query(Shapes(list(others)), Shapes(singles)), name)


@pytest.mark.parametrize("make", [grid_shape, random_shape])
def test_mixed_shapes_equal_single_calls(make):
    rng = seeded("mixed")
    shapes = [make(rng, kind) for kind in KINDS * 4]
    for name, query in QUERIES.items():
        expected = [[query(a, b) for b in shapes] for a in shapes]
        assert_same(query(Shapes(shapes)[:, None], Shapes(shapes)), expected, name)


@pytest.mark.parametrize("kind", ROW_KINDS, ids=row_kind_name)
def test_one_shape_of_any_kind_against_an_array(kind):
    rng = seeded("one against many", kind)
    rows = [b for _, b in blocks_of_pairs(kind, kind)]
    array = as_array(rows)
    singles = [make(rng, other) for other in KINDS for make in (grid_shape, random_shape)]
    for shape in [*singles, Polygon(3 * star_ring(rng, 200))]:
        for name in queries_for(shape).keys() - {"closest_points", "contact"}:
            query = WITH_CONTAINS[name]
            assert_same(query(shape, array), [query(shape, row) for row in rows], name)


@pytest.mark.parametrize("workers", [2, 3, -1])
def test_threads_change_nothing(workers):
    rng = seeded("threads")
    boxes = collide.OBBs(rng.uniform(-2, 2, (2, 70_001, 5)))
    mixed = Shapes(mixed_shapes(rng, 90, kinds=(*PRIMITIVES, Polygon)))
    for a, b in ((boxes[0], boxes[1]), (mixed[:, None], mixed)):
        for name, query in WITH_CONTAINS.items():
            assert_same(query(a, b, workers=workers), query(a, b), name)


@pytest.mark.parametrize("b", [Circle(0, 0, 1), collide.Circles([0], 0, 1)], ids=["one", "array"])
@pytest.mark.parametrize("query", WITH_CONTAINS.values(), ids=WITH_CONTAINS)
def test_bad_workers_are_refused(query, b):
    for workers, error in ((0, ValueError), (-2, ValueError), (1.5, TypeError)):
        with pytest.raises(error, match="workers"):
            query(Rect(0, 0, 1, 1), b, workers=workers)


def digest():
    """Of every query, on every pair of kinds that the vector loops take."""
    hashed = hashlib.sha256()
    arrays = [as_array([b for _, b in blocks_of_pairs(kind, kind)]) for kind in ROW_KINDS[:-1]]
    rng = seeded("digest")
    rows = np.resize(poses(rng), (len(arrays[0]), 3))
    arrays += [base.at(*rows.T) for base in (Rect(0, 0, 2, 1), convex_polygon(rng, 6))]
    for a, b in product(arrays, repeat=2):
        for query in WITH_CONTAINS.values():
            hashed.update(query(a[1:], b[:-1]).tobytes())
    return hashed.hexdigest()


@pytest.mark.parametrize("build", collide._core.INSTRUCTION_SETS)
def test_instruction_sets_agree(build):
    environment = child_environment(COLLIDE_CPU=build)
    output = subprocess.check_output([sys.executable, __file__], env=environment, text=True)
    assert output.split() == [build, digest()]


if __name__ == "__main__":
    print(collide.instruction_set, digest())
