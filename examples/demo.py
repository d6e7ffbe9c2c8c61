"""Loads a ship from a body file, and tests it against a million bullets and rotated boxes."""

import math
import time
from pathlib import Path

import numpy as np

import collide

COUNT = 1_000_000


def report(title, a, b):
    start = time.perf_counter()
    hits = collide.intersects(a, b)
    seconds = time.perf_counter() - start
    print(
        f"{title:<32}{hits.sum():>9,} hits of {hits.size:,}"
        f"{seconds * 1e3:>8.1f} ms{seconds * 1e9 / hits.size:>7.1f} ns each"
    )


def random_boxes(rng, spread):
    x, y = rng.uniform(-spread, spread, (2, COUNT))
    width, height = rng.uniform(4, 24, (2, COUNT))
    return collide.OBBs(x + 400, y + 300, width, height, rng.uniform(0, math.tau, COUNT))


def main():
    bodies = collide.load_bodies(Path(__file__).with_name("bodies.json"))
    # The sprite is 128 x 160 pixels. Its centre is at (400, 300), and it is turned 30 degrees.
    ship = bodies["ship"].shape(128, 160, anchor=(0.5, 0.5)).at(400, 300, math.radians(30))
    print(f"Loaded a ship of {len(ship.parts)} parts; using {collide.instruction_set} loops.")
    for click in [(400, 300), (450, 360)]:
        print(f"A click at {click}: {'hit' if collide.intersects(ship, click) else 'miss'}")

    rng = np.random.default_rng(0)
    x, y = rng.uniform(-150, 150, (2, COUNT))
    report("The ship against bullets", ship, collide.Circles(x + 400, y + 300, 2))
    report("The ship against rotated boxes", ship, random_boxes(rng, 150))
    report("Rotated boxes, pair by pair", random_boxes(rng, 20), random_boxes(rng, 20))


if __name__ == "__main__":
    main()
