"""Single shapes: value semantics, fields, bounds, `at`, and the errors for bad arguments."""

import copy
import math
import pickle
from fractions import Fraction

import numpy as np
import pytest
from support import oracle
from support.answers import WITH_CONTAINS, assert_same
from support.generators import (
    FIELDS,
    KINDS,
    PRIMITIVES,
    fields_of,
    grid_shape,
    kind_name,
    plain_parts,
    random_shape,
    seeded,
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
    Shape,
    distance,
    intersects,
)

every_kind = pytest.mark.parametrize("kind", KINDS, ids=kind_name)
every_primitive = pytest.mark.parametrize("kind", PRIMITIVES, ids=kind_name)
TRIANGLE = [(0, 0), (4, 0), (0, 3)]


def examples(kind):
    rng = seeded("examples", kind)
    return [make(rng, kind) for make in (grid_shape, random_shape) for _ in range(15)]


def points_of(shape):
    chains = [chain for part in plain_parts(shape) for chain in oracle.chains_of(part)]
    return np.array([point for chain in chains for point in chain]).reshape(-1, 2)


@every_kind
def test_copies_are_equal(kind):
    for shape in examples(kind):
        copies = [pickle.loads(pickle.dumps(shape, protocol)) for protocol in (2, 5)]
        copies += [eval(repr(shape), vars(collide)), copy.copy(shape), copy.deepcopy(shape)]
        for other in [*copies, shape.at()]:
            assert type(other) is kind
            assert isinstance(other, Shape)
            assert (other, hash(other), other.bounds) == (shape, hash(shape), shape.bounds)


def test_different_shapes_are_unequal():
    shapes = [Point(0, 0), Circle(0, 0, 0), Rect(0, 0, 0, 0), Segment(0, 0, 0, 0), Point(0, 1e-300)]
    shapes += [Polygon(TRIANGLE), Polyline(TRIANGLE), Polygon(TRIANGLE, [TRIANGLE])]
    shapes += [Compound([]), Compound([Compound([])]), Compound([Point(0, 0)]), None]
    assert [[a != b for b in shapes] for a in shapes] == (1 - np.eye(len(shapes))).tolist()
    assert len({Point(0.0, 1), Point(-0.0, 1.0)}) == 1


@every_primitive
def test_fields_are_kept_and_read_only(kind):
    named = dict(
        zip(FIELDS[kind], (1, Fraction(5, 2), np.float32(3), np.int8(-4), 5), strict=False)
    )
    shape = kind(**named)
    assert fields_of(shape) == tuple(named.values())
    assert {type(value) for value in fields_of(shape)} == {float}
    for name in (*named, "bounds", "colour"):
        with pytest.raises(AttributeError):
            setattr(shape, name, 0)


def test_calling_init_again_changes_nothing():
    circle, polygon = Circle(1, 2, 3), Polygon(TRIANGLE)
    circle.__init__(4, 5, 6)
    polygon.__init__(TRIANGLE[::-1])
    assert (circle, polygon) == (Circle(1, 2, 3), Polygon(TRIANGLE))


def test_vertices_are_read_only_copies():
    source = np.array(TRIANGLE, dtype=float)
    shapes = Polygon(source, [source]), Polyline(source)
    source[:] = 9
    for ring in (shapes[0].vertices, *shapes[0].holes, shapes[1].vertices):
        assert_same(ring, TRIANGLE)
        with pytest.raises(ValueError, match="read-only"):
            ring[0] = 1


def test_box_vertices():
    corners = [(1, 2), (5, 2), (5, 4), (1, 4)]
    for box in (Rect(1, 2, 4, 2), Rect(5, 4, -4, -2), OBB(3, 3, 4, 2, 0), OBB(3, 3, -4, 2, 0)):
        assert_same(box.vertices, corners)
        assert not box.vertices.flags.writeable
    assert Rect(0.1, 0, 0.2, 1).bounds[2] == 0.1 + 0.2


