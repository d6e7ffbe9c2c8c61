"""A sword's cone against a crowd: who is hit, who is wholly inside, and who just got away."""

import math

import numpy as np

from collide import Circles, Polygon, contact, contains, distance, intersects


def main(count=2000):
    x, y = np.random.default_rng(0).uniform(-20, 20, (2, count))
    crowd = Circles(x, y, 0.4)
    cone = Polygon.sector(0, 0, radius=8, angle=math.radians(30), span=math.radians(100))

    hit = intersects(cone, crowd)
    print(f"{hit.sum()} of {count:,} are hit, {contains(cone, crowd).sum()} of them squarely")
    print(f"{np.sum(intersects(cone, crowd, margin=0.5) & ~hit)} more are within half a metre")
    print(f"The luckiest got away by {distance(cone, crowd[~hit]).min():.3f} m")

    # Knock each victim out of the cone by the shortest way. The others get a move of zero.
    touch = contact(cone, crowd)
    dx, dy = (touch.normal * touch.depth[:, None]).T
    still_in = intersects(cone, Circles(x + dx, y + dy, 0.4), touching=False)
    print(f"After a knock-back of up to {touch.depth.max():.2f} m, {still_in.sum()} overlap it")


if __name__ == "__main__":
    main()
