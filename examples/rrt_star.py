"""Plans a round robot's path across an office by RRT*, wholly inside Numba's `@njit`.

The method is that of Karaman and Frazzoli, "Sampling-based Algorithms for Optimal Motion
Planning" (2011). A robot that drives straight sweeps out a capsule, so one exact query checks a
whole edge, where most planners test points along it.
"""

import math
import time

import numpy as np
from numba import njit

from collide import Capsule, Grid, Polyline, distance, intersects

CELL = 0.05  # metres, as in most occupancy maps
RADIUS = 0.25
STEP = 1.5  # the longest edge
START, GOAL = (1.0, 1.0), (19.0, 14.0)


def make_office():
    """Four by three rooms, each 5 m square, with a door in every inner wall and two desks."""
    rng, room, wall, door = np.random.default_rng(0), 100, 3, 24
    cells = np.zeros((3 * room + wall, 4 * room + wall), bool)
    cells[np.arange(len(cells)) % room < wall] = True
    cells[:, np.arange(cells.shape[1]) % room < wall] = True
    for row in range(0, 3 * room, room):
        for column in range(0, 4 * room, room):
            up, along = rng.integers(10, room - door - 10, 2)
            if column > 0:
                cells[row + up : row + up + door, column : column + wall] = False
            if row > 0:
                cells[row : row + wall, column + along : column + along + door] = False
            for y, x in rng.integers(28, 52, (2, 2)) + (row, column):
                cells[y : y + 14, x : x + 24] = True
    return Grid(cells, CELL)


@njit
def can_drive(office, start, end):
    return not intersects(office, Capsule(start[0], start[1], end[0], end[1], RADIUS))


@njit
def gap(a, b):
    return math.sqrt((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2)


@njit
def cost_of(node, parents, lengths):
    """Summed on demand, so that rewiring a node also shortens the paths through it."""
    cost = 0.0
    while node > 0:
        cost += lengths[node]
        node = parents[node]
    return cost


@njit
def steer(points, sample):
    """The point at most a step from the nearest node, on the way to the sample."""
    nearest, shortest = points[0], math.inf
    for point in points:
        if gap(point, sample) < shortest:
            nearest, shortest = point, gap(point, sample)
    share = STEP / max(shortest, STEP)
    return (
        nearest[0] + share * (sample[0] - nearest[0]),
        nearest[1] + share * (sample[1] - nearest[1]),
    )


@njit
def best_parent(office, point, near, points, parents, lengths):
    """The near node through which the point is cheapest to reach, and that cost; or -1."""
    parent, cheapest = -1, math.inf
    for node in near:
        cost = cost_of(node, parents, lengths) + gap(points[node], point)
        if cost < cheapest and can_drive(office, points[node], point):
            parent, cheapest = node, cost
    return parent, cheapest


@njit
def nodes_near(points, point):
    return [node for node in range(len(points)) if gap(points[node], point) <= 1.01 * STEP]


@njit
def plan(office, start, goal, samples):
    """The corners of the best path found, from the start to the goal; or None."""
    np.random.seed(0)
    left, low, right, high = office.bounds
    points, parents, lengths = [start], [-1], [0.0]
    for _ in range(samples):
        point = steer(points, (np.random.uniform(left, right), np.random.uniform(low, high)))
        near = nodes_near(points, point)
        parent, cost = best_parent(office, point, near, points, parents, lengths)
        if parent < 0:
            continue
        points.append(point)
        parents.append(parent)
        lengths.append(gap(points[parent], point))
        for node in near:
            length = gap(point, points[node])
            is_shorter = cost + length < cost_of(node, parents, lengths)
            if is_shorter and can_drive(office, point, points[node]):
                parents[node], lengths[node] = len(points) - 1, length

    node, _ = best_parent(office, goal, nodes_near(points, goal), points, parents, lengths)
    path = [goal]
    while node >= 0:
        path.append(points[node])
        node = parents[node]
    return path[::-1] if len(path) > 1 else None


def main(samples=5000):
    office = make_office()
    plan(office, START, GOAL, 1)  # compiles it
    for count in (samples // 5, samples):
        started = time.perf_counter()
        path = plan(office, START, GOAL, count)
        took = f"{count:,} samples in {(time.perf_counter() - started) * 1e3:.0f} ms"
        if path:
            length = np.hypot(*np.diff(path, axis=0).T).sum()
            clearance = distance(office, Polyline(path))
            print(f"{took}: a path of {length:.2f} m, which stays {clearance:.3f} m from the walls")
        else:
            print(f"{took}: no path yet")


if __name__ == "__main__":
    main()
