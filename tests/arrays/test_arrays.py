"""Arrays of shapes: making, indexing, broadcasting, `where=`, and the errors for bad rows."""

import math
import pickle

import numpy as np
import pytest
from support.answers import WITH_CONTAINS, assert_same
from support.generators import (
    ARRAY_TYPES,
    FIELDS,
    KINDS,
    PRIMITIVES,
    grid_shape,
    kind_name,
    mixed_shapes,
    seeded,
)

import collide
from collide import (
    OBB,
    Circle,
    Circles,
    Compound,
    OBBs,
    Point,
    Points,
    Polygon,
    Polygons,
    Rect,
    Rects,
    ShapeArray,
    Shapes,
    contains,
    distance,
    intersects,
)

every_primitive = pytest.mark.parametrize("kind", PRIMITIVES, ids=kind_name)
TRIANGLE = Polygon([(0, 0), (1, 0), (0, 1)])
# Arrays of shape (3, 4), one for each way of holding rows.
FORMS = {
    "rows": lambda rng, **named: OBBs(rng.random((3, 4, 5)), **named),
    "fields": lambda rng, **named: Circles(rng.random((3, 1)), rng.random(4), 0.5, **named),
    "rings": lambda rng, **named: Polygons(rng.random((3, 4, 5, 2)), **named),
    "placed": lambda rng, **named: TRIANGLE.at(rng.random(4), 1, rng.random((3, 1)), **named),
    "listed": lambda rng, **named: Shapes(
        [mixed_shapes(rng, 4, kinds=PRIMITIVES) for _ in range(3)], **named
    ),
}
every_form = pytest.mark.parametrize("make", FORMS.values(), ids=FORMS)
KEYS = [
    1,
    -1,
    (),
    ...,
    None,
    np.s_[:, None],
    np.s_[..., None],
    np.s_[..., 2],
    np.s_[::-1, 1::2],
    np.s_[3:],
    np.s_[[2, 0, 2]],
    np.s_[[0, 2], [1, 3]],
    np.s_[[0, 2], None, 1],
    np.array([True, False, True]),
    np.arange(12).reshape(3, 4) % 5 == 0,
]


def rows_of(array):
    return [array[index] for index in np.ndindex(array.shape)]


@every_primitive
def test_one_array_or_fields_one_by_one(kind):
    values = seeded("fields").random((6, len(FIELDS[kind])))
    named = dict(zip(FIELDS[kind], values.T, strict=True))
    make = ARRAY_TYPES[kind]
    for array in (make(values), make(*values.T), make(**named)):
        assert isinstance(array, ShapeArray)
        assert (array.shape, len(array), array.ndim, array.size) == ((6,), 6, 1, 6)
        assert list(array) == [kind(*row) for row in values]
        assert_same([getattr(array, name) for name in named], values.T)


@every_form
@pytest.mark.parametrize("where", [None, [True, False, True, True]], ids=["all", "some"])
def test_indexing_is_numpys(make, where):
    array = make(seeded("indexing"), where=where)
    rows, places = rows_of(array), np.arange(12).reshape(3, 4)
    gaps = distance(array, (5, 5))
    for key in KEYS:
        assert type(array[key]) is type(array)
        assert array[key].shape == places[key].shape, key
        assert rows_of(array[key]) == [rows[place] for place in places[key].flat], key
        assert_same(distance(array[key], (5, 5)), gaps[key])
    assert array[-1, np.int64(2)] == array[2][2] == array.ravel()[10] == rows[10]


@every_form
@pytest.mark.parametrize("key", [3, -4, (0, 4), (0, 0, 0), np.s_[:, :, 0], 1.5, [5]], ids=repr)
def test_a_bad_index_is_refused(make, key):
    with pytest.raises(IndexError):
        make(seeded("bad index"))[key]


@every_form
def test_bounds_pickling_and_compounds(make):
    for where in (None, np.eye(3, 4) == 0):
        array = make(seeded("bounds"), where=where)
        rows = rows_of(array)
        assert_same(array.bounds.reshape(12, 4), [row.bounds or [math.nan] * 4 for row in rows])
        assert rows_of(pickle.loads(pickle.dumps(array))) == rows
        assert Compound(array) == Compound(rows)


@pytest.mark.parametrize("kind", KINDS, ids=kind_name)
def test_placed_rows_and_bounds_equal_single_at(kind):
    rng = seeded("placed bounds", kind)
    poses = rng.uniform(-9, 9, (20, 3)) * (rng.random((20, 3)) < 0.6)
    for shape in [grid_shape(rng, kind).at(0.1, 0.3) for _ in range(10)]:
        placed = shape.at(*poses.T, scale=-0.7)
        singles = [shape.at(*pose, scale=-0.7) for pose in poses]
        assert (list(placed), placed.base) == (singles, shape.at(scale=-0.7))
        assert_same(placed.bounds, [single.bounds or [math.nan] * 4 for single in singles])
        assert Compound(placed) == Compound(singles)


