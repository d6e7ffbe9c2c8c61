"""Every later release must open data/release_0_1.pickle. Never write that file again.

It holds `everything()` as release 0.1 pickled it, with protocol 4.
"""

import pickle
from pathlib import Path

import numpy as np
import pytest

import collide
from collide import OBB, Capsule, Circle, Compound, Point, Polygon, Polyline, Rect, Segment, World

DATA = Path(__file__).parents[1] / "data"
TRIANGLE = [(0, 0), (9, 0), (0, 9)]
SHAPES = [
    Point(0.1, -2),
    Circle(1, 2, 3),
    Rect(1, 2, -3, 4),
    OBB(1, 2, 3, 4, 0.5),
    Segment(1, 2, 3, 4),
    Capsule(1, 2, 3, 4, 0.25),
    Polygon(TRIANGLE),
    Polygon(TRIANGLE, [[(1, 1), (2, 1), (1, 2)]]),
    Polyline(TRIANGLE),
    Compound([]),
    Compound([Circle(0, 0, 1), Compound([Point(5, 5), Rect(0, 0, 1, 1)])]),
]


def arrays():
    fields = np.arange(30).reshape(2, 3, 5) / 4
    return [
        collide.Points(fields[..., :2]),
        collide.Circles([1, 2, 3], [[4], [5]], 0.5),
        collide.Rects(fields[..., :4], where=[True, False, True]),
        collide.OBBs(fields),
        collide.Segments(fields[0, :, :4]),
        collide.Capsules(fields.astype(np.float32)),
        collide.Polygons(np.array([TRIANGLE, TRIANGLE[::-1]])),
        collide.Shapes(SHAPES),
        Polygon(TRIANGLE).at([1, 2], 3, [0, 0.5]),
    ]


def world_between_steps():
    world = World()
    ids = world.add(SHAPES, x=np.arange(len(SHAPES)), angle=0.25)
    world.add([Rect(0, 0, 9, 1), Rect(0, 1, 9, 1)], group=1 + 2**63, mask=3, static=True)
    last = world.add(Circle(0, 0, 4))
    world.regroup(ids[2], mask=2)
    world.step()
    world.remove([ids[1], last])
    world.move(ids[3], 1, 0, 1)
    return world


def everything():
    return {"shapes": SHAPES, "arrays": arrays(), "world": world_between_steps()}


@pytest.fixture(params=["stored", 2, pickle.HIGHEST_PROTOCOL])
def opened(request):
    if request.param == "stored":
        if np.__version__.startswith("1."):
            pytest.skip("NumPy 1 cannot open the arrays that NumPy 2 pickles")
        return pickle.loads((DATA / "release_0_1.pickle").read_bytes())
    return pickle.loads(pickle.dumps(everything(), request.param))


def test_shapes(opened):
    assert opened["shapes"] == SHAPES


def test_arrays(opened):
    for array, expected in zip(opened["arrays"], arrays(), strict=True):
        assert (type(array), array.shape) == (type(expected), expected.shape)
        assert list(array.ravel()) == list(expected.ravel())


def observations(world):
    shapes = [(id, world.shape(id), world.pose(id)) for id in world]
    events = [rows.tolist() for rows in world.step()]
    return shapes, events, world.query(Circle(0, 0, 99), mask=2**63).tolist(), world.add(SHAPES[0])


def test_world(opened):
    assert observations(opened["world"]) == observations(world_between_steps())
