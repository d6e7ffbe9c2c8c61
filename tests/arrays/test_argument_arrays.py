"""The arrays that are not shapes (rays, motions, poses, ids and masks) also work as they come."""

import numpy as np
import pytest
from support.fixed_scene import as_bytes
from test_array_inputs import LAYOUTS, TARGET, TRIANGLE, whole_numbers

from collide import (
    Circles,
    Compound,
    Intersection2D,
    Points,
    World,
    as_shape,
    pairs,
    raycast,
    sweep,
)

ROWS = 150


def filled_world():
    world = World()
    world.add(Circles(np.arange(ROWS) % 12 * 2, np.arange(ROWS) // 12 * 2, 0.8))
    return world


def after_moving(a):
    world = filled_world()
    world.move(world.ids[: len(a)], a[:, 0], a[:, 1], a[:, 2])
    return [world.pose(world.ids), world.pairs()]


def after_adding(a):
    world = World()
    world.add(TRIANGLE, x=a[:, 0], y=a[:, 1], angle=a[:, 2])
    return [world.pose(world.ids), world.pairs()]


# Each takes a (rows, 6) array of whole numbers from 1 up.
USES = {
    "raycast": lambda a: raycast(TARGET, a[:, :2], a[:, 2:4], a[:, 4]),
    "sweep": lambda a: sweep(TRIANGLE.at(-6, -6), a[:, :2], TARGET, turn=a[:, 2], pivot=a[:, 4:]),
    "pairs": lambda a: [pairs(Circles(a[:, :3]), Points(a[:, 3:5]))],
    "cocos": lambda a: [Intersection2D.circleCircle(Points(a[:, :2]), a[:, 2], (9, 9), a[:, 3])],
    "world rays": lambda a: filled_world().raycast(a[:, :2], a[:, 2:4], a[:, 4]),
    "world sweeps": lambda a: filled_world().sweep(TRIANGLE.at(-4, -4), a[:, :2]),
    "world move": after_moving,
    "world add": after_adding,
}
RAY_USES = ["raycast", "world rays"]
every_use = pytest.mark.parametrize("use", USES.values(), ids=USES)


@every_use
@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_any_layout_and_real_dtype(use, layout):
    values = whole_numbers(ROWS, 6) + 1
    assert as_bytes(use(layout(values))) == as_bytes(use(values))


@every_use
def test_zero_strides(use):
    values = np.broadcast_to(whole_numbers(6) + 1, (ROWS, 6))
    assert as_bytes(use(values)) == as_bytes(use(values.copy()))


@every_use
def test_no_rows(use):
    assert {len(answer) for answer in use(np.empty((0, 6)))} <= {0, ROWS}


@pytest.mark.parametrize("name", sorted(USES.keys() - {"pairs", "cocos", *RAY_USES}))
def test_a_masked_number_is_refused(name):
    values = np.ma.array(np.ones((3, 6)))
    values[1] = np.ma.masked
    with pytest.raises(ValueError, match=r"nan"):
        USES[name](values)


@pytest.mark.parametrize("name", RAY_USES)
def test_a_masked_ray_is_a_miss(name):
    values = np.ma.array(np.ones((3, 6)))
    values[1] = np.ma.masked
    distances, wanted = USES[name](values)[0], USES[name](values.data)[0]
    assert distances.tolist() == [wanted[0], np.inf, wanted[2]]


INTEGER_LAYOUTS = {
    **{dtype: lambda ids, dtype=dtype: ids.astype(dtype) for dtype in (">i8", "i4", "u1", "u8")},
    "list": np.ndarray.tolist,
    "unaligned": lambda ids: np.frombuffer(b"\0" + ids.tobytes(), ids.dtype, offset=1),
    "negative strides": lambda ids: ids[::-1].copy()[::-1],
    "gaps": lambda ids: np.repeat(ids, 3)[::3],
    "masked": np.ma.array,
}


@pytest.mark.parametrize("layout", INTEGER_LAYOUTS.values(), ids=INTEGER_LAYOUTS)
def test_ids_and_masks_in_any_layout(layout):
    def answers(ids):
        world = filled_world()
        world.move(ids, 5, 5)
        world.regroup(ids, group=ids, mask=ids)
        found = [world.pairs(), *world.raycast([(5, 5)] * len(ids), (1, 0), ignore=ids)]
        world.remove(ids)
        return [*found, world.add(TRIANGLE, group=ids), world.ids, world.pairs()]

    ids = np.arange(3, 90, 7, dtype=np.int64)
    assert as_bytes(answers(layout(ids))) == as_bytes(answers(ids))


def test_a_masked_integer_is_refused():
    world, values = filled_world(), np.ma.array([1, 2], mask=[False, True])
    with pytest.raises(ValueError, match="ids must have no masked entries"):
        world.remove(values)
    with pytest.raises(ValueError, match="group must have no masked entries"):
        world.add(TRIANGLE, group=values)
    assert len(world) == ROWS


def test_a_query_takes_one_mask():
    with pytest.raises(TypeError, match="mask must be an integer, not ndarray"):
        filled_world().query(TRIANGLE, mask=np.array([1, 2]))


@pytest.mark.parametrize(
    ("make", "nest"),
    [
        (Compound, lambda inner: [inner]),
        (Points, lambda inner: [inner]),
        (World().add, lambda inner: [inner]),
        (as_shape, lambda inner: {"type": "GeometryCollection", "geometries": [inner]}),
    ],
)
def test_endless_nesting_is_refused(make, nest):
    nested = []
    for _ in range(5000):
        nested = nest(nested)
    with pytest.raises((TypeError, ValueError)):
        make(nested)
