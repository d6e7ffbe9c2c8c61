"""`collide.cocos`: its conventions, the forms of its arguments, and its own types."""

import math
import pickle
from importlib import import_module
from types import SimpleNamespace

import numpy as np
import pytest
from support import oracle
from support.generators import as_array, fields_of, grid_points, grid_shape, seeded

import collide
from collide import OBB, Circle, Circles, OBBs, Point, Points, Polygon, Polygons, Rects, Segment
from collide.cocos import Intersection2D, Rect, UITransform, Vec2, v2

SQUARE = [(0, 0), (2, 0), (2, 2), (0, 2)]
BOX = OBB(1, 1, 2, 2, 0.3)


def test_it_is_exported_from_the_package():
    assert collide.Intersection2D is Intersection2D


def test_tangent_circles_miss_but_a_tangent_rect_hits():
    assert Intersection2D.circleCircle((0, 0), 2, (3, 4), 3) is False
    assert Intersection2D.circleCircle((0, 0), 2, (3, 4), math.nextafter(3, 4)) is True
    assert Intersection2D.polygonCircle(SQUARE, (5, 6), 5) is False
    assert Intersection2D.rectCircle((0, 0, 2, 2), (5, 6), 5) is True


@pytest.mark.parametrize("ring", [SQUARE, SQUARE[::-1]])
def test_a_box_owns_its_low_sides_only(ring):
    for x, y in np.ndindex(3, 3):
        assert Intersection2D.pointInPolygon((x, y), ring) is (x < 2 and y < 2)
        assert Intersection2D.polygonCircle(ring, (x, y), 0) is (x < 2 and y < 2)


def test_point_in_a_large_polygon_stays_half_open_once_it_is_indexed():
    rng = seeded("half open")
    ring, points = rng.integers(-6, 7, (60, 2)).tolist(), grid_points(rng, 600, 6)
    edges = list(zip(ring, ring[1:] + ring[:1], strict=True))
    expected = [oracle.is_odd(edges, point) for point in points.tolist()]
    assert Intersection2D.pointInPolygon(points, Polygon(ring)).tolist() == expected
    assert [Intersection2D.pointInPolygon(point, ring) for point in points] == expected


def test_a_line_wholly_inside_misses():
    for test, shape in (
        (Intersection2D.lineRect, (0, 0, 2, 2)),
        (Intersection2D.linePolygon, SQUARE),
    ):
        assert test((0.5, 1), (1.5, 1), shape) is False
        assert test((0.5, 1), (2, 1), shape) is True


def test_point_line_distance():
    measure = Intersection2D.pointLineDistance
    assert measure((7, 4), (0, 0), (4, 0), True) == 5
    assert measure((7, 4), (0, 0), (4, 0), False) == 4
    assert measure((4, 5), (1, 1), (1, 1), False) == 5
    points, starts, ends = grid_points(seeded("line distance"), 600, 1).reshape(3, -1, 2)
    for is_segment in (True, False):
        expected = [measure(*row, is_segment) for row in zip(points, starts, ends, strict=True)]
        assert measure(points, starts, ends, is_segment).tolist() == expected


@pytest.mark.parametrize(
    ("function", "kind"),
    [("obbObb", OBB), ("obbRect", collide.Rect), ("obbCircle", Circle), ("obbPolygon", Polygon)],
)
def test_turned_boxes(function, kind):
    rng, test = seeded("obb", function), getattr(Intersection2D, function)
    boxes, others = ([grid_shape(rng, k) for _ in range(150)] for k in (OBB, kind))
    expected = [oracle.intersects(*pair) for pair in zip(boxes, others, strict=True)]

    def arguments(b):
        return (np.stack([b.x, b.y], axis=-1), b.radius) if kind is Circle else (b,)

    for form in (lambda box: box, fields_of):
        assert [
            test(form(a), *arguments(b)) for a, b in zip(boxes, others, strict=True)
        ] == expected
    assert test(as_array(boxes), *arguments(as_array(others))).tolist() == expected


def from_pygame(name):
    """Imports it late, so that only the tests that use it are skipped where it has no wheel."""
    return lambda *fields: getattr(import_module("pygame"), name)(*fields)


POINT_FORMS = [
    v2,
    Point,
    from_pygame("Vector2"),
    lambda x, y: (x, y),
    lambda x, y: [x, y],
    lambda x, y: np.array([x, y]),
    lambda x, y: SimpleNamespace(x=x, y=y),
]
RECT_FORMS = [
    Rect,
    collide.Rect,
    from_pygame("Rect"),
    from_pygame("FRect"),
    lambda *fields: fields,
    lambda *fields: list(fields),
    lambda *fields: np.array(fields),
    lambda x, y, width, height: SimpleNamespace(x=x, y=y, width=width, height=height),
]


