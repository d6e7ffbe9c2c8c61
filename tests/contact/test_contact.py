"""`contact`: the shortest move after which two shapes touch without overlapping."""

import math
import pickle
from itertools import combinations_with_replacement, product

import numpy as np
import pytest
import shapely
from support import oracle
from support.generators import (
    KINDS,
    PLAIN_KINDS,
    grid_shape,
    kind_name,
    mixed_shapes,
    pick,
    random_polygon,
    random_shape,
    seeded,
    tile_cells,
    tiles,
)

from collide import (
    OBB,
    Capsule,
    Circle,
    Circles,
    Compound,
    Contact,
    Point,
    Polygon,
    Polyline,
    Rect,
    Segment,
    contact,
    contains,
    distance,
    intersects,
)

every_pair = pytest.mark.parametrize(
    ("first", "second"), list(combinations_with_replacement(KINDS, 2)), ids=kind_name
)
# Many directions at 99% of the depth, and a spiral of shorter moves, for pockets nearer in.
TURNS = np.arange(300) * 2.399963
SHORTER_MOVES = np.minimum(np.linspace(0.01, 2, 300), 0.99) * [np.cos(TURNS), np.sin(TURNS)]


def move_of(found):
    return np.multiply(found.normal, found.depth)


def is_midway(a, b, found, point, size):
    """Between the two surfaces that the move brings together."""
    half = move_of(found) / 2
    return max(distance(a, tuple(point + half)), distance(b, tuple(point - half))) <= 1e-6 * size


def is_at_rim(a, b, point, size):
    """Where the midway point is outside a shape, one at the rim of the overlap stands in."""
    return not all(contains(shape, Circle(*point, 1e-6 * size)) for shape in (a, b))


def check_shortest(a, b, size=1):
    """Returns `b` after the move, or None if the shapes are apart."""
    found = contact(a, b)
    if found is None:
        return None
    moved = b.at(*move_of(found))
    assert math.hypot(*found.normal) == pytest.approx(1, abs=1e-14), (a, b)
    assert found.depth >= 0, (a, b)
    assert distance(a, moved) <= 1e-9 * size, (a, b)
    if found.depth > 1e-9 * size:
        assert intersects(a, b.at(*SHORTER_MOVES * found.depth)).all(), (a, b)
    assert contact(b, a).depth == pytest.approx(found.depth, abs=1e-9 * size), (a, b)
    assert len(found.points) in (1, 2)
    for point in found.points:
        assert max(distance(a, point), distance(b, point)) <= 1e-12 * size, (a, b)
        if {type(a), type(b)} <= {Point, Circle, Rect, OBB, Segment, Capsule}:
            assert is_midway(a, b, found, point, size) or is_at_rim(a, b, point, size), (a, b)
    return moved


def check_frees(a, b, size=1):
    moved = check_shortest(a, b, size)
    assert moved is None or not intersects(a, moved, touching=False), (a, b)


@every_pair
def test_the_move_is_the_shortest_that_frees(first, second):
    rng = seeded("contact", first, second)
    for size in np.geomspace(1e-6, 1e6, 39):
        a, b = (random_shape(rng, kind, 0.5).at(scale=size) for kind in (first, second))
        check_frees(a, b, size)


@every_pair
def test_swapping_mirrors_the_move(first, second):
    rng = seeded("mirror", first, second)
    for _ in range(30):
        a, b = random_shape(rng, first, 0.5), random_shape(rng, second, 0.5)
        if found := contact(a, b):
            assert move_of(contact(b, a)) == pytest.approx(-move_of(found), abs=1e-9), (a, b)


@every_pair
def test_degenerate_and_touching_shapes(first, second):
    rng = seeded("degenerate contact", first, second)
    for _ in range(40):
        a, b = grid_shape(rng, first), grid_shape(rng, second)
        moved = check_shortest(a, b)
        # A gap that fits exactly can lie where no double does, so allow for rounding.
        if moved is not None and (again := contact(a, moved)):
            assert again.depth < 1e-12, (a, b)


