"""Targets for `Grid`, which must answer as its cells would, and for `scan`."""

import math

import numpy as np

import collide
from collide import Compound, Polygon, World
from fuzz.case import expect
from fuzz.queries import PAST_A_LIMIT, ray, rows_of


def cells_one_by_one(grid):
    width, height = np.broadcast_to(grid.cell_size, 2).tolist()

    def cell(row, column):
        left, right = grid.x + column * width, grid.x + (column + 1) * width
        low, high = grid.y + row * height, grid.y + (row + 1) * height
        return Polygon([(left, low), (right, low), (right, high), (left, high)])

    return Compound([cell(*place) for place in np.argwhere(grid.cells).tolist()])


def grids(draw, call):
    grid, other = draw.grid(), draw.shape()
    cells, (origin, direction, limit) = cells_one_by_one(grid), ray(draw)
    same = [
        grid.bounds == cells.bounds,
        call(collide.intersects, grid, other) == collide.intersects(cells, other),
        call(collide.intersects, other, grid) == collide.intersects(cells, other),
    ]
    expect(all(same) or not draw.is_exact, "a grid and its cells disagree")
    hit = call(collide.raycast, grid, origin, direction, limit)
    expect(not hit or grid.cells.flat[hit.index], "a ray's index is not a solid cell")
    hit = call(collide.sweep, draw.shape(1), draw.vector(), grid)
    expect(not hit or grid.cells.flat[hit.index], "a sweep's index is not a solid cell")
    carved, filled = call(grid.carve, other).cells, call(grid.fill, other).cells
    expect((carved <= grid.cells).all() and (grid.cells <= filled).all(), "a change goes backward")
    placed = call(grid.at, *draw.pose(), draw.choice([1, draw.vector()]), may_raise=PAST_A_LIMIT)
    call(collide.contact, placed, other)


def scans(draw, call):
    count = draw.choice([1, 3])
    scene = draw.choice([draw.grid, draw.shape, lambda: draw.array(draw.count())])()
    if isinstance(scene, collide.ShapeArray):
        rows_of(scene, call)
    world = World()
    call(world.add, scene, may_raise=PAST_A_LIMIT)
    x, y, angle = np.transpose([(*draw.point(), draw.angle()) for _ in range(count)])
    beams = [draw.angle() for _ in range(draw.choice([0, 1, 9]))]
    beams = draw.choice([beams, np.linspace(-math.pi, math.pi, draw.choice([17, 200]))])
    limit = ray(draw)[2]
    for scan, first in ((collide.scan, [scene]), (world.scan, [])):
        ranges = call(scan, *first, x, y, angle, beams, limit)
        expect(ranges.shape == (count, len(beams)), "scan: the wrong shape")
        expect(((ranges >= 0) & (ranges <= limit)).all(), "scan: a distance is out of range")
        alone = call(scan, *first, x[-1], y[-1], angle[-1], beams, limit)
        expect(np.array_equal(alone, ranges[-1]) or not draw.is_exact, "scan: an array differs")
