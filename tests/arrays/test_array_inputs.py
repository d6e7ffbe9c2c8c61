"""NumPy arrays as they come: each gives the right answer or a clear error, and is not copied."""

import tracemalloc

import numpy as np
import pytest
from support.answers import WITH_CONTAINS, assert_same
from support.generators import ARRAY_TYPES, FIELDS, PRIMITIVES, seeded

from collide import (
    OBB,
    Circles,
    Compound,
    OBBs,
    Points,
    Polygon,
    Polygons,
    Polyline,
    Rects,
    Shapes,
    closest_points,
    contact,
    contains,
    distance,
    intersects,
)

TARGET = OBB(3, 3, 9, 5, 0.4)
TRIANGLE = Polygon([(0, 0), (2, 0), (0, 1)])
# Each wraps a (..., 6) array.
WRAPPERS = {
    **{
        kind.__name__: lambda a, kind=kind: ARRAY_TYPES[kind](a[..., : len(FIELDS[kind])])
        for kind in PRIMITIVES
    },
    "fields": lambda a: OBBs(*(a[..., i] for i in range(5))),
    "Polygons": lambda a: Polygons(a.reshape(*a.shape[:-1], 3, 2)),
    "Placed": lambda a: TRIANGLE.at(a[..., 0], a[..., 1], a[..., 2]),
}
every_wrapper = pytest.mark.parametrize("wrap", WRAPPERS.values(), ids=WRAPPERS)


def read_only(values):
    return np.frombuffer(values.tobytes()).reshape(values.shape)


def unaligned(values):
    return np.frombuffer(b"\0" + values.tobytes(), offset=1).reshape(values.shape)


def in_packed_records(values):
    records = np.zeros(values.shape, dtype=[("flag", "u1"), ("value", "f8")])
    records["value"] = values
    return records["value"]


LAYOUTS = {
    "read-only": read_only,
    "unaligned": unaligned,
    "packed records": in_packed_records,
    "Fortran": np.asfortranarray,
    "negative strides": lambda values: np.flip(np.flip(values).copy()),
    "gaps": lambda values: np.repeat(np.repeat(values, 2, axis=0), 3, axis=-1)[::2][..., ::3],
    "masked": np.ma.array,
    **{
        dtype: lambda values, dtype=dtype: values.astype(dtype)
        for dtype in (">f8", ">i4", "f4", "f2", "longdouble", "i8", "i1", "u8", "object")
    },
}


def whole_numbers(*shape):
    return seeded("inputs").integers(0, 9, shape).astype(float)


def assert_same_answers(array, expected):
    assert_same(array.bounds, expected.bounds)
    for name, query in WITH_CONTAINS.items():
        assert_same(query(TARGET, array), query(TARGET, expected), name)
    assert_same(intersects(array, array[::-1]), intersects(expected, expected[::-1]))


@every_wrapper
@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_any_layout_and_real_dtype(wrap, layout):
    for values in (whole_numbers(150, 6), whole_numbers(5, 31, 6)):
        assert_same_answers(wrap(layout(values)), wrap(values))


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_packed_rows_and_vertices_in_any_layout(layout):
    for kind in PRIMITIVES:
        values = whole_numbers(150, len(FIELDS[kind]))
        assert_same_answers(ARRAY_TYPES[kind](layout(values)), ARRAY_TYPES[kind](values))
    rings = whole_numbers(9, 30, 2)
    assert_same_answers(Polygons(layout(rings)), Polygons(rings))
    for make in (Polygon, Polyline, Polygon.hull):
        assert make(layout(rings[0])) == make(rings[0].tolist())
    assert distance(layout(rings[0, 0]), TARGET) == distance(tuple(rings[0, 0]), TARGET)


@every_wrapper
@pytest.mark.parametrize("source", [(6,), (150, 1), (1, 150, 6), ()], ids=str)
def test_zero_strides(wrap, source):
    values = np.broadcast_to(whole_numbers(*source), (2, 150, 6))
    assert_same_answers(wrap(values), wrap(values.copy()))


@every_wrapper
@pytest.mark.parametrize("shape", [(0,), (3, 0), (0, 3)], ids=str)
def test_empty_arrays(wrap, shape):
    array = wrap(np.zeros((*shape, 6)))
    assert array.bounds.shape == (*shape, 4)
    assert Compound(array) == Compound([])
    for query in WITH_CONTAINS.values():
        assert query(array, TARGET, workers=2).shape[: len(shape)] == shape


