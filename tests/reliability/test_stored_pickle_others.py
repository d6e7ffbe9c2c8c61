"""Every later release must open data/release_0_1_others.pickle. Never write that file again.

It holds `everything()`, which is all but shapes and worlds, and `Intersection2D.rectRect`, as
release 0.1 pickled them with protocol 4.
"""

import pickle
import pickletools
from pathlib import Path

import numpy as np
import pytest
from support.body_files import SIZE, document, loaded

import collide
from collide import Body, Circle, Circles, Fixture, Intersection2D, Rect, World, cocos

STORED = Path(__file__).parents[1] / "data" / "release_0_1_others.pickle"
KINDS = ["body_editor", "cocos2dx", "box2d", "chipmunk", "cocos2d", "matter", "p2"]
FUNCTIONS = ["as_shape", "closest_points", "contact", "contains", "distance", "intersects"]
FUNCTIONS += ["load_bodies", "pairs", "raycast", "save_bodies", "sweep", "trace"]
BOX = Rect(2, 0, 2, 2)


def results():
    world = World()
    mover, _ = world.add([Rect(0, 0, 1, 1), BOX])
    world.add(Rect(3, 1, 2, 2))
    pair = Circles([1.5, -9], 1, 1)
    return [
        collide.contact(Circle(1.5, 1, 1), BOX),
        collide.contact(pair, BOX),
        collide.raycast(BOX, (0, 1), (1, 0)),
        collide.raycast(BOX, (0, 1), [(1, 0), (-1, 0)]),
        collide.sweep(Circle(0, 1, 1), (4, 0), BOX),
        collide.sweep(Circle(0, 1, 1), [(4, 0), (-4, 0)], BOX),
        world.step(),
        world.nearest((-1, 0), 2),
        world.slide(mover, (4, 0)),
    ]


def bodies():
    """Files whose bodies are not yet built, one whose are, and a body made by hand."""
    files = {kind: loaded(document(kind)) for kind in KINDS}
    used = loaded(document("body_editor"))
    used["hero"].shape(*SIZE, anchor=(0, 0))
    fixture = Fixture((BOX, Circle(1, 2, 3)), density=2, sensor=True, properties={"tag": 7})
    return {
        "files": [*files.values(), used],
        "bodies": [
            *(loaded(document(kind))["hero"] for kind in KINDS),
            Body("crate", [fixture], size=SIZE, image_path="crate.png", outlines=[BOX]),
        ],
        "fixture": fixture,
        "frame": used["hero"].frame,
    }


def errors():
    with pytest.raises(collide.BodyFileError) as bad_file:
        loaded({"rigidBodies": [{"name": "hero"}]})
    with pytest.raises(ValueError, match="width") as no_size:
        loaded(document("body_editor"))["hero"].shape(anchor=(1, 1))
    bad_file.value.__context__ = None  # once Dask is imported, pickles take this along too
    return [bad_file.value, no_size.value]


def everything():
    node = cocos.UITransform(4, 2, anchor=(0, 1), position=(5, 6), angle=90, scale=2)
    return {
        "results": results(),
        **bodies(),
        "cocos": [cocos.v2(1, 2), cocos.Rect(1, 2, 3, 4), node, Intersection2D],
        "errors": errors(),
        "functions": [getattr(collide, name) for name in FUNCTIONS],
        "classes": [collide.Shape, collide.ShapeArray],
    }


def stored():
    if np.__version__.startswith("1."):
        pytest.skip("NumPy 1 cannot open the arrays that NumPy 2 pickles")
    return pickle.loads(STORED.read_bytes())


@pytest.fixture(params=["stored", 2, pickle.HIGHEST_PROTOCOL])
def opened(request):
    if request.param == "stored":
        return stored()[0]
    return pickle.loads(pickle.dumps(everything(), request.param))


def test_results(opened):
    for result, expected in zip(opened["results"], results(), strict=True):
        assert type(result) is type(expected)
        np.testing.assert_equal(list(result), list(expected))
        for name in ("hit", "stuck"):
            np.testing.assert_equal(getattr(result, name, None), getattr(expected, name, None))


def assert_same_body(body, expected, folder):
    assert body == expected
    assert (body.outlines, body.problems()) == (expected.outlines, expected.problems())
    assert body.shape(*SIZE, anchor=(0.5, 1)) == expected.shape(*SIZE, anchor=(0.5, 1))
    collide.save_bodies(folder / "opened.json", body, SIZE)
    collide.save_bodies(folder / "expected.json", expected, SIZE)
    assert (folder / "opened.json").read_bytes() == (folder / "expected.json").read_bytes()


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_bodies(opened, tmp_path):
    made = bodies()
    for file, expected in zip(opened["files"], made["files"], strict=True):
        assert (list(file), file.format) == (["hero"], expected.format)
        assert file.properties == expected.properties
        assert_same_body(file["hero"], expected["hero"], tmp_path)
    for body, expected in zip(opened["bodies"], made["bodies"], strict=True):
        assert_same_body(body, expected, tmp_path)
    assert (opened["fixture"], opened["frame"]) == (made["fixture"], made["frame"])


def test_cocos_types(opened):
    expected = everything()["cocos"]
    assert opened["cocos"] == expected
    assert list(map(type, opened["cocos"])) == list(map(type, expected))
    node = opened["cocos"][2]
    node.position.x += 1
    assert node.getBoundingBox() == Rect(6, 6, 4, 8)


def test_errors(opened):
    bad_file, no_size = opened["errors"]
    assert isinstance(bad_file, collide.BodyFileError)
    assert isinstance(no_size, ValueError)
    assert list(map(str, opened["errors"])) == list(map(str, errors()))


def test_functions_and_classes(opened):
    assert opened["functions"] == [getattr(collide, name) for name in FUNCTIONS]
    assert opened["classes"] == [collide.Shape, collide.ShapeArray]


def test_a_stored_cocos_function():
    assert stored()[1] is Intersection2D.rectRect


def test_no_pickle_names_a_private_module():
    world = World()
    world.add([BOX, collide.Compound([collide.Polygon.regular(0, 0, 1, 5)])])
    arrays = [Circles([1], 2, 3), collide.Shapes([BOX]), BOX.at([1, 2], 0)]
    names = [getattr(module, name) for module in (collide, cocos) for name in module.__all__]
    data = pickle.dumps([everything(), world, arrays, names], 2)
    named = [text for code, text, _ in pickletools.genops(data) if code.name == "GLOBAL"]
    modules = {text.split()[0] for text in named if text.startswith("collide")}
    assert modules == {"collide", "collide.cocos"}
