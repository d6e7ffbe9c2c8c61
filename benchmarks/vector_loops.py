"""The loops of a Numba user who tunes them: LLVM can vectorise them, or they have their own grid.

They are inexact and check nothing. A row's fields are read from a flat array, so that the stride
is a constant, and sines come from a polynomial, since a call to libm would stop the vectorising.
"""

import math

import numpy as np
from numba import njit

from benchmarks.numba_loops import boxes_meet

compiled = njit(cache=True, fastmath=True, error_model="numpy")
inlined = njit(inline="always", fastmath=True, error_model="numpy")


@inlined
def line_at(angle):
    """The cosine and sine, or both negated, which is the same for a box. They err by 1e-11."""
    x = angle - math.pi * np.rint(angle / math.pi)
    z = x * x
    cos = 1 / 40320 + z * (
        -1 / 3628800 + z * (1 / 479001600 + z * (-1 / 87178291200 + z / 20922789888000))
    )
    sin = 1 / 362880 + z * (-1 / 39916800 + z * (1 / 6227020800 + z * (-1 / 1307674368000)))
    return (
        1 + z * (-1 / 2 + z * (1 / 24 + z * (-1 / 720 + z * cos))),
        x * (1 + z * (-1 / 6 + z * (1 / 120 + z * (-1 / 5040 + z * sin)))),
    )


@inlined
def box_at(rows, i):
    cos, sin = line_at(rows[5 * i + 4])
    return rows[5 * i], rows[5 * i + 1], rows[5 * i + 2] / 2, rows[5 * i + 3] / 2, cos, sin


@inlined
def along_axes(a, b, x, y):
    """A vector along a's two axes, and how far apart the centres are there when just clear."""
    cos, sin = abs(a[4] * b[4] + a[5] * b[5]), abs(a[4] * b[5] - a[5] * b[4])
    return (
        x * a[4] + y * a[5],
        y * a[4] - x * a[5],
        a[2] + b[2] * cos + b[3] * sin,
        a[3] + b[2] * sin + b[3] * cos,
    )


@inlined
def overlaps_on_axes(a, b):
    x, y, reach_x, reach_y = along_axes(a, b, b[0] - a[0], b[1] - a[1])
    return (abs(x) <= reach_x) & (abs(y) <= reach_y)


@compiled
def obbs_meet(first, second):
    hits, first, second = np.empty(len(first), np.bool_), first.ravel(), second.ravel()
    for i in range(len(hits)):
        a, b = box_at(first, i), box_at(second, i)
        hits[i] = overlaps_on_axes(a, b) & overlaps_on_axes(b, a)
    return hits


@compiled
def rects_meet(a, b):
    hits, a, b = np.empty(len(a), np.bool_), a.ravel(), b.ravel()
    for i in range(len(hits)):
        dx, dy = b[4 * i] - a[4 * i], b[4 * i + 1] - a[4 * i + 1]
        hits[i] = (
            (dx <= a[4 * i + 2])
            & (-dx <= b[4 * i + 2])
            & (dy <= a[4 * i + 3])
            & (-dy <= b[4 * i + 3])
        )
    return hits


@compiled
def circles_meet(a, b):
    hits, a, b = np.empty(len(a), np.bool_), a.ravel(), b.ravel()
    for i in range(len(hits)):
        dx, dy = a[3 * i] - b[3 * i], a[3 * i + 1] - b[3 * i + 1]
        hits[i] = dx * dx + dy * dy <= (a[3 * i + 2] + b[3 * i + 2]) ** 2
    return hits


@inlined
def times_on_axes(a, b, vx, vy):
    """When b, moving by v, starts and stops overlapping along both of a's axes."""
    x, y, reach_x, reach_y = along_axes(a, b, a[0] - b[0], a[1] - b[1])
    speed_x, speed_y, _, _ = along_axes(a, b, vx, vy)
    per_x, per_y = 1 / speed_x, 1 / speed_y
    x, y, reach_x, reach_y = x * per_x, y * per_y, reach_x * abs(per_x), reach_y * abs(per_y)
    return max(x - reach_x, y - reach_y), min(x + reach_x, y + reach_y)


@inlined
def swept_sat(a, b, vx, vy):
    """When a, moving by v, meets b; or 1. It finds no point or normal."""
    enters_a, leaves_a = times_on_axes(a, b, -vx, -vy)
    enters_b, leaves_b = times_on_axes(b, a, vx, vy)
    enters = max(max(enters_a, enters_b), 0.0)
    return enters if enters <= min(min(leaves_a, leaves_b), 1.0) else 1.0


@compiled
def times_to_collision(a, motions, b):
    fractions, a, motions, b = np.empty(len(a)), a.ravel(), motions.ravel(), b.ravel()
    for i in range(len(fractions)):
        fractions[i] = swept_sat(box_at(a, i), box_at(b, i), motions[2 * i], motions[2 * i + 1])
    return fractions


