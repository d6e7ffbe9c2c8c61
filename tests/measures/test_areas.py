"""`area`, `overlap_area` and `iou`, against rational arithmetic, closed forms and shapely."""

import math
from itertools import product

import numpy as np
import pytest
import shapely
from support.answers import assert_same
from support.area_oracle import common_area
from support.generators import (
    KINDS,
    as_array,
    grid_shape,
    kind_name,
    pick,
    plain_parts,
    random_shape,
    seeded,
    star_ring,
    tile_cells,
    tiles,
)

from collide import (
    OBB,
    Capsule,
    Circle,
    Circles,
    Compound,
    OBBs,
    Polygon,
    Polygons,
    Polyline,
    Rect,
    Rects,
    Segment,
    Shapes,
    intersects,
    iou,
    overlap_area,
)

FILLED = (Rect, OBB, Polygon)
ELL = Polygon([(0, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2)])


def flat_shape(rng, make):
    if rng.random() < 0.6:
        return make(rng, pick(rng, FILLED))
    return Compound([make(rng, pick(rng, (*FILLED, Segment))) for _ in range(rng.integers(4))])


def as_shapely(shape, quarter_segments=256):
    """Circles become polygons of the same area, so the error falls as the cube of their sides."""
    step = math.pi / 2 / quarter_segments
    solids = []
    for part in plain_parts(shape):
        if isinstance(part, Capsule):
            line = shapely.LineString([(part.x1, part.y1), (part.x2, part.y2)])
            solids.append(line.buffer(part.radius, cap_style="flat"))
        if isinstance(part, Capsule | Circle):
            ends = [(part.x, part.y)] if isinstance(part, Circle) else line.coords
            radius = part.radius * math.sqrt(step / math.sin(step))
            solids += [shapely.Point(end).buffer(radius, quarter_segments) for end in ends]
        elif isinstance(part, FILLED):
            solids.append(shapely.make_valid(shapely.geometry.shape(part)))
    return shapely.union_all([solid.buffer(0) for solid in solids])


def test_areas_in_closed_form():
    assert Rect(5, 5, -2, 3).area == OBB(5e6, 0, 2, 3, 1).area == 6
    assert Circle(1, 2, 3).area == 9 * math.pi
    assert Capsule(0, 0, 3, 4, 1).area == 10 + math.pi
    assert Polygon(Rect(0, 0, 4, 4).vertices, [Rect(1, 1, 1, 1).vertices]).area == 15
    assert Polygon([(0, 0), (2, 2), (2, 0), (0, 2)]).area == 2
    assert Compound([Rect(0, 0, 2, 2), Rect(1, 1, 2, 2), Rect(0, 0, 2, 2)]).area == 7
    assert Segment(0, 0, 1, 1).area == Polyline(ELL.vertices).area == Compound([]).area == 0


@pytest.mark.parametrize("make", [grid_shape, random_shape])
def test_flat_shapes_agree_with_rational_clipping(make):
    rng = seeded("flat", make.__name__)
    for _ in range(120 if make is grid_shape else 25):
        a, b = flat_shape(rng, make), flat_shape(rng, make)
        expected = common_area(a, b)
        assert a.area == pytest.approx(common_area(a), abs=1e-13), a
        assert overlap_area(a, b) == pytest.approx(expected, abs=1e-13), (a, b)
        if not intersects(a, b, touching=False):
            assert overlap_area(a, b) == iou(a, b) == 0, (a, b)


@pytest.mark.parametrize("make", [grid_shape, random_shape])
@pytest.mark.parametrize("kind", [Circle, Capsule, Compound], ids=kind_name)
def test_round_shapes_agree_with_shapely(kind, make):
    rng = seeded("round", kind.__name__, make.__name__)
    for other in [Circle, Capsule, Rect, OBB, Polygon, Compound] * 6:
        a, b = make(rng, kind), random_shape(rng, other) if other is Polygon else make(rng, other)
        if make is grid_shape and Polygon in map(type, plain_parts(Compound([a, b]))):
            continue  # shapely has no even-odd fill
        first, second = as_shapely(a), as_shapely(b)
        assert a.area == pytest.approx(first.area, abs=1e-6), a
        assert overlap_area(a, b) == pytest.approx((first & second).area, abs=1e-6), (a, b)


