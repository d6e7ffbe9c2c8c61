"""Loading and placing the bodies of every format."""

import codecs
import io
import json
import math
import pickle
import plistlib

import numpy as np
import pytest
from support.body_files import (
    ANCHOR,
    MAKERS,
    REAL_SPRITES,
    SIZE,
    document,
    encoded,
    intersection_over_union,
    loaded,
    opaque_pixels,
    outline,
    outline_about,
    written,
)

from collide import Body, Circle, Compound, Point, Polyline, Rect, Segment, load_bodies
from collide.cocos import v2

every_kind = pytest.mark.parametrize("kind", MAKERS)
# Each file's own origin, in pixels from the sprite's bottom-left corner.
ORIGINS = {
    "body_editor": (32, 8),
    "cocos2dx": (32, 16),
    "box2d": (16, 24),
    "chipmunk": (16, 24),
    "cocos2d": (0, 0),
    "matter": (0, 32),
    "p2": (0, 32),
}


def test_real_files_have_the_expected_bodies(reference):
    expected = json.loads((reference / "bodies/expected.json").read_text())
    assert len(expected) >= 19
    for file, answers in expected.items():
        bodies = load_bodies(reference / "bodies" / file)
        assert list(bodies) == list(answers)
        for name, answer in answers.items():
            shape = bodies[name].shape()
            circles = sum(isinstance(part, Circle) for part in shape.parts)
            assert (len(shape.parts) - circles, circles) == (answer["pieces"], answer["circles"])
            assert shape.bounds == (answer["extent"] and pytest.approx(answer["extent"], abs=1e-12))


@pytest.mark.parametrize(("file", "name", "image"), REAL_SPRITES)
def test_real_bodies_cover_their_sprites(reference, file, name, image):
    body = load_bodies(reference / "bodies" / file)[name]
    overlap = intersection_over_union(body, opaque_pixels(reference / "bodies" / image))
    assert overlap >= (0.98 if name == "2dx" else 0.85)


@every_kind
def test_placement_about_the_files_origin(kind):
    body = loaded(document(kind))["hero"]
    assert outline(body.shape(64)) == outline_about(*ORIGINS[kind])
    assert body.origin_on_sprite(*SIZE) == ORIGINS[kind]
    assert body.shape() == body.shape(64).at(scale=1 / 64 if kind == "body_editor" else 1)
    assert body.shape().parts == tuple(shape for f in body.fixtures for shape in f.shapes)


@every_kind
@pytest.mark.parametrize("anchor", [(0, 0), (0.5, 0.5), ANCHOR, (-1, 2)])
def test_placement_about_an_anchor(kind, anchor):
    body = loaded(document(kind))["hero"]
    for form in (anchor, list(anchor), np.array(anchor), v2(*anchor)):
        placed = body.shape(*SIZE, anchor=form)
        assert outline(placed) == outline_about(anchor[0] * 64, anchor[1] * 32)


@every_kind
def test_a_size_that_is_needed_is_asked_for(kind):
    body = loaded(document(kind))["hero"]
    with pytest.raises(ValueError, match=r"'hero' needs its sprite's width"):
        body.shape(anchor=(0.1, 0.1))
    with pytest.raises(ValueError, match=r"'hero' needs its sprite's height"):
        body.shape(64, anchor=(0.1, 0.1))


def test_the_files_own_anchor_needs_no_size():
    body = loaded(document("box2d"))["hero"]
    assert body.anchor == ANCHOR
    assert body.shape(anchor=body.anchor) == body.shape()


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"width": 0}, ValueError, "width must be positive"),
        ({"width": 1, "height": math.nan}, ValueError, "height must be positive"),
        ({"width": [64, 32]}, TypeError, "width must be a real number"),
        ({"height": 32}, ValueError, "needs its sprite's width"),
        ({"anchor": 0.5}, TypeError, "anchor must be a pair"),
        ({"anchor": (0, math.inf)}, ValueError, "anchor y must be finite"),
    ],
)
def test_bad_placements(arguments, error, message):
    with pytest.raises(error, match=message):
        loaded(document("body_editor"))["hero"].shape(**arguments)


