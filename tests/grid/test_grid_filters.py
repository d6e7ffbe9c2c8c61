"""The fast paths of a Grid where they are nearest to being wrong, and what they keep in memory."""

import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support.answers import assert_same
from support.cast_checks import any_heading, heading
from support.generators import as_array, kind_name, nearly_touching, random_shape, seeded
from support.grids import LATTICES, as_even_odd, as_tiles, lattice_points, random_grid

from collide import (
    OBB,
    Capsule,
    Circle,
    Circles,
    Compound,
    Grid,
    OBBs,
    Points,
    Rect,
    Rects,
    Segment,
    World,
    _core,
    contact,
    contains,
    distance,
    intersects,
    raycast,
    scan,
    sweep,
)


def cave(rng, lattice, side=150):
    """Mostly free, so that rays go far."""
    cells = rng.random((side, side + 30)) < 0.002
    for row, column in rng.integers(side, size=(6, 2)):
        cells[row : row + rng.integers(1, 70), column : column + rng.integers(1, 9)] = True
    return Grid(cells, *lattice)


@pytest.mark.parametrize("kind", [Circle, Rect, OBB, Segment, Capsule], ids=kind_name)
def test_shapes_within_an_ulp_of_touching(kind):
    rng = seeded("ulp", kind.__name__)
    for lattice in [(0.05, -0.2, -0.1), ((0.3, 0.07), 1e6, -2e5)]:
        grid = random_grid(rng, 9, lattice)
        shapes = [s for _ in range(15) for s in nearly_touching(rng, grid, random_shape(rng, kind))]
        for touching in (True, False):
            expected = [intersects(as_even_odd(grid), s, touching=touching) for s in shapes]
            assert [intersects(grid, s, touching=touching) for s in shapes] == expected
            assert intersects(grid, as_array(shapes), touching=touching).tolist() == expected


@pytest.mark.parametrize("lattice", LATTICES, ids=str)
def test_large_footprints_across_leaves(lattice):
    rng = seeded("footprints", lattice)
    grid = cave(rng, lattice)
    floor = Grid(~grid.cells, *lattice)
    x, y = lattice_points(rng, grid, 300).T
    width, height = np.min(grid.cell_size) * np.exp(rng.uniform(-2, 5.8, (2, 300)))
    walls = as_tiles(grid)
    room = Rect(*floor.bounds[:2], *np.subtract(floor.bounds[2:], floor.bounds[:2]))
    for shapes in (
        Circles(x, y, width / 3),
        OBBs(x, y, width, height / 9, rng.uniform(-4, 4, 300)),
        Rects(x, y, width, height / 9),
    ):
        assert_same(intersects(grid, shapes), intersects(walls, shapes))
        assert_same([intersects(grid, shape) for shape in shapes], intersects(walls, shapes))
        is_inside = contains(room.at(), shapes) & ~intersects(walls, shapes, touching=False)
        is_clear_cut = contains(room, shapes) == contains(
            Grid(floor.cells | True, *lattice), shapes
        )
        assert_same(contains(floor, shapes)[is_clear_cut], is_inside[is_clear_cut])


@pytest.mark.parametrize("lattice", LATTICES, ids=str)
def test_boxes_get_the_same_answers_from_an_indexed_grid(lattice):
    rng = seeded("screen", lattice)
    grid = cave(rng, lattice)
    raycast(grid, (0, 0), any_heading(rng, 200))
    sizes = np.min(grid.cell_size) * rng.choice([0, 1e-13, 1, 2, 4, 12, 21.7, 600], (2, 2000))
    angles = rng.choice([0, math.pi / 2, 0.3, math.pi / 4, -2], 2000)
    boxes = OBBs(
        *(lattice_points(rng, grid, 2000) * rng.choice([1, 1, 1, -3], (2000, 2))).T, *sizes, angles
    )
    for touching in (True, False):
        expected = intersects(as_even_odd(grid), boxes, touching=touching)
        assert_same(intersects(grid, boxes, touching=touching), expected)


@pytest.mark.parametrize("lattice", LATTICES, ids=str)
def test_a_ray_gets_the_same_bits_before_and_after_the_grid_is_indexed(lattice):
    rng = seeded("indexed", lattice)
    grid = cave(rng, lattice, 500)
    origins, directions = lattice_points(rng, grid, 1500), any_heading(rng, 1500)
    origins[::7] -= 600 * np.max(grid.cell_size) * directions[::7]
    expected = raycast(as_tiles(grid), origins, directions)
    assert 0.2 < expected.hit.mean() < 0.9
    unindexed = [raycast(grid, *ray) for ray in zip(origins[:150], directions, strict=False)]
    hits = raycast(grid, origins, directions)
    assert_same(hits.distance, expected.distance)
    assert_same(hits.index, np.append(np.flatnonzero(grid.cells), -1)[expected.index])
    assert_same([hit.distance if hit else math.inf for hit in unindexed], hits.distance[:150])
    assert_same([hit.normal if hit else (0, 0) for hit in unindexed], hits.normal[:150])


