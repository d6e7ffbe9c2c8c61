"""Rays: against shapely, through no seam, and the same alone and in arrays."""

import math
import pickle

import numpy as np
import pytest
import shapely
from support.cast_checks import (
    ARRAY_NAMES,
    FRAMES,
    any_heading,
    arrays_of_every_kind,
    as_bytes,
    core_of,
    cores_of,
    gap_between,
    gap_to,
    heading,
    hit_at,
    in_frame,
    pitfall_shape,
    pitfalls,
)
from support.generators import (
    KINDS,
    grid_points,
    grid_shape,
    holed_polygon,
    kind_name,
    mixed_shapes,
    random_shape,
    seeded,
    star_ring,
    tile_cells,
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
    RayHit,
    Rect,
    Segment,
    intersects,
    raycast,
)

BOX = Rect(2, -1, 2, 2)


def rays_near_the_middle(rng, count):
    origins = rng.uniform(-3, 3, (count, 2))
    return origins, rng.uniform(-1, 1, (count, 2)) - origins


def assert_first_of_the_parts(parts, origins, directions, limits=math.inf):
    hits = raycast(Compound(parts), origins, directions, limits)
    each = raycast(parts[:, None], origins, directions, limits)
    first = each.distance.argmin(axis=0)
    assert as_bytes(hits)[:3] == as_bytes(c[first, np.arange(len(first))] for c in each)[:3]
    assert (hits.index == np.where(each.hit.any(axis=0), first, -1)).all()


@pytest.mark.parametrize("row", pitfalls("raycast"), ids=lambda row: row["id"])
def test_pitfall(row):
    hit = raycast(pitfall_shape(row["a"]), row["origin"], row["direction"])
    assert (hit is None) == (row["expect"] is None)
    for field, value in (row["expect"] or {}).items():
        assert getattr(hit, field) == pytest.approx(value, abs=1e-12)


def test_a_hit_has_its_fields():
    hit = raycast(Compound([Point(9, 9), BOX]), Point(0, 0.5), (7, 0))
    assert tuple(hit) == (hit.distance, hit.point, hit.normal, hit.index)
    assert hit == RayHit(2, (2, 0.5), (-1, 0), 1)
    assert pickle.loads(pickle.dumps(hit)) == hit == eval(repr(hit), vars(collide))


@pytest.mark.parametrize("kind", [Rect, OBB, Segment, Polygon, Polyline, "large"])
def test_rays_agree_with_shapely(kind):
    rng = seeded("shapely rays", kind)
    for _ in range(40):
        target = holed_polygon(rng, 150) if kind == "large" else random_shape(rng, kind)
        origins, directions = rays_near_the_middle(rng, 40)
        lines = shapely.linestrings(np.stack([origins, origins + 1e3 * directions], axis=1))
        met = shapely.intersection(lines, core_of(target))
        expected = np.nan_to_num(shapely.distance(shapely.points(origins), met), nan=math.inf)
        assert raycast(target, origins, directions).distance == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("kind", KINDS[1:], ids=kind_name)
def test_the_hit_is_the_first_point_of_the_surface(kind):
    rng = seeded("surface", kind)
    for origin, direction in zip(*rays_near_the_middle(rng, 300), strict=True):
        target = random_shape(rng, kind)
        hit, forward = raycast(target, origin, direction), direction / math.hypot(*direction)
        if intersects(target, tuple(origin)):
            assert hit[:3] == (0, tuple(origin), (0, 0))
            continue
        free = shapely.LineString([origin, origin + forward * (hit.distance - 1e-7 if hit else 99)])
        assert gap_between([(free, 0)], cores_of(target)) > 0
        if hit is not None:
            part = target.parts[hit.index] if kind is Compound else target
            assert hit.point == pytest.approx(origin + forward * hit.distance, abs=1e-12)
            assert abs(gap_to(part, hit.point)) < 1e-12
            lifted = hit.point + 1e-7 * np.array(hit.normal)
            assert gap_to(part, lifted) == pytest.approx(1e-7, rel=1e-5)
            assert np.dot(hit.normal, forward) < 0