def test_compound_keeps_its_parts():
    parts = [Circle(0, 0, 1), Compound([Point(1, 2), Compound([])]), Polygon(TRIANGLE)]
    compound = Compound(parts)
    assert list(compound.parts) == parts
    assert list(compound.at(1, 2, 3).parts) == [part.at(1, 2, 3) for part in parts]
    parts.clear()
    assert len(compound.parts) == 3
    assert Compound(iter([(1, 2)])).parts == (Point(1, 2),)


@every_kind
def test_bounds(kind):
    for shape in examples(kind):
        corners = [
            points_of(part) + sign * getattr(part, "radius", 0)
            for part in plain_parts(shape)
            for sign in (-1, 1)
        ]
        if corners:
            corners = np.concatenate(corners)
            assert shape.bounds == pytest.approx((*corners.min(0), *corners.max(0)), abs=1e-14)
        else:
            assert shape.bounds is None


@every_kind
@pytest.mark.parametrize("scale", [1, 2.5, -2, 0, (-3, 3), (2, 0.5), (-1, 4)], ids=str)
def test_at_scales_then_turns_then_moves(kind, scale):
    factors = np.broadcast_to(scale, 2)
    for shape in examples(kind):
        radii = [getattr(part, "radius", None) for part in plain_parts(shape)]
        if abs(factors[0]) != abs(factors[1]) and set(radii) - {None}:
            continue
        placed = shape.at(3, -7, 0.6, scale)
        x, y = (points_of(shape) * factors).T
        expected = (x + 1j * y) * np.exp(0.6j) + (3 - 7j)
        actual = points_of(placed) @ (1, 1j)
        gaps = abs(actual[:, None] - expected)
        assert gaps.size == 0 or max(gaps.min(0).max(), gaps.min(1).max()) < 1e-13, shape
        for part, radius in zip(plain_parts(placed), radii, strict=True):
            assert radius is None or part.radius == radius * abs(factors[0])


def test_at_keeps_the_kind_where_it_can():
    assert Rect(1, 2, 3, 4).at(1, 1, scale=(2, 3)) == Rect(3, 7, 6, 12)
    assert type(Rect(1, 2, 3, 4).at(angle=0.1)) is OBB
    assert type(OBB(1, 2, 3, 4, 0.5).at(scale=(-2, 2))) is OBB
    assert type(OBB(1, 2, 3, 4, 0.5).at(scale=(1, 2))) is Polygon
    stretched = OBB(0, 0, 4, 2, math.pi / 2).at(scale=(3, 1))
    assert (type(stretched), stretched.bounds) == (OBB, (-3, -2, 3, 2))


@pytest.mark.parametrize(
    "shape", [Circle(0, 0, 1), Capsule(0, 0, 1, 1, 1), Compound([Circle(0, 0, 1)])], ids=repr
)
def test_a_radius_cannot_be_scaled_unevenly(shape):
    with pytest.raises(ValueError, match="scale"):
        shape.at(scale=(1, 2))


@pytest.mark.parametrize("quarters", [*range(-5, 10), 1001, 123_456, 2**20, -(2**20) + 1])
def test_quarter_turns_are_exact(quarters):
    expected = complex(0.1, 0.7) * (1, 1j, -1, -1j)[quarters % 4]
    half = (1, 2) if quarters % 2 else (2, 1)
    angle = quarters * math.pi / 2
    for ulps in range(-2, 3) if quarters else [0]:
        near = angle + ulps * math.ulp(angle)
        assert Point(0.1, 0.7).at(angle=near) == Point(expected.real, expected.imag)
        assert OBB(0, 0, 4, 2, near).bounds == (-half[0], -half[1], *half)
        assert collide.OBBs(0, 0, 4, 2, [near]).bounds.tolist() == [[-half[0], -half[1], *half]]


def test_other_angles_are_right_to_rounding():
    rng = seeded("angles")
    angles = rng.uniform(-1, 1, 2000) * np.geomspace(1e-9, 1e9, 2000)
    turned = Point(1, 0).at(angle=[*angles, math.pi / 2 + 1e-14]).bounds[:, :2]
    assert turned[:-1] == pytest.approx(np.c_[np.cos(angles), np.sin(angles)], abs=1e-15)
    assert turned[-1, 0] < 0