@pytest.mark.parametrize(
    ("first", "second"),
    [((3, 1), (4,)), ((2, 1, 3), (5, 1)), ((), (2,)), ((), ()), ((0,), (1,)), ((2, 0), (3, 1, 1))],
    ids=str,
)
def test_queries_broadcast(first, second):
    rng = seeded("broadcast")
    a, b = rng.random((*first, 4)), rng.random((*second, 3))
    shape = np.broadcast_shapes(first, second)
    flat_a = np.broadcast_to(a, (*shape, 4)).reshape(-1, 4)
    flat_b = np.broadcast_to(b, (*shape, 3)).reshape(-1, 3)
    for name, query in WITH_CONTAINS.items():
        expected = query(Rects(flat_a), Circles(flat_b))
        assert_same(query(Rects(a), Circles(b)), expected.reshape(shape + expected.shape[1:]), name)
    assert intersects(Rects(a), Circles(b)).dtype == contains(Rects(a), Circles(b)).dtype == bool


@pytest.mark.parametrize("query", WITH_CONTAINS.values(), ids=WITH_CONTAINS)
def test_shapes_that_do_not_broadcast_are_named(query):
    with pytest.raises(ValueError, match=r"\(2,\).*\(3,\)|\(3,\).*\(2,\)"):
        query(Points(np.zeros((2, 2))), Points(np.zeros((3, 2))))


def test_float64_arrays_and_masks_are_live():
    rows, x, rings = np.array([[0.0, 0, 1]]), np.zeros(1), np.array([TRIANGLE.vertices])
    present = np.array([True])
    arrays = [Circles(rows), Circles(x, 0, 1), Polygons(rings), TRIANGLE.at(x=x), Circles(rows)[:1]]
    arrays.append(Points([[0, 0]], where=present))
    copied = Compound(arrays[0])
    assert all(intersects(array, (0, 0)).all() for array in arrays)
    rows[0, 0] = x[0] = rings[:] = 9
    present[0] = False
    assert not any(intersects(array, (0, 0)).any() for array in arrays)
    assert intersects(copied, (0, 0))


def test_absent_rows_are_not_validated_and_hit_nothing():
    values, present = np.ones((300, 6)), np.arange(300) % 3 == 0
    values[~present] = np.resize([math.nan, math.inf, -1e300, -1, 1e60], (200, 6))
    arrays = [ARRAY_TYPES[k](values[:, : len(FIELDS[k])], where=present) for k in PRIMITIVES]
    arrays += [Polygons(values.reshape(-1, 3, 2), where=present)]
    arrays += [shape.at(*values.T[:3], where=present) for shape in (TRIANGLE, Compound([TRIANGLE]))]
    arrays += [Shapes([TRIANGLE if here else None for here in present], where=present)]
    everything = Rect(-1e50, -1e50, 1e50, 1e50).at(5e49, 5e49)
    for array in arrays:
        assert (array.where == present).all()
        assert array[1] == Compound([])
        assert (intersects(array, everything) == present).all()
        assert (intersects(array, array, margin=1e50) == present).all()
        assert (contains(everything, array) == present).all()
        assert not contains(array, (0, 0))[~present].any()
        assert (np.isfinite(distance(everything, array)) == present).all()


def assert_every_reader_refuses(array, message):
    others = (Circle(0, 0, 1), OBB(1e9, 0, 1, 1, 1), Polygon.regular(0, 0, 9, 50), Compound([]))
    for query in WITH_CONTAINS.values():
        for other in others:
            with pytest.raises(ValueError, match=message):
                query(array, other)
            with pytest.raises(ValueError, match=message):
                query(other, array)
    for read in (Compound, list, lambda array: array.bounds):
        with pytest.raises(ValueError, match=message):
            read(array)


@every_primitive
def test_a_bad_value_is_named_with_its_row(kind):
    for column, field in enumerate(FIELDS[kind]):
        for bad in (math.nan, -math.inf, {"radius": -1, "angle": 2e9}.get(field, 2e50)):
            values = np.ones((140, len(FIELDS[kind])))
            array = ARRAY_TYPES[kind](values)
            values[[131, 135], column] = bad
            assert_every_reader_refuses(array, rf"row 131\b.*\b{field}\b")


@pytest.mark.parametrize("count", [3, 8, 40])
def test_a_bad_vertex_is_named_with_its_row(count):
    rings = np.ones((140, count, 2))
    rings[131, 2, 1] = math.nan
    assert_every_reader_refuses(Polygons(rings), r"row 131\b.*vertices\[2\] y")


