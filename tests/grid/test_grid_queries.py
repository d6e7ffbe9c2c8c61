"""Every query on a Grid, against the rational oracle and against the same cells as other kinds."""

import math

import numpy as np
import pytest
from support import oracle
from support.answers import WITH_CONTAINS, assert_same
from support.cast_checks import any_heading
from support.generators import (
    KINDS,
    PLAIN_KINDS,
    as_array,
    grid_shape,
    kind_name,
    pick,
    random_shape,
    seeded,
)
from support.grids import (
    LATTICES,
    as_even_odd,
    as_tiles,
    cell_rings,
    lattice_points,
    random_grid,
)

import collide
from collide import (
    OBB,
    Capsule,
    Circle,
    Compound,
    Grid,
    Point,
    Polygon,
    Polyline,
    Rect,
    Segment,
    World,
    contact,
    contains,
    distance,
    intersects,
    raycast,
    sweep,
)

RULES = [{}, {"touching": False}, {"margin": 0.5}]


def small_grid(rng):
    """A few cells about the origin, at the grid's own corner or where four of its leaves meet."""
    before, size = pick(rng, (0, 63)), pick(rng, (1, 1.5, (2, 1)))
    cells = np.pad(rng.random((2, 3)) < 0.7, (before, pick(rng, (0, 2))))
    return Grid(cells, size, *np.multiply(size, -before - 1.0) * np.ones(2))


@pytest.mark.parametrize("kind", [*KINDS, Grid], ids=kind_name)
def test_exact_queries_agree_with_the_oracle(kind):
    rng = seeded("oracle", kind.__name__)
    for _ in range(15):
        grid = small_grid(rng)
        shape = small_grid(rng).at(*rng.integers(-4, 5, 2) / 2) if kind is Grid else None
        shape = shape or grid_shape(rng, kind)
        solid, other = as_even_odd(grid), as_even_odd(shape) if kind is Grid else shape
        for rule in RULES:
            expected = oracle.intersects(solid, other, **rule)
            assert intersects(grid, shape, **rule) == expected, (grid, shape, rule)
            assert intersects(shape, grid, **rule) == expected, (grid, shape, rule)
        if grid.bounds:
            assert contains(grid, shape) == oracle.contains(solid, other), (grid, shape)


def shape_on_lattice(rng, grid, kind):
    """Small, and with its vertices on or next to the grid's lines."""
    points = lattice_points(rng, grid, 40)
    points = points[np.argsort(np.abs((points - points[0]) / grid.cell_size).max(axis=1))]
    (x, y), (x2, y2) = points[0], points[rng.integers(3)]
    radius = pick(rng, (abs(x2 - x), np.min(grid.cell_size) * pick(rng, (0.5, 1, 2.3))))
    return {
        Point: lambda: Point(x, y),
        Circle: lambda: Circle(x, y, radius),
        Rect: lambda: Rect(x, y, x2 - x, y2 - y),
        OBB: lambda: OBB(
            x, y, 2 * radius, y2 - y, pick(rng, (0, 0.5, 1, 0.77, 1e-9)) * math.pi / 2
        ),
        Segment: lambda: Segment(x, y, pick(rng, (x, x2)), y2),
        Capsule: lambda: Capsule(x, y, x2, y2, radius),
        Polygon: lambda: Polygon(points[: rng.integers(3, 6)]),
        Polyline: lambda: Polyline(points[:3]),
    }[kind]()


@pytest.mark.parametrize("lattice", LATTICES, ids=str)
@pytest.mark.parametrize("kind", PLAIN_KINDS, ids=kind_name)
def test_exact_queries_on_lines_and_corners(kind, lattice):
    rng = seeded("lines", kind.__name__, lattice)
    for side in (6, 20, 90):
        grid = random_grid(rng, side, lattice)
        listed = [shape_on_lattice(rng, grid, kind) for _ in range(20)]
        shapes, solid = as_array(listed), as_even_odd(grid)
        for rule in [{}, {"touching": False}, {"margin": np.max(grid.cell_size)}]:
            expected = intersects(solid, shapes, **rule).tolist()
            assert intersects(grid, shapes, **rule).tolist() == expected
            assert [intersects(shape, grid, **rule) for shape in listed] == expected
        assert_same(contains(grid, shapes), contains(solid, shapes))


@pytest.mark.parametrize("kind", [Circle, Rect, OBB, Capsule, Polygon, Grid], ids=kind_name)
def test_a_grid_lies_in_a_shape_if_every_cell_does(kind):
    rng, held = seeded("held", kind.__name__), 0
    for _ in range(60):
        grid = random_grid(rng, 5, (0.5, -1, -1))
        shape = random_grid(rng, 6, (3, -4, -4)) if kind is Grid else None
        shape = shape or random_shape(rng, kind, 0.2).at(scale=4)
        assert contains(shape, grid) == contains(shape, as_tiles(grid))
        held += contains(shape, grid)
    assert 0 < held < 60