def test_pairs_and_pygame_rects_serve_as_shapes():
    import pygame  # here, so that only this test is skipped where it has no wheel

    x, y = Point(1, 2)
    assert (x, y) == (1, 2)
    circle = Circle(0, 0, 2.5)
    stand_ins = [(form, Point(1, 2)) for form in ((1, 2), [1, 2], np.array([1, 2]))]
    stand_ins += [(pygame.Rect(1, 2, 3, 4), Rect(1, 2, 3, 4))]
    stand_ins += [(pygame.FRect(1.5, 2, -3, 4), Rect(1.5, 2, -3, 4))]
    for query in WITH_CONTAINS.values():
        for stand_in, shape in stand_ins:
            assert_same(query(circle, stand_in), query(circle, shape))
            assert_same(query(stand_in, circle), query(shape, circle))


@pytest.mark.parametrize(
    "value", [None, 3, "ab", b"ab", (1, 2, 3), (0, 0, 1, 1), TRIANGLE, ("a", "b"), {1, 2}], ids=repr
)
def test_nothing_else_is_a_shape(value):
    for query in WITH_CONTAINS.values():
        for other in (Circle(0, 0, 1), collide.Circles([0], 0, 1)):
            with pytest.raises(TypeError):
                query(other, value)
    with pytest.raises(TypeError):
        Compound([value])


def bad_values(field):
    extra = {"radius": [-1e-300], "angle": [1.1e9, -1.1e9]}.get(field, [])
    return [math.nan, math.inf, -math.inf, 1.1e50, -1.1e50, 10**400, *extra]


@every_primitive
def test_a_bad_field_is_named(kind):
    good = dict.fromkeys(FIELDS[kind], 1)
    for field in good:
        for value in bad_values(field):
            with pytest.raises(ValueError, match=rf"\b{field}\b"):
                kind(**{**good, field: value})
        for value in ("1", None, 1j, [1]):
            with pytest.raises(TypeError, match=rf"\b{field}\b"):
                kind(**{**good, field: value})


@pytest.mark.parametrize("field", ["x", "y", "angle", "scale"])
def test_a_bad_pose_is_named(field):
    for value in bad_values(field):
        with pytest.raises(ValueError, match=rf"\b{field}\b"):
            Polygon(TRIANGLE).at(**{field: value})


@every_kind
def test_placing_past_the_limit_is_refused(kind):
    with pytest.raises(ValueError, match="1e50"):
        random_shape(seeded("limit"), kind).at(9e49).at(9e49)


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: Polygon(TRIANGLE[:2]), ValueError, "vertices.*3"),
        (lambda: Polygon([]), ValueError, "vertices.*3"),
        (lambda: Polyline([(0, 0)]), ValueError, "vertices.*2"),
        (lambda: Polygon(TRIANGLE, [TRIANGLE, []]), ValueError, r"holes\[1\]"),
        (lambda: Polygon([(0, 0), (1, math.nan), (1, 1)]), ValueError, r"vertices\[1\] y"),
        (lambda: Polygon(np.zeros((3, 3))), ValueError, "vertices"),
        (lambda: Polygon([(0, 0), (1, 0), (1, 1, 1)]), ValueError, "vertices"),
        (lambda: Polygon([0, 0, 1, 0, 1, 1]), ValueError, "vertices"),
        (lambda: Polygon(None), TypeError, "vertices"),
        (lambda: Polygon(TRIANGLE, 3), TypeError, "holes"),
        (lambda: Compound(Circle(0, 0, 1)), TypeError, "parts"),
        (lambda: intersects(Circle(0, 0, 1), (0, math.nan)), ValueError, "finite"),
        (Shape, TypeError, "abstract"),
    ],
)
def test_bad_outlines_and_parts(make, error, message):
    with pytest.raises(error, match=message):
        make()


def test_the_limits_themselves_are_accepted():
    assert intersects(OBB(1e50, -1e50, 1e50, 1e50, 1e9), Circle(1e50, 0, 1e50))
    assert distance(Point(-1e50, 0), Point(1e50, 0)) == 2e50
    assert intersects(Circle(5e-324, 0, 5e-324), Rect(-1, -1, 2, 2))
