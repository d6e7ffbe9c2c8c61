"""Packs 200 concave outlines into a strip. They may touch, but not overlap.

It first squeezes the layout, which makes the pieces overlap, and then moves each to wherever its
overlap area is less, until none is left.
"""

import math

import numpy as np

from collide import Polygon, Rect, Shapes, World, overlap_area, pairs

CELL = 2.0  # Every outline fits a cell of this size at any angle.
SQUEEZE = 0.97
TRIES = 32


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
        self.pieces = [Polygon(outline) for outline in outlines]
        self.world = World()
        self.ids = self.world.add(self.pieces)
        self.reset(poses, side, side)

    def reset(self, poses, width, height):
        self.poses, self.width, self.height = np.array(poses), width, height
        self.world.move(self.ids, *self.poses.T)
        # Four walls, since an overlap with them is exactly 0 for a piece that is inside.
        self.walls = Shapes(
            [
                Rect(x, y, w, h)
                for x, y, w, h in (
                    (0, -CELL, -CELL, height + 2 * CELL),
                    (width, -CELL, CELL, height + 2 * CELL),
                    (0, 0, width, -CELL),
                    (0, height, width, CELL),
                )
            ]
        )

    def costs(self, i, poses):
        """For each pose, how much of piece i would lie on other pieces or off the strip."""
        placed = self.pieces[i].at(*poses.T)
        tried, hit = self.world.query(placed, ignore=self.ids[i], touching=False).T
        on_others = np.bincount(
            tried, overlap_area(placed[tried], self.world.shape(hit)), len(poses)
        )
        return on_others + overlap_area(placed[:, None], self.walls).sum(axis=1)

    def improve(self, i, rng):
        """Moves a piece to the best of some nearby poses. Returns whether it had to."""
        if self.costs(i, self.poses[i : i + 1])[0] == 0:
            return False
        poses = (
            self.poses[i] + rng.normal(0, 1, (TRIES, 3)) * np.geomspace(0.02, 0.3, TRIES)[:, None]
        )
        poses[:, :2] = poses[:, :2].clip(0, (self.width, self.height))
        self.poses[i] = poses[self.costs(i, poses).argmin()]
        self.world.move(self.ids[i], *self.poses[i])
        return True


def pack(sheet, moves):
    """Leaves the sheet with the lowest layout without overlap that so many moves could find."""
    rng = np.random.default_rng(1)
    best = sheet.poses.copy(), sheet.width, sheet.height
    while moves > 0:
        moved = sum(sheet.improve(i, rng) for i in rng.permutation(len(sheet.ids)))
        moves -= TRIES * moved
        if not moved:
            best = sheet.poses.copy(), sheet.width, sheet.height
            sheet.reset(sheet.poses * (1, SQUEEZE, 1), sheet.width, sheet.height * SQUEEZE)
    sheet.reset(*best)


def main(count=200, moves=500_000):
    poses, side = loose_layout(count)
    sheet = Sheet(make_outlines(count), poses, side)

    def report(title):
        placed = sheet.world.shape(sheet.ids)
        height, overlaps = placed.bounds[:, 3].max(), len(pairs(placed, touching=False))
        used = placed.area.sum() / (side * height)
        print(f"{title}: {height:.2f} high, with {overlaps} overlaps; {used:.0%} of it is used")

    report("Before")
    pack(sheet, moves)
    report("After")


if __name__ == "__main__":
    main()
