"""Checks 128 trajectories of 40 poses against 50 moving cars and a road, and picks the best."""

import time

import numpy as np

from collide import Compound, OBBs, Polygons, contains, pairs, signed_distance

TIMES = np.arange(1, 41) / 10
CAR = 4.5, 1.8
SAFE_GAP = 2.0


def bend(along):
    """The y of the road's middle line."""
    return 6 * np.sin(along / 40)


def make_road():
    """Four lanes in short stretches, as a map gives them: the corners of 880 quadrilaterals."""
    along, across = np.meshgrid(np.linspace(-120, 320, 221), np.linspace(-7, 7, 5))
    lines = np.stack([along, bend(along) + across], axis=-1)
    return np.stack([lines[:-1, :-1], lines[:-1, 1:], lines[1:, 1:], lines[1:, :-1]], axis=2)


def drive(along, across):
    """OBB rows `(..., times, 5)` for cars at these distances along and across the road."""
    y = bend(along) + across
    heading = np.arctan2(np.gradient(y, axis=-1), np.gradient(along, axis=-1))
    return np.stack(np.broadcast_arrays(along, y, *CAR, heading), axis=-1)


def make_candidates():
    """Every mix of 8 speeds and 16 lane changes."""
    speeds, offsets = np.meshgrid(np.linspace(8, 22, 8), np.linspace(-7, 7, 16))
    easing = (1 - np.cos(np.pi * TIMES / TIMES[-1])) / 2
    return drive(speeds.reshape(-1, 1) * TIMES, offsets.reshape(-1, 1) * easing)


def make_traffic():
    rng = np.random.default_rng(0)
    starts = rng.choice([-1, 1], (50, 1)) * rng.uniform(10, 100, (50, 1))
    speeds, lanes = rng.uniform(12, 16, (50, 1)), rng.choice([-5.25, -1.75, 1.75, 5.25], (50, 1))
    return drive(starts + speeds * TIMES, lanes)


def first_true(bad):
    return np.where(bad.any(axis=1), bad.argmax(axis=1), -1)


def first_collisions(candidates, traffic, road):
    """For each candidate, the first time step in a car or off the road; -1 if there is none."""
    bad = ~contains(road, OBBs(candidates))
    # With time as the leading axis, each moment is a scene of its own.
    step, crashed, _ = pairs(OBBs(candidates.swapaxes(0, 1)), OBBs(traffic.swapaxes(0, 1))).T
    bad[crashed, step] = True
    return first_true(bad)


def clearances(candidates, traffic):
    """For each candidate, the least gap to any car, up to SAFE_GAP. A crash is negative."""
    gaps = signed_distance(OBBs(traffic), OBBs(candidates[:, None]), max_distance=SAFE_GAP).distance
    return gaps.min(axis=(1, 2), initial=SAFE_GAP)


def main():
    candidates, traffic = make_candidates(), make_traffic()
    road = Compound(Polygons(make_road()))
    start = time.perf_counter()
    first = first_collisions(candidates, traffic, road)
    seconds = time.perf_counter() - start

    safe = np.flatnonzero(first < 0)
    gaps = clearances(candidates[safe], traffic)
    pick = (
        candidates[safe, -1, 0] + 10 * gaps
    ).argmax()  # a metre of room is worth ten of progress
    best = safe[pick]
    print(f"{len(safe)} of {len(candidates)} trajectories are safe ({seconds * 1e3:.2f} ms)")
    print(f"The earliest collision is after {TIMES[first[first >= 0].min()]:.1f} s")
    print(f"The best safe one is number {best}, which gains {candidates[best, -1, 0]:.0f} m")
    print(f"It keeps {gaps[pick]:.2f} m or more from the other cars")


if __name__ == "__main__":
    main()