@pytest.mark.parametrize("point", POINT_FORMS)
@pytest.mark.parametrize("rect", RECT_FORMS)
def test_forms_of_points_rects_and_polygons(point, rect):
    ring, box = [point(*corner) for corner in SQUARE], rect(0, 0, 2, 2)
    for x, hit in ((1, True), (5, False)):
        here, far = point(x, 1), point(x, 9)
        answers = [
            Intersection2D.rectRect(box, rect(x, 1, 1, 1)),
            Intersection2D.rectCircle(box, here, 1),
            Intersection2D.rectPolygon(rect(x, 1, 1, 1), ring),
            Intersection2D.polygonPolygon(ring, (here, far, point(9, 9))),
            Intersection2D.lineLine(here, far, ring[2], ring[3]),
            Intersection2D.circleCircle(here, 1, ring[0], 1),
            Intersection2D.pointInPolygon(here, ring),
            Intersection2D.polygonCircle(ring, here, 1),
            Intersection2D.lineRect(here, far, box),
            Intersection2D.linePolygon(here, far, ring),
            Intersection2D.obbRect(BOX, rect(x, 1, 1, 1)),
            Rect(0, 0, 2, 2).intersects(rect(x, 1, 1, 1)),
            Rect(0, 0, 2, 2).containsRect(rect(x, 1, 1, 1)),
            Rect(0, 0, 2, 2).contains(here),
        ]
        assert all(answer is hit for answer in answers), answers


@pytest.mark.parametrize("point", [v2, Point, from_pygame("Vector2")])
def test_a_list_of_two_points_is_not_one_point(point):
    assert Intersection2D.pointInPolygon([point(1, 1), point(1, 9)], SQUARE).tolist() == [1, 0]


def test_arrays_broadcast():
    points = Points([[1], [5]], [1, 1, 1], where=[True, True, False])
    expected = [[True, True, False], [False] * 3]
    answers = [
        Intersection2D.pointInPolygon(points, SQUARE),
        Intersection2D.pointInPolygon(points, Polygons([SQUARE] * 3)),
        Intersection2D.circleCircle(points, 1, (0, 0), [1, 2, 3]),
        Intersection2D.rectCircle(Rects([[0, 0, 2, 2]]), points, 1),
        Intersection2D.lineRect(points, (9, 9), (0, 0, 2, 2)),
        Intersection2D.linePolygon((9, 9), points, Polygon(SQUARE).at(x=[0, 0, 0])),
        Intersection2D.polygonCircle(SQUARE, collide.Shapes(points), 1),
    ]
    assert [answer.tolist() for answer in answers] == [expected] * len(answers)


@pytest.mark.parametrize(
    "not_a_rect",
    [
        BOX,
        Circle(0, 0, 1),
        Segment(0, 0, 1, 1),
        OBBs([[0, 0, 1, 1, 1]]),
        collide.Shapes([BOX]),
        collide.Rect(0, 0, 1, 1).at(angle=[1]),
        SimpleNamespace(x=0, y=0, width=1, height=1, angle=1),
        SimpleNamespace(x=0, y=0),
        None,
        "rect",
    ],
    ids=repr,
)
def test_a_wrong_kind_of_rect_is_refused(not_a_rect):
    rect = Rect(0, 0, 1, 1)
    for test in (rect.intersects, rect.containsRect, lambda b: Intersection2D.rectRect(b, rect)):
        with pytest.raises(TypeError):
            test(not_a_rect)


@pytest.mark.parametrize(
    "not_a_point",
    [
        Circle(0, 0, 1),
        Rect(0, 0, 1, 1),
        Circles([[0, 0, 1]]),
        SimpleNamespace(x=0, y=0, radius=1),
        None,
    ],
    ids=repr,
)
def test_a_wrong_kind_of_point_is_refused(not_a_point):
    for test in (
        lambda: Intersection2D.pointInPolygon(not_a_point, SQUARE),
        lambda: Intersection2D.circleCircle((0, 0), 1, not_a_point, 1),
        lambda: Intersection2D.lineLine((0, 0), not_a_point, (0, 0), (1, 1)),
        lambda: Intersection2D.polygonPolygon(SQUARE, [(0, 0), (1, 1), not_a_point]),
        lambda: Rect(0, 0, 1, 1).contains(not_a_point),
        lambda: UITransform(1, 1, position=not_a_point),
    ):
        with pytest.raises(TypeError):
            test()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Intersection2D.circleCircle((0, 0), -1, (0, 0), 1), "radius"),
        (lambda: Intersection2D.circleCircle((0, 0), [1, -1], (0, 0), 1), "row 1.*radius"),
        (lambda: Intersection2D.rectRect((0, 0, math.nan, 1), (0, 0, 1, 1)), "width"),
        (lambda: Intersection2D.rectRect((0, 0, 1), (0, 0, 1, 1)), "rect"),
        (lambda: Intersection2D.pointInPolygon(v2(math.inf, 0), SQUARE), "finite"),
        (lambda: Intersection2D.pointInPolygon((0, 0), SQUARE[:2]), "3"),
        (lambda: UITransform(math.nan, 1), "width"),
        (lambda: UITransform(1, 1, anchor=(0, math.nan)), "anchor"),
        (lambda: UITransform(1, 1, position=(math.inf, 0)), "position"),
        (lambda: UITransform(1, 1, angle=math.inf), "angle"),
    ],
)
def test_bad_values_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_vec2():
    assert v2() == Vec2(0, 0)
    assert v2(v2(1, 2)) == pickle.loads(pickle.dumps(v2(1, 2))) == eval(repr(v2(1, 2)))
    vector = v2(3, 4)
    assert (tuple(vector), vector.length(), vector.lengthSqr()) == ((3, 4), 5, 25)
    assert (vector.dot(v2(1, 2)), vector.cross(v2(1, 2))) == (11, 2)
    assert Vec2.distance(vector, v2(3, 1)) == 3
    assert vector.clone().normalize() == v2(0.6, 0.8)
    assert v2().normalize() == v2()
    assert vector.add(v2(1, 1)).subtract(v2(2, 0)).multiplyScalar(2).negative() is vector
    assert vector == v2(-4, -10)
    assert vector.rotate(math.pi / 2).lerp(v2(), 0.5) == v2(5, -2)