@pytest.mark.parametrize("lattice", LATTICES, ids=str)
def test_two_grids(lattice):
    rng = seeded("two", lattice)
    for side in (3, 8, 70):
        a, b = random_grid(rng, side, lattice), random_grid(rng, side, lattice)
        for other in (b, b.at(scale=pick(rng, (1 + 1e-15, (1, 1 + 1e-3))))):
            steps = rng.integers(-side, side + 1, (12, 2)) + rng.choice([0, 0, 0.5], (12, 2))
            placed = other.at(*(steps * a.cell_size).T)
            for rule in [{}, {"touching": False}]:
                expected = [intersects(as_tiles(a), as_tiles(row), **rule) for row in placed]
                assert intersects(a, placed, **rule).tolist() == expected
                assert [intersects(row, a, **rule) for row in placed] == expected


@pytest.mark.parametrize("side", [(9, 7), (64, 64), (70, 131)])
def test_without_touching_it_is_pygames_mask_overlap(side):
    pygame = pytest.importorskip("pygame")
    rng = seeded("masks", side)
    cells = [rng.random(shape) < 3 / math.sqrt(np.prod(shape)) / 2 for shape in (side, (40, 33))]
    masks = [pygame.Mask(own.shape[::-1]) for own in cells]
    for mask, own in zip(masks, cells, strict=True):
        for row, column in np.argwhere(own).tolist():
            mask.set_at((column, row))
    y, x = np.mgrid[-42 : side[0] + 2, -35 : side[1] + 2].reshape(2, -1)
    expected = [masks[0].overlap(masks[1], at) is not None for at in np.c_[x, y].tolist()]
    first, second = map(Grid, cells)
    assert intersects(first, second.at(x, y), touching=False).tolist() == expected
    assert intersects(first.at(-x, -y), second, touching=False).tolist() == expected
    one_by_one = [intersects(first, second.at(*at), touching=False) for at in np.c_[x, y][::7]]
    assert one_by_one == expected[::7]


def shapes_around(rng, grid, kind, count):
    """In general position, and a few cells across. The grid's cells are about 1 across."""
    if kind is Grid:
        shapes = [random_grid(rng, 4, (0.6, 0, 0)) for _ in range(count)]
    else:
        shapes = [random_shape(rng, kind).at(scale=1.5) for _ in range(count)]
    places = rng.uniform(np.subtract(grid.bounds[:2], 3), np.add(grid.bounds[2:], 3), (count, 2))
    return [shape.at(*place) for shape, place in zip(shapes, places, strict=True)]


@pytest.mark.parametrize("kind", [*KINDS, Grid], ids=kind_name)
def test_measures_and_sweeps_agree_with_a_compound_of_the_cells(kind):
    rng = seeded("measures", kind.__name__)
    for side in (5, 12, 36):
        grid = random_grid(rng, side, pick(rng, [(1, 0, 0), ((0.7, 1.1), -3.3, 0.1)]))
        tiles, indices = as_tiles(grid), np.flatnonzero(grid.cells).tolist()
        for shape in shapes_around(rng, grid, kind, 8):
            gap = distance(grid, shape)
            assert gap == pytest.approx(distance(tiles, shape), abs=1e-12)
            on_shape, on_grid = collide.closest_points(shape, grid)
            assert math.dist(on_shape, on_grid) == pytest.approx(gap, abs=1e-9)
            assert max(distance(tiles, on_grid), distance(shape, on_shape)) < 1e-9
            if gap == 0:
                depth = contact(tiles, shape).depth
                assert contact(grid, shape).depth == pytest.approx(depth, abs=1e-9)
                assert contact(shape, grid).depth == pytest.approx(depth, abs=1e-9)
            motion = any_heading(rng) * 20
            for turning in ({}, {"turn": 1, "pivot": shape.bounds[:2]}):
                hit, expected = (sweep(shape, motion, b, **turning) for b in (grid, tiles))
                assert (hit is None) == (expected is None)
                if hit:
                    assert hit.fraction == pytest.approx(expected.fraction, abs=1e-6)
                    assert distance(tiles.parts[indices.index(hit.index)], hit.point) < 1e-6
            hit, expected = (sweep(a, motion, shape) for a in (grid, tiles))
            assert (hit and hit.fraction) == pytest.approx(expected and expected.fraction, abs=1e-9)


def test_arrays_give_the_same_bits_as_single_pairs():
    rng = seeded("arrays")
    grid = random_grid(rng, 12, (0.9, 0.1, 0))
    for kind in (*KINDS, Grid):
        shapes = shapes_around(rng, grid, kind, 10)
        for name, query in WITH_CONTAINS.items():
            assert_same(query(grid, as_array(shapes)), [query(grid, s) for s in shapes], name)
            placed = grid.at(rng.uniform(-5, 5, 6), 0, [0, 0, 0, 1, 0, 2])
            assert_same(query(placed, shapes[0]), [query(row, shapes[0]) for row in placed], name)