@every_pair
def test_far_from_the_origin(first, second):
    rng = seeded("far contact", first, second)
    for _ in range(10):
        a, b = random_shape(rng, first, 0.5), random_shape(rng, second, 0.5)
        far_a, far_b = a.at(6e5, -5e6), b.at(6e5, -5e6)
        if found := contact(far_a, far_b):
            assert found.depth == pytest.approx(contact(a, b).depth, abs=1e-5), (a, b)
            assert not intersects(far_a, far_b.at(*move_of(found)), touching=False), (a, b)


def minkowski_depth(a, b):
    """From the origin to the edge of all the moves of `b` that meet `a`, by shapely."""
    rings = [[np.array(ring) for ring in oracle.chains_of(shape)] for shape in (a, b)]
    starts = [np.concatenate(own) for own in rings]
    ends = [np.concatenate([np.roll(ring, 1, axis=0) for ring in own]) for own in rings]
    corners = [p[:, None] - q for p in (starts[0], ends[0]) for q in (starts[1], ends[1])]
    edges_meet = shapely.convex_hull(shapely.multipoints(np.stack(corners, 2).reshape(-1, 4, 2)))
    b_inside, a_inside = [r - starts[1][0] for r in rings[0]], [starts[0][0] - r for r in rings[1]]
    fills = [shapely.Polygon(outer, holes) for outer, *holes in (b_inside, a_inside)]
    # Growing the pieces a little closes the cracks that rounding leaves between them.
    blocked = shapely.union_all(shapely.buffer([*edges_meet, *fills], 1e-9, join_style="bevel"))
    return blocked.boundary.distance(shapely.Point(0, 0))


def test_concave_depth_agrees_with_the_minkowski_difference():
    rng = seeded("minkowski")
    for _ in range(50):
        a = random_polygon(rng)
        b = random_polygon(rng).at(*rng.uniform(-0.5, 0.5, 2), scale=pick(rng, (1, 0.3)))
        if found := contact(a, b):
            assert found.depth == pytest.approx(minkowski_depth(a, b), abs=1e-6), (a, b)


@pytest.mark.parametrize("kind", KINDS, ids=kind_name)
def test_the_way_out_of_a_cluttered_scene(kind):
    rng = seeded("clutter", kind)
    for _ in range(3):
        scene = Compound(mixed_shapes(rng, 40, 3, PLAIN_KINDS))
        for _ in range(4):
            check_frees(scene, random_shape(rng, kind, 2))


def least_free_move(cells, box):
    """Tiles and box are on a quarter grid, so the nearest free place is too."""
    steps = np.arange(-40, 41) / 4
    x, y = box.x + steps[:, None], box.y + steps[:, None]
    across = (x < cells[:, 0] + 1) & (x + box.width > cells[:, 0])
    along = (y < cells[:, 1] + 1) & (y + box.height > cells[:, 1])
    return np.hypot(steps[:, None], steps)[~(across @ along.T)].min()


def as_one_polygon(cells):
    """Even-odd fills the same area, with every seam a doubled edge."""
    outer, *others = [Rect(x, y, 1, 1).vertices for x, y in cells]
    return Polygon(outer, others)


@pytest.mark.parametrize("level_of", [tiles, as_one_polygon])
def test_boxes_in_tile_levels_agree_with_brute_force(level_of):
    rng = seeded("tiles")
    for _ in range(15):
        cells = tile_cells(rng, 8, rng.uniform(0.3, 0.8))
        level = level_of(cells)
        for _ in range(30):
            box = Rect(*rng.integers(0, 28, 2) / 4, *rng.choice([0.5, 1, 1, 2], 2))
            if found := contact(level, box):
                assert found.depth == pytest.approx(least_free_move(cells, box), abs=1e-12)
                moved = box.at(*move_of(found))
                assert not intersects(level, moved, touching=False), (cells.tolist(), box)


