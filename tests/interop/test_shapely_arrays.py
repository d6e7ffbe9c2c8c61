import numpy as np
import pytest
import shapely

from collide import Circle, Compound, Shapes, as_shape, overlap_area

TEXTS = [
    "POLYGON ((0 0, 9 0, 9 9, 0 9, 0 0), (1 1, 2 1, 2 2, 1 1), (4 4, 6 4, 6 6, 4 4))",
    "POINT (1 2)",
    "POLYGON EMPTY",
    "LINESTRING (0 0, 1 1, 2 0)",
    "POLYGON Z ((0 0 5, 3 0 5, 0 3 5, 0 0 5))",
    "MULTIPOLYGON (((0 0, 1 0, 0 1, 0 0)), ((5 5, 6 5, 5 6, 5 5)))",
]


def test_shapes_converts_each_geometry_as_as_shape_does():
    geometries = shapely.from_wkt(TEXTS)
    expected = list(map(as_shape, geometries))
    assert list(Shapes(geometries)) == list(Shapes(list(geometries))) == expected
    assert (
        Shapes(geometries.reshape(2, 3)).area.tolist()
        == shapely.area(geometries).reshape(2, 3).tolist()
    )
    assert list(Shapes([geometries[1], None, Circle(0, 0, 1)]))[1:] == [
        Compound([]),
        Circle(0, 0, 1),
    ]


def test_as_shape_makes_one_compound():
    lanes = shapely.box(0, [0, 3, 6], 50, [3, 6, 9])
    assert as_shape(lanes) == as_shape(list(lanes)) == Compound(list(map(as_shape, lanes)))
    assert overlap_area(as_shape(lanes), Circle(9, 4, 2)) == Circle(9, 4, 2).area
    assert as_shape(lanes[:0]) == Compound([])


def test_bad_items_are_refused():
    with pytest.raises(TypeError, match="an item of Shapes"):
        Shapes([shapely.Point(0, 0), "lane"])
    with pytest.raises(ValueError, match="inf"):
        Shapes([shapely.Polygon([(0, 0), (1, 0), (np.inf, 1)])])
