"""Bad files are refused when they are loaded, with the file, the body and the field."""

import copy
import math
import plistlib

import pytest
from support.body_files import MAKERS, document, encoded, loaded

from collide import BodyFileError, load_bodies
from collide.formats import documents

MISSING = object()
BODY = ("rigidBodies", 0)
FIXTURES = ("bodies", "hero", "fixtures")


def changed(root, path, value):
    root = parent = copy.deepcopy(root)
    for key in path[:-1]:
        parent = parent[key]
    if value is MISSING:
        del parent[path[-1]]
    else:
        parent[path[-1]] = value
    return root


def paths_in(value, path=()):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield (*path, key)
            yield from paths_in(value[key], (*path, key))


@pytest.mark.parametrize(
    ("kind", "path", "value", "message"),
    [
        ("body_editor", (*BODY, "polygons"), MISSING, "polygons is missing"),
        ("body_editor", (*BODY, "polygons", 0), 3, "polygons[0] must be an array"),
        ("body_editor", (*BODY, "polygons", 0, 2), [1, 2], "polygons[0][2] must be an object"),
        ("body_editor", (*BODY, "polygons", 0, 1, "y"), "1", "polygons[0][1].y must be a number"),
        ("body_editor", (*BODY, "polygons", 0, 1, "x"), True, "polygons[0][1].x must be a number"),
        ("body_editor", (*BODY, "origin", "x"), math.nan, "origin.x must be finite"),
        ("body_editor", (*BODY, "origin", "y"), 10**400, "origin.y must be finite"),
        ("body_editor", (*BODY, "circles", 0, "r"), -1, "circles[0].r must be zero or more"),
        ("body_editor", (*BODY, "imagePath"), 3, "imagePath must be a string or null, not 3"),
        ("box2d", (*FIXTURES, 0, "polygons", 0, 1), "{ nan,1 }", "fixtures[0].polygons[0][1] must"),
        ("box2d", (*FIXTURES, 1, "circle"), MISSING, "fixtures[1].circle is missing"),
        ("cocos2d", (*FIXTURES, 1, "fixture_type"), "BLOB", "fixtures[1].fixture_type must be"),
        ("chipmunk", (*FIXTURES, 1, "mass"), "heavy", "fixtures[1].mass must be a number"),
        ("cocos2dx", ("bodies", "hero", "anchorpoint"), "{ 0,5,0,5 }", "anchorpoint must be"),
        ("matter", ("hero", "fixtures", 1, "circle", "y"), None, "fixtures[1].circle.y must be"),
        ("matter", ("hero", "fixtures", 1, "circle"), MISSING, "fixtures[1] must have vertices or"),
        ("matter", ("hero", "collisionFilter", "mask"), 0.5, "collisionFilter.mask must be an int"),
        ("p2", ("hero", 0, "shape", 5), MISSING, "[0].shape must have an even count"),
        ("p2", ("hero", 1, "circle", "position", 1), math.inf, "[1].circle.position[1] must be"),
    ],
)
def test_a_bad_field_is_named(tmp_path, kind, path, value, message):
    file = tmp_path / "level.bodies"
    file.write_bytes(encoded(changed(document(kind), path, value)))
    with pytest.raises(BodyFileError) as caught:
        load_bodies(file)
    assert str(caught.value).startswith(f"{file}: body 'hero': {message}")


def test_the_bad_body_is_found_among_many():
    root = {"rigidBodies": [document("body_editor", f"b{i}")["rigidBodies"][0] for i in range(300)]}
    root["rigidBodies"][276]["polygons"] = []
    del root["rigidBodies"][275]["origin"]
    with pytest.raises(BodyFileError, match=r"body 'b277': polygons\[0\]\[0\]\.x is missing"):
        loaded(changed(root, ("rigidBodies", 277, "polygons", 0, 0, "x"), MISSING))
    with pytest.raises(BodyFileError, match=r"body 'b277': origin\.x is missing"):
        loaded(changed(root, ("rigidBodies", 277, "origin", "x"), MISSING))
    with pytest.raises(BodyFileError, match=r"rigidBodies\[277\]\.name is missing"):
        loaded(changed(root, ("rigidBodies", 277, "name"), MISSING))


