"""Sweeps among many shapes: ties, the order of the search, arrays, and bad input."""

import math

import numpy as np
import pytest
from support.cast_checks import (
    ARRAY_NAMES,
    any_heading,
    arrays_of_every_kind,
    as_bytes,
    heading,
    hit_at,
)
from support.generators import (
    KINDS,
    PLAIN_KINDS,
    grid_points,
    grid_shape,
    mixed_shapes,
    pick,
    seeded,
    tiles,
)

import collide
from collide import (
    Circle,
    Compound,
    Point,
    Rect,
    Segment,
    sweep,
)

BOX = Rect(0, 0, 1, 1)


def test_ties_go_to_the_lowest_part():
    rng = seeded("sweep ties")
    for _ in range(50):
        xs = rng.permutation(40)
        hit = sweep(Rect(10.5, rng.uniform(2, 3), 4, 1), (0, -7), tiles([(x, 0) for x in xs]))
        assert hit.index == np.flatnonzero((xs >= 10) & (xs <= 14))[0]
    assert sweep(Circle(0, 0, 1), (9, 1), Compound([Circle(5, 0, 1)] * 50)).index == 0


def test_a_large_compound_gives_the_first_of_its_parts():
    rng = seeded("sweep scene")
    parts = mixed_shapes(rng, 300, spread=40)
    scene, each = Compound(parts), collide.Shapes(parts)
    for mover in mixed_shapes(rng, 150, spread=40):
        motion = any_heading(rng) * rng.uniform(0, 60)
        hit, hits = sweep(mover, motion, scene), sweep(mover, motion, each)
        assert (hit is not None) == hits.hit.any()
        if hit is not None:
            assert (hit.fraction, hit.index) == (hits.fraction.min(), hits.fraction.argmin())
            assert sweep(scene, -motion, mover).fraction == pytest.approx(hit.fraction, abs=1e-9)


def scene_and_movers(rng, angle):
    """On a grid, where ties, seams and grazes are the rule; turned, they hold but for rounding."""
    parts = [
        grid_shape(rng, pick(rng, PLAIN_KINDS)).at(*grid_points(rng, 1, 9)[0]) for _ in range(20)
    ]
    parts += [Rect(x, -6, 1, 1) for x in range(-10, 10)] + [
        Segment(x, 6, x + 1, 6) for x in range(-10, 10)
    ]
    movers = [grid_shape(rng, pick(rng, KINDS)).at(scale=0.5) for _ in range(60)]
    movers = [mover.at(*grid_points(rng, 1, 7)[0]).at(angle=angle) for mover in movers]
    return [part.at(angle=angle) for part in parts], movers


@pytest.mark.parametrize("angle", [0, 0.7])
@pytest.mark.parametrize("turn", [0, 0.5])
def test_the_order_of_the_search_does_not_show(angle, turn):
    rng = seeded("search order", angle, turn)
    far_off = [Point(*point) for point in rng.uniform(100, 200, (50, 2))]
    axes = np.array([heading(angle), heading(angle + math.pi / 2)])
    for _ in range(15):
        parts, movers = scene_and_movers(rng, angle)
        worlds = [collide.World(), collide.World()]
        worlds[0].add(parts, static=True)
        worlds[1].add(parts, static=rng.random(len(parts)) < 0.5)
        scenes = [Compound(parts), Compound(parts + far_off)]
        for mover in movers:
            for motion in grid_points(rng, 2, 8) @ axes:
                for _ in range(3):  # on from where it stopped, along the wall and a hair into it
                    spin = {"turn": turn, "pivot": mover.bounds[:2] if mover.bounds else (0, 0)}
                    hit, *others = [sweep(mover, motion, scene, **spin) for scene in scenes] + [
                        world.sweep(mover, motion, **spin) for world in worlds
                    ]
                    assert others == [hit] * 3, (mover, motion)
                    if hit is None:
                        break
                    mover = mover.at(*motion * hit.fraction)
                    motion = motion - (1 - 1e-13) * np.dot(motion, hit.normal) * np.array(
                        hit.normal
                    )


def test_an_empty_compound_hits_nothing():
    assert sweep(Compound([]), (1, 0), BOX) is None
    assert sweep(BOX, (1, 0), Compound([])) is None