def test_a_placement_is_built_once_and_many_stay_right():
    body = loaded(document("body_editor"))["hero"]
    assert body.shape(*SIZE, anchor=[0, 1]) is body.shape(*SIZE, anchor=[0, 1])
    assert [body.shape(8 * n).parts[1].radius for n in range(1, 50)] == list(range(1, 50))


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("body_editor", (None,) * 9),
        ("cocos2dx", (2, None, 0.75, 0.25, 2, 7, -4, None, None)),
        ("box2d", (2, None, 0.75, 0.25, 2, 7, -4, False, "part")),
        ("chipmunk", (None, 3, 0.75, 0.25, 7, 7, 4, False, None)),
        ("cocos2d", (None, 3, 0.75, 0.25, 2, 7, "heroes", False, None)),
        ("matter", (2, None, 0.75, 0.25, 2, 7, -4, False, "part")),
        ("p2", (2, None, 0.75, 0.25, 2, 7, None, None, None)),
    ],
)
def test_fixture_fields(kind, expected):
    f = loaded(document(kind))["hero"].fixtures[-1]
    material = (f.density, f.mass, f.friction, f.restitution)
    assert (*material, f.category, f.mask, f.group, f.sensor, f.label) == expected


def test_whole_numbers_may_have_a_point():
    root = document("matter")
    root["hero"]["collisionFilter"]["mask"] = 7.0
    assert loaded(root)["hero"].fixtures[0].mask & 2 == 2


def test_other_fields_keep_the_files_names():
    assert loaded(document("cocos2dx"))["hero"].fixtures[0].properties["tag"] == 9
    assert loaded(document("matter"))["hero"].properties["isStatic"] is False
    assert loaded({**document("cocos2d"), "scale_factor": 2.0}).properties["scale_factor"] == 2


def test_polylines_and_phasers_template():
    root = document("cocos2d")
    root["bodies"]["hero"]["fixtures"][0]["fixture_type"] = "POLYLINE"
    assert loaded(root)["hero"].shape().parts[0] == Polyline([(8, 4), (40, 4), (8, 28), (8, 4)])
    root = document("p2")
    root["hero"][0]["polygons"] = [root["hero"][0].pop("shape")]
    assert outline(loaded(root)["hero"].shape()) == outline_about(0, 32)


@every_kind
def test_ordinary_variants_load_alike(kind, tmp_path):
    name = 'héros "英雄" [{\\'
    root = document(kind, name)
    plain = encoded(root, sort_keys=False)
    text = plain.decode()
    variants = [
        codecs.BOM_UTF8 + plain,
        plain.replace(b"\n", b"\r\n") + b"\r\n",
        encoded(root, sort_keys=True),
        text.replace("UTF-8", "UTF-16").encode("utf-16"),
    ]
    if "metadata" in root:
        spaced = text.replace("0,", "0 , ").replace("{ ", "{").replace("\n", "").encode()
        variants += [spaced, encoded(root, fmt=plistlib.FMT_BINARY)]
    else:
        variants += [b"\n " + encoded(root, indent="\t"), json.dumps(root).encode()]
    path = tmp_path / "données 素材" / "no extension"
    path.parent.mkdir()
    expected = loaded(plain)
    assert list(expected) == [name]
    for variant in variants:
        path.write_bytes(variant)
        assert load_bodies(path) == load_bodies(str(path)) == expected
    assert load_bodies(io.StringIO("\ufeff" + text)) == expected


@every_kind
def test_repeated_names_are_numbered(kind):
    parts = [document(kind, name) for name in ("hero", "twin1", "hero (2)", "twin2")]
    root = parts[0]
    for part in parts[1:]:
        if kind == "body_editor":
            root["rigidBodies"] += part["rigidBodies"]
        else:
            root.get("bodies", root).update(part.get("bodies", part))
    data = encoded(root, sort_keys=False).replace(b"twin1", b"hero").replace(b"twin2", b"hero")
    bodies = loaded(data)
    assert pickle.loads(pickle.dumps(bodies)) == bodies
    assert list(bodies) == ["hero", "hero (3)", "hero (2)", "hero (4)"]
    assert [body.name for body in bodies.values()] == list(bodies)