def test_circles_agree_with_closed_forms():
    disc, close = Circle(0, 0, 2), {"rel": 1e-14, "abs": 0}
    lens = 8 * math.pi / 3 - 2 * math.sqrt(3)
    assert overlap_area(disc, disc.at(2, 0)) == pytest.approx(lens, **close)
    assert Compound([disc, disc.at(0, 2)]).area == pytest.approx(8 * math.pi - lens, **close)
    assert overlap_area(disc, Rect(1, -5, 9, 10)) == pytest.approx(lens / 2, **close)
    assert overlap_area(disc, Rect(0, 0, 9, 9)) == pytest.approx(math.pi, **close)
    assert overlap_area(disc, Rect(-2, -2, 4, 4)) == disc.area
    assert overlap_area(Capsule(0, 0, 5, 0, 2), Rect(-2, -2, 4, 4)) == pytest.approx(
        8 + 2 * math.pi, **close
    )
    assert overlap_area(Circle(0, 0, 1e6), ELL.at(-0.3, -0.3)) == pytest.approx(3, **close)
    assert iou(disc, disc) == 1
    assert overlap_area(disc, disc.at(4, 0)) == overlap_area(disc, Rect(2, -1, 1, 2)) == 0


def test_the_two_methods_for_circles_agree():
    """Alone, a circle is integrated along the other's edges. In a compound, it is cut in slabs."""
    rng = seeded("methods")
    for make, other in product([grid_shape, random_shape], [Circle, *FILLED] * 60):
        disc, shape = make(rng, Circle), make(rng, other)
        assert overlap_area(Compound([disc, disc]), shape) == pytest.approx(
            overlap_area(disc, shape), abs=1e-12
        ), (disc, shape)


def test_many_round_parts():
    rng = seeded("crowd")
    crowd = Compound(Circles(*rng.uniform(0, 12, (2, 150)), rng.uniform(0.3, 1.5, 150)))
    assert crowd.area == pytest.approx(as_shapely(crowd, 64).area, rel=1e-6)
    smear = Compound(Circles(np.linspace(0, 1e-3, 100), 0, 1))
    assert smear.area == pytest.approx(math.pi + 2e-3, rel=1e-12)


@pytest.mark.parametrize("offset", [0, 5e6])
@pytest.mark.parametrize("size", [1, 1e-6, 1e4])
def test_iou_of_boxes_that_trip_up_clipping(offset, size):
    for angle in [0, 0.3, math.pi / 4, math.pi / 2, -2.5, 1e-9]:
        box = OBB(offset, -offset, 4 * size, 2 * size, angle)
        assert iou(box, box) == 1
        for width, height, turn, expected in [
            (2, 4, math.pi / 2, 1),
            (4, 2, math.pi, 1),
            (4, 2, 1e-15, 1),
            (4, 2, 1e-7, 1 - 1.25e-7),
            (2, 4, 0, 1 / 3),
            (4, 1, 1e-14, 1 / 2),
        ]:
            other = OBB(offset, -offset, width * size, height * size, angle + turn)
            assert iou(box, other) == iou(other, box) == pytest.approx(expected, abs=1e-12)


def test_far_from_the_origin_nothing_is_lost():
    rng = seeded("far")
    for kinds in product([Circle, Capsule, Rect, Polygon], repeat=2):
        a, b = (grid_shape(rng, kind) for kind in kinds)
        assert overlap_area(a.at(2**22, 2**23), b.at(2**22, 2**23)) == pytest.approx(
            overlap_area(a, b), abs=1e-7
        )
    assert overlap_area(OBB(0, 0, 1e9, 1e9, 1), OBB(1e8, 0, 1e-3, 2e-3, 2)) == pytest.approx(2e-6)


@pytest.mark.parametrize("count", [24, 200, 1500])
def test_large_outlines_agree_with_shapely(count):
    rng = seeded("large", count)
    rings = np.array([star_ring(rng, count, 0.8) + rng.uniform(-1, 1, 2) for _ in range(8)])
    ready = shapely.polygons(rings)
    expected = shapely.area(shapely.intersection(ready[:4], ready[4:]))
    assert overlap_area(Polygons(rings[:4]), Polygons(rings[4:])) == pytest.approx(expected)
    assert Polygons(rings).area == pytest.approx(shapely.area(ready), rel=1e-12)
    assert iou(Polygons(rings), Polygons(rings)) == pytest.approx(1, rel=1e-12)


