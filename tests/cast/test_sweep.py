"""Straight sweeps: the moment of contact, and resting, sliding and leaving."""

import math
import pickle
from itertools import pairwise

import numpy as np
import pytest
import shapely
from support.cast_checks import (
    FRAMES,
    any_heading,
    cores_of,
    gap_between,
    gap_to,
    heading,
    in_frame,
    pitfall_shape,
    pitfalls,
)
from support.generators import (
    KINDS,
    grid_points,
    grid_shape,
    kind_name,
    pick,
    plain_parts,
    random_shape,
    seeded,
    tiles,
)

import collide
from collide import (
    OBB,
    Capsule,
    Circle,
    Compound,
    Point,
    Polygon,
    Polyline,
    Rect,
    Segment,
    distance,
    intersects,
    sweep,
)

BOX = Rect(0, 0, 1, 1)

# Each rests on the line y = 0, within 0 <= x <= 1.
RESTING = {
    "rect": BOX,
    "obb": OBB(0.5, 0.25, 1, 0.5, math.pi),
    "circle": Circle(0.5, 0.5, 0.5),
    "capsule upright": Capsule(0.5, 0.5, 0.5, 1.5, 0.5),
    "capsule lying": Capsule(0.25, 0.25, 0.75, 0.25, 0.25),
    "tip": Polygon([(0.5, 0), (1, 1), (0, 1)]),
    "arch": Polygon([(0, 0), (0.5, 0.5), (1, 0), (1, 1), (0, 1)]),
    "cart": Compound([Circle(0.25, 0.25, 0.25), Circle(0.75, 0.25, 0.25), Rect(0, 0.25, 1, 0.5)]),
    "stick": Segment(0.5, 0, 0.75, 1),
    "vee": Polyline([(0, 1), (0.5, 0), (1, 1)]),
}
NO_HEIGHT = {"point": Point(0.5, 0), "plank": Segment(0, 0, 1, 0)}

# The top of each is the line y = 0 from x = -10 to 10, with a joint at every whole x.
JOINTS = range(-10, 10)
SOLID_FLOORS = {
    "tiles": tiles([(x, y) for x in JOINTS for y in (-1, -2)]),
    "triangles": Compound(
        [Polygon([(x, 0), (x + 1, 0), (x, -1)]) for x in JOINTS]
        + [Polygon([(x + 1, -1), (x + 1, 0), (x, -1)]) for x in JOINTS]
    ),
    "comb": Polygon(
        [(x, 0) for x in range(-10, 11)] + [(x, -1 - x % 2) for x in range(10, -11, -1)]
    ),
    "capsules": Compound([Capsule(x, -0.5, x + 1, -0.5, 0.5) for x in JOINTS]),
}
THIN_FLOORS = {
    "polyline": Polyline([(x, 0) for x in range(-10, 11)]),
    "segments": Compound([Segment(x, 0, x + 1, 0) for x in JOINTS]),
}
FLOORS = SOLID_FLOORS | THIN_FLOORS
MOVERS = RESTING | NO_HEIGHT
RESTING_PAIRS = [(m, f) for m in MOVERS for f in (FLOORS if m in RESTING else SOLID_FLOORS)]


def moved(shape, motion, fraction=1):
    return shape.at(motion[0] * fraction, motion[1] * fraction)


def trail_of(shape, motion):
    """Cores that together cover all that the shape passes over."""
    trail = []
    for core, radius in cores_of(shape):
        trail.append((core, radius))
        for chain in shapely.get_rings(core) if core.area else [core]:
            points = shapely.get_coordinates(chain)
            for edge in pairwise([points[0], *points]):
                hull = shapely.multipoints([*edge, *np.add(edge, motion)]).convex_hull
                trail.append((hull, radius))
    return trail


