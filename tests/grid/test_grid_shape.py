"""A Grid as a value: its fields, copies, poses, changes and pictures."""

import copy
import math
import pickle

import numpy as np
import pytest
import shapely
from support.generators import KINDS, grid_shape, kind_name, pick, random_shape, seeded
from support.grids import as_tiles, cell_rings, lines_of, random_cells, random_grid

import collide
from collide import Circle, Circles, Compound, Grid, Points, Polygon, Rect, Shapes, World

STAIRS = [[1, 1, 1], [0, 1, 1], [0, 0, 0]]


def test_fields():
    grid = Grid(STAIRS, (2, 3), x=10, y=-1)
    assert (grid.cell_size, grid.x, grid.y, grid.bounds) == ((2, 3), 10, -1, (10, -1, 16, 5))
    assert grid.cells.dtype == bool
    assert grid.cells.tolist() == STAIRS
    assert Grid(STAIRS, 0.5).cell_size == 0.5
    with pytest.raises(ValueError, match="read-only"):
        grid.cells[0, 0] = False
    with pytest.raises(ValueError, match="WRITEABLE"):
        grid.cells.flags.writeable = True


@pytest.mark.parametrize("dtype", [bool, "u1", "i1", ">i2", "u4", "i8"])
def test_any_integers_and_strides_are_read_and_copied(dtype):
    values = (seeded(dtype).integers(-1, 2, (140, 150)) * (1 if "1" in str(dtype) else 256)).astype(
        dtype
    )
    for view in (values, values.T, values[::-2, 5::3], np.broadcast_to(values[0], (70, 150))):
        assert np.array_equal(Grid(view).cells, view != 0)
    grid, before = Grid(values), values != 0
    values[:] = 0
    assert np.array_equal(grid.cells, before)


def test_masked_cells_are_free():
    assert Grid(np.ma.array([[1, 1]], mask=[[0, 1]])) == Grid([[1, 0]])


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ((np.ones((2, 2)),), TypeError, "threshold"),
        (([["#", " "]],), TypeError, "bools or integers"),
        ((None,), TypeError, "NoneType"),
        (([1, 0],), ValueError, r"\(rows, columns\)"),
        ((np.ones((2, 2, 3), int),), ValueError, r"\(2, 2, 3\)"),
        ((np.broadcast_to(True, (100_000, 100_000)),), ValueError, "over the limit"),
        ((np.broadcast_to(True, (1, 20_000_000)),), ValueError, "over the limit"),
        ((STAIRS, 0), ValueError, "cell_size must be positive"),
        ((STAIRS, (1, -1)), ValueError, "cell_size must be positive"),
        ((STAIRS, math.nan), ValueError, "cell_size"),
        ((STAIRS, 1, math.inf), ValueError, "x must be finite"),
        ((STAIRS, 1e50), ValueError, "1e50"),
    ],
)
def test_bad_arguments(arguments, error, words):
    with pytest.raises(error, match=words):
        Grid(*arguments)


@pytest.mark.parametrize(
    "cells", [STAIRS, [], [[]], [[0, 0]], np.zeros((0, 3), int), np.eye(70) > 0]
)
def test_copies_are_equal(cells):
    grid = Grid(cells, (0.1, 3), 0.3, -7)
    for same in (pickle.loads(pickle.dumps(grid)), copy.deepcopy(grid), eval(repr(grid))):
        assert type(same) is Grid
        assert same == grid
        assert hash(same) == hash(grid)
        assert same.cells.shape[0] == len(cells)
    assert pickle.loads(pickle.dumps(Compound([grid, Circle(0, 0, 1)]))).parts[0] == grid
    assert grid != Grid(cells, (0.1, 3), 0.3, -8)


def test_a_pickle_takes_a_bit_a_cell_and_is_checked():
    assert len(pickle.dumps(Grid(np.ones((400, 400), bool)))) < 20_200
    assert Grid([[1, 0]]) != Grid([[1], [0]]) != Grid([[0], [1]])
    with pytest.raises(ValueError, match="not the cells"):
        Grid._unpack(9, 9, b"short", 1, 0, 0)