def test_a_long_ring_that_crosses_itself_is_filled_even_odd():
    rng = seeded("tangled")
    for count, moved in product([9, 17, 300], [0, 7, 8, -1]):
        ring = star_ring(rng, count, 0.9)
        ring[moved] *= -3
        expected = sum(part.area for part in Polygon(ring).convex_parts())
        assert Polygon(ring).area == pytest.approx(expected, rel=1e-12)


def test_tiles_are_one_solid():
    rng = seeded("tiles")
    cells = tile_cells(rng, 30, 0.7)
    level, probe = tiles(cells), OBB(14.2, 15.1, 19, 7, 0.4)
    assert level.area == len(cells)
    assert overlap_area(level, probe) == pytest.approx(
        overlap_area(Rects(*cells.T, 1, 1), probe).sum()
    )
    floor = tiles(np.argwhere(np.ones((30, 25))))
    assert overlap_area(floor, Polygon(probe.vertices)) == pytest.approx(19 * 7, rel=1e-14)


def test_parts_that_nearly_coincide():
    """Rounding their crossings makes new ones."""
    rng = seeded("noise")
    ring = star_ring(rng, 9)
    copies = [Polygon(ring * (1 + rng.uniform(-4e-16, 4e-16, (9, 2)))) for _ in range(12)]
    assert Compound(copies).area == pytest.approx(Polygon(ring).area, rel=1e-13)


def test_a_swept_path_with_millions_of_buried_crossings():
    steps = np.linspace(0, 1, 1500)
    boxes = OBBs(steps, 0.1 * steps, 4, 2, 0.3 + 0.01 * np.sin(40 * steps))
    expected = shapely.union_all(shapely.polygons(boxes.vertices)).area
    assert Compound(boxes).area == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("scale", [1e-100, 1e-30, 1e45])
def test_any_scale(scale):
    a, b = Compound([ELL, OBB(1, 1, 2, 1, 1)]), ELL.at(0.3, 0.4, 0.2)
    assert iou(a.at(scale=scale), b.at(scale=scale)) == pytest.approx(iou(a, b), rel=1e-12)


@pytest.mark.parametrize("make", [grid_shape, random_shape])
@pytest.mark.parametrize("first", KINDS, ids=kind_name)
def test_arrays_have_the_bits_of_single_calls(first, make):
    rng = seeded("rows", first.__name__, make.__name__)
    for second in KINDS:
        a, b = ([make(rng, kind) for _ in range(12)] for kind in (first, second))
        present = rng.random(12) < 0.8
        placed = b[0].at(*rng.integers(-1, 2, (3, 12)))
        assert_same(as_array(a, present).area, present * [shape.area for shape in a])
        for measure in (overlap_area, iou):
            expected = present * list(map(measure, a, b))
            assert_same(measure(as_array(a, present), as_array(b)), expected)
            assert_same(measure(as_array(a), placed), list(map(measure, a, placed)))


@pytest.mark.parametrize("make", [grid_shape, random_shape])
@pytest.mark.parametrize("kinds", list(product([Rect, OBB], repeat=2)))
def test_a_matrix_of_boxes_has_the_bits_of_single_calls(kinds, make):
    rng = seeded("matrix", repr(kinds), make.__name__)
    a, b = (
        [make(rng, kind, 4) for _ in range(count)]
        for kind, count in zip(kinds, (62, 75), strict=True)
    )
    present = rng.random(75) < 0.9
    rows, columns = as_array(a), as_array(b, present)
    for measure in (overlap_area, iou):
        expected = present * [[measure(p, q) for q in b] for p in a]
        assert_same(measure(rows[:, None], columns, workers=2), expected)
        assert_same(measure(rows, columns[:, None]), expected.T)
    halves = np.arange(62).reshape(2, 31, 1), np.arange(74).reshape(2, 1, 37)
    assert_same(iou(rows[halves[0]], columns[halves[1]]), expected[halves])


def test_empty_arrays_and_bad_rows():
    assert iou(OBBs(np.empty((0, 1, 5))), OBBs(np.ones((9, 5)))).shape == (0, 9)
    assert Shapes([]).area.shape == (0,)
    boxes = np.ones((100, 5))
    boxes[7, 2] = np.nan
    for call in (lambda a: iou(a[:, None], a), lambda a: overlap_area(a, ELL), lambda a: a.area):
        with pytest.raises(ValueError, match=r"row \(?7.*width"):
            call(OBBs(boxes))