@pytest.mark.parametrize("kind", KINDS, ids=kind_name)
def test_any_shape_leaves_a_tile_level(kind):
    rng = seeded("leaves", kind)
    level = tiles(tile_cells(rng, 10, 0.6) - 5)
    for _ in range(30):
        check_frees(level, random_shape(rng, kind, 4))


FLOOR = tiles([(x, y) for x in range(-10, 10) for y in (-1, -2, -3)])
SUNK_A_QUARTER = [
    Rect(0, -0.25, 1, 1),
    Rect(-0.99, -0.25, 1, 1),
    Circle(0, 0.25, 0.5),
    Capsule(0, 0.25, 0, 2, 0.5),
    Point(0, -0.25),
    Segment(0, -0.25, 0, 1),
    Segment(-0.5, -0.25, 0.5, -0.25),
    Rect(0, -0.25, 0, 1),
    Polyline([(0, -0.25), (0, 1), (1, 1)]),
    Polygon([(0, -0.25), (1, 1), (-1, 1)]),
]


@pytest.mark.parametrize("angle", [0, math.pi / 2, 0.4])
@pytest.mark.parametrize("shape", SUNK_A_QUARTER, ids=repr)
def test_a_seam_is_no_way_out(shape, angle):
    floor, up = FLOOR.at(angle=angle), np.array(tuple(Point(0, 1).at(angle=angle)))
    for lift, depth in ((-0.75, 1), (0, 0.25), (0.25, 0)):
        sunk = shape.at(0, lift).at(angle=angle)
        if intersects(floor, sunk):
            for found, normal in ((contact(floor, sunk), up), (contact(sunk, floor), -up)):
                assert found.depth == pytest.approx(depth, abs=1e-12)
                assert found.normal == pytest.approx(normal, abs=1e-9)
        else:
            assert (depth, angle) == (0, 0.4)


@pytest.mark.parametrize("shape", [Rect(0, 0, 1, 1), Circle(0, 0.5, 0.5), OBB(0, 0.5, 3, 1, 0)])
def test_a_corridor_that_fits_exactly_is_free(shape):
    corridor = tiles([(x, y) for x in range(-9, 9) for y in (-2, -1, 1, 2)])
    resting = contact(corridor, shape)
    assert (resting.depth, resting.normal[0]) == (0, 0)
    sunk = contact(corridor, shape.at(0, -0.25))
    assert (sunk.normal, sunk.depth) == ((0, 1), 0.25)
    for ulps in (2**-50, -(2**-50)):
        assert tuple(move_of(contact(corridor, shape.at(0, ulps)))) == (0, -ulps)
    assert contact(corridor, shape.at(scale=1.01)).depth > 2


@pytest.mark.parametrize(
    "corner",
    [
        Polygon([(-5, -5), (9, -5), (9, 0), (0, 0), (0, 9), (-5, 9)]),
        Compound([Rect(-5, -5, 14, 5), Rect(-5, 0, 5, 9)]),
        tiles([cell for cell in product(range(-3, 5), repeat=2) if min(cell) < 0]),
    ],
    ids=["polygon", "two walls", "tiles"],
)
@pytest.mark.parametrize("shape", [Rect(0, 0, 1, 1), Circle(1, 1, 1), Point(0, 0)], ids=repr)
def test_an_inner_corner_is_left_by_both_walls(corner, shape):
    found = contact(corner, shape.at(-0.3, -0.4))
    assert (*found.normal, found.depth) == pytest.approx((0.6, 0.8, 0.5))


def test_a_segment_leaning_in_a_corner_is_not_in_a_seam():
    corner = Compound([Rect(-9, -9, 18, 9), Rect(-9, 0, 9, 9)])
    assert move_of(contact(corner, Segment(-0.3, 0.6, 0.7, -0.4))) == pytest.approx((0.3, 0.4))