@pytest.mark.parametrize("name", ARRAY_NAMES)
@pytest.mark.parametrize("turning", [False, True], ids=["straight", "turning"])
def test_arrays_match_single_calls(name, turning):
    rng = seeded("sweep arrays", name)
    movers = arrays_of_every_kind(rng, 150, 3)[name]
    motions, pivots = rng.uniform(-5, 5, (2, 150, 2))
    turns = rng.uniform(-2, 2, 150) * turning
    for targets in arrays_of_every_kind(rng, 150, 3).values():
        hits = sweep(movers, motions, targets, turn=turns, pivot=pivots)
        for i in range(150):
            single = sweep(movers[i], motions[i], targets[i], turn=turns[i], pivot=pivots[i])
            assert hit_at(hits, i) == single
        assert (hits.fraction[~hits.hit] == 1).all() and (hits.index[~hits.hit] == -1).all()


def test_workers_give_the_same_bits():
    rng = seeded("sweep workers")
    scene = Compound(mixed_shapes(rng, 200, spread=30))
    movers = collide.Circles(*rng.uniform(-30, 30, (2, 3000, 1)), 0.3)
    motions = any_heading(rng, 7) * 5
    hits = sweep(movers, motions, scene)
    assert hits.fraction.shape == (3000, 7) and hits.normal.shape == (3000, 7, 2)
    for workers in (2, 3, -1):
        assert as_bytes(sweep(movers, motions, scene, workers=workers)) == as_bytes(hits)


def test_absent_rows_hit_nothing():
    balls = collide.Circles([[-3, 0, 1], [math.nan, 0, -1]], where=[True, False])
    assert sweep(balls, (9, 0), BOX).hit.tolist() == [True, False]
    assert sweep(BOX, (-9, 0), balls).hit.tolist() == [True, False]
    assert sweep(balls[:0], (9, 0), BOX).point.shape == (0, 2)


@pytest.mark.parametrize("bad", [math.nan, math.inf, 1e51])
def test_a_bad_motion_is_refused(bad):
    with pytest.raises(ValueError, match="motion"):
        sweep(BOX, (0, bad), BOX)
    motions = np.ones((10_000, 2))
    motions[9000, 1] = bad
    with pytest.raises(ValueError, match=r"(?=.*motion)(?=.*9000)"):
        sweep(BOX, motions, BOX, workers=2)


def test_wrong_types_and_shapes_are_refused():
    for arguments in [
        ("box", (1, 0), BOX),
        (BOX, "right", BOX),
        (BOX, (1, 0), None),
        (BOX, BOX, BOX),
    ]:
        with pytest.raises(TypeError):
            sweep(*arguments)
    with pytest.raises(ValueError, match="motion"):
        sweep(BOX, np.ones((4, 3)), BOX)
    with pytest.raises(ValueError, match="broadcast"):
        sweep(BOX.at(x=np.arange(3)), np.ones((4, 2)), BOX)
    with pytest.raises(ValueError, match="workers"):
        sweep(BOX, (1, 0), BOX, workers=0)


@pytest.mark.parametrize("point", [(1, 1), (2, 1), (1, 2), (0.5, 0.5), (1.5, 1.5)])
def test_a_still_point_is_inside_however_the_shape_is_cut(point):
    corner = collide.Polygon([(0, 0), (4, 0), (4, 2), (2, 2), (2, 4), (0, 4)])
    assert sweep(point, (0, 0), corner).fraction == 0
    assert sweep((3, 2), (0, 0), corner) is None


def test_a_still_point_in_a_seam_is_inside():
    floor = Compound(collide.Rects(np.arange(50), 0, 1, 1))
    hits = sweep(collide.Points(7, [0.5, 1]), (0, 0), floor)
    assert (hits.fraction.tolist(), hits.index.tolist()) == ([0, 1], [6, -1])


def test_a_tie_at_the_start_goes_to_the_lowest_index():
    touched, overlapped = collide.Polyline([(-6, -7), (-8, -8), (-3, -5)]), collide.Point(-8, -9)
    hit = sweep(collide.Circle(-8, -10, 2), (7, 7), Compound([touched, overlapped]))
    assert (hit.fraction, hit.index) == (0, 0)


def test_a_large_convex_target_stops_balls_at_its_surface():
    disc = collide.Polygon.regular(0, 0, 100, 5000)
    ways = np.exp(1j * np.linspace(0, 7, 200)[:, None]).view(float)
    hits = sweep(collide.Circles(*(111 * ways.T), 1), -20 * ways, disc)
    assert hits.fraction == pytest.approx(0.5, abs=2e-6)
    assert hits.normal == pytest.approx(ways, abs=1e-3)
