"""Saving as Physics Body Editor JSON."""

import io
import json
import os
import shutil
import warnings
from pathlib import Path

import numpy as np
import pytest
import shapely
from support.body_files import (
    EXAMPLES,
    MAKERS,
    SIZE,
    document,
    encoded,
    loaded,
    outline,
    outline_about,
    written,
)

from collide import Body, Circle, Fixture, Polygon, Rect, Segment, load_bodies, save_bodies, trace


@pytest.fixture
def path(tmp_path):
    return tmp_path / "saved.json"


def saved_body(path):
    return json.loads(path.read_text("ascii"))["rigidBodies"][0]


def polygon(points):
    return shapely.Polygon([(point["x"], point["y"]) for point in points])


def test_real_files_lose_nothing(reference, path):
    originals = (reference / "bodies/body-editor").glob("*.json")
    files = [Path(shutil.copyfile(file, path.with_name(file.name))) for file in originals]
    assert files
    for file in files:
        save_bodies(path, load_bodies(file))
        expected = {"dynamicObjects": [], **json.loads(file.read_bytes())}
        for body in expected["rigidBodies"]:
            body.setdefault("origin", {"x": 0, "y": 0})
            body.setdefault("imagePath", None)
        assert json.loads(path.read_bytes()) == expected


def test_repeated_names_and_unknown_fields_are_kept(path):
    root = document("body_editor", "héros") | {"imagesRootDir": "art"}
    root["rigidBodies"][0]["note"] = [1, 2]
    root["rigidBodies"] *= 2
    with warnings.catch_warnings(action="error"):
        save_bodies(path, loaded(root))
    assert json.loads(path.read_text("ascii")) == root
    save_bodies(path, [loaded(root)["héros (2)"]])
    assert list(load_bodies(path)) == ["héros (2)"]
    save_bodies(path, {"renamed": loaded(root)["héros"]})
    assert list(load_bodies(path)) == ["renamed"]


@pytest.mark.parametrize("kind", [kind for kind in MAKERS if kind != "body_editor"])
@pytest.mark.parametrize("sizes", [SIZE, {"hero": SIZE}])
def test_pixel_formats_keep_their_place(path, kind, sizes):
    bodies = loaded(document(kind))
    with pytest.warns(UserWarning, match="cannot hold .*filters.*materials"):
        save_bodies(path, bodies, sizes)
    saved = load_bodies(path)["hero"]
    assert outline(saved.shape(64)) == outline(bodies["hero"].shape())
    assert outline(saved.shape(*SIZE, anchor=(0, 0))) == outline_about(0, 0)
    assert list(saved_body(path)) == list(document("body_editor")["rigidBodies"][0])
    assert saved.outlines == saved.shape().parts


def test_pixel_formats_need_sizes(path):
    with pytest.raises(ValueError, match=r"'hero' is in pixels.*sizes="):
        save_bodies(path, loaded(document("p2")), {"other": SIZE})
    assert not path.exists()
    save_bodies(path, loaded({"empty": []}))
    assert load_bodies(path)["empty"].problems() == ["empty"]


def test_pieces_are_convex_small_and_counter_clockwise(path):
    clockwise = Polygon(Polygon.regular(8, 8, 8, 20).vertices[::-1])
    concave = Polygon([(20, 0), (30, 0), (25, 2), (25, 8)])
    shapes = [clockwise, concave, Rect(32, 0, 4, 4), Segment(0, 0, 1, 1)]
    with pytest.warns(UserWarning, match="neither polygons nor circles"):
        save_bodies(path, Body("mixed", shapes), (64, 16))
    pieces = list(map(polygon, saved_body(path)["polygons"]))
    assert all(piece.exterior.is_ccw and len(piece.exterior.coords) <= 9 for piece in pieces)
    area = sum(shapely.Polygon(shape.vertices).area for shape in shapes[:3]) / 64**2
    assert shapely.area(shapely.convex_hull(pieces)).sum() == pytest.approx(area)


def test_traced_outlines_add_up_without_holes(path):
    opaque = np.ones((8, 16), bool)
    opaque[2:6, 2:6] = opaque[:, 8:10] = opaque[:4, 10:13] = False
    save_bodies(path, trace(opaque, 0))
    drawn = [polygon(shape["vertices"]) for shape in saved_body(path)["shapes"]]
    assert shapely.union_all(drawn).area == opaque.sum() / 16**2
    assert not drawn[-1].equals(drawn[-1].convex_hull)  # the island without a hole stays whole


