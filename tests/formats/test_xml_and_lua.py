"""PhysicsEditor's exports for libGDX, AndEngine and Solar2D."""

import codecs
import math
import pickle
import re

import pytest
from support.body_files import CIRCLE, SIZE, TEXT_MAKERS, TRIANGLE, loaded, outline

from collide import BodyFileError, Circle, load_bodies

every_kind = pytest.mark.parametrize("kind", TEXT_MAKERS)


def made(kind, old="", new="", name="hero"):
    text = TEXT_MAKERS[kind](name)
    assert old in text
    return loaded(text.replace(old, new, 1).encode())


@every_kind
def test_placement_and_fields(kind):
    body = made(kind)["hero"]
    circle = (32, 16, 8) if kind == "solar2d" else CIRCLE
    assert outline(body.shape(*SIZE, anchor=(0, 0))) == (sorted(TRIANGLE), circle)
    assert body.origin_on_sprite(*SIZE) == ((0, 0) if kind == "libgdx" else (32, 16))
    for f in body.fixtures:
        assert (f.density, f.friction, f.restitution) == (2, 0.75, 0.25)
        assert (f.category, f.mask, f.group) == (2, 7, -4)
    assert [bool(fixture.sensor) for fixture in body.fixtures] == [False, True]
    assert pickle.loads(pickle.dumps(made(kind))) == {"hero": body}


def test_settings_reach_pymunk():
    import pymunk

    assert made("libgdx").properties == {"metadata": {"format": 1, "ptm_ratio": 32}}
    upright = made("libgdx")["hero"].to_pymunk()
    assert (upright.body_type, upright.moment) == (pymunk.Body.DYNAMIC, math.inf)
    for bodies in (made("libgdx", "<is_dynamic/>"), made("andengine")):
        assert bodies["hero"].to_pymunk().body_type == pymunk.Body.STATIC


# For each real file: what starts a body, what holds a piece or a radius, and the sign of y.
PLAIN_READINGS = {
    "libgdx.xml": (r'<body name="(.*?)"', r"<polygon>(.*?)</polygon>|<circle (.*?)/>", 1),
    "andengine.xml": (r'<body name="(.*?)"', r"<polygon .*?>(.*?)</polygon>|<circle (.*?)/>", -1),
    "solar2d.lua": (r'\["(.*?)"\] =', r"shape = \{(.*?)\}|radius = ([\d.]+)", -1),
    "corona-2011.lua": (r'\["(.*?)"\] =', r"shape = \{(.*?)\}|radius = ([\d.]+)", -1),
}


@pytest.mark.parametrize("file", PLAIN_READINGS)
def test_real_files_against_a_plain_reading_of_their_numbers(reference, file):
    path = reference / "bodies/more-exporters" / file
    body_start, part, y_sign = PLAIN_READINGS[file]
    _, *sections = re.split(body_start, path.read_text("utf-8"))
    bodies = load_bodies(path)
    assert list(bodies) == sections[::2] != []
    for body, text in zip(bodies.values(), sections[1::2], strict=True):
        parts = re.findall(part, text, re.DOTALL)
        for shape, (ring, circle) in zip(body.shape().parts, parts, strict=True):
            numbers = [float(word) for word in re.findall(r"-?[\d.]+", ring or circle)]
            if circle:
                assert shape == Circle(*[0, 0, *numbers][-3:])
            else:
                assert (shape.vertices * (1, y_sign)).ravel().tolist() == numbers


@every_kind
def test_ordinary_variants_load_alike(kind):
    name = 'héros "英雄" <&{\\ --'
    text = TEXT_MAKERS[kind](name)
    expected = loaded(text.encode())
    assert list(expected) == [name]
    for variant in (
        codecs.BOM_UTF8 + text.encode(),
        text.replace("\n", "\r\n").encode(),
        text.replace("\n", "\r").encode(),
        text.replace(", ", " ,\n\t").replace("  ", " ").encode(),
        text.replace(", ", ",").replace(" = ", "=").rstrip().encode(),
    ):
        assert loaded(variant) == expected


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('["hero"]', "hero"),
        ('["hero"]', r"['h\101r\x6f']"),
        ("radius = 8", "radius = --[==[ } ]] ]==] 0x8;"),
        ("radius = 8", "radius = .8e1, -- it's }\n"),
        ("local M = {}", 'local M, data = { "physicsData data = {" }'),
    ],
)
def test_other_spellings_of_lua(old, new):
    assert made("solar2d", old, new) == made("solar2d")


def test_repeated_and_numeric_names():
    assert list(made("solar2d", '["hero"]', '["hero"] = {}, ["hero"]')) == ["hero", "hero (2)"]
    assert list(made("libgdx", "<body ", '<body name="1"/><body ', name="1")) == ["1", "1 (2)"]


@pytest.mark.parametrize(
    ("kind", "old", "new", "message"),
    [
        ("libgdx", "8.0000, ", "", r"'hero': fixtures\[0\].polygon\[0\] must have an even count"),
        ("libgdx", "8.0000", "nan", r"polygon\[0\]\[0\] must be a number, not the string 'nan'"),
        ("libgdx", 'r="8.000"', 'r="-1"', r"circle\[0\].r must be zero or more"),
        ("libgdx", 'name="hero"', "", "body number 1 has no name"),
        ("libgdx", "</bodydef>", "", "not valid XML: no element found"),
        ("libgdx", "<bodydef>", '<!DOCTYPE b [<!ENTITY a "a">]><bodydef>', "entity declarations"),
        ("libgdx", "<is_dynamic/>", "<a>" * 10**5, "limit of 64 levels"),
        ("andengine", 'density="2"', 'density="2,5"', "density must be a number"),
        ("andengine", 'x="-24"', 'x="1e999"', r"polygon\[0\]\[0\].x must be finite"),
        ("andengine", '<circle x="16" y="-4" r="8"/>', "", r"fixtures\[1\].circle is missing"),
        ("solar2d", "radius = 8", "radius = 4 * 2", "line 10 needs a comma or '}', not '\\*'"),
        ("solar2d", "radius = 8", "radius = os.exit()", "not plain Lua data: line 10"),
        ("solar2d", "radius = 8", "size = 8", r"\[1\] must have shape or radius"),
        ("solar2d", "radius = 8", "radius = " + "9" * 5000, "radius must be finite"),
        ("solar2d", "radius = 8", "radius = " + "{" * 10**5, "limit of 64 levels"),
        ("solar2d", "radius = 8", "--[[" * 10**5, "not the end"),
        ("solar2d", '"hero"', r'"\255"', "needs a string in UTF-8"),
        ("solar2d", "{ data =", "{ other =", "its Lua has no data"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_says_what_is_wrong(kind, old, new, message):
    with pytest.raises(BodyFileError, match=message):
        made(kind, old, new)


@every_kind
def test_a_file_that_is_cut_short(kind):
    data = TEXT_MAKERS[kind]("hero").encode()
    for length in range(0, data.rindex(b"} }" if kind == "solar2d" else b">"), 5):
        with pytest.raises(BodyFileError):
            loaded(data[:length])


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("shapes.pes", '<data version="1.0"/>', "PhysicsEditor project"),
        ("shapes", '<data version="1.0"><struct type="Document"/></data>', "PhysicsEditor project"),
        ("shapes.txt", "Name: hero\n\tHull polygon:\n\t\t(0, 0) , (1, 0) , (0, 1)", "plain-text"),
    ],
)
def test_what_is_not_an_export_says_what_to_export(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(BodyFileError, match=f"{message}.*choose the exporter for libGDX"):
        load_bodies(tmp_path / name)
