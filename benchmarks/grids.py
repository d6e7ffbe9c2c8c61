"""`Grid` as a robot's map, a pixel mask and ground that is blasted away.

The rows on ROS maps need the folder that `COLLIDE_REFERENCE` names. The office is always there.
"""

import math
import os
from pathlib import Path

import numpy as np
import pygame
from scipy import ndimage

from benchmarks.harness import Figure, Race, calls, equal, require, row
from benchmarks.memory import in_new_interpreter, peak_growth
from benchmarks.numba_loops import compiled
from collide import (
    Circle,
    Circles,
    Grid,
    OBBs,
    distance,
    intersects,
    load_occupancy_map,
    scan,
)

MAPS = {"an office": Path(__file__).parents[1] / "examples" / "office.yaml"}
if folder := os.environ.get("COLLIDE_REFERENCE"):
    MAPS |= {path.stem: path for path in sorted(Path(folder, "maps", "ros").glob("*.yaml"))}

BEAMS = np.linspace(-2.35, 2.35, 1080)
RANGE = 30.0


def for_each_map(name, target, *arguments):
    def register(function):
        for title in reversed(MAPS):
            row(name.format(title), target, *arguments, MAPS[title])(function)
        return function

    return register


def free_poses(grid, count, clearance):
    """At least so many cells from any wall."""
    rng = np.random.default_rng(0)
    cells = np.argwhere(ndimage.distance_transform_edt(~grid.cells) > clearance)
    row, column = (rng.choice(cells, count) + rng.random((count, 2))).T * grid.cell_size
    return grid.x + column, grid.y + row, rng.uniform(-math.pi, math.pi, count)


@compiled
def march(field, left, bottom, size, xs, ys, angles, beams, reach):
    """Steps by the distance to the nearest wall, as the F1TENTH simulator does."""
    distances = np.empty((len(xs), len(beams)))
    cosines, sines = np.cos(beams), np.sin(beams)
    for i in range(len(xs)):
        x, y = (xs[i] - left) / size, (ys[i] - bottom) / size
        cos, sin = math.cos(angles[i]), math.sin(angles[i])
        for beam in range(len(beams)):
            dx, dy = (
                cos * cosines[beam] - sin * sines[beam],
                sin * cosines[beam] + cos * sines[beam],
            )
            gone, step = 0.0, 1.0
            while step > 0 and gone * size < reach:
                row, column = y + gone * dy, x + gone * dx
                inside = 0 <= row < field.shape[0] and 0 <= column < field.shape[1]
                step = field[int(row), int(column)] if inside else reach / size
                gone += step
            distances[i, beam] = min(gone * size, reach)
    return distances


@for_each_map("scan: 1,080 beams on the map of {}", 10)
def lidar(path):
    grid = load_occupancy_map(path)
    field, poses = ndimage.distance_transform_edt(~grid.cells), free_poses(grid, 100, 4)

    def mostly_close(ours, theirs):  # the marcher overshoots, and cuts corners
        close = np.mean(np.abs(ours - theirs) < 2 * grid.cell_size)
        require(close > 0.9, f"only {close:.0%} of the beams are within two cells")

    return Race(
        lambda: scan(grid, *poses, BEAMS, RANGE),
        {"Numba": lambda: march(field, grid.x, grid.y, grid.cell_size, *poses, BEAMS, RANGE)},
        100 * len(BEAMS),
        mostly_close,
    )


@compiled
def box_meets_cells(cells, x, y, half_width, half_height, angle):
    """In units of cells: the separating axis test on each solid cell in the box's bounds."""
    cos, sin = math.cos(angle), math.sin(angle)
    reach_x = half_width * abs(cos) + half_height * abs(sin)
    reach_y = half_width * abs(sin) + half_height * abs(cos)
    cell = 0.5 * (abs(cos) + abs(sin))
    for r in range(max(int(y - reach_y), 0), min(int(y + reach_y) + 1, cells.shape[0])):
        for column in range(max(int(x - reach_x), 0), min(int(x + reach_x) + 1, cells.shape[1])):
            if cells[r, column]:
                dx, dy = column + 0.5 - x, r + 0.5 - y
                if (
                    abs(dx * cos + dy * sin) <= half_width + cell
                    and abs(dy * cos - dx * sin) <= half_height + cell
                ):
                    return True
    return False


