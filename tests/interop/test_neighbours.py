"""shapely, GeoJSON, pygame and pymunk."""

import json
import math
import subprocess
import sys
import tomllib

import numpy as np
import pygame
import pygame.geometry
import pymunk
import pytest
import shapely
from shapely.geometry import shape as to_shapely
from support.body_files import EXAMPLES, MAKERS, SIZE, document, loaded

import collide
from collide import (
    OBB,
    Body,
    Capsule,
    Circle,
    Compound,
    Fixture,
    Point,
    Points,
    Polygon,
    Polyline,
    Rect,
    Segment,
    as_shape,
    intersects,
    load_bodies,
)

FRAME = Polygon([(0, 0), (4, 0), (4, 4), (0, 4)], [[(1, 1), (1, 3), (3, 3), (3, 1)]])


@pytest.mark.parametrize(
    "text",
    [
        "POINT Z (1 2 3)",
        "MULTIPOINT (1 2, 3 0.5)",
        "LINESTRING (0 0, 4 2)",
        "LINEARRING (0 0, 4 0, 4 4, 0 0)",
        "MULTILINESTRING ((0 0, 2 2, 4 0), (0 4, 4 4))",
        "POLYGON ((0 0, 4 0, 4 4, 0 4, 0 0), (1 1, 1 3, 3 3, 1 1))",
        "MULTIPOLYGON (((0 0, 1 0, 1 1, 0 0)), ((2 2, 4 2, 4 4, 2 2)))",
        "GEOMETRYCOLLECTION (POINT (0 4), GEOMETRYCOLLECTION (POLYGON ((0 0, 3 0, 3 3, 0 0))))",
        *(f"{kind} EMPTY" for kind in ("POINT", "LINESTRING", "POLYGON", "MULTIPOLYGON")),
    ],
)
def test_shapely_geometries_hit_the_same_points(text):
    geometry = shapely.from_wkt(text)
    x, y = np.mgrid[-1:5:0.5, -1:5:0.5]
    hits = intersects(as_shape(geometry), Points(x, y))
    assert np.array_equal(hits, shapely.intersects_xy(geometry, x, y))


@pytest.mark.parametrize(
    "shape",
    [
        Point(1, 2),
        Segment(0, 1, 2, 3),
        Polyline([(0, 0), (1, 1), (2, 0)]),
        FRAME,
        Compound([FRAME, Compound([Point(9, 9)])]),
        Compound([]),
    ],
)
def test_geojson_round_trips(shape):
    assert as_shape(shape) is shape
    assert as_shape(json.dumps(shape.__geo_interface__)) == shape
    assert as_shape(to_shapely(shape)) == shape


def test_boxes_are_polygons_and_round_shapes_have_no_geojson():
    assert to_shapely(Rect(1, 2, 3, 4)).equals(shapely.box(1, 2, 4, 6))
    assert to_shapely(OBB(0, 0, 4, 2, math.pi / 2)).equals(shapely.box(-1, -2, 1, 2))
    for shape in (Circle(0, 0, 1), Capsule(0, 0, 1, 1, 1), Compound([FRAME, Circle(0, 0, 1)])):
        assert not hasattr(shape, "__geo_interface__")


def test_geojson_rings_have_the_inside_on_their_left():
    backward = Polygon(FRAME.vertices[::-1], [FRAME.holes[0][::-1]])
    for shape in (FRAME, backward, backward.at(1e9, 1e9), Rect(0, 0, -2, 3)):
        polygon = to_shapely(shape)
        assert polygon.exterior.is_ccw
        assert not any(hole.is_ccw for hole in polygon.interiors)


def test_features_keep_their_order():
    features = [{"type": "Feature", "geometry": g} for g in (None, FRAME.__geo_interface__)]
    shape = as_shape({"type": "FeatureCollection", "features": features})
    assert shape.parts == (Compound([]), FRAME)


