"""Seeded input as plain NumPy arrays, in the field order of collide's constructors."""

import numpy as np

SMALLEST, LARGEST = 0.5, 3.0


def sizes(rng, *shape):
    return rng.uniform(SMALLEST, LARGEST, shape)


def points(rng, n, side):
    return rng.uniform(0, side, (n, 2))


def circles(rng, n, side):
    return np.column_stack([points(rng, n, side), sizes(rng, n) / 2])


def rects(rng, n, side):
    size = sizes(rng, n, 2)
    return np.column_stack([points(rng, n, side) - size / 2, size])


def obbs(rng, n, side):
    return np.column_stack([points(rng, n, side), sizes(rng, n, 2), rng.uniform(-np.pi, np.pi, n)])


def segments(rng, n, side):
    middle = points(rng, n, side)
    half = directions(rng.uniform(-np.pi, np.pi, n)) * sizes(rng, n, 1) / 2
    return np.column_stack([middle - half, middle + half])


def capsules(rng, n, side):
    return np.column_stack([segments(rng, n, side), sizes(rng, n) / 6])


def octagons(rng, n, side):
    """Irregular, convex and counter-clockwise: eight points of a circle."""
    angles = (np.arange(8) + rng.uniform(-0.3, 0.3, (n, 8)) + rng.uniform(0, 8, (n, 1))) * np.pi / 4
    return points(rng, n, side)[:, None] + directions(angles) * sizes(rng, n, 1, 1) / 2


def convex_rings(rng, n, vertices):
    """About (0, 0) and counter-clockwise: uneven points of a turned ellipse, up to 6 times as long
    as it is wide."""
    steps = rng.uniform(0.3, 1, (n, vertices)).cumsum(axis=1)
    angles = 2 * np.pi * steps / steps[:, -1:] + rng.uniform(0, 7, (n, 1))
    x, y = np.moveaxis(directions(angles) * sizes(rng, n, 1, 2) * 0.6, -1, 0)
    turned = (x + 1j * y) * np.exp(1j * rng.uniform(0, 7, (n, 1)))
    return np.stack([turned.real, turned.imag], axis=-1)


# The side of the square in which about half of all pairs of a kind meet.
HALF_HIT_SIDE = {circles: 3.4, rects: 3.8, obbs: 3.9, octagons: 3.25}


def couples(kind, n, side=None):
    """Two arrays of `n` shapes, to be tested row against row."""
    rng = np.random.default_rng(1)
    side = side or HALF_HIT_SIDE[kind]
    return kind(rng, n, side), kind(rng, n, side)


def crowd(kind, n):
    """Shapes spread so that there is about one meeting pair for each."""
    return kind(np.random.default_rng(2), n, 2.5 * np.sqrt(n))


def tiles(n):
    """About `n` unit tiles as rects: a third of the cells of a square level."""
    side = round(np.sqrt(3 * n))
    cells = np.random.default_rng(3).choice(side * side, n, replace=False)
    return np.column_stack([cells % side, cells // side, np.ones((n, 2))])


def blob(rng, vertices, radius):
    """A concave outline about (0, 0), with deep lobes and a rough edge."""
    angles = np.linspace(0, 2 * np.pi, vertices, endpoint=False)
    lobes = 0.2 * np.sin(5 * angles + rng.uniform(0, 7)) + 0.08 * np.sin(17 * angles)
    reach = radius * (0.72 + lobes + rng.uniform(-0.02, 0.02, vertices))
    return directions(angles) * reach[:, None]


def ring_road(vertices, radius, width):
    """The outer and inner kerbs of a winding circuit about (0, 0)."""
    angles = np.linspace(0, 2 * np.pi, vertices // 2, endpoint=False)
    middle = circuit(angles, radius)
    across = directions(angles) * width / 2
    return middle + across, middle - across


def circuit(angles, radius):
    """Points on the middle line of `ring_road`."""
    return directions(angles) * (radius * (1 + 0.08 * np.sin(7 * angles)))[..., None]


def directions(angles):
    return np.stack([np.cos(angles), np.sin(angles)], axis=-1)


def corners(boxes):
    """The `(..., 4, 2)` counter-clockwise corners of OBB rows."""
    x, y, width, height, angle = np.moveaxis(boxes, -1, 0)[..., None]
    along, across = width * [-0.5, 0.5, 0.5, -0.5], height * [-0.5, -0.5, 0.5, 0.5]
    cos, sin = np.cos(angle), np.sin(angle)
    return np.stack([x + cos * along - sin * across, y + sin * along + cos * across], axis=-1)


def rect_bounds(rows):
    """The four columns min x, min y, max x and max y of rect rows."""
    x, y, width, height = rows.T
    return x.copy(), y.copy(), x + width, y + height
