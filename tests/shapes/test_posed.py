"""A large placed shape shares its base, and answers as a copy of its rounded vertices does."""

import copy
import math
import pickle

import numpy as np
import pytest
from support.fixed_scene import as_bytes

from collide import (
    OBB,
    Capsule,
    Circle,
    Circles,
    Compound,
    Point,
    Points,
    Polygon,
    Polygons,
    Polyline,
    Rect,
    Segment,
    Shapes,
    World,
    closest_points,
    contact,
    contains,
    distance,
    intersects,
    overlap_area,
    pairs,
    raycast,
    signed_distance,
    sweep,
)


def rock(count, size=5):
    turn = np.arange(count) * 2 * np.pi / count
    return size * (1 + 0.3 * np.sin(5 * turn))[:, None] * np.c_[np.cos(turn), np.sin(turn)]


def stairs(steps):
    return [(0, 0), *[(k // 2 * 0.25, (k + 1) // 2 * 0.25) for k in range(1, 2 * steps)], (5, 0)]


BASES = {
    "rock": Polygon(rock(90)),
    "convex": Polygon.regular(1, 1, 4, 70),
    "stairs": Polygon(stairs(20)),
    "straight sides": Polygon([*[(k / 10, k / 30) for k in range(40)], (0, 4)]),
    "holes": Polygon(rock(40), [rock(12, 1), rock(9, 0.5) + 2]),
    "path": Polyline(rock(60)),
    "tiles": Compound([Rect(k % 5, k // 5, 1, 1) for k in range(20)]),
    "mixed": Compound(
        [
            part.at(k - 3, k % 3, k)
            for k in range(5)
            for part in (Circle(0, 0, 0.3), OBB(1, 0, 2, 0.1, 1), Capsule(0, 1, 1, 2, 0.1))
        ]
        + [Polygon(rock(50, 1)), Polygon(rock(50, 1)).at(3, -2, 1), Point(4, 4)]
    ),
    "discs": Compound([Circle(k % 5, k // 5, 0.3) for k in range(20)]),
    "few large parts": Compound([Polygon(rock(50, 2)), Polyline(rock(40)).at(0.1, 0, 1)]),
}
POSES = [
    [(0.1, 0.2, 0)],
    [(1, -2, math.pi / 2)],
    [(0.3, 0.7, 2.1)],
    [(1e7, -3e6, 123456.7)],
    [(0, 0, 0), (-1e5, 0, 1), (2, 1e5, 0.4)],
    [(0.1, 0, 0.3)] * 6,
]
every_base = pytest.mark.parametrize("base", BASES.values(), ids=BASES)


def placed_at(shape, poses):
    for pose in poses:
        shape = shape.at(*pose)
    return shape


def copied(shape):
    """The same shape, made afresh from the numbers that it reports."""
    if isinstance(shape, Compound):
        return Compound([copied(part) for part in shape.parts])
    if isinstance(shape, Polygon):
        return Polygon(shape.vertices, shape.holes)
    return Polyline(shape.vertices) if isinstance(shape, Polyline) else shape


def corners_of(shape):
    if isinstance(shape, Compound):
        return np.concatenate([corners_of(part) for part in shape.parts])
    return getattr(shape, "vertices", np.reshape(shape.bounds, (2, 2)))


def probes(shape, rng):
    """Shapes at its vertices, an ulp off them, and anywhere near."""
    corners = rng.choice(corners_of(shape), 12)
    spots = [*corners, *np.nextafter(corners, rng.choice([-np.inf, np.inf], corners.shape))]
    spots += list(corners + rng.normal(size=corners.shape))
    small = Polygon(rock(40, 1))
    return [
        probe
        for (x, y), (u, v) in zip(spots, rng.permutation(spots), strict=True)
        for probe in (Point(x, y), Segment(x, y, u, v), Circle(x, y, 0.2), small.at(x, y, u))
    ]


@every_base
@pytest.mark.parametrize("poses", POSES, ids=map(str, range(len(POSES))))
def test_it_answers_as_a_copy_does(base, poses):
    rng = np.random.default_rng(0)
    placed = placed_at(base, poses)
    plain = copied(placed)
    assert (placed, hash(placed), placed.bounds) == (plain, hash(plain), plain.bounds)
    others = [*probes(plain, rng), placed_at(base, poses), base.at(*corners_of(plain)[0], 1)]
    for other in others:
        twin = copied(other)
        for rule in {}, {"touching": False}, {"margin": 0.1}:
            assert intersects(placed, other, **rule) == intersects(plain, twin, **rule)
        assert distance(placed, other) == distance(plain, twin)
        assert closest_points(other, placed) == closest_points(twin, plain)
        if isinstance(placed, Polygon) or base is BASES["tiles"]:
            assert contains(placed, other) == contains(plain, twin)
    for origin, goal in rng.choice(corners_of(plain), (40, 2)):
        origin = origin + rng.normal(size=2) * 3
        for solid in True, False:
            wanted = raycast(plain, origin, goal - origin, solid=solid)
            assert raycast(placed, origin, goal - origin, solid=solid) == wanted
    x, y, right, top = placed.bounds
    frame = Polygon([(x, y), (right, y), (right, top), (x, top)])
    assert contains(frame, placed) == contains(frame, plain)
    assert contains(Rect(x, y, right - x, top - y), placed) == contains(
        Rect(x, y, right - x, top - y), plain
    )


@every_base
@pytest.mark.parametrize("poses", POSES[:3], ids="012")
def test_contacts_and_sweeps_agree_with_a_copy(base, poses):
    placed = placed_at(base, poses)
    plain = copied(placed)
    assert placed.area == pytest.approx(plain.area, rel=1e-4)
    rng = np.random.default_rng(1)
    for x, y in rng.choice(corners_of(plain), 10) + rng.normal(size=(10, 2)) * 0.05:
        ball = Circle(x, y, 0.3)
        found, wanted = contact(placed, ball), contact(plain, ball)
        assert (found and found.depth) == pytest.approx(wanted and wanted.depth, abs=1e-9)
        for other in ball, ball.at(0.5, 0.5):
            found, wanted = (signed_distance(each, other).distance for each in (placed, plain))
            assert found == pytest.approx(wanted, abs=1e-9)
            assert overlap_area(placed, other) == pytest.approx(
                overlap_area(plain, other), abs=1e-4
            )
        found, wanted = (sweep(ball.at(20, 7), (-20, -7), each) for each in (placed, plain))
        assert (found and found.fraction) == pytest.approx(wanted and wanted.fraction, abs=1e-9)


@every_base
def test_rows_worlds_and_pickles_keep_every_bit(base):
    poses = np.random.default_rng(2).uniform(-3, 3, (20, 3))
    poses[0], poses[1, 2] = 0, 0
    rows, singles = base.at(*poses.T), Shapes([base.at(*pose) for pose in poses])
    world = World()
    ids = world.add(base, x=poses[:, 0], y=poses[:, 1], angle=poses[:, 2])
    ball = Circle(4, 1, 0.5)

    def answers(shapes):
        found = [intersects(shapes, ball), distance(shapes, ball), shapes.bounds]
        found += [*contact(shapes, ball), *raycast(shapes, (9, 1), (-1, 0))]
        found += [*sweep(ball.at(9), (-9, 0), shapes), np.unique(pairs(shapes), axis=0)]
        return as_bytes(found)

    wanted = answers(singles)
    assert answers(rows) == wanted
    assert answers(world.shape(ids)) == wanted
    assert answers(pickle.loads(pickle.dumps(singles))) == wanted
    assert answers(copy.deepcopy(world).shape(ids)) == wanted


@pytest.mark.parametrize(
    "base", [Polygon(4 * np.array(stairs(20))), BASES["tiles"]], ids=["a", "b"]
)
def test_whole_numbers_still_give_exact_results(base):
    level, crate = base.at(16, 8), Rect(18, 0, 1, 1)
    assert contact(level, crate.at(0, 7.25)).depth == 0.25
    assert sweep(crate, (0, 16), level).fraction == sweep(level, (0, -16), crate).fraction == 7 / 16


def test_pickles_of_shapes_that_come_and_go_stay_apart():
    for x in range(300):
        shape = Polygon.regular(x, 0, 1, 40)
        assert pickle.loads(pickle.dumps(shape.at(1, 2, 3))) == shape.at(1, 2, 3)


@pytest.mark.parametrize("bad", [math.nan, math.inf, -1e51])
def test_a_bad_vertex_is_found_anywhere_in_a_long_ring(bad):
    for place in range(2 * 19):
        ring = rock(19)
        ring.flat[place] = bad
        for rows in ring[None], np.asfortranarray(ring[None]):
            with pytest.raises(ValueError, match=rf"vertices\[{place // 2}\]"):
                intersects(Polygons(rows), (0, 0))


def test_many_points_are_located_as_one_is():
    placed = BASES["holes"].at(0.3, 0.1, 1)
    points = np.r_[np.random.default_rng(3).uniform(-7, 7, (2000, 2)), placed.vertices]
    wanted = [contains(placed, tuple(point)) for point in points]
    assert contains(placed, Points(points)).tolist() == wanted
    for start in range(0, len(points), 100):  # too few to repay an index
        rows = slice(start, start + 100)
        assert contains(copied(placed), Points(points[rows])).tolist() == wanted[rows]


@every_base
def test_many_rows_at_one_posed_shape_equal_single_calls(base):
    placed = base.at(0.3, 0.1, 1)
    x, y = np.random.default_rng(5).uniform(-7, 7, (2, 150))
    balls, ways = Circle(0, 0, 0.2).at(x, y), np.c_[y, -x]
    for shapes in Circles(x, y, 0.2), balls:
        gaps = [signed_distance(placed, ball).distance for ball in balls]
        assert signed_distance(placed, shapes).distance.tolist() == gaps
        hits = [sweep(ball, way, placed) for ball, way in zip(balls, ways, strict=True)]
        assert sweep(shapes, ways, placed).fraction.tolist() == [
            h.fraction if h else 1 for h in hits
        ]
    hits = [raycast(placed, (-2, -1), way) for way in ways]
    assert raycast(placed, (-2, -1), ways).index.tolist() == [h.index if h else -1 for h in hits]


def test_a_pickle_holds_a_shared_base_once():
    base = Polygon(rock(5000))
    placed = base.at(x=np.arange(1, 100))
    world = World()
    world.add(base, x=placed.x)
    alone = len(pickle.dumps(base))
    for holder in list(placed), Compound(placed), world, [Compound([base] * 50).at(1, 2, 3)]:
        assert len(pickle.dumps(holder)) < 1.5 * alone
    assert pickle.loads(pickle.dumps(Compound(placed))) == Compound(placed)


def test_a_placed_shape_outlives_its_base():
    shape = Polygon(rock(100))
    wanted = shape.vertices
    for _ in range(5000):
        shape = shape.at(1, 0)
        wanted = wanted + (1, 0)
    assert shape.vertices.tolist() == wanted.tolist()


def test_a_pose_near_the_limit_is_judged_by_its_vertices():
    base = Polygon(rock(64, 1e40))
    assert base.at(9.9e49, 0, 1).bounds[2] < 1e50
    with pytest.raises(ValueError, match="limit"):
        base.at(1e50, 0, 1)


@pytest.mark.parametrize("pose", [(0, 0, 0), (0.1, 0.3, 0.5)])
def test_searches_that_follow_a_shape_miss_nothing(pose):
    rng = np.random.default_rng(4)
    parts = [Circle(*rng.uniform(0, 100, 2), 0.05) for _ in range(3000)]
    level = Compound(parts).at(*pose)
    rows = Shapes(level.parts)
    world = World()
    world.add(rows)
    bend = np.array([(0, 0), (99, 1), (99, 99), (98.9, 1.1)])
    for _ in range(15):
        wiggle = np.c_[np.linspace(0, 99, 50), np.linspace(0, 99, 50) + rng.random(50)]
        for shape in (
            Segment(*rng.uniform(0, 100, 4)),
            Capsule(*rng.uniform(0, 100, 4), 0.02),
            Polyline(rng.uniform(0, 100, (3, 2))),
            Polygon(bend + rng.random(2)),
            Polygon(np.r_[wiggle, wiggle[::-1] + (0.01, 0)]).at(*rng.random(3)),
            Polygon(rock(30, 30) + 50),
            Compound([Circle(*rng.uniform(0, 100, 2), 0.1) for _ in range(9)]),
        ):
            gaps = distance(rows, shape)
            assert distance(level, shape) == gaps.min()
            for margin in 0, 0.03:
                hits = intersects(rows, shape, margin=margin)
                assert intersects(level, shape, margin=margin) == hits.any()
                assert world.query(shape, margin=margin).tolist() == np.flatnonzero(hits).tolist()
            assert world.nearest(shape, 3).distances.tolist() == np.sort(gaps)[:3].tolist()
