"""From a robot's map on disk to its first scan, which includes building any index."""

import numpy as np
import yaml
from PIL import Image
from scipy import ndimage

from benchmarks.grids import BEAMS, RANGE, for_each_map, free_poses, march
from benchmarks.harness import Race, require
from collide import load_occupancy_map, scan


def scan_by_distance_transform(path, pose):
    """As robot simulators start up. The marcher is already compiled."""
    settings = yaml.safe_load(path.read_bytes())
    with Image.open(path.with_name(settings["image"])) as image:
        is_free = np.asarray(image)[::-1] >= 255 * (1 - settings["free_thresh"])
    field = ndimage.distance_transform_edt(is_free)
    return march(field, *settings["origin"][:2], settings["resolution"], *pose, BEAMS, RANGE)


@for_each_map("load_occupancy_map and a first scan: the map of {}", 2)
def first_scan(path):
    grid = load_occupancy_map(path)
    pose = free_poses(grid, 1, 4)

    def mostly_close(ours, theirs):  # the marcher overshoots, and cuts corners
        close = np.mean(np.abs(ours - theirs) < 2 * grid.cell_size)
        require(close > 0.9, f"only {close:.0%} of the beams are within two cells")

    return Race(
        lambda: scan(load_occupancy_map(path), *pose, BEAMS, RANGE),
        {"SciPy and Numba": lambda: scan_by_distance_transform(path, pose)},
        check=mostly_close,
    )
