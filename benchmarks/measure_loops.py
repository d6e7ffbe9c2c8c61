"""The measures as a Numba user would write them: inexact, and with no check of their input."""

import math

import numpy as np

from benchmarks.numba_loops import compiled, inlined


@inlined
def write_corners(boxes, i, out):
    cos, sin = math.cos(boxes[i, 4]), math.sin(boxes[i, 4])
    for k in range(4):
        x = boxes[i, 2] * (0.5 if k == 1 or k == 2 else -0.5)
        y = boxes[i, 3] * (0.5 if k >= 2 else -0.5)
        out[k, 0], out[k, 1] = boxes[i, 0] + x * cos - y * sin, boxes[i, 1] + x * sin + y * cos


@inlined
def clip(ring, count, x, y, dx, dy, out):
    """One step of Sutherland and Hodgman: keeps what is left of a line. Returns the new count."""
    kept, px, py = 0, ring[count - 1, 0], ring[count - 1, 1]
    before = dx * (py - y) - dy * (px - x)
    for k in range(count):
        qx, qy = ring[k, 0], ring[k, 1]
        side = dx * (qy - y) - dy * (qx - x)
        if (side >= 0) != (before >= 0):
            share = before / (before - side)
            out[kept, 0], out[kept, 1] = px + share * (qx - px), py + share * (qy - py)
            kept += 1
        if side >= 0:
            out[kept, 0], out[kept, 1] = qx, qy
            kept += 1
        px, py, before = qx, qy, side
    return kept


@compiled
def box_ious(a, b):
    ious = np.empty(len(a))
    ring, spare, other = np.empty((16, 2)), np.empty((16, 2)), np.empty((5, 2))
    for i in range(len(a)):
        write_corners(a, i, ring)
        write_corners(b, i, other)
        other[4, 0], other[4, 1] = other[0, 0], other[0, 1]
        count, common = 4, 0.0
        for k in range(0, 4, 2):
            x, y = other[k + 1, 0], other[k + 1, 1]
            if count:
                count = clip(ring, count, x, y, x - other[k, 0], y - other[k, 1], spare)
            if count:
                count = clip(spare, count, x, y, other[k + 2, 0] - x, other[k + 2, 1] - y, ring)
        for k in range(count):
            j = k - 1 if k else count - 1
            common += 0.5 * (ring[j, 0] * ring[k, 1] - ring[j, 1] * ring[k, 0])
        ious[i] = common / (a[i, 2] * a[i, 3] + b[i, 2] * b[i, 3] - common)
    return ious


@compiled
def clearances(points, discs):
    """The least distance to a disc's rim, without the gradient."""
    least = np.empty(len(points))
    for i in range(len(points)):
        best = 1e300
        for j in range(len(discs)):
            dx, dy = points[i, 0] - discs[j, 0], points[i, 1] - discs[j, 1]
            best = min(best, math.sqrt(dx * dx + dy * dy) - discs[j, 2])
        least[i] = best
    return least
