"""100,000 agents that wander in a square and push each other apart on every step."""

import time

import numpy as np

from collide import Circles, contact, pairs


def main(count=100_000, steps=100):
    rng = np.random.default_rng(0)
    side = 2.5 * np.sqrt(count)
    fields = rng.uniform((0, 0, 0.25), (side, side, 1.5), (count, 3))
    agents = Circles(fields)  # A live view: it sees every change to `fields`.
    positions, velocities = fields[:, :2], rng.normal(0, 0.05, (count, 2))

    collisions = []
    start = time.perf_counter()
    for _ in range(steps):
        positions += velocities
        positions %= side

        i, j = pairs(agents).T
        touch = contact(agents[i], agents[j])
        push = touch.normal * touch.depth[:, None] / 2
        np.subtract.at(positions, i, push)
        np.add.at(positions, j, push)
        collisions.append((len(i), touch.depth.mean()))
    seconds = time.perf_counter() - start

    print(f"{count:,} agents, {seconds / steps * 1e3:.1f} ms a step")
    for name, (found, depth) in ("First", collisions[0]), ("Last", collisions[-1]):
        print(f"{name} step: {found:,} collisions, {depth:.3f} deep on average")


if __name__ == "__main__":
    main()
