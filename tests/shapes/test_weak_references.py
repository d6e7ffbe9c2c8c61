"""Pickling keeps weak references to large shapes, so those must end with their shape."""

import gc
import pickle
import weakref

import pytest

from collide import Compound, Point, Polygon, Polyline

LARGE = {
    "Polygon": lambda x: Polygon.regular(x, 0, 1, 40),
    "Polyline": lambda x: Polyline([(x, y) for y in range(40)]),
    "Compound": lambda x: Compound([Point(x, y) for y in range(40)]),
}


@pytest.mark.parametrize("make", LARGE.values(), ids=LARGE)
def test_a_weak_reference_ends_with_its_shape(make):
    shape, ended = make(0), []
    reference = weakref.ref(shape, ended.append)
    del shape
    gc.collect()
    assert len(ended) == 1
    assert reference() is None


@pytest.mark.parametrize("make", LARGE.values(), ids=LARGE)
def test_a_pickle_is_not_mistaken_for_an_earlier_shape_at_the_same_address(make):
    assert all(pickle.loads(pickle.dumps(make(x))) == make(x) for x in range(200))