def test_the_cusp_under_a_ball_is_open_but_a_line_cannot_lie_through_it():
    ball_on_floor = Compound([Rect(-9, -9, 18, 9), Circle(0, 1, 1)])
    for sunk in (Point(0, -0.25), Segment(0, -0.25, 3, -0.25)):
        assert move_of(contact(ball_on_floor, sunk)) == pytest.approx((0, 0.25))
    assert move_of(contact(ball_on_floor, Segment(-1, 0, 3, 0))) == pytest.approx((1, 0))


def test_lines_that_cross_at_a_vertex_overlap():
    across, up = Polyline([(-3, 0), (0, 0), (3, 0)]), Polyline([(0, -1), (0, 0), (0, 3)])
    for b in (up, Segment(0, -1, 0, 3)):
        assert move_of(contact(across, b)) == pytest.approx((0, 1))


def test_a_hole_is_a_way_out_only_if_the_shape_fits():
    frame = Polygon(Rect(-10, -10, 20, 20).vertices, [Rect(0, 0, 2, 2).vertices])
    assert move_of(contact(frame, Rect(-1, 0, 2, 2))) == pytest.approx((1, 0))
    assert move_of(contact(frame, Rect(-1, 0, 2.5, 2))) == pytest.approx((0, 10))


def test_an_editors_pieces_act_as_the_polygon_they_tile():
    rng = seeded("pieces")
    for _ in range(100):
        whole, b = random_polygon(rng), random_shape(rng, pick(rng, KINDS), 0.5).at(scale=0.5)
        if found := contact(whole, b):
            in_pieces = contact(Compound(whole.convex_parts(3)), b)
            assert move_of(in_pieces) == pytest.approx(move_of(found), abs=1e-9), (whole, b)


def test_winding_and_mirroring_change_nothing():
    rng = seeded("winding")
    for _ in range(100):
        a, b = random_polygon(rng), random_shape(rng, pick(rng, KINDS), 0.5)
        if found := contact(a, b):
            backwards = contact(Polygon(a.vertices[::-1], a.holes), b)
            assert move_of(backwards) == pytest.approx(move_of(found), abs=1e-9), (a, b)
            mirrored = contact(a.at(scale=(-1, 1)), b.at(scale=(-1, 1)))
            assert move_of(mirrored) * (-1, 1) == pytest.approx(move_of(found), abs=1e-9), (a, b)


@pytest.mark.parametrize(
    ("a", "b", "depth"),
    [
        (Circle(3, -2, 4), Circle(3, -2, 1.5), 5.5),
        (Circle(0, 0, 1), Point(0, 0), 1),
        (Capsule(-5, 0, 5, 0, 1), Capsule(0, -3, 0, 3, 0.5), 4.5),
        (Capsule(-5, 0, 5, 0, 1), Capsule(-5, 0, 5, 0, 1), 2),
        (Segment(-5, 0, 5, 0), Segment(0, -1, 0, 3), 1),
        (Rect(0, 0, 10, 0), Rect(4, -1, 1, 3), 1),
        (Rect(0, 0, 2, 2), Rect(0, 0, 2, 2), 2),
    ],
)
def test_deep_and_symmetric_overlaps(a, b, depth):
    assert contact(a, b).depth == pytest.approx(depth)
    check_frees(a, b)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (Point(1, 2), Point(1, 2)),
        (Segment(0, 0, 2, 0), Point(1, 0)),
        (Segment(0, 0, 2, 2), Point(1, 1)),
        (Segment(0, 0, 2, 0), Segment(1, 0, 3, 0)),
        (Rect(0, 0, 2, 0), Rect(1, 0, 2, 0)),
    ],
)
def test_shapes_with_no_width_that_lie_on_each_other_have_no_depth(a, b):
    assert contact(a, b).depth < 1e-12
    check_frees(a, b)