def approach(rng, mover_kind, target_kind):
    """A mover that starts apart from its target, and is aimed near it."""
    way = any_heading(rng)
    mover = moved(random_shape(rng, mover_kind, 0.3), way, -5)
    return mover, way * rng.uniform(4, 12), random_shape(rng, target_kind, 0.5)


def has_area(shape):
    def is_solid(part):
        if isinstance(part, Circle | Capsule):
            return part.radius > 0
        return isinstance(part, Rect | OBB) and part.width * part.height != 0

    return all(map(is_solid, plain_parts(shape)))


def brushes(mover, motion, target, fraction):
    """Whether it starts touching, or is sliding past a corner when something else stops it."""
    before = max(math.floor(fraction * 2**20) - 1, 0) / 2**20
    return intersects(mover, target) or intersects(moved(mover, motion, before), target)


@pytest.mark.parametrize("row", pitfalls("sweep"), ids=lambda row: row["id"])
def test_pitfall(row):
    hit = sweep(pitfall_shape(row["a"]), row["motion"], pitfall_shape(row["b"]))
    assert hit.fraction == pytest.approx(row["expect"]["fraction"], abs=1e-12)
    assert hit.normal == pytest.approx(row["expect"]["normal"], abs=1e-12)


def test_a_hit_has_its_fields():
    hit = sweep(Circle(0, 0, 1), (8, 0), Compound([Point(0, 9), Rect(5, -1, 1, 2)]))
    assert tuple(hit) == (hit.fraction, hit.point, hit.normal, hit.index)
    assert hit == collide.SweepHit(0.5, (5, 0), (-1, 0), 1)
    assert pickle.loads(pickle.dumps(hit)) == hit == eval(repr(hit), vars(collide))


@pytest.mark.parametrize("target_kind", KINDS, ids=kind_name)
@pytest.mark.parametrize("mover_kind", KINDS, ids=kind_name)
def test_it_stops_at_the_first_touch(mover_kind, target_kind):
    rng = seeded("first touch", mover_kind, target_kind)
    for _ in range(12):
        mover, motion, target = approach(rng, mover_kind, target_kind)
        hit = sweep(mover, motion, target)
        free = 1 if hit is None else hit.fraction - 1e-7
        assert gap_between(trail_of(mover, motion * free), cores_of(target)) > 0
        if hit is not None:
            stopped = moved(mover, motion, hit.fraction)
            part = target.parts[hit.index] if target_kind is Compound else target
            assert abs(gap_between(cores_of(stopped), cores_of(part))) < 1e-9
            assert abs(gap_to(stopped, hit.point)) < 1e-9
            assert abs(gap_to(part, hit.point)) < 1e-9
            assert math.hypot(*hit.normal) == pytest.approx(1, abs=1e-14)
            assert np.dot(hit.normal, motion) < 0
            lifted = moved(stopped, hit.normal, 1e-7)
            assert gap_between(cores_of(lifted), cores_of(part)) == pytest.approx(1e-7, rel=1e-3)


@pytest.mark.parametrize(("scale", "offset"), FRAMES)
def test_a_stopped_shape_is_not_stuck(scale, offset):
    rng = seeded("not stuck", scale, offset)
    hits = 0
    for _ in range(1500):
        mover, motion, target = approach(rng, pick(rng, KINDS), pick(rng, KINDS))
        plain = sweep(mover, motion, target)
        mover, target = in_frame(mover, scale, offset), in_frame(target, scale, offset)
        motion = motion * scale
        hit = sweep(mover, motion, target)
        assert (hit is None) == (plain is None)
        if hit is not None:
            hits += 1
            stopped = moved(mover, motion, hit.fraction)
            assert hit.fraction == pytest.approx(plain.fraction, abs=1e-10 + 1e-12 * abs(offset))
            assert distance(stopped, target) < 1e-9 * scale + 128 * math.ulp(1) * abs(offset)
            assert not intersects(stopped, target, touching=False)
            assert sweep(stopped, -motion * hit.fraction, target) is None
            again = sweep(stopped, motion, target)
            assert again.fraction < 1e-10 + 1e-12 * abs(offset)
            assert not intersects(moved(stopped, motion, again.fraction), target, touching=False)
    assert hits > 500


