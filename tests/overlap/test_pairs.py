"""`pairs` against brute-force `intersects`, over the layouts that choose each broad phase."""

import math

import numpy as np
import pytest
from support.cast_checks import ARRAY_NAMES, FRAMES, arrays_of_every_kind, heading
from support.generators import KINDS, as_array, grid_shape, kind_name, pick, seeded

import collide
from collide import Circle, Circles, Compound, Rect, Rects, intersects, pairs

RULES = [{}, {"touching": False}, {"margin": 0.5}]

# Few enough to test all pairs; indexed; and shared among threads.
COUNTS = [60, 700, 4500]


def in_order(rows):
    return rows[np.lexsort(rows.T[::-1])]


def brute_force(a, b=None, **rule):
    hits = intersects(a[..., :, None], (a if b is None else b)[..., None, :], **rule)
    return np.argwhere(np.triu(hits, 1) if b is None else hits)


def brute_force_of_near(a, b=None, **rule):
    """Quicker for thousands: NumPy first drops the pairs whose bounds are well apart."""
    other, slack = a if b is None else b, 2 * rule.get("margin", 0)
    low, high = np.split(np.ascontiguousarray(other.bounds.T), 2)
    rows = []
    for start in range(0, len(a), 256):
        box = a.bounds[start : start + 256, :, None]
        near = (box[:, 0] - slack <= high[0]) & (low[0] <= box[:, 2] + slack)
        near &= (box[:, 1] - slack <= high[1]) & (low[1] <= box[:, 3] + slack)
        rows.append(np.c_[np.divmod(np.flatnonzero(near), len(other))] + (start, 0))
    i, j = np.concatenate(rows).T
    if b is None:
        i, j = i[i < j], j[i < j]
    return np.c_[i, j][intersects(a[i], other[j], **rule)]


def assert_finds_all(a, b=None, **rule):
    found = pairs(a, b, **rule)
    judge = brute_force_of_near if a.ndim == 1 and len(a) > 300 else brute_force
    assert found.dtype.kind == "i"
    assert np.array_equal(in_order(found), judge(a, b, **rule))
    for workers in (1, 3):
        assert np.array_equal(pairs(a, b, **rule, workers=workers), found)
    return found