def test_the_mapping():
    bodies = loaded(document("matter"))
    assert bodies.format == "PhysicsEditor matter.js JSON"
    assert bodies["hero"] is bodies.get("hero")
    assert bodies.get("villain") is None
    assert "villain" not in bodies
    with pytest.raises(KeyError, match=r"no body is named 'Hreo'; nearest: 'hero'"):
        bodies["Hreo"]
    with pytest.raises(TypeError):
        bodies["villain"] = bodies["hero"]


@every_kind
def test_pickling(kind):
    bodies = loaded(document(kind))
    assert pickle.loads(pickle.dumps(bodies)) == bodies
    assert pickle.loads(pickle.dumps(bodies["hero"])) == bodies["hero"]


def test_early_and_empty_body_editor_files():
    bare = {"name": "bare", "polygons": [], "circles": []}
    body = loaded({"rigidBodies": [bare]})["bare"]
    assert (body.shape(), body.fixtures, body.image_path) == (Compound([]), (), None)
    assert len(loaded({"rigidBodies": []})) == 0


def test_the_image_is_found_from_the_files_folder(tmp_path):
    body = load_bodies(written(tmp_path, "body_editor"))["hero"]
    assert body.image_path == "art\\hero.png"
    assert body.image_file == tmp_path / "art" / "hero.png"


def test_problems():
    root = document("body_editor")
    fields = root["rigidBodies"][0]
    fields["shapes"].append({"type": "POLYGON", "vertices": [{"x": 5, "y": 5}]})
    assert loaded(root)["hero"].problems() == []
    fields["polygons"][0][1] = {"x": 24 / 64, "y": 4 / 64}
    assert loaded(root)["hero"].problems() == ["the pieces cover only 50% of outline 1"]
    fields["polygons"] = fields["circles"] = []
    assert loaded(root)["hero"].problems() == ["empty, though it has 2 outlines"]
    fields["shapes"] = []
    assert loaded(root)["hero"].problems() == ["empty"]


@every_kind
@pytest.mark.parametrize("count", [0, 1, 2])
def test_a_piece_of_too_few_vertices_is_what_it_looks_like(kind, count, monkeypatch):
    monkeypatch.setattr("support.body_files.TRIANGLE", [(8, 4), (40, 4)][:count])
    *speck, circle = loaded(document(kind))["hero"].shape(*SIZE, anchor=(0, 0)).parts
    assert (speck, circle) == (
        [[], [Point(8, 4)], [Segment(8, 4, 40, 4)]][count],
        Circle(48, 20, 8),
    )


def test_a_body_that_looks_stored_in_pixels():
    root = document("body_editor")
    root["rigidBodies"][0] |= {"origin": {"x": 2, "y": 1}, "polygons": [], "shapes": []}
    root["rigidBodies"][0]["circles"] = [{"cx": 10, "cy": 10, "r": 5}]

    def body(units):
        return load_bodies(io.BytesIO(encoded(root)), units=units)["hero"]

    with pytest.raises(ValueError, match=r"spans 10 image widths.*stored in pixels.*units="):
        body(None).shape(20)
    assert body(None).problems() == ["spans 10 image widths, so it looks stored in pixels"]
    assert body(None).shape() == body("pixels").shape(20) == Compound([Circle(8, 9, 5)])
    assert body("pixels").shape(20, 40, anchor=(0.5, 0.5)) == Compound([Circle(0, -10, 5)])
    assert body("widths").shape(20) == Compound([Circle(160, 180, 100)])
    with pytest.raises(ValueError, match="units must be"):
        body("metres")
    with pytest.raises(ValueError, match="always in pixels"):
        load_bodies(io.BytesIO(encoded(document("p2"))), units="widths")


def test_a_real_file_in_pixels(reference):
    path = reference / "bodies/body-editor/pixel-units.json"
    with pytest.raises(ValueError, match="looks stored in pixels"):
        load_bodies(path)["Shape-1"].shape(160, 160)
    assert load_bodies(path, units="pixels")["Shape-1"].shape(160, 160).bounds == (0, 0, 160, 160)


def test_a_body_of_ones_own():
    body = Body("crate", [Rect(0, 0, 8, 4)], size=(8, 4))
    assert body.shape(anchor=(0.5, 0.5)) == Compound([Rect(-4, -2, 8, 4)])