@pytest.mark.parametrize("kind", KINDS, ids=kind_name)
def test_on_a_grid_a_ray_hits_just_when_its_segment_does(kind):
    """These run along edges, clip vertices, and meet shapes of no size."""
    rng = seeded("grid rays", kind)
    for _ in range(150):
        target, origins, directions = (
            grid_shape(rng, kind),
            *grid_points(rng, 400).reshape(2, -1, 2),
        )
        directions[~directions.any(axis=1)] = (1, 0)
        hits = raycast(target, origins, directions)
        segments = collide.Segments(np.c_[origins, origins + 64 * directions])
        assert (hits.hit == intersects(segments, target)).all(), target
        assert ((hits.distance == 0) == intersects(collide.Points(origins), target)).all(), target
        ahead = hits.hit & (hits.distance > 1e-9)
        assert (collide.distance(collide.Points(hits.point[ahead]), target) < 1e-12).all(), target
        # A rounded end would leave the ray, and could meet an edge that runs an ulp beside it.
        steps = np.floor(hits.distance / np.hypot(*directions.T) * 2**30 - 1)[ahead] / 2**30
        short = origins[ahead] + directions[ahead] * steps[:, None]
        assert not intersects(collide.Segments(np.c_[origins[ahead], short]), target).any(), target
        assert np.hypot(*hits.normal[ahead].T) == pytest.approx(1), target
        assert ((hits.normal * directions).sum(axis=1) <= 1e-12).all(), target


def rooms_round(ring):
    sides = np.c_[ring, np.roll(ring, 1, axis=0)]
    outer = ring.mean(axis=0) + 9 * (ring - ring.mean(axis=0))
    return [Compound(collide.Segments(sides)), Polyline([*ring, ring[0]]), Polygon(outer, [ring])]


@pytest.mark.parametrize(("scale", "offset"), FRAMES)
def test_no_ray_leaves_a_room_of_segments(scale, offset):
    """With the rooms of tiles below, over a million rays."""
    rng = seeded("rooms", scale, offset)
    for corners in (7, 16, 300):
        ring = star_ring(rng, corners) * scale + offset
        origins = rng.uniform(-0.1, 0.1, (12_000, 2)) * scale + offset
        aims = ring[rng.integers(corners, size=12_000)] - origins
        directions = np.where(rng.random((12_000, 1)) < 0.8, aims, any_heading(rng, 12_000))
        for room in rooms_round(ring):
            assert (raycast(room, origins, directions).distance <= 1.2 * scale).all()


@pytest.mark.parametrize(("scale", "offset"), FRAMES)
def test_no_ray_leaves_a_room_of_tiles(scale, offset):
    """The room is a diamond, so that its tiles meet only at their corners."""
    rng = seeded("tile rooms", scale, offset)
    cells = np.array([(x, y) for x in range(-9, 10) for y in range(-9, 10) if abs(x) + abs(y) == 9])
    corners = cells[:, None] + [(0, 0), (1, 0), (1, 1), (0, 1)]
    for angle in (0, 0.7):
        room = Compound(collide.Polygons(corners)).at(offset, offset, angle, scale)
        vertices = np.concatenate([part.vertices for part in room.parts])
        origins = rng.integers(-8, 9, (25_000, 2)) / 4 * scale + offset
        directions = vertices[rng.integers(len(vertices), size=25_000)] - origins
        assert raycast(room, origins, directions).hit.all()


def test_no_ray_passes_between_rects_or_circles_that_touch():
    rng = seeded("fences")
    origins = np.c_[rng.integers(-40, 41, 5000) / 2, rng.uniform(2, 9, 5000)]
    joints = np.c_[rng.integers(-20, 21, 5000), np.zeros(5000)]
    joints[::2, 0] = np.floor(origins[::2, 0])
    xs = np.arange(-30, 30)
    for fence in (collide.Rects(xs, 0, 1, 0), collide.Circles(xs + 0.5, 0, 0.5)):
        assert raycast(Compound(fence), origins, joints - origins).hit.all()


@pytest.mark.parametrize(
    "far",
    [collide.Circle(99.5, 3.5e38, 0.2), collide.Capsule(99.5, 3.5e38, 99.6, 3.6e38, 0.2)],
    ids=repr,
)
def test_a_ray_passes_beside_a_tiny_shape_that_is_far_ahead(far):
    for target in (far, Compound([far] * 40)):
        assert raycast(target, (100.4, 100.3), (0, 0.1)) is None
        assert not raycast(target, (100.4, 100.3), [(0, 0.1)] * 40).hit.any()
        assert raycast(target, (99.4, 100.3), (0, 0.1)).distance == pytest.approx(3.5e38)


@pytest.mark.parametrize("way", [(1, 0), (0, 1), (-1, 0), (0, -1)], ids=repr)
def test_the_length_of_a_direction_along_an_axis_rounds_nothing(way):
    gaps, lengths = np.arange(1, 100)[:, None], np.arange(1, 100) / 10
    origins, directions = -(gaps[..., None] + 1) * way, lengths[:, None] * way
    for target in (collide.Rect(-1, -1, 2, 2), collide.Circle(0, 0, 1)):
        assert (raycast(target, origins, directions, gaps).distance == gaps).all()
        assert raycast(target, origins[4, 0], directions[48], 5).distance == 5