def test_lists():
    values = whole_numbers(20, 3, 2)
    assert_same_answers(Polygons(values.tolist()), Polygons(values))
    assert_same_answers(Points(values.tolist()), Points(values))
    assert_same_answers(
        Circles(range(4), (1, 2, 3, 4), True), Circles([0, 1, 2, 3], [1, 2, 3, 4], 1)
    )
    for make in (*ARRAY_TYPES.values(), Polygons, Shapes):
        assert intersects(make([]), TARGET).shape == (0,)


def test_arrays_with_no_axes():
    for array in (Rects(np.array([1.0, 2, 3, 4])), Circles(np.array(1), 2, 3)):
        assert array.shape == ()
        for name, query in WITH_CONTAINS.items():
            assert_same(query(array, TARGET), query(array[()], TARGET), name)
    assert TRIANGLE.at(np.array(1.0), np.float32(2)) == TRIANGLE.at(1, 2)


def test_float32_is_widened_exactly():
    assert Points(np.float32([[0.1, 0]]))[0].x == float(np.float32(0.1))


def test_masked_entries_make_rows_absent():
    values = np.ma.array(np.ones((3, 6)))
    values[1, 0] = np.ma.masked
    for wrap in WRAPPERS.values():
        assert intersects(wrap(values), TARGET).tolist() == [True, False, True]
    where = np.ma.array([True, True, False], mask=[True, False, False])
    assert intersects(Points(np.ones((3, 2)), where=where), TARGET).tolist() == [False, True, False]
    with pytest.raises(ValueError, match=r"vertices\[1\]"):
        Polygon(values[:, :2])


@every_wrapper
@pytest.mark.parametrize("dtype", [complex, str, bytes, "timedelta64[s]"])
def test_other_dtypes_are_refused(wrap, dtype):
    with pytest.raises(TypeError, match="real number"):
        wrap(np.ones((2, 6), dtype=int).astype(dtype))


CHANGES = {
    "shrunk": lambda values: values.resize((2, *values.shape[1:]), refcheck=False),
    "grown": lambda values: values.resize((5000, *values.shape[1:]), refcheck=False),
    "flattened": lambda values: values.resize((values.size, 1), refcheck=False),
    "retyped": lambda values: values.__setstate__(values.astype("f4").__reduce__()[2]),
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
@pytest.mark.parametrize(
    ("wrap", "tail"),
    [
        (Circles, (3,)),
        (Polygons, (4, 2)),
        (lambda x: Points(x, 0), ()),
        (lambda x: TRIANGLE.at(x=x), ()),
    ],
)
def test_an_array_resized_after_wrapping_is_refused(change, wrap, tail):
    values = np.ones((200, *tail))
    array = wrap(values)
    change(values)
    readers = [lambda query=query: query(array, TARGET) for query in WITH_CONTAINS.values()]
    readers += [
        lambda: array.bounds,
        lambda: array[199],
        lambda: array[1:],
        lambda: Compound(array),
    ]
    for read in readers:
        with pytest.raises(ValueError, match="changed"):
            read()


def test_a_mask_resized_after_wrapping_is_refused():
    present = np.ones(200, dtype=bool)
    points = Points(np.ones((200, 2)), where=present)
    present.resize(2, refcheck=False)
    with pytest.raises(ValueError, match="changed"):
        intersects(points, TARGET)


def test_an_array_given_new_memory_is_read_afresh():
    values = np.ones((200, 2))
    points = Points(values)
    values.__setstate__(np.full((200, 2), 99.0).__reduce__()[2])
    assert not intersects(points, TARGET).any()


@every_wrapper
@pytest.mark.parametrize("query", [intersects, contains, distance, closest_points, contact])
def test_float64_input_takes_under_a_megabyte_beyond_the_result(wrap, query):
    """One copied column of these would be 1.2 MB."""
    values = np.ones((150_000, 6))
    values[100:, 0::2] = 50
    tracemalloc.start()
    try:
        result = query(TARGET, wrap(values))
        with_result, peak = tracemalloc.get_traced_memory()
        del result
        result_size = with_result - tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    assert result_size >= len(values)
    assert peak - result_size < 1e6