@inlined
def plain_box(row):
    return row[0], row[1], row[2] / 2, row[3] / 2, math.cos(row[4]), math.sin(row[4])


@compiled
def plain_times_to_collision(a, motions, b):
    """The same before tuning, with libm's sines."""
    fractions = np.empty(len(a))
    for i in range(len(a)):
        fractions[i] = swept_sat(plain_box(a[i]), plain_box(b[i]), motions[i, 0], motions[i, 1])
    return fractions


@compiled
def circle_contacts(a, b):
    """Normals, depths and one point each."""
    n, a, b = len(a), a.ravel(), b.ravel()
    normals, depths, points = np.empty(2 * n), np.empty(n), np.empty(2 * n)
    for i in range(n):
        dx, dy = b[3 * i] - a[3 * i], b[3 * i + 1] - a[3 * i + 1]
        apart = math.sqrt(dx * dx + dy * dy)
        depth = a[3 * i + 2] + b[3 * i + 2] - apart
        scale, along = (depth >= 0) / apart, a[3 * i + 2] - depth / 2
        normals[2 * i], normals[2 * i + 1], depths[i] = dx * scale, dy * scale, max(depth, 0.0)
        points[2 * i] = a[3 * i] + dx * scale * along
        points[2 * i + 1] = a[3 * i + 1] + dy * scale * along
    return normals.reshape(n, 2), depths, points.reshape(n, 2)


@compiled
def obb_pairs_that_meet(boxes, cos, sin, first, second):
    found, count = np.empty((len(first), 2), np.int64), 0
    for k in range(len(first)):
        i, j = first[k], second[k]
        found[count, 0], found[count, 1] = i, j
        count += boxes_meet(boxes, i, cos[i], sin[i], boxes, j, cos[j], sin[j])
    return found[:count]


@compiled
def sorted_into_cells(left, low, size):
    """A counting sort by cell, row after row, with a spare cell all round."""
    x, y = left.min(), low.min()
    columns, rows = int((left.max() - x) / size) + 3, int((low.max() - y) / size) + 3
    cells, starts = np.empty(len(left), np.int32), np.zeros(columns * rows + 2, np.int32)
    for i in range(len(left)):
        cells[i] = int((low[i] - y) / size) * columns + int((left[i] - x) / size) + 1
        starts[cells[i] + 2] += 1
    for cell in range(2, len(starts)):
        starts[cell] += starts[cell - 1]
    order = np.empty(len(left), np.int32)
    for i in range(len(left)):
        order[starts[cells[i] + 1]] = i
        starts[cells[i] + 1] += 1
    return order, cells[order], starts, columns


@compiled
def cell_list_join(left, low, right, high):
    """The pairs of boxes that meet. It is for an even crowd, with under 8 pairs a box."""
    size = max((right - left).max(), (high - low).max())
    order, cells, starts, columns = sorted_into_cells(left, low, size)
    left, low, right, high = left[order], low[order], right[order], high[order]
    first, second = np.empty((2, 8 * len(order)), np.int32)
    count = 0
    for i in range(len(order)):
        above = cells[i] + columns
        for start, end in (
            (i + 1, np.int64(starts[cells[i] + 2])),
            (np.int64(starts[above - 1]), np.int64(starts[above + 2])),
        ):
            for j in range(start, end):
                first[count], second[count] = min(order[i], order[j]), max(order[i], order[j])
                count += (
                    (left[i] <= right[j])
                    & (left[j] <= right[i])
                    & (low[i] <= high[j])
                    & (low[j] <= high[i])
                )
    return first[:count], second[:count]


@compiled
def circle_pairs_that_meet(circles, first, second):
    found, count = np.empty((len(first), 2), np.int64), 0
    for k in range(len(first)):
        i, j = first[k], second[k]
        found[count, 0], found[count, 1] = i, j
        dx, dy = circles[i, 0] - circles[j, 0], circles[i, 1] - circles[j, 1]
        count += dx * dx + dy * dy <= (circles[i, 2] + circles[j, 2]) ** 2
    return found[:count]


@compiled
def edges_meet_discs(edges, discs):
    """Every edge against every disc, a vector of discs at a time."""
    hits = np.empty(len(edges), np.bool_)
    xs, ys, squares = discs[:, 0].copy(), discs[:, 1].copy(), discs[:, 2] ** 2
    for i in range(len(edges)):
        x, y = edges[i, 0], edges[i, 1]
        dx, dy = edges[i, 2] - x, edges[i, 3] - y
        scale, count = 1 / (dx * dx + dy * dy), 0
        for j in range(len(xs)):
            cx, cy = xs[j] - x, ys[j] - y
            along = min(max((cx * dx + cy * dy) * scale, 0.0), 1.0)
            count += (cx - along * dx) ** 2 + (cy - along * dy) ** 2 <= squares[j]
        hits[i] = count > 0
    return hits