@pytest.mark.parametrize(("scale", "offset"), FRAMES)
def test_any_unit_and_place(scale, offset):
    rng = seeded("ray frames", scale, offset)
    for target in mixed_shapes(rng, 100):
        origins, directions = rays_near_the_middle(rng, 50)
        plain = raycast(target, origins, directions)
        hits = raycast(in_frame(target, scale, offset), origins * scale + offset, directions)
        assert (hits.index == plain.index).all()
        assert np.allclose(hits.distance / scale, plain.distance, 0, 1e-10 + 1e-11 * abs(offset))
        assert np.allclose(hits.normal, plain.normal, 0, 1e-9 + 1e-11 * abs(offset))


@pytest.mark.parametrize("power", [-1060, -600, -150, 150, 600, 1020])
def test_the_length_of_the_direction_does_not_matter(power):
    rng = seeded("direction", power)
    scene = Compound(mixed_shapes(rng, 60, spread=9))
    origins, directions = rng.uniform(-9, 9, (500, 2)), grid_points(rng, 500) + (0, 0.25)
    plain, hits = (raycast(scene, origins, np.ldexp(directions, p)) for p in (0, power))
    assert (hits.index == plain.index).all()
    assert np.allclose(hits.distance, plain.distance, 1e-12, 0)


@pytest.mark.parametrize("tilt", [0.0, -0.0, 5e-324, -1e-300, 1e-40])
def test_rays_along_an_axis(tilt):
    row = tiles([(x, 0) for x in range(3, 60)])
    assert raycast(row, (0, 0.5), (1, tilt))[::3] == (3, 0)
    assert raycast(row, (10.5, 7), (tilt, -1))[::3] == (6, 7)
    assert raycast(row, (0, 1.5), (1, tilt)) is None


@pytest.mark.parametrize(
    "target", [Segment(5, 1, 2, 1), BOX, Polyline([(2, 1), (3, 1), (3, 5)]), Point(2, 1)]
)
def test_a_ray_along_an_edge_hits_its_near_end(target):
    assert raycast(target, (0, 1), (1, 0))[:3] == (2, (2, 1), (-1, 0))
    assert raycast(target, (0, 1), (-1, 0)) is None
    assert raycast(target, (0, math.nextafter(1, 0 if target != BOX else 2)), (1, 0)) is None


def test_a_small_round_target_far_away():
    for target in (Circle(1e9, 0.5, 1), Capsule(1e9, 0.5, 2e9, 0.5, 1)):
        hit = raycast(target, (0, 0), (1, 0))
        assert hit.distance == pytest.approx(1e9 - math.sqrt(0.75), abs=1e-6)
        assert hit.normal == pytest.approx((-math.sqrt(0.75), -0.5))
        assert raycast(target, (0, -0.501), (1, 0)) is None


def test_max_distance_is_inclusive():
    assert raycast(BOX, (0, 0), (9, 0), 2).distance == 2
    assert raycast(BOX, (0, 0), (9, 0), math.nextafter(2, 0)) is None
    assert raycast(BOX, (2, 0), (-1, 0), 0).distance == 0
    rng = seeded("inclusive")
    scene, rays = Compound(mixed_shapes(rng, 200, spread=20)), rays_near_the_middle(rng, 5000)
    hits = raycast(scene, *rays)
    assert as_bytes(raycast(scene, *rays, hits.distance)) == as_bytes(hits)
    ahead = hits.hit & (hits.distance > 0)
    assert not raycast(scene, *rays, np.nextafter(hits.distance, 0)).hit[ahead].any()


@pytest.mark.parametrize("name", ARRAY_NAMES)
@pytest.mark.parametrize("count", [3, 40, 400])
def test_a_scene_gives_the_first_of_its_parts(name, count):
    rng = seeded("ray scene", name, count)
    spread = 2 * math.sqrt(count)
    parts = arrays_of_every_kind(rng, count, spread)[name]
    origins, directions = rng.uniform(-2 * spread, 2 * spread, (2, 300, 2))
    origins[::3], directions[::3] = np.round(origins[::3]), grid_points(rng, 100) + (0.25, 0)
    limits = np.where(rng.random(300) < 0.5, math.inf, rng.uniform(0, spread, 300))
    assert_first_of_the_parts(parts, origins, directions, limits)


