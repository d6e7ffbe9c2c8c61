"""The same functions are run by Python and compiled by Numba."""

import gc
import math
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numba
import numpy as np
import pytest
from numba import njit
from support.children import child_environment
from support.generators import FIELDS, KINDS, mixed_shapes, random_shape, seeded, star_ring
from support.one_pair import QUESTIONS, assert_same_as_python, assert_same_errors, outcome, places

import collide
from collide import Circle, Compound, Point, Polygon, Rect, contact, distance, intersects, raycast

compiled = cache(njit)
TRIANGLE = Polygon([(0, 0), (2, 0), (1, 2)])
BALL = Circle(5, 0, 1)


def assert_agrees(function, *arguments):
    assert outcome(compiled(function), *arguments) == outcome(function, *arguments)


@pytest.mark.parametrize("question", QUESTIONS, ids=lambda question: question.__name__)
def test_every_pair_of_kinds_has_pythons_bits(question):
    assert_same_as_python(compiled(question), question)
    assert len(compiled(question).signatures) == 1


def test_bad_values_raise_pythons_errors():
    assert_same_errors(compiled)


def test_options_that_cannot_be_used_raise_pythons_errors():
    def misuse(case):
        if case == 0:
            return intersects(BALL, BALL, touching=False, margin=1)
        if case == 1:
            return raycast(BALL, (0, 0), (0, 0)) is None
        return collide.sweep(BALL, (1, 0), BALL, turn=1) is None

    for case in range(3):
        assert outcome(misuse, case).startswith("ValueError")
        assert_agrees(misuse, case)


def test_an_error_can_be_caught_in_compiled_code():
    def radius_or_zero(shape, radius):
        try:
            return distance(shape.at(radius, 0), Circle(9, 0, radius))
        except Exception:
            return 0.0

    for radius in (1.0, -1.0, math.nan, 2.0):
        assert_agrees(radius_or_zero, TRIANGLE, radius)


def test_points_numbers_and_keywords_in_every_form():
    def forms(shape, point, row, count):
        return (
            intersects(b=row, a=shape),
            distance(point, (count, np.float32(0.1))),
            raycast(shape, direction=row, origin=point, max_distance=count),
            collide.sweep(row, point, shape, pivot=None),
            Circle(radius=count, y=True, x=1e40),
            shape.at(angle=count),
            shape.at(*(1, 2.5)),
        )

    row = np.array([[1, 0], [1, 0]], np.int32)[:, 0]
    assert_agrees(forms, TRIANGLE, Point(-1, -0.5), row, 7)
    with pytest.raises(ValueError, match="pair of numbers"):
        compiled(forms)(TRIANGLE, Point(0, 0), np.ones((3, 2), np.int32)[:, 0], 7)
    with pytest.raises(TypeError, match="must be a Point"):
        compiled(forms)(TRIANGLE, BALL, row, 7)


def test_results_read_as_they_do_in_python():
    def read(a, b):
        found, hit = contact(a, b), raycast(b, (-9, 0.5), (1, 0))
        if not found or hit is None:
            return [-1.0]
        normal, depth, points = found
        min_x, _, _, _ = a.bounds
        numbers = [normal[1], depth, found.depth, found[1], float(len(points)), points[-1][0]]
        for x, y in found.points:
            numbers += [x, y]
        return numbers + [
            hit.distance,
            hit.point[0],
            hit[2][0],
            float(hit.index),
            min_x,
            a.bounds[3],
        ]

    for b in (Rect(0.5, -1, 1, 1.6), Circle(0, 0, 1), BALL):
        assert_agrees(read, TRIANGLE, b)


def test_fields():
    def fields(s):
        return (
            s[0].x,
            s[1].y,
            s[1].radius,
            s[2].width,
            s[3].height,
            s[3].angle,
            s[4].x1,
            s[4].y1,
            s[5].x2,
            s[5].y2,
            s[5].radius,
        )

    rng = seeded("fields")
    shapes = tuple(random_shape(rng, kind) for kind in FIELDS)
    assert_agrees(fields, shapes)
    with pytest.raises(AttributeError, match="no attribute 'x'"):
        compiled(fields)((TRIANGLE, *shapes[1:]))


def test_global_shapes():
    assert_agrees(lambda x: (distance(TRIANGLE.at(x), BALL), TRIANGLE, BALL), 0.5)


