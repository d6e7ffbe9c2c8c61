"""Input that is easy to misread gets the right answer, or an error that says what to write."""

import itertools
import math

import numpy as np
import pytest

from collide import (
    OBB,
    Circle,
    Circles,
    Compound,
    Polygon,
    Polygons,
    Polyline,
    Rect,
    contact,
    contains,
    distance,
    intersects,
    pairs,
    raycast,
)
from collide.cocos import Size, UITransform, v2

DTYPES = ["f2", "f4", ">f8", "g", "i1", "i4", ">i2", "u8", "O"]


@pytest.mark.parametrize("pose", [(5, 7), [5, 7, 1], np.zeros((4, 3)), v2(5, 7)])
def test_a_pair_is_not_two_poses(pose):
    with pytest.raises(TypeError, match=r"at\(\*pose\).*at\(x=\.\.\.\)"):
        Circle(0, 0, 1).at(pose)


def test_many_values_of_x_are_named_or_come_with_y():
    ball = Circle(0, 0, 1)
    assert list(ball.at(x=(5, 7))) == list(ball.at((5, 7), 0)) == [ball.at(5), ball.at(x=7)]
    with pytest.raises(TypeError, match="multiple values"):
        ball.at(1, x=2)


@pytest.mark.parametrize("dtype", DTYPES)
def test_arrays_of_any_dtype_are_live(dtype):
    vertices = np.array([[(0, 0), (1, 0), (0, 1)]] * 2, dtype)
    fields, xs = np.array([(0, 0, 1)] * 2, dtype), np.zeros(2, dtype)
    arrays = [Polygons(vertices), Circles(fields), Circles(xs, 0, 1), Rect(0, 0, 1, 1).at(x=xs)]
    arrays += [array[::-1] for array in arrays]
    assert all(intersects(array, (0, 0)).all() for array in arrays)
    for values in vertices, fields[:, :2], xs:
        values += 9
    for array in arrays:
        assert not intersects(array, (0, 0)).any()
        assert len(pairs(array, Circle(0, 0, 1))) == 0
        assert array.bounds[0].tolist() == list(array[0].bounds)
    assert arrays[0].vertices.dtype == arrays[1].x.dtype == float


def test_a_masked_array_is_live():
    fields = np.ma.masked_invalid([(0, 0, 1), (np.nan, 0, 1)])
    balls = Circles(fields)
    fields[0, 0] = 9
    assert intersects(balls, (9, 0)).tolist() == [True, False]


def test_scaling_opens_no_crack_between_tiles():
    wall = Compound([Rect(162, 0, 1, 1), Rect(163, 0, 1, 1)]).at(-10, 0, scale=0.05)
    assert raycast(wall, (-1.85, -1), (0, 1)).distance == pytest.approx(1)


@pytest.mark.parametrize("count", [5, 40])
def test_parts_that_share_an_edge_still_meet(count):
    makers = [
        lambda x: Rect(x, 0, 1, 1),
        lambda x: Rect(x + 1, 1, -1, -1),
        lambda x: OBB(x + 0.5, 0.5, 1, 1, 0),
        lambda x: OBB(x + 0.5, 0.5, 1, 1, math.pi / 2),
        lambda x: Polygon(Rect(x, 0, 1, 1).vertices),
    ]
    rng = np.random.default_rng(0)
    for _ in range(200):
        start = rng.integers(-200, 200)
        row = Compound([makers[rng.integers(5)](start + k) for k in range(count)])
        placed = row.at(*rng.uniform(-30, 30, 2), scale=tuple(rng.uniform(-2, 2, 2)))
        assert all(intersects(a, b) for a, b in itertools.pairwise(placed.parts))


@pytest.mark.parametrize("hole", [[(1, 1)], [(1, 1), (2, 1)]])
def test_a_hole_that_has_collapsed(hole):
    square = Polygon([(0, 0), (4, 0), (4, 4), (0, 4)], holes=[hole])
    assert square.holes[0].tolist() == list(map(list, hole))
    assert intersects(square, (3, 3))
    assert intersects(square, (1, 1), touching=False)
    assert contains(square, Circle(2, 2, 2))
    assert contact(square, Rect(3, 1, 2, 1)).depth == 1


def test_a_collapsed_hole_outside_is_a_line_or_a_point():
    square = Polygon([(0, 0), (4, 0), (4, 4), (0, 4)], holes=[[(9, 0)], [(7, 2), (7, 6)]])
    assert (distance(square, (10, 0)), distance(square, (8, 5))) == (1, 1)
    with pytest.raises(ValueError, match=r"holes\[0\] must have at least 1 point"):
        Polygon(square.vertices, [[]])


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Circle((1, 2), 3), r"Circle takes \(x, y, radius\), but lacks radius: unpack"),
        (lambda: Circle(1, 2, r=3), r"Circle takes \(x, y, radius\), but has no argument 'r'"),
        (lambda: Rect(1, 2, 3, 4, 5), r"Rect takes \(x, y, width, height\), but got 5"),
        (lambda: Rect(1, 2, 3, x=4), "but got x twice"),
        (lambda: Polygon((0, 0), (1, 0), (0, 1)), r"Polygon takes \(vertices, holes\)"),
        (lambda: Polyline(), r"Polyline takes \(vertices\), but lacks vertices"),
        (lambda: Compound(Circle(0, 0, 1), Circle(0, 0, 1)), r"Compound takes \(parts\)"),
    ],
)
def test_a_constructor_says_what_it_wanted(make, message):
    with pytest.raises(TypeError, match=message):
        make()


def test_a_subclass_is_made_as_its_base_is():
    class Ball(Circle):
        pass

    assert Ball(1, 2, radius=3) == Circle(1, 2, 3)
    with pytest.raises(TypeError, match="lacks radius"):
        Ball((1, 2), 3)
    with pytest.raises(TypeError, match="y must be a real number"):
        Ball(1, "2", 3)


def test_pygame_rects_are_read_afresh_each_time():
    pygame = pytest.importorskip("pygame")
    for cls in pygame.Rect, pygame.FRect:
        a, b = cls(0, 0, 4, 4), cls(9, 2, -4, 1)
        assert [intersects(a, b), intersects(a, b), distance(a, b)] == [False, False, 1]
        b.x -= 1
        assert [intersects(a, b), intersects(a, b, touching=False)] == [True, False]
    with pytest.raises(ValueError, match="x must be finite"):
        intersects(a, pygame.FRect(math.nan, 0, 1, 1))


def test_a_compound_of_placed_rows_obeys_the_vertex_limit():
    outline = Polygon.regular(0, 0, 1, 10_000)
    for base in outline, Compound([outline]):
        with pytest.raises(ValueError, match="200,000,000 vertices"):
            Compound(base.at(x=np.zeros(20_001)))


def test_a_transform_has_the_names_that_cocos_has():
    node = UITransform(100, 50)
    node.setAnchorPoint(0, 1)
    node.setContentSize(Size(8, 4))
    assert node.getBoundingBox() == Rect(0, -4, 8, 4)
    node.anchorX, node.contentSize = 1, (2, 4)
    node.anchorPoint.y = 0
    assert node.getBoundingBox() == Rect(-2, 0, 2, 4)
    assert (node.anchorPoint, node.anchorY, node.contentSize.width) == (v2(1, 0), 0, 2)
    with pytest.raises(AttributeError, match="postion"):
        node.postion = (1, 2)