@pytest.mark.parametrize(
    ("item", "message"),
    [
        ({}, "has no 'type'"),
        ({"type": "Circle"}, "'Circle' is not a GeoJSON type"),
        ({"type": "Point", "coordinates": None}, "coordinates must be an array"),
        ({"type": "Point", "coordinates": [0, math.nan]}, "Point: y must be finite"),
        ({"type": "Polygon", "coordinates": [[0, 0], [1, 0], [1, 1]]}, "Polygon: a position"),
        ({"type": "GeometryCollection", "geometries": [3]}, "must be a mapping"),
        ("POINT (1 2)", "not GeoJSON"),
    ],
)
def test_bad_geojson(item, message):
    with pytest.raises(ValueError, match=message):
        as_shape(item)


def test_geojson_that_holds_itself():
    loop = {"type": "Feature"}
    loop["geometry"] = loop
    with pytest.raises(ValueError, match="nested over the limit"):
        as_shape(loop)


def test_pygame():
    assert as_shape(pygame.Rect(1, 2, 3, 4)) == as_shape(pygame.FRect(1, 2, 3, 4))
    assert as_shape(pygame.Rect(1, 2, 3, 4)) == Rect(1, 2, 3, 4)
    assert as_shape(pygame.geometry.Circle(1, 2, 3)) == Circle(1, 2, 3)
    assert as_shape(pygame.geometry.Line(1, 2, 3, 4)) == Segment(1, 2, 3, 4)
    assert as_shape(pygame.Vector2(1, 2)) == as_shape((1, 2)) == Point(1, 2)
    with pytest.raises(TypeError, match=r"as_shape takes .* not tuple"):
        as_shape((1, 2, 3, 4))


def dropped(body, seconds=8):
    """Lets the body fall on a floor at y = 0, and returns its lowest point."""
    space = pymunk.Space()
    space.gravity = (0, -900)
    floor = pymunk.Poly(space.static_body, [(-2000, -99), (2000, -99), (2000, 0), (-2000, 0)])
    floor.friction = 1
    body.position = (0, 300)
    space.add(floor, body, *body.shapes)
    for _ in range(seconds * 120):
        space.step(1 / 120)
    return min(shape.bb.bottom for shape in body.shapes)


def assert_rests_on_the_floor(body):
    assert dropped(body) == pytest.approx(0, abs=0.2)
    assert body.velocity.length < 0.01
    assert abs(body.angular_velocity) < 0.001


@pytest.mark.parametrize("kind", MAKERS)
def test_a_body_comes_to_rest_on_a_floor(kind):
    assert_rests_on_the_floor(loaded(document(kind))["hero"].to_pymunk(*SIZE, anchor=(0.5, 0.5)))


@pytest.mark.parametrize(
    ("file", "name", "width"),
    [
        ("body-editor/vehicles.json", "car", 200),
        ("physics-editor/cocos2dx-planes.plist", "plane2", None),
        ("physics-editor/cocos2d.plist", "crate", None),
        ("physics-editor/p2-concave.json", "player", None),
    ],
)
def test_a_real_body_comes_to_rest_on_a_floor(reference, file, name, width):
    assert_rests_on_the_floor(load_bodies(reference / "bodies" / file)[name].to_pymunk(width))


def test_materials_and_filters():
    triangle, circle = loaded(document("box2d"))["hero"].to_pymunk(scale=2).shapes
    assert sorted(triangle.get_vertices()) == [(-16, -40), (-16, 8), (48, -40)]
    assert (circle.offset, circle.radius) == ((64, -8), 16)
    assert (circle.density, circle.friction, circle.elasticity) == (2, 0.75, 0.25)
    assert circle.filter == pymunk.ShapeFilter(group=4, categories=2, mask=7)
    assert [s.mass for s in loaded(document("chipmunk"))["hero"].to_pymunk().shapes] == [3, 3]
    assert {s.collision_type for s in loaded(document("cocos2dx"))["hero"].to_pymunk().shapes} == {
        9
    }
    plain = loaded(document("body_editor"))["hero"].to_pymunk(64, density=4, friction=0.125)
    assert {(shape.density, shape.friction) for shape in plain.shapes} == {(4, 0.125)}