@pytest.mark.parametrize("kind", MAKERS)
def test_a_file_that_loads_cannot_fail_later(kind):
    root = document(kind)
    refused = 0
    for path in paths_in(root):
        for value in (MISSING, "text", -1e49, 1e49, math.nan, True, [], {}, [[]], [{}]):
            if path == ("metadata",) and value is MISSING:
                continue
            try:
                bodies = loaded(changed(root, path, value))
            except BodyFileError:
                refused += 1
                continue
            for body in bodies.values():
                assert all(map(math.isfinite, body.shape().bounds or ()))
                body.problems()
    assert refused > 100


@pytest.mark.parametrize("kind", MAKERS)
def test_a_file_that_is_cut_short(kind):
    data = encoded(document(kind)).rstrip()
    for length in [*range(0, len(data), 7), len(data) - 1]:
        with pytest.raises(BodyFileError):
            loaded(data[:length])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "the file is empty"),
        (b'{"a": [], "b" []}', "not valid JSON: Expecting ':' delimiter: line 1 column 15"),
        (b'{"a": []} {}', "not valid JSON: Extra data"),
        (b'{"a": [],}', "not valid JSON"),
        ('{"h\xe9ros": []}'.encode("cp1252"), "not UTF-8 text at byte 3"),
        (b'{"dynamicObjects": []}', "rigidBodies is missing"),
        (b"<plist><dict><key>a</key></plist>", "not a valid plist: mismatched tag: line 1"),
        (b"<plist><key>a</key></plist>", "not a valid plist"),
        (b"<plist><date>soon</date></plist>", "not a valid plist"),
        (b"// level 1\n{}", "not JSON, XML, a plist or Lua .*, as it starts with b'// level 1"),
        (b"bplist00", "not a valid plist"),
    ],
)
def test_malformed_files(data, message):
    with pytest.raises(BodyFileError, match=message):
        loaded(data)


@pytest.mark.parametrize(
    "data",
    [
        b"{}",
        b"[1]",
        b'{"name": "game", "files": []}',
        b"\x89PNG\r\n",
        b"<svg/>",
        plistlib.dumps({"frames": {}}),
        plistlib.dumps({"bodies": {"a": {"fixtures": [{"fixture_type": "CIRCLE"}]}}}),
    ],
)
def test_an_unknown_kind_lists_the_known_ones(data):
    with pytest.raises(BodyFileError, match=r"Physics Body Editor.*Box2D.*Chipmunk.*matter.*P2"):
        loaded(data)


def nested(depth):
    return [nested(depth - 1)] if depth else 0


@pytest.mark.parametrize(
    ("kind", "options"),
    [("body_editor", {}), ("box2d", {}), ("box2d", {"fmt": plistlib.FMT_BINARY})],
)
def test_the_limit_of_nesting(kind, options):
    root = {**document(kind), "note": '\\"' + "[" * 300_000 + "\\"}
    assert "hero" in loaded(encoded({**root, "extra": nested(63)}, **options))
    with pytest.raises(BodyFileError, match="limit of 64 levels"):
        loaded(encoded({**root, "extra": nested(64)}, **options))


@pytest.mark.parametrize("data", [b"[" * 10**6, b'{"a":' * 10**6, b"<plist>" + b"<array>" * 10**6])
def test_very_deep_nesting(data):
    with pytest.raises(BodyFileError, match="limit of 64 levels"):
        loaded(data)


def test_files_that_expand():
    entity = b'<!DOCTYPE plist [<!ENTITY a "aaaa">]><plist><string>&a;</string></plist>'
    with pytest.raises(BodyFileError, match="entity declarations"):
        loaded(entity)
    shared = [0]
    for _ in range(20):
        shared = [shared] * 10
    with pytest.raises(BodyFileError, match="expand past the limit"):
        loaded(plistlib.dumps(shared, fmt=plistlib.FMT_BINARY))


def test_the_limit_of_size(tmp_path):
    path = tmp_path / "huge.json"
    with path.open("wb") as file:
        file.truncate(documents.MAX_BYTES + 1)
    with pytest.raises(BodyFileError, match="larger than the limit of 256 MiB"):
        load_bodies(path)


def test_what_is_not_a_file(tmp_path):
    with pytest.raises(FileNotFoundError):
        load_bodies(tmp_path / "absent.json")
    with pytest.raises(TypeError, match="a path or an open file, not int"):
        load_bodies(0)
