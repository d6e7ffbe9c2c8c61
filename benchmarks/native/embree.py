"""Embree 4, if the environment variable EMBREE_ROOT names the prefix where it is installed.

A build from conda also needs its own C++ library: put the prefix's `lib` in LD_LIBRARY_PATH.
"""

import os
from functools import cache

import numpy as np

from benchmarks import scenes
from benchmarks.native import build, call, floats, job

ROOT = os.environ.get("EMBREE_ROOT")


@cache
def loops():
    return build(
        "embree", f"-I{ROOT}/include", f"-L{ROOT}/lib", f"-Wl,-rpath,{ROOT}/lib", "-lembree4"
    )


def ray_distances(boxes, origins, directions, limit):
    """The work to time for each way of casting at OBB rows, by name."""
    if ROOT is None:
        return {}
    corners = scenes.corners(boxes)
    edges = floats(np.stack([corners, np.roll(corners, -1, axis=1)], axis=2))
    scene = call(loops().make_scene, 4 * len(boxes), edges)
    rays = scene, floats(origins), floats(directions), float(limit)
    return {
        "Embree 4, ready": job(loops().cast_singly, len(origins), *rays),
        "Embree 4, packets, ready": job(loops().cast_in_packets, len(origins), *rays),
    }
