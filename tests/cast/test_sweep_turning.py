"""Sweeps with `turn=`: a hair early at most, and never late."""

import math

import numpy as np
import pytest
from support.cast_checks import (
    FRAMES,
    any_heading,
    cores_of,
    gap_between,
    gap_to,
    heading,
    in_frame,
)
from support.generators import KINDS, kind_name, pick, random_shape, seeded, size_of, tiles

from collide import (
    OBB,
    Capsule,
    Circle,
    Compound,
    Point,
    Polyline,
    Rect,
    Segment,
    distance,
    intersects,
    sweep,
)

SWORD = Segment(0, 0, 2, 0)
FLOOR = tiles([(x, -1) for x in range(-10, 10)])


def posed(shape, motion, turn, pivot, fraction):
    """The shape part of the way through its sweep; for an array of fractions, an array."""
    x, y = (pivot[axis] + motion[axis] * fraction for axis in (0, 1))
    return shape.at(-pivot[0], -pivot[1]).at(x, y, turn * fraction)


def swing(rng, mover_kind, target_kind):
    while True:
        mover, target = random_shape(rng, mover_kind, 2), random_shape(rng, target_kind, 2)
        if not intersects(mover, target):
            motion = any_heading(rng) * pick(rng, (0, 1, 4))
            return mover, motion, target, rng.uniform(-8, 8), rng.uniform(-1, 1, 2)


@pytest.mark.parametrize("target_kind", KINDS, ids=kind_name)
@pytest.mark.parametrize("mover_kind", KINDS, ids=kind_name)
def test_it_stops_at_the_first_touch(mover_kind, target_kind):
    rng = seeded("turning", mover_kind, target_kind)
    for _ in range(25):
        mover, motion, target, turn, pivot = swing(rng, mover_kind, target_kind)
        hit = sweep(mover, motion, target, turn=turn, pivot=pivot)
        fraction = 1 if hit is None else hit.fraction
        path = posed(mover, motion, turn, pivot, np.linspace(0, fraction, 400))
        assert not intersects(path, target).any()
        if hit is not None:
            stopped = posed(mover, motion, turn, pivot, fraction)
            part = target.parts[hit.index] if target_kind is Compound else target
            assert (
                0 < gap_between(cores_of(stopped), cores_of(part)) < 1e-9 * size_of(mover) + 1e-12
            )
            assert abs(gap_to(stopped, hit.point)) < 1e-8 and abs(gap_to(part, hit.point)) < 1e-8
            arm = hit.point - (pivot + motion * fraction)
            assert np.dot(hit.normal, motion + turn * np.array([-arm[1], arm[0]])) < 0


@pytest.mark.parametrize(("scale", "offset"), FRAMES)
def test_a_stopped_shape_can_turn_back(scale, offset):
    rng = seeded("turn back", scale, offset)
    for _ in range(800):
        mover, motion, target, turn, pivot = swing(rng, pick(rng, KINDS), pick(rng, KINDS))
        plain = sweep(mover, motion, target, turn=turn, pivot=pivot)
        mover, target = in_frame(mover, scale, offset), in_frame(target, scale, offset)
        motion, pivot = motion * scale, pivot * scale + offset
        hit = sweep(mover, motion, target, turn=turn, pivot=pivot)
        assert (hit is None) == (plain is None)
        if hit is not None:
            done = hit.fraction
            assert done == pytest.approx(plain.fraction, abs=1e-8 + 1e-11 * abs(offset))
            stopped, pivot = posed(mover, motion, turn, pivot, done), pivot + motion * done
            assert not intersects(stopped, target, touching=False)
            assert sweep(stopped, -motion * done, target, turn=-turn * done, pivot=pivot) is None
            again = sweep(stopped, motion, target, turn=turn, pivot=pivot)
            assert again.fraction < 1e-7 + 1e-11 * abs(offset)


@pytest.mark.parametrize("turn", [2, -6, 100, -1e4])
def test_a_sword_meets_a_post_at_the_known_angle(turn):
    rng = seeded("sword", turn)
    for angle in rng.uniform(0.2, 1.9, 30):
        centre = 1.5 * heading(math.copysign(angle, turn))
        for radius in (0, 1e-9, 0.1):
            hit = sweep(SWORD, (0, 0), Circle(*centre, radius), turn=turn, pivot=(0, 0))
            early = angle - math.asin(radius / 1.5) - hit.fraction * abs(turn)
            assert 0 <= early < 2e-9


def test_a_near_miss_stays_a_miss_over_many_revolutions():
    assert sweep(SWORD, (0, 0), Circle(0, 3 + 1e-6, 1), turn=1e4, pivot=(0, 0)) is None
    assert sweep(SWORD, (0, 0), Circle(0, 3 - 1e-6, 1), turn=1e4, pivot=(0, 0)) is not None


def test_a_whole_revolution_is_not_taken_for_none():
    hit = sweep(SWORD, (0, 0), Point(-1, 0), turn=2 * math.pi, pivot=(0, 0))
    assert hit.fraction == pytest.approx(0.5)


def test_a_thin_shape_cannot_swing_through_a_line_or_its_joints():
    fence = Polyline([(x, 1) for x in range(-5, 6)])
    for mover in (Point(math.sqrt(2), 0), Segment(0, 0, math.sqrt(2), 0)):
        hit = sweep(mover, (0, 0), fence, turn=math.pi / 2, pivot=(0, 0))
        assert hit.fraction == pytest.approx(0.5)