@pytest.mark.parametrize("kind", KINDS, ids=kind_name)
def test_a_bad_pose_is_named_with_its_row(kind):
    (shape,) = mixed_shapes(seeded("bad pose"), 1, kinds=[kind])
    assert_every_reader_refuses(shape.at(0, [0, math.nan]), r"row 1\b.*\by\b")
    assert_every_reader_refuses(shape.at(0, 0, [0, 2e9]), r"row 1\b.*\bangle\b")
    assert_every_reader_refuses(shape.at(9e49).at(x=[9e49]), r"row 0\b.*1e50")


@pytest.mark.parametrize("angle", [9e8, -9e8])
def test_a_pose_that_turns_a_box_past_the_limit_is_refused(angle):
    box = OBB(0, 0, 1, 1, angle)
    for shape in (box, Compound([Circle(0, 0, 1), Compound([box])])):
        assert_every_reader_refuses(shape.at(0, 0, [angle, 0]), r"row 0\b.*1e9")
        assert intersects(shape.at(0, 0, [0, -angle]), Circle(0, 0, 1)).all()


def test_the_first_bad_row_is_named_in_its_own_array():
    radii = np.ones((300, 400))
    radii[[170, 290], 7] = -1
    for workers in (1, 2):
        with pytest.raises(ValueError, match=r"Circles row \(170, 7\).*radius"):
            intersects(Points(np.zeros((2, 1, 1, 2))), Circles(0, 0, radii), workers=workers)


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: Circles(np.zeros((4, 2))), ValueError, r"\(4, 2\)"),
        (lambda: Circles(1.0), ValueError, "shape"),
        (lambda: Circles([1, 2], [1, 2, 3], 1), ValueError, "broadcast"),
        (lambda: Circles([[0, 0, 1], [0, 0]]), ValueError, "length"),
        (lambda: Circles([1], [2]), TypeError, "radius"),
        (lambda: Circles([1], [2], size=1), TypeError, "radius"),
        (lambda: Circles([1, 2], 0, 1, where=[1, 0]), TypeError, "where"),
        (lambda: Circles([1, 2], 0, 1, where=[True] * 3), ValueError, "broadcast"),
        (lambda: Polygons(np.zeros((4, 2, 2))), ValueError, "3"),
        (lambda: Polygons(np.zeros((4, 3, 3))), ValueError, r"\(4, 3, 3\)"),
        (lambda: Shapes([Point(0, 0), None]), TypeError, "shape"),
        (lambda: Shapes(Point(0, 0)), TypeError, "list"),
        (lambda: Shapes([[TRIANGLE], [TRIANGLE] * 2]), ValueError, "length"),
        (lambda: len(Points([1, 2])), TypeError, "length"),
    ],
)
def test_constructors_check_shape_and_type(make, error, message):
    with pytest.raises(error, match=message):
        make()


def test_boxes_give_their_vertices():
    turned = collide.OBBs([0, 5], 1, 2, 4, [0.3, 0], where=[True, False]).vertices
    assert turned[0].tolist() == collide.OBB(0, 1, 2, 4, 0.3).vertices.tolist()
    assert np.isnan(turned[1]).all()
    assert collide.Rects([[1, 2, 3, 4]]).vertices.tolist() == [[[1, 2], [4, 2], [4, 6], [1, 6]]]


def test_placed_gives_its_poses():
    placed = collide.Rect(0, 0, 1, 1).at([1, 2], 3, angle=0.5)
    assert np.stack([placed.x, placed.y, placed.angle]).tolist() == [[1, 2], [3, 3], [0.5, 0.5]]


def test_a_placed_rect_has_the_limits_of_a_single_one():
    base = collide.Rect(0, 0, 4, -3.5e38)
    assert tuple(base.at(0, [-1e50, 0]).bounds[0]) == base.at(0, -1e50).bounds


def test_array_results_are_not_taken_for_single_ones():
    balls = collide.Circles([5, 9], 0, 1)
    for result in collide.contact(balls, (0, 0)), collide.raycast(balls, (0, 0), (0, 1)):
        with pytest.raises(ValueError, match=r"use \.hit\.any"):
            bool(result)
        with pytest.raises(TypeError, match="pick rows from a field"):
            result[result.hit]


def test_bare_rows_are_told_how_to_be_wrapped():
    with pytest.raises(TypeError, match="wrap many in Points"):
        collide.intersects(collide.Circle(0, 0, 1), np.zeros((5, 2)))


def test_errors_name_the_cause_of_likely_mistakes():
    ball = collide.Circle(0, 0, 1)
    with pytest.raises(TypeError, match="wrap many in"):
        collide.intersects([ball, ball], ball)
    with pytest.raises(TypeError, match="for a list of shapes, use Shapes"):
        collide.Circles([ball, ball])
    with pytest.raises(ValueError, match=r"vertices\[2\] must be a pair"):
        collide.Polygon([(0, 0), (1, 1), (1,)])
