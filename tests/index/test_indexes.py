"""Each spatial index, driven directly and compared with brute force.

Coordinates are small integers, or those moved far away, so that many boxes touch exactly and the
brute force has no rounding.
"""

from fractions import Fraction

import numpy as np
import pytest
import shapely

from collide import _core


def scattered(rng, count):
    low = rng.integers(0, 100, (count, 2))
    return np.c_[low, low + rng.integers(0, 5, (count, 2))].astype(float)


def mixed_sizes(rng, count):
    low = rng.integers(0, 4000, (count, 2))
    return np.c_[low, low + 2 ** rng.integers(0, 9, (count, 2))].astype(float)


def far_away(rng, count):
    return scattered(rng, count) + 2.0**20


def on_one_spot(rng, count):
    return np.tile([3.0, 4, 5, 6], (count, 1))


def doubling(rng, count):
    """Each split at the middle takes off one box, so this makes the deepest trees."""
    low = 2.0 ** (np.arange(count) % 50)
    return np.c_[low, low, low + 1, low + 1]


LAYOUTS = [scattered, mixed_sizes, far_away, on_one_spot, doubling]
each_layout = pytest.mark.parametrize("layout", LAYOUTS)
each_count = pytest.mark.parametrize("count", [1, 4, 5, 300])


def meeting(boxes, near):
    return np.flatnonzero(((boxes[:, :2] <= near[2:]) & (near[:2] <= boxes[:, 2:])).all(axis=1))


def box_near(rng, boxes, size):
    low = boxes[rng.integers(len(boxes)), :2] + rng.integers(-8, 9, 2)
    return np.r_[low, low + size]


def met_by_moving_box(boxes, start, velocity, limit):
    """The slab test. The velocity's components are 0 or powers of two, so that it is exact."""
    enters, leaves = np.zeros(len(boxes)), np.full(len(boxes), float(limit))
    for axis, speed in enumerate(velocity):
        low, high = boxes[:, axis] - start[axis + 2], boxes[:, axis + 2] - start[axis]
        if speed == 0:
            leaves[(low > 0) | (high < 0)] = -1
        else:
            enters = np.maximum(enters, np.minimum(low / speed, high / speed))
            leaves = np.minimum(leaves, np.maximum(low / speed, high / speed))
    return set(np.flatnonzero(enters <= leaves).tolist())


def random_velocity(rng):
    while not any(velocity := rng.choice([-4.0, -1, 0, 0.5, 1, 2], 2)):
        pass
    return tuple(velocity)


@each_layout
@each_count
def test_bvh_finds_the_boxes_that_meet_a_box(layout, count):
    rng = np.random.default_rng(count)
    boxes = layout(rng, count)
    for _ in range(20):
        near = box_near(rng, boxes, rng.integers(0, 20, 2))
        assert sorted(_core._bvh_overlaps(boxes, tuple(near))) == meeting(boxes, near).tolist()


def test_bvh_leaves_out_empty_boxes():
    boxes = np.array([[0, 0, 1, 1], [np.inf, np.inf, -np.inf, -np.inf], [1, 1, 2, 2]])
    assert sorted(_core._bvh_overlaps(boxes, (-9, -9, 9, 9))) == [0, 2]


def test_a_slab_narrows_a_search_to_a_diagonal():
    rng = np.random.default_rng(0)
    boxes = scattered(rng, 500)
    for _ in range(20):
        edge = np.array([rng.integers(0, 40, 2), rng.integers(60, 100, 2)], float)
        found = _core._bvh_overlaps(boxes, tuple(edge.ravel()), edge)
        crossed = shapely.intersects(
            shapely.envelope(shapely.multipoints(boxes.reshape(-1, 2, 2))), shapely.LineString(edge)
        )
        assert sorted(found) == np.flatnonzero(crossed).tolist()


@each_layout
@each_count
def test_best_first_finds_the_boxes_within_a_distance(layout, count):
    rng = np.random.default_rng(count)
    boxes = layout(rng, count)
    for _ in range(20):
        near, limit = box_near(rng, boxes, 2), int(rng.integers(0, 12)) ** 2
        gaps = np.maximum(np.maximum(boxes[:, :2] - near[2:], near[:2] - boxes[:, 2:]), 0)
        found = _core._bvh_best_first(boxes, tuple(near), None, limit)
        assert sorted(found) == np.flatnonzero((gaps**2).sum(axis=1) <= limit).tolist()