def test_rect():
    rect = Rect(1, 2, 4, 6)
    assert (rect.xMin, rect.yMin, rect.xMax, rect.yMax) == (1, 2, 5, 8)
    assert (rect.origin, rect.center) == (v2(1, 2), v2(3, 5))
    assert rect == collide.Rect(1, 2, 4, 6)
    assert type(pickle.loads(pickle.dumps(rect))) is Rect
    assert collide.intersects(rect, (5, 8))


@pytest.mark.parametrize("angle", [90, 450, -270, 90 + 360 * 10**7])
def test_the_bounding_box_of_a_quarter_turn_is_exact(angle):
    node = UITransform(100, 50, anchor=(0, 0), position=v2(10, 20), scale=(2, 1), angle=angle)
    assert node.getBoundingBox() == Rect(-40, 20, 50, 200)


def test_a_node_is_scaled_turned_about_its_anchor_and_moved():
    rng = seeded("nodes")
    assert UITransform(4, 2).getBoundingBox() == Rect(-2, -1, 4, 2)
    for _ in range(100):
        size, anchor, position, scale = rng.uniform(-3, 3, (4, 2))
        degrees = rng.uniform(-720, 720)
        node = UITransform(*size, anchor, position, degrees, scale)
        local = ((np.array(SQUARE) / 2 - anchor) * size * scale) @ (1, 1j)
        corners = local * np.exp(1j * math.radians(degrees)) + complex(*position)
        box, around = node.getOrientedBox(), node.getBoundingBox()
        assert np.sort(box.vertices @ (1, 1j)) == pytest.approx(np.sort(corners))
        assert around.bounds == pytest.approx(box.bounds)
        assert collide.contains(around, box)


def test_a_node_can_be_changed():
    node = UITransform(4, 2)
    node.position, node.scale = v2(10, 0), np.float32(2)
    assert node.getBoundingBox() == Rect(6, -2, 8, 4)


def test_angles_and_nearness_of_vectors():
    right, down = Vec2(2, 0), Vec2(0, -3)
    assert (right.angle(down), right.signAngle(down)) == (math.pi / 2, -math.pi / 2)
    assert Vec2(0, 0).angle(Vec2(-1, -1)) == 0
    assert Vec2.squaredDistance(right, down) == 13
    assert right.equals(Vec2(2 + 1.9e-6, 0))
    assert not right.equals(Vec2(2, 1.1e-6))


def test_lists_of_objects_broadcast():
    square = [(0, 0), (2, 0), (2, 2), (0, 2)]
    rects = [Rect(1, 1, 1, 1), SimpleNamespace(x=5, y=0, width=1, height=1)]
    points = [SimpleNamespace(x=1, y=1), SimpleNamespace(x=9, y=9)]
    polygons = [SimpleNamespace(vertices=square), collide.Polygon(square).at(7, 0)]
    assert Intersection2D.rectPolygon(rects, square).tolist() == [True, False]
    assert Intersection2D.rectCircle(rects[0], points, 0.5).tolist() == [True, False]
    assert Intersection2D.pointInPolygon((1, 1), polygons).tolist() == [True, False]
    assert Intersection2D.pointInPolygon((1, 1), polygons[0]) is True
    with pytest.raises(TypeError, match="expected a rect, not OBB"):
        Intersection2D.rectRect([collide.OBB(0, 0, 1, 1, 0)], rects[0])


def test_the_distance_to_a_very_short_line():
    assert Intersection2D.pointLineDistance((0, 1), (0, 0), (1e-170, 0), False) == 1
    with pytest.raises(TypeError, match="isSegment"):
        Intersection2D.pointLineDistance((0, 1), (1, 0), (2, 0), [True, False])


def test_a_rect_is_empty_by_default():
    assert Rect() == Rect(0, 0, 0, 0)