@pytest.mark.parametrize("cells", [[], np.zeros((100, 3), bool)])
def test_an_empty_grid_meets_nothing(cells):
    grid, circle = Grid(cells), Circle(0, 0, 5)
    assert grid.bounds is None
    assert grid.at(1, 2, 3).bounds is None
    assert not collide.intersects(grid, circle, margin=10)
    assert not collide.contains(circle, grid)
    assert collide.distance(circle, grid) == math.inf
    assert collide.contact(grid, circle) is None
    assert collide.raycast(grid, (0, 0), (1, 1)) is None
    assert collide.sweep(circle, (1, 1), grid) is None
    assert collide.sweep(grid, (1, 1), circle) is None
    assert grid.__geo_interface__ == {"type": "MultiPolygon", "coordinates": []}
    assert "empty" in grid._repr_svg_()


def test_bounds_are_those_of_the_solid_cells():
    rng = seeded("bounds")
    for side in (5, 64, 65, 600):
        grid = random_grid(rng, side)
        corners = cell_rings(grid).reshape(-1, 2)
        assert grid.bounds == (*corners.min(axis=0), *corners.max(axis=0))


def test_at_moves_scales_and_mirrors():
    grid = Grid(STAIRS, (2, 3), 10, -1)
    assert grid.at(1, 2) == Grid(STAIRS, (2, 3), 11, 1)
    assert grid.at(1, 2, scale=(2, 0.5)) == Grid(STAIRS, (4, 1.5), 21, 1.5)
    assert grid.at(scale=(-1, 1)) == Grid(np.fliplr(STAIRS), (2, 3), -16, -1)
    assert grid.at(scale=-1) == Grid(np.flip(STAIRS), (2, 3), -16, -8)
    assert list(grid.at([1, 1], 2, [0, 0.5])) == [grid.at(1, 2), grid.at(1, 2, 0.5)]
    wide = random_cells(seeded("mirror"), 70, 200)
    assert np.array_equal(Grid(wide).at(scale=-1).cells, np.flip(wide))
    with pytest.raises(ValueError, match="scale must not be zero"):
        grid.at(scale=0)


def test_a_grid_at_the_limit_of_its_poses_still_pickles():
    world = World()
    world.move(world.add(Grid([[0]], (1, 1e49), y=1e50)), 0, 1e50, 1)
    assert pickle.loads(pickle.dumps(world)).shape(0) == world.shape(0)
    assert pickle.loads(pickle.dumps(world.shape(0))) == world.shape(0)
    with pytest.raises(ValueError, match="1e50"):
        Grid([[0]], 1e50, x=1e50).fill(Circle(1e50, 5e49, 1e50))


def test_a_turned_grid_is_its_outline():
    rng = seeded("turned")
    for _ in range(10):
        grid = random_grid(rng, 70, (0.5, -3, 2))
        turned, tiles = grid.at(1, 2, 0.7), as_tiles(grid).at(1, 2, 0.7)
        points = Points(rng.uniform(-30, 50, (500, 2)))
        assert type(turned) is Polygon
        assert np.array_equal(collide.intersects(turned, points), collide.intersects(tiles, points))


def centres_in(grid, shape):
    width, height = np.broadcast_to(grid.cell_size, 2)
    row, column = np.indices(grid.cells.shape)
    return collide.intersects(
        shape, Points(grid.x + (column + 0.5) * width, grid.y + (row + 0.5) * height)
    )


