"""Cars that wander about a square with two traffic islands, and never leave the tarmac."""

import numpy as np

from collide import Compound, OBBs, Polygon, Polyline, contains, distance

OUTLINE = Polygon.ellipse(0, 0, 200, 120).vertices
ISLANDS = [Polygon.regular(-45, 0, 22, 24).vertices, Polygon.regular(45, 0, 22, 5).vertices]
ROAD = Polygon(OUTLINE, holes=ISLANDS)
SPEED = 0.8


def cars_at(poses):
    x, y, heading = poses.T
    return OBBs(x, y, 4.5, 1.8, heading)


def main(count=2000, steps=300):
    rng = np.random.default_rng(0)
    poses = rng.uniform((-100, -60, -np.pi), (100, 60, np.pi), (count, 3))
    poses = poses[contains(ROAD, cars_at(poses))]
    print(f"{len(poses):,} of {count:,} random cars start on the road")

    refused = 0
    for _ in range(steps):
        heading = poses[:, 2] + rng.normal(0, 0.1, len(poses))
        ahead = poses[:, :2] + SPEED * np.column_stack([np.cos(heading), np.sin(heading)])
        wanted = np.column_stack([ahead, heading])
        allowed = contains(ROAD, cars_at(wanted))
        poses[allowed] = wanted[allowed]
        poses[~allowed, 2] += np.pi  # A box turned about covers the same ground.
        refused += np.sum(~allowed)

    # The distance to the road is 0 from anywhere on it, so measure to its kerbs.
    kerbs = Compound([Polyline([*ring, ring[0]]) for ring in (OUTLINE, *ISLANDS)])
    cars = cars_at(poses)
    print(f"{refused:,} moves were refused at a kerb")
    print(f"{contains(ROAD, cars).sum():,} cars end on the road")
    print(f"The closest is {distance(kerbs, cars).min():.3f} m from a kerb")


if __name__ == "__main__":
    main()
