"""Follows the edges of opaque pixels, as rings that neither cross nor touch."""

from itertools import pairwise
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from collide._support.extras import needs_extra

Ring = NDArray[np.float64]

MAX_EDGES = 2_000_000
BRIDGE = 0.25  # how far, in pixels, a ring keeps from a corner where it would touch itself


def islands_of(opaque: NDArray[np.bool_], min_area: float) -> list[list[Ring]]:
    """For each island, its outer ring and then its holes, y up from the bottom-left corner."""
    padded = np.pad(opaque[::-1], 1)
    edges = sum(np.count_nonzero(np.diff(padded, axis=axis)) for axis in (0, 1))
    if edges > MAX_EDGES:
        raise ValueError(f"its outlines are {edges:,} pixels long; the limit is {MAX_EDGES:,}")
    islands = []
    for contours in _contours(padded):
        outer, *holes = (_corners(contour, padded) for contour in contours)
        if area(outer) >= min_area:
            islands.append([outer, *(hole for hole in holes if area(hole) >= min_area)])
    if not islands:
        raise ValueError(f"no island of opaque pixels has an area of {min_area} or more")
    return islands


def _contours(padded: NDArray[np.bool_]) -> list[list[Ring]]:
    """Rings through the middle of each pixel edge, with the first point repeated last."""
    with needs_extra("trace"):
        from contourpy import contour_generator
    # A level just under a half joins pixels that share only a corner.
    generator = contour_generator(z=padded, fill_type="OuterOffset")
    points, offsets = cast(Any, generator.filled(0.49, 2))
    return [
        [np.rint(2 * island[start:end]) / 2 - 0.5 for start, end in pairwise(ends.tolist())]
        for island, ends in zip(points, offsets, strict=True)
    ]


def _corners(middles: Ring, padded: NDArray[np.bool_]) -> Ring:
    """The pixel corners at which a contour turns."""
    before, after = middles[:-1], middles[1:]
    turns = (before != after).all(axis=1)
    before, after = before[turns], after[turns]
    corners: Ring = np.where(before % 1 == 0, before, after)
    # Where two pixels share only a corner the ring would touch itself, so it cuts across.
    x, y = corners.astype(np.intp).T
    pinched = (padded[y, x] == padded[y + 1, x + 1]) & (padded[y + 1, x] == padded[y, x + 1])
    if not pinched.any():
        return corners
    reach = 2 * BRIDGE * pinched[:, None]
    ends = np.stack([corners + (end - corners) * reach for end in (before, after)], axis=1)
    bridged: Ring = ends[np.stack([np.ones_like(pinched), pinched], axis=1)]
    return bridged


def area(ring: Ring) -> float:
    x, y = (ring - ring[0]).T
    return abs(float(x[:-1] @ y[1:] - x[1:] @ y[:-1])) / 2