def test_a_shape_lives_while_compiled_code_holds_it_and_no_longer():
    @njit
    def hold(shape):
        return numba.typed.List([shape, shape.at(1, 2, 3)])

    nested = Compound([Compound([TRIANGLE, BALL]), Rect(0, 0, 1, 1)])
    text, references = repr(nested.at(1, 2, 3)), sys.getrefcount(nested)
    held = hold(nested)
    assert held[0] is nested
    assert sys.getrefcount(nested) == references + 1
    del held
    assert sys.getrefcount(nested) == references

    held = hold(nested)
    del nested, held[0]
    gc.collect()
    others = mixed_shapes(seeded("reuse"), 200)  # these would take over memory that was freed
    assert repr(held[0]) == text
    assert len(others) == 200


@pytest.mark.measures_memory
def test_placed_shapes_are_freed():
    resource = pytest.importorskip("resource")
    polygon = Polygon.regular(0, 0, 1, 32)

    @njit
    def wander(shape, steps):
        for _ in range(steps):
            shape = shape.at(1, 0)
        return shape.bounds[0]

    wander(polygon, 1)
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    assert wander(polygon, 1_000_000) == 999_999  # a leak would be over 700 MB
    assert resource.getrusage(resource.RUSAGE_SELF).ru_maxrss < 1.2 * before


def depths(scene, robot, poses):
    found = np.zeros(len(poses))
    for i in range(len(poses)):
        touch = contact(scene, robot.at(poses[i, 0], poses[i, 1], poses[i, 2]))
        if touch is not None:
            found[i] = touch.depth
    return found


def test_threads_share_a_scene_that_has_no_index_yet():
    def arguments():
        rng = seeded("threads")
        scene = Compound(mixed_shapes(rng, 100, spread=15, kinds=KINDS))
        return scene, Polygon(star_ring(rng, 7)), rng.uniform(-15, 15, (500, 3))

    expected, shared = depths(*arguments()), arguments()
    without_gil = njit(depths, nogil=True)
    with ThreadPoolExecutor(3) as pool:
        for found in pool.map(lambda _: without_gil(*shared), range(3)):
            assert found.tolist() == expected.tolist()
    assert 100 < np.count_nonzero(expected) < 500


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer")
def test_ctrl_c_stops_a_loop_of_long_queries():
    @njit
    def spin(a, b, steps):
        return sum([distance(a, b.at(0, step * 1e-9)) for step in range(steps)])

    ring = Polygon.regular(0, 0, 1, 2000)
    outer = collide.Polyline(2 * ring.vertices)
    spin(ring, outer, 1)
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.05)
        with pytest.raises(KeyboardInterrupt):
            spin(ring, outer, 100_000)
    finally:
        signal.signal(signal.SIGALRM, previous)


def test_running_out_of_memory_is_a_memory_error():
    function = compiled(places)
    expected = function(TRIANGLE, BALL, 1.0, 2.0, 3.0)
    collide._core.ration_allocations(1)
    try:
        with pytest.raises(MemoryError, match="cannot allocate"):
            function(TRIANGLE, BALL, 1.0, 2.0, 3.0)
    finally:
        collide._core.ration_allocations(None)
    assert function(TRIANGLE, BALL, 1.0, 2.0, 3.0) == expected


@pytest.mark.parametrize(
    ("function", "argument", "complaint"),
    [
        (lambda a: collide.pairs(a), BALL, "pairs is not supported.* These are: Point, Circle"),
        (lambda a: Polygon(a), np.zeros((3, 2)), "Polygon is not supported.* Make it in Python"),
        (lambda a: a.vertices, TRIANGLE, "vertices is not supported"),
        (lambda a: a.at(scale=2), BALL, r"the call is at\(x=0, y=0, angle=0\).*'scale'"),
        (lambda a: intersects(a, a, workers=2), BALL, "unexpected keyword argument 'workers'"),
        (lambda a: intersects(BALL, a), np.zeros((3, 2)), "b of intersects must be one shape"),
        (lambda a: Circle(a, 0, 1), np.zeros(3), "x of Circle must be one real number"),
        (lambda a: intersects(a, a), collide.Circles([0], 0, 1), "Circles is not supported"),
        (lambda a: len(a), collide.World(), "World is not supported"),
    ],
)
def test_what_is_unsupported_says_so(function, argument, complaint):
    with pytest.raises(numba.TypingError, match=complaint):
        njit(function)(argument)