@compiled
def boxes_meet_cells(cells, left, bottom, size, boxes):
    hits = np.empty(len(boxes), np.bool_)
    for i in range(len(boxes)):
        x, y = (boxes[i, 0] - left) / size, (boxes[i, 1] - bottom) / size
        half_width, half_height = 0.5 * boxes[i, 2] / size, 0.5 * boxes[i, 3] / size
        hits[i] = box_meets_cells(cells, x, y, half_width, half_height, boxes[i, 4])
    return hits


@for_each_map("intersects: turned boxes of 20 x 12 cells on the map of {}", 6)
def footprints(path):
    grid = load_occupancy_map(path)
    x, y, angle = free_poses(grid, 20_000, 0)
    boxes = np.stack(np.broadcast_arrays(x, y, 20 * grid.cell_size, 12 * grid.cell_size, angle), 1)
    cells = grid.cells.copy()
    return Race(
        lambda: intersects(grid, OBBs(boxes)),
        {"Numba": lambda: boxes_meet_cells(cells, grid.x, grid.y, grid.cell_size, boxes)},
        len(boxes),
    )


def sprite(seed):
    """A ragged blob of 64 x 64 pixels, as a grid and as a mask."""
    noise = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=(64, 64)), 4)
    cells = np.hypot(*np.mgrid[-32:32, -32:32] + 0.5) < 27 + 60 * noise
    mask = pygame.Mask((64, 64))
    for r, column in np.argwhere(cells).tolist():
        mask.set_at((column, r))
    return Grid(cells), mask


def mask_race(count):
    (a, first), (b, second) = sprite(1), sprite(2)
    offsets = np.random.default_rng(3).integers(-64, 65, (count, 2))
    theirs = calls(
        "first.overlap(second, {0})",
        [(tuple(offset),) for offset in offsets.tolist()],
        read=lambda points: [point is not None for point in points],
        first=first,
        second=second,
    )
    return a, b, offsets, {"pygame": theirs}


@row("intersects: masks of 64 x 64 at 20,000 offsets", 8)
def many_masks():
    a, b, offsets, peers = mask_race(20_000)
    return Race(lambda: intersects(a, b.at(*offsets.T), touching=False), peers, len(offsets))


@row("intersects: masks of 64 x 64, one call with its at", 0.8)
def one_mask():
    a, b, offsets, peers = mask_race(20_000)
    call = "intersects(a, b.at({0}, {1}), touching=False)"
    return Race(calls(call, offsets.tolist(), intersects=intersects, a=a, b=b), peers, len(offsets))


def blasting(side):
    """Craters in the surface of hills, each in the ground that the last one left."""
    column = np.arange(side)
    height = side / 2 + 60 * np.sin(column / 37) + 20 * np.sin(column / 11)
    hills = Grid(column[:, None] < height)
    places = np.random.default_rng(0).integers(side, size=10)
    craters = [Circle(x, height[x], 20) for x in places]

    def blast():
        ground, hits = hills, []
        for crater in craters:
            ground = ground.carve(crater)
            hits.append(intersects(ground, (crater.x, crater.y - 10)))
        return hits

    return blast


@row("carve: a crater and a query in 4,000 x 4,000 cells", 0.5)
def craters():
    return Race(blasting(4000), {"in 400 x 400": blasting(400)}, 10, equal)


def bytes_a_cell(path):
    source = load_occupancy_map(path)
    cells, place = source.cells, (source.cell_size, source.x, source.y)
    x, y, angle = free_poses(source, 200, 4)
    copies = math.ceil(4_000_000 / cells.size)  # so that pages do not blur a small map's figure

    def used_grid():
        grid = Grid(cells, *place)
        for start in range(0, 200, 10):
            scan(grid, *(column[start : start + 10] for column in (x, y, angle)), BEAMS, RANGE)
        intersects(grid, OBBs(x, y, 1, 0.6, angle))
        distance(grid, Circles(x, y, 0.1))
        return grid

    warm = []
    growth = peak_growth(
        lambda: warm.append(used_grid()), lambda: 0 * len([used_grid() for _ in range(copies)])
    )
    return Figure(growth / copies / cells.size, "B")


for_each_map("memory: the map of {} with its indexes, a cell", 2, bytes_a_cell)(in_new_interpreter)
