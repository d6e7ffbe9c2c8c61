"""The loops that a Numba user would write: inexact, and with no check of their input."""

import math

import numpy as np
from numba import njit

compiled = njit(cache=True, fastmath=True)
inlined = njit(inline="always", fastmath=True)


@inlined
def boxes_meet(a, i, a_cos, a_sin, b, j, b_cos, b_sin):
    """The separating axis test of OBB rows `a[i]` and `b[j]`."""
    dx, dy = 2 * (b[j, 0] - a[i, 0]), 2 * (b[j, 1] - a[i, 1])
    cos, sin = abs(a_cos * b_cos + a_sin * b_sin), abs(a_cos * b_sin - a_sin * b_cos)
    return (
        (abs(dx * a_cos + dy * a_sin) <= a[i, 2] + b[j, 2] * cos + b[j, 3] * sin)
        & (abs(dy * a_cos - dx * a_sin) <= a[i, 3] + b[j, 2] * sin + b[j, 3] * cos)
        & (abs(dx * b_cos + dy * b_sin) <= b[j, 2] + a[i, 2] * cos + a[i, 3] * sin)
        & (abs(dy * b_cos - dx * b_sin) <= b[j, 3] + a[i, 2] * sin + a[i, 3] * cos)
    )


@compiled
def obbs_meet(a, b):
    hits = np.empty(len(a), np.bool_)
    for i in range(len(a)):
        s, t = a[i, 4], b[i, 4]
        hits[i] = boxes_meet(a, i, math.cos(s), math.sin(s), b, i, math.cos(t), math.sin(t))
    return hits


@compiled
def rects_meet(a, b):
    hits = np.empty(len(a), np.bool_)
    for i in range(len(a)):
        hits[i] = (
            (a[i, 0] <= b[i, 0] + b[i, 2])
            & (b[i, 0] <= a[i, 0] + a[i, 2])
            & (a[i, 1] <= b[i, 1] + b[i, 3])
            & (b[i, 1] <= a[i, 1] + a[i, 3])
        )
    return hits


@compiled
def circles_meet(a, b):
    hits = np.empty(len(a), np.bool_)
    for i in range(len(a)):
        dx, dy, reach = a[i, 0] - b[i, 0], a[i, 1] - b[i, 1], a[i, 2] + b[i, 2]
        hits[i] = dx * dx + dy * dy <= reach * reach
    return hits


@compiled
def obb_pairs_by_scene(scenes):
    """Rows (scene, i, j), by a double loop that first rejects on bounding circles."""
    count, n, _ = scenes.shape
    found = np.empty((count * n * (n - 1) // 2, 3), np.int64)
    cos, sin, radius = np.empty(n), np.empty(n), np.empty(n)
    total = 0
    for scene in range(count):
        boxes = scenes[scene]
        for i in range(n):
            cos[i], sin[i] = math.cos(boxes[i, 4]), math.sin(boxes[i, 4])
            radius[i] = math.sqrt(boxes[i, 2] ** 2 + boxes[i, 3] ** 2) / 2
        for i in range(n):
            for j in range(i + 1, n):
                dx, dy = boxes[i, 0] - boxes[j, 0], boxes[i, 1] - boxes[j, 1]
                if dx * dx + dy * dy > (radius[i] + radius[j]) ** 2:
                    continue
                if boxes_meet(boxes, i, cos[i], sin[i], boxes, j, cos[j], sin[j]):
                    found[total, 0], found[total, 1], found[total, 2] = scene, i, j
                    total += 1
    return found[:total]


@compiled
def edges_meet_discs(edges, discs):
    """Tries each edge's nearest point to each disc, and stops at the first hit."""
    hits = np.zeros(len(edges), np.bool_)
    for i in range(len(edges)):
        x, y = edges[i, 0], edges[i, 1]
        dx, dy = edges[i, 2] - x, edges[i, 3] - y
        scale = 1 / (dx * dx + dy * dy)
        for j in range(len(discs)):
            cx, cy = discs[j, 0] - x, discs[j, 1] - y
            along = min(max((cx * dx + cy * dy) * scale, 0.0), 1.0)
            if (cx - along * dx) ** 2 + (cy - along * dy) ** 2 <= discs[j, 2] ** 2:
                hits[i] = True
                break
    return hits