@pytest.mark.parametrize("mover_kind", KINDS, ids=kind_name)
def test_shapes_on_a_grid_never_pass_into_each_other(mover_kind):
    """These often start touching, graze, meet corner to corner, or have no size."""
    rng = seeded("grid sweep", mover_kind)
    steps = np.linspace(0, 1, 33)[:-1]
    for _ in range(1000):
        mover, target = grid_shape(rng, mover_kind), grid_shape(rng, pick(rng, KINDS))
        motion = grid_points(rng, 1, 4)[0]
        hit = sweep(mover, motion, target)
        case = (mover, motion, target, hit)
        fraction = 1 if hit is None else hit.fraction
        # Samples that need no rounding: it would push a shape into a slope that it slides along.
        path = mover.at(*np.outer(motion, np.floor(steps * fraction * 2**30) / 2**30))
        if hit is not None:
            assert distance(moved(mover, motion, fraction), target) < 1e-12, case
        if hit is not None and fraction > 0:
            assert distance(moved(mover, motion, fraction), hit.point) < 1e-9, case
            assert distance(target, hit.point) < 1e-9, case
        if has_area(mover) or has_area(target):
            if fraction > 0 and intersects(mover, target, touching=False):  # by a rounded corner
                assert (collide.contact(target, path).depth < 1e-13).all(), case
            elif fraction > 0:
                assert not intersects(path, target, touching=False).any(), case
        elif hit is not None and not brushes(mover, motion, target, fraction):
            assert not intersects(moved(mover, motion, fraction), target, touching=False), case
        if hit is not None and has_area(mover) and has_area(target):
            assert intersects(moved(mover, motion, fraction + 1e-6), target, touching=False), case


@pytest.mark.parametrize("kind", KINDS, ids=kind_name)
@pytest.mark.parametrize("speed", [1e2, 1e6, 1e12, 1e40])
def test_nothing_tunnels(kind, speed):
    rng = seeded("tunnel", kind, speed)
    walls = [
        Segment(9, -50, 9, 50),
        Rect(9, -50, 1e-12, 100),
        Polyline([(9, -50), (9, 0), (9, 50)]),
    ]
    for _ in range(60):
        angle = pick(rng, (0, rng.uniform(-3, 3)))
        mover, wall = random_shape(rng, kind), pick(rng, walls).at(angle=angle)
        motion = speed * heading(angle + rng.uniform(-1, 1))
        stopped = moved(mover, motion, sweep(mover, motion, wall).fraction)
        assert distance(stopped, wall) < 1e-9
        assert stopped.at(angle=-angle).bounds[2] == pytest.approx(9, abs=1e-9)
        assert not intersects(stopped, wall, touching=False)


@pytest.mark.parametrize("kind", KINDS, ids=kind_name)
def test_a_shape_from_far_away_stops_outside(kind):
    """Its own coordinates are much coarser than the target's."""
    rng = seeded("from afar", kind)
    for _ in range(200):
        motion = any_heading(rng) * 2e6
        mover = moved(random_shape(rng, kind, 0.1), motion, -0.5)
        target = pick(rng, (Circle(0, 0, 3), OBB(0, 0, 6, 7, 1), Rect(-3.1, -3.2, 7, 7)))
        stopped = moved(mover, motion, sweep(mover, motion, target).fraction)
        assert 0 < distance(stopped, target) < 1e-7
        assert sweep(stopped, -motion, target) is None


