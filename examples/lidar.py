"""A fleet of robots that find their way about a maze with nothing but a 360-beam lidar."""

import time

import numpy as np

from collide import Circles, Compound, Rects, intersects, raycast, sweep

CELL = 2.0
RADIUS = 0.25
RANGE = 8.0
SPEED = 0.25


def make_maze(rng, rooms):
    """Wall tiles. Each room opens to the east or to the north, which links them all."""
    solid = np.ones((2 * rooms + 1, 2 * rooms + 1), bool)
    solid[1::2, 1::2] = False
    for x, y in np.argwhere(~solid):
        doors = [door for door in ((x + 1, y), (x, y + 1)) if max(door) < 2 * rooms]
        if doors:
            solid[doors[rng.integers(len(doors))]] = False
    return Compound(Rects(*(np.argwhere(solid).T * CELL), CELL, CELL))


def main(robots=200, steps=100, rooms=20):
    rng = np.random.default_rng(0)
    maze = make_maze(rng, rooms)
    angles = np.radians(np.arange(360))
    beams = np.column_stack([np.cos(angles), np.sin(angles)])
    positions = (2 * rng.integers(0, rooms, (robots, 2)) + 1.5) * CELL
    headings = rng.choice(beams, robots)

    scanning = travelled = 0.0
    for _ in range(steps):
        start = time.perf_counter()
        scans = raycast(maze, positions[:, None], beams, RANGE)  # (robots, 360)
        scanning += time.perf_counter() - start

        # Head for open space, favouring straight on, and away from any wall that is close.
        ranges = np.minimum(scans.distance, RANGE)
        headings = beams[np.argmax(ranges * (1.2 + headings @ beams.T), axis=1)]
        motions = SPEED * headings - (0.001 / ranges**2) @ beams
        moves = motions * sweep(Circles(*positions.T, RADIUS), motions, maze).fraction[:, None]
        positions += moves
        travelled += np.linalg.norm(moves, axis=1).mean()

    rays = robots * steps * len(beams)
    stuck = intersects(maze, Circles(*positions.T, RADIUS), touching=False)
    escaped = ~raycast(maze, positions[:, None], beams).hit
    print(f"{rays:,} rays among {len(maze.parts):,} tiles, {scanning / rays * 1e9:.0f} ns each")
    print(f"The robots drove {travelled:.1f} m on average, and {stuck.sum()} ended in a wall")
    print(f"With no range limit, {escaped.sum()} rays get out of the maze")


if __name__ == "__main__":
    main()