def test_a_wheel_rolls_along_a_floor():
    assert sweep(Circle(0, 1, 1), (5, 0), FLOOR, turn=-5, pivot=(0, 1)) is None


@pytest.mark.parametrize("angle", [0, 0.4, -2])
def test_a_resting_box_tips_over_its_corner_but_not_into_the_floor(angle):
    box, floor = Rect(0, 0, 1, 1).at(angle=angle), FLOOR.at(angle=angle)
    assert sweep(box, (0, 0), floor, turn=1, pivot=(0, 0)) is None
    assert sweep(box, (0, 0), floor, turn=math.pi, pivot=(0, 0)).fraction == pytest.approx(0.5)
    assert sweep(box, (0, 0), floor, turn=-1, pivot=(0, 0)).fraction == 0


@pytest.mark.parametrize("angle", [0, math.pi / 2, math.pi, 0.4, -2])
@pytest.mark.parametrize("turn", [1e-6, -1e-6, 0.1, -0.1])
def test_a_box_that_starts_corner_to_corner_may_leave_but_not_enter(angle, turn):
    box, other = Rect(-1, -1, 2, 2).at(angle=angle), Rect(1, 1, 2, 2).at(angle=angle)
    for motion in [(-1, 1), (1, -1), (-1, 0), (0, -1), (0, 0), (-1, -1), (1, 1), (1, 2)]:
        hit = sweep(box, tuple(Point(*motion).at(angle=angle)), other, turn=turn, pivot=(0, 0))
        assert hit.fraction == 0 if min(motion) > 0 else hit is None


@pytest.mark.parametrize("turn", [1e-17, -1e-17, 1e-13, 0.1])
def test_a_stick_that_stands_on_a_seam_cannot_go_down_it(turn):
    for mover in (Point(0, 0), Segment(0, 0, 0, 1)):
        assert sweep(mover, (0, -3), FLOOR, turn=turn, pivot=(0, 1)).fraction == 0


@pytest.mark.parametrize("size", [1e-309, 1e-305, 1e-300, 1e-295, 1e-290, 1e-285])
def test_it_ends_among_the_smallest_numbers(size):
    rng = seeded("smallest", size)
    for _ in range(20):
        chain = Polyline(rng.uniform(1, 4, (9, 2)) * size)
        wall = Rect(-9 * size, -9 * size, 9 * size, 18 * size)
        assert 0 <= sweep(chain, (size, 0), wall, turn=3, pivot=(0, 0)).fraction <= 1


@pytest.mark.parametrize("turn", [-0.1, 0.1])
def test_a_box_on_one_whole_tile_jumps_off_with_a_spin(turn):
    assert sweep(Rect(3, 0, 1, 1), (0, 2), FLOOR, turn=turn, pivot=(3.5, 0.5)) is None


def test_a_capsule_swings_about_its_resting_end():
    hit = sweep(Capsule(0, 0.5, 0, 3, 0.5), (0, 0), FLOOR, turn=math.pi, pivot=(0, 0.5))
    assert hit.fraction == pytest.approx(0.5)


def test_a_blade_brushes_round_a_hub():
    assert sweep(Rect(1, -1, 1, 2), (0, 0), Circle(0, 0, 1), turn=50, pivot=(0, 0)) is None


def test_starting_overlapped_is_fraction_zero():
    assert sweep(OBB(0, 0, 3, 1, 0.2), (0, 9), FLOOR, turn=1, pivot=(0, 0)).fraction == 0


def test_a_tiny_turn_agrees_with_none():
    rng = seeded("tiny turn")
    for _ in range(500):
        mover, motion, target, _, pivot = swing(rng, pick(rng, KINDS), pick(rng, KINDS))
        straight = sweep(mover, motion, target)
        assert sweep(mover, motion, target, turn=0, pivot=pivot) == straight
        hit = sweep(mover, motion, target, turn=1e-13, pivot=pivot)
        assert (hit is None) == (straight is None)
        assert hit is None or hit.fraction == pytest.approx(straight.fraction, abs=1e-6)


def test_a_fast_spinning_bullet_does_not_tunnel():
    bullet, wall = OBB(0, 0, 0.2, 0.05, 0), Segment(500, -9, 500, 9)
    hit = sweep(bullet, (1e6, 0), wall, turn=1e4, pivot=(0, 0))
    assert 0 < distance(posed(bullet, (1e6, 0), 1e4, (0, 0), hit.fraction), wall) < 1e-9


def test_a_turn_needs_a_pivot():
    for turn in (1, [0, 1]):
        with pytest.raises(ValueError, match="pivot"):
            sweep(SWORD, (0, 0), FLOOR, turn=turn)
    with pytest.raises(ValueError, match="pivot"):
        sweep(SWORD, (0, 0), FLOOR, turn=1, pivot=(0, math.nan))


@pytest.mark.parametrize("bad", [math.nan, math.inf, -1.0001e4])
def test_a_bad_turn_is_refused(bad):
    for turn in (bad, [0, bad]):
        with pytest.raises(ValueError, match="turn"):
            sweep(SWORD, (0, 0), FLOOR, turn=turn, pivot=(0, 0))