@pytest.mark.parametrize("lattice", LATTICES, ids=str)
def test_a_scan_is_its_rays(lattice):
    rng = seeded("scan", lattice)
    grid, beams = cave(rng, lattice), np.linspace(-math.pi, math.pi, 201)
    (x, y), angles = lattice_points(rng, grid, 12).T, np.repeat([0, 0.4], 6)
    reach = 90 * np.max(grid.cell_size)
    rays = raycast(as_tiles(grid), np.c_[x, y][:, None], heading(angles[:, None] + beams), reach)
    distances = scan(grid, x, y, angles, beams, reach)
    # Along a line or through a corner, the last bit of a beam's direction decides what it hits.
    assert np.isclose(distances, np.minimum(rays.distance, reach), 1e-6, 0).mean() > 0.98
    assert np.allclose(distances[6:], np.minimum(rays.distance, reach)[6:], 1e-6, 0)
    world = World()
    world.add(Grid(grid.cells, *lattice))
    assert_same(world.scan(x, y, angles, beams, reach), distances)
    assert_same(scan(Compound([grid]), x, y, angles, beams[:3], reach), distances[:, :3])


def test_cells_that_rounding_leaves_no_width():
    grid = Grid(seeded("thin").random((40, 300)) < 0.1, (1e-12, 1), x=1e6)
    rng, tiles = seeded("points"), as_tiles(grid)
    points = lattice_points(rng, grid, 200)
    assert_same(intersects(grid, Points(points)), intersects(tiles, Points(points)))
    assert_same(
        distance(grid, Circles(*points.T + 0.3, 0.1)),
        distance(tiles, Circles(*points.T + 0.3, 0.1)),
    )
    directions = any_heading(rng, 200)
    assert_same(*(raycast(t, points - directions, directions).distance for t in (grid, tiles)))


def allocations_of(call):
    _core.ration_allocations(10**9)
    call()
    return 10**9 - _core.ration_allocations(None)


def test_a_crater_copies_only_what_it_changes_even_in_a_world():
    grid, world = Grid(np.indices((2000, 2000)).sum(axis=0) % 3 == 0), World()
    ground = world.add(grid)

    def blast():
        world.reshape(ground, grid.carve(Circle(1000, 1000, 9)))
        assert world.raycast((1000.5, 1000.5), (1, 0.1)).distance > 7
        assert world.sweep(Circle(1000, 1000, 1), (20, 0)).fraction > 0.3

    assert allocations_of(blast) < 60


def test_moving_about_again_allocates_no_more_pieces():
    rng = seeded("pieces")
    grid = cave(rng, (1, 0, 0))
    movers, motions = Circles(*rng.uniform(0, 150, (2, 200)), 2), 30 * any_heading(rng, 200)
    first, second, third = (allocations_of(lambda: sweep(movers, motions, grid)) for _ in range(3))
    assert first > second == third


def test_threads_that_race_to_index_a_grid_agree():
    rng = seeded("threads")
    cells = cave(rng, (1, 0, 0)).cells
    origins, directions = rng.uniform(0, 150, (2000, 2)), any_heading(rng, 2000)

    def answers(grid):
        depths = contact(grid, Circles(*origins[:200].T, 2)).depth
        return np.r_[raycast(grid, origins, directions).distance, depths, grid.at(angle=1).bounds]

    with ThreadPoolExecutor(4) as pool:
        for found in pool.map(answers, [Grid(cells)] * 4):
            assert_same(found, answers(Grid(cells)))


def test_running_out_of_memory_at_any_point_is_a_memory_error():
    cells = np.indices((70, 140)).sum(axis=0) % 40 < 3

    def use():
        grid = Grid(cells).carve(Circle(64, 64, 20)).at(scale=-1)
        return (
            grid.at(angle=1).bounds,
            raycast(grid, (-9, -9), [(1, 2)] * 99).distance[0],
            contact(grid, Circle(-40, -1, 2)),
        )

    expected = use()
    for count in range(allocations_of(use)):
        _core.ration_allocations(count)
        try:
            with pytest.raises(MemoryError):
                use()
        finally:
            _core.ration_allocations(None)
    assert use() == expected