@pytest.mark.parametrize(("mover", "floor"), RESTING_PAIRS)
def test_a_resting_shape_slides_and_leaves_but_does_not_sink(mover, floor):
    rng = seeded("resting", mover, floor)
    for scale, offset in FRAMES:
        for angle in (0, math.pi / 2, math.pi, *rng.uniform(-3, 3, 3)):
            pose = (offset, offset, angle, scale)
            start = pick(rng, (0, -0.5, -1, rng.uniform(-2, 2)))
            a, b = MOVERS[mover].at(start).at(*pose), FLOORS[floor].at(*pose)
            along, up = heading(angle) * scale, heading(angle + math.pi / 2) * scale
            for motion in (7 * along, -7 * along, 0.5 * along, up, along + 1e-3 * up):
                assert sweep(a, motion, b) is None, (pose, start, motion)
            for motion in (-up, 3 * along - up, -3 * along - 0.01 * up):
                hit = sweep(a, motion, b)
                assert hit.fraction < 1e-11 + 1e-12 * abs(offset), (pose, start, motion)


@pytest.mark.parametrize("floor", FLOORS)
@pytest.mark.parametrize("mover", MOVERS)
def test_a_shape_that_lands_can_slide_on(mover, floor):
    rng = seeded("landing", mover, floor)
    for scale, offset in FRAMES:
        for angle in (0, 0, math.pi / 2, *rng.uniform(-3, 3, 3)):
            pose = (offset, offset, angle, scale)
            start = pick(rng, ((0, 1), (-0.5, 2), (0.25, 1), rng.uniform(0.1, 2, 2)))
            a, b = MOVERS[mover].at(*start).at(*pose), FLOORS[floor].at(*pose)
            along, up = heading(angle) * scale, heading(angle + math.pi / 2) * scale
            fall = pick(rng, (0, 0, rng.uniform(-2, 2))) * along - 4 * up
            hit = sweep(a, fall, b)
            case = (pose, start, fall, hit)
            assert hit.fraction == pytest.approx(start[1] / 4, abs=1e-6), case
            assert hit.normal == pytest.approx(up / scale, abs=1e-6), case
            landed = moved(a, fall, hit.fraction)
            assert not intersects(landed, b, touching=False), case
            assert sweep(landed, fall, b).fraction < 1e-6, case
            for motion in (5 * along, -5 * along, up):
                assert sweep(landed, motion, b) is None, (*case, motion)


@pytest.mark.parametrize("mover", MOVERS)
def test_a_small_shape_lands_on_a_long_tilted_floor_at_a_point_of_both(mover):
    for angle in np.linspace(0, 7, 100):
        floor, fall = Rect(0, -1, 8, 1).at(3, 5, angle), 2 * heading(angle - math.pi / 2)
        for x in (0, 0.01, 5, 8):
            small = MOVERS[mover].at(-0.5).at(x, 1, scale=1e-3).at(3, 5, angle)
            if hit := sweep(small, fall, floor):
                assert distance(moved(small, fall, hit.fraction), hit.point) < 1e-9
                assert distance(floor, hit.point) < 1e-9
            else:
                assert x in (0, 8)


@pytest.mark.parametrize("mover", MOVERS)
def test_a_sliding_shape_stops_at_the_wall(mover):
    level = Compound([Rect(6, 0, 1, 3), SOLID_FLOORS["tiles"]])
    hit = sweep(MOVERS[mover], (8, 0), level)
    assert hit.fraction == pytest.approx((6 - MOVERS[mover].bounds[2]) / 8, abs=1e-12)
    assert (hit.normal, hit.index) == ((-1, 0), 0)


@pytest.mark.parametrize("mover", [BOX, Circle(0.5, 0.5, 0.5)], ids=["box", "ball"])
def test_a_gap_that_fits_exactly_is_free(mover):
    shaft = tiles([(x, y) for x in (-1, 1) for y in range(-9, -1)])
    assert sweep(mover, (0, -20), shaft) is None
    assert sweep(mover.at(1e-9), (0, -20), shaft) is not None