def rays_on_lattice(rng, grid, count):
    """Through corners, along lines and at random."""
    origins, targets = lattice_points(rng, grid, count), lattice_points(rng, grid, count)
    directions = targets - origins
    directions[::5, 0] = directions[1::5, 1] = 0
    directions[2::5] = any_heading(rng, len(directions[2::5]))
    directions[~directions.any(axis=1)] = 1
    return origins, directions


@pytest.mark.parametrize("lattice", LATTICES, ids=str)
def test_rays_hit_the_same_cells_as_in_a_compound(lattice):
    rng = seeded("rays", lattice)
    for side in (4, 30, 30, 150):
        grid = random_grid(rng, side, lattice)
        origins, directions = rays_on_lattice(rng, grid, 600)
        limits = np.max(grid.cell_size) * rng.choice([0, 1, 7.3, np.inf, np.inf, np.inf], 600)
        hits, expected = (raycast(t, origins, directions, limits) for t in (grid, as_tiles(grid)))
        assert_same(hits.distance, expected.distance)
        assert_same(hits.point, expected.point)
        assert_same(hits.index, np.append(np.flatnonzero(grid.cells), -1)[expected.index])
        corners = cell_rings(grid)[expected.index] - hits.point[:, None]
        is_plain = ~(np.abs(corners / grid.cell_size).max(axis=2).min(axis=1) < 1e-6)
        assert_same(hits.normal[is_plain], expected.normal[is_plain])
        for i in range(0, 600, 10):
            hit = raycast(grid, origins[i], directions[i], limits[i])
            assert (hit[::3] if hit else (math.inf, -1)) == (hits.distance[i], hits.index[i])


@pytest.mark.parametrize("size", [1, 0.05, 0.1, 1 / 3, 1e-9, 7e11])
def test_no_ray_leaves_a_diamond_of_cells_that_meet_at_corners(size):
    row, column = np.mgrid[-40:41, -40:41]
    grid = Grid(abs(row) + abs(column) == 40, size, -40.5 * size, 1e3 * size)
    corners = cell_rings(grid).reshape(-1, 2)
    origins = np.mean(corners, axis=0) + np.array([[0, 0], [0.5, 0.5], [3.7, -9.1]]) * size
    assert raycast(grid, origins[:, None], corners - origins[:, None]).hit.all()


def test_a_ray_at_a_seam_gets_the_normal_of_the_wall():
    block = Grid(np.ones((4, 4), bool))
    for normal in [(1, 0), (-1, 0), (0, 1), (0, -1)]:
        for slant in (-1, 0, 1):
            back = np.add(normal, np.multiply(slant, normal[::-1]))
            assert raycast(block, 2 + 2 * np.array(normal) + back, -back).normal == normal
            assert raycast(block, 2 + 2 * np.array(normal) - back, back, solid=False)[0] > 0


@pytest.mark.parametrize("options", [{"solid": False}, {"min_distance": 3.3}])
def test_rays_from_inside_and_from_a_distance(options):
    rng = seeded("passes")
    for _ in range(6):
        grid = random_grid(rng, 40, (0.7, 0.1, -3))
        origins, directions = rng.uniform(-3, 25, (100, 2)), any_heading(rng, 100)
        hits, expected = (
            raycast(t, origins, directions, **options) for t in (grid, as_tiles(grid))
        )
        assert hits.distance == pytest.approx(expected.distance)
        assert_same(hits.normal, expected.normal)
        assert_same(hits.index, np.append(np.flatnonzero(grid.cells), -1)[expected.index])


def test_a_seam_is_interior_and_a_lone_corner_is_not():
    grid = Grid([[1, 1, 0], [1, 1, 0], [0, 0, 1]])
    for inner in (Point(1, 1), Point(1, 0.5), Segment(1, -1, 1, 0.1)):
        assert intersects(grid, inner, touching=False)
    for outer in (Point(2, 2), Segment(1, 3, 3, 1), Segment(2, 0, 2, 3)):
        assert intersects(grid, outer)
        assert not intersects(grid, outer, touching=False)
    assert contains(grid, Segment(0, 0, 3, 3))
    assert not contains(grid, Segment(0, 0, 3, 0))


@pytest.mark.parametrize("mover", [Rect(0, 0, 0.8, 1.5), Capsule(0, 0.5, 0, 1, 0.5)])
def test_a_mover_slides_along_a_floor_of_cells(mover):
    cells = np.zeros((20, 300), bool)
    cells[:3], cells[:, 290] = True, True
    for level in (Grid(cells), Compound([Grid(cells[:, :100]), Grid(cells[:, 100:], x=100)])):
        world = World()
        world.add(level, static=True)
        position, hits = world.slide(world.add(mover, x=2, y=5), (400, -100))
        assert position == pytest.approx((290 - mover.bounds[2], 3))
        assert [hit.normal for hit in hits] == [(0, 1), (-1, 0)]