def layout(name, rng, count):
    """Centres x and y, and sizes."""
    side = 2.5 * math.sqrt(count)
    (x, y), size = rng.uniform(0, side, (2, count)), rng.uniform(0.5, 3, count)
    cluster, some = rng.integers(4, size=count), rng.random(count) < 0.1
    return {
        "even": (x, y, size),
        "clusters": (x / 2 + 1e7 * (cluster % 2), y / 2 - 1e7 * (cluster // 2), size),
        "outlier": (np.r_[x[1:], 1e40], np.r_[y[1:], -1e45], size),
        "all sizes": (10 * x, 10 * y, 10 ** rng.uniform(-2, 2, count)),
        "one huge": (x, y, np.r_[size[1:], 1e6]),
        "row": (x * side / 6, 0 * y, size),
        "column": (0 * x, y * side / 6, size),
        "diagonal": (x * side / 9, x * side / 9, size),
        "duplicates": tuple(v[rng.integers(count // 10, size=count)] for v in (x, y, size)),
        "crowd": (np.where(some, x / 1e3, x), np.where(some, y / 1e3, y), size / 4),
        "dust in a crowd": (np.where(some, x, x / 1e6), np.where(some, y, y / 1e6), size / 1e6),
        "lattice": (np.round(x / 2), np.round(y / 2), 1 + 0 * size),
        "periodic": (np.round(x / 3) * 4096, np.round(y / 3) * 4096, size),
        "no size": (np.round(x / 3), np.round(y / 3), 0 * size),
    }[name]


LAYOUTS = [
    "even",
    "clusters",
    "outlier",
    "all sizes",
    "one huge",
    "row",
    "column",
    "diagonal",
    "duplicates",
    "crowd",
    "dust in a crowd",
    "lattice",
    "periodic",
    "no size",
]


def sticks(x, y, length, angle):
    dx, dy = heading(angle).T * length / 2
    return x - dx, y - dy, x + dx, y + dy


MAKERS = {
    "circles": lambda x, y, size, angle: Circles(x, y, size / 2),
    "rects": lambda x, y, size, angle: Rects(x, y, size, -size),
    "obbs": lambda x, y, size, angle: collide.OBBs(x, y, size, size / 2, angle),
    "segments": lambda *fields: collide.Segments(*sticks(*fields)),
    "capsules": lambda *fields: collide.Capsules(*sticks(*fields), fields[2] / 8),
}


def scene(rng, name, count, maker):
    return MAKERS[maker](*layout(name, rng, count), rng.uniform(-4, 4, count))


@pytest.mark.parametrize("count", COUNTS)
@pytest.mark.parametrize("name", LAYOUTS)
def test_every_layout(name, count):
    rng = seeded("layout", name, count)
    for maker in MAKERS if count < 1000 else ("circles", "rects", "obbs"):
        assert_finds_all(scene(rng, name, count, maker))
    first, second = (pick(rng, list(MAKERS)) for _ in range(2))
    assert_finds_all(scene(rng, name, count, first), scene(rng, name, count // 2, second))
    assert_finds_all(scene(rng, "even", count // 5, first), scene(rng, name, count, second))


@pytest.mark.parametrize("rule", RULES[1:], ids=str)
@pytest.mark.parametrize("name", LAYOUTS)
def test_every_layout_by_the_other_rules(name, rule):
    rng = seeded("rules", name, rule)
    for maker in MAKERS:
        a, b = scene(rng, name, 350, maker), scene(rng, name, 60, pick(rng, list(MAKERS)))
        assert_finds_all(a, **rule)
        assert_finds_all(b, **rule)
        assert_finds_all(a, b, **rule)


@pytest.mark.parametrize("count", [200, 1200])
@pytest.mark.parametrize("angles", ["parallel", "nearly parallel", "two ways", "any"])
def test_long_thin_shapes(angles, count):
    rng = seeded("needles", angles, count)
    angle = {
        "parallel": np.full(count, math.pi / 4),
        "nearly parallel": rng.normal(2, 0.01, count),
        "two ways": rng.choice([0.7, -0.7], count, p=[0.95, 0.05]),
        "any": rng.uniform(-4, 4, count),
    }[angles]
    x, y = rng.uniform(0, 1000, (2, count)) + pick(rng, (0, 1e9))
    length = rng.uniform(100, 1000, count)
    ends = sticks(x, y, length, angle)
    needles = collide.Segments(*ends), collide.Capsules(*ends, 0.3)
    for shapes in (*needles, collide.OBBs(x, y, length, 0.5, angle)):
        assert_finds_all(shapes, **pick(rng, RULES))
        assert_finds_all(shapes, Circles(y, x, 2), **pick(rng, RULES))
    assert_finds_all(*needles)


def test_thousands_of_long_segments_that_only_touch():
    rng = seeded("touching needles")
    x, along = rng.integers(0, 3000, 4200), rng.integers(0, 4, 4200) * 2000
    segments = collide.Segments(x + along, along, x + along + 2000, along + 2000)
    assert len(assert_finds_all(segments)) > 1000


@pytest.mark.parametrize("count", [40, 400])
@pytest.mark.parametrize("name", ARRAY_NAMES)
def test_every_kind_of_array(name, count):
    rng = seeded("pair kinds", name, count)
    a = arrays_of_every_kind(rng, count, math.sqrt(count) / 2)[name]
    for rule in RULES:
        assert len(assert_finds_all(a, **rule))
    for b in arrays_of_every_kind(rng, count // 2, math.sqrt(count) / 2).values():
        assert_finds_all(a, b, **pick(rng, RULES))


@pytest.mark.parametrize("name", ["Points", "Polygons", "Shapes", "PlacedCompound"])
def test_thousands_of_the_other_kinds(name):
    assert_finds_all(arrays_of_every_kind(seeded("many", name), 4500, 60)[name])


@pytest.mark.parametrize("rule", RULES, ids=str)
@pytest.mark.parametrize("kind", KINDS, ids=kind_name)
def test_shapes_that_touch_exactly_or_have_no_size(kind, rule):
    rng = seeded("grid pairs", kind, rule)
    shapes = as_array([grid_shape(rng, kind).at(*rng.integers(20, size=2)) for _ in range(250)])
    assert_finds_all(shapes, **rule)
    assert_finds_all(shapes[:50], **rule)


@pytest.mark.parametrize(("scale", "offset"), [*FRAMES, (1e45, 0), (1e-45, 0), (0.1, 1e13)])
@pytest.mark.parametrize("count", [8, 25])
def test_neighbours_within_an_ulp_of_touching(scale, offset, count):
    """An index that rounded a box inward would lose some of these."""
    x, y = np.mgrid[:count, :count].reshape(2, -1) * 0.7 * scale + offset
    for shapes in (Rects(x, y, 0.7 * scale, 0.7 * scale), Circles(x, y, 0.35 * scale)):
        assert len(assert_finds_all(shapes))
        assert_finds_all(shapes, touching=False)
    assert len(assert_finds_all(collide.Points(x, y), margin=0.7 * scale))


def test_every_count_up_to_the_first_index():
    rng = seeded("counts")
    for count in range(260):
        assert_finds_all(scene(rng, "even", 260, "obbs")[:count])


def test_a_million_tiles_have_the_known_neighbours():
    side = 1000
    x, y = np.divmod(seeded("million").permutation(side * side), side)
    i, j = pairs(Rects(x, y, 1, 1), workers=2).T
    assert len(i) == 2 * side * (side - 1) + 2 * (side - 1) ** 2
    assert ((i < j) & (abs(x[i] - x[j]) <= 1) & (abs(y[i] - y[j]) <= 1)).all()
    assert np.diff(np.sort(i * side * side + j)).all()


@pytest.mark.parametrize("count", COUNTS)
def test_absent_rows_are_not_read_and_hit_nothing(count):
    rng = seeded("where", count)
    fields = np.column_stack(layout("even", rng, count))
    present, everything = rng.random(count) < 0.7, in_order(pairs(Circles(fields)))
    fields[~present] = math.nan
    found = pairs(Circles(fields, where=present))
    assert np.array_equal(in_order(found), everything[present[everything].all(axis=1)])
    assert pairs(Circles(fields, where=np.zeros(count, bool))).shape == (0, 2)


@pytest.mark.parametrize(
    "shape", [(1, 30), (300, 32), (4, 250), (3, 5, 20), (0, 9), (9, 0), (9, 1)]
)
@pytest.mark.parametrize("rule", RULES, ids=str)
def test_leading_axes_are_independent_scenes(shape, rule):
    rng = seeded("scenes", shape, rule)
    x, y, angle = rng.uniform(0, 2 * math.sqrt(shape[-1]), (3, *shape))
    cars = collide.OBBs(x, y, 2, 1, angle, where=rng.random(shape) < 0.8)
    assert assert_finds_all(cars, **rule).shape[1] == len(shape) + 1
    assert_finds_all(cars, Rect(0, 0, 1, 2).at(y[..., :7], x[..., :7], 1), **rule)
    assert_finds_all(cars, Circles(np.arange(5), 2, 1), **rule)


def test_scenes_of_different_layouts_in_one_call():
    rng = seeded("unlike scenes")
    fields = np.array([np.column_stack(layout(name, rng, 400)) for name in LAYOUTS])
    assert_finds_all(Circles(fields))


def test_any_dtype_and_strides():
    fields = np.round(np.column_stack(layout("even", seeded("strides"), 500)))
    expected = pairs(Circles(fields))
    backwards = fields[::-1].copy()[::-1]
    for form in (
        fields.astype(np.int16),
        fields.astype("f4"),
        np.asfortranarray(fields),
        backwards,
    ):
        assert np.array_equal(pairs(Circles(form)), expected)


def test_it_reads_the_live_values():
    fields = np.array([[0.0, 0, 1], [5, 0, 1]])
    balls = Circles(fields)
    assert pairs(balls).shape == (0, 2)
    fields[1, 0] = 2
    assert pairs(balls).tolist() == [[0, 1]]


def test_lists_and_empty_shapes():
    shapes = [Circle(0, 0, 1), Compound([]), Rect(1, 0, 1, 1), Compound([])]
    assert pairs(shapes).tolist() == [[0, 2]]
    assert sorted(pairs(shapes, shapes).tolist()) == [[0, 0], [0, 2], [2, 0], [2, 2]]
    assert pairs([]).shape == pairs(shapes, []).shape == pairs([Compound([])] * 500).shape == (0, 2)


@pytest.mark.parametrize("count", COUNTS)
@pytest.mark.parametrize("workers", [1, 2])
def test_max_pairs_is_the_most_allowed(count, workers):
    shapes = scene(seeded("limit"), "even", count, "circles")
    found = pairs(shapes)
    assert np.array_equal(pairs(shapes, max_pairs=len(found), workers=workers), found)
    with pytest.raises(MemoryError, match="max_pairs"):
        pairs(shapes, max_pairs=len(found) - 1, workers=workers)


@pytest.mark.parametrize("count", [*COUNTS, 20_000])
@pytest.mark.parametrize("bad", [math.nan, math.inf, -1, 1e51])
def test_a_bad_value_is_refused_by_field_and_row(count, bad):
    fields = np.column_stack(layout("even", seeded("bad"), count))
    good = Circles(fields.copy())
    fields[count - 7, 2] = bad
    for arguments in ([Circles(fields)], [good, Circles(fields)], [Circles(fields), good]):
        with pytest.raises(ValueError, match=f"(?=.*radius)(?=.*{count - 7})"):
            pairs(*arguments, workers=2)


def test_bad_arguments_are_refused():
    balls = Circles(np.zeros((3, 4, 3)))
    for options in (
        {"margin": -1},
        {"margin": 1, "touching": False},
        {"workers": 0},
        {"max_pairs": -1},
    ):
        with pytest.raises(ValueError, match=next(iter(options))):
            pairs(balls, **options)
    with pytest.raises(ValueError, match="broadcast"):
        pairs(balls, balls[:2])
    for wrong in (np.zeros((4, 3)), Circle(0, 0, 1), None):
        with pytest.raises(TypeError):
            pairs(wrong)


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_compound_scene_hits_what_its_parts_hit(name):
    rng = seeded("compound scene", name)
    parts = scene(rng, name, 500, pick(rng, list(MAKERS)))
    probes = scene(rng, name, 500, pick(rng, list(MAKERS)))
    whole = Compound(parts)
    for rule in RULES:
        expected = intersects(parts[:, None], probes, **rule).any(axis=0)
        assert np.array_equal(intersects(whole, probes, **rule), expected)
        assert not intersects(whole, Compound(probes[~expected]), **rule)
        for row in np.flatnonzero(expected)[:3]:
            assert intersects(whole, Compound(probes[~expected | (np.arange(500) == row)]), **rule)


def test_one_side_may_be_a_single_shape():
    ball, balls = Circle(5, 0, 1), Circles([0, 4, 9], 0, 1)
    assert pairs(ball, balls).tolist() == [[0, 1]]
    assert pairs(balls, ball).tolist() == [[1, 0]]