@pytest.mark.parametrize(
    "mover", [Point(0, 1), Segment(0, 1, 0, 2), Circle(0, 1, 0), Rect(0, 1, 0, 1)]
)
@pytest.mark.parametrize("floor", FLOORS)
def test_a_shape_with_no_width_cannot_pass_down_a_seam(mover, floor):
    for angle in (0, math.pi / 2, 0.3, 2):
        down = heading(angle - math.pi / 2)
        a, b = mover.at(angle=angle), FLOORS[floor].at(angle=angle)
        assert sweep(a, 4 * down, b).fraction == pytest.approx(0.25, abs=1e-12)
        assert sweep(moved(a, down), 4 * down, b).fraction < 1e-12


@pytest.mark.parametrize("floor", THIN_FLOORS)
@pytest.mark.parametrize("x", [0, 0.5])
def test_a_point_cannot_pass_through_a_line_that_it_starts_on(floor, x):
    for motion in ((0, 1), (0, -1), (1, 1), (-2, -1)):
        assert sweep(Point(x, 0), motion, FLOORS[floor]).fraction == 0
        assert sweep(Segment(x, 0, x + 2, 0), motion, FLOORS[floor]).fraction == 0


def test_a_point_cannot_pass_through_the_joint_of_a_line_and_a_tile():
    floor = Compound([Segment(-1, 0, 0, 0), Rect(0, -1, 1, 1)])
    assert sweep(Point(0, 0), (-0.25, -0.5), floor).fraction == 0
    corner = Compound([Segment(-2, 2, -2, 1), Rect(-2, 2, 1, 1)])
    assert sweep(Point(-2 + 3e-14, 2), (-1, -0.03), corner).fraction < 1e-12


@pytest.mark.parametrize("x", [0, 1e-13, -1e-13, 3e-12, 1e-11])
def test_a_seam_between_tiles_of_unlike_sizes_is_closed(x):
    """Their allowances for rounding differ, and the point's own is next to nothing."""
    floor = Compound([Rect(-1, -1, 1, 1), Rect(0, -1000, 1000, 1000)])
    assert sweep(Point(x, 1e-3), (0, -2e-3), floor).fraction == pytest.approx(0.5)
    assert sweep(floor, (0, 2e-3), Point(x, 1e-3)).fraction == pytest.approx(0.5)


@pytest.mark.parametrize("angle", [0, 0.3, 2.16])
def test_a_seam_is_closed_at_every_offset_within_rounding(angle):
    floor = Compound([Rect(0, 0, 1, 1), Rect(1, 0, 1, 1)]).at(angle=angle)
    x, down = 1 + np.arange(-300, 300) * math.ulp(1), 4 * heading(angle - math.pi / 2)
    for width in (0, 1e-14, 2e-14, 3e-14):
        for mover in (Segment(0, 0, width, 1), Rect(0, 0, width, 1)):
            starts = np.outer(heading(angle), x) - down[:, None] / 2
            fraction = sweep(mover.at(*starts, angle), down, floor).fraction
            # A sliver that slants by more than the allowance wedges somewhere along its length.
            slants = isinstance(mover, Segment) and width > 2e-14
            assert fraction == pytest.approx(0.25, abs=0.1 if slants else 1e-12)


@pytest.mark.parametrize("angle", [0, 0.3, 2.16])
def test_a_seam_is_closed_to_a_point_that_heads_almost_along_it(angle):
    floor = Compound([Rect(0, 0, 1, 1), Rect(1, 0, 1, 1)]).at(angle=angle)
    axes = np.array([heading(angle), heading(angle + math.pi / 2)])
    at_mouth = 1 + np.arange(-150, 150) * math.ulp(1)
    for slant in np.outer((1, -1), np.geomspace(1e-15, 0.1, 43)).flat:
        starts = collide.Points(np.c_[at_mouth - slant / 4, np.full(300, 1.25)] @ axes)
        for depth in (0.5, 4):
            motion = np.multiply((slant, -1), depth) @ axes
            hits = sweep(starts, motion, floor)
            assert hits.fraction == pytest.approx(0.25 / depth, abs=1e-12), slant
            assert sweep(floor, -motion, starts).fraction == pytest.approx(hits.fraction, abs=1e-12)


