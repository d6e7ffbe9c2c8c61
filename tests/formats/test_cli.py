"""The command line, and the demo."""

import io
import json
import shutil
import subprocess
import sys

import pytest
from PIL import Image
from support.body_files import (
    EXAMPLES,
    MAKERS,
    SIZE,
    document,
    encoded,
    intersection_over_union,
    opaque_pixels,
    outline,
    outline_about,
    written,
)

from collide import __version__, instruction_set, load_bodies
from collide.cli import main


@pytest.fixture
def run(capsys):
    def run(*words):
        status = main(list(map(str, words)))
        return status, *capsys.readouterr()

    return run


@pytest.mark.parametrize("kind", MAKERS)
@pytest.mark.parametrize(
    ("x", "y", "answer"),
    [("-20", "-10", "hit"), ("-2.4e1", "-12.", "hit"), ("-24.5", "-1E-3", "miss")],
)
def test_hit(run, tmp_path, kind, x, y, answer):
    placement = ("--size", 64, 32, "--anchor", 0.5, 0.5)
    assert run("hit", written(tmp_path, kind), "hero", x, y, *placement) == (0, f"{answer}\n", "")


def test_hit_in_file_units(run, tmp_path):
    assert run("hit", written(tmp_path, "body_editor"), "hero", -0.3, 0)[1] == "hit\n"