@pytest.mark.parametrize("layout", LAYOUTS[:-1])
@each_count
def test_best_first_finds_the_boxes_that_a_moving_box_meets(layout, count):
    rng = np.random.default_rng(count)
    boxes = layout(rng, count)
    for _ in range(20):
        start, velocity = box_near(rng, boxes, rng.integers(0, 3)), random_velocity(rng)
        found = _core._bvh_best_first(boxes, tuple(start), velocity, 30)
        assert sorted(found) == sorted(met_by_moving_box(boxes, start, velocity, 30))


@pytest.mark.parametrize("layout", [scattered, far_away])
def test_ray_grid_finds_the_same_alone_and_in_a_packet(layout):
    rng = np.random.default_rng(1)
    boxes = layout(rng, 400)
    for _ in range(100):
        start, velocity = box_near(rng, boxes, rng.choice([0, 0.5])), random_velocity(rng)
        alone, in_packet = _core._ray_grid_candidates(boxes, tuple(start), velocity, 30)
        assert set(alone) == set(in_packet) == met_by_moving_box(boxes, start, velocity, 30)


def test_ray_grid_declines_a_mover_that_is_wider_than_its_margin():
    boxes = scattered(np.random.default_rng(1), 400)
    assert _core._ray_grid_candidates(boxes, (0, 0, 9, 9), (1, 1), 30) is None


def covers(ring, point):
    """The crossing number, in rational arithmetic."""
    (x, y), inside = map(Fraction, point), False
    corners = [tuple(map(int, corner)) for corner in ring]
    for (ax, ay), (bx, by) in zip(corners, corners[1:] + corners[:1], strict=True):
        if min(ay, by) <= y <= max(ay, by):
            side = (bx - ax) * (y - ay) - (by - ay) * (x - ax)
            if side == 0 and min(ax, bx) <= x <= max(ax, bx):
                return True
            inside ^= (ay <= y) != (by <= y) and (side > 0) == (by > ay)
    return inside


@pytest.mark.parametrize("count", [3, 12, 40])
def test_point_grid_agrees_with_the_crossing_number(count):
    rng = np.random.default_rng(count)
    ring = rng.integers(0, 16, (count, 2)).astype(float)
    points = np.clip(rng.integers(0, 32, (200, 2)) / 2, ring.min(axis=0), ring.max(axis=0))
    assert _core._point_grid_covers(ring, points) == [covers(ring, p) for p in points.tolist()]


def test_angular_bins_offer_a_box_the_rays_that_meet_it():
    rng = np.random.default_rng(2)
    directions = np.array([random_velocity(rng) for _ in range(60)])
    origin = np.array([10.0, 10, 10, 10])
    for target in scattered(rng, 150) // 5:
        met = [bool(met_by_moving_box(target[None], origin, way, 1e9)) for way in directions]
        offered = _core._binned_rays((10, 10), directions, tuple(target))
        if len(meeting(target[None], origin)):
            assert sorted(offered) == list(range(60))
        else:
            assert sorted(offered) == np.flatnonzero(met).tolist()


@pytest.mark.parametrize("layout", [scattered, mixed_sizes, far_away])
def test_spatial_hash_reports_each_pair_of_boxes_once(layout):
    boxes = layout(np.random.default_rng(3), 600)
    expected = [(i, j) for i, b in enumerate(boxes) for j in meeting(boxes, b).tolist() if i < j]
    assert sorted(_core._spatial_hash_pairs(boxes)) == expected


def test_spatial_hash_declines_a_crowd():
    assert _core._spatial_hash_pairs(on_one_spot(None, 600)) is None


def test_oriented_bvh_reports_each_pair_that_meets_once():
    rng = np.random.default_rng(4)
    boxes, segments = scattered(rng, 100) + [0, 0, 1, 1], rng.uniform(0, 100, (100, 4))
    shapes = np.r_[shapely.box(*boxes.T), shapely.linestrings(segments.reshape(-1, 2, 2))]
    met = np.argwhere(np.triu(shapely.intersects(shapes[:, None], shapes), 1))
    found = _core._oriented_bvh_pairs(boxes, segments)
    assert len(found) == len(set(found))
    assert set(map(tuple, met.tolist())) <= set(found)
    assert len(found) < 1.5 * len(met)