@pytest.mark.parametrize("field", ["collision_categories", "collision_mask"])
def test_each_zero_of_cocos2d_means_all(field):
    root = document("cocos2d")
    root["bodies"]["hero"]["fixtures"][0][field] = 0
    triangle, _ = loaded(root)["hero"].to_pymunk().shapes
    expected = (2, 2**32 - 1) if field == "collision_mask" else (2**32 - 1, 7)
    assert (triangle.filter.categories, triangle.filter.mask) == expected


def test_concave_pieces_are_cut_and_share_their_fixtures_mass():
    shapes = Body("frame", [Fixture((FRAME,), mass=6)]).to_pymunk().shapes
    assert sum(shape.area for shape in shapes) == 12
    assert [shape.density for shape in shapes] == pytest.approx([0.5] * len(shapes))


def with_settings(**settings):
    root = document("cocos2dx")
    root["bodies"]["hero"] |= settings
    return loaded(root)["hero"]


def test_body_settings():
    fixed = with_settings(is_dynamic=False)
    assert fixed.to_pymunk().body_type == pymunk.Body.STATIC
    assert_rests_on_the_floor(fixed.to_pymunk(body_type=pymunk.Body.DYNAMIC))
    assert dropped(with_settings(affected_by_gravity=False).to_pymunk(), 1) == 288
    assert dropped(with_settings(velocity_limit=10.0).to_pymunk(), 1) == pytest.approx(278, abs=0.2)
    assert 150 < dropped(with_settings(linear_damping=8.0).to_pymunk(), 1) < 250
    upright = with_settings(allows_rotation=False).to_pymunk(64, 32, anchor=(5, 5))
    upright.apply_impulse_at_local_point((9, 0), (0, 99))
    dropped(upright, 2)
    assert (upright.angle, upright.mass) == (0, pytest.approx(2 * (384 + 64 * math.pi)))


@pytest.mark.parametrize(
    "fixture",
    [
        Fixture((FRAME,), density=0, friction=-1),
        Fixture((Polyline([(0, 0), (40, 0), (40, 9)]),)),
        Fixture((Rect(0, 0, 0, 0),), mass=1),
    ],
)
def test_bodies_without_mass_or_area_can_be_simulated(fixture):
    body = Body("odd", [fixture]).to_pymunk()
    assert body.mass > 0
    assert math.isfinite(dropped(body, 1))


def test_the_mass_is_known_before_the_body_joins_a_space():
    def state():
        return body.mass, body.moment, *body.center_of_gravity, *body.local_to_world((0, 0))

    body, space = loaded(document("matter"))["hero"].to_pymunk(), pymunk.Space()
    before = state()
    space.add(body, *body.shapes)
    assert state() == pytest.approx(before)
    assert body.position == pytest.approx((0, 0))


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)


def test_neighbours_are_not_imported_until_used():
    done = python(
        "import sys, collide, collide.cli\n"
        f"collide.load_bodies({str(EXAMPLES / 'bodies.json')!r})['ship']._repr_svg_()\n"
        "collide.as_shape((1, 2)), collide.trace, collide.plot.draw\n"
        "optional = {'PIL', 'contourpy', 'matplotlib', 'pygame', 'pymunk', 'shapely', 'tqdm'}\n"
        "print(optional & set(sys.modules))"
    )
    assert done.stdout == "set()\n", done.stderr


@pytest.mark.parametrize(
    ("module", "extra", "use"),
    [
        ("PIL", "trace", lambda: collide.trace(EXAMPLES / "rock.png")),
        ("contourpy", "trace", lambda: collide.trace(np.ones((2, 2), bool))),
        ("matplotlib", "plot", lambda: collide.plot.draw(FRAME)),
        ("pymunk", "pymunk", lambda: Body("frame", [FRAME]).to_pymunk()),
    ],
)
def test_a_missing_extra_says_what_to_install(monkeypatch, module, extra, use):
    monkeypatch.setitem(sys.modules, module, None)
    monkeypatch.delitem(sys.modules, "collide._interop.pymunk", raising=False)
    project = tomllib.loads((EXAMPLES.parent / "pyproject.toml").read_text("utf-8"))["project"]
    packages = " ".join(name.partition(">")[0] for name in project["optional-dependencies"][extra])
    with pytest.raises(ImportError, match=rf"pip install {packages} .*collide2d\[{extra}\]"):
        use()