@pytest.mark.parametrize("kind", [*KINDS, Grid], ids=kind_name)
def test_carve_and_fill_change_the_cells_whose_centres_are_in_the_shape(kind):
    rng = seeded("carve", kind.__name__)
    for _ in range(6):
        lattice = pick(rng, [(1, -70.5, -70.5), (0.5, -32, -31.75), ((0.7, 1.1), -50, -70)])
        grid = Grid(random_cells(rng, 140, 135), *lattice)
        for _ in range(4):
            if kind is Grid:
                shape = random_grid(rng, 20, (pick(rng, (1, 2.5)), -20, -10))
            else:
                shape = pick(rng, (grid_shape, random_shape))(rng, kind)
                shape = shape.at(scale=pick(rng, (2, 10, 60)))
            before, inside = grid.cells.copy(), centres_in(grid, shape)
            carved, filled = grid.carve(shape), grid.fill(shape)
            assert carved == Grid(before & ~inside, *lattice)
            assert filled == Grid(before | inside, *lattice)
            assert carved.bounds == Grid(before & ~inside, *lattice).bounds
            assert filled.bounds == Grid(before | inside, *lattice).bounds
            assert grid == Grid(before, *lattice)
            grid = pick(rng, (carved, filled))


def test_carving_takes_points_and_arrays():
    grid = Grid(np.ones((600, 600), bool))
    assert np.argwhere(~grid.carve((550.5, 2.5)).cells).tolist() == [[2, 550]]
    assert (~grid.carve(Circles([10.5, 520.5], 100.5, 1)).cells).sum() == 10
    assert grid.carve(Rect(0, 0, 600, 600)).bounds is None
    assert grid.carve(Rect(0, 0, 600, 600)).fill(Rect(-1e9, -1e9, 2e9, 2e9)) == grid
    with pytest.raises(TypeError, match="shape must be"):
        grid.carve("crater")


def test_geojson_is_a_valid_multipolygon_of_the_cells():
    rng = seeded("geojson")
    nested = np.maximum(*np.abs(np.mgrid[-7:8, -7:8])) % 2
    for grid in [Grid(nested), *(random_grid(rng, side) for side in (4, 9, 20, 20, 20, 30, 70))]:
        geometry = shapely.geometry.shape(grid)
        assert geometry.is_valid
        assert geometry.equals(shapely.coverage_union_all(shapely.polygons(cell_rings(grid))))


def test_pictures():
    from matplotlib.figure import Figure

    from collide import plot

    ring = Grid([[1, 1, 1], [1, 0, 1], [1, 1, 1]])
    assert ring._repr_svg_().count("Z") == 2
    speckled = Grid(np.indices((1500, 1500)).sum(axis=0) % 2)
    assert speckled._repr_svg_().count("Z") == 1
    ax = plot.draw(Compound([ring, Grid([])]), Figure().subplots())
    assert [len(line) for line in ax.collections[1].get_segments()] == [5, 5]


def test_a_body_gives_its_grid_to_pymunk():
    pytest.importorskip("pymunk")
    body = collide.Body("stairs", [Grid(STAIRS, 2)]).to_pymunk()
    assert sum(shape.area for shape in body.shapes) == pytest.approx(20)


def test_in_arrays_compounds_and_worlds():
    grid, ball = Grid(STAIRS, 2), Circle(1, 3, 0.5)
    xs, ys = lines_of(grid)
    assert Shapes([grid, ball]).bounds.tolist() == [[0, 0, xs[3], ys[2]], list(ball.bounds)]
    assert collide.pairs([grid, ball, ball.at(0, -1), grid.at(5, 3)]).size == 6
    level = Compound([ball, grid])
    assert level.at(1, 1).parts[1] == grid.at(1, 1)
    assert collide.raycast(level, (5, 9), (0, -1)).index == 1
    world = World()
    world.add(ball)
    ground = world.add(grid, x=10)
    assert world.shape(ground) == grid.at(10)
    assert world.raycast((15, 9), (0, -1))[::3] == (5, ground)
    for pose in [(0, 0, 1), (0, 1, 0), (3, 0, 2)]:
        world.move(ground, *pose)
        assert pickle.loads(pickle.dumps(world)).shape(ground) == grid.at(*pose)
        assert len(world.pairs()) == collide.intersects(ball, grid.at(*pose))