CACHED = """
import sys
import numpy as np
from collide import Circle, Polygon, distance, intersects
assert "numba" not in sys.modules
from numba import njit, prange

@njit(cache=True)
def touches(radius):
    return intersects(Circle(0, 0, 1), Circle(3, 0, radius))

@njit(cache=True, parallel=True)
def gaps(shape, radii):
    found = np.zeros(len(radii))
    for i in prange(len(radii)):
        found[i] = gap(shape.at(0, 0), i, radii[i])
    return found

@njit(cache=True)
def gap(shape, x, radius):
    try:
        return distance(shape.at(x, 0), Circle(0, 0, radius))
    except Exception:
        return -1.0

print(touches(1.0), touches(2.0))
try:
    touches(-1.0)
except ValueError as error:
    print(error)
print(gaps(Polygon([(2, 0), (3, 1), (3, -1)]), np.array([1.0, -1.0] * 3)).tolist())
print(sum(touches.stats.cache_hits.values()), sum(gaps.stats.cache_hits.values()))
"""


def test_prange_and_the_cache_in_fresh_processes(tmp_path):
    script = tmp_path / "cached.py"
    script.write_text(CACHED)
    environment = child_environment(NUMBA_CACHE_DIR=str(tmp_path), NUMBA_NUM_THREADS="3")
    for cache_hits in ("0 0", "1 1"):
        output = subprocess.check_output([sys.executable, script], text=True, env=environment)
        assert output.splitlines() == [
            "False True",
            "radius must not be negative, but is -1.0",
            "[1.0, -1.0, 3.0, -1.0, 5.0, -1.0]",
            cache_hits,
        ]


def test_fastmath_keeps_the_checks():
    make = njit(lambda x: Circle(x, 0, 1).x, fastmath=True)
    assert make(2.0) == 2
    with pytest.raises(ValueError, match="x must be finite"):
        make(math.nan)


@njit
def edges_that_hit(scene, rows, touching, margin):
    hits = np.empty((len(rows), 4), np.bool_)
    for i, (x1, y1, x2, y2, radius) in enumerate(rows):
        edge, capsule = collide.Segment(x1, y1, x2, y2), collide.Capsule(x1, y1, x2, y2, radius)
        for k, shape in enumerate((Point(x1, y1), Circle(x1, y1, radius), edge, capsule)):
            hits[i, k] = intersects(scene, shape, touching=touching, margin=margin)
    return hits


def scattered(rng):
    return np.c_[rng.uniform(0, 40, (100, 2)), rng.uniform(0, 1.5, 100)]


def on_a_lattice(rng):
    return np.c_[rng.integers(0, 40, (300, 2)), rng.integers(0, 3, 300) / 2]


def in_a_line(rng):
    return scattered(rng) * (1, 0, 0) + (0, 20, 0)


def in_a_heap(rng):
    return np.r_[scattered(rng)[:20], np.c_[rng.normal(20, 1, (2000, 2)), np.full(2000, 0.01)]]


def with_one_far_off(rng):
    return np.r_[scattered(rng), [(1e9, -1e7, 1)]]


@pytest.mark.parametrize("make", [scattered, on_a_lattice, in_a_line, in_a_heap, with_one_far_off])
@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1, 1e9), (2.0**-400, 0), (1e30, -1e33)])
def test_edges_among_discs(make, scale, shift):
    """They have a filter of their own, so most of the edges here touch a disc or all but do."""
    rng = seeded("discs", make.__name__)
    discs, n = make(rng), 1500
    rows = np.c_[rng.uniform(-5, 45, (n, 4)), rng.choice([0, 0.5, 1], n)]
    rows[:, 2:4] = rows[:, :2] + rng.normal(0, 1, (n, 2)) * rng.choice([0, 1e-9, 3, 3, 99], (n, 1))
    rows[:500] = np.round(2 * rows[:500]) / 2
    grazed, angles = rng.choice(discs[:100], 700), rng.uniform(0, 7, 700)
    way = np.c_[np.cos(angles), np.sin(angles)]
    gaps = rng.choice([-1, 1], 700) * 10 ** rng.uniform(-9, -2, 700)
    points = grazed[:, :2] + way * (grazed[:, 2] + rows[-700:, 4] + gaps)[:, None]
    along = way[:, ::-1] * (1, -1) * rng.uniform(0, 2, (700, 1))
    rows[-700:, :4] = np.c_[points - along * rng.integers(0, 2, (700, 1)), points + along]

    scene = Compound(collide.Circles(discs * scale + (shift, shift, 0)))
    rows = rows * scale + (shift, shift, shift, shift, 0)
    shapes = (
        collide.Points(rows[:, :2]),
        collide.Circles(rows[:, [0, 1, 4]]),
        collide.Segments(rows[:, :4]),
        collide.Capsules(rows),
    )
    for touching, margin in ((True, 0.0), (False, 0.0), (True, scale / 2)):
        expected = [intersects(scene, each, touching=touching, margin=margin) for each in shapes]
        assert np.array_equal(edges_that_hit(scene, rows, touching, margin).T, expected)
        assert 0 < expected[3].mean() < 1
