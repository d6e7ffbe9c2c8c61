"""Finds the near misses in recorded traffic, spread over Dask's workers in chunks of frames.

With no argument it starts a cluster on this machine. Give a scheduler's address to use that one.
"""

import sys
from contextlib import nullcontext

import dask
import dask.array as da
import numpy as np
from dask.distributed import Client, LocalCluster

from collide import OBBs, distance, pairs

NEAR = 0.5  # metres
NEAR_MISS = np.dtype([("frame", int), ("first", int), ("second", int), ("gap", float)])


def recorded(frames, cars):
    """Stands in for a file: `(frames, cars, 5)` boxes, which are NaN while a car is out of view."""
    radius, phase, speed = np.random.default_rng(0).uniform((20, 0, 5), (120, 7, 15), (cars, 3)).T
    around = phase + frames[:, None] / 10 * speed / radius
    x, y = radius * np.cos(around), radius * np.sin(around)
    boxes = np.stack(np.broadcast_arrays(x, y, 4.5, 1.8, around + np.pi / 2), axis=-1)
    boxes[y < -100] = np.nan
    return boxes


def recording(frames, cars, frames_per_chunk):
    """A lazy array, as `da.from_zarr` gives: a chunk is read by the worker that needs it."""
    numbers = da.arange(frames, chunks=frames_per_chunk)
    chunks = (*numbers.chunks, cars, 5)
    return numbers.map_blocks(
        recorded, cars, chunks=chunks, new_axis=(1, 2), meta=np.empty((0, 0, 0))
    )


def near_misses(boxes, first_frame=0):
    """The cars within NEAR of each other in each frame, in order."""
    cars = OBBs(boxes, where=~np.isnan(boxes[..., 0]))
    frame, first, second = pairs(cars, margin=NEAR).T  # each frame is a scene of its own
    gap = distance(cars[frame, first], cars[frame, second])
    return np.sort(np.rec.fromarrays([frame + first_frame, first, second, gap], dtype=NEAR_MISS))


def spread_near_misses(client, boxes):
    """The same for a Dask array. A chunk holds whole frames, so no pair is split between two."""
    boxes = boxes.rechunk({1: -1, 2: -1})
    first_frames = np.cumsum([0, *boxes.chunks[0][:-1]])
    chunks = zip(boxes.to_delayed().ravel(), first_frames, strict=True)
    tasks = [dask.delayed(near_misses)(chunk, first) for chunk, first in chunks]
    return np.concatenate(client.gather(client.compute(tasks)))


def local_cluster():
    return LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)


def main(address=None, frames=20_000, cars=200):
    with nullcontext(address) if address else local_cluster() as cluster, Client(cluster) as client:
        found = spread_near_misses(client, recording(frames, cars, frames_per_chunk=1000))
    print(f"{len(found):,} near misses in {frames:,} frames")
    print(f"{np.count_nonzero(found['gap'] == 0):,} of them are collisions")


if __name__ == "__main__":
    main(*sys.argv[1:2])