def test_info(run, tmp_path):
    root = document("body_editor", "two\nlines \x1b[31m")
    root["rigidBodies"].append({"name": "blank", "polygons": [], "circles": []})
    path = tmp_path / "bodies.json"
    path.write_bytes(encoded(root))
    assert run("info", path)[1].splitlines() == [
        "Physics Body Editor JSON, 2 bodies",
        r"  two\nlines \x1b[31m: 1 piece, 1 circle, x -0.375 to 0.375, y -0.0625 to 0.3125 "
        r"image widths, image art\hero.png",
        "  blank: 0 pieces, 0 circles [empty]",
    ]
    first, blank = json.loads(run("info", path, "--json")[1])["bodies"]
    assert (first["name"], first["pieces"], first["circles"]) == ("two\nlines \x1b[31m", 1, 1)
    assert (blank["bounds"], blank["problems"]) == (None, ["empty"])


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "required: COMMAND"),
        ("info absent.json", "absent.json: No such file"),
        ("info bad.json", "bad.json: not valid JSON"),
        ("hit p2.bodies hreo 0 0", "no body is named 'hreo'; nearest: 'hero'"),
        ("hit p2.bodies hero 0", "required: Y"),
        ("hit p2.bodies hero 0 north", "invalid float value: 'north'"),
        ("hit p2.bodies hero 0 -inf", "y must be finite"),
        ("hit p2.bodies hero 0 0 --size 0 1", "width must be positive"),
        ("hit p2.bodies hero 0 0 --anchor 0.5 0.5", "pass --size W H"),
        ("hit p2.bodies hero 0 0 --anchor nan 0", "anchor x must be finite, not nan\n"),
        ("convert p2.bodies -o out.json", "size of 'hero': pass --size W H or --sprites"),
        (
            "convert p2.bodies -o out.json --sprites art",
            "art: " + ("" if sys.platform == "win32" else "No such file"),
        ),
        ("convert p2.bodies -o bad.json --size 1 1", "bad.json exists: pass --force"),
        ("convert p2.bodies -o . -f --size 1 1", "not a regular file"),
        ("show p2.bodies -o bad.json", "bad.json exists: pass --force"),
        ("show p2.bodies -o out.doc", "must end in .png, .jpg, .svg or .pdf"),
        ("show p2.bodies -o out.pgf", "must end in .png"),
        ("show p2.bodies -o absent/out.png", "there is no folder absent"),
        ("trace p2.bodies -o bad.json", "bad.json exists: pass --force"),
        ("trace p2.bodies -o out.json", "p2.bodies is not an image"),
    ],
)
def test_errors_are_one_line(run, tmp_path, monkeypatch, words, message):
    monkeypatch.chdir(tmp_path)
    written(tmp_path, "p2")
    (tmp_path / "bad.json").write_text("{")
    status, out, err = run(*words.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["bad.json", "p2.bodies"]
    assert (tmp_path / "bad.json").read_text() == "{"


@pytest.mark.parametrize("size_from", ["--size", "--sprites", "beside the file"])
def test_convert(run, tmp_path, size_from):
    art = tmp_path / "art" if size_from == "--sprites" else tmp_path
    art.mkdir(exist_ok=True)
    Image.new("RGBA", (9, 9) if size_from == "--size" else SIZE).save(art / "hero.png")
    options = {"--size": ("--size", *SIZE), "--sprites": ("--sprites", art)}.get(size_from, ())
    out = tmp_path / "out.json"
    out.write_text("old")
    status, _, err = run("convert", written(tmp_path, "cocos2dx"), "-o", out, "--force", *options)
    assert (status, err.count("\n")) == (0, 1)
    assert "cannot hold anchor points, filters, labels, materials" in err
    body = load_bodies(out)["hero"]
    assert outline(body.shape(*SIZE, anchor=(0, 0))) == outline_about(0, 0)
    assert body.image_file == art / "hero.png"


def test_trace(run, tmp_path, monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    twin = shutil.copy(EXAMPLES / "rock.png", tmp_path / "ship.png")
    images = [EXAMPLES / "ship.png", twin]
    assert run("trace", *images, "-o", tmp_path / "out.json", "--tolerance", 0.6)[::2] == (0, "")
    bodies = load_bodies(tmp_path / "out.json")
    assert list(bodies) == ["ship", "ship (2)"]
    for body in bodies.values():
        assert intersection_over_union(body, opaque_pixels(body.image_file)) > 0.99
    monkeypatch.setattr(sys, "stderr", Terminal())
    run("trace", *images, "-o", tmp_path / "out.json", "--force")
    assert "0/2" in sys.stderr.getvalue()


def test_units_and_solid(run, tmp_path):
    file = written(tmp_path, "body_editor")
    assert run("hit", file, "hero", 16, 12, "--size", *SIZE)[1] == "hit\n"
    assert run("hit", file, "hero", 16, 12, "--size", *SIZE, "--units", "pixels")[1] == "miss\n"
    Image.new("RGB", (4, 4)).save(image := tmp_path / "ink.png")
    assert "--solid" in run("trace", image, "-o", tmp_path / "out.json")[2]
    assert run("trace", image, "-o", tmp_path / "out.json", "--solid", "dark")[0] == 0


def test_show(run, tmp_path):
    def has_green():
        with Image.open(out) as picture:
            return (0, 255, 0) in {rgb for _, rgb in picture.convert("RGB").getcolors(2**24)}

    file, out = written(tmp_path, "body_editor"), tmp_path / "out.png"
    assert "found no sprite for 'hero'" in run("show", file, "-o", out)[2]
    assert not has_green()
    (tmp_path / "art").mkdir()
    Image.new("RGB", SIZE, "lime").save(tmp_path / "art/hero.png")
    assert run("show", file, "hero", "-o", out, "--force")[::2] == (0, "")
    assert has_green()


def test_names_stay_text_in_a_drawn_svg(run, tmp_path):
    out = tmp_path / "out.svg"
    file = written(tmp_path, "p2", "--><script>英雄</script>")
    assert run("show", file, "-o", out)[2].count("\n") == 1
    assert "<script" not in out.read_text("utf-8")


def python(*words):
    return subprocess.run([sys.executable, *words], capture_output=True, text=True)


def test_running_the_module():
    done = python("-m", "collide", "hit", EXAMPLES / "bodies.json", "ship", "0", "-0.1")
    assert (done.returncode, done.stdout) == (0, "hit\n")
    assert python("-m", "collide", "hit").returncode == 2


def test_version():
    done = python("-m", "collide", "--version")
    assert done.stdout == f"collide {__version__} ({instruction_set} loops)\n"


def test_the_demo():
    done = python(EXAMPLES / "demo.py")
    assert done.stdout.count("hits of 1,000,000") == 3, done.stderr