@pytest.mark.parametrize(
    "floor", [Rect(-4, -1, 8, 1), Capsule(-4, -0.01, 4, -0.01, 0.01)], ids=repr
)
def test_a_capsule_lying_on_a_tilted_floor(floor):
    """Rounding leaves the two long sides not quite parallel."""
    for angle in np.linspace(0, 7, 200):
        check_frees(floor.at(angle=angle), Capsule(1, 0.02, 2, 0.02, 0.05).at(angle=angle))


@pytest.mark.parametrize(
    "small", [Rect(0, -1e-4, 1e-3, 1e-3), Capsule(0, 1e-3, 1e-3, 1e-3, 2e-3), Circle(0, 1e-3, 2e-3)]
)
def test_a_small_shape_near_the_end_of_a_long_tilted_floor(small):
    for angle, x in product(np.linspace(0, 7, 100), (0, 1e-3, 0.01, 8)):
        for tilt in (0, 1e-14, -1e-14, 3e-14):
            pose = (3, 5, angle)
            check_frees(Rect(0, -1, 8, 1).at(*pose), small.at(x, 0, tilt).at(*pose))


def test_dozens_of_pieces_within_the_tolerance_of_each_other():
    """All of them touch, so it takes a bounded search for seams to answer at all."""
    rng = seeded("crowd")
    knots = rng.uniform(-1, 1, (2, 60, 2))
    near = [Polyline(1e15 + knot) for knot in knots]
    far = [Polyline([*knots[0], (1e25, 0)]), Polyline(knots[1])]
    for (a, b), tolerance in ((near, 1e15 * 2**-47), (far, 1e25 * 2**-47)):
        found = contact(a, b)
        assert 0 < found.depth < 2 * tolerance
        assert not intersects(a, b.at(*move_of(found)), touching=False)


def test_a_heap_of_copies_leaves_a_seam():
    walls = Compound([Rect(-2, 0, 4, 1), Rect(-2, -3, 4, 3)] * 50)
    assert move_of(contact(walls, Compound([Point(0, 0)] * 100))) == pytest.approx((0, 1))


def test_a_point_leaves_the_hub_of_a_wheel_by_its_one_short_slice():
    angles = np.arange(200) * math.pi / 100
    rim = np.c_[np.cos(angles), np.sin(angles)]
    slices = [Polygon([(0, 0), rim[i - 1], rim[i]]) for i in range(200)]
    slices[150] = slices[150].at(scale=0.5)
    depth = contact(Compound(slices), Point(0, 0)).depth
    assert depth == pytest.approx(0.5 * math.cos(math.pi / 200))


def test_a_face_gives_two_points_and_a_corner_one():
    floor = Rect(0, 0, 10, 1)
    assert sorted(contact(floor, Rect(2, 0.5, 3, 3)).points) == [(2, 0.75), (5, 0.75)]
    assert contact(floor, Polygon([(4, 0.5), (6, 3), (2, 3)])).points == ((4, 0.75),)


def test_a_contact_is_a_value():
    found = contact(Rect(0, 0, 10, 1), Rect(2, 0.5, 3, 3))
    normal, depth, points = found
    assert (normal, depth, points) == ((0, 1), 0.5, found.points)
    assert found == pickle.loads(pickle.dumps(found)) == eval(repr(found), {"Contact": Contact})


def test_a_miss_in_an_array_moves_nothing():
    found = contact(Circle(0, 0, 1), Circles([1.5, 9, 0], 0, 1, where=[True, True, False]))
    assert found.hit.tolist() == [True, False, False]
    assert found.normal.tolist() == [[1, 0], [0, 0], [0, 0]]
    assert found.depth.tolist() == [0.5, 0, 0]
    assert found.points[0].tolist() == [[0.75, 0]] * 2
    assert np.isnan(found.points[1:]).all()
