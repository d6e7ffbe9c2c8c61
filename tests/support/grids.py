"""Grids for tests, and the same solids made of other kinds."""

import numpy as np

from collide import Compound, Grid, Polygon, Polygons
from support.generators import pick

# (cell_size, x, y): whole, oblong, decimal, far from the origin, tiny and huge.
LATTICES = [
    (1, 0, 0),
    ((16, 8), -160, 24),
    (0.05, -11.6, -26.5),
    ((0.1, 1 / 3), 5e6, -0.3),
    (1e-9, 1e-7, 0),
    (3e20, 0, -1e21),
]


def lines_of(grid):
    """The x of each column's start and of the last one's end, and the same in y."""
    width, height = np.broadcast_to(grid.cell_size, 2)
    rows, columns = grid.cells.shape
    return grid.x + np.arange(columns + 1) * width, grid.y + np.arange(rows + 1) * height


def cell_rings(grid):
    """(k, 4, 2): the solid cells, in the order of their indices."""
    xs, ys = lines_of(grid)
    row, column = np.nonzero(grid.cells)
    return np.stack([xs[column[:, None] + [0, 1, 1, 0]], ys[row[:, None] + [0, 0, 1, 1]]], axis=-1)


def as_tiles(grid):
    """A part for each cell. Not Rects, whose far sides would round."""
    return Compound(Polygons(cell_rings(grid)))


def as_even_odd(grid):
    """One polygon with a ring for each cell. Its doubled edges are interior, as a grid's are."""
    rings = cell_rings(grid)
    return Polygon(rings[0], rings[1:]) if len(rings) else Compound([])


def random_cells(rng, rows, columns):
    """Noise of any density, or blocks large enough to fill whole nodes of the tree."""
    if rng.random() < 0.4:
        return rng.random((rows, columns)) < pick(rng, (0.01, 0.1, 0.5, 0.9))
    cells = np.zeros((rows, columns), bool)
    for solid in rng.random(12) < 0.6:
        row, column = rng.integers(rows), rng.integers(columns)
        height, width = 1 + rng.integers(max(rows, columns) // pick(rng, (1, 2, 8)) + 1, size=2)
        cells[max(row - height, 0) : row + 1, max(column - width, 0) : column + 1] = solid
    return cells


def random_grid(rng, side=80, lattice=None):
    """It has at least one solid cell."""
    cells = random_cells(rng, *rng.integers(max(side // 3, 1), side + 1, 2))
    cells.flat[rng.integers(cells.size)] = True
    return Grid(cells, *(lattice or pick(rng, LATTICES)))


def lattice_points(rng, grid, count):
    """Points in and around a grid: at corners, on lines, an ulp off them, and anywhere."""
    points = []
    for lines in lines_of(grid):
        on_line = rng.choice(lines, count)
        anywhere = on_line + (lines[-1] - lines[0]) / len(lines) * rng.uniform(-2, 2, count)
        beside = np.nextafter(on_line, rng.choice([-np.inf, np.inf], count))
        beside[on_line == 0] = 0  # the predicates are not exact for numbers that underflow
        points.append(np.choose(rng.integers(4, size=count), [on_line, on_line, beside, anywhere]))
    return np.stack(points, axis=-1)