def test_ties_between_tiles_go_to_the_lowest_part():
    rng = seeded("ray ties")
    cells = rng.permutation(np.tile(tile_cells(rng, 16, 0.2), (2, 1)))
    origins, directions = grid_points(rng, 3000, 10) + 8, grid_points(rng, 3000)
    directions[~directions.any(axis=1)] = (0, 1)
    assert_first_of_the_parts(collide.Rects(*cells.T, 1, 1), origins, directions)


@pytest.mark.parametrize("name", ARRAY_NAMES)
def test_arrays_match_single_calls(name):
    rng = seeded("ray arrays", name)
    targets, (origins, directions) = (
        arrays_of_every_kind(rng, 500, 1)[name],
        rays_near_the_middle(rng, 500),
    )
    limits = rng.uniform(0, 6, 500)
    hits = raycast(targets, origins, directions, limits)
    for i in range(500):
        assert hit_at(hits, i) == raycast(targets[i], origins[i], directions[i], limits[i])
    assert (hits.distance[~hits.hit] == math.inf).all() and (hits.index[~hits.hit] == -1).all()


@pytest.mark.parametrize("name", ["Rects", "OBBs", "Circles", "Shapes"])
@pytest.mark.parametrize("reach", [6, math.inf])
def test_a_fleet_of_scans_matches_single_calls_on_any_workers(name, reach):
    rng = seeded("fleet", name, reach)
    scene = Compound(arrays_of_every_kind(rng, 500, 40)[name])
    robots, beams = rng.uniform(-45, 45, (40, 1, 2)), heading(np.radians(np.arange(360)))
    hits = raycast(scene, robots, beams, reach)
    assert hits.distance.shape == hits.index.shape == (40, 360) and hits.point.shape == (40, 360, 2)
    for robot, beam in zip(rng.integers(40, size=1500), rng.integers(360, size=1500), strict=True):
        assert hit_at(hits, (robot, beam)) == raycast(scene, robots[robot, 0], beams[beam], reach)
    for workers in (2, 5, -1):
        assert as_bytes(raycast(scene, robots, beams, reach, workers=workers)) == as_bytes(hits)


def test_any_dtype_and_strides():
    origins = np.arange(-20, 20).reshape(2, 20).T[::-2] // 8
    expected = as_bytes(raycast(BOX, origins.astype(float).copy(), (1, 0)))
    for form in (origins, origins.astype(np.float32), origins.tolist(), collide.Points(origins)):
        assert as_bytes(raycast(BOX, form, (1, 0))) == expected


def test_absent_and_empty():
    balls = collide.Circles([[3, 0, 1], [math.nan, 0, -1]], where=[True, False])
    assert raycast(balls, (0, 0), (1, 0)).distance.tolist() == [2, math.inf]
    origins = collide.Points([[0, 0], [math.nan, 0]], where=[True, False])
    assert raycast(BOX, origins, (1, 0)).index.tolist() == [0, -1]
    assert raycast(Compound([]), (0, 0), (1, 0)) is None
    assert raycast(BOX, np.empty((0, 2)), (1, 0)).normal.shape == (0, 2)


@pytest.mark.parametrize(
    ("field", "bad"),
    [
        ("direction", (0, 0)),
        ("direction", (1, math.nan)),
        ("direction", (math.inf, 0)),
        ("origin", (math.nan, 0)),
        ("origin", (0, 1e51)),
        ("max_distance", -1e-300),
        ("max_distance", math.nan),
    ],
)
def test_a_bad_ray_is_refused_by_name_and_row(field, bad):
    good = {"origin": (0, 0), "direction": (1, 0), "max_distance": 5}
    with pytest.raises(ValueError, match=field):
        raycast(BOX, **good | {field: bad})
    column = np.array([good[field]] * 10_000, float)
    column[9000] = bad
    for target in (BOX, tiles([(x, 0) for x in range(99)]), Compound([])):
        with pytest.raises(ValueError, match=f"(?=.*{field})(?=.*9000)"):
            raycast(target, **good | {field: column}, workers=2)


def test_wrong_types_and_shapes_are_refused():
    for arguments in [(None, (0, 0), (1, 0)), (BOX, BOX, (1, 0)), (BOX, (0, 0), (1, 0), "far")]:
        with pytest.raises(TypeError):
            raycast(*arguments)
    with pytest.raises(ValueError, match="origin"):
        raycast(BOX, np.ones((4, 3)), (1, 0))
    with pytest.raises(ValueError, match="broadcast"):
        raycast(BOX, np.ones((4, 2)), np.ones((5, 2)))
