"""Every exact and measuring query in one form, for comparing ways of asking bit for bit."""

import math
from functools import partial

import numpy as np

from collide import Contacts, closest_points, contact, contains, distance, intersects


def contact_numbers(a, b, **options):
    found = contact(a, b, **options)
    if isinstance(found, Contacts):
        points = found.points.reshape(*found.hit.shape, 4)
        return np.concatenate(
            [found.hit[..., None], found.normal, found.depth[..., None], points], axis=-1
        )
    if found is None:
        return [0, 0, 0, 0, *[math.nan] * 4]
    return [1, *found.normal, found.depth, *found.points[0], *found.points[-1]]


def closest_numbers(a, b, **options):
    return np.concatenate(closest_points(a, b, **options), axis=-1)


# Each takes every pair of kinds.
QUERIES = {
    "intersects": intersects,
    "interiors": partial(intersects, touching=False),
    "margin": partial(intersects, margin=0.5),
    "distance": distance,
    "closest_points": closest_numbers,
    "contact": contact_numbers,
}
WITH_CONTAINS = {**QUERIES, "contains": contains}


def assert_same(actual, expected, label=""):
    """Equal to the last bit. NaN equals NaN, and a zero's sign is left free."""
    actual, expected = np.asarray(actual, dtype=float), np.asarray(expected, dtype=float)
    assert actual.shape == expected.shape, label
    if not np.array_equal(actual, expected, equal_nan=True):
        np.testing.assert_array_equal(actual, expected, err_msg=label)