@pytest.mark.parametrize("floor", SOLID_FLOORS)
@pytest.mark.parametrize("mover", MOVERS)
def test_the_normal_on_a_seam_is_the_floor_s(mover, floor):
    for start in (0, -0.5):
        for motion in ((3, -1), (-3, -1), (1, -3), (-1, -3)):
            hit = sweep(MOVERS[mover].at(start), motion, FLOORS[floor])
            assert hit.normal == pytest.approx((0, 1), abs=1e-12)


@pytest.mark.parametrize("height", [0, 1e-15, 3e-14])
@pytest.mark.parametrize("mover", NO_HEIGHT)
def test_sliding_along_a_line_ends_at_the_corner(mover, height):
    room = Polyline([(-5, 0), (5, 0), (5, 5)])
    assert sweep(MOVERS[mover].at(0, height), (9, 0), room).fraction < 0.51


def test_no_point_escapes_through_a_corner():
    rng = seeded("corner")
    for _ in range(100):
        ring = Polygon.regular(0, 0, 5, int(rng.integers(3, 12))).vertices
        ring = ring * rng.uniform(0.8, 1.2, (len(ring), 1)) + pick(rng, (0, 1e5))
        sides = collide.Segments(np.c_[ring, np.roll(ring, 1, axis=0)])
        starts = ring.mean(axis=0) + rng.uniform(-0.5, 0.5, (20, 1, 2))
        for room in (Polyline([*ring, ring[0]]), Compound(sides)):
            motions = 2 * (ring - starts)
            hits = sweep(collide.Points(starts), motions, room)
            assert hits.fraction == pytest.approx(0.5, abs=1e-8)
            stopped = collide.Points(starts + motions * hits.fraction[..., None])
            assert intersects(stopped, Polygon(ring)).all()
            assert (sweep(stopped, motions, room).fraction < 1e-8).all()


@pytest.mark.parametrize("kind", KINDS, ids=kind_name)
def test_starting_overlapped_is_fraction_zero_whatever_the_motion(kind):
    rng = seeded("overlapped", kind)
    for _ in range(400):
        mover, target = random_shape(rng, kind), random_shape(rng, pick(rng, KINDS))
        for motion in ((0, 0), any_heading(rng) * 1e-9, any_heading(rng) * 1e3):
            hit = sweep(mover, motion, target)
            assert (hit is not None and hit.fraction == 0) == intersects(mover, target)


def test_an_overlap_of_a_few_ulps_is_touching():
    floor = Rect(-100, 90, 200, 10)
    grazing, sunk = (BOX.at(0, 100 - ulps * math.ulp(100)) for ulps in (16, 200))
    for motion in ((5, 0), (0, 1), (0, 0)):
        assert sweep(grazing, motion, floor) is None
        assert sweep(sunk, motion, floor).fraction == 0


def test_there_is_no_skin():
    assert sweep(BOX, (4, 0), BOX.at(3)).fraction == 0.5
    assert sweep(BOX, (2 - 1e-12, 0), BOX.at(3)) is None
    assert sweep(BOX, (9, 0), BOX.at(3, 1 - 1e-12)) is not None
    assert sweep(BOX, (9, 0), BOX.at(3, 1)) is None


@pytest.mark.parametrize("speed", [1e-9, 1e-30, 1e-200])
def test_a_tiny_motion_in_is_still_a_hit(speed):
    assert sweep(BOX, (speed, 0), BOX.at(1)).fraction == 0
    assert sweep(BOX, (-speed, 0), BOX.at(1)) is None
    assert sweep(BOX, (speed, 0), BOX.at(2)) is None