def test_a_traced_image_is_found_from_the_new_file(path):
    # On Windows no relative path leads to another drive, where the checkout may be.
    (path.parent / "art").mkdir()
    image = shutil.copy(EXAMPLES / "rock.png", path.parent / "art")
    save_bodies(path, [trace(image)])
    assert not os.path.isabs(saved_body(path)["imagePath"])
    assert load_bodies(path)["rock"].image_file.samefile(image)


def test_an_image_is_found_after_a_move_to_another_folder(tmp_path):
    bodies = load_bodies(written(tmp_path, "body_editor"))
    (tmp_path / "levels").mkdir()
    for path, expected in [("levels/a.json", "../art/hero.png"), ("a.json", "art\\hero.png")]:
        save_bodies(tmp_path / path, bodies)
        assert saved_body(tmp_path / path)["imagePath"] == expected


def test_adding_or_picking_bodies_keeps_the_rest_of_their_files(path):
    first = loaded(document("body_editor", "a") | {"dynamicObjects": [{"name": "car"}], "v": 2})
    second = loaded(document("body_editor", "b") | {"dynamicObjects": [{"name": "bus"}], "v": 3})
    crate = Body("crate", [Rect(0, 0, 8, 8)], size=(8, 8))
    for bodies in ({"crate": crate, **first}, first["a"]):
        save_bodies(path, bodies)
        assert load_bodies(path).properties == first.properties
    with pytest.warns(UserWarning, match="files differ in 'v'"):
        save_bodies(path, {**first, **second})
    merged = {"dynamicObjects": [{"name": "car"}, {"name": "bus"}], "v": 2}
    assert load_bodies(path).properties == merged


@pytest.mark.parametrize(
    ("extra", "loss"),
    [
        (Fixture((Circle(20, 20, 10), Rect(9, 9, 2, 2)), sensor=True), "sensors"),
        (Rect(9, 9, 5, 0), "shapes with no area"),
        (Polygon([(9, 9), (10, 10), (12, 12)]), "shapes with no area"),
    ],
)
def test_what_is_left_out_is_named(path, extra, loss):
    with pytest.warns(UserWarning, match=f"cannot hold {loss}: they are left out"):
        save_bodies(path, Body("gate", [extra, Rect(0, 0, 8, 8)], size=(32, 32)))
    saved = load_bodies(path)["gate"]
    assert (saved.shape(32).bounds, len(saved.outlines)) == ((0, 0, 8, 8), 1)


def test_circles_that_libgdx_would_misplace_are_named(path):
    with pytest.warns(UserWarning, match="libGDX.*misplace those of 'hero'"):
        save_bodies(path, loaded(document("cocos2dx")), SIZE)
    with warnings.catch_warnings(action="error"):
        save_bodies(path, Body("ball", [Circle(4, 4, 4)], size=(8, 8)))


def test_a_file_is_not_replaced_with_one_that_would_not_load(path):
    path.write_text("old")
    with pytest.raises(ValueError, match=r"would not load: body 'far'.*within 1e49"):
        save_bodies(path, Body("far", [Circle(9e49, 0, 1)], size=(1, 1)))
    assert path.read_text() == "old"


def test_a_file_in_pixels_stays_so_unless_it_is_given_sizes(path):
    root = document("body_editor")
    bodies = load_bodies(io.BytesIO(encoded(root)), units="pixels")
    save_bodies(path, bodies)
    assert json.loads(path.read_bytes()) == root
    with pytest.raises(ValueError, match="'hero' is in pixels"):
        save_bodies(path, [bodies["hero"], Body("crate", [Rect(0, 0, 8, 8)], size=(8, 8))])
    with pytest.warns(UserWarning, match="libGDX"):
        save_bodies(path, bodies, (2, 2))
    assert outline(load_bodies(path)["hero"].shape(2)) == outline(bodies["hero"].shape())


def test_a_failed_write_leaves_the_old_file(path, monkeypatch):
    def fail(_):
        raise OSError(28, "No space left on device")

    path.write_text("old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(OSError, match=r"No space.*saved\.json"):
        save_bodies(path, loaded(document("body_editor")))
    assert [file.read_text() for file in path.parent.iterdir()] == ["old"]


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX links and permissions")
def test_links_and_permissions_are_kept(path):
    path.touch(0o600)
    link = path.with_name("link.json")
    link.symlink_to(path)
    save_bodies(link, loaded(document("body_editor")))
    assert link.is_symlink()
    assert (saved_body(path)["name"], path.stat().st_mode & 0o777) == ("hero", 0o600)


def test_what_is_not_a_body(path):
    with pytest.raises(TypeError, match="must hold Body objects, not Rect"):
        save_bodies(path, [Rect(0, 0, 1, 1)])
