"""Packs 200 concave outlines into a strip by annealing. They may touch, but not overlap."""

import math

import numpy as np

from collide import Polygon, Rect, Shapes, World, contains, pairs

CELL = 2.0  # Every outline fits a cell of this size at any angle.


def make_outlines(count):
    """Stars of 12 vertices about (0, 0)."""
    angles = np.linspace(0, math.tau, 12, endpoint=False)
    reach = np.random.default_rng(0).uniform(0.7, 1, (count, 12)) * np.tile([1, 0.6], 6)
    return np.stack([reach * np.cos(angles), reach * np.sin(angles)], axis=-1)


def loose_layout(count):
    """A pose for each outline, in a cell of its own, and the side of the square that they fill."""
    columns = math.ceil(math.sqrt(count))
    poses = [((i % columns + 0.5) * CELL, (i // columns + 0.5) * CELL, 0.0) for i in range(count)]
    return poses, columns * CELL


class Sheet:
    def __init__(self, outlines, poses, side):
        self.border = Rect(0, 0, side, side)
        self.pieces = [Polygon(outline) for outline in outlines]
        self.world = World()
        self.ids = [
            self.world.add(piece, x=x, y=y, angle=angle)
            for piece, (x, y, angle) in zip(self.pieces, poses, strict=True)
        ]

    def try_move(self, i, x, y, angle):
        placed, id_ = self.pieces[i].at(x, y, angle), self.ids[i]
        if not contains(self.border, placed):
            return False
        if len(self.world.query(placed, ignore=id_, touching=False)):
            return False
        self.world.move(id_, x, y, angle)
        return True


def anneal(sheet, poses, moves):
    """The poses after shaking the pieces down, one at a time, ever more gently."""
    rng = np.random.default_rng(1)
    heat = np.geomspace(1, 0.05, moves)
    shakes = rng.normal(0, 0.4, (moves, 3)) * heat[:, None]
    # Metropolis's rule, with height as the energy: a rise is taken only now and then.
    taken = shakes[:, 1] < rng.exponential(0.05 * heat)
    chosen = rng.integers(0, len(poses), moves)

    poses = list(poses)
    for i, (dx, dy, turn) in zip(chosen[taken].tolist(), shakes[taken].tolist(), strict=True):
        x, y, angle = poses[i]
        pose = x + dx, y + dy, angle + turn
        if sheet.try_move(i, *pose):
            poses[i] = pose
    return poses


def main(count=200, moves=500_000):
    poses, side = loose_layout(count)
    sheet = Sheet(make_outlines(count), poses, side)

    def report(title):
        placed = Shapes([sheet.world.shape(id_) for id_ in sheet.ids])
        overlaps = len(pairs(placed, touching=False))
        print(f"{title}: {placed.bounds[:, 3].max():.2f} high, with {overlaps} overlaps")

    report("Before")
    anneal(sheet, poses, moves)
    report("After")


if __name__ == "__main__":
    main()
